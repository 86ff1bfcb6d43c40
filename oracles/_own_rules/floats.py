"""Telling a float that a vendor has wrapped as an exact number. No answer is worked out here."""

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

WRAPPERS = (Decimal, Fraction)


def wrapped_float(value: Any) -> str | None:
    """The short decimal that was meant, if the value is just the double nearest to that."""
    with suppress(ValueError, OverflowError):
        if type(value) in (float, *WRAPPERS):
            meant = f"{float(value):.15g}"
            if Fraction(value) == Fraction(float(meant)) != Fraction(meant):
                return meant
    return None
