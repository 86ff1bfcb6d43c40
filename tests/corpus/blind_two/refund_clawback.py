"""Model-written faulty implementations of refund-clawback, made without sight of the generators."""

import decimal
import fractions
import itertools
import math

_RATES = {}
_LAST_ORDER = {}


def _half_up(n, d):
    return (2 * n + d) // (2 * d)


def _exact(e, r, t):
    return _half_up(e * r, t)


def _nearest(value):
    return _half_up(*value.as_integer_ratio())


def _int64(n):
    return (n + 2**63) % 2**64 - 2**63


def _bits(n, width):
    unit = 1 << max(n.bit_length() - width, 0)
    return round(fractions.Fraction(n, unit)) * unit


def _settle(x, claws):
    net = x["balance"] - sum(claws)
    return {"claws": claws, "balance": max(net, 0), "debt": max(-net, 0)}


def _claws(x, owed=_exact, capped=True):
    e, t = x["earned"], x["order_total"]
    sums = itertools.accumulate(x["refunds"])
    marks = [0] + [owed(e, min(r, t) if capped else r, t) for r in sums]
    return [b - a for a, b in zip(marks, marks[1:])]


def _run(x, owed):
    return _settle(x, _claws(x, owed))


def decimal128_rate(x):
    """Divides first, in 34 digits, so some exact halves land just under."""
    c = decimal.Context(prec=34)
    return _run(x, lambda e, r, t: _nearest(c.multiply(c.divide(e, t), r)))


def long_double_product(x):
    """Holds earned times refunded in a 64-bit mantissa before an exact division."""
    return _run(x, lambda e, r, t: _half_up(_bits(e * r, 64), t))


def q64_reciprocal(x):
    """Uses a rate with 64 fraction bits, rounded up to protect exact halves."""
    return _run(x, lambda e, r, t: _half_up(-(-(e << 64) // t) * r, 1 << 64))


def share_at_twenty_places(x):
    """Rounds the refunded share of the order to 20 decimals."""
    return _run(x, lambda e, r, t: _half_up(e * _half_up(r * 10**20, t), 10**20))


def quotient_at_six_places(x):
    """Rounds the quotient to six decimals and then again to a point."""
    return _run(x, lambda e, r, t: _half_up(_half_up(e * r * 10**6, t), 10**6))


def nudged_quotient(x):
    """Keeps a 1e-12 nudge from the floating-point version in exact arithmetic."""
    nudge = fractions.Fraction(1, 10**12)
    return _run(x, lambda e, r, t: _nearest(fractions.Fraction(e * r, t) + nudge))


def remainder_against_floored_half(x):
    """Rounds up when the remainder reaches total // 2, too early for odd totals."""
    return _run(x, lambda e, r, t: e * r // t + (e * r % t >= max(t // 2, 1)))


def guard_forgets_doubling(x):
    """Checks that the product fits a long, then doubles it for rounding."""

    def owed(e, r, t):
        return _int64(2 * e * r + t) // (2 * t) if e * r < 2**63 else _exact(e, r, t)

    return _run(x, owed)


def guard_on_total_not_sum(x):
    """Guards the long path by the order total but multiplies the uncapped sum."""

    def owed(e, r, t):
        return min(e, _int64(e * r + t // 2) // t if e * t < 2**62 else _exact(e, r, t))

    return _settle(x, _claws(x, owed, capped=False))


def double_unless_near_half(x):
    """Trusts a double unless it is within 1e-6 of a half, too tight for large values."""

    def owed(e, r, t):
        guess = e / t * r
        return _exact(e, r, t) if abs(guess % 1 - 0.5) < 1e-6 else math.floor(guess + 0.5)

    return _run(x, owed)


def split_rate_double_tail(x):
    """Takes the whole part of the rate exactly and the rest through one double."""
    return _run(x, lambda e, r, t: e // t * r + _nearest(e % t * r / t))


def rate_as_int32_ratio(x):
    """Approximates the rate by the best ratio with a 31-bit denominator."""
    rate = fractions.Fraction(x["earned"], x["order_total"]).limit_denominator(2**31 - 1)
    return _run(x, lambda e, r, t: e if r == t else _nearest(rate * r))


def nearly_one_point_per_cent(x):
    """Takes the one-point-per-cent shortcut when earned is merely close to the total."""
    return _run(x, lambda e, r, t: min(r, e) if math.isclose(e, t) else _exact(e, r, t))


def complement_past_halfway(x):
    """Rounds the points kept once over half is refunded, which flips ties."""
    return _run(x, lambda e, r, t: e - _exact(e, t - r, t) if 2 * r > t else _exact(e, r, t))


def last_cent_counts_as_full(x):
    """Treats an order with one cent left as fully refunded."""
    return _run(x, lambda e, r, t: e if r and t - r <= 1 else _exact(e, r, t))


def negligible_share_is_zero(x):
    """Owes nothing while under a billionth of the order is refunded."""
    return _run(x, lambda e, r, t: 0 if r / t < 1e-9 else _exact(e, r, t))


def full_refund_shortcut(x):
    """Claws everything for a refund equal to the total, even after a partial one."""
    claws = _claws(x)
    if x["order_total"] in x["refunds"]:
        i = x["refunds"].index(x["order_total"])
        if claws[i]:
            claws[i] = x["earned"]
    return _settle(x, claws)


def spent_headroom_is_unset(x):
    """Reads a headroom of exactly zero as unset and starts the order again."""
    e, t = x["earned"], x["order_total"]
    left, claws = None, []
    for refund in x["refunds"]:
        left = left or t
        before, left = t - left, left - refund
        claws.append(_exact(e, min(t - left, t), t) - _exact(e, min(before, t), t))
    return _settle(x, claws)


def carry_lost_between_pages(x):
    """Restarts the rounding carry for each page of 128 refunds."""
    e, t = x["earned"], x["order_total"]
    left, claws = t, []
    for i, refund in enumerate(x["refunds"]):
        if i % 128 == 0:
            carry = t
        part = min(refund, left)
        left -= part
        claw, carry = divmod(2 * e * part + carry, 2 * t)
        claws.append(claw)
    return _settle(x, claws)


def zero_refund_resets_mark(x):
    """Stores zero as the figure owed so far after a zero refund on an open order."""
    e, t = x["earned"], x["order_total"]
    mark, claws = 0, []
    for refund, r in zip(x["refunds"], itertools.accumulate(x["refunds"])):
        owed = 0 if refund == 0 and r < t else _exact(e, min(r, t), t)
        claws.append(max(owed - mark, 0))
        mark = owed
    return _settle(x, claws)


def dust_is_deferred(x):
    """Puts off the claw of a refund worth under a hundredth of a point."""
    held, claws = 0, []
    for refund, claw in zip(x["refunds"], _claws(x)):
        held += claw
        claws.append(held if 100 * refund * x["earned"] >= x["order_total"] else 0)
        held -= claws[-1]
    return _settle(x, claws)


def instalments_share_a_claw(x):
    """Gives equal instalments that complete the order one claw, with the rest on the last."""
    refunds, claws = x["refunds"], _claws(x)
    if len(set(refunds)) == 1 and sum(refunds) == x["order_total"]:
        claws = [claws[0]] * (len(claws) - 1)
        claws.append(x["earned"] - sum(claws))
    return _settle(x, claws)


def third_repeat_is_a_retry(x):
    """Ignores the third and later of a run of equal refunds as a retry storm."""
    refunds = x["refunds"]
    kept = [0 if i > 1 and refunds[i - 2 : i] == [r, r] else r for i, r in enumerate(refunds)]
    return _settle(x, _claws({**x, "refunds": kept}))


def exact_drain_falls_through(x):
    """Has branches for a balance above and below the claw, and none for equal."""
    balance, debt, claws = x["balance"], 0, _claws(x)
    for claw in claws:
        if balance > claw:
            balance -= claw
        elif balance < claw:
            balance, debt = 0, debt + claw - balance
    return {"claws": claws, "balance": balance, "debt": debt}


def stops_when_points_run_out(x):
    """Stops listing claws once every point is back though part of the order remains."""
    claws = _claws(x)
    pairs = zip(itertools.accumulate(claws), itertools.accumulate(x["refunds"]))
    for i, (owed, r) in enumerate(pairs):
        if owed == x["earned"] > 0 and r < x["order_total"]:
            return _settle(x, claws[: i + 1])
    return _settle(x, claws)


def trailing_zero_rows_trimmed(x):
    """Strips trailing zero refunds as buffer padding when the last batch of 16 is full."""
    refunds = list(x["refunds"])
    if len(refunds) % 16 == 0:
        while refunds and refunds[-1] == 0:
            refunds.pop()
    return _settle(x, _claws({**x, "refunds": refunds}))


def rate_cache_key_runs_together(x):
    """Caches the rate across calls under earned and total joined with no separator."""
    e, t = x["earned"], x["order_total"]
    rate = _RATES.setdefault(f"{e}{t}", fractions.Fraction(e, t))
    return _run(x, lambda e, r, t: _nearest(rate * r))


def resumes_lookalike_order(x):
    """Reuses the last call's claws when the order matches and its refund list is longer."""
    key, claws = (x["earned"], x["order_total"]), _claws(x)
    known = _LAST_ORDER.get(key, [])
    if len(known) < len(claws):
        claws[: len(known)] = known
    _LAST_ORDER.clear()
    _LAST_ORDER[key] = list(claws)
    return _settle(x, claws)
