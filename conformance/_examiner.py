"""Putting cases to a target, and pinning a hang or a crash on the case that caused it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from lastcent.strategies._generator import Solved

from ._errors import checkpoint
from ._json import BadJson, encode, loads
from ._judge import Judge, Observation
from ._settings import Settings
from ._targets.target import Mishap, Target
from ._terms import Terms

_HISTORY = 20_000
_MORE_TIME = 3


class Examiner(Protocol):
    """One target, or two that are compared."""

    @property
    def restartable(self) -> bool: ...

    @property
    def start_seconds(self) -> float: ...

    @property
    def stalls(self) -> int:
        """How often a call got no reply, and then got one when tried again."""

    def examine(self, batch: Sequence[Solved], hurry: bool = False) -> Iterator[Observation | None]:
        """None for each right answer. In a hurry, a hang is given little time and no retry."""

    def start(self) -> None:
        """Make sure that the target is running."""

    def stop(self) -> None:
        """Stop the target, so that the next call meets a fresh one."""


class TargetExaminer:
    def __init__(self, target: Target, terms: Terms, settings: Settings) -> None:
        self._target, self._settings = target, settings
        self._contract = terms.contract.name
        self._judge = Judge(terms)
        self._history: list[bytes] = []
        self._ready = False
        self._pace_seconds = 0.0
        self._stalls_probed = 0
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

    def examine(self, batch: Sequence[Solved], hurry: bool = False) -> Iterator[Observation | None]:
        timeout = self._settings.timeout
        if hurry and (self._pace_seconds or self.restartable):
            timeout = min(timeout, max(0.3, 10 * self._pace_seconds))
        done = 0
        while done < len(batch):
            sent = batch[done:]
            for seen in self._send(sent, timeout):
                if seen and seen.fatal:
                    outcomes = self._pin(seen, batch[done:], len(sent) > 1, timeout, hurry)
                    done += len(outcomes)
                    yield from outcomes
                    break
                done += 1
                yield seen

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
                seen = self._without_secrets(seen, reply)
                seen.log, seen.history = self._target.log(), (history, before + index)
            yield seen

    def _without_secrets(self, seen: Observation, reply: bytes | Mishap) -> Observation:
        """A service may echo its headers back, in any part of a wrong reply."""
        if self.restartable or isinstance(reply, Mishap):
            return seen
        text = reply.decode(errors="replace")
        hidden = self._target.redacted(text)
        if hidden == text:
            return seen
        try:
            loads(hidden)
        except BadJson:
            # A header's value as short as "1" turns up in any number, by chance.
            if seen.kind == "wrong-answer":
                return seen
        again = self._judge.judge(seen.solved, hidden.encode())
        return again if again and again.symptom == seen.symptom else seen

    def _pin(
        self, lost: Observation, rest: Sequence[Solved], batched: bool, timeout: float, hurry: bool
    ) -> list[Observation | None]:
        """Outcomes from the lost case on. A program that buffers may have died on a later one."""
        checkpoint()
        doubtful = lost.kind == "timeout" or not self.restartable
        if not batched and (hurry or not doubtful):
            return [lost]
        outcomes: list[Observation | None] = []
        for solved in rest if self.restartable else rest[:1]:
            seen = next(self._send([solved], timeout if hurry else _MORE_TIME * timeout))
            outcomes.append(seen)
            if seen and seen.fatal:
                return outcomes
        if doubtful and (hurry or not self._stalls_again(lost, timeout)):
            self.stalls += not hurry
            return outcomes
        return [lost, *outcomes[1:]]

    def _stalls_again(self, lost: Observation, timeout: float) -> bool:
        """A busy machine does not stall at the same place twice; a leak or a lock does."""
        if not self.restartable or not self.stalls or self._stalls_probed:
            return False
        self._stalls_probed += 1
        history, before = lost.history
        self.stop()
        self.start()
        self._ready = False
        replies = list(
            self._target.call(self._contract, history[: before + 1], _MORE_TIME * timeout)
        )
        last = replies[-1]
        return len(replies) == before + 1 and isinstance(last, Mishap) and last.kind == "timeout"


_SAME_IN_BOTH = "wrong in the same way in OLD and NEW"


class PairExaminer:
    """Observes only the cases on which two targets differ."""

    def __init__(self, old: Examiner, new: Examiner) -> None:
        self._both = old, new

    @property
    def restartable(self) -> bool:
        return all(one.restartable for one in self._both)

    @property
    def start_seconds(self) -> float:
        return sum(one.start_seconds for one in self._both)

    @property
    def stalls(self) -> int:
        return sum(one.stalls for one in self._both)

    def start(self) -> None:
        for one in self._both:
            one.start()

    def stop(self) -> None:
        for one in self._both:
            one.stop()

    def examine(self, batch: Sequence[Solved], hurry: bool = False) -> Iterator[Observation | None]:
        for old, new in zip(*(one.examine(batch, hurry) for one in self._both), strict=True):
            if new is None:
                yield old and replace(old, change="fix", compared="NEW is right. That is OLD's.")
            elif old is None:
                yield replace(new, change="regression", compared="OLD is right. That is NEW's.")
            elif (old.kind, old.detail, old.given) == (new.kind, new.detail, new.given):
                yield replace(new, allowed=(_SAME_IN_BOTH,))
            else:
                compared = f"That is NEW's. OLD is wrong too, with {old.summary()}"
                yield replace(new, change="wrong-in-both", compared=compared)


def last_outcome(
    examiner: Examiner, calls: Sequence[Solved], hurry: bool = False
) -> Observation | None:
    """Make the calls in order, and observe the last."""
    return list(examiner.examine(calls, hurry))[-1]
