"""Faults of arithmetic that several contracts share. Each contract gives them names of its own."""

from typing import Any

from .._faults import Catalogue
from .._machine import USE_WIDE_INTEGERS, wrapped
from .._oracle import Case, Oracle
from .._rounding import Mode, mirrored
from .._rounding_oracle import RoundingOracle, Roundings


class RoundedTwice(RoundingOracle[Any]):
    def round(
        self,
        roundings: Roundings,
        label: str,
        numerator: int,
        denominator: int,
        mode: Mode | None = None,
    ) -> int:
        hundredths = mirrored("half-up", 100 * numerator, denominator)
        return super().round(roundings, label, hundredths, 100, mode)


class Product64(RoundingOracle[Any]):
    def round(
        self,
        roundings: Roundings,
        label: str,
        numerator: int,
        denominator: int,
        mode: Mode | None = None,
    ) -> int:
        return super().round(roundings, label, wrapped(numerator, 64), denominator, mode)


class Answer32(Oracle[Any]):
    def answer(self, case: Case) -> Any:
        return _in_32_bits(super().answer(case))


_SHARED: dict[str, tuple[type[Oracle[Any]], str, str]] = {
    "rounded-twice": (
        RoundedTwice,
        "figures are rounded to two decimals of a cent, and then to a cent",
        "Round once, from the exact value.",
    ),
    "64-bit": (Product64, "a product overflows 64 bits before it is divided", USE_WIDE_INTEGERS),
    "32-bit": (Answer32, "amounts overflow 32 bits", USE_WIDE_INTEGERS),
}


def share(faults: Catalogue, prefix: str, *names: str) -> None:
    for name in names:
        mixin, description, advice = _SHARED[name]
        variant = type(mixin.__name__, (mixin, faults.oracle), {})
        faults.add(f"{prefix}-{name}", description, advice)(variant)


def _in_32_bits(answer: Any) -> Any:
    if isinstance(answer, dict):
        return {field: _in_32_bits(value) for field, value in answer.items()}
    if isinstance(answer, list):
        return list(map(_in_32_bits, answer))
    return wrapped(answer, 32) if isinstance(answer, int) else answer
