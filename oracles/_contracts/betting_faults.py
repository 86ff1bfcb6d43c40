"""Known faults of parlay-settlement, bet-settlement and odds-conversion."""

from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import combinations
from math import prod
from operator import add
from typing import Any

from .._machine import DECIMAL_28, USE_INTEGERS, USE_WIDE_INTEGERS, wrapped
from .._oracle import Case
from .._rounding import Mode, Ratio, fixed, half_even, half_up, times, to_places
from .bet_settlement import BetSettlement, line_count
from .faults import GenericFaults, overrides, replaces, without_repeats
from .odds_conversion import OddsConversion, OddsWorking
from .parlay_settlement import ParlaySettlement, ParlayWorking
from .prices import PriceFormat

_FACTOR_HALF_UP = "Round the factor's fifth decimal up from 5, however the payout is rounded."
_MORE_DIGITS = "Raise the precision to cover every leg's digits, or multiply as fractions."
_IF_VOID = {
    "drop": "Give a void leg the factor 1.",
    "void-bet": "Give the whole bet the factor 1 if a leg is void and none is lost.",
    "lose": "Give a void leg the factor 0.",
}
_SHARE = "A leg's share is places_left / tied, at most 1, and 1 / tied on an each-way win line."
_UP_OR_EVEN = {"rounding": ("half-up", "half-even")}
_ROUND_LAST = "Hold the price as an exact fraction, and round only the answer."


class _ProductInDecimal(ParlaySettlement):
    """The product keeps 28 digits, the default of many decimal types."""

    def multiply(self, factors: list[Ratio]) -> Ratio:
        decimals = (DECIMAL_28.divide(top, bottom) for top, bottom in factors)
        return reduce(DECIMAL_28.multiply, decimals, Decimal(1)).as_integer_ratio()

    def payout(self, stake_cents: int, factor: Ratio) -> int:
        due = DECIMAL_28.divide(stake_cents * factor[0], factor[1])
        return super().payout(1, due.as_integer_ratio())


class ParlaySettlementFaults(ParlaySettlement):
    @replaces("answer", USE_INTEGERS)
    def payout_in_doubles(self, case: Case) -> list[Any]:
        """The payout is stake x product, in floating point."""
        due = case["stake_cents"] * prod(self.doubles(case))
        return [super().answer(case)[0], self.payout(1, due.as_integer_ratio())]

    @replaces("answer", USE_INTEGERS)
    def stake_rolled_in_doubles(self, case: Case) -> list[Any]:
        """The stake is multiplied leg by leg, in floating point."""
        due = prod(self.doubles(case), start=float(case["stake_cents"]))
        return [super().answer(case)[0], self.payout(1, due.as_integer_ratio())]

    @replaces("answer", USE_INTEGERS)
    def factor_printf(self, case: Case) -> list[Any]:
        """The factor is a double, formatted as by printf."""
        return [f"{prod(self.doubles(case)):.4f}", super().answer(case)[1]]

    @replaces("answer", USE_INTEGERS)
    def factor_to_fixed(self, case: Case) -> list[Any]:
        """The factor is a double, formatted as by toFixed."""
        shown = self.ten_thousandths(prod(self.doubles(case), start=1.0).as_integer_ratio())
        return [fixed(shown, 4), super().answer(case)[1]]

    @replaces("answer", USE_INTEGERS)
    def factor_from_text(self, case: Case) -> list[Any]:
        """The factor is a double, rounded from its shortest text."""
        shown = self.ten_thousandths(Fraction(repr(prod(self.doubles(case)))).as_integer_ratio())
        return [fixed(shown, 4), super().answer(case)[1]]

    @replaces("answer", USE_INTEGERS)
    def factor_scaled(self, case: Case) -> list[Any]:
        """The factor is a double, scaled by 10,000 and rounded."""
        shown = half_up(*(prod(self.doubles(case)) * 10_000).as_integer_ratio())
        return [fixed(shown, 4), super().answer(case)[1]]

    product_in_decimal = overrides(_ProductInDecimal, _MORE_DIGITS)

    @replaces("payout", "Exact arithmetic needs no allowance for error: remove it.")
    def payout_epsilon(self, stake_cents: int, factor: Ratio) -> int:
        """A billionth of a cent is added before the payout is rounded."""
        top, bottom = factor
        return super().payout(1, (stake_cents * top * 10**9 + bottom, bottom * 10**9))

    @replaces("answer", "Multiply all the legs first, and round the payout once.")
    def payout_rolled_over(self, case: Case) -> list[Any]:
        """The return is rounded after every leg."""
        (factor, _), working = self.solve(case)
        return [factor, reduce(self.payout, working.factors, case["stake_cents"])]

    @replaces("multiply", "Multiply all the legs exactly, and round only the final product.")
    def product_rounded_each_leg(self, factors: list[Ratio]) -> Ratio:
        """The running product is rounded to four decimals after every leg."""
        units = 10_000
        for top, bottom in factors:
            units = self.ten_thousandths((units * top, 10_000 * bottom))
        return units, 10_000

    @replaces("ten_thousandths", _FACTOR_HALF_UP)
    def factor_half_even(self, product: Ratio) -> int:
        """The factor shown is rounded half to even."""
        return half_even(product[0] * 10_000, product[1])

    @replaces("ten_thousandths", _FACTOR_HALF_UP)
    def factor_truncated(self, product: Ratio) -> int:
        """The factor shown is cut off at four decimals."""
        return product[0] * 10_000 // product[1]

    @replaces("leg_factor", "Half the stake wins and half comes back: use (1 + price) / 2.")
    def half_win_halves_price(self, price: str, ruled: str) -> Ratio:
        """A half-won leg counts as half its price."""
        top, bottom = super().leg_factor(price, "win" if ruled == "half-win" else ruled)
        return top, 2 * bottom if ruled == "half-win" else bottom

    @replaces("ruled", "Use (1 + price) / 2.")
    def half_win_as_win(self, result: str) -> str:
        """A half-won leg is paid in full."""
        return "win" if result == "half-win" else super().ruled(result)

    @replaces("ruled", "Half the stake goes on: use 1/2.")
    def half_lose_as_lose(self, result: str) -> str:
        """A half-lost leg loses the bet."""
        return "lose" if result == "half-lose" else super().ruled(result)

    @replaces("ruled", "Settle a void leg as `void` says.", fix=lambda rules: _IF_VOID[rules.void])
    def void_as_win(self, result: str) -> str:
        """A void leg is paid at its price."""
        return "win" if result == "void" else super().ruled(result)

    @replaces("solve", "Keep the legs in a list, not in a set or a mapping.")
    def repeated_legs_merged(self, case: Case) -> tuple[list[Any], ParlayWorking]:
        """Legs with the same price and result count once."""
        return super().solve({**case, "legs": without_repeats(case["legs"])})

    @replaces("payout", "Include the stake.")
    def stake_not_returned(self, stake_cents: int, factor: Ratio) -> int:
        """The payout is the winnings alone."""
        return max(0, super().payout(stake_cents, factor) - stake_cents)

    @replaces("payout", USE_WIDE_INTEGERS)
    def payout_32_bit(self, stake_cents: int, factor: Ratio) -> int:
        """The payout overflows 32 bits."""
        return wrapped(super().payout(stake_cents, factor), 32)

    def doubles(self, case: Case) -> list[float]:
        """Return the legs' factors, as code in floating point works them out."""
        factors = []
        for price, result in case["legs"]:
            is_half = result == "half-win"
            top, bottom = self.leg_factor(price, "win" if is_half else self.ruled(result))
            factors.append((1 + top / bottom) / 2 if is_half else top / bottom)
        return factors


class BetSettlementFaults(BetSettlement):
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


class _PriceInDoubles(OddsConversion):
    """The price is held in floating point."""

    def solve(self, case: Case) -> tuple[str, OddsWorking]:
        if case["target"] == "fractional":
            return super().solve(case)
        returned, staked = self.read(case["price"], case["source"])
        top, bottom = (returned / staked).as_integer_ratio()
        return super().solve({**case, "price": f"{top - bottom}/{bottom}", "source": "fractional"})

    def rounded(self, numerator: int, denominator: int, mode: Mode | None = None) -> int:
        return super().rounded(*(numerator / denominator).as_integer_ratio(), mode)


class OddsConversionFaults(OddsConversion):
    @replaces("read", _ROUND_LAST)
    def through_two_places(self, price: str, source: PriceFormat) -> Ratio:
        """The price is first rounded to a two-place decimal."""
        return to_places(super().read(price, source), 2)

    @replaces("read", _ROUND_LAST)
    def through_four_places(self, price: str, source: PriceFormat) -> Ratio:
        """The price is first rounded to a four-place decimal."""
        return to_places(super().read(price, source), 4)

    price_in_doubles = overrides(_PriceInDoubles, USE_INTEGERS)

    @replaces("rounded", _ROUND_LAST)
    def price_rounded_twice(self, top: int, bottom: int, mode: Mode | None = None) -> int:
        """The answer is rounded to one more digit first."""
        return super().rounded(*to_places((top, bottom), 1), mode)

    @replaces("is_odds_against", "Use the plus form from d = 2 up.")
    def evens_as_minus(self, profit: int, staked: int) -> bool:
        """Evens is written as -100."""
        return profit > staked

    @replaces("answer", "Round the magnitude, then add the sign.", assumes=_UP_OR_EVEN)
    def minus_ties_towards_zero(self, case: Case) -> str:
        """A tie in a negative American price is rounded towards zero."""
        answer, (_, figure) = self.solve(case)
        return str(half_up(-figure[0], figure[1])) if figure and answer[0] == "-" else answer

    @replaces("answer", "Always write the sign.")
    def plus_sign_dropped(self, case: Case) -> Any:
        """A positive American price has no sign."""
        return super().answer(case).removeprefix("+")

    @replaces("answer", "Format with a fixed count of places.")
    def trailing_zeros_dropped(self, case: Case) -> Any:
        """2.50 is written as 2.5."""
        whole, point, decimals = super().answer(case).partition(".")
        return f"{whole}.{decimals.rstrip('0') or 0}" if point else whole

    @replaces("answer", "Normalise it like any other.")
    def same_format_echoed(self, case: Case) -> Any:
        """A price already in the target format comes back as it was."""
        return case["price"] if case["source"] == case["target"] else super().answer(case)

    @replaces("fraction", "Divide both terms by their gcd.")
    def fraction_unreduced(self, profit: int, staked: int) -> str:
        """Fractions are not reduced."""
        return f"{profit}/{staked}"

    @replaces("fraction", "Always write the denominator.")
    def denominator_dropped(self, profit: int, staked: int) -> str:
        """2/1 is written as 2."""
        return super().fraction(profit, staked).removesuffix("/1")

    @replaces("fraction", "Reduce the exact fraction instead.")
    def fraction_approximated(self, profit: int, staked: int) -> str:
        """A fraction is replaced by the nearest with a denominator up to 1000."""
        nearest = Fraction(profit, staked).limit_denominator(1000)
        return super().fraction(*nearest.as_integer_ratio())

    @replaces("fraction", "Subtract the stake first.")
    def fraction_includes_stake(self, profit: int, staked: int) -> str:
        """The fraction is d, not d - 1."""
        return super().fraction(profit + staked, staked)
