"""Where each of a contract's fields comes from: a column, `--set`, or a currency's code."""

import difflib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo

from .._errors import CannotRun
from .._io.values import BadValue, match, pick
from .columns import Column
from .csv_rows import plain_name
from .currencies import PLACES
from .layout import ANSWER, Layout
from .problems import Problems
from .reading import FOREIGN, MONEY_UNITS, PERCENT_SHIFTS, Reading
from .shapes import BadCell, Row
from .spellings import Plain
from .table import Table


class FieldSources:
    """Holds the user's flags by slot, and fills in the fields that have no column."""

    def __init__(self, layout: Layout, reading: Reading) -> None:
        self._layout, self._reading = layout, reading
        self.headers = {
            self._slot(name, "--column"): text for name, text in reading.headers.items()
        }
        self._units = dict(self._unit(name, unit) for name, unit in reading.units.items())
        self._words: dict[int, dict[str, str]] = {}
        for name, theirs, ours in reading.words:
            self._words.setdefault(self._slot(name, "--value"), {})[theirs] = ours
        self._constants = {
            slot: text for name, text in reading.constants.items() for slot in self._set(name, text)
        }
        self.constant_columns = {slot: self.new_column(slot) for slot in self._constants}
        for slot, column in self.constant_columns.items():
            column.observe(self._texts(slot)[0], 0)
        self.currency_slots = [
            slot for slot, column in enumerate(layout.columns) if column.kind == "places"
        ]
        self._in_files: set[int] = set()
        self._values: dict[int, list[Any]] = {}
        self._places: dict[int, int] = {}
        """For each `places` that follows from a code, the code's slot."""

    def new_column(self, slot: int) -> Column:
        declared, unit = self._layout.columns[slot], self._units.get(slot, "")
        return Column(declared, self._reading, unit, self._words.get(slot, {}))

    def _slot(self, name: str, flag: str) -> int:
        columns, answer = self._layout.columns, f"{ANSWER}.{name}"
        for wanted in [answer, name] if flag == "--unit" else [name, f"{name}.code"]:
            for slot, column in enumerate(columns):
                if plain_name(wanted) in map(plain_name, (column.name, *column.aliases)):
                    return slot
        try:
            names = [column.name for column in columns]
            return names.index(pick(name, names, "column name", flag))
        except BadValue as error:
            raise CannotRun(str(error)) from None

    def _set(self, name: str, text: str) -> list[int]:
        """Return the slots that one `--set` fills. With no value, it may empty a whole list."""
        parts = self._layout.input.parts
        whole = None if text else match(name, parts)
        return list(parts[whole].slots) if whole else [self._slot(name, "--set")]

    def _unit(self, name: str, unit: str) -> tuple[int, str]:
        slot = self._slot(name, "--unit")
        declared = self._layout.columns[slot]
        if declared.kind == "instant":
            with suppress(LookupError, ValueError, OSError):
                return slot, ZoneInfo(unit).key
            raise CannotRun(f"--unit {name}: {unit!r} is not a time zone such as Europe/London.")
        choices = {
            "unit?": [*MONEY_UNITS, *PERCENT_SHIFTS, FOREIGN],
            "money": [FOREIGN],
            "": [*PERCENT_SHIFTS, FOREIGN] if declared.is_number else [],
        }.get(declared.kind, [])
        if not (found := match(unit, choices)):
            advice = f"Give one of {', '.join(choices)}" if choices else "Leave it out"
            raise CannotRun(f"--unit: {declared.name} does not take the unit {unit!r}. {advice}.")
        return slot, found

    def _texts(self, slot: int) -> list[str]:
        """Return what `--set` gives a slot. A list of plain values takes them between commas."""
        text, is_list = self._constants[slot], self._layout.item_slots.get(slot) == (slot,)
        texts = [part.strip() for part in (text.split(",") if is_list else [text])]
        # In a whole number, the point of 10.000 may be a thousands mark.
        return texts if self._layout.columns[slot].whole or "," in text else [*map(Plain, texts)]

    @property
    def present(self) -> set[int]:
        return {*self._in_files, *self._constants, *self._places}

    def find_columns(self, tables: Sequence[Table], needs_answer: bool, problems: Problems) -> None:
        """Note which fields the tables hold, and add a problem for all that nothing gives."""
        layout = self._layout
        names = [column.name for column in layout.columns]
        self._in_files = {slot for table in tables for slot in table.positions}
        for slot in self._in_files & self._constants.keys():
            raise CannotRun(f"--set {names[slot]}: the file has a column for it. Keep one.")
        for slot, name in enumerate(names):
            code = f"{name.removesuffix('places')}code"
            if slot not in self.present and name.rpartition(".")[2] == "places" and code in names:
                self._places[slot] = names.index(code)
        for slot in sorted(self.headers.keys() - self._in_files):
            problem = f"no column is called {self.headers[slot]!r}. Correct --column {names[slot]}."
            problems.add(slot, tables[0].about_header(problem))
        needed = set(layout.input.slots) - layout.optional - self.headers.keys()
        answers = [slot for shape in layout.answer.values() for slot in shape.slots]
        lacks_answer = needs_answer and not {*self.present, *self.headers} & {*answers}
        missing = [names[slot] for slot in sorted(needed - self.present)]
        asked = [names[slot] for slot in answers] if lacks_answer else []
        if missing or asked:
            _add_missing(tables[0], missing, asked, problems)
        for table in tables if not problems else ():
            if not table.positions:
                problems.add(table, table.about_header("no column is a field of the contract."))
        # A column that is not there may be misspelt, so it never stands for null.
        for single in layout.singles:
            single.nullable &= single.slot in self.present or single.slot not in layout.input.slots

    def read_constants(self, problems: Problems) -> None:
        for slot, column in self.constant_columns.items():
            try:
                self._values[slot] = [column.read(text) for text in self._texts(slot)]
            except BadValue as error:
                problems.add(slot, f"--set {column.declared.name}: {error}")

    def fill(self, rows: list[Row]) -> None:
        """Add the fields with no column to the rows of one record."""
        given, added = rows[:], list[Row]()
        for slot, values in self._values.items():
            if beside := self._in_files.intersection(self._layout.item_slots.get(slot, ())):
                for _, cells in given:
                    if any(cells[other] is not None for other in beside):
                        cells[slot] = values[0]
                continue
            for at, value in enumerate(values):
                if at == len(added):
                    added.append((rows[0][0], [None] * len(self._layout.columns)))
                added[at][1][slot] = value
        rows += added
        for slot in {*self._places, *self.currency_slots}:
            for row in rows:
                self._settle_places(row, slot, self._places.get(slot, slot))

    def _settle_places(self, row: Row, slot: int, source: int) -> None:
        """Take a currency's decimals from its code if need be, and hold them against --decimals."""
        given, decimals = row[1][source], self._reading.decimals
        if given is None:
            return
        places = row[1][slot] = given if source == slot else PLACES.get(str(given).upper())
        if places is None:
            flag = f"--set {self._layout.columns[slot].name}=NUMBER"
            raise BadCell(row, source, f"ISO 4217 gives {given!r} no decimals. Pass {flag}.")
        if slot in self.currency_slots and decimals not in (None, places):
            problem = f"this currency has {places} decimals, but --decimals is {decimals}."
            advice = "Give money in minor units, or audit such rows by themselves."
            raise BadCell(row, source, f"{problem} {advice}")


def _add_missing(table: Table, inputs: list[str], answers: list[str], problems: Problems) -> None:
    wants = [f"a column for {', '.join(inputs)}"] if inputs else []
    if answers:
        wants += [f"a column for {'any of ' * bool(answers[1:])}{', '.join(answers)}"]
    problem = f"the contract needs {', and '.join(wants)}."
    if answers and not inputs:
        problem = f"there is nothing to compare: {problem}"
    problems.add("header", table.about_header(problem))
    problems.add(
        "advice",
        "Name the file's own header with --column NAME=HEADER. If the file lacks a field that is "
        "the same in every record, give --set NAME=VALUE instead.",
    )
    free = {plain_name(header): header for header in table.facts.ignored_columns}
    near = {name: _similar_header(name, free) for name in [*inputs, *answers]}
    plainest = sorted(answers, key=lambda name: -name.count("."))[-1:]
    for name in [*inputs, *([name for name in answers if near[name]] or plainest)]:
        problems.add(name, "", "--column", f"{name}={near[name] or 'HEADER'}")


def _similar_header(name: str, free: dict[str, str]) -> str | None:
    """Return a header that is nearly this name, or a word of it, and take it out of `free`."""
    last = name.rpartition(".")[2]
    for word in (name, last, last.partition("_")[0]):
        for found in difflib.get_close_matches(plain_name(word), free, 1, 0.85):
            return free.pop(found)
    return None
