"""Places in an answer where more than one value is right: `within` and `either`."""

import sys
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

from .._exact import Exact
from .arithmetic import is_traced, rational
from .hooks import is_running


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
    number, gap, share = (_number(figure) for figure in (value, abs, rel))
    if gap < 0 or share < 0:
        raise Misuse("A tolerance cannot be below zero")
    caller = sys._getframe(1)
    margin = max(gap, share * number, -share * number)
    return Within(number, margin, f"{caller.f_code.co_filename}, line {caller.f_lineno}")


def either(*options: Any) -> Any:
    """Accept any of these answers. The first is the one that reports show."""
    if not options:
        raise Misuse("`either` was given no answer, so none could be right")
    return Either(options) if options[1:] else options[0]


def _number(value: Any) -> Exact:
    if type(value) is float and not is_running():
        return Exact(repr(value))
    if is_traced(value):
        value = value.value
    if isinstance(value := rational(value), int | Fraction):
        return Exact(value.top, value.bottom) if isinstance(value, Exact) else Exact(value)
    raise TypeError(f"`within` needs numbers, and was given {value!r}")
