"""Whole numbers and decimals: every magnitude, round figures, repeats, parts of a whole."""

from collections.abc import Iterator
from typing import Any

from lastcent.oracles._internal import Number, ratio, written

from .._draw import Draw
from .._numbers import NUDGES, amount, clamp, hinted, magnitude, split
from .._tracing import Traced
from .base import CORNER, EVERYDAY, LARGE, SCALED, TINY, Axis, DrawContext, Knob, Path, Source
from .products import almost_round, cancelling

_FEW_VALUES = 32
_RATIOS = ((1, 1), (1, 1), (1, 1), (2, 1), (1, 2), (1, 3), (3, 1), (10, 1), (1, 10), (1, 100))
_DIVISORS = ((2,), (6, 4, 2), (14, 12, 10, 3, 2), (200, 20, 8, 7, 2))


class Integers(Source):
    def __init__(self, kind: Number) -> None:
        self.low, self.high, self.write = kind.low, kind.high, kind.write

    def one(self, context: DrawContext) -> Any:
        number = signed(context, self.low, self.high)
        context.numbers.append(abs(number))
        return number

    def many(self, context: DrawContext, count: int) -> list[Any]:
        return column(context, count, self.low, self.high)

    def tiny(self, most: int) -> list[Any]:
        return nearest_zero(self.low, self.high, min(most, 13))

    def axis(self, draw: Draw, value: Any) -> Axis:
        return Axis(value, self.low, self.high, int, Traced)


class Decimals(Source):
    """Decimal text, with every number of decimals, and with trailing zeros or without."""

    def __init__(self, kind: Number) -> None:
        self.finest = kind.places
        steps = {places: 10 ** (kind.places - places) for places in range(kind.places + 1)}
        grids = {at: (-(-kind.low // step), kind.high // step) for at, step in steps.items()}
        self.grids = {places: (low, high) for places, (low, high) in grids.items() if low <= high}
        """For each number of decimals, the bounds as counts of the last one."""
        coarsest = min(self.grids)
        self.likely = [*self.grids, coarsest, clamp(2, coarsest, self.finest), self.finest]

    def one(self, context: DrawContext) -> Any:
        if context.hinted and context.draw.chance(context.hinted):
            text = written(hinted(context.draw, *self.grids[self.finest], self.finest), self.finest)
            return text.rstrip("0").rstrip(".") if self.finest and context.draw.chance(70) else text
        places = self._places(context)
        return self._spelt(context.draw, signed(context, *self.grids[places], places), places)

    def many(self, context: DrawContext, count: int) -> list[Any]:
        draw = context.draw
        if count < 6 and draw.chance(50):
            return super().many(context, count)
        if count > 2 and draw.chance(8) and (factors := self._factors(draw, count)):
            return factors
        places = self._places(context)
        counts = column(context, count, *self.grids[places], places)
        if count < 12:
            return [self._spelt(draw, units, places) for units in counts]
        return [written(units, places) for units in counts]

    def _places(self, context: DrawContext) -> int:
        if context.size == TINY:
            return min(self.finest, self.likely[0] + context.draw.integer(0, 1))
        finest = context.size == LARGE and context.draw.chance(70)
        return self.finest if finest else context.draw.choice(self.likely)

    def _spelt(self, draw: Draw, units: int, places: int) -> str:
        zeros = draw.integer(0, self.finest - places) if draw.chance(15) else 0
        return written(units * 10**zeros, places + zeros)

    def _factors(self, draw: Draw, count: int) -> list[str] | None:
        """Return factors, or percentages to compound, whose product outruns any fixed precision."""
        places, (low, high) = self.finest, self.grids[self.finest]
        is_percent = high >= 100 * 10**places and low <= 0 and draw.chance(50)
        digits = places + 2 * is_percent
        odds = cancelling(draw, count, digits) if draw.chance(50) else almost_round(draw, digits)
        odds = (odds + [(1, 1)] * count)[:count]
        counts = [(top - bottom * is_percent) * 10**digits // bottom for top, bottom in odds]
        fits = low <= min(counts) and max(counts) <= high
        return [written(units, places) for units in counts] if fits else None

    def tiny(self, most: int) -> list[Any]:
        places = self.likely[0]
        values = [written(units, places) for units in nearest_zero(*self.grids[places], 8)]
        if places < self.finest:
            low, high = self.grids[places + 1]
            halves = [units for units in (5, 15, low + 5, 25) if low <= units <= high]
            values[2:2] = [written(units, places + 1) for units in halves[:2]]
        return values[:most]

    def simpler(self, value: Any) -> Iterator[Any]:
        yield from self.tiny(5)
        yield from fewer_digits(value)

    def axis(self, draw: Draw, value: Any) -> Axis:
        return self._axis(value, is_finest=draw.chance(50))

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        yield Knob(path, "number", self.fresh, *self._axis(value, is_finest=True)[:4])

    def _axis(self, value: str, is_finest: bool) -> Axis:
        units, step = ratio(value)
        places = len(str(step)) - 1
        if is_finest:
            units, places, step = units * 10**self.finest // step, self.finest, 10**self.finest
        return Axis(
            units,
            *self.grids[places],
            lambda steps: written(steps, places),
            lambda steps: (Traced(steps), step),
        )


def fewer_digits(text: str) -> Iterator[str]:
    """Yield the text with digits lost or lowered. Some of these are no numbers."""
    yield text.partition(".")[0]
    yield text.removeprefix("-")
    digits = [index for index, character in enumerate(text) if character.isdigit()]
    for index in reversed(digits):
        shorter = text[:index] + text[index + 1 :]
        if shorter.lstrip("-")[:1] != "0" or shorter.lstrip("-")[1:2] in ("", "."):
            yield shorter
    for index in digits:
        leads = index == digits[0] and text[index + 1 : index + 2].isdigit()
        for digit in "15" if leads else "015":
            if digit < text[index]:
                yield text[:index] + digit + text[index + 1 :]


def nearest_zero(low: int, high: int, most: int) -> list[int]:
    start = clamp(0, low, high)
    around = (start + sign * step for step in range(most) for sign in (1, -1))
    return [number for number in dict.fromkeys(around) if low <= number <= high][:most]


def signed(context: DrawContext, low: int, high: int, places: int = 0) -> int:
    if low >= 0:
        return _sized(context, low, high, places)
    if high < 0 or context.draw.chance(context.negative):
        return -_sized(context, max(0, -high), -low, places)
    return _sized(context, 0, high, places)


def _sized(context: DrawContext, low: int, high: int, places: int) -> int:
    """Return a number of the context's size, from bounds that are not negative."""
    draw, size = context.draw, context.size
    if context.hinted and draw.chance(context.hinted):
        return hinted(draw, low, high, places)
    if context.related and context.numbers and draw.chance(context.related):
        number: int = _related(draw, draw.choice(context.numbers), high) * 10**places
        if low <= number <= high:
            return number
    if size == TINY:
        return draw.integer(low, min(high, low + 12))
    if size == EVERYDAY:
        top = min(high, low + draw.choice((10, 100, 1000, 10_000, 100_000)) * 10 ** min(places, 2))
        number = draw.integer(low, top)
        if draw.chance(35):
            # Price tags end in 00, 50 or 99.
            unit = draw.choice((5, 10, 50, 100, 100))
            number = clamp(number - number % unit - (unit == 100 and draw.chance(40)), low, top)
        return number
    if size == SCALED and draw.chance(75):
        # Thirds and sevenths of large numbers: exact ties, on ratios that never terminate.
        context.unit = context.unit or amount(draw, 1, high // 24 or 1)
        number = context.unit * draw.integer(1, draw.choice((12, 24, 24, 200)))
        if low <= number <= high:
            return number
    if size == CORNER and draw.chance(80):
        return draw.choice((low, high, high))
    if size == LARGE and draw.chance(85):
        return draw.integer(low, high)
    return amount(draw, low, high)


def _related(draw: Draw, other: int, high: int) -> int:
    if other and draw.chance(35):
        # A common factor brings a boundary round often, and makes exact ties possible.
        parts = next((n for n in draw.choice(_DIVISORS) if other % n == 0), 1)
        return other // parts * magnitude(draw, 1, high * parts // other or 1)
    top, bottom = draw.choice(_RATIOS)
    return other * top // bottom + draw.choice(NUDGES)


def column(context: DrawContext, count: int, low: int, high: int, places: int = 0) -> list[int]:
    """Return numbers that have something in common, with now and then an odd one out."""
    draw = context.draw
    if count < 2 or (count < 9 and draw.chance(40)):
        numbers = [signed(context, low, high, places) for _ in range(count)]
        context.numbers += map(abs, numbers)
        return numbers
    first, style = signed(context, low, high, places), draw.integer(0, 11 if count < 20 else 14)
    if high - low < _FEW_VALUES and style > 8:
        # Every value in turn, as the days of a week are.
        start = draw.choice((0, 0, first - low))
        numbers = [low + (start + index) % (high - low + 1) for index in range(count)]
    elif style < 3:
        some = (first, first, first + 1, -first, 0, 1, signed(context, low, high, places))
        palette = draw.some(some) if style else (first,)
        numbers = [draw.choice(palette) for _ in range(count)]
    elif style < 7:
        numbers = _parts(context, count, first, high, places)
    elif style < 10:
        least = -abs(first) if low < 0 and draw.chance(50) else min(first, 0)
        most = max(first, -least)
        least = max(low, least)
        numbers = [draw.integer(least, max(least, most)) for _ in range(count)]
    elif style < 11:
        spread = draw.choice((1, 3, count, 0))
        numbers = [first + (draw.integer(0, spread) if spread else n) for n in range(count)]
    else:
        # Sums as large as they get. Equal rows make errors pile up on one side.
        bound = low if -low >= high and draw.chance(50) else high
        tops = [bound - bound * draw.integer(0, 999) // 99_991 for _ in range(draw.choice((1, 9)))]
        numbers = [draw.choice(tops) for _ in range(count)]
    if low < 0 < high and draw.chance(20):
        # Rows that cancel, exactly or to within a cent, as fractions of a dollar do not.
        half = numbers[: count // 2]
        numbers[: 2 * len(half)] = half + draw.shuffled([-number for number in half])
        numbers[-1] += draw.choice(NUDGES) - sum(numbers)
    elif draw.chance(15):
        numbers.sort(reverse=draw.chance(30))
    if draw.chance(25 if count < 7 else 45):
        odd = (signed(context, low, high, places), 0, 0, 1, max(numbers) + 1)
        numbers[draw.choice((-1, -1, 0, count // 2))] = draw.choice(odd)
    if min(numbers) < low or max(numbers) > high:
        numbers = [clamp(number, low, high) for number in numbers]
    context.numbers += (abs(numbers[0]), *[abs(sum(numbers))] * 2)
    return numbers


def _parts(context: DrawContext, count: int, whole: int, high: int, places: int) -> list[int]:
    """Return parts of an earlier number that sum to it or miss it by one, such as thirds."""
    draw = context.draw
    if context.hinted and draw.chance(context.hinted):
        whole = hinted(draw, 0, high * count, places)
    elif context.numbers and draw.chance(80):
        whole = draw.choice(context.numbers)
    whole = abs(whole + draw.choice((0, *NUDGES)))
    if draw.chance(60):
        return split(draw, whole, count)
    parts = [whole // count] * count
    parts[-1] += whole % count * draw.chance(60)
    return parts
