"""Known faults of currency-conversion."""

from .._machine import DECIMAL_28, USE_INTEGERS
from .._oracle import Case
from .._rounding import Ratio, half_up, over, to_places
from .currency_conversion import ANSWER, CurrencyConversion
from .faults import GenericFaults, replaces

USE_PLACES = "Take each currency's decimals from its places."
_DIVIDE_LAST = "Multiply by the target's rate, and divide by the source's as it was quoted."


class Faults(CurrencyConversion):
    @replaces("places", USE_PLACES)
    def exponents_ignored(self, currency: Case) -> int:
        """Both currencies are taken to have the same decimals."""
        return 2

    @replaces("places", USE_PLACES)
    def no_third_decimal(self, currency: Case) -> int:
        """A currency of three decimals is taken to have two."""
        return min(2, super().places(currency))

    @replaces("places", USE_PLACES)
    def exponents_as_displayed(self, currency: Case) -> int:
        """The currencies HUF, IDR and IQD are taken to have no decimals."""
        return 0 if currency["code"] in ("HUF", "IDR", "IQD") else super().places(currency)

    @replaces("rates", _DIVIDE_LAST)
    def rate_upside_down(self, case: Case) -> tuple[Ratio, Ratio]:
        """The two rates have changed places."""
        source, target = super().rates(case)
        return target, source

    @replaces("rates", _DIVIDE_LAST)
    def inverse_rate_rounded(self, case: Case) -> tuple[Ratio, Ratio]:
        """1 / source.rate is rounded to six decimals."""
        (top, bottom), target = super().rates(case)
        return (10**6, half_up(bottom * 10**6, top)), target

    @replaces("rates", "Keep every digit of a rate.")
    def quotes_cut_short(self, case: Case) -> tuple[Ratio, Ratio]:
        """Rates are stored with six decimals."""
        source, target = super().rates(case)
        return to_places(source, 6), to_places(target, 6)

    @replaces("converted", "Move to the target's decimals first, and round last.")
    def rounded_before_rescaling(self, major: Ratio, case: Case) -> Ratio:
        """The answer is rounded at the source's decimals, and then moved to the target's."""
        top, bottom = super().converted(major, case)
        return self.round(ANSWER, top * major[1], bottom), major[1]

    @replaces("work", USE_PLACES)
    def equal_rates_skipped(self, case: Case) -> int:
        """At equal rates the amount is not rescaled."""
        top, bottom = over(*self.rates(case))
        return int(case["amount"]) if top == bottom else super().work(case)

    @replaces("rates", _DIVIDE_LAST)
    def cross_rate_in_decimal(self, case: Case) -> tuple[Ratio, Ratio]:
        """target.rate / source.rate is kept to 28 digits."""
        source, target = super().rates(case)
        return (1, 1), DECIMAL_28.divide(*over(target, source)).as_integer_ratio()

    @replaces("converted", USE_INTEGERS)
    def conversion_in_doubles(self, major: Ratio, case: Case) -> Ratio:
        """Minor units are converted in floating point."""
        source, target = (top / bottom for top, bottom in self.rates(case))
        scale = 10 ** self.places(case["target"])
        minor: float = major[0] * target / source * (scale / major[1])
        return over(minor.as_integer_ratio(), (scale, 1))

    @replaces("converted", USE_INTEGERS)
    def major_units_in_doubles(self, major: Ratio, case: Case) -> Ratio:
        """Major units are converted in floating point."""
        source, target = (top / bottom for top, bottom in self.rates(case))
        scale = 10 ** self.places(case["target"])
        return over((major[0] / major[1] / source * target * scale).as_integer_ratio(), (scale, 1))

    conversion_rounded_twice = GenericFaults.rounded_twice
    conversion_64_bit = GenericFaults.product_64_bit
    conversion_32_bit = GenericFaults.answer_32_bit
