"""prices rounds each line, adds its tax or takes it out, and sums the lines.

The adapter writes a line's formula with prices' Money type, and groups the lines by rate.
"""

from collections import defaultdict
from decimal import Decimal
from typing import Any

import prices


def euros(cents: str | int) -> prices.Money:
    return prices.Money(Decimal(cents).scaleb(-2), "EUR")


def cents(money: prices.Money) -> Decimal:
    return money.amount.scaleb(2)


def invoice_totals(x: dict[str, Any]) -> dict[str, Any]:
    lines = defaultdict(list)
    for line in x["lines"]:
        rate, kept = Decimal(line["rate"]) / 100, 1 - Decimal(line["percent_off"]) / 100
        amount = euros(line["price"]) * Decimal(line["quantity"]) * kept - euros(line["amount_off"])
        lines[rate].append(prices.flat_tax(amount.quantize(), rate, keep_gross=x["inclusive"]))
    by_rate = [prices.sum(lines[rate]) for rate in sorted(lines)]
    total = prices.sum(by_rate)
    return {
        "net": cents(total.net),
        "tax": cents(total.tax),
        "gross": cents(total.gross),
        "by_rate": [[cents(part.net), cents(part.tax)] for part in by_rate],
    }
