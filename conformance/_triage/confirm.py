"""Shrinks a mismatch, and confirms it on a fresh target."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec

from lastcent.reports import Failure
from lastcent.reports._internal import FailureKind
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._errors import CannotRun, Interrupted, OutOfTime
from .._search.caller import Caller
from .._search.judge import Mismatch
from .._search.tally import Findings
from .candidates import Candidate
from .describe import describe, with_last_command_blamed
from .places import weight
from .reducer import MOST_CALLS, Reducer, Shrink
from .script import shortest_start

_FRESH_CALLS = 300
_SMALLER = "start from a smaller failure"
_UNFINISHED = (
    "Shrinking stopped at its budget, so a smaller case may exist. Raise --shrink-time to look."
)
_UNCONFIRMED = "Not confirmed by another try, since time ran out. Raise --shrink-time."
_INTERRUPTED = "The run was interrupted before this case was shrunk and confirmed."


class Confirmation:
    """Holds the best account so far, so that it can be reported whenever it is cut short."""

    def __init__(
        self,
        candidate: Candidate,
        findings: Findings,
        caller: Caller,
        bound: BoundContract,
        timeout_seconds: float,
        clock: Clock,
    ) -> None:
        first, smallest = candidate.bucket.first, candidate.bucket.smallest
        self.candidate, self._first, self._caller, self._bound = candidate, first, caller, bound
        self._clock, self._deadline = clock, clock.now()
        self._passed = [solved for solved, seen in findings.evidence if seen is None][:1]
        self.trail = [Shrink([first.solved], first, "first found")]
        if smallest is not first:
            self.trail.append(Shrink([smallest.solved], smallest, _SMALLER))
        self.kind: FailureKind = first.kind
        self.calls = 0
        self.died_once = False
        """The process died one time, and never again on the same calls."""
        self.notes: list[str] = []
        self._tried: set[int] = set()
        self._cut: list[Solved] | None = None
        self._waited_out: list[Solved] | None = None
        self._hang_seconds = timeout_seconds if first.kind == "timeout" else 0.0

    def shrink_roughly(self, deadline: float, pass_on: Callable[[Mismatch], None]) -> None:
        """Take the steps that gain the most, and pass on any other failure that they meet."""

        def fails(calls: list[Solved]) -> Mismatch | None:
            self._clock.checkpoint()
            seen = self._caller.probe(calls)
            if seen and not self.candidate.is_shown_by(seen):
                pass_on(seen)
                return None
            return seen

        reducer = Reducer(
            self._bound.generator, self.trail, fails, self._clock, deadline, tried=self._tried
        )
        # The trouble comes up again in `finish`, which reports it.
        with suppress(CannotRun, Interrupted):
            reducer.run(roughly=True)
        self.calls += reducer.calls

    def offer(self, seen: Mismatch) -> None:
        """Go on from this reply, if it shows the same failure on a simpler case."""
        current = self.trail[-1].calls[-1].case
        if self.candidate.is_shown_by(seen) and weight(seen.solved.case) < weight(current):
            if self.trail[-1].step == _SMALLER:
                self.trail.pop()
            self.trail.append(Shrink([seen.solved], seen, _SMALLER))

    def finish(self, deadline: float, thorough: bool) -> Failure:
        """Return the failure. Unless `thorough`, the calls that it depends on are not sought."""
        self._deadline = deadline
        try:
            self._reduce(fresh=False)
            self._cut_script()
            if not self._caller.restartable:
                self._confirm_on_service()
            elif self._fails_fresh(self.trail[-1].calls, full_timeout=True):
                self._rule_out_chance()
            elif thorough:
                self._explain_pass()
            else:
                self.kind = "order-dependent"
        except OutOfTime:
            self.notes.append(_UNCONFIRMED)
        except Interrupted:
            self.notes.append(_INTERRUPTED)
        except CannotRun as error:
            self.notes.append(f"Shrinking and confirming were cut short. {error}")
            if not self._caller.restartable:
                del self.trail[1:]
        if self.kind != "order-dependent" or not thorough:
            self._distrust_brief_waits()
        found_by, last = self.candidate.bucket.found_by, self.trail[-1]
        failure = describe(self.trail, self.kind, found_by, self.calls, self.notes, self._bound)
        if last.calls is self._cut and self.kind == self._first.kind:
            return with_last_command_blamed(failure, last, self._bound)
        return failure

    def _cut_script(self) -> None:
        """Cut a script after the command that raises, which the reply does not name."""

        def fails(calls: list[Solved]) -> Mismatch | None:
            self.calls += 1
            return self._fails(calls)

        def has_time() -> bool:
            return self._clock.now() + self._caller.start_seconds < self._deadline

        if self.kind in ("error", "crash") and (
            shortest := shortest_start(self.trail[-1], self._bound, fails, has_time)
        ):
            self.trail += [] if shortest is self.trail[-1] else [shortest]
            self._cut = shortest.calls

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
            self.trail[-1] = Shrink(calls, seen, self.trail[-1].step)
        return seen

    def _reduce(self, fresh: bool) -> None:
        # Time is kept back for a restart, and for a last call that may start another.
        left = self._deadline - self._clock.now()
        restarts = 2 if fresh or self._first.fatal else 1
        reserve = 1.2 * restarts * self._caller.start_seconds + self._hang_seconds + 0.1 * left

        def fails(calls: list[Solved]) -> Mismatch | None:
            seen = self._fails_fresh(calls) if fresh else self._fails(calls)
            return seen if seen and (calls[1:] or self.candidate.is_shown_by(seen)) else None

        reducer = Reducer(
            self._bound.generator,
            self.trail,
            fails,
            self._clock,
            self._deadline - (reserve if reserve < left else 0),
            _FRESH_CALLS if fresh else MOST_CALLS - self.calls,
            None if fresh else self._tried,
        )
        finished = False
        try:
            with suppress(OutOfTime):
                finished = reducer.run()
        finally:
            self.calls += reducer.calls
            self.notes = [] if finished else [_UNFINISHED]

    def _repeats(self, most: int, seconds: float = 1.0) -> Iterator[None]:
        """Yield up to `most` times, while the time lasts."""
        end = min(self._deadline, self._clock.now() + seconds)
        for _ in range(most):
            if self._clock.now() > end:
                return
            yield

    def _always_fails_fresh(self, calls: list[Solved]) -> bool:
        with suppress(OutOfTime):
            return all(self._fails_fresh(calls) for _ in self._repeats(8, 2.0))
        return True

    def _keeps_failing(self) -> bool:
        most = 2 if self._first.fatal else 50
        return all(self._fails(self.trail[-1].calls) for _ in self._repeats(most))

    def _rule_out_chance(self) -> None:
        if not self._keeps_failing() and not self._always_fails_fresh(self.trail[-1].calls):
            self._call_flaky()

    def _confirm_on_service(self) -> None:
        """Confirm with no restart. A service that now fails on anything gave a false minimum."""
        if self._clock.now() >= self._deadline:
            raise OutOfTime
        calls = self.trail[-1].calls
        if not self._fails(calls, full_timeout=True) or not self._keeps_failing():
            self._call_flaky()
        elif self._passed and self._fails(self._passed):
            del self.trail[1:]
            self.notes = [
                "The service now fails a case that it passed before, so this was not shrunk."
            ]

    def _earlier(self) -> list[Solved]:
        history, before = self._first.history
        admitted = (
            self._bound.generator.admit(msgspec.json.decode(sent)) for sent in history[:before]
        )
        return [solved for solved in admitted if solved]

    def _explain_pass(self) -> None:
        """Find the earlier calls that a case needs in order to fail, or else call it flaky."""
        by_chance, first = self.trail[:], self._first
        del self.trail[1:]
        self.notes = []
        if len(by_chance) > 1 and self._fails_fresh(self.trail[0].calls, full_timeout=True):
            calls: list[Solved] | None = self.trail[0].calls
        else:
            self.kind = "order-dependent"
            calls = self._shortest_run(self._earlier(), first.solved)
        if calls and self._always_fails_fresh(calls):
            self.trail[0] = Shrink(calls, first, "first found")
            self._reduce(fresh=True)
            if self._always_fails_fresh(self.trail[-1].calls):
                self.kind = "order-dependent" if self.trail[-1].calls[1:] else first.kind
                return
        self.trail[:] = by_chance
        self.notes = []
        self._call_flaky()

    def _shortest_run(self, earlier: list[Solved], last: Solved) -> list[Solved] | None:
        """Return the fewest calls straight before this one after which it fails."""

        def fails_after(count: int) -> bool:
            self.calls += 1
            calls = [*earlier[len(earlier) - count :], last]
            if seen := self._fails_fresh(calls):
                self.trail[0] = Shrink(calls, seen, "first found")
            return seen is not None

        self.trail[0] = Shrink([*earlier, last], self._first, "first found")
        low, high = 0, 1
        while not fails_after(min(high, len(earlier))):
            if high >= len(earlier):
                return None
            low, high = high, high * 4
        high = min(high, len(earlier))
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if fails_after(middle) else (middle, high)
        return self.trail[0].calls

    def _call_flaky(self) -> None:
        self._distrust_brief_waits()
        outcomes = [bool(self._fails(self.trail[-1].calls)) for _ in self._repeats(200, 3.0)]
        self.kind = "flaky"
        is_one_crash = self._first.kind == "crash" and self.candidate.bucket.count == 1
        never_again = len(self.trail) == 1 and bool(outcomes) and not any(outcomes)
        self.died_once = is_one_crash and never_again
        self.notes.append(f"This case failed {sum(outcomes)} of {len(outcomes)} more tries.")
