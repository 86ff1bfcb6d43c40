"""Exact ratios, each a numerator and a denominator above zero: their rounding and arithmetic.

The five roundings act along the number line: -2.5 goes half up to -2. No result is reduced, since
the solver cannot follow a gcd.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

Mode = Literal["half-up", "half-even", "half-down", "floor", "ceil"]
MODES: tuple[Mode, ...] = get_args(Mode)
Ratio = tuple[int, int]


def half_up(numerator: int, denominator: int) -> int:
    return (2 * numerator + denominator) // (2 * denominator)


def half_even(numerator: int, denominator: int) -> int:
    whole, rest = divmod(2 * numerator + denominator, 2 * denominator)
    return whole if rest else whole - whole % 2


def half_down(numerator: int, denominator: int) -> int:
    return -((denominator - 2 * numerator) // (2 * denominator))


def floor(numerator: int, denominator: int) -> int:
    return numerator // denominator


def ceil(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)


ROUND = dict(zip(MODES, (half_up, half_even, half_down, floor, ceil), strict=True))


class Rounding(NamedTuple):
    """One rounding that an oracle made. The working and the situations are derived from these."""

    label: str
    numerator: int
    denominator: int
    mode: str
    result: int

    def in_words(self, places: int = 0) -> str:
        """Return it as a line of working, where the figure was counted in units of 10^-places."""
        decimals, tens = max(places, 0), 10 ** max(-places, 0)
        figure = unrounded(self.numerator * tens, self.denominator * 10**decimals, decimals)
        return f"{self.label}: {figure} rounds {self.mode} to {fixed(self.result * tens, decimals)}"


def fixed(units: int, places: int) -> str:
    """Write a count of 10^-places, of either sign, with exactly that many decimals."""
    if places == 0:
        return str(units)
    digits = str(units).zfill(places + 1 + (units < 0))
    return f"{digits[:-places]}.{digits[-places:]}"


def unrounded(numerator: int, denominator: int, kept: int = 0) -> str:
    """Write a ratio with enough decimals to show how it rounds to `kept` places."""
    for places in range(60):
        units, rest = divmod(abs(numerator) * 10**places, denominator)
        text = "-" * (numerator < 0) + fixed(units, places)
        if rest == 0:
            return text
        # A run of nines or zeros hides which side of a boundary the value is on.
        if places >= kept + 3 and set(text[kept + 1 - places :]) not in ({"9"}, {"0"}):
            break
    return f"{text}..."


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
