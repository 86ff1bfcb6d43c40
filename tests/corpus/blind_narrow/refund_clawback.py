"""Narrow faults of refund-clawback, model-written from the contracts alone.

There are two of each sort, in this order: house rules, literals, conjunctions, precision,
state and text. witnesses.json holds, for each, the arguments of calls to make in order on a
fresh import: the last answer is wrong.
"""

import decimal
import math
from fractions import Fraction

_RATES = {}
_LAST_ORDER = {}


def _half_up(value):
    return math.floor(Fraction(value) + Fraction(1, 2))


def _points(x, cents):
    return _half_up(Fraction(x["earned"] * cents, x["order_total"]))


def _right(x, owed=None, method="cumulative", shortfall="debt"):
    """Settle the order; owed(cents) replaces the points due for the cents refunded so far."""
    claws, refunded, taken = [], 0, 0
    for refund in x["refunds"]:
        part = min(refund, x["order_total"] - refunded)
        refunded += part
        if method == "per-refund":
            due = min(taken + _points(x, part), x["earned"])
        else:
            due = owed(refunded) if owed else _points(x, refunded)
        claws.append(due - taken)
        taken = due
    net = x["balance"] - taken
    if shortfall == "negative":
        return {"claws": claws, "balance": net, "debt": 0}
    return {"claws": claws, "balance": max(net, 0), "debt": max(-net, 0)}


def _with_claws(x, claws):
    net = x["balance"] - sum(claws)
    return {"claws": claws, "balance": max(net, 0), "debt": max(-net, 0)}


def per_refund_trued_up(x):
    """Per refund, a last refund that lands exactly on the total takes all the points left."""
    claws = _right(x, method="per-refund")["claws"]
    if sum(x["refunds"]) == x["order_total"] and x["refunds"][-1]:
        claws[-1] += x["earned"] - sum(claws)
    return _with_claws(x, claws)


per_refund_trued_up.flags = {"rules": {"method": "per-refund"}}


def zero_balance_reloaded(x):
    """Where balances go negative, one that passes through zero is taken as not yet loaded."""
    answer, running = _right(x, shortfall="negative"), None
    for claw in answer["claws"]:
        running = (running or x["balance"]) - claw
    return answer if running is None else {**answer, "balance": running}


zero_balance_reloaded.flags = {"rules": {"shortfall": "negative"}}


def nines_mean_everything(x):
    """A refund of 9999999 cents is read as the till's code for a refund of everything."""
    refunds = [x["order_total"] if cents == 9999999 else cents for cents in x["refunds"]]
    return _right({**x, "refunds": refunds})


def full_last_page_not_collected(x):
    """Claws are collected in pages of 90, and a last page that is exactly full is left out."""
    claws = _right(x)["claws"]
    collected = claws if len(claws) % 90 else claws[:-90]
    return {**_with_claws(x, collected), "claws": claws}


def closing_repeat_taken_for_retry(x):
    """A third or later refund that repeats the one before and ends the order is ignored."""
    refunds = list(x["refunds"])
    if len(refunds) >= 3 and refunds[-1] == refunds[-2] and sum(refunds) == x["order_total"]:
        refunds[-1] = 0
    return _right({**x, "refunds": refunds})


def tie_spares_the_last_point(x):
    """An exact half rounds down when rounding up would put a member with points into debt."""

    def owed(cents):
        share = Fraction(x["earned"] * cents, x["order_total"])
        if x["balance"] and share - x["balance"] == Fraction(1, 2):
            return x["balance"]
        return _half_up(share)

    return _right(x, owed)


def rate_in_decimal128(x):
    """The rate is divided out first, to 34 digits, so some exact halves fall just short."""
    context = decimal.Context(prec=34)
    rate = context.divide(x["earned"], x["order_total"])
    return _right(x, lambda cents: _half_up(context.multiply(rate, cents)))


def share_rounded_twice(x):
    """The share is held to eight decimals before it is rounded to whole points."""

    def owed(cents):
        held = _half_up(Fraction(x["earned"] * cents * 10**8, x["order_total"]))
        return _half_up(Fraction(held, 10**8))

    return _right(x, owed)


def rate_cache_key_runs_together(x):
    """Rates are cached under the points and the total joined with no separator."""
    if len(_RATES) >= 256:
        _RATES.clear()
    key = f"{x['earned']}{x['order_total']}"
    rate = _RATES.setdefault(key, Fraction(x["earned"], x["order_total"]))
    return _right(x, lambda cents: _half_up(rate * cents))


def last_order_keyed_by_count_and_sum(x):
    """The last order's claws are reused if its refunds have the same count and sum."""
    key = (x["earned"], x["order_total"], len(x["refunds"]), sum(x["refunds"]))
    if _LAST_ORDER.get("key") != key:
        _LAST_ORDER.update(key=key, claws=_right(x)["claws"])
    return _with_claws(x, list(_LAST_ORDER["claws"]))


def full_refund_by_trimmed_text(x):
    """A full refund is spotted by comparing trimmed dollar texts, so 10.00 matches 100.00."""

    def text(cents):
        return f"{cents // 100}.{cents % 100:02d}".rstrip("0.")

    def owed(cents):
        return x["earned"] if text(cents) == text(x["order_total"]) else _points(x, cents)

    return _right(x, owed)


def debt_field_twelve_wide(x):
    """The debt passes through a text field twelve characters wide, which cuts a longer one."""
    answer = _right(x)
    return {**answer, "debt": int(f"{answer['debt']:012d}"[:12])}
