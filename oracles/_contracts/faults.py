"""How a built-in contract lists its known faults, and the faults that any contract can have.

A contract's faults are the members of one subclass of its oracle. Most are a method that replaces
one step. The member's name, with hyphens, is the fault's name, and its docstring describes it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from types import CellType, FunctionType
from typing import Any

from .._machine import USE_WIDE_INTEGERS, wrapped
from .._oracle import Case, Fault, Oracle
from .._rounding import Mode
from .base import BuiltIn


def replaces(step: str, mend: str, **optional: Any) -> Callable[[Callable[..., Any]], Fault]:
    """Return a decorator that makes a fault of a method, which runs in place of the named one."""

    def fault(method: Callable[..., Any]) -> Fault:
        mixin, code = type(method.__name__, (), {"__doc__": method.__doc__}), method.__code__
        # `super()` must go on from the mixin, so that two faults in one step both take effect.
        cells = tuple(CellType(mixin) for _ in code.co_freevars)
        rebound = FunctionType(code, method.__globals__, step, method.__defaults__, cells)
        setattr(mixin, step, rebound)
        return overrides(mixin, mend, **optional)

    return fault


def overrides(mixin: type[Any], mend: str, **optional: Any) -> Fault:
    """Return the fault of a class, which may replace several steps. `catalogue` names it."""
    sentence = (mixin.__doc__ or "").removesuffix(".")
    return Fault("", sentence[:1].lower() + sentence[1:], mend, mixin, **optional)


def catalogue(faults: type[Oracle[Any]]) -> list[Fault]:
    """Return the faults among the members of a class, each as a subclass of that class."""
    return [
        replace(fault, name=name.replace("_", "-"), variant=type(name, (fault.variant, faults), {}))
        for name, fault in vars(faults).items()
        if isinstance(fault, Fault)
    ]


class GenericFaults(BuiltIn[Any, Any, Any]):
    @replaces("rounded", "Round once, from the exact value.")
    def rounded_twice(self, numerator: int, denominator: int, mode: Mode | None = None) -> int:
        """Figures are rounded to two decimals of a cent, and then to a cent."""
        hundredths = BuiltIn.rounded(self, 100 * numerator, denominator, "half-up")
        return super().rounded(hundredths, 100, mode)

    @replaces("rounded", USE_WIDE_INTEGERS)
    def product_64_bit(self, numerator: int, denominator: int, mode: Mode | None = None) -> int:
        """A product overflows 64 bits before it is divided."""
        return super().rounded(wrapped(numerator, 64), denominator, mode)

    @replaces("answer", USE_WIDE_INTEGERS)
    def answer_32_bit(self, case: Case) -> Any:
        """Amounts overflow 32 bits."""
        return in_32_bits(super().answer(case))


def in_32_bits(answer: Any) -> Any:
    if isinstance(answer, dict):
        return {field: in_32_bits(value) for field, value in answer.items()}
    if isinstance(answer, list):
        return list(map(in_32_bits, answer))
    return wrapped(answer, 32) if isinstance(answer, int) else answer


def without_repeats(rows: Sequence[Any]) -> list[Any]:
    """Return the rows as a set or a DISTINCT would keep them: equal ones only once."""
    return list({repr(row): row for row in rows}.values())
