"""Narrow faults for parlay-settlement. The set is model-written from the contracts alone."""

import math
from fractions import Fraction

_HALF = Fraction(1, 2)
_previous = {}


def _places(value, places):
    return Fraction(math.floor(value * 10**places + _HALF), 10**places)


def _product(legs, read=Fraction, keep=lambda product: product):
    product = Fraction(1)
    for price, result in legs:
        d = read(price)
        factors = {"win": d, "half-win": (1 + d) / 2, "half-lose": _HALF, "lose": 0}
        product = keep(product * factors.get(result, 1))
    return product


def _text(factor):
    whole, part = divmod(math.floor(factor * 10000 + _HALF), 10000)
    return f"{whole}.{part:04d}"


def _answer(factor, stake):
    return [_text(factor), math.floor(factor * stake)]


def last_void_forgets_ruled_losses(legs, stake_cents):
    """Under void-bet, a void in the last leg returns the stake though a push is ruled lost."""
    results = [result for _, result in legs]
    if "lose" in results or ("push" in results and results[-1] != "void"):
        return _answer(0, stake_cents)
    return _answer(1 if "void" in results else _product(legs), stake_cents)


last_void_forgets_ruled_losses.flags = {"rules": {"void": "void-bet", "push": "lose"}}


def cap_is_tested_on_profit(legs, stake_cents):
    """Under a cap, a winning payout is cut only if its profit alone passes the cap."""
    factor, payout = _answer(_product(legs), stake_cents)
    escapes = 0 < payout - stake_cents <= 25_000_000 and stake_cents < 25_000_000
    return [factor, payout if escapes else min(payout, 25_000_000)]


cap_is_tested_on_profit.flags = {"rules": {"payout_cap": 25_000_000}}


def short_prices_do_not_qualify(legs, stake_cents):
    """In a bet of seven legs or more, a winning leg priced under 1.004 is dropped."""
    if len(legs) >= 7:
        legs = [leg for leg in legs if leg[1] != "win" or Fraction(leg[0]) >= Fraction("1.004")]
    return _answer(_product(legs), stake_cents)


def minimum_profit_is_paid(legs, stake_cents):
    """A stake of 200 cents or more that makes a profit is paid at least 10 cents of it."""
    factor, payout = _answer(_product(legs), stake_cents)
    if stake_cents >= 200 and 0 < payout - stake_cents < 10:
        payout = stake_cents + 10
    return [factor, payout]


def opposite_halves_cancel(legs, stake_cents):
    """A half-win followed at once by a half-lose at the same price counts as a push."""
    kept = []
    for price, result in legs:
        if result == "half-lose" and kept[-1:] == [(price, "half-win")]:
            kept.pop()
        else:
            kept.append((price, result))
    return _answer(_product(kept), stake_cents)


def break_even_with_a_void_pays_nothing(legs, stake_cents):
    """Wins and half-losses that multiply to exactly 1 pay nothing if a leg is also void."""
    factor, results = _product(legs), {result for _, result in legs}
    unpaid = factor == 1 and {"void", "half-lose"} <= results
    return _answer(factor, 0 if unpaid else stake_cents)


def product_has_eighteen_places(legs, stake_cents):
    """The running product is cut to 18 decimals after each leg."""
    factor = _product(legs, keep=lambda product: Fraction(math.floor(product * 10**18), 10**18))
    return _answer(factor, stake_cents)


def factor_is_stored_at_eight_places(legs, stake_cents):
    """The factor shown is rounded to eight decimals first, and then to four."""
    factor = _product(legs)
    return [_text(_places(factor, 8)), math.floor(factor * stake_cents)]


def last_slip_is_matched_by_columns(legs, stake_cents):
    """The last factor is reused when the prices and the results match but are paired otherwise."""
    key = (sorted(price for price, _ in legs), sorted(result for _, result in legs))
    if _previous.get("slip") != key:
        _previous.update(slip=key, factor=_product(legs))
    return _answer(_previous["factor"], stake_cents)


def breakage_carries_to_the_next_stake(legs, stake_cents):
    """The part of a cent left by one call is added to the next if only the stake has changed."""
    factor, slip = _product(legs), [tuple(leg) for leg in legs]
    last_slip, last_stake, breakage = _previous.get("breakage", (None, None, 0))
    carried = breakage if last_slip == slip and last_stake != stake_cents else 0
    payout, breakage = divmod(factor * stake_cents + carried, 1)
    _previous["breakage"] = (slip, stake_cents, breakage)
    return [_text(factor), payout]


def decimals_do_not_carry(legs, stake_cents):
    """The decimals are rounded apart from the whole part, so 2.99996 is written 2.10000."""
    factor = _product(legs)
    whole, part = divmod(factor, 1)
    return [f"{whole}.{math.floor(part * 10000 + _HALF):04d}", math.floor(factor * stake_cents)]


def price_column_is_eight_wide(legs, stake_cents):
    """A price is cut to eight characters, which loses the fourth decimal from 1000 up."""
    return _answer(_product(legs, read=lambda price: Fraction(price[:8])), stake_cents)
