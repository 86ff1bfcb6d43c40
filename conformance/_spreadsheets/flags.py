"""Applies the flags to a contract's columns, and asks for those that are still missing."""

import difflib

from .._errors import CannotRun
from .._io.values import folded, match, pick
from .._settings.layers import pairs_of
from .._settings.options import Options
from .columns import Column
from .grids import plain_name
from .layout import ANSWER, Layout
from .spellings import Plain
from .table import Problems, Table


def apply_flags(layout: Layout, options: Options) -> dict[Column, list[str]]:
    """Note `--column`, `--unit` and `--value` in their columns, and return the cells of `--set`."""
    if options.id is not None and not options.id.strip():
        raise CannotRun("--id is empty. Name the column that holds the ids.")
    if options.id and options.one_record:
        raise CannotRun("--id and --one-record both say which rows make a record. Keep one.")
    for name, header in pairs_of("--column", "NAME=HEADER", options.column).items():
        _column(layout, name, "--column").header = header
    for name, unit in pairs_of("--unit", "NAME=UNIT", options.unit).items():
        _column(layout, name, "--unit").set_unit(unit)
    for text in options.value:
        name, _, pair = text.partition("=")
        theirs, colon, ours = (part.strip() for part in pair.rpartition(":"))
        if not colon:
            raise CannotRun(f"--value {text}: write it as NAME=THEIRS:OURS, as in result=Won:win.")
        if _column(layout, name, "--value").words.setdefault(folded(theirs), Plain(ours)) != ours:
            raise CannotRun(f"--value {name}={theirs} has two different values. Keep one.")
    constants, fields = {}, layout.input.parts
    for name, text in pairs_of("--set", "NAME=VALUE", options.set).items():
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


def missing_columns(layout: Layout, tables: list[Table], needs_answer: bool) -> Problems:
    """Return a problem for all the fields that nothing gives, with the flags that may."""
    problems, table, absent = Problems(), tables[0], set()
    for name, column in layout.columns.items():
        if not column.is_given and column.header is None:
            absent.add(name)
        elif not column.is_given:
            problem = f"no column is called {column.header!r}. Correct --column {name}."
            problems.add(name, table.about_header(problem))
    inputs = [name for name in dict.fromkeys(layout.input.required) if name in absent]
    answers = (
        [*layout.answer.columns] if needs_answer and absent >= {*layout.answer.columns} else []
    )
    wants = [", ".join(inputs), "any of " * bool(answers[1:]) + ", ".join(answers)]
    if inputs or answers:
        problem = f"the contract needs a column for {', and for '.join(filter(None, wants))}."
        problem = table.about_header("there is nothing to compare: " * (not inputs) + problem)
        advice = (
            "If the file lacks a field that is the same in every record, give --set NAME=VALUE."
        )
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
