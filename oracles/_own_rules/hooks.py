"""What rewritten code calls, and the built-in names through which it finds that."""

import builtins
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from .._exact import Exact
from . import arithmetic, stand_ins
from .rewrite import HOOKS

Codes = Sequence[tuple[FunctionType, CodeType, CodeType]]
"""For some functions, the code that each was loaded with, and the code to run in its place."""


class Hooks:
    """All that keeps rewritten code exact. An oracle adds the hooks that take notes."""

    codes: Codes = ()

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
