"""Cases for invoice-totals."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

from lastcent.oracles._contracts.invoice_totals import (
    LINE,
    NET,
    TAX,
    InvoiceTotals,
    after_percent,
    full_price,
)
from lastcent.oracles._internal import (
    Case,
    Choice,
    ListOf,
    Money,
    NumberText,
    Positive,
    Rounding,
    about,
    added,
    on_one_scale,
    ratio,
    written,
)

from .._draw import Draw
from .._generator import Family, PositiveCount, SomeOf
from .._numbers import split
from .._rounding_cases import RoundingCases, TieLimits
from .._sources.shaping import Often, within

Places = Annotated[int, Meta(ge=0, le=15)]
Prices = Literal["exclusive", "inclusive"]
Discount = Literal["percent", "amount", "order"]
Signs = Literal["mixed", "same", "positive"]

TAX_RATES = ("10", "20", "0", "5", "19", "7", "21", "25", "15", "5.5", "7.7", "8.25", "8.875")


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


def _column(case: Case, field: str) -> list[int]:
    return on_one_scale([ratio(line[field]) for line in case["lines"]])


def _spellings(case: Case) -> set[str]:
    return {line["rate"] for line in case["lines"]}


class InvoiceCases(RoundingCases[InvoiceTotals, InvoiceLimits]):
    limits_type = InvoiceLimits
    roundings = (LINE, TAX, NET)
    facts = {
        "several lines on one rate": lambda case: len(_spellings(case)) < len(case["lines"]),
        "one rate written in two ways": lambda case: (
            len(rates := _spellings(case)) > 1 and len(set(_column(case, "rate"))) < len(rates)
        ),
        "an order discount over several rates": lambda case: (
            case["discount"] and len(_spellings(case)) > 1
        ),
        "a credit with a discount": lambda case: case["discount"] < 0,
        "a charge and then a credit": lambda case: (
            case["lines"][-1]["quantity"][0] == "-" != case["lines"][0]["quantity"][0]
        ),
        "prices that include tax": lambda case: case["inclusive"],
        "both discounts on one line": lambda case: (
            case["lines"][0]["amount_off"] and ratio(case["lines"][0]["percent_off"])[0]
        ),
    }

    def situations(self) -> list[str]:
        rules = self.oracle.rules
        unmade = (LINE,) * (rules.round_lines == "never") + (NET,) * (
            rules.inclusive_rounds == "tax"
        )
        return [name for name in super().situations() if not name.startswith(unmade)]

    def kinds(self) -> dict[str, Any]:
        limits, most = self.limits, self.limits.max_amount
        signed, signs = limits.signs != "positive", "signs" * (limits.signs == "positive")

        def taken_off(discount: Discount, percent: int) -> Any:
            if discount not in limits.discounts:
                return Choice(0).limited_by("discounts")
            return Often(Money(-most * signed, most).limited_by("max_amount", signs), percent, 0)

        quantity = NumberText(
            -limits.max_quantity * signed, limits.max_quantity, limits.quantity_places
        )
        quantity = quantity.limited_by("max_quantity", signs, "quantity_places")
        price = NumberText(0, most, limits.price_places).limited_by(
            "max_amount", "", "price_places"
        )
        percent = NumberText(0, 100 * ("percent" in limits.discounts), 2)
        percent = percent.limited_by("discounts", "", "the two decimals of a percentage")
        rate = NumberText(0, 100, limits.rate_places).limited_by(
            "rates up to 100", "", "rate_places"
        )
        line = {
            "quantity": Often(quantity, 55, *"1111223357", "10", "12", "0.5", "1.5", "2.5", "0.25"),
            "price": Often(price, 10, "100", "999", "1999", "1000", "2500", "4995", "1", "50"),
            "percent_off": Often(percent, 70, *"0" * 14, "10", "15", "25", "50", "12.5", "100"),
            "amount_off": taken_off("amount", 70),
            "rate": Often(rate, 65, *TAX_RATES),
        }
        inclusive = (
            prices == "inclusive" for prices in get_args(Prices) if prices in limits.prices
        )
        return {
            "lines": ListOf(line, 1, limits.max_lines).limited_by("max_lines"),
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
        """One line whose amount is on a rounding boundary."""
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
        """A line, or a few on one rate, whose tax is on a rounding boundary."""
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
        limits, (total, per) = self.limits, _unsigned_total(case["lines"])
        if total > limits.max_amount * per:
            return "max_amount"
        if limits.max_rates and len(set(_column(case, "rate"))) > limits.max_rates:
            return "max_rates"
        if not limits.zero_quantities and 0 in _column(case, "quantity"):
            return "zero_quantities"
        if limits.signs == "same" and min(units := _column(case, "quantity")) < 0 < max(units):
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

    def tiny(self) -> list[Case]:
        # A line has too many fields for every tiny one to be tried. Tiny ones are drawn instead.
        return []


def _everyday(draw: Draw, most: int, most_places: int) -> str:
    """A number above 0 with few decimals, often in fives."""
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
    numbers = _column({"lines": lines}, "rate")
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
