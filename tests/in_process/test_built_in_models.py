"""payment-holds and multi-currency-journal: worked figures, and a second implementation."""

import itertools
import subprocess
import sys
import threading

import event_books
import pytest

from lastcent.conformance._contracts.built_in import MODELS, built_in_model
from lastcent.strategies._internal import Sweep

HOLDS, JOURNAL = MODELS


def answers(contract, *commands, **rules):
    """Return the right answer to each `(op, fields)`. The nth command has the id cn."""
    oracle, steps = built_in_model(contract).oracle.under(rules), [[{"op": "open"}]]
    for number, (op, fields) in enumerate(commands, 1):
        id = {"id": f"c{number}"} if oracle.writes({"op": op}) else {}
        steps.append([{"op": op, **id, **fields}])
    oracle.validate({"steps": steps})
    return [answer for (answer,) in oracle.answer({"steps": steps})[1:]]


def capture(amount, final=False):
    return "capture", {"hold": "c2", "amount": amount, "final": final}


def refund(amount):
    return "refund", {"capture": "c3", "amount": amount}


def wait(days):
    return "wait", {"days": days}


VOID = "void", {"hold": "c2"}


@pytest.mark.parametrize(
    ("commands", "rules", "last", "balance", "available"),
    [
        ([capture(60), capture(40)], {}, "ok", 900, 900),
        ([capture(60), capture(41)], {}, "rejected", 940, 900),
        ([capture(60, final=True), capture(1)], {}, "rejected", 940, 940),
        ([capture(60), capture(1)], {"captures": "one"}, "rejected", 940, 940),
        ([capture(115)], {"over_capture_percent": 15}, "ok", 885, 885),
        ([capture(116)], {"over_capture_percent": 15}, "rejected", 1000, 900),
        ([capture(60), VOID], {}, "ok", 940, 940),
        ([capture(60), VOID], {"void_after_capture": False}, "rejected", 940, 900),
        ([wait(6), capture(1)], {}, "ok", 999, 900),
        ([wait(7), capture(1)], {}, "rejected", 1000, 1000),
        ([wait(28), capture(1)], {"hold_days": 29}, "ok", 999, 900),
        ([capture(60), refund(20), refund(20), refund(21)], {}, "rejected", 980, 940),
    ],
)
def test_a_hold_of_100_on_funds_of_1000(commands, rules, last, balance, available):
    start = ("deposit", {"amount": 1000}), ("authorise", {"amount": 100})
    reads = ("balance", {}), ("available", {})
    assert answers(HOLDS, *start, *commands, *reads, **rules)[-3:] == [last, balance, available]


TWO_CURRENCIES = [
    ("cash", "USD", 5),
    ("sales", "USD", -5),
    ("cash", "JPY", -7),
    ("sales", "JPY", 7),
]
ZEROS = [("cash", "USD", 0), ("sales", "USD", 0)]


@pytest.mark.parametrize(
    ("lines", "rules", "expected"),
    [
        (TWO_CURRENCIES, {}, ["ok", {"USD": 5, "JPY": -7}]),
        (TWO_CURRENCIES, {"mixed_entries": False}, ["rejected", {}]),
        ([("cash", "USD", 5), ("sales", "EUR", -5)], {}, ["rejected", {}]),
        (ZEROS, {}, ["rejected", {}]),
        (ZEROS, {"zero_lines": True}, ["ok", {}]),
    ],
)
def test_an_entry_balances_in_each_currency(lines, rules, expected):
    lines = [dict(zip(("account", "currency", "amount"), line, strict=True)) for line in lines]
    commands = ("post", {"lines": lines}), ("balances", {"account": "cash"})
    assert answers(JOURNAL, *commands, **rules) == expected


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        (HOLDS, {}),
        (HOLDS, {"hold_days": 29, "over_capture_percent": 15, "void_after_capture": False}),
        (HOLDS, {"captures": "one"}),
        (JOURNAL, {}),
        (JOURNAL, {"mixed_entries": False, "zero_lines": True}),
    ],
)
def test_a_second_implementation_agrees(name, rules, monkeypatch):
    monkeypatch.setattr(event_books, "RULES", rules)
    monkeypatch.setattr(event_books, "local", threading.local())
    monkeypatch.setenv("BOOKS", ":memory:")
    contract, books = built_in_model(name), itertools.count()
    limits = contract.generator.limits_type(races=False, max_steps=60)
    target = getattr(event_books, name.replace("-", "_"))
    for solved in Sweep(contract.generator(contract.oracle.under(rules), limits), 1).cases(60):
        book = next(books)
        assert [[target(book, command)] for (command,) in solved.case["steps"]] == solved.answer
    assert next(books) == 60


def test_finding_another_contract_builds_no_model():
    script = """if True:
        from lastcent.conformance._contracts import built_in, registry
        assert {*built_in.MODELS} < {*registry.registry().contracts}
        registry.find_contract("allocation")
        assert built_in.built_in_model.cache_info().currsize == 0
    """
    subprocess.run([sys.executable, "-c", script], check=True)
