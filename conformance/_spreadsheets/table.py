"""Reads one CSV file or sheet under a contract's layout: its columns, and then its rows."""

import re
import shlex
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path

from lastcent.reports._internal import FileRead

from .._errors import CannotRun
from .._io.files import shown
from .._settings.options import Options
from .columns import Column, Reader, Unreadable
from .grids import grid_of, plain_name
from .layout import Row
from .spellings import figure
from .totals import Totals

_MOST_NAMED, _MOST_PROBLEMS = 20, 100
_is_damaged = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+").fullmatch


class Problems(dict[tuple[object, tuple[str, ...]], str]):
    def add(self, subject: object, text: str, *flags: str) -> None:
        """Keep the first problem of each subject that these flags would settle."""
        if len(self) < _MOST_PROBLEMS:
            self.setdefault((subject, flags), text)

    def refuse(self) -> None:
        """Raise one error with every problem, if there is any."""
        lines = [text for text in self.values() if text]
        if flags := " ".join(dict.fromkeys(shlex.join(flags) for _, flags in self if flags)):
            lines.append(f"Check these flags, fill in any capitals, and add them:\n    {flags}")
        if lines:
            raise CannotRun("\n".join(lines))


class Table:
    def __init__(self, path: Path, columns: Collection[Column], options: Options) -> None:
        self.name, self._blanks = shown(path), {blank.strip() for blank in options.blank}
        # A header that the user gave to one field does not also stand for its namesake.
        taken = {plain_name(column.header) for column in columns if column.header}
        spellings = {
            c: [name for name in c.names if plain_name(name) not in taken] for c in columns
        }
        spellings |= {column: [column.header] for column in columns if column.header is not None}
        known = {plain_name(name) for name in chain(*spellings.values(), [options.id]) if name}
        self._grid = grid_of(path, known, options.sheet)
        line, _, self.header = next(self._grid.rows())
        self.facts = FileRead(name=self.name, sheet=self._grid.sheet, header_line=line)
        found = {column: self._position(names) for column, names in spellings.items()}
        self.positions = {column: at for column, at in found.items() if at is not None}
        self.readers = [(at, Reader(column, options)) for column, at in self.positions.items()]
        self._id = self._position([options.id]) if options.id else None
        if options.id and self._id is None:
            raise CannotRun(self.about_header(f"no column is called {options.id!r}. Correct --id."))
        used = {*self.positions.values(), self._id}
        self._narrowest = max(at or 0 for at in used) + 1
        self.facts.ignored_columns = [h for at, h in enumerate(self.header) if h and at not in used]

    def _position(self, names: list[str]) -> int | None:
        plain = set(map(plain_name, names))
        found = [at for at, header in enumerate(self.header) if plain_name(header) in plain]
        found = [at for at in found if self.header[at] == names[0]] or found
        if found[1:]:
            twice = f"columns {found[0] + 1} and {found[1] + 1} are both {names[0]!r}"
            raise CannotRun(self.about_header(f"{twice}. Rename one."))
        return found[0] if found else None

    def about_header(self, problem: str) -> str:
        listed = ", ".join(repr(header[:40]) for header in self.header[:100] if header)
        return f"{self.name}, line {self.facts.header_line}: {problem}\nIts columns: {listed}."

    def about_cell(self, line: int, position: int, problem: object) -> str:
        return f"{self.name}, line {line}, column {self.header[position][:60]}: {problem}"

    def observe(self) -> None:
        """Settle how each column writes its numbers or dates."""
        for line, _, row in islice(self._grid.rows(), 1, None):
            for at, reader in self.readers:
                text = row[at] if reader.undecided and at < len(row) else ""
                if text and not text.isdigit() and text not in self._blanks:
                    reader.observe(text, line)
        marks = [reader.possible for _, reader in self.readers]
        has_points = self._grid.delimiter == "," or {"point"} in marks
        for _, reader in self.readers:
            reader.presumes_point = has_points and {"comma"} not in marks

    def rows(self, doubts_from: int) -> Iterator[Row]:
        """Yield the rows that are part of a record, and note what is refused in `problems`."""
        facts, count, width = self.facts, len(self.header), 0
        self.totals = Totals(self.positions, count, doubts_from)
        self.problems = self._records_above()
        facts.rows, facts.totals, facts.notes, facts.passed_over = 0, 0, 0, []
        for line, facts.last_line, given in self._grid.rows():
            if given == self.header:
                continue
            texts = given if len(given) == count else given + [""] * (count - len(given))
            texts = ["" if own in self._blanks else own for own in texts] if self._blanks else texts
            row, errors = self._read(line, texts)
            is_note = self._is_note(texts, bool(errors) or len(given) == 1)
            if is_note or self.totals.take(row, texts, errors):
                facts.notes, facts.totals = facts.notes + is_note, facts.totals + (not is_note)
                facts.passed_over += [line] * (len(facts.passed_over) < _MOST_NAMED)
                continue
            width = width or len(given)
            if len(given) != width or width < self._narrowest or any(texts[count:]):
                due = f"the header has {count}" if width == len(given) else f"others have {width}"
                problem = f"{self.name}, line {line}: this row has {len(given)} cells, but {due}."
                advice = "Give each column a cell, and quote a value that holds the delimiter."
                self.problems.add((self, "width"), f"{problem} {advice}")
                continue
            for column, error in errors.items():
                problem = self.about_cell(line, self.positions[column], error)
                self.problems.add(column, problem, *error.flags)
            if self._id is not None and (not row.id or _is_damaged(row.id)):
                lost = f"the id {row.id} has lost digits in a spreadsheet. Export it as text."
                problem = lost if row.id else "the id is blank. Give it in every row."
                self.problems.add((self, "id"), self.about_cell(line, self._id, problem))
            facts.rows += 1
            yield row

    def _read(self, line: int, texts: list[str]) -> tuple[Row, dict[Column, Unreadable]]:
        cells, currencies, errors = {}, [], {}
        for at, reader in self.readers:
            try:
                value, currency = reader.read(texts[at])
            except Unreadable as error:
                errors[reader.column] = error
                continue
            if value is not None:
                cells[reader.column.name] = value
            if currency:
                currencies.append((reader.column.name, currency))
        key = None if self._id is None else texts[self._id]
        return Row((self.name, line), cells, key, currencies, hash(tuple(texts))), errors

    def _is_note(self, texts: list[str], is_odd: bool) -> bool:
        """Return whether a row has none of the contract's cells, or is odd and a line of words."""
        if not any(map(texts.__getitem__, self.positions.values())):
            return True
        if len(self.header) < 2 or not is_odd or any(texts[1:]):
            return False
        return (" " in texts[0] or texts[0].startswith("#")) and not figure(texts[0]).readings

    def _records_above(self) -> Problems:
        problems, typed = Problems(), {column.name for column in self.positions if column.is_typed}
        for line, _, texts in self._grid.above:
            if len(texts) >= self._narrowest:
                row, errors = self._read(line, texts)
                if not errors and len(typed & row.cells.keys()) > 1:
                    problem = f"it stands above the header on line {self.facts.header_line}"
                    text = f"this is a record, but {problem}. Move it below, or delete it."
                    problems.add((self, line), f"{self.name}, line {line}: {text}")
        return problems
