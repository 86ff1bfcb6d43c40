"""Putting cases to a target, and pinning a hang or a crash on the case that caused it."""

import time
from collections.abc import Iterator, Sequence
from typing import Protocol

from lastcent.strategies._generator import Solved

from ._errors import checkpoint
from ._json import encode
from ._judge import Judge, Observation
from ._settings import Settings
from ._targets.target import Mishap, Target
from ._terms import Terms

_HISTORY = 20_000
_MORE_TIME = 3
_BRIEF_SECONDS = 0.3


class Examiner(Protocol):
    """One target, or two that are compared. An outcome of None is a right answer."""

    @property
    def restartable(self) -> bool: ...

    @property
    def start_seconds(self) -> float: ...

    @property
    def stalls(self) -> int:
        """How often a call got no reply, and then got one when tried again."""

    def examine(self, batch: Sequence[Solved]) -> Iterator[Observation | None]:
        """The outcome of each case. A lost call is tried again before it counts."""

    def probe(self, calls: Sequence[Solved], patient: bool = False) -> Observation | None:
        """The outcome of the last call, with no retry. Unless patient, hangs are cut short."""

    def start(self) -> None:
        """Make sure that the target is running."""

    def stop(self) -> None:
        """Stop the target, so that the next call meets a fresh one."""


class TargetExaminer:
    def __init__(self, target: Target, terms: Terms, settings: Settings) -> None:
        self._target, self._settings = target, settings
        self._contract = terms.contract.name
        self._judge = Judge(terms, target.redacted)
        self._history: list[bytes] = []
        self._ready = False
        self._pace_seconds = 0.0
        self._hangs = self._hung_in_a_probe = self._stall_replayed = False
        self.restartable = target.restartable
        self.start_seconds = 0.0
        self.stalls = 0

    def adopt(self, start_seconds: float) -> None:
        """Take over a target that has said hello and nothing more."""
        self._ready, self.start_seconds = True, start_seconds

    def start(self) -> None:
        if not self._ready:
            checkpoint()
            began = time.monotonic()
            self._target.stop()
            self._target.start(self._settings.start_timeout)
            self._history = []
            self.adopt(time.monotonic() - began)

    def stop(self) -> None:
        self._ready = False
        self._target.stop()

    def examine(self, batch: Sequence[Solved]) -> Iterator[Observation | None]:
        done = 0
        while done < len(batch):
            sent = batch[done:]
            for seen in self._send(sent, self._timeout(brief=self._hangs)):
                if seen and seen.fatal:
                    outcomes = self._pin(seen, batch[done:], batched=len(sent) > 1)
                    done += len(outcomes)
                    yield from outcomes
                    break
                done += 1
                yield seen

    def probe(self, calls: Sequence[Solved], patient: bool = False) -> Observation | None:
        brief = not patient and (self._hangs or self._hung_in_a_probe)
        outcomes = list(self._send(calls, self._timeout(brief)))
        self._hung_in_a_probe |= bool(outcomes[-1] and outcomes[-1].kind == "timeout")
        return outcomes[-1] if len(outcomes) == len(calls) else None

    def _timeout(self, brief: bool) -> float:
        """Once a hang has had its full time, waiting as long for each other one is waste."""
        usual = max(_BRIEF_SECONDS, 10 * self._pace_seconds)
        return min(self._settings.timeout, usual) if brief else self._settings.timeout

    def _send(self, batch: Sequence[Solved], timeout: float) -> Iterator[Observation | None]:
        self.start()
        if len(self._history) > 2 * _HISTORY:
            self._history = self._history[-_HISTORY:]
        history, before = self._history, len(self._history)
        inputs = [encode(solved.case) for solved in batch]
        history += inputs
        # Until the last reply is in, the target is out of step with any new request.
        self._ready = False
        began, last = time.monotonic(), len(batch) - 1
        for index, reply in enumerate(self._target.call(self._contract, inputs, timeout)):
            if index == last and not (isinstance(reply, Mishap) and reply.fatal):
                self._ready = True
                pace_seconds = (time.monotonic() - began) / len(batch)
                self._pace_seconds = max(self._pace_seconds, pace_seconds)
            # The same bytes are the same answer, and comparing them costs almost nothing.
            if reply == encode(batch[index].answer):
                yield None
                continue
            seen = self._judge.judge(batch[index], reply)
            if seen:
                seen.log, seen.history = self._target.log(), (history, before + index)
            yield seen

    def _pin(
        self, lost: Observation, rest: Sequence[Solved], batched: bool
    ) -> list[Observation | None]:
        """Outcomes from the lost case on. A program that buffers may have died on a later one."""
        checkpoint()
        # A busy machine can explain a timeout or a dropped connection, but not a dead process.
        doubtful = lost.kind == "timeout" or not self.restartable
        if not batched and not doubtful:
            return [lost]
        timeout = self._timeout(brief=True) if self._hangs else _MORE_TIME * self._settings.timeout
        outcomes: list[Observation | None] = []
        for solved in rest if self.restartable else rest[:1]:
            outcomes += self._send([solved], timeout)
            if outcomes[-1] and outcomes[-1].fatal:
                self._hangs |= outcomes[-1].kind == "timeout"
                return outcomes
        if doubtful and not self._stalls_again(lost, timeout):
            self.stalls += 1
            return outcomes
        return [lost, *outcomes[1:]]

    def _stalls_again(self, lost: Observation, timeout: float) -> bool:
        """A busy machine does not stall at the same place twice; a leak or a lock does."""
        if not self.restartable or not self.stalls or self._hangs or self._stall_replayed:
            return False
        self._stall_replayed = True
        history, before = lost.history
        self.stop()
        self.start()
        self._ready = False
        *earlier, last = self._target.call(self._contract, history[: before + 1], timeout)
        self._hangs = len(earlier) == before and isinstance(last, Mishap) and last.kind == "timeout"
        return self._hangs
