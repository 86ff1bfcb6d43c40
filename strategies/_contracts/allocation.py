"""Cases for allocation."""

from collections.abc import Iterator
from math import gcd
from typing import Annotated

from lastcent.oracles._contracts.allocation import Allocation, Shares
from lastcent.oracles._internal import Case, Positive, about

from .._built_in_cases import Bounds, BuiltInCases, Facts, Limited
from .._generator import Limits, PositiveCount


class AllocationLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest total, of either sign")] = 10**12
    max_weight: Annotated[Positive, about("the largest weight")] = 10**9
    max_parts: Annotated[PositiveCount, about("the most weights")] = 100
    negative_totals: Annotated[bool, about("a total may be below zero")] = True
    zero_weights: Annotated[bool, about("a weight may be zero")] = True


class AllocationCases(BuiltInCases[Allocation, AllocationLimits]):
    def bounds(self) -> Bounds:
        return {
            "total": Limited(least="negative_totals"),
            "weights": Limited("max_parts", least=1),
            "weights[]": Limited("max_weight", least="zero_weights"),
        }

    def simpler(self, case: Case) -> Iterator[Case]:
        total, weights = case["total"], case["weights"]
        common = gcd(*weights)
        yield {**case, "weights": [weight // common for weight in weights]}
        # Whole multiples of the weights' sum move no remainder.
        yield {**case, "total": abs(total) % sum(weights) * (1 if total > 0 else -1)}

    def facts(self, case: Case, working: Shares) -> Facts:
        total, weights = case["total"], case["weights"]
        whole, parts = sum(weights), len(weights)
        rests = sorted([remainder for _, remainder in working])
        left = sum(rests) // whole
        # From the last remainder that gets a cent to the first that does not.
        gap = rests[-left] - rests[-left - 1]
        is_near, has_whole = 0 < gap * 1_000_000 <= whole, rests.count(0) > weights.count(0)
        yield "a share just below a whole number", left and (whole - rests[-1]) * 1000 <= whole
        yield "a share just above a whole number", 0 < rests[0] * 1000 <= whole
        yield "nothing left over", not left and parts > 1 and total
        yield "several cents left over", left > 1
        yield "equal remainders, of which only one gets a cent", left and not gap
        yield "remainders within a millionth, of which only one gets a cent", is_near
        yield "cents left over, and a zero weight first", left and not weights[0]
        yield "cents left over, and a zero weight last", left and not weights[-1]
        yield "cents left over beside a share that is whole", left and has_whole
        yield "a negative total with cents left over", left and total < 0
        yield "a total of zero", not total and parts > 1
        yield "fewer cents than parts", left and abs(total) < parts
        yield "a single part", parts == 1
        yield "weights that sum past 2^31", left and whole > 2**31
        yield "total x weight past 2^64", left and abs(total) * max(weights) > 2**64
        yield "the most parts, with cents left over", left and parts == self.limits.max_parts
