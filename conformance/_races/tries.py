"""Makes a raced case one call: it is tried as often as it asks, until a history is wrong."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import msgspec
from msgspec import Raw

from lastcent.oracles._internal import RacedOracle
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._search.caller import Measured, TargetCaller
from .._search.judge import Judge
from .._settings.settings import Settings
from .._targets.retrying import Retrying
from .._targets.target import CallResult, NoAnswer, Target, Unavailable, Wrapper
from .overlap import CUT_SHORT, measure
from .steps import StepSender

# A deadlock shows only some of the time, and a hang counts only if it is seen again.
_TRIES_AFTER_A_LOSS = 200


def race_caller(
    targets: Sequence[Target],
    bound: BoundContract,
    settings: Settings,
    clock: Clock,
    start_seconds: Sequence[float] = (),
) -> TargetCaller:
    """Return a caller for the one target, which counts the overlaps of its tries."""
    tries = Tries(*targets, bound=bound, seed=settings.seed, clock=clock)
    caller = TargetCaller(tries, bound, settings, clock, *start_seconds)
    caller.measured = tries.measured
    return caller


class Tries(Wrapper):
    """Each try has a new book. One that is cut short is never resumed on the same book."""

    def __init__(self, target: Target, bound: BoundContract, seed: int, clock: Clock) -> None:
        super().__init__(target)
        assert isinstance(bound.oracle, RacedOracle) and isinstance(target, Retrying)
        self._target, self._oracle, self._clock = target, bound.oracle, clock
        self._sender = StepSender(target.inner, bound.contract.name, seed)
        self._judge = Judge(bound, target.redacted)
        self._lost = b""
        self.measured = Measured()

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult]:
        self._sender.timeout_seconds, self._sender.deadline = timeout_seconds, deadline
        for body in inputs:
            outcome = self._tried(body, deadline)
            lost = isinstance(outcome, NoAnswer) and outcome.fatal
            self._lost = body if lost else b""
            yield outcome
            if lost:
                return

    def stop(self) -> None:
        self._sender.clients.close()
        super().stop()

    def _tried(self, body: bytes, deadline: float) -> CallResult:
        case = msgspec.json.decode(body)
        solved = Solved(case, *self._oracle.solve(case))
        asked = case.get("tries", 1)
        tries = _TRIES_AFTER_A_LOSS if body == self._lost and "tries" not in case else asked
        for done in range(1, tries + 1):
            history = self._target.insist(partial(self._try, solved), deadline)
            if done == tries or not isinstance(history, bytes):
                break
            if (seen := self._judge.judge(solved, history)) and not seen.allowed:
                break
            self._clock.checkpoint()
            if done < asked and self._clock.now() > deadline:
                self.measured[CUT_SHORT] += 1
                break
        return history

    def _try(self, solved: Solved) -> CallResult | Unavailable:
        book, history, overlaps = f"b{uuid.uuid4().hex}", [], []
        for number, step in enumerate(solved.case["steps"]):
            calls = self._sender.send(book, step)
            if isinstance(calls, NoAnswer):
                return replace(calls, message=f"In step {number}:\n{calls.message}")
            if not isinstance(calls, list):
                return calls
            history.append([call.result for call in calls])
            overlaps += [
                (number, first, second)
                for (first, call), (second, other) in combinations(enumerate(calls), 2)
                if max(call.began, other.began) < min(call.ended, other.ended)
            ]
        results = [list(map(_text, step)) for step in history]
        self.measured.update(measure(self._oracle, solved, results, overlaps))
        return msgspec.json.encode(history)


def _text(result: Raw) -> str | None:
    try:
        return msgspec.json.decode(result, type=str)
    except (msgspec.DecodeError, ValueError):
        return None
