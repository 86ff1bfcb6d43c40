"""Two targets as one examiner, which observes only the cases on which they differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lastcent.strategies._generator import Solved

from ._examiner import TargetExaminer
from ._judge import Observation
from ._search import Search

SAME_IN_BOTH = "wrong in the same way"


class PairExaminer:
    def __init__(self, old: TargetExaminer, new: TargetExaminer) -> None:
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

    def examine(self, batch: Sequence[Solved]) -> Iterator[Observation | None]:
        for old, new in zip(*(one.examine(batch) for one in self._both), strict=True):
            if old and new and new.kind == "timeout":
                # This hang is no regression, so a later one still needs its full time.
                self._both[1].patience.hangs = False
            yield _difference(old, new)

    def probe(self, calls: Sequence[Solved], patient: bool = False) -> Observation | None:
        return _difference(*(one.probe(calls, patient) for one in self._both))

    def finish_by(self, deadline: float) -> None:
        for one in self._both:
            one.finish_by(deadline)

    def start(self) -> None:
        for one in self._both:
            one.start()

    def stop(self) -> None:
        for one in self._both:
            one.stop()


def nothing_to_lose(search: Search) -> str | None:
    """What NEW gets wrong, if OLD was never right: such a comparison would pass on nothing."""
    tally = search.tally
    differing = sum(one.count for one in tally.findings.values() if one.first.change)
    if differing + tally.allowed[SAME_IN_BOTH] < tally.cases:
        return None
    wrong = (seen for _, seen in search.evidence if seen and seen.change != "fix")
    return next((f"NEW is wrong too, with {seen.summary()}" for seen in wrong), None)


def _difference(old: Observation | None, new: Observation | None) -> Observation | None:
    if new is None:
        return old and replace(old, change="fix", compared="That is OLD's. NEW is right.")
    if old is None:
        return replace(new, change="regression", compared="That is NEW's. OLD is right.")
    if (old.kind, old.detail, old.given) == (new.kind, new.detail, new.given):
        return replace(new, allowed=(SAME_IN_BOTH,))
    compared = f"That is NEW's. OLD is wrong too, with {old.summary()}"
    return replace(new, change="wrong-in-both", compared=compared)
