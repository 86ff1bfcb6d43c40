"""A mistake in an `@oracle` function is told with its line, and is never the target's."""

import contextlib
import math

import pytest
from support import write

from lastcent.conformance import CannotRun
from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of, contracts_in
from lastcent.oracles import (
    Day,
    ListOf,
    Money,
    Number,
    oracle,
    require,
    rounded,
)
from lastcent.strategies._sweep import Sweep

AMOUNT = Money(0, 10**12)


def a_float(amount):
    return rounded(amount * math.log(3), "floor")


def a_float_compared(amount):
    return int(amount > math.pi)


def made_a_float(amount):
    return int(float(amount) / 49 * 7)


def a_swallowed_float(amount):
    with contextlib.suppress(Exception): return int(math.exp(amount / 10**12))  # noqa: E701 # fmt: skip
    return 0


def endless_text(amount):
    return f"{amount / 3}"


def two_meanings(amount):
    return rounded(-amount / 2, "floor")


def an_exception(amount):
    return 100 // (amount - 4711)


def not_whole(amount):
    return {"fee": amount / 7}


def no_mode(amount):
    return rounded(amount, "nearest")


def never_met(amount):
    return require(amount < 0)


def an_exit(amount):
    raise SystemExit(0)


def no_return(amount):
    amount += 1


def no_end(amount):
    while amount >= 0:
        amount += 1


@pytest.mark.parametrize(
    ("function", "told"),
    [
        (a_float, "is a float"),
        (a_float_compared, "3.14.* is a float"),
        (made_a_float, "`float` makes"),
        (a_swallowed_float, "turned into a float"),
        (endless_text, "as text"),
        (two_meanings, "'toward-zero' or 'toward-minus'"),
        (an_exception, 'ZeroDivisionError(.|\n)*{"amount": 4711}'),
        (not_whole, "fee holds .* never end"),
        (no_mode, "'nearest' is not a rounding mode"),
        (never_met, "no input .* a `require` is not met"),
        (an_exit, "SystemExit"),
        (no_return, "without a `return`"),
        (no_end, "may never end"),
    ],
)
def test_a_mistake_names_the_line_and_the_input(function, told):
    with pytest.raises(CannotRun, match=told) as caught:
        list(
            Sweep(bind(contract_of(oracle(amount=AMOUNT)(function)), {}, {}).generator, 1).cases(
                500
            )
        )
    assert f"test_own_rule_mistakes.py, line {function.__code__.co_firstlineno + 1}" in str(
        caught.value
    )
    assert '{"amount": ' in str(caught.value)


@pytest.mark.parametrize(
    ("declare", "told"),
    [
        (lambda: oracle(price=AMOUNT)(a_float), "takes amount, and @oracle gives kinds for price"),
        (lambda: oracle(amount=int)(a_float), "is not a kind"),
        (lambda: oracle(amount=AMOUNT)(lambda amount, *, rate=[5]: 0), "rate needs a default"),
        (lambda: oracle(a_float), "needs a kind for each argument"),
        (lambda: Money(5, 4), "above the upper bound"),
        (lambda: Number(0, "0.125", places=2), "more than 2 decimals"),
        (lambda: Day("2024-02-30", "2024-12-31"), "not a date"),
        (lambda: ListOf(AMOUNT, 0, 10**6), "100,000"),
    ],
)
def test_a_slip_in_a_declaration_is_explained(declare, told):
    with pytest.raises((TypeError, ValueError), match=told):
        declare()


def rule_file(top="", body="n", kind="Money(0, 999)"):
    lines = [
        "from lastcent.oracles import *",
        top,
        f"@oracle(n={kind})",
        f"def fee(n): return {body}",
    ]
    return write("rule.py", "\n".join(filter(None, lines)))


@pytest.mark.parametrize(
    ("top", "body"),
    [("SEEN = []", "SEEN.append(n) or sum(SEEN)"), ("FEES = [30]", "n + (FEES or [0]).pop()")],
)
def test_an_oracle_that_remembers_its_calls_is_refused(top, body):
    with pytest.raises(CannotRun, match="fee gave two answers for one input"):
        contracts_in(rule_file(top, body))


def test_an_iterator_that_outlives_a_call_is_refused_unless_a_parameter_hides_it():
    with pytest.raises(CannotRun, match="empty after one use"):
        contracts_in(rule_file("FEES = map(int, '35')", "sum(FEES) if n == 777 else n"))
    assert len(contracts_in(rule_file("n = iter([1])", "n + 1"))) == 1
