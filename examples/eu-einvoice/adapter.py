"""eu-einvoice works out every figure. The adapter only fills in an invoice and reads it back."""

from decimal import Decimal
from typing import Any

from eu_einvoice.model import prepare

HEAD = {
    "number": "1",
    "issue_date": "2024-01-01",
    "due_date": "2024-01-31",
    "seller": {"name": "Seller", "vat_id": "DE123456789", "address": {"country": "DE"}},
    "buyer": {"name": "Buyer", "address": {"country": "DE"}},
}


def euros(cents: str | int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def vat(line: dict[str, Any]) -> dict[str, str]:
    return {"vat_category": "S" if Decimal(line["rate"]) else "Z", "vat_rate": line["rate"]}


def item(line: dict[str, Any]) -> dict[str, Any]:
    return vat(line) | {
        "name": "Item",
        "quantity": line["quantity"],
        "price": euros(line["price"]),
        "allowances": [
            {"reason": "Discount", "percent": line["percent_off"]},
            {"reason": "Discount", "amount": euros(line["amount_off"])},
        ],
    }


def invoice_totals(x: dict[str, Any]) -> dict[str, Any]:
    # An allowance on the whole invoice must name one rate.
    discount = vat(x["lines"][0]) | {"reason": "Discount", "amount": euros(x["discount"])}
    invoice, issues = prepare(HEAD | {"lines": [*map(item, x["lines"])], "allowances": [discount]})
    if issues.errors:
        raise ValueError(issues.errors)
    totals = invoice["totals"]
    by_rate = sorted(invoice["vat_breakdown"], key=lambda row: row["rate"])
    return {
        "net": totals["tax_exclusive"].scaleb(2),
        "tax": totals["tax_total"].scaleb(2),
        "gross": totals["tax_inclusive"].scaleb(2),
        "by_rate": [[row["taxable"].scaleb(2), row["tax"].scaleb(2)] for row in by_rate],
    }
