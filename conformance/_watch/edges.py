"""Turns the knobs of a case: at random, or until a comparison of the target is at its edge."""

import math
from collections import Counter
from collections.abc import Generator as Coroutine
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias, TypeVar

from lastcent.strategies import Generator
from lastcent.strategies._internal import Knob, SeededDraw, Solved, at

from .source import tests_a_secret
from .watch import Point, Trace

_MOST_KNOBS, _MOST_MOVING_KNOBS = 8, 4
_MOST_STEPS, _BACK_STEPS = 24, 12
_LEAST_INFLUENCE = 0.06


class Seed(Trace, kw_only=True):
    """A case that was sent, with what it did."""

    solved: Solved
    size: int


T = TypeVar("T")
Job: TypeAlias = Coroutine[list[Solved], list[Seed | None], T]
"""Yields cases to send in a row, and is given each one's seed, or None where no trace came."""


class Knobs:
    """Turns knobs, and learns which of them move what."""

    def __init__(self, points: list[Point], generator: Generator[Any, Any], name: str) -> None:
        self.points, self.generator = points, generator
        self.draw = SeededDraw(name, generator.hints)
        self.is_secret = cache(lambda site: tests_a_secret(*points[site][:2]))
        self._moved, self._turned = Counter[Hashable](), Counter[Hashable]()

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


@dataclass
class EdgeSearch:
    """One try at one comparison: secant steps, then halving, on one knob after another."""

    turner: Knobs
    site: int
    attempt: int = 0
    """Later attempts take other steps."""
    anchor: int | None = None
    """A point that every case must still reach."""
    way_back: tuple[float, int, Knob] | None = None
    """For a comparison that bars the way to another: its old gap, the other, and a knob to keep."""
    moving: list[Knob] = field(default_factory=list)
    beside: list[Seed] = field(default_factory=list)
    """The cases that were sent on each side of the edge."""

    def job(self, seed: Seed) -> Job[Seed]:
        """Return the nearest case. Each knob starts from the last one's, and ends its work."""
        if self.turner.is_secret(self.site):
            return seed
        # A remainder comes round again, so the knob that spoilt it can restore it.
        is_kept = self.way_back and self.site not in seed.moduli
        tried = {self.way_back[2][:2]} if self.way_back and is_kept else set()
        while len(tried) < _MOST_KNOBS and len(self.moving) < _MOST_MOVING_KNOBS:
            if not (knobs := [knob for knob in self._knobs(seed) if knob[:2] not in tried]):
                break
            knobs = self.turner.draw.shuffled(knobs) if self.attempt else knobs
            tried.add((knob := max(knobs, key=self._influence))[:2])
            if nearest := (yield from self._along(seed, knob)):
                self.moving.append(knob)
                if not self._gap(seed := nearest):
                    return seed
        if self.beside and self.moving[1:]:
            # Each knob steps over the edge, as in a product. With one at 1, the other's are fine.
            coarse, *_, fine = sorted(self.moving, key=lambda knob: knob.high - knob.low)
            if simpler := (yield from self._tried(seed, coarse, coarse.high + 1, 1)):
                for knob in (knob for knob in self._knobs(simpler[1]) if knob[:2] == fine[:2]):
                    yield from self._along(simpler[1], knob)
        return seed

    def _knobs(self, seed: Seed) -> list[Knob]:
        knobs = (it for it in self.turner.knobs(seed.solved) if it.sort in ("number", "length"))
        return [knob for knob in knobs if self._influence(knob) > _LEAST_INFLUENCE]

    def _influence(self, knob: Knob) -> float:
        return self.turner.influence(self.site, knob)

    def _gap(self, seed: Seed) -> float:
        old, barred, _ = self.way_back or (0, None, None)
        return 0 if barred in seed.gaps else seed.gaps[self.site] - old

    def _along(self, seed: Seed, knob: Knob) -> Job[Seed | None]:
        """Return the case nearest to the edge along one knob, or None if it moves nothing."""
        start = knob.steps
        probe = yield from self._tried(seed, knob, start, start + self._first_step(seed, knob))
        if not probe:
            return None
        found = {start: seed, probe[0]: probe[1]}
        gaps = {at: self._gap(there) for at, there in found.items()}
        if not (slope := (gaps[probe[0]] - gaps[start]) / (probe[0] - start)):
            return None
        aim, period = _by_modulus(gaps[start], seed.moduli.get(self.site), knob, slope)
        for step in range(_MOST_STEPS):
            best = min(gaps, key=lambda at: abs(gaps[at]))
            aim = _next(gaps, best, knob, slope, step % 2 > 0) if step or aim is None else aim
            # Equal gaps mean one last stair, which no finer step of this knob will climb.
            is_flat = len(gaps) - len(set(gaps.values())) > 2
            if not gaps[best] or aim is None or aim in gaps or is_flat:
                break
            reached = yield from self._tried(seed, knob, best, aim)
            if not reached or reached[0] in gaps:
                break
            found[reached[0]], gaps[reached[0]] = reached[1], self._gap(reached[1])
        best = min(gaps, key=lambda at: abs(gaps[at]))
        has_crossed = min(gaps.values()) <= 0 <= max(gaps.values())
        # A knob that moves the gap and cannot close it is worth less than one that can.
        self.turner.learn(self.site, knob, has_crossed, weight=len(gaps))
        if has_crossed and (gaps[best] or not self.way_back):
            # A gap that is rounded stays at zero for several steps.
            wide = min(math.ceil(1 / abs(slope)), 10**6) if type(gaps[best]) is int else 1
            places = {best - 1, best + 1, best - wide, best + wide}
            places |= {2 * best, 2 * best + 1} if knob.sort == "length" else set()
            # Of two exact halves in a row, one is odd and one is even.
            places |= {best + period, best - period} if period else set()
            self.beside.append(found[best])
            for aim in sorted(places, key=lambda at: abs(at - best)):
                if reached := (yield from self._tried(found[best], knob, best, aim, most=1)):
                    self.beside.append(reached[1])
                    if self.way_back and not self._gap(reached[1]):
                        return reached[1]
        return found[best]

    def _first_step(self, seed: Seed, knob: Knob) -> int:
        """Return a step that is large enough to survive rounding, or else one that sees cycles."""
        span, draw = knob.high - knob.low, self.turner.draw
        step = min(max(abs(knob.steps) // 8, 1000), span // 16)
        if self.attempt > 1:
            step = draw.integer(0, span >> draw.integer(0, span.bit_length()))
        elif knob.sort == "length" or self.attempt or self.site in seed.moduli:
            step = 1
        step = max(step, 1)
        return step if knob.high - knob.steps >= min(step, knob.steps - knob.low + 1) else -step

    def _tried(
        self, seed: Seed, knob: Knob, start: int, aim: int, most: int = 2
    ) -> Job[tuple[int, Seed] | None]:
        """Send the case at `aim`, or one on the way there that is valid and gets to the site."""
        aim, sent = min(max(aim, knob.low), knob.high), 0
        for _ in range(_BACK_STEPS):
            if aim == start or sent == most:
                break
            if case := self.turner.set_to(seed.solved, knob, aim):
                (there,) = yield [case]
                if there:
                    self.turner.learn_gaps(seed, there, knob)
                    there = yield from self._back_on_the_way(seed, there, knob)
                if there and self.site in there.gaps and self.anchor in (None, *there.ran):
                    return aim, there
                sent += 1
            aim = start + int((aim - start) / (16 if sent else 2))
        return None

    def _back_on_the_way(self, seed: Seed, moved: Seed, knob: Knob) -> Job[Seed]:
        """If a move has turned an earlier comparison, turn that back with another knob."""
        old, new = seed.gaps, moved.gaps
        if self.site in new or self.site not in old or self.way_back:
            return moved
        for site in reversed(list(old)[: list(old).index(self.site)]):
            if site in new and new[site] != old[site] and new[site] * old[site] <= 0:
                back = EdgeSearch(self.turner, site, way_back=(old[site], self.site, knob))
                return (yield from back.job(moved))
        return moved


def _by_modulus(
    gap: float, modulus: int | None, knob: Knob, slope: float
) -> tuple[int | None, int]:
    """Return where a remainder that grows by `slope` a step closes its gap, and how often."""
    if not modulus or slope % 1 or gap % (shared := math.gcd(int(slope), modulus)):
        return None, 0
    period = modulus // shared
    move = -int(gap) // shared * pow(int(slope) // shared, -1, period) % period
    fitting = (knob.steps + way for way in sorted((move, move - period), key=abs))
    return next((aim for aim in fitting if knob.low <= aim <= knob.high), None), period


def _next(
    gaps: dict[int, float], best: int, knob: Knob, slope: float, is_halving: bool
) -> int | None:
    """Return the next place to try, from the gaps at the places tried. None ends the search."""
    if across := [at for at, gap in gaps.items() if gap * gaps[best] < 0]:
        far = min(across, key=lambda at: abs(at - best))
        near = min((at for at in gaps if at not in across), key=lambda at: abs(at - far))
        far = min(across, key=lambda at: abs(at - near))
        if abs(far - near) < 2:
            return None
        share = gaps[near] / (gaps[near] - gaps[far])
        # A secant that has only crept up on a curve or a stair gives way to halving.
        share = 0.5 if is_halving and len(gaps) > 5 else share
        move = min(max(round(abs(far - near) * share), 1), abs(far - near) - 1)
        return near + (move if far > near else -move)
    if len(gaps) > 7:
        return None
    last, before = list(gaps)[-1], list(gaps)[-2]
    slope = (gaps[last] - gaps[before]) / (last - before) or slope / 2 ** len(gaps)
    move = round(max(-1e30, min(1e30, -gaps[best] / slope))) or (-1) ** (gaps[best] * slope > 0)
    return min(max(best + move, knob.low), knob.high)
