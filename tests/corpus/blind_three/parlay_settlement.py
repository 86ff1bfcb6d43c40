"""Model-written faulty implementations of parlay-settlement.

They were made without sight of the generators.
"""

import decimal
import fractions
import math

_HALF = fractions.Fraction(1, 2)
_PRODUCTS = {}


def _leg(price, result):
    d = fractions.Fraction(price)
    factors = {"win": d, "half-win": (1 + d) / 2, "half-lose": _HALF, "lose": 0}
    return fractions.Fraction(factors.get(result, 1))


def _product(legs, leg=_leg, step=lambda value: value):
    product = fractions.Fraction(1)
    for price, result in legs:
        product = step(product * leg(price, result))
    return product


def _round(value, places):
    return fractions.Fraction(math.floor(value * 10**places + _HALF), 10**places)


def _text(value):
    whole, rest = divmod(math.floor(value * 10000 + _HALF), 10000)
    return f"{whole}.{rest:04d}"


def _settle(product, stake):
    return [_text(product), math.floor(stake * product)]


def _digits(value, precision):
    context = decimal.Context(prec=precision)
    return fractions.Fraction(context.divide(value.numerator, value.denominator))


def half_win_halves_price(legs, stake_cents):
    """Settles a half-win at half the price, forgetting the returned half stake."""

    def leg(price, result):
        return fractions.Fraction(price) / 2 if result == "half-win" else _leg(price, result)

    return _settle(_product(legs, leg), stake_cents)


def half_lose_is_a_flag(legs, stake_cents):
    """Halves the bet once however many legs are half lost."""
    product = _product([leg for leg in legs if leg[1] != "half-lose"])
    if any(result == "half-lose" for _, result in legs):
        product /= 2
    return _settle(product, stake_cents)


def payout_rolls_over_in_cents(legs, stake_cents):
    """Rolls the stake from leg to leg, dropping part cents each time."""
    payout = stake_cents
    for price, result in legs:
        payout = math.floor(payout * _leg(price, result))
    return [_text(_product(legs)), payout]


def equal_legs_merged(legs, stake_cents):
    """Holds the legs in a set, so two with the same price and result count once."""
    return _settle(_product(dict.fromkeys(map(tuple, legs))), stake_cents)


def factor_ties_to_even(legs, stake_cents):
    """Writes the factor with the language's default banker's rounding."""
    product = _product(legs)
    return [_text(round(product, 4)), math.floor(stake_cents * product)]


def factor_has_group_separator(legs, stake_cents):
    """Formats the factor for display, with commas between thousands."""
    text, payout = _settle(_product(legs), stake_cents)
    return [f"{decimal.Decimal(text):,.4f}", payout]


def factor_rounded_twice(legs, stake_cents):
    """Stores the factor with eight decimals before writing it with four."""
    product = _product(legs)
    return [_text(_round(product, 8)), math.floor(stake_cents * product)]


def product_in_decimal64(legs, stake_cents):
    """Keeps only 16 significant digits of the running product."""
    return _settle(_product(legs, step=lambda value: _digits(value, 16)), stake_cents)


def product_in_default_decimal(legs, stake_cents):
    """Keeps only 28 significant digits of the running product."""
    return _settle(_product(legs, step=lambda value: _digits(value, 28)), stake_cents)


def product_in_wad(legs, stake_cents):
    """Truncates the running product to 18 decimals, as smart contracts do."""

    def step(value):
        return fractions.Fraction(math.floor(value * 10**18), 10**18)

    return _settle(_product(legs, step=step), stake_cents)


def epsilon_before_floor(legs, stake_cents):
    """Adds a millionth of a cent before rounding the payout down."""
    product = _product(legs)
    return [_text(product), math.floor(stake_cents * product + fractions.Fraction(1, 10**6))]


def payout_through_double(legs, stake_cents):
    """Converts the exact payout to a double before rounding it down."""
    product = _product(legs)
    return [_text(product), math.floor(float(stake_cents * product))]


def payout_in_fourteen_digits(legs, stake_cents):
    """Passes the payout through a string of 14 significant digits, as PHP does."""
    text, payout = _settle(_product(legs), stake_cents)
    return [text, int(float(f"{payout:.14g}"))]


def price_ticks_truncated(legs, stake_cents):
    """Parses a price as a float and truncates it to ten-thousandths."""

    def leg(price, result):
        return _leg(fractions.Fraction(int(float(price) * 10000), 10000), result)

    return _settle(_product(legs, leg), stake_cents)


def price_column_too_narrow(legs, stake_cents):
    """Stores prices as DECIMAL(7, 4), which clamps them at 999.9999."""
    top = fractions.Fraction("999.9999")
    stored = [(min(fractions.Fraction(price), top), result) for price, result in legs]
    return _settle(_product(stored), stake_cents)


def only_twenty_legs(legs, stake_cents):
    """Copies the legs into a slip with 20 slots and ignores the rest."""
    return _settle(_product(legs[:20]), stake_cents)


def tiny_factor_taken_for_loss(legs, stake_cents):
    """Treats the bet as lost once the running factor would show as zero."""
    product = _product(legs, step=lambda value: value if _round(value, 4) else 0)
    return _settle(product, stake_cents)


def running_factor_clamped(legs, stake_cents):
    """Applies the billion-to-one ceiling after each leg, not to the final product."""
    return _settle(_product(legs, step=lambda value: min(value, 10**9)), stake_cents)


def near_one_taken_for_push(legs, stake_cents):
    """Returns the stake whenever the factor shows as 1.0000."""
    text, payout = _settle(_product(legs), stake_cents)
    return [text, stake_cents if text == "1.0000" else payout]


def resettlement_is_stale(legs, stake_cents):
    """Caches a multi-leg bet by stake and prices, so a corrected result is ignored."""
    if len(legs) == 1:
        return _settle(_product(legs), stake_cents)
    key = (stake_cents, tuple(price for price, _ in legs))
    return _settle(_PRODUCTS.setdefault(key, _product(legs)), stake_cents)
