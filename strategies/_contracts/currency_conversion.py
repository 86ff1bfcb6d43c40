"""Cases for currency-conversion."""

from fractions import Fraction
from math import ceil, floor
from typing import Annotated, Literal, get_args

from msgspec import Meta

from lastcent.oracles._contracts import currency_conversion as exchange
from lastcent.oracles._contracts.currency_conversion import CurrencyConversion, Quote, quote_of
from lastcent.oracles._internal import Case, Draw, DrawContext, Positive, about, kinds

from .._built_in_cases import Bounds, Facts, Limited, RoundingCases, TieLimits
from .._generator import Generator, NothingToGenerate, SomeOf
from .._shaping import Filled, Often, within

Code = Literal[
    "USD", "EUR", "JPY", "KWD", "GBP", "CHF", "HUF", "IDR",
    "KRW", "CLP", "ISK", "VND", "BHD", "JOD", "TND", "IQD",
]  # fmt: skip
CODES: tuple[Code, ...] = get_args(Code)
PLACES = (
    dict.fromkeys(CODES, 2)
    | dict.fromkeys(("JPY", "KRW", "CLP", "ISK", "VND"), 0)
    | dict.fromkeys(("KWD", "BHD", "JOD", "TND", "IQD"), 3)
)
"""The exponents of ISO 4217."""

RateLimit = Annotated[str, Meta(pattern=r"^[0-9]{1,15}(\.[0-9]{1,30})?\Z", examples=["0.0001"])]
# Short rates bring a tie round often, and few of them are exact in binary.
_RATES = ("1.1", "1.2", "0.8", "1.25", "1.6", "2", "0.85", "1.085", "1.15", "7.45", "162.5", "0.3")


class CurrencyLimits(TieLimits, frozen=True):
    max_amount: Annotated[Positive, about("the most minor units, of either sign")] = 10**12
    negative_amounts: Annotated[bool, about("an amount may be below zero")] = True
    currencies: Annotated[SomeOf[Code], about("the currencies tried")] = CODES


class ConversionLimits(CurrencyLimits, frozen=True):
    min_rate: Annotated[RateLimit, about("the lowest rate")] = "0.000001"
    max_rate: Annotated[RateLimit, about("the highest rate")] = "1000000"
    quote_places: Annotated[int, Meta(ge=0, le=30), about("the most decimals in a rate")] = 10
    quotes: Annotated[SomeOf[Quote], about("the kinds of quote tried")] = get_args(Quote)


def currency_bounds(limits: CurrencyLimits) -> Bounds:
    code = kinds.Choice(*(code for code in CODES if code in limits.currencies))
    places = kinds.Number(0, 3).limited_by("currencies")
    return {"code": code.limited_by("currencies"), "places": Filled(places, 2)}


def with_places(currency: Case) -> Case:
    """Return the currency with the decimals that its code has."""
    places = PLACES.get(currency["code"], currency["places"])
    return currency if currency["places"] == places else currency | {"places": places}


class ConversionCases(RoundingCases[CurrencyConversion, ConversionLimits]):
    turns = {"drawn": 1}
    roundings = (exchange.ANSWER,)
    tiny = Generator.tiny  # None: an input has too many fields for every tiny one to be tried.

    def __init__(self, oracle: CurrencyConversion, limits: ConversionLimits) -> None:
        super().__init__(oracle, limits)
        self.codes = list(dict.fromkeys(limits.currencies))
        self.narrows_quotes = set(limits.quotes) != set(get_args(Quote))
        scale = 10**limits.quote_places
        low = max(1, ceil(Fraction(limits.min_rate) * scale))
        high = floor(Fraction(limits.max_rate) * scale)
        if len(self.codes) < 2:
            raise NothingToGenerate("a conversion needs two currencies")
        if low > high:
            raise NothingToGenerate("no rate from min_rate to max_rate fits in quote_places")
        if set(limits.quotes) != {"cross"} and not low <= scale <= high:
            raise NothingToGenerate(
                "direct and inverse quotes have a rate of 1, which min_rate and max_rate leave out"
            )
        self.rate = kinds.NumberText(f"{low}/{scale}", f"{high}/{scale}", limits.quote_places)

    def bounds(self) -> Bounds:
        rate = Often(self.rate.limited_by("max_rate", "min_rate", "quote_places"), 25, *_RATES)
        amount = Limited(least="negative_amounts")
        return {"amount": amount, "rate": rate, **currency_bounds(self.limits)}

    def drawn(self, draw: Draw) -> Case:
        case, quote = self.kind.one(DrawContext(draw)), draw.choice(self.limits.quotes)
        if quote != "cross":
            zeros = "0" * draw.integer(0, self.limits.quote_places) * draw.chance(15)
            case["source" if quote == "direct" else "target"]["rate"] = f"1.{zeros}".rstrip(".")
        elif draw.chance(4):
            case["target"]["rate"] = case["source"]["rate"]
        case = self.repair(case)
        if draw.chance(30):
            top, bottom = exchange.exact_answer({**case, "amount": 1})
            step = top, bottom * self.oracle.rules.unit
            if size := self.on_boundary(draw, step, self.limits.max_amount):
                return self.repair({**case, "amount": -size if case["amount"] < 0 else size})
        return case

    def repair(self, case: Case) -> Case:
        source, target, amount = case["source"], case["target"], case["amount"]
        if source["code"] == target["code"]:
            target = target | {"code": self.codes[self.codes[0] == source["code"]]}
        case = {"amount": 1, "source": with_places(source), "target": with_places(target)}
        top, bottom = exchange.exact_answer(case)
        size = within(abs(amount), self.limits.max_amount * bottom // top) if top else abs(amount)
        case["amount"] = -size if amount < 0 else size
        return case

    def broken_limits(self, case: Case, working: object) -> Facts:
        (top, bottom), source, target = exchange.exact_answer(case), case["source"], case["target"]
        yield "max_amount", abs(top) > self.limits.max_amount * bottom
        yield "currencies", with_places(source) is not source or with_places(target) is not target
        yield "quotes", self.narrows_quotes and quote_of(case) not in self.limits.quotes

    def facts(self, case: Case, working: object) -> Facts:
        quote, more_places = quote_of(case), case["target"]["places"] - case["source"]["places"]
        yield "a direct quote", quote == "direct"
        yield "an inverse quote", quote == "inverse"
        yield "a cross quote", quote == "cross"
        yield "a negative amount", case["amount"] < 0
        yield "a target with fewer decimals", more_places < 0
        yield "a target with more decimals", more_places > 0
        yield "an amount past 2^32", case["amount"] > 2**32
