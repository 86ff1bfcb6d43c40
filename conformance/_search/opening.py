"""The opening: a few small cases, chosen to meet every situation and expose every mutant.

The cases are picked from a sweep that is sent to no target, so thousands cost under a second.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice

from lastcent.reports._internal import encode
from lastcent.strategies._internal import BLOCK, Solved, Sweep

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._contracts.sections import SECTIONS
from .._errors import OutOfTime
from .mutants import Mutant

Goal = str | Mutant
"""A situation to meet, or a mutant to expose."""

QUICK_LOOK = 1500
LEAST_TO_EXCUSE = 4000
"""Nothing that should show is called out of reach until this many cases have failed to."""
DEEP_LOOK = 20_000
# Near relatives of a fault are caught by cases that expose it in different ways.
_WAYS = 3
# Narrow limits can put dozens of faults out of reach, and each is tried on every case.
MOST_TRIES = 250_000


def is_narrowed(bound: BoundContract) -> bool:
    """Return whether a situation may be out of reach. No written one is, under the defaults."""
    return bound.generator.derives_situations or any(map(bound.declared, SECTIONS))


class Opening:
    def __init__(
        self, bound: BoundContract, mutants: Sequence[Mutant], seed: int, clock: Clock
    ) -> None:
        self._generator, self._clock = bound.generator, clock
        # With a seed of its own, it repeats none of the cases that follow it.
        self._blocks = map(Sweep(bound.generator, seed - 1, self._tick).block, count())
        goals: list[Goal] = [*bound.generator.situations(), *mutants]
        self.ways: dict[Goal, set[Hashable]] = {goal: set() for goal in goals}
        """The ways in which the cases that were looked at show each goal."""
        self.looked = self._tries = 0

    @property
    def unreached(self) -> list[Goal]:
        return [goal for goal, ways in self.ways.items() if not ways]

    def choose(self, most_cases: int, deadline: float) -> list[Solved]:
        """Return cases for the goals not yet reached, within a third of the time that is left.

        Those that first show a goal come first, the smallest of them at the head.
        """
        self._deadline = self._clock.now() + (deadline - self._clock.now()) / 3
        goals, chosen = self.unreached, list[tuple[int, Solved]]()
        with suppress(OutOfTime):
            while self.looked < most_cases:
                # Past the quick look, one case for each goal has to do.
                enough = _WAYS if self.looked < QUICK_LOOK else 1
                is_spent = self._tries > MOST_TRIES and self.looked >= LEAST_TO_EXCUSE
                if is_spent or not self._short_of(enough, goals):
                    break
                for solved in sorted(self._next_block(), key=_size):
                    self._tick()
                    self.looked += 1
                    if counts := self._note(solved, goals):
                        chosen.append((min(counts), solved))
                        goals = self._short_of(_WAYS, goals)
        chosen.sort(key=lambda pair: (pair[0], _size(pair[1])))
        return [solved for _, solved in chosen]

    def _next_block(self) -> Iterator[Solved]:
        """Yield a block. Where cases are slow to make, there is time for only a part of it."""
        halfway = (self._clock.now() + self._deadline) / 2
        for solved in islice(next(self._blocks), BLOCK):
            yield solved
            if self._clock.now() > halfway:
                return

    def _note(self, solved: Solved, goals: Collection[Goal]) -> list[int]:
        """Return, for each goal that the case shows in a new way, how many ways are now known."""
        met = frozenset(self._generator.met(solved.case, solved.working))
        counts = []
        for goal in goals:
            self._tries += not isinstance(goal, str)
            way = goal in met if isinstance(goal, str) else goal.exposed_by(solved)
            if way and (way, met) not in self.ways[goal]:
                self.ways[goal].add((way, met))
                counts.append(len(self.ways[goal]))
        return counts

    def _short_of(self, ways: int, goals: Collection[Goal]) -> list[Goal]:
        """Return the situations not met, and the mutants exposed in fewer ways than that."""
        return [g for g in goals if len(self.ways[g]) < (1 if isinstance(g, str) else ways)]

    def _tick(self) -> None:
        self._clock.checkpoint()
        if self._clock.now() > self._deadline:
            raise OutOfTime


def _size(solved: Solved) -> tuple[bool, int]:
    """Return a sort key: plain names first, as a target may refuse odd ones, then short cases."""
    text = encode(solved.case)
    return not text.isascii() or b"\\" in text, len(text)
