"""Text from users and targets, made fit to show, and the labelled sections that hold it.

Each format lays the sections out in its own way, and adds its own escaping.
"""

import hashlib
import json
import re
import unicodedata
from decimal import Decimal
from typing import Any, Literal, NamedTuple

import msgspec

_NOT_PLAIN = re.compile(r"[^ -~]")
_CI_COMMAND = re.compile(r"^(\s*):(?=:)|#(?=#(?:vso|teamcity)?\[)", re.MULTILINE)

encode = msgspec.json.Encoder(decimal_format="number").encode


def visible(text: str, *, marks: bool = False) -> str:
    """Return one line in which controls and direction marks are spelt out.

    So are combining marks, which make unequal names look equal, unless `marks` keeps them.
    """

    def spelt_out(found: re.Match[str]) -> str:
        character = found[0]
        if character.isprintable() and (marks or not unicodedata.combining(character)):
            return character
        return json.dumps(character)[1:-1] if character != "\x7f" else "\\u007f"

    return _NOT_PLAIN.sub(spelt_out, text)


def visible_lines(text: str) -> list[str]:
    return [visible(line.rstrip("\r").expandtabs(4)) for line in text.rstrip().split("\n")]


def inert(text: str) -> str:
    """Break what a CI runner would take for a command in its log, such as `::error::`."""
    return _CI_COMMAND.sub(lambda found: found[0] + "\\", text)


def as_json(value: Any) -> str:
    """Return a value as JSON on one line. A number keeps every digit."""
    if isinstance(value, Decimal):
        return str(value)
    return msgspec.json.format(encode(value), indent=0).decode()


def setting(value: Any) -> str:
    """Return a rule's or a limit's value as it is written in a flag."""
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "unset" if value is None else str(value)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}... ({len(text):,} characters)"


def lines_of(by_file: dict[str, list[int]]) -> str:
    return "; ".join(f"{file}:{', '.join(map(str, lines))}" for file, lines in by_file.items())


def counted(number: int | Decimal, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if abs(number) == 1 else plural or noun + 's'}"


def sealed(comment_mark: str, text: str) -> str:
    """Return a source file with a first line that shows whether the rest was edited."""
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"{comment_mark} Written by lastcent, and replaced unless it is edited. {digest}\n{text}"


class Section(NamedTuple):
    """Lines of prose, lines to keep as they are, or a table whose first row is its heading."""

    label: str
    form: Literal["prose", "code", "table"]
    lines: list[str]
    rows: list[list[str]]

    def __bool__(self) -> bool:
        """Return whether it has something to say."""
        return bool(self.lines or self.rows)


def prose(label: str, *lines: Any) -> Section:
    """Return a section of those lines that are not empty or false."""
    return Section(label, "prose", [visible(line) for line in lines if line], [])


def code(label: str, *lines: str) -> Section:
    return Section(label, "code", [visible(line, marks=True) for line in lines if any(lines)], [])


def table(label: str, *rows: list[str]) -> Section:
    return Section(label, "table", [], [[visible(cell) for cell in row] for row in rows])
