"""Betting prices within limits, in any notation."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated

from msgspec import Meta

from lastcent.oracles._prices import PriceFormat, decimal_odds
from lastcent.oracles._rounding import Ratio, ceil, fixed

from ._draw import Draw
from ._generator import NothingToGenerate
from ._numbers import convergents, magnitude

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


class Prices:
    """The prices of one notation from `lowest` (or just above 1) to `highest`."""

    def __init__(
        self, notation: PriceFormat, lowest: str | None, highest: str, places: int, max_term: int
    ) -> None:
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
        """The step, and the least and most k for which k / step is a price."""
        low = max(step + 1, ceil(self.lowest[0] * step, self.lowest[1]))
        high = self.highest[0] * step // self.highest[1]
        if self.notation == "american":
            low = max(low, 200)
        elif self.notation == "fractional":
            high = min(high, step + self.max_term)
        return step, low, high

    def _favourites(self) -> range:
        """The A for which -A is a price. These lie on no grid."""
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
        """A price, no higher than the ceiling where the limits leave one."""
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
        return self.write(units, step)

    def near(self, odds: Ratio, above: bool = False) -> str:
        """The price at these odds or next to them, on one side. It may be outside the limits."""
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

    def breach(self, price: str) -> str | None:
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

    def simpler(self, price: str) -> Iterator[str]:
        """Plainer prices, then this one with a digit lost or lowered. Some are not prices."""
        yield from _PLAINEST[self.notation]
        yield price.partition(".")[0]
        digits = [index for index, character in enumerate(price) if character.isdigit()]
        for index in reversed(digits):
            yield price[:index] + price[index + 1 :]
        for index in digits:
            for digit in "015":
                if digit < price[index]:
                    yield price[:index] + digit + price[index + 1 :]
