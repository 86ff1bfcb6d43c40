"""Known faults of partial-refund."""

from .._machine import USE_INTEGERS
from .._oracle import Case
from .._rounding import half_up
from .._spelling import ratio
from .faults import GenericFaults, replaces
from .partial_refund import SHARE, TAX, PartialRefund, Return, net_paid

_SHARE_DISCOUNT = "Share the discount over the line's units, like the price."
_TRUE_UP = "Keep what each line has given, and give its last return all that is left."
_CUT = "Take the units that are left, and ignore the rest."


class Faults(PartialRefund):
    @replaces("net", _SHARE_DISCOUNT)
    def return_bears_whole_discount(self, line: Case, units: int, part: int, tax: int) -> int:
        """Each return loses the line's whole discount."""
        return max(0, net_paid(line | {"quantity": units}))

    @replaces("net", _SHARE_DISCOUNT)
    def return_at_list_price(self, line: Case, units: int, part: int, tax: int) -> int:
        """Units are refunded at their full price."""
        return net_paid(line | {"quantity": units, "discount": 0})

    @replaces("tax", "Share out the tax that was paid, and leave the rate alone.")
    def return_taxed_afresh(self, line: Case, given: int, this: Return) -> int:
        """Each return's tax is worked out from the rate, so the sum misses the tax paid."""
        percent, per = ratio(line["rate"])
        net = self.share(SHARE, net_paid(line), this.units, this.quantity)
        return self.round(TAX, net * percent, 100 * per)

    @replaces("tax", "Share the tax over the returns too.")
    def tax_not_returned(self, line: Case, given: int, this: Return) -> int:
        """No tax is given back."""
        return 0

    @replaces("part", _TRUE_UP)
    def returns_rounded_apart(self, label: str, total: int, given: int, this: Return) -> int:
        """Each return is rounded with no regard to the others."""
        return self.share(label, total, this.units, this.quantity)

    @replaces("part", _TRUE_UP)
    def unit_refund_rounded(self, label: str, total: int, given: int, this: Return) -> int:
        """One unit's refund is rounded, and always multiplied."""
        return self.share(label, total, 1, this.quantity) * this.units

    @replaces("taken", _CUT)
    def over_return_paid(self, asked: int, left: int) -> int:
        """Units beyond what is left of a line are refunded."""
        return asked

    @replaces("taken", _CUT)
    def over_return_refused(self, asked: int, left: int) -> int:
        """A return of more than is left gets nothing."""
        return asked if asked <= left else 0

    @replaces("work", "Keep a tally for each line, by its position.")
    def equal_lines_confused(self, case: Case) -> dict[str, list[int]]:
        """A return is booked on the first line that has its price."""
        prices = [line["price"] for line in case["lines"]]
        returns = [[prices.index(prices[index]), units] for index, units in case["returns"]]
        return super().work({**case, "returns": returns})

    @replaces("share", "Multiply by the units first, and divide last.")
    def returned_part_rounded(self, label: str, total: int, units: int, out_of: int) -> int:
        """The part of the line that is back is rounded to four decimals."""
        return super().share(label, total, half_up(units * 10_000, out_of), 10_000)

    @replaces("share", USE_INTEGERS)
    def returned_part_in_doubles(self, label: str, total: int, units: int, out_of: int) -> int:
        """units / quantity is a floating-point number."""
        return self.round(label, *(total * (units / out_of)).as_integer_ratio())

    @replaces("share", USE_INTEGERS)
    def unit_refund_in_doubles(self, label: str, total: int, units: int, out_of: int) -> int:
        """One unit's refund is a floating-point number."""
        return self.round(label, *(total / out_of * units).as_integer_ratio())

    return_rounded_twice = GenericFaults.rounded_twice
    return_32_bit = GenericFaults.answer_32_bit
