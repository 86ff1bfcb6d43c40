"""What rewritten code calls: the hooks, and stand-ins for functions that are not rewritten.

A function of the standard library that would make or hide a float has an exact stand-in. A
library's function is handed numbers that stay exact, and that refuse a float.
"""

import builtins
import json
import math
import operator
import threading
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import starmap
from types import BuiltinMethodType, CodeType, FunctionType, MethodType
from typing import Any

from .._exact import Exact, ExactDecimal, ExactFraction, Inexact, Operation, as_decimal, no_float
from . import arithmetic
from .arithmetic import divide, formatted, is_traced, power, rational
from .ownership import PRIVATE_PREFIX, is_trusted
from .rewrite import HOOKS

Codes = Sequence[tuple[FunctionType, CodeType, CodeType]]
"""For some functions, the code that each was loaded with, and the code to run in its place."""

_MOST_SWAPPED = 1000
_DEEPEST_SWAPPED = 3
_ONE_IN_A_BILLION = Exact(1, 10**9)
_CACHED = type(cache(abs))
_EPOCH, _SECOND = datetime.fromtimestamp(0, UTC), timedelta(seconds=1)
_TIME_UNITS = ("days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks")


def callee(function: Any) -> Any:
    """Return what to call in place of `function`, which is most often the function itself."""
    if id(function) in STAND_INS:
        return STAND_INS[id(function)]
    if (kind := type(function)) is BuiltinMethodType:
        if function.__name__ not in _METHODS:
            return function
        (kind, method), owner = _METHODS[function.__name__], function.__self__
        return partial(method, owner) if isinstance(owner, kind) else function
    plain = function.__func__ if kind is MethodType else function
    plain = plain.__wrapped__ if type(plain) is _CACHED else plain
    if type(plain) is not FunctionType or HOOKS in getattr(plain, "__builtins__", ()):
        return function
    is_exact = is_trusted(plain.__code__.co_filename) and plain.__module__ != "statistics"
    return function if is_exact else partial(_call_library, function)


class Hooks:
    """All that keeps rewritten code exact. An oracle adds the hooks that take notes."""

    codes: Codes = ()

    literal = staticmethod(cache(lambda digits: Exact(Decimal(digits))))
    callee = staticmethod(callee)
    divide = staticmethod(divide)
    power = staticmethod(power)
    modulo = staticmethod(arithmetic.modulo)
    formatted = staticmethod(formatted)
    no_float = staticmethod(no_float)
    calculate = staticmethod(arithmetic.calculate)

    def digits(self, value: Any) -> Any:
        """Return what `str(value)` stands for, as the argument of Decimal or Fraction."""
        is_number = isinstance(value, Fraction) or is_traced(value)
        return value if is_number else str(no_float(value))

    def quantizable(self, value: Any) -> Any:
        """Return a value that has `quantize`. A target's answer may be an int, or numeric text."""
        return Exact(value) if type(value) in (int, arithmetic.NumericText) else value

    def unhashed(self, items: Any) -> Any:
        """Return what to search by value. Numeric text has the hash of its text alone."""
        return [*items] if isinstance(items, set | frozenset | dict) else items

    def asserting(self) -> None:
        """Start an assertion."""

    def figure(self, source: str, value: Any) -> Any:
        """Return one side of a comparison in an assertion."""
        return no_float(value)

    def failed(self, name: str, message: object) -> None:
        raise AssertionError(message)


_IDLE = Hooks()
BUILTINS: dict[str, Any] = {**vars(builtins), HOOKS: _IDLE}
"""Those of every rewritten module."""

ONE_AT_A_TIME = threading.RLock()


def switch_to(hooks: Hooks) -> Hooks:
    """Put these hooks and their codes in force, and return the hooks that were."""
    outer: Hooks = BUILTINS[HOOKS]
    for function, loaded, _ in outer.codes:
        function.__code__ = loaded
    for function, _, other in hooks.codes:
        function.__code__ = other
    BUILTINS[HOOKS] = hooks
    return outer


@contextmanager
def plain_hooks() -> Iterator[None]:
    """Run rewritten code with no notes and no fault, whatever oracle is running."""
    with ONE_AT_A_TIME:
        outer = switch_to(Hooks())
        try:
            yield
        finally:
            switch_to(outer)


def is_running() -> bool:
    """Return whether rewritten code is running."""
    return BUILTINS[HOOKS] is not _IDLE


class _Guarded(Exact):
    """A number in a library's hands. While it is whole, it passes for an int."""

    __slots__ = ()
    __class__ = property(lambda self: int if self.is_integer() else _Guarded)

    def __floordiv__(self, other: Any) -> Any:
        return _swapped(Exact.__floordiv__(self, other), _guarded)

    def __str__(self) -> str:
        return str(_unguarded(self))

    def __format__(self, form: str) -> str:
        return formatted(_unguarded(self), form)


def _guarded(value: Any) -> Any:
    return _Guarded(value) if type(value) in (int, Fraction) else value


def _unguarded(value: Any) -> Any:
    if type(value) is not _Guarded:
        return value
    return value.numerator if value.is_integer() else Exact(value)


def _swapped(value: Any, swap: Operation, depth: int = _DEEPEST_SWAPPED) -> Any:
    """Swap the numbers in a value. A list or dict changes in place, as the callee may change it."""
    if type(value) not in (list, tuple, dict) or not depth or len(value) > _MOST_SWAPPED:
        return swap(value)
    if type(value) is tuple:
        return tuple(_swapped(item, swap, depth - 1) for item in value)
    for key in range(len(value)) if type(value) is list else value:
        value[key] = _swapped(value[key], swap, depth - 1)
    return value


def _call_library(function: Operation, /, *arguments: Any, **keywords: Any) -> Any:
    owner = getattr(function, "__self__", None)
    # What a user's class inherits, as from pydantic, keeps its fields and does no arithmetic.
    is_librarys = not type(owner).__module__.startswith(PRIVATE_PREFIX)
    handed = [[*arguments], keywords, is_librarys and getattr(owner, "__dict__", None)]
    try:
        guarded, named, _ = (_swapped(part, _guarded) for part in handed)
        try:
            return _swapped(function(*guarded, **named), _unguarded)
        finally:
            for part in handed:
                _swapped(part, _unguarded)
    except Exception:
        # Some code in C, such as timedelta's, takes nothing but a true int.
        return function(*arguments, **keywords)


def _refusing_floats(function: Operation) -> Operation:
    return lambda *values, **keywords: function(*map(no_float, values), **keywords)


def _of_callee(function: Operation) -> Operation:
    return lambda *given, **keywords: function(*map(callee, given[:1]), *given[1:], **keywords)


def _decimal(value: Any = "0", context: Any = None) -> Any:
    if is_traced(no_float(value)):
        return value
    if not isinstance(value, Fraction):
        return Decimal(value, context)
    exact = ExactDecimal(value)
    places = exact.places()
    return as_decimal(exact) if places is not None and places < 100 else exact


def _fraction(top: Any = 0, bottom: Any = None) -> Any:
    value = no_float(top) if bottom is None else divide(rational(top), rational(bottom))
    return value if is_traced(value) else ExactFraction(value)


def _float(value: Any = "0") -> Any:
    if isinstance(value, str):
        return Exact(Decimal(value)) if math.isfinite(float(value)) else float(value)
    if isinstance(value, float):
        return no_float(value)
    raise Inexact("`float` makes a number inexact. Leave it out: `/` is exact without it")


def _round(number: Any, ndigits: int | None = None) -> Any:
    if ndigits is not None and is_traced(number):
        return round(number * Exact(10) ** ndigits) / Exact(10) ** ndigits
    return round(no_float(number), ndigits)


def _timedelta(*amounts: Any, **named: Any) -> timedelta:
    named |= dict(zip(_TIME_UNITS, amounts, strict=False))
    if all(type(amount) is int for amount in named.values()):
        return timedelta(**named)
    parts = (timedelta(**{unit: 1}) // timedelta.resolution * named[unit] for unit in named)
    return timedelta(microseconds=int(round(no_float(sum(parts)))))


def _is_close(a: Any, b: Any, rel_tol: Any = _ONE_IN_A_BILLION, abs_tol: Any = 0) -> Any:
    return abs(rational(a) - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)


_METHODS: dict[str, tuple[Any, Operation]] = {
    "format": (str, arithmetic.Formatter().format),
    "total_seconds": (timedelta, lambda span: divide(span, _SECOND)),
    "timestamp": (datetime, lambda at: divide(at.astimezone(UTC) - _EPOCH, _SECOND)),
    "is_integer": (float, no_float),
    "as_integer_ratio": (float, no_float),
}
_HIDING_FLOATS = (int, str, repr, math.floor, math.ceil, math.trunc)
_TAKING_FUNCTIONS = (map, partial, reduce, starmap, defaultdict)
_READING_DIGITS = (json.load, json.loads, tomllib.load, tomllib.loads)
_STAND_INS: dict[Any, Operation] = {
    **{function: _refusing_floats(function) for function in _HIDING_FLOATS},
    **{function: _of_callee(function) for function in _TAKING_FUNCTIONS},
    **{function: partial(function, parse_float=_float) for function in _READING_DIGITS},
    Decimal: _decimal,
    Fraction: _fraction,
    float: _float,
    round: _round,
    format: formatted,
    timedelta: _timedelta,
    pow: lambda base, exp, mod=None: power(base, exp) if mod is None else pow(base, exp, mod),
    operator.truediv: divide,
    operator.pow: power,
    math.pow: power,
    math.sqrt: lambda number: power(number, Exact(1, 2)),
    math.fsum: lambda numbers: sum(map(rational, numbers)),
    math.fabs: abs,
    math.fmod: lambda a, b: rational(a) - b * int(divide(a, b)),
    math.copysign: lambda size, sign: abs(size) * (-1 if sign < 0 else 1),
    math.isclose: _is_close,
}
STAND_INS = {id(function): stand_in for function, stand_in in _STAND_INS.items()}
"""By identity, since not all that can be called can be hashed."""
