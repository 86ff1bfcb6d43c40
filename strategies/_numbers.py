"""Numbers that trouble money code: every magnitude, machine widths, rounding boundaries."""

from datetime import date
from operator import sub

from ._draw import Draw

WIDTHS = (2**31, 2**32, 2**53, 2**63, 2**64, 2**24, 10**15, 10**18, 2**7, 2**8, 2**15, 2**16)
"""Where machine integers, floats and fixed-precision decimals run out."""

NUDGES = (0, -1, 1)


def clamp(value: int, low: int, high: int) -> int:
    return low if value < low else high if value > high else value


def magnitude(draw: Draw, low: int, high: int) -> int:
    """Return a number that is as likely to be short as long."""
    span = high - low
    return draw.integer(low, low + (span >> draw.integer(0, span.bit_length())))


def amount(draw: Draw, low: int, high: int) -> int:
    """Return a number of any magnitude, often large, round, or beside a width or a limit."""
    kind = draw.integer(0, 21 if draw.hints.numbers else 19)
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
    elif kind < 20:
        value = draw.choice((low, high, high, high - 1))
    else:
        value = hinted(draw, low, high)
    return value if low <= value <= high else magnitude(draw, low, high)


def hinted(draw: Draw, low: int, high: int, places: int = 0) -> int:
    """Return one of the target's own numbers or its neighbour, if any is in range."""
    numbers = draw.hints.within(low, high, places)
    if not numbers:
        return magnitude(draw, low, high)
    return clamp(draw.choice(numbers) + draw.choice((0, 0, 0, 0, 1, -1)), low, high)


def long_length(draw: Draw, low: int, high: int) -> int:
    """Return mostly the limit; else any length, or one at the edge of a likely page or batch."""
    if draw.hints.within(max(low, 9), high) and draw.chance(40):
        return clamp(hinted(draw, max(low, 9), high) + draw.integer(0, 1), low, high)
    if draw.chance(55):
        return high
    length = draw.choice((10, 16, 20, 32, 50, 64, 100, 128, 200, 256)) + draw.choice(NUDGES)
    shortest = max(low, high // 8)
    is_page = shortest <= length <= high and draw.chance(60)
    return length if is_page else draw.integer(shortest, high)


def any_day(draw: Draw, last: int) -> int:
    """Return a day number, often one that ends February or a year when read as a date."""
    if draw.chance(70):
        return amount(draw, 0, last)
    epoch = draw.choice((1970, 2000, 1900, 2020))
    year = epoch + draw.integer(0, min(last // 365, 400))
    turn = date(year, 3, 1) if draw.chance(60) else date(year, draw.choice((1, 1, 2, 7)), 1)
    return clamp((turn - date(epoch, 1, 1)).days - draw.integer(0, 2), 0, last)


def split(draw: Draw, total: int, count: int) -> list[int]:
    """Return `count` parts of any size that sum to a total of at least zero."""
    return gaps(sorted([draw.integer(0, total) for _ in range(count - 1)]) + [total])


def gaps(running_sums: list[int]) -> list[int]:
    return list(map(sub, running_sums, [0, *running_sums]))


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
        side = boundary_side(numerator, denominator, self.on_halves, self.closeness)
        return None if side is None else self.situations[side]


def boundary_side(numerator: int, denominator: int, on_halves: bool, closeness: int) -> int | None:
    """Return 0 on a boundary, 1 or 2 within 1 / closeness below or above one, and else None."""
    if not numerator:
        return None
    period = 2 * denominator
    past = (2 * numerator + (denominator if on_halves else 0)) % period
    if past * closeness <= period:
        return 2 if past else 0
    return 1 if (period - past) * closeness <= period else None
