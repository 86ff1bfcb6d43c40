"""Model-written faulty implementations of refund-clawback.

They were made without sight of the generators.
"""

import decimal
import fractions
import math

_HALF = fractions.Fraction(1, 2)
_RATES = {}


def _share(earned, refunded, total):
    return (2 * earned * refunded + total) // (2 * total)


def _wrap(value, bits):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def _claws(x, share=_share, cap=min):
    claws, refunded, before = [], 0, 0
    for cents in x["refunds"]:
        refunded = cap(refunded + cents, x["order_total"])
        owed = share(x["earned"], refunded, x["order_total"])
        claws.append(owed - before)
        before = owed
    return claws


def _collect(x, claws):
    net = x["balance"] - sum(claws)
    return {"claws": claws, "balance": max(net, 0), "debt": max(-net, 0)}


def _run(x, share=_share):
    return _collect(x, _claws(x, share))


def caps_each_refund_only(x):
    """Caps each refund at the order total, but not their running sum."""
    capped = [min(cents, x["order_total"]) for cents in x["refunds"]]
    return _collect(x, _claws({**x, "refunds": capped}, cap=lambda refunded, _: refunded))


def debt_overwritten(x):
    """Assigns each new shortfall to the debt instead of adding it."""
    claws, balance, debt = _claws(x), x["balance"], 0
    for claw in claws:
        if claw > balance:
            debt = claw - balance
        balance = max(balance - claw, 0)
    return {"claws": claws, "balance": balance, "debt": debt}


def stops_when_fully_refunded(x):
    """Leaves the loop once the order is refunded, so later refunds get no entry."""
    kept, refunded = [], 0
    for cents in x["refunds"]:
        kept.append(cents)
        refunded += cents
        if refunded >= x["order_total"]:
            break
    return _run({**x, "refunds": kept})


def rounds_points_kept(x):
    """Rounds the points the customer keeps, which sends ties the wrong way."""
    return _run(x, lambda e, r, t: e - _share(e, t - r, t))


def share_in_basis_points(x):
    """Holds the refunded share of the order in whole basis points."""
    return _run(x, lambda e, r, t: _share(e, _share(10000, r, t), 10000))


def halved_divisor_truncates(x):
    """Rounds up from total // 2, which is below half for an odd total."""

    def share(earned, refunded, total):
        points, rest = divmod(earned * refunded, total)
        return points + int(rest > 0 and rest >= total // 2)

    return _run(x, share)


def double_product(x):
    """Multiplies and then divides in doubles, losing bits of products over 2**53."""
    return _run(x, lambda e, r, t: math.floor(float(e) * r / t + 0.5))


def double_ratio_prerounded(x):
    """Works in doubles and cleans up to 15 significant digits before rounding."""
    return _run(x, lambda e, r, t: math.floor(float(f"{e * (r / t):.15g}") + 0.5))


def long_product_wraps(x):
    """Multiplies points by cents in a signed 64-bit integer."""
    return _run(x, lambda e, r, t: _wrap(e * r + t // 2, 64) // t)


def decimal_rate_first(x):
    """Divides first in 28-digit decimals, so a repeating rate can fall short of a tie."""
    context = decimal.Context(prec=28)

    def share(earned, refunded, total):
        points = context.multiply(context.divide(earned, total), refunded)
        return int(points.to_integral_value(decimal.ROUND_HALF_UP))

    return _run(x, share)


def epsilon_before_rounding(x):
    """Adds 1e-9 before rounding, which lifts values just under a tie."""
    nudge = fractions.Fraction(1, 10**9)
    return _run(x, lambda e, r, t: math.floor(fractions.Fraction(e * r, t) + nudge + _HALF))


def rounds_twice(x):
    """Stores the points owed with four decimals, then rounds them again to a whole."""
    return _run(x, lambda e, r, t: (_share(e * 10000, r, t) + 5000) // 10000)


def last_cent_counts_as_full(x):
    """Treats an order of a dollar or more as fully refunded when one cent is left."""
    return _run(x, lambda e, r, t: e if t >= 100 and t - r <= 1 else _share(e, r, t))


def full_refund_by_isclose(x):
    """Detects a full refund with a relative floating-point tolerance."""
    return _run(x, lambda e, r, t: e if math.isclose(r, t) else _share(e, r, t))


def history_reads_one_page(x):
    """Sums earlier refunds from a query that returns only the first 100."""
    earned, total, claws = x["earned"], x["order_total"], []
    for i, cents in enumerate(x["refunds"]):
        before = min(sum(x["refunds"][: min(i, 100)]), total)
        after = min(before + cents, total)
        claws.append(_share(earned, after, total) - _share(earned, before, total))
    return _collect(x, claws)


def batches_restart_rounding(x):
    """Works in batches of 50 refunds and forgets the rounding carry between them."""
    claws, left = [], x["order_total"]
    for start in range(0, len(x["refunds"]), 50):
        batch = x["refunds"][start : start + 50]
        claws += _claws({**x, "refunds": batch}, cap=lambda r, _, left=left: min(r, left))
        left = max(left - sum(batch), 0)
    return _collect(x, claws)


def repeat_taken_for_retry(x):
    """Takes a refund equal to the one before it for a webhook retry."""
    old = x["refunds"]
    return _run({**x, "refunds": [0 if i and c == old[i - 1] else c for i, c in enumerate(old)]})


def refunds_via_float_dollars(x):
    """Converts refunds to float dollars and truncates them back to cents."""
    return _run({**x, "refunds": [int(cents / 100 * 100) for cents in x["refunds"]]})


def debt_column_saturates(x):
    """Writes the debt to a signed 32-bit column that clamps on overflow."""
    answer = _run(x)
    return {**answer, "debt": min(answer["debt"], 2**31 - 1)}


def rate_cache_key_collides(x):
    """Caches the rate across calls under points and total joined with no separator."""
    key = f"{x['earned']}{x['order_total']}"
    rate = _RATES.setdefault(key, fractions.Fraction(x["earned"], x["order_total"]))
    return _run(x, lambda _e, r, _t: math.floor(rate * r + _HALF))
