"""Cases for parlay-settlement."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Annotated

from msgspec import Meta

from lastcent.oracles._oracle import Case, Natural, Positive, about
from lastcent.oracles._parlay import LEG_RESULTS, LegResult, ParlaySettlement, ParlayWorking
from lastcent.oracles._prices import decimal_odds
from lastcent.oracles._rounding import Ratio

from ._draw import Draw
from ._generator import Count, Family, Generator, Limits, SomeOf, require_order
from ._numbers import NUDGES, WIDTHS, Boundary, amount, clamp, long_length, magnitude
from ._prices import PriceLimit, PricePlaces, Prices
from ._products import almost_round, cancelling

Legs = list[list[str]]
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


class ParlayCases(Generator[ParlaySettlement, ParlayLimits]):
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
        )
        self.payout = Boundary("payout", oracle.rules.payout_rounding)
        self.factor = Boundary("factor's fifth decimal", "half-up")
        self.whole_factor = Boundary("factor", "floor")
        self.room = max(1, min(limits.max_factor, limits.max_amount // max(1, limits.min_stake)))
        # A lost or voided bet tests no arithmetic, so most families leave those legs out.
        standing = [one for one in limits.results if oracle.ruled(one) not in ("lose", "void-bet")]
        self.standing = standing + [one for one in standing if one == "win"] * 4 or limits.results
        self.win = "win" if "win" in limits.results else self.standing[0]

    def families(self) -> dict[Family, int]:
        return {
            self.everyday: 14,
            self.factor_on_boundary: 10,
            self.break_even: 1,
            self.mixed: 8,
            self.wide: 4,
            self.overshooting: 1,
            self.long_product: 3,
            self.long: 2,
        }

    def everyday(self, draw: Draw) -> Case:
        return self.bet(draw, self.legs(draw, draw.integer(1, 4), self.standing))

    def factor_on_boundary(self, draw: Draw) -> Case:
        """The last price is solved to put the factor on a tie, or next to a carry."""
        count = max(self.limits.min_legs, min(self.limits.max_legs, draw.integer(2, 4)))
        legs = self.legs(draw, count, self.standing)
        top, bottom = self.working(legs[:-1]).product
        if self.prices.grids and top:
            step, low, high = self.prices.grids[-1] if draw.chance(50) else self.prices.grid(draw)
            high = clamp(self.room * bottom * step // top, low, high)
            if draw.chance(25):
                units = self.whole_factor.solve(draw, top, bottom * step, low, high)
            else:
                units = self.factor.solve(draw, top * 10_000, bottom * step, low, high)
            legs[-1] = [self.prices.write(units, step), self.win]
        return self.bet(draw, legs)

    def break_even(self, draw: Draw) -> Case:
        """Wins that all but make up for half-lost legs: a factor of 1, or a hair from it."""
        if "half-lose" not in self.limits.results:
            return self.everyday(draw)
        legs = [[self.prices.any(draw), "half-lose"] for _ in range(draw.integer(1, 3))]
        if draw.chance(70):
            legs.append([self.prices.any(draw, ceiling=1.9), self.win])
        top, bottom = self.working(legs).product
        if 0 < top < bottom:
            legs.append([self.prices.near((bottom, top), draw.chance(40)), self.win])
        return self.bet(draw, draw.shuffled(legs)) if self.fits(legs) else self.everyday(draw)

    def mixed(self, draw: Draw) -> Case:
        """A few kinds of result at a time, with repeats, and now and then one odd leg."""
        results = draw.some(self.limits.results if draw.chance(30) else self.standing)
        if draw.chance(30):
            results = [draw.choice(self.limits.results)]
        legs = self.legs(draw, magnitude(draw, 1, 16) - draw.chance(3), results)
        if legs and draw.chance(25):
            legs[draw.integer(0, len(legs) - 1)] = list(min(legs))
        if legs and draw.chance(35):
            odd = [self.prices.any(draw), draw.choice(self.limits.results)]
            legs[draw.choice((-1, 0, len(legs) // 2))] = odd
        return self.bet(draw, legs)

    def wide(self, draw: Draw) -> Case:
        """High prices, with a payout beside a machine width, the limit or the cap."""
        legs = self.winning(draw, self.high_odds(draw, draw.integer(1, 5), self.room))
        top, bottom = self.working(legs).payable
        aim = draw.choice((*WIDTHS[:3], self.limits.max_amount))
        if self.oracle.rules.payout_cap is not None and draw.chance(50):
            aim = self.oracle.rules.payout_cap
        low, high = self.stakes(top, bottom)
        stake = clamp(aim * bottom // (top or 1) + draw.choice(NUDGES), low, high)
        if draw.chance(40):
            stake = self.payout.solve(draw, top, bottom * self.oracle.rules.payout_unit, low, high)
        return {"legs": legs, "stake_cents": stake}

    def overshooting(self, draw: Draw) -> Case:
        """Only the final product is limited, so it may go far higher on the way."""
        count = draw.integer(1, max(1, self.limits.max_legs - 1))
        lowering = [one for one in ("half-lose", "lose") if one in self.limits.results]
        if not lowering:
            return self.wide(draw)
        result = lowering[0] if draw.chance(75) else lowering[-1]
        halvings = magnitude(draw, 1, count) if result == "half-lose" else 1
        wins = max(1, min(count, self.limits.max_legs - halvings))
        peak = self.room * 2 ** min(halvings, 200) if result == "half-lose" else 10**100
        legs = [[self.prices.near(odds), self.win] for odds in self.high_odds(draw, wins, peak)]
        legs += [[self.prices.any(draw), result] for _ in range(halvings)]
        return self.bet(draw, legs) if self.fits(legs) else self.wide(draw)

    def high_odds(self, draw: Draw, count: int, peak: int) -> list[Ratio]:
        """Odds whose product comes close to the peak, if the highest price allows."""
        highest = self.prices.highest[0] / self.prices.highest[1]
        each = max(10_001, int(min(highest, peak ** (1 / count)) * 10_000))
        least = max(10_001, each - each // draw.choice((2 * count, 100 * count)))
        return [(draw.integer(least, each), 10_000) for _ in range(count)]

    def long_product(self, draw: Draw) -> Case:
        """A payout on or next to a boundary that only an exact product can place."""
        places = self.limits.price_places
        if draw.chance(50):
            odds = cancelling(draw, long_length(draw, 1, min(self.limits.max_legs, 40)), places)
        else:
            odds = almost_round(draw, places)
        legs = self.winning(draw, odds)
        low, high = self.stakes(*self.working(legs).payable)
        round_stake = draw.choice((1, 5)) * 10 ** draw.integer(0, 6) * self.oracle.rules.payout_unit
        return {"legs": legs, "stake_cents": clamp(round_stake, low, high)}

    def long(self, draw: Draw) -> Case:
        count = long_length(draw, self.limits.min_legs, self.limits.max_legs)
        draw = draw.bulk()
        results = (
            draw.some(self.standing) if draw.chance(50) else [draw.choice(self.limits.results)]
        )
        legs = self.legs(draw, count, results)
        if legs and draw.chance(30):
            legs[-1] = [self.prices.any(draw, ceiling=2), draw.choice(self.limits.results)]
        return self.bet(draw, legs)

    def legs(self, draw: Draw, count: int, results: Sequence[str]) -> Legs:
        """Legs that share out the room left under the highest factor."""
        room: float = self.room
        legs = []
        for left in range(clamp(count, self.limits.min_legs, self.limits.max_legs), 0, -1):
            result = draw.choice(results)
            if result in ("win", "half-win"):
                price = self.prices.any(draw, ceiling=room ** (1 / left))
                returned, staked = decimal_odds(price, self.prices.notation)
                room = max(1, room * staked / returned)
            else:
                price = self.prices.any(draw)
            legs.append([price, result])
        return legs

    def winning(self, draw: Draw, odds: list[Ratio]) -> Legs:
        """Winning legs at these odds, as far as the limits allow them."""
        legs = [[self.prices.near(ratio), self.win] for ratio in odds[: self.limits.max_legs]]
        return legs if legs and self.fits(legs) else self.legs(draw, len(odds), [self.win])

    def fits(self, legs: Legs) -> bool:
        case = {"legs": legs, "stake_cents": self.limits.min_stake}
        return self.breach(case, self.oracle.solve(case)[1]) is None

    def working(self, legs: Legs) -> ParlayWorking:
        return self.oracle.solve({"legs": legs, "stake_cents": 0})[1]

    def stakes(self, top: int, bottom: int) -> tuple[int, int]:
        low, high = self.limits.min_stake, self.limits.max_stake
        return low, clamp(self.limits.max_amount * bottom // top, low, high) if top else high

    def bet(self, draw: Draw, legs: Legs) -> Case:
        """Complete a case with a stake, mostly one solved to put the payout on a boundary."""
        top, bottom = self.working(legs).payable
        low, high = self.stakes(top, bottom)
        if draw.chance(35):
            return {"legs": legs, "stake_cents": amount(draw, low, high)}
        if draw.chance(40):
            high = magnitude(draw, low, high)
        stake = self.payout.solve(draw, top, bottom * self.oracle.rules.payout_unit, low, high)
        return {"legs": legs, "stake_cents": stake}

    def tiny(self) -> Iterator[Case]:
        prices = [self.prices.near(odds) for odds in ((2, 1), (3, 2), (11, 10), (3, 1), (5, 4))]
        one = [[price, result] for price in prices for result in self.limits.results]
        bets = [[leg] for leg in one]
        bets += [[*pair] for pair in product(one[: 3 * len(self.limits.results)], repeat=2)]
        bets += [
            [[prices[0], a], [prices[1], b], [prices[3], c]]
            for a, b, c in product(self.limits.results, repeat=3)
        ]
        for legs, extra in product(bets, (0, 1, 2, 4)):
            yield {"legs": legs, "stake_cents": self.limits.min_stake + extra}

    def simpler(self, case: Case) -> Iterator[Case]:
        legs = case["legs"]
        for index, (price, result) in enumerate(legs):
            others = [[other, result] for other in self.prices.simpler(price)]
            for leg in ([price, self.win], *others):
                yield {**case, "legs": [*legs[:index], leg, *legs[index + 1 :]]}
        # Fewer legs move the boundary, so a stake is solved afresh for them.
        for fewer in (legs[:1], legs[-1:], legs[:-1], legs[1:]):
            top, bottom = self.working(fewer).payable
            for stake in (bottom, bottom // 2, bottom - 1):
                yield {"legs": fewer, "stake_cents": stake}

    def too_large(self, case: Case) -> str | None:
        return "max_legs" if len(case["legs"]) > self.limits.max_legs else None

    def breach(self, case: Case, working: ParlayWorking) -> str | None:
        limits, legs = self.limits, case["legs"]
        if not limits.min_legs <= len(legs) <= limits.max_legs:
            return "min_legs" if len(legs) < limits.min_legs else "max_legs"
        if not limits.min_stake <= case["stake_cents"] <= limits.max_stake:
            return "min_stake" if case["stake_cents"] < limits.min_stake else "max_stake"
        for price, result in legs:
            if result not in limits.results:
                return "results"
            if limit := self.prices.breach(price):
                return limit
        if working.product[0] > limits.max_factor * working.product[1]:
            return "max_factor"
        return "max_amount" if working.uncapped > limits.max_amount else None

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
