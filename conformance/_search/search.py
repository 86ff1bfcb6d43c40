"""The search: cases go to the target in batches, until the budget is spent."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from lastcent.reports._internal import encode
from lastcent.strategies._internal import Met, Solved

from .._errors import OutOfTime
from .caller import Caller
from .judge import Mismatch
from .tally import Evidence, Findings, field_names

_EVIDENCE = 300
_MOST_PASSED = 1500
_SMALL_BYTES = 1000
_LARGEST_BATCH = 500
_QUICK_BATCH = 100
_BATCH_SECONDS = 0.1
# After a failure the search goes on a little, for other symptoms and smaller cases.
_FURTHER_CASES = 20_000
_FURTHER_SECONDS = 3.0
_MOST_RESTARTS = 25


class Search:
    def __init__(
        self, caller: Caller, deadline: float, shrink_seconds: float, counts_own_time: bool = True
    ) -> None:
        """Start a search. Unless `counts_own_time`, only calls bring the deadline nearer."""
        self.caller, self.bound, self.clock = caller, caller.bound, caller.clock
        self._deadline, self.counts_own_time = deadline, counts_own_time
        self._paused_at = None if counts_own_time else self.clock.now()
        self._field_names = field_names(self.bound.oracle.input_type)
        self.on_sent: Callable[[list[Evidence]], None] = lambda sent: None
        # With no time to shrink failures, there is no use in collecting more of them.
        self._further_seconds = min(_FURTHER_SECONDS, shrink_seconds)
        self.findings = Findings()
        self.passed: list[Solved] = []
        """Some small cases that got the right answer, for fresh processes to answer again."""
        self._failed_at: tuple[float, int] | None = None
        self._offered, self._restarts, self._batch_size = 0, 0, 1
        caller.deadline = deadline

    @property
    def deadline(self) -> float:
        paused = 0 if self._paused_at is None else self.clock.now() - self._paused_at
        return self._deadline + paused

    def move_deadline(self, seconds: float) -> None:
        """Lengthen the budget, or shorten it to keep some time for a later stage."""
        self._deadline += seconds
        self.caller.deadline = self.deadline

    @property
    def cases(self) -> int:
        return self.findings.cases

    def tick(self) -> None:
        """Raise if the budget is spent. A source of cases calls this as it works."""
        self.clock.checkpoint(self.deadline)

    def has_failed(self) -> bool:
        if not self._failed_at and self.findings.failed:
            self._failed_at = self.clock.now(), self.cases
        return self._failed_at is not None

    def is_over(self) -> bool:
        if self._keeps_dying() or self.clock.now() > self.deadline:
            return True
        then, cases = self._failed_at or (math.inf, math.inf)
        # A slow target is given the time to answer enough cases for a diagnosis.
        is_informed = self.cases >= _EVIDENCE or self.bound.oracle.raced
        may_end = is_informed or self._restarts > 0 or not self._further_seconds
        is_late = self.clock.now() >= then + self._further_seconds
        return (may_end and is_late) or self.cases > cases + _FURTHER_CASES

    def _keeps_dying(self) -> bool:
        return self.has_failed() and self._restarts >= _MOST_RESTARTS

    def run(
        self,
        source: str,
        cases: Iterable[tuple[Solved, str]],
        whole: bool = False,
        after_batch: Callable[[], None] = lambda: None,
    ) -> None:
        """Try cases, each with the words for where it is from. `whole` ignores the budget."""
        stop = self._keeps_dying if whole else self.is_over
        remaining = iter(cases)
        ready: list[tuple[Solved, str]] = []

        def prepare() -> None:
            with suppress(OutOfTime):
                ready.extend(islice(remaining, self._batch_size))

        with suppress(OutOfTime):
            while not stop():
                began = self.clock.now()
                batch = ready[:] or list(islice(remaining, self._batch_size))
                ready.clear()
                if not batch:
                    return
                # A quick target works on this batch while the next one is built.
                self.send(source, batch, stop, prepare if len(batch) >= _QUICK_BATCH else None)
                fits = len(batch) * _BATCH_SECONDS / max(self.clock.now() - began, 1e-6)
                self._batch_size = max(1, min(int(fits), 4 * self._batch_size, _LARGEST_BATCH))
                after_batch()

    def send(
        self,
        source: str,
        batch: list[tuple[Solved, str]],
        stop: Callable[[], bool],
        meanwhile: Callable[[], None] | None = None,
    ) -> Mismatch | None:
        """Send one batch, and return the last outcome. A lost call may `stop` it early."""
        self.clock.checkpoint()
        cases, outcomes = [solved for solved, _ in batch], list[Mismatch | None]()
        self._count_time(is_calling=True)
        # A target that slows down in mid-batch must not carry the run far past its time.
        overdue = max(self.deadline, self.clock.now()) + 1
        try:
            while len(outcomes) < len(cases) and not (outcomes and stop()):
                for seen in self.caller.call(cases[len(outcomes) :]):
                    if seen:
                        self.findings.note(seen, batch[len(outcomes)][1])
                    outcomes.append(seen)
                    if meanwhile:
                        self._count_time(is_calling=False)
                        meanwhile()
                        self._count_time(is_calling=True)
                        meanwhile, overdue = None, max(overdue, self.deadline + 1)
                    late = self.clock.now() > overdue and not self.caller.sides[-1].holds_replies
                    if (seen and seen.fatal) or late:
                        self._restarts += bool(seen and seen.fatal)
                        break
        finally:
            self._count_time(is_calling=False)
            self._credit(source, list(zip(cases, outcomes, strict=False)))
        return outcomes[-1]

    def _count_time(self, is_calling: bool) -> None:
        """Start or pause the time budget, if it counts only the target's time."""
        if not self.counts_own_time:
            self._deadline = self.deadline
            self._paused_at = None if is_calling else self.clock.now()
            self.caller.deadline = self._deadline

    def _credit(self, source: str, sent: list[Evidence]) -> None:
        """Note what the cases show, and keep the first few."""
        findings, generator = self.findings, self.bound.generator
        findings.sources[source] += len(sent)
        first = sent[: _EVIDENCE - len(findings.evidence)]
        findings.evidence += [(generator.with_working(solved), seen) for solved, seen in first]
        findings.ranges.add([solved.case for solved, _ in sent], self._field_names)
        for solved in islice((s for s, seen in sent if not seen), _MOST_PASSED - self._offered):
            self._offered += 1
            if self._offered <= _EVIDENCE or len(encode(solved[:2])) < _SMALL_BYTES:
                self.passed.append(solved)
        situations: list[str] = []
        for (case, _, working), seen in sent:
            met = working if type(working) is Met else generator.met(case, working)
            if seen and seen.response != "answered":
                findings.shown[seen.response].update(met)
            else:
                situations += met
        findings.situations.update(situations)
        self.on_sent(sent)
