"""Ten faulty implementations of minor-units, under its default rules.

The set is model-written from the contracts alone, with no sight of the generators or oracles.
Each public function is the right implementation with one step changed.
"""

import math
from decimal import Context
from fractions import Fraction


def _round(value):
    return math.floor(value + Fraction(1, 2))


def _write(magnitude, places, whole=str):
    units, rest = divmod(magnitude, 10**places)
    return f"{whole(units)}.{rest:0{places}d}" if places else whole(units)


def _convert(x, read=Fraction, finish=_round, write=_write):
    places = x["currency"]["places"]
    magnitude = finish(read(x["amount"].lstrip("-")) * 10**places)
    minor = -magnitude if x["amount"].startswith("-") else magnitude
    return {"minor": minor, "text": "-" * (minor < 0) + write(magnitude, places)}


def doubles_with_a_nudge(x):
    """The amount is a double, with a nudge that saves halves only on smaller amounts."""
    return _convert(x, read=float, finish=lambda value: math.floor(value + 0.5 + 1e-7))


def read_to_fifteen_digits(x):
    """The amount is read to 15 significant digits, which can lift it onto a half."""
    return _convert(x, read=lambda text: Fraction(Context(prec=15).create_decimal(text)))


def carry_out_of_nines_lost(x):
    """The text is rounded in place, so a carry that needs one more digit is dropped."""
    width = len(x["amount"].lstrip("-").partition(".")[0])
    return _convert(x, write=lambda n, places: _write(n, places, lambda units: str(units)[-width:]))


def minus_zero_without_decimals(x):
    """In a currency with no decimals, a small negative amount is written as -0."""
    answer = _convert(x)
    if answer["text"] == "0" and Fraction(x["amount"]) < 0:
        answer["text"] = "-0"
    return answer


def leading_zero_means_octal(x):
    """A whole part with a leading zero is read as octal, if its digits allow."""

    def read(text):
        whole, point, rest = text.partition(".")
        if whole.startswith("0") and max(whole) < "8":
            whole = str(int(whole, 8))
        return Fraction(whole + point + rest)

    return _convert(x, read=read)


def three_guard_digits(x):
    """The amount is rounded to three extra decimals, and then rounded again."""
    return _convert(x, finish=lambda value: _round(Fraction(_round(value * 1000), 1000)))


def int32_minimum_has_no_magnitude(x):
    """Amounts that fit 32 bits are written with a 32-bit abs, which leaves the lowest negative."""
    answer = _convert(x)
    if answer["minor"] == -(2**31):
        answer["text"] = "-" + answer["text"]
    return answer


def low_limb_not_padded(x):
    """The whole part is written in limbs of nine digits, and the low one loses its zeros."""

    def whole(units):
        high, low = divmod(units, 10**9)
        return f"{high}{low}" if high else str(low)

    return _convert(x, write=lambda magnitude, places: _write(magnitude, places, whole))


def padded_half_goes_down(x):
    """A half is known only as a lone 5, so one with trailing zeros is rounded down."""
    tail = x["amount"].partition(".")[2][x["currency"]["places"] :]

    def finish(value):
        return math.floor(value) + (tail == "5" or value % 1 > Fraction(1, 2))

    return _convert(x, finish=finish)


def whole_iraqi_dinars_lose_decimals(x):
    """The text follows locale data that asks for no decimals in IQD unless there are fils."""
    answer = _convert(x)
    if x["currency"]["code"] == "IQD":
        answer["text"] = answer["text"].removesuffix(".000")
    return answer
