"""The cases of an `@oracle` keep to its kinds, and are solved for its edges."""

import json
import math
from decimal import Decimal
from fractions import Fraction

import jsonschema
import msgspec
import pytest
from support.order_rule import LINE, order_total

from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.oracles import (
    Choice,
    Day,
    InvalidInput,
    ListOf,
    Money,
    Name,
    Number,
    oracle,
    require,
    rounded,
)
from lastcent.strategies._sweep import Sweep

AMOUNT = Money(0, 10**12)


def cases(rule, count, limits=None, hints=(), texts=()):
    generator = bind(contract_of(rule), {}, limits or {}).generator.with_hints(hints, texts)
    return [solved.case for solved in Sweep(generator, 1).cases(count)]


def test_every_case_keeps_to_the_kinds_and_to_narrowed_limits():
    @oracle(
        rows=ListOf({"who": Name(), "on": Day("2024-01-01", "2024-12-31"), **LINE}, 0, 50),
        plan=Choice("basic", "pro", "max"),
        shares=ListOf(Number("-0.5", "0.5", places=3), 2, 4),
    )
    def anything(rows, plan, shares):
        return len(rows)

    limits = {"max_rows": 3, "min_on": "2024-02-28", "max_on": "2024-03-01", "max_amount": 99}
    limits |= {"who_names": "simple", "rate_places": 1, "plan": ["pro"], "min_shares_item": "0"}

    def keeps(case):
        rows, days = case["rows"], ("2024-02-28", "2024-02-29", "2024-03-01")
        return (
            len(rows) <= 3
            and case["plan"] == "pro"
            and all(0 <= Fraction(share) <= Fraction(1, 2) for share in case["shares"])
            and all(row["on"] in days and 1 <= row["price"] <= 99 for row in rows)
            and all(row["who"].isalpha() and row["who"].isascii() for row in rows)
            and all(len(row["rate"].partition(".")[2]) <= 1 for row in rows)
        )

    wide = cases(anything, 400)
    assert all(map(keeps, cases(anything, 400, limits))) and sum(map(keeps, wide)) < 40
    schema = msgspec.json.schema(contract_of(anything).oracle.input_type)
    jsonschema.validate(wide[0], schema)
    assert {len(case["rows"]) for case in wide} >= {0, 1, 50}
    assert "2024-02-29" in json.dumps(wide)


@pytest.mark.parametrize(
    "limits", [{"max_voucher": 10**10}, {"rate_places": 3}, {"min_lines": 9, "max_lines": 8}]
)
def test_a_limit_cannot_widen_the_bounds_or_leave_nothing(limits):
    with pytest.raises(InvalidInput, match=[*limits][-1]):
        bind(contract_of(order_total), {}, limits)


def test_a_threshold_on_a_computed_figure_is_tried_from_both_sides():
    @oracle(lines=ListOf(LINE, 1, 9), credit=AMOUNT)
    def shipping(lines, credit):
        return 0 if sum(line["price"] * line["quantity"] for line in lines) - credit >= 7351 else 5

    def figure(case):
        return sum(line["price"] * line["quantity"] for line in case["lines"]) - case["credit"]

    assert {7350, 7351, 7352} <= set(map(figure, cases(shipping, 300)))


def test_the_ends_of_a_long_range_are_solved_for_and_not_walked_to():
    @oracle(amount=AMOUNT)
    def fee(amount):
        require(amount not in range(10**11, 2 * 10**11, 7))
        return 0 if 3 * amount in range(3 * 7_654_321_987, 10**9, -3) else 50

    assert [fee(amount) for amount in (5, 7_654_321_987, 7_654_321_988)] == [50, 0, 50]
    assert {333_333_333, 333_333_334} <= {case["amount"] for case in cases(fee, 2000)}


def test_a_cap_and_a_tie_are_met_together():
    def both(case):
        taxes = [
            line["price"] * line["quantity"] * Fraction(line["rate"]) for line in case["lines"]
        ]
        gross = order_total(case["lines"], 0)["due"]
        return gross == case["voucher"] > 1000 and any(tax % 100 == 50 for tax in taxes)

    assert any(map(both, cases(order_total, 3000)))


def test_a_rounding_is_brought_nearer_than_a_double_can_tell():
    @oracle(amount=AMOUNT, part=AMOUNT, whole=Money(1, 10**12))
    def share(amount, part, whole):
        return rounded(amount * part / whole, "half-up")

    def wrong(amount, part, whole):
        exact = Fraction(amount * part, whole)
        return exact < 10**13 and math.floor(amount * part / whole + 0.5) != share(
            amount, part, whole
        )

    assert sum(wrong(**case) for case in cases(share, 1000)) >= 5


def test_a_require_is_solved_for():
    @oracle(shares=ListOf(Number(1, 10**4), 2, 6), low=AMOUNT, high=AMOUNT)
    def basis_points(shares, low, high):
        require(sum(shares) == 9973)
        require(0 < high - low < 40)
        return low

    found = cases(basis_points, 200)
    assert all(
        sum(case["shares"]) == 9973 and 0 < case["high"] - case["low"] < 40 for case in found
    )
    assert len({json.dumps(case) for case in found}) > 150
    assert len({len(case["shares"]) for case in found}) > 2


def test_hints_are_tried_as_values_lengths_goals_and_names():
    @oracle(weights=ListOf(Number(0, 10**6), 1, 400), rate=Number(0, 99, places=3), code=Name())
    def total(weights, rate, code):
        return sum(weights)

    tests = [
        lambda case: 73_914 in case["weights"],
        lambda case: len(case["weights"]) == 137,
        lambda case: (
            len(case["weights"]) > 1 and sum(case["weights"]) == 73_914 > max(case["weights"])
        ),
        lambda case: Fraction(case["rate"]) == Fraction("7.125"),
        lambda case: case["code"] == "VIP",
    ]
    plain, hinted = (
        cases(total, 1500),
        cases(total, 1500, hints=[73_914, 137, Fraction("7.125")], texts=["VIP"]),
    )
    assert [any(map(test, hinted)) for test in tests] == [True] * 5
    assert not any(any(map(test, plain)) for test in tests)


def test_a_quotient_of_decimals_is_solved_for():
    @oracle(amount=AMOUNT)
    def weekly(amount):
        return rounded(amount * (Decimal(29) / 7000), "half-up")

    assert any(case["amount"] % 7000 == 3500 < case["amount"] for case in cases(weekly, 100))
