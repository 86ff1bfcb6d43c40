"""Cases for refund-clawback."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Annotated

from lastcent.oracles._contracts.refund_clawback import RefundClawback, RefundWorking
from lastcent.oracles._internal import Case, Positive, about, clamp

from .._built_in_cases import Boundary, Bounds, BuiltInCases, Facts, Limited
from .._generator import Count, Limits, PositiveCount, require_order


class RefundLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest of any number")] = 10**12
    min_refunds: Annotated[Count, about("the fewest refunds")] = 0
    max_refunds: Annotated[PositiveCount, about("the most refunds")] = 200
    over_refunds: Annotated[bool, about("refunds may sum to more than the total")] = True
    zero_refunds: Annotated[bool, about("a refund may be zero")] = True


class RefundCases(BuiltInCases[RefundClawback, RefundLimits]):
    def __init__(self, oracle: RefundClawback, limits: RefundLimits) -> None:
        super().__init__(oracle, limits)
        require_order(limits, "min_refunds", "max_refunds")
        self.boundary = Boundary("points", oracle.rules.rounding)
        free = limits.over_refunds and limits.zero_refunds and not limits.min_refunds
        self.constrained = bool(oracle.earn_rate) or not free

    def bounds(self) -> Bounds:
        top, (points, cents) = self.limits.max_amount, self.oracle.earn_rate or (0, 1)
        return {
            "order_total": Limited(high=clamp(top * cents // points, 1, top) if points else top),
            "refunds[]": Limited(least="zero_refunds"),
        }

    def joint_breach(self, case: Case, working: RefundWorking) -> str | None:
        fits = self.limits.over_refunds or sum(case["refunds"]) <= case["order_total"]
        return None if fits else "over_refunds"

    def repair(self, case: Case) -> Case:
        if not self.constrained:
            return case
        limits, total = self.limits, case["order_total"]
        refunds = case["refunds"][: limits.max_refunds]
        if not limits.over_refunds:
            capped = [0, *(min(total, running) for running in accumulate(refunds))]
            refunds = [after - before for before, after in pairwise(capped)]
        if not limits.zero_refunds:
            refunds = [refund for refund in refunds if refund]
        if (missing := limits.min_refunds - len(refunds)) > 0:
            # Cents taken from the first refund leave the later running sums as they were.
            if refunds and refunds[0] > missing:
                refunds[0] -= missing
            refunds = [1] * missing + refunds
        case = {**case, "refunds": refunds}
        if self.oracle.earn_rate:
            case["earned"] = self.oracle.points(self.oracle.earn_rate, total)
        return case

    def simpler(self, case: Case) -> Iterator[Case]:
        refunds = case["refunds"]
        # Merging keeps the running sums that follow, which dropping would move.
        size = len(refunds)
        while size > 1:
            for start in range(0, len(refunds) - 1, size - 1):
                merged = sum(refunds[start : start + size])
                yield {**case, "refunds": [*refunds[:start], merged, *refunds[start + size :]]}
            size = (size + 1) // 2

    def facts(self, case: Case, working: RefundWorking) -> Facts:
        earned, total, refunds = case["earned"], case["order_total"], case["refunds"]
        points, cents = self.oracle.rate(earned, total)
        # Only the first few refunds are tested: a long run would cost more to count than to check.
        rated = [rated for part, _, rated, _ in working[:8] if part and rated]
        last, refunded, _, owed = working[-1] if working else (0, 0, None, 0)
        owed_before = working[-2][3] if len(working) > 1 else 0
        excess, balance = sum(refunds) - total, case["balance"]
        parts, has_most = [row[0] for row in working[:2]], len(refunds) == self.limits.max_refunds
        yield from self.boundary.facts((points * figure, cents) for figure in rated)
        yield "no refunds", not refunds
        yield "no points earned", refunds and not earned
        yield "more points than cents", refunds and earned > total
        yield "a full refund in several parts", excess == 0 and refunds[0] < total
        yield "refunds a cent short of the total", refunds and excess == -1
        yield "refunds a cent over the total", excess == 1
        yield "a refund after the order is fully refunded", refunds and refunds[-1] and not last
        yield "a refund of zero", 0 in refunds
        yield "a second refund equal to the first", len(parts) == 2 and parts[0] == parts[1] > 0
        yield "claws that take exactly the balance", owed and owed == balance
        yield "a balance one point short", owed == balance + 1
        yield "a balance that runs out before the last claw", owed > owed_before > balance
        yield "a running sum past 2^32", refunded > 2**32
        yield "earned x refunded past 2^64", earned * refunded > 2**64
        yield "the most refunds, the last of which claws", has_most and owed > owed_before
