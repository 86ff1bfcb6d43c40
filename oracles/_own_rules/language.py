"""The words of the rule language, such as `rounded` and `within`, and a rule's mistakes."""

import sys
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

from .._exact import LARGE, Exact, Operation, shortened
from .._oracle import InvalidInput
from .._rounding import MODES, Rounding, ceil, floor, half_down, half_even, half_up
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


@dataclass(frozen=True, eq=False)
class Within(_Several):
    value: Exact
    margin: Exact
    place: str
    """The file and line of the call."""


@dataclass(frozen=True, eq=False)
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
