"""invoice-totals: an invoice's net, tax and gross, with discounts."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, get_args

from msgspec import Meta

from .._oracle import MONEY, Case, Cents, Field, Law, Record, Step, about
from .._rounding import MODES, Ratio, added, on_one_scale, times
from .._spelling import DecimalText, ratio
from .allocation import Allocation, AllocationRules
from .base import Negatives, Percent, RoundingOracle, RoundingRules, UnsignedText

TaxPer = Literal["rate", "line", "unit", "invoice"]
RoundLines = Literal["first", "stepwise", "after-tax", "never"]
InclusiveRounds = Literal["tax", "net", "line-net"]

LINE, TAX, NET = "a line's amount", "the tax", "the net inside a price"
_ALLOCATION = Allocation(AllocationRules())


class InvoiceLine(Record, frozen=True):
    quantity: DecimalText
    price: Annotated[UnsignedText, MONEY]
    percent_off: Percent
    amount_off: Cents
    rate: Percent


class Invoice(Record, frozen=True):
    lines: Annotated[list[InvoiceLine], Meta(min_length=1)]
    discount: Cents
    inclusive: bool


class Totals(Record, frozen=True):
    net: Cents
    tax: Cents
    gross: Cents
    by_rate: list[tuple[Annotated[Cents, Meta(title="net")], Annotated[Cents, Meta(title="tax")]]]


class InvoiceRules(RoundingRules, frozen=True):
    tax_per: Annotated[TaxPer, about("where tax is rounded")] = "rate"
    round_lines: Annotated[RoundLines, about("when a line's amount is rounded")] = "first"
    inclusive_rounds: Annotated[InclusiveRounds, about("what is rounded in a taxed price")] = "tax"


class Row(NamedTuple):
    """A line, with the amount that is summed and the amount that is taxed."""

    line: Case
    summed: Ratio
    taxed: Ratio

    def less(self, cents: int) -> "Row":
        return Row(self.line, less(self.summed, cents), less(self.taxed, cents))


class InvoiceTotals(RoundingOracle[Invoice, Totals, InvoiceRules]):
    statement = (
        "A line's amount is quantity x price, less percent_off and then amount_off, rounded half "
        "up. The discount is split over the lines by their amounts, as allocation splits it. The "
        "amounts are summed for each rate, and the tax on each sum is rounded once. It is added "
        "to the sum, or found inside it if inclusive is true. by_rate lists [net, tax] for each "
        "rate, lowest first."
    )
    example = {
        "lines": [
            {"quantity": "3", "price": "499", "percent_off": "10", "amount_off": 0, "rate": "19"},
            {"quantity": "1.5", "price": "333", "percent_off": "0", "amount_off": 0, "rate": "7"},
        ],
        "discount": 100,
        "inclusive": False,
    }
    fields = {
        "net": Field("cent", "sales are overstated", "sales are understated"),
        "tax": Field("cent", "too much tax is charged", "too little tax is charged"),
        "gross": Field("cent", "the customer is overcharged", "the seller is underpaid"),
        "by_rate": Field("cent", "the tax return is overstated", "the tax return is understated"),
    }
    alternatives = {"rounding": MODES, "negatives": get_args(Negatives)}  # These are tried last.

    def work(self, case: Case) -> dict[str, Any]:
        rows, inclusive = [self.row(line) for line in case["lines"]], case["inclusive"]
        if case["discount"]:
            rows = self.discounted(rows, case["discount"])
        if inclusive and self.rules.inclusive_rounds == "line-net":
            rows, inclusive = [self.without_tax(row) for row in rows], False

        by_rate, groups = [], self.groups(rows)
        for group in groups:
            amount, tax = self.total(group), self.tax_of(group, inclusive)
            by_rate.append([amount - tax if inclusive else amount, tax])

        if self.rules.tax_per == "invoice":
            tax = self.tax_on(list(map(_taxable, groups)), inclusive)
        else:
            tax = sum([rate_tax for _, rate_tax in by_rate])
        net = self.total(rows) - (tax if inclusive else 0)
        return {"net": net, "tax": tax, "gross": net + tax, "by_rate": by_rate}

    def row(self, line: Case) -> Row:
        """Work out a line's amount, rounded as `round_lines` says."""
        if self.rules.round_lines == "stepwise":
            full = self.round(LINE, *full_price(line))
            percent, per = ratio(line["percent_off"])
            off = self.round("a line's percentage off", full * percent, 100 * per)
            amount = full - off - line["amount_off"], 1
            return Row(line, amount, amount)
        exact = self.amount(line)
        if self.rules.round_lines == "never":
            return Row(line, exact, exact)
        rounded = self.round(LINE, *exact), 1
        return Row(line, rounded, exact if self.rules.round_lines == "after-tax" else rounded)

    def amount(self, line: Case) -> Ratio:
        return less(after_percent(line), line["amount_off"])

    def discounted(self, rows: list[Row], discount: int) -> list[Row]:
        parts = self.parts(discount, _weights(rows))
        return [row.less(part) for row, part in zip(rows, parts, strict=True)]

    def parts(self, discount: int, weights: list[int]) -> list[int]:
        return _ALLOCATION.solve({"total": discount, "weights": weights})[0]

    def without_tax(self, row: Row) -> Row:
        net = self.round(NET, *_net_inside(row.taxed, ratio(row.line["rate"]))), 1
        return Row(row.line, net, net)

    def groups(self, rows: list[Row]) -> list[list[Row]]:
        """Group the rows by rate, lowest first."""
        groups: dict[int, list[Row]] = {}
        rates = on_one_scale([ratio(row.line["rate"]) for row in rows])
        for rate, row in zip(rates, rows, strict=True):
            groups.setdefault(rate, []).append(row)
        return [groups[rate] for rate in sorted(groups)]

    def total(self, rows: list[Row]) -> int:
        if self.rules.round_lines == "never":
            return self.round("a sum of lines", *added([row.summed for row in rows]))
        return sum([row.summed[0] for row in rows])

    def tax_of(self, group: list[Row], inclusive: bool) -> int:
        """Return the tax of one rate's rows."""
        if self.rules.tax_per == "line":
            return sum([self.tax_on([_taxable([row])], inclusive) for row in group])
        if self.rules.tax_per == "unit":
            return sum([self.tax_by_unit(row, inclusive) for row in group])
        return self.tax_on([_taxable(group)], inclusive)

    def tax_by_unit(self, row: Row, inclusive: bool) -> int:
        (units, per), (top, bottom) = ratio(row.line["quantity"]), row.taxed
        if units == 0:
            return 0
        one_unit = (top if units > 0 else -top) * per, bottom * abs(units)
        tax = self.tax_on([(one_unit, ratio(row.line["rate"]))], inclusive)
        return self.round("a unit's tax x quantity", tax * units, per)

    def tax_on(self, taxables: list[tuple[Ratio, Ratio]], inclusive: bool) -> int:
        """Return the tax on some amounts, each with its rate, rounded once."""
        if inclusive and self.rules.inclusive_rounds == "net":
            gross = self.round("an amount with tax", *added([a for a, _ in taxables]))
            return gross - self.round(NET, *added([_net_inside(*t) for t in taxables]))
        return self.round(TAX, *added([self.exact_tax(*t, inclusive) for t in taxables]))

    def exact_tax(self, amount: Ratio, rate: Ratio, inclusive: bool) -> Ratio:
        (top, bottom), (percent, per) = amount, rate
        return top * percent, bottom * (100 * per + percent if inclusive else 100 * per)

    def problems(self, case: Case) -> Iterator[str]:
        discount, whole_cents = case["discount"], 0
        for index, line in enumerate(case["lines"]):
            percent, per = ratio(line["percent_off"])
            if percent > 100 * per:
                yield f"lines[{index}].percent_off: expected at most 100"
            if not (discount or line["amount_off"]):
                continue
            (top, bottom), off = after_percent(line), line["amount_off"]
            if not min(0, top) <= off * bottom <= max(0, top):
                yield f"lines[{index}].amount_off: expected between 0 and what it is taken from"
            if discount * ratio(line["quantity"])[0] < 0:
                yield f"discount: lines[{index}] has the opposite sign"
            whole_cents += abs(top) // bottom - abs(off)
        if abs(discount) > whole_cents:
            yield f"discount: it is more than the lines' {whole_cents} whole cents"

    def explain(self, case: Case) -> Iterator[Step]:
        if case["discount"]:
            weights = _weights([self.row(line) for line in case["lines"]])
            parts = self.parts(case["discount"], weights)
            yield Step("", f"the discount is split over the lines' amounts as {parts}")
        yield from super().explain(case)

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        net, tax, gross, by_rate = (answer[field] for field in self.fields)
        rates = rates_in(case["lines"])
        yield Law("gross is net plus tax", ("net", "tax", "gross"), gross == net + tax)
        yield Law("each rate has one row", ("by_rate",), len(by_rate) == len(rates))
        if 0 in rates and len(by_rate) == len(rates):
            yield Law("a rate of zero has no tax", ("by_rate",), by_rate[0][1:] == [0])
        if rates == {0}:
            yield Law("an invoice at a rate of zero has no tax", ("tax",), tax == 0)


def rates_in(lines: list[Case]) -> set[int]:
    """Return the different rates, on one scale."""
    return set(on_one_scale([ratio(line["rate"]) for line in lines]))


def full_price(line: Case) -> Ratio:
    return times(ratio(line["quantity"]), ratio(line["price"]))


def after_percent(line: Case) -> Ratio:
    (top, bottom), (percent, per) = full_price(line), ratio(line["percent_off"])
    return top * (100 * per - percent), bottom * 100 * per


def less(amount: Ratio, cents: int) -> Ratio:
    return amount[0] - cents * amount[1], amount[1]


def _weights(rows: list[Row]) -> list[int]:
    return [abs(top) for top in on_one_scale([row.summed for row in rows])]


def _taxable(rows: list[Row]) -> tuple[Ratio, Ratio]:
    """Return what some rows of one rate are taxed on, and that rate."""
    return added([row.taxed for row in rows]), ratio(rows[0].line["rate"])


def _net_inside(amount: Ratio, rate: Ratio) -> Ratio:
    (top, bottom), (percent, per) = amount, rate
    return top * 100 * per, bottom * (100 * per + percent)
