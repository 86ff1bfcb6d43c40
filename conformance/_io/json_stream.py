"""Streams the records of a JSON file: JSON Lines, one value, or the items of an array."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from .._errors import CannotRun
from .files import open_text, shown, unreadable
from .strict_json import MAX_BYTES, BadJson, parse_at

MAX_REPORT_BYTES = 256 * 2**20

# A byte-order mark may stand between files that were joined.
_SPACE = re.compile(r"[ \t\n\ufeff]*")
_REPORT = re.compile(r'\{\s*"format":\s*\d+,\s*"(verdict|earlier_inputs)"')


def records(path: Path) -> Iterator[tuple[int, Any]]:
    """Yield each record, with the line that it starts on."""
    try:
        with open_text(path) as file:
            yield from _Stream(file, shown(path)).records()
    except (OSError, UnicodeError) as error:
        raise unreadable(path, error) from None


class _Stream:
    def __init__(self, file: TextIO, name: str) -> None:
        self._file, self._name = file, name
        self._text, self._position, self._line = "", 0, 1

    def records(self) -> Iterator[tuple[int, Any]]:
        while character := self._peek():
            if character == "[":
                yield from self._array()
            else:
                yield self._line, self._value()

    def _array(self) -> Iterator[tuple[int, Any]]:
        self._advance(self._position + 1)
        more = self._peek() != "]"
        while more:
            yield self._line, self._value()
            more = self._peek() == ","
            if more:
                self._advance(self._position + 1)
                self._peek()
        if self._peek() != "]":
            raise self._refusal("the array does not go on with `,` or end with `]`")
        self._advance(self._position + 1)

    def _peek(self) -> str:
        """Return the next character that is not a space, or "" at the end."""
        while True:
            space = _SPACE.match(self._text, self._position)
            assert space
            self._advance(space.end())
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def _value(self) -> Any:
        while True:
            start = self._position
            most = MAX_REPORT_BYTES if _REPORT.match(self._text, start) else MAX_BYTES
            try:
                value, end = parse_at(self._text, start)
            except BadJson as error:
                # Only a break on the last line read can be for want of more text.
                cut_short = error.position is not None and self._text.find("\n", error.position) < 0
                if cut_short and len(self._text) - start > most:
                    end = len(self._text)
                elif cut_short and self._read_more():
                    continue
                else:
                    self._advance(error.position or self._position)
                    raise self._refusal(str(error)) from None
            if end - start > most:
                raise self._refusal(f"one record is larger than {most >> 20} MB")
            self._advance(end)
            return value

    def _read_more(self) -> bool:
        """Double the text at hand, so that the work on a long record is linear in its length."""
        more = self._file.read(max(2**16, len(self._text) - self._position))
        if more:
            self._text, self._position = self._text[self._position :] + more, 0
        return bool(more)

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _refusal(self, problem: str) -> CannotRun:
        advice = "Correct it there: a case file is JSON or JSON Lines."
        return CannotRun(f"{self._name}, line {self._line}: {problem}. {advice}")
