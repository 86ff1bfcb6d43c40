"""Cases for bet-settlement."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod
from typing import Annotated, Literal, get_args

from msgspec import Meta

from lastcent.oracles._contracts.bet_settlement import RETURN, BetSettlement, Result, line_count
from lastcent.oracles._contracts.prices import decimal_odds, fraction, is_price
from lastcent.oracles._internal import Case, Positive, Ratio, Rounding, about, added, kinds, ratio

from .._built_in_cases import Bounds, Facts, Limited, RoundingCases, TieLimits
from .._generator import Draw, Generator, NothingToGenerate, Places, PositiveCount, SomeOf
from .._shaping import Filled, Often, within
from .prices import MAX_TERM, PriceLimit, Prices

Sizes = Literal["any", "all-legs", "cover"]
Part = Annotated[str, Meta(pattern=r"^(0(\.[0-9]{1,15})?|1(\.0{1,15})?)\Z", examples=["0.9"])]

_MOST_PLACES = 20
_HALVES = ("half-win", "half-lose")
_STAKES = (100, 1000, 10, 50, 200, 250, 500, 2000, 10_000)
_TERMS = ("1/4", "1/5", "1/3", "1/2", "1/1", "1/6", "2/5", "2/3", "3/10", "1/7")
_DEDUCTIONS = (*"0" * 8, "0.05", "0.1", "0.15", "0.2", "0.25", "0.3", "0.45", "0.75", "0.9")


class BetLimits(TieLimits, frozen=True):
    max_legs: Annotated[Positive, Meta(le=200), about("the most legs")] = 20
    max_lines: Annotated[PositiveCount, about("the most lines, win and place apart")] = 1000
    max_stake: Annotated[Positive, about("the highest stake, in cents")] = 10**9
    max_price: Annotated[PriceLimit, about("the highest price, as a decimal")] = "1001"
    price_places: Annotated[Places, about("the most decimals in a price or a deduction")] = 4
    max_deduction: Annotated[Part, about("the largest Rule 4 deduction")] = "0.9"
    max_tied: Annotated[Positive, about("the most runners in a dead heat")] = 20
    max_amount: Annotated[Positive, about("the highest exact payout")] = 9 * 10**15
    results: Annotated[SomeOf[Result], about("the leg results tried")] = get_args(Result)
    each_way: Annotated[bool, about("a ticket may be each-way")] = True
    top_markets: Annotated[bool, about("several places may be paid when not each-way")] = True
    sizes: Annotated[Sizes, about("any sizes, one multiple, or full covers too")] = "any"


class _Terms(kinds.Kind):
    """The fraction of the winnings that a place pays."""

    def breach(self, column: Sequence[str]) -> str | None:
        is_long = any(max(fraction(terms)) > MAX_TERM for terms in set(column))
        return f"fractions with terms up to {MAX_TERM}" if is_long else None

    def one(self, context: kinds.DrawContext) -> str:
        if context.draw.chance(96):
            return context.draw.choice(_TERMS)
        bottom = context.draw.magnitude(1, MAX_TERM)
        return f"{context.draw.integer(1, bottom)}/{bottom}"

    def tiny(self, most: int) -> list[str]:
        return list(_TERMS[:most])

    def simpler(self, value: str) -> Iterator[str]:
        return iter(() if value == _TERMS[0] else _TERMS[:1])


class BetCases(RoundingCases[BetSettlement, BetLimits]):
    turns = {"drawn": 30, "long": 1, "long_product": 1}
    roundings = (RETURN,)
    tiny = Generator.tiny  # None: an input has too many fields for every tiny one to be tried.

    def __init__(self, oracle: BetSettlement, limits: BetLimits) -> None:
        super().__init__(oracle, limits)
        room = min(10**8, limits.max_amount // 100)
        self.prices = Prices(oracle.rules.price_format, limits, room=room)
        self.results = [result for result in get_args(Result) if result in limits.results]
        self.allowed = {False: [result for result in self.results if result != "place"]}
        """The results that a leg may have, on a ticket that is each-way and on one that is not."""
        may_be_each_way = limits.each_way and limits.max_lines > 1
        self.allowed[True] = [r for r in self.results if may_be_each_way and r not in _HALVES]
        if not any(self.allowed.values()):
            raise NothingToGenerate("a place needs an each-way ticket, which the limits leave out")

    def bounds(self) -> Bounds:
        limits, scale = self.limits, 10**self.limits.price_places
        highest = f"{Fraction(limits.max_deduction) * scale // 1}/{scale}"
        deduction = kinds.NumberText(0, highest, limits.price_places)
        deduction = deduction.limited_by("max_deduction", finest="price_places")
        places = f"places up to {_MOST_PLACES}"
        size = kinds.Number(1, limits.max_legs).limited_by("max_legs")
        return {
            "stake": Limited("max_stake", often=(20, *_STAKES)),
            "sizes": Filled(kinds.ListOf(size, 1, limits.max_legs).limited_by("max_legs"), [1]),
            "each_way": kinds.Choice(*sorted({False, limits.each_way})).limited_by("each_way"),
            "price": self.prices,
            "result": kinds.Choice(*self.results).limited_by("results"),
            "deduction": Often(deduction, 75, *_DEDUCTIONS),
            "terms": _Terms(),
            "tied": Limited("max_tied", often=(80, *[1] * 7, 2, 2, 3, 3, 4)),
            "places_left": Limited(places, high=_MOST_PLACES, often=(80, 1, 1, 1, 2, 2, 3, 4)),
        }

    def long(self, draw: Draw) -> Case:
        return self.drawn(draw, long=100)

    def drawn(self, draw: Draw, long: int = 0) -> Case:
        case = self.kind.one(kinds.DrawContext(draw, long))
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
        case, prices = self.drawn(draw), self.prices.long_product(draw, self.limits.max_legs)
        plain = {**case["legs"][0], "result": self.results[0], "deduction": "0", "tied": 1}
        legs = [plain | {"price": price} for price in prices]
        stake = min(self.limits.max_stake, 10 ** draw.integer(0, 6))
        multiple = {"stake": stake, "sizes": [len(legs)], "each_way": False, "legs": legs}
        return self.repair(multiple) if legs and not self.too_large(multiple) else case

    def repair(self, case: Case) -> Case:
        each_way = case["each_way"] if self.allowed[case["each_way"]] else not case["each_way"]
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
        # The exact payout is dear to work out, so a quick upper bound comes first.
        odds = [decimal_odds(leg["price"], self.prices.notation) for leg in legs]
        highest = prod([returned // staked + 1 for returned, staked in odds])
        if case["stake"] * line_count(case) * highest > self.limits.max_amount:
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

    def broken_limits(self, case: Case, working: list[Rounding]) -> Facts:
        most, each_way, legs = self.limits.max_amount, case["each_way"], case["legs"]
        is_near = sum([step.result + 1 for step in working if step.label == RETURN]) > most
        top, bottom = self.exact_payout(case) if is_near else (0, 1)
        halves = [leg for leg in legs if leg["result"] in _HALVES]
        is_odd_half = halves and (each_way or any(ratio(leg["deduction"])[0] for leg in halves))
        has_one_place = not (each_way or self.limits.top_markets)
        yield "max_amount", top > most * bottom
        yield "sizes", not self.has_allowed_sizes(case)
        yield "what is tried: a half result each-way, or with a deduction", is_odd_half
        yield "top_markets", has_one_place and any(leg["places_left"] > 1 for leg in legs)

    def simpler(self, case: Case) -> Iterator[Case]:
        yield from super().simpler(case)
        yield {**case, "each_way": False}
        yield from ({**case, "sizes": [size]} for size in case["sizes"])
        yield from ({**case, "sizes": [1], "legs": [leg]} for leg in case["legs"])

    def facts(self, case: Case, working: list[Rounding]) -> Facts:
        legs, sizes = case["legs"], case["sizes"]
        first, is_system = legs[0]["result"], sizes[0] < len(legs)
        shares_places = (leg["tied"] > leg["places_left"] > 1 for leg in legs)
        cuts = (ratio(leg["deduction"])[0] for leg in legs if leg["result"] in ("win", "place"))
        yield "several sizes on one ticket", len(sizes) > 1
        yield "a void leg in a system", is_system and first == "void"
        yield "a lost leg in a system", is_system and first == "lose"
        yield "a leg that is only placed", first == "place"
        yield "a half result", first in _HALVES
        yield "a dead heat for several places", any(shares_places)
        yield "a deduction, each-way", case["each_way"] and any(cuts)
