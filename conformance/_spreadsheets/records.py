"""Recorded cases from CSV files. The rows wait on disk, so that one id's need not be adjacent."""

import marshal
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from lastcent.oracles._internal import Case
from lastcent.reports._internal import Export

from .._contracts.contract import Contract
from .._errors import CannotRun
from .._io.values import BadValue, pick
from .csv_rows import plain_name
from .layout import ANSWER, Layout
from .shapes import BadCell, Items, Row, Spot, Tagged
from .table import CsvFile, Reading

_IN_ORDER = "SELECT rowid, id, file, line, cells FROM rows ORDER BY rowid"
# This is two sorts on disk. As a join, SQLite compares each row with every id.
_BY_ID = """
    SELECT min(rowid) OVER (PARTITION BY id) AS first, id, file, line, cells
    FROM rows ORDER BY first, rowid
"""


class Record(NamedTuple):
    id: str
    case: Case
    answer: dict[str, Any]
    spot: Spot
    answer_spots: dict[str, list[Spot]]


class Spreadsheets:
    """Rows with one id are one case, even in different files."""

    def __init__(self, paths: Sequence[Path], contract: Contract, reading: Reading) -> None:
        self.contract, self._reading = contract, reading
        self._layout = layout = Layout(contract)
        headers = {self._slot(name, "--column"): text for name, text in reading.headers.items()}
        self._units = {self._slot(name, "--unit"): unit for name, unit in reading.units.items()}
        for slot in self._units:
            if layout.columns[slot].kind != "unit?":
                raise CannotRun(
                    f"--unit: the contract knows the unit of {layout.columns[slot].name}. "
                    "Leave it out."
                )
        self._files = [CsvFile(path, layout, headers, reading) for path in paths]
        self._present = {slot for file in self._files for slot in file.positions}
        self._require_columns(headers)
        self._fields = [
            field for field, shape in layout.answer.items() if self._present & set(shape.slots)
        ]
        self._day_slots = [
            slot
            for slot in self._present
            if layout.columns[slot].kind == "day" and layout.columns[slot].whole
        ]
        answers = layout.answer.values()
        self._item_slots = [slot for slot in layout.input.slots if slot not in layout.input.own]
        self._item_slots += [slot for shape in answers for slot in shape.listed]
        self._answer_parts = [shape.slots for shape in answers]
        self._read_as = {slot: column.kind for slot, column in enumerate(layout.columns)}
        self._has_lists = layout.input.own != layout.input.slots
        self._records = self._rows = 0
        self.facts = Export(files=[file.facts for file in self._files])

    def answer_column(self, path: tuple[Any, ...]) -> tuple[str, str]:
        """The name of the column for a place in the answer, and how its numbers were read.

        That is `money`, or `doubtful` for a count that nothing declares to be one.
        """
        shape = self._layout.answer[path[0]]
        for key in path[1:]:
            shape = shape.part(key)
        name = self._layout.columns[shape.slots[0]].name.removeprefix(f"{ANSWER}.")
        return name if len(shape.slots) == 1 else path[0], self._read_as[shape.slots[0]]

    @property
    def answer_columns(self) -> list[str]:
        shapes = self._layout.answer.values()
        return [self._layout.columns[slot].name for shape in shapes for slot in shape.slots]

    @property
    def ungrouped(self) -> bool:
        """Whether each row is a case, although the input has a list."""
        return not self._reading.id and self._has_lists

    def _slot(self, name: str, flag: str) -> int:
        columns = self._layout.columns
        for wanted in [name] if flag == "--column" else [f"{ANSWER}.{name}", name]:
            for slot, column in enumerate(columns):
                if plain_name(wanted) in map(plain_name, (column.name, *column.aliases)):
                    return slot
        try:
            names = [column.name for column in columns]
            return names.index(pick(name, names, "column name", flag))
        except BadValue as error:
            raise CannotRun(str(error)) from None

    def _require_columns(self, headers: dict[int, str]) -> None:
        layout, first = self._layout, self._files[0]
        for slot in headers.keys() - self._present:
            name = layout.columns[slot].name
            raise first.refusal(f"no column is called {headers[slot]!r}. Correct --column {name}.")
        needed = set(layout.input.slots) - layout.optional
        for part in layout.input.parts.values():
            # A command that never occurs needs no columns.
            if isinstance(part, Items) and isinstance(part.item, Tagged):
                needed -= set(part.slots[1:])
        missing = [layout.columns[slot].name for slot in sorted(needed - self._present)]
        empty = [file for file in self._files if not file.positions]
        if missing or empty:
            names = missing or [layout.columns[slot].name for slot in sorted(needed)]
            raise [*empty, first][0].refusal(
                f"{self.contract.name} needs a column for {', '.join(names)}. Add it, or name "
                f"the file's own header with --column {names[0]}=HEADER."
            )
        # A column that is not there may be misspelt, so it never stands for null.
        for single in layout.singles:
            single.nullable &= single.slot in self._present or single.slot not in layout.input.slots

    def __iter__(self) -> Iterator[Record]:
        try:
            # With no name, SQLite makes a file that is gone when it closes, even after a kill.
            with closing(sqlite3.connect("")) as store:
                self._fill(store)
                stored = store.execute(_BY_ID if self._reading.id else _IN_ORDER)
                yield from self._cases(stored)
        except sqlite3.Error as error:
            raise CannotRun(
                f"Cannot keep the rows in a temporary file: {error}. "
                "Make room there, or set TMPDIR to another folder."
            ) from None

    def _fill(self, store: sqlite3.Connection) -> None:
        store.execute("CREATE TABLE rows (id TEXT, file INTEGER, line INTEGER, cells BLOB)")
        for number, file in enumerate(self._files):
            rows = ((key, number, line, marshal.dumps(cells)) for key, line, cells in file.scan())
            store.executemany("INSERT INTO rows VALUES (?, ?, ?, ?)", rows)
        if self._reading.decimals is not None:
            self._settle_units()

    def _settle_units(self) -> None:
        for slot in sorted(self._present):
            declared = self._layout.columns[slot]
            if declared.kind != "unit?":
                continue
            columns = [file.columns[slot] for file in self._files if slot in file.columns]
            looks = any(column.looks_like_money for column in columns)
            is_money = self._units[slot] == "money" if slot in self._units else looks
            for column in columns:
                column.is_money = is_money
            self._read_as[slot] = "money" if is_money else ""
            if slot not in self._units and self._reading.decimals:
                self._read_as[slot] = "money" if is_money else "doubtful"
                self.facts.units[declared.name] = "money" if is_money else "count"

    def _cases(self, stored: sqlite3.Cursor) -> Iterator[Record]:
        files, facts = self._files, self.facts
        for _, group in groupby(stored, key=itemgetter(0)):
            rows = []
            for _, key, number, line, cells in group:  # noqa: B007
                rows.append(files[number].read(line, marshal.loads(cells)))
            self._records, self._rows = self._records + 1, self._rows + len(rows)
            facts.joined += rows[0][0][0] != rows[-1][0][0]
            facts.repeated_answers += len(rows) > 1 and self._repeats_an_answer(rows)
            yield self._case(key, rows)
        facts.row_by_row = self._has_lists and 1 < self._records == self._rows

    def _repeats_an_answer(self, rows: list[Row]) -> bool:
        """Rows that add to a list or a mapping may each carry the answer. No other need do so."""
        seen: set[tuple[Any, ...]] = set()
        for _, cells in rows:
            parts = (tuple((slot, cells[slot]) for slot in slots) for slots in self._answer_parts)
            told = {part for part in parts if any(cell is not None for _, cell in part)}
            if told and told <= seen and all(cells[slot] is None for slot in self._item_slots):
                return True
            seen |= told
        return False

    def _case(self, key: str | None, rows: list[Row]) -> Record:
        try:
            if self._day_slots:
                self._count_days(rows)
            case = self._layout.input.build(rows)
            answer, spots = self._layout.recorded(rows, self._fields)
        except BadCell as error:
            raise self._refusal(error) from None
        return Record(key or "", case, answer, rows[0][0], spots)

    def _count_days(self, rows: list[Row]) -> None:
        """Where a contract counts days and the file has dates, the record's earliest is day 0."""
        cells = [
            (row, slot) for row in rows for slot in self._day_slots if row[1][slot] is not None
        ]
        if days := [row[1][slot] for row, slot in cells if type(row[1][slot]) is date]:
            first = min(days)
            for row, slot in cells:
                if type(row[1][slot]) is not date:
                    problem = "this is a count of days, but the record also has dates. Use either."
                    raise BadCell(row, slot, problem)
                row[1][slot] = (row[1][slot] - first).days

    def _refusal(self, error: BadCell) -> CannotRun:
        name, line = error.spot
        file = next(file for file in self._files if file.name == name)
        hint = " If several rows make one record, name their --id." if self.ungrouped else ""
        if error.slot in file.positions:
            return file.bad_cell(line, file.positions[error.slot], f"{error}{hint}")
        column = self._layout.columns[error.slot].name
        return CannotRun(
            f"{name}, line {line}: this record needs {column}, and the file has no such column. "
            f"Add it, or name the file's own header with --column {column}=HEADER."
        )
