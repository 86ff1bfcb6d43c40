"""allocation: an amount split over weights, to the cent."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from .._oracle import Case, Cents, Field, Law, Natural, Record, Step, about
from .._rounding import unrounded
from .base import BuiltIn

Leftover = Literal["largest-remainder", "first", "last", "largest-weight", "any"]
Shares = list[tuple[int, int]]
"""For each weight, the floor of its exact share, and the remainder over the sum of weights."""


class Split(Record, frozen=True):
    total: Cents
    weights: list[Natural]


class AllocationRules(Record, frozen=True):
    leftover: Annotated[Leftover, about("who gets the cents left over")] = "largest-remainder"


class Allocation(BuiltIn[Split, list[int], AllocationRules]):
    statement = (
        "Split total over the weights. Each part starts at the floor of its exact share. The "
        "cents left over go out one each, to the largest remainders, the earliest on a tie, and "
        "never to a zero weight. A negative total gives the opposite of the positive one's parts."
    )
    spread = True
    example = {"total": 5, "weights": [0, 7, 3]}
    fields = {"parts": Field("cent", "this part is too high", "this part is too low")}

    def solve(self, case: Case) -> tuple[list[int], Shares]:
        parts, shares = self.split(abs(case["total"]), case["weights"])
        return (parts if case["total"] >= 0 else [-part for part in parts]), shares

    def split(self, amount: int, weights: list[int]) -> tuple[list[int], Shares]:
        shares = self.shares(amount, weights)
        parts = [whole for whole, _ in shares]
        if left := amount - sum(parts):
            self.hand_out(left, parts, self.queue(weights, shares))
        return parts, shares

    def shares(self, amount: int, weights: list[int]) -> Shares:
        whole = sum(weights)
        return [divmod(amount * weight, whole) for weight in weights]

    def queue(self, weights: list[int], shares: Shares) -> list[int]:
        """Return the parts in the order that they get a cent. Ties keep their order."""
        eligible = [index for index, weight in enumerate(weights) if weight]
        if self.rules.leftover == "first":
            return eligible
        if self.rules.leftover == "last":
            return eligible[::-1]
        if self.rules.leftover == "largest-weight":
            return sorted(eligible, key=lambda index: -weights[index])
        return sorted(eligible, key=lambda index: -shares[index][1])

    def hand_out(self, left: int, parts: list[int], queue: list[int]) -> None:
        for index in queue[:left]:
            parts[index] += 1

    def problems(self, case: Case) -> Iterator[str]:
        if not any(case["weights"]):
            yield "weights: at least one must be above 0"

    def closest(self, case: Case, right: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        is_free = self.rules.leftover == "any" and _fair(case, right["parts"])
        return given if is_free and _fair(case, given["parts"]) else right

    def explain(self, case: Case) -> Iterator[Step]:
        parts, shares = self.solve(case)
        amount, weights = abs(case["total"]), case["weights"]
        left = amount - sum(floor for floor, _ in shares)
        mirrored = ", and the signs are then turned" if case["total"] < 0 else ""
        yield Step("", f"the floors leave {left} over, for {self.rules.leftover}{mirrored}")
        whole = sum(weights)
        for index, (floor, _) in enumerate(shares):
            exact = unrounded(amount * weights[index], whole)
            share = f"part {index + 1}: {amount} x {weights[index]}/{whole} = {exact}"
            rounded = f"floor {floor}, plus {abs(parts[index]) - floor} left over: {parts[index]}"
            yield Step(f"parts[{index}]", f"{share}; {rounded}")

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        parts, weights, total = answer["parts"], case["weights"], case["total"]
        whole, pairs = sum(weights), list(zip(parts, weights, strict=False))
        yield Law("each weight has one part", ("parts",), len(parts) == len(weights))
        yield Law("the parts sum to the total", ("parts",), sum(parts) == total)
        holds = all(part == 0 for part, weight in pairs if weight == 0)
        yield Law("a zero weight gets nothing", ("parts",), holds)
        holds = all(abs(part * whole - total * weight) <= whole for part, weight in pairs)
        yield Law("no part is more than a cent from its exact share", ("parts",), holds)


def _fair(case: Case, parts: list[Any]) -> bool:
    """Return whether the parts sum to the total, each its share rounded down or up."""
    weights, total, whole = case["weights"], case["total"], sum(case["weights"])
    if len(parts) != len(weights) or not all(isinstance(part, int) for part in parts):
        return False
    gaps = (part * whole - total * weight for part, weight in zip(parts, weights, strict=True))
    return sum(parts) == total and all(abs(gap) < whole for gap in gaps)
