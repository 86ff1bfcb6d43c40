"""Cases for refund-clawback."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Annotated, Any

from lastcent.oracles._contracts.refund_clawback import RefundClawback, RefundWorking
from lastcent.oracles._internal import Case, ListOf, Money, Number, Positive, about

from .._derived import Derived
from .._generator import Count, Limits, PositiveCount, require_order
from .._numbers import Boundary, clamp, gaps

NO_REFUNDS = "no refunds"
NOTHING_EARNED = "no points earned"
RICH_ORDER = "more points than cents"
FULL_IN_PARTS = "a full refund in several parts"
CENT_SHORT = "refunds a cent short of the total"
CENT_OVER = "refunds a cent over the total"
AFTER_FULL = "a refund after the order is fully refunded"
ZERO_REFUND = "a refund of zero"
REPEATED = "a second refund equal to the first"
EXACT_BALANCE = "claws that take exactly the balance"
POINT_SHORT = "a balance one point short"
DEBT_TWICE = "a balance that runs out before the last claw"
WIDE_AMOUNT = "a running sum past 2^32"
WIDE_PRODUCT = "earned x refunded past 2^64"
LONGEST = "the most refunds, the last of which claws"


class RefundLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest of any number")] = 10**12
    min_refunds: Annotated[Count, about("the fewest refunds")] = 0
    max_refunds: Annotated[PositiveCount, about("the most refunds")] = 200
    over_refunds: Annotated[bool, about("refunds may sum to more than the total")] = True
    zero_refunds: Annotated[bool, about("a refund may be zero")] = True


class RefundCases(Derived[RefundClawback, RefundLimits]):
    limits_type = RefundLimits

    def __init__(self, oracle: RefundClawback, limits: RefundLimits) -> None:
        super().__init__(oracle, limits)
        require_order(limits, "min_refunds", "max_refunds")
        self.boundary = Boundary("points", oracle.rules.rounding)
        free = limits.over_refunds and limits.zero_refunds and not limits.min_refunds
        self.constrained = bool(oracle.earn_rate) or not free

    def kinds(self) -> dict[str, Any]:
        limits, top = self.limits, self.limits.max_amount
        points, cents = self.oracle.earn_rate or (0, 1)
        most_cents = clamp(top * cents // points, 1, top) if points else top
        refund = Money(int(not limits.zero_refunds), top).limited_by("max_amount", "zero_refunds")
        refunds = ListOf(refund, limits.min_refunds, limits.max_refunds)
        return {
            "earned": Number(0, top).limited_by("max_amount"),
            "order_total": Money(1, most_cents).limited_by("max_amount"),
            "refunds": refunds.limited_by("max_refunds", "min_refunds"),
            "balance": Number(0, top).limited_by("max_amount"),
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
            refunds = gaps([min(total, running) for running in accumulate(refunds)])
        if not limits.zero_refunds:
            refunds = [refund for refund in refunds if refund]
        missing = limits.min_refunds - len(refunds)
        if missing > 0:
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

    def situations(self) -> list[str]:
        return [
            *self.boundary.situations,
            *(NO_REFUNDS, NOTHING_EARNED, RICH_ORDER, FULL_IN_PARTS, CENT_SHORT, CENT_OVER),
            *(AFTER_FULL, ZERO_REFUND, REPEATED, EXACT_BALANCE, POINT_SHORT, DEBT_TWICE),
            *(WIDE_AMOUNT, WIDE_PRODUCT, LONGEST),
        ]

    def met(self, case: Case, working: RefundWorking) -> set[str]:
        if not working:
            return {NO_REFUNDS}
        earned, total, refunds = case["earned"], case["order_total"], case["refunds"]
        points, cents = self.oracle.rate(earned, total)
        found = set()
        # The first few refunds speak for a long run, which would cost more to count than to check.
        for part, _, rated, _ in working[:8]:
            if part and rated and (edge := self.boundary.met(points * rated, cents)):
                found.add(edge)
        if len(working) > 1 and working[0][0] == working[1][0] > 0:
            found.add(REPEATED)
        last, refunded, _, owed = working[-1]
        owed_before = working[-2][3] if len(working) > 1 else 0
        excess = sum(refunds) - total
        if not earned:
            found.add(NOTHING_EARNED)
        elif earned > total:
            found.add(RICH_ORDER)
        if excess == 0 and refunds[0] < total:
            found.add(FULL_IN_PARTS)
        elif excess in (-1, 1):
            found.add(CENT_SHORT if excess < 0 else CENT_OVER)
        if refunds[-1] and not last:
            found.add(AFTER_FULL)
        if 0 in refunds:
            found.add(ZERO_REFUND)
        if owed and owed - case["balance"] in (0, 1):
            found.add(EXACT_BALANCE if owed == case["balance"] else POINT_SHORT)
        if owed > owed_before > case["balance"]:
            found.add(DEBT_TWICE)
        if refunded > 2**32:
            found.add(WIDE_AMOUNT)
        if earned * refunded > 2**64:
            found.add(WIDE_PRODUCT)
        if len(refunds) == self.limits.max_refunds and owed > owed_before:
            found.add(LONGEST)
        return found
