"""How far failures shrink, and what a slow target's few calls are spent on."""

import json
import math
from itertools import islice

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import ALLOCATION, CONTRACTS, JOURNAL, PARLAY, REFUND, TIEOUT
from support.fakes import Die, FakeClock, FakeTarget, simulate
from support.ledgers import fussy_ledger
from support.terms import terms

from lastcent import oracles
from lastcent.conformance._search.judge import Mismatch
from lastcent.conformance._triage.reducer import Reducer, Shrink, weight
from lastcent.reports._terminal import result_text
from lastcent.strategies._internal import Sweep


def reduced(generator, start, is_bad, roughly=False, **budget):
    def fails(calls):
        return Mismatch(calls[-1], "error") if is_bad(calls[-1].case) else None

    trail = [Shrink([start], Mismatch(start, "error"), "first found")]
    Reducer(generator, trail, fails, FakeClock(), math.inf, **budget).run(roughly)
    return [step.calls[0].case for step in trail]


def first_bad(generator, seed, is_bad):
    return next((s for s in islice(Sweep(generator, seed).cases(), 300) if is_bad(s.case)), None)


@settings(max_examples=8)
@given(st.integers(0, 999), st.integers(1, 12), st.integers(1, 10**9))
def test_the_reducer_reaches_the_known_minimum(seed, parts, total):
    def is_bad(case):
        return len(case["weights"]) >= parts and abs(case["total"]) >= total

    generator = terms(ALLOCATION).generator
    assume(start := first_bad(generator, seed, is_bad))
    end = reduced(generator, start, is_bad)[-1]
    assert (end["total"], sorted(end["weights"])) == (total, [0] * (parts - 1) + [1])


@settings(max_examples=12)
@given(st.sampled_from(CONTRACTS), st.integers(0, 999), st.integers(1, 40), st.integers(1, 3))
def test_each_step_is_inside_the_limits_failing_and_smaller(contract, seed, skip, odds):
    tight = {REFUND: {"min_refunds": 2, "zero_refunds": False}, PARLAY: {"min_stake": 50}}
    generator = terms(contract, limits=tight.get(contract)).generator
    start = next(islice(Sweep(generator, seed).cases(), skip, None))

    def is_bad(case):
        return sum(json.dumps(case).encode()) % odds == 0

    steps = reduced(generator, start, is_bad, roughly=True, most_calls=60)
    for before, after in zip(steps, steps[1:], strict=False):
        assert generator.admit(after) and is_bad(after) and weight(after) < weight(before)


def test_long_names_go_in_the_first_calls():
    generator = terms(TIEOUT).generator
    names = [f"{letter * 38}é" for letter in "xyz"]
    start = generator.admit({"control": [], "sub": {n: [[1, 5]] for n in names}, "as_of": 9})
    steps = reduced(generator, start, lambda case: len(case["sub"]) == 3, most_calls=1)
    assert list(steps[-1]["sub"]) == ["a", "b", "c"]


def test_a_long_script_that_fails_early_is_never_sent_whole_again():
    generator, sent = terms(JOURNAL).generator, []
    closes = [{"op": "close", "day": day} for day in range(160)]

    def is_bad(case):
        sent.append(len(case["commands"]))
        return closes[7] in case["commands"]

    steps = reduced(generator, generator.admit({"accounts": [], "commands": closes}), is_bad)
    assert steps[-1]["commands"] == [closes[7]] and max(sent) <= 16


@pytest.mark.unmeasured
@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.seeds) for n in range(2, 9))]
)
def test_a_slow_ledger_gets_every_failure_small_and_its_defect_first(seed):
    def seconds(case):
        return 0.05 + 0.01 * len(case["commands"])

    ledger = FakeTarget(fussy_ledger, call_seconds=seconds, start_seconds=4)
    first, *others = simulate(JOURNAL, ledger, time=60, seed=seed).failures
    commands = first.input["commands"]
    assert first.message.startswith("KeyError") and len(commands) <= 3
    assert (first.failed_at, commands[-1]["op"]) == (f"commands[{len(commands) - 1}]", "close")
    assert first.working[-1].endswith("but the target raised KeyError")
    assert len(others) >= 2
    for failure in (first, *others):
        assert len(failure.input["commands"]) <= 3
        assert all(len(name) == 1 for name in failure.input["accounts"])
        assert not any("Not confirmed" in note for note in failure.notes)


@pytest.mark.parametrize("trouble", [KeyError, Die])
def test_a_read_that_fails_is_blamed_and_not_the_post_before_it(trouble):
    def journal(case):
        results = oracles.journal(case)
        if any(type(result) is int and result < 0 for result in results):
            raise trouble
        return results

    result = simulate(JOURNAL, journal, shrink_time=20)
    (failure,) = result.failures
    assert [command["op"] for command in failure.input["commands"]][-1] == "balance"
    assert failure.failed_at == f"commands[{len(failure.input['commands']) - 1}]"
    assert failure.failed_at in result_text(result)
    assert journal({**failure.input, "commands": failure.input["commands"][:-1]})


def test_no_row_is_blamed_where_the_input_is_no_script():
    (failure,) = simulate(ALLOCATION, lambda case: [1 // 0], shrink_time=1).failures
    assert failure.failed_at == ""


def test_failures_that_shrink_to_the_same_case_are_one():
    raised = []

    def target(case):
        raised.append(1)
        if len(raised) % 2:
            raise KeyError
        raise IndexError

    failures = simulate(ALLOCATION, target, shrink_time=5).failures
    assert len({failure.id for failure in failures}) == len(failures) == 1


@pytest.mark.parametrize("restartable", [True, False])
def test_with_no_time_to_shrink_the_target_gets_no_further_call(restartable):
    target = FakeTarget(lambda case: [0], restartable=restartable)
    result = simulate(ALLOCATION, target, cases=5, shrink_time=0)
    assert result.verdict == "fail" and len(target.received) == result.cases


def test_the_report_shows_each_steps_input_where_it_is_short():
    result = simulate(ALLOCATION, lambda case: [0] * len(case["weights"]), shrink_time=3)
    text = result_text(result, width=400)
    steps = result.failures[0].shrink_steps
    short = [step.input for step in steps if len(step.input["weights"]) < 5]
    assert len(short) > 1
    for case in short:
        assert f"total={case['total']}  weights={case['weights']}" in text
