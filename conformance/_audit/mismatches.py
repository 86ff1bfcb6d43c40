"""Writes the file of `--mismatches`: a row for each difference, safe to open in a spreadsheet."""

import codecs
import csv
import re
from decimal import Decimal
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from lastcent.reports._internal import as_json, in_major_units, visible

from .._contracts.recorded import Gap, is_decimal
from .._io.files import open_text, require_replaceable, unwritable, write_whole
from .._stored.case_files import Recorded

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
    """Return whether every line is as `Mismatches` writes it, so that nobody's notes are in it."""
    row = rf"{_TEXT},[0-9]+,{_TEXT}(,{_TEXT}|,{_NUMBER}){{2}},(\"\"|{_NUMBER})"
    header = ",".join(_COLUMNS)
    with open_text(path, "replace") as file:
        form = {f"{header}\n": row, f"{header},file\n": f"{row},{_TEXT}"}.get(file.readline(100))
        return form is not None and all(re.fullmatch(f"{form}\n", line) for line in file)


class Mismatches:
    """Writes the rows to a draft first, so that an audit that stops leaves an older file alone."""

    def __init__(self, path: Path, inputs: list[Path]) -> None:
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise unwritable(path, "this audit reads its records from it")
        if path.suffix.lower() != ".csv":
            raise unwritable(path, "the name for --mismatches must end in .csv")
        require_replaceable(path, _is_unedited)
        self._path, self._several_files = path, len(inputs) > 1
        self.draft = TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115
        self.draft.write(",".join([*_COLUMNS, *["file"] * self._several_files]) + "\n")
        # In quotes, a semicolon or a tab starts no new cell, whichever delimiter is expected.
        self._writer = csv.writer(self.draft, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")

    def add(self, recorded: Recorded, gap: Gap, decimals: int) -> None:
        spots = (recorded.spots or {}).get(gap.path[0], [recorded.spot])
        index = gap.path[1] if len(gap.path) > 1 and type(gap.path[1]) is int else 0
        file, line = spots[min(index, len(spots) - 1)]
        amount = gap.amount
        difference = "" if amount is None else _cell(amount, decimals)
        if all(type(side) is str and is_decimal(side) for side in (gap.recorded, gap.right)):
            difference = _Figure(f"{Decimal(gap.recorded) - Decimal(gap.right):f}")
        row = [_text(recorded.id), line, _text(gap.place)]
        row += [_cell(gap.recorded, decimals), _cell(gap.right, decimals), difference]
        row += [_text(file)] * self._several_files
        try:
            self._writer.writerow(row)
        except OSError as error:
            raise unwritable(self._path, error.strerror) from None

    def finish(self) -> None:
        try:
            self.draft.seek(0)
            # Without the mark, Excel reads UTF-8 in the local code page.
            mark = b"" if all(map(str.isascii, self.draft)) else codecs.BOM_UTF8
            self.draft.seek(0)
            write_whole(self._path, chain([mark], map(str.encode, self.draft)))
        except OSError as error:
            raise unwritable(self._path, error.strerror) from None


class _Figure(Decimal):
    """A number that is written without quotes, and never with an exponent."""

    def __str__(self) -> str:
        return f"{self:f}"


def _cell(value: Any, decimals: int) -> Any:
    if type(value) in (int, Decimal):
        return _Figure(in_major_units(value, decimals))
    if isinstance(value, list | tuple):
        return visible(f"[{', '.join(_item(item, decimals) for item in value)}]", marks=True)
    if type(value) is str and is_decimal(value) and value[0] != "+":
        return _Figure(value)
    return _text(value if type(value) is str else as_json(value))


def _item(value: Any, decimals: int) -> str:
    holds_numbers = type(value) in (int, Decimal, list, tuple)
    return str(_cell(value, decimals)) if holds_numbers else as_json(value)


def _text(text: str) -> str:
    text = visible(text, marks=True)
    return f"'{text}" if _is_changed(text) and not _is_kept_number(text) else text
