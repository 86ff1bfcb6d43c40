"""A sheet of a workbook gives the same records as its CSV, with no flag for a cell's spelling."""

import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from odf import opendocument, table, text
from support import write
from support.exports import audited, own, refusal

from lastcent.conformance._spreadsheets.grids import MOST_MB, MOST_UNPACKED_MB


class Percent(float):
    pass


def xlsx(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for line, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(line, column, value)
                if type(value) is Percent:
                    cell.number_format = "0.0%"
    book.save("book.xlsx")
    return "book.xlsx"


def ods_cell(value, **attributes):
    if isinstance(value, float | int):
        kind = "percentage" if type(value) is Percent else "float"
        return table.TableCell(valuetype=kind, value=value, **attributes)
    if isinstance(value, date):
        return table.TableCell(valuetype="date", datevalue=value.isoformat())
    cell = table.TableCell(**{"valuetype": "string"} if value else {})
    cell.addElement(text.P(text=value or ""))
    return cell


def ods(repeats=1, **sheets):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        sheet = table.Table(name=name)
        for values in rows:
            row = table.TableRow(numberrowsrepeated=repeats)
            for value in values or [None]:
                row.addElement(ods_cell(value))
            sheet.addElement(row)
        book.spreadsheet.addElement(sheet)
    book.save("book.ods")
    return "book.ods"


each_format = pytest.mark.parametrize("save", [xlsx, ods])
FEES = [["amount", "expected"], [100, 3.2]]


@each_format
def test_numbers_and_dates_below_a_title_and_above_a_total(save):
    rows = [
        ["Meters"],
        [],
        [None, "read", "kwh", "expected"],
        [None, date(2026, 3, 4), 1.234, 0.1 + 0.22],
    ]
    rows += [[None, date(2026, 4, 3), 100, 26.01], [None, "Total", 101.234, 26.33]]
    audit = own("energy", "", files=[save(March=rows)]).results[0].audit
    (file,) = audit.export.files
    assert (audit.records, audit.totals[0].net, audit.ids[0][-6:]) == (2, 1, "line 5")
    assert (file.sheet, file.header_line, file.passed_over) == ("March", 3, [6])


@each_format
def test_a_cell_in_percent_is_read_as_it_is_shown(save):
    rows = [["lines.price", "lines.rate", "expected.gross"], [10, Percent(0.195), 11.95]]
    given = [
        "lines.quantity=1",
        "lines.percent_off=0",
        "lines.amount_off=0",
        "discount=0",
        "inclusive=no",
    ]
    assert audited("invoice-totals", save(A=rows), set=given, decimals=2).exit_status == 0
    rows = [["amount", "rate", "expected"], [100, Percent(0.025), 2.5]]
    assert own("commission", "", files=[save(A=rows)]).exit_status == 0


@each_format
def test_one_of_several_sheets_must_be_chosen(save):
    assert own("card-fee", "", files=[save(About=[["Fees"]], March=FEES)]).exit_status == 0
    files = [save(March=FEES, April=[FEES[0], [100, 9.99]])]
    assert "'March', 'April'" in refusal(own, "card-fee", "", files=files)
    assert own("card-fee", "", files=files, sheet="april").exit_status == 1
    assert "Did you mean 'March'" in refusal(own, "card-fee", "", files=files, sheet="Mach")


@pytest.mark.parametrize(
    ("value", "words"), [("#DIV/0!", "not a number"), (1e16 + 2, "lost digits")]
)
def test_a_cell_that_holds_an_error_or_has_lost_digits_is_refused(value, words):
    error = refusal(own, "card-fee", "", files=[xlsx(A=[*FEES, [100, value]])])
    assert "line 3" in error and words in error


def test_a_character_of_an_icon_font_is_only_text():
    rows = [[*FEES[0], "note"], [*FEES[1], "paid \ue000"]]
    assert own("card-fee", "", files=[xlsx(A=rows)]).exit_status == 0


def test_a_workbook_past_a_limit_is_refused():
    with Path("big.xlsx").open("wb") as file:
        file.write(b"PK\x03\x04")
        file.truncate(MOST_MB << 20)
    assert f"{MOST_MB} MB" in refusal(audited, "allocation", "big.xlsx")
    with zipfile.ZipFile(xlsx(A=FEES), "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/sharedStrings2.xml", bytes(MOST_UNPACKED_MB << 20))
    assert "when unpacked" in refusal(audited, "allocation", "book.xlsx")
    far = openpyxl.Workbook()
    far.active["A1"] = far.active["CA1000000"] = 1
    far.save("far.xlsx")
    assert "cells" in refusal(audited, "allocation", "far.xlsx")
    assert "cells" in refusal(audited, "allocation", ods(repeats=10**7, A=FEES))


def test_a_damaged_workbook_is_refused():
    Path("cut.xlsx").write_bytes(Path(xlsx(A=FEES)).read_bytes()[:900])
    Path("old.xls").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    with zipfile.ZipFile("other.ods", "w") as other:
        other.write(write("notes.txt", "no sheet"))
    for name in ("cut.xlsx", "old.xls", "other.ods"):
        assert "cannot be read as a workbook" in refusal(audited, "allocation", name)
