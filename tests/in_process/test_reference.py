"""Comparing two versions with no oracle: OLD's reply is the right one."""

from itertools import count
from pathlib import Path

import pytest
from support import write
from support.fakes import simulate

from lastcent.conformance._contracts.own_rules import inputs_contract
from lastcent.conformance._watch.coverage import Changes
from lastcent.conformance._watch.watch import Point
from lastcent.oracles import Money
from lastcent.reports import Failure


@pytest.fixture(scope="module")
def compare():
    contract = inputs_contract("fee", {"amount": Money(0, 1000)})
    return lambda *sides: simulate(contract, *(lambda c, f=f: f(c["amount"]) for f in sides))


def raising(error, above=500):
    def fee(amount):
        if amount > above:
            raise error(f"not {amount}")
        return amount

    return fee


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (abs, lambda n: f"{n}.0".encode(), "pass"),
        (lambda n: {"a": n, "b": 1}, lambda n: {"b": 1, "a": n}, "pass"),
        (raising(KeyError, 990), raising(KeyError, 990), "pass"),
        (abs, str, "fail"),
        (lambda n: [n % 2], lambda n: [n % 2 == 1], "fail"),
        (lambda n: f"{n}.0", lambda n: f"{n}.00", "fail"),
        (lambda n: n or None, abs, "fail"),
        (raising(KeyError), raising(ValueError), "fail"),
        (raising(KeyError, 1), raising(KeyError, 1), "inconclusive"),
        (lambda n: 7, lambda n: 7, "inconclusive"),
    ],
)
def test_any_difference_in_value_or_type_of_error_fails(compare, old, new, verdict):
    assert compare(old, new).verdict == verdict


def test_a_difference_is_shrunk_and_holds_both_answers(compare):
    (failure,) = compare(lambda n: {"fee": n}, lambda n: {"fee": min(n, 500)}).failures
    assert (failure.kind, failure.input) == ("wrong-answer", {"amount": 501})
    assert (failure.expected, failure.actual) == ({"fee": 501}, {"fee": 500})
    assert [(wrong.field, wrong.difference) for wrong in failure.differences] == [
        ("answer.fee", "-1")
    ]


def test_an_error_on_one_side_only_is_a_difference(compare):
    (failure,) = compare(raising(KeyError), abs).failures
    assert (failure.expected_error, failure.actual) == ("KeyError", 501)
    (failure,) = compare(abs, raising(KeyError)).failures
    assert (failure.kind, failure.expected, failure.expected_error) == ("error", 501, "")


def test_an_old_version_that_disagrees_with_itself_is_no_reference(compare):
    serial = count()
    result = compare(lambda n: [n, next(serial)], lambda n: [n, next(serial)])
    assert (result.verdict, result.failures) == ("error", [])


def test_a_changed_line_counts_for_the_statement_that_holds_it():
    source = (
        "RATE = 3\ndef fee(a):\n    if a:\n        return max(\n            a, 1)\n    return 0\n"
    )
    old = str(write("old/fees.py", source).absolute())
    new = str(write("new/fees.py", source.replace("1)", "2)").replace("3", "4")).absolute())
    changes, shown = Changes([old], [new]), str(Path("new/fees.py"))
    statements = {(Point(new, line, "statement", 0, ""), line != 4) for line in (3, 4, 6)}
    assert changes.not_run(statements) == {shown: [4]}
    for ran, line in (([3, 4], 4), ([3, 6], 1)):
        failure = Failure(id="", kind="wrong-answer", input={})
        changes.point_out(failure, [(new, line) for line in ran])
        assert failure.changed_lines == {shown: [line]}
        assert [(suspect.file, suspect.line) for suspect in failure.suspects] == [(shown, line)]
