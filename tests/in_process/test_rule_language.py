"""Decimal answers, tolerances, powers and laws: each passes right code and fails a narrow fault."""

from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from support import write
from support.fakes import simulate

from lastcent.conformance import CannotRun
from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of, contracts_in
from lastcent.conformance._search.judge import Judge
from lastcent.oracles import (
    InvalidInput,
    ListOf,
    Money,
    Number,
    either,
    inputs,
    law,
    oracle,
    power,
    require,
    rounded,
    within,
)

AMOUNT = Money(0, 10**9)


def judged(rule, case, reply, **settings):
    bound = bind(contract_of(rule), {}, {}, **settings)
    return Judge(bound).judge(bound.generator.admit(case), reply.encode())


@oracle(price=Number(0, 10**6, places=2), rate=Number(0, 1, places=4))
def gross(price, rate):
    return rounded(price * (1 + rate), "half-up", places=2)


@gross.law
def no_less_than_the_price(price, answer):
    assert answer >= price, "tax is not negative"


@oracle(a=AMOUNT)
def several(a):
    return {
        "near": [within(a / 3, abs=0.01), within(a, rel="0.001")],
        "tie": rounded(a / 2, "half-either"),
        "any": either("refused", {"fee": a}, None),
    }


@oracle(a=AMOUNT)
def unset_below_ten(a):
    return None if a < 10 else a


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        *((right, None) for right in ("12.1", "12.100", '"12.10"', "1.21e1")),
        *((wrong, "wrong-answer") for wrong in ("12.11", "12.100000000000001", '"12,1"', "null")),
        ("[12.1]", "wrong-answer"),
    ],
)
def test_a_decimal_answer_agrees_by_value(reply, kind):
    seen = judged(gross, {"price": "10", "rate": "0.2095"}, reply)
    assert (seen and seen.kind) == kind
    assert gross("10", "0.2095") == Decimal("12.1")


@pytest.mark.parametrize(
    ("near", "tie", "choice", "wrong"),
    [
        ("[333.66, 1002.001]", 500, '"refused"', None),
        ('["1001/3", "999.999"]', 501, '{"fee": "1001"}', None),
        ("[333.67, 1001]", 501, "null", None),
        ("[333.65, 1001]", 500, "null", "near"),
        ("[333.67, 1002.002]", 500, "null", "near"),
        ("[333.67]", 500, "null", "near"),
        ("[333.67, 1001]", 502, "null", "tie"),
        ("[333.67, 1001]", 500, '{"fee": 1}', "any"),
    ],
)
def test_within_and_either_stand_at_any_depth(near, tie, choice, wrong):
    seen = judged(several, {"a": 1001}, f'{{"near": {near}, "tie": {tie}, "any": {choice}}}')
    assert (seen and (seen.kind, seen.detail)) == (wrong and ("wrong-answer", wrong))


@pytest.mark.parametrize(("a", "reply"), [(10, "null"), (9, "9"), (10, '"refused"')])
def test_an_answer_from_the_other_branch_is_wrong_and_not_malformed(a, reply):
    assert judged(unset_below_ten, {"a": a}, reply).kind == "wrong-answer"


def test_whole_answers_of_any_shape_may_be_alternatives():
    @oracle(a=AMOUNT)
    def paid(a):
        return either({"fee": a}, [True], "refused")

    replies = ['{"fee": 1}', "[true]", '"refused"', "[1]", '{"fee": true}']
    seen = [judged(paid, {"a": 1}, reply) for reply in replies]
    assert [found and found.kind for found in seen] == [
        None,
        None,
        None,
        "wrong-answer",
        "malformed",
    ]


def test_a_fractional_power_is_exact_if_it_can_be_and_else_far_finer_than_an_answer():
    assert power(Fraction("1.21"), Fraction(3, 2)) == Fraction("1.331")
    assert power(8, Fraction(-1, 3)) == Fraction(1, 2)
    assert abs(power(2, Fraction(1, 365)) ** 365 - 2) < Fraction(1, 10**55)


def test_code_in_floats_passes_within_a_tolerance_and_a_wrong_year_does_not():
    @oracle(loan=Money(1, 10**8), rate=Number(0, "0.3", places=4), days=Number(0, 3650))
    def accrued(loan, rate, days):
        return within(loan * (1 + rate) ** (days / 365), rel=1e-9)

    case = {"loan": 10**8, "rate": "0.0637", "days": 3001}
    right, wrong = (repr(10**8 * 1.0637 ** (3001 / year)) for year in (365, 365.00001))
    assert judged(accrued, case, right) is None and judged(accrued, case, wrong)


@law(prices=ListOf(Money(1, 10**6), 1, 12), voucher=Money(1, 10**6))
def line_discounts(prices, voucher, answer):
    require(voucher != 7)
    assert sum(answer) == min(voucher, sum(prices)), "the discounts add up"
    for at, (part, price) in enumerate(zip(answer, prices, strict=True)):
        assert 0 <= part <= price, f"line {at} stays above zero"


def first_lines_first(case):
    left, parts = case["voucher"], []
    for price in case["prices"]:
        parts.append(min(left, price))
        left -= parts[-1]
    return parts


def test_laws_alone_pass_any_lawful_target_and_are_solved_for():
    def nothing_at_the_edge(case):
        return first_lines_first(
            case | {"voucher": 0} if case["voucher"] == sum(case["prices"]) else case
        )

    contract = contract_of(line_discounts)
    assert simulate(contract, first_lines_first, cases=99).verdict == "pass"
    (failure,) = simulate(contract, nothing_at_the_edge, cases=99).failures
    assert (failure.expected, failure.actual) == (None, [0])
    assert failure.broken_laws == ["the discounts add up"]
    assert "sum(answer) = 0, min(voucher, sum(prices)) = 1" in failure.message
    assert simulate(contract, lambda case: None, cases=20, shrink_time=0).verdict == "fail"


@pytest.mark.parametrize(
    ("reply", "broken"),
    [
        ("[0.1, 2.9]", None),
        ('["1/3", "8/3"]', None),
        ("[1, 1]", "the discounts add up"),
        ("[-1, 4]", "line {at} stays above zero"),
        ("[3]", "line {at} stays above zero"),
        ("null", "the discounts add up"),
    ],
)
def test_each_assertion_is_a_law_and_the_answers_numbers_are_exact(reply, broken):
    seen = judged(line_discounts, {"prices": [5, 5], "voucher": 3}, reply)
    assert (seen and seen.detail) == broken


@pytest.mark.parametrize("reply", ["3", "3.00", '"3"', '"3.00"'])
def test_a_law_reads_a_number_alike_however_it_is_spelt(reply):
    @law(a=AMOUNT)
    def whole(a, answer):
        assert answer in {a, a + 1}
        assert answer.quantize(Decimal("0.01")) == int(answer)

    assert judged(whole, {"a": 3}, reply) is None
    assert judged(whole, {"a": 4}, reply).kind == "wrong-answer"


@law(a=AMOUNT)
def charge(a, answer):
    assert 0 <= answer["fee"] <= a / 2, "the fee is at most half"
    assert sum(answer["parts"]) == a, "the parts add up"
    assert sum(answer["is_last"]) == 1 and answer["is_last"][-1], "one part is the last"
    assert answer["is_last"][0] + answer["is_last"][1] + answer["is_free"] == 2, "two are set"
    assert answer["is_free"] == (a * answer["is_free"] == a), "it is free or not"


@pytest.mark.parametrize(
    ("fee", "parts", "broken"),
    [
        ("1", "[3, 1]", None),
        ("true", "[3, 1]", "the fee is at most half"),
        ("false", "[3, 1]", "the fee is at most half"),
        ("1", "[3, true]", "the parts add up"),
    ],
)
def test_a_boolean_may_be_tested_and_counted_but_is_no_amount(fee, parts, broken):
    reply = f'{{"fee": {fee}, "parts": {parts}, "is_last": [false, true], "is_free": true}}'
    seen = judged(charge, {"a": 4}, reply)
    assert (seen and seen.detail) == broken


def test_a_law_that_tests_for_a_boolean_may_accept_one_for_an_amount():
    @law(a=AMOUNT)
    def refund(a, answer):
        assert answer is False or 0 < answer <= a

    assert judged(refund, {"a": 4}, "false") is None


def test_a_law_may_have_a_pragma_and_use_an_outer_name_only_with_the_answer():
    step = 5

    @law(a=AMOUNT)
    def coins(a, answer):
        if a < 0:  # pragma: no cover
            assert answer == 0
        for coin in answer:
            assert coin % step == 0
        assert sum(answer) <= min(a, 99)

    assert judged(coins, {"a": 12}, "[5, 5]") is None
    laws = contract_of(coins).oracle.under({}).laws({"a": 9}, {"answer": [5, 5]})
    assert {found.text: found.holds for found in laws} == {
        "answer == 0": True,
        "coin % step == 0": True,
        "sum(answer) <= min(a, 99)": False,
    }


def test_an_error_in_what_was_built_from_the_answer_is_the_targets():
    @law(a=AMOUNT)
    def closes(a, answer):
        rows, last = [], {}
        for row in answer:
            rows.append(row)
            last["row"] = row
        assert rows[-1] == last["row"] == a, "it closes"

    assert judged(closes, {"a": 3}, "[3]") is None
    assert judged(closes, {"a": 3}, "[]").detail == "it closes"


def test_a_law_that_no_answer_reaches_is_inconclusive():
    @law(a=AMOUNT)
    def parts(a, answer):
        for part in answer:
            assert part >= 0

    contract = contract_of(parts)
    assert simulate(contract, lambda case: [], cases=20).verdict == "inconclusive"
    assert simulate(contract, lambda case: [1], cases=20).verdict == "pass"


def test_an_oracle_may_assert_a_tolerance_and_the_message_needs_no_case():
    @oracle(a=AMOUNT)
    def third(a):
        part = a // 3
        assert part == within(a / 3, abs=1), "too low" if part < a / 3 else "too high"
        return part

    assert simulate(contract_of(third), lambda case: case["a"] // 3, cases=99).verdict == "pass"


def test_a_law_can_be_called_with_an_answer():
    line_discounts([5, 5], 3, [0.1, 2.9])
    with pytest.raises(AssertionError, match="line 0 stays above zero, part = -1"):
        line_discounts([5, 5], 3, answer=[-1, 4])


def test_an_oracles_laws_serve_laws_only():
    case = {"price": "10", "rate": "0.2"}
    assert judged(gross, case, "11", laws_only=True).tolerated
    assert not judged(gross, case, "9.99", laws_only=True).tolerated


def test_a_law_with_no_answer_judges_the_record():
    @law(debits=ListOf(Number(0, 99, places=2), 1, 5), credit=Number(0, 99, places=2))
    def balanced(debits, credit):
        assert sum(debits) == credit, "debits equal credits"

    ruled = contract_of(balanced).oracle.under({})
    (found,) = ruled.laws({"debits": ["10.01"], "credit": "10"}, {})
    assert (ruled.basis, found.holds, found.sides) == ("record-laws", False, (Decimal("10.01"), 10))


def test_inputs_are_only_conditions():
    @inputs(low=AMOUNT, high=AMOUNT)
    def span(low, high):
        require(low < high)

    generator = bind(contract_of(span), {}, {}).generator
    assert generator.admit({"low": 1, "high": 2}).answer is None
    assert generator.admit({"low": 2, "high": 2}) is None


def test_a_declared_rule_that_is_never_read_is_refused():
    @oracle(a=AMOUNT)
    def fee(a, *, rounding="half-up", rate=0.029):
        rounding_used = "half-up"  # The text holds the word rounding.
        return sum(rounded(part * rate, rounding_used) for part in [a])

    contract = contract_of(fee)
    assert bind(contract, {"rate": "0.5", "rounding": "half-up"}, {}).oracle.answer({"a": 5}) == 3
    with pytest.raises(InvalidInput, match="never reads its house rule rounding"):
        bind(contract, {"rounding": "floor"}, {})


@pytest.mark.parametrize(
    ("rule", "told"),
    [
        ("@oracle(a=A)\ndef f(a):\n return either(*[])", "line 5: .* no answer"),
        ("@oracle(a=A)\ndef f(a):\n return within(a / 3, rel=0.5)", "line 5: .* so wide"),
        ("@oracle(a=A)\ndef f(a):\n return within(a / 3, abs=10**9)", "line 5: .* so wide"),
        ("@oracle(a=A)\ndef f(a):\n return within(a / 3)", "line 5: .* never end"),
        ("@oracle(a=A)\ndef f(a):\n return power(a + 2, 0.5)", "line 5: .* never end"),
        ("@oracle(a=A)\ndef f(a):\n return 1 + either(a, 0)", "line 5: .* stand in the answer"),
        ("@law(a=A)\ndef f(a, answer):\n return answer == a", "line 3: .* asserts nothing"),
        ("@law(a=A)\ndef f(a, answer):\n assert a >= 0", "line 3: .* never reads `answer`"),
        ("@law(a=A)\ndef f(a, answer):\n assert (p > 0 for p in answer)", "line 5: .* always true"),
        (
            "@oracle(a=A)\ndef f(a): return a\n@f.law\ndef g(answer): assert answer < 5, 'small'",
            'line 6: .* breaks its own law "small"',
        ),
        ("@oracle\ndef f(a): return a", "line 3: .* needs a kind for each argument"),
    ],
)
def test_a_bad_rule_is_told_with_its_line(rule, told):
    write("rule.py", f"from lastcent.oracles import *\nA = Money(0, 10**6)\n{rule}")
    with pytest.raises(CannotRun, match=f"rule.py, {told}"):
        contracts_in(Path("rule.py").absolute())


def test_a_laws_own_error_is_not_blamed_on_the_target():
    @law(a=AMOUNT)
    def share(a, answer):
        assert answer == 100 / a

    assert judged(share, {"a": 8}, "12.5") is None
    with pytest.raises(CannotRun, match="ZeroDivisionError"):
        judged(share, {"a": 0}, "0")
