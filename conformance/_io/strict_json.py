"""Reads and compares JSON strictly: exact numbers, no repeated keys, and bounds on its cost."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from lastcent.reports._internal import encode

MAX_BYTES = 16 * 2**20
MAX_DIGITS = 100
MAX_DEPTH = 32
ABSENT = object()
"""Stands for the value of a key that only the other side has."""

_MANY_DIGITS = re.compile(rf"(?<![0-9])[0-9]{{{MAX_DIGITS + 1}}}")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_LONG = f"a number has more than {MAX_DIGITS} digits"
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"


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
    value, end = parse_at(text, 0)
    if end < len(text):
        raise BadJson("more text follows the JSON value", end)
    return value


def parse_at(text: str, start: int) -> tuple[Any, int]:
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
