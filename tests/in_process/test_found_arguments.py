"""A generated test gives a function the same arguments as the worker does."""

import copy
import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Literal, NamedTuple, NewType, TypedDict

import attrs
import msgspec
import pydantic
import pytest
from support import write

from lastcent.conformance._targets.python_worker.arguments import Arguments
from lastcent.reports import Failure, Report, Result, render
from lastcent.reports._internal import Recipe

Tier = enum.Enum("Tier", {"LOW": "low", "HIGH": "high"})
Level = enum.IntEnum("Level", "ONE TWO")


@dataclass
class Sale:
    kind: Literal["sale"]
    price: "Decimal"


@dataclass
class Refund:
    kind: Literal["refund"]
    price: Fraction


class Pair(NamedTuple):
    day: date
    price: Decimal


class Entry(TypedDict):
    price: Decimal


@attrs.define
class Line:
    price: Decimal
    tiers: list[Tier]


class Order(pydantic.BaseModel):
    total: Decimal = pydantic.Field(alias="Total")
    day: date | None = None


class Payment(msgspec.Struct):
    price: Decimal


def names_of(recipe, case):
    """Return the names that a generated file defines."""
    failure = Failure(id="a", kind="wrong-answer", input=case, recipe=recipe)
    result = Result(target="a", contract="a", verdict="fail", failures=[failure])
    names = {"__file__": "test_found.py"}
    exec(render(Report(verdict="fail", seed=1, results=[result]), "pytest"), names)
    return names


@pytest.fixture(scope="module")
def generated():
    recipe = Recipe(kind="python", how={}, seconds=1)
    return names_of(recipe, {"of": ["each type"]})["with_annotated_types"]


@pytest.mark.parametrize(
    ("hint", "data"),
    [
        (Decimal, "1.50"),
        (Decimal, 3),
        (Decimal, "text"),
        (float, 2**60 + 1),
        (float, "0.1"),
        (Any, "1.5"),
        (datetime, "2024-03-31T01:30:00Z"),
        (Decimal | None, None),
        (Decimal | str, "1.5"),
        (Decimal | date, "2024-02-29"),
        (Annotated[Decimal, "price"], "1.5"),
        (NewType("Price", Decimal), "1.5"),
        (Tier, "high"),
        (Level, "TWO"),
        (Literal[Tier.LOW], "low"),
        (Sequence[Fraction], ["0.5"]),
        (frozenset[Decimal], ["1"]),
        (tuple[Decimal, ...], ["1", "2"]),
        (tuple[date, Decimal], ["2024-02-29", "2"]),
        (Mapping[Tier, Decimal], {"low": "1"}),
        (dict[int, Decimal], {"7": "1"}),
        (list[Sale | Refund], [{"kind": "refund", "price": "1"}, {"kind": "sale", "price": "2"}]),
        (Pair, {"day": "2024-02-29", "price": "1"}),
        (Pair, ["2024-02-29", "1"]),
        (Entry, {"price": "1"}),
        (Line, {"price": "1", "tiers": ["low"]}),
        (Order, {"total": "1", "day": "2024-02-29"}),
        (Payment, {"price": "1"}),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_an_argument_arrives_as_it_does_in_a_check(generated, hint, data):
    def target(value: hint):
        return repr(value)

    in_a_check = Arguments(target, ["value"], True).call()({"value": copy.deepcopy(data)})
    assert generated(target, [data], {}) == in_a_check


def test_a_method_is_called_on_an_object_made_from_the_case():
    write(
        "tills.py",
        """
        from fractions import Fraction
        class Till:
            def __init__(self, rate: Fraction): self.rate = rate
            def fee(self, amount): return amount * self.rate
        """,
    )
    how = {"file": "tills.py", "function": "Till.fee", "placed": ["self", "amount"]}
    recipe = Recipe(kind="python", how=how, seconds=1, right=3)
    names_of(recipe, {"self": {"rate": "0.5"}, "amount": 6})["test_a_a"]()
