"""Model-written faulty implementations of refund-clawback.

Made without sight of the generators. Each public function has one fault under the default rules.
"""

import decimal
import fractions
import itertools
import math

_RATES = {}
_SCHEDULES = {}


def _divide(top, bottom):
    return (2 * top + bottom) // (2 * bottom)


def _share(earned, refunded, total):
    return _divide(earned * refunded, total)


def _steps(owed):
    return [now - owed[i - 1] if i else now for i, now in enumerate(owed)]


def _claws(x, share=_share):
    total = x["order_total"]
    sums = itertools.accumulate(x["refunds"])
    return _steps([share(x["earned"], min(cents, total), total) for cents in sums])


def _collect(x, claws):
    net = x["balance"] - sum(claws)
    return {"claws": claws, "balance": max(net, 0), "debt": max(-net, 0)}


def _run(x, share=_share):
    return _collect(x, _claws(x, share))


def float_refunded_fraction(x):
    """The refunded fraction of the order is a double, so some ties fall short."""
    return _run(x, lambda e, r, t: math.floor(e * (r / t) + 0.5))


def float_when_product_overflows(x):
    """Falls back on doubles when the product would not fit in 64 bits."""

    def share(e, r, t):
        return _share(e, r, t) if e * r < 2**63 else math.floor(float(e) * r / t + 0.5)

    return _run(x, share)


def decimal_rate_first(x):
    """Works out the rate in 28-digit Decimal before multiplying."""

    def share(e, r, t):
        context = decimal.Context(prec=28)
        points = context.multiply(context.divide(e, t), r)
        return int(points.to_integral_value(decimal.ROUND_HALF_UP))

    return _run(x, share)


def decimal64_quotient(x):
    """Divides the exact product to 16 significant digits, then rounds again."""

    def share(e, r, t):
        points = decimal.Context(prec=16).divide(e * r, t)
        return int(points.to_integral_value(decimal.ROUND_HALF_UP))

    return _run(x, share)


def epsilon_before_rounding(x):
    """Adds 1e-9 before rounding, which lifts values just under a half."""
    nudge = fractions.Fraction(1, 2) + fractions.Fraction("1e-9")
    return _run(x, lambda e, r, t: math.floor(fractions.Fraction(e * r, t) + nudge))


def points_held_to_four_places(x):
    """Rounds the points to four decimals and then to a whole number."""
    return _run(x, lambda e, r, t: _divide(_divide(e * r * 10**4, t), 10**4))


def fixed_point_rate(x):
    """Keeps the rate as an 18-decimal fixed-point number, truncated."""
    return _run(x, lambda e, r, t: _divide(e * 10**18 // t * r, 10**18))


def product_wraps_at_64_bits(x):
    """Multiplies points by cents in a signed 64-bit integer."""
    return _run(x, lambda e, r, t: _divide((e * r + 2**63) % 2**64 - 2**63, t))


def remainder_against_floored_half(x):
    """Rounds up from total // 2, which is under a half when the total is odd."""

    def share(e, r, t):
        whole, rest = divmod(e * r, t)
        return whole + (rest > 0 and rest >= t // 2)

    return _run(x, share)


def rounds_the_smaller_side(x):
    """Past half the order it rounds the points kept, so those ties go down."""
    return _run(x, lambda e, r, t: e - _share(e, t - r, t) if 2 * r > t else _share(e, r, t))


def last_cent_counts_as_refunded(x):
    """Treats an order with one cent outstanding as fully refunded."""
    return _run(x, lambda e, r, t: e if r and t - r <= 1 else _share(e, r, t))


def isclose_full_refund(x):
    """Detects a full refund with math.isclose and its relative tolerance."""
    return _run(x, lambda e, r, t: e if math.isclose(r, t) else _share(e, r, t))


def stops_on_exact_full_refund(x):
    """Leaves the loop when refunds equal the total, dropping the later zero claws."""
    sums = list(itertools.accumulate(x["refunds"]))
    claws = _claws(x)
    if x["order_total"] in sums:
        claws = claws[: sums.index(x["order_total"]) + 1]
    return _collect(x, claws)


def full_amount_shortcut(x):
    """A refund equal to the order total claws everything, ignoring earlier claws."""
    claws = _claws(x)
    for i, cents in enumerate(x["refunds"]):
        if cents == x["order_total"] and sum(claws[:i]) < x["earned"]:
            claws[i] = x["earned"]
    return _collect(x, claws)


def repeated_refund_taken_for_retry(x):
    """Ignores a refund of the same amount as the one before it."""
    refunds = x["refunds"]
    kept = [0 if i and cents == refunds[i - 1] else cents for i, cents in enumerate(refunds)]
    return _run({**x, "refunds": kept})


def history_is_one_page(x):
    """Sums only the latest 100 earlier refunds when it looks up the history."""
    earned, total = x["earned"], x["order_total"]
    claws = []
    for i, cents in enumerate(x["refunds"]):
        before = min(sum(x["refunds"][max(i - 100, 0) : i]), total)
        after = min(before + cents, total)
        claws.append(_share(earned, after, total) - _share(earned, before, total))
    return _collect(x, claws)


def debt_in_int_column(x):
    """Stores the debt in a 32-bit column that saturates."""
    answer = _run(x)
    return {**answer, "debt": min(answer["debt"], 2**31 - 1)}


def claw_equal_to_balance_skipped(x):
    """Handles claws below and above the balance but not one equal to it."""
    claws, balance, debt = _claws(x), x["balance"], 0
    for claw in claws:
        if claw < balance:
            balance -= claw
        elif claw > balance:
            balance, debt = 0, debt + claw - balance
    return {"claws": claws, "balance": balance, "debt": debt}


def empty_wallet_overwrites_debt(x):
    """The shortcut for a wallet that starts empty assigns the debt instead of adding."""
    answer = _run(x)
    if not x["balance"]:
        for claw in filter(None, answer["claws"]):
            answer["debt"] = claw
    return answer


def one_point_debt_written_off(x):
    """Writes off a debt of one point as rounding noise after several refunds."""
    answer = _run(x)
    if answer["debt"] == 1 and len(x["refunds"]) > 1:
        answer["debt"] = 0
    return answer


def nothing_earned_returns_early(x):
    """Returns no claws at all for an order that earned no points."""
    return _collect(x, _claws(x) if x["earned"] else [])


def rate_cached_by_total(x):
    """Caches the earn rate by order total across calls."""
    total = x["order_total"]
    rate = _RATES.setdefault(total, fractions.Fraction(x["earned"], total))
    return _run(x, lambda e, r, t: _share(rate.numerator, r, rate.denominator))


def schedule_cached_by_sorted_refunds(x):
    """Caches the claws under a key that forgets the order of the refunds."""
    key = (x["earned"], x["order_total"], tuple(sorted(x["refunds"])))
    return _collect(x, list(_SCHEDULES.setdefault(key, _claws(x))))


def free_refund_not_recorded(x):
    """A refund that claws no points is never added to the running sum."""
    total, refunded, owed, claws = x["order_total"], 0, 0, []
    for cents in x["refunds"]:
        after = min(refunded + cents, total)
        claw = _share(x["earned"], after, total) - owed
        claws.append(claw)
        if claw:
            refunded, owed = after, owed + claw
    return _collect(x, claws)
