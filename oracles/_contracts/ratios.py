"""Exact ratios as the commerce contracts use them: how they travel, and how they add up."""

from typing import Annotated

from msgspec import Meta

from .._rounding import Ratio

UnsignedText = Annotated[
    str, Meta(pattern=r"^[0-9]{1,50}(\.[0-9]{1,50})?(?![\s\S])", examples=["19.5"])
]
Percent = Annotated[UnsignedText, Meta(extra={"kind": "percent"})]


def added(ratios: list[Ratio]) -> Ratio:
    """The sum. It is not reduced, since the solver cannot follow a greatest common divisor."""
    total, per = ratios[0]
    for top, bottom in ratios[1:]:
        if bottom == per:
            total += top
        elif per % bottom == 0:
            total += top * (per // bottom)
        elif bottom % per == 0:
            total, per = total * (bottom // per) + top, bottom
        else:
            total, per = total * bottom + top * per, per * bottom
    return total, per


def on_one_scale(decimals: list[Ratio]) -> list[int]:
    """The numerators of ratios over powers of ten, once all are over the greatest of those."""
    per = max([bottom for _, bottom in decimals])
    return [top * (per // bottom) for top, bottom in decimals]


def times(first: Ratio, second: Ratio) -> Ratio:
    return first[0] * second[0], first[1] * second[1]


def over(first: Ratio, second: Ratio) -> Ratio:
    return first[0] * second[1], first[1] * second[0]
