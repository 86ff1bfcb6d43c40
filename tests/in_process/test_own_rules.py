"""An `@oracle` can be called like a target, and is exact in all the code that it reaches."""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from support import write
from support.order_rule import order_total

from lastcent.conformance._contracts.own_rules import contracts_in
from lastcent.oracles import (
    Day,
    InvalidInput,
    Money,
    oracle,
    rounded,
)

AMOUNT = Money(0, 10**12)


def test_it_is_called_with_plain_data_and_house_rules():
    lines = [{"price": 5000, "quantity": 1, "rate": "0.57"}]
    assert order_total(lines, 29) == {"vat": 29, "due": 5000}
    assert order_total(lines=lines, voucher=10**9, rounding="floor") == {"vat": 28, "due": 0}


@pytest.mark.parametrize(
    ("line", "rules", "told"),
    [
        ({"price": 0}, {}, r"lines\[0\].price is 0, outside"),
        ({"rate": "0.575"}, {}, r"lines\[0\].rate is '0.575', outside"),
        ({"rate": 0.5}, {}, r"lines\[0\].rate: Expected `str`"),
        ({}, {"rounding": "up"}, "rounding"),
    ],
)
def test_a_call_outside_its_kinds_names_the_field(line, rules, told):
    with pytest.raises(InvalidInput, match=told):
        order_total([{"price": 1, "quantity": 1, "rate": "1", **line}], 0, **rules)


@cache
def third(number):
    return number / 3


@dataclass
class Share:
    cents: int

    def third(self):
        return self.cents / 3


BY_PLAN = {"a": lambda cents: cents / 3, "b": lambda cents: cents / 7, "c": third}


def test_division_is_exact_even_between_plain_integers_and_in_helpers():
    @oracle(amount=AMOUNT, day=Day("2020-01-01", "2020-12-31"))
    def idioms(amount, day, *, rate=Fraction(1, 8)):
        share = Share(min(amount, 10**17 + 1))
        share.cents /= 3
        days = (date(2021, 1, 1) - day).days
        return [
            share.cents * 3,
            third(10**17 + 1) * 3,
            rounded(sum([]) / 7 + days / 366, "floor"),
            math.floor(Decimal("0.1") * 30),
            2**-1 * 2,
            rounded(-5 / 2, "half-up"),
            rate * 8,
            day + timedelta(days=days),
            0 < amount <= 7,
        ]

    expected = [7, 10**17 + 1, 1, 3, 1, -3, 2, "2021-01-01", True]
    assert idioms(7, "2020-01-01", rate="1/4") == expected
    assert type(third(1)) is float, "the vendor's own helper is left as it was"


def test_methods_tables_of_lambdas_closures_and_other_modules_are_exact_too(monkeypatch):
    monkeypatch.syspath_prepend(
        write("tools/own_tools.py", "def ninth(n): return n / 9").parent.absolute()
    )
    import own_tools

    def enclosed(cents):
        return cents / 11

    @oracle(amount=Money(0, 10**20), day=Day("2020-01-01", "2020-12-31"))
    def parts(amount, day):
        weeks = (day - date(2020, 1, 1)) / timedelta(weeks=1)
        return [
            Share(amount).third() * 3,
            BY_PLAN["a"](amount) * 3,
            BY_PLAN["b"](amount) * 7,
            own_tools.ninth(amount) * 9,
            enclosed(amount) * 11,
            min(amount, math.inf),
            weeks * 7 * amount,
        ]

    assert parts(10**19 + 1, "2020-01-02") == [10**19 + 1] * 7
    assert {type(Share(1).third()), type(BY_PLAN["b"](1)), type(own_tools.ninth(1))} == {float}


class Tariff:
    @classmethod
    def _ninth(cls, cents):
        return cents / 9


def test_dotted_imports_private_methods_and_computed_places_are_exact_too(monkeypatch):
    write("lib/own_package/parts.py", "def seventh(n): return n / 7")
    monkeypatch.syspath_prepend(Path("lib").absolute())
    import own_package.parts

    @oracle(amount=Money(0, 10**20))
    def parts(amount):
        table, keys = {"x": amount}, iter("xy")
        table[next(keys)] /= 3
        ninth, seventh = Tariff._ninth(amount), own_package.parts.seventh(amount)
        return [int(table["x"] * 3), int(ninth * 9), int(seventh * 7), next(keys)]

    assert parts(10**19 + 1) == [*[10**19 + 1] * 3, "y"]


RULE = """
    import functools
    from lastcent.oracles import Money, oracle
    from rates import RATE

    @functools.cache
    @oracle(amount=Money(0, 99))
    def tax(amount):
        return amount * RATE
"""


def test_each_file_gets_its_own_helpers_and_no_oracle_in_it_is_passed_over():
    for place, rate in (("eu", 20), ("us", 7)):
        write(f"{place}/rates.py", f"RATE = {rate}")
        (contract,) = contracts_in(write(f"{place}/rule.py", RULE).absolute())
        assert contract.oracle.under({}).answer({"amount": 1}) == rate
