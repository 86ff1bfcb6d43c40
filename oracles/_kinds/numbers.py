"""Whole numbers, money and decimals: every magnitude, round figures, repeats, parts of a whole."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property, partial
from math import gcd
from typing import Annotated, Any, Self

from msgspec import Meta

from .._oracle import MONEY, InvalidInput
from .._rounding import Ratio, ceil, fixed
from .._spelling import DecimalText, exact, ratio
from .base import Axis, Bounded, Kind, Knob, Limit, Path
from .draw import LARGE, TINY, Draw, DrawContext, clamp

Bound = int | str | float | Fraction | Decimal


class Number(Bounded):
    """A number from `low` to `high`. With `places`, it travels as decimal text."""

    least = most = finest = "its bounds"
    is_text = False

    def __new__(cls, *given: Any, **named: Any) -> Any:
        """Make a `NumberText` in place of a number with `places`."""
        has_places = cls is Number and (any(given[2:]) or named.get("places"))
        return super().__new__(NumberText if has_places else cls)

    def __init__(self, low: Bound, high: Bound, places: int = 0) -> None:
        if type(places) is not int or not 0 <= places <= 30:
            raise ValueError(f"places={places!r} is not a whole number from 0 to 30")
        self.places = places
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

    def spellings(self, units: int) -> list[Any]:
        """List the ways in which that value travels. A place in the list keeps its meaning."""
        return [self.write(units)]

    def spelling_of(self, value: Any) -> int:
        """Return the place of a value among its spellings, or 0 if it has another."""
        spellings = self.spellings(self.units(value))
        return spellings.index(value) if value in spellings else 0

    def wire_type(self) -> Any:
        return int

    def _bounds_mark(self) -> Meta:
        """Return the mark by which a file's reader can tell which reading of `1.200` fits."""
        bounds = self.write(self.low), self.write(self.high)
        return Meta(extra={"bounds": bounds, "places": self.places})

    def breach(self, column: Sequence[Any]) -> str | None:
        if column and type(column[0]) is int:
            return self.outside(min(column)) or self.outside(max(column))
        return super().breach([*dict.fromkeys(column)])

    def breach_by(self, value: Any) -> str | None:
        return None if self.low <= value <= self.high else self.outside(value)

    def one(self, context: DrawContext) -> Any:
        number = context.signed(self.low, self.high)
        context.numbers.append(abs(number))
        return number

    def many(self, context: DrawContext, count: int) -> list[Any]:
        return context.column(count, self.low, self.high)

    def tiny(self, most: int) -> list[Any]:
        return nearest_zero(self.low, self.high, min(most, 13))

    def axis(self, draw: Draw, value: Any) -> Axis:
        steps, read = self.units(value), self.read(value)
        return Axis(steps, self.low, self.high, self.write, lambda traced: traced(read))


class Money(Number):
    """An amount from `low` to `high`, in whole minor units."""

    def __init__(self, low: Bound, high: Bound) -> None:
        super().__init__(low, high)

    def wire_type(self) -> Any:
        return Annotated[int, MONEY]


class NumberText(Number):
    """A number that travels as text: with any count of decimals, with trailing zeros or without."""

    is_text = True

    def write(self, units: int) -> Any:
        return fixed(units, self.places)

    def spellings(self, units: int) -> list[Any]:
        whole, _, decimals = self.write(units).partition(".")
        padded = (decimals.rstrip("0").ljust(places, "0") for places in range(self.places + 1))
        return [f"{whole}.{digits}".rstrip(".") for digits in padded]

    def wire_type(self) -> Any:
        return Annotated[DecimalText, self._bounds_mark()]

    def breach_by(self, value: Any) -> str | None:
        (units, step), scale = ratio(value), 10**self.places
        return self.finest if step > scale else self.outside(units * (scale // step))

    def read(self, value: Any) -> Any:
        return exact(value)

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
        return narrow.replace(places=places).between(ceil(narrow.low, step), narrow.high // step)

    @cached_property
    def _grids(self) -> dict[int, tuple[int, int]]:
        """For each number of decimals, the bounds as counts of the last one."""
        steps = {places: 10 ** (self.places - places) for places in range(self.places + 1)}
        grids = {at: (ceil(self.low, step), self.high // step) for at, step in steps.items()}
        return {places: (low, high) for places, (low, high) in grids.items() if low <= high}

    @cached_property
    def _likely(self) -> list[int]:
        coarsest = min(self._grids)
        return [*self._grids, coarsest, clamp(2, coarsest, self.places), self.places]

    def one(self, context: DrawContext) -> Any:
        if context.hinted and context.draw.chance(context.hinted):
            text = fixed(context.draw.hinted(self.low, self.high, self.places), self.places)
            return text.rstrip("0").rstrip(".") if self.places and context.draw.chance(70) else text
        places = self._places(context)
        return self._spelt(context.draw, context.signed(*self._grids[places], places), places)

    def many(self, context: DrawContext, count: int) -> list[Any]:
        draw = context.draw
        if count < 6 and draw.chance(50):
            return Kind.many(self, context, count)
        if count > 2 and draw.chance(8) and (factors := self._factors(draw, count)):
            return factors
        places = self._places(context)
        counts = context.column(count, *self._grids[places], places)
        if count < 12:
            return [self._spelt(draw, units, places) for units in counts]
        return [fixed(units, places) for units in counts]

    def _places(self, context: DrawContext) -> int:
        if context.size == TINY:
            return min(self.places, self._likely[0] + context.draw.integer(0, 1))
        finest = context.size == LARGE and context.draw.chance(70)
        return self.places if finest else context.draw.choice(self._likely)

    def _spelt(self, draw: Draw, units: int, places: int) -> str:
        zeros = draw.integer(0, self.places - places) if draw.chance(15) else 0
        return fixed(units * 10**zeros, places + zeros)

    def _factors(self, draw: Draw, count: int) -> list[str] | None:
        """Return factors, or percentages to compound, whose product outruns any fixed precision."""
        places, low, high = self.places, self.low, self.high
        is_percent = high >= 100 * 10**places and low <= 0 and draw.chance(50)
        digits = places + 2 * is_percent
        odds = cancelling(draw, count, digits) if draw.chance(50) else almost_round(draw, digits)
        odds = (odds + [(1, 1)] * count)[:count]
        counts = [(top - bottom * is_percent) * 10**digits // bottom for top, bottom in odds]
        fits = low <= min(counts) and max(counts) <= high
        return [fixed(units, places) for units in counts] if fits else None

    def tiny(self, most: int) -> list[Any]:
        places = self._likely[0]
        values = [fixed(units, places) for units in nearest_zero(*self._grids[places], 8)]
        if places < self.places:
            low, high = self._grids[places + 1]
            halves = [units for units in (5, 15, low + 5, 25) if low <= units <= high]
            values[2:2] = [fixed(units, places + 1) for units in halves[:2]]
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
            units, places, step = units * 10**self.places // step, self.places, 10**self.places
        write = partial(fixed, places=places)
        return Axis(units, *self._grids[places], write, lambda traced: (traced(units), step))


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


def cancelling(draw: Draw, count: int, places: int) -> list[Ratio]:
    """Return odds that are powers of five and of two: a long product that ends up short."""
    first, second = draw.choice(((5, 2), (5, 2), (2, 5)))
    variety = draw.choice((10, 60))
    growing, shrinking = _powers(first, places), _powers(second, places)
    # Another first leg gives other digits, so that the error falls on either side.
    odds: list[Ratio] = [(draw.integer(101, 199), 100)] if places > 1 and draw.chance(60) else []
    owed = 0
    while growing and shrinking:
        # The high powers add the most digits for each leg.
        power, ratio = draw.choice(growing) if draw.chance(variety) else growing[0]
        if len(odds) + 1 + ceil(owed + power, shrinking[0][0]) > count:
            break
        odds.append(ratio)
        owed += power
    while owed > 0 and len(odds) < count:
        power, ratio = next((pair for pair in shrinking if pair[0] <= owed), shrinking[-1])
        odds.append(ratio)
        owed -= power
    return odds


@cache
def _powers(prime: int, places: int) -> list[tuple[int, Ratio]]:
    """Return the powers that can be written as short odds, highest first."""
    odds = [(n, _as_odds(prime**n, places)) for n in range(4 * places + 4, 0, -1)]
    return [(n, (top, bottom)) for n, (top, bottom) in odds if n == 1 or 10 * top < 33 * bottom]


def almost_round(draw: Draw, places: int) -> list[Ratio]:
    """Return the factors of 10^n - 1 or 10^n + 1, whose product is nearly a round number."""
    return draw.shuffled(draw.choice(_almost_round(places)))


@cache
def _almost_round(places: int) -> list[list[Ratio]]:
    runs = []
    for digits in range(2, 33):
        for number in (10**digits - 1, 10**digits + 1):
            primes = _primes(number, digits)
            if max(primes) < 10 ** (places + 3):
                runs.append([_as_odds(group, places) for group in _grouped(primes, places)])
    return runs


def _primes(number: int, digits: int) -> list[int]:
    """Return factors, prime as far as a short search shows."""
    found = []
    for length in range(1, 2 * digits + 1):
        while (piece := gcd(number, 10**length - 1)) > 1:
            number //= piece
            # Past the smallest, a prime that first divides `length` nines is 1 modulo `length`.
            for divisor in range(length + 1, min(piece, 30_000), length):
                while piece % divisor == 0 and piece > divisor:
                    found.append(divisor)
                    piece //= divisor
            found.append(piece)
    return found


def _grouped(primes: list[int], places: int) -> list[int]:
    """Return fewer legs, by multiplying small factors together while they fit in one price."""
    groups: list[int] = []
    for prime in sorted(primes, reverse=True):
        fits = [index for index, group in enumerate(groups) if group * prime < 10 ** (places + 1)]
        if fits:
            groups[fits[0]] *= prime
        else:
            groups.append(prime)
    return groups


def _as_odds(digits: int, places: int) -> Ratio:
    return digits, 10 ** min(places, len(str(digits)) - 1)
