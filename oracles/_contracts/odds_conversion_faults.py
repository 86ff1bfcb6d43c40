"""Known faults of odds-conversion."""

from fractions import Fraction

from .._faults import Catalogue
from .._machine import USE_INTEGERS
from .._oracle import Case
from .._rounding import Ratio, half_up
from .generic_faults import DividedInDoubles, RoundedTwice
from .odds_conversion import OddsConversion, OddsWorking
from .prices import PriceFormat

FAULTS = Catalogue(OddsConversion)
fault = FAULTS.add
_ROUND_LAST = "Hold the price as an exact fraction, and round only the answer."


@fault("through-two-places", "the price is first rounded to a two-place decimal", _ROUND_LAST)
class ThroughTwoPlaces(OddsConversion):
    scale = 100

    def read(self, price: str, source: PriceFormat) -> Ratio:
        returned, staked = super().read(price, source)
        return half_up(self.scale * returned, staked), self.scale


@fault("through-four-places", "the price is first rounded to a four-place decimal", _ROUND_LAST)
class ThroughFourPlaces(ThroughTwoPlaces):
    scale = 10_000


@fault("price-in-doubles", "the price is held in floating point", USE_INTEGERS)
class PriceInDoubles(DividedInDoubles, OddsConversion):
    def solve(self, case: Case) -> tuple[str, OddsWorking]:
        if case["target"] == "fractional":
            return super().solve(case)
        returned, staked = self.read(case["price"], case["source"])
        top, bottom = (returned / staked).as_integer_ratio()
        return super().solve({**case, "price": f"{top - bottom}/{bottom}", "source": "fractional"})


@fault("price-rounded-twice", "the answer is rounded to one more digit first", _ROUND_LAST)
class OneDigitFirst(RoundedTwice, OddsConversion):
    first_scale = 10


@fault("evens-as-minus", "evens is written as -100", "Use the plus form from d = 2 up.")
class EvensAsMinus(OddsConversion):
    def is_odds_against(self, profit: int, staked: int) -> bool:
        return profit > staked


@fault(
    "minus-ties-towards-zero",
    "a tie in a negative American price is rounded towards zero",
    "Round the magnitude, then add the sign.",
    assumes={"rounding": ("half-up", "half-even")},
)
class MinusTies(OddsConversion):
    def solve(self, case: Case) -> tuple[str, OddsWorking]:
        answer, (odds, figure) = super().solve(case)
        if figure and answer.startswith("-"):
            answer = str(half_up(-figure[0], figure[1]))
        return answer, (odds, figure)


@fault("plus-sign-dropped", "a positive American price has no sign", "Always write the sign.")
class PlusDropped(OddsConversion):
    def solve(self, case: Case) -> tuple[str, OddsWorking]:
        answer, working = super().solve(case)
        return answer.removeprefix("+"), working


@fault("trailing-zeros-dropped", "2.50 is written as 2.5", "Format with a fixed count of places.")
class ZerosDropped(OddsConversion):
    def solve(self, case: Case) -> tuple[str, OddsWorking]:
        answer, working = super().solve(case)
        if case["target"] == "decimal":
            whole, _, decimals = answer.partition(".")
            answer = f"{whole}.{decimals.rstrip('0') or 0}"
        return answer, working


@fault(
    "same-format-echoed",
    "a price already in the target format comes back as it was",
    "Normalise it like any other.",
)
class Echoed(OddsConversion):
    def solve(self, case: Case) -> tuple[str, OddsWorking]:
        answer, working = super().solve(case)
        return (case["price"] if case["source"] == case["target"] else answer), working


@fault("fraction-unreduced", "fractions are not reduced", "Divide both terms by their gcd.")
class Unreduced(OddsConversion):
    def fraction(self, profit: int, staked: int) -> str:
        return f"{profit}/{staked}"


@fault("denominator-dropped", "2/1 is written as 2", "Always write the denominator.")
class DenominatorDropped(OddsConversion):
    def fraction(self, profit: int, staked: int) -> str:
        return super().fraction(profit, staked).removesuffix("/1")


@fault(
    "fraction-approximated",
    "a fraction is replaced by the nearest with a denominator up to 1000",
    "Reduce the exact fraction instead.",
)
class Approximated(OddsConversion):
    def fraction(self, profit: int, staked: int) -> str:
        nearest = Fraction(profit, staked).limit_denominator(1000)
        return super().fraction(*nearest.as_integer_ratio())


@fault("fraction-includes-stake", "the fraction is d, not d - 1", "Subtract the stake first.")
class IncludesStake(OddsConversion):
    def fraction(self, profit: int, staked: int) -> str:
        return super().fraction(profit + staked, staked)
