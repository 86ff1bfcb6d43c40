"""What a report says, as labelled sections that every format lays out in its own way."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from ._text import visible


class Section(NamedTuple):
    """Lines of prose, lines to keep as they are, or a table whose first row is its heading."""

    label: str
    form: Literal["prose", "code", "table"]
    lines: list[str]
    rows: list[list[str]]


def prose(label: str, *lines: Any) -> Section:
    """Return a section of those lines that are not empty or false."""
    return Section(label, "prose", [visible(line) for line in lines if line], [])


def code(label: str, *lines: str) -> Section:
    return Section(label, "code", [visible(line, marks=True) for line in lines if any(lines)], [])


def table(label: str, *rows: list[str]) -> Section:
    return Section(label, "table", [], [[visible(cell) for cell in row] for row in rows])


def stated(sections: Iterable[Section]) -> list[Section]:
    """Return the sections that have something to say."""
    return [section for section in sections if section.lines or section.rows]
