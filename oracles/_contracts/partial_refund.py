"""partial-refund: the net and tax given back as units are returned."""

from collections.abc import Iterator
from operator import add, sub
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from .._oracle import Case, Cents, Field, InvalidInput, Law, Natural, Positive, Record, Step, about
from .._rounding import Mode
from .base import NaturalCents, Percent, RoundingOracle

Method = Literal[
    "cumulative", "remaining", "running", "per-return", "per-unit", "first", "last", "any"
]
Prorate = Literal["net", "gross", "discount"]
LineNumber = Annotated[Natural, Meta(title="line")]

SHARE, TAX = "a share of the price", "a share of the tax"


class SoldLine(Record, frozen=True):
    quantity: Positive
    price: NaturalCents
    discount: NaturalCents
    tax: NaturalCents
    rate: Percent


class Returns(Record, frozen=True):
    lines: list[SoldLine]
    returns: list[tuple[LineNumber, Annotated[Natural, Meta(title="units")]]]


class Refunds(Record, frozen=True):
    net: list[Cents]
    tax: list[Cents]
    gross: list[Cents]


class ReturnRules(Record, frozen=True):
    method: Annotated[Method, about("how a figure is shared over the returns")] = "cumulative"
    prorate: Annotated[Prorate, about("the figure that is shared, besides tax")] = "net"
    rounding: Annotated[Mode, about("how shares are rounded")] = "half-up"


class Return(NamedTuple):
    """The units that a line has, that were back already, and that this return takes."""

    quantity: int
    back: int
    units: int


class PartialRefund(RoundingOracle[Returns, Refunds, ReturnRules]):
    statement = (
        "A line was paid as a net of quantity x price - discount, and tax on top. Returns are "
        "[line, units], in order, and units past what is left of the line are ignored. With k of "
        "its n units back, the customer has had net x k/n in all, rounded half up, and likewise "
        "of the tax. Each return gets the rise in those two figures. rate decides nothing."
    )
    example = {
        "lines": [{"quantity": 3, "price": 999, "discount": 100, "tax": 579, "rate": "20"}],
        "returns": [[0, 1], [0, 1], [0, 1]],
    }
    fields = {
        "net": Field("cent", "the seller gives back too much", "the customer gets too little"),
        "tax": Field("cent", "too much tax is reclaimed", "too little tax is given back"),
        "gross": Field("cent", "the seller gives back too much", "the customer gets too little"),
    }

    def __init__(self, rules: ReturnRules) -> None:
        super().__init__(rules)
        # A discount that is given back unevenly could exceed the price of the units returned.
        if rules.prorate == "discount" and rules.method in ("per-return", "per-unit"):
            raise InvalidInput(f"prorate: discount does not go with method={rules.method}")

    def work(self, case: Case) -> dict[str, list[int]]:
        nets, taxes, grosses = [], [], []
        so_far = [(0, 0, 0)] * len(case["lines"])
        for index, asked in case["returns"]:
            line, (back, given, tax_given) = case["lines"][index], so_far[index]
            units = self.taken(asked, line["quantity"] - back)
            this = Return(line["quantity"], back, units)
            part = self.part(SHARE, self.figure(line), given, this)
            tax = self.tax(line, tax_given, this)
            so_far[index] = back + units, given + part, tax_given + tax
            nets.append(self.net(line, units, part, tax))
            taxes.append(tax)
            grosses.append(nets[-1] + tax)
        return {"net": nets, "tax": taxes, "gross": grosses}

    def taken(self, asked: int, left: int) -> int:
        return min(asked, left)

    def figure(self, line: Case) -> int:
        """Return what is shared over the returns, besides the tax."""
        figure: int = line["discount"] if self.rules.prorate == "discount" else net_paid(line)
        return figure + line["tax"] if self.rules.prorate == "gross" else figure

    def tax(self, line: Case, given: int, this: Return) -> int:
        return self.part(TAX, line["tax"], given, this)

    def net(self, line: Case, units: int, part: int, tax: int) -> int:
        price: int = line["price"]
        if self.rules.prorate == "discount":
            return units * price - part
        return part - tax if self.rules.prorate == "gross" else part

    def part(self, label: str, total: int, given: int, this: Return) -> int:
        """Work out this return's part of `total`, of which `given` has gone back already."""
        (quantity, back, units), method, left = this, self.rules.method, total - given
        kept = quantity - back - units
        if units == 0 or total == 0:
            return 0
        if kept == 0:
            return left
        if method in ("cumulative", "any"):
            return self.share(label, total, back + units, quantity) - given
        if method == "remaining":
            return left - self.share(label, total, kept, quantity)
        if method == "running":
            return self.share(label, left, units, quantity - back)
        if method == "per-return":
            return min(left, self.share(label, total, units, quantity))
        if method == "per-unit":
            return min(left, self.share(label, total, 1, quantity) * units)
        each, odd_cents = divmod(total, quantity)
        odd_given = min(odd_cents, back + units) if method == "first" else max(0, odd_cents - kept)
        return each * (back + units) + odd_given - given

    def share(self, label: str, total: int, units: int, out_of: int) -> int:
        return self.round(label, total * units, out_of)

    def problems(self, case: Case) -> Iterator[str]:
        for index, line in enumerate(case["lines"]):
            if net_paid(line) < 0:
                yield f"lines[{index}].discount: it is more than quantity x price"
        for index, (line, _) in enumerate(case["returns"]):
            if line >= len(case["lines"]):
                yield f"returns[{index}][0]: there is no line {line}, counting from 0"

    def closest(self, case: Case, right: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        if self.rules.method != "any" or given == right:
            return right
        # A faulty variant accepts only its own answer where that breaks the laws.
        if not all(_is_fair(case, field, right[field]) for field in ("gross", "tax")):
            return right
        # A field that is not compared holds the oracle's value, so it may follow from the others.
        if len({len(values) for values in given.values()}) == 1:
            by_sum = given | {"gross": list(map(add, given["net"], given["tax"]))}
            by_rest = given | {"tax": list(map(sub, given["gross"], given["net"]))}
            for filled, answer in (("gross", by_sum), ("tax", by_rest)):
                is_fair = all(_is_fair(case, field, answer[field]) for field in ("gross", "tax"))
                if is_fair and given[filled] == right[filled]:
                    return answer
        gross, tax = (
            given[field] if _is_fair(case, field, given[field]) else right[field]
            for field in ("gross", "tax")
        )
        return {"net": list(map(sub, gross, tax)), "tax": tax, "gross": gross}

    def explain(self, case: Case) -> Iterator[Step]:
        answer, roundings = self.solve(case)
        yield from (Step("", rounding.in_words()) for rounding in roundings)
        for number, (index, this) in enumerate(returns_of(case)):
            net, tax, gross = (answer[field][number] for field in self.fields)
            back = f"{this.back + this.units} of {this.quantity} are back"
            text = f"return {number + 1} takes {this.units} of line {index}, so {back}"
            yield Step(f"gross[{number}]", f"{text}: net {net} + tax {tax} = {gross}")

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        count = len(case["returns"])
        for field in self.fields:
            yield Law(f"each return has one {field}", (field,), len(answer[field]) == count)
        if all(len(answer[field]) == count for field in self.fields):
            holds = list(map(add, answer["net"], answer["tax"])) == answer["gross"]
            yield Law("gross is net plus tax", tuple(self.fields), holds)
        for field in ("gross", "tax"):
            if len(answer[field]) == count:
                broken = set(_broken_laws(case, field, answer[field]))
                yield from (Law(law.format(field), (field,), law not in broken) for law in _LAWS)


_LAWS = _NEGATIVE, _NO_UNIT, _TOO_MUCH, _ALL_BACK = (
    "no return's {} is below zero",
    "a return that takes no unit gets no {}",
    "no line gives back more {} than was paid",
    "a line that is all back has given exactly the {} that was paid",
)
_ADRIFT = "a running sum strays from its exact share by more than two cents a unit"


def net_paid(line: Case) -> int:
    net: int = line["quantity"] * line["price"] - line["discount"]
    return net


def returns_of(case: Case) -> Iterator[tuple[int, Return]]:
    """Yield each return's line, and the units that it takes."""
    back = [0] * len(case["lines"])
    for index, asked in case["returns"]:
        quantity = case["lines"][index]["quantity"]
        this = Return(quantity, back[index], min(asked, quantity - back[index]))
        back[index] += this.units
        yield index, this


def _broken_laws(case: Case, field: str, amounts: list[int]) -> Iterator[str]:
    sums = [0] * len(case["lines"])
    for (index, (quantity, back, units)), amount in zip(returns_of(case), amounts, strict=True):
        line = case["lines"][index]
        paid = line["tax"] + (net_paid(line) if field == "gross" else 0)
        sums[index] += amount
        if amount < 0:
            yield _NEGATIVE
        if amount and not units:
            yield _NO_UNIT
        if sums[index] > paid:
            yield _TOO_MUCH
        if back + units == quantity and sums[index] != paid:
            yield _ALL_BACK
        if abs(sums[index] * quantity - paid * (back + units)) > 2 * quantity * quantity:
            yield _ADRIFT


def _is_fair(case: Case, field: str, amounts: list[Any]) -> bool:
    if len(amounts) != len(case["returns"]) or not all(isinstance(n, int) for n in amounts):
        return False
    return not any(_broken_laws(case, field, amounts))
