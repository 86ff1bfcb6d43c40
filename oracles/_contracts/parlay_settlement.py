"""parlay-settlement: what a bet on several legs pays."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from .._oracle import Case, Field, Law, Natural, Positive, Record, Step, about
from .._rounding import ROUND, Mode, Ratio, fixed, half_up, multiplied, to_places, unrounded
from .base import BuiltIn, NaturalCents
from .prices import PriceFormat, decimal_odds, price_problems, signed

LegResult = Literal["win", "push", "void", "half-win", "half-lose", "lose"]
NoResult = Literal["drop", "void-bet", "lose"]
PayoutFrom = Literal["exact", "rounded"]
Leg = tuple[Annotated[str, Meta(title="price")], Annotated[LegResult, Meta(title="result")]]
Places = Annotated[int, Meta(ge=1, le=30)]

_AT_ANY_PRICE = {"drop": (1, 1), "void-bet": (1, 1), "half-lose": (1, 2), "lose": (0, 1)}


class Bet(Record, frozen=True):
    legs: list[Leg]
    stake_cents: NaturalCents


class ParlayRules(Record, frozen=True):
    payout_rounding: Annotated[Mode, about("how the payout is rounded")] = "floor"
    payout_unit: Annotated[Positive, about("the cents that the payout is rounded to")] = 1
    payout_from: Annotated[PayoutFrom, about("the exact or the four-decimal factor")] = "exact"
    payout_cap: Annotated[Natural | None, about("the most paid, in cents, stake included")] = None
    price_format: Annotated[PriceFormat, about("how prices are written")] = "decimal"
    leg_places: Annotated[Places | None, about("decimals kept of each leg's factor")] = None
    push: Annotated[NoResult, about("what a pushed leg does")] = "drop"
    void: Annotated[NoResult, about("what a void leg does")] = "drop"


class ParlayWorking(NamedTuple):
    factors: list[Ratio]
    product: Ratio
    payable: Ratio
    uncapped: int


class ParlaySettlement(BuiltIn[Bet, tuple[str, int], ParlayRules]):
    statement = (
        "Each leg at decimal price d has a factor: win d, push and void 1, half-win (1 + d) / 2, "
        "half-lose 1/2, lose 0. The bet's factor is their exact product, written with four "
        "decimals, rounded half up. The payout is the stake times the exact product, rounded "
        "down to a cent."
    )
    spread = True
    example = {"legs": [["1.33", "win"], ["1.91", "half-win"]], "stake_cents": 333}
    fields = {
        "factor": Field(),
        "payout": Field("cent", "the book overpays", "the bettor is underpaid"),
    }
    alternatives = {"payout_unit": (1, 5, 10, 100), "leg_places": (None, 2, 3, 4)}

    def solve(self, case: Case) -> tuple[list[Any], ParlayWorking]:
        rules = self.rules
        factors = [self.leg_factor(price, self.ruled(result)) for price, result in case["legs"]]
        product = (1, 1) if self.is_void(case["legs"]) else self.multiply(factors)
        shown = self.ten_thousandths(product)
        payable = product if rules.payout_from == "exact" else (shown, 10_000)
        uncapped = self.payout(case["stake_cents"], payable)
        payout = uncapped if rules.payout_cap is None else min(uncapped, rules.payout_cap)
        return [fixed(shown, 4), payout], ParlayWorking(factors, product, payable, uncapped)

    def ruled(self, result: str) -> str:
        """Return the result that a leg counts as. The house rules decide a push and a void."""
        if result == "push":
            return self.rules.push
        return self.rules.void if result == "void" else result

    def is_void(self, legs: list[list[str]]) -> bool:
        if "void-bet" not in (self.rules.push, self.rules.void):
            return False
        ruled = {self.ruled(result) for _, result in legs}
        return "void-bet" in ruled and "lose" not in ruled

    def leg_factor(self, price: str, ruled: str) -> Ratio:
        returned, staked = decimal_odds(price, self.rules.price_format)
        if ruled == "win":
            factor = returned, staked
        elif ruled == "half-win":
            factor = staked + returned, 2 * staked
        else:
            factor = _AT_ANY_PRICE[ruled]
        return to_places(factor, self.rules.leg_places) if self.rules.leg_places else factor

    def multiply(self, factors: list[Ratio]) -> Ratio:
        return multiplied(factors)

    def ten_thousandths(self, product: Ratio) -> int:
        return half_up(product[0] * 10_000, product[1])

    def payout(self, stake_cents: int, factor: Ratio) -> int:
        unit = self.rules.payout_unit
        return ROUND[self.rules.payout_rounding](stake_cents * factor[0], factor[1] * unit) * unit

    def problems(self, case: Case) -> Iterator[str]:
        for index, (price, _) in enumerate(case["legs"]):
            yield from price_problems(price, self.rules.price_format, "legs[{}][0]", index)

    def tidy(self, case: Case) -> Case:
        legs = [[signed(price, self.rules.price_format), result] for price, result in case["legs"]]
        return {**case, "legs": legs}

    def explain(self, case: Case) -> Iterator[Step]:
        (factor, payout), working = self.solve(case)
        rules, stake = self.rules, case["stake_cents"]
        for index, (price, result) in enumerate(case["legs"]):
            worth = unrounded(*working.factors[index], kept=4)
            yield Step("", f"leg {index + 1}: {result} at {price} has the factor {worth}")
        if self.is_void(case["legs"]):
            yield Step("", "the house rules void the whole bet: its factor is 1")
        product = unrounded(*working.product, kept=4)
        yield Step("factor", f"the product {product} is written half-up as {factor}")
        top, bottom = working.payable
        text = f"{stake} x {unrounded(top, bottom, kept=4)} = {unrounded(stake * top, bottom)}"
        text += f" rounds {rules.payout_rounding} to {working.uncapped}"
        if rules.payout_unit > 1:
            text += f", in units of {rules.payout_unit}"
        if payout != working.uncapped:
            text += f", capped at {payout}"
        yield Step("payout", text)

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        payout, rules = answer["payout"], self.rules
        top, bottom = self.solve(case)[1].payable
        due = case["stake_cents"] * top
        yield Law("a payout is never negative", ("payout",), payout >= 0)
        if top == 0:
            yield Law("a lost bet pays nothing", ("payout",), payout == 0)
        if rules.payout_cap is not None:
            yield Law("no payout is above the cap", ("payout",), payout <= rules.payout_cap)
        if rules.payout_cap is None or due <= rules.payout_cap * bottom:
            holds = abs(payout * bottom - due) < rules.payout_unit * bottom
            law = "the payout is less than one rounding unit from stake x factor"
            yield Law(law, ("payout",), holds)
