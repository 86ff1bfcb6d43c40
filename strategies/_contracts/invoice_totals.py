"""Cases for invoice-totals."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from lastcent.oracles import Choice, Money
from lastcent.oracles._contracts import invoice_totals as labels
from lastcent.oracles._contracts.invoice_totals import InvoiceTotals, after_percent, full_price
from lastcent.oracles._contracts.ratios import added, on_one_scale
from lastcent.oracles._internal import Case, Positive, Rounding, about, kinds, ratio, written

from .._built_in_cases import Bounds, Facts
from .._draw import Draw
from .._generator import Family, PositiveCount, SomeOf
from .._numbers import split
from .._rounding_cases import RoundingCases, TieLimits
from .._sources.shaping import Often, within

Places = Annotated[int, Meta(ge=0, le=15)]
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


class InvoiceCases(RoundingCases[InvoiceTotals, InvoiceLimits]):
    roundings = (labels.LINE, labels.TAX, labels.NET)
    lists_tiny_cases = False

    def facts(self, case: Case, working: list[Rounding]) -> Facts:
        lines, discount = case["lines"], case["discount"]
        first, spellings = lines[0], len({line["rate"] for line in lines})
        return {
            "several lines on one rate": spellings < len(lines),
            "one rate written in two ways": spellings > 1 and len(_rates(lines)) < spellings,
            "an order discount over several rates": discount and spellings > 1,
            "a credit with a discount": discount < 0,
            "a charge and then a credit": lines[-1]["quantity"][0] == "-" != first["quantity"][0],
            "prices that include tax": case["inclusive"],
            "both discounts on one line": first["amount_off"] and ratio(first["percent_off"])[0],
        }

    def situations(self) -> list[str]:
        rules = self.oracle.rules
        unmade: tuple[str, ...] = (labels.LINE,) if rules.round_lines == "never" else ()
        unmade += (labels.NET,) if rules.inclusive_rounds == "tax" else ()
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
                return Choice(0).limited_by("discounts")
            amount = Money(0 if signs else -limits.max_amount, limits.max_amount)
            return Often(amount.limited_by("max_amount", signs), percent, 0)

        return {
            "quantity": Often(quantity, 55, *"1111223357", "10", "12", "0.5", "1.5", "2.5", "0.25"),
            "price": Often(price, 10, "100", "999", "1999", "1000", "2500", "4995", "1", "50"),
            "percent_off": Often(percent, 70, *"0" * 14, "10", "15", "25", "50", "12.5", "100"),
            "amount_off": taken_off("amount", 70),
            "rate": tax_rates(limits.rate_places, 65),
            "discount": taken_off("order", 62),
            "inclusive": Choice(*inclusive).limited_by("prices"),
        }

    def families(self) -> dict[Family, int]:
        return {self.drawn: 22, self.tied_line: 6, self.tied_tax: 10, self.long: 1}

    def long(self, draw: Draw) -> Case:
        case = super().long(draw)
        if draw.chance(65):
            return case
        # Many rates, where everyday invoices have a few.
        places = self.limits.rate_places
        lines = [line | {"rate": _everyday(draw, 30, places)} for line in case["lines"]]
        return self.repair({**case, "lines": lines})

    def tied_line(self, draw: Draw) -> Case:
        """Build an invoice of one line, whose amount is on a rounding boundary."""
        limits, line = self.limits, self.plain_line(draw)
        if draw.chance(60):
            line["quantity"] = _everyday(draw, min(20, limits.max_quantity), limits.quantity_places)
        if "percent" in limits.discounts and draw.chance(60):
            line["percent_off"] = _everyday(draw, 100, 2)
        places = min(limits.price_places, draw.choice((0, 0, 0, 1, 2)))
        step = after_percent(line | {"price": written(1, places)})
        price = self.on_boundary(draw, step, limits.max_amount)
        return self.invoice(draw, [line | {"price": written(price or 1, places)}])

    def tied_tax(self, draw: Draw) -> Case:
        """Build an invoice of a few lines on one rate, whose tax is on a rounding boundary."""
        limits, line = self.limits, self.plain_line(draw)
        inclusive, total = draw.choice(limits.prices) == "inclusive", None
        for _ in range(20):
            step = self.oracle.exact_tax((1, 1), ratio(line["rate"]), inclusive)
            if total := self.on_boundary(draw, step, limits.max_amount):
                break
            line["rate"] = _everyday(draw, draw.choice((30, 100)), limits.rate_places)
        count = min(limits.max_lines, draw.choice((1, 1, 1, 2, 3)))
        prices = split(draw, total or min(100, limits.max_amount), count)
        lines = [line | {"price": str(price)} for price in prices]
        return self.invoice(draw, lines) | {"inclusive": inclusive}

    def plain_line(self, draw: Draw) -> Case:
        rate = _everyday(draw, draw.choice((30, 30, 100)), self.limits.rate_places)
        return {"quantity": "1", "price": "1", "percent_off": "0", "amount_off": 0, "rate": rate}

    def invoice(self, draw: Draw, lines: list[Case]) -> Case:
        if self.limits.signs != "positive" and draw.chance(20):
            lines = [_signed(line, True) for line in lines]
        inclusive = draw.choice(self.limits.prices) == "inclusive"
        return self.repair({"lines": lines, "discount": 0, "inclusive": inclusive})

    def joint_breach(self, case: Case, working: list[Rounding]) -> str | None:
        limits, lines = self.limits, case["lines"]
        total, per = _unsigned_total(lines)
        if total > limits.max_amount * per:
            return "max_amount"
        if limits.max_rates and len(_rates(lines)) > limits.max_rates:
            return "max_rates"
        if not limits.zero_quantities and 0 in _column(lines, "quantity"):
            return "zero_quantities"
        if limits.signs == "same" and min(units := _column(lines, "quantity")) < 0 < max(units):
            return "signs"
        return super().joint_breach(case, working)

    def repair(self, case: Case) -> Case:
        limits, lines, discount = self.limits, case["lines"], case["discount"]
        if not lines:
            return case
        if not limits.zero_quantities:
            lines = [
                line if ratio(line["quantity"])[0] else line | {"quantity": "1"} for line in lines
            ]
        sign = next((line["quantity"] for line in lines if ratio(line["quantity"])[0]), "")
        is_credit = sign.startswith("-")
        if discount or limits.signs == "same":
            lines = [_signed(line, is_credit) for line in lines]
        if limits.max_rates:
            lines = _on_few_rates(lines, limits.max_rates)
        total, per = _unsigned_total(lines)
        if total > limits.max_amount * per:
            # Half as much again keeps large totals from all sitting at the limit.
            times = total // (limits.max_amount * per) * (2 + total % 2) // 2 + 1
            lines = [line | {"price": _divided(line["price"], times)} for line in lines]
        lines = [_off_within(line) if line["amount_off"] else line for line in lines]
        if discount:
            amounts = map(self.oracle.amount, lines)
            discount = within(abs(discount), sum([abs(top) // bottom for top, bottom in amounts]))
        return {**case, "lines": lines, "discount": -discount if is_credit else discount}


def tax_rates(places: int, percent: int, is_taxed: bool = True) -> kinds.Kind:
    """Return the kind of a tax rate, which is a real one in that percentage of the cases."""
    rate = kinds.NumberText(0, 100 * is_taxed, places)
    rate = rate.limited_by("rates up to 100" if is_taxed else "taxes", finest="rate_places")
    return Often(rate, percent, *_TAX_RATES)


def _column(lines: list[Case], field: str) -> list[int]:
    return on_one_scale([ratio(line[field]) for line in lines])


def _rates(lines: list[Case]) -> set[int]:
    return set(_column(lines, "rate"))


def _everyday(draw: Draw, most: int, most_places: int) -> str:
    """Draw a number above 0 with few decimals, often in fives."""
    places = min(most_places, draw.choice((0, 0, 1, 1, 2, 2, 3)))
    units = draw.integer(1, most * 10**places)
    return written(units - units % 5 * draw.chance(50) or units, places)


def _unsigned_total(lines: list[Case]) -> tuple[int, int]:
    return added([(abs(top), bottom) for top, bottom in map(full_price, lines)])


def _signed(line: Case, is_credit: bool) -> Case:
    quantity = line["quantity"]
    if quantity.startswith("-") == is_credit or not ratio(quantity)[0]:
        return line
    return line | {"quantity": f"-{quantity}" if is_credit else quantity[1:]}


def _on_few_rates(lines: list[Case], most: int) -> list[Case]:
    numbers = _column(lines, "rate")
    kept = dict(list(dict(zip(numbers, lines, strict=True)).items())[:most])
    others = list(kept.values())
    return [
        line if number in kept else line | {"rate": others[index % len(others)]["rate"]}
        for index, (number, line) in enumerate(zip(numbers, lines, strict=True))
    ]


def _divided(text: str, times: int) -> str:
    return written(ratio(text)[0] // times, len(text.partition(".")[2]))


def _off_within(line: Case) -> Case:
    top, bottom = after_percent(line)
    off = within(abs(line["amount_off"]), abs(top) // bottom)
    return line | {"amount_off": -off if top < 0 else off}
