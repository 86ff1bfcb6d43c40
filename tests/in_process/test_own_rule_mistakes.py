"""A mistake in an `@oracle` function is told with its line, and is never the target's."""

from decimal import Decimal
from fractions import Fraction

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
    return rounded(amount * 0.029, "floor")


def a_float_compared(amount):
    return int(amount > 1e3)


def an_exception(amount):
    return 100 // (amount - 4711)


def not_whole(amount):
    return {"fee": amount / 7}


def no_mode(amount):
    return rounded(amount, "nearest")


def never_met(amount):
    return require(amount < 0)


def a_wrapped_float(amount):
    return int(amount * Decimal(0.03))  # noqa: RUF032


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
        (a_float, "0.029 is a float"),
        (a_float_compared, "1000.0 is a float"),
        (an_exception, 'ZeroDivisionError(.|\n)*{"amount": 4711}'),
        (not_whole, "fee holds .*/7, which is not whole"),
        (no_mode, "'nearest' is not a rounding mode"),
        (never_met, "no input .* a `require` is not met"),
        (a_wrapped_float, "0.03 is a float, and keeps its error"),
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
        (lambda: oracle(amount=AMOUNT)(lambda amount, *, rate=0.5: 0), "rate needs a default"),
        (lambda: Money(0, 1e6), "not exact"),
        (lambda: Money(5, 4), "above the upper bound"),
        (lambda: Number(0, "0.125", places=2), "more than 2 decimals"),
        (lambda: Day("2024-02-30", "2024-12-31"), "not a date"),
        (lambda: ListOf(AMOUNT, 0, 10**6), "100,000"),
    ],
)
def test_a_slip_in_a_declaration_is_explained(declare, told):
    with pytest.raises((TypeError, ValueError), match=told):
        declare()


@pytest.mark.parametrize("wrap", [Decimal, Fraction])
def test_a_table_of_wrapped_floats_is_a_mistake_unless_they_are_exact(wrap):
    def rule(rate):
        rates = {"basic": wrap(0.125), "pro": wrap(rate), "third": Fraction(1, 3)}
        return oracle(amount=AMOUNT)(lambda amount: int(amount * rates["pro"]))

    assert rule("0.019")(1000) == 19
    with pytest.raises(ValueError, match="0.019 is a float"):
        rule(0.019)(1000)


def rule_file(top="", body="n", kind="Money(0, 999)"):
    lines = [
        "from lastcent.oracles import *",
        top,
        f"@oracle(n={kind})",
        f"def fee(n): return {body}",
    ]
    return write("rule.py", "\n".join(filter(None, lines)))


@pytest.mark.parametrize(("written", "meant"), [("10^12", "10..12"), ("3 * 2^31 - 1", "2..31")])
def test_a_caret_for_a_power_is_refused(written, meant):
    with pytest.raises(CannotRun, match=f"line 2: .* not a power. Write {meant}"):
        contracts_in(rule_file(kind=f"Money(0, {written})"))


def test_a_comma_between_thousands_is_refused():
    with pytest.raises(CannotRun, match="line 2: a comma splits a number"):
        contracts_in(rule_file(kind="Number(1, 10,000)"))


@pytest.mark.parametrize("values", ['"DE", "FR" "NL"', '*["DE", "FR"  # France\n"NL"]'])
def test_a_missing_comma_between_choices_is_refused(values):
    with pytest.raises(CannotRun, match='joins "FR" and "NL"'):
        contracts_in(rule_file(kind=f"Choice({values})"))


def scaled_by(rate):
    return oracle(amount=AMOUNT)(lambda amount: rounded(amount * rate, "floor"))


@pytest.mark.parametrize(
    ("rate", "meant"),
    [
        (Decimal(1) / 12, "1, 12"),
        (Decimal("-0.0725") / 365, "-29, 146000"),
        (1 + Decimal(5) / 1200, "241, 240"),
        (Decimal(1 / 12), "1, 12"),
        (Fraction(2 / 3), "2, 3"),
    ],
)
def test_a_quotient_that_was_rounded_outside_the_function_is_a_mistake(rate, meant):
    with pytest.raises(ValueError, match=rf"Write Fraction\({meant}\)"):
        scaled_by(rate)(12)


@pytest.mark.parametrize(
    "rate",
    [
        Decimal(1) / 8,
        Decimal(2).sqrt(),
        Decimal("0.333333333333333333"),
        Decimal("1.000000000000000000000000001"),
        Fraction("0.08333333333333333333333333333"),
        Fraction(3, 2**60),
    ],
)
def test_digits_that_may_be_meant_are_taken_as_they_are(rate):
    assert scaled_by(rate)(10**12) == 10**12 * Fraction(rate) // 1


def test_an_infinite_decimal_that_the_oracle_only_names_is_no_mistake():
    ends = {"top": Decimal("Infinity"), "unset": Decimal("NaN"), "low": 5}
    assert oracle(amount=AMOUNT)(lambda amount: amount + ends["low"])(1) == 6


@pytest.mark.parametrize(
    ("table", "is_refused"),
    [("{'a': 9, 'b': 2,\n'a': 1}", True), ("{**{'a': 9}, **{'b': 2}, 'a': 1, 'a': 1}", False)],
)
def test_a_key_with_two_values_is_refused(table, is_refused):
    path = rule_file(f"MOST = {table}", kind="Money(0, MOST['a'])")
    if is_refused:
        with pytest.raises(CannotRun, match="line 3: the key 'a' is given twice"):
            contracts_in(path)
    else:
        assert len(contracts_in(path)) == 1


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("FEES = map(int, '35')", "n + sum(FEES)"),
        ("FEES = {'eu': (fee for fee in [3])}", "n + sum(FEES['eu'])"),
        ("TIERS = reversed([1, 50])", "sum(n > top for top in TIERS)"),
        ("def f(n, tiers=zip([9], [3])): return [b for a, b in tiers if n == a]", "f(n)"),
    ],
)
def test_an_iterator_that_outlives_a_call_is_refused(top, body):
    with pytest.raises(CannotRun, match=r"empty after one use. Put list\(...\) around it"):
        contracts_in(rule_file(top, body))


@pytest.mark.parametrize(
    ("top", "body", "kind"),
    [
        ("n = iter([1])", "n + 1", "Money(0, 9)"),
        ("SIZES = iter([1, 2])", "n + 1", "Choice(*SIZES)"),
        ("import itertools; ids = itertools.count()", "[next(ids), n][1]", "Money(0, 9)"),
        ("from sys import stderr", "n if stderr else 0", "Money(0, 9)"),
    ],
)
def test_an_iterator_that_no_answer_uses_up_is_no_mistake(top, body, kind):
    assert len(contracts_in(rule_file(top, body, kind))) == 1


@pytest.mark.parametrize(
    ("top", "body"),
    [("SEEN = []", "SEEN.append(n) or sum(SEEN)"), ("FEES = [30]", "n + (FEES or [0]).pop()")],
)
def test_an_oracle_that_remembers_its_calls_is_refused(top, body):
    with pytest.raises(CannotRun, match="fee gave two answers for one input"):
        contracts_in(rule_file(top, body))
