"""The budget of work for an own rule whose cases are dear: one with long loops or huge fractions.

Work is counted in rounds of a loop, never by the clock, so that a seed gives the same cases.
"""

import sys
from collections.abc import Iterable
from math import isqrt
from operator import itemgetter
from statistics import fmean

from lastcent.oracles._internal import Exact, Note, Rounding

from ._draw import Draw
from ._generator import Solved

_CHEAP = 50
"""The mean work of a case up to which a rule's cases are neither rationed nor spared solving."""
_WORK_OF_A_CALL = 10
_FIRST_MUTANT_WORK = 20_000
_SAMPLES, _FEWEST_SAMPLES, _SAMPLE_WORK = 100, 12, 60_000
_FIRST_NOTES, _LAST_NOTES = 48, 8


class Working(list[Note]):
    """The notes of one run of an oracle, less the middle of each long loop, and its work."""

    work = 0
    gets_mutants: bool | None = None

    @classmethod
    def of(cls, notes: list[Note], rounds: int) -> "Working":
        working = cls(notes if len(notes) <= 2 * _FIRST_NOTES else _ends(notes))
        bits = max(map(_bits, notes[:1] + notes[-2:]), default=0)
        # Multiplying large numbers takes about this many rounds.
        work_of_size = bits * isqrt(bits) // 30_000
        working.work = max(rounds, len(notes) // 4) * (1 + bits // 10_000) + work_of_size
        return working


def _ends(notes: list[Note]) -> list[Note]:
    """Return the first notes of each site, and the last of all."""
    counts = dict.fromkeys(map(itemgetter(0), notes), _FIRST_NOTES)
    kept = []
    for note in notes[:-_LAST_NOTES]:
        if counts[site := note[0]]:
            counts[site] -= 1
            kept.append(note)
    return kept + notes[-_LAST_NOTES:]


def _bits(note: Note) -> int:
    if type(figure := note[1]) is Rounding:
        return figure.denominator.bit_length()
    return figure.bottom.bit_length() if type(figure) is Exact else 0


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
        self._mean = fmean(works or [0])
        self._is_cheap = self._mean <= _CHEAP
        self._short = int(6 * self._mean**0.5)
        """The work of a short case. The long ones are rationed so that the mean is about this."""
        short_share = fmean([work <= self._short for work in works] or [0])
        # Where nearly every case is long, refusing those would leave little to try.
        is_rationed = not self._is_cheap and short_share > 0.1
        self._long_share = short_share * self._short / self._mean if is_rationed else 1
        self._for_solving = max(6, 1000 / max(1, self._mean))
        self._for_mutants = max(2, 200 / (self._mean + _WORK_OF_A_CALL))
        self._left_for_mutants: float = _FIRST_MUTANT_WORK

    def allowance(self, draw: Draw) -> int:
        """Return the most rounds that the next case may take."""
        return sys.maxsize if _happens(draw, self._long_share) else self._short

    def allows_solving(self, draw: Draw, solved: Solved) -> bool:
        """Return whether to make harder cases from this one. A dearer one has less chance."""
        return self._is_cheap or _happens(draw, self._for_solving / max(1, solved.working.work))

    def allows_halving(self, draw: Draw) -> bool:
        """Return whether to halve, which takes dozens of runs of cases of any length."""
        return self._is_cheap or _happens(draw, self._for_solving / self._short)

    def allows_mutants(self, working: Working) -> bool:
        """Return whether to try the mutants on a case. Asked again, it gives the same answer."""
        if working.gets_mutants is None:
            self._left_for_mutants += self._for_mutants
            working.gets_mutants = self._left_for_mutants > 0
            self._left_for_mutants -= working.gets_mutants * (working.work + _WORK_OF_A_CALL)
        return working.gets_mutants


def _happens(draw: Draw, share: float) -> bool:
    return share >= 1 or draw.integer(0, 999_999) < share * 1_000_000
