"""Telling a number that looks exact, and was rounded on its way. No answer is worked out here."""

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

WRAPPERS = (Decimal, Fraction)


def wrapped_float(value: Any) -> str | None:
    """What to write instead, if the value is just the double nearest to a short decimal."""
    with suppress(ValueError, OverflowError):
        if type(value) in (float, *WRAPPERS):
            meant = f"{float(value):.15g}"
            if Fraction(value) == Fraction(float(meant)) != Fraction(meant):
                return (
                    f"{meant} is a float, and keeps its error inside Decimal() or Fraction(). "
                    f"Give it as text, '{meant}', or read JSON with parse_float=Fraction"
                )
    return None


def rounded_quotient(value: Decimal | Fraction) -> str | None:
    """What to write instead, if the value is a simple fraction with its digits cut off."""
    with suppress(ValueError, OverflowError):
        exact = Fraction(value)
        meant = exact.limit_denominator(10**7)
        # Chance brings about one number in 10**9 this near to so simple a fraction.
        is_near = abs(exact - meant) * meant.denominator**2 * 10**10 < 1
        is_endless = 10**24 % meant.denominator != 0
        # People write up to 18 decimals on purpose, and a Decimal's `/` gives 28 digits.
        is_long = isinstance(value, Decimal) and exact.denominator > 10**20
        if exact != meant and is_endless and ((is_long and is_near) or exact == float(meant)):
            return (
                f"A constant is close to {meant} but not equal, since a `/` outside any function "
                f"rounds floats and Decimals. Write Fraction{meant.as_integer_ratio()}"
            )
    return None
