"""Model-written faulty implementations of odds-conversion.

They were made without sight of the generators.
"""

import decimal
import fractions
import math

_HALF = fractions.Fraction(1, 2)
_PRICES = {}


def _read(price, source):
    number = fractions.Fraction(price)
    if source == "american":
        return 1 + (number / 100 if number > 0 else -100 / number)
    return number if source == "decimal" else 1 + number


def _nearest(value):
    return math.floor(value + _HALF)


def _write(d, target, nearest=_nearest):
    profit = d - 1
    if target == "decimal":
        whole, rest = divmod(nearest(100 * d), 100)
        return f"{whole}.{rest:02d}"
    if target == "american":
        return f"+{nearest(100 * profit)}" if d >= 2 else f"-{nearest(100 / profit)}"
    return f"{profit.numerator}/{profit.denominator}"


def same_format_passes_through(price, source, target):
    """Returns the input unnormalised when the source and target are the same."""
    return price if source == target else _write(_read(price, source), target)


def negative_ties_round_up(price, source, target):
    """Rounds signed American odds as Math.round does, so favourites' ties go to zero."""
    d = _read(price, source)
    if target == "american" and d < 2:
        return str(_nearest(-100 / (d - 1)))
    return _write(d, target)


def sign_from_displayed_price(price, source, target):
    """Chooses the American sign from the price rounded to two places."""
    d = _read(price, source)
    if target == "american" and _nearest(100 * d) >= 200:
        return f"+{_nearest(100 * (d - 1))}"
    return _write(d, target)


def denominator_limited(price, source, target):
    """Approximates fractions with a denominator of at most 1,000."""
    d = _read(price, source)
    return _write(d.limit_denominator(1000) if target == "fractional" else d, target)


def rounds_twice(price, source, target):
    """Rounds to two extra digits before rounding for output."""
    return _write(_read(price, source), target, lambda v: (_nearest(100 * v) + 50) // 100)


def via_implied_probability(price, source, target):
    """Converts through a 28-digit implied probability, which can miss a tie."""
    d = _read(price, source)
    if target != "fractional":
        context = decimal.Context(prec=28)
        d = fractions.Fraction(context.divide(1, context.divide(d.denominator, d.numerator)))
    return _write(d, target)


def american_field_five_digits(price, source, target):
    """Clamps American odds to a field of five digits."""
    text = _write(_read(price, source), target)
    return f"{text[0]}{min(int(text[1:]), 99999)}" if target == "american" else text


def cache_key_drops_punctuation(price, source, target):
    """Caches parsed prices across calls under a key without the point or slash."""
    key = (source, price.replace(".", "").replace("/", ""))
    return _write(_PRICES.setdefault(key, _read(price, source)), target)
