"""Known faults of refund-clawback."""

from dataclasses import replace
from typing import Any

from .._machine import DECIMAL_28, USE_INTEGERS
from .._oracle import Case
from .._rounding import Mode, Ratio
from .faults import GenericFaults, replaces
from .refund_clawback import RefundClawback, RefundWorking

_FORMULAS = {
    "half-up": "(2 * n + d) // (2 * d)",
    "half-even": "(2 * n + d) // (2 * d) - (2 * n % (4 * d) == d)",
    "half-down": "(2 * n + d - 1) // (2 * d)",
    "floor": "n // d",
    "ceil": "(n + d - 1) // d",
}
_WITH_DEBT = {"shortfall": ("debt",)}
_LESS_CLAWED = "and subtract what is already clawed."
_OWED_IN_ALL = f"Work out the points owed in all, {_LESS_CLAWED}"
_BY_METHOD = {
    "cumulative": f"Round the points owed for the running sum, {_LESS_CLAWED}",
    "per-refund": "Stop clawing once the claws add up to the points earned.",
    "remaining": "Round the points kept for what is not yet refunded, take them from those earned, "
    + _LESS_CLAWED,
    "full-only": "Owe nothing until the whole order is refunded and every point then, "
    + _LESS_CLAWED,
    "any-refund": f"Owe every point once anything is refunded, {_LESS_CLAWED}",
}
_HOW = {mode: f"Divide with integers: `{n}` rounds n / d {mode}." for mode, n in _FORMULAS.items()}


class Faults(RefundClawback):
    @replaces("claws", _OWED_IN_ALL, fix=lambda rules: _BY_METHOD[rules.method])
    def each_refund_rounded(self, rate: Ratio, working: RefundWorking) -> list[int]:
        """Each refund is rounded on its own, so that the sum can pass the points earned."""
        return [self.points(rate, part) for part, *_ in working]

    @replaces("part_that_counts", "Cap the running sum of refunds at the order total.")
    def refunds_uncapped(self, refund: int, unrefunded: int) -> int:
        """Refunds go on counting past the order total."""
        return refund

    @replaces("part_that_counts", "Count the part of it that fits under the total.")
    def over_refund_skipped(self, refund: int, unrefunded: int) -> int:
        """A refund that would pass the order total is ignored whole."""
        return refund if refund <= unrefunded else 0

    @replaces("points", USE_INTEGERS)
    def points_in_doubles(self, rate: Ratio, cents: int) -> int:
        """earned x refunded / total is worked out in floating point."""
        return self.rounded(*(float(rate[0]) * cents / rate[1]).as_integer_ratio())

    @replaces("rounded", USE_INTEGERS, fix=lambda rules: _HOW[rules.rounding])
    def quotient_in_doubles(self, top: int, bottom: int, mode: Mode | None = None) -> int:
        """The exact product earned x refunded is divided in floating point."""
        return super().rounded(*(top / bottom).as_integer_ratio(), mode)

    @replaces("points", USE_INTEGERS)
    def share_in_doubles(self, rate: Ratio, cents: int) -> int:
        """The share refunded is taken first, in floating point, then multiplied."""
        return self.rounded(*(rate[0] * (cents / rate[1])).as_integer_ratio())

    @replaces("points", "Multiply before you divide: a third has no exact decimal form.")
    def share_in_decimal(self, rate: Ratio, cents: int) -> int:
        """The share refunded is taken first, to 28 digits, then multiplied."""
        share = DECIMAL_28.divide(cents, rate[1])
        return self.rounded(*DECIMAL_28.multiply(share, rate[0]).as_integer_ratio())

    points_rounded_twice = replace(
        GenericFaults.rounded_twice,
        description="points are rounded to two decimals, and then to a whole point",
    )
    product_64_bit = replace(
        GenericFaults.product_64_bit, description="earned x refunded overflows 64 bits"
    )

    @replaces("claws", "Subtract what earlier refunds have clawed.")
    def claws_cumulative(self, rate: Ratio, working: RefundWorking) -> list[int]:
        """Each claw is the whole amount owed so far."""
        return [owed for *_, owed in working]

    @replaces("answer", "Record the whole claw, however little of it the balance covers.")
    def claws_as_collected(self, case: Case) -> Any:
        """claws lists what the balance could cover, not what is owed."""
        answer, left, claws = super().answer(case), case["balance"], []
        for claw in answer["claws"]:
            claws.append(min(claw, left))
            left -= claws[-1]
        return answer | {"claws": claws}

    @replaces("claws", "Take the points back at every refund, by every route that makes one.")
    def nothing_clawed(self, rate: Ratio, working: RefundWorking) -> list[int]:
        """A refund claws nothing at all, so the member keeps every point."""
        return [0] * len(working)

    @replaces("claws", "Append a claw for every refund, even a claw of 0.")
    def zero_claws_dropped(self, rate: Ratio, working: RefundWorking) -> list[int]:
        """A refund that claws nothing gets no entry in claws."""
        return [claw for claw in super().claws(rate, working) if claw]

    @replaces("collect", "Add each shortfall to the debt.", assumes=_WITH_DEBT)
    def debt_overwritten(self, balance: int, claws: list[int]) -> tuple[int, int]:
        """Each shortfall replaces the debt before it."""
        debt = 0
        for claw in claws:
            balance, short = super().collect(balance, [claw])
            debt = short or debt
        return balance, debt

    @replaces("collect", "Take what the balance has, and owe only the rest.", assumes=_WITH_DEBT)
    def claw_all_or_nothing(self, balance: int, claws: list[int]) -> tuple[int, int]:
        """A claw that the balance cannot cover goes to debt whole."""
        debt = 0
        for claw in claws:
            if claw <= balance:
                balance -= claw
            else:
                debt += claw
        return balance, debt
