"""What steering has learnt: how often each point was reached, by which cases, and what moves it."""

from collections import Counter, defaultdict
from collections.abc import Generator, Hashable, Iterable
from functools import cache
from typing import Any, NamedTuple

from lastcent.strategies._internal import Knob, SeededDraw, Solved

from .source import tests_a_secret
from .watched import Points, Trace

_SEEDS_A_POINT = 4
_WELL_KNOWN = 600
_SHORT_BYTES = 500


class Seed(NamedTuple):
    """A case that was sent, with what it did in the target."""

    solved: Solved
    trace: Trace
    size: int


Job = Generator[list[Solved], list[Seed | None], Any]
"""Yields cases to send, and is given each one's seed, or None where no trace came."""


class Explored:
    def __init__(self, points: Points, draw: SeededDraw) -> None:
        self.points, self._draw = points, draw
        self.counts = Counter[int]()
        self.seeds: dict[int, list[Seed]] = {}
        self.is_secret = cache(lambda site: tests_a_secret(*points.all[site][:2]))
        self._moved = defaultdict[Hashable, list[int]](lambda: [0, 0])

    def add(self, seed: Seed) -> list[int]:
        """Count a case's points, and return those that no case had reached."""
        counts, ran = self.counts, seed.trace.ran
        counts.update(ran)
        rare = [point for point in ran if counts[point] < _WELL_KNOWN]
        new = sorted(point for point in rare if counts[point] == 1)
        for point in new:
            self.seeds[point] = [seed]
        # A case is kept for its rarest points, so that the cases in a narrow branch spread out.
        for point in sorted(rare, key=lambda point: (counts[point], point))[len(new) :][:6]:
            kept = self.seeds[point]
            if len(kept) < _SEEDS_A_POINT:
                kept.append(seed)
            elif seed.size <= max(_SHORT_BYTES, *(other.size for other in kept)):
                kept[self._draw.integer(1, _SEEDS_A_POINT - 1)] = seed
        for point in rare:
            first = self.seeds[point][0]
            if first.size > _SHORT_BYTES and 2 * seed.size < first.size:
                self.seeds[point][0] = seed
        return new

    def visits(self, site: int) -> int:
        """Return about how many cases have reached a comparison, whichever way it went."""
        return 1 + sum(self.counts[site + way] for way in (-1, 0, 1))

    def learn(self, what: Hashable, knob: Knob, has_moved: bool) -> None:
        """Note whether turning a knob changed something, such as one comparison's gap."""
        tally = self._moved[what, column_of(knob)]
        tally[0] += has_moved
        tally[1] += 1

    def influence(self, what: Hashable, knob: Knob) -> float:
        """Return the chance that turning this knob changes it. An untried knob has a half."""
        moved, tries = self._moved.get((what, column_of(knob)), (0, 0))
        return (moved + 0.5) / (tries + 1)

    def learn_gaps(self, before: Seed, after: Seed, knob: Knob) -> None:
        gaps = after.trace.gaps
        for site, gap in before.trace.gaps.items():
            if site in gaps:
                self.learn(site, knob, gaps[site] != gap)

    def rarest(self, most: int) -> list[Solved]:
        """Return cases of the rarest statements, and then of the other rarest points."""
        kinds = [point.kind != "statement" for point in self.points.all]
        seeds = self.reaching(sorted(self.seeds, key=lambda at: (kinds[at], self.counts[at], at)))
        return list({id(seed): seed.solved for seed in seeds}.values())[:most]

    def reaching(self, points: Iterable[int]) -> list[Seed]:
        return [seed for point in points for seed in self.seeds.get(point, ())]


def column_of(knob: Knob) -> Hashable:
    """Return what the knobs that play one part share: their path without its row numbers."""
    return knob.sort, *(key for key in knob.path if type(key) is not int)
