"""What a report says, as labelled sections that every format lays out in its own way."""

from dataclasses import dataclass
from typing import Literal

from ._text import visible


@dataclass(frozen=True)
class Section:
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
