"""Betting prices, as a kind of field."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Annotated, Any

from lastcent.oracles._contracts.prices import PriceFormat, decimal_odds, is_price
from lastcent.oracles._internal import Axis, Draw, DrawContext, Ratio, ceil, fixed, kinds, matching

from .._generator import NothingToGenerate

PriceLimit = Annotated[str, matching(r"^[1-9][0-9]{0,14}(\.[0-9]{1,15})?\Z", "1001", "1.01")]

_PLAINEST = {
    "decimal": ("2", "3", "1.5", "1.1", "1.01"),
    "american": ("+100", "+200", "-200", "+150", "-300", "-110"),
    "fractional": ("1/1", "2/1", "1/2", "1/3", "2/3"),
}
_LONGEST_AMERICAN = 100_000
MAX_TERM = 1000
"""The largest term of a fraction, in a contract that has no limit for it."""


class Prices(kinds.Kind):
    """The prices of one notation, from `lowest` (or just above 1) to the limit `max_price`."""

    def __init__(
        self, notation: PriceFormat, limits: Any, lowest: str | None = None, room: int = 10**9
    ) -> None:
        """Lay out the grids. `room` is the most that a column of prices should multiply to."""
        self.notation, self.room = notation, max(1, room)
        self.places: int = limits.price_places
        self.max_term = most = int(getattr(limits, "max_term", MAX_TERM))
        self.lowest = Fraction(lowest or 1).as_integer_ratio()
        self.highest = Fraction(limits.max_price).as_integer_ratio()
        profit = self.lowest[0] - self.lowest[1]
        self.longest = 100 * self.lowest[1] // profit if profit else _LONGEST_AMERICAN
        """The largest A for which the American price -A is tried."""
        self.breach_by = lru_cache(maxsize=4096)(self.breach_by)  # type: ignore[method-assign]
        steps: Sequence[int] = {
            "decimal": [10**places for places in range(self.places + 1)],
            "american": [10, 100, 100, 1000, _LONGEST_AMERICAN],
            "fractional": sorted({*range(1, min(most, 1000)), most - 1 or 1, most}),
        }[notation]
        self.grids = [grid for grid in map(self.grid, steps) if grid[1] <= grid[2]]
        self.top = next((self.write(high, step) for step, _, high in self.grids[::-1]), "")
        """The highest price on the finest grid."""
        if not self.allows(self.top):
            raise NothingToGenerate(f"no {notation} price lies within the limits on prices")

    def grid(self, step: int) -> tuple[int, int, int]:
        """Return the step, and the least and most k for which k / step is inside the limits."""
        low = max(step + 1, ceil(self.lowest[0] * step, self.lowest[1]))
        high = self.highest[0] * step // self.highest[1]
        return step, low, min(high, step + self.max_term) if self.notation == "fractional" else high

    def write(self, units: int, step: int) -> str:
        if self.notation == "decimal":
            return fixed(units, len(str(step)) - 1)
        return self.at((units, step)) if self.notation == "american" else f"{units - step}/{step}"

    def at(self, odds: Ratio) -> str:
        """Write the price at these odds, or one just beside them. It may break the limits."""
        returned, staked = odds
        profit = max(1, returned - staked)
        if self.notation == "decimal":
            price = fixed(returned * 10**self.places // staked, self.places)
            return price.rstrip("0").rstrip(".") if self.places else price
        if self.notation == "american":
            is_odds_on = profit < staked
            return f"-{ceil(100 * staked, profit)}" if is_odds_on else f"+{100 * profit // staked}"
        part = Fraction(min(profit, staked), max(profit, staked)).limit_denominator(self.max_term)
        small, large = part.as_integer_ratio() if part else (1, self.max_term)
        return f"{small}/{large}" if profit < staked else f"{large}/{small}"

    def allows(self, price: str) -> bool:
        return is_price(price, self.notation) and not self.breach_by(price)

    def any(self, draw: Draw, ceiling: float | None = None) -> str:
        """Draw a price, no higher than the ceiling where the limits leave one."""
        step, low, high = draw.choice(self.grids)
        if self.notation == "fractional":
            # Fractions with small denominators are the ones in daily use.
            step, low, high = self.grids[draw.magnitude(0, len(self.grids) - 1)]
        if ceiling:
            step, low, high = self.grids[-1] if low > ceiling * step else (step, low, high)
            high = max(low, min(high, int(ceiling * step)))
        way = draw.integer(0, 19)
        if way < 10:
            units = draw.integer(low, min(high, low + 3 * step))
        elif way < 16:
            units = draw.magnitude(low, high)
        else:
            units = draw.choice((low, high)) if way > 17 else high - draw.magnitude(0, high - low)
        if self.notation == "decimal" and draw.chance(10):
            # Trailing zeros, on either side of the point.
            units = max(low, units - units % (step * draw.choice((1, 10))))
        price = self.write(units, step)
        # An American price is rounded down, and so may fall under the lowest.
        return self.top if price[0] in "+-" and self.breach_by(price) else price

    def long_product(self, draw: Draw, most: int) -> list[str]:
        """Draw prices whose long product is a round number, or nearly one."""
        odds = kinds.cancelling(draw, most, self.places)
        odds = odds if draw.chance(50) else kinds.almost_round(draw, self.places)
        return list(map(self.at, odds))

    def reaching(self, draw: Draw, count: int, peak: int) -> list[str]:
        """Draw prices whose product comes close to the peak, if the highest price allows."""
        highest = self.highest[0] / self.highest[1]
        each = max(10_001, int(min(highest, peak ** (1 / count)) * 10_000))
        least = max(10_001, each - each // draw.choice((2 * count, 100 * count)))
        return [self.at((draw.integer(least, each), 10_000)) for _ in range(count)]

    def one(self, context: DrawContext) -> str:
        draw = context.draw
        if context.size == kinds.TINY:
            return draw.choice(self.tiny(draw.choice((5, 300))))
        if context.hinted and draw.hints.texts and draw.chance(10):
            price = draw.choice(draw.hints.texts)
        elif draw.chance(12):
            # At or beside evens, and the whole numbers where a digit carries.
            whole = draw.choice((2, 2, 2, 3, 10, 11, 100, 101, 1000))
            price = self.at((whole * 10_000 + draw.choice((0, 0, 0, -1, -49, -50, -51, 1)), 10_000))
            price = "-100" if price == "+100" and draw.chance(50) else price
        else:
            price = self._from_numbers(context) if context.hinted or draw.chance(60) else ""
        return price if price and self.allows(price) else self.any(draw)

    def _from_numbers(self, context: DrawContext) -> str:
        """Draw the numbers that a price is written with, as any other number is drawn."""
        draw, (step, low, high) = context.draw, self.grids[-1]
        if self.notation == "decimal":
            units = context.signed(low, high, self.places)
            return self.at((units, step)) if draw.chance(70) else self.write(units, step)
        if self.notation == "american":
            sign, most = draw.choice((("+", 100 * high // step - 100), ("-", self.longest)))
            return f"{sign}{context.signed(100, max(100, most))}"
        # Round terms make ties, and a common factor troubles code that must reduce them.
        common = draw.amount(1, self.max_term // 2 or 1) if draw.chance(35) else 1
        terms = [context.signed(1, self.max_term // common) for _ in range(2)]
        if draw.chance(40):
            terms[draw.integer(0, 1)] = draw.choice((8, 40, 200, 16, 100))
        return "/".join(str(term * common) for term in terms)

    def many(self, context: DrawContext, count: int) -> list[str]:
        draw = context.draw
        if count < 3 and draw.chance(50) or count < 5 and context.hinted:
            return super().many(context, count)
        if count and context.size == kinds.LARGE and draw.chance(50):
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
        more = {
            "decimal": [fixed(units, 2) for units in range(101, 301)],
            "american": [f"{sign}{line}" for line in range(100, 251) for sign in "+-"],
            "fractional": [f"{top}/{bottom}" for top in range(1, 17) for bottom in range(1, 17)],
        }[self.notation]
        prices = dict.fromkeys((*_PLAINEST[self.notation], *more))
        return list(filter(self.allows, prices)) or [self.top]

    def axis(self, draw: Draw, value: str) -> Axis | None:
        if not is_price(value, self.notation):
            return None
        units, step = decimal_odds(value, self.notation)
        if value[0] == "-":
            return Axis(step, 100, self.longest, "-{}".format, partial(_per_stake, 100, step))
        if self.notation == "decimal" and draw.chance(60):
            units, step = units * 10**self.places // step, 10**self.places
        if self.notation == "fractional" and draw.chance(40):
            trace = partial(_per_stake, units - step, step)
            return Axis(step, 1, self.max_term, f"{units - step}/{{}}".format, trace)
        _, low, high = self.grid(step)
        write = partial(self.write, step=step)
        return Axis(units, low, high, write, lambda traced: (traced(units), step))

    def breach_by(self, price: str) -> str | None:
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
        yield from kinds.fewer_digits(value)


def _per_stake(profit: int, stake: int, trace: Any) -> tuple[Any, Any]:
    """Return the odds of a fixed profit, with the stake as the traced number."""
    traced = trace(stake)
    return profit + traced, traced
