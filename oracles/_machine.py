"""Arithmetic as machines do it, and the advice against it, for the known faults."""

from decimal import Context

DECIMAL_28 = Context(prec=28)
USE_INTEGERS = "Keep a numerator and a denominator as integers, and divide once, at the end."
USE_WIDE_INTEGERS = "Use wider integers, or declare the limits that the code is built for."
KEEP_CENTS_WHOLE = "Store whole cents as integers or exact decimals, and never as a float."


def through_float(cents: int) -> int:
    """Return cents that were stored as a float in major units: 29 comes back as 28."""
    return int(cents / 100 * 100)


def wrapped(value: int, bits: int) -> int:
    """Return what a signed integer of that width holds after overflow."""
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half
