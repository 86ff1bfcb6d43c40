"""refund-clawback: loyalty points taken back as an order is refunded."""

from collections.abc import Iterator
from fractions import Fraction
from math import isqrt
from operator import sub
from typing import Annotated, Any, Literal

from .._oracle import Case, Field, Law, Natural, Record, Step, about
from .._rounding import Mode, Ratio, unrounded
from .._spelling import matching
from .base import BuiltIn, NaturalCents, PositiveCents

Method = Literal["cumulative", "per-refund", "remaining", "full-only", "any-refund"]
Shortfall = Literal["debt", "negative", "forgive"]
Rate = Annotated[str, matching(r"^[0-9]{1,30}(/[1-9][0-9]{0,29}|\.[0-9]{1,30})?\Z", "1/100")]


class Order(Record, frozen=True):
    earned: Natural
    order_total: PositiveCents
    refunds: list[NaturalCents]
    balance: Natural


class Clawback(Record, frozen=True):
    claws: list[int]
    balance: int
    debt: int


class RefundRules(Record, frozen=True):
    rounding: Annotated[Mode, about("how points are rounded")] = "half-up"
    method: Annotated[Method, about("how the points owed back are worked out")] = "cumulative"
    earn_rate: Annotated[Rate | None, about("points per cent, in place of earned / total")] = None
    shortfall: Annotated[Shortfall, about("what becomes of a claw above the balance")] = "debt"


RefundWorking = list[tuple[int, int, int | None, int]]
"""For each refund: the part that counts, the running sum, the cents rated, the points owed."""


class RefundClawback(BuiltIn[Order, Clawback, RefundRules]):
    statement = (
        "An order earned loyalty points and is now refunded in parts. Keep a running sum of the "
        "refunds, never above the order total. After each refund the member owes back earned x "
        "running sum / order_total points in all, rounded half up. The refund's claw is that "
        "figure less the one before. A claw comes out of the balance down to zero; the rest is "
        "added to debt."
    )
    example = {"earned": 10, "order_total": 300, "refunds": [100, 100, 100], "balance": 8}
    fields = {
        "claws": Field("point", "the member loses too much", "the member keeps too much"),
        "balance": Field("point", "the member keeps too much", "the member loses too much"),
        "debt": Field("point", "the member owes too much", "the member owes too little"),
    }

    def __init__(self, rules: RefundRules) -> None:
        super().__init__(rules)
        self.earn_rate = Fraction(rules.earn_rate).as_integer_ratio() if rules.earn_rate else None

    def solve(self, case: Case) -> tuple[dict[str, Any], RefundWorking]:
        earned, total, method = case["earned"], case["order_total"], self.rules.method
        rate = self.rate(earned, total)
        refunded = owed = 0
        working: RefundWorking = []
        for refund in case["refunds"]:
            part = self.part_that_counts(refund, total - refunded)
            refunded += part
            rated = None
            if method == "cumulative":
                rated = refunded
                owed = self.points(rate, rated)
            elif method == "per-refund":
                rated = part
                owed = min(earned, owed + self.points(rate, rated))
            elif method == "remaining":
                rated = total - refunded
                owed = earned - self.points(rate, rated)
            elif method == "full-only":
                owed = earned if refunded == total else 0
            else:
                owed = earned if refunded > 0 else 0
            working.append((part, refunded, rated, owed))
        claws = self.claws(rate, working)
        balance, debt = self.collect(case["balance"], claws)
        return {"claws": claws, "balance": balance, "debt": debt}, working

    def rate(self, earned: int, total: int) -> Ratio:
        return self.earn_rate or (earned, total)

    def part_that_counts(self, refund: int, unrefunded: int) -> int:
        return refund if refund < unrefunded else unrefunded

    def points(self, rate: Ratio, cents: int) -> int:
        return self.rounded(rate[0] * cents, rate[1])

    def claws(self, rate: Ratio, working: RefundWorking) -> list[int]:
        """Return the rise in the points owed, at each refund."""
        owed = [row[3] for row in working]
        return list(map(sub, owed, [0, *owed]))

    def collect(self, balance: int, claws: list[int]) -> tuple[int, int]:
        """Return the balance and the debt once the claws are taken."""
        left = balance - sum(claws)
        if left >= 0 or self.rules.shortfall == "negative":
            return left, 0
        return 0, (-left if self.rules.shortfall == "debt" else 0)

    def problems(self, case: Case) -> Iterator[str]:
        earned, rate = case["earned"], self.rules.earn_rate
        if self.earn_rate and earned != (due := self.points(self.earn_rate, case["order_total"])):
            yield f"earned: at earn_rate {rate} this order earns {due}, not {earned}"

    def suggested_rules(
        self, case: Case, right: dict[str, Any], given: dict[str, Any]
    ) -> Iterator[tuple[str, Any]]:
        yield "earn_rate", None
        refunded, clawed = min(sum(case["refunds"]), case["order_total"]), sum(given["claws"])
        if refunded and type(clawed) is int:
            # The claws are within a point of rate x refunded, so a simple rate is the nearest.
            rate = Fraction(clawed, refunded).limit_denominator(isqrt(refunded))
            if rate > 0:
                yield "earn_rate", str(rate)

    def explain(self, case: Case) -> Iterator[Step]:
        answer, working = self.solve(case)
        earned, total = case["earned"], case["order_total"]
        points, cents = rate = self.rate(earned, total)
        for index, (_, refunded, rated, owed) in enumerate(working):
            claw = answer["claws"][index]
            text = f"refund {index + 1}: {refunded} of {total} refunded"
            if rated is not None:
                text += f"; {points} x {rated}/{cents} = {unrounded(points * rated, cents)}"
                text += f" rounds {self.rules.rounding} to {self.points(rate, rated)}"
            if self.rules.method == "remaining":
                text += f" kept of {earned}"
            text += f"; {owed} owed in all, less {owed - claw} already clawed = {claw}"
            yield Step(f"claws[{index}]", text)
        clawed, balance = sum(answer["claws"]), case["balance"]
        yield Step("balance", f"{clawed} clawed from a balance of {balance}: {answer['balance']}")
        yield Step("debt", f"debt, with shortfall={self.rules.shortfall}: {answer['debt']}")

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        claws, balance, debt = answer["claws"], answer["balance"], answer["debt"]
        clawed, earned = sum(claws), case["earned"]
        yield Law("each refund has one claw", ("claws",), len(claws) == len(case["refunds"]))
        yield Law("no claw is negative", ("claws",), all(claw >= 0 for claw in claws))
        yield Law("no more points are clawed than were earned", ("claws",), clawed <= earned)
        if self.rules.method != "per-refund" and sum(case["refunds"]) >= case["order_total"]:
            yield Law("a full refund claws every point earned", ("claws",), clawed >= earned)
        if self.rules.shortfall != "negative":
            yield Law("the balance never goes below zero", ("balance",), balance >= 0)
        if self.rules.shortfall != "forgive":
            law = "every point clawed leaves the balance or becomes debt"
            yield Law(law, tuple(self.fields), case["balance"] - balance + debt == clawed)
