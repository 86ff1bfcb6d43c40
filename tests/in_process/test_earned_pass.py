"""A pass needs every known fault to have been exposed, and the opening sees to that quickly."""

import json
from dataclasses import replace

import pytest
from support import ALLOCATION, JOURNAL, PARLAY, TIEOUT
from support.fakes import FakeTarget, simulate
from support.fees import FEES, Fees, right_fee
from support.narrow import narrow_limits

from lastcent.conformance._contracts.answers import gives, named
from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.built_in import BUILT_IN
from lastcent.conformance._contracts.registry import find_contract
from lastcent.conformance._targets.target import Skip
from lastcent.oracles._internal import Fault
from lastcent.strategies._internal import Sweep

CHECKED = [contract for contract in BUILT_IN if not contract.oracle.raced]


def runs():
    """`make test` takes one seed, at the defaults and for the first contract at one narrow set."""
    for seed in range(20):
        for index, contract in enumerate(CHECKED):
            for number in range(4):
                quick = seed == 0 and number <= (index == 0)
                name, marks = f"{contract.name}-{number}-{seed}", () if quick else pytest.mark.seeds
                yield pytest.param(contract, number, seed, id=name, marks=marks)


def fails_on(bound, fault, cases):
    wrong = fault.variant.under({})
    rights = ((case, named(bound.oracle, bound.oracle.answer(case))) for case in cases)
    return any(not gives(wrong, bound.fields, case, right) for case, right in rights)


@pytest.mark.unmeasured
@pytest.mark.parametrize(("contract", "number", "seed"), list(runs()))
def test_200_cases_pass_right_code_and_would_fail_every_known_fault(contract, number, seed):
    limits = [{}, *narrow_limits(contract)][number]
    bound = bind(contract, {}, limits)
    target = FakeTarget(bound.oracle.answer)
    result = simulate(contract, target, cases=200, seed=seed, limits=limits)
    assert result.verdict == "pass", result.reason
    assert result.cases - result.sources.get("vectors", 0) == 200
    # A check sends the same cases until one fails, so a fault that differs on one is caught.
    missed = [fault for fault in contract.faults if not fails_on(bound, fault, target.received)]
    assert {fault.name for fault in missed} <= set(result.known_faults.out_of_reach)
    if missed:
        others = [solved.case for solved in Sweep(bound.generator, 1000 + seed).cases(3000)]
        assert [fault.name for fault in missed if fails_on(bound, fault, others)] == []


@pytest.mark.parametrize(
    ("budget", "call_seconds"), [({"cases": 30}, 0.001), ({"time": 20, "cases": 20_000}, 0.3)]
)
def test_an_everyday_fault_fails_under_narrow_limits_and_a_small_budget(budget, call_seconds):
    contract = find_contract(PARLAY)
    fault = next(fault for fault in contract.faults if fault.name == "factor-half-even")
    target = FakeTarget(fault.variant.under({}).answer, call_seconds=call_seconds)
    limits = narrow_limits(contract)[0]
    assert simulate(PARLAY, target, limits=limits, shrink_time=0, **budget).verdict == "fail"


def test_a_budget_that_meets_every_situation_and_leaves_a_fault_unexposed_is_inconclusive():
    results = [simulate(FEES, right_fee, cases=cases) for cases in range(1, 12)]
    early = [r for r in results if r.verdict == "inconclusive" and all(r.situations.values())]
    assert early and early[-1].known_faults.unexposed == ["total-capped"]
    assert "1 known fault exposed. Raise --cases" in early[-1].reason
    assert results[-1].verdict == "pass"
    assert results[-1].known_faults.exposed == ["refunds-netted", "total-capped"]
    assert results[-1].rule_values.exposed == ["rounding=floor"]


def test_a_fault_that_the_limits_rule_out_is_named_and_not_required():
    result = simulate(FEES, right_fee, limits={"refunds": False})
    assert (result.verdict, result.out_of_reach) == ("pass", ["a refund"])
    assert result.known_faults.out_of_reach == ["refunds-netted"]


def with_fault(variant):
    return replace(FEES, faults=[*FEES.faults, Fault("extra", "", "", variant)])


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_fault_is_searched_for_and_not_excused(seed):
    class Rare(Fees):
        def total(self, amounts):
            return super().total(amounts) + 100 * (sum(amounts) % 2503 == 1234)

    result = simulate(with_fault(Rare), Rare.under({}).answer, cases=30, seed=seed, shrink_time=0)
    assert result.verdict == "fail"


def test_a_known_fault_that_always_breaks_is_no_error():
    class Broken(Fees):
        def total(self, amounts):
            raise RuntimeError

    result = simulate(with_fault(Broken), right_fee)
    assert (result.verdict, result.known_faults.out_of_reach) == ("pass", ["extra"])


def test_nothing_is_excused_when_there_was_no_time_to_look():
    class SlowCases(FEES.generator):
        def drawn(self, draw):
            target.clock.sleep(0.01)
            return super().drawn(draw)

    target = FakeTarget(right_fee)
    slow = replace(FEES, generator=SlowCases)
    result = simulate(slow, target, time=2, limits={"refunds": False})
    assert (result.verdict, result.known_faults.unexposed) == ("inconclusive", ["refunds-netted"])
    assert 1.9 < result.seconds < 2.1


def test_the_cases_that_a_target_skips_earn_nothing():
    def skipping(case):
        return Skip("no refunds here") if min(case["amounts"]) < -5000 else right_fee(case)

    result = simulate(FEES, skipping)
    assert result.verdict == "pass" and list(result.skipped) == ["no refunds here"]
    result = simulate(FEES, lambda case: Skip("x") if min(case["amounts"]) < 0 else right_fee(case))
    assert result.verdict == "inconclusive" and result.situations["a refund"] == 0
    assert result.known_faults.unexposed == ["refunds-netted"]
    result = simulate(FEES, lambda case: Skip(str(case)))
    assert result.verdict == "inconclusive" and "99 of 99 were skipped" in result.reason
    assert sum(result.skipped.values()) == 99 and len(result.skipped) < 10


def test_a_comparison_earns_its_pass_too():
    assert simulate(FEES, right_fee, right_fee, cases=3).verdict == "inconclusive"
    assert len(simulate(FEES, right_fee, right_fee).known_faults.exposed) == 2


@pytest.mark.parametrize("name", [TIEOUT, JOURNAL])
def test_a_slow_target_meets_small_cases_with_plain_names_first(name):
    target = FakeTarget(find_contract(name).oracle.under({}).answer)
    simulate(name, target)
    texts = [json.dumps(case) for case in target.received]
    assert max(map(len, texts[:5])) <= sorted(map(len, texts))[len(texts) // 2]
    assert "\\" not in "".join(texts[:5])


def test_one_seed_gives_one_opening():
    right = find_contract(ALLOCATION).oracle.under({}).answer
    targets = [FakeTarget(right, call_seconds=seconds) for seconds in (0.001, 0.5, 0.001)]
    for target, seed in zip(targets, (1, 1, 2), strict=True):
        simulate(ALLOCATION, target, seed=seed)
    assert targets[0].received == targets[1].received != targets[2].received
