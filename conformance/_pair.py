"""Two targets as one examiner, which observes only the cases on which they differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lastcent.strategies._generator import Solved

from ._examiner import Examiner
from ._judge import Observation

_SAME_IN_BOTH = "wrong in the same way in OLD and NEW"


class PairExaminer:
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

    def examine(self, batch: Sequence[Solved]) -> Iterator[Observation | None]:
        return map(_difference, *(one.examine(batch) for one in self._both))

    def probe(self, calls: Sequence[Solved], patient: bool = False) -> Observation | None:
        return _difference(*(one.probe(calls, patient) for one in self._both))

    def start(self) -> None:
        for one in self._both:
            one.start()

    def stop(self) -> None:
        for one in self._both:
            one.stop()


def _difference(old: Observation | None, new: Observation | None) -> Observation | None:
    if new is None:
        return old and replace(old, change="fix", compared="That is OLD's. NEW is right.")
    if old is None:
        return replace(new, change="regression", compared="That is NEW's. OLD is right.")
    if (old.kind, old.detail, old.given) == (new.kind, new.detail, new.given):
        return replace(new, allowed=(_SAME_IN_BOTH,))
    compared = f"That is NEW's. OLD is wrong too, with {old.summary()}"
    return replace(new, change="wrong-in-both", compared=compared)
