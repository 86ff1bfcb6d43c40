"""CSV as people save it gives the same cases as a clean file, or a message. Never a misread."""

from itertools import islice, zip_longest
from pathlib import Path

import pytest
from support import ALLOCATION, JOURNAL, ODDS, PARLAY, REFUND, TIEOUT, write
from support.exports import audited, export, records

from lastcent.conformance import CannotRun
from lastcent.conformance._contracts.answers import named
from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.registry import registry
from lastcent.conformance._spreadsheets.layout import Layout
from lastcent.strategies._internal import Sweep

ROWS = [
    ["order", "total", "weights", "expected.parts"],
    ["Zoë", "1234.50", "1", "411.50"],
    ["b", "-12.50", "3", "-12.50"],
    ["Zoë", "1234.50", "2", "823.00"],
]
CLEAN = "".join(",".join(row) + "\n" for row in ROWS)
CASES = [
    ("Zoë", {"total": 123450, "weights": [1, 2]}, {"parts": [41150, 82300]}),
    ("b", {"total": -1250, "weights": [3]}, {"parts": [-1250]}),
]


def read_orders(*files):
    found = records(ALLOCATION, *files, id="order", decimals=2)
    return [(record.id, record.calls[0], record.expected) for record in found]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_and_delimiters(encoding, delimiter):
    export(ROWS, delimiter=delimiter, encoding=encoding)
    assert read_orders() == CASES


SAVED = {
    "a title": 'Splits; "March, 2026\n\nTotal,3\n' + CLEAN,
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "other headers": CLEAN.replace("order,total", " ORDER ,Total").replace("d.p", "d P"),
    "a wrapped header": CLEAN.replace("expected.parts", '"Expected\nParts"'),
    "padding": CLEAN.replace(",", ", ").replace("\n", " \n"),
    "a spare column": CLEAN.replace("\n", ",\n"),
    "a total in German": CLEAN + "Summe,2456.50,6,1222.00\n",
    "a total": CLEAN + "Total,2456.50,6,1222.00\n# exported today\n",
    "a footer": CLEAN + "End of report\n",
    "two files joined": CLEAN.replace("b,", "\ufeff" + ",".join(ROWS[0]) + "\nb,"),
    "a value given once": CLEAN.replace("1234.50,2", ",2"),
}


@pytest.mark.parametrize("how", SAVED)
def test_layouts(how):
    Path("export.csv").write_bytes(SAVED[how].encode())
    assert read_orders() == CASES


def test_rows_of_one_id_in_two_files_are_one_record_and_a_file_named_twice_is_read_once():
    export(ROWS[:3], "march.csv")
    export([ROWS[0][::-1], ROWS[3][::-1]], "april.csv", delimiter=";")
    assert read_orders("march.csv", "april.csv", "./march.csv") == CASES


def test_a_row_that_only_starts_with_the_word_total_is_data():
    export([["market", *ROWS[0]], *(["Totals", *row] for row in ROWS[1:])])
    assert read_orders() == CASES


def totals(*cells, **reading):
    export([["total", "weights"], *([cell, 1] for cell in cells)])
    return [record.calls[0]["total"] for record in records(ALLOCATION, **reading)]


@pytest.mark.parametrize(
    ("cells", "cents"),
    [
        (["1,234.50", "1,234", "12", "12.5", ".5"], [123450, 123400, 1200, 1250, 50]),
        (["1.234", "1.234,50", "0,07"], [123400, 123450, 7]),
        (["1,234", "1,234,567"], [123400, 123456700]),
        (["1 234,50", "1\xa0234", "1\u202f234,5"], [123450, 123400, 123450]),
        (["1'234.50", "1’234.50", "12,34,567.00"], [123450, 123450, 123456700]),
        (["$12.50", "12.50 €", "USD 12.50", "R$ 12.50", "１２.５０"], [1250] * 5),
        (
            ["(12.50)", "($12.50)", "$(12.50)", "-$12.50", "$-12.50", "12.50-", "−12.50"],
            [-1250] * 7,
        ),
        (["12.50 HRK", "RMB 12.50", "US$12.50", "MX$12.50", "HKD$12.50"], [1250] * 5),
        (["12.5000", "+1.15", "1.250E+1"], [1250, 115, 1250]),
        (["$ -", "- €", "34.110000000000007", "0.00999999999999979"], [0, 0, 3411, 1]),
        (["123456789.12000001", "5.6843418860808E-14"], [12345678912, 0]),
        (["90071992547409.93"], [9007199254740993]),
    ],
)
def test_spellings_of_money(cells, cents):
    assert totals(*cells, decimals=2) == cents


@pytest.mark.parametrize(
    ("cells", "decimals", "words"),
    [
        (["5", "1,234"], 2, "ambiguous"),
        (["5", "1.234"], 2, "--decimal-mark comma"),
        (["5", "1.000"], None, "ambiguous"),
        (["12.50", "12,50"], 2, "'12.50' on line 2"),
        (["12.50", "1.234"], 2, "more decimals than --decimals 2"),
        (["5", "12.50"], None, "--decimals 2"),
        (["5", "12.00"], None, "--decimals 2"),
        (["5", "$12"], None, "--decimals 2"),
        (["5", "1.23457E+11"], None, "lost digits"),
        (["5", "12%"], 2, "percent"),
        *(
            (["5", text], 2, "not a number")
            for text in ["12k", "12 CR", "(12", "-(12)", "1,23,4", "-"]
        ),
        *(
            (["5", text], 2, "not a number")
            for text in ["1.25 NEG", "1.25 MIO", "125 GBX", "12 M€", "K$ 12", "USD 12 TSD"]
        ),
        (["5", ""], 2, "missing"),
    ],
)
def test_a_number_that_is_not_certain_is_refused_with_its_place(cells, decimals, words):
    with pytest.raises(CannotRun, match="export.csv, line 3, column total: ") as refusal:
        totals(*cells, decimals=decimals)
    assert words in str(refusal.value)


def test_a_flag_settles_what_the_column_does_not():
    assert totals("1,234", decimals=3, decimal_mark="comma") == [1234]
    assert totals("1,234", decimals=3, decimal_mark="point") == [1234000]


def test_decimals_leave_points_alone():
    export(
        [["earned", "order_total", "refunds", "balance", "expected.claws"], [10, 3, 1.5, "8.0", 5]]
    )
    (record,) = records(REFUND, decimals=2)
    assert record.calls == [{"earned": 10, "order_total": 300, "refunds": [150], "balance": 8}]
    assert record.expected == {"claws": [5]}


def days(*cells, **reading):
    rows = [{"book": 1, "control.day": cell, "control.amount": 1} for cell in cells]
    export(
        [
            rows[0]
            | {"as_of": "2026-03-04"}
            | dict.fromkeys(["sub.customer", "sub.day", "sub.amount"], ""),
            *rows[1:],
        ]
    )
    (record,) = records(TIEOUT, id="book", **reading)
    return [day - record.calls[0]["as_of"] for day, _ in record.calls[0]["control"]]


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-03-05", "2026/3/25"],
        ["05/03/2026", "25/03/2026"],
        ["3/5/26", "3/25/26"],
        ["05.03.2026", "20260325"],
        ["5 Mar 2026", "March 25th, 2026"],
        ["05-MAR-26", "Wed, 25 Mar 2026"],
        ["2026-03-05T23:59:59.5+01:00", "3/25/2026 11:59 PM"],
    ],
)
def test_dates_where_a_contract_counts_days(cells):
    assert days(*cells) == [1, 21]


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["03/03/2026", "03/04/2026"], "ambiguous"),
        (["03-03-03", "26-03-04"], "ambiguous"),
        (["2026-03-05", "26/03/14"], "ambiguous"),
        (["25/03/2026", "03/25/2026"], "'25/03/2026' on line 2"),
        (["2026-03-05", "2026-02-30"], "not a date"),
        (["2026-03-05", "7"], "count of days"),
    ],
)
def test_a_date_that_is_not_certain_is_refused_with_its_place(cells, words):
    with pytest.raises(CannotRun, match="export.csv, line 3, column control.day: ") as refusal:
        days(*cells)
    assert words in str(refusal.value)


def test_a_flag_settles_the_order_of_a_date():
    assert days("03/04/2026", date_order="mdy") == [0]
    assert days("03/04/2026", date_order="dmy") == [30]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "holds no case"),
        (",,\n", "is empty"),
        ("PK\x03\x04....", "cannot be read as a workbook"),
        (CLEAN.replace("weights", "shares"), "--column weights=HEADER"),
        (CLEAN.replace("order", "number"), "no column is called 'order'"),
        (CLEAN.replace("expected.parts", "TOTAL").replace("total", "Total"), "columns 2 and 4"),
        (CLEAN.replace("1234.50,2", "1,234.50,2"), "line 4: this row has 5 cells"),
        (CLEAN.replace("-12.50,3,", "3,"), "line 3: this row has 3 cells"),
        (CLEAN.replace("3,-12.50", '3,"-12.50'), "line 3: this row is not valid CSV"),
        (CLEAN.replace("1234.50,2", "1234.51,2"), "line 4, column total: it differs from line 2"),
        (CLEAN.replace(",2,", ",,"), "line 4, column expected.parts: this row has no weights"),
        (CLEAN.replace("823.00", "NaN"), "line 4, column expected.parts: 'NaN' is not a number"),
        (CLEAN.replace("b,", ","), "line 3, column order: the id is blank"),
        (CLEAN.replace("b,", "1.23457E+15,"), "line 3, column order: the id 1.23457E+15 has lost"),
    ],
)
def test_a_broken_file_is_refused(text, words):
    write("export.csv", text)
    with pytest.raises(CannotRun) as refusal:
        read_orders()
    assert words in str(refusal.value)


def test_a_value_that_the_contract_does_not_take_is_refused_with_its_line():
    write("export.csv", CLEAN.replace(",3,", ",-3,"))
    with pytest.raises(CannotRun, match="line 3.*weights"):
        audited(ALLOCATION, id="order", decimals=2)


def test_prices_with_decimal_commas_and_other_notations():
    header = ["bet", "Odds", "legs.result", "stake_cents"]
    export([header, [1, "1,875", "Half Win", "2,50"], [1, "2,5", "WIN", ""]], delimiter=";")
    (record,) = records(PARLAY, id="bet", column="legs.price=odds", decimals=2)
    assert record.calls == [{"legs": [["1.875", "half-win"], ["2.5", "win"]], "stake_cents": 250}]
    header = ["price", "source", "target", "expected"]
    export(
        [
            header,
            ["10/11", "fractional", "american", -110],
            [1.875, "decimal", "decimal", 1.88],
            [150, "american", "decimal", 2.5],
        ]
    )
    assert audited(ODDS).results[0].audit.records == 3
    assert audited(ODDS).exit_status == 0


ENTRY = {"op": "post", "id": "e", "day": 1, "lines": [["a", 5], ["b", -5]]}
ENTRY_HEADER = (
    "book,accounts,commands.op,commands.id,commands.day,"
    "commands.lines.account,commands.lines.amount,expected\n"
)


@pytest.mark.parametrize(
    ("rows", "results"),
    [
        ("1,a,post,e,1,a,5,ok\n1,b,post,e,1,b,-5,ok\n", ["ok"]),
        ("1,a,post,e,1,a,5,ok\n1,b,,,,b,-5,\n1,,post,e,1,a,5,\n1,,,,,b,-5,\n", ["ok", None]),
    ],
)
def test_an_item_that_holds_a_list_goes_on_over_rows(rows, results):
    write("export.csv", ENTRY_HEADER + rows)
    (record,) = records(JOURNAL, id="book")
    assert record.calls == [{"accounts": ["a", "b"], "commands": [ENTRY] * len(results)}]
    assert record.expected == {"results": results}


def test_a_column_that_is_missing_is_not_taken_for_null():
    write(
        "export.csv", "book,accounts,commands.op,commands.account,commands.asat\n1,a,balance,a,4\n"
    )
    with pytest.raises(CannotRun, match="line 2: this record needs commands.as_of"):
        records(JOURNAL, id="book")


def flattened(value, name, mappings, in_list=False):
    """A value as rows, written with no help from the reader's shapes."""
    if name in mappings and not in_list:
        return [
            {f"{name}.key": key, **row}
            for key, item in value.items()
            for row in flattened(item, name, set()) or [{}]
        ]
    if isinstance(value, list | tuple) and not in_list:
        return [row for item in value for row in flattened(item, name, mappings, True)]
    if isinstance(value, dict | list | tuple):
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        columns = [flattened(part, f"{name}.{key}".lstrip("."), mappings) for key, part in parts]
        rows = zip_longest(*columns, fillvalue={})
        return [{key: cell for part in row for key, cell in part.items()} for row in rows]
    return [{name: "" if value is None else value}]


def fits_in_cells(value):
    """CSV has no way to write the name NULL, or one with spaces around it."""
    if isinstance(value, dict | list):
        return all(map(fits_in_cells, [*value, *value.values()] if type(value) is dict else value))
    return not isinstance(value, str) or (value == value.strip() and value not in ("NULL", "\\N"))


AUDITED = [name for name, found in registry().contracts.items() if not found.oracle.raced]


@pytest.mark.parametrize("name", AUDITED)
def test_every_contract_reads_back_its_own_cases_from_interleaved_rows(name):
    contract = registry().contracts[name]
    bound = bind(contract, {}, {})
    swept = Sweep(bound.generator, 3).cases()
    solved = list(islice((sample for sample in swept if fits_in_cells(sample.case)), 40))
    aliases = [alias for column in Layout(contract).columns.values() for alias in column.names]
    mappings = {alias.removesuffix(".key") for alias in aliases if alias.endswith(".key")}
    tables = []
    for number, (case, answer, _) in enumerate(solved):
        rows = flattened(case, "", mappings) + flattened(
            named(bound.oracle, answer), "expected", ()
        )
        tables.append([{"record": number, **row} for row in rows])
    export([row for rows in zip_longest(*tables) for row in rows if row])
    found = records(name, id="record", decimal_mark="point")
    assert [record.calls[0] for record in found] == [case for case, _, _ in solved]
    result = audited(name, id="record", decimal_mark="point").results[0]
    assert (result.verdict, result.unchecked_fields) == ("pass", [])
    assert result.audit.records > 30


def test_a_mark_for_a_blank_does_not_settle_how_its_column_is_written():
    write("export.csv", "total;weights;expected\n1,50;1;0.00\n2,50;1;2,50\n")
    assert audited(ALLOCATION, decimals=2, blank="0.00").results[0].audit.records == 1
