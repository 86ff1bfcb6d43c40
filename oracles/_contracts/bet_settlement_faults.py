"""Known faults of bet-settlement."""

from functools import reduce
from itertools import combinations
from math import prod
from operator import add

from .._faults import Catalogue
from .._machine import USE_INTEGERS
from .._oracle import Case
from .._rounding import Ratio, half_up
from .._rounding_oracle import Roundings
from .bet_settlement import BetSettlement, line_count
from .generic_faults import add_generic, without_repeats
from .ratios import times

FAULTS = Catalogue(BetSettlement)
fault = FAULTS.add
_SHARE = "A leg's share is places_left / tied, at most 1, and 1 / tied on an each-way win line."


@fault("dead-heat-ignored", "a leg in a dead heat is paid in full", _SHARE)
class DeadHeatIgnored(BetSettlement):
    def share(self, leg: Case, side: str) -> Ratio:
        return 1, 1


@fault("places-left-ignored", "a dead heat pays 1 / tied, however many places are left", _SHARE)
class PlacesIgnored(BetSettlement):
    def share(self, leg: Case, side: str) -> Ratio:
        return 1, leg["tied"]


@fault("dead-heat-above-one", "with more places than tied runners, the share passes 1", _SHARE)
class ShareAboveOne(BetSettlement):
    def share(self, leg: Case, side: str) -> Ratio:
        is_uncapped = side != "win" and leg["tied"] > 1
        return (leg["places_left"], leg["tied"]) if is_uncapped else super().share(leg, side)


@fault("win-line-shares-places", "an each-way win line gets the place line's share", _SHARE)
class WinSharesPlaces(BetSettlement):
    def share(self, leg: Case, side: str) -> Ratio:
        return super().share(leg, "place")


@fault(
    "deduction-under-one",
    "a deduction comes off the whole price, and can take it under 1",
    "Take it off the winnings alone or, as an exchange does, stop the price at 1.01.",
)
class UnderOne(BetSettlement):
    def deducted(self, roundings: Roundings, price: Ratio, kept: Ratio) -> Ratio:
        if self.rules.deduction == "exchange":
            return self.hundredths(roundings, price, kept), 100
        return times(price, kept)


@fault("place-not-deducted", "a deduction is left off the place line", "Deduct on both lines.")
class PlaceNotDeducted(BetSettlement):
    def price(self, roundings: Roundings, leg: Case, side: str) -> Ratio:
        return super().price(roundings, leg | {"deduction": "0"} if side == "place" else leg, side)


@fault(
    "terms-on-whole-price",
    "the place terms are applied to the stake as well as the winnings",
    "A place pays 1 + (price - 1) x terms.",
)
class TermsOnPrice(BetSettlement):
    def at_terms(self, price: Ratio, terms: Ratio) -> Ratio:
        return times(price, terms)


@fault(
    "leg-price-rounded",
    "a leg's price is rounded to two decimals after its deduction and terms",
    "Round a price only where the house rules say so.",
)
class PriceRounded(BetSettlement):
    def price(self, roundings: Roundings, leg: Case, side: str) -> Ratio:
        top, bottom = super().price(roundings, leg, side)
        return half_up(100 * top, bottom), 100


@fault(
    "void-leg-loses-lines",
    "the lines that have a void leg return nothing",
    "Give a void leg the factor 1, and keep all its lines.",
)
class VoidLosesLines(BetSettlement):
    def factor(self, roundings: Roundings, leg: Case, side: str) -> Ratio:
        return (0, 1) if leg["result"] == "void" else super().factor(roundings, leg, side)


@fault(
    "each-way-counted-once",
    "an each-way ticket is charged for half its lines",
    "Count a win line and a place line for each choice of legs.",
)
class CountedOnce(BetSettlement):
    def work(self, case: Case, roundings: Roundings) -> dict[str, int]:
        settled = super().work(case, roundings)
        return settled | {"staked": settled["staked"] // (2 if case["each_way"] else 1)}


@fault(
    "equal-legs-merged",
    "legs that are alike count once",
    "Choose the legs of a line by position, not by value.",
)
class LegsMerged(BetSettlement):
    def sides(self, roundings: Roundings, case: Case) -> list[list[Ratio]]:
        return super().sides(roundings, {**case, "legs": without_repeats(case["legs"])})


@fault("ticket-in-doubles", "the lines are multiplied and added in floating point", USE_INTEGERS)
class LinesInDoubles(BetSettlement):
    def work(self, case: Case, roundings: Roundings) -> dict[str, int]:
        stake = case["stake"] / (1 if self.rules.stake_per == "line" else line_count(case))
        returns = [
            stake * prod(line)
            for side in self.sides([], case)
            for size in case["sizes"]
            for line in combinations([top / bottom for top, bottom in side], size)
        ]
        # The built-in sum makes up for its own rounding errors, which a plain loop does not.
        returns = [reduce(add, returns, 0.0)] if self.rules.round_per == "ticket" else returns
        payout = sum(self.round([], "", *float(due).as_integer_ratio()) for due in returns)
        return super().work(case, roundings) | {"payout": payout}


add_generic(FAULTS, "ticket-rounded-twice", "ticket-32-bit")
