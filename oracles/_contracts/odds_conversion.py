"""odds-conversion: a betting price written in another notation."""

from collections.abc import Iterator
from math import gcd
from typing import Annotated, Any

from msgspec import Meta

from .._oracle import Case, Field, Law, Record, Step, about
from .._rounding import Mode, Ratio, fixed, unrounded
from .base import BuiltIn
from .prices import PriceFormat, decimal_odds, is_price, price_problems, signed

OddsWorking = tuple[Ratio, Ratio | None]
"""The exact decimal price, and the figure that is rounded to a whole number, if there is one."""


class Conversion(Record, frozen=True):
    price: str
    source: PriceFormat
    target: PriceFormat


class OddsRules(Record, frozen=True):
    decimal_places: Annotated[int, Meta(ge=2, le=30), about("decimals in a decimal answer")] = 2
    rounding: Annotated[Mode, about("how a decimal or American answer is rounded")] = "half-up"


class OddsConversion(BuiltIn[Conversion, str, OddsRules]):
    statement = (
        "Read the price as an exact decimal price d: a/b is 1 + a/b, +A is 1 + A/100 and -A is "
        "1 + 100/A. Write d in the target format, rounding only then. Decimal has two places, "
        "half up. American is a signed whole number, ties away from zero: 100(d - 1) from d = 2 "
        "up, and -100/(d - 1) below. Fractional is d - 1 in lowest terms, with its denominator."
    )
    spread = True
    example = {"price": "-110", "source": "american", "target": "decimal"}
    fields = {"price": Field()}
    alternatives = {"decimal_places": (2, 3, 4)}

    def solve(self, case: Case) -> tuple[str, OddsWorking]:
        returned, staked = odds = self.read(case["price"], case["source"])
        profit = returned - staked
        if case["target"] == "fractional":
            return self.fraction(profit, staked), (odds, None)
        if case["target"] == "decimal":
            places = self.rules.decimal_places
            figure = returned * 10**places, staked
            return fixed(self.rounded(*figure), places), (odds, figure)
        if self.is_odds_against(profit, staked):
            sign, figure = "+", (100 * profit, staked)
        else:
            sign, figure = "-", (100 * staked, profit)
        return f"{sign}{self.rounded(*figure)}", (odds, figure)

    def read(self, price: str, source: PriceFormat) -> Ratio:
        return decimal_odds(price, source)

    def is_odds_against(self, profit: int, staked: int) -> bool:
        return profit >= staked

    def fraction(self, profit: int, staked: int) -> str:
        common = gcd(profit, staked)
        return f"{profit // common}/{staked // common}"

    def problems(self, case: Case) -> Iterator[str]:
        yield from price_problems(case["price"], case["source"], "price")

    def tidy(self, case: Case) -> Case:
        return {**case, "price": signed(case["price"], case["source"])}

    def explain(self, case: Case) -> Iterator[Step]:
        answer, ((returned, staked), figure) = self.solve(case)
        exact = unrounded(returned, staked, kept=self.rules.decimal_places)
        yield Step("", f"{case['source']} {case['price']} is d = {returned}/{staked} = {exact}")
        rounds = f"rounds {self.rules.rounding} to {answer}"
        if figure is None:
            yield Step("price", f"d - 1 = {returned - staked}/{staked}, in lowest terms {answer}")
        elif case["target"] == "decimal":
            yield Step("price", f"{exact} {rounds}")
        elif answer.startswith("+"):
            yield Step("price", f"100(d - 1) = +{unrounded(*figure)} {rounds}")
        else:
            yield Step("price", f"-100/(d - 1) = -{unrounded(*figure)} {rounds}")

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        price, target = answer["price"], case["target"]
        spelt = is_price(price, target)
        yield Law(f"the answer is written as a price in {target} format", ("price",), spelt)
        if not spelt:
            return
        returned, staked = decimal_odds(case["price"], case["source"])
        given, per = decimal_odds(price, target)
        if target == "fractional":
            yield Law("a fraction loses nothing", ("price",), given * staked == returned * per)
            yield Law("a fraction is in lowest terms", ("price",), gcd(given, per) == 1)
        holds = (returned - 2 * staked) * (given - 2 * per) >= 0
        yield Law("a price never crosses evens", ("price",), holds)
