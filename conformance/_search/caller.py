"""Sends cases to a target, and pins a hang or a crash on the case that caused it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import msgspec

from lastcent.reports._internal import as_json, clipped, encode
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._errors import CannotRun, OutOfTime
from .._settings.settings import Settings
from .._targets.target import NoAnswer, Target
from .judge import Judge, Mismatch, difference
from .tally import Findings, Stall

_HISTORY_CALLS = 40_000
_HISTORY_BYTES = 16 * 2**20
_PINNING_SECONDS = 2.0
_MORE_TIME = 3
_BRIEF_SECONDS = 0.3


@dataclass
class _Life:
    """What a target has done since its start."""

    began: float
    calls: int = 0
    mismatches: int = 0
    inputs: list[bytes] = field(default_factory=list)
    size: int = 0

    def remember(self, inputs: list[bytes]) -> int:
        """Add inputs to the history, and return how many it holds before them."""
        if len(self.inputs) > _HISTORY_CALLS or self.size > _HISTORY_BYTES:
            # Mismatches point into the list, so this makes a new one.
            self.inputs = self.inputs[len(self.inputs) // 2 :]
            self.size = sum(map(len, self.inputs))
        self.inputs += inputs
        self.size += sum(map(len, inputs))
        return len(self.inputs) - len(inputs)


class Caller:
    """Calls one target, or an old one and a new one. An outcome of None is a right answer."""

    def __init__(
        self, targets: Sequence[Target], bound: BoundContract, settings: Settings, clock: Clock
    ) -> None:
        self.bound, self.settings, self.clock, self.deadline = bound, settings, clock, math.inf
        self.addresses = [target.address for target in targets]
        self.sides = [_Side(target, self) for target in targets]
        self.restartable = all(target.restartable for target in targets)
        self.measured, self.stalls = Counter[str](), Counter[Stall]()
        self.answers: set[bytes] = set()
        """Up to two of OLD's different answers, where there is no oracle."""

    @property
    def start_seconds(self) -> float:
        return sum(side.start_seconds for side in self.sides)

    @property
    def calls(self) -> int:
        """The number of calls made so far, for whatever reason."""
        return sum(side.calls + side.target.extra_calls for side in self.sides)

    def count_into(self, findings: Findings) -> None:
        """Add what the calls so far have shown, beside their outcomes."""
        findings.stalls += self.stalls
        findings.measured += self.measured
        for error in self.sides[-1].target.recovered.elements():
            findings.allowed.update(allowed := self.sides[-1].judge.allowances_for(error.message))
            findings.retried[f"HTTP {error.status}"] += 1
            findings.unexplained[error.status] += not (allowed or error.of_a_gateway)

    def start(self) -> None:
        for side in self.sides:
            side.start()

    def stop(self) -> None:
        """Stop each target, so that the next call meets a fresh one."""
        for side in self.sides:
            side.stop()

    def call(self, batch: Sequence[Solved]) -> Iterator[Mismatch | None]:
        """Yield the outcome of each case. A lost call is tried again before it counts."""
        outcomes = [side.call(batch) for side in self.sides]
        return map(self._compared, *outcomes) if outcomes[1:] else outcomes[0]

    def probe(self, calls: Sequence[Solved], full_timeout: bool = False) -> Mismatch | None:
        """Return the last call's outcome, with no retry. Without `full_timeout` it may wait less.

        Raises OutOfTime if the deadline passes before the last call is reached.
        """
        *old, new = (side.probe(calls, full_timeout) for side in self.sides)
        return difference(old[0], new, self.bound) if old else new

    def _compared(self, old: Mismatch | None, new: Mismatch | None) -> Mismatch | None:
        if old and new and new.kind == "timeout":
            # This hang is no regression, so a later one still needs its full time.
            self.sides[-1].hangs = False
        if len(self.answers) < 2 and old and old.given and new and not new.tolerated:
            self.answers.add(encode(old.given))
        return difference(old, new, self.bound)


class _Side:
    """Does a caller's work on one of its targets."""

    def __init__(self, target: Target, caller: Caller) -> None:
        self.target, self.judge = target, Judge(caller.bound, target.redacted)
        self._caller, self._settings, self._clock = caller, caller.settings, caller.clock
        self._ready, self.start_seconds = target.greeted_in is not None, target.greeted_in or 0.0
        self._life, self._pace_seconds, self._has_run = _Life(caller.clock.now()), 0.0, self._ready
        self._stalled_at: set[int] = set()
        self._replay_seconds_left = caller.settings.shrink_time
        # The target may have served other contracts already.
        self.calls = -target.extra_calls
        target.recovered.clear()
        self.hangs = self._hung_in_a_probe = False
        """A hang was confirmed, so the verdict does not rest on any later one."""
        self.holds_replies = False
        """The next outcome of `call` is in already, so stopping would lose it."""

    def start(self) -> None:
        if not self._ready:
            self._clock.checkpoint()
            self._life = _Life(self._clock.now())
            # A target that has only been launched is to be used as it is.
            if self._has_run:
                self.target.stop()
            self._has_run = True
            self.target.start(self._settings.start_timeout)
            self._ready, self.start_seconds = True, self._clock.now() - self._life.began

    def stop(self) -> None:
        self._ready = False
        self.target.stop()

    def call(self, batch: Sequence[Solved]) -> Iterator[Mismatch | None]:
        done, self.holds_replies = 0, False
        while sent := batch[done:]:
            for seen in self._send(sent, self._timeout(self.hangs)):
                if seen and seen.fatal:
                    outcomes = self._pin(seen, batch[done:], batched=len(sent) > 1)
                    done += len(outcomes)
                    for number, outcome in enumerate(outcomes, 1):
                        self.holds_replies = number < len(outcomes)
                        yield outcome
                    break
                done += 1
                yield seen

    def probe(self, calls: Sequence[Solved], full_timeout: bool) -> Mismatch | None:
        is_brief = not full_timeout and (self.hangs or self._hung_in_a_probe)
        outcomes = []
        for seen in self._send(calls, self._timeout(is_brief)):
            outcomes.append(seen)
            if len(outcomes) < len(calls) and self._clock.now() > self._caller.deadline:
                raise OutOfTime
        self._hung_in_a_probe |= bool(outcomes[-1] and outcomes[-1].kind == "timeout")
        return outcomes[-1] if len(outcomes) == len(calls) else None

    def _timeout(self, is_brief: bool, times: int = 1) -> float:
        full = self._settings.timeout
        return min(full, max(_BRIEF_SECONDS, 10 * self._pace_seconds)) if is_brief else times * full

    def _send(self, batch: Sequence[Solved], timeout: float) -> Iterator[Mismatch | None]:
        self.start()
        life, bound, inputs = self._life, self._caller.bound, [encode(it.case) for it in batch]
        before, has_oracle = life.remember(inputs), bound.oracle.basis == "oracle"
        began, last = self._clock.now(), len(batch) - 1
        # Until the last reply is in, the target is out of step with any new request.
        self._ready = False
        replies = self.target.call(bound.contract.name, inputs, timeout, self._caller.deadline)
        for index, reply in enumerate(replies):
            self.calls += 1
            life.calls += 1
            if index == last and not (isinstance(reply, NoAnswer) and reply.fatal):
                self._ready = True
                pace = (self._clock.now() - began) / len(batch)
                self._pace_seconds = max(self._pace_seconds, pace)
            # The same bytes are the same answer, and comparing them costs almost nothing.
            if has_oracle and reply == encode(batch[index].answer):
                yield None
                continue
            if seen := self.judge.judge(bound.generator.with_working(batch[index]), reply):
                life.mismatches += 1
                seen = replace(seen, log=self.target.log(), history=(life.inputs, before + index))
                if seen.kind == "timeout":
                    seen = replace(seen, message=seen.message + _why(timeout, self._settings))
            yield seen

    def _pin(self, lost: Mismatch, rest: Sequence[Solved], batched: bool) -> list[Mismatch | None]:
        """Return the outcomes from the lost case on. A program may have died on a later one."""
        self._clock.checkpoint()
        # A busy machine can explain a timeout or a dropped connection, but not a dead process.
        doubtful = lost.kind == "timeout" or not self.target.restartable
        if not batched and not doubtful:
            return [lost]
        ended, seconds = self._life, self._clock.now() - self._life.began
        try:
            outcomes = self._singly(rest if self.target.restartable else rest[:1])
        except CannotRun as error:
            if not doubtful:
                return [lost]
            case = clipped(as_json(lost.solved.case), 300)
            raise CannotRun(f"{error}\nThe call before that got no reply: {case}") from None
        if outcomes[-1] and outcomes[-1].fatal:
            self.hangs |= outcomes[-1].kind == "timeout"
        elif doubtful and (stall := self._stall(lost, ended, seconds)):
            self._caller.stalls[stall] += 1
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
            outcomes += self._send([solved], self._timeout(self.hangs, _MORE_TIME))
            if (outcomes[-1] and outcomes[-1].fatal) or self._clock.now() > enough:
                break
        return outcomes

    def _stall(self, lost: Mismatch, ended: _Life, seconds: float) -> Stall | None:
        """Return why a call stalled, or None for a true hang, which stalls at one call twice."""
        if not self.target.restartable or self.hangs or ended.calls == 1:
            return "chance"
        history, before = lost.history
        if before + 1 < ended.calls:
            # The first calls are forgotten, and cannot be made again.
            self.hangs = ended.calls in self._stalled_at
            self._stalled_at.add(ended.calls)
            return None if self.hangs else "chance"
        if self._clock.now() + seconds > self._caller.deadline:
            self._replay_seconds_left -= seconds
            if self._replay_seconds_left < 0:
                return "unexplained"
        cases = map(msgspec.json.decode, history[: ended.calls])
        again = [Solved(case, *self._caller.bound.oracle.solve(case)) for case in cases]
        self.stop()
        *earlier, last = self._send(again, _MORE_TIME * self._settings.timeout)
        self.hangs = bool(last and last.kind == "timeout" and len(earlier) == before)
        if self.hangs:
            return None
        # More going wrong than the first time is no proof of a hang, and is no pass either.
        return "chance" if self._life.mismatches < ended.mismatches else "unexplained"


def _why(seconds: float, settings: Settings) -> str:
    """Return a sentence on why a wait was not as long as the user set it, if it was not."""
    flag = f"--timeout of {settings.timeout:g} s"
    if seconds < settings.timeout:
        cause = f"An earlier call had hung for the whole {flag}"
        return f" {cause}, so this one was not waited for as long."
    is_longer = seconds > settings.timeout
    return f" That was a second try, with {_MORE_TIME} times the {flag}." if is_longer else ""
