"""Model-written faulty implementations of odds-conversion, made without sight of the generators."""

import decimal
import fractions
import math

_F = fractions.Fraction
_SHOWN = {}


def _nearest(value):
    return math.floor(value + _F(1, 2))


def _read(price, source):
    n = _F(price)
    if source == "american":
        return 1 + (n / 100 if n > 0 else -100 / n)
    return n if source == "decimal" else 1 + n


def _write(d, target):
    if target == "decimal":
        whole, part = divmod(_nearest(d * 100), 100)
        return f"{whole}.{part:02d}"
    if target == "american":
        return f"+{_nearest(100 * (d - 1))}" if d >= 2 else f"-{_nearest(100 / (d - 1))}"
    return f"{(d - 1).numerator}/{(d - 1).denominator}"


def _convert(price, source, target):
    return _write(_read(price, source), target)


def side_chosen_from_shown_price(price, source, target):
    """Chooses the American sign from the price rounded to two decimals."""
    d = _read(price, source)
    if target == "american" and _nearest(d * 100) >= 200:
        return f"+{_nearest(100 * (d - 1))}"
    return _write(d, target)


def rounded_minus_100_normalised(price, source, target):
    """Normalises -100 to +100 after rounding, catching prices just under evens."""
    text = _convert(price, source, target)
    return "+100" if text == "-100" else text


def through_probability_in_34_digits(price, source, target):
    """Goes through a 34-digit implied probability for decimal and American output."""
    d, c = _read(price, source), decimal.Context(prec=34)
    if target != "fractional":
        d = _F(c.divide(1, c.divide(d.denominator, d.numerator)))
    return _write(d, target)


def price_at_twenty_places(price, source, target):
    """Holds the price at 20 decimals on the way to American."""
    d = _read(price, source)
    return _write(_F(_nearest(d * 10**20), 10**20) if target == "american" else d, target)


def american_rounded_twice(price, source, target):
    """Rounds a negative American price to two decimals and then to a whole number."""
    d = _read(price, source)
    if target == "american" and d < 2:
        return f"-{_nearest(_F(_nearest(10_000 / (d - 1)), 100))}"
    return _write(d, target)


def decimal_carry_lost(price, source, target):
    """Rounds the hundredths apart from the whole part and prints 100 of them."""
    d = _read(price, source)
    if target == "decimal":
        return f"{math.floor(d)}.{_nearest(d % 1 * 100):02d}"
    return _write(d, target)


def continued_fraction_stops_early(price, source, target):
    """Stops the continued fraction once it is within a relative 1e-10."""
    d = _read(price, source)
    if target != "fractional":
        return _write(d, target)
    rest, (p0, q0, p1, q1) = d, (0, 1, 1, 0)
    while True:
        term = math.floor(rest)
        p0, q0, p1, q1 = p1, q1, term * p1 + p0, term * q1 + q0
        if abs(_F(p1, q1) - d) * 10**10 <= d:
            return _write(_F(p1, q1), target)
        rest = 1 / (rest - term)


def reduces_by_small_primes(price, source, target):
    """Reduces a fraction by trial division with factors under 100 only."""
    if not source == target == "fractional":
        return _convert(price, source, target)
    a, b = map(int, price.split("/"))
    for p in range(2, 100):
        while a % p == b % p == 0:
            a, b = a // p, b // p
    return f"{a}/{b}"


def american_clamped_to_five_digits(price, source, target):
    """Clamps American output to a five-digit field."""
    text = _convert(price, source, target)
    return f"{text[0]}{min(int(text[1:]), 99_999)}" if target == "american" else text


def price_at_seven_digits(price, source, target):
    """Passes a decimal price through seven significant digits."""
    return _convert(f"{float(price):.7g}" if source == "decimal" else price, source, target)


def hundredths_shortcut(price, source, target):
    """Reads the numerator as the American price whenever the denominator is 100."""
    if (source, target) == ("fractional", "american") and price.endswith("/100"):
        return f"+{price.split('/')[0]}"
    return _convert(price, source, target)


def cache_key_drops_the_sign(price, source, target):
    """Caches answers across calls under a key stripped of its sign."""
    key = (price.lstrip("+-"), source, target)
    return _SHOWN.setdefault(key, _convert(price, source, target))
