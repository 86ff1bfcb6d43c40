"""Narrow faults of odds-conversion, model-written from the contracts alone.

There are two of each sort, in this order: house rules, literals, conjunctions, precision,
state and text. witnesses.json holds, for each, the arguments of calls to make in order on a
fresh import: the last answer is wrong.
"""

import decimal
import math
from fractions import Fraction

_RECENT = {}
_WAY_BACK = {}


def _half_up(value):
    return math.floor(value + Fraction(1, 2))


def _read(price, source):
    number = Fraction(price)
    if source == "american":
        return 1 + (number / 100 if number > 0 else -100 / number)
    return 1 + number if source == "fractional" else number


def _write(d, target, places=2, rounder=_half_up):
    if target == "decimal":
        whole, rest = divmod(rounder(d * 10**places), 10**places)
        return f"{whole}.{rest:0{places}d}"
    if target == "american":
        return f"+{rounder(100 * (d - 1))}" if d >= 2 else f"-{rounder(100 / (d - 1))}"
    return f"{(d - 1).numerator}/{(d - 1).denominator}"


def _right(price, source, target, places=2, rounder=_half_up):
    return _write(_read(price, source), target, places, rounder)


def half_even_forgets_favourites(price, source, target):
    """Under half-even, a minus American answer still rounds its ties up."""
    d = _read(price, source)
    return _write(d, target, rounder=_half_up if target == "american" and d < 2 else round)


half_even_forgets_favourites.flags = {"rules": {"rounding": "half-even"}}


def third_place_does_not_carry(price, source, target):
    """At three places, a decimal that rounds up to a whole number keeps its old whole part."""
    answer = _right(price, source, target, places=3)
    if target == "decimal":
        return f"{math.floor(_read(price, source))}{answer[-4:]}"
    return answer


third_place_does_not_carry.flags = {"rules": {"decimal_places": 3}}


def chart_cell_truncated(price, source, target):
    """Common American lines come from a chart, where the cell for -115 was truncated."""
    chart = {"-105": "1.95", "-110": "1.91", "-115": "1.86", "-120": "1.83", "-125": "1.80"}
    if (source, target) == ("american", "decimal") and price in chart:
        return chart[price]
    return _right(price, source, target)


def favourites_stop_at_9950(price, source, target):
    """A minus American answer is clamped at -9950."""
    answer = _right(price, source, target)
    return "-9950" if target == "american" and int(answer) < -9950 else answer


def whole_fraction_loses_denominator(price, source, target):
    """A fraction with a denominator of ten or more that reduces to a whole loses its /1."""
    answer = _right(price, source, target)
    if source == target == "fractional" and int(price.split("/")[1]) >= 10:
        return answer.removesuffix("/1")
    return answer


def near_evens_fraction_turns_plus(price, source, target):
    """A fraction just under evens whose American answer rounds to 100 is given a plus."""
    answer = _right(price, source, target)
    return "+100" if source == "fractional" and answer == "-100" else answer


def fraction_through_decimal_context(price, source, target):
    """On the way to American, d is held to 28 digits, so some exact ties fall short."""
    d = _read(price, source)
    if target == "american":
        d = Fraction(decimal.Context(prec=28).divide(d.numerator, d.denominator))
    return _write(d, target)


def fraction_divided_as_double(price, source, target):
    """A fraction is divided and scaled as a double, so a few exact ties round down."""
    if (source, target) == ("fractional", "decimal"):
        top, bottom = map(int, price.split("/"))
        return _write(Fraction(math.floor((1 + top / bottom) * 100 + 0.5), 100), target)
    return _right(price, source, target)


def recent_lines_keyed_without_sign(price, source, target):
    """Recent answers are cached under the price without its sign, so -150 answers for +150."""
    if len(_RECENT) >= 16:
        _RECENT.clear()
    return _RECENT.setdefault((price.lstrip("+-"), source, target), _right(price, source, target))


def way_back_remembered(price, source, target):
    """Converting the last answer back returns the first price, though rounding had changed it."""
    answer = _WAY_BACK.get((price, source, target)) or _right(price, source, target)
    _WAY_BACK.clear()
    _WAY_BACK[answer, target, source] = _right(price, source, source)
    return answer


def thousands_separator_in_decimal(price, source, target):
    """A decimal answer is formatted for display, so from 1000 up it has a comma."""
    answer = _right(price, source, target)
    return f"{decimal.Decimal(answer):,}" if target == "decimal" else answer


def evens_matched_by_prefix(price, source, target):
    """A price that merely starts with 1/1, such as 1/12, is taken for evens."""
    return _right("1/1" if price.startswith("1/1") else price, source, target)
