"""The source of choices that every generator is written against."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeVar

from ._hints import NO_HINTS, Hints

T = TypeVar("T")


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
