"""Known faults of invoice-totals."""

from typing import Any

from .._machine import USE_INTEGERS
from .._oracle import Case
from .._rounding import Ratio
from .faults import GenericFaults, overrides, replaces
from .invoice_totals import InvoiceTotals, Row, after_percent, full_price, less

_SPLIT_FIRST = "Split the discount over the lines once, and work out the tax on what is left."


class _OffEveryRate(InvoiceTotals):
    """Each rate is taxed less the whole order discount."""

    def work(self, case: Case) -> dict[str, Any]:
        self.discount = case["discount"]
        return _reduced(super().work({**case, "discount": 0}), self.discount)

    def groups(self, rows: list[Row]) -> list[list[Row]]:
        return [[first.less(self.discount), *others] for first, *others in super().groups(rows)]


class Faults(InvoiceTotals):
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
        return [InvoiceTotals.rounded(self, discount * part, whole, "half-up") for part in weights]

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
        price = less(full_price(line), line["amount_off"])
        return after_percent(line | {"quantity": "1", "price": price})

    @replaces("amount", "Multiply by the quantity before anything is rounded.")
    def unit_price_rounded(self, line: Case) -> Ratio:
        """The price of one unit is rounded to a cent before it is multiplied."""
        each = self.round("", *super().amount(line | {"quantity": "1", "amount_off": 0}))
        return less(full_price(line | {"price": (each, 1)}), line["amount_off"])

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
