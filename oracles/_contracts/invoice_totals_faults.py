"""Known faults of invoice-totals."""

from typing import Any

from .._faults import Catalogue
from .._machine import USE_INTEGERS
from .._oracle import Case
from .._rounding import Ratio, mirrored
from .._rounding_oracle import Roundings
from .._spelling import ratio
from .generic_faults import add_generic
from .invoice_totals import InvoiceTotals, Row, full_price, less

FAULTS = Catalogue(InvoiceTotals)
fault = FAULTS.add
_SPLIT_FIRST = "Split the discount over the lines once, and work out the tax on what is left."


@fault("order-discount-twice", "the order discount is taken off twice", _SPLIT_FIRST)
class DiscountTwice(InvoiceTotals):
    """Takes the discount off the lines, and then off their total."""

    def work(self, case: Case, roundings: Roundings) -> dict[str, Any]:
        totals, discount = super().work(case, roundings), case["discount"]
        return totals | {"net": totals["net"] - discount, "gross": totals["gross"] - discount}


@fault("tax-before-discount", "the order discount does not lower the tax", _SPLIT_FIRST)
class TaxBeforeDiscount(InvoiceTotals):
    def discounted(self, rows: list[Row], discount: int) -> list[Row]:
        after = super().discounted(rows, discount)
        return [new._replace(taxed=old.taxed) for new, old in zip(after, rows, strict=True)]


@fault("discount-off-every-rate", "each rate is taxed less the whole order discount", _SPLIT_FIRST)
class OffEveryRate(InvoiceTotals):
    def work(self, case: Case, roundings: Roundings) -> dict[str, Any]:
        self.discount = discount = case["discount"]
        totals = super().work({**case, "discount": 0}, roundings)
        return totals | {"net": totals["net"] - discount, "gross": totals["gross"] - discount}

    def groups(self, rows: list[Row]) -> list[list[Row]]:
        return [
            [Row(line, less(summed, self.discount), less(taxed, self.discount)), *others]
            for (line, summed, taxed), *others in super().groups(rows)
        ]


@fault(
    "discount-shares-rounded",
    "each line's share of the order discount is rounded on its own",
    "Floor every share, then give the cents left over to the largest remainders.",
)
class SharesRounded(InvoiceTotals):
    def parts(self, discount: int, weights: list[int]) -> list[int]:
        whole = sum(weights)
        return [mirrored("half-up", discount * weight, whole) for weight in weights]


@fault(
    "rates-grouped-as-text",
    'rates such as "20" and "20.0" are taken for two',
    "Group the lines by the rate's value.",
)
class GroupedAsText(InvoiceTotals):
    def groups(self, rows: list[Row]) -> list[list[Row]]:
        return [
            [row for row in group if row.line["rate"] == text]
            for group in super().groups(rows)
            for text in dict.fromkeys(row.line["rate"] for row in group)
        ]


@fault("rates-sorted-as-text", "the rate 19 is listed before 7", "Sort the rates as numbers.")
class SortedAsText(InvoiceTotals):
    def groups(self, rows: list[Row]) -> list[list[Row]]:
        return sorted(super().groups(rows), key=lambda group: group[0].line["rate"])


@fault(
    "included-tax-on-gross",
    "the tax inside a price is taken as rate percent of that price",
    "A price that includes tax is 100 + rate percent of its net: divide by that.",
)
class TaxOnGross(InvoiceTotals):
    def exact_tax(self, amount: Ratio, rate: Ratio, inclusive: bool) -> Ratio:
        return super().exact_tax(amount, rate, False)


@fault(
    "amount-off-before-percent",
    "amount_off is subtracted before the percentage is taken",
    "Take the percentage off first.",
)
class AmountOffFirst(InvoiceTotals):
    def amount(self, line: Case) -> Ratio:
        top, bottom = less(full_price(line), line["amount_off"])
        percent, per = ratio(line["percent_off"])
        return top * (100 * per - percent), bottom * 100 * per


@fault(
    "unit-price-rounded",
    "the price of one unit is rounded to a cent before it is multiplied",
    "Multiply by the quantity before anything is rounded.",
)
class UnitPriceRounded(InvoiceTotals):
    def amount(self, line: Case) -> Ratio:
        each = self.round([], "", *super().amount(line | {"quantity": "1", "amount_off": 0}))
        units, per = ratio(line["quantity"])
        return less((each * units, per), line["amount_off"])


@fault("line-in-doubles", "a line's amount is worked out in floating point", USE_INTEGERS)
class LineInDoubles(InvoiceTotals):
    def amount(self, line: Case) -> Ratio:
        full = float(line["quantity"]) * float(line["price"])
        amount: float = full * (1 - float(line["percent_off"]) / 100) - line["amount_off"]
        # Amounts are kept over a power of ten, and every double has such a form.
        top, bottom = amount.as_integer_ratio()
        digits = bottom.bit_length() - 1
        return top * 5**digits, 10**digits


@fault("tax-in-doubles", "tax is worked out in floating point", USE_INTEGERS)
class TaxInDoubles(InvoiceTotals):
    def exact_tax(self, amount: Ratio, rate: Ratio, inclusive: bool) -> Ratio:
        cents, part = amount[0] / amount[1], rate[0] / rate[1] / 100
        return (cents - cents / (1 + part) if inclusive else cents * part).as_integer_ratio()


add_generic(FAULTS, "invoice-rounded-twice", "invoice-64-bit", "invoice-32-bit")
