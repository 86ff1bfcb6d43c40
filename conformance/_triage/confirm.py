"""Shrinks a mismatch, and confirms it on a fresh target."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from itertools import product, takewhile

import msgspec

from lastcent.reports import Failure
from lastcent.reports._internal import FailureKind
from lastcent.strategies._internal import Solved

from .._contracts.answers import named
from .._errors import CannotRun, Interrupted, OutOfTime
from .._search.judge import Mismatch
from .bench import Bench
from .describe import describe
from .diagnosis import Candidate
from .reducer import MOST_CALLS, Reducer, Shrink, add_step

_FRESH_CALLS = 300
CUT = "Shrinking stopped at its budget, so a smaller case may exist. Raise --shrink-time to look."
_BROKEN = "The service now fails a case that it passed before, so this was not shrunk."
_UNCONFIRMED = "Not confirmed by another try, since time ran out. Raise --shrink-time."


class Confirmation:
    """Holds the best account so far, so that it can be reported whenever it is cut short."""

    def __init__(self, candidate: Candidate, bench: Bench) -> None:
        first, smallest = candidate.bucket.first, candidate.bucket.smallest
        self.candidate, self._first, self._bound = candidate, first, bench.bound
        self._bench, self._caller, self._clock = bench, bench.caller, bench.clock
        self.trail = [Shrink([first.solved], first, "first found")]
        if smallest is not first:
            self.trail.append(Shrink([smallest.solved], smallest, "start from a smaller failure"))
        self.died_once = False
        """The process died one time, and never again on the same calls."""
        self._kind: FailureKind = first.kind
        self._calls = 0
        self._notes: list[str] = []
        self._tried: set[int] = set()
        self._waited_out: list[Solved] | None = None
        self._hang_seconds = bench.settings.timeout if first.kind == "timeout" else 0.0

    def shrink_roughly(self, deadline: float) -> None:
        """Take the steps that gain the most. Any trouble comes up again in `finish`."""
        with suppress(CannotRun, Interrupted):
            self._reduce(deadline, roughly=True)

    def finish(self, deadline: float, thorough: bool) -> Failure:
        """Return the failure. Unless `thorough`, the calls that it depends on are not sought."""
        self._deadline, blamed, calls = deadline, None, None
        try:
            self._reduce(self._less_a_reserve(restarts=1 + self._first.fatal))
            blamed, calls = self._failing_command(), self.trail[-1].calls
            if not self._caller.restartable:
                self._confirm_on_service()
            elif self._fails_fresh(calls, full_timeout=True):
                if not self._keeps_failing() and not self._always_fails_fresh(calls):
                    self._call_flaky()
            elif thorough:
                self._explain_pass()
            else:
                self._kind = "order-dependent"
        except OutOfTime:
            self._notes.append(_UNCONFIRMED)
        except Interrupted:
            self._notes.append("The run was interrupted before this case was shrunk and confirmed.")
        except CannotRun as error:
            self._notes.append(f"Shrinking and confirming were cut short. {error}")
            if not self._caller.restartable:
                del self.trail[1:]
        if self._kind != "order-dependent" or not thorough:
            self._distrust_brief_waits()
        failure = describe(self.trail, self._bound, kind=self._kind, shrink_calls=self._calls)
        failure.found_by, failure.notes = self.candidate.bucket.found_by, self._notes
        if blamed and self.trail[-1].calls is calls and self._kind == self._first.kind:
            failure.failed_at, result = blamed
            what = "died" if self._first.fatal else f"raised {self._first.detail or 'an error'}"
            failure.working = [
                f"{step.text}, but the target {what}" if step.place == result else step.text
                for step in self._bound.oracle.explain(failure.input)
            ]
        return failure

    def _failing_command(self) -> tuple[str, str] | None:
        """Cut a script after the command that raises. Return its place, and that of its result."""
        while self._kind in ("error", "crash") and (script := self._script()):
            key, field, shorter = script
            if self._clock.now() + self._caller.start_seconds >= self._deadline:
                break
            self._calls += 1
            if not (seen := self._fails([shorter])):
                return f"{key}[{len(shorter.case[key])}]", f"{field}[{len(shorter.case[key])}]"
            add_step(self.trail, Shrink([shorter], seen, f"cut the {key} short"))
        return None

    def _script(self) -> tuple[str, str, Solved] | None:
        """Return a script's keys of its commands and results, and the case less its last command.

        In a script each record has a result, and leaving out the last changes no other result.
        """
        (case, answer, _), oracle = self.trail[-1].calls[-1], self._bound.oracle
        for (key, rows), (field, values) in product(case.items(), named(oracle, answer).items()):
            is_paired = type(rows) is type(values) is list and len(rows) == len(values) > 0
            if is_paired and isinstance(rows[0], dict):
                shorter = self._bound.generator.admit({**case, key: rows[:-1]})
                if shorter and named(oracle, shorter.answer)[field] == values[:-1]:
                    return key, field, shorter
        return None

    def _fails(self, calls: list[Solved], full_timeout: bool = False) -> Mismatch | None:
        self._clock.checkpoint()
        seen = self._caller.probe(calls, full_timeout)
        if not seen or seen.symptom != self._first.symptom:
            return None
        if full_timeout:
            self._waited_out = calls
        return seen

    def _distrust_brief_waits(self) -> None:
        """Undo the shrinking of a hang that was not waited out: it may be only a slow answer."""
        if self._first.kind == "timeout" and self.trail[-1].calls is not self._waited_out:
            del self.trail[1:]

    def _fails_fresh(self, calls: list[Solved], full_timeout: bool = False) -> Mismatch | None:
        needed = self._caller.start_seconds + full_timeout * self._hang_seconds
        if self._clock.now() + needed >= self._deadline:
            raise OutOfTime
        self._caller.stop()
        seen = self._fails(calls, full_timeout)
        if seen and calls is self.trail[-1].calls and full_timeout:
            # This one's log holds nothing but these calls.
            self.trail[-1] = self.trail[-1]._replace(seen=seen)
        return seen

    def _less_a_reserve(self, restarts: int) -> float:
        """Return when shrinking must end, to leave time for these restarts and a last call."""
        left = self._deadline - self._clock.now()
        reserve = 1.2 * restarts * self._caller.start_seconds + self._hang_seconds + 0.1 * left
        return self._deadline - (reserve if reserve < left else 0)

    def _reduce(self, until: float, fresh: bool = False, roughly: bool = False) -> None:
        def fails(calls: list[Solved]) -> Mismatch | None:
            self._calls += 1
            seen = self._fails_fresh(calls) if fresh else self._fails(calls)
            return seen if seen and (calls[1:] or self.candidate.is_shown_by(seen)) else None

        most, tried = (_FRESH_CALLS, set()) if fresh else (MOST_CALLS - self._calls, self._tried)
        reducer = Reducer(self._bound.generator, self.trail, fails, self._clock, until, most, tried)
        self._notes = [CUT]
        if reducer.run(roughly):
            self._notes = []

    def _repeats(self, most: int, seconds: float = 1.0) -> Iterator[int]:
        """Count up to `most`, while the time lasts."""
        end = min(self._deadline, self._clock.now() + seconds)
        return takewhile(lambda _: self._clock.now() <= end, range(most))

    def _always_fails_fresh(self, calls: list[Solved]) -> bool:
        with suppress(OutOfTime):
            return all(self._fails_fresh(calls) for _ in self._repeats(8, 2.0))
        return True

    def _keeps_failing(self) -> bool:
        most = 2 if self._first.fatal else 50
        return all(self._fails(self.trail[-1].calls) for _ in self._repeats(most))

    def _confirm_on_service(self) -> None:
        """Confirm with no restart. A service that now fails on anything gave a false minimum."""
        if self._clock.now() >= self._deadline:
            raise OutOfTime
        passed = [solved for solved, seen in self._bench.findings.evidence if seen is None]
        if not self._fails(self.trail[-1].calls, full_timeout=True) or not self._keeps_failing():
            self._call_flaky()
        elif passed and self._fails(passed[:1]):
            del self.trail[1:]
            self._notes = [_BROKEN]

    def _explain_pass(self) -> None:
        """Find the earlier calls that a case needs in order to fail, or else call it flaky."""
        by_chance, first = self.trail[:], self._first
        del self.trail[1:]
        self._notes = []
        if len(by_chance) > 1 and self._fails_fresh(self.trail[0].calls, full_timeout=True):
            calls: list[Solved] | None = self.trail[0].calls
        else:
            self._kind = "order-dependent"
            calls = self._shortest_run()
        if calls and self._always_fails_fresh(calls):
            self.trail[0] = Shrink(calls, first, "first found")
            self._reduce(self._less_a_reserve(restarts=2), fresh=True)
            if self._always_fails_fresh(self.trail[-1].calls):
                self._kind = "order-dependent" if self.trail[-1].calls[1:] else first.kind
                return
        self.trail[:] = by_chance
        self._notes = []
        self._call_flaky()

    def _shortest_run(self) -> list[Solved] | None:
        """Return the case after the fewest of the calls straight before it that make it fail."""
        history, before = self._first.history
        admitted = map(self._bound.generator.admit, map(msgspec.json.decode, history[:before]))
        every = [*filter(None, admitted), self._first.solved]

        def fails_after(count: int) -> bool:
            self._calls += 1
            if seen := self._fails_fresh(calls := every[-count - 1 :]):
                self.trail[0] = Shrink(calls, seen, "first found")
            return seen is not None

        self.trail[0], low, high = Shrink(every, self._first, "first found"), 0, 1
        while not fails_after(high):
            if high >= len(every) - 1:
                return None
            low, high = high, min(high * 4, len(every) - 1)
        bisect_left(range(low + 1, high), True, key=fails_after)
        return self.trail[0].calls

    def _call_flaky(self) -> None:
        self._distrust_brief_waits()
        outcomes = [bool(self._fails(self.trail[-1].calls)) for _ in self._repeats(200, 3.0)]
        self._kind = "flaky"
        is_one_crash = self._first.kind == "crash" and self.candidate.bucket.count == 1
        never_again = len(self.trail) == 1 and bool(outcomes) and not any(outcomes)
        self.died_once = is_one_crash and never_again
        self._notes.append(f"This case failed {sum(outcomes)} of {len(outcomes)} more tries.")
