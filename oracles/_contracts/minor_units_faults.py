"""Known faults of minor-units."""

from .._faults import Catalogue
from .._oracle import Case
from .._rounding import Ratio
from .currency_conversion_faults import USE_PLACES
from .generic_faults import add_generic
from .minor_units import MinorUnits

FAULTS = Catalogue(MinorUnits)
fault = FAULTS.add
_READ_DIGITS = "Read the text's digits as an integer, or use a decimal type. Never parse a float."
_SIGN_APART = "Set the sign aside, work on the digits, and put it back if the result is not zero."
_PAD = "Write exactly as many decimals as the currency has, padded with zeros."


@fault("double-truncated", "the amount is a float, scaled and cut to a whole number", _READ_DIGITS)
class DoubleTruncated(MinorUnits):
    def scaled(self, amount: str, places: int) -> Ratio:
        return int(float(amount) * 10**places), 1


@fault("double-scaled", "the amount is a float, scaled and then rounded", _READ_DIGITS)
class DoubleScaled(MinorUnits):
    def scaled(self, amount: str, places: int) -> Ratio:
        return (float(amount) * 10.0**places).as_integer_ratio()


@fault("double-to-fixed", "the amount is a float, rounded as by toFixed", _READ_DIGITS)
class DoubleToFixed(MinorUnits):
    def scaled(self, amount: str, places: int) -> Ratio:
        top, bottom = float(amount).as_integer_ratio()
        return top * 10**places, bottom


@fault("decimals-not-padded", '"1.5" is read as 105 cents', "Pad the decimals on the right.")
class NotPadded(MinorUnits):
    def scaled(self, amount: str, places: int) -> Ratio:
        whole, _, decimals = amount.partition(".")
        return super().scaled(f"{whole}.{decimals.zfill(places)}", places)


@fault("sign-lost-under-one", '"-0.50" is read as 50 cents', _SIGN_APART)
class SignLost(MinorUnits):
    def scaled(self, amount: str, places: int) -> Ratio:
        is_under_one = int(amount.partition(".")[0]) == 0
        return super().scaled(amount.lstrip("-") if is_under_one else amount, places)


@fault("decimals-added-to-negative", '"-1.25" is read as -100 + 25 cents', _SIGN_APART)
class DecimalsAdded(MinorUnits):
    def scaled(self, amount: str, places: int) -> Ratio:
        whole, _, decimals = amount.partition(".")
        top, bottom = super().scaled(f"0.{decimals}", places)
        return top + int(whole) * 10**places * bottom, bottom


@fault("always-two-decimals", "every currency is taken to have two decimals", USE_PLACES)
class AlwaysTwo(MinorUnits):
    def places(self, currency: Case) -> int:
        return 2


@fault("text-zeros-dropped", '4860 cents is written "48.6"', _PAD)
class TrailingZeros(MinorUnits):
    def text(self, amount: str, minor: int, places: int) -> str:
        text = super().text(amount, minor, places)
        return text.rstrip("0").rstrip(".") if places else text


@fault("cents-not-padded", '105 cents is written "1.5"', _PAD)
class CentsNotPadded(MinorUnits):
    def text(self, amount: str, minor: int, places: int) -> str:
        whole, point, decimals = super().text(amount, minor, places).partition(".")
        return f"{whole}.{int(decimals)}" if point else whole


@fault("negative-zero", 'an amount that rounds to zero is written "-0.00"', _SIGN_APART)
class NegativeZero(MinorUnits):
    def text(self, amount: str, minor: int, places: int) -> str:
        return "-" * amount.startswith("-") + super().text(amount, abs(minor), places)


@fault("negative-text-floored", '-125 cents is written "-2.75"', _SIGN_APART)
class TextFloored(MinorUnits):
    def text(self, amount: str, minor: int, places: int) -> str:
        whole, rest = divmod(minor, 10**places)
        return str(whole) + super().text(amount, rest, places)[1:]


@fault("minus-lost-in-text", '-50 cents is written "0.50"', _SIGN_APART)
class MinusLost(MinorUnits):
    def text(self, amount: str, minor: int, places: int) -> str:
        return super().text(amount, abs(minor) if abs(minor) < 10**places else minor, places)


add_generic(FAULTS, "amount-rounded-twice", "amount-32-bit")
