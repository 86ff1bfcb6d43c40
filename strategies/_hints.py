"""Hints: the numbers and short texts in a target's own source, where its special cases hide."""

from collections.abc import Iterable
from datetime import date
from fractions import Fraction
from functools import cache


class Hints:
    def __init__(self, numbers: Iterable[Fraction | int] = (), texts: Iterable[str] = ()) -> None:
        # Every case tries 0, 1 and 2 anyway.
        self.numbers = tuple(sorted({abs(Fraction(number)) for number in numbers} - {0, 1, 2}))
        self.texts = tuple(sorted(set(texts)))
        self.days = tuple(filter(None, map(_day, self.texts)))
        self.within = cache(self._within)
        self.whole = self.within(0, 10**40)

    def __reduce__(self) -> tuple[type["Hints"], tuple[tuple[Fraction, ...], tuple[str, ...]]]:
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
