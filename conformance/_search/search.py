"""The search: cases go to the target in batches, until the budget is spent."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import get_args

from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._errors import CannotRun, OutOfTime
from .._targets.target import Caveat
from .caller import Caller
from .judge import Mismatch, Response, Symptom
from .mutants import Mutant
from .opening import LEAST_TO_EXCUSE, MOST_TRIES, Goal
from .tally import Evidence, Findings, Tally

_EVIDENCE = 300
_LARGEST_BATCH = 500
_QUICK_BATCH = 100
_BATCH_SECONDS = 0.1
# After a failure the search goes on a little, for other symptoms and smaller cases.
_FURTHER_CASES = 20_000
_FURTHER_SECONDS = 3.0
_MOST_RESTARTS = 25


class Search:
    def __init__(
        self,
        caller: Caller,
        bound: BoundContract,
        clock: Clock,
        deadline: float,
        shrink_seconds: float,
        on_progress: Callable[[int], None] = lambda cases: None,
        mutants: Sequence[Mutant] = (),
    ) -> None:
        self.bound, self.clock, self.deadline = bound, clock, deadline
        self._caller, self._on_progress = caller, on_progress
        # With no time to shrink failures, there is no use in collecting more of them.
        self._further_seconds = min(_FURTHER_SECONDS, shrink_seconds)
        self._tally = Tally()
        self._unexposed, self._tries = list(mutants), 0
        self._shown: dict[Response, set[Goal]] = {
            response: set() for response in get_args(Response)
        }
        self._evidence: list[Evidence] = []
        self._left_out: Counter[str] = Counter()
        self._warnings: list[str] = []
        self.caveats: list[Caveat] = []
        self._failed_at: tuple[float, int] | None = None
        self._restarts = 0
        self._batch_size = 1
        caller.finish_by(deadline)

    @property
    def cases(self) -> int:
        return self._tally.sources.total()

    @property
    def symptoms(self) -> set[Symptom]:
        return set(self._tally.buckets)

    def findings(self, error: str = "") -> Findings:
        tally = self._tally
        shown = {response: frozenset(goals) for response, goals in self._shown.items()}
        shown["answered"] |= frozenset(tally.situations)
        return Findings(
            sources=dict(+tally.sources),
            situations=dict(tally.situations),
            allowed=dict(tally.allowed),
            buckets=tuple(tally.buckets.values()),
            shown=shown,
            skipped=dict(tally.skipped),
            allowed_errors=tally.allowed_errors,
            stalls=dict(tally.stalls),
            measured=dict(tally.measured),
            calls_of_jobs=tally.calls,
            caveats=(*tally.caveats, *self.caveats),
            evidence=tuple(self._evidence),
            left_out=dict(+self._left_out),
            warnings=tuple(self._warnings),
            error=error,
        )

    def leave_out(self, what: str, count: int = 1) -> None:
        self._left_out[what] += count

    def warn(self, warning: str) -> None:
        self._warnings.append(warning)

    def hand_over(self) -> Tally:
        """The counts since the last time, for another job's search to absorb."""
        tally, self._tally = self._tally, Tally()
        return tally

    def absorb(self, tally: Tally) -> None:
        self._tally.absorb(tally)
        self._on_progress(self.cases)

    def tick(self) -> None:
        """For a source of cases to call as it works, so that it keeps to the budget."""
        self.clock.checkpoint()
        if self.clock.now() > self.deadline:
            raise OutOfTime

    def has_failed(self) -> bool:
        if not self._failed_at and any(b.fails_the_run for b in self._tally.buckets.values()):
            self._failed_at = self.clock.now(), self.cases
        return self._failed_at is not None

    def is_over(self) -> bool:
        failed, now = self.has_failed(), self.clock.now()
        if not failed or not self._failed_at:
            return now > self.deadline
        then, cases = self._failed_at
        # A slow target is given the time to answer enough cases for a diagnosis.
        informed = self.cases >= _EVIDENCE or self._restarts > 0 or not self._further_seconds
        informed |= self.bound.oracle.raced
        return (
            now > self.deadline
            or self._keeps_dying()
            or self.cases > cases + _FURTHER_CASES
            or (informed and now >= then + self._further_seconds)
        )

    def _keeps_dying(self) -> bool:
        return self._restarts >= _MOST_RESTARTS and self.has_failed()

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
                self._try(source, batch, stop, prepare if len(batch) >= _QUICK_BATCH else None)
                fits = len(batch) * _BATCH_SECONDS / max(self.clock.now() - began, 1e-6)
                self._batch_size = max(1, min(int(fits), 4 * self._batch_size, _LARGEST_BATCH))
                after_batch()

    def try_one(self, source: str, solved: Solved) -> Mismatch | None:
        return self._try(source, [(solved, source)], self.is_over)

    def shows(self, symptom: Symptom, source: str, solved: Solved) -> bool:
        """Try a case that may be a smaller example of a symptom. It is not counted."""
        seen = self._caller.probe([solved])
        if seen is None or seen.symptom != symptom:
            return False
        self._tally.note(seen, source, count=0)
        return True

    def restart_target(self) -> None:
        self._caller.stop()

    def try_afresh(self, deadline: float) -> bool:
        """Send a fresh target some cases that it got right. They are not counted again."""
        if self.has_failed() or self.clock.now() + self._caller.start_seconds >= deadline:
            return False
        self.restart_target()
        self._caller.finish_by(deadline)
        passed = [solved for solved, seen in self._evidence if seen is None][:_QUICK_BATCH]
        # A target that is busy for the little time there is has still earned its verdict.
        with suppress(CannotRun, OutOfTime):
            for seen in self._caller.call(passed):
                self.clock.checkpoint()
                if seen and seen.response == "answered":
                    self._tally.note(seen, "a fresh process")
                if self.has_failed() or self.clock.now() > deadline:
                    return False
            return True
        return False

    def _try(
        self,
        source: str,
        batch: list[tuple[Solved, str]],
        stop: Callable[[], bool],
        meanwhile: Callable[[], None] | None = None,
    ) -> Mismatch | None:
        self.clock.checkpoint()
        cases = [solved for solved, _ in batch]
        stalls, done, seen = self._caller.stalls.copy(), 0, None
        measured = self._caller.measured.copy()
        unanswered: dict[int, Response] = {}
        # A target that slows down in mid-batch must not carry the run far past its time.
        overdue = max(self.deadline, self.clock.now()) + 1
        try:
            while done < len(cases):
                for seen in self._caller.call(cases[done:]):
                    if len(self._evidence) < _EVIDENCE:
                        self._evidence.append((cases[done], seen))
                    done += 1
                    if seen and seen.response != "answered":
                        unanswered[done - 1] = seen.response
                    if seen:
                        self._tally.note(seen, batch[done - 1][1])
                    if done == 1 and meanwhile:
                        meanwhile()
                    late = self.clock.now() > overdue and not self._caller.holds_replies
                    if (seen and seen.fatal) or late:
                        break
                self._restarts += bool(seen and seen.fatal)
                if done < len(cases) and stop():
                    break
        finally:
            self._tally.sources[source] += done
            self._credit(cases[:done], unanswered)
            self._tally.stalls += self._caller.stalls - stalls
            self._tally.measured += self._caller.measured - measured
        self._on_progress(self.cases)
        return seen

    def _credit(self, cases: list[Solved], unanswered: dict[int, Response]) -> None:
        """Note what the cases show."""
        met = self.bound.generator.met
        situations: list[str] = []
        for index, (case, _, working) in enumerate(cases):
            if index in unanswered:
                self._shown[unanswered[index]].update(met(case, working))
            else:
                situations += met(case, working)
        self._tally.situations.update(situations)
        if self.cases > LEAST_TO_EXCUSE:
            self._unexposed = list(filter(self._may_yet_show, self._unexposed))
        for index, solved in enumerate(cases):
            if not self._unexposed or self._tries > MOST_TRIES:
                return
            self._expose(solved, unanswered.get(index, "answered"))

    def _may_yet_show(self, mutant: Mutant) -> bool:
        """Many rule values and guessed faults can never show, and each try runs an oracle."""
        is_catalogued = mutant.deviation.fault and not self.bound.contract.guessed_faults
        return bool(is_catalogued) or any(mutant in shown for shown in self._shown.values())

    def _expose(self, solved: Solved, response: Response) -> None:
        """A mutant is tried only until an answered case exposes it."""
        shown = self._shown[response]
        self._tries += len(self._unexposed)
        exposed = [m for m in self._unexposed if m not in shown and m.exposed_by(solved)]
        shown.update(exposed)
        if exposed and response == "answered":
            self._unexposed = [mutant for mutant in self._unexposed if mutant not in shown]
