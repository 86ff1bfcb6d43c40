"""Known faults of minor-units."""

from .._oracle import Case
from .._rounding import Ratio
from .currency_conversion_faults import USE_PLACES
from .faults import GenericFaults, replaces
from .minor_units import MinorUnits

_READ_DIGITS = "Read the text's digits as an integer, or use a decimal type. Never parse a float."
_SIGN_APART = "Set the sign aside, work on the digits, and put it back if the result is not zero."
_PAD = "Write exactly as many decimals as the currency has, padded with zeros."


class Faults(MinorUnits):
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

    @replaces("places", USE_PLACES)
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
