"""Known faults of currency-conversion."""

from decimal import Decimal

from .._faults import Catalogue
from .._machine import DECIMAL_28, USE_INTEGERS
from .._oracle import Case
from .._rounding import Ratio, half_up
from .._rounding_oracle import Roundings
from .currency_conversion import ANSWER, CurrencyConversion
from .generic_faults import add_generic
from .ratios import over, times

FAULTS = Catalogue(CurrencyConversion)
fault = FAULTS.add
USE_PLACES = "Take each currency's decimals from its places."
_DIVIDE_LAST = "Multiply by the target's rate, and divide by the source's as it was quoted."


@fault("exponents-ignored", "both currencies are taken to have the same decimals", USE_PLACES)
class ExponentsIgnored(CurrencyConversion):
    def places(self, currency: Case) -> int:
        return 2


@fault("no-third-decimal", "a currency of three decimals is taken to have two", USE_PLACES)
class NoThirdDecimal(CurrencyConversion):
    def places(self, currency: Case) -> int:
        return min(2, super().places(currency))


@fault("exponents-as-displayed", "HUF, IDR and IQD are taken to have no decimals", USE_PLACES)
class AsDisplayed(CurrencyConversion):
    def places(self, currency: Case) -> int:
        return 0 if currency["code"] in ("HUF", "IDR", "IQD") else super().places(currency)


@fault("rate-upside-down", "the two rates have changed places", _DIVIDE_LAST)
class UpsideDown(CurrencyConversion):
    def rates(self, case: Case) -> tuple[Ratio, Ratio]:
        source, target = super().rates(case)
        return target, source


@fault("inverse-rate-rounded", "1 / source.rate is rounded to six decimals", _DIVIDE_LAST)
class InverseRounded(CurrencyConversion):
    def rates(self, case: Case) -> tuple[Ratio, Ratio]:
        (top, bottom), target = super().rates(case)
        return (10**6, half_up(bottom * 10**6, top)), target


@fault("quotes-cut-short", "rates are stored with six decimals", "Keep every digit of a rate.")
class QuotesCut(CurrencyConversion):
    def rates(self, case: Case) -> tuple[Ratio, Ratio]:
        source, target = ((half_up(top * 10**6, per), 10**6) for top, per in super().rates(case))
        return source, target


@fault(
    "rounded-before-rescaling",
    "the answer is rounded at the source's decimals, and then moved to the target's",
    "Move to the target's decimals first, and round last.",
)
class RoundedEarly(CurrencyConversion):
    def converted(self, roundings: Roundings, major: Ratio, case: Case) -> Ratio:
        top, bottom = super().converted(roundings, major, case)
        return self.round(roundings, ANSWER, top * major[1], bottom), major[1]


@fault("equal-rates-skipped", "at equal rates the amount is not rescaled", USE_PLACES)
class EqualRatesSkipped(CurrencyConversion):
    def work(self, case: Case, roundings: Roundings) -> int:
        top, bottom = over(*self.rates(case))
        return int(case["amount"]) if top == bottom else super().work(case, roundings)


@fault("cross-rate-in-decimal", "target.rate / source.rate is kept to 28 digits", _DIVIDE_LAST)
class RateInDecimal(CurrencyConversion):
    def rates(self, case: Case) -> tuple[Ratio, Ratio]:
        source, target = super().rates(case)
        return (1, 1), DECIMAL_28.divide(*map(Decimal, over(target, source))).as_integer_ratio()


@fault("conversion-in-doubles", "minor units are converted in floating point", USE_INTEGERS)
class MinorInDoubles(CurrencyConversion):
    def converted(self, roundings: Roundings, major: Ratio, case: Case) -> Ratio:
        source, target = (top / bottom for top, bottom in self.rates(case))
        scale = 10 ** self.places(case["target"])
        return times(self.minor(major, source, target, scale).as_integer_ratio(), (1, scale))

    def minor(self, major: Ratio, source: float, target: float, scale: int) -> float:
        return major[0] * target / source * (scale / major[1])


@fault("major-units-in-doubles", "major units are converted in floating point", USE_INTEGERS)
class MajorInDoubles(MinorInDoubles):
    def minor(self, major: Ratio, source: float, target: float, scale: int) -> float:
        return major[0] / major[1] / source * target * scale


add_generic(FAULTS, "conversion-rounded-twice", "conversion-64-bit", "conversion-32-bit")
