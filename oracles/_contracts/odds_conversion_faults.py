"""Known faults of odds-conversion."""

from fractions import Fraction
from typing import Any

from .._machine import USE_INTEGERS
from .._oracle import Case
from .._rounding import Mode, Ratio, half_up, to_places
from .faults import overrides, replaces
from .odds_conversion import OddsConversion, OddsWorking
from .prices import PriceFormat

_UP_OR_EVEN = {"rounding": ("half-up", "half-even")}
_ROUND_LAST = "Hold the price as an exact fraction, and round only the answer."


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


class Faults(OddsConversion):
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
