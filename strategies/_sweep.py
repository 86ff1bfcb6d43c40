"""The sweep: an endless run of cases in blocks, each of which depends on its own seed alone."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import count, cycle, islice
from typing import Any

from lastcent.oracles._internal import Case

from ._draw import Draw, SeededDraw
from ._generator import Family, Generator, NothingToGenerate, Solved

BLOCK = 250
_TINY_IN_A_BLOCK = 50
_COPY_PERCENT = 22
_COPY_TRIES = 3
_BUILDING_TRIES = 50
_MOST_REFUSED = 3000


class Sweep:
    def __init__(
        self, generator: Generator[Any, Any], seed: int, tick: Callable[[], None] = lambda: None
    ) -> None:
        """Start a sweep. `tick` is called before each try at a case, and may raise to end it."""
        self._tick = tick
        self.generator = generator
        self.seed = seed
        self.turns = _taking_turns(generator)

    def cases(self, total: int | None = None, job: int = 0, jobs: int = 1) -> Iterator[Solved]:
        """Yield this job's share of the first `total` cases, which no count of jobs changes."""
        for number in count(job, jobs):
            size = BLOCK if total is None else min(BLOCK, total - number * BLOCK)
            if size <= 0:
                return
            yield from islice(self.block(number), size)

    @cached_property
    def _tiny(self) -> list[Case]:
        return list(self.generator.tiny())

    def block(self, number: int) -> Iterator[Solved]:
        """Yield a block, with the tiny cases late, since a slow target may never get that far."""
        constructed = self.constructed(number)
        yield from islice(constructed, BLOCK - _TINY_IN_A_BLOCK)
        stride = -(-len(self._tiny) // _TINY_IN_A_BLOCK)
        if 0 < number <= stride:
            yield from filter(None, map(self.generator.admit, self._tiny[number - 1 :: stride]))
        yield from constructed

    def constructed(self, number: int) -> Iterator[Solved]:
        generator = self.generator
        draw = SeededDraw(f"{self.seed}:{generator.oracle.name}:{number}", generator.hints)
        donor = generator.oracle.example
        refused = 0
        yield from filter(None, map(generator.admit, generator.rare() if number == 1 else ()))
        for family in cycle(self.turns):
            self._tick()
            solved = generator.fit(draw, family(draw))
            if solved is None:
                refused += 1
                if refused > _MOST_REFUSED:
                    raise NothingToGenerate(
                        f"none of {_MOST_REFUSED} cases in a row fits the limits"
                    )
                continue
            refused = 0
            # A slow target sees only the first block, where each case should be of another shape.
            if number:
                made = [solved, *generator.harder(draw, solved)]
            else:
                made = [generator.hardest(draw, solved)]
            yield from made
            yield from near_copies(generator, draw, made[-1], donor)
            donor = made[-1].case


def near_copies(
    generator: Generator[Any, Any], draw: Draw, solved: Solved, donor: Case
) -> Iterator[Solved]:
    while draw.chance(_COPY_PERCENT):
        copies = (generator.near(draw, solved.case, donor) for _ in range(_COPY_TRIES))
        # A stale answer shows only where the right one has changed.
        is_unknown = solved.answer is None
        changed = (copy for copy in copies if copy and (is_unknown or copy.answer != solved.answer))
        yield from islice(changed, 1)


def _taking_turns(generator: Generator[Any, Any]) -> list[Family]:
    """Return one round, with each family's turns spread through it and the rarest first."""
    places = [
        (turn / turns, family)
        for family, turns in generator.families().items()
        for turn in range(turns)
    ]
    return [family for _, family in sorted(places, key=lambda place: place[0])]


def built(generator: Generator[Any, Any], draw: Draw) -> Iterator[Solved]:
    """Yield independent cases."""
    turns = _taking_turns(generator)
    for _ in range(_BUILDING_TRIES):
        if solved := generator.fit(draw, draw.choice(turns)(draw)):
            yield generator.hardest(draw, solved)
