"""Cases for odds-conversion."""

from collections.abc import Iterator
from itertools import product
from math import gcd
from typing import Annotated

from lastcent.oracles._contracts.odds_conversion import OddsConversion, OddsWorking
from lastcent.oracles._contracts.prices import PRICE_FORMATS, PriceFormat, decimal_odds, is_price
from lastcent.oracles._internal import Case, Choice, Positive, Tagged, about

from .._derived import Derived
from .._draw import Draw
from .._generator import Family, Limits, Solved, SomeOf
from .._numbers import Boundary
from .._sources import DrawContext
from .prices import PriceLimit, PricePlaces, Prices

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


class OddsCases(Derived[OddsConversion, OddsLimits]):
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

    def kinds(self) -> Tagged:
        target = Choice(*self.formats).limited_by("formats")
        conversions = (
            {"price": prices, "source": Choice(source), "target": target}
            for source, prices in self.prices.items()
        )
        return Tagged("source", *conversions).limited_by("formats")

    def too_large(self, case: Case) -> str | None:
        # The kinds would say the same, and take as long over it as the whole of so small a case.
        if case["source"] not in self.prices or case["target"] not in self.prices:
            return "formats"
        return self.prices[case["source"]].limit_broken(case["price"])

    def families(self) -> dict[Family, int]:
        return {self.drawn: 1}

    def drawn(self, draw: Draw) -> Case:
        source, target = draw.choice(self.formats), draw.choice(self.formats)
        return {
            "price": self.prices[source].one(DrawContext(draw)),
            "source": source,
            "target": target,
        }

    def harder(self, draw: Draw, solved: Solved) -> Iterator[Solved]:
        if draw.chance(3):
            # The way back troubles code that remembers a conversion in both directions.
            case = solved.case
            back = {"price": solved.answer, "source": case["target"], "target": case["source"]}
            yield from filter(None, [self.admit(back)])
        yield from super().harder(draw, solved)

    def repair(self, case: Case) -> Case:
        """The price's spelling decides its format."""
        if is_price(case["price"], case["source"]):
            return case
        spelt = [one for one in self.formats if is_price(case["price"], one)]
        return {**case, "source": spelt[0]} if spelt else case

    def simpler(self, case: Case) -> Iterator[Case]:
        yield from super().simpler(case)
        odds = decimal_odds(case["price"], case["source"])
        for source, prices in self.prices.items():
            yield {**case, "price": prices.at(odds), "source": source}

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
