"""What rewritten code calls, and the built-in names through which it finds that."""

import builtins
import threading
from fractions import Fraction
from types import CodeType, FunctionType
from typing import Any

from . import arithmetic, stand_ins
from .rewrite import HOOKS, LITERALS, Literals

Codes = dict[FunctionType, tuple[CodeType, CodeType]]
"""For some functions, the code that each was loaded with, and the code to run in its place."""


class Hooks:
    """All that keeps rewritten code exact. An oracle adds the hooks that take notes."""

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

    def asserting(self) -> None:
        """Start an assertion."""

    def figure(self, source: str, value: Any) -> Any:
        """Return one side of a comparison in an assertion."""
        return arithmetic.no_float(value)

    def failed(self, name: str, message: object) -> None:
        raise AssertionError(message)


BUILTINS: dict[str, Any] = {**vars(builtins), HOOKS: None, LITERALS: Literals()}
"""Those of every rewritten module. The hooks are None while no such code is meant to run."""

_ONE_AT_A_TIME = threading.RLock()
_NO_CODES: Codes = {}
_in_place = _NO_CODES


class Running:
    """A context in which rewritten code calls these hooks, and some functions run other code."""

    __slots__ = ("_codes", "_hooks", "_outer")

    def __init__(self, hooks: Hooks, codes: Codes = _NO_CODES) -> None:
        self._hooks, self._codes = hooks, codes

    def __enter__(self) -> None:
        _ONE_AT_A_TIME.acquire()
        self._outer, BUILTINS[HOOKS] = (BUILTINS[HOOKS], _in_place), self._hooks
        if _in_place is not self._codes:
            _put_in_place(self._codes)

    def __exit__(self, *error: object) -> None:
        BUILTINS[HOOKS], codes = self._outer
        # The code stays in place after the outermost call, since the next one is likely the same.
        if BUILTINS[HOOKS]:
            _put_in_place(codes)
        _ONE_AT_A_TIME.release()


def is_running() -> bool:
    """Return whether rewritten code is running."""
    return BUILTINS[HOOKS] is not None


def _put_in_place(codes: Codes) -> None:
    global _in_place
    for function, (loaded, _) in _in_place.items():
        function.__code__ = loaded
    for function, (_, other) in codes.items():
        function.__code__ = other
    _in_place = codes
