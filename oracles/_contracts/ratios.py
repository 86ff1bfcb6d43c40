"""Arithmetic on exact ratios. None reduces its result: the solver cannot follow a gcd."""

from collections.abc import Iterable

from .._rounding import Ratio, half_up


def added(ratios: list[Ratio]) -> Ratio:
    """Return the sum of one or more ratios."""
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
    """Return the numerators of decimals, once all are over the same power of ten."""
    per = max([bottom for _, bottom in decimals])
    return [top * (per // bottom) for top, bottom in decimals]


def to_places(value: Ratio, places: int) -> Ratio:
    """Return a ratio rounded half up to that many decimals."""
    return half_up(value[0] * 10**places, value[1]), 10**places


def multiplied(ratios: Iterable[Ratio]) -> Ratio:
    numerator = denominator = 1
    for top, bottom in ratios:
        numerator *= top
        denominator *= bottom
    return numerator, denominator


def times(first: Ratio, second: Ratio) -> Ratio:
    return first[0] * second[0], first[1] * second[1]


def over(first: Ratio, second: Ratio) -> Ratio:
    return first[0] * second[1], first[1] * second[0]
