"""One CSV file or sheet under a contract's layout: which column is which, and each row's values."""

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from lastcent.reports._internal import FileRead

from .._contracts.recorded import is_decimal
from .._errors import CannotRun
from .._io.files import shown
from .._io.values import BadValue
from .columns import Column, Declared
from .csv_rows import csv_grid, plain_name
from .layout import Layout
from .problems import Problems
from .reading import Reading
from .spellings import figure
from .totals import Candidate, Totals
from .workbooks import is_workbook, workbook_grid

_MOST_NAMED = 20
_is_damaged = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+").fullmatch


class Parsed(NamedTuple):
    line: int
    id: str | None
    values: list[Any]
    """By slot."""
    currencies: dict[str, int]
    """Each sign or code in the row, with a slot that has it."""
    fingerprint: int
    """The same for two rows that agree in every cell, also the ignored ones."""


class Table:
    def __init__(
        self,
        path: Path,
        layout: Layout,
        reading: Reading,
        headers: Mapping[int, str],
        new_column: Callable[[int], Column],
    ) -> None:
        """`headers` holds what `--column` says, by slot."""
        self.name, self._width = shown(path), len(layout.columns)
        self._blanks = {blank.strip() for blank in reading.blanks}
        spellings = [
            [headers[slot]] if slot in headers else [column.name, *column.aliases]
            for slot, column in enumerate(layout.columns)
        ]
        known = [name for names in [*spellings, [reading.id or ""]] for name in names if name]
        is_text = not is_workbook(path)
        self._grid = csv_grid(path, known) if is_text else workbook_grid(path, known, reading.sheet)
        line, _, self.header = next(self._grid.rows(), (1, 1, []))
        self.facts = FileRead(name=self.name, sheet=self._grid.sheet, header_line=line)
        # A header that the user gave to one field does not also stand for its namesake.
        taken = {plain_name(header) for header in headers.values()}
        self.positions: dict[int, int] = {}
        for slot, names in enumerate(spellings):
            free = [name for name in names if slot in headers or plain_name(name) not in taken]
            if (position := self._position(free)) is not None:
                self.positions[slot] = position
        self.columns = {slot: new_column(slot) for slot in self.positions}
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
        if len(found) > 1:
            exact = [at for at in found if self.header[at] == names[0]]
            if len(exact) != 1:
                twice = f"columns {found[0] + 1} and {found[1] + 1} are both {names[0]!r}"
                raise CannotRun(self.about_header(f"{twice}. Rename one."))
            found = exact
        return found[0] if found else None

    def about_header(self, problem: str) -> str:
        listed = ", ".join(repr(header[:40]) for header in self.header[:100] if header)
        return f"{self.name}, line {self.facts.header_line}: {problem}\nIts columns: {listed}."

    def about_cell(self, line: int, position: int, problem: object) -> str:
        return f"{self.name}, line {line}, column {self.header[position][:60]}: {problem}"

    def _body(self) -> Iterator[tuple[int, list[str]]]:
        for line, last, row in self._grid.rows():
            self.facts.last_line = last
            if self._blanks:
                row = ["" if cell in self._blanks else cell for cell in row]
            if row != self.header:
                yield line, row

    def observe(self) -> None:
        """Settle how each column writes its numbers or dates."""
        watched = [(self.positions[slot], column) for slot, column in self.columns.items()]
        for line, row in self._body():
            for at, column in watched:
                if column.undecided and at < len(row):
                    column.observe(row[at], line)
        marks = [column.possible for column in self.columns.values()]
        for column in self.columns.values():
            column.presumes_point = {"comma"} not in marks and (
                self._grid.delimiter == "," or {"point"} in marks
            )

    def rows(self, trusted_from: int, problems: Problems) -> Iterator[Parsed]:
        """Yield the rows that are part of a record. Cells that are refused go to `problems`."""
        facts = self.facts
        adding = [slot for slot, column in self.columns.items() if _adds_up(column.declared)]
        labels = set(range(len(self.header))) - {self.positions[slot] for slot in adding}
        inputs = [not self.columns[slot].declared.is_answer for slot in adding]
        self.totals = totals = Totals(labels, inputs, trusted_from)
        facts.rows, facts.totals, facts.notes, facts.passed_over = 0, 0, 0, []
        traits = [slot for slot, column in self.columns.items() if _is_trait(column.declared)]
        widest = max([*self.positions.values(), self._id or 0]) + 1
        width = None
        for line, given in self._body():
            row = given + [""] * (len(self.header) - len(given))
            values, currencies, errors = self._read(row)
            key = None if self._id is None else row[self._id]
            figures = [_as_figure(values[slot]) for slot in adding]
            refused = [self.columns[slot].declared.is_answer for slot in errors]
            candidate = Candidate(line, key, row, figures, [values[at] for at in traits], refused)
            if (is_note := self._is_note(given, row, bool(errors))) or totals.take(candidate):
                facts.notes, facts.totals = facts.notes + is_note, facts.totals + (not is_note)
                facts.passed_over += [line] * (len(facts.passed_over) < _MOST_NAMED)
                continue
            width = width or len(given)
            if len(given) != width or width < widest or any(row[len(self.header) :]):
                problems.add((self.name, "width"), self._ragged(line, given, width))
                continue
            for slot, error in errors.items():
                problem = self.about_cell(line, self.positions[slot], error)
                problems.add(slot, problem, *getattr(error, "flags", ()))
            if self._id is not None and (not key or _is_damaged(key)):
                problems.add((self.name, "id"), self.about_cell(line, self._id, _bad_id(key)))
            facts.rows += 1
            yield Parsed(line, key, values, currencies, hash(tuple(row)))

    def _read(self, row: list[str]) -> tuple[list[Any], dict[str, int], dict[int, BadValue]]:
        values: list[Any] = [None] * self._width
        currencies, errors = {}, {}
        for slot, column in self.columns.items():
            try:
                values[slot] = column.read(row[self.positions[slot]])
            except BadValue as error:
                errors[slot] = error
            if column.currency:
                currencies[column.currency], column.currency = slot, ""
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
                filled = [slot for slot in self.columns if values[slot] is not None]
                declared = [self.columns[slot].declared for slot in filled]
                if not errors and sum(_adds_up(kind) or _is_trait(kind) for kind in declared) > 1:
                    problems.add(
                        (self.name, line),
                        f"{self.name}, line {line}: this is a record, but it stands above the "
                        f"header on line {self.facts.header_line}. Move it below, or delete it.",
                    )

    def _ragged(self, line: int, row: list[str], width: int) -> str:
        other = f"the rows above have {width}"
        if width == len(row):
            other = f"the header has {len(self.header)}"
        return (
            f"{self.name}, line {line}: this row has {len(row)} cells, but {other}. "
            "Give each column a cell, and put quotes around a value that holds the delimiter."
        )


def _adds_up(declared: Declared) -> bool:
    return declared.is_number and declared.kind not in ("percent", "places")


def _is_trait(declared: Declared) -> bool:
    is_typed = declared.is_number or declared.is_date or declared.choices
    return bool(is_typed) and not _adds_up(declared)


def _as_figure(value: Any) -> int | Decimal | None:
    if type(value) is str:
        return Decimal(value) if is_decimal(value) else None
    return value if type(value) in (int, Decimal) else None


def _bad_id(text: str | None) -> str:
    if text:
        return f"the id {text} has lost digits in a spreadsheet. Export it as text."
    return "the id is blank. Give it in every row."
