"""Sends cases to a target, and pins a hang or a crash on the case that caused it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Protocol

import msgspec

from lastcent.reports._internal import as_json, clipped, encode
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._errors import CannotRun, OutOfTime
from .._settings.settings import Settings
from .._targets.target import CallResult, NoAnswer, Target
from .judge import Mismatch
from .reference import judge_for
from .timeouts import Timeouts

_HISTORY_CALLS = 40_000
_HISTORY_BYTES = 16 * 2**20
_PINNING_SECONDS = 2.0

Measured = Counter[tuple[str, str]]
"""Counts that a caller keeps for its own kind of check, each under a heading and a name."""

Stall = Literal["chance", "unexplained"]
"""Why a call got no reply and then got one. Only making the same calls again can tell."""


class _Run(NamedTuple):
    """What a target did from its start up to a lost call, that call included."""

    calls: int
    mismatches: int
    seconds: float


class Caller(Protocol):
    """One target, or two that are compared. An outcome of None is a right answer."""

    @property
    def restartable(self) -> bool: ...

    @property
    def start_seconds(self) -> float: ...

    @property
    def stalls(self) -> Counter[Stall]:
        """Return how often a call got no reply, and then got one when tried again."""

    @property
    def calls(self) -> int:
        """Return the number of calls made so far, for whatever reason."""

    @property
    def measured(self) -> Measured:
        """What the calls so far have measured, beside their outcomes."""

    @property
    def holds_replies(self) -> bool:
        """Return whether the next outcome of `call` is in already, so that stopping loses it."""

    def call(self, batch: Sequence[Solved]) -> Iterator[Mismatch | None]:
        """Yield the outcome of each case. A lost call is tried again before it counts."""

    def probe(self, calls: Sequence[Solved], full_timeout: bool = False) -> Mismatch | None:
        """Return the last call's outcome, with no retry. Without `full_timeout` it waits less.

        Raises OutOfTime if the deadline passes before the last call is reached.
        """

    def finish_by(self, deadline: float) -> None:
        """Bound the time spent on a run of calls, and on waiting for a service that is busy."""

    def start(self) -> None:
        """Make sure that the target is running."""

    def stop(self) -> None:
        """Stop the target, so that the next call meets a fresh one."""


class TargetCaller:
    def __init__(
        self,
        target: Target,
        bound: BoundContract,
        settings: Settings,
        clock: Clock,
        start_seconds: float | None = None,
    ) -> None:
        """Wrap a target. Give `start_seconds` if it has said hello, and nothing more."""
        self.measured: Measured = Counter()
        self._target, self._settings, self._clock = target, settings, clock
        self._deadline = math.inf
        self._contract = bound.contract.name
        self._judge = judge_for(bound, target.redacted)
        self._history: list[bytes] = []
        self._ready = start_seconds is not None
        self._history_bytes = 0
        self._started_at = clock.now()
        self._calls_since_start = 0
        self._oracle = bound.oracle
        self._mismatches_since_start = 0
        self._stalled_at: set[int] = set()
        self._replay_seconds_left = settings.shrink_time
        # The target may have served other contracts already.
        self._calls = -target.extra_calls
        self._timeouts = Timeouts(settings.timeout)
        self.restartable = target.restartable
        self.start_seconds = start_seconds or 0.0
        self.stalls: Counter[Stall] = Counter()
        self.holds_replies = False

    @property
    def calls(self) -> int:
        return self._calls + self._target.extra_calls

    def forget_hang(self) -> None:
        """Give the next hang its full time, since the verdict does not rest on the last one."""
        self._timeouts.hangs = False

    def finish_by(self, deadline: float) -> None:
        self._deadline = deadline

    def start(self) -> None:
        if not self._ready:
            self._clock.checkpoint()
            began = self._clock.now()
            self._target.stop()
            self._target.start(self._settings.start_timeout)
            self._history, self._history_bytes = [], 0
            self._started_at, self._calls_since_start = began, 0
            self._mismatches_since_start = 0
            self._ready, self.start_seconds = True, self._clock.now() - began

    def stop(self) -> None:
        self._ready = False
        self._target.stop()

    def call(self, batch: Sequence[Solved]) -> Iterator[Mismatch | None]:
        done, self.holds_replies = 0, False
        while done < len(batch):
            sent = batch[done:]
            for seen in self._send(sent, self._timeouts.first_try()):
                if seen and seen.fatal:
                    outcomes = self._pin(seen, batch[done:], batched=len(sent) > 1)
                    done += len(outcomes)
                    for number, outcome in enumerate(outcomes, 1):
                        self.holds_replies = number < len(outcomes)
                        yield outcome
                    break
                done += 1
                yield seen

    def probe(self, calls: Sequence[Solved], full_timeout: bool = False) -> Mismatch | None:
        timeout = self._timeouts.full if full_timeout else self._timeouts.probe()
        outcomes = []
        for seen in self._send(calls, timeout):
            outcomes.append(seen)
            if len(outcomes) < len(calls) and self._clock.now() > self._deadline:
                raise OutOfTime
        self._timeouts.hung_in_a_probe |= bool(outcomes[-1] and outcomes[-1].kind == "timeout")
        return outcomes[-1] if len(outcomes) == len(calls) else None

    def _request(self, inputs: list[bytes], timeout: float) -> Iterator[CallResult]:
        # Until the last reply is in, the target is out of step with any new request.
        self._ready = False
        for reply in self._target.call(self._contract, inputs, timeout, self._deadline):
            self._calls += 1
            self._calls_since_start += 1
            if isinstance(reply, NoAnswer) and reply.kind == "timeout":
                reply = replace(reply, message=reply.message + self._timeouts.explain(timeout))
            yield reply

    def _remember(self, inputs: list[bytes]) -> tuple[list[bytes], int]:
        """Add inputs to the history. Mismatches point into it, so trimming makes a new list."""
        if len(self._history) > _HISTORY_CALLS or self._history_bytes > _HISTORY_BYTES:
            self._history = self._history[len(self._history) // 2 :]
            self._history_bytes = sum(map(len, self._history))
        self._history += inputs
        self._history_bytes += sum(map(len, inputs))
        return self._history, len(self._history) - len(inputs)

    def _send(self, batch: Sequence[Solved], timeout: float) -> Iterator[Mismatch | None]:
        self.start()
        inputs = [encode(solved.case) for solved in batch]
        history, before = self._remember(inputs)
        began, last = self._clock.now(), len(batch) - 1
        for index, reply in enumerate(self._request(inputs, timeout)):
            if index == last and not (isinstance(reply, NoAnswer) and reply.fatal):
                self._ready = True
                self._timeouts.note_pace((self._clock.now() - began) / len(batch))
            # The same bytes are the same answer, and comparing them costs almost nothing.
            if self._oracle.basis == "oracle" and reply == encode(batch[index].answer):
                yield None
                continue
            seen = self._judge.judge(batch[index], reply)
            if seen:
                self._mismatches_since_start += 1
                seen = replace(seen, log=self._target.log(), history=(history, before + index))
            yield seen

    def _pin(self, lost: Mismatch, rest: Sequence[Solved], batched: bool) -> list[Mismatch | None]:
        """Return the outcomes from the lost case on. A program may have died on a later one."""
        self._clock.checkpoint()
        # A busy machine can explain a timeout or a dropped connection, but not a dead process.
        doubtful = lost.kind == "timeout" or not self.restartable
        if not batched and not doubtful:
            return [lost]
        run = _Run(
            self._calls_since_start,
            self._mismatches_since_start,
            self._clock.now() - self._started_at,
        )
        try:
            outcomes = self._singly(rest if self.restartable else rest[:1])
        except CannotRun as error:
            if not doubtful:
                return [lost]
            case = clipped(as_json(lost.solved.case), 300)
            raise CannotRun(f"{error}\nThe call before that got no reply: {case}") from None
        if outcomes[-1] and outcomes[-1].fatal:
            self._timeouts.hangs |= outcomes[-1].kind == "timeout"
        elif doubtful and (stall := self._stall(lost, run)):
            self.stalls[stall] += 1
        else:
            outcomes[0] = lost
        return outcomes

    def _singly(self, cases: Sequence[Solved]) -> list[Mismatch | None]:
        """Send one call at a time, until one is lost or a few seconds have passed."""
        self.start()
        outcomes: list[Mismatch | None] = []
        enough = self._clock.now() + _PINNING_SECONDS
        for solved in cases:
            self._clock.checkpoint()
            outcomes += self._send([solved], self._timeouts.second_try())
            if (outcomes[-1] and outcomes[-1].fatal) or self._clock.now() > enough:
                break
        return outcomes

    def _stall(self, lost: Mismatch, run: _Run) -> Stall | None:
        """Return why a call stalled, or None for a true hang, which stalls at one call twice."""
        if not self.restartable or self._timeouts.hangs or run.calls == 1:
            return "chance"
        history, before = lost.history
        if before + 1 < run.calls:
            # The first calls are forgotten, and cannot be made again.
            self._timeouts.hangs = run.calls in self._stalled_at
            self._stalled_at.add(run.calls)
            return None if self._timeouts.hangs else "chance"
        if self._clock.now() + run.seconds > self._deadline:
            self._replay_seconds_left -= run.seconds
            if self._replay_seconds_left < 0:
                return "unexplained"
        cases = map(msgspec.json.decode, history[: run.calls])
        again = [Solved(case, *self._oracle.solve(case)) for case in cases]
        self.stop()
        *earlier, last = self._send(again, self._timeouts.second_try())
        self._timeouts.hangs = bool(last and last.kind == "timeout" and len(earlier) == before)
        if self._timeouts.hangs:
            return None
        # More going wrong than the first time is no proof of a hang, and is no pass either.
        return "chance" if self._mismatches_since_start < run.mismatches else "unexplained"
