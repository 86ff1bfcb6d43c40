"""The budget of work for an own rule whose cases are dear: one with long loops or huge fractions.

Work is counted in rounds of a loop, never by the clock, so that a seed gives the same cases.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import itemgetter
from statistics import fmean

from lastcent.oracles._internal import Draw, ExactOracle, Note

from ._generator import Solved

_CHEAP = 50
"""The mean work of a case up to which a rule's cases are neither rationed nor spared solving."""
_WORK_OF_A_CALL = 10
_FIRST_MUTANT_WORK = 20_000
_SAMPLES, _FEWEST_SAMPLES, _SAMPLE_WORK = 100, 6, 40_000
_FIRST_NOTES, _LAST_NOTES = 48, 8


class Working(list[Note]):
    """The notes of one run of an oracle, less the middle of each long loop, and its work."""

    gets_mutants: bool | None = None

    def __init__(self, notes: list[Note], rounds: int = 0) -> None:
        self.work = max(rounds, len(notes) // 4)
        if len(notes) > 2 * _FIRST_NOTES:
            left = dict.fromkeys(map(itemgetter(0), notes), _FIRST_NOTES)
            for note in notes[:-_LAST_NOTES]:
                if left[site := note[0]]:
                    left[site] -= 1
                    self.append(note)
            notes = notes[-_LAST_NOTES:]
        self.extend(notes)


class Budget:
    """How many of a rule's cases are long, and how much solving and how many mutants they get.

    The dearer its cases are on average, the less of each.
    """

    def __init__(self, samples: Iterable[Solved]) -> None:
        works: list[int] = []
        for solved in samples:
            works.append(solved.working.work)
            if len(works) >= (_FEWEST_SAMPLES if sum(works) > _SAMPLE_WORK else _SAMPLES):
                break
        mean = fmean(works or [0])
        self.is_cheap = mean <= _CHEAP
        self._short = min(300, int(4 * mean**0.5))
        """The work of a short case. The long ones are rationed so that the mean is about this."""
        # Where every case is long, refusing those would leave nothing to try.
        self.is_rationed = not self.is_cheap and min(works) <= self._short
        self._for_solving = max(6, 1000 / max(1, mean))
        self._for_mutants = max(4, 200 / (mean + _WORK_OF_A_CALL))
        self._left_for_mutants: float = max(_FIRST_MUTANT_WORK, 50 * min(works, default=0))

    @contextmanager
    def rationing(self, draw: Draw, oracle: ExactOracle, spare: int = 0) -> Iterator[None]:
        """If the draw has no work left, have the oracle refuse all but short cases meanwhile."""
        outer = oracle.allowance
        if self.is_rationed and draw.work_left < 0:
            oracle.allowance = min(outer, self._short + spare)
        try:
            yield
        finally:
            oracle.allowance = outer

    def charged(self, draw: Draw, solved: Solved) -> Solved:
        """Return a new case, with its work counted against the cases that this draw goes on to."""
        draw.work_left += self._short - solved.working.work
        return solved

    def allows_solving(self, draw: Draw, solved: Solved | None = None) -> bool:
        """Return whether to make harder cases from this one. A dearer one has less chance.

        No case is given for halving, which takes dozens of runs of cases of any length.
        """
        share = self._for_solving / max(1, solved.working.work if solved else self._short)
        return self.is_cheap or share >= 1 or draw.integer(0, 999_999) < share * 1_000_000

    def allows_mutants(self, working: Working) -> bool:
        """Return whether to try the mutants on a case. Asked again, it gives the same answer."""
        if working.gets_mutants is None:
            self._left_for_mutants += self._for_mutants
            # No one case may take much of what is left, so the cheap ones get most of it.
            work = working.work + _WORK_OF_A_CALL
            working.gets_mutants = self._left_for_mutants > (0 if self.is_cheap else 20 * work)
            self._left_for_mutants -= working.gets_mutants * work
        return working.gets_mutants
