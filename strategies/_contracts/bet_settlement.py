"""Cases for bet-settlement."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

from lastcent.oracles import Choice, ListOf, Number
from lastcent.oracles._contracts import bet_settlement as tickets
from lastcent.oracles._contracts.bet_settlement import RETURN, BetSettlement, Result, line_count
from lastcent.oracles._contracts.prices import decimal_odds, is_price
from lastcent.oracles._contracts.ratios import added
from lastcent.oracles._internal import Case, Positive, Ratio, Rounding, about, kinds, ratio

from .._built_in_cases import Bounds, Facts, Limited
from .._draw import Draw
from .._generator import Family, NothingToGenerate, PositiveCount, SomeOf
from .._numbers import magnitude
from .._rounding_cases import RoundingCases, TieLimits
from .._sources import DrawContext
from .._sources.products import almost_round, cancelling
from .._sources.shaping import Filled, Often, within
from .._sources.words import Choices
from .prices import MAX_TERM, PriceLimit, PricePlaces, Prices

Sizes = Literal["any", "all-legs", "cover"]
Part = Annotated[str, Meta(pattern=r"^(0(\.[0-9]{1,15})?|1(\.0{1,15})?)\Z", examples=["0.9"])]

_MOST_PLACES = 20
_HALVES = ("half-win", "half-lose")
_STAKES = (100, 1000, 10, 50, 200, 250, 500, 2000, 10_000)
_DEDUCTIONS = (*"0" * 8, "0.05", "0.1", "0.15", "0.2", "0.25", "0.3", "0.45", "0.75", "0.9")


class BetLimits(TieLimits, frozen=True):
    max_legs: Annotated[Positive, Meta(le=200), about("the most legs")] = 20
    max_lines: Annotated[PositiveCount, about("the most lines, win and place apart")] = 1000
    max_stake: Annotated[Positive, about("the highest stake, in cents")] = 10**9
    max_price: Annotated[PriceLimit, about("the highest price, as a decimal")] = "1001"
    price_places: Annotated[PricePlaces, about("the most decimals in a price or a deduction")] = 4
    max_deduction: Annotated[Part, about("the largest Rule 4 deduction")] = "0.9"
    max_tied: Annotated[Positive, about("the most runners in a dead heat")] = 20
    max_amount: Annotated[Positive, about("the highest exact payout")] = 9 * 10**15
    results: Annotated[SomeOf[Result], about("the leg results tried")] = get_args(Result)
    each_way: Annotated[bool, about("a ticket may be each-way")] = True
    top_markets: Annotated[bool, about("several places may be paid when not each-way")] = True
    sizes: Annotated[Sizes, about("any sizes, one multiple, or full covers too")] = "any"


class _Terms(kinds.Kind, Choices):
    """The fraction of the winnings that a place pays."""

    most = "fractions with terms up to 1000"

    def __init__(self) -> None:
        super().__init__(("1/4", "1/5", "1/3", "1/2", "1/1", "1/6", "2/5", "2/3", "3/10", "1/7"))

    def wire_type(self) -> Any:
        return str

    def breach(self, column: Sequence[Any]) -> str | None:
        fractions = map(tickets.fraction, set(column))
        return self.most if any(max(terms) > MAX_TERM for terms in fractions) else None

    def many(self, context: DrawContext, count: int) -> list[Any]:
        terms, draw = super().many(context, count), context.draw
        if terms and draw.chance(10):
            bottom = magnitude(draw, 1, MAX_TERM)
            terms[draw.integer(0, count - 1)] = f"{draw.integer(1, bottom)}/{bottom}"
        return terms

    def simpler(self, value: Any) -> Iterator[Any]:
        return iter(() if value == self.values[0] else self.values[:1])


class BetCases(RoundingCases[BetSettlement, BetLimits]):
    roundings = (RETURN,)
    lists_tiny_cases = False

    def __init__(self, oracle: BetSettlement, limits: BetLimits) -> None:
        super().__init__(oracle, limits)
        room = max(1, min(10**8, limits.max_amount // 100))
        notation, places = oracle.rules.price_format, limits.price_places
        self.prices = Prices(notation, None, limits.max_price, places, room=room)
        self.results = [result for result in get_args(Result) if result in limits.results]
        allowed = {
            False: [result for result in self.results if result != "place"],
            True: [result for result in self.results if result not in _HALVES],
        }
        if not limits.each_way or limits.max_lines < 2:
            allowed[True] = []
        self.allowed = {each_way: results for each_way, results in allowed.items() if results}
        """The results that a leg may have, on a ticket that is each-way and on one that is not."""
        if not self.allowed:
            raise NothingToGenerate("a place needs an each-way ticket, which the limits leave out")

    def bounds(self) -> Bounds:
        limits, scale = self.limits, 10**self.limits.price_places
        highest = f"{Fraction(limits.max_deduction) * scale // 1}/{scale}"
        deduction = kinds.NumberText(0, highest, limits.price_places)
        deduction = deduction.limited_by("max_deduction", finest="price_places")
        places = f"places up to {_MOST_PLACES}"
        sizes = ListOf(Number(1, limits.max_legs).limited_by("max_legs"), 1, limits.max_legs)
        each_way = Choice(False, True) if limits.each_way else Choice(False)
        return {
            "stake": Limited("max_stake", often=(20, *_STAKES)),
            "sizes": Filled(sizes.limited_by("max_legs"), [1]),
            "each_way": each_way.limited_by("each_way"),
            "price": self.prices,
            "result": Choice(*self.results).limited_by("results"),
            "deduction": Often(deduction, 75, *_DEDUCTIONS),
            "terms": _Terms(),
            "tied": Limited("max_tied", often=(80, *[1] * 7, 2, 2, 3, 3, 4)),
            "places_left": Limited(places, high=_MOST_PLACES, often=(80, 1, 1, 1, 2, 2, 3, 4)),
        }

    def families(self) -> dict[Family, int]:
        return {self.drawn: 30, self.long: 1, self.long_product: 1}

    def drawn(self, draw: Draw) -> Case:
        return self.sized(draw, self.source.one(DrawContext(draw)))

    def long(self, draw: Draw) -> Case:
        return self.sized(draw, self.source.one(DrawContext(draw, long=100)))

    def sized(self, draw: Draw, case: Case) -> Case:
        legs, way = len(case["legs"]), draw.integer(0, 9)
        every = list(range(1, legs + 1))
        if way < 3:
            sizes = [legs]
        elif way < 6 or self.limits.sizes == "cover":
            sizes = every[draw.chance(50) :]
        else:
            sizes = [draw.choice(every)] if way < 8 else draw.some(every)
        return self.repair({**case, "sizes": sizes})

    def long_product(self, draw: Draw) -> Case:
        """Build a multiple with a round stake, whose long product lies on or beside a boundary."""
        case, places, most = self.drawn(draw), self.limits.price_places, self.limits.max_legs
        odds = cancelling(draw, most, places) if draw.chance(50) else almost_round(draw, places)
        plain = {**case["legs"][0], "result": self.results[0], "deduction": "0", "tied": 1}
        legs = [plain | {"price": price} for price in map(self.prices.at, odds)]
        stake = min(self.limits.max_stake, 10 ** draw.integer(0, 6))
        multiple = {"stake": stake, "sizes": [len(legs)], "each_way": False, "legs": legs}
        return self.repair(multiple) if legs and not self.too_large(multiple) else case

    def repair(self, case: Case) -> Case:
        each_way = case["each_way"] if case["each_way"] in self.allowed else not case["each_way"]
        legs = [self.repaired(leg, each_way) for leg in case["legs"]]
        case = {**case, "each_way": each_way, "legs": legs}
        if not legs or not all(is_price(leg["price"], self.prices.notation) for leg in legs):
            return case
        sizes = case["sizes"] = sorted({min(size, len(legs)) for size in case["sizes"]})
        while sizes and line_count(case) > self.limits.max_lines:
            # The middle sizes have the most lines.
            sizes.remove(min(sizes, key=lambda size: abs(2 * size - len(legs))))
        if not sizes or not self.has_allowed_sizes(case):
            case["sizes"] = [len(legs)]
        if self.may_pay_too_much(case):
            top, bottom = self.exact_payout({**case, "stake": 1})
            most = self.limits.max_amount * bottom // top if top else case["stake"]
            case["stake"] = within(case["stake"], most) or 1
        return case

    def repaired(self, leg: Case, each_way: bool) -> Case:
        allowed = self.allowed[each_way]
        if leg["result"] not in allowed:
            leg = leg | {"result": allowed[each_way and "place" in allowed[1:2]]}
        if leg["tied"] > 1 and leg["result"] not in ("win", "place"):
            leg = leg | {"tied": 1}
        if leg["result"] in _HALVES and ratio(leg["deduction"])[0]:
            leg = leg | {"deduction": "0"}
        return leg if each_way or self.limits.top_markets else leg | {"places_left": 1}

    def has_allowed_sizes(self, case: Case) -> bool:
        sizes, legs, limit = case["sizes"], len(case["legs"]), self.limits.sizes
        is_cover = sizes[0] <= 2 and sizes == list(range(sizes[0], legs + 1))
        return limit == "any" or sizes == [legs] or (limit == "cover" and is_cover)

    def may_pay_too_much(self, case: Case) -> bool:
        """Return whether the payout could pass `max_amount`, by a quick upper bound."""
        most = case["stake"] * line_count(case)
        for leg in case["legs"]:
            returned, staked = decimal_odds(leg["price"], self.prices.notation)
            most *= returned // staked + 1
        return bool(most > self.limits.max_amount)

    def exact_payout(self, case: Case) -> Ratio:
        sides, sizes = self.oracle.sides(case), case["sizes"]
        top, bottom = added([self.oracle.all_lines(side, sizes) for side in sides])
        parts = 1 if self.oracle.rules.stake_per == "line" else line_count(case)
        return case["stake"] * top, bottom * parts

    def too_large(self, case: Case) -> str | None:
        if limit := super().too_large(case):
            return limit
        # Sizes that are out of order are for the oracle to refuse.
        lines = line_count({**case, "sizes": sorted(case["sizes"])})
        return "max_lines" if lines > self.limits.max_lines else None

    def joint_breach(self, case: Case, working: list[Rounding]) -> str | None:
        limits, each_way = self.limits, case["each_way"]
        if sum([step.result + 1 for step in working if step.label == RETURN]) > limits.max_amount:
            top, bottom = self.exact_payout(case)
            if top > limits.max_amount * bottom:
                return "max_amount"
        if not self.has_allowed_sizes(case):
            return "sizes"
        for leg in case["legs"]:
            if leg["result"] in _HALVES and (each_way or ratio(leg["deduction"])[0]):
                return "what is tried: a half result each-way, or with a deduction"
            if not (each_way or limits.top_markets or leg["places_left"] == 1):
                return "top_markets"
        return super().joint_breach(case, working)

    def simpler(self, case: Case) -> Iterator[Case]:
        yield from super().simpler(case)
        yield {**case, "each_way": False}
        yield from ({**case, "sizes": [size]} for size in case["sizes"])
        yield from ({**case, "sizes": [1], "legs": [leg]} for leg in case["legs"])

    def facts(self, case: Case, working: list[Rounding]) -> Facts:
        legs, sizes = case["legs"], case["sizes"]
        first, is_system = legs[0]["result"], sizes[0] < len(legs)
        winners = (leg for leg in legs if leg["result"] in ("win", "place"))
        return {
            "several sizes on one ticket": len(sizes) > 1,
            "a void leg in a system": is_system and first == "void",
            "a lost leg in a system": is_system and first == "lose",
            "a leg that is only placed": first == "place",
            "a half result": first in _HALVES,
            "a dead heat for several places": any(
                leg["tied"] > leg["places_left"] > 1 for leg in legs
            ),
            "a deduction, each-way": (
                case["each_way"] and any(ratio(leg["deduction"])[0] for leg in winners)
            ),
        }
