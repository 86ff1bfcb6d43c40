"""Betting prices, as a kind of field with a source of its own."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Annotated, Any

from msgspec import Meta

from lastcent.oracles._contracts.prices import PriceFormat, decimal_odds, is_price
from lastcent.oracles._internal import Kind, Ratio, ceil, fixed

from .._draw import Draw, SeededDraw
from .._generator import NothingToGenerate
from .._numbers import amount, convergents, hinted, magnitude
from .._sources import Axis, DrawContext, Source
from .._sources.base import LARGE, TINY
from .._sources.numbers import fewer_digits
from .._tracing import Traced

PriceLimit = Annotated[
    str, Meta(pattern=r"^[1-9][0-9]{0,14}(\.[0-9]{1,15})?\Z", examples=["1001", "1.01"])
]
PricePlaces = Annotated[int, Meta(ge=0, le=15)]

_PLAINEST = {
    "decimal": ("2", "3", "1.5", "1.1", "1.01"),
    "american": ("+100", "+200", "-200", "+150", "-300", "-110"),
    "fractional": ("1/1", "2/1", "1/2", "1/3", "2/3"),
}
_LONGEST_AMERICAN = 100_000
MAX_TERM = 1000
"""The largest term of a fraction, in a contract that has no limit for it."""


class Prices(Kind, Source):
    """The prices of one notation from `lowest` (or just above 1) to `highest`."""

    def __init__(
        self,
        notation: PriceFormat,
        lowest: str | None,
        highest: str,
        places: int,
        max_term: int = MAX_TERM,
        room: int = 10**9,
    ) -> None:
        """Lay out the grids. `room` is the most that a column of prices should multiply to."""
        self.room = room
        self.limit_broken = lru_cache(maxsize=4096)(self._limit_broken)
        self.notation, self.places, self.max_term = notation, places, max_term
        self.lowest = Fraction(lowest or 1).as_integer_ratio()
        self.highest = Fraction(highest).as_integer_ratio()
        if notation == "decimal":
            steps = [10**count for count in range(places + 1)]
        else:
            steps = [100] if notation == "american" else list(range(1, min(max_term, 1000) + 1))
        if notation == "fractional" and max_term > 1000:
            steps += [max_term - 1, max_term]
        self.grids = [grid for grid in map(self._grid, steps) if grid[1] <= grid[2]]
        self.favourites = self._favourites() if notation == "american" else range(0)
        if not self.grids and not self.favourites:
            raise NothingToGenerate(f"no {notation} price lies within the limits on prices")

    def _grid(self, step: int) -> tuple[int, int, int]:
        """Return the step, and the least and most k for which k / step is a price."""
        low = max(step + 1, ceil(self.lowest[0] * step, self.lowest[1]))
        high = self.highest[0] * step // self.highest[1]
        if self.notation == "american":
            low = max(low, 200)
        elif self.notation == "fractional":
            high = min(high, step + self.max_term)
        return step, low, high

    def _favourites(self) -> range:
        """Return each A for which -A is an American price. These lie on no grid."""
        (low, per_low), (high, per_high) = self.lowest, self.highest
        if high == per_high:
            return range(0)
        most = 100 * per_low // (low - per_low) if low > per_low else _LONGEST_AMERICAN
        return range(max(100, ceil(100 * per_high, high - per_high)), most + 1)

    def grid(self, draw: Draw) -> tuple[int, int, int]:
        # Fractions with small denominators are the ones in daily use.
        if self.notation == "fractional":
            return self.grids[magnitude(draw, 0, len(self.grids) - 1)]
        return draw.choice(self.grids)

    def write(self, units: int, step: int) -> str:
        if self.notation == "decimal":
            return fixed(units, len(str(step)) - 1)
        return f"+{units - step}" if self.notation == "american" else f"{units - step}/{step}"

    def any(self, draw: Draw, ceiling: float | None = None) -> str:
        """Draw a price, no higher than the ceiling where the limits leave one."""
        if self.favourites and (not self.grids or (ceiling or 2) < 2 or draw.chance(50)):
            least, most = self.favourites[0], self.favourites[-1]
            if ceiling and ceiling > 1:
                least = min(most, max(least, int(100 / (ceiling - 1)) + 1))
            return f"-{most if draw.chance(3) else magnitude(draw, least, most)}"
        step, low, high = self.grid(draw)
        if ceiling:
            if low > ceiling * step:
                step, low, high = self.grids[-1]
            high = max(low, min(high, int(ceiling * step)))
        kind = draw.integer(0, 19)
        if kind < 10:
            units = draw.integer(low, min(high, low + 3 * step))
        elif kind < 16:
            units = magnitude(draw, low, high)
        elif kind < 18:
            units = draw.integer(low, high) if kind == 16 else high - magnitude(draw, 0, high - low)
        else:
            units = low if kind == 18 else high
        if self.notation == "decimal" and draw.chance(10):
            # Trailing zeros, on either side of the point.
            units = max(low, units - units % (step * draw.choice((1, 10))))
        return self.write(units, step)

    def at(self, odds: Ratio, above: bool = False) -> str:
        """Write the price at these odds, or the next below or above. It may break the limits."""
        returned, staked = odds
        profit = returned - staked
        if self.notation == "decimal":
            price = fixed(returned * 10**self.places // staked + above, self.places)
            return price.rstrip("0").rstrip(".") if self.places else price
        if self.notation == "american":
            if profit >= staked:
                return f"+{100 * profit // staked + above}"
            return f"-{100 * staked // max(profit, 1) + (not above)}"
        nearest = [(1, self.max_term)]
        for top, bottom in convergents(profit, staked):
            if top > self.max_term or bottom > self.max_term:
                break
            if top:
                nearest.append((top, bottom))
        top, bottom = nearest[-2] if above and len(nearest) > 2 else nearest[-1]
        return f"{top}/{bottom}"

    def reaching(self, draw: Draw, count: int, peak: int) -> list[str]:
        """Draw prices whose product comes close to the peak, if the highest price allows."""
        highest = self.highest[0] / self.highest[1]
        each = max(10_001, int(min(highest, peak ** (1 / count)) * 10_000))
        least = max(10_001, each - each // draw.choice((2 * count, 100 * count)))
        return [self.at((draw.integer(least, each), 10_000)) for _ in range(count)]

    def one(self, context: DrawContext) -> str:
        draw = context.draw
        if context.hinted and draw.chance(context.hinted):
            return self._hinted(draw)
        if context.size == TINY:
            return draw.choice(self.tiny(draw.choice((5, 300))))
        if self.notation == "fractional" and draw.chance(60):
            # Round terms make ties, and a common factor troubles code that must reduce them.
            common = amount(draw, 1, self.max_term // 2 or 1) if draw.chance(35) else 1
            most = self.max_term // common
            terms = (
                draw.choice((8, 40, 200, 16, 100)) if draw.chance(25) else amount(draw, 1, most)
                for _ in range(2)
            )
            price = "/".join(str(min(most, term) * common) for term in terms)
            return self.any(draw) if self.limit_broken(price) else price
        if context.size == LARGE and self.grids:
            step, low, high = self.grids[-1]
            least = max(low, high - step) if draw.chance(25) else low
            return self.write(draw.integer(least, high), step)
        if draw.chance(15):
            # At or beside evens, and the whole numbers where a digit carries.
            whole = draw.choice((2, 2, 2, 3, 10, 11, 100, 101, 1000))
            price = self.at((whole * 10_000 + draw.choice((0, 0, 0, -1, -49, -50, -51, 1)), 10_000))
            if not self.limit_broken(price):
                return "-100" if price == "+100" and draw.chance(50) else price
        return self.any(draw)

    def _hinted(self, draw: Draw) -> str:
        if self.notation == "decimal":
            step, low, high = self.grids[-1]
            units = hinted(draw, low, high, self.places)
            return self.at((units, step)) if draw.chance(80) else self.write(units, step)
        if self.notation == "american":
            price = f"{draw.choice('+-')}{hinted(draw, 100, _LONGEST_AMERICAN)}"
        else:
            price = f"{hinted(draw, 1, self.max_term)}/{hinted(draw, 1, self.max_term)}"
        price = draw.choice(draw.hints.texts) if draw.hints.texts and draw.chance(30) else price
        is_usable = is_price(price, self.notation) and not self.limit_broken(price)
        return price if is_usable else self.any(draw)

    def many(self, context: DrawContext, count: int) -> list[str]:
        draw = context.draw
        if count < 3 and draw.chance(50) or count < 5 and context.hinted:
            return super().many(context, count)
        if count and context.size == LARGE and draw.chance(50):
            return self.reaching(draw, count, self.room)
        room: float = self.room
        prices = []
        for left in range(count, 0, -1):
            prices.append(self.any(draw, ceiling=room ** (1 / left)))
            returned, staked = decimal_odds(prices[-1], self.notation)
            room = max(1, room * staked / returned)
        return prices

    def tiny(self, most: int) -> list[str]:
        return self._plainest[:most]

    @cached_property
    def _plainest(self) -> list[str]:
        more: Iterable[str] = {
            "decimal": (fixed(units, 2) for units in range(101, 301)),
            "american": (f"{sign}{line}" for line in range(100, 251) for sign in "+-"),
            "fractional": (f"{top}/{bottom}" for top in range(1, 17) for bottom in range(1, 17)),
        }[self.notation]
        prices = dict.fromkeys((*_PLAINEST[self.notation], *more))
        inside = [price for price in prices if not self.limit_broken(price)]
        return inside or [self.any(SeededDraw(0))]

    def axis(self, draw: Draw, value: str) -> Axis | None:
        if not is_price(value, self.notation):
            return None
        units, step = decimal_odds(value, self.notation)
        if value[0] == "-":
            low, high = self.favourites.start, self.favourites.stop - 1
            return Axis(step, low, high, "-{}".format, partial(_per_stake, 100))
        if self.notation == "decimal" and draw.chance(60):
            units, step = units * 10**self.places // step, 10**self.places
        if self.notation == "fractional" and draw.chance(40):
            profit = units - step
            return Axis(
                step, 1, self.max_term, f"{profit}/{{}}".format, partial(_per_stake, profit)
            )
        _, low, high = self._grid(step)
        return Axis(units, low, high, lambda n: self.write(n, step), lambda n: (Traced(n), step))

    def wire_type(self) -> Any:
        return str

    def breach(self, column: Sequence[str]) -> str | None:
        return next(filter(None, map(self.limit_broken, column)), None)

    def _limit_broken(self, price: str) -> str | None:
        # What is no price at all is for the oracle to refuse.
        if not is_price(price, self.notation):
            return None
        returned, staked = decimal_odds(price, self.notation)
        if returned * self.lowest[1] < self.lowest[0] * staked:
            return "min_price"
        if returned * self.highest[1] > self.highest[0] * staked:
            return "max_price"
        if self.notation == "decimal" and staked > 10**self.places:
            return "price_places"
        if self.notation == "fractional" and max(returned - staked, staked) > self.max_term:
            return "max_term"
        return None

    def simpler(self, value: str) -> Iterator[str]:
        yield from _PLAINEST[self.notation]
        yield from fewer_digits(value)


def _per_stake(profit: int, stake: int) -> tuple[Any, Any]:
    """Return the odds of a fixed profit, with the stake as the traced number."""
    traced = Traced(stake)
    return profit + traced, traced
