"""From a finding to a failure that can be trusted: shrunk, then tried on a fresh target."""

import time
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from lastcent.reports._results import Kind
from lastcent.strategies._generator import Solved

from ._errors import CannotRun, checkpoint
from ._judge import Observation
from ._reducer import MOST_CALLS, Reducer, Shrink
from ._search import Search
from ._tally import Finding

_FRESH_CALLS = 300
_UNFINISHED = "Shrinking stopped at its budget, so a smaller case may exist (--shrink-time)."
_UNCONFIRMED = "Not confirmed on a fresh target: there was no time left (--shrink-time)."


class _OutOfTime(Exception):
    pass


class Inquiry:
    """Holds the best account so far, so that it can be reported whenever it is cut short."""

    def __init__(self, finding: Finding, search: Search, timeout_seconds: float) -> None:
        self.finding, self._examiner, self._terms = finding, search.examiner, search.terms
        self._passed = [solved for solved, seen in search.evidence if seen is None][:1]
        first, smallest = finding.first, finding.smallest
        self.trail = [Shrink([first.solved], first, "first found")]
        if smallest is not first:
            self.trail.append(Shrink([smallest.solved], smallest, "a smaller one from the search"))
        self.kind: Kind = first.kind
        self.calls = 0
        self.notes: list[str] = []
        self._deadline = 0.0
        self._hang_seconds = timeout_seconds if first.kind == "timeout" else 0.0

    def pursue(self, deadline: float, thorough: bool) -> None:
        """Unless `thorough`, a failure that passes alone is only marked as order-dependent."""
        self._deadline = deadline
        try:
            self._reduce(fresh=False)
            if not self._examiner.restartable:
                self._confirm_on_service()
            elif self._fails_fresh(self.trail[-1].calls, patient=True):
                self._rule_out_chance()
            elif thorough:
                self._explain_pass()
            else:
                self.kind = "order-dependent"
        except _OutOfTime:
            self.notes.append(_UNCONFIRMED)
        except CannotRun as error:
            self.notes.append(f"Shrinking and confirming were cut short. {error}")
            if not self._examiner.restartable:
                del self.trail[1:]

    def _fails(self, calls: list[Solved], patient: bool = False) -> Observation | None:
        checkpoint()
        seen = self._examiner.probe(calls, patient)
        return seen if seen and seen.symptom == self.finding.first.symptom else None

    def _fails_fresh(self, calls: list[Solved], patient: bool = False) -> Observation | None:
        needed = self._examiner.start_seconds + patient * self._hang_seconds
        if time.monotonic() + needed > self._deadline:
            raise _OutOfTime
        self._examiner.stop()
        seen = self._fails(calls, patient)
        if seen and calls is self.trail[-1].calls and patient:
            # This one's log holds nothing but these calls.
            self.trail[-1] = Shrink(calls, seen, self.trail[-1].change)
        return seen

    def _reduce(self, fresh: bool) -> None:
        # Time is kept back for a restart, and for a last call that may start another.
        left = self._deadline - time.monotonic()
        restarts = 2 if fresh or self.finding.first.fatal else 1
        reserve = 1.2 * restarts * self._examiner.start_seconds + self._hang_seconds + 0.1 * left
        reducer = Reducer(
            self._terms.generator,
            self.trail,
            self._fails_fresh if fresh else self._fails,
            self._deadline - (reserve if reserve < left else 0),
            _FRESH_CALLS if fresh else MOST_CALLS,
        )
        finished = False
        try:
            with suppress(_OutOfTime):
                finished = reducer.run()
        finally:
            self.calls += reducer.calls
            self.notes = [] if finished else [_UNFINISHED]

    def _repeats(self, most: int, seconds: float = 1.0) -> Iterator[None]:
        """As many repeats as are cheap."""
        end = min(self._deadline, time.monotonic() + seconds)
        for _ in range(most):
            if time.monotonic() > end:
                return
            yield

    def _always_fails_fresh(self, calls: list[Solved]) -> bool:
        with suppress(_OutOfTime):
            return all(self._fails_fresh(calls) for _ in self._repeats(8, 2.0))
        return True

    def _keeps_failing(self) -> bool:
        most = 2 if self.finding.first.fatal else 50
        return all(self._fails(self.trail[-1].calls) for _ in self._repeats(most))

    def _rule_out_chance(self) -> None:
        if not self._keeps_failing() and not self._always_fails_fresh(self.trail[-1].calls):
            self._call_flaky()

    def _confirm_on_service(self) -> None:
        """A service that has broken for good fails on anything, and would give a false minimum."""
        calls = self.trail[-1].calls
        if not self._fails(calls, patient=True) or not self._keeps_failing():
            self._call_flaky()
        elif self._passed and self._fails(self._passed):
            del self.trail[1:]
            self.notes = ["The service now fails a case that it passed, so nothing was shrunk."]

    def _earlier(self) -> list[Solved]:
        history, before = self.finding.first.history
        admitted = (
            self._terms.generator.admit(msgspec.json.decode(one)) for one in history[:before]
        )
        return [solved for solved in admitted if solved]

    def _explain_pass(self) -> None:
        """The shrunk case passes alone, so the target's state or chance played a part."""
        by_chance, first = self.trail[:], self.finding.first
        del self.trail[1:]
        self.notes = []
        if len(by_chance) > 1 and self._fails_fresh(self.trail[0].calls, patient=True):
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
        """The fewest calls straight before this one after which it fails."""

        def fails_after(count: int) -> bool:
            self.calls += 1
            calls = [*earlier[len(earlier) - count :], last]
            if seen := self._fails_fresh(calls):
                self.trail[0] = Shrink(calls, seen, "first found")
            return seen is not None

        self.trail[0] = Shrink([*earlier, last], self.finding.first, "first found")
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
        outcomes = [bool(self._fails(self.trail[-1].calls)) for _ in self._repeats(200, 3.0)]
        self.kind = "flaky"
        self.notes.append(f"This case failed {sum(outcomes)} of {len(outcomes)} more tries.")
