"""Cases for partial-refund."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated

from lastcent.oracles._contracts import partial_refund as labels
from lastcent.oracles._contracts.partial_refund import PartialRefund, net_paid, returns_of
from lastcent.oracles._internal import Case, Positive, about, ceil, fixed, half_up, kinds, ratio

from .._built_in_cases import Bounds, Facts, Limited, RoundingCases, TieLimits
from .._generator import Draw, NothingToGenerate, Places, PositiveCount
from .._shaping import Filled, within
from .._solver import nearest
from .invoice_totals import tax_rates


class ReturnLimits(TieLimits, frozen=True):
    max_amount: Annotated[Positive, about("the most for quantity x price, in all")] = 10**12
    max_quantity: Annotated[Positive, about("the most units in a line or a return")] = 10**4
    max_lines: Annotated[PositiveCount, about("the most lines")] = 20
    max_returns: Annotated[PositiveCount, about("the most returns")] = 200
    rate_places: Annotated[Places, about("the most decimals in a rate")] = 4
    exact_tax: Annotated[bool, about("the tax paid was always rounded half up")] = False
    discounts: Annotated[bool, about("a line may have a discount")] = True
    taxes: Annotated[bool, about("a line may be taxed")] = True
    over_returns: Annotated[bool, about("a return may ask for more units than are left")] = True
    zero_returns: Annotated[bool, about("a return may ask for no units")] = True


class ReturnCases(RoundingCases[PartialRefund, ReturnLimits]):
    turns = {"drawn": 38, "tied": 20, "largest": 3, "long": 1}
    roundings: tuple[str, ...] = (labels.SHARE, labels.TAX)

    def __init__(self, oracle: PartialRefund, limits: ReturnLimits) -> None:
        super().__init__(oracle, limits)
        fields = set(limits.fields or oracle.fields)
        if oracle.rules.method == "any" and "net" in fields and not {"gross", "tax"} <= fields:
            raise NothingToGenerate("under method=any, fields can have net only with gross and tax")
        if oracle.rules.method in ("first", "last"):
            self.roundings = ()
        self.lines = self.kinds()["lines"]

    def bounds(self) -> Bounds:
        limits, nothing = self.limits, kinds.Choice(0)
        quantities = 2, 3, 3, 3, 4, 4, 5, 6, 6, 7, 8, 9, 10, 12, 14, 20, 1
        discount = Limited(often=(35, 0))
        return {
            "lines": Limited(least=1),
            "quantity": Limited("max_quantity", often=(65, *quantities)),
            "discount": discount if limits.discounts else nothing.limited_by("discounts"),
            "tax": Limited() if limits.taxes else nothing.limited_by("taxes"),
            "rate": tax_rates(limits.rate_places, 70, limits.taxes),
            "returns": Limited(least=1),
            "line": Filled(kinds.Number(0, limits.max_lines - 1).limited_by("max_lines"), 0),
            "units": Limited("max_quantity", least="zero_returns"),
        }

    def tied(self, draw: Draw) -> Case:
        """Build one line whose first return has a share of the net or the tax on a boundary."""
        limits = self.limits
        parts = 2 * draw.integer(1, draw.choice((1, 7, 15, 50)))
        each = draw.choice((1, 1, 3, 7, 11))
        quantity = min(limits.max_quantity, parts * each)
        units = min(quantity, (draw.integer(0, parts - 1) | 1) * each)
        figure = self.on_boundary(draw, (units, quantity), limits.max_amount)
        if not figure:
            return self.drawn(draw)
        net, tax = (figure * draw.integer(4, 20), figure) if draw.chance(40) else (figure, 0)
        return self.one_line(draw, quantity, units, net, tax)

    def largest(self, draw: Draw) -> Case:
        """Build the largest line, mostly returned, with a share as near a boundary as can be."""
        most, quantity = self.limits.max_amount, self.limits.max_quantity
        quantity -= draw.integer(0, quantity // 20)
        units, side = quantity - draw.integer(0, quantity // 20), draw.choice((-1, -1, 1))
        start = side * quantity * self.oracle.mode.startswith("half") - 1
        high = max(0, most - quantity)
        low = max(0, high - draw.integer(1, 1000) * quantity)
        net = nearest(draw, 2 * side * units, start, 2 * quantity, low, high)
        return self.one_line(draw, quantity, units, net, 0)

    def one_line(self, draw: Draw, quantity: int, units: int, net: int, tax: int) -> Case:
        limits, price = self.limits, ceil(net, quantity)
        discount = (price * quantity - net) * limits.discounts
        line: Case = {"quantity": quantity, "price": price, "discount": discount}
        line |= {"tax": tax * limits.taxes, "rate": "0"}
        returns = [[0, units], [0, quantity - units]][: min(limits.max_returns, draw.integer(1, 2))]
        return self.repair({"lines": [line], "returns": returns})

    def drawn(self, draw: Draw) -> Case:
        lines = self.lines.one(kinds.DrawContext(draw))[: draw.choice((1, 1, 1, 2, 2, 2, 3, 5))]
        return self.order(draw, lines, draw.choice((1, 2, 2, 2, 3, 3, 3, 4, 5, 8)))

    def long(self, draw: Draw) -> Case:
        count = draw.long_length(1, self.limits.max_returns)
        lines = self.lines.one(kinds.DrawContext(draw, long=30))
        if draw.chance(60):
            # Enough units for every return to take some, so that errors can pile up.
            units = min(self.limits.max_quantity, count * draw.choice((1, 1, 2, 7)))
            lines = [lines[0] | {"quantity": units}]
        return self.order(draw, lines, max(1, count // len(lines)))

    def order(self, draw: Draw, lines: list[Case], most_returns: int) -> Case:
        """Tax the lines at their rates, and draw up to `most_returns` returns on each."""
        lines = [line | {"tax": self.tax(line, draw.integer(0, 3))} for line in self.priced(lines)]
        returns = [
            [index, units]
            for index, line in enumerate(lines)
            for units in self.returned(draw, line["quantity"], most_returns)
        ]
        returns = draw.shuffled(returns) if lines[1:] and draw.chance(60) else returns
        return self.repair({"lines": lines, "returns": returns[: self.limits.max_returns]})

    def returned(self, draw: Draw, quantity: int, most: int) -> list[int]:
        count, way = min(most, quantity), draw.integer(0, 9)
        if way < 3:
            parts = [max(1, quantity // count) if way else 1] * count
            parts[-1] += (quantity - sum(parts)) * draw.chance(60)
        else:
            total = quantity if way < 8 else draw.integer(count, quantity)
            parts = [part + 1 for part in draw.split(total - count, count)]
        if draw.chance(12):
            parts[-1] += draw.magnitude(1, self.limits.max_quantity) if draw.chance(50) else 1
        if draw.chance(18):
            place = draw.choice((0, count, count, count // 2))
            parts.insert(place, draw.choice((0, 0, 1, quantity)))
        return [min(part, self.limits.max_quantity) for part in parts]

    def priced(self, lines: list[Case]) -> list[Case]:
        """Return copies of the lines, inside `max_amount`, and with no discount above its price."""
        times = ceil(_total(lines), self.limits.max_amount) or 1
        lines = [line | {"price": line["price"] // times} for line in lines]
        for line in lines:
            line["discount"] = within(line["discount"], line["quantity"] * line["price"])
        return lines

    def tax(self, line: Case, way: int = 0) -> int:
        """Return the tax at the line's rate, rounded half up, or down (way 2) or up (way 3)."""
        percent, per = ratio(line["rate"])
        top, bottom = net_paid(line) * percent, 100 * per
        if way < 2 or self.limits.exact_tax:
            return half_up(top, bottom)
        return top // bottom if way == 2 else ceil(top, bottom)

    def is_taxed_rightly(self, line: Case) -> bool:
        if self.limits.exact_tax:
            return bool(line["tax"] == self.tax(line))
        percent, per = ratio(line["rate"])
        return bool(-100 * per < line["tax"] * 100 * per - net_paid(line) * percent < 100 * per)

    def retaxed(self, line: Case) -> Case:
        """Make the rate and the tax agree. The rate moves first: the solver may need the tax."""
        net = net_paid(line)
        for places in range(self.limits.rate_places + 1 if 0 <= line["tax"] <= net != 0 else 0):
            rate = fixed(half_up(line["tax"] * 100 * 10**places, net), places)
            if self.is_taxed_rightly(other := line | {"rate": rate}):
                return other
        return line | {"tax": self.tax(line)}

    def repair(self, case: Case) -> Case:
        limits, lines = self.limits, self.priced(case["lines"])
        lines = [line if self.is_taxed_rightly(line) else self.retaxed(line) for line in lines]
        returns, left = [], [line["quantity"] for line in lines]
        for index, asked in case["returns"] if lines else ():
            index %= len(lines)
            units = asked if limits.over_returns else min(asked, left[index])
            left[index] -= units
            if units or limits.zero_returns:
                returns.append([index, units])
        return {"lines": lines, "returns": returns or [[0, 1]]}

    def broken_limits(self, case: Case, working: object) -> Facts:
        limits, lines = self.limits, case["lines"]
        asked_and_taken = zip(case["returns"], returns_of(case), strict=True)
        is_over = (asked > this.units for (_, asked), (_, this) in asked_and_taken)
        taxed = "exact_tax" if limits.exact_tax else "what is tried: its tax is not at its rate"
        yield "max_amount", _total(lines) > limits.max_amount
        yield "over_returns", not limits.over_returns and any(is_over)
        yield taxed, not all(map(self.is_taxed_rightly, filter(_is_plain, lines)))

    def tiny(self) -> Iterator[Case]:
        plans = [[1], [2], [1, 1], [1, 2], [2, 1], [1, 1, 1], [0, 1], [1, 1, 1, 1], [3, 3]]
        for quantity, price, discount, plan in product((2, 3, 4), range(1, 6), range(3), plans):
            line = {"quantity": quantity, "price": price, "discount": discount}
            line["tax"] = net_paid(line) // 2
            yield {"lines": [{**line, "rate": "50"}], "returns": [[0, units] for units in plan]}

    def simpler(self, case: Case) -> Iterator[Case]:
        yield from super().simpler(case)
        # Dropping a line changes the number of each line after it.
        for kept, line in enumerate(case["lines"] if case["lines"][1:] else ()):
            returns = [[0, units] for index, units in case["returns"] if index == kept]
            yield {"lines": [line], "returns": returns}
        yield {**case, "lines": [line | {"tax": 0, "rate": "0"} for line in case["lines"]]}

    def facts(self, case: Case, working: object) -> Facts:
        last = None
        for (index, this), (_, asked) in zip(returns_of(case), case["returns"], strict=True):
            (quantity, back, units), line = this, case["lines"][index]
            is_met, empties = asked == units > 0, back + units == quantity
            has_both = line["discount"] and line["tax"]
            yield "a line emptied by several returns", is_met and empties and back
            yield "a return of more units than are left", asked > units > 0
            yield "a return on a line that is all back", asked > units == 0
            yield "a return of no units", asked == 0
            yield "part of a line with a discount and tax", is_met and has_both and not empties
            yield "returns on two lines by turns", back and units and index != last
            last = index


def _total(lines: list[Case]) -> int:
    return sum([line["quantity"] * line["price"] for line in lines])


def _is_plain(line: Case) -> bool:
    return type(line["tax"]) is type(net_paid(line)) is int and type(line["rate"]) is str
