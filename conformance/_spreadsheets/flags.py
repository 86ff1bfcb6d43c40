"""Applies the flags to a contract's columns, and fills in the fields that no file has."""

import difflib
from collections.abc import Sequence
from contextlib import suppress
from zoneinfo import ZoneInfo

from .._errors import CannotRun
from .._io.values import folded, match, pick
from .columns import PERCENT_SHIFTS, Column, Declared, Unreadable
from .csv_rows import plain_name
from .currencies import PLACES
from .layout import ANSWER, Layout
from .reading import Problems, Reading
from .shapes import BadCell, Row
from .spellings import Plain
from .table import Table


def apply_flags(layout: Layout, reading: Reading) -> None:
    """Note `--column`, `--unit`, `--value` and `--set` in the columns that they name."""
    columns, fields = layout.columns, layout.input.fields
    for name, header in reading.headers.items():
        columns[_slot(columns, name, "--column")].header = header
    for name, unit in reading.units.items():
        column = columns[_slot(columns, name, "--unit")]
        column.unit = _unit(column, unit)
    for text in reading.words:
        name, _, pair = text.partition("=")
        theirs, colon, ours = (part.strip() for part in pair.rpartition(":"))
        if not colon:
            raise CannotRun(f"--value {text}: write it as NAME=THEIRS:OURS, as in result=Won:win.")
        words = columns[_slot(columns, name, "--value")].words
        if words.setdefault(folded(theirs), Plain(ours)) != ours:
            raise CannotRun(f"--value {name}={theirs} has two different values. Keep one.")
    for name, text in reading.constants.items():
        # With no value, it may empty a whole list. A list of plain values has commas between them.
        emptied = None if text else match(name, fields)
        for slot in fields[emptied].slots if emptied else [_slot(columns, name, "--set")]:
            texts = text.split(",") if layout.item_slots.get(slot) == (slot,) else [text]
            # In a whole number, the point of 10.000 may be a thousands mark.
            spelling = str if columns[slot].whole or "," in text else Plain
            columns[slot].constants = [spelling(part.strip()) for part in texts]


def _slot(columns: list[Declared], name: str, flag: str) -> int:
    for wanted in [f"{ANSWER}.{name}", name] if flag == "--unit" else [name, f"{name}.code"]:
        for slot, column in enumerate(columns):
            if plain_name(wanted) in map(plain_name, (column.name, *column.aliases)):
                return slot
    names = [column.name for column in columns]
    return names.index(pick(name, names, "column name", flag))


def _unit(column: Declared, unit: str) -> str:
    if column.kind == "instant":
        with suppress(LookupError, ValueError, OSError):
            return ZoneInfo(unit).key
        raise CannotRun(f"--unit {column.name}: {unit!r} is not a time zone such as Europe/London.")
    rates = [*PERCENT_SHIFTS, "foreign"] if column.is_number else []
    choices = {"unit?": ["money", "count", *rates], "money": ["foreign"], "": rates}.get(
        column.kind
    )
    if found := match(unit, choices or ()):
        return found
    advice = f"Give one of {', '.join(choices)}" if choices else "Leave it out"
    raise CannotRun(f"--unit: {column.name} does not take the unit {unit!r}. {advice}.")


class Constants:
    """The fields that come from `--set`, or from a currency's code."""

    def __init__(self, layout: Layout, reading: Reading, in_files: set[int]) -> None:
        self._layout, self._decimals, self._in_files = layout, reading.decimals, in_files
        names = [column.name for column in layout.columns]
        self.columns: dict[int, Column] = {}
        self._places: dict[int, int] = {}
        """For each currency's `places`, the slot that gives it: its own, or that of the code."""
        for slot, declared in enumerate(layout.columns):
            code = f"{declared.name.removesuffix('places')}code"
            if declared.constants and slot in in_files:
                raise CannotRun(f"--set {declared.name}: the file has a column for it. Keep one.")
            if declared.constants:
                self.columns[slot] = Column(declared, reading)
                self.columns[slot].observe(declared.constants[0], 0)
            if declared.constants or slot in in_files:
                self._places |= {slot: slot} if declared.kind == "places" else {}
            elif declared.name.rpartition(".")[2] == "places" and code in names:
                self._places[slot] = names.index(code)
        self.present = {*in_files, *self.columns, *self._places}

    def check(self, problems: Problems) -> None:
        for slot, column in self.columns.items():
            try:
                for text in column.declared.constants:
                    column.read(text)
            except Unreadable as error:
                problems.add(slot, f"--set {column.declared.name}: {error}")

    def fill(self, rows: list[Row]) -> None:
        """Add the fields to the rows of one record. A list that is set whole adds rows."""
        added: list[Row] = []
        for slot, column in self.columns.items():
            values = [column.read(text)[0] for text in column.declared.constants]
            if beside := [*self._in_files.intersection(self._layout.item_slots.get(slot, ()))]:
                for row in rows:
                    row.cells[slot] = values[0] if row.has(beside) else None
                continue
            added += [Row(rows[0].spot, [None] * len(rows[0].cells)) for _ in values[len(added) :]]
            for row, value in zip(added, values, strict=False):
                row.cells[slot] = value
        rows += added
        for slot, source in self._places.items():
            for row in rows:
                if row.cells[source] is not None:
                    row.cells[slot] = self._checked_places(row, slot, source)

    def _checked_places(self, row: Row, slot: int, source: int) -> object:
        given, declared = row.cells[source], self._layout.columns[slot]
        places = given if source == slot else PLACES.get(str(given).upper())
        if places is None:
            flag = f"--set {declared.name}=NUMBER"
            raise BadCell(row, source, f"ISO 4217 gives {given!r} no decimals. Pass {flag}.")
        if declared.kind == "places" and self._decimals not in (None, places):
            problem = f"this currency has {places} decimals, but --decimals is {self._decimals}."
            advice = "Give money in minor units, or audit such rows by themselves."
            raise BadCell(row, source, f"{problem} {advice}")
        return places


def missing_columns(
    layout: Layout, present: set[int], tables: Sequence[Table], needs_answer: bool
) -> Problems:
    """Return a problem for all the fields that nothing gives, with the flags that may."""
    problems, table = Problems(), tables[0]
    absent = {slot: column for slot, column in enumerate(layout.columns) if slot not in present}
    for slot, column in list(absent.items()):
        if column.header is not None:
            problem = f"no column is called {column.header!r}. Correct --column {column.name}."
            problems.add(absent.pop(slot).name, table.about_header(problem))
    inputs = [absent[at].name for at in layout.input.slots if at in absent.keys() - layout.optional]
    answers = [column.name for column in layout.columns if column.is_answer and needs_answer]
    if not set(answers) <= {column.name for column in absent.values()}:
        answers = []
    wants = [", ".join(inputs), "any of " * bool(answers[1:]) + ", ".join(answers)]
    if inputs or answers:
        problem = f"the contract needs a column for {', and for '.join(filter(None, wants))}."
        problem = table.about_header("there is nothing to compare: " * (not inputs) + problem)
        problems.add(
            table,
            f"{problem}\nName the file's own header with --column NAME=HEADER. If the file lacks a "
            "field that is the same in every record, give --set NAME=VALUE instead.",
        )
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
