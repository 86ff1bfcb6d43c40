"""en16931 works out every figure. The adapter only fills in an invoice and reads it back."""

from decimal import Decimal
from typing import Any

from en16931 import Invoice, InvoiceLine


def cents(money: Any) -> Decimal:
    return money.amount.scaleb(2)


def item(line: dict[str, Any]) -> InvoiceLine:
    # en16931 reads a rate of up to 1 as a fraction, so 0.5 would mean 50%.
    rate = float(Decimal(line["rate"]) / 100)
    return InvoiceLine(
        quantity=line["quantity"],
        price=Decimal(line["price"]).scaleb(-2),
        tax_percent=rate,
        tax_category="S" if rate else "Z",
    )


def invoice_totals(x: dict[str, Any]) -> dict[str, Any]:
    invoice = Invoice()
    invoice.add_lines_from(map(item, x["lines"]))
    if x["discount"]:
        invoice.discount_amount = Decimal(x["discount"]).scaleb(-2)
    return {
        "net": cents(invoice.tax_exclusive_amount),
        "tax": cents(invoice.tax_amount()),
        "gross": cents(invoice.tax_inclusive_amount),
        "by_rate": [
            [cents(invoice.taxable_base(tax)), cents(invoice.tax_amount(tax))]
            for tax in sorted(invoice.unique_taxes, key=lambda tax: tax.percent)
        ],
    }
