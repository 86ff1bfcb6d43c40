"""Cases for parlay-settlement."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Meta

from lastcent.oracles._contracts.parlay_settlement import (
    LEG_RESULTS,
    LegResult,
    ParlaySettlement,
    ParlayWorking,
)
from lastcent.oracles._internal import Case, Choice, ListOf, Money, Natural, Positive, about

from .._derived import Derived
from .._draw import Draw
from .._generator import Count, Family, Limits, SomeOf, require_order
from .._numbers import Boundary, clamp, long_length, magnitude
from .._sources.products import almost_round, cancelling
from .prices import PriceLimit, PricePlaces, Prices

_MAX_TERM = 1000

RETURNED = "nothing but pushes and voids"
LATE_LOSS = "a lost leg after ones that stand"
REPEATED = "the same leg twice"
SMALL_FACTOR = "a factor below 0.01"
CARRY = "a factor that rounds up to a whole number"
LONG_PRODUCT = "a whole payout from a product of over 28 digits"
ROUNDED_DIFFERS = "the four-decimal factor would pay otherwise"
OVERSHOOT = "a running product above max_factor"
WIDE = "a payout past 2^32"
WIDEST = "a payout past 2^50"
LONGEST = "the most legs, the last of which counts"
AT_CAP = "a payout at the cap"
OVER_CAP = "a payout over the cap"


class ParlayLimits(Limits, frozen=True):
    min_legs: Annotated[Count, about("the fewest legs")] = 1
    max_legs: Annotated[Positive, Meta(le=2000), about("the most legs")] = 25
    min_price: Annotated[PriceLimit | None, about("the lowest price, as a decimal")] = None
    max_price: Annotated[PriceLimit, about("the highest price, as a decimal")] = "1001"
    price_places: Annotated[PricePlaces, about("the most decimals in a decimal price")] = 4
    min_stake: Annotated[Natural, about("the lowest stake, in cents")] = 1
    max_stake: Annotated[Positive, about("the highest stake, in cents")] = 10**9
    max_factor: Annotated[Positive, about("the highest final product")] = 10**9
    max_amount: Annotated[Positive, about("the highest payout, before any cap")] = 9 * 10**15
    results: Annotated[SomeOf[LegResult], about("the leg results tried")] = LEG_RESULTS


class ParlayCases(Derived[ParlaySettlement, ParlayLimits]):
    limits_type = ParlayLimits

    def __init__(self, oracle: ParlaySettlement, limits: ParlayLimits) -> None:
        super().__init__(oracle, limits)
        require_order(limits, "min_legs", "max_legs")
        require_order(limits, "min_stake", "max_stake")
        self.prices = Prices(
            oracle.rules.price_format,
            limits.min_price,
            limits.max_price,
            limits.price_places,
            _MAX_TERM,
            room=max(1, min(limits.max_factor, limits.max_amount // max(1, limits.min_stake))),
        )
        self.payout = Boundary("payout", oracle.rules.payout_rounding)
        self.factor = Boundary("factor's fifth decimal", "half-up")
        self.results = [result for result in LEG_RESULTS if result in limits.results]

    def kinds(self) -> dict[str, Any]:
        limits = self.limits
        leg = self.prices, Choice(*self.results).limited_by("results")
        legs = ListOf(leg, limits.min_legs, limits.max_legs)
        stake = Money(limits.min_stake, limits.max_stake)
        return {
            "legs": legs.limited_by("max_legs", "min_legs"),
            "stake_cents": stake.limited_by("max_stake", "min_stake"),
        }

    def joint_breach(self, case: Case, working: ParlayWorking) -> str | None:
        if working.product[0] > self.limits.max_factor * working.product[1]:
            return "max_factor"
        return "max_amount" if working.uncapped > self.limits.max_amount else None

    def families(self) -> dict[Family, int]:
        return {
            self.drawn: 28,
            self.break_even: 1,
            self.overshooting: 1,
            self.long_product: 5,
            self.long: 3,
        }

    def break_even(self, draw: Draw) -> Case:
        """Wins that all but make up for half-lost legs: a factor of 1, or a hair from it."""
        legs = [[self.prices.any(draw), "half-lose"] for _ in range(draw.integer(1, 3))]
        legs.append([self.prices.any(draw, ceiling=1.9), "win"])
        top, bottom = self.oracle.solve({"legs": legs, "stake_cents": 0})[1].product
        if 0 < top < bottom:
            legs.append([self.prices.at((bottom, top), draw.chance(40)), "win"])
        return {**self.drawn(draw), "legs": draw.shuffled(legs)}

    def overshooting(self, draw: Draw) -> Case:
        """Only the final product is limited, so it may go far higher on the way."""
        case, most = self.drawn(draw), self.limits.max_legs
        lowering = [result for result in ("half-lose", "lose") if result in self.results]
        if not lowering or most < 2:
            return case
        result = lowering[0] if draw.chance(75) else lowering[-1]
        halvings = magnitude(draw, 1, most - 1) if result == "half-lose" else 1
        peak = self.prices.room << min(halvings, 200) if result == "half-lose" else 10**100
        wins = self.prices.reaching(draw, draw.integer(1, most - halvings), peak)
        legs = [[price, self.results[0]] for price in wins]
        return {**case, "legs": legs + [[self.prices.any(draw), result]] * halvings}

    def long_product(self, draw: Draw) -> Case:
        """A round stake, on a product that only exact arithmetic can place beside a boundary."""
        limits = self.limits
        if draw.chance(50):
            count = long_length(draw, 1, min(limits.max_legs, 40))
            odds = cancelling(draw, count, limits.price_places)
        else:
            odds = almost_round(draw, limits.price_places)
        stake = draw.choice((1, 5)) * 10 ** draw.integer(0, 6) * self.oracle.rules.payout_unit
        return {
            "legs": [[self.prices.at(ratio), self.results[0]] for ratio in odds],
            "stake_cents": clamp(stake, limits.min_stake, limits.max_stake),
        }

    def simpler(self, case: Case) -> Iterator[Case]:
        yield from super().simpler(case)
        # Fewer legs move the boundary, so a stake is solved afresh for them.
        legs = case["legs"]
        for fewer in (legs[:1], legs[-1:], legs[:-1], legs[1:]):
            _, bottom = self.oracle.solve({"legs": fewer, "stake_cents": 0})[1].payable
            for stake in (bottom, bottom // 2, bottom - 1):
                yield {"legs": fewer, "stake_cents": stake}

    def situations(self) -> list[str]:
        return [
            *self.payout.situations,
            *self.factor.situations,
            *(f"a {result} leg that counts" for result in self.limits.results),
            *(RETURNED, LATE_LOSS, REPEATED, SMALL_FACTOR, CARRY, LONG_PRODUCT, ROUNDED_DIFFERS),
            *(OVERSHOOT, WIDE, WIDEST, LONGEST),
            *((AT_CAP, OVER_CAP) if self.oracle.rules.payout_cap is not None else ()),
        ]

    def overshoots(self, working: ParlayWorking) -> bool:
        top = bottom = 1
        for factor in working.factors:
            top, bottom = top * factor[0], bottom * factor[1]
            if top > self.limits.max_factor * bottom:
                return True
        return False

    def met(self, case: Case, working: ParlayWorking) -> Iterator[str]:
        legs, stake, rules = case["legs"], case["stake_cents"], self.oracle.rules
        results = {result for _, result in legs}
        top, bottom = working.product
        if not top:
            # A lost leg hides every other.
            lost = [result for result in results if self.oracle.ruled(result) == "lose"]
            if len(lost) == 1:
                yield f"a {lost[0]} leg that counts"
            if working.factors[0][0]:
                yield LATE_LOSS
            return
        for result in results:
            yield f"a {result} leg that counts"
        due, per = stake * working.payable[0], working.payable[1] * rules.payout_unit
        if edge := self.payout.met(due, per):
            yield edge
        if edge := self.factor.met(top * 10_000, bottom):
            yield edge
        if results <= {"push", "void"}:
            yield RETURNED
        if len(set(map(tuple, legs))) < len(legs):
            yield REPEATED
        if top * 100 < bottom:
            yield SMALL_FACTOR
        if 0 < (-top % bottom) * 20_000 <= bottom:
            yield CARRY
        if bottom > 10**28 and top > bottom and 2 * due % per == 0:
            yield LONG_PRODUCT
        shown = self.oracle.ten_thousandths(working.product)
        if stake * shown // 10_000 != stake * top // bottom:
            yield ROUNDED_DIFFERS
        if (top << min(len(legs), 200)) > self.limits.max_factor * bottom and self.overshoots(
            working
        ):
            yield OVERSHOOT
        if working.uncapped > 2**32:
            yield WIDE
        if working.uncapped > 2**50:
            yield WIDEST
        if len(legs) == self.limits.max_legs and len(set(working.factors[-1])) > 1:
            yield LONGEST
        if rules.payout_cap is not None and working.uncapped >= rules.payout_cap:
            yield AT_CAP if working.uncapped == rules.payout_cap else OVER_CAP
