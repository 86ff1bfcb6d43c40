"""Six classic faults, each a small change to correct code."""

import math
from fractions import Fraction

import with_integers as right


def _settled(x, claws):
    left = x["balance"] - sum(claws)
    return {"claws": claws, "balance": max(left, 0), "debt": max(-left, 0)}


def _running_sums(x):
    sums = [0]
    for refund in x["refunds"]:
        sums.append(min(x["order_total"], sums[-1] + refund))
    return list(zip(sums, sums[1:]))


def each_refund_rounded(x):
    rate = Fraction(x["earned"], x["order_total"])
    parts = [after - before for before, after in _running_sums(x)]
    return _settled(x, [math.floor(rate * part + Fraction(1, 2)) for part in parts])


def cumulative_floored(x):
    rate = Fraction(x["earned"], x["order_total"])
    return _settled(
        x, [int(rate * after) - int(rate * before) for before, after in _running_sums(x)]
    )


def _due(legs, stake_cents):
    due = Fraction(stake_cents)
    for price, result in legs:
        d = Fraction(price)
        factors = {"win": d, "half-win": (1 + d) / 2, "half-lose": Fraction(1, 2), "lose": 0}
        due *= factors.get(result, 1)
    return due


def payout_to_nearest(legs, stake_cents):
    factor = right.parlay_settlement(legs, stake_cents)[0]
    return [factor, math.floor(_due(legs, stake_cents) + Fraction(1, 2))]


def payout_rounded_up(legs, stake_cents):
    return [right.parlay_settlement(legs, stake_cents)[0], math.ceil(_due(legs, stake_cents))]


def difference_reversed(x):
    answer = right.subledger_tieout(x)
    return {**answer, "difference": -answer["difference"]}


def difference_absolute(x):
    answer = right.subledger_tieout(x)
    return {**answer, "difference": abs(answer["difference"])}
