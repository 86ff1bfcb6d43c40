"""Model-written faulty implementations of odds-conversion.

Made without sight of the generators. Each public function has one fault under the default rules.
"""

import decimal
import fractions
import math

_HALF = fractions.Fraction(1, 2)
_PRICES = {}


def _read(price, source):
    number = fractions.Fraction(price)
    if source == "decimal":
        return number
    if source == "fractional":
        return 1 + number
    return 1 + (number / 100 if number > 0 else -100 / number)


def _nearest(value):
    return math.floor(value + _HALF)


def _round(value, places):
    return fractions.Fraction(_nearest(value * 10**places), 10**places)


def _write(d, target, nearest=_nearest):
    if target == "decimal":
        whole, rest = divmod(nearest(d * 100), 100)
        return f"{whole}.{rest:02d}"
    if target == "american":
        return f"+{nearest(100 * (d - 1))}" if d >= 2 else f"-{nearest(100 / (d - 1))}"
    return f"{(d - 1).numerator}/{(d - 1).denominator}"


def _convert(price, source, target):
    return _write(_read(price, source), target)


def american_from_double(price, source, target):
    """Computes American odds from a double, so some ties fall short."""
    d = _read(price, source)
    return _write(float(d) if target == "american" else d, target)


def decimal_from_double(price, source, target):
    """Scales a double by 100 before rounding the decimal price half up."""
    d = _read(price, source)
    return _write(float(d) if target == "decimal" else d, target)


def pivot_in_default_decimal(price, source, target):
    """Holds the price in 28-digit Decimal, which moves ties among recurring fractions."""
    d = _read(price, source)
    if target != "fractional":
        d = fractions.Fraction(decimal.Context(prec=28).divide(d.numerator, d.denominator))
    return _write(d, target)


def decimal_through_four_places(price, source, target):
    """Rounds a decimal price to four places and then to two."""
    d = _read(price, source)
    return _write(_round(d, 4) if target == "decimal" else d, target)


def american_through_two_places(price, source, target):
    """Rounds American odds to two decimals and then to a whole number."""
    if target != "american":
        return _convert(price, source, target)
    return _write(_read(price, source), target, lambda value: _nearest(_round(value, 2)))


def negative_ties_towards_zero(price, source, target):
    """Rounds signed American odds as Math.round does, so negative ties go towards zero."""
    d = _read(price, source)
    if target == "american" and d < 2:
        return str(_nearest(-100 / (d - 1)))
    return _write(d, target)


def sign_from_displayed_price(price, source, target):
    """Picks the American formula from the price rounded to two places."""
    d = _read(price, source)
    if target == "american" and _round(d, 2) >= 2:
        return f"+{_nearest(100 * (d - 1))}"
    return _write(d, target)


def minus_100_always_flipped(price, source, target):
    """Normalises -100 after rounding, which also flips prices just under evens."""
    answer = _convert(price, source, target)
    return "+100" if answer == "-100" else answer


def american_passed_through(price, source, target):
    """Returns American odds unchanged when no conversion is needed, even -100."""
    return price if source == target == "american" else _convert(price, source, target)


def denominator_limited(price, source, target):
    """Limits denominators to 9,999, one short of what four decimals need."""
    d = _read(price, source)
    return _write(d.limit_denominator(9999) if target == "fractional" else d, target)


def carry_lost_in_decimal(price, source, target):
    """Rounds the hundredths apart from the whole part and loses the carry."""
    d = _read(price, source)
    if target == "decimal":
        return f"{math.floor(d)}.{_nearest(d % 1 * 100) % 100:02d}"
    return _write(d, target)


def thousands_separator(price, source, target):
    """Formats decimal prices with the money formatter, which groups thousands."""
    answer = _convert(price, source, target)
    return f"{decimal.Decimal(answer):,}" if target == "decimal" else answer


def american_in_five_digits(price, source, target):
    """Stores American odds in a saturating NUMERIC(5) column."""
    answer = _convert(price, source, target)
    return f"{min(int(answer), 10**5 - 1):+d}" if target == "american" else answer


def reduced_by_small_primes(price, source, target):
    """Reduces an input fraction by a table of the primes under 100 only."""
    if not source == target == "fractional":
        return _convert(price, source, target)
    top, bottom = map(int, price.split("/"))
    for divisor in range(2, 100):
        while top % divisor == 0 and bottom % divisor == 0:
            top, bottom = top // divisor, bottom // divisor
    return f"{top}/{bottom}"


def ladder_looked_up_first(price, source, target):
    """Maps familiar decimal prices to the bookmakers' ladder instead of exact fractions."""
    ladder = {"1.33": "1/3", "1.67": "4/6", "1.73": "8/11", "1.83": "5/6", "1.91": "10/11"}
    if source == "decimal" and target == "fractional" and price in ladder:
        return ladder[price]
    return _convert(price, source, target)


def cache_key_drops_sign(price, source, target):
    """Caches parsed prices under a key with the sign stripped."""
    key = (source, price.lstrip("+-"))
    return _write(_PRICES.setdefault(key, _read(price, source)), target)
