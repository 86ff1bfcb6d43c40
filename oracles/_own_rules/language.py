"""The words of the rule language, such as `rounded` and `within`, and the answers they accept."""

import dataclasses
import re
import sys
from collections.abc import Mapping
from datetime import date
from decimal import Context, Decimal
from enum import Enum
from fractions import Fraction
from itertools import repeat
from operator import itemgetter
from typing import Any, NoReturn

from .._exact import ENDLESS_DIGITS, LARGE, Exact, Operation, no_float, shortened
from .._oracle import InvalidInput
from .._rounding import MODES, Rounding, ceil, floor, half_down, half_even, half_up, unrounded
from .arithmetic import is_traced, rational
from .hooks import is_running

ABOVE_AND_BELOW_ZERO: dict[str, tuple[Operation, Operation | None]] = {
    "half-up": (half_up, half_down),
    "half-even": (half_even, half_even),
    "half-down": (half_down, half_up),
    "floor": (floor, None),
    "ceil": (ceil, None),
    "toward-zero": (floor, ceil),
    "away-from-zero": (ceil, floor),
    "toward-minus": (floor, floor),
    "toward-plus": (ceil, ceil),
    "half-toward-plus": (half_up, half_up),
    "half-either": (half_up, half_down),
}
OWN_MODES = (*ABOVE_AND_BELOW_ZERO,)
SIGNED_MODES = OWN_MODES[len(MODES) : -1]
TWO_MEANINGS = {"floor": ("toward-zero", "toward-minus"), "ceil": ("away-from-zero", "toward-plus")}
"""What each of these modes may mean below zero: on the magnitude, and on the number line."""
MOST_DIGITS = 100

_NUMBER = re.compile(r"[-+]?([0-9]{1,100}\.?[0-9]{0,100}|\.[0-9]{1,100})([eE][-+]?[0-9]{1,3})?")
_FRACTION = re.compile(r"-?[0-9]{1,100}/[1-9][0-9]{0,99}")
_ENDLESS = re.compile(rf"-?[0-9]+\.[0-9]{{{ENDLESS_DIGITS}}}…")
_PLAIN = frozenset((int, bool, type(None)))


class OracleMistake(ValueError):
    """The user's rule is itself at fault. The message names the line and the input."""


class Misuse(TypeError):
    """A rule used the language wrongly. The message says what to write instead."""


class _Several:
    """Several right values. They stand in the answer, and nothing can be worked out from them."""

    def _refuse(self, *other: object) -> NoReturn:
        raise Misuse(
            '`within`, `either` and "half-either" give several values, so they must stand in the '
            "answer. Work each figure out first, and put them around it last"
        )

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = __abs__ = _refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __int__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __bool__ = __format__ = __str__ = _refuse
    __hash__ = object.__hash__


@dataclasses.dataclass(frozen=True, eq=False)
class Within(_Several):
    value: Exact
    margin: Exact
    place: str
    """The file and line of the call."""


@dataclasses.dataclass(frozen=True, eq=False)
class Either(_Several):
    options: tuple[Any, ...]


def within(value: Any, abs: Any = 0, rel: Any = 0) -> Any:
    """Accept any number that is at most `abs` from `value`, or at most `rel` times its size."""
    if is_traced(value):
        return value
    number, gap, share = map(_figure, (value, abs, rel))
    if gap < 0 or share < 0:
        raise Misuse("A tolerance cannot be below zero")
    margin, caller = max(gap, share * number, -share * number), sys._getframe(1)
    return Within(number, margin, f"{caller.f_code.co_filename}, line {caller.f_lineno}")


def either(*options: Any) -> Any:
    """Accept any of these answers. The first is the one that reports show."""
    if not options:
        raise Misuse("`either` was given no answer, so none could be right")
    return Either(options) if options[1:] else options[0]


def rounded(value: Any, mode: str, label: str = "", places: int = 0) -> Any:
    """Round to a whole number, or to `places` decimals. The label names the step in a report."""
    value = _figure(value) if type(value) is float else value
    return result_of(rounding_of(label, value, mode, places), places)


def require(condition: object) -> None:
    """Say which inputs have a meaning. The kit tries only those, and solves for them."""
    if not condition:
        raise InvalidInput("a `require` is not met")


def rounding_of(label: str, value: Any, mode: str, places: int) -> Rounding:
    """Return the rounding of a value, counted in units of its last decimal."""
    if not (ways := ABOVE_AND_BELOW_ZERO.get(mode)):
        raise Misuse(f"{mode!r} is not a rounding mode. Use one of {', '.join(OWN_MODES)}")
    if type(value) is Exact or isinstance(value := rational(value), Exact):
        top, bottom = value.top, value.bottom
    elif isinstance(value, int | Fraction) or is_traced(value):
        top, bottom = value, 1
    else:
        raise TypeError(f"`rounded` needs a number, and was given {value!r}")
    if places:
        top, bottom = top * 10 ** max(int(places), 0), bottom * 10 ** max(-int(places), 0)
    if bottom > LARGE and type(top) is int:
        top, bottom = shortened(top, bottom)
    way = ways[0] if top >= 0 else ways[1]
    if not way and type(top) is int and top % bottom:
        raise Misuse(
            f"{mode!r} has two meanings for a negative figure, such as {value}. Write "
            "{!r} or {!r}".format(*TWO_MEANINGS[mode])
        )
    # This runs in every round of a loop, where the usual constructor would double its cost.
    return tuple.__new__(Rounding, (label, top, bottom, mode, (way or ways[0])(top, bottom)))


def result_of(rounding: Rounding, places: int) -> Any:
    """Return what `rounded` gives: a number, or both sides of a half that may go either way."""
    _, top, bottom, mode, result = rounding
    unit = Exact(1, 10 ** int(places)) if places > 0 else 10 ** int(-places)
    if mode == "half-either" and type(top) is int and 2 * (top % bottom) == bottom:
        return either(result * unit, (2 * top // bottom - result) * unit)
    return result * unit if places else result


def _figure(value: Any) -> Exact:
    """Return a number, or its digits as text, as an Exact."""
    # With no oracle running, Python is importing the file in the usual way, and has made floats.
    if isinstance(value, str) or (type(value) is float and not is_running()):
        return Exact(str(value))
    value = rational(value.value if is_traced(value) else value)
    if not isinstance(value, int | Fraction):
        raise TypeError(f"`within` needs numbers, and was given {value!r}")
    return Exact(value)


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
        if abs(pattern.value - rational(near := _near(pattern.value, digits))) <= pattern.margin:
            break
    return int(near) if near == int(near) else near


def nearest(pattern: Any, given: Any) -> Any:
    """Return the right answer that is most like `given`, and equal to it wherever it is right."""
    return _compared(pattern, given)[2]


def agrees(pattern: Any, given: Any) -> bool:
    """Return whether JSON data is right. A number counts by its value, also if it came as text."""
    return not _compared(pattern, given)[0]


def _compared(pattern: Any, given: Any) -> tuple[int, Any, Any]:
    """Return how many places are wrong, by how much in all, and the nearest right answer."""
    kind = type(pattern)
    if kind is type(given) not in (list, dict) and pattern == given:
        return 0, 0, given
    if kind is Either:
        return min((_compared(option, given) for option in pattern.options), key=itemgetter(0, 1))
    if kind is type(given) is dict and pattern.keys() == given.keys():
        wrong, gap, items = _compared([*pattern.values()], [*map(given.get, pattern)])
        return wrong, gap, dict(zip(pattern, items, strict=True))
    if kind is type(given) is list and len(pattern) == len(given):
        parts = list(map(_compared, pattern, given))
        return sum(p[0] for p in parts), sum(p[1] for p in parts), [p[2] for p in parts]
    if kind in (Within, int, Decimal) and (number := number_in(given)) is not None:
        gap = abs(rational(getattr(pattern, "value", pattern)) - rational(number))
        return (1, gap, nominal(pattern)) if gap > getattr(pattern, "margin", 0) else (0, 0, given)
    return 10**9, 0, nominal(pattern)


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


class _Matching:
    """A Within or an Either in an assertion. It equals each value that it accepts."""

    def __init__(self, several: Any) -> None:
        self._pattern = Accepted().pattern(several)

    def __eq__(self, other: object) -> bool:
        return agrees(self._pattern, Accepted().pattern(other))


def comparable(value: Any) -> Any:
    """Return one side of a comparison in an assertion, as it is to be compared."""
    return _Matching(value) if type(value) in (Within, Either) else no_float(value)
