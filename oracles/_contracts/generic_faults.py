"""Faults that any contract can have. Each is mixed into the contract's own oracle."""

from collections.abc import Sequence
from typing import Any, TypeVar

from .._faults import Catalogue
from .._machine import USE_WIDE_INTEGERS, wrapped
from .._oracle import Case, Oracle
from .._rounding import Mode, mirrored
from .._rounding_oracle import Rounder

RowT = TypeVar("RowT")


class RoundedTwice(Rounder[Any]):
    first_scale = 100
    """The first rounding is to this many parts of a unit."""

    def rounded(self, numerator: int, denominator: int, mode: Mode | None = None) -> int:
        parts = mirrored("half-up", self.first_scale * numerator, denominator)
        return super().rounded(parts, self.first_scale, mode)


class DividedInDoubles(Rounder[Any]):
    def rounded(self, numerator: int, denominator: int, mode: Mode | None = None) -> int:
        return super().rounded(*(numerator / denominator).as_integer_ratio(), mode)


class Product64(Rounder[Any]):
    def rounded(self, numerator: int, denominator: int, mode: Mode | None = None) -> int:
        return super().rounded(wrapped(numerator, 64), denominator, mode)


class Answer32(Oracle[Any]):
    def answer(self, case: Case) -> Any:
        return _in_32_bits(super().answer(case))


_BY_ENDING: dict[str, tuple[type[Oracle[Any]], str, str]] = {
    "rounded-twice": (
        RoundedTwice,
        "figures are rounded to two decimals of a cent, and then to a cent",
        "Round once, from the exact value.",
    ),
    "64-bit": (Product64, "a product overflows 64 bits before it is divided", USE_WIDE_INTEGERS),
    "32-bit": (Answer32, "amounts overflow 32 bits", USE_WIDE_INTEGERS),
}


def add_generic(faults: Catalogue, *names: str, description: str = "") -> None:
    """Add generic faults to a catalogue. What follows the first word of a name picks the fault."""
    for name in names:
        mixin, usual_description, mend = _BY_ENDING[name.partition("-")[2]]
        variant = type(mixin.__name__, (mixin, faults.oracle), {})
        faults.add(name, description or usual_description, mend)(variant)


def without_repeats(rows: Sequence[RowT]) -> list[RowT]:
    """Return the rows as a set or a DISTINCT would keep them: equal ones only once."""
    return list({repr(row): row for row in rows}.values())


def _in_32_bits(answer: Any) -> Any:
    if isinstance(answer, dict):
        return {field: _in_32_bits(value) for field, value in answer.items()}
    if isinstance(answer, list):
        return list(map(_in_32_bits, answer))
    return wrapped(answer, 32) if isinstance(answer, int) else answer
