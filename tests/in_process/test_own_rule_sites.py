"""The situations, the working and the likely faults that follow from an `@oracle`'s source."""

import re
from datetime import date
from typing import Literal

import pytest
from support.fakes import simulate

from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.oracles import (
    Day,
    Money,
    Name,
    Number,
    oracle,
    rounded,
)

AMOUNT = Money(0, 10**12)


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
