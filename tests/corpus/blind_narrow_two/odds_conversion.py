"""Narrow faults for odds-conversion. The set is model-written from the contracts alone."""

import math
from fractions import Fraction

_previous = {}


def _half_up(value):
    return math.floor(value + Fraction(1, 2))


def _read(price, source):
    number = Fraction(price)
    if source == "american":
        return 1 + (number / 100 if number > 0 else -100 / number)
    return number if source == "decimal" else 1 + number


def _write(d, target, rounded=_half_up, places=2):
    profit = d - 1
    if target == "fractional":
        return f"{profit.numerator}/{profit.denominator}"
    if target == "american":
        return f"+{rounded(100 * profit)}" if d >= 2 else f"-{rounded(100 / profit)}"
    whole, part = divmod(rounded(d * 10**places), 10**places)
    return f"{whole}.{part:0{places}d}"


def half_even_misses_favourites(price, source, target):
    """Under half-even, a negative American answer is still rounded half up."""
    d = _read(price, source)
    return _write(d, target, _half_up if target == "american" and d < 2 else round)


half_even_misses_favourites.flags = {"rules": {"rounding": "half-even"}}


def ceil_sees_two_guard_digits(price, source, target):
    """Under ceil at three places, a decimal answer is not raised if the next two digits are 00."""

    def guarded(value):
        return math.ceil(Fraction(math.floor(value * 100), 100))

    return _write(_read(price, source), target, guarded if target == "decimal" else math.ceil, 3)


ceil_sees_two_guard_digits.flags = {"rules": {"rounding": "ceil", "decimal_places": 3}}


def ladder_overrides_two_prices(price, source, target):
    """The prices 2.63 and 4.33 take their fractions from a bookmaker's ladder."""
    d, ladder = _read(price, source), {Fraction("2.63"): "13/8", Fraction("4.33"): "10/3"}
    return ladder[d] if target == "fractional" and d in ladder else _write(d, target)


def heavy_favourites_move_in_fives(price, source, target):
    """An American answer below -7500 is rounded to a multiple of 5."""
    answer = _write(_read(price, source), target)
    if target == "american" and int(answer) < -7500:
        return f"-{5 * _half_up(Fraction(-int(answer), 5))}"
    return answer


def unreduced_evens_is_a_favourite(price, source, target):
    """A fraction with equal terms, other than 1/1, is written as -100 in American."""
    d = _read(price, source)
    if (source, target) == ("fractional", "american") and d == 2 and price != "1/1":
        return "-100"
    return _write(d, target)


def whole_hundreds_lose_their_side(price, source, target):
    """A negative American price in whole hundreds past -1000 becomes the opposite fraction."""
    if (
        (source, target) == ("american", "fractional")
        and int(price) < -1000
        and int(price) % 100 == 0
    ):
        price = price.replace("-", "+")
    return _write(_read(price, source), target)


def passes_through_a_probability(price, source, target):
    """A fraction becomes a 20-decimal probability on its way to decimal, so some ties go down."""
    d = _read(price, source)
    if (source, target) == ("fractional", "decimal"):
        d = Fraction(10**20, _half_up(10**20 / d))
    return _write(d, target)


def american_is_rounded_twice(price, source, target):
    """An American answer is rounded to two decimals before it is rounded to a whole number."""

    def twice(value):
        return _half_up(Fraction(_half_up(value * 100), 100))

    d = _read(price, source)
    return _write(d, target, twice if target == "american" else _half_up)


def last_quote_is_keyed_without_its_sign(price, source, target):
    """The last price is reused when the next differs only in its sign."""
    key = (price.lstrip("+-"), source)
    if _previous.get("quote") != key:
        _previous.update(quote=key, price=_read(price, source))
    return _write(_previous["price"], target)


def round_trip_restores_the_last_price(price, source, target):
    """Given its own last answer to convert back, it uses the price that it had before rounding."""
    key, d = _previous.get("trip", (None, None))
    if key != (price, source, target):
        d = _read(price, source)
    answer = _write(d, target)
    _previous["trip"] = ((answer, target, source) if source != target else None, d)
    return answer


def evens_is_matched_by_prefix(price, source, target):
    """Any fraction that starts with 1/1, such as 1/12, is read as evens."""
    return _write(_read("1/1" if price.startswith("1/1") else price, source), target)


def empty_cents_are_cut_anywhere(price, source, target):
    """The text .00 is removed wherever it stands, so 2.005 is read as 25."""
    return _write(_read(price.replace(".00", ""), source), target)
