"""Cases for parlay-settlement."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Annotated, get_args

from msgspec import Meta

from lastcent.oracles._contracts.parlay_settlement import LegResult, ParlaySettlement, ParlayWorking
from lastcent.oracles._internal import Case, Choice, Draw, Natural, Positive, about, clamp, times

from .._built_in_cases import Boundary, Bounds, BuiltInCases, Facts, Limited
from .._generator import Count, Limits, Places, SomeOf, require_order
from .prices import PriceLimit, Prices


class ParlayLimits(Limits, frozen=True):
    min_legs: Annotated[Count, about("the fewest legs")] = 1
    max_legs: Annotated[Positive, Meta(le=2000), about("the most legs")] = 25
    min_price: Annotated[PriceLimit | None, about("the lowest price, as a decimal")] = None
    max_price: Annotated[PriceLimit, about("the highest price, as a decimal")] = "1001"
    price_places: Annotated[Places, about("the most decimals in a decimal price")] = 4
    min_stake: Annotated[Natural, about("the lowest stake, in cents")] = 1
    max_stake: Annotated[Positive, about("the highest stake, in cents")] = 10**9
    max_factor: Annotated[Positive, about("the highest final product")] = 10**9
    max_amount: Annotated[Positive, about("the highest payout, before any cap")] = 9 * 10**15
    results: Annotated[SomeOf[LegResult], about("the leg results tried")] = get_args(LegResult)


class ParlayCases(BuiltInCases[ParlaySettlement, ParlayLimits]):
    turns = {"drawn": 28, "break_even": 2, "overshooting": 1, "long_product": 5, "long": 3}

    def __init__(self, oracle: ParlaySettlement, limits: ParlayLimits) -> None:
        super().__init__(oracle, limits)
        require_order(limits, "min_legs", "max_legs")
        require_order(limits, "min_stake", "max_stake")
        room = min(limits.max_factor, limits.max_amount // max(1, limits.min_stake))
        self.prices = Prices(oracle.rules.price_format, limits, limits.min_price, room)
        self.payout = Boundary("payout", oracle.rules.payout_rounding)
        self.factor = Boundary("factor's fifth decimal", "half-up")
        self.results = [result for result in get_args(LegResult) if result in limits.results]

    def bounds(self) -> Bounds:
        return {
            "price": self.prices,
            "result": Choice(*self.results).limited_by("results"),
            "stake_cents": Limited("max_stake", least="min_stake"),
        }

    def broken_limits(self, case: Case, working: ParlayWorking) -> Facts:
        yield "max_factor", working.product[0] > self.limits.max_factor * working.product[1]
        yield "max_amount", working.uncapped > self.limits.max_amount

    def break_even(self, draw: Draw) -> Case:
        """Build a bet in which a win makes up for half-lost legs: its factor is 1, or nearly."""
        price = self.prices.any(draw, ceiling=1.9)
        results = ["half-lose"] * draw.integer(1, 3) + draw.some(self.results)
        legs = [[price, result] for result in results if result != "lose"]
        top, bottom = self.unstaked(legs).product
        if 0 < top < bottom:
            legs.append([self.prices.at((bottom, top)), "win"])
        return {**self.drawn(draw), "legs": draw.shuffled(legs)}

    def overshooting(self, draw: Draw) -> Case:
        """Build a bet whose running product goes far above the limit on the final one."""
        case, most = self.drawn(draw), self.limits.max_legs
        lowering = [result for result in ("half-lose", "lose") if result in self.results]
        if not lowering or most < 2:
            return case
        result = lowering[0] if draw.chance(75) else lowering[-1]
        halvings = draw.magnitude(1, most - 1) if result == "half-lose" else 1
        peak = self.prices.room << min(halvings, 200) if result == "half-lose" else 10**100
        wins = self.prices.reaching(draw, draw.integer(1, most - halvings), peak)
        legs = [[price, self.results[0]] for price in wins]
        return {**case, "legs": legs + [[self.prices.any(draw), result]] * halvings}

    def long_product(self, draw: Draw) -> Case:
        """Build a bet with a round stake, whose long product lies on or beside a boundary."""
        limits = self.limits
        prices = self.prices.long_product(draw, draw.long_length(1, min(limits.max_legs, 40)))
        stake = draw.choice((1, 5)) * 10 ** draw.integer(0, 6) * self.oracle.rules.payout_unit
        legs = [[price, self.results[0]] for price in prices]
        if legs and "half-lose" in self.results and draw.chance(20):
            # Halving 10^k for k + 5 times puts the factor's fifth decimal on a half.
            top, bottom = self.unstaked(legs).product
            legs += [[prices[0], "half-lose"]] * (len(str(top // bottom)) + 5)
        return {"legs": legs, "stake_cents": clamp(stake, limits.min_stake, limits.max_stake)}

    def simpler(self, case: Case) -> Iterator[Case]:
        yield from super().simpler(case)
        # Fewer legs move the boundary, so a stake is solved afresh for them.
        legs = case["legs"]
        for fewer in (legs[:1], legs[-1:], legs[:-1], legs[1:]):
            _, bottom = self.unstaked(fewer).payable
            for stake in (bottom, bottom // 2, bottom - 1):
                yield {"legs": fewer, "stake_cents": stake}

    def situations(self) -> list[str]:
        # The oracle's example has decimal prices, which other formats cannot read.
        return list(dict(self.facts({"legs": [], "stake_cents": 0}, self.unstaked([]))))

    def unstaked(self, legs: list[list[str]]) -> ParlayWorking:
        return self.oracle.solve({"legs": legs, "stake_cents": 0})[1]

    def overshoots(self, working: ParlayWorking) -> bool:
        """Return whether the running product passes `max_factor` on the way to the final one."""
        most, (top, bottom) = self.limits.max_factor, working.product
        # A leg at most halves the product, so most bets need no closer look.
        if top << min(len(working.factors), 200) <= most * bottom:
            return False
        return any(top > most * bottom for top, bottom in accumulate(working.factors, times))

    def facts(self, case: Case, working: ParlayWorking) -> Facts:
        legs, stake, rules = case["legs"], case["stake_cents"], self.oracle.rules
        factors, (top, bottom), payable, payout = working
        results = counting = {result for _, result in legs}
        if not top:
            # A lost leg hides every other.
            lost = {result for result in results if self.oracle.ruled(result) == "lose"}
            counting = lost if len(lost) == 1 else set()
        due, per = stake * payable[0], payable[1] * rules.payout_unit
        by_shown = stake * self.oracle.ten_thousandths(working.product) // 10_000
        is_long, has_most = top > bottom > 10**28, top and len(legs) == self.limits.max_legs
        yield from self.payout.facts([(due, per)])
        yield from self.factor.facts([(top * 10_000, bottom)])
        for result in self.limits.results:
            yield f"a {result} leg that counts", result in counting
        yield "nothing but pushes and voids", top and results <= {"push", "void"}
        yield "a lost leg after ones that stand", not top and factors[0][0]
        yield "the same leg twice", top and len(set(map(tuple, legs))) < len(legs)
        yield "a factor below 0.01", 0 < top * 100 < bottom
        yield "a factor that rounds up to a whole number", 0 < (-top % bottom) * 20_000 <= bottom
        yield "a whole payout from a product of over 28 digits", is_long and 2 * due % per == 0
        yield "the four-decimal factor would pay otherwise", by_shown != stake * top // bottom
        yield "a running product above max_factor", self.overshoots(working)
        yield "a payout past 2^32", payout > 2**32
        yield "a payout past 2^50", payout > 2**50
        yield "the most legs, the last of which counts", has_most and len(set(factors[-1])) > 1
        if rules.payout_cap is not None:
            yield "a payout at the cap", top and payout == rules.payout_cap
            yield "a payout over the cap", payout > rules.payout_cap
