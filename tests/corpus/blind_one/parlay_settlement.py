"""Model-written faulty implementations of parlay-settlement.

Made without sight of the generators. Each public function has one fault under the default rules.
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


def _factors(legs):
    return [_leg(price, result) for price, result in legs]


def _product(legs):
    return math.prod(_factors(legs), start=fractions.Fraction(1))


def _round(value, places):
    return fractions.Fraction(math.floor(value * 10**places + _HALF), 10**places)


def _cut(value, places):
    return fractions.Fraction(math.floor(value * 10**places), 10**places)


def _text(value):
    whole, rest = divmod(math.floor(value * 10**4 + _HALF), 10**4)
    return f"{whole}.{rest:04d}"


def _answer(product, stake):
    return [_text(product), math.floor(product * stake)]


def _fold(legs, store):
    product = fractions.Fraction(1)
    for factor in _factors(legs):
        product = store(product * factor)
    return product


def _digits(value, count):
    context = decimal.Context(prec=count)
    return fractions.Fraction(context.divide(value.numerator, value.denominator))


def payout_in_doubles(legs, stake_cents):
    """Multiplies the stake by the exact product converted to a double."""
    product = _product(legs)
    return [_text(product), math.floor(stake_cents * float(product))]


def payout_in_doubles_with_epsilon(legs, stake_cents):
    """Computes the payout in doubles and adds 1e-6 to hide the noise."""
    product = _product(legs)
    return [_text(product), math.floor(stake_cents * float(product) + 1e-6)]


def default_decimal_context(legs, stake_cents):
    """Keeps the running product to 28 significant digits."""
    return _answer(_fold(legs, lambda value: _digits(value, 28)), stake_cents)


def running_product_in_fixed_point(legs, stake_cents):
    """Truncates the running product to 18 decimals after each leg."""
    return _answer(_fold(legs, lambda value: _cut(value, 18)), stake_cents)


def product_in_numeric_column(legs, stake_cents):
    """Stores the final product with twelve decimals before using it."""
    return _answer(_round(_product(legs), 12), stake_cents)


def payout_in_money_column(legs, stake_cents):
    """Rounds the payout to four decimals of a cent before flooring it."""
    product = _product(legs)
    return [_text(product), math.floor(_round(product * stake_cents, 4))]


def factor_rounded_twice(legs, stake_cents):
    """Rounds the displayed factor to eight decimals and then to four."""
    product = _product(legs)
    return [_text(_round(product, 8)), math.floor(product * stake_cents)]


def factor_formatted_as_double(legs, stake_cents):
    """Formats the factor from a double, so ties go either way."""
    product = _product(legs)
    return [f"{float(product):.4f}", math.floor(product * stake_cents)]


def factor_through_twelve_digits(legs, stake_cents):
    """Passes the displayed factor through a field of twelve significant digits."""
    product = _product(legs)
    return [_text(_digits(product, 12)), math.floor(product * stake_cents)]


def price_scaled_through_double(legs, stake_cents):
    """Reads a price as int(float(price) * 10000), which can lose a tick."""
    read = [[fractions.Fraction(int(float(p) * 10**4), 10**4), result] for p, result in legs]
    return _answer(_product(read), stake_cents)


def price_in_eight_characters(legs, stake_cents):
    """Stores the price in VARCHAR(8), cutting the last decimal from 1000 up."""
    return _answer(_product([[p[:8], result] for p, result in legs]), stake_cents)


def price_stripped_of_zeros(legs, stake_cents):
    """Strips trailing zeros from a price even when it has no decimal point."""
    read = [[p.rstrip("0").rstrip("."), result] for p, result in legs]
    return _answer(_product(read), stake_cents)


def half_win_in_whole_ticks(legs, stake_cents):
    """Halves a half-won price in integer ten-thousandths."""
    return _answer(math.prod(_cut(factor, 4) for factor in _factors(legs)), stake_cents)


def identical_legs_merged(legs, stake_cents):
    """Counts legs with the same price and result once."""
    return _answer(_product(dict.fromkeys(map(tuple, legs))), stake_cents)


def twenty_leg_slip(legs, stake_cents):
    """Checks every leg for a loss but multiplies only the first twenty."""
    lost = any(result == "lose" for _, result in legs)
    return _answer(0 if lost else _product(legs[:20]), stake_cents)


def ceiling_on_running_product(legs, stake_cents):
    """Applies the largest supported factor after each leg, before later half-losses."""
    return _answer(_fold(legs, lambda value: min(value, 10**9)), stake_cents)


def payout_through_major_units(legs, stake_cents):
    """Sends the settled payout through a double of dollars, rounding on the way back."""
    factor, payout = _answer(_product(legs), stake_cents)
    return [factor, round(payout / 100 * 100)]


def scaled_payout_saturates(legs, stake_cents):
    """Holds the payout in ten-thousandths of a cent in a saturating 64-bit integer."""
    product = _product(legs)
    scaled = min(math.floor(product * stake_cents * 10**4), 2**63 - 1)
    return [_text(product), scaled // 10**4]


def zero_factor_means_lost(legs, stake_cents):
    """Pays nothing when the displayed factor is 0.0000."""
    factor, payout = _answer(_product(legs), stake_cents)
    return [factor, 0 if factor == "0.0000" else payout]


def even_factor_means_refund(legs, stake_cents):
    """Returns the stake when the displayed factor is 1.0000."""
    factor, payout = _answer(_product(legs), stake_cents)
    return [factor, stake_cents if factor == "1.0000" else payout]


def live_bet_pays_a_cent(legs, stake_cents):
    """Pays at least one cent on any bet that is not lost."""
    product = _product(legs)
    factor, payout = _answer(product, stake_cents)
    return [factor, max(payout, 1) if product else 0]


def no_winner_and_a_void_refunds(legs, stake_cents):
    """Refunds a bet with a void leg and no winner or loser, overlooking half-losses."""
    results = {result for _, result in legs}
    if "void" in results and not results & {"win", "half-win", "lose"}:
        return _answer(1, stake_cents)
    return _answer(_product(legs), stake_cents)


def half_loss_splits_whole_cents(legs, stake_cents):
    """Halves the stake in whole cents for each half-lost leg."""
    rest = [leg for leg in legs if leg[1] != "half-lose"]
    stake = stake_cents >> (len(legs) - len(rest))
    return [_text(_product(legs)), math.floor(stake * _product(rest))]


def resettlement_uses_cached_product(legs, stake_cents):
    """Caches the product by stake and prices, so corrected results are ignored."""
    key = (stake_cents, tuple(price for price, _ in legs))
    return _answer(_PRODUCTS.setdefault(key, _product(legs)), stake_cents)
