"""Records from CSV files and workbooks. Rows wait on disk, so one id's need not be adjacent."""

import pickle
import sqlite3
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from lastcent.oracles._internal import Case
from lastcent.reports._internal import Export

from .._contracts.contract import Contract
from .._errors import CannotRun
from .currencies import meant_by
from .fields import FieldSources
from .layout import ANSWER, Layout
from .problems import Problems
from .reading import FOREIGN, Reading
from .scratch import scratch_database
from .shapes import BadCell, Row, Spot
from .table import Parsed, Table

_IN_ORDER = "SELECT rowid, file, parsed FROM rows ORDER BY rowid"
# This is two sorts on disk. As a join, SQLite compares each row with every id.
_BY_ID = """
    SELECT min(rowid) OVER (PARTITION BY id) AS first, file, parsed
    FROM rows ORDER BY first, rowid
"""
_CHOOSE = (
    "Name the column that the rows of a record share with --id COLUMN, or pass --one-record if "
    "the whole file is one."
)


class Record(NamedTuple):
    id: str
    case: Case
    answer: dict[str, Any]
    spot: Spot
    answer_spots: dict[str, list[Spot]]


class Spreadsheets:
    """Yields the records of some files. Rows with one id are one record, in whichever file."""

    def __init__(
        self, paths: Sequence[Path], contract: Contract, reading: Reading, needs_answer: bool
    ) -> None:
        self.contract, self._reading, self._needs_answer = contract, reading, needs_answer
        names = (name.partition(".") for name in reading.headers)
        keys = [key for start, _, key in names if start == ANSWER and key]
        self._layout = layout = Layout(contract, keys)
        self._sources = sources = FieldSources(layout, reading)
        self._tables = [
            Table(path, layout, reading, sources.headers, sources.new_column) for path in paths
        ]
        self.facts = Export(
            files=[table.facts for table in self._tables], one_record=reading.one_record
        )
        if reading.sheet is not None and not any(file.sheet for file in self.facts.files):
            raise CannotRun("--sheet is for a workbook, and none was given. Leave it out.")
        answers = layout.answer.values()
        self._item_slots = [slot for slot in layout.input.slots if slot not in layout.input.own]
        self._item_slots += [slot for shape in answers for slot in shape.listed]
        self._read_as = {slot: column.kind for slot, column in enumerate(layout.columns)}
        self._has_lists = layout.input.own != layout.input.slots
        self._is_grouped = bool(reading.id or reading.one_record)
        self._is_ungrouped = self._has_lists and not self._is_grouped
        self._day_slots = [
            slot
            for slot, column in enumerate(layout.columns)
            if column.kind == "day" and column.whole
        ]

    def answer_column(self, path: tuple[Any, ...]) -> tuple[str, str]:
        """Return the name of the column for a place in the answer, and how its numbers were read.

        That is `money` if it is declared so, and `money?` or `count?` if the values had to tell.
        """
        shape = self._layout.answer[path[0]]
        for key in path[1:]:
            shape = shape.part(key)
        name = self._layout.columns[shape.slots[0]].name.removeprefix(f"{ANSWER}.")
        return name if len(shape.slots) == 1 else path[0], self._read_as[shape.slots[0]]

    def require_whole_lists(self, records: int, differing: int) -> None:
        """Refuse differences that come from taking each row for a whole list."""
        own = self._layout.input.own
        has_single_field = any(table.columns.keys() & own for table in self._tables)
        is_list_alone = self._is_ungrouped and (self._layout.beside or not has_single_field)
        if is_list_alone and self.facts.row_by_row and 2 * differing >= records:
            raise CannotRun(self._ungrouped())

    def _ungrouped(self) -> str:
        return (
            f"{self._tables[0].name}: {self.contract.name} takes a list, and each row would be a "
            f"whole one. {_CHOOSE}"
        )

    def __iter__(self) -> Iterator[Record]:
        with scratch_database() as store:
            self._fill(store)
            # With --one-record, every row has the same id: none.
            stored = store.execute(_BY_ID if self._is_grouped else _IN_ORDER)
            present, answer = self._sources.present, self._layout.answer
            fields = [name for name, shape in answer.items() if present & {*shape.slots}]
            records = 0
            for _, group in groupby(stored, key=itemgetter(0)):
                records += 1
                parsed = [(file, Parsed(*pickle.loads(row))) for _, file, row in group]
                yield self._record(parsed, fields)
        rows = sum(file.rows for file in self.facts.files)
        self.facts.row_by_row = self._has_lists and 1 < records == rows

    def _fill(self, store: sqlite3.Connection) -> None:
        """Read every row into the store, or raise one error with all that is wrong."""
        problems = Problems()
        self._sources.find_columns(self._tables, self._needs_answer, problems)
        for table in self._tables:
            table.observe()
        self._settle_units(problems)
        self._sources.read_constants(problems)
        store.execute("CREATE TABLE rows (id TEXT, file INTEGER, parsed BLOB)")
        for number, table in enumerate(self._tables):
            table.require_no_record_above(problems)
            found = self._store(store, number, trusted_from=0)
            if table.totals.were_misjudged:
                found = self._store(store, number, trusted_from=table.totals.last_line)
            problems |= found
        is_all_lists = self._is_ungrouped and not self._layout.input.own
        if is_all_lists and sum(file.rows for file in self.facts.files) > 1:
            problems.add("lists", self._ungrouped())
        problems.refuse()

    def _store(self, store: sqlite3.Connection, file: int, trusted_from: int) -> Problems:
        store.execute("DELETE FROM rows WHERE file = ?", [file])
        rows = self._tables[file].rows(trusted_from, problems := Problems())
        packed = ((row.id, file, pickle.dumps(tuple(row))) for row in rows)
        store.executemany("INSERT INTO rows VALUES (?, ?, ?)", packed)
        return problems

    def _settle_units(self, problems: Problems) -> None:
        """Decide which columns of an own rule's answer are money."""
        layout, decimals = self._layout, self._reading.decimals
        takes_money = any(layout.columns[slot].kind == "money" for slot in layout.input.slots)
        holders = [*(table.columns for table in self._tables), self._sources.constant_columns]
        for slot, declared in enumerate(layout.columns):
            columns = [holder[slot] for holder in holders if slot in holder]
            if declared.kind != "unit?" or not columns:
                continue
            if unit := columns[0].unit:
                is_money = unit in ("money", FOREIGN)
            elif declared.fractional and not takes_money:
                is_money = False
            elif decimals is None:
                is_money = not declared.fractional
            else:
                is_money = any(column.looks_like_money for column in columns)
                if not is_money and self.contract.oracle.basis == "laws":
                    problem = f"{declared.name} has no decimals. Say if it is money or a count."
                    problems.add(slot, problem, "--unit", f"{declared.name}=money")
            for column in columns:
                column.is_money = is_money
            self._read_as[slot] = "money" if is_money else ""
            if decimals and not unit:
                self.facts.units[declared.name] = "money" if is_money else "count"
                self._read_as[slot] = f"{self.facts.units[declared.name]}?"

    def _record(self, parsed: list[tuple[int, Parsed]], fields: list[str]) -> Record:
        rows = [((self._tables[file].name, row.line), row.values) for file, row in parsed]
        try:
            if len(self._sources.currency_slots) < 2:
                self._require_one_currency(rows, [row.currencies for _, row in parsed])
            if rows[1:]:
                self._check_repeats(rows, [row.fingerprint for _, row in parsed])
            self._sources.fill(rows)
            if self._day_slots:
                self._count_days(rows)
            case = self._layout.input.build(rows)
            answer, spots = self._layout.recorded(rows, fields)
        except BadCell as error:
            raise self._refusal(error) from None
        return Record(parsed[0][1].id or "", case, answer, rows[0][0], spots)

    def _require_one_currency(self, rows: list[Row], currencies: list[dict[str, int]]) -> None:
        seen: dict[str, Row] = {}
        for row, marks in zip(rows, currencies, strict=True):
            for mark, slot in marks.items():
                for other, ((_, line), _) in seen.items():
                    if other != mark and meant_by(mark).isdisjoint(meant_by(other)):
                        problem = (
                            f"this amount is in {mark}, but line {line} has {other} in the same "
                            "record. Correct the file. If the contract converts money, pass --unit "
                            f"{self._layout.columns[slot].name}={FOREIGN}."
                        )
                        raise BadCell(row, slot, problem)
                seen.setdefault(mark, row)

    def _check_repeats(self, rows: list[Row], fingerprints: list[int]) -> None:
        """Refuse a copy of a row that adds no item, and count one that repeats just the answer."""
        first: dict[int, Spot] = {}
        answers = [slot for shape in self._layout.answer.values() for slot in shape.own]
        answered: set[int] = set()
        repeats = False
        for (spot, cells), fingerprint in zip(rows, fingerprints, strict=True):
            given = {slot for slot in answers if cells[slot] is not None}
            if all(cells[slot] is None for slot in self._item_slots):
                if (other := first.setdefault(fingerprint, spot)) is not spot:
                    raise CannotRun(
                        f"{spot[0]}, line {spot[1]}: this row repeats {other[0]}, line {other[1]}, "
                        "in every cell. Delete a copy, and give a second payment an id of its own."
                    )
                repeats |= bool(given) and given <= answered
            answered |= given
        self.facts.repeated_answers += repeats

    def _count_days(self, rows: list[Row]) -> None:
        """Turn dates into counts of days, where the record's earliest is day 0."""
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
        table = next(table for table in self._tables if table.name == name)
        column = self._layout.columns[error.slot].name
        if error.slot in table.positions:
            problem = str(error).replace("NAME=", f"{column}=") + f" {_CHOOSE}" * self._is_ungrouped
            return CannotRun(table.about_cell(line, table.positions[error.slot], problem))
        if error.slot in self._sources.constant_columns:
            return CannotRun(f"--set {column}: {error}")
        return CannotRun(
            f"{name}, line {line}: this record needs {column}, and the file has no such column. "
            f"Name the file's own header with --column {column}=HEADER, or --set {column}=VALUE."
        )
