"""The search: cases go to the target in batches, until the budget is spent."""

import math
import time
from collections.abc import Callable, Iterable
from itertools import islice

from lastcent.strategies._generator import Solved

from ._errors import checkpoint
from ._examiner import Examiner
from ._judge import Observation
from ._tally import Evidence, Tally
from ._terms import Terms

_EVIDENCE = 300
_LARGEST_BATCH = 500
_BATCH_SECONDS = 0.1
# After a failure the search goes on a little, for other symptoms and smaller cases.
_FURTHER_CASES = 20_000
_FURTHER_SECONDS = 3.0
_MOST_RESTARTS = 25


class Search:
    def __init__(self, examiner: Examiner, terms: Terms, on_batch: Callable[[], None]) -> None:
        self.examiner, self.terms, self.on_batch = examiner, terms, on_batch
        self.tally = Tally()
        self.evidence: list[Evidence] = []
        self.deadline = math.inf
        self.further_seconds = _FURTHER_SECONDS
        self._failed_at: tuple[float, int] | None = None
        self._restarts = 0
        self._batch_size = 1

    def allow(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        self.examiner.finish_by(self.deadline)

    def has_failed(self) -> bool:
        if not self._failed_at and any(one.fails_the_run for one in self.tally.findings.values()):
            self._failed_at = time.monotonic(), self.tally.cases
        return self._failed_at is not None

    def is_over(self) -> bool:
        failed, now = self.has_failed(), time.monotonic()
        if not failed or not self._failed_at:
            return now > self.deadline
        then, cases = self._failed_at
        # A slow target is given the time to answer enough cases for a diagnosis.
        informed = self.tally.cases >= _EVIDENCE or self._restarts > 0
        informed |= not self.further_seconds
        return (
            now > self.deadline
            or self._keeps_dying()
            or self.tally.cases > cases + _FURTHER_CASES
            or (informed and now >= then + self.further_seconds)
        )

    def _keeps_dying(self) -> bool:
        return self._restarts >= _MOST_RESTARTS and self.has_failed()

    def run(self, source: str, cases: Iterable[tuple[Solved, str]], whole: bool = False) -> None:
        """Try cases, each with the words for where it is from. `whole` ignores the budget."""
        stop = self._keeps_dying if whole else self.is_over
        remaining = iter(cases)
        while not stop() and (batch := list(islice(remaining, self._batch_size))):
            began = time.monotonic()
            self._try(source, batch, stop)
            fits = len(batch) * _BATCH_SECONDS / max(time.monotonic() - began, 1e-6)
            self._batch_size = max(1, min(int(fits), 4 * self._batch_size, _LARGEST_BATCH))
            self.on_batch()

    def one(self, source: str, solved: Solved) -> Observation | None:
        seen = self._try(source, [(solved, source)], self.is_over)
        self.on_batch()
        return seen

    def _try(
        self, source: str, batch: list[tuple[Solved, str]], stop: Callable[[], bool]
    ) -> Observation | None:
        checkpoint()
        cases = [solved for solved, _ in batch]
        stalls, done, seen = self.examiner.stalls, 0, None
        # A target that slows down in mid-batch must not carry the run far past its time.
        overdue = max(self.deadline, time.monotonic()) + 1
        try:
            while done < len(cases):
                for seen in self.examiner.examine(cases[done:]):
                    if len(self.evidence) < _EVIDENCE:
                        self.evidence.append((cases[done], seen))
                    done += 1
                    if seen:
                        self.tally.note(seen, batch[done - 1][1])
                    if (seen and seen.fatal) or time.monotonic() > overdue:
                        break
                self._restarts += bool(seen and seen.fatal)
                if done < len(cases) and stop():
                    break
        finally:
            met = self.terms.generator.met
            self.tally.sources[source] += done
            self.tally.situations.update(
                [name for one in cases[:done] for name in met(one.case, one.working)]
            )
            self.tally.stalls += self.examiner.stalls - stalls
        return seen
