"""Cases for odds-conversion."""

from collections.abc import Iterator
from itertools import product
from math import gcd
from typing import Annotated

from lastcent.oracles._odds import OddsConversion, OddsWorking
from lastcent.oracles._oracle import Case, Positive, about
from lastcent.oracles._prices import PRICE_FORMATS, PriceFormat, decimal_odds, is_price
from lastcent.oracles._rounding import Ratio

from ._draw import Draw
from ._generator import Family, Generator, Limits, SomeOf
from ._numbers import Boundary, magnitude
from ._prices import PriceLimit, PricePlaces, Prices

_LOWEST = "1.01"

EVENS = "evens"
UNDER_EVENS = "just under evens, written as American"
UNREDUCED = "a fraction that is not in lowest terms"
WHOLE = "a fractional answer that is a whole number"
LONG_FRACTION = "a fractional answer with a term past 1000"
SHORTEST = "the lowest price"
LONGEST = "the highest price"


class OddsLimits(Limits, frozen=True):
    max_price: Annotated[PriceLimit, about("the highest price, as a decimal")] = "1001"
    price_places: Annotated[PricePlaces, about("the most decimals in a decimal price")] = 4
    max_term: Annotated[Positive, about("the largest term of a fraction")] = 1000
    formats: Annotated[SomeOf[PriceFormat], about("the formats tried")] = PRICE_FORMATS


class OddsCases(Generator[OddsConversion, OddsLimits]):
    limits_type = OddsLimits

    def __init__(self, oracle: OddsConversion, limits: OddsLimits) -> None:
        super().__init__(oracle, limits)
        self.formats = limits.formats
        self.prices = {
            notation: Prices(
                notation, _LOWEST, limits.max_price, limits.price_places, limits.max_term
            )
            for notation in self.formats
        }
        self.highest = self.prices[self.formats[0]].highest
        self.boundaries = {
            notation: Boundary(f"{notation} answer", oracle.rules.rounding, closeness=100)
            for notation in self.formats
            if notation != "fractional"
        }

    def families(self) -> dict[Family, int]:
        return {
            self.everyday: 5,
            self.on_boundary: 5,
            self.solved: 2,
            self.landmark: 2,
            self.unreduced: 1,
            self.most_digits: 1,
        }

    def everyday(self, draw: Draw) -> Case:
        source = draw.choice(self.formats)
        return _case(self.prices[source].any(draw), source, draw.choice(self.formats))

    def on_boundary(self, draw: Draw) -> Case:
        """Pick a boundary of the answer's rounding, then the price nearest to it."""
        source, target = draw.choice(self.formats), draw.choice(self.formats)
        if target not in self.boundaries:
            return self.everyday(draw)
        half = self.boundaries[target].aims_at_halves(draw)
        if target == "american" and draw.chance(50):
            halves = 2 * magnitude(draw, 100, 9_999) + half
            odds = halves + 200, halves
        else:
            step = 100 if target == "american" else 10**self.oracle.rules.decimal_places
            low = step + step // 100
            high = max(low, step * self.highest[0] // self.highest[1] - 1)
            odds = 2 * magnitude(draw, low, high) + half, 2 * step
        return _case(self.prices[source].near(odds, draw.chance(35)), source, target)

    def solved(self, draw: Draw) -> Case:
        """Pick a denominator, then solve for the price that lands nearest to a boundary."""
        source, target = self.formats[-1], draw.choice(self.formats)
        if target not in self.boundaries or not self.prices[source].grids:
            return self.everyday(draw)
        step, low, high = draw.choice(self.prices[source].grids)
        scale = 100 if target == "american" else 10**self.oracle.rules.decimal_places
        units = self.boundaries[target].solve(draw, scale, step, low, high)
        return _case(self.prices[source].write(units, step), source, target)

    def unreduced(self, draw: Draw) -> Case:
        """Terms with a common factor of any size."""
        if "fractional" not in self.prices:
            return self.everyday(draw)
        most = self.limits.max_term
        common = magnitude(draw, 1, most) if draw.chance(50) else draw.integer(1, most // 2 or 1)
        top, bottom = (common * draw.integer(1, most // common) for _ in range(2))
        target = "fractional" if draw.chance(60) else draw.choice(self.formats)
        return _case(f"{top}/{bottom}", "fractional", target)

    def most_digits(self, draw: Draw) -> Case:
        """High prices on the finest grid: the longest to write, and to reduce."""
        prices = self.prices[draw.choice(self.formats[:1] * 2 + self.formats)]
        if not prices.grids:
            return self.everyday(draw)
        step, low, high = prices.grids[-1]
        units = draw.integer(max(low, high - step) if draw.chance(30) else low, high)
        return _case(prices.write(units, step), prices.notation, draw.choice(self.formats))

    def landmark(self, draw: Draw) -> Case:
        """At or beside evens, the limits, and the whole numbers where a digit carries."""
        source = draw.choice(self.formats)
        whole = draw.choice((3, 10, 11, 100, 101, 1000))
        if draw.chance(50):
            odds: Ratio = (whole if draw.chance(30) else 2), 1
            odds = odds[0] * 10_000 + draw.choice((0, -1, -49, -50, -51, 1)), 10_000
        else:
            odds = draw.choice(((101, 100), self.highest, (whole, 1), (2, 1)))
        price = self.prices[source].near(odds)
        if price == "+100" and draw.chance(50):
            price = "-100"
        return _case(price, source, draw.choice(self.formats))

    def tiny(self) -> Iterator[Case]:
        prices = {
            "decimal": [
                *map(str, range(2, 12)),
                *(f"{n // 100}.{n % 100:02}" for n in range(101, 301)),
            ],
            "american": [f"{sign}{line}" for line in range(100, 251) for sign in "+-"],
            "fractional": [f"{top}/{bottom}" for top, bottom in product(range(1, 17), repeat=2)],
        }
        for source, target in product(self.formats, repeat=2):
            for price in prices[source]:
                yield _case(price, source, target)

    def repair(self, case: Case) -> Case:
        """The price's spelling decides its format."""
        spelt = [one for one in self.formats if is_price(case["price"], one)]
        return {**case, "source": spelt[0]} if spelt else case

    def simpler(self, case: Case) -> Iterator[Case]:
        for price in self.prices[case["source"]].simpler(case["price"]):
            yield {**case, "price": price}
        odds = decimal_odds(case["price"], case["source"])
        for source, prices in self.prices.items():
            yield _case(prices.near(odds), source, case["target"])

    def breach(self, case: Case, working: OddsWorking) -> str | None:
        if case["source"] not in self.prices or case["target"] not in self.prices:
            return "formats"
        return self.prices[case["source"]].breach(case["price"])

    def situations(self) -> list[str]:
        return [
            *(f"{source} to {target}" for source, target in product(self.formats, repeat=2)),
            *(name for boundary in self.boundaries.values() for name in boundary.situations),
            *(EVENS, UNDER_EVENS, UNREDUCED, WHOLE, LONG_FRACTION, SHORTEST, LONGEST),
        ]

    def met(self, case: Case, working: OddsWorking) -> Iterator[str]:
        (returned, staked), figure = working
        source, target = case["source"], case["target"]
        yield f"{source} to {target}"
        if figure is None:
            common = gcd(returned, staked)
            if common == staked:
                yield WHOLE
            elif returned - staked > 1000 * common or staked > 1000 * common:
                yield LONG_FRACTION
            if source == "fractional" and common > 1:
                yield UNREDUCED
        elif edge := self.boundaries[target].met(*figure):
            yield edge
        if returned == 2 * staked:
            yield EVENS
        elif target == "american" and 199 * staked <= 100 * returned < 200 * staked:
            yield UNDER_EVENS
        elif 100 * returned == 101 * staked:
            yield SHORTEST
        elif returned * self.highest[1] == self.highest[0] * staked:
            yield LONGEST


def _case(price: str, source: str, target: str) -> Case:
    return {"price": price, "source": source, "target": target}
