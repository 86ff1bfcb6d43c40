"""minor-units: a decimal amount turned into cents, and back."""

import re
from collections.abc import Iterator
from typing import Any

from .._oracle import Case, Cents, Field, Law, Record
from .._rounding import Ratio, fixed
from .._spelling import DecimalText, ratio
from .base import RoundingOracle, RoundingRules
from .currency_conversion import Currency

MINOR = "the amount in minor units"
_is_decimal = re.compile(r"-?[0-9]{1,100}(\.[0-9]{1,100})?").fullmatch


class DecimalAmount(Record, frozen=True):
    amount: DecimalText
    currency: Currency


class MinorAndText(Record, frozen=True):
    minor: Cents
    text: str


class MinorUnits(RoundingOracle[DecimalAmount, MinorAndText, RoundingRules]):
    statement = (
        "minor is amount x 10^places, rounded half up on its magnitude. text is minor in major "
        "units again: exactly places decimals, no grouping, and a minus only below zero."
    )
    example = {"amount": "-48.595", "currency": {"code": "USD", "places": 2}}
    fields = {
        "minor": Field("cent", "the amount is overstated", "the amount is understated"),
        "text": Field(),
    }

    def work(self, case: Case) -> dict[str, Any]:
        places = self.places(case["currency"])
        minor = self.round(MINOR, *self.scaled(case["amount"], places))
        return {"minor": minor, "text": self.text(case["amount"], minor, places)}

    def places(self, currency: Case) -> int:
        return int(currency["places"])

    def scaled(self, amount: str, places: int) -> Ratio:
        digits, per = ratio(amount)
        return digits * 10**places, per

    def text(self, amount: str, minor: int, places: int) -> str:
        return fixed(minor, places)

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        minor, text, scale = answer["minor"], answer["text"], 10 ** case["currency"]["places"]
        digits, per = ratio(case["amount"])
        if digits * scale % per == 0:
            holds = minor * per == digits * scale
            yield Law("an amount that needs no rounding is not changed", ("minor",), holds)
        holds = bool(_is_decimal(text)) and ratio(text)[0] * scale == minor * ratio(text)[1]
        yield Law("the text reads back as the minor units", ("minor", "text"), holds)
