"""What a report says, as labelled sections that every format lays out in its own way."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from ._text import visible


class Section(NamedTuple):
    """Lines of prose, lines to keep as they are, or a table whose first row is its heading."""

    label: str
    form: Literal["prose", "code", "table"]
    lines: list[str]
    rows: list[list[str]]


def prose(label: str, *lines: str) -> Section:
    return Section(label, "prose", [visible(line) for line in lines], [])


def code(label: str, *lines: str) -> Section:
    return Section(label, "code", [visible(line, marks=True) for line in lines], [])


def table(label: str, *rows: list[str]) -> Section:
    return Section(label, "table", [], [[visible(cell) for cell in row] for row in rows])


def stated(facts: Mapping[str, Any]) -> Iterator[Section]:
    """Yield prose for each label that has a line, or a list of lines. The others are left out."""
    for label, lines in facts.items():
        if lines:
            yield prose(label, *[lines] if isinstance(lines, str) else lines)
