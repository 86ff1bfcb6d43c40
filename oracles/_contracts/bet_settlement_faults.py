"""Known faults of bet-settlement."""

from functools import reduce
from itertools import combinations
from math import prod
from operator import add

from .._machine import USE_INTEGERS
from .._oracle import Case
from .._rounding import Ratio, times, to_places
from .bet_settlement import BetSettlement, line_count
from .faults import GenericFaults, replaces, without_repeats

_SHARE = "A leg's share is places_left / tied, at most 1, and 1 / tied on an each-way win line."


class Faults(BetSettlement):
    @replaces("share", _SHARE)
    def dead_heat_ignored(self, leg: Case, side: str) -> Ratio:
        """A leg in a dead heat is paid in full."""
        return 1, 1

    @replaces("share", _SHARE)
    def places_left_ignored(self, leg: Case, side: str) -> Ratio:
        """A dead heat pays 1 / tied, however many places are left."""
        return 1, leg["tied"]

    @replaces("share", _SHARE)
    def dead_heat_above_one(self, leg: Case, side: str) -> Ratio:
        """With more places than tied runners, the share passes 1."""
        is_uncapped = side != "win" and leg["tied"] > 1
        return (leg["places_left"], leg["tied"]) if is_uncapped else super().share(leg, side)

    @replaces("share", _SHARE)
    def win_line_shares_places(self, leg: Case, side: str) -> Ratio:
        """An each-way win line gets the place line's share."""
        return super().share(leg, "place")

    @replaces("deducted", "Take it off the winnings alone, or stop at 1.01 as an exchange does.")
    def deduction_under_one(self, price: Ratio, kept: Ratio) -> Ratio:
        """A deduction comes off the whole price, and can take it under 1."""
        if self.rules.deduction == "exchange":
            return self.hundredths(price, kept), 100
        return times(price, kept)

    @replaces("price", "Deduct on both lines.")
    def place_not_deducted(self, leg: Case, side: str) -> Ratio:
        """A deduction is left off the place line."""
        return super().price(leg | {"deduction": "0"} if side == "place" else leg, side)

    @replaces("at_terms", "A place pays 1 + (price - 1) x terms.")
    def terms_on_whole_price(self, price: Ratio, terms: Ratio) -> Ratio:
        """The place terms are applied to the stake as well as the winnings."""
        return times(price, terms)

    @replaces("price", "Round a price only where the house rules say so.")
    def leg_price_rounded(self, leg: Case, side: str) -> Ratio:
        """A leg's price is rounded to two decimals after its deduction and terms."""
        return to_places(super().price(leg, side), 2)

    @replaces("factor", "Give a void leg the factor 1, and keep all its lines.")
    def void_leg_loses_lines(self, leg: Case, side: str) -> Ratio:
        """The lines that have a void leg return nothing."""
        return (0, 1) if leg["result"] == "void" else super().factor(leg, side)

    @replaces("work", "Count a win line and a place line for each choice of legs.")
    def each_way_counted_once(self, case: Case) -> dict[str, int]:
        """An each-way ticket is charged for half its lines."""
        settled = super().work(case)
        return settled | {"staked": settled["staked"] // (2 if case["each_way"] else 1)}

    @replaces("sides", "Choose the legs of a line by position, not by value.")
    def equal_legs_merged(self, case: Case) -> list[list[Ratio]]:
        """Legs that are alike count once."""
        return super().sides({**case, "legs": without_repeats(case["legs"])})

    @replaces("work", USE_INTEGERS)
    def ticket_in_doubles(self, case: Case) -> dict[str, int]:
        """The lines are multiplied and added in floating point."""
        stake = case["stake"] / (1 if self.rules.stake_per == "line" else line_count(case))
        returns = [
            stake * prod(line)
            for side in self.sides(case)
            for size in case["sizes"]
            for line in combinations([top / bottom for top, bottom in side], size)
        ]
        # The built-in sum makes up for its own rounding errors, which a plain loop does not.
        returns = [reduce(add, returns, 0.0)] if self.rules.round_per == "ticket" else returns
        payout = sum(self.round("", *float(due).as_integer_ratio()) for due in returns)
        return super().work(case) | {"payout": payout}

    ticket_rounded_twice = GenericFaults.rounded_twice
    ticket_32_bit = GenericFaults.answer_32_bit
