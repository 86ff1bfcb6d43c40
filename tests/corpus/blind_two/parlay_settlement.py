"""Model-written faulty parlay-settlement implementations, made without sight of the generators."""

import decimal
import fractions
import itertools
import math

_F = fractions.Fraction
_HALF = _F(1, 2)
_PRODUCTS = {}
_LAST_SLIP = {}


def _leg(price, result):
    d = _F(price)
    return _F({"win": d, "half-win": (1 + d) / 2, "half-lose": _HALF, "lose": 0}.get(result, 1))


def _factors(legs):
    return [_leg(*leg) for leg in legs]


def _product(legs):
    return math.prod(_factors(legs), start=_F(1))


def _places(value, places):
    return _F(math.floor(value * 10**places + _HALF), 10**places)


def _digits(value, digits):
    return _F(decimal.Context(prec=digits).divide(value.numerator, value.denominator))


def _bits(value, width):
    if not value:
        return value
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    exponent += value >= _F(2) ** exponent
    unit = _F(2) ** (exponent - width)
    return round(value / unit) * unit


def _text(value):
    whole, part = divmod(math.floor(value * 10**4 + _HALF), 10**4)
    return f"{whole}.{part:04d}"


def _answer(value, stake):
    return [_text(value), math.floor(value * stake)]


def _fold(legs, step):
    value = _F(1)
    for factor in _factors(legs):
        value = step(value * factor)
    return value


def _repriced(legs, stake, read):
    return _answer(_product([[read(price), result] for price, result in legs]), stake)


def decimal_38_digits(legs, stake_cents):
    """Keeps the running product in 38 significant digits."""
    return _answer(_fold(legs, lambda v: _digits(v, 38)), stake_cents)


def decimal_64_digits(legs, stake_cents):
    """Keeps the running product in 64 significant digits, taken to be always enough."""
    return _answer(_fold(legs, lambda v: _digits(v, 64)), stake_cents)


def quad_float_product(legs, stake_cents):
    """Converts the exact product to a 113-bit float for the multiplication by the stake."""
    value = _product(legs)
    return [_text(value), math.floor(_bits(_bits(value, 113) * stake_cents, 113))]


def ray_fixed_point(legs, stake_cents):
    """Rounds the running product to 27 decimals."""
    return _answer(_fold(legs, lambda v: _places(v, 27)), stake_cents)


def chunks_at_scale_thirty(legs, stake_cents):
    """Multiplies in chunks of eight legs and truncates each chunk to 30 decimals."""
    chunks = [_product(legs[i : i + 8]) for i in range(0, len(legs), 8)]
    return _answer(math.prod(_F(math.floor(c * 10**30), 10**30) for c in chunks), stake_cents)


def payout_at_twenty_digits(legs, stake_cents):
    """Rounds the exact payout to 20 significant digits before flooring it."""
    value = _product(legs)
    return [_text(value), math.floor(_digits(value * stake_cents, 20))]


def payout_denoised(legs, stake_cents):
    """Rounds the payout to nine decimals before flooring it."""
    value = _product(legs)
    return [_text(value), math.floor(_places(value * stake_cents, 9))]


def payout_through_dollars(legs, stake_cents):
    """Sends the finished payout through dollars in a double and rounds it back."""
    factor, payout = _answer(_product(legs), stake_cents)
    return [factor, round(payout / 100 * 100)]


def profit_truncated_toward_zero(legs, stake_cents):
    """Adds the stake to a truncated profit, which rounds up if a winning leg still loses money."""
    value = _product(legs)
    if any(result == "win" for _, result in legs):
        return [_text(value), stake_cents + int(stake_cents * (value - 1))]
    return _answer(value, stake_cents)


def factor_stored_at_eight_places(legs, stake_cents):
    """Formats the factor from a copy already rounded to eight decimals."""
    value = _product(legs)
    return [_text(_places(value, 8)), math.floor(value * stake_cents)]


def factor_through_shortest_double(legs, stake_cents):
    """Formats the factor from the shortest text of the nearest double."""
    value = _product(legs)
    return [_text(_F(repr(float(value)))), math.floor(value * stake_cents)]


def factor_carry_lost(legs, stake_cents):
    """Rounds the factor's decimals apart from its whole part and drops the carry."""
    value = _product(legs)
    part = math.floor(value % 1 * 10**4 + _HALF) % 10**4
    return [f"{math.floor(value)}.{part:04d}", math.floor(value * stake_cents)]


def shown_zero_is_a_loss(legs, stake_cents):
    """Pays nothing when the factor shows as 0.0000."""
    factor, payout = _answer(_product(legs), stake_cents)
    return [factor, 0 if factor == "0.0000" else payout]


def shown_one_is_a_refund(legs, stake_cents):
    """Returns the stake when the factor shows as 1.0000."""
    factor, payout = _answer(_product(legs), stake_cents)
    return [factor, stake_cents if factor == "1.0000" else payout]


def live_bet_pays_a_cent(legs, stake_cents):
    """Pays at least a cent on any bet with a winning leg and no losing one."""
    value = _product(legs)
    factor, payout = _answer(value, stake_cents)
    won = value and any(result == "win" for _, result in legs)
    return [factor, max(payout, 1) if won else payout]


def running_product_clamped(legs, stake_cents):
    """Applies the factor ceiling after every leg, before later half-losses bring it down."""
    return _answer(_fold(legs, lambda v: min(v, _F(10**9))), stake_cents)


def tiny_product_exits_early(legs, stake_cents):
    """Settles as lost once the running product drops under a thousandth."""
    return _answer(_fold(legs, lambda v: v if v >= _F(1, 1000) else _F(0)), stake_cents)


def long_path_guard_unsigned(legs, stake_cents):
    """Takes the signed long path for any numerator that fits 64 unsigned bits."""
    value = _product(legs)
    top = value.numerator * stake_cents
    if top.bit_length() <= 64:
        top = (top + 2**63) % 2**64 - 2**63
    return [_text(value), top // value.denominator]


def half_losses_in_a_short(legs, stake_cents):
    """Collects half-losses as a 16-bit divisor and reads an overflowed zero as one."""
    divisor = (1 << sum(result == "half-lose" for _, result in legs)) & 0xFFFF
    rest = _product([leg for leg in legs if leg[1] != "half-lose"])
    return _answer(rest / (divisor or 1), stake_cents)


def price_at_seven_digits(legs, stake_cents):
    """Passes each price through seven significant digits."""
    return _repriced(legs, stake_cents, lambda p: f"{float(p):.7g}")


def price_zeros_trimmed(legs, stake_cents):
    """Trims trailing zeros and points as one set from a price ending in .00."""
    return _repriced(legs, stake_cents, lambda p: p.rstrip("0.") if p.endswith(".00") else p)


def whole_price_guessed_american(legs, stake_cents):
    """Reads a price of 100 or more with no decimal point as American."""
    return _repriced(legs, stake_cents, lambda p: 1 + _F(p) / 100 if p.isdigit() and p[2:] else p)


def near_one_leg_skipped(legs, stake_cents):
    """Skips a leg whose factor is within a tick of one, taking it for a push."""
    live = [f for f in _factors(legs) if abs(f - 1) >= _F(1, 10**4)]
    return _answer(math.prod(live, start=_F(1)), stake_cents)


def halves_on_one_price_merge(legs, stake_cents):
    """Merges two half-wins on the same price into one win."""
    rest = [leg for leg in legs if leg[1] != "half-win"]
    for price, run in itertools.groupby(sorted(p for p, result in legs if result == "half-win")):
        pairs, odd = divmod(len(list(run)), 2)
        rest += [[price, "win"]] * pairs + [[price, "half-win"]] * odd
    return _answer(_product(rest), stake_cents)


def power_table_too_short(legs, stake_cents):
    """Groups equal winning legs and clamps the count to a table of 15 powers."""
    value = _product([leg for leg in legs if leg[1] != "win"])
    for price, run in itertools.groupby(sorted(p for p, result in legs if result == "win")):
        value *= _F(price) ** min(len(list(run)), 15)
    return _answer(value, stake_cents)


def cache_key_sorts_columns_apart(legs, stake_cents):
    """Caches products across calls under prices and results sorted separately."""
    key = (tuple(sorted(p for p, _ in legs)), tuple(sorted(r for _, r in legs)))
    return _answer(_PRODUCTS.setdefault(key, _product(legs)), stake_cents)


def repeat_slip_uses_shown_factor(legs, stake_cents):
    """Pays a slip that repeats the last call's legs from the stored four-decimal factor."""
    key = repr(legs)
    value = _F(_LAST_SLIP[key]) if key in _LAST_SLIP else _product(legs)
    _LAST_SLIP.clear()
    _LAST_SLIP[key] = _text(value)
    return _answer(value, stake_cents)


def half_win_cancels_half_lose(legs, stake_cents):
    """Nets a half-win against a half-loss on the same price as if both had pushed."""
    rest = [list(leg) for leg in legs]
    for price, result in legs:
        if result == "half-win" and [price, "half-lose"] in rest:
            rest.remove([price, "half-win"])
            rest.remove([price, "half-lose"])
    return _answer(_product(rest), stake_cents)
