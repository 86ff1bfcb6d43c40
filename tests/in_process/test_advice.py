"""A cause comes with a case that shows it, and following the advice ends the failure."""

import re
from itertools import islice, product

import pytest
from support import ALLOCATION, JOURNAL, PARLAY, REFUND, TIEOUT
from support.fakes import simulate
from support.terms import terms

from lastcent import oracles
from lastcent.conformance._clock import Clock
from lastcent.conformance._contracts.answers import gives, named
from lastcent.conformance._contracts.bound import Deviation
from lastcent.conformance._contracts.built_in import BUILT_IN
from lastcent.conformance._contracts.registry import find_contract
from lastcent.conformance._triage.advice import faults_in
from lastcent.conformance._triage.weighing import Answer, Scales
from lastcent.oracles._rounding import MODES, ROUND
from lastcent.reports._terminal import result_text
from lastcent.strategies._internal import Sweep

FAULTS = [(c, fault) for c in BUILT_IN if not c.oracle.raced for fault in c.faults]
IDS = [f"{contract.name}.{fault.name}" for contract, fault in FAULTS]


def fix_for(fault, bound):
    return next(faults_in((Deviation(fault),), (), bound)).mend


def fault_of(contract, name):
    return next(fault for fault in find_contract(contract).faults if fault.name == name)


def following(contract, fault=None, **rules):
    oracle = fault_of(contract, fault).variant if fault else find_contract(contract).oracle
    return oracle.under(rules).answer


def said(result):
    return " ".join(result_text(result).split())


def is_right(bound, target, case):
    return gives(bound.oracle, bound.fields, case, named(bound.oracle, target(case)))


@pytest.mark.unmeasured
@pytest.mark.parametrize(
    ("contract", "fault"),
    [
        pytest.param(*pair, id=name, marks=pytest.mark.seeds if index % 20 else ())
        for index, (pair, name) in enumerate(zip(FAULTS, IDS, strict=True))
    ],
)
def test_a_known_fault_is_shown_by_its_case_and_its_advice_ends_the_failure(contract, fault):
    assumed = {key: values[0] for key, values in fault.assumes.items()}
    target = fault.variant.under(assumed).answer
    result = simulate(contract, target, cases=200, shrink_time=1.5)
    failures = [failure for failure in result.failures if failure.kind == "wrong-answer"]
    blamed = [f for f in failures if fault.name in [cause.name for cause in f.diagnosis.causes]]
    assert blamed, said(result)
    for failure in blamed:
        fit = next(fit for fit in failure.diagnosis.fits if fault.name in fit.split(", "))
        bound = terms(contract.name, assumed)
        # Taking the fault out of the target, and changing nothing else, changes this answer.
        assert not is_right(bound, target, failure.input)
        assert [part for part in fit.split(", ") if "=" in part] == [
            f"{key}={value}" for key, value in bound.declared("rules").items()
        ]
    for failure in failures:
        declared = terms(contract.name, failure.diagnosis.rules)
        if failure.diagnosis.in_force and not failure.diagnosis.causes:
            assert is_right(declared, target, failure.input)
        if hint := failure.limit_hint:
            narrowed = terms(contract.name, limits={hint.key: hint.value})
            assert not narrowed.generator.admit(failure.input)


@pytest.mark.parametrize(("contract", "fault"), FAULTS, ids=IDS)
def test_no_advice_names_a_rounding_mode_that_is_not_in_force(contract, fault):
    alternatives = contract.oracle.alternatives
    keys = [key for key, values in alternatives.items() if set(values) == set(MODES)]
    assumed = fault.assumes
    for mode in MODES if keys else ():
        if all(mode in assumed.get(key, MODES) for key in keys):
            bound = terms(contract.name, dict.fromkeys(keys, mode))
            advice = fix_for(fault, bound)
            modes = re.findall(r"half[- ](?:up|even|down)", advice.replace(" to even", "-even"))
            assert {found.replace(" ", "-") for found in modes} <= {mode}, advice


@pytest.mark.parametrize("mode", MODES)
def test_the_formula_in_the_advice_rounds_as_the_rule_in_force_does(mode):
    fault = fault_of(REFUND, "quotient-in-doubles")
    advice = fix_for(fault, terms(REFUND, {"rounding": mode}))
    (formula,) = re.findall("`(.*)`", advice)
    for n, d in product([*range(40), 10**30 + 1], range(1, 9)):
        assert eval(formula, {"n": n, "d": d}) == ROUND[mode](n, d)


def test_doubles_under_half_even_get_no_half_up_formula():
    target = following(REFUND, "quotient-in-doubles", rounding="half-even")
    result = simulate(REFUND, target, cases=200, rules={"rounding": "half-even"})
    assert "rounds n / d half-even" in said(result) and not re.search("half.up", said(result))


def test_leftovers_to_the_first_parts_with_zero_weights_are_two_causes_each_with_its_case():
    def allocation(case, skip_zeros=False):
        total, weights = abs(case["total"]), case["weights"]
        parts = [total * weight // sum(weights) for weight in weights]
        takers = [index for index, weight in enumerate(weights) if weight or not skip_zeros]
        for index in takers[: total - sum(parts)]:
            parts[index] += 1
        return [part if case["total"] >= 0 else -part for part in parts]

    fault, policy = simulate(ALLOCATION, allocation).failures
    assert fault.input == {"total": 1, "weights": [0, 1, 1]}
    assert [cause.name for cause in fault.diagnosis.causes] == ["zero-weight-paid"]
    assert (policy.input, policy.diagnosis.causes) == ({"total": 1, "weights": [1, 2]}, [])
    assert policy.diagnosis.in_force == {"leftover": "largest-remainder"}
    fixed = simulate(
        ALLOCATION, lambda case: allocation(case, True), cases=500, rules=fault.diagnosis.rules
    )
    assert fixed.verdict == "pass"


def test_a_fault_is_not_blamed_under_a_rule_that_makes_its_advice_false():
    result = simulate(
        ALLOCATION, following(ALLOCATION, leftover="last"), rules={"leftover": "first"}
    )
    assert result.failures[0].diagnosis.fits == ["leftover=last"]


@pytest.mark.unmeasured
@pytest.mark.parametrize(
    ("contract", "in_force", "followed"),
    [
        (PARLAY, {}, {"payout_cap": 25_000_000}),
        (PARLAY, {}, {"payout_cap": 1003, "payout_rounding": "half-up"}),
        (PARLAY, {"payout_cap": 5000}, {"payout_cap": None}),
        (PARLAY, {"payout_cap": 5000}, {"payout_cap": 7500}),
        (REFUND, {}, {"earn_rate": "1/100"}),
        (REFUND, {}, {"earn_rate": "7/3", "rounding": "floor"}),
    ],
    ids=str,
)
def test_a_rules_value_is_read_off_the_answers(contract, in_force, followed):
    target = following(contract, **followed)
    result = simulate(contract, target, rules=in_force, cases=300)
    assert all(failure.diagnosis.rules == followed for failure in result.failures), said(result)
    assert "Breaks" not in said(result)
    declared = terms(contract, followed)
    for failure in result.failures:
        assert declared.generator.admit(failure.input) and is_right(declared, target, failure.input)


@pytest.mark.unmeasured
def test_a_rate_is_read_though_the_target_never_claws_more_than_was_earned():
    def refund_clawback(case):
        refunded, owed, claws = 0, 0, []
        for refund in case["refunds"]:
            refunded = min(refunded + refund, case["order_total"])
            claws.append(min(case["earned"], (refunded + 50) // 100) - owed)
            owed += claws[-1]
        left = case["balance"] - owed
        return {"claws": claws, "balance": max(left, 0), "debt": max(-left, 0)}

    (failure,) = simulate(REFUND, refund_clawback, cases=300).failures
    assert failure.diagnosis.rules == {"earn_rate": "1/100"}
    assert simulate(REFUND, refund_clawback, cases=500, rules={"earn_rate": "1/100"}).failures == []


def test_one_low_payout_is_not_called_a_cap():
    bound = terms(PARLAY)
    solved = sorted(islice(Sweep(bound.generator, 1).cases(), 250), key=lambda s: s.answer[1])
    answers = [Answer(case, named(bound.oracle, answer), False) for case, answer, _ in solved[:-1]]
    factor, payout = solved[-1].answer
    answers.append(Answer(solved[-1].case, {"factor": factor, "payout": payout - 7}, True))
    found = Scales(bound, answers, Clock(), float("inf")).weigh()
    assert (found.fitting, found.best, found.finished) == ((), (), True)


def test_a_wrong_result_of_a_script_is_shown_with_its_command():
    result = simulate(JOURNAL, following(JOURNAL, "empty-entry-accepted"))
    (wrong,) = result.failures[0].differences
    assert (wrong.field, wrong.expected, wrong.actual) == ("results[0]", '"rejected"', '"ok"')
    assert re.search(r'\(no lines\) -> rejected.*, but the target gave "ok"', said(result))


def test_a_list_of_names_of_the_right_length_says_which_are_wrong():
    def tieout(case):
        answer = oracles.subledger_tieout(case)
        return {**answer, "credit_balances": [f"{name}!" for name in answer["credit_balances"]]}

    (wrong,) = simulate(TIEOUT, tieout, shrink_time=3).failures[0].differences
    assert wrong.difference == 'missing: "a"; extra: "a!"'


def post(id, day, cents):
    return {"op": "post", "id": id, "day": day, "lines": [["a", cents], ["b", -cents]]}


READ = {"op": "balance", "account": "a", "as_of": 5}
ORDER = {"earned": 100, "order_total": 10_000, "refunds": [5000], "balance": 100}


@pytest.mark.parametrize(
    ("contract", "fault", "case", "right", "wrong"),
    [
        (
            REFUND,
            "nothing-clawed",
            ORDER,
            {"claws": [50], "balance": 50, "debt": 0},
            {"claws": [0], "balance": 100, "debt": 0},
        ),
        (
            JOURNAL,
            "balance-cache-stale",
            {
                "accounts": ["a", "b"],
                "commands": [post("e1", 5, 70), READ, post("e2", 3, 30), READ],
            },
            ["ok", 70, "ok", 100],
            ["ok", 70, "ok", 70],
        ),
        (
            JOURNAL,
            "lines-through-float",
            {"accounts": ["a", "b"], "commands": [post("e1", 5, 1999), READ]},
            ["ok", 1999],
            ["ok", 1998],
        ),
        (
            TIEOUT,
            "rows-through-float",
            {"control": [[1, 29]], "sub": {"a": [[1, 20], [1, 9]]}, "as_of": 1},
            {"control": 29, "difference": 0},
            {"control": 28, "difference": -1},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_right_value_of_a_reported_bug(contract, fault, case, right, wrong):
    for target, answer in ((following(contract), right), (following(contract, fault), wrong)):
        given = target(case)
        assert (given if contract == JOURNAL else {key: given[key] for key in answer}) == answer
