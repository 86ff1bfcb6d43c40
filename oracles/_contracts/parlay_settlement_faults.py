"""Known faults of parlay-settlement."""

from decimal import Decimal
from fractions import Fraction
from functools import reduce
from math import prod
from typing import Any

from .._machine import DECIMAL_28, USE_INTEGERS, USE_WIDE_INTEGERS, wrapped
from .._oracle import Case
from .._rounding import Ratio, fixed, half_even, half_up
from .faults import overrides, replaces, without_repeats
from .parlay_settlement import ParlaySettlement, ParlayWorking

_FACTOR_HALF_UP = "Round the factor's fifth decimal up from 5, however the payout is rounded."
_MORE_DIGITS = "Raise the precision to cover every leg's digits, or multiply as fractions."
_IF_VOID = {
    "drop": "Give a void leg the factor 1.",
    "void-bet": "Give the whole bet the factor 1 if a leg is void and none is lost.",
    "lose": "Give a void leg the factor 0.",
}


class _ProductInDecimal(ParlaySettlement):
    """The product keeps 28 digits, the default of many decimal types."""

    def multiply(self, factors: list[Ratio]) -> Ratio:
        decimals = (DECIMAL_28.divide(top, bottom) for top, bottom in factors)
        return reduce(DECIMAL_28.multiply, decimals, Decimal(1)).as_integer_ratio()

    def payout(self, stake_cents: int, factor: Ratio) -> int:
        due = DECIMAL_28.divide(stake_cents * factor[0], factor[1])
        return super().payout(1, due.as_integer_ratio())


class Faults(ParlaySettlement):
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
