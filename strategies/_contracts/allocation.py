"""Cases for allocation."""

from collections.abc import Iterator
from math import gcd
from typing import Annotated, Any

from lastcent.oracles._contracts.allocation import Allocation, Shares
from lastcent.oracles._internal import Case, ListOf, Money, Number, Positive, about

from .._derived import Derived
from .._generator import Limits, PositiveCount
from .._numbers import Boundary

EXACT = "nothing left over"
SEVERAL = "several cents left over"
TIE = "equal remainders, of which only one gets a cent"
NEAR_TIE = "remainders within a millionth, of which only one gets a cent"
ZERO_FIRST = "cents left over, and a zero weight first"
ZERO_LAST = "cents left over, and a zero weight last"
WHOLE_SHARE = "cents left over beside a share that is whole"
NEGATIVE = "a negative total with cents left over"
ZERO_TOTAL = "a total of zero"
FEW_CENTS = "fewer cents than parts"
ONE_PART = "a single part"
WIDE_WEIGHTS = "weights that sum past 2^31"
WIDE_PRODUCT = "total x weight past 2^64"
LONGEST = "the most parts, with cents left over"


class AllocationLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest total, of either sign")] = 10**12
    max_weight: Annotated[Positive, about("the largest weight")] = 10**9
    max_parts: Annotated[PositiveCount, about("the most weights")] = 100
    negative_totals: Annotated[bool, about("a total may be below zero")] = True
    zero_weights: Annotated[bool, about("a weight may be zero")] = True


class AllocationCases(Derived[Allocation, AllocationLimits]):
    limits_type = AllocationLimits

    def __init__(self, oracle: Allocation, limits: AllocationLimits) -> None:
        super().__init__(oracle, limits)
        self.share = Boundary("a share", "floor")

    def kinds(self) -> dict[str, Any]:
        limits = self.limits
        total = Money(-limits.max_amount * limits.negative_totals, limits.max_amount)
        weight = Number(int(not limits.zero_weights), limits.max_weight)
        weights = ListOf(weight.limited_by("max_weight", "zero_weights"), 1, limits.max_parts)
        return {
            "total": total.limited_by("max_amount", "" if total.low else "negative_totals"),
            "weights": weights.limited_by("max_parts"),
        }

    def simpler(self, case: Case) -> Iterator[Case]:
        total, weights = case["total"], case["weights"]
        common = gcd(*weights)
        yield {**case, "weights": [weight // common for weight in weights]}
        # Whole multiples of the weights' sum move no remainder.
        yield {**case, "total": abs(total) % sum(weights) * (1 if total > 0 else -1)}

    def situations(self) -> list[str]:
        return [
            *self.share.situations[1:],
            *(EXACT, SEVERAL, TIE, NEAR_TIE, ZERO_FIRST, ZERO_LAST, WHOLE_SHARE, NEGATIVE),
            *(ZERO_TOTAL, FEW_CENTS, ONE_PART, WIDE_WEIGHTS, WIDE_PRODUCT, LONGEST),
        ]

    def met(self, case: Case, working: Shares) -> Iterator[str]:
        total, weights = case["total"], case["weights"]
        whole = sum(weights)
        remainders = sorted([remainder for _, remainder in working])
        left = sum(remainders) // whole
        if not left:
            yield ONE_PART if len(weights) == 1 else EXACT if total else ZERO_TOTAL
            return
        if left > 1:
            yield SEVERAL
        gap = remainders[-left] - remainders[-left - 1]
        if gap * 1_000_000 <= whole:
            yield NEAR_TIE if gap else TIE
        if (whole - remainders[-1]) * 1000 <= whole:
            yield self.share.situations[1]
        if 0 < remainders[0] * 1000 <= whole:
            yield self.share.situations[2]
        if not remainders[0]:
            if not weights[0]:
                yield ZERO_FIRST
            if not weights[-1]:
                yield ZERO_LAST
            if remainders.count(0) > weights.count(0):
                yield WHOLE_SHARE
        if total < 0:
            yield NEGATIVE
        if abs(total) < len(weights):
            yield FEW_CENTS
        if whole > 2**31:
            yield WIDE_WEIGHTS
        if abs(total) * max(weights) > 2**64:
            yield WIDE_PRODUCT
        if len(weights) == self.limits.max_parts:
            yield LONGEST
