"""Finds the header and the rows of a sheet, or of a CSV file as people save it."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from .._errors import CannotRun
from .._io.files import open_text, shown, unreadable
from .._io.strict_json import MAX_BYTES
from .workbooks import as_text, is_workbook, sheets_of

_MOST_TITLE_LINES, _DELIMITERS = 100, ",;\t|"

Line = tuple[int, int, list[str]]
"""The lines on which a row starts and ends, and its cells."""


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
    if is_workbook(path):
        grids = [_sheet_grid(*found, names) for found in sheets_of(path, sheet).items()]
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
        texts = (list(map(as_text, row)) for row in cells)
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
    try:
        with open_text(path) as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_BYTES), ""), 1):
                if len(line) == MAX_BYTES:
                    problem = f"line {number} is longer than {MAX_BYTES >> 20} MB"
                    raise CannotRun(f"{shown(path)}, {problem}. Is it the right file?")
                # A byte-order mark may stand between files that were joined.
                yield line.lstrip("\ufeff").rstrip(" \n") + "\n"
    except (OSError, UnicodeError) as error:
        raise unreadable(path, error) from None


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
