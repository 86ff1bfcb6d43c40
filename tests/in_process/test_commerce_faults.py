"""The known faults of the commerce contracts: public reports of them, and how soon they show."""

from inspect import isfunction, signature

import pytest
from support.commerce import (
    AGEING,
    BET,
    COMMERCE,
    CONVERSION,
    INVOICE,
    MINOR,
    POINTS,
    RETURNS,
    everyday,
    right,
)

from lastcent.conformance._contracts.answers import answer_of, named
from lastcent.conformance._contracts.bound import Deviation, variant
from lastcent.conformance._contracts.built_in import BUILT_IN
from lastcent.conformance._contracts.registry import find_contract

USD = {"code": "USD", "places": 2}


def invoice(discount, *lines):
    plain = {"quantity": "1", "percent_off": "0", "amount_off": 0}
    lines = [{**plain, "price": price, "rate": rate} for price, rate in lines]
    return {"lines": lines, "discount": discount, "inclusive": False}


def order(quantity, price, discount, tax, rate, returns):
    line = {"quantity": quantity, "price": price, "discount": discount, "tax": tax, "rate": rate}
    return {"lines": [line], "returns": [[0, 1]] * returns}


def script(*commands):
    keys = {"earn": "expires", "redeem": "id", "refund": "of"}
    commands = [
        {"op": op, "day": 0, "amount": amount, keys[op]: more} for op, amount, more in commands
    ]
    return {"commands": [*commands, {"op": "balance", "day": 10}]}


def book(due, *credits):
    invoices = [{"id": "a", "date": "2024-01-01", "due": due, "amount": 100}]
    credits = [{"date": day, "amount": amount, "invoice": id} for day, amount, id in credits]
    return {"as_of": "2024-03-31", "edges": [0, 30], "invoices": invoices, "credits": credits}


def single(price, deduction="0", tied=1):
    leg = {"price": price, "result": "win", "deduction": deduction, "terms": "1/4", "tied": tied}
    return {"stake": 1000, "sizes": [1], "each_way": False, "legs": [leg | {"places_left": 1}]}


EXCHANGE = {"deduction": "exchange"}
IN_DOLLARS = {"amount": 1005, "source": USD | {"rate": "1"}}

# The fault, a case, its rules, a field, the right value and the fault's.
REPORTED = [
    (MINOR, "double-truncated", {"amount": "599.80", "currency": USD}, {}, "minor", 59980, 59979),
    (
        MINOR,
        "text-zeros-dropped",
        {"amount": "48.6", "currency": USD},
        {},
        "text",
        "48.60",
        "48.6",
    ),
    (INVOICE, "order-discount-twice", invoice(10, ("100", "0")), {}, "gross", 90, 80),
    (
        *(INVOICE, "discount-off-every-rate", invoice(2000, ("10000", "10"), ("10000", "20"))),
        *({}, "tax", 2700, 2400),
    ),
    (RETURNS, "return-bears-whole-discount", order(2, 50, 10, 0, "0", 1), {}, "gross", [45], [40]),
    (
        *(RETURNS, "return-taxed-afresh", order(3, 999, 0, 599, "20", 3)),
        *({}, "gross", [1199, 1198, 1199], [1199, 1199, 1199]),
    ),
    (
        *(CONVERSION, "exponents-ignored"),
        IN_DOLLARS | {"target": {"code": "JPY", "places": 0, "rate": "150"}},
        *({}, "amount", 1508, 150750),
    ),
    (
        *(POINTS, "spent-points-expire"),
        script(("earn", 100, 10), ("redeem", 100, "r"), ("earn", 50, None)),
        *({}, "results", [100, 100, 50, 50], [100, 100, 50, 0]),
    ),
    (
        *(POINTS, "refund-charged-again"),
        script(("earn", 100, None), ("redeem", 40, "r"), ("refund", 40, "r"), ("redeem", 10, "s")),
        *({}, "results", [100, 40, 40, 10, 90], [100, 40, 40, 10, 50]),
    ),
    (AGEING, "edge-in-no-bucket", book("2024-03-01"), {}, "buckets", [0, 100, 0], [0, 0, 0]),
    (
        AGEING,
        "later-payments-count",
        book("2024-03-31", ("2024-04-01", 100, "a")),
        {},
        "balance",
        100,
        0,
    ),
    (
        *(AGEING, "advance-in-no-bucket", book("2024-03-31", ("2024-03-30", 40, None))),
        *({}, "buckets", [100, -40, 0], [100, 0, 0]),
    ),
    (BET, "dead-heat-ignored", single("5", tied=2), {}, "payout", 2500, 5000),
    (BET, "deduction-under-one", single("1.2", deduction="0.25"), EXCHANGE, "payout", 1010, 900),
]


@pytest.mark.parametrize("report", REPORTED, ids=lambda report: report[1])
def test_a_reported_mechanism_has_its_right_value_and_its_fault(report):
    contract, name, case, rules, field, right_value, wrong_value = report
    (fault,) = [fault for fault in find_contract(contract).faults if fault.name == name]
    faulty = fault.variant.under(rules)
    assert named(faulty, right(contract, case, **rules))[field] == right_value
    assert answer_of(faulty, case)[field] == wrong_value


@pytest.mark.parametrize("contract", BUILT_IN, ids=lambda contract: contract.name)
def test_a_fault_takes_the_arguments_of_the_step_that_it_replaces(contract):
    def defaults(method):
        return [parameter.default for parameter in signature(method).parameters.values()]

    for fault in contract.faults:
        members = vars(fault.variant.__bases__[0])
        steps = {step: method for step, method in members.items() if isfunction(method)}
        assert steps and fault.description, fault.name
        for step, method in steps.items():
            assert defaults(method) == defaults(getattr(contract.oracle, step)), fault.name


def test_two_faults_in_one_step_both_take_effect():
    contract = find_contract("subledger-tieout")
    names = ("repeated-rows-merged", "rows-through-float")
    both = [Deviation(fault) for fault in contract.faults if fault.name in names]
    case = {"control": [[0, 29], [0, 29]], "sub": {}, "as_of": 0}
    assert variant(contract.oracle.under({}), both).answer(case)["control"] == 28


def test_no_two_faults_have_one_name():
    names = [fault.name for contract in BUILT_IN for fault in contract.faults]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("contract", COMMERCE)
def test_the_sweep_alone_exposes_each_fault_and_tells_it_from_the_others(contract):
    found = find_contract(contract)
    oracles = {fault.name: fault.variant.under({}) for fault in found.faults}
    alike = [["right", *oracles]]
    oracles["right"] = found.oracle.under({})
    for solved in everyday(contract):
        by_answer = {}
        for number, names in enumerate(alike):
            for name in names:
                answer = repr(answer_of(oracles[name], solved.case))
                by_answer.setdefault((number, answer), []).append(name)
        alike = [names for names in by_answer.values() if len(names) > 1]
    assert alike == []
