"""Narrow faults of parlay-settlement, model-written from the contracts alone.

There are two of each sort, in this order: house rules, literals, conjunctions, precision,
state and text. witnesses.json holds, for each, the arguments of calls to make in order on a
fresh import: the last answer is wrong.
"""

import decimal
import math
from fractions import Fraction

_HALF = Fraction(1, 2)
_LAST_SLIP = {}
_LAST_TICKET = {}


def _half_up(value):
    return math.floor(value + _HALF)


def _american(text):
    line = int(text)
    return 1 + (Fraction(line, 100) if line > 0 else Fraction(100, -line))


def _leg(d, result):
    return {"win": d, "half-win": (1 + d) / 2, "half-lose": _HALF, "lose": 0}.get(result, 1)


def _product(legs, read=Fraction):
    return math.prod((_leg(read(price), result) for price, result in legs), start=Fraction(1))


def _answer(factor, stake, rounder=math.floor):
    units = _half_up(factor * 10**4)
    return [f"{units // 10**4}.{units % 10**4:04d}", rounder(stake * factor)]


def _right(legs, stake, read=Fraction, rounder=math.floor):
    return _answer(_product(legs, read), stake, rounder)


def returned_stake_escapes_cap(legs, stake_cents):
    """Under a cap, a bet of two or more legs that all drop out is returned whole."""
    factor, payout = _right(legs, stake_cents)
    if len(legs) > 1 and all(result in ("push", "void") for _, result in legs):
        return [factor, payout]
    return [factor, min(payout, 25000000)]


returned_stake_escapes_cap.flags = {"rules": {"payout_cap": 25000000}}


def favourite_leg_rounds_to_even(legs, stake_cents):
    """With American prices and rounded legs, a winning favourite's tie rounds to even."""
    factor = Fraction(1)
    for price, result in legs:
        rounder = round if price.startswith("-") and result == "win" else _half_up
        factor *= Fraction(rounder(_leg(_american(price), result) * 100), 100)
    return _answer(factor, stake_cents)


favourite_leg_rounds_to_even.flags = {"rules": {"price_format": "american", "leg_places": 2}}


def ladder_cell_transposed(legs, stake_cents):
    """Common prices come from a table, where the cell for 2.375 has two digits swapped."""
    ladder = {"1.125": 1125, "1.625": 1625, "2.375": 2357, "2.625": 2625, "2.875": 2875}

    def read(price):
        return Fraction(ladder[price], 1000) if price in ladder else Fraction(price)

    return _right(legs, stake_cents, read)


def payout_between_review_tiers(legs, stake_cents):
    """A payout of exactly 60000 cents is neither below nor above the review limit: none is paid."""
    factor, payout = _right(legs, stake_cents)
    if payout < 60000:
        return [factor, payout]
    return [factor, payout if payout > 60000 else 0]


def lone_half_win_paid_in_full(legs, stake_cents):
    """A bet of four or more legs that shrinks to one half-won leg is settled as a won single."""
    live = [leg for leg in legs if leg[1] not in ("push", "void")]
    if len(legs) >= 4 and len(live) == 1 and live[0][1] == "half-win":
        return _right([[live[0][0], "win"]], stake_cents)
    return _right(legs, stake_cents)


def opposite_halves_cancel(legs, stake_cents):
    """A half-win straight after a half-loss at the same price cancels it, as if both pushed."""
    kept = []
    for price, result in legs:
        if result == "half-win" and kept and kept[-1] == (price, "half-lose"):
            kept.pop()
        else:
            kept.append((price, result))
    return _right(kept, stake_cents)


def payout_in_eighteen_digits(legs, stake_cents):
    """The payout is held to 18 significant digits before it is rounded down."""
    context = decimal.Context(prec=18)

    def rounder(value):
        return int(context.divide(value.numerator, value.denominator))

    return _right(legs, stake_cents, rounder=rounder)


def factor_nudged_before_rounding(legs, stake_cents):
    """A guard of 1e-12 is added to the factor before it is shown, which lifts a near tie."""
    factor = _product(legs)
    return [_answer(factor + Fraction(1, 10**12), 0)[0], _answer(factor, stake_cents)[1]]


def last_slip_keyed_by_set(legs, stake_cents):
    """The last slip's factor is reused for the same set of legs, however often each repeats."""
    key = frozenset(map(tuple, legs))
    if _LAST_SLIP.get("key") != key:
        _LAST_SLIP.update(key=key, factor=_product(legs))
    return _answer(_LAST_SLIP["factor"], stake_cents)


def resettlement_keeps_the_loss(legs, stake_cents):
    """A lost parlay stays lost when it is settled again at once with corrected results."""
    key = ([price for price, _ in legs], stake_cents)
    if len(legs) > 1 and _LAST_TICKET.get("lost") == key:
        return ["0.0000", 0]
    _LAST_TICKET["lost"] = key if any(result == "lose" for _, result in legs) else None
    return _right(legs, stake_cents)


def trimming_eats_whole_zeros(legs, stake_cents):
    """Trailing zeros and the point are trimmed together, so a price of 20.00 is read as 2."""
    return _right(legs, stake_cents, lambda price: Fraction(price.rstrip("0.")))


def decimals_do_not_carry(legs, stake_cents):
    """The factor's decimals are rounded apart from its whole part, so 2.99996 shows as 2.10000."""
    factor = _product(legs)
    whole, rest = divmod(factor, 1)
    return [f"{whole}.{_half_up(rest * 10**4):04d}", _answer(factor, stake_cents)[1]]
