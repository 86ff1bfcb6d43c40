"""Known faults of currency-conversion and minor-units."""

from .._machine import DECIMAL_28, USE_INTEGERS
from .._oracle import Case
from .._rounding import Ratio, half_up, over, to_places
from .currency_conversion import ANSWER, CurrencyConversion
from .faults import GenericFaults, replaces
from .minor_units import MinorUnits

_USE_PLACES = "Take each currency's decimals from its places."
_DIVIDE_LAST = "Multiply by the target's rate, and divide by the source's as it was quoted."
_READ_DIGITS = "Read the text's digits as an integer, or use a decimal type. Never parse a float."
_SIGN_APART = "Set the sign aside, work on the digits, and put it back if the result is not zero."
_PAD = "Write exactly as many decimals as the currency has, padded with zeros."


class CurrencyConversionFaults(CurrencyConversion):
    @replaces("places", _USE_PLACES)
    def exponents_ignored(self, currency: Case) -> int:
        """Both currencies are taken to have the same decimals."""
        return 2

    @replaces("places", _USE_PLACES)
    def no_third_decimal(self, currency: Case) -> int:
        """A currency of three decimals is taken to have two."""
        return min(2, super().places(currency))

    @replaces("places", _USE_PLACES)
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

    @replaces("work", _USE_PLACES)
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


class MinorUnitsFaults(MinorUnits):
    @replaces("scaled", _READ_DIGITS)
    def double_truncated(self, amount: str, places: int) -> Ratio:
        """The amount is a float, scaled and cut to a whole number."""
        return int(float(amount) * 10**places), 1

    @replaces("scaled", _READ_DIGITS)
    def double_scaled(self, amount: str, places: int) -> Ratio:
        """The amount is a float, scaled and then rounded."""
        return (float(amount) * 10.0**places).as_integer_ratio()

    @replaces("scaled", _READ_DIGITS)
    def double_to_fixed(self, amount: str, places: int) -> Ratio:
        """The amount is a float, rounded as by toFixed."""
        top, bottom = float(amount).as_integer_ratio()
        return top * 10**places, bottom

    @replaces("scaled", "Pad the decimals on the right.")
    def decimals_not_padded(self, amount: str, places: int) -> Ratio:
        """The text "1.5" is read as 105 cents."""
        whole, _, decimals = amount.partition(".")
        return super().scaled(f"{whole}.{decimals.zfill(places)}", places)

    @replaces("scaled", _SIGN_APART)
    def sign_lost_under_one(self, amount: str, places: int) -> Ratio:
        """The text "-0.50" is read as 50 cents."""
        is_under_one = int(amount.partition(".")[0]) == 0
        return super().scaled(amount.lstrip("-") if is_under_one else amount, places)

    @replaces("scaled", _SIGN_APART)
    def decimals_added_to_negative(self, amount: str, places: int) -> Ratio:
        """The text "-1.25" is read as -100 + 25 cents."""
        whole, _, decimals = amount.partition(".")
        top, bottom = super().scaled(f"0.{decimals}", places)
        return top + int(whole) * 10**places * bottom, bottom

    @replaces("places", _USE_PLACES)
    def always_two_decimals(self, currency: Case) -> int:
        """Every currency is taken to have two decimals."""
        return 2

    @replaces("text", _PAD)
    def text_zeros_dropped(self, amount: str, minor: int, places: int) -> str:
        """4860 cents is written "48.6"."""
        text = super().text(amount, minor, places)
        return text.rstrip("0").rstrip(".") if places else text

    @replaces("text", _PAD)
    def cents_not_padded(self, amount: str, minor: int, places: int) -> str:
        """105 cents is written "1.5"."""
        whole, point, decimals = super().text(amount, minor, places).partition(".")
        return f"{whole}.{int(decimals)}" if point else whole

    @replaces("text", _SIGN_APART)
    def negative_zero(self, amount: str, minor: int, places: int) -> str:
        """An amount that rounds to zero is written "-0.00"."""
        return "-" * amount.startswith("-") + super().text(amount, abs(minor), places)

    @replaces("text", _SIGN_APART)
    def negative_text_floored(self, amount: str, minor: int, places: int) -> str:
        """-125 cents is written "-2.75"."""
        whole, rest = divmod(minor, 10**places)
        return str(whole) + super().text(amount, rest, places)[1:]

    @replaces("text", _SIGN_APART)
    def minus_lost_in_text(self, amount: str, minor: int, places: int) -> str:
        """-50 cents is written "0.50"."""
        return super().text(amount, abs(minor) if abs(minor) < 10**places else minor, places)

    amount_rounded_twice = GenericFaults.rounded_twice
    amount_32_bit = GenericFaults.answer_32_bit
