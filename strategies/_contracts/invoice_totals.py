"""Cases for invoice-totals."""

from typing import Annotated, Literal, get_args

from lastcent.oracles._contracts import invoice_totals as invoices
from lastcent.oracles._internal import Case, Draw, Positive, about, added, fixed, kinds, ratio

from .._built_in_cases import Bounds, Facts, RoundingCases, TieLimits
from .._generator import Generator, Places, PositiveCount, SomeOf
from .._shaping import Often, within

Prices = Literal["exclusive", "inclusive"]
Discount = Literal["percent", "amount", "order"]
Signs = Literal["mixed", "same", "positive"]

_TAX_RATES = ("10", "20", "0", "5", "19", "7", "21", "25", "15", "5.5", "7.7", "8.25", "8.875")


class InvoiceLimits(TieLimits, frozen=True):
    max_amount: Annotated[Positive, about("the most for any price, and for all lines")] = 10**12
    max_lines: Annotated[PositiveCount, about("the most lines")] = 100
    max_rates: Annotated[Positive | None, about("the most rates on one invoice")] = None
    max_quantity: Annotated[Positive, about("the largest quantity, of either sign")] = 10**6
    zero_quantities: Annotated[bool, about("a quantity may be zero")] = True
    quantity_places: Annotated[Places, about("the most decimals in a quantity")] = 4
    price_places: Annotated[Places, about("the most decimals of a cent in a price")] = 4
    rate_places: Annotated[Places, about("the most decimals in a rate")] = 4
    prices: Annotated[SomeOf[Prices], about("prices without tax, or with it")] = get_args(Prices)
    discounts: Annotated[tuple[Discount, ...], about("the discounts tried")] = get_args(Discount)
    signs: Annotated[Signs, about("whether an invoice has charges, credits or both")] = "mixed"


class InvoiceCases(RoundingCases[invoices.InvoiceTotals, InvoiceLimits]):
    turns = {"drawn": 22, "tied_tax": 14, "tied_line": 3, "long": 1}
    roundings = (invoices.LINE, invoices.TAX, invoices.NET)
    tiny = Generator.tiny  # None: an input has too many fields for every tiny one to be tried.

    def facts(self, case: Case, working: object) -> Facts:
        lines, discount = case["lines"], case["discount"]
        first, last, spellings = lines[0], lines[-1], len({line["rate"] for line in lines})
        rates = invoices.rates_in(lines) if spellings > 1 else {0}
        yield "several lines on one rate", spellings < len(lines)
        yield "one rate written in two ways", len(rates) < spellings
        yield "an order discount over several rates", discount and spellings > 1
        yield "a credit with a discount", discount < 0
        yield "a charge and then a credit", last["quantity"][0] == "-" != first["quantity"][0]
        yield "prices that include tax", case["inclusive"]
        yield "both discounts on one line", first["amount_off"] and ratio(first["percent_off"])[0]

    def situations(self) -> list[str]:
        rules = self.oracle.rules
        unmade: tuple[str, ...] = (invoices.LINE,) if rules.round_lines == "never" else ()
        unmade += (invoices.NET,) if rules.inclusive_rounds == "tax" else ()
        return [name for name in super().situations() if not name.startswith(unmade)]

    def bounds(self) -> Bounds:
        limits, most = self.limits, self.limits.max_quantity
        least, signs = (0, "signs") if limits.signs == "positive" else (-most, "")
        quantity = kinds.NumberText(least, most, limits.quantity_places)
        quantity = quantity.limited_by("max_quantity", signs, "quantity_places")
        price = kinds.NumberText(0, limits.max_amount, limits.price_places)
        price = price.limited_by("max_amount", finest="price_places")
        percent = kinds.NumberText(0, 100 * ("percent" in limits.discounts), 2)
        percent = percent.limited_by("discounts", finest="the two decimals of a percentage")
        inclusive = [kind == "inclusive" for kind in get_args(Prices) if kind in limits.prices]

        def taken_off(discount: Discount, percent: int) -> kinds.Kind:
            if discount not in limits.discounts:
                return kinds.Choice(0).limited_by("discounts")
            amount = kinds.Money(0 if signs else -limits.max_amount, limits.max_amount)
            return Often(amount.limited_by("max_amount", signs), percent, 0)

        return {
            "quantity": Often(quantity, 55, *"1111223357", "10", "12", "0.5", "1.5", "2.5", "0.25"),
            "price": Often(price, 10, "100", "999", "1999", "1000", "2500", "4995", "1", "50"),
            "percent_off": Often(percent, 70, *"0" * 14, "10", "15", "25", "50", "12.5", "100"),
            "amount_off": taken_off("amount", 70),
            "rate": tax_rates(limits.rate_places, 65),
            "discount": taken_off("order", 62),
            "inclusive": kinds.Choice(*inclusive).limited_by("prices"),
        }

    def tied_line(self, draw: Draw) -> Case:
        """Build an invoice of one line, whose amount is on a rounding boundary."""
        case = self.drawn(draw)
        line = case["lines"][0] | {"price": "1", "amount_off": 0}
        if draw.chance(70):
            places = min(self.limits.quantity_places, draw.integer(1, 3))
            line["quantity"] = fixed(draw.integer(1, 10**places), places)
        price = self.on_boundary(draw, invoices.after_percent(line), self.limits.max_amount)
        return self.repair({**case, "lines": [line | {"price": str(price or 1)}], "discount": 0})

    def tied_tax(self, draw: Draw) -> Case:
        """Build a few plain lines on one rate, whose tax is on a rounding boundary."""
        limits, inclusive = self.limits, draw.choice(self.limits.prices) == "inclusive"
        for _ in range(20):
            places = min(limits.rate_places, draw.choice((0, 0, 1, 1, 2, 2, 3)))
            rate = draw.integer(1, draw.choice((30, 30, 100)) * 10**places)
            rate -= rate % 5 * draw.chance(50)
            step = self.oracle.exact_tax((1, 1), (rate, 10**places), inclusive)
            if total := self.on_boundary(draw, step, limits.max_amount):
                break
        total = total or min(100, limits.max_amount)
        quantity = "-1" if limits.signs != "positive" and draw.chance(20) else "1"
        line = {"quantity": quantity, "percent_off": "0", "amount_off": 0}
        line["rate"] = fixed(rate, places)
        prices = draw.split(total, min(limits.max_lines, draw.choice((1, 1, 2, 2, 3))))
        lines, discount = [line | {"price": str(price)} for price in prices], 0
        if "order" in limits.discounts and lines[1:] and draw.chance(35):
            # A simple part of the total gives its shares equal remainders. Other rates show them.
            parts = draw.choice((2, 3, 3, 3, 6, 7))
            discount = (total + parts - 1) // parts
            lines[0] |= {"price": str(prices[0] + discount * parts - total), "rate": "0"}
        return self.repair({"lines": lines, "discount": discount, "inclusive": inclusive})

    def broken_limits(self, case: Case, working: object) -> Facts:
        limits, lines, (total, per) = self.limits, case["lines"], _unsigned_total(case["lines"])
        units = [ratio(line["quantity"])[0] for line in lines]
        yield "max_amount", total > limits.max_amount * per
        yield "max_rates", limits.max_rates and len(invoices.rates_in(lines)) > limits.max_rates
        yield "zero_quantities", not limits.zero_quantities and 0 in units
        yield "signs", limits.signs == "same" and min(units) < 0 < max(units)

    def repair(self, case: Case) -> Case:
        limits, lines, discount = self.limits, [{**row} for row in case["lines"]], case["discount"]
        if not lines:
            return case
        for line in () if limits.zero_quantities else lines:
            line["quantity"] = line["quantity"] if ratio(line["quantity"])[0] else "1"
        sold = [line for line in lines if ratio(line["quantity"])[0]]
        sign = "-" if sold and sold[0]["quantity"].startswith("-") else ""
        for line in sold if discount or limits.signs == "same" else ():
            line["quantity"] = sign + line["quantity"].lstrip("-")
        if (most := limits.max_rates) and len(invoices.rates_in(lines)) > most:
            lines = [line | {"rate": lines[n % most]["rate"]} for n, line in enumerate(lines)]
        total, per = _unsigned_total(lines)
        for line in lines:
            if total > limits.max_amount * per:
                # Half as much again keeps large totals from all sitting at the limit.
                times = total // (limits.max_amount * per) * (2 + total % 2) // 2 + 1
                places = len(line["price"].partition(".")[2])
                line["price"] = fixed(ratio(line["price"])[0] // times, places)
            if line["amount_off"]:
                top, bottom = invoices.after_percent(line)
                off = within(abs(line["amount_off"]), abs(top) // bottom)
                line["amount_off"] = -off if top < 0 else off
        if discount:
            amounts = map(self.oracle.amount, lines)
            discount = within(abs(discount), sum([abs(top) // bottom for top, bottom in amounts]))
        return {**case, "lines": lines, "discount": -discount if sign else discount}


def tax_rates(places: int, percent: int, is_taxed: bool = True) -> kinds.Kind:
    """Return the kind of a tax rate, which is a real one in that percentage of the cases."""
    rate = kinds.NumberText(0, 100 * is_taxed, places)
    rate = rate.limited_by("rates up to 100" if is_taxed else "taxes", finest="rate_places")
    return Often(rate, percent, *_TAX_RATES)


def _unsigned_total(lines: list[Case]) -> tuple[int, int]:
    return added([(abs(top), bottom) for top, bottom in map(invoices.full_price, lines)])
