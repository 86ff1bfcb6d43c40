"""Makes records of CSV files and workbooks. Rows wait on disk, so one id's need not be adjacent."""

import difflib
import pickle
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec.structs import astuple

from lastcent.oracles._internal import Case
from lastcent.reports._internal import Export

from .._contracts.contract import Contract
from .._errors import CannotRun
from .._io.values import folded, match, pick
from .._settings.config import pairs_of
from .._settings.options import Options
from .columns import Column, Reader, Unreadable
from .grids import plain_name
from .layout import ANSWER, BadCell, Layout, Row, Spot
from .spellings import PLACES, Plain, meant_by
from .table import Problems, Table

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
        self, paths: Sequence[Path], contract: Contract, options: Options, needs_answer: bool
    ) -> None:
        self.contract, self._options, self._needs_answer = contract, options, needs_answer
        names = (name.partition(".") for name in pairs_of("column", options.column))
        self.layout = layout = Layout(contract, [k for top, _, k in names if top == ANSWER and k])
        self._set, columns = _apply_flags(layout, options), layout.columns.values()
        self._tables = [Table(path, columns, options) for path in paths]
        files = [table.facts for table in self._tables]
        self.facts = Export(files=files, one_record=options.one_record)
        if options.sheet is not None and not any(file.sheet for file in files):
            raise CannotRun("--sheet is for a workbook, and none was given. Leave it out.")
        self._in_files = {column.name for table in self._tables for column in table.positions}
        self._places: dict[str, str] = {}
        """For each currency's `places`, the column that gives it: its own, or that of the code."""
        for name, column in layout.columns.items():
            column.is_given = name in self._in_files or column in self._set
            code = f"{name.removesuffix('places')}code"
            if column in self._set and name in self._in_files:
                raise CannotRun(f"--set {name}: the file has a column for it. Keep one.")
            if column.is_given and column.kind == "places":
                self._places[name] = name
            elif not column.is_given and name.split(".")[-1] == "places" and code in layout.columns:
                self._places[name], column.is_given = code, True
        self._has_lists = layout.input.columns.keys() != {*layout.input.own}
        self._is_grouped = bool(options.id or options.one_record)
        self._is_ungrouped = self._has_lists and not self._is_grouped
        self._converts = sum(column.kind == "places" for column in columns) > 1
        self._days = [column.name for column in columns if column.kind == "day" and column.whole]

    def require_whole_lists(self, records: int, differing: int) -> None:
        """Refuse differences that come from taking each row for a whole list."""
        is_list_alone = self.layout.beside or self._in_files.isdisjoint(self.layout.input.own)
        is_apart = self._is_ungrouped and self.facts.row_by_row
        if is_apart and is_list_alone and 2 * differing >= records:
            raise CannotRun(self._ungrouped())

    def _ungrouped(self) -> str:
        problem = f"{self.contract.name} takes a list, and each row would be a whole one."
        return f"{self._tables[0].name}: {problem} {_CHOOSE}"

    def __iter__(self) -> Iterator[tuple[Row, Case, dict[str, Any], dict[str, list[Spot]]]]:
        """Yield each record's first row, its input, its answer, and where that stands."""
        layout, records = self.layout, 0
        given = {name for name, column in layout.columns.items() if column.is_given}
        fields = [name for name, shape in layout.answer.parts.items() if given & {*shape.columns}]
        with scratch_database("rows (id TEXT, file INTEGER, row BLOB)") as store:
            constants = self._fill(store)
            # With --one-record, every row has the same id: none.
            stored = store.execute(_BY_ID if self._is_grouped else _IN_ORDER)
            for _, group in groupby(stored, key=lambda row: row[0]):
                rows = [Row(*pickle.loads(row)) for _, row in group]
                records += 1
                try:
                    self._require_one_currency(rows)
                    self._check_repeats(rows)
                    self._add_constants(rows, constants)
                    self._add_places(rows)
                    self._count_days(rows)
                    yield rows[0], layout.input.build(rows), *layout.recorded(rows, fields)
                except BadCell as error:
                    raise self._refusal(*error.args) from None
        count = sum(file.rows for file in self.facts.files)
        self.facts.row_by_row = self._has_lists and 1 < records == count

    def _fill(self, store: sqlite3.Connection) -> dict[Column, list[Any]]:
        """Store every row and return the values of `--set`, or raise all that is wrong at once."""
        problems = _missing_columns(self.layout, self._tables, self._needs_answer)
        readers, constants = [Reader(column, self._options) for column in self._set], {}
        for reader in readers:
            reader.observe(self._set[reader.column][0], 0)
        for table in self._tables:
            table.observe()
        self._settle_units([*readers, *(r for t in self._tables for _, r in t.readers)], problems)
        for reader, (column, texts) in zip(readers, self._set.items(), strict=True):
            try:
                constants[column] = [v for v, _ in map(reader.read, texts) if v is not None]
            except Unreadable as error:
                problems.add(column, f"--set {column.name}: {error}")
        for file, table in enumerate(self._tables):
            _store(store, file, table.rows(doubts_from=0))
            if table.totals.were_misjudged():
                _store(store, file, table.rows(doubts_from=table.totals.last_line))
            problems |= table.problems
        count = sum(file.rows for file in self.facts.files)
        if self._is_ungrouped and not self.layout.input.own and count > 1:
            problems.add("lists", self._ungrouped())
        problems.refuse()
        return constants

    def _settle_units(self, readers: list[Reader], problems: Problems) -> None:
        """Decide which columns of an own rule's answer are money."""
        takes_money = any(column.is_money for column in self.layout.input.columns.values())
        for column in self.layout.answer.columns.values():
            if column.kind != "unit?" or not column.is_given:
                continue
            if column.unit:
                column.is_money = column.unit in ("money", "foreign")
            elif self._options.decimals is None:
                column.is_money = not column.fractional
            elif takes_money or not column.fractional:
                column.is_money = any(r.looks_like_money for r in readers if r.column is column)
                if not column.is_money and self.contract.oracle.basis == "laws":
                    problem = f"{column.name} has no decimals. Say if it is money or a count."
                    problems.add(column, problem, "--unit", f"{column.name}=money")
            if self._options.decimals and not column.unit:
                self.facts.units[column.name] = "money" if column.is_money else "count"

    def _require_one_currency(self, rows: list[Row]) -> None:
        seen: dict[str, int] = {}
        for row in rows if not self._converts else ():
            for name, mark in row.currencies:
                for other, line in seen.items():
                    if other != mark and meant_by(mark).isdisjoint(meant_by(other)):
                        problem = f"this is in {mark}, but line {line} of its record has {other}."
                        advice = "If the contract converts money, pass --unit NAME=foreign."
                        raise BadCell(row, name, f"{problem} Correct the file. {advice}")
                seen.setdefault(mark, row.spot[1])

    def _check_repeats(self, rows: list[Row]) -> None:
        """Refuse a copy of a row that adds no item, and count one that repeats just the answer."""
        listed, first = self.layout.listed, dict[int, Spot]()
        spare = [row for row in rows if not row.has(listed)] if rows[1:] else []
        for row in spare:
            if (other := first.setdefault(row.fingerprint, row.spot)) != row.spot:
                raise CannotRun(
                    f"{row.spot[0]}, line {row.spot[1]}: this row repeats {other[0]}, line "
                    f"{other[1]}, in every cell. Delete a copy, or give it an id of its own."
                )
        if spare:
            giving = ([row for row in rows if name in row.cells] for name in self.layout.answer.own)
            again = [row for some in giving for row in some[1:]]
            self.facts.repeated_answers += any(not row.has(listed) for row in again)

    def _add_constants(self, rows: list[Row], constants: dict[Column, list[Any]]) -> None:
        """Add the values of `--set`. One goes with each item of the files, or else adds a row."""
        added: list[Row] = []
        for column, values in constants.items():
            if beside := self._in_files.intersection(column.item):
                for row in rows:
                    row.cells.update({column.name: values[0]} if values and row.has(beside) else {})
            else:
                added += [Row(rows[0].spot, {}) for _ in values[len(added) :]]
                for row, value in zip(added, values, strict=False):
                    row.cells[column.name] = value
        rows += added

    def _add_places(self, rows: list[Row]) -> None:
        """Give each currency its decimals, and refuse one that has others than `--decimals`."""
        for name, source in self._places.items():
            for row in (row for row in rows if source in row.cells):
                code, decimals = row.cells[source], self._options.decimals
                places = row.cells.setdefault(name, PLACES.get(str(code).upper()))
                if places is None:
                    problem = f"ISO 4217 gives {code!r} no decimals. Pass --set {name}=NUMBER."
                    raise BadCell(row, source, problem)
                if self.layout.columns[name].kind == "places" and decimals not in (None, places):
                    problem = f"this currency has {places} decimals, but --decimals is {decimals}."
                    advice = "Give money in minor units, or audit such rows by themselves."
                    raise BadCell(row, source, f"{problem} {advice}")

    def _count_days(self, rows: list[Row]) -> None:
        """Turn dates into counts of days, where the record's earliest is day 0."""
        found = [(row, name) for name in self._days for row in rows if name in row.cells]
        if days := [row.cells[name] for row, name in found if type(row.cells[name]) is date]:
            first = min(days)
            for row, name in found:
                if type(row.cells[name]) is not date:
                    problem = "this is a count of days, but the record also has dates. Use either."
                    raise BadCell(row, name, problem)
                row.cells[name] = (row.cells[name] - first).days

    def _refusal(self, row: Row, name: str, problem: str) -> CannotRun:
        (file, line), column = row.spot, self.layout.columns[name]
        table = next(table for table in self._tables if table.name == file)
        if column in table.positions:
            problem = problem.replace("NAME=", f"{name}=") + f" {_CHOOSE}" * self._is_ungrouped
            return CannotRun(table.about_cell(line, table.positions[column], problem))
        if column in self._set:
            return CannotRun(f"--set {name}: {problem}")
        return CannotRun(
            f"{file}, line {line}: this record needs {name}, and the file has no such column. "
            f"Name the file's own header with --column {name}=HEADER, or --set {name}=VALUE."
        )


def _store(store: sqlite3.Connection, file: int, rows: Iterator[Row]) -> None:
    store.execute("DELETE FROM rows WHERE file = ?", [file])
    packed = ((row.id, file, pickle.dumps(astuple(row))) for row in rows)
    store.executemany("INSERT INTO rows VALUES (?, ?, ?)", packed)


def _apply_flags(layout: Layout, options: Options) -> dict[Column, list[str]]:
    """Note `--column`, `--unit` and `--value` in their columns, and return the cells of `--set`."""
    if options.id and options.one_record:
        raise CannotRun("--id and --one-record both say which rows make a record. Keep one.")
    for name, header in pairs_of("column", options.column).items():
        _column(layout, name, "--column").header = header
    for name, unit in pairs_of("unit", options.unit).items():
        _column(layout, name, "--unit").set_unit(unit)
    for both, ours in pairs_of("value", options.value).items():
        name, _, theirs = both.partition("=")
        _column(layout, name, "--value").words[folded(theirs)] = Plain(ours)
    constants, fields = {}, layout.input.parts
    for name, text in pairs_of("set", options.set).items():
        # With no value, it may empty a whole list. A list of plain values has commas between them.
        field = None if text else match(name, fields)
        for own in fields[field].columns.values() if field else [_column(layout, name, "--set")]:
            parts = text.split(",") if own.item == [own.name] else [text]
            # In a whole number, the point of 10.000 may be a thousands mark.
            spelling = str if own.whole or "," in text else Plain
            constants[own] = [spelling(part.strip()) for part in parts]
    return constants


def _column(layout: Layout, name: str, flag: str) -> Column:
    for wanted in [f"{ANSWER}.{name}", name] if flag == "--unit" else [name, f"{name}.code"]:
        for column in layout.columns.values():
            if plain_name(wanted) in map(plain_name, column.names):
                return column
    return layout.columns[pick(name, layout.columns, "column name", flag)]


def _missing_columns(layout: Layout, tables: list[Table], needs_answer: bool) -> Problems:
    """Return a problem for all the fields that nothing gives, with the flags that may."""
    problems, table, absent = Problems(), tables[0], set()
    for name, column in layout.columns.items():
        if not column.is_given and column.header is None:
            absent.add(name)
        elif not column.is_given:
            problem = f"no column is called {column.header!r}. Correct --column {name}."
            problems.add(name, table.about_header(problem))
    inputs = [name for name in dict.fromkeys(layout.input.required) if name in absent]
    lacks_answer = needs_answer and absent.issuperset(layout.answer.columns)
    answers = list(layout.answer.columns) if lacks_answer else []
    wants = [", ".join(inputs), "any of " * bool(answers[1:]) + ", ".join(answers)]
    if inputs or answers:
        problem = f"the contract needs a column for {', and for '.join(filter(None, wants))}."
        problem = table.about_header("there is nothing to compare: " * (not inputs) + problem)
        advice = "For a field that is the same in every record, give --set NAME=VALUE."
        problems.add(table, f"{problem}\nName the file's own header with --column. {advice}")
    free = {plain_name(header): header for header in table.facts.ignored_columns}
    near = {name: _similar_header(name, free) for name in [*inputs, *answers]}
    plainest = sorted(answers, key=lambda name: -name.count("."))[-1:]
    for name in [*inputs, *([name for name in answers if near[name]] or plainest)]:
        problems.add(name, "", "--column", f"{name}={near[name] or 'HEADER'}")
    for table in tables if not problems else ():
        if not table.positions:
            problems.add(table, table.about_header("no column is a field of the contract."))
    return problems


def _similar_header(name: str, free: dict[str, str]) -> str | None:
    """Return a header that is nearly this name, or a word of it, and take it out of `free`."""
    last = name.rpartition(".")[2]
    for word in (name, last, last.partition("_")[0]):
        for found in difflib.get_close_matches(plain_name(word), free, 1, 0.85):
            return free.pop(found)
    return None
