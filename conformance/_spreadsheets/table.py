"""Reads one CSV file or sheet under a contract's layout: its columns, and then its rows."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

from lastcent.reports._internal import FileRead

from .._contracts.recorded import is_decimal
from .._errors import CannotRun
from .._io.files import shown
from .columns import Column, Declared, Unreadable
from .csv_rows import csv_grid, plain_name
from .reading import Problems, Reading
from .shapes import Row
from .spellings import figure
from .totals import Candidate, Totals
from .workbooks import is_workbook, workbook_grid

_MOST_NAMED = 20
_is_damaged = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+").fullmatch


class Table:
    def __init__(self, path: Path, declared: list[Declared], reading: Reading) -> None:
        self.name, self._declared = shown(path), declared
        self._blanks = {blank.strip() for blank in reading.blanks}
        # A header that the user gave to one field does not also stand for its namesake.
        taken = {plain_name(column.header) for column in declared if column.header}
        spellings = [
            [name for name in (column.name, *column.aliases) if plain_name(name) not in taken]
            if column.header is None
            else [column.header]
            for column in declared
        ]
        known = {plain_name(name) for name in chain(*spellings, [reading.id or ""]) if name}
        is_text = not is_workbook(path)
        self._grid = csv_grid(path, known) if is_text else workbook_grid(path, known, reading.sheet)
        line, _, self.header = next(self._grid.rows(), (1, 1, []))
        self.facts = FileRead(name=self.name, sheet=self._grid.sheet, header_line=line)
        found = enumerate(map(self._position, spellings))
        self.positions = {slot: at for slot, at in found if at is not None}
        self.columns = {slot: Column(declared[slot], reading) for slot in self.positions}
        self._placed = [(slot, at, self.columns[slot]) for slot, at in self.positions.items()]
        self._id = self._position([reading.id]) if reading.id else None
        if reading.id and self._id is None:
            raise CannotRun(self.about_header(f"no column is called {reading.id!r}. Correct --id."))
        used = {*self.positions.values(), self._id}
        self.facts.ignored_columns = [
            header for at, header in enumerate(self.header) if header and at not in used
        ]

    def _position(self, names: list[str]) -> int | None:
        plain = set(map(plain_name, names))
        found = [at for at, header in enumerate(self.header) if plain_name(header) in plain]
        found = [at for at in found if self.header[at] == names[0]] * bool(found[1:]) or found
        if found[1:]:
            twice = f"columns {found[0] + 1} and {found[1] + 1} are both {names[0]!r}"
            raise CannotRun(self.about_header(f"{twice}. Rename one."))
        return found[0] if found else None

    def about_header(self, problem: str) -> str:
        listed = ", ".join(repr(header[:40]) for header in self.header[:100] if header)
        return f"{self.name}, line {self.facts.header_line}: {problem}\nIts columns: {listed}."

    def about_cell(self, line: int, position: int, problem: object) -> str:
        return f"{self.name}, line {line}, column {self.header[position][:60]}: {problem}"

    def _body(self) -> Iterator[tuple[int, list[str]]]:
        for line, last, row in self._grid.rows():
            self.facts.last_line = last
            if row != self.header:
                yield line, ["" if c in self._blanks else c for c in row] if self._blanks else row

    def observe(self) -> None:
        """Settle how each column writes its numbers or dates."""
        for line, row in self._body():
            for _, at, column in self._placed:
                if column.undecided and at < len(row) and row[at] and not row[at].isdigit():
                    column.observe(row[at], line)
        marks = [column.possible for column in self.columns.values()]
        for column in self.columns.values():
            column.presumes_point = {"comma"} not in marks and (
                self._grid.delimiter == "," or {"point"} in marks
            )

    def rows(self, doubts_from: int, problems: Problems) -> Iterator[Row]:
        """Yield the rows that are part of a record. Cells that are refused go to `problems`."""
        facts, declared, count = self.facts, self._declared, len(self.header)
        adding = [slot for slot in self.columns if declared[slot].adds_up]
        traits = [slot for slot in self.columns if declared[slot].is_typed and slot not in adding]
        labels = set(range(count)) - {self.positions[slot] for slot in adding}
        self.totals = Totals(labels, [not declared[slot].is_answer for slot in adding], doubts_from)
        facts.rows, facts.totals, facts.notes, facts.passed_over = 0, 0, 0, []
        width, narrowest = 0, max([*self.positions.values(), self._id or 0]) + 1
        for line, given in self._body():
            row = given + [""] * (count - len(given))
            values, currencies, errors = self._read(row)
            key = None if self._id is None else row[self._id]
            figures = [v if type(v := values[slot]) is int else _as_figure(v) for slot in adding]
            refused = [declared[slot].is_answer for slot in errors] if errors else []
            candidate = Candidate(line, key, row, figures, [values[at] for at in traits], refused)
            if (is_note := self._is_note(given, row, bool(errors))) or self.totals.take(candidate):
                facts.notes, facts.totals = facts.notes + is_note, facts.totals + (not is_note)
                facts.passed_over += [line] * (len(facts.passed_over) < _MOST_NAMED)
                continue
            width = width or len(given)
            if len(given) != width or width < narrowest or any(row[count:]):
                due = f"the header has {count}" if width == len(given) else f"others have {width}"
                problems.add(
                    (self.name, "width"),
                    f"{self.name}, line {line}: this row has {len(given)} cells, but {due}. Give "
                    "each column a cell, and put quotes around a value that holds the delimiter.",
                )
                continue
            for slot, error in errors.items():
                problems.add(slot, self.about_cell(line, self.positions[slot], error), *error.flags)
            if self._id is not None and (not key or _is_damaged(key)):
                lost = f"the id {key} has lost digits in a spreadsheet. Export it as text."
                problem = lost if key else "the id is blank. Give it in every row."
                problems.add((self.name, "id"), self.about_cell(line, self._id, problem))
            facts.rows += 1
            yield Row((self.name, line), values, key, currencies, hash(tuple(row)))

    def _read(self, row: list[str]) -> tuple[list[Any], list[tuple[int, str]], dict[int, Any]]:
        """Return a row's values by slot, its currencies, and its errors by slot."""
        values: list[Any] = [None] * len(self._declared)
        currencies, errors = [], {}
        for slot, at, column in self._placed:
            try:
                values[slot], currency = column.read(row[at])
                if currency:
                    currencies.append((slot, currency))
            except Unreadable as error:
                errors[slot] = error
        return values, currencies, errors

    def _is_note(self, given: list[str], row: list[str], is_unreadable: bool) -> bool:
        """Return whether the row has none of the contract's cells, or just a line of words."""
        if not any(map(row.__getitem__, self.positions.values())):
            return True
        if len(self.header) < 2 or not (is_unreadable or len(given) == 1) or any(row[1:]):
            return False
        return (" " in row[0] or row[0].startswith("#")) and not figure(row[0]).readings

    def require_no_record_above(self, problems: Problems) -> None:
        for line, _, row in self._grid.above:
            if len(row) > max(self.positions.values(), default=len(row)):
                values, _, errors = self._read(row)
                typed = [values[slot] for slot in self.columns if self._declared[slot].is_typed]
                if not errors and len(typed) - typed.count(None) > 1:
                    problems.add(
                        (self.name, line),
                        f"{self.name}, line {line}: this is a record, but it stands above the "
                        f"header on line {self.facts.header_line}. Move it below, or delete it.",
                    )


def _as_figure(value: Any) -> Decimal | None:
    is_number = type(value) is Decimal or (type(value) is str and is_decimal(value))
    return Decimal(value) if is_number else None
