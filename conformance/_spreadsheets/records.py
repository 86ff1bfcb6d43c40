"""Makes records of CSV files and workbooks. Rows wait on disk, so one id's need not be adjacent."""

import pickle
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from lastcent.oracles._internal import Case
from lastcent.reports._internal import Export

from .._contracts.contract import Contract
from .._errors import CannotRun
from .._settings.settings import Settings
from .columns import Declared
from .currencies import meant_by
from .flags import Constants, apply_flags, missing_columns
from .layout import ANSWER, Layout
from .reading import Problems, reading_of
from .shapes import BadCell, Row, Spot
from .table import Table

_IN_ORDER = "SELECT rowid, row FROM rows ORDER BY rowid"
# This is two sorts on disk. As a join, SQLite compares each row with every id.
_BY_ID = "SELECT min(rowid) OVER (PARTITION BY id) AS first, row FROM rows ORDER BY first, rowid"
_CHOOSE = (
    "Name the column that the rows of a record share with --id COLUMN, or pass --one-record if "
    "the whole file is one."
)


@contextmanager
def scratch_database(table: str) -> Iterator[sqlite3.Connection]:
    """Yield a database on disk with one table, for what would grow with the size of a file."""
    try:
        # With no name, SQLite makes a file that is gone when it closes, even after a kill.
        with closing(sqlite3.connect("")) as store:
            store.execute(f"CREATE TABLE {table}")
            yield store
    except sqlite3.Error as error:
        advice = "Make room there, or set TMPDIR to another folder."
        raise CannotRun(f"Cannot keep the records in a temporary file: {error}. {advice}") from None


class Spreadsheets:
    """Yields the records of some files. Rows with one id are one record, in whichever file."""

    def __init__(
        self, paths: Sequence[Path], contract: Contract, settings: Settings, needs_answer: bool
    ) -> None:
        reading = reading_of(settings)
        self.contract, self._reading, self._needs_answer = contract, reading, needs_answer
        names = (name.partition(".") for name in reading.headers)
        keys = [key for start, _, key in names if start == ANSWER and key]
        self._layout = layout = Layout(contract, keys)
        apply_flags(layout, reading)
        self._tables = [Table(path, layout.columns, reading) for path in paths]
        files = [table.facts for table in self._tables]
        self.facts = Export(files=files, one_record=reading.one_record)
        if reading.sheet is not None and not any(file.sheet for file in files):
            raise CannotRun("--sheet is for a workbook, and none was given. Leave it out.")
        self._in_files = {slot for table in self._tables for slot in table.positions}
        self._constants = Constants(layout, reading, self._in_files)
        # A column that is not there may be misspelt, so it never stands for null.
        for single in layout.singles:
            if single.slot in {*layout.input.slots} - self._constants.present:
                single.nullable = False
        self._has_lists = layout.input.own != layout.input.slots
        self._is_grouped = bool(reading.id or reading.one_record)
        self._is_ungrouped = self._has_lists and not self._is_grouped
        self._converts = sum(column.kind == "places" for column in layout.columns) > 1
        self._days = [at for at, c in enumerate(layout.columns) if c.kind == "day" and c.whole]

    def answer_column(self, path: tuple[Any, ...]) -> tuple[str, Declared]:
        """Return the name under which a place in the answer is counted, and its column."""
        shape = self._layout.answer[path[0]]
        for key in path[1:]:
            shape = shape.part(key)
        column = self._layout.columns[shape.slots[0]]
        return path[0] if shape.slots[1:] else column.name.removeprefix(f"{ANSWER}."), column

    def require_whole_lists(self, records: int, differing: int) -> None:
        """Refuse differences that come from taking each row for a whole list."""
        is_list_alone = self._layout.beside or self._in_files.isdisjoint(self._layout.input.own)
        is_apart = self._is_ungrouped and self.facts.row_by_row
        if is_apart and is_list_alone and 2 * differing >= records:
            raise CannotRun(self._ungrouped())

    def _ungrouped(self) -> str:
        problem = f"{self.contract.name} takes a list, and each row would be a whole one."
        return f"{self._tables[0].name}: {problem} {_CHOOSE}"

    def __iter__(self) -> Iterator[tuple[Row, Case, dict[str, Any], dict[str, list[Spot]]]]:
        """Yield each record's first row, its input, its answer, and where that stands."""
        layout, present, records = self._layout, self._constants.present, 0
        fields = [name for name, shape in layout.answer.items() if present & {*shape.slots}]
        with scratch_database("rows (id TEXT, file INTEGER, row BLOB)") as store:
            count = self._fill(store)
            # With --one-record, every row has the same id: none.
            stored = store.execute(_BY_ID if self._is_grouped else _IN_ORDER)
            for _, group in groupby(stored, key=itemgetter(0)):
                rows = [Row(*pickle.loads(row)) for _, row in group]
                records += 1
                try:
                    self._require_one_currency(rows)
                    self._check_repeats(rows)
                    self._constants.fill(rows)
                    self._count_days(rows)
                    yield rows[0], layout.input.build(rows), *layout.recorded(rows, fields)
                except BadCell as error:
                    raise self._refusal(error) from None
        self.facts.row_by_row = self._has_lists and 1 < records == count

    def _fill(self, store: sqlite3.Connection) -> int:
        """Store every row and return their number, or raise one error with all that is wrong."""
        present = self._constants.present
        problems = missing_columns(self._layout, present, self._tables, self._needs_answer)
        for table in self._tables:
            table.observe()
        self._settle_units(problems)
        self._constants.check(problems)
        for number, table in enumerate(self._tables):
            table.require_no_record_above(problems)
            found = self._store(store, number, doubts_from=0)
            if table.totals.were_misjudged:
                found = self._store(store, number, doubts_from=table.totals.last_line)
            problems |= found
        count = sum(file.rows for file in self.facts.files)
        if self._is_ungrouped and not self._layout.input.own and count > 1:
            problems.add("lists", self._ungrouped())
        problems.refuse()
        return count

    def _store(self, store: sqlite3.Connection, file: int, doubts_from: int) -> Problems:
        store.execute("DELETE FROM rows WHERE file = ?", [file])
        rows = self._tables[file].rows(doubts_from, problems := Problems())
        packed = ((row.id, file, pickle.dumps(tuple(row))) for row in rows)
        store.executemany("INSERT INTO rows VALUES (?, ?, ?)", packed)
        return problems

    def _settle_units(self, problems: Problems) -> None:
        """Decide which columns of an own rule's answer are money."""
        layout, decimals = self._layout, self._reading.decimals
        takes_money = any(layout.columns[slot].is_money for slot in layout.input.slots)
        holders = [*(table.columns for table in self._tables), self._constants.columns]
        for slot, column in enumerate(layout.columns):
            if column.kind != "unit?" or slot not in self._constants.present:
                continue
            if column.unit:
                column.is_money = column.unit in ("money", "foreign")
            elif decimals is None:
                column.is_money = not column.fractional
            elif takes_money or not column.fractional:
                column.is_money = any(of[slot].looks_like_money for of in holders if slot in of)
                if not column.is_money and self.contract.oracle.basis == "laws":
                    problem = f"{column.name} has no decimals. Say if it is money or a count."
                    problems.add(slot, problem, "--unit", f"{column.name}=money")
            if decimals and not column.unit:
                self.facts.units[column.name] = "money" if column.is_money else "count"

    def _require_one_currency(self, rows: list[Row]) -> None:
        seen: dict[str, int] = {}
        for row in rows if not self._converts else ():
            for slot, mark in row.currencies:
                for other, line in seen.items():
                    if other != mark and meant_by(mark).isdisjoint(meant_by(other)):
                        problem = (
                            f"this amount is in {mark}, but line {line} has {other} in the same "
                            "record. Correct the file. If the contract converts money, pass --unit "
                            "NAME=foreign."
                        )
                        raise BadCell(row, slot, problem)
                seen.setdefault(mark, row.spot[1])

    def _check_repeats(self, rows: list[Row]) -> None:
        """Refuse a copy of a row that adds no item, and count one that repeats just the answer."""
        layout, first, repeats = self._layout, dict[int, Spot](), False
        spare = [row for row in rows if not row.has(layout.listed)] if rows[1:] else []
        for row in spare:
            if (other := first.setdefault(row.fingerprint, row.spot)) != row.spot:
                raise CannotRun(
                    f"{row.spot[0]}, line {row.spot[1]}: this row repeats {other[0]}, line "
                    f"{other[1]}, in every cell. Delete a copy, and give a second payment an id of "
                    "its own."
                )
        for slot in (slot for shape in layout.answer.values() for slot in shape.own if spare):
            again = [row for row in rows if row.cells[slot] is not None][1:]
            repeats |= any(not row.has(layout.listed) for row in again)
        self.facts.repeated_answers += repeats

    def _count_days(self, rows: list[Row]) -> None:
        """Turn dates into counts of days, where the record's earliest is day 0."""
        cells = [(row, at) for at in self._days for row in rows if row.cells[at] is not None]
        if days := [row.cells[at] for row, at in cells if type(row.cells[at]) is date]:
            first = min(days)
            for row, at in cells:
                if type(row.cells[at]) is not date:
                    problem = "this is a count of days, but the record also has dates. Use either."
                    raise BadCell(row, at, problem)
                row.cells[at] = (row.cells[at] - first).days

    def _refusal(self, error: BadCell) -> CannotRun:
        name, line = error.spot
        table = next(table for table in self._tables if table.name == name)
        column = self._layout.columns[error.slot].name
        if error.slot in table.positions:
            problem = str(error).replace("NAME=", f"{column}=") + f" {_CHOOSE}" * self._is_ungrouped
            return CannotRun(table.about_cell(line, table.positions[error.slot], problem))
        if error.slot in self._constants.columns:
            return CannotRun(f"--set {column}: {error}")
        return CannotRun(
            f"{name}, line {line}: this record needs {column}, and the file has no such column. "
            f"Name the file's own header with --column {column}=HEADER, or --set {column}=VALUE."
        )
