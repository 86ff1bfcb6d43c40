"""Cases for odds-conversion."""

from collections.abc import Iterator
from itertools import product
from math import gcd
from typing import Annotated, get_args

from lastcent.oracles._contracts.odds_conversion import OddsConversion, OddsWorking
from lastcent.oracles._contracts.prices import PriceFormat, decimal_odds, is_price
from lastcent.oracles._internal import Case, Choice, Draw, DrawContext, Positive, about, kinds

from .._built_in_cases import Boundary, BuiltInCases, Facts
from .._generator import Limits, Places, Solved, SomeOf
from .prices import PriceLimit, Prices


class OddsLimits(Limits, frozen=True):
    max_price: Annotated[PriceLimit, about("the highest price, as a decimal")] = "1001"
    price_places: Annotated[Places, about("the most decimals in a decimal price")] = 4
    max_term: Annotated[Positive, about("the largest term of a fraction")] = 1000
    formats: Annotated[SomeOf[PriceFormat], about("the formats tried")] = get_args(PriceFormat)


class OddsCases(BuiltInCases[OddsConversion, OddsLimits]):
    turns = {"drawn": 1}

    def __init__(self, oracle: OddsConversion, limits: OddsLimits) -> None:
        super().__init__(oracle, limits)
        self.formats = limits.formats
        self.prices = {notation: Prices(notation, limits, "1.01") for notation in self.formats}
        self.highest = self.prices[self.formats[0]].highest
        self.boundaries = {
            notation: Boundary(f"{notation} answer", oracle.rules.rounding, closeness=100)
            for notation in self.formats
            if notation != "fractional"
        }

    def kinds(self) -> kinds.Kind:
        """Return one record for each source format, since that decides the kind of the price."""
        target = Choice(*self.formats).limited_by("formats")
        conversions = (
            {"source": Choice(source), "price": prices, "target": target}
            for source, prices in self.prices.items()
        )
        return kinds.OneOf(*conversions).limited_by("formats")

    def too_large(self, case: Case) -> str | None:
        # The kinds would say the same, and take as long over it as the whole of so small a case.
        if case["source"] not in self.prices or case["target"] not in self.prices:
            return "formats"
        return self.prices[case["source"]].breach_by(case["price"])

    def drawn(self, draw: Draw) -> Case:
        source, target = draw.choice(self.formats), draw.choice(self.formats)
        price = self.prices[source].one(DrawContext(draw))
        return {"price": price, "source": source, "target": target}

    def harder(self, draw: Draw, solved: Solved) -> Iterator[Solved]:
        if draw.chance(3):
            # The way back troubles code that remembers a conversion in both directions.
            case = solved.case
            back = {"price": solved.answer, "source": case["target"], "target": case["source"]}
            yield from filter(None, [self.admit(back)])
        yield from super().harder(draw, solved)

    def repair(self, case: Case) -> Case:
        """Set `source` to the format that the price is written in."""
        if is_price(case["price"], case["source"]):
            return case
        spelt = [notation for notation in self.formats if is_price(case["price"], notation)]
        return {**case, "source": spelt[0]} if spelt else case

    def simpler(self, case: Case) -> Iterator[Case]:
        yield from super().simpler(case)
        odds = decimal_odds(case["price"], case["source"])
        for source, prices in self.prices.items():
            yield {**case, "price": prices.at(odds), "source": source}

    def situations(self) -> list[str]:
        pairs = [f"{source} to {target}" for source, target in product(self.formats, repeat=2)]
        edges = [name for boundary in self.boundaries.values() for name in boundary.situations]
        return pairs + edges + super().situations()

    def met(self, case: Case, working: OddsWorking) -> set[str]:
        found = super().met(case, working)
        found.add(f"{case['source']} to {case['target']}")
        if figure := working[1]:
            found.update(self.boundaries[case["target"]].met([figure]))
        return found

    def facts(self, case: Case, working: OddsWorking) -> Facts:
        (returned, staked), source, target = working[0], case["source"], case["target"]
        common = gcd(returned, staked) if target == "fractional" else 0
        is_evens, is_lowest = returned == 2 * staked, 100 * returned == 101 * staked
        is_under = target == "american" and 199 * staked <= 100 * returned < 200 * staked
        is_highest = returned * self.highest[1] == self.highest[0] * staked
        yield "evens", is_evens
        yield "just under evens, written as American", is_under
        yield "a fraction that is not in lowest terms", common > 1 and source == "fractional"
        yield "a fractional answer that is a whole number", common == staked
        is_long = max(returned - staked, staked) > 1000 * common
        yield "a fractional answer with a term past 1000", 0 < common < staked and is_long
        yield "the lowest price", is_lowest
        yield "the highest price", is_highest and not (is_evens or is_under or is_lowest)
