"""A raced case as one call: it is tried as often as it asks, until a history is wrong."""

from collections.abc import Iterator, Sequence

import msgspec

from lastcent.oracles._internal import RacedOracle
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._targets.racing import Try
from .._targets.target import CallResult, NoAnswer, Target, Wrapper
from .judge import Judge
from .overlap import CUT_SHORT, Measured, measure

# A deadlock shows only some of the time, and a hang counts only if it is seen again.
_TRIES_AFTER_A_LOSS = 200


class Tries(Wrapper):
    def __init__(
        self, target: Target, bound: BoundContract, clock: Clock, measured: Measured
    ) -> None:
        """The counts of each try are added to `measured`."""
        super().__init__(target)
        assert isinstance(bound.oracle, RacedOracle)
        self._target, self._oracle, self._clock = target, bound.oracle, clock
        self._judge = Judge(bound, target.redacted)
        self._lost = b""
        self._measured = measured

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult]:
        for body in inputs:
            outcome = self._tried(contract, body, timeout_seconds, deadline)
            lost = isinstance(outcome, NoAnswer) and outcome.fatal
            self._lost = body if lost else b""
            yield outcome
            if lost:
                return

    def _tried(
        self, contract: str, body: bytes, timeout_seconds: float, deadline: float
    ) -> CallResult:
        case = msgspec.json.decode(body)
        solved = Solved(case, *self._oracle.solve(case))
        asked = case.get("tries", 1)
        tries = _TRIES_AFTER_A_LOSS if body == self._lost and "tries" not in case else asked
        for done in range(1, tries + 1):
            (reply,) = self._target.call(contract, [body], timeout_seconds, deadline)
            if not isinstance(reply, bytes):
                return reply
            tried = msgspec.json.decode(reply, type=Try)
            history = msgspec.json.encode(tried.results)
            results = [[_text(result) for result in step] for step in tried.results]
            self._measured.update(measure(self._oracle, solved, results, tried.overlaps))
            seen = self._judge.judge(solved, history) if done < tries else None
            if done == tries or (seen and not seen.allowed):
                break
            self._clock.checkpoint()
            if done < asked and self._clock.now() > deadline:
                self._measured[CUT_SHORT] += 1
                break
        return history


def _text(result: msgspec.Raw) -> str | None:
    try:
        return msgspec.json.decode(result, type=str)
    except (msgspec.DecodeError, ValueError):
        return None
