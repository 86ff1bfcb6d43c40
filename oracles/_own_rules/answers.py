"""What a rule's function returned, as the answers that are right, and as JSON data."""

import dataclasses
import re
from collections.abc import Mapping
from datetime import date
from decimal import Context, Decimal
from enum import Enum
from fractions import Fraction
from itertools import repeat
from typing import Any

from .._exact import ENDLESS_DIGITS, Exact
from .._rounding import unrounded
from .arithmetic import is_traced, rational
from .language import Either, Misuse, Within

MOST_DIGITS = 100

_NUMBER = re.compile(r"[-+]?([0-9]{1,100}\.?[0-9]{0,100}|\.[0-9]{1,100})([eE][-+]?[0-9]{1,3})?")
_FRACTION = re.compile(r"-?[0-9]{1,100}/[1-9][0-9]{0,99}")
_ENDLESS = re.compile(rf"-?[0-9]+\.[0-9]{{{ENDLESS_DIGITS}}}…")
_PLAIN = frozenset((int, bool, type(None)))


class Accepted(list[Within | Either]):
    """Turns a returned value into a pattern: JSON data that may hold Within and Either.

    It lists each of those that it has met. While it is empty, one answer alone is right.
    """

    def pattern(self, value: Any, place: str = "The answer") -> Any:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if isinstance(value, list | tuple):
            if _PLAIN.issuperset(map(type, value)):
                return [*value]
            return list(map(self.pattern, value, repeat(place)))
        if kind is dict or isinstance(value, Mapping):
            return {
                key if type(key) is str else _key(key, place): (
                    item if type(item) is int else self.pattern(item, f"The answer's {key}")
                )
                for key, item in value.items()
            }
        if isinstance(value, Enum):
            return self.pattern(value.value, place)
        if isinstance(value, str):
            if "…" in value and (found := _ENDLESS.search(value)):
                raise Misuse(f"{place} holds {found[0]} as text. Give its decimals, as in '.2f'")
            return str(value)
        if isinstance(number := rational(value), Exact):
            return _number(number, place, value)
        if kind is Either:
            self.append(Either(tuple(self.pattern(option, place) for option in value.options)))
            return self[-1]
        if kind is Within:
            if not value.margin:
                return _number(value.value, place)
            self.append(value)
            return value
        if isinstance(value, date):
            return value.isoformat()
        if dataclasses.is_dataclass(value):
            names = (field.name for field in dataclasses.fields(value))
            return self.pattern({name: getattr(value, name) for name in names}, place)
        if isinstance(value, int) or is_traced(value):
            return int(value)
        raise Misuse(
            f"{place} cannot be sent as JSON ({type(value).__name__}). Return numbers, text, "
            "dates, booleans or None, alone or in lists, dicts and dataclasses"
        )


def _key(key: Any, place: str) -> str:
    if not isinstance(text := key.value if isinstance(key, Enum) else key, str):
        raise Misuse(f"{place} cannot be sent as JSON: the key {key!r} is not text")
    return str(text)


def _number(value: Exact, place: str, written: Any = None) -> int | Decimal:
    top, bottom = value.as_integer_ratio()
    if bottom == 1:
        return top
    places = value.places()
    if places is None or len(str(abs(top) // bottom)) + places > MOST_DIGITS:
        problem = "never end" if places is None else f"are over {MOST_DIGITS}"
        raise Misuse(
            f"{place} holds {_near(value, 20)}..., whose digits {problem}. "
            "Round it with `rounded`, or give it a tolerance with `within`"
        )
    if type(written) is Decimal and len(str(written)) <= MOST_DIGITS:
        return written
    return Decimal(f"{top * 10**places // bottom}e-{places}")


def _near(value: Exact, digits: int) -> Decimal:
    return Context(prec=digits).divide(value.top, value.bottom)


def nominal(pattern: Any) -> Any:
    """Return one right answer as JSON data: the middle of a Within, the first of an Either."""
    if type(pattern) is list:
        return list(map(nominal, pattern))
    if type(pattern) is dict:
        return {key: nominal(item) for key, item in pattern.items()}
    if type(pattern) is Either:
        return nominal(pattern.options[0])
    if type(pattern) is not Within:
        return pattern
    for digits in (20, 40, MOST_DIGITS // 2):
        if agrees(pattern, near := _near(pattern.value, digits)):
            break
    return int(near) if near == int(near) else near


def nearest(pattern: Any, given: Any) -> Any:
    """Return the right answer that is most like `given`, and equal to it wherever it is right."""
    if type(pattern) is Either:
        return nearest(min(pattern.options, key=lambda option: _distance(option, given)), given)
    if keys := _shared_keys(pattern, given):
        parts = {key: nearest(pattern[key], given[key]) for key in keys}
        return parts if type(pattern) is dict else [*parts.values()]
    return given if agrees(pattern, given) else nominal(pattern)


def agrees(pattern: Any, given: Any) -> bool:
    """Return whether JSON data is right. A number counts by its value, also if it came as text."""
    if type(pattern) is type(given) and type(given) not in (list, dict):
        return bool(pattern == given)
    return not _distance(pattern, given)[0]


def _distance(pattern: Any, given: Any) -> tuple[int, Any]:
    """Return how many places are wrong, and by how much in all where they are numbers."""
    if type(pattern) is Either:
        return min(_distance(option, given) for option in pattern.options)
    if (keys := _shared_keys(pattern, given)) is not None:
        gaps = [_distance(pattern[key], given[key]) for key in keys]
        return sum(count for count, _ in gaps), sum(size for _, size in gaps)
    if type(pattern) in (Within, int, Decimal) and (number := number_in(given)) is not None:
        gap = abs(rational(getattr(pattern, "value", pattern)) - rational(number))
        return (1, gap) if gap > getattr(pattern, "margin", 0) else (0, 0)
    is_same = type(pattern) is type(given) not in (list, dict) and pattern == given
    return (0 if is_same else 10**9), 0


def _shared_keys(pattern: Any, given: Any) -> Any:
    """Return the places of two lists or the keys of two dicts, or None if they are not alike."""
    if type(pattern) is type(given) is list and len(pattern) == len(given):
        return range(len(given))
    is_alike = type(pattern) is type(given) is dict and pattern.keys() == given.keys()
    return pattern.keys() if is_alike else None


def number_in(given: Any) -> Any:
    """Return the value of a JSON number or of numeric text, or None for anything else."""
    if type(given) is str and _FRACTION.fullmatch(given):
        return Fraction(given)
    if type(given) is str and _NUMBER.fullmatch(given):
        return Decimal(given)
    return given if type(given) in (int, Decimal) else None


def in_words(value: Any) -> str:
    """Return a value for a reader: a number by its digits, and a long fraction cut short."""
    if type(value) is Within:
        return f"any number within {_near(value.margin, 6):f} of {in_words(value.value)}"
    if type(value) is Either:
        return " or ".join(map(in_words, value.options))
    if isinstance(value, Exact):
        return unrounded(value.top, value.bottom, 9)
    return repr(value) if isinstance(value, str) else str(value)
