"""The opening: a few small cases, chosen to meet every situation and expose every mutant.

The cases are picked from a sweep that is sent to no target, so thousands cost under a second.
"""

from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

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


@dataclass(frozen=True)
class Reach:
    """What some case is known to show, and how many cases were looked at to learn that."""

    goals: frozenset[Goal] = frozenset()
    looked: int = 0


def is_narrowed(bound: BoundContract) -> bool:
    """Return whether a situation may be out of reach. No written one is, under the defaults."""
    return bound.generator.derives_situations or any(map(bound.declared, SECTIONS))


class Opening:
    def __init__(
        self, bound: BoundContract, mutants: Sequence[Mutant], seed: int, clock: Clock
    ) -> None:
        self._generator, self._clock = bound.generator, clock
        self._deadline = 0.0
        # With a seed of its own, it repeats none of the cases that follow it.
        self._sweep = Sweep(bound.generator, seed - 1, self._tick)
        goals: list[Goal] = [*bound.generator.situations(), *mutants]
        self._ways: dict[Goal, set[Hashable]] = {goal: set() for goal in goals}
        self._blocks = self._looked = self._tries = 0

    @property
    def reach(self) -> Reach:
        return Reach(frozenset(goal for goal, ways in self._ways.items() if ways), self._looked)

    @property
    def goals(self) -> list[Goal]:
        return list(self._ways)

    def choose(self, goals: Collection[Goal], most_cases: int, deadline: float) -> list[Solved]:
        """Return cases for these goals, from as many more as the bounds allow.

        Those that first show a goal come first, the smallest of them at the head.
        """
        self._deadline = deadline
        chosen: list[tuple[int, Solved]] = []
        with suppress(OutOfTime):
            while self._looked < most_cases:
                if self._tries > MOST_TRIES and self._looked >= LEAST_TO_EXCUSE:
                    break
                # Past the quick look, one case for each goal has to do.
                enough = _WAYS if self._looked < QUICK_LOOK else 1
                if all(self._is_done(goal, enough) for goal in goals):
                    break
                self._look_at_block(goals, chosen)
        chosen.sort(key=lambda pair: (pair[0], _size(pair[1])))
        return [solved for _, solved in chosen]

    def _look_at_block(self, goals: Collection[Goal], chosen: list[tuple[int, Solved]]) -> None:
        self._blocks += 1
        block: list[Solved] = []
        # Where cases are slow to make, a part of a block is all that there is time for.
        now = self._clock.now()
        for solved in islice(self._sweep.block(self._blocks - 1), BLOCK):
            block.append(solved)
            if self._clock.now() > (now + self._deadline) / 2:
                break
        for solved in sorted(block, key=_size):
            self._tick()
            self._looked += 1
            goals = [goal for goal in goals if not self._is_done(goal, _WAYS)]
            if counts := self._note(solved, goals):
                chosen.append((min(counts), solved))

    def _note(self, solved: Solved, goals: Collection[Goal]) -> list[int]:
        """Return, for each goal that the case shows in a new way, how many ways are now known."""
        met = frozenset(self._generator.met(solved.case, solved.working))
        counts = []
        for goal in goals:
            if isinstance(goal, str):
                way: Hashable = goal in met
            else:
                self._tries += 1
                way = goal.exposed_by(solved)
            if way and (way, met) not in self._ways[goal]:
                self._ways[goal].add((way, met))
                counts.append(len(self._ways[goal]))
        return counts

    def _is_done(self, goal: Goal, ways: int) -> bool:
        return len(self._ways[goal]) >= (1 if isinstance(goal, str) else ways)

    def _tick(self) -> None:
        self._clock.checkpoint()
        if self._clock.now() > self._deadline:
            raise OutOfTime


def _size(solved: Solved) -> tuple[bool, int]:
    """Return a sort key: plain names first, as a target may refuse odd ones, then short cases."""
    text = encode(solved.case)
    return not text.isascii() or b"\\" in text, len(text)
