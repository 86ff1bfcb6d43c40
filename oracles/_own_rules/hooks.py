"""What rewritten code calls, and the built-in names through which it finds that."""

import builtins
import threading
from decimal import Decimal
from fractions import Fraction
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from .._exact import Exact
from . import arithmetic, stand_ins
from .rewrite import HOOKS

Codes = dict[FunctionType, tuple[CodeType, CodeType]]
"""For some functions, the code that each was loaded with, and the code to run in its place."""


class Hooks:
    """All that keeps rewritten code exact. An oracle adds the hooks that take notes."""

    literal = staticmethod(cache(lambda digits: Exact(Decimal(digits))))
    callee = staticmethod(stand_ins.callee)
    divide = staticmethod(arithmetic.divide)
    power = staticmethod(arithmetic.power)
    modulo = staticmethod(arithmetic.modulo)
    formatted = staticmethod(arithmetic.formatted)
    no_float = staticmethod(arithmetic.no_float)

    def calculate(self, operation: str, left: Any, right: Any) -> Any:
        return arithmetic.OPERATORS[operation](left, right)

    def digits(self, value: Any) -> Any:
        """Return what `str(value)` stands for, as the argument of Decimal or Fraction."""
        is_number = isinstance(value, Fraction) or arithmetic.is_traced(value)
        return value if is_number else str(arithmetic.no_float(value))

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
        return arithmetic.no_float(value)

    def failed(self, name: str, message: object) -> None:
        raise AssertionError(message)


_IDLE = Hooks()
BUILTINS: dict[str, Any] = {**vars(builtins), HOOKS: _IDLE}
"""Those of every rewritten module."""

_ONE_AT_A_TIME = threading.RLock()
_IN_PLACE: list[Codes] = [{}]


class Running:
    """A context in which rewritten code calls these hooks, and some functions have other code."""

    def __init__(self, hooks: Hooks, codes: Codes) -> None:
        self._state = hooks, codes

    def __enter__(self) -> None:
        _ONE_AT_A_TIME.acquire()
        self._swap()

    def __exit__(self, *error: object) -> None:
        self._swap()
        _ONE_AT_A_TIME.release()

    def _swap(self) -> None:
        (hooks, codes), self._state = self._state, (BUILTINS[HOOKS], _IN_PLACE[0])
        for function, (loaded, _) in _IN_PLACE[0].items():
            function.__code__ = loaded
        for function, (_, other) in codes.items():
            function.__code__ = other
        BUILTINS[HOOKS], _IN_PLACE[0] = hooks, codes


def is_running() -> bool:
    """Return whether rewritten code is running."""
    return BUILTINS[HOOKS] is not _IDLE
