"""Known faults of partial-refund."""

from .._faults import Catalogue
from .._machine import USE_INTEGERS
from .._oracle import Case
from .._rounding import half_up
from .._rounding_oracle import Roundings
from .._spelling import ratio
from .generic_faults import add_generic
from .partial_refund import SHARE, TAX, PartialRefund, Return, net_paid

FAULTS = Catalogue(PartialRefund)
fault = FAULTS.add
_SHARE_DISCOUNT = "Share the discount over the line's units, like the price."
_TRUE_UP = "Keep what each line has given, and give its last return all that is left."
_CUT = "Take the units that are left, and ignore the rest."


@fault(
    "return-bears-whole-discount", "each return loses the line's whole discount", _SHARE_DISCOUNT
)
class WholeDiscount(PartialRefund):
    def net(self, line: Case, units: int, part: int, tax: int) -> int:
        return max(0, net_paid(line | {"quantity": units}))


@fault("return-at-list-price", "units are refunded at their full price", _SHARE_DISCOUNT)
class ListPrice(PartialRefund):
    def net(self, line: Case, units: int, part: int, tax: int) -> int:
        return net_paid(line | {"quantity": units, "discount": 0})


@fault(
    "return-taxed-afresh",
    "each return's tax is worked out from the rate, so the sum misses the tax paid",
    "Share out the tax that was paid, and leave the rate alone.",
)
class TaxedAfresh(PartialRefund):
    def tax(self, roundings: Roundings, line: Case, given: int, this: Return) -> int:
        percent, per = ratio(line["rate"])
        net = self.share(roundings, SHARE, net_paid(line), this.units, this.quantity)
        return self.round(roundings, TAX, net * percent, 100 * per)


@fault("tax-not-returned", "no tax is given back", "Share the tax over the returns too.")
class TaxKept(PartialRefund):
    def tax(self, roundings: Roundings, line: Case, given: int, this: Return) -> int:
        return 0


@fault("returns-rounded-apart", "each return is rounded with no regard to the others", _TRUE_UP)
class RoundedApart(PartialRefund):
    def part(self, roundings: Roundings, label: str, total: int, given: int, this: Return) -> int:
        return self.share(roundings, label, total, this.units, this.quantity)


@fault("unit-refund-rounded", "one unit's refund is rounded, and always multiplied", _TRUE_UP)
class UnitRounded(PartialRefund):
    def part(self, roundings: Roundings, label: str, total: int, given: int, this: Return) -> int:
        return self.share(roundings, label, total, 1, this.quantity) * this.units


@fault("over-return-paid", "units beyond what is left of a line are refunded", _CUT)
class OverReturnPaid(PartialRefund):
    def taken(self, asked: int, left: int) -> int:
        return asked


@fault("over-return-refused", "a return of more than is left gets nothing", _CUT)
class OverReturnRefused(PartialRefund):
    def taken(self, asked: int, left: int) -> int:
        return asked if asked <= left else 0


@fault(
    "equal-lines-confused",
    "a return is booked on the first line that has its price",
    "Keep a tally for each line, by its position.",
)
class LinesConfused(PartialRefund):
    def work(self, case: Case, roundings: Roundings) -> dict[str, list[int]]:
        prices = [line["price"] for line in case["lines"]]
        returns = [[prices.index(prices[index]), units] for index, units in case["returns"]]
        return super().work({**case, "returns": returns}, roundings)


@fault(
    "returned-part-rounded",
    "the part of the line that is back is rounded to four decimals",
    "Multiply by the units first, and divide last.",
)
class PartRounded(PartialRefund):
    def share(self, roundings: Roundings, label: str, total: int, units: int, out_of: int) -> int:
        return super().share(roundings, label, total, half_up(units * 10_000, out_of), 10_000)


@fault("returned-part-in-doubles", "units / quantity is a floating-point number", USE_INTEGERS)
class PartInDoubles(PartialRefund):
    def share(self, roundings: Roundings, label: str, total: int, units: int, out_of: int) -> int:
        return self.round(roundings, label, *(total * (units / out_of)).as_integer_ratio())


@fault("unit-refund-in-doubles", "one unit's refund is a floating-point number", USE_INTEGERS)
class UnitInDoubles(PartialRefund):
    def share(self, roundings: Roundings, label: str, total: int, units: int, out_of: int) -> int:
        return self.round(roundings, label, *(total / out_of * units).as_integer_ratio())


add_generic(FAULTS, "return-rounded-twice", "return-32-bit")
