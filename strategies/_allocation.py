"""Cases for allocation."""

from collections.abc import Iterator
from itertools import product
from math import gcd
from typing import Annotated

from lastcent.oracles._allocation import Allocation, Shares
from lastcent.oracles._oracle import Case, Positive, about

from ._draw import Draw
from ._generator import Family, Generator, Limits, PositiveCount
from ._numbers import NUDGES, WIDTHS, Boundary, amount, clamp, long_length, magnitude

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


class AllocationCases(Generator[Allocation, AllocationLimits]):
    limits_type = AllocationLimits

    def __init__(self, oracle: Allocation, limits: AllocationLimits) -> None:
        super().__init__(oracle, limits)
        self.share = Boundary("a share", "floor")
        self.top, self.heaviest = limits.max_amount, limits.max_weight

    def families(self) -> dict[Family, int]:
        return {
            self.everyday: 4,
            self.share_on_boundary: 6,
            self.remainders_meet: 7,
            self.mixed: 7,
            self.wide: 2,
            self.long: 1,
        }

    def everyday(self, draw: Draw) -> Case:
        top = min(self.heaviest, draw.choice((10, 100, 10_000)))
        weights = [draw.integer(1, top) for _ in range(draw.integer(1, 5))]
        return self.split(draw, draw.integer(0, min(self.top, 100_000)), weights)

    def share_on_boundary(self, draw: Draw) -> Case:
        """A total solved so that one share is a whole number, or as near as can be."""
        weights = self.weights(draw)
        total = self.share.solve(draw, draw.choice(weights), sum(weights), 1, self.top)
        return self.split(draw, total, weights)

    def remainders_meet(self, draw: Draw) -> Case:
        """A total solved so that two remainders are equal, or one unit apart."""
        weights = self.weights(draw)
        apart = abs(weights[0] - weights[-1])
        total = self.share.solve(draw, apart, sum(weights), 1, self.top)
        return self.split(draw, total, draw.shuffled(weights))

    def mixed(self, draw: Draw) -> Case:
        """A few weights at a time, so that they repeat, with totals near the counts in play."""
        other = amount(draw, 1, self.heaviest)
        kinds = draw.some((1, 0, min(2, self.heaviest), other, other - 1))
        weights = [draw.choice(kinds) for _ in range(magnitude(draw, 1, 16) + draw.chance(70))]
        total = draw.choice((len(weights), sum(weights), 1, None, None, None))
        total = amount(draw, 0, self.top) if total is None else total + draw.choice(NUDGES)
        return self.split(draw, clamp(total, 0, self.top), weights)

    def wide(self, draw: Draw) -> Case:
        """Heavy weights, and a total whose product with one is beside a machine width."""
        weights = [
            draw.integer(self.heaviest // 2 or 1, self.heaviest) for _ in range(draw.integer(2, 7))
        ]
        total = draw.choice(WIDTHS[:5]) // draw.choice((1, max(weights))) + draw.choice(NUDGES)
        return self.split(draw, clamp(total, 0, self.top), weights)

    def long(self, draw: Draw) -> Case:
        count = long_length(draw, 1, self.limits.max_parts)
        draw = draw.bulk()
        top = min(self.heaviest, draw.choice((1, 3, 3, count, amount(draw, 1, self.heaviest))))
        weights = [draw.integer(0 if top > 1 else 1, top) for _ in range(count)]
        if draw.chance(15):
            weights = [self.heaviest - weight // 100 for weight in weights]
        if draw.chance(50):
            return self.split(draw, amount(draw, 0, self.top), weights)
        # Just past a multiple of their sum, weights one apart have remainders close together.
        whole = sum(weights) or 1
        total = whole * magnitude(draw, 0, self.top // whole) + draw.choice((1, 1, -1, 2))
        if draw.chance(50):
            weights.sort(reverse=draw.chance(30))
        if draw.chance(50):
            weights[-1] = min(self.heaviest, max(weights) + 1)
            total = 1
        return self.split(draw, clamp(total, 0, self.top), weights)

    def weights(self, draw: Draw) -> list[int]:
        top = self.heaviest if draw.chance(50) else magnitude(draw, 1, self.heaviest)
        count = min(self.limits.max_parts, draw.choice((2, 2, 3, 3, 4, 5)))
        return [draw.integer(1, top) for _ in range(count)]

    def split(self, draw: Draw, total: int, weights: list[int]) -> Case:
        weights = weights[: self.limits.max_parts]
        if not self.limits.zero_weights or not any(weights):
            weights = [weight or 1 for weight in weights]
        negative = self.limits.negative_totals and draw.chance(25)
        return {"total": -total if negative else total, "weights": weights}

    def tiny(self) -> Iterator[Case]:
        for count, heaviest in ((1, 4), (2, 4), (3, 4), (4, 2)):
            for weights, total in product(
                product(range(heaviest + 1), repeat=count), range(-3, 10)
            ):
                yield {"total": total, "weights": [*weights]}

    def simpler(self, case: Case) -> Iterator[Case]:
        total, weights = case["total"], case["weights"]
        common = gcd(*weights)
        yield {**case, "weights": [weight // common for weight in weights]}
        # Whole multiples of the weights' sum move no remainder.
        yield {**case, "total": abs(total) % sum(weights) * (1 if total > 0 else -1)}

    def breach(self, case: Case, working: Shares) -> str | None:
        limits, total, weights = self.limits, case["total"], case["weights"]
        if abs(total) > self.top:
            return "max_amount"
        if max(weights) > self.heaviest:
            return "max_weight"
        if len(weights) > limits.max_parts:
            return "max_parts"
        if total < 0 and not limits.negative_totals:
            return "negative_totals"
        return "zero_weights" if not limits.zero_weights and 0 in weights else None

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
