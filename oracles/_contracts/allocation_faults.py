"""Known faults of allocation."""

from functools import partial

from .._machine import USE_WIDE_INTEGERS, wrapped
from .._oracle import Case
from .._rounding import half_up
from .allocation import Allocation, Shares
from .faults import replaces

_ONE_EACH = "Floor every share, then hand out the cents left over, one each, as `leftover` says."
_ONE_EACH_TO = "Floor every share, then give the cents left over, one each, to {}."
_WHO_GETS_THEM = {
    "largest-remainder": "the largest remainders, the earliest on a tie",
    "first": "the first parts whose weight is not zero",
    "last": "the last parts whose weight is not zero",
    "largest-weight": "the largest weights, the earliest on a tie",
    "any": "parts whose exact share is not whole",
}
_BY_REMAINDER = {"leftover": ("largest-remainder", "any")}
_BY_SORTING = {"leftover": ("largest-remainder", "largest-weight", "any")}
_not_one_each = partial(
    replaces, mend=_ONE_EACH, fix=lambda rules: _ONE_EACH_TO.format(_WHO_GETS_THEM[rules.leftover])
)


class Faults(Allocation):
    @_not_one_each("hand_out")
    def shares_floored(self, left: int, parts: list[int], queue: list[int]) -> None:
        """Every share is floored, and the cents left over are lost."""

    @_not_one_each("split")
    def shares_rounded(self, amount: int, weights: list[int]) -> tuple[list[int], Shares]:
        """Every share is rounded on its own."""
        return _each_rounded(amount, weights), []

    @_not_one_each("split")
    def last_part_is_plug(self, amount: int, weights: list[int]) -> tuple[list[int], Shares]:
        """Shares are rounded, and the last part takes up the slack."""
        parts = _each_rounded(amount, weights)[:-1]
        return [*parts, amount - sum(parts)], []

    @_not_one_each("hand_out")
    def leftover_all_to_last(self, left: int, parts: list[int], queue: list[int]) -> None:
        """The last part gets every cent left over."""
        parts[-1] += left

    @_not_one_each("hand_out")
    def leftover_all_to_one(self, left: int, parts: list[int], queue: list[int]) -> None:
        """The part first in line gets every cent left over."""
        parts[queue[0]] += left

    @replaces("queue", "Give no cent left over to a zero weight.", assumes={"leftover": ("first",)})
    def zero_weight_paid(self, weights: list[int], shares: Shares) -> list[int]:
        """The cents left over go to the first parts, even those of zero weight."""
        return list(range(len(weights)))

    @replaces("queue", "Use a stable sort.", assumes=_BY_SORTING)
    def ties_to_latest(self, weights: list[int], shares: Shares) -> list[int]:
        """Of parts that tie, the latest gets the cent."""
        last = len(weights) - 1
        return [last - index for index in super().queue(weights[::-1], shares[::-1])]

    @replaces("queue", "Break ties by position alone.", assumes=_BY_REMAINDER)
    def ties_to_heaviest(self, weights: list[int], shares: Shares) -> list[int]:
        """Of equal remainders, the largest weight gets the cent."""
        queue = super().queue(weights, shares)
        return sorted(queue, key=lambda index: (-shares[index][1], -weights[index]))

    @replaces("queue", "Sort in descending order.", assumes=_BY_REMAINDER)
    def smallest_remainder(self, weights: list[int], shares: Shares) -> list[int]:
        """The smallest remainders get the cents."""
        return super().queue(weights, [(whole, -remainder) for whole, remainder in shares])

    @replaces("solve", "Split the absolute value, then turn the signs.")
    def negative_not_mirrored(self, case: Case) -> tuple[list[int], Shares]:
        """A negative total is floored downwards, so that a reversal does not undo its original."""
        return self.split(case["total"], case["weights"])

    @replaces("solve", "Give it a part of 0.")
    def zero_parts_dropped(self, case: Case) -> tuple[list[int], Shares]:
        """A zero weight gets no part at all."""
        return super().solve({**case, "weights": list(filter(None, case["weights"]))})

    @replaces("shares", "Take each floor and remainder from integer division of total x weight.")
    def shares_in_doubles(self, amount: int, weights: list[int]) -> Shares:
        """Shares are worked out in floating point."""
        whole = sum(weights)
        exact = [amount * weight / whole for weight in weights]
        return [(int(share), int(share % 1 * 2**200)) for share in exact]

    @replaces("shares", USE_WIDE_INTEGERS)
    def share_64_bit(self, amount: int, weights: list[int]) -> Shares:
        """Total x weight overflows 64 bits."""
        whole = sum(weights)
        return [divmod(wrapped(amount * weight, 64), whole) for weight in weights]


def _each_rounded(amount: int, weights: list[int]) -> list[int]:
    whole = sum(weights)
    return [half_up(amount * weight, whole) for weight in weights]
