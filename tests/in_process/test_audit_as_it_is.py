"""Exports that are audited unchanged: the flags that describe them, and what is refused."""

import json
import shlex

import pytest
from support import ALLOCATION, PARLAY, write
from support.exports import audited, export, own, records, refusal

from lastcent.reports import render

BETS = "Odds,Status,Stake,Paid\n2.00,Won,10.00,20.00\n3.50,Lost,5.00, -- \n"
COLUMNS = ["legs.price=Odds", "legs.result=Status", "stake_cents=Stake", "expected.payout=Paid"]
WORDS = ["legs.result=Won:win", "legs.result=lost:lose"]


def flags_in(error):
    words = shlex.split(error.rpartition("\n")[2])
    return set(zip(words[::2], words[1::2], strict=True))


def counts(report):
    audit = report.results[0].audit
    return report.exit_status, audit.records, audit.unanswered


def test_one_error_has_the_flags_for_every_missing_column_and_word():
    write("export.csv", BETS + "2.00,Cashed Out,1.00,n/a\n")
    assert flags_in(refusal(audited, PARLAY, column=[COLUMNS[1], COLUMNS[3]])) == {
        ("--column", "legs.price=HEADER"),
        ("--column", "stake_cents=Stake"),
        ("--value", "legs.result=Won:win"),
        ("--value", "legs.result=Lost:lose"),
        ("--value", "legs.result=Cashed Out:CHOICE"),
        ("--decimals", "2"),
        ("--blank", "n/a"),
    }


def test_the_files_own_words_and_blanks():
    write("export.csv", BETS + "2.00,WON,1.00,open\n2.00,Lost,1.00,-\n")
    words = [*WORDS, "expected.payout=-:0"]
    assert counts(audited(PARLAY, column=COLUMNS, value=words, blank="open", decimals=2)) == (
        0,
        2,
        2,
    )


def test_a_field_that_is_set_goes_with_each_item_and_makes_none():
    write("export.csv", "id,lines.price,expected.gross\nA,10.00,\nA,5.00,\nA,,35.00\n")
    given = ["lines.quantity=2", "lines.rate=20%", "discount=0.50", "inclusive=no"]
    given += ["lines.percent_off=0", "lines.amount_off=0"]
    (record,) = records("invoice-totals", id="id", decimals=2, set=given)
    line = {"quantity": "2", "percent_off": "0", "amount_off": 0, "rate": "20"}
    lines = [line | {"price": "1000"}, line | {"price": "500"}]
    assert record.calls == [{"lines": lines, "discount": 50, "inclusive": False}]


def test_a_whole_list_may_be_set_or_set_empty():
    write(
        "export.csv",
        "invoices.id,invoices.date,invoices.due,invoices.amount\n7,20260101,20260131,1\n",
    )
    (record,) = records("receivables-ageing", set=["as_of=2026-03-01", "edges=0,30", "credits="])
    assert (record.calls[0]["edges"], record.calls[0]["credits"]) == ([0, 30], [])


def test_a_value_that_is_set_is_not_guessed_at():
    write("export.csv", "weights\n1\n")
    assert "ambiguous" in refusal(records, ALLOCATION, set="total=10.000")


def test_a_currencys_places_follow_from_its_code():
    write("export.csv", "amount,target.code,target.rate\n100,JPY,160\n100,KWD,0.33\n")
    found = records("currency-conversion", set=["source=EUR", "source.rate=1"])
    places = [
        [record.calls[0][side]["places"] for side in ("source", "target")] for record in found
    ]
    assert places == [[2, 0], [2, 3]]
    assert "--set source.places=" in refusal(
        records, "currency-conversion", set=["source=XYZ", "source.rate=1"]
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"set": "amount=5"}, "has a column for it"),
        ({"set": "rate=high"}, "--set rate: 'high'"),
        ({"set": "rat=1"}, "Did you mean 'rate'"),
        ({"value": "amount=free"}, "NAME=THEIRS:OURS"),
        ({"value": "amount:0"}, "NAME=THEIRS:OURS"),
        ({"value": ["amount=free:0", "amount=FREE:1"]}, "given twice"),
        ({"id": " "}, "it is empty"),
        ({"unit": "amount=count"}, "does not take the unit"),
        ({"sheet": "March"}, "is for a workbook"),
        ({"id": "amount", "one_record": True}, "Keep one"),
    ],
)
def test_a_flag_that_cannot_be_meant_is_refused(options, words):
    assert words in refusal(own, "commission", "amount,expected / 1.00,0.10", **options)


@pytest.mark.parametrize(
    ("amount", "fee", "fits"),
    [
        *((amount, fee, False) for amount, fee in [("$", "€"), ("EUR ", "$"), ("US$", "C$")]),
        *((amount, fee, True) for amount, fee in [("USD ", "$"), ("GBP ", "£"), ("ILS ", "₪")]),
    ],
)
def test_a_record_has_one_currency(amount, fee, fits):
    lines = f"amount,expected / £100.00,£3.20 / {amount}100.00,{fee}3.20"
    if not fits:
        assert "line 3" in refusal(own, "card-fee", lines)
    assert own("card-fee", lines, unit=[] if fits else "expected=foreign").exit_status == 0


def test_a_conversion_has_two_currencies():
    write("export.csv", "amount,target.rate,expected\n$100.00,0.9,€90.00\n")
    given = ["source=USD", "source.rate=1", "target=EUR"]
    assert audited("currency-conversion", set=given, decimals=2).exit_status == 0


def test_a_copy_of_a_row_that_adds_no_item_is_refused_with_both_lines():
    error = refusal(
        own, "card-fee", "id,amount,expected / a,100.00,3.20 / b,1.00,0.33 / a,100.00,3.20", id="id"
    )
    assert "line 4" in error and "line 2" in error


def test_two_records_of_a_case_file_with_one_id_are_refused_with_both_lines():
    record = {"input": {"total": 1, "weights": [1]}, "expected": [1]}
    write("a.jsonl", "".join(json.dumps(record | {"id": key}) + "\n" for key in "aba"))
    error = refusal(audited, ALLOCATION, "a.jsonl")
    assert "line 3" in error and "line 1" in error


def test_a_record_above_the_header_is_refused_and_a_title_is_not():
    rest = "merchant,amount,expected / Shell,100.00,3.20"
    error = refusal(own, "card-fee", f"BP,50.00,9.99 / {rest}")
    assert "line 1" in error and "line 2" in error
    assert own("card-fee", f"Fees,2026, / From,2026-03-01,2026-03-31 / {rest}").exit_status == 0


@pytest.mark.parametrize(("fee", "blanks", "status"), [(3.2, 1, 0), (3.2, 2, 3), (9.99, 2, 1)])
def test_fewer_than_half_of_the_answers_is_inconclusive(fee, blanks, status):
    export([["amount", "expected"], [100, fee], *[[7, "NULL"], [9, ""]][:blanks]])
    assert counts(own("card-fee", "")) == (status, 1, blanks)


def test_one_record_with_few_answers_is_inconclusive():
    lines = "amounts,expected / 1.50,1.50 / 2.00, / 7.00,"
    assert own("running-balance", lines, one_record=True).exit_status == 3


@pytest.mark.parametrize(
    ("cells", "flag", "answer"),
    [
        ("1,26/03/14,0.26", "date_order", "ymd"),
        ("1,25/03/26,0.26", "date_order", "dmy"),
        ("1.200,2026-03-14,312.00", "decimal_mark", "comma"),
    ],
)
def test_a_value_with_several_readings_is_asked_about(cells, flag, answer):
    lines = f"kwh,read,expected / {cells}"
    assert f"--{flag.replace('_', '-')} {answer}" in refusal(own, "energy", lines)
    if flag == "decimal_mark":
        lines = lines.replace("312.00", '"312,00"')
    assert own("energy", lines, **{flag: answer}).exit_status == 0


def test_the_rules_bounds_rule_out_a_rare_reading():
    assert own("energy", "kwh,read,expected / 1,14/03/26,0.26").exit_status == 0
    assert own("commission", "amount,rate,expected / 10.00,1.000,10.00").exit_status == 0


def test_a_percentage_in_an_own_rules_field_is_asked_about():
    lines = "amount,rate,expected / 100.00,2.5%,2.50"
    assert flags_in(refusal(own, "commission", lines)) == {("--unit", "rate=fraction")}
    assert own("commission", lines, unit="rate=fraction").exit_status == 0
    assert own("commission", lines.replace("2.50", "250.00"), unit="rate=percent").exit_status == 0


def test_whole_dollars_that_were_read_as_a_count_are_asked_about():
    lines = "amount,rate,expected / 100.00,0.02,2"
    assert "--unit" in refusal(own, "commission", lines)
    assert own("commission", lines, unit="expected=money").exit_status == 0


def test_a_running_balance_needs_an_id_or_one_record():
    lines = "amounts,expected / 10.00,10.00 / 20.00,30.00 / (5.50),24.50"
    error = refusal(own, "running-balance", lines)
    assert "--id" in error and "--one-record" in error
    assert counts(own("running-balance", lines, one_record=True)) == (0, 1, 0)


def test_the_rows_of_a_split_do_not_differ_for_want_of_an_id():
    export([["total", "weights", "expected"], [100, 1, 25], [100, 3, 75]])
    assert "--one-record" in refusal(audited, ALLOCATION)


KINDS = """
    from lastcent.oracles import *

    PAID = OneOf({"by": Choice("card"), "fee": Money(0, 99)}, {"by": Choice("cash")})

    @oracle(
        tip=Maybe(Money(0, 99)),
        rates=MapOf(Choice("a", "b"), Number(0, 9, places=1), 1, 2),
        paid=PAID,
        size=OneOf(Money(0, 999), Choice("free")),
        at=Instant("2026-01-01T00:00:00Z", "2027-01-01T00:00:00Z"),
        code=Text("[0-9]{3}"),
    )
    def kinds(tip, rates, paid, size, at, code):
        return at.hour
"""
KIND_ROWS = """tip,rates.key,rates,paid.by,paid.fee,size,at,code,expected
,a,1.5,card,0.30,free,2026-07-01 9:30 PM +01:00,007,21
0.50,B,2,cash,,1.00,25/10/2026 {},120,3"""


def test_each_kind_has_its_columns():
    lines = KIND_ROWS.format("03:00")
    assert ("--unit", "at=ZONE") in flags_in(refusal(own, "kinds", lines, KINDS))
    assert counts(own("kinds", lines, KINDS, unit="at=Europe/London")) == (0, 2, 0)
    first, second = records("kinds", oracles="rules.py", decimals=2, unit="at=Europe/London")
    assert first.calls[0] == {
        "tip": None,
        "rates": {"a": "1.5"},
        "paid": {"by": "card", "fee": 30},
        "size": "free",
        "at": "2026-07-01T21:30:00+01:00",
        "code": "007",
    }
    assert (second.calls[0]["size"], second.calls[0]["paid"]) == (100, {"by": "cash"})
    twice = KIND_ROWS.format("01:30")
    assert "clock change" in refusal(own, "kinds", twice, KINDS, unit="at=Europe/London")


def test_a_long_record_has_the_right_count_of_differences_and_a_short_working():
    rows = (f"1.00,{day + (day > 100)}.00" for day in range(1, 401))
    report = own("running-balance", " / ".join(["amounts,expected", *rows]), one_record=True)
    (result,) = report.results
    assert result.audit.totals[0].differing == 300
    assert "and 288 more" in render(report)
    assert len("".join(result.failures[0].working)) < 1000
