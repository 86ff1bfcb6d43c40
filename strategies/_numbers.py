"""Numbers that trouble money code: every magnitude, machine widths, rounding boundaries."""

from collections.abc import Iterator
from datetime import date
from math import gcd
from operator import sub

from ._draw import Draw

WIDTHS = (2**31, 2**32, 2**53, 2**63, 2**64, 2**24, 10**15, 10**18, 2**7, 2**8, 2**15, 2**16)
"""Where machine integers, floats and fixed-precision decimals run out."""

NUDGES = (0, -1, 1)


def clamp(value: int, low: int, high: int) -> int:
    return low if value < low else high if value > high else value


def magnitude(draw: Draw, low: int, high: int) -> int:
    """A number that is as likely to be short as long."""
    span = high - low
    return draw.integer(low, low + (span >> draw.integer(0, span.bit_length())))


def amount(draw: Draw, low: int, high: int) -> int:
    """A number of any magnitude, often large, round, or beside a width or a limit."""
    kind = draw.integer(0, 19)
    if kind < 11:
        return magnitude(draw, low, high)
    if kind < 14:
        return draw.integer(low, high)
    if kind < 16:
        value = draw.integer(1, 10) * 10 ** draw.integer(0, len(str(high)) - 1)
    elif kind < 17:
        value = 10 ** draw.integer(0, len(str(high)) - 1) + draw.choice(NUDGES)
    elif kind < 19:
        value = draw.choice(WIDTHS) + draw.choice(NUDGES)
    else:
        value = draw.choice((low, high, high, high - 1))
    return value if low <= value <= high else magnitude(draw, low, high)


def long_length(draw: Draw, low: int, high: int) -> int:
    """Mostly the limit; else any length, or one at the edge of a likely page or batch."""
    if draw.chance(55):
        return high
    length = draw.choice((10, 16, 20, 32, 50, 64, 100, 128, 200, 256)) + draw.choice(NUDGES)
    shortest = max(low, high // 8)
    return (
        length if shortest <= length <= high and draw.chance(60) else draw.integer(shortest, high)
    )


def any_day(draw: Draw, last: int) -> int:
    """A day number, often one that ends February or a year for code that turns it into a date."""
    if draw.chance(70):
        return amount(draw, 0, last)
    epoch = draw.choice((1970, 2000, 1900, 2020))
    year = epoch + draw.integer(0, min(last // 365, 400))
    turn = date(year, 3, 1) if draw.chance(60) else date(year, draw.choice((1, 1, 2, 7)), 1)
    return clamp((turn - date(epoch, 1, 1)).days - draw.integer(0, 2), 0, last)


def split(draw: Draw, total: int, count: int) -> list[int]:
    """`count` parts of any size that sum to a total of at least zero."""
    return gaps(sorted([draw.integer(0, total) for _ in range(count - 1)]) + [total])


def gaps(running_sums: list[int]) -> list[int]:
    return list(map(sub, running_sums, [0, *running_sums]))


def convergents(numerator: int, denominator: int) -> Iterator[tuple[int, int]]:
    """Ever closer fractions, from below and above by turns. None with smaller terms is closer."""
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    while denominator:
        whole, rest = divmod(numerator, denominator)
        top, bottom, last_top, last_bottom = (
            whole * top + last_top,
            whole * bottom + last_bottom,
            top,
            bottom,
        )
        yield top, bottom
        numerator, denominator = denominator, rest


class Boundary:
    """Where the rounding of one figure changes: on halves, or on whole numbers."""

    def __init__(self, figure: str, mode: str, closeness: int = 1000) -> None:
        self.closeness = closeness
        self.on_halves = mode.startswith("half")
        where = "a half" if self.on_halves else "a whole number"
        self.situations = (
            f"{figure} exactly on {where}",
            f"{figure} just below {where}",
            f"{figure} just above {where}",
        )

    def met(self, numerator: int, denominator: int) -> str | None:
        """Which situation this unrounded figure meets. "Just" is within 1 / closeness."""
        if not numerator:
            return None
        period = 2 * denominator
        past = (2 * numerator + (denominator if self.on_halves else 0)) % period
        if past * self.closeness <= period:
            return self.situations[2 if past else 0]
        return self.situations[1] if (period - past) * self.closeness <= period else None

    def aims_at_halves(self, draw: Draw) -> bool:
        """Mostly this mode's boundary; sometimes the other, where the wrong mode shows."""
        return self.on_halves != draw.chance(15)

    def solve(self, draw: Draw, numerator: int, denominator: int, low: int, high: int) -> int:
        """An x in range that puts x * numerator / denominator on or next to a boundary."""
        on_half = self.aims_at_halves(draw)
        common = gcd(numerator, denominator)
        step, period = numerator // common, denominator // common
        if period <= high - low + 1:
            residue = (period // 2 if on_half else 0) + draw.choice(NUDGES)
            first = low + (residue * pow(step, -1, period) - low) % period
            repeats = (high - first) // period
            return first + period * amount(draw, 0, repeats) if repeats else first
        # Not every residue is in reach, and continued fractions give the nearest that are.
        nearest = []
        for top, bottom in convergents(step * 2 if on_half else step, period):
            if bottom > high:
                break
            if bottom >= low and (top % 2 or not on_half):
                nearest.append(bottom)
        return draw.choice(nearest[-2:]) if nearest else draw.integer(low, high)
