"""Putting cases to a target, and pinning a hang or a crash on the case that caused it."""

import time
from collections.abc import Iterator, Sequence
from typing import Protocol

from lastcent.reports._text import as_json, clipped, encode
from lastcent.strategies._generator import Solved

from ._errors import CannotRun, checkpoint
from ._judge import Judge, Observation
from ._patience import Patience
from ._settings import Settings
from ._targets.target import Mishap, Target
from ._terms import Terms

_HISTORY_CALLS = 40_000
_HISTORY_BYTES = 16 * 2**20
_PINNING_SECONDS = 2.0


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

    def finish_by(self, deadline: float) -> None:
        """Bound the time spent waiting on a service that is busy."""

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
        self._history_bytes = 0
        self._stall_replayed = False
        self.patience = Patience(settings.timeout)
        self.restartable = target.restartable
        self.start_seconds = 0.0
        self.stalls = 0

    def adopt(self, start_seconds: float) -> None:
        """Take over a target that has said hello and nothing more."""
        self._ready, self.start_seconds = True, start_seconds

    def finish_by(self, deadline: float) -> None:
        self.patience.deadline = deadline

    def start(self) -> None:
        if not self._ready:
            checkpoint()
            began = time.monotonic()
            self._target.stop()
            self._target.start(self._settings.start_timeout)
            self._history, self._history_bytes = [], 0
            self.adopt(time.monotonic() - began)

    def stop(self) -> None:
        self._ready = False
        self._target.stop()

    def examine(self, batch: Sequence[Solved]) -> Iterator[Observation | None]:
        done = 0
        while done < len(batch):
            sent = batch[done:]
            for seen in self._send(sent, self.patience.first_try()):
                if seen and seen.fatal:
                    outcomes = self._pin(seen, batch[done:], batched=len(sent) > 1)
                    done += len(outcomes)
                    yield from outcomes
                    break
                done += 1
                yield seen

    def probe(self, calls: Sequence[Solved], patient: bool = False) -> Observation | None:
        outcomes = list(self._send(calls, self.patience.full if patient else self.patience.probe()))
        self.patience.hung_in_a_probe |= bool(outcomes[-1] and outcomes[-1].kind == "timeout")
        return outcomes[-1] if len(outcomes) == len(calls) else None

    def _call(self, inputs: list[bytes], timeout: float) -> Iterator[bytes | Mishap]:
        # Until the last reply is in, the target is out of step with any new request.
        self._ready = False
        return self._target.call(self._contract, inputs, timeout, self.patience.deadline)

    def _remember(self, inputs: list[bytes]) -> tuple[list[bytes], int]:
        """Observations point into the history, so it is replaced when trimmed, never changed."""
        if len(self._history) > _HISTORY_CALLS or self._history_bytes > _HISTORY_BYTES:
            self._history = self._history[len(self._history) // 2 :]
            self._history_bytes = sum(map(len, self._history))
        self._history += inputs
        self._history_bytes += sum(map(len, inputs))
        return self._history, len(self._history) - len(inputs)

    def _send(self, batch: Sequence[Solved], timeout: float) -> Iterator[Observation | None]:
        self.start()
        inputs = [encode(solved.case) for solved in batch]
        history, before = self._remember(inputs)
        began, last = time.monotonic(), len(batch) - 1
        for index, reply in enumerate(self._call(inputs, timeout)):
            if index == last and not (isinstance(reply, Mishap) and reply.fatal):
                self._ready = True
                self.patience.note_pace((time.monotonic() - began) / len(batch))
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
        try:
            outcomes = self._singly(rest if self.restartable else rest[:1])
        except CannotRun as error:
            if not doubtful:
                return [lost]
            case = clipped(as_json(lost.solved.case), 300)
            raise CannotRun(f"{error}\nThe call before that got no reply: {case}") from None
        if outcomes[-1] and outcomes[-1].fatal:
            self.patience.hangs |= outcomes[-1].kind == "timeout"
        elif doubtful and not self._stalls_again(lost):
            self.stalls += 1
        else:
            outcomes[0] = lost
        return outcomes

    def _singly(self, cases: Sequence[Solved]) -> list[Observation | None]:
        """One call at a time, until one is lost. A batch that took longer is not the cause."""
        self.start()
        outcomes: list[Observation | None] = []
        enough = time.monotonic() + _PINNING_SECONDS
        for solved in cases:
            checkpoint()
            outcomes += self._send([solved], self.patience.second_try())
            if (outcomes[-1] and outcomes[-1].fatal) or time.monotonic() > enough:
                break
        return outcomes

    def _stalls_again(self, lost: Observation) -> bool:
        """A busy machine does not stall at the same place twice; a leak or a lock does."""
        if not self.restartable or not self.stalls or self.patience.hangs or self._stall_replayed:
            return False
        self._stall_replayed = True
        history, before = lost.history
        self.stop()
        self.start()
        *earlier, last = self._call(history[: before + 1], self.patience.second_try())
        hung = isinstance(last, Mishap) and last.kind == "timeout"
        self.patience.hangs = hung and len(earlier) == before
        return self.patience.hangs
