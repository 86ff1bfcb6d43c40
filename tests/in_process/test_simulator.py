"""The real search, shrinking and confirmation, against targets that misbehave at random.

A seed chooses the target, its pace and the budgets. The clock is fake, so hours pass at once.
"""

import math
import random

import pytest
from support.fakes import Die, FakeClock, FakeTarget, Hang, simulate
from support.fees import FEES, right_fee

from lastcent.conformance._targets.target import Skip

SEEDS_IN_A_BATCH = 25
HARMLESS = ("steady", "slows-down", "busy-machine", "skips")
TROUBLES = ("wrong", "raises", "hangs", "dies")
TRIGGERS = ("input", "known-fault", "cache", "wear", "chance")


class World:
    """One target's behaviour, and a record of each time that it really misbehaved."""

    def __init__(self, seed, faulty):
        draw = self.draw = random.Random(f"{seed}:{faulty}")
        self.habit = draw.choice(HARMLESS)
        self.trigger = draw.choice(TRIGGERS) if faulty else None
        self.trouble = draw.choice(TROUBLES)
        self.threshold = 10 ** draw.randint(1, 5)
        self.lifetime = draw.randint(2, 150)
        self.fault = draw.choice(FEES.faults).variant.under({})
        self.restartable = draw.random() < 0.8
        self.pace = draw.choice([0.001, 0.02, 0.3])
        self.start_seconds = draw.choice([0.05, 2.0])
        self.timeout = draw.choice([2, 10])
        self.options = {
            "seed": seed,
            "cases": draw.choice([5, 40, 99]),
            "time": draw.choice([1, 20, 600]),
            "shrink_time": draw.choice([0, 5, 60, 600]),
            "timeout": self.timeout,
        }
        self.stop_at = draw.uniform(0, 30) if draw.random() < 0.1 else math.inf
        self.stalls_at = {draw.randint(1, 30), draw.randint(400, 500)}
        self.all_calls, self.misbehaved = 0, []
        self.restart()

    def restart(self):
        self.calls, self.cache = 0, {}

    def seconds(self, case):
        if self.habit == "busy-machine" and self.all_calls + 1 in self.stalls_at:
            return 100 * self.timeout
        slow = self.habit == "slows-down" and self.all_calls > self.lifetime
        return 0.9 * self.timeout if slow else self.pace

    def answer(self, case):
        stalled = self.seconds(case) > self.timeout
        self.calls += 1
        self.all_calls += 1
        if self.habit == "skips" and case["amounts"][0] % 7 == 3:
            return Skip("unlucky")
        try:
            answer = self.reply(case)
        except (Hang, Die, KeyError):
            answer = None
            raise
        finally:
            if answer != right_fee(case) and not stalled:
                self.misbehaved.append(case)
        return answer

    def reply(self, case):
        amounts, right = case["amounts"], right_fee(case)
        if self.trigger == "known-fault":
            return self.fault.answer(case)
        if self.trigger == "cache":
            return self.cache.setdefault(amounts[0] % 50, right)
        if self.trigger == "chance":
            return right + (self.draw.random() < 0.1)
        worn = self.trigger == "wear" and self.calls > self.lifetime
        if not worn and not (self.trigger == "input" and max(amounts) >= self.threshold):
            return right
        if self.trouble == "wrong":
            return right + 1
        raise {"raises": KeyError, "hangs": Hang, "dies": Die}[self.trouble]

    def check(self):
        self.target = FakeTarget(
            self.answer,
            FakeClock(self.stop_at),
            call_seconds=self.seconds,
            start_seconds=self.start_seconds,
            restartable=self.restartable,
            on_start=self.restart,
        )
        return simulate(FEES, self.target, **self.options)

    def fails_afresh(self, failure):
        self.restart()
        try:
            replies = [self.reply_to(case) for case in (*failure.earlier_inputs, failure.input)]
        except (Hang, Die):
            return True
        return replies[-1] != right_fee(failure.input)

    def reply_to(self, case):
        try:
            return self.answer(case)
        except KeyError:
            return None

    def __repr__(self):
        keys = "habit trigger trouble lifetime restartable pace start_seconds options stop_at"
        return str({key: getattr(self, key) for key in keys.split()})


def assert_budgets_hold(world, result):
    options, clock = world.options, world.target.clock
    assert result.cases <= options["cases"], world
    # A call that is lost as the search ends is tried again, alone and then after the same calls.
    last_call = 7 * world.timeout + 3 * world.start_seconds + 3
    assert result.seconds <= options["time"] + options["shrink_time"] + last_call, world
    assert result.seconds == pytest.approx(clock.now(), abs=world.start_seconds + 0.01), world
    assert result.calls in (len(world.target.received), len(world.target.received) - 1), world
    assert not world.target.running, world
    if clock.stop_requested:
        assert result.verdict != "pass", world


def batches(quick, in_all):
    return [
        pytest.param(
            range(first, first + SEEDS_IN_A_BATCH),
            id=f"from-{first}",
            marks=() if first < quick else pytest.mark.seeds,
        )
        for first in range(0, in_all, SEEDS_IN_A_BATCH)
    ]


@pytest.mark.parametrize("seeds", batches(150, 2000))
def test_a_right_target_never_fails(seeds):
    verdicts = []
    for seed in seeds:
        world = World(seed, faulty=False)
        result = world.check()
        assert result.verdict in ("pass", "inconclusive") and not result.failures, world
        assert_budgets_hold(world, result)
        roomy = world.options["time"] == 600 and world.options["cases"] == 99
        assert result.verdict == "pass" or not roomy or world.stop_at < math.inf, world
        verdicts.append(result.verdict)
    assert "pass" in verdicts


@pytest.mark.unmeasured
@pytest.mark.parametrize("seeds", batches(100, 2000))
def test_a_wrong_target_that_showed_its_fault_never_passes_and_each_failure_is_real(seeds):
    confirmed = 0
    for seed in seeds:
        world = World(seed, faulty=True)
        result = world.check()
        assert_budgets_hold(world, result)
        assert result.verdict != "error", (world, result.reason)
        if world.misbehaved or world.trigger == "known-fault":
            assert result.verdict != "pass", world
        assert (result.verdict == "fail") == bool(result.failures), world
        misbehaved = list(world.misbehaved)
        for failure in result.failures:
            assert failure.input in misbehaved, (world, failure)
            steady = world.trigger in ("input", "known-fault")
            whole = world.restartable and world.trigger != "chance" and not failure.notes
            if steady or (whole and failure is result.failures[0]):
                assert world.fails_afresh(failure), (world, failure)
                confirmed += 1
    assert confirmed
