"""Writes the file of `--mismatches`: a row for each difference, safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from lastcent.reports._internal import as_json, in_major_units, visible

from .._contracts.recorded import Gap, is_decimal
from .._io.files import open_text, require_replaceable, unwritable, write_whole
from .._stored.case_files import Recorded

Write = Callable[[Recorded, Gap, int], object]
"""Adds the row of one difference in a record, whose money has this many decimals."""

_COLUMNS = ["id", "line", "field", "recorded", "right", "difference"]
_TEXT, _NUMBER = '("[^"]*")+', "-?[0-9.]+"
_is_kept_number = re.compile(r"0|[1-9][0-9]{0,10}").fullmatch
# A spreadsheet runs the first as a formula, and turns the rest into numbers, dates or truth values.
_is_changed = re.compile(
    r"\s*[-=+@＝＋－＠'].*|[-+0-9.,/:%$() ]+|[0-9.]+e[-+]?[0-9]+|true|false"
    r"|([0-9]+[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[- ]?[0-9]*",
    re.IGNORECASE,
).fullmatch


def _is_unedited(path: Path) -> bool:
    """Return whether every line is as the kit writes it, so that nobody's notes are in it."""
    row = rf"{_TEXT},[0-9]+,{_TEXT}(,{_TEXT}|,{_NUMBER}){{2}},(\"\"|{_NUMBER})"
    header = ",".join(_COLUMNS)
    with open_text(path, "replace") as file:
        form = {f"{header}\n": row, f"{header},file\n": f"{row},{_TEXT}"}.get(file.readline(100))
        return form is not None and all(re.fullmatch(f"{form}\n", line) for line in file)


@contextmanager
def writing_mismatches(path: Path, inputs: list[Path]) -> Iterator[Write]:
    """Yield a function that adds a row. The file is replaced only if the audit finishes."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise unwritable(path, "this audit reads its records from it")
    if path.suffix.lower() != ".csv":
        raise unwritable(path, "the name for --mismatches must end in .csv")
    require_replaceable(path, _is_unedited)
    columns = [*_COLUMNS, "file"] if inputs[1:] else _COLUMNS
    try:
        with TemporaryFile("w+", encoding="utf-8", newline="") as draft:
            draft.write(",".join(columns) + "\n")
            # In quotes, a semicolon or a tab starts no new cell, whichever delimiter is expected.
            writer = csv.writer(draft, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
            yield lambda *difference: writer.writerow(_row(*difference)[: len(columns)])
            draft.seek(0)
            # Without the mark, Excel reads UTF-8 in the local code page.
            mark = "" if all(map(str.isascii, draft)) else "\N{BYTE ORDER MARK}"
            draft.seek(0)
            write_whole(path, map(str.encode, chain([mark], draft)))
    except OSError as error:
        raise unwritable(path, error.strerror) from None


def _row(recorded: Recorded, gap: Gap, decimals: int) -> list[Any]:
    spots = (recorded.spots or {}).get(gap.path[0], [recorded.spot])
    index = gap.path[1] if len(gap.path) > 1 and type(gap.path[1]) is int else 0
    file, line = spots[min(index, len(spots) - 1)]
    difference = "" if gap.amount is None else _cell(gap.amount, decimals)
    if all(type(side) is str and is_decimal(side) for side in (gap.recorded, gap.right)):
        difference = _Figure(Decimal(gap.recorded) - Decimal(gap.right))
    sides = _cell(gap.recorded, decimals), _cell(gap.right, decimals)
    return [_text(recorded.id), line, _text(gap.place), *sides, difference, _text(file)]


class _Figure(Decimal):
    """A number that is written without quotes, and never with an exponent."""

    def __str__(self) -> str:
        return f"{self:f}"


def _cell(value: Any, decimals: int) -> Any:
    if type(value) in (int, Decimal):
        return _Figure(in_major_units(value, decimals))
    if isinstance(value, list | tuple):
        nested = int, Decimal, list, tuple
        items = (_cell(item, decimals) if type(item) in nested else as_json(item) for item in value)
        return visible(f"[{', '.join(map(str, items))}]", marks=True)
    if type(value) is str and is_decimal(value) and value[0] != "+":
        return _Figure(value)
    return _text(value if type(value) is str else as_json(value))


def _text(text: str) -> str:
    text = visible(text, marks=True)
    return f"'{text}" if _is_changed(text) and not _is_kept_number(text) else text
