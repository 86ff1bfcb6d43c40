"""The choices that cases are made from, and the numbers that trouble money code."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from datetime import date
from fractions import Fraction
from functools import cache
from operator import sub
from typing import TypeVar

T = TypeVar("T")

WIDTHS = (2**31, 2**32, 2**53, 2**63, 2**64, 2**24, 10**15, 10**18, 2**7, 2**8, 2**15, 2**16)
"""Where machine integers, floats and fixed-precision decimals run out."""

NUDGES = (0, -1, 1)

TINY, EVERYDAY, SCALED, MIXED, LARGE, CORNER = range(6)
_SIZES = (TINY, TINY, *[EVERYDAY] * 3, *[SCALED] * 3, *[MIXED] * 7, *[LARGE] * 5, CORNER)
_FEW_VALUES = 32
_RATIOS = ((1, 1), (1, 1), (1, 1), (2, 1), (1, 2), (1, 3), (3, 1), (10, 1), (1, 10), (1, 100))
_DIVISORS = ((2,), (6, 4, 2), (14, 12, 10, 3, 2), (200, 20, 8, 7, 2))


def clamp(value: int, low: int, high: int) -> int:
    return low if value < low else high if value > high else value


class Hints:
    """The numbers and short texts in a target's own source, where its special cases hide."""

    def __init__(self, numbers: Iterable[Fraction | int] = (), texts: Iterable[str] = ()) -> None:
        # Every case tries 0, 1 and 2 anyway.
        self.numbers = tuple(sorted({abs(Fraction(number)) for number in numbers} - {0, 1, 2}))
        self.texts = tuple(sorted(set(texts)))
        self.days = tuple(filter(None, map(_day, self.texts)))
        self.within = cache(self._within)
        self.whole = self.within(0, 10**40)

    def _within(self, low: int, high: int, places: int = 0) -> tuple[int, ...]:
        """Return what the numbers may stand for, as counts of 10^-places between the bounds."""
        found: list[Fraction] = []
        for number in self.numbers:
            # The plain reading is the likeliest.
            found += [number * 10**places] * 3
            if number.denominator > 1:
                # 19.99 may be dollars, and 0.075 a percentage.
                found.append(number * 10 ** (places + 2))
            elif places:
                # Code often holds a rate in hundredths, or in its smallest step.
                found += [number, number * Fraction(10**places, 100)]
        signed = (sign * int(units) for units in found if units % 1 == 0 for sign in (1, 1, -1))
        return tuple(sorted(units for units in signed if low <= units <= high))


def _day(text: str) -> int | None:
    try:
        return date.fromisoformat(text).toordinal() if len(text) == len("YYYY-MM-DD") else None
    except ValueError:
        return None


class Draw(ABC):
    """Choices, made by Hypothesis or by a seeded generator. Lower ones should be simpler."""

    hints = Hints()
    work_left = 0
    """Below zero, the cases so far took more than their share of work, and the next are short."""

    @abstractmethod
    def integer(self, low: int, high: int) -> int:
        """Return a number from `low` to `high`, both included."""

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def chance(self, percent: int) -> bool:
        return self.integer(0, 99) >= 100 - percent

    def bulk(self) -> "Draw":
        """Return a source for a long case: Hypothesis can hold only a few thousand choices."""
        return SeededDraw(self.integer(0, 2**32), self.hints)

    def some(self, options: Sequence[T]) -> list[T]:
        """Return at least one of the options. With the rest off, rare ones run together."""
        return [option for option in options if self.chance(50)] or [self.choice(options)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        mixed = list(items)
        for index in range(1, len(mixed)):
            other = index - self.integer(0, index)
            mixed[index], mixed[other] = mixed[other], mixed[index]
        return mixed

    def magnitude(self, low: int, high: int) -> int:
        """Return a number that is as likely to be short as long."""
        span = high - low
        return self.integer(low, low + (span >> self.integer(0, span.bit_length())))

    def amount(self, low: int, high: int) -> int:
        """Return a number of any magnitude, often large, round, or beside a width or a limit."""
        kind = self.integer(0, 21 if self.hints.numbers else 19)
        if kind < 11:
            return self.magnitude(low, high)
        if kind < 14:
            return self.integer(low, high)
        if kind < 16:
            value = self.integer(1, 10) * 10 ** self.integer(0, len(str(high)) - 1)
        elif kind < 17:
            value = 10 ** self.integer(0, len(str(high)) - 1) + self.choice(NUDGES)
        elif kind < 19:
            value = self.choice(WIDTHS) + self.choice(NUDGES)
        elif kind < 20:
            value = self.choice((low, high, high, high - 1))
        else:
            value = self.hinted(low, high)
        return value if low <= value <= high else self.magnitude(low, high)

    def hinted(self, low: int, high: int, places: int = 0) -> int:
        """Return one of the target's own numbers or its neighbour, if any is in range."""
        numbers = self.hints.within(low, high, places)
        if not numbers:
            return self.magnitude(low, high)
        return clamp(self.choice(numbers) + self.choice((0, 0, 0, 0, 1, -1)), low, high)

    def long_length(self, low: int, high: int) -> int:
        """Return mostly the limit; else any length, or one beside a likely page or batch size."""
        if self.hints.within(max(low, 9), high) and self.chance(40):
            return clamp(self.hinted(max(low, 9), high) + self.integer(0, 1), low, high)
        if self.chance(55):
            return high
        length = self.choice((10, 16, 20, 32, 50, 64, 100, 128, 200, 256)) + self.choice(NUDGES)
        shortest = max(low, high // 8)
        is_page = shortest <= length <= high and self.chance(60)
        return length if is_page else self.integer(shortest, high)

    def any_day(self, last: int) -> int:
        """Return a day number, often one that ends February or a year when read as a date."""
        if self.chance(70):
            return self.amount(0, last)
        epoch = self.choice((1970, 2000, 1900, 2020))
        year = epoch + self.integer(0, min(last // 365, 400))
        turn = date(year, 3, 1) if self.chance(60) else date(year, self.choice((1, 1, 2, 7)), 1)
        return clamp((turn - date(epoch, 1, 1)).days - self.integer(0, 2), 0, last)

    def split(self, total: int, count: int) -> list[int]:
        """Return `count` parts of any size that sum to a total of at least zero."""
        cuts = sorted([self.integer(0, total) for _ in range(count - 1)])
        return list(map(sub, [*cuts, total], [0, *cuts]))


class SeededDraw(Draw):
    """The sweep's driver. It scales `random()` itself, which is four times as fast as `randint`."""

    def __init__(self, seed: int | str, hints: Hints = Draw.hints) -> None:
        self.hints = hints
        self._generator = random.Random(seed)
        self._unit = self._generator.random

    def integer(self, low: int, high: int) -> int:
        span = high - low + 1
        if span < 2**44:
            return low + int(self._unit() * span)
        return self._generator.randint(low, high)

    def choice(self, options: Sequence[T]) -> T:
        return options[int(self._unit() * len(options))]

    def chance(self, percent: int) -> bool:
        return self._unit() * 100 < percent

    def bulk(self) -> Draw:
        return self


class DrawContext:
    """Faults often need several fields to agree: all large, all tiny, equal, or a day apart."""

    def __init__(self, draw: Draw, long: int = 0) -> None:
        """Draw the shared choices. `long` is the percent chance that the next list is long."""
        self.draw, self.long = draw, long
        self.size = draw.choice(_SIZES)
        self.negative = draw.choice((0, 30, 30, 50, 100))
        """The percentage of numbers below zero, where they can be."""
        self.related = draw.choice((0, 0, 15, 60))
        """The percentage of numbers that are made from an earlier one."""
        has_hints = draw.hints.numbers or draw.hints.texts
        self.hinted = draw.choice((0, 0, 0, 25, 70)) if has_hints else 0
        """The percentage of values that are taken from the target's source."""
        self.unit = 0
        """In a scaled case, the number of which the others are small multiples."""
        self.numbers: list[int] = []
        self.days: list[int] = []
        self.names: list[str] = []
        self.drawn: dict[type, list[str]] = {}
        """The values so far of each class of `Spelt` kind."""

    def signed(self, low: int, high: int, places: int = 0) -> int:
        """Return a number between the bounds, which count in steps of 10^-places."""
        if low >= 0:
            return self._sized(low, high, places)
        if high < 0 or self.draw.chance(self.negative):
            return -self._sized(max(0, -high), -low, places)
        return self._sized(0, high, places)

    def _sized(self, low: int, high: int, places: int) -> int:
        """Return a number of this case's size, from bounds that are not negative."""
        draw, size = self.draw, self.size
        if self.hinted and draw.chance(self.hinted):
            return draw.hinted(low, high, places)
        if self.related and self.numbers and draw.chance(self.related):
            number: int = self._related(draw.choice(self.numbers), high) * 10**places
            if low <= number <= high:
                return number
        if size == TINY:
            return draw.integer(low, min(high, low + 12))
        if size == EVERYDAY:
            span = draw.choice((10, 100, 1000, 10_000, 100_000)) * 10 ** min(places, 2)
            top = min(high, low + span)
            number = draw.integer(low, top)
            if draw.chance(35):
                # Price tags end in 00, 50 or 99.
                unit = draw.choice((5, 10, 50, 100, 100))
                number = clamp(number - number % unit - (unit == 100 and draw.chance(40)), low, top)
            return number
        if size == SCALED and draw.chance(75):
            # Thirds and sevenths of large numbers: exact ties, on ratios that never terminate.
            self.unit = self.unit or draw.amount(1, high // 24 or 1)
            number = self.unit * draw.integer(1, draw.choice((12, 24, 24, 200)))
            if low <= number <= high:
                return number
        if size == CORNER and draw.chance(80):
            return draw.choice((low, high, high))
        if size == LARGE and draw.chance(85):
            return draw.integer(low, high)
        return draw.amount(low, high)

    def _related(self, other: int, high: int) -> int:
        draw = self.draw
        if other and draw.chance(35):
            # A common factor brings a boundary round often, and makes exact ties possible.
            parts = next((n for n in draw.choice(_DIVISORS) if other % n == 0), 1)
            return other // parts * draw.magnitude(1, high * parts // other or 1)
        top, bottom = draw.choice(_RATIOS)
        return other * top // bottom + draw.choice(NUDGES)

    def column(self, count: int, low: int, high: int, places: int = 0) -> list[int]:
        """Return numbers that have something in common, with now and then an odd one out."""
        draw = self.draw
        if count < 2 or (count < 9 and draw.chance(40)):
            numbers = [self.signed(low, high, places) for _ in range(count)]
            self.numbers += map(abs, numbers)
            return numbers
        first, style = self.signed(low, high, places), draw.integer(0, 11 if count < 20 else 14)
        if high - low < _FEW_VALUES and style > 8:
            # Every value in turn, as the days of a week are.
            start = draw.choice((0, 0, first - low))
            numbers = [low + (start + index) % (high - low + 1) for index in range(count)]
        elif style < 3:
            some = (first, first, first + 1, -first, 0, 1, self.signed(low, high, places))
            palette = draw.some(some) if style else (first,)
            numbers = [draw.choice(palette) for _ in range(count)]
        elif style < 7:
            numbers = self._parts(count, first, high, places)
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
            variety = draw.choice((1, 9))
            tops = [bound - bound * draw.integer(0, 999) // 99_991 for _ in range(variety)]
            numbers = [draw.choice(tops) for _ in range(count)]
        if low < 0 < high and draw.chance(20):
            # Rows that cancel, exactly or to within a cent, as fractions of a dollar do not.
            half = numbers[: count // 2]
            numbers[: 2 * len(half)] = half + draw.shuffled([-number for number in half])
            numbers[-1] += draw.choice(NUDGES) - sum(numbers)
        elif draw.chance(15):
            numbers.sort(reverse=draw.chance(30))
        if draw.chance(25 if count < 7 else 45):
            odd = (self.signed(low, high, places), 0, 0, 1, max(numbers) + 1)
            numbers[draw.choice((-1, -1, 0, count // 2))] = draw.choice(odd)
        if min(numbers) < low or max(numbers) > high:
            numbers = [clamp(number, low, high) for number in numbers]
        self.numbers += (abs(numbers[0]), *[abs(sum(numbers))] * 2)
        return numbers

    def _parts(self, count: int, whole: int, high: int, places: int) -> list[int]:
        """Return parts of an earlier number that sum to it or miss it by one, such as thirds."""
        draw = self.draw
        if self.hinted and draw.chance(self.hinted):
            whole = draw.hinted(0, high * count, places)
        elif self.numbers and draw.chance(80):
            whole = draw.choice(self.numbers)
        whole = abs(whole + draw.choice((0, *NUDGES)))
        if draw.chance(60):
            return draw.split(whole, count)
        parts = [whole // count] * count
        parts[-1] += whole % count * draw.chance(60)
        return parts
