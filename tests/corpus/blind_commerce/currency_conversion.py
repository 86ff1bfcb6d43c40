"""Ten faulty implementations of currency-conversion, under its default rules.

The set is model-written from the contracts alone, with no sight of the generators or oracles.
Each public function is the right implementation with one step changed.
"""

import math
from decimal import Context, Decimal
from fractions import Fraction

_LAST_QUOTE = {}


def _round(value):
    magnitude = math.floor(abs(value) + Fraction(1, 2))
    return -magnitude if value < 0 else magnitude


def _convert(
    x,
    read=Fraction,
    shift=lambda places: places,
    times=lambda amount, source, target: amount * target / source,
    finish=_round,
):
    source, target = x["source"], x["target"]
    amount = x["amount"] * Fraction(10) ** shift(target["places"] - source["places"])
    return finish(times(amount, read(source["rate"]), read(target["rate"])))


def cross_rate_in_28_digits(x):
    """The two rates are divided first, to 28 digits, so some exact halves fall just short."""
    ratio = Context(prec=28).divide(Decimal(x["target"]["rate"]), Decimal(x["source"]["rate"]))
    return _convert(x, times=lambda amount, source, target: amount * Fraction(ratio))


def doubles_with_a_nudge(x):
    """The work is done in doubles, with a nudge that saves halves only on smaller amounts."""
    return _convert(x, read=float, finish=lambda v: _round(Fraction(v + math.copysign(1e-9, v))))


def exponent_gap_of_three_down(x):
    """The table of scales stops at a hundredth, so dinars to yen come out ten times too big."""
    return _convert(x, shift=lambda places: max(places, -2))


def equal_cross_rates_skip_scaling(x):
    """A cross quote with equal rates returns the amount as it came, whatever the exponents."""
    if Fraction(x["source"]["rate"]) == Fraction(x["target"]["rate"]) != 1:
        return x["amount"]
    return _convert(x)


def near_one_is_the_base(x):
    """A rate within a millionth of 1 is taken for the base currency's."""

    def read(text):
        return 1 if abs(Fraction(text) - 1) < Fraction(1, 10**6) else Fraction(text)

    return _convert(x, read=read)


def sign_from_whole_part(x):
    """The rounding step takes its sign from the whole part, so -0.7 becomes 1."""

    def finish(value):
        whole = int(value)
        if abs(value - whole) < Fraction(1, 2):
            return whole
        return whole - 1 if whole < 0 else whole + 1

    return _convert(x, finish=finish)


def rates_to_fifteen_digits(x):
    """Rates pass through a spreadsheet's 15 significant digits."""
    return _convert(x, read=lambda text: Fraction(Context(prec=15).create_decimal(text)))


def rounded_to_six_places_first(x):
    """The answer is stored to six decimals of a minor unit, and then rounded again."""
    return _convert(x, finish=lambda value: _round(Fraction(_round(value * 10**6), 10**6)))


def stale_quote_after_small_move(x):
    """The last call's rate is kept for the same pair if it has moved under a basis point."""
    pair = x["source"]["code"], x["target"]["code"]

    def times(amount, source, target):
        rate, kept = target / source, _LAST_QUOTE.get(pair)
        if kept is not None and abs(rate / kept - 1) < Fraction(1, 10**4):
            rate = kept
        _LAST_QUOTE.clear()
        _LAST_QUOTE[pair] = rate
        return amount * rate

    return _convert(x, times=times)


def divides_first_on_overflow(x):
    """Where the product would pass 96 bits, the amount is divided first and cut to a whole."""

    def times(amount, source, target):
        if abs(amount) * target * 10**12 >= 2**96:
            return int(amount / source) * target
        return amount * target / source

    return _convert(x, times=times)
