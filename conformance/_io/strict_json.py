"""Reads and compares JSON strictly: exact numbers, no repeated keys, and bounds on its cost."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

from lastcent.reports._internal import encode

from .._errors import CannotRun
from .files import reading, shown

MAX_BYTES = 16 * 2**20
MAX_REPORT_BYTES = 256 * 2**20
MAX_DIGITS = 100
MAX_DEPTH = 32
ABSENT = object()
"""Stands for the value of a key that only the other side has."""

_MANY_DIGITS = re.compile(rf"(?<![0-9])[0-9]{{{MAX_DIGITS + 1}}}")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_LONG = f"a number has more than {MAX_DIGITS} digits"
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"
# A byte-order mark may stand between files that were joined.
_NOT_SPACE = re.compile(r"[^ \t\n\ufeff]")
_REPORT = re.compile(r'\{\s*"format":\s*\d+,\s*"(verdict|earlier_inputs)"')


class BadJson(ValueError):
    def __init__(self, problem: str, position: int | None = None) -> None:
        super().__init__(problem)
        self.position = position
        """Where the syntax broke. None if more text could not mend it."""


def loads(data: bytes | str) -> Any:
    try:
        text = (data.decode() if isinstance(data, bytes) else data).strip(" \t\r\n")
    except UnicodeDecodeError:
        raise BadJson("it is not UTF-8") from None
    value, end = _parse_at(text, 0)
    if end < len(text):
        raise BadJson("more text follows the JSON value", end)
    return value


def _parse_at(text: str, start: int) -> tuple[Any, int]:
    """Return the value that starts here, and its end. A number with a point is a Decimal."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        if _MANY_DIGITS.search(text, start, end):
            _CAREFUL_DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        where = f"{error.msg.removesuffix(' at')} at {text[error.pos : error.pos + 20]!r}"
        raise BadJson(f"it is not valid JSON: {where}", error.pos) from None
    except RecursionError:
        raise BadJson(_TOO_DEEP) from None
    except BadJson:
        raise
    except (ValueError, ArithmeticError):
        raise BadJson(_TOO_LONG) from None
    openings = text.count("[", start, end) + text.count("{", start, end)
    if openings > MAX_DEPTH and _is_deeper(value, MAX_DEPTH):
        raise BadJson(_TOO_DEEP)
    if _SURROGATE.search(text, start, end):
        try:
            encode(value)
        except UnicodeEncodeError:
            raise BadJson("a string holds half of a surrogate pair") from None
    return value, end


def unequal_places(
    first: Any, second: Any, place: tuple[Any, ...] = ()
) -> Iterator[tuple[tuple[Any, ...], Any, Any]]:
    """Yield the keys and indexes of each innermost place that differs, with its two values."""
    if type(first) is type(second) is dict:
        for key in first | second:
            pair = first.get(key, ABSENT), second.get(key, ABSENT)
            yield from unequal_places(*pair, (*place, key))
    elif {type(first), type(second)} <= {list, tuple} and len(first) == len(second):
        for index, pair in enumerate(zip(first, second, strict=True)):
            yield from unequal_places(*pair, (*place, index))
    # Python takes True for 1.
    elif first != second or (type(first) is bool) != (type(second) is bool):
        yield place, first, second


def _is_deeper(value: Any, levels: int) -> bool:
    parts = value.values() if type(value) is dict else value if type(value) is list else ()
    return not levels or any(_is_deeper(p, levels - 1) for p in parts if type(p) in (dict, list))


def _decimal(text: str) -> Decimal:
    number = Decimal(text)
    if len(text) > MAX_DIGITS + 2 or abs(number.adjusted()) >= MAX_DIGITS:
        raise BadJson(_TOO_LONG)
    return number


def _constant(text: str) -> None:
    raise BadJson(f"{text} is not a JSON number")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise BadJson(f"the key {key[:60]!r} is given twice")
    return mapping


_DECODER = json.JSONDecoder(
    parse_float=_decimal, parse_constant=_constant, object_pairs_hook=_unique
)
_CAREFUL_DECODER = json.JSONDecoder(parse_int=_decimal)


def records(path: Path) -> Iterator[tuple[int, Any]]:
    """Yield each line of JSON Lines, item of an array or sole value, and its line number."""
    with reading(path) as file:
        yield from _Stream(file, shown(path)).records()


class _Stream:
    def __init__(self, file: TextIO, name: str) -> None:
        self._file, self._name = file, name
        self._text, self._position, self._line = "", 0, 1

    def records(self) -> Iterator[tuple[int, Any]]:
        while self._peek():
            if not self._takes("["):
                yield self._record()
            elif not self._takes("]"):
                yield self._record()
                while self._takes(","):
                    yield self._record()
                if not self._takes("]"):
                    raise self._refusal("the array does not go on with `,` or end with `]`")

    def _takes(self, sign: str) -> bool:
        """Pass over this sign if it comes next, and return whether it did."""
        is_next = self._peek() == sign
        self._position += is_next
        return is_next

    def _peek(self) -> str:
        """Return the next character that is not a space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._position)):
            self._advance(len(self._text))
            if not self._read_more():
                return ""
        self._advance(found.start())
        return found[0]

    def _record(self) -> tuple[int, Any]:
        self._peek()
        while True:
            start, line = self._position, self._line
            most = MAX_REPORT_BYTES if _REPORT.match(self._text, start) else MAX_BYTES
            try:
                value, end = _parse_at(self._text, start)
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
            return line, value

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
