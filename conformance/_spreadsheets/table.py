"""One CSV file under a contract's layout: which column is which, and which rows hold data."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastcent.reports._internal import FileRead

from .._errors import CannotRun
from .._io.files import shown
from .._io.values import BadValue
from .columns import Column
from .csv_rows import csv_rows, plain_name
from .layout import Layout
from .shapes import Row
from .spellings import figure

_MOST_LISTED = 30
_TOTAL = r"(grand |sub-? ?)?tota(ls?|al|le|les|ux)|sum(me|ma|a)?|(gesamt|zwischen)(summe)?"
_is_total = re.compile(rf"({_TOTAL}):?", re.IGNORECASE).fullmatch
_is_damaged = re.compile(r"[0-9][.,][0-9]+E\+[0-9]+").fullmatch


@dataclass(frozen=True)
class Reading:
    """What the user said of the files."""

    id: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    """The files' own header for a column's name."""
    decimals: int | None = None
    decimal_mark: str | None = None
    date_order: str | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    """`money` or `count`, for the columns of an answer that has no units."""


class CsvFile:
    def __init__(
        self, path: Path, layout: Layout, headers: dict[int, str], reading: Reading
    ) -> None:
        """`headers` holds what `--column` says, by slot."""
        self.name, self._width = shown(path), len(layout.columns)
        spellings = [
            [headers[slot]] if slot in headers else [column.name, *column.aliases]
            for slot, column in enumerate(layout.columns)
        ]
        known = [name for names in [*spellings, [reading.id or ""]] for name in names if name]
        self._delimiter, self._rows = csv_rows(path, known)
        self.header_line, _, self.header = next(self._rows, (1, 1, []))
        # A header that the user gave to one field does not also stand for its namesake.
        taken = {plain_name(header) for header in headers.values()}
        self.positions: dict[int, int] = {}
        for slot, names in enumerate(spellings):
            free = [name for name in names if slot in headers or plain_name(name) not in taken]
            if (position := self._position(free)) is not None:
                self.positions[slot] = position
        self.columns = {
            slot: Column(
                layout.columns[slot], reading.decimals, reading.decimal_mark, reading.date_order
            )
            for slot in self.positions
        }
        self._id = self._position([reading.id]) if reading.id else None
        if reading.id and self._id is None:
            raise self.refusal(f"no column is called {reading.id!r}. Correct --id.")
        used = {*self.positions.values(), self._id}
        ignored = [header for at, header in enumerate(self.header) if header and at not in used]
        self.facts = FileRead(name=self.name, header_line=self.header_line, ignored_columns=ignored)

    def _position(self, names: list[str]) -> int | None:
        plain = set(map(plain_name, names))
        found = [at for at, header in enumerate(self.header) if plain_name(header) in plain]
        if len(found) > 1:
            exact = [at for at in found if self.header[at] == names[0]]
            if len(exact) != 1:
                raise self.refusal(
                    f"columns {found[0] + 1} and {found[1] + 1} are both {names[0]!r}. Rename one."
                )
            found = exact
        return found[0] if found else None

    def refusal(self, problem: str) -> CannotRun:
        """For a problem with the header."""
        listed = ", ".join(repr(header[:40]) for header in self.header[:_MOST_LISTED] if header)
        return CannotRun(f"{self.name}, line {self.header_line}: {problem}\nIts columns: {listed}.")

    def bad_cell(self, line: int, position: int, problem: object) -> CannotRun:
        return CannotRun(
            f"{self.name}, line {line}, column {self.header[position][:60]}: {problem}"
        )

    def scan(self) -> Iterator[tuple[str | None, int, list[str]]]:
        """The id, the line and the contract's cells of each row. This settles the spellings."""
        positions = list(self.positions.values())
        watched = list(enumerate(self.columns.values()))
        widest = max([*positions, self._id or 0]) + 1
        width = None
        for line, last, row in self._rows:
            self.facts.last_line = last
            if row == self.header:
                continue
            cells = [row[at] for at in positions if at < len(row)]
            if not any(cells) or self._is_remark(row, positions):
                self.facts.notes.add(line)
                continue
            width = width or len(row)
            if len(row) != width or width < widest or any(row[len(self.header) :]):
                raise self._ragged(line, row, width)
            for at, column in watched:
                if column.undecided:
                    column.observe(cells[at], line)
            self.facts.rows += 1
            yield self._id_of(row, line), line, cells
        self._presume_points()

    def _is_remark(self, row: list[str], positions: list[int]) -> bool:
        """A comment, or a row of totals: that word, and then only numbers, under no other id."""
        if len(row) == 1:
            return len(self.header) > 1 and row[0].startswith("#")
        first = 0 if row[0] else next(at for at, cell in enumerate(row) if cell)
        if not _is_total(row[first]) or first in positions:
            return False
        has_id = self._id is not None and self._id != first and any(row[self._id : self._id + 1])
        return not has_id and all(figure(cell).readings for cell in row[first + 1 :] if cell)

    def _ragged(self, line: int, row: list[str], width: int) -> CannotRun:
        other = (
            f"the rows above have {width}"
            if width != len(row)
            else f"the header has {len(self.header)}"
        )
        return CannotRun(
            f"{self.name}, line {line}: this row has {len(row)} cells, but {other}. "
            "Give each column a cell, and put quotes around a value that holds the delimiter."
        )

    def _id_of(self, row: list[str], line: int) -> str | None:
        if self._id is None:
            return None
        text = row[self._id]
        if not text:
            raise self.bad_cell(line, self._id, "the id is blank. Give it in every row.")
        if "E+" in text and _is_damaged(text):
            problem = f"the id {text} has lost digits in a spreadsheet. Export it as text."
            raise self.bad_cell(line, self._id, problem)
        return text

    def _presume_points(self) -> None:
        """A rate of 1.085 is the contract's own spelling, where nothing hints at decimal commas."""
        marks = [column.possible for column in self.columns.values()]
        if {"comma"} not in marks and (self._delimiter == "," or {"point"} in marks):
            for column in self.columns.values():
                if column.declared.decimal and not (column.is_money and column.decimals):
                    column.presumed = "point"

    def read(self, line: int, cells: list[str]) -> Row:
        values: list[Any] = [None] * self._width
        try:
            for (slot, column), text in zip(self.columns.items(), cells, strict=True):
                if text:
                    values[slot] = column.read(text)
        except BadValue as error:
            raise self.bad_cell(line, self.positions[slot], error) from None
        return (self.name, line), values
