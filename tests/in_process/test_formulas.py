"""With no oracle, cases still land on the halves and the totals that money code turns on."""

from datetime import date
from fractions import Fraction

import pytest

from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.oracles import Day, ListOf, Money, Number, inputs
from lastcent.strategies._internal import Sweep

DAY = Day("2000-01-01", "2040-12-31")
LINE = {"price": Number(0, 10**6, places=2), "quantity": Number(1, 100)}


@inputs(amount=Money(0, 10**9))
def fee(amount): ...


@inputs(price=Number(0, 10**6, places=2), rate=Number(0, 1, places=4))
def gross(price, rate): ...


@inputs(lines=ListOf(LINE, 2, 20), percent=Number(0, 100, places=2))
def order(lines, percent): ...


@inputs(price=Money(0, 10**9), used=Number(1, 1000), days=Number(1000, 10**5))
def share(price, used, days): ...


@inputs(loan=Money(1, 10**9), rate=Number(0, 1, places=4), start=DAY, end=DAY)
def interest(loan, rate, start, end): ...


def subtotal(lines):
    return sum(Fraction(line["price"]) * line["quantity"] for line in lines)


def days(start, end):
    return (date.fromisoformat(end) - date.fromisoformat(start)).days


def is_half(figure):
    return figure % 1 == Fraction(1, 2)


@pytest.mark.parametrize(
    ("rule", "is_hard"),
    [
        (fee, lambda amount: is_half(amount * Fraction("0.0287"))),
        (fee, lambda amount: is_half(amount * Fraction(287, 10_000) / 12)),
        (
            gross,
            lambda price, rate: is_half(100 * Fraction(price) * (1 + Fraction(rate))) and rate[5:],
        ),
        (order, lambda lines, percent: subtotal(lines) == Fraction("7431.19")),
        (
            order,
            lambda lines, percent: is_half(subtotal(lines) * Fraction(percent)) and percent[4:],
        ),
        (share, lambda price, used, days: is_half(Fraction(price * used, days)) and price % 1000),
        (
            interest,
            lambda loan, rate, **ends: (
                is_half(loan * Fraction(rate) * days(**ends) / 365) and rate[5:]
            ),
        ),
    ],
)
def test_a_hard_case_is_among_the_first(rule, is_hard):
    literals = [Fraction("0.0287"), Fraction("7431.19"), 12, 30, 500]
    generator = bind(contract_of(rule), {}, {}).generator.with_hints(literals)
    hits = [solved for solved in Sweep(generator, 1).cases(1500) if is_hard(**solved.case)]
    assert hits
