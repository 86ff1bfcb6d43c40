"""bet-settlement: a whole ticket: systems, each-way, dead heats, Rule 4."""

from collections.abc import Iterator
from itertools import chain, combinations
from typing import Annotated, Any, Literal

from msgspec import Meta, to_builtins

from .._oracle import Case, Cents, Field, Law, Positive, Record, Step, about
from .._rounding import Mode, Ratio, added, multiplied, times, unrounded
from .._spelling import matching, ratio
from .base import PositiveCents, RoundingOracle, UnsignedText
from .prices import PriceFormat, decimal_odds, fraction, price_problems, signed

Result = Literal["win", "place", "half-win", "void", "half-lose", "lose"]
RoundPer = Literal["ticket", "line"]
StakePer = Literal["line", "ticket"]
DeadHeat = Literal["stake", "at-least-stake", "winnings"]
Deduction = Literal["winnings", "exchange"]
Terms = Annotated[str, matching(r"^[1-9][0-9]{0,8}/[1-9][0-9]{0,8}(?![\s\S])", "1/4")]

RETURN = "a return"
MOST_LINES = 1_000_000


class Leg(Record, frozen=True):
    price: str
    result: Result
    deduction: UnsignedText
    terms: Terms
    tied: Positive
    places_left: Positive


class Ticket(Record, frozen=True):
    stake: PositiveCents
    sizes: Annotated[list[Positive], Meta(min_length=1)]
    each_way: bool
    legs: Annotated[list[Leg], Meta(min_length=1, max_length=1000)]


class Settlement(Record, frozen=True):
    staked: Cents
    payout: Cents


class BetRules(Record, frozen=True):
    price_format: Annotated[PriceFormat, about("how prices are written")] = "decimal"
    rounding: Annotated[Mode, about("how returns are rounded")] = "floor"
    round_per: Annotated[RoundPer, about("round the ticket's return, or each line's")] = "ticket"
    stake_per: Annotated[StakePer, about("the stake is for each line, or for all")] = "line"
    dead_heat: Annotated[DeadHeat, about("what a dead heat divides")] = "stake"
    deduction: Annotated[Deduction, about("what a Rule 4 deduction comes off")] = "winnings"


_TWO_LEGS = [
    Leg("5", "win", deduction="0.25", terms="1/4", tied=1, places_left=3),
    Leg("9", "place", deduction="0", terms="1/4", tied=2, places_left=1),
]


class BetSettlement(RoundingOracle[Ticket, Settlement, BetRules]):
    statement = (
        "For each size k, every choice of k legs is a line, or a win line and a place line if "
        "each_way is true. A line costs the stake, and returns it times its legs' factors. A "
        "winner's factor is its price, with the deduction off the winnings, at the place terms "
        "on a place line, and times its share of a dead heat. Void is 1, half-win (1 + price) / 2, "
        "half-lose 1/2 and lose 0. The returns are added, then rounded down."
    )
    example = {"stake": 250, "sizes": [1, 2], "each_way": True, "legs": to_builtins(_TWO_LEGS)}
    fields = {
        "staked": Field("cent", "the bettor is overcharged", "the book is underpaid"),
        "payout": Field("cent", "the book overpays", "the bettor is underpaid"),
    }

    def work(self, case: Case) -> dict[str, int]:
        stake, lines = case["stake"], line_count(case)
        staked, parts = (stake * lines, 1) if self.rules.stake_per == "line" else (stake, lines)
        sides = self.sides(case)
        if self.rules.round_per == "ticket":
            factors = [added([self.all_lines(side, case["sizes"]) for side in sides])]
        else:
            choices = (combinations(side, size) for side in sides for size in case["sizes"])
            factors = list(map(multiplied, chain(*choices)))
        returns = [self.round(RETURN, stake * top, parts * per) for top, per in factors]
        return {"staked": staked, "payout": sum(returns)}

    def sides(self, case: Case) -> list[list[Ratio]]:
        """Return the legs' factors on a win line and, if each-way, on a place line."""
        sides = ("win", "place") if case["each_way"] else ("straight",)
        return [[self.factor(leg, side) for leg in case["legs"]] for side in sides]

    def factor(self, leg: Case, side: str) -> Ratio:
        result = leg["result"]
        if result == "win" or (result == "place" and side == "place"):
            return self.dead_heat(self.price(leg, side), self.share(leg, side))
        if result == "half-win":
            returned, staked = decimal_odds(leg["price"], self.rules.price_format)
            return staked + returned, 2 * staked
        return (1, 1) if result == "void" else (1, 2) if result == "half-lose" else (0, 1)

    def price(self, leg: Case, side: str) -> Ratio:
        """Return a winning leg's price, less its deduction and, on a place line, at its terms."""
        price = decimal_odds(leg["price"], self.rules.price_format)
        off, per = ratio(leg["deduction"])
        if off > 0:
            price = self.deducted(price, (per - off, per))
        return self.at_terms(price, fraction(leg["terms"])) if side == "place" else price

    def deducted(self, price: Ratio, kept: Ratio) -> Ratio:
        if self.rules.deduction == "winnings":
            return winnings_cut(price, kept)
        return max(101, self.hundredths(price, kept)), 100

    def hundredths(self, price: Ratio, kept: Ratio) -> int:
        top, bottom = 100 * price[0] * kept[0], price[1] * kept[1]
        return self.round("a reduced price x 100", top, bottom, "half-up")

    def at_terms(self, price: Ratio, terms: Ratio) -> Ratio:
        return winnings_cut(price, terms)

    def share(self, leg: Case, side: str) -> Ratio:
        """Return the part of the stake that wins. A win line pays only one place."""
        return 1 if side == "win" else min(leg["places_left"], leg["tied"]), leg["tied"]

    def dead_heat(self, price: Ratio, share: Ratio) -> Ratio:
        if self.rules.dead_heat == "winnings":
            return winnings_cut(price, share)
        top, bottom = factor = times(price, share)
        return (1, 1) if self.rules.dead_heat == "at-least-stake" and top < bottom else factor

    def all_lines(self, factors: list[Ratio], sizes: list[int]) -> Ratio:
        """Return the sum of every line's product of factors, without listing the lines.

        sums[k] is what all the lines of k legs come to, among the legs so far. With one more leg,
        a line either leaves it out, or is a line of k - 1 legs and that one.
        """
        sums, per = [1] + [0] * sizes[-1], 1
        for seen, (top, bottom) in enumerate(factors, 1):
            # A line too short to reach the least size with the legs to come needs no update.
            least = max(1, sizes[0] - len(factors) + seen)
            for size in range(min(seen, sizes[-1]), least - 1, -1):
                sums[size] = sums[size] * bottom + sums[size - 1] * top
            sums[0], per = sums[0] * bottom, per * bottom
        return sum([sums[size] for size in sizes]), per

    def problems(self, case: Case) -> Iterator[str]:
        sizes, notation = case["sizes"], self.rules.price_format
        if sizes != sorted(set(sizes)) or sizes[-1] > len(case["legs"]):
            yield "sizes: expected them rising, each once, up to the number of legs"
        if line_count(case) > MOST_LINES:
            yield f"sizes: they make more than {MOST_LINES:,} lines"
        for index, leg in enumerate(case["legs"]):
            yield from price_problems(leg["price"], notation, "legs[{}].price", index)
            (off, per), (top, bottom) = ratio(leg["deduction"]), fraction(leg["terms"])
            if off > per:
                yield f'legs[{index}].deduction: expected a part of 1, such as "0.25" for 25%'
            if top > bottom:
                yield f"legs[{index}].terms: expected at most 1"
            if leg["result"] == "place" and not case["each_way"]:
                yield f"legs[{index}].result: only an each-way ticket has place legs"
            if leg["tied"] > 1 and leg["result"] not in ("win", "place"):
                yield f"legs[{index}].tied: only win and place legs are tied"

    def tidy(self, case: Case) -> Case:
        notation = self.rules.price_format
        legs = [{**leg, "price": signed(leg["price"], notation)} for leg in case["legs"]]
        return {**case, "legs": legs}

    def explain(self, case: Case) -> Iterator[Step]:
        for index, factors in enumerate(zip(*self.sides(case), strict=True)):
            worth = [unrounded(top, bottom, kept=4) for top, bottom in factors]
            told = "{} to win and {} to place".format(*worth) if case["each_way"] else worth[0]
            yield Step("", f"leg {index + 1} has the factor {told}")
        yield Step("", f"the number of lines is {line_count(case)}")
        yield from super().explain(case)

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        payout, results = answer["payout"], {leg["result"] for leg in case["legs"]}
        yield Law("a payout is never negative", ("payout",), payout >= 0)
        if results == {"lose"}:
            yield Law("a ticket with every leg lost pays nothing", ("payout",), payout == 0)
        if results == {"void"} and self.rules.stake_per == "line":
            holds = payout == answer["staked"]
            yield Law("a void ticket pays what was staked", ("staked", "payout"), holds)


def winnings_cut(price: Ratio, part: Ratio) -> Ratio:
    """Return 1 + (price - 1) x part."""
    (returned, staked), (top, bottom) = price, part
    return staked * bottom + (returned - staked) * top, staked * bottom


def line_count(case: Case) -> int:
    legs, choices = len(case["legs"]), [1]
    for size in range(case["sizes"][-1]):
        choices.append(choices[-1] * (legs - size) // (size + 1))
    return sum([choices[size] for size in case["sizes"]]) * (2 if case["each_way"] else 1)
