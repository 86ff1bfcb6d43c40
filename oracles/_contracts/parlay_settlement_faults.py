"""Known faults of parlay-settlement."""

from decimal import Decimal
from fractions import Fraction
from functools import reduce
from math import prod
from typing import Any

from .._faults import Catalogue
from .._machine import DECIMAL_28, USE_INTEGERS, USE_WIDE_INTEGERS, wrapped
from .._oracle import Case
from .._rounding import Ratio, fixed, half_even, half_up
from .generic_faults import without_repeats
from .parlay_settlement import ParlaySettlement, ParlayWorking

FAULTS = Catalogue(ParlaySettlement)
fault = FAULTS.add
_FACTOR_HALF_UP = "Round the factor's fifth decimal up from 5, however the payout is rounded."
_IF_VOID = {
    "drop": "Give a void leg the factor 1.",
    "void-bet": "Give the whole bet the factor 1 if a leg is void and none is lost.",
    "lose": "Give a void leg the factor 0.",
}


class _InDoubles(ParlaySettlement):
    """Multiplies the legs as doubles. A subclass works out the factor or the payout from them."""

    def solve(self, case: Case) -> tuple[list[Any], ParlayWorking]:
        (factor, payout), working = super().solve(case)
        legs = []
        for (price, result), (top, bottom) in zip(case["legs"], working.factors, strict=True):
            returned, staked = self.leg_factor(price, "win")
            legs.append((1 + returned / staked) / 2 if result == "half-win" else top / bottom)
        shown, due = self.shown(prod(legs)), self.due(case["stake_cents"], legs)
        return [
            factor if shown is None else fixed(shown, 4),
            payout if due is None else self.payout(1, due.as_integer_ratio()),
        ], working

    def shown(self, product: float) -> int | None:
        return None

    def due(self, stake_cents: int, legs: list[float]) -> float | None:
        return None


@fault("payout-in-doubles", "the payout is stake x product, in floating point", USE_INTEGERS)
class PayoutInDoubles(_InDoubles):
    def due(self, stake_cents: int, legs: list[float]) -> float:
        return stake_cents * prod(legs)


@fault(
    "stake-rolled-in-doubles", "the stake is multiplied leg by leg, in floating point", USE_INTEGERS
)
class RolledInDoubles(_InDoubles):
    def due(self, stake_cents: int, legs: list[float]) -> float:
        return prod(legs, start=float(stake_cents))


@fault("factor-printf", "the factor is a double, formatted as by printf", USE_INTEGERS)
class FactorPrintf(_InDoubles):
    def shown(self, product: float) -> int:
        return half_even(*(Fraction(product) * 10_000).as_integer_ratio())


@fault("factor-to-fixed", "the factor is a double, formatted as by toFixed", USE_INTEGERS)
class FactorToFixed(_InDoubles):
    def shown(self, product: float) -> int:
        return self.ten_thousandths(product.as_integer_ratio())


@fault("factor-from-text", "the factor is a double, rounded from its shortest text", USE_INTEGERS)
class FactorFromText(_InDoubles):
    def shown(self, product: float) -> int:
        return self.ten_thousandths(Fraction(repr(product)).as_integer_ratio())


@fault("factor-scaled", "the factor is a double, scaled by 10,000 and rounded", USE_INTEGERS)
class FactorScaled(_InDoubles):
    def shown(self, product: float) -> int:
        return half_up(*(product * 10_000).as_integer_ratio())


@fault(
    "product-in-decimal",
    "the product keeps 28 digits, the default of many decimal types",
    "Raise the precision to cover every leg's digits, or multiply as fractions.",
)
class ProductInDecimal(ParlaySettlement):
    def multiply(self, factors: list[Ratio]) -> Ratio:
        decimals = (DECIMAL_28.divide(Decimal(top), Decimal(bottom)) for top, bottom in factors)
        return reduce(DECIMAL_28.multiply, decimals, Decimal(1)).as_integer_ratio()

    def payout(self, stake_cents: int, factor: Ratio) -> int:
        due = DECIMAL_28.divide(Decimal(stake_cents * factor[0]), Decimal(factor[1]))
        return super().payout(1, due.as_integer_ratio())


@fault(
    "payout-epsilon",
    "a billionth of a cent is added before the payout is rounded",
    "Exact arithmetic needs no allowance for error: remove it.",
)
class Epsilon(ParlaySettlement):
    def payout(self, stake_cents: int, factor: Ratio) -> int:
        top, bottom = factor
        return super().payout(1, (stake_cents * top * 10**9 + bottom, bottom * 10**9))


@fault(
    "payout-rolled-over",
    "the return is rounded after every leg",
    "Multiply all the legs first, and round the payout once.",
)
class RolledOver(ParlaySettlement):
    def solve(self, case: Case) -> tuple[list[Any], ParlayWorking]:
        (factor, _), working = super().solve(case)
        return [factor, reduce(self.payout, working.factors, case["stake_cents"])], working


@fault(
    "product-rounded-each-leg",
    "the running product is rounded to four decimals after every leg",
    "Multiply all the legs exactly, and round only the final product.",
)
class RoundedEachLeg(ParlaySettlement):
    def multiply(self, factors: list[Ratio]) -> Ratio:
        units = 10_000
        for top, bottom in factors:
            units = self.ten_thousandths((units * top, 10_000 * bottom))
        return units, 10_000


@fault("factor-half-even", "the factor shown is rounded half to even", _FACTOR_HALF_UP)
class FactorHalfEven(ParlaySettlement):
    def ten_thousandths(self, product: Ratio) -> int:
        return half_even(product[0] * 10_000, product[1])


@fault("factor-truncated", "the factor shown is cut off at four decimals", _FACTOR_HALF_UP)
class FactorTruncated(ParlaySettlement):
    def ten_thousandths(self, product: Ratio) -> int:
        return product[0] * 10_000 // product[1]


@fault(
    "half-win-halves-price",
    "a half-won leg counts as half its price",
    "Half the stake wins and half comes back: use (1 + price) / 2.",
)
class HalfWinHalvesPrice(ParlaySettlement):
    def leg_factor(self, price: str, ruled: str) -> Ratio:
        if ruled != "half-win":
            return super().leg_factor(price, ruled)
        top, bottom = super().leg_factor(price, "win")
        return top, 2 * bottom


@fault("half-win-as-win", "a half-won leg is paid in full", "Use (1 + price) / 2.")
class HalfWinAsWin(ParlaySettlement):
    def ruled(self, result: str) -> str:
        return "win" if result == "half-win" else super().ruled(result)


@fault("half-lose-as-lose", "a half-lost leg loses the bet", "Half the stake goes on: use 1/2.")
class HalfLoseAsLose(ParlaySettlement):
    def ruled(self, result: str) -> str:
        return "lose" if result == "half-lose" else super().ruled(result)


@fault(
    "void-as-win",
    "a void leg is paid at its price",
    "Settle a void leg as `void` says.",
    fix=lambda rules: _IF_VOID[rules.void],
)
class VoidAsWin(ParlaySettlement):
    def ruled(self, result: str) -> str:
        return "win" if result == "void" else super().ruled(result)


@fault(
    "repeated-legs-merged",
    "legs with the same price and result count once",
    "Keep the legs in a list, not in a set or a mapping.",
)
class RepeatsMerged(ParlaySettlement):
    def solve(self, case: Case) -> tuple[list[Any], ParlayWorking]:
        return super().solve({**case, "legs": without_repeats(case["legs"])})


@fault("stake-not-returned", "the payout is the winnings alone", "Include the stake.")
class StakeNotReturned(ParlaySettlement):
    def payout(self, stake_cents: int, factor: Ratio) -> int:
        return max(0, super().payout(stake_cents, factor) - stake_cents)


@fault("payout-32-bit", "the payout overflows 32 bits", USE_WIDE_INTEGERS)
class Payout32(ParlaySettlement):
    def payout(self, stake_cents: int, factor: Ratio) -> int:
        return wrapped(super().payout(stake_cents, factor), 32)
