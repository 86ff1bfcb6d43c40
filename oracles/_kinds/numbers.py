"""Kinds that count in steps between two bounds: numbers, money and days."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Self, TypeVar

from msgspec import Meta

from .._oracle import DAY, MONEY, InvalidInput
from .._spelling import DecimalText, as_date, exact, ratio, written
from .base import Kind, Limit, first_breach

Bound = int | str | float | Fraction | Decimal
DateText = Annotated[
    str, Meta(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$", max_length=10, examples=["2024-02-29"]), DAY
]


class Bounded(Kind):
    """A kind whose value or length lies from `low` to `high`."""

    low: int
    high: int

    def require_values(self) -> Self:
        """Return it, or raise InvalidInput if its limits have left it no value."""
        if self.low > self.high:
            raise InvalidInput(f"no value lies between {self.least} and {self.most}")
        return self


BoundedT = TypeVar("BoundedT", bound=Bounded)


def between(kind: BoundedT, stem: str, low: int, high: int) -> BoundedT:
    """Return a copy with the bounds that its `min_` and `max_` limits give."""
    narrow = kind.limited_by(f"max_{stem}", f"min_{stem}", f"{stem}_places")
    narrow.low, narrow.high = low, high
    if low < kind.low or high > kind.high:
        limit = narrow.least if low < kind.low else narrow.most
        raise InvalidInput(
            f"{limit} is outside the oracle's own bounds, which a limit can only narrow"
        )
    return narrow.require_values()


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
        """Return a value or a bound as a count of the smallest step."""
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

    def last_units(self, bound: Bound) -> int:
        """Return the last step that an upper bound takes in."""
        return self.units(bound)

    def write(self, units: int) -> Any:
        """Return the value of that many steps, as it travels."""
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
        if self.is_text:
            scale, pairs = 10**self.places, list(map(ratio, set(column)))
            if any(step > scale for _, step in pairs):
                return self.finest
            column = [units * (scale // step) for units, step in pairs]
        if column and min(column) < self.low:
            return self.least
        return self.most if column and max(column) > self.high else None

    def breach_by(self, value: Any) -> str | None:
        if self.is_text:
            (units, step), scale = ratio(value), 10**self.places
            if step > scale:
                return self.finest
            value = units * (scale // step)
        return self.least if value < self.low else self.most if value > self.high else None

    def read(self, value: Any) -> Any:
        return exact(value) if self.is_text else value

    def limits(self, stem: str) -> Iterator[Limit]:
        low, high = self.write(self.low), self.write(self.high)
        yield Limit(f"min_{stem}", type(low), low, f"the lowest {stem}")
        yield Limit(f"max_{stem}", type(high), high, f"the highest {stem}")
        if self.places:
            yield Limit(f"{stem}_places", int, self.places, f"the most decimals in {stem}")

    def narrowed(self, stem: str, limits: Any) -> Self:
        try:
            low = self.units(getattr(limits, f"min_{stem}"))
            high = self.last_units(getattr(limits, f"max_{stem}"))
        except ValueError as error:
            raise InvalidInput(f"min_{stem} and max_{stem}: {error}") from None
        narrow = between(self, stem, low, high)
        if self.places:
            narrow.places = getattr(limits, narrow.finest)
            if not 0 <= narrow.places <= self.places:
                raise InvalidInput(f"{narrow.finest} must be from 0 to {self.places}")
            step = 10 ** (self.places - narrow.places)
            narrow.low, narrow.high = -(-low // step), high // step
        return narrow.require_values()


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

    def breach(self, column: Sequence[Any]) -> str | None:
        return first_breach(self, column)

    def breach_by(self, value: Any) -> str | None:
        try:
            day = date.fromisoformat(value).toordinal()
        except ValueError:
            return "the calendar"
        return self.least if day < self.low else self.most if day > self.high else None

    def read(self, value: Any) -> Any:
        return as_date(value)
