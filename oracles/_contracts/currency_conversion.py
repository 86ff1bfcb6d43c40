"""currency-conversion: an amount converted between two currencies."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta

from .._oracle import Case, Cents, Field, InvalidInput, Law, Positive, Record, Step, about
from .._rounding import Mode, Ratio, over, times
from .._spelling import ratio
from .base import RoundingOracle, RoundingRules, UnsignedText

Quote = Literal["direct", "inverse", "cross"]
Decimals = Annotated[int, Meta(ge=0, le=30)]

ANSWER = "the converted amount"


class Currency(Record, frozen=True):
    code: Annotated[str, Meta(min_length=1)]
    places: Annotated[Decimals, Meta(extra={"kind": "places"})]


class PricedCurrency(Currency, frozen=True):
    rate: UnsignedText


class Exchange(Record, frozen=True):
    amount: Cents
    source: PricedCurrency
    target: PricedCurrency


class ConversionRules(RoundingRules, frozen=True):
    unit: Annotated[Positive, about("the minor units that the answer is rounded to")] = 1
    base_places: Annotated[Decimals | None, about("decimals kept of the amount in the base")] = None
    rate_places: Annotated[Decimals | None, about("decimals kept of a rate that is derived")] = None
    step_rounding: Annotated[Mode, about("how base_places and rate_places round")] = "half-up"


class CurrencyConversion(RoundingOracle[Exchange, Cents, ConversionRules]):
    statement = (
        "Each rate says how much of its currency one unit of a base currency buys. The answer, in "
        "the target's minor units, is amount x target.rate / source.rate x 10^(target.places - "
        "source.places). It is rounded once, half up on its magnitude. No rate is rounded or "
        "inverted on the way."
    )
    example = {
        "amount": 1999,
        "source": {"code": "USD", "places": 2, "rate": "1.085"},
        "target": {"code": "JPY", "places": 0, "rate": "162.5"},
    }
    fields = {"amount": Field("cent", "the payer gives too much", "the payee gets too little")}
    alternatives = {
        "unit": (1, 5, 10),
        "base_places": (None, 2, 3, 4, 6),
        "rate_places": (None, 4, 6, 8),
        "step_rounding": ("half-up", "half-even", "floor"),
    }

    def __init__(self, rules: ConversionRules) -> None:
        super().__init__(rules)
        if rules.base_places is not None and rules.rate_places is not None:
            raise InvalidInput("rate_places: it does not go with base_places, so set only one")

    def work(self, case: Case) -> int:
        major = case["amount"], 10 ** self.places(case["source"])
        top, bottom = self.converted(major, case)
        minor = top * 10 ** self.places(case["target"])
        return self.round(ANSWER, minor, bottom * self.rules.unit) * self.rules.unit

    def places(self, currency: Case) -> int:
        return int(currency["places"])

    def rates(self, case: Case) -> tuple[Ratio, Ratio]:
        return ratio(case["source"]["rate"]), ratio(case["target"]["rate"])

    def converted(self, major: Ratio, case: Case) -> Ratio:
        """Convert from the source's major units to the target's."""
        (source, target), rules = self.rates(case), self.rules
        if rules.base_places is not None and quote_of(case) == "cross":
            base = self.step("the amount in the base", over(major, source), rules.base_places)
            return times(base, target)
        rate = over(target, source)
        if rules.rate_places is not None and quote_of(case) != "direct":
            rate = self.step("the rate", rate, rules.rate_places)
        return times(major, rate)

    def step(self, figure: str, exact: Ratio, places: int) -> Ratio:
        """Round a figure on the way to the answer, to that many decimals."""
        label, scale, mode = f"{figure} x 10^{places}", 10**places, self.rules.step_rounding
        return self.round(label, exact[0] * scale, exact[1], mode), scale

    def problems(self, case: Case) -> Iterator[str]:
        for side in ("source", "target"):
            if ratio(case[side]["rate"])[0] == 0:
                yield f"{side}.rate: expected a rate above 0"
        if case["source"]["code"] == case["target"]["code"]:
            yield "target.code: expected another currency than the source"

    def explain(self, case: Case) -> Iterator[Step]:
        source, target, unit = case["source"], case["target"], self.rules.unit
        rates, shift = f"{target['rate']} / {source['rate']}", target["places"] - source["places"]
        steps = f", counted in steps of {unit}" if unit > 1 else ""
        yield Step("", f"{quote_of(case)} quote: {case['amount']} x {rates} x 10^{shift}{steps}")
        yield from super().explain(case)

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        amount, rules, (top, bottom) = answer["amount"], self.rules, exact_answer(case)
        if case["amount"] == 0:
            yield Law("zero converts to zero", ("amount",), amount == 0)
        yield Law("the answer is a multiple of the unit", ("amount",), amount % rules.unit == 0)
        if rules.base_places is None and rules.rate_places is None:
            holds = abs(amount * bottom - top) < rules.unit * bottom
            yield Law("the answer is less than one unit from exact", ("amount",), holds)


def quote_of(case: Case) -> Quote:
    source, per_source = ratio(case["source"]["rate"])
    target, per_target = ratio(case["target"]["rate"])
    return "direct" if source == per_source else "inverse" if target == per_target else "cross"


def exact_answer(case: Case) -> Ratio:
    source, target = case["source"], case["target"]
    top, bottom = over(ratio(target["rate"]), ratio(source["rate"]))
    return case["amount"] * (top * 10 ** target["places"]), bottom * 10 ** source["places"]
