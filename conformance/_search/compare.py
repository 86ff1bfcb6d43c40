"""Judges NEW's reply beside OLD's: by the oracle, or where there is none, with OLD's as right."""

import math
from dataclasses import replace
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from .._contracts.answers import Named, named
from .._contracts.bound import BoundContract
from .._io.strict_json import unequal_places
from .judge import Mismatch

SAME_IN_BOTH = "wrong in the same way"
BOTH_RAISED = "the same error in OLD and NEW"
# Text such as "1e999999999" must not become a number that fills the memory.
_WIDE = Context(prec=200, Emax=200, Emin=-200)


def difference(old: Mismatch | None, new: Mismatch | None, bound: BoundContract) -> Mismatch | None:
    """Return how NEW differs from OLD. An allowed answer is right, and any beats none."""
    if bound.oracle.basis == "inputs":
        # Every reply is a mismatch here, unless an earlier call of a probe was lost.
        return old and new and _against_old(old, new)
    for side in (new, old):
        if side and side.response == "skipped":
            return side
    if new is None or new.allowed:
        if old is None or old.allowed or (new and new.response == "allowed-error"):
            return new
        return replace(old, comparison="fix", compared="That is OLD's. NEW is right.")
    regression = replace(new, comparison="regression")
    if old is None or (old.allowed and old.response == "answered"):
        return replace(regression, compared="That is NEW's. OLD is right.")
    if not old.allowed and (old.kind, old.detail, old.given) == (new.kind, new.detail, new.given):
        return replace(new, allowed=(SAME_IN_BOTH,))
    olds = f"with {old.summary()}"
    if old.kind == "wrong-answer" != new.kind:
        return replace(regression, compared=f"That is NEW's. OLD at least answered, {olds}")
    if old.kind == "wrong-answer" and not _is_no_worse(old, new, bound):
        return replace(regression, compared=f"That is NEW's. OLD is wrong too, but nearer, {olds}")
    compared = f"That is NEW's. OLD is wrong too, {olds}"
    return replace(new, comparison="wrong-in-both", compared=compared)


def is_same(old: Mismatch, new: Mismatch) -> bool:
    """Return whether two replies are equal by value, or are the same type of error."""
    if old.given and new.given:
        return not any(unequal_places(old.given, new.given))
    return (old.kind, old.detail) == (new.kind, new.detail)


def _against_old(old: Mismatch, new: Mismatch) -> Mismatch | None:
    """Return how NEW differs. A case on which both raise alike earns nothing for a pass."""
    if new.tolerated or old.tolerated:
        return new if new.tolerated else old
    if is_same(old, new):
        return None if new.given else replace(new, allowed=(BOTH_RAISED,), response="allowed-error")
    return replace(
        new,
        solved=new.solved._replace(answer=old.actual),
        detail=new.detail if old.given else f"{new.detail} for {old.detail or old.kind}",
        given=new.given if old.given else None,
        holds_secret=new.holds_secret or old.holds_secret,
        fatal=new.fatal or old.fatal,
        comparison="regression",
        compared="OLD's reply is the one expected." + f" It was {old.summary()}" * (not old.given),
        reference=old,
    )


def _is_no_worse(old: Mismatch, new: Mismatch, bound: BoundContract) -> bool:
    """Return whether NEW's wrong answer is, in every place, no further from right than OLD's."""
    if old.given is None or new.given is None:
        return False
    case, right = new.solved.case, named(bound.oracle, new.solved.answer)

    def gaps(given: Named) -> dict[tuple[Any, ...], Fraction | float]:
        wrong = unequal_places(bound.oracle.closest(case, right, given), given)
        return {place: _distance(*values) for place, *values in wrong if place[0] in bound.fields}

    old_gaps = gaps(old.given)
    return all(
        any(gap <= old_gaps.get(place[:depth], 0) for depth in range(1, len(place) + 1))
        for place, gap in gaps(new.given).items()
    )


def _distance(*values: Any) -> Fraction | float:
    """Return how far apart two values are, which is endless where it cannot be measured."""
    try:
        right, given = (Fraction(Decimal(value).normalize(_WIDE)) for value in values)
    except (ArithmeticError, TypeError, ValueError):
        return math.inf
    return abs(right - given)
