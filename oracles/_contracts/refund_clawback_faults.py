"""Known faults of refund-clawback."""

from abc import abstractmethod
from decimal import Decimal
from typing import Any

from .._faults import Catalogue
from .._machine import DECIMAL_28, USE_INTEGERS
from .._oracle import Case
from .._rounding import Ratio
from .generic_faults import DividedInDoubles, add_generic
from .refund_clawback import RefundClawback, RefundWorking

FAULTS = Catalogue(RefundClawback)
fault = FAULTS.add
_DIVIDE = "Divide with integers: `{}` rounds n / d {}."
_FORMULAS = {
    "half-up": "(2 * n + d) // (2 * d)",
    "half-even": "(2 * n + d) // (2 * d) - (2 * n % (4 * d) == d)",
    "half-down": "(2 * n + d - 1) // (2 * d)",
    "floor": "n // d",
    "ceil": "(n + d - 1) // d",
}
_LESS_CLAWED = "and subtract what is already clawed."
_BY_METHOD = {
    "cumulative": f"Round the points owed for the running sum, {_LESS_CLAWED}",
    "per-refund": "Stop clawing once the claws add up to the points earned.",
    "remaining": "Round the points kept for what is not yet refunded, take them from those earned, "
    + _LESS_CLAWED,
    "full-only": "Owe nothing until the whole order is refunded and every point then, "
    + _LESS_CLAWED,
    "any-refund": f"Owe every point once anything is refunded, {_LESS_CLAWED}",
}


class _OtherClaws(RefundClawback):
    """Works out the claws another way, and then collects them as usual."""

    @abstractmethod
    def claws(self, rate: Ratio, working: RefundWorking) -> list[int]: ...

    def solve(self, case: Case) -> tuple[dict[str, Any], RefundWorking]:
        _, working = super().solve(case)
        claws = self.claws(self.rate(case["earned"], case["order_total"]), working)
        balance, debt = self.collect(case["balance"], claws)
        return {"claws": claws, "balance": balance, "debt": debt}, working


@fault(
    "each-refund-rounded",
    "each refund is rounded on its own, with nothing to keep the sum within the points earned",
    "Work out the points owed in all, and subtract what is already clawed.",
    fix=lambda rules: _BY_METHOD[rules.method],
)
class EachRounded(_OtherClaws):
    def claws(self, rate: Ratio, working: RefundWorking) -> list[int]:
        return [self.points(rate, part) for part, *_ in working]


@fault(
    "refunds-uncapped",
    "refunds go on counting past the order total",
    "Cap the running sum of refunds at the order total.",
)
class Uncapped(RefundClawback):
    def part_that_counts(self, refund: int, unrefunded: int) -> int:
        return refund


@fault(
    "over-refund-skipped",
    "a refund that would pass the order total is ignored whole",
    "Count the part of it that fits under the total.",
)
class OverRefundSkipped(RefundClawback):
    def part_that_counts(self, refund: int, unrefunded: int) -> int:
        return refund if refund <= unrefunded else 0


@fault(
    "points-in-doubles",
    "earned x refunded / total is worked out in floating point",
    USE_INTEGERS,
)
class PointsInDoubles(RefundClawback):
    def points(self, rate: Ratio, cents: int) -> int:
        return self.rounded(*(float(rate[0]) * cents / rate[1]).as_integer_ratio())


@fault(
    "quotient-in-doubles",
    "the exact product earned x refunded is divided in floating point",
    USE_INTEGERS,
    fix=lambda rules: _DIVIDE.format(_FORMULAS[rules.rounding], rules.rounding),
)
class QuotientInDoubles(DividedInDoubles, RefundClawback):
    pass


@fault(
    "share-in-doubles",
    "the share refunded is taken first, in floating point, then multiplied",
    USE_INTEGERS,
)
class ShareInDoubles(RefundClawback):
    def points(self, rate: Ratio, cents: int) -> int:
        return self.rounded(*(rate[0] * (cents / rate[1])).as_integer_ratio())


@fault(
    "share-in-decimal",
    "the share refunded is taken first, to 28 digits, then multiplied",
    "Multiply before you divide: a third has no exact decimal form.",
)
class ShareInDecimal(RefundClawback):
    def points(self, rate: Ratio, cents: int) -> int:
        share = DECIMAL_28.divide(Decimal(cents), Decimal(rate[1]))
        return self.rounded(*DECIMAL_28.multiply(share, Decimal(rate[0])).as_integer_ratio())


_TWICE = "points are rounded to two decimals, and then to a whole point"
add_generic(FAULTS, "points-rounded-twice", description=_TWICE)
add_generic(FAULTS, "product-64-bit", description="earned x refunded overflows 64 bits")


@fault(
    "claws-cumulative",
    "each claw is the whole amount owed so far",
    "Subtract what earlier refunds have clawed.",
)
class ClawsCumulative(_OtherClaws):
    def claws(self, rate: Ratio, working: RefundWorking) -> list[int]:
        return [owed for *_, owed in working]


@fault(
    "claws-as-collected",
    "claws lists what the balance could cover, not what is owed",
    "Record the whole claw, however little of it the balance covers.",
)
class AsCollected(RefundClawback):
    def solve(self, case: Case) -> tuple[dict[str, Any], RefundWorking]:
        answer, working = super().solve(case)
        left, claws = case["balance"], []
        for claw in answer["claws"]:
            claws.append(min(claw, left))
            left -= claws[-1]
        return {**answer, "claws": claws}, working


@fault(
    "nothing-clawed",
    "a refund claws nothing at all, so the member keeps every point",
    "Take the points back whenever a refund is made, by every route that makes one.",
)
class NothingClawed(_OtherClaws):
    def claws(self, rate: Ratio, working: RefundWorking) -> list[int]:
        return [0] * len(working)


@fault(
    "zero-claws-dropped",
    "a refund that claws nothing gets no entry in claws",
    "Append a claw for every refund, even a claw of 0.",
)
class ZeroClawsDropped(RefundClawback):
    def solve(self, case: Case) -> tuple[dict[str, Any], RefundWorking]:
        answer, working = super().solve(case)
        return {**answer, "claws": [claw for claw in answer["claws"] if claw]}, working


@fault(
    "debt-overwritten",
    "each shortfall replaces the debt before it",
    "Add each shortfall to the debt.",
    assumes={"shortfall": ("debt",)},
)
class DebtOverwritten(RefundClawback):
    def collect(self, balance: int, claws: list[int]) -> tuple[int, int]:
        debt = 0
        for claw in claws:
            balance, short = super().collect(balance, [claw])
            debt = short or debt
        return balance, debt


@fault(
    "claw-all-or-nothing",
    "a claw that the balance cannot cover goes to debt whole",
    "Take what the balance has, and put only the rest in debt.",
    assumes={"shortfall": ("debt",)},
)
class AllOrNothing(RefundClawback):
    def collect(self, balance: int, claws: list[int]) -> tuple[int, int]:
        debt = 0
        for claw in claws:
            if claw <= balance:
                balance -= claw
            else:
                debt += claw
        return balance, debt
