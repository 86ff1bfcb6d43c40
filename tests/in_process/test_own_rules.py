"""`@oracle`: exact arithmetic, and what is derived from it."""

import json
import math
import re
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Literal

import jsonschema
import msgspec
import pytest
from support import write
from support.fakes import simulate

from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of, contracts_in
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

LINE = {"price": Money(1, 10**8), "quantity": Number(1, 500), "rate": Number(0, 100, places=2)}
AMOUNT = Money(0, 10**12)


@oracle(lines=ListOf(LINE, 1, 200), voucher=Money(0, 10**9))
def order_total(lines, voucher, *, rounding="half-up"):
    """VAT is rounded on each line. A voucher pays at most the whole order."""
    nets = [line["price"] * line["quantity"] for line in lines]
    taxes = (net * line["rate"] / 100 for net, line in zip(nets, lines, strict=True))
    vat = sum(rounded(tax, rounding, "VAT") for tax in taxes)
    gross = sum(nets) + vat
    return {"vat": vat, "due": gross - min(voucher, gross)}


def cases(rule, count, limits=None, hints=(), texts=()):
    generator = bind(contract_of(rule), {}, limits or {}).generator.with_hints(hints, texts)
    return [solved.case for solved in Sweep(generator, 1).cases(count)]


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


def test_the_situations_the_working_and_the_faults_are_derived():
    @oracle(amount=AMOUNT)
    def fee(amount, *, plan: Literal["basic", "pro"] = "basic", waived=False):
        if amount >= 5000:
            return min(rounded(amount * 29 / 1000, "half-even", "fee"), 2500)
        return 30

    contract = contract_of(fee)
    bound = bind(contract, {}, {})
    assert contract.oracle.alternatives == {"plan": ("basic", "pro"), "waived": (False, True)}
    assert bound.generator.met({"amount": 5000}, bound.oracle.solve({"amount": 5000})[1]) == {
        "amount equal to 5000",
        "the branch where amount >= 5000 is true is entered",
        "rounded(amount * 29 / 1000, 'half-even', 'fee') below 2500",
    }
    first = next(bound.oracle.explain({"amount": 5500}))
    assert first.text == "fee: 159.5 rounds half-even to 160"
    answers = {fault.name: fault.variant.under({}).answer for fault in contract.faults}
    assert answers["amount-5000-off-by-one"]({"amount": 5000}) == 30
    assert answers["fee-rounded-half-up"]({"amount": 6500}) == 189 == fee(6500) + 1
    assert answers["min-ignores-2500"]({"amount": 10**6}) == 29_000
    assert answers["in-32-bits"]({"amount": 10**8}) < 0


HOLIDAYS = {date(2025, 5, 26): 300, date(2025, 12, 25): 500}
LOCAL_RATES = {"10001": 887, "60601": 1025}


def test_every_branch_and_every_entry_of_a_table_is_a_situation():
    @oracle(day=Day("2020-01-01", "2039-12-31"), place=Number(10_000, 99_999), name=Name())
    def fare(day, place, name):
        if re.fullmatch(r"DE\d{9}", name):  # pragma: no cover
            return 0
        return HOLIDAYS.get(day, 0) + LOCAL_RATES.get(str(place), 600)

    result = simulate(contract_of(fare), lambda case: fare(**case), cases=200)
    assert result.verdict == "pass"
    assert [name.partition(", name)")[2] for name in result.out_of_reach] == [" is true"]
    entries = [name for name in result.situations if " equal to " in name]
    assert entries == [
        *("day equal to 2025-12-25", "day equal to 2025-05-26"),
        *("str(place) equal to '10001'", "str(place) equal to '60601'"),
    ]


@pytest.mark.parametrize(
    ("careless", "cause"),
    [(str.strip, "code-strip-without-upper"), (str.upper, "code-without-strip")],
)
def test_text_that_the_oracle_respells_is_sent_in_other_spellings(careless, cause):
    @oracle(code=Name())
    def discount(code):
        return 10 if code.strip().upper() == "WELCOME10" else 0

    def target(case):
        return 10 * (careless(case["code"]) == "WELCOME10")

    (failure,) = simulate(contract_of(discount), target, cases=200).failures
    assert failure.diagnosis.faults == [cause]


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


def test_a_block_that_no_case_enters_is_named():
    @oracle(code=Name(), count=Number(0, 5))
    def fare(code, count):
        total = sum(int(found) for found in re.findall(r"ZONE-(\d{9})", code))
        for _ in re.finditer(r"PASS-\d{9}", code):
            total -= 1
        while count > 5:
            count -= 1
        match count:
            case 0:
                total += 1
            case 9:
                total += 2
            case 10:
                raise ValueError(count)
        try:
            return total // (count + 1)
        except ZeroDivisionError:
            return 0

    result = simulate(contract_of(fare), lambda case: fare(**case), cases=200)
    assert result.verdict == "inconclusive" and result.situations["case 0 is entered"]
    assert [name.partition("(")[0] for name, met in result.situations.items() if not met] == [
        *("the loop over re.findall", "the loop over re.finditer"),
        *("the loop while count > 5 is entered", "case 9 is entered"),
        "except ZeroDivisionError is entered",
    ]


@pytest.mark.unmeasured
@pytest.mark.parametrize(
    ("band", "slip"),
    [
        (range(70_000, 91_234), "starts-early"),
        (range(70_002, 91_234), "starts-late"),
        (range(70_001, 91_233), "ends-early"),
        (range(70_001, 91_235), "ends-late"),
    ],
)
def test_a_range_that_is_off_by_one_fails_within_200_cases(band, slip):
    @oracle(amount=AMOUNT)
    def fee(amount):
        return 0 if amount in range(70_001, 91_234) else 50

    def target(case):
        return 0 if case["amount"] in band else 50

    (failure,) = simulate(contract_of(fee), target, cases=200).failures
    assert failure.diagnosis.faults == [f"amount-range-{slip}"]


def with_a_key_more(amount, code):
    answer = {"total": amount}
    if code == "STAFF":
        answer["discount"] = amount // 10
    return answer


def with_a_refusal(amount, code):
    if 3 * amount == 7_654_323:
        return "refused"
    return {"total": amount}


@pytest.mark.unmeasured
@pytest.mark.parametrize("function", [with_a_key_more, with_a_refusal])
def test_a_rare_branch_may_answer_in_another_shape(function):
    contract = contract_of(oracle(amount=AMOUNT, code=Name())(function))
    assert simulate(contract, lambda case: function(**case), cases=500).verdict == "pass"
    assert simulate(contract, lambda case: {"total": case["amount"]}, cases=500).verdict == "fail"
