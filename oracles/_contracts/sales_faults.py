"""Known faults of allocation, invoice-totals and partial-refund."""

from functools import partial
from typing import Any

from .._machine import USE_INTEGERS, USE_WIDE_INTEGERS, wrapped
from .._oracle import Case
from .._rounding import Ratio, half_up, mirrored
from .._spelling import ratio
from .allocation import Allocation, AllocationRules, Shares
from .faults import GenericFaults, overrides, replaces
from .invoice_totals import InvoiceTotals, Row, full_price, less
from .partial_refund import SHARE, TAX, PartialRefund, Return, net_paid

_ONE_EACH = "Floor every share, then hand out the cents left over, one each, as `leftover` says."
_WHO_GETS_THEM = {
    "largest-remainder": "the largest remainders, the earliest on a tie",
    "first": "the first parts whose weight is not zero",
    "last": "the last parts whose weight is not zero",
    "largest-weight": "the largest weights, the earliest on a tie",
    "any": "parts whose exact share is not whole",
}
_BY_REMAINDER = {"leftover": ("largest-remainder", "any")}
_BY_SORTING = {"leftover": ("largest-remainder", "largest-weight", "any")}
_USE_DIVMOD = "Take each floor and remainder from integer division of total x weight."
_SPLIT_FIRST = "Split the discount over the lines once, and work out the tax on what is left."
_SHARE_DISCOUNT = "Share the discount over the line's units, like the price."
_TRUE_UP = "Keep what each line has given, and give its last return all that is left."
_CUT = "Take the units that are left, and ignore the rest."


def _one_each(rules: AllocationRules) -> str:
    who = _WHO_GETS_THEM[rules.leftover]
    return f"Floor every share, then give the cents left over, one each, to {who}."


_not_one_each = partial(replaces, mend=_ONE_EACH, fix=_one_each)


class AllocationFaults(Allocation):
    @_not_one_each("hand_out")
    def shares_floored(self, left: int, parts: list[int], queue: list[int]) -> None:
        """Every share is floored, and the cents left over are lost."""
        return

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

    @replaces("shares", _USE_DIVMOD)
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


class _OffEveryRate(InvoiceTotals):
    """Each rate is taxed less the whole order discount."""

    def work(self, case: Case) -> dict[str, Any]:
        self.discount = case["discount"]
        return _reduced(super().work({**case, "discount": 0}), self.discount)

    def groups(self, rows: list[Row]) -> list[list[Row]]:
        return [[first.less(self.discount), *others] for first, *others in super().groups(rows)]


class InvoiceTotalsFaults(InvoiceTotals):
    @replaces("work", _SPLIT_FIRST)
    def order_discount_twice(self, case: Case) -> dict[str, Any]:
        """The order discount is taken off twice."""
        return _reduced(super().work(case), case["discount"])

    @replaces("discounted", _SPLIT_FIRST)
    def tax_before_discount(self, rows: list[Row], discount: int) -> list[Row]:
        """The order discount does not lower the tax."""
        after = super().discounted(rows, discount)
        return [new._replace(taxed=old.taxed) for new, old in zip(after, rows, strict=True)]

    discount_off_every_rate = overrides(_OffEveryRate, _SPLIT_FIRST)

    @replaces("parts", "Floor every share, then give the odd cents to the largest remainders.")
    def discount_shares_rounded(self, discount: int, weights: list[int]) -> list[int]:
        """Each line's share of the order discount is rounded on its own."""
        whole = sum(weights)
        return [mirrored("half-up", discount * weight, whole) for weight in weights]

    @replaces("groups", "Group the lines by the rate's value.")
    def rates_grouped_as_text(self, rows: list[Row]) -> list[list[Row]]:
        """Rates such as "20" and "20.0" are taken for two."""
        return [
            [row for row in group if row.line["rate"] == text]
            for group in super().groups(rows)
            for text in dict.fromkeys(row.line["rate"] for row in group)
        ]

    @replaces("groups", "Sort the rates as numbers.")
    def rates_sorted_as_text(self, rows: list[Row]) -> list[list[Row]]:
        """The rate 19 is listed before 7."""
        return sorted(super().groups(rows), key=lambda group: group[0].line["rate"])

    @replaces("exact_tax", "A price with tax is 100 + rate percent of its net: divide by that.")
    def included_tax_on_gross(self, amount: Ratio, rate: Ratio, inclusive: bool) -> Ratio:
        """The tax inside a price is taken as rate percent of that price."""
        return super().exact_tax(amount, rate, False)

    @replaces("amount", "Take the percentage off first.")
    def amount_off_before_percent(self, line: Case) -> Ratio:
        """amount_off is subtracted before the percentage is taken."""
        top, bottom = less(full_price(line), line["amount_off"])
        percent, per = ratio(line["percent_off"])
        return top * (100 * per - percent), bottom * 100 * per

    @replaces("amount", "Multiply by the quantity before anything is rounded.")
    def unit_price_rounded(self, line: Case) -> Ratio:
        """The price of one unit is rounded to a cent before it is multiplied."""
        each = self.round("", *super().amount(line | {"quantity": "1", "amount_off": 0}))
        units, per = ratio(line["quantity"])
        return less((each * units, per), line["amount_off"])

    @replaces("amount", USE_INTEGERS)
    def line_in_doubles(self, line: Case) -> Ratio:
        """A line's amount is worked out in floating point."""
        full = float(line["quantity"]) * float(line["price"])
        amount: float = full * (1 - float(line["percent_off"]) / 100) - line["amount_off"]
        # Amounts are kept over a power of ten, and every double has such a form.
        top, bottom = amount.as_integer_ratio()
        digits = bottom.bit_length() - 1
        return top * 5**digits, 10**digits

    @replaces("exact_tax", USE_INTEGERS)
    def tax_in_doubles(self, amount: Ratio, rate: Ratio, inclusive: bool) -> Ratio:
        """Tax is worked out in floating point."""
        cents, part = amount[0] / amount[1], rate[0] / rate[1] / 100
        return (cents - cents / (1 + part) if inclusive else cents * part).as_integer_ratio()

    invoice_rounded_twice = GenericFaults.rounded_twice
    invoice_64_bit = GenericFaults.product_64_bit
    invoice_32_bit = GenericFaults.answer_32_bit


def _reduced(totals: dict[str, Any], discount: int) -> dict[str, Any]:
    return totals | {"net": totals["net"] - discount, "gross": totals["gross"] - discount}


class PartialRefundFaults(PartialRefund):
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
