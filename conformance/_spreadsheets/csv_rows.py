"""The rows of a CSV file as people save it: any usual encoding and delimiter, below any title."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path

from .._errors import CannotRun
from .._io.files import open_text, shown, unreadable
from .._io.strict_json import MAX_BYTES

MOST_TITLE_LINES = 100

Line = tuple[int, int, list[str]]
"""The lines on which a row starts and ends, and its cells."""

_DELIMITERS = ",;\t|"
_WORKBOOK = ("PK\x03\x04", "\xd0\xcf\x11\xe0")


def plain_name(header: str) -> str:
    """What is left of a column's name without its letter case, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", header).casefold()
    return re.sub(r"[\W_]", "", folded) or folded.strip()


def csv_rows(path: Path, names: Collection[str]) -> tuple[str, Iterator[Line]]:
    """Return the delimiter, and the rows from the header on. The header holds such names.

    Blank rows are left out, and cells are stripped.
    """
    lines = _lines(path)
    head = list(islice(lines, MOST_TITLE_LINES))
    if not "".join(head).strip(f'{_DELIMITERS} "\n'):
        raise CannotRun(f"{shown(path)} is empty. Check the file, or remove it.")
    skipped, delimiter = _header(head, set(map(plain_name, names)))
    rows = _rows(path, chain(head[skipped:], lines), delimiter, skipped)
    return delimiter, rows


def _rows(path: Path, lines: Iterator[str], delimiter: str, skipped: int) -> Iterator[Line]:
    # Unless it is strict, a quote that is never closed swallows the rows below it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            stripped = list(map(str.strip, cells))
            last = skipped + reader.line_num
            if any(stripped):
                yield line, last, stripped
            line = last + 1
    except csv.Error as error:
        raise CannotRun(
            f"{shown(path)}, line {line}: this row is not valid CSV ({error}). "
            'Look for a quote that is not closed. A quote inside quotes is written "".'
        ) from None


def _lines(path: Path) -> Iterator[str]:
    try:
        with open_text(path) as file:
            number = 0
            while line := file.readline(MAX_BYTES):
                number += 1
                if number == 1 and line.startswith(_WORKBOOK):
                    raise CannotRun(f"{shown(path)} is a workbook, not text. Save it as CSV.")
                if len(line) == MAX_BYTES:
                    raise CannotRun(
                        f"{shown(path)}, line {number} is longer than {MAX_BYTES >> 20} MB. "
                        "Is it the right file?"
                    )
                # A byte-order mark may stand between files that were joined.
                yield line.lstrip("\ufeff").rstrip(" \n") + "\n"
    except (OSError, UnicodeError) as error:
        raise unreadable(path, error) from None


def _header(head: list[str], names: set[str]) -> tuple[int, str]:
    """How many lines stand above the header, and the delimiter."""
    found = []
    for start in range(len(head)):
        for delimiter in _DELIMITERS:
            # A heading may be wrapped over a few lines.
            reader = csv.reader(head[start : start + 9], delimiter=delimiter, skipinitialspace=True)
            try:
                cells = next(reader)
            except csv.Error:
                continue
            known = len(names.intersection(map(plain_name, cells)))
            found.append((known, sum(map(bool, cells)), -start, delimiter))
    # A title may hold a name or two by chance. With no name known, the widest row is shown.
    most = max(found, default=(0, 0, 0, ","))
    likely = [row for row in found if 2 * row[0] > most[0]] or [most]
    _, _, start, delimiter = max(likely, key=lambda row: (row[2], row[0], row[1]))
    return -start, delimiter
