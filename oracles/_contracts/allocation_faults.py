"""Known faults of allocation."""

from functools import partial

from .._faults import Catalogue
from .._machine import USE_WIDE_INTEGERS, wrapped
from .._oracle import Case
from .._rounding import half_up
from .allocation import Allocation, AllocationRules, Shares

FAULTS = Catalogue(Allocation)
fault = FAULTS.add
_ONE_EACH = "Floor every share, then hand out the cents left over, one each, as `leftover` says."
_WHO_GETS_THEM = {
    "largest-remainder": "the largest remainders, the earliest on a tie",
    "first": "the first parts whose weight is not zero",
    "last": "the last parts whose weight is not zero",
    "largest-weight": "the largest weights, the earliest on a tie",
    "any": "parts whose exact share is not whole",
}
_BY_REMAINDER = {"leftover": ("largest-remainder", "any")}
_USE_DIVMOD = "Take each floor and remainder from integer division of total x weight."


def _one_each(rules: AllocationRules) -> str:
    who = _WHO_GETS_THEM[rules.leftover]
    return f"Floor every share, then give the cents left over, one each, to {who}."


_not_one_each = partial(fault, mend=_ONE_EACH, fix=_one_each)


@_not_one_each("shares-floored", "every share is floored, and the cents left over are lost")
class Floored(Allocation):
    def hand_out(self, left: int, parts: list[int], queue: list[int]) -> None:
        return


@_not_one_each("shares-rounded", "every share is rounded on its own")
class Rounded(Floored):
    def shares(self, amount: int, weights: list[int]) -> Shares:
        whole = sum(weights)
        return [(half_up(amount * weight, whole), 0) for weight in weights]


@_not_one_each("last-part-is-plug", "shares are rounded, and the last part takes up the slack")
class LastIsPlug(Rounded):
    def hand_out(self, left: int, parts: list[int], queue: list[int]) -> None:
        parts[-1] += left


@_not_one_each("leftover-all-to-last", "the last part gets every cent left over")
class AllToLast(Allocation):
    def hand_out(self, left: int, parts: list[int], queue: list[int]) -> None:
        parts[-1] += left


@_not_one_each("leftover-all-to-one", "the part first in line gets every cent left over")
class AllToOne(Allocation):
    def hand_out(self, left: int, parts: list[int], queue: list[int]) -> None:
        parts[queue[0]] += left


@fault(
    "zero-weight-paid",
    "the cents left over go to the first parts, even those of zero weight",
    "Skip zero weights when the cents left over are handed out.",
    assumes={"leftover": ("first",)},
)
class ZeroPaid(Allocation):
    def queue(self, weights: list[int], shares: Shares) -> list[int]:
        return list(range(len(weights)))


@fault(
    "ties-to-latest",
    "of parts that tie, the latest gets the cent",
    "Use a stable sort.",
    assumes={"leftover": ("largest-remainder", "largest-weight", "any")},
)
class TiesToLatest(Allocation):
    def queue(self, weights: list[int], shares: Shares) -> list[int]:
        last = len(weights) - 1
        return [last - index for index in super().queue(weights[::-1], shares[::-1])]


@fault(
    "ties-to-heaviest",
    "of equal remainders, the largest weight gets the cent",
    "Break ties by position alone.",
    assumes=_BY_REMAINDER,
)
class TiesToHeaviest(Allocation):
    def queue(self, weights: list[int], shares: Shares) -> list[int]:
        queue = super().queue(weights, shares)
        return sorted(queue, key=lambda index: (-shares[index][1], -weights[index]))


@fault(
    "smallest-remainder",
    "the smallest remainders get the cents",
    "Sort in descending order.",
    assumes=_BY_REMAINDER,
)
class SmallestFirst(Allocation):
    def queue(self, weights: list[int], shares: Shares) -> list[int]:
        return super().queue(weights, [(whole, -remainder) for whole, remainder in shares])


@fault(
    "negative-not-mirrored",
    "a negative total is floored downwards, so that a reversal does not undo its original",
    "Split the absolute value, then turn the signs.",
)
class NotMirrored(Allocation):
    def solve(self, case: Case) -> tuple[list[int], Shares]:
        return self.split(case["total"], case["weights"])


@fault("zero-parts-dropped", "a zero weight gets no part at all", "Give it a part of 0.")
class ZeroDropped(Allocation):
    def solve(self, case: Case) -> tuple[list[int], Shares]:
        return super().solve({**case, "weights": list(filter(None, case["weights"]))})


@fault("shares-in-doubles", "shares are worked out in floating point", _USE_DIVMOD)
class SharesInDoubles(Allocation):
    def shares(self, amount: int, weights: list[int]) -> Shares:
        whole = sum(weights)
        exact = [amount * weight / whole for weight in weights]
        return [(int(share), int(share % 1 * 2**200)) for share in exact]


@fault("share-64-bit", "total x weight overflows 64 bits", USE_WIDE_INTEGERS)
class Share64(Allocation):
    def shares(self, amount: int, weights: list[int]) -> Shares:
        whole = sum(weights)
        return [divmod(wrapped(amount * weight, 64), whole) for weight in weights]
