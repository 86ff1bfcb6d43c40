"""How failures are told apart, shrunk, confirmed and put into sections."""

import json
import random

import pytest
from classic import each_refund_rounded
from support import ALLOCATION, JOURNAL, REFUND, TIEOUT
from support.fakes import FakeTarget, simulate

from lastcent import oracles
from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.conformance._contracts.registry import find_contract
from lastcent.conformance._search.judge import Judge
from lastcent.conformance._triage.describe import describe
from lastcent.conformance._triage.reducer import MOST_CALLS, Shrink
from lastcent.oracles import Money, Number, oracle, rounded
from lastcent.reports._failures import failure_sections


def with_fault(contract, name):
    (fault,) = [fault for fault in find_contract(contract).faults if fault.name == name]
    return fault.variant.under({}).answer


def allocation(case):
    return oracles.allocation(case["total"], case["weights"])


def test_two_unrelated_faults_are_both_reported():
    def target(case):
        answer = oracles.subledger_tieout(case)
        return {**answer, "difference": abs(answer["difference"]) + 0 // case["as_of"]}

    failures = {found.kind: found for found in simulate(TIEOUT, target, shrink_time=3).failures}
    assert set(failures) == {"wrong-answer", "error"}
    assert failures["wrong-answer"].diagnosis.faults == ["difference-absolute"]


def test_a_fault_that_is_not_in_the_catalogue_is_not_blamed_on_one_that_is():
    def target(case):
        return (each_refund_rounded if case["balance"] < 10**6 else oracles.refund_clawback)(case)

    assert simulate(REFUND, target, shrink_time=3).failures[0].diagnosis is None


def test_all_the_causes_that_fit_are_listed():
    (failure,) = simulate(TIEOUT, with_fault(TIEOUT, "names-sorted-utf16"), shrink_time=3).failures
    assert failure.diagnosis.fits == ["name_order=any", "names-sorted-utf16"]
    assert failure.diagnosis.faults == ["names-sorted-utf16"]


def test_a_target_that_breaks_for_good_gives_no_false_minimum():
    calls = []

    def target(case):
        calls.append(case)
        return allocation(case) if len(calls) <= 5 else []

    failure = simulate(ALLOCATION, FakeTarget(target, on_start=calls.clear)).failures[0]
    assert failure.kind == "order-dependent" and len(failure.earlier_inputs) == 5
    assert [section.label for section in failure_sections(failure) if section][0] == "Input"


def test_a_target_that_fails_by_chance_is_flaky():
    chance = random.Random(1)
    result = simulate(ALLOCATION, lambda case: allocation(case) if chance.random() < 0.9 else [])
    assert [failure.kind for failure in result.failures] == ["flaky"]


@pytest.mark.unmeasured
def test_a_failure_that_needs_100_rows_shrinks_to_100_trivial_ones():
    def target(case):
        return oracles.subledger_tieout({**case, "control": case["control"][:99]})

    failure = simulate(TIEOUT, target, cases=300, shrink_time=12).failures[0]
    rows = failure.input["control"]
    assert len(rows) == 100 and {abs(number) for row in rows for number in row} == {0, 1}
    assert failure.input["sub"] == {} and failure.shrink_calls < MOST_CALLS


def test_a_scripts_working_ends_at_the_first_wrong_result():
    result = simulate(JOURNAL, with_fault(JOURNAL, "reversed-entry-left-out"), shrink_time=2)
    steps = [line.split()[1] for line in result.failures[0].working]
    assert steps == ["post", "reverse", "balance"]


def test_with_no_time_a_failure_is_neither_shrunk_nor_confirmed():
    failure = simulate(REFUND, each_refund_rounded, shrink_time=0).failures[0]
    assert (failure.shrink_calls, len(failure.notes)) == (0, 3)


@oracle(loan=Money(10**6, 10**8), months=Number(360, 360))
def schedule(loan, months):
    rows = []
    for _ in range(months):
        loan += rounded(loan / 300, "half-up")
        rows.append(loan)
    return rows


def test_a_long_answer_has_the_right_count_and_a_few_rows_around_the_first_difference():
    bound = bind(contract_of(schedule), {}, {})
    solved = bound.generator.admit({"loan": 10**6, "months": 360})
    rows = [row + (index >= 60) for index, row in enumerate(solved.answer)]
    seen = Judge(bound).judge(solved, json.dumps(rows).encode())
    failure = describe([Shrink([solved], seen, "")], bound)
    sections = {section.label: section for section in failure_sections(failure) if section}
    assert list(sections)[:2] == ["Input", "Answer"]
    assert len(failure.differences) == 300 and sections["Answer"].rows[-1][0] == "and 288 more"
    rows = [line.split()[0] for line in failure.working if line.startswith("answer")]
    assert rows == ["answer[58]", "answer[59]", "answer[60]"]
    assert len(failure.working) < 15 and max(map(len, failure.working)) < 200
