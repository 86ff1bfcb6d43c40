"""Finds the header and the rows of a CSV file or a workbook, with each cell as text."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from .._errors import CannotRun
from .._io.files import reading, shown
from .._io.strict_json import MAX_BYTES
from .._io.values import pick
from .spellings import Plain

_MOST_TITLE_LINES, _DELIMITERS = 100, ",;\t|"

Line = tuple[int, int, list[str]]
"""The lines on which a row starts and ends, and its cells."""

MOST_MB, MOST_UNPACKED_MB, MOST_CELLS = 20, 100, 5_000_000

_DAMAGE = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, OSError, EOFError, RuntimeError)
_PERCENT_MARK = "\ue000"
_is_percent = re.compile(r"[-+]?([0-9]*\.)?[0-9]+([Ee][-+]?[0-9]+)?" + _PERCENT_MARK).fullmatch
_XLSX_CELL = re.compile(rb"<((?:\w+:)?c)( [^<>]*)(?<!/)>(.*?)</\1>", re.DOTALL)
_XLSX_PLACE = re.compile(rb'<(?:\w+:)?c (?:[^<>]* )?r="([A-Z]+)([0-9]{1,9})"[^<>/]*>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)\b(?!-)([^<>]*)>")
_ODS_REPEATS = re.compile(rb'-repeated="([0-9]{1,12})')
_ODS_PERCENT = re.compile(rb'<[^<>]* office:value-type="percentage"[^<>]*>')


class Grid(NamedTuple):
    """The rows of a file or a sheet. Blank rows are left out, and cells are stripped."""

    above: list[Line]
    """Those above the header."""
    rows: Callable[[], Iterator[Line]]
    """Reads the header and the rows below it."""
    delimiter: str = ""
    sheet: str = ""


def plain_name(header: str) -> str:
    """Return a column's name without its letter case, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", header).casefold()
    return re.sub(r"[\W_]", "", folded) or folded.strip()


def grid_of(path: Path, names: set[str], sheet: str | None) -> Grid:
    """Return a CSV file, the named sheet, or the one whose header has any of these plain names."""
    if path.is_fifo():
        raise CannotRun(f"{shown(path)} is a pipe, and rows are read twice. Save them in a file.")
    if _is_workbook(path):
        grids = [_sheet_grid(*found, names) for found in _sheets(path, sheet).items()]
    else:
        grids = [_csv_grid(path, names)]
    headed = [(grid, header) for grid in grids for _, _, header in islice(grid.rows(), 1)]
    grids = [grid for grid, header in headed if names & set(map(plain_name, header))]
    grids = grids or [grid for grid, header in headed if "".join(header).strip(_DELIMITERS)]
    if not grids:
        raise CannotRun(f"{shown(path)} is empty. Check the file, and any --sheet.")
    if grids[1:]:
        sheets = ", ".join(repr(grid.sheet) for grid in grids)
        raise CannotRun(f"{shown(path)} has the sheets {sheets}. Choose one with --sheet NAME.")
    return grids[0]


def _sheet_grid(sheet: str, cells: Sequence[Sequence[object]], names: set[str]) -> Grid:
    def rows() -> Iterator[Line]:
        texts = (list(map(_as_text, row)) for row in cells)
        return ((line, line, row) for line, row in enumerate(texts, 1) if any(row))

    head = list(islice(rows(), _MOST_TITLE_LINES))
    start, _ = _find_header(((at, "", row) for at, (_, _, row) in enumerate(head)), names)
    return Grid(head[:start], lambda: islice(rows(), start, None), sheet=sheet)


def _csv_grid(path: Path, names: set[str]) -> Grid:
    head = list(islice(_lines(path), _MOST_TITLE_LINES))
    # A heading may be wrapped over a few lines.
    starts = product(range(len(head)), _DELIMITERS)
    tried = ((at, mark, _first_row(head[at : at + 9], mark)) for at, mark in starts)
    skipped, delimiter = _find_header(tried, names)
    above = [(at, at, _first_row([text], delimiter)) for at, text in enumerate(head[:skipped], 1)]
    return Grid(above, lambda: _rows(path, delimiter, skipped), delimiter)


def _first_row(lines: list[str], delimiter: str) -> list[str]:
    with suppress(csv.Error):
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        return [cell.strip() for cell in cells]
    return []


def _rows(path: Path, delimiter: str, skipped: int) -> Iterator[Line]:
    lines = islice(_lines(path), skipped, None)
    # Unless it is strict, a quote that is never closed swallows the rows below it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            stripped, last = [*map(str.strip, cells)], skipped + reader.line_num
            if any(stripped):
                yield line, last, stripped
            line = last + 1
    except csv.Error as error:
        problem = f"{shown(path)}, line {line}: this row is not valid CSV ({error})."
        advice = 'Look for a quote that is not closed. A quote inside quotes is written "".'
        raise CannotRun(f"{problem} {advice}") from None


def _lines(path: Path) -> Iterator[str]:
    with reading(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_BYTES), ""), 1):
            if len(line) == MAX_BYTES:
                problem = f"line {number} is longer than {MAX_BYTES >> 20} MB"
                raise CannotRun(f"{shown(path)}, {problem}. Is it the right file?")
            # A byte-order mark may stand between files that were joined.
            yield line.lstrip("\ufeff").rstrip(" \n") + "\n"


def _find_header(rows: Iterable[tuple[int, str, list[str]]], names: set[str]) -> tuple[int, str]:
    """Return the place and the delimiter of the row that is likeliest to be the header."""
    found = [
        (len(names.intersection(map(plain_name, cells))), sum(map(bool, cells)), -start, delimiter)
        for start, delimiter, cells in rows
    ]
    # A title may hold a name or two by chance. With no name known, the widest row is shown.
    most = max(found, default=(0, 0, 0, ","))
    likely = [row for row in found if 2 * row[0] > most[0]] or [most]
    _, _, start, delimiter = max(likely, key=lambda row: (row[2], row[0], row[1]))
    return -start, delimiter


def _is_workbook(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
    return False


def _sheets(path: Path, sheet: str | None) -> dict[str, Sequence[Sequence[object]]]:
    """Return the cells of the named sheet, or else of each one that is in view."""
    import python_calamine as calamine

    try:
        book = calamine.load_workbook(_repacked(path))
        in_view = calamine.SheetVisibleEnum.Visible
        wanted = [found.name for found in book.sheets_metadata if found.visible == in_view]
        if sheet is not None:
            wanted = [pick(sheet, book.sheet_names, "sheet", f"{shown(path)}: --sheet")]
        loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
        return {s.name: s.to_python(skip_empty_area=False, preserve_errors=True) for s in loaded}
    except (calamine.CalamineError, *_DAMAGE) as error:
        advice = "Save it as .xlsx, .ods or CSV, with no password."
        raise CannotRun(f"{shown(path)} cannot be read as a workbook ({error}). {advice}") from None


def _as_text(cell: object) -> str:
    if isinstance(cell, str):
        return Plain(f"{_digits(float(cell[:-1]) * 100)}%") if _is_percent(cell) else cell.strip()
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, int | float):
        return Plain(_digits(cell))
    return cell.isoformat() if isinstance(cell, date | time) else str(getattr(cell, "value", cell))


def _digits(number: float) -> str:
    """Return the 15 digits that a spreadsheet keeps. A longer number shows that it lost some."""
    text = f"{number + 0:.15G}"
    return f"{Decimal(text):f}" if "E-" in text else text


def _repacked(path: Path) -> io.BytesIO:
    """Return a copy that is safe to load, in which cells in percent are marked text.

    The library hands over 19% as 0.19, and it fills the whole rectangle that a sheet's cells span.
    """
    _require_small(path, path.stat().st_size >> 20, MOST_MB, "MB")
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as packed, zipfile.ZipFile(copy, "w") as repacked:
        parts = {part.filename: part for part in packed.infolist()}
        size = sum(part.file_size for part in parts.values())
        _require_small(path, size >> 20, MOST_UNPACKED_MB, "MB when unpacked")
        if "xl/workbook.bin" in parts:
            raise zipfile.BadZipFile("it is .xlsb")
        styles = _percent_styles(packed.read("xl/styles.xml")) if "xl/styles.xml" in parts else None
        cells = 0
        for name, part in parts.items():
            with packed.open(part) as file:
                xml = file.read(part.file_size)
            cells += _ods_cells(xml) if name == "content.xml" else _xlsx_cells(xml)
            _require_small(path, cells, MOST_CELLS, "cells, from A1 to the last one in use")
            repacked.writestr(name, _with_percent_marks(xml, styles))
    copy.seek(0)
    return copy


def _require_small(path: Path, size: int, limit: int, unit: str) -> None:
    if size >= limit:
        problem = f"{shown(path)} is too large: a workbook must stay under {limit:,} {unit}."
        raise CannotRun(f"{problem} Save the sheet as CSV, which may have any size.")


def _xlsx_cells(xml: bytes) -> int:
    height, letters = 0, set()
    for found in _XLSX_PLACE.finditer(xml):
        height = max(height, int(found[2]))
        letters.add(found[1][:4])
    widths = (sum((code - 64) * 26**at for at, code in enumerate(name[::-1])) for name in letters)
    return height * max(widths, default=0)


def _ods_cells(xml: bytes) -> int:
    spans, row, column = [(0, 0)], 0, 0
    for found in _ODS_TAG.finditer(xml):
        repeats = _ODS_REPEATS.search(found[2])
        count = int(repeats[1]) if repeats else 1
        if found[1] == b"table":
            spans.append((row := 0, 0))
        elif found[1] == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"office:" in found[2] or b"formula" in found[2]:
                spans[-1] = row, max(column, spans[-1][1])
    return sum(height * width for height, width in spans)


def _percent_styles(xml: bytes) -> re.Pattern[bytes] | None:
    """Return a pattern for the attribute of an .xlsx cell whose number is shown in percent."""
    root = ElementTree.fromstring(xml)
    formats = {"9", "10"} | {
        form.get("numFmtId")
        for form in root.iterfind("{*}numFmts/*")
        if "%" in re.sub(r'"[^"]*"|[\\_*].', "", form.get("formatCode", ""))
    }
    styles = enumerate(root.iterfind("{*}cellXfs/*"))
    numbers = "|".join(str(at) for at, style in styles if style.get("numFmtId") in formats)
    return re.compile(f' s="({numbers})"'.encode()) if numbers else None


def _with_percent_marks(xml: bytes, styles: re.Pattern[bytes] | None) -> bytes:
    marked = rb"\1\2" + _PERCENT_MARK.encode()

    def in_xlsx(cell: re.Match[bytes]) -> bytes:
        name, attributes, inside = cell[1], cell[2].replace(b' t="n"', b""), cell[3]
        if not (styles and styles.search(attributes)) or b" t=" in attributes:
            return cell[0]
        inside = re.sub(rb"(<(?:\w+:)?v>)([-+.0-9Ee]+)", marked, inside)
        return b'<%s t="str"%s>%s</%s>' % (name, attributes, inside, name)

    def in_ods(cell: re.Match[bytes]) -> bytes:
        tag = cell[0].replace(b'"percentage"', b'"string"').replace(b":value=", b":string-value=")
        return re.sub(rb'(:string-value=")([-+.0-9Ee]+)', marked, tag)

    if styles:
        return _XLSX_CELL.sub(in_xlsx, xml)
    return _ODS_PERCENT.sub(in_ods, xml) if b'"percentage"' in xml else xml
