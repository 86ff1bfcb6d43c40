"""What steering has learnt: how often each point was reached, by which cases, and what moves it."""

from collections import Counter, defaultdict
from collections.abc import Generator as Coroutine
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeAlias, TypeVar

from lastcent.strategies import Generator
from lastcent.strategies._internal import Knob, SeededDraw, Solved, at

from .source import tests_a_secret
from .watch import Point

_SEEDS_A_POINT = 4
_WELL_KNOWN = 600
_SHORT_BYTES = 500


class Seed(NamedTuple):
    """A case that was sent, with its size and its `Trace`."""

    solved: Solved
    size: int
    ran: frozenset[int]
    work: int
    gaps: dict[int, float]
    moduli: dict[int, int]


T = TypeVar("T")
Job: TypeAlias = Coroutine[list[Solved], list[Seed | None], T]
"""Yields cases to send in a row, and is given each one's seed, or None where no trace came."""


class Explored:
    def __init__(self, points: list[Point], generator: Generator[Any, Any], name: str) -> None:
        self.points, self.generator = points, generator
        self.draw = SeededDraw(name, generator.hints)
        self.counts = Counter[int]()
        self.seeds = defaultdict[int, list[Seed]](list)
        self.is_secret = cache(lambda site: tests_a_secret(*points[site][:2]))
        self._moved, self._turned = Counter[Hashable](), Counter[Hashable]()

    def add(self, seed: Seed) -> list[int]:
        """Count a case's points, and return those that no case had reached."""
        counts = self.counts
        counts.update(seed.ran)
        rare = sorted((counts[point], point) for point in seed.ran if counts[point] < _WELL_KNOWN)
        new = [point for count, point in rare if count == 1]
        # A case is kept for its rarest points, so that the cases in a narrow branch spread out.
        for _, point in rare[: len(new) + 6]:
            kept = self.seeds[point]
            if len(kept) < _SEEDS_A_POINT:
                kept.append(seed)
            elif seed.size <= max(_SHORT_BYTES, *(other.size for other in kept)):
                kept[self.draw.integer(1, _SEEDS_A_POINT - 1)] = seed
        for _, point in rare:
            if self.seeds[point][0].size > max(_SHORT_BYTES, 2 * seed.size):
                self.seeds[point][0] = seed
        return new

    def reaching(self, points: Iterable[int]) -> list[Seed]:
        return [seed for point in points for seed in self.seeds.get(point, ())]

    def visits(self, site: int) -> int:
        """Return about how many cases have reached a comparison, whichever way it went."""
        return 1 + sum(self.counts[site + way] for way in (-1, 0, 1))

    def rarest(self, most: int) -> list[Solved]:
        """Return cases of the rarest statements, and then of the other rarest points."""
        kinds = [point.kind != "statement" for point in self.points]
        seeds = self.reaching(sorted(self.seeds, key=lambda at: (kinds[at], self.counts[at], at)))
        return list({id(seed): seed.solved for seed in seeds}.values())[:most]

    def learn(self, what: Hashable, knob: Knob, has_moved: bool, weight: int = 1) -> None:
        """Note whether turning a knob changed something, such as one comparison's gap."""
        self._moved[what, column_of(knob)] += has_moved * weight
        self._turned[what, column_of(knob)] += weight

    def learn_gaps(self, before: Seed, after: Seed, knob: Knob) -> None:
        for site in before.gaps.keys() & after.gaps.keys():
            self.learn(site, knob, before.gaps[site] != after.gaps[site])

    def influence(self, what: Hashable, knob: Knob) -> float:
        """Return the chance that turning this knob changes it. An untried knob has a half."""
        key = what, column_of(knob)
        return (self._moved[key] + 0.5) / (self._turned[key] + 1)

    def knobs(self, solved: Solved) -> list[Knob]:
        """Return the parts of a case that can have another value."""
        knobs = self.generator.knobs(self.draw, solved.case)
        return [knob for knob in knobs if knob.sort == "text" or knob.low < knob.high]

    def set_to(self, solved: Solved, knob: Knob, steps: int) -> Solved | None:
        """Return the case with a knob at these steps, if it still has that knob and they fit."""
        with suppress(LookupError):
            at(solved.case, knob.path)
            if knob.low <= steps <= knob.high:
                return self.generator.changed(solved.case, knob.path, knob.write(steps))
        return None

    def turned(self, solved: Solved, knob: Knob) -> Solved | None:
        """Return the case with a knob at a new value, a near one, or one of another size."""
        draw = self.draw
        if knob.sort in ("text", "choice") or (knob.sort == "number" and draw.chance(40)):
            return self.generator.changed(solved.case, knob.path, knob.redraw(draw))
        reach = (3, abs(knob.steps) // 50, abs(knob.steps), knob.high - knob.low)
        far = max(1, draw.choice(reach[:3] if knob.sort == "length" else reach))
        ends = max(knob.low, knob.steps - far), min(knob.high, knob.steps + far)
        return self.set_to(solved, knob, draw.integer(*ends))


def column_of(knob: Knob) -> Hashable:
    """Return what the knobs that play one part share: their path without its row numbers."""
    return knob.sort, *(key for key in knob.path if type(key) is not int)
