"""Ten faulty implementations of bet-settlement, under its default rules.

The set is model-written from the contracts alone, with no sight of the generators or oracles.
Each public function is the right implementation with one step changed.
"""

import math
from decimal import Context
from fractions import Fraction
from itertools import combinations

_HALF = Fraction(1, 2)


def _share(leg, side):
    places = 1 if side == "win" else leg["places_left"]
    return min(Fraction(1), Fraction(places, leg["tied"]))


def _deduction(leg, side):
    return Fraction(leg["deduction"])


def _product(factors, legs):
    return math.prod(factors)


def _settle(
    x, share=_share, deduction=_deduction, product=_product, choose=combinations, finish=math.floor
):
    def factor(leg, side):
        price = Fraction(leg["price"])
        if leg["result"] == "win" or (leg["result"] == "place" and side == "place"):
            terms = Fraction(leg["terms"]) if side == "place" else 1
            return share(leg, side) * (1 + (price - 1) * (1 - deduction(leg, side)) * terms)
        return {"half-win": (1 + price) / 2, "void": 1, "half-lose": _HALF}.get(leg["result"], 0)

    legs, count, total = x["legs"], 0, 0
    for side in ("win", "place") if x["each_way"] else ("straight",):
        factors = [factor(leg, side) for leg in legs]
        for size in x["sizes"]:
            count += math.comb(len(legs), size)
            for line in choose(range(len(legs)), size):
                if all(factors[i] for i in line):
                    total += product([factors[i] for i in line], [legs[i] for i in line])
    return {"staked": x["stake"] * count, "payout": finish(x["stake"] * total)}


def dead_heat_share_in_28_digits(x):
    """A dead heat's share is a 28-digit decimal, so a whole payout can fall a cent short."""

    def share(leg, side):
        exact = _share(leg, side)
        return Fraction(Context(prec=28).divide(exact.numerator, exact.denominator))

    return _settle(x, share=share)


def running_odds_to_ten_places(x):
    """A line's running odds are rounded to ten decimals after each leg but the first."""

    def product(factors, legs):
        odds = factors[0]
        for factor in factors[1:]:
            odds = Fraction(math.floor(odds * factor * 10**10 + _HALF), 10**10)
        return odds

    return _settle(x, product=product)


def five_pence_deduction_waived(x):
    """A Rule 4 deduction of exactly 5p in the pound is waived, as some shops do."""

    def deduction(leg, side):
        return 0 if _deduction(leg, side) == Fraction(1, 20) else _deduction(leg, side)

    return _settle(x, deduction=deduction)


def tied_winner_always_places_in_full(x):
    """A joint winner's place line is paid in full, even if more tie than there are places."""

    def share(leg, side):
        if side == "place" and leg["result"] == "win" and leg["places_left"] > 1:
            return Fraction(1)
        return _share(leg, side)

    return _settle(x, share=share)


def line_odds_capped(x):
    """A line's combined odds are silently capped at a million to one."""
    return _settle(x, product=lambda factors, legs: min(math.prod(factors), 10**6 + 1))


def equal_lines_paid_once(x):
    """Lines of several legs are kept in a set, so those made of equal legs are paid once."""
    keys = [tuple(sorted(leg.items())) for leg in x["legs"]]

    def choose(indices, size):
        lines = list(combinations(indices, size))
        if size == 1:
            return lines
        return {tuple(keys[i] for i in line): line for line in lines}.values()

    return _settle(x, choose=choose)


def sixteen_bit_line_mask(x):
    """A line of a system bet is a 16-bit mask, so legs past the sixteenth drop out of it."""

    def choose(indices, size):
        if size == len(indices):
            return [indices]
        return [[i for i in line if i < 16] for line in combinations(indices, size)]

    return _settle(x, choose=choose)


def second_half_loss_ignored(x):
    """Half-lost legs set a flag, so a line with several is halved only once."""

    def product(factors, legs):
        halves = sum(leg["result"] == "half-lose" for leg in legs)
        return math.prod(factors) * 2 ** max(halves - 1, 0)

    return _settle(x, product=product)


def dead_heat_for_a_place_skips_deduction(x):
    """A placed leg that is cut by a dead heat is repriced without its Rule 4 deduction."""

    def deduction(leg, side):
        repriced = leg["result"] == "place" and leg["tied"] > leg["places_left"]
        return 0 if repriced else _deduction(leg, side)

    return _settle(x, deduction=deduction)


def payout_through_a_double(x):
    """The exact payout becomes a double before its floor is taken, which can gain a cent."""
    return _settle(x, finish=lambda payout: math.floor(float(payout)))
