"""The source of choices that every generator is written against, and the hints that it carries."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from datetime import date
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


class Hints:
    """The numbers and short texts in a target's own source, where its special cases hide."""

    def __init__(self, numbers: Iterable[Fraction | int] = (), texts: Iterable[str] = ()) -> None:
        # Every case tries 0, 1 and 2 anyway.
        self.numbers = tuple(sorted({abs(Fraction(number)) for number in numbers} - {0, 1, 2}))
        self.texts = tuple(sorted(set(texts)))
        self.days = tuple(filter(None, map(_day, self.texts)))
        self.within = cache(self._within)
        self.whole = self.within(0, 10**40)

    def __reduce__(self) -> tuple[Any, ...]:
        return Hints, (self.numbers, self.texts)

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
                found += [number, number * 10**places / 100]
        signed = (sign * int(units) for units in found if units % 1 == 0 for sign in (1, 1, -1))
        return tuple(sorted(units for units in signed if low <= units <= high))


def _day(text: str) -> int | None:
    try:
        return date.fromisoformat(text).toordinal() if len(text) == len("YYYY-MM-DD") else None
    except ValueError:
        return None


NO_HINTS = Hints()


class Draw(ABC):
    """Choices, made by Hypothesis or by a seeded generator. Lower ones should be simpler."""

    hints = NO_HINTS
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


class SeededDraw(Draw):
    """The sweep's driver. It scales `random()` itself, which is four times as fast as `randint`."""

    def __init__(self, seed: int | str, hints: Hints = NO_HINTS) -> None:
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
