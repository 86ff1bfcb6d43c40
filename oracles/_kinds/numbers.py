"""Kinds that count in steps between two bounds: numbers, money and days."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Self

from msgspec import Meta

from .._oracle import DAY, MONEY, InvalidInput
from .._spelling import DecimalText, as_date, exact, ratio, written
from .base import Bounded, Limit

Bound = int | str | float | Fraction | Decimal
DateText = Annotated[
    str, Meta(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$", max_length=10, examples=["2024-02-29"]), DAY
]


class Number(Bounded):
    """A number from `low` to `high`. With `places`, it travels as decimal text."""

    least = most = finest = "its bounds"

    def __init__(self, low: Bound, high: Bound, places: int = 0) -> None:
        if type(places) is not int or not 0 <= places <= 30:
            raise ValueError(f"places={places!r} is not a whole number from 0 to 30")
        self.places, self.is_text = places, places > 0
        self.low, self.high = self.units(low), self.last_units(high)
        if self.low > self.high:
            raise ValueError(f"the lower bound {low} is above the upper bound {high}")

    def units(self, bound: Bound) -> int:
        if type(bound) is int:
            return int(bound * 10**self.places)
        try:
            # A float stands for the digits that were written.
            units = Fraction(str(bound)) * 10**self.places
        except ValueError:
            raise ValueError(f"the bound {bound!r} is not a number") from None
        if units.denominator != 1:
            raise ValueError(f"the bound {bound} has more than {self.places} decimals")
        return int(units)

    def write(self, units: int) -> Any:
        return written(units, self.places) if self.is_text else units

    def spellings(self, units: int) -> list[Any]:
        """List the ways in which that value travels. A place in the list keeps its meaning."""
        if not self.is_text:
            return [self.write(units)]
        whole, _, decimals = self.write(units).partition(".")
        padded = (decimals.rstrip("0").ljust(places, "0") for places in range(self.places + 1))
        return [f"{whole}.{digits}".rstrip(".") for digits in padded]

    def spelling_of(self, value: Any) -> int:
        """Return the place of a value among its spellings, or 0 if it has another."""
        spellings = self.spellings(self.units(value))
        return spellings.index(value) if value in spellings else 0

    def wire_type(self) -> Any:
        return Annotated[DecimalText, self._bounds_mark()] if self.is_text else int

    def _bounds_mark(self) -> Meta:
        """Return the mark by which a file's reader can tell which reading of `1.200` fits."""
        bounds = self.write(self.low), self.write(self.high)
        return Meta(extra={"bounds": bounds, "places": self.places})

    def breach(self, column: Sequence[Any]) -> str | None:
        is_whole = column and type(column[0]) is int
        return super().breach([min(column), max(column)] if is_whole else [*dict.fromkeys(column)])

    def breach_by(self, value: Any) -> str | None:
        if not self.is_text:
            return self.outside(value)
        (units, step), scale = ratio(value), 10**self.places
        return self.finest if step > scale else self.outside(units * (scale // step))

    def read(self, value: Any) -> Any:
        return exact(value) if self.is_text else value

    def limits(self, stem: str) -> Iterator[Limit]:
        yield from super().limits(stem)
        if self.places:
            yield Limit(f"{stem}_places", int, self.places, f"the most decimals in {stem}")

    def narrowed(self, stem: str, limits: Any) -> Self:
        narrow = super().narrowed(stem, limits)
        places = getattr(limits, narrow.finest) if self.places else 0
        if not 0 <= places <= self.places:
            raise InvalidInput(f"{narrow.finest} must be from 0 to {self.places}")
        step = 10 ** (self.places - places)
        return narrow.replace(places=places).between(-(-narrow.low // step), narrow.high // step)


class NumberText(Number):
    """A number that travels as text even when it has no decimals."""

    def __init__(self, low: Bound, high: Bound, places: int = 0) -> None:
        super().__init__(low, high, places)
        self.is_text = True


class Money(Number):
    """An amount from `low` to `high`, in whole minor units."""

    def __init__(self, low: Bound, high: Bound) -> None:
        super().__init__(low, high)

    def wire_type(self) -> Any:
        return Annotated[int, MONEY]


class DayCount(Number):
    """A day as a count from day 0, which a target may well turn into a date."""


class Day(Number):
    """A date from `first` to `last`. It travels as text, YYYY-MM-DD."""

    def __init__(self, first: str, last: str) -> None:
        super().__init__(first, last)

    def units(self, bound: Bound) -> int:
        try:
            return date.fromisoformat(str(bound)).toordinal()
        except ValueError:
            raise ValueError(f"the bound {bound!r} is not a date such as '2024-02-29'") from None

    def write(self, units: int) -> Any:
        return date.fromordinal(units).isoformat()

    def wire_type(self) -> Any:
        return Annotated[DateText, self._bounds_mark()]

    def breach_by(self, value: Any) -> str | None:
        try:
            return self.outside(date.fromisoformat(value).toordinal())
        except ValueError:
            return "the calendar"

    def read(self, value: Any) -> Any:
        return as_date(value)
