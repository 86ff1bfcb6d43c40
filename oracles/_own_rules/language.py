"""The words of the rule language that round and that rule inputs out, and a rule's mistakes."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, Literal, get_args

from .._exact import LARGE, Exact, shortened
from .._oracle import InvalidInput
from .._rounding import MODES, Rounding, ceil, floor, half_down, half_even, half_up
from .arithmetic import is_traced, rational
from .hooks import is_running
from .tolerance import Misuse, either

SignedMode = Literal[
    "toward-zero", "away-from-zero", "toward-minus", "toward-plus", "half-toward-plus"
]
SIGNED_MODES: tuple[SignedMode, ...] = get_args(SignedMode)
OWN_MODES: tuple[str, ...] = (*MODES, *SIGNED_MODES, "half-either")

_new = tuple.__new__
_Round = Callable[[int, int], int]
_ABOVE_AND_BELOW_ZERO: dict[str, tuple[_Round, _Round | None]] = {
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
TWO_MEANINGS = {"floor": ("toward-zero", "toward-minus"), "ceil": ("away-from-zero", "toward-plus")}
"""What each of these modes may mean below zero: on the magnitude, and on the number line."""


class OracleMistake(ValueError):
    """The user's rule is itself at fault. The message names the line and the input."""


def rounded(value: Any, mode: str, label: str = "", places: int = 0) -> Any:
    """Round to a whole number, or to `places` decimals. The label names the step in a report."""
    if type(value) is float and not is_running():
        # Python is importing the rule's file in the usual way. The oracle will use an exact copy.
        value = Exact(repr(value))
    return result_of(rounding_of(label, value, mode, places), places)


def require(condition: object) -> None:
    """Say which inputs have a meaning. The kit tries only those, and solves for them."""
    if not condition:
        raise InvalidInput("a `require` is not met")


def rounding_of(label: str, value: Any, mode: str, places: int) -> Rounding:
    """Return the rounding of a value, counted in units of its last decimal."""
    if not (ways := _ABOVE_AND_BELOW_ZERO.get(mode)):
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
    return _new(Rounding, (label, top, bottom, mode, (way or ways[0])(top, bottom)))


def result_of(rounding: Rounding, places: int) -> Any:
    """Return what `rounded` gives: a number, or both sides of a half that may go either way."""
    _, top, bottom, mode, result = rounding
    if mode == "half-either" and type(top) is int and 2 * (top % bottom) == bottom:
        return either(*(_in_units(units, places) for units in (result, 2 * top // bottom - result)))
    return _in_units(result, places) if places else result


def _in_units(units: Any, places: int) -> Any:
    return units * (Exact(1, 10 ** int(places)) if places > 0 else 10 ** int(-places))
