"""Narrow faults for refund-clawback. The set is model-written from the contracts alone."""

import math
from fractions import Fraction
from itertools import accumulate

_previous = {}


def _half_up(value):
    return math.floor(value + Fraction(1, 2))


def _answer(x, claws):
    net = x["balance"] - sum(claws)
    return {"claws": claws, "balance": max(net, 0), "debt": max(-net, 0)}


def _settle(x, refunds=None, counted=lambda cents: cents, rounded=_half_up):
    total = x["order_total"]
    sums = accumulate(x["refunds"] if refunds is None else refunds, initial=0)
    owed = [rounded(Fraction(x["earned"] * min(counted(cents), total), total)) for cents in sums]
    return _answer(x, [owed[i] - owed[i - 1] for i in range(1, len(owed))])


def clipped_refund_trues_up(x):
    """Under per-refund, a refund that only partly fits takes every point that is left."""
    room, left, claws = x["order_total"], x["earned"], []
    for refund in x["refunds"]:
        points = _half_up(Fraction(x["earned"] * min(refund, room), x["order_total"]))
        claws.append(left if 0 < room < refund else min(points, left))
        room -= min(refund, room)
        left -= claws[-1]
    return _answer(x, claws)


clipped_refund_trues_up.flags = {"rules": {"method": "per-refund"}}


def remaining_rounds_the_owed_side(x):
    """Under remaining and half-even, it rounds what is owed, so ties err when earned is odd."""
    return _settle(x, rounded=round)


remaining_rounds_the_owed_side.flags = {"rules": {"method": "remaining", "rounding": "half-even"}}


def nearly_whole_counts_as_whole(x):
    """An order of 25000 cents or more counts as wholly refunded when 3 cents or fewer remain."""
    total = x["order_total"]
    return _settle(
        x, counted=lambda cents: total if total >= 25000 and total - cents <= 3 else cents
    )


def shipping_fee_is_skipped(x):
    """A refund of exactly 1495 cents is taken for the shipping fee and is not counted."""
    return _settle(x, [0 if refund == 1495 else refund for refund in x["refunds"]])


def emptied_wallet_takes_no_debt(x):
    """When a second or later claw leaves exactly zero, the claws after it make no debt."""
    answer, balance = _settle(x), x["balance"]
    for i, claw in enumerate(answer["claws"]):
        balance -= claw
        if i > 0 and claw > 0 and balance == 0:
            answer["debt"] = 0
    return answer


def repeat_after_zero_is_a_retry(x):
    """A refund is dropped as a retry when only a zero refund parts it from an equal one."""
    sent = x["refunds"]
    kept = [
        0 if i >= 2 and sent[i - 2 : i] == [cents, 0] else cents for i, cents in enumerate(sent)
    ]
    return _settle(x, kept)


def nudged_before_rounding(x):
    """A billionth of a point is added before rounding, which lifts a figure just under a half."""
    return _settle(x, rounded=lambda value: _half_up(value + Fraction(1, 10**9)))


def refunded_share_has_thirty_places(x):
    """The refunded share is rounded to 30 decimals, so some ties at a repeating share go down."""
    total, scale = x["order_total"], 10**30
    return _settle(
        x, counted=lambda cents: total * Fraction(_half_up(Fraction(cents * scale, total)), scale)
    )


def last_claws_serve_any_sequence(x):
    """The last call's claws are reused when an order has the same refunds in a new sequence."""
    key = (x["earned"], x["order_total"], sorted(x["refunds"]))
    if _previous.get("order") != key:
        _previous.update(order=key, claws=_settle(x)["claws"])
    return _answer(x, list(_previous["claws"]))


def debt_outlives_the_call(x):
    """The last call's debt is added when the same order total comes back with a zero balance."""
    answer = _settle(x)
    total, debt = _previous.get("debt", (None, 0))
    _previous["debt"] = (x["order_total"], answer["debt"] if x["balance"] else 0)
    if total == x["order_total"] and x["balance"] == 0:
        answer["debt"] += debt
    return answer


def whole_refund_is_matched_as_text(x):
    """Dollar texts are matched without trailing zeros, so 12.00 wholly refunds 120.00."""

    def shown(cents):
        return f"{cents // 100}.{cents % 100:02d}".rstrip("0.")

    total = x["order_total"]
    return _settle(x, counted=lambda cents: total if shown(cents) == shown(total) else cents)


def empty_thousands_group_is_lost(x):
    """The new balance is read back from grouped text, and an inner group of 000 is lost."""
    answer = _settle(x)
    answer["balance"] = int(f"{answer['balance']:,}".replace(",000,", ",").replace(",", ""))
    return answer
