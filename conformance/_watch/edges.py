"""Moves the numbers of a case until one of the target's comparisons is at its edge."""

import math
from collections.abc import Generator as Steps
from typing import Any

from lastcent.strategies import Generator
from lastcent.strategies._internal import Knob, SeededDraw, Solved

from .explored import Explored, Job, Seed

_MOST_KNOBS = 8
_MOST_MOVING_KNOBS = 3
_MOST_STEPS = 24
_BACK_STEPS = 12

_Tried = Steps[list[Solved], list[Seed | None], tuple[int, Seed] | None]


class EdgeSearch:
    """One try at one comparison: secant steps, then halving, on one knob after another."""

    def __init__(
        self,
        site: int,
        attempt: int,
        explored: Explored,
        generator: Generator[Any, Any],
        draw: SeededDraw,
    ) -> None:
        self._site, self._attempt = site, attempt
        self._explored, self._generator, self._draw = explored, generator, draw

    def job(self, seed: Seed) -> Job:
        """Each knob starts from the nearest case so far, so a fine one ends a coarse one's work."""
        tried, moving = set[Any](), 0
        while len(tried) < _MOST_KNOBS and moving < _MOST_MOVING_KNOBS:
            knobs = [
                knob
                for knob in self._generator.knobs(self._draw, seed.solved.case)
                if knob.sort in ("number", "length") and knob.low < knob.high
                if (knob.path, knob.sort) not in tried
            ]
            if self._attempt:
                knobs = self._draw.shuffled(knobs)
            if not knobs:
                return
            knob = max(knobs, key=lambda knob: self._explored.influence(self._site, knob))
            if self._explored.influence(self._site, knob) < 0.06:
                return
            tried.add((knob.path, knob.sort))
            if nearest := (yield from self._along(seed, knob)):
                seed, moving = nearest, moving + 1
                if not self._gap(seed):
                    return

    def _gap(self, seed: Seed) -> float:
        return seed.trace.gaps[self._site]

    def _along(self, seed: Seed, knob: Knob) -> Steps[list[Solved], list[Seed | None], Seed | None]:
        """Return the case nearest to the edge along one knob, or None if it moves nothing."""
        start = knob.steps
        probe = yield from self._tried(seed, knob, start, start + self._first_step(seed, knob))
        if not probe:
            return None
        self._explored.learn_gaps(seed, probe[1], knob)
        found = {start: seed, probe[0]: probe[1]}
        gaps = {at: self._gap(there) for at, there in found.items()}
        slope = (gaps[probe[0]] - gaps[start]) / (probe[0] - start)
        if not slope:
            return None
        for step in range(_MOST_STEPS):
            best = min(gaps, key=lambda at: abs(gaps[at]))
            aim = self._by_modulus(seed, knob, slope) if not step else None
            aim = _next(gaps, best, knob, slope, is_halving=step % 2 > 0) if aim is None else aim
            if not gaps[best] or aim is None or aim in gaps:
                break
            reached = yield from self._tried(seed, knob, best, aim)
            if not reached or reached[0] in gaps:
                break
            found[reached[0]], gaps[reached[0]] = reached[1], self._gap(reached[1])
        best = min(gaps, key=lambda at: abs(gaps[at]))
        if min(gaps.values()) <= 0 <= max(gaps.values()):
            # A gap that is rounded stays at zero for several steps.
            wide = min(math.ceil(1 / abs(slope)), 10**6) if type(gaps[best]) is int else 1
            beside = {best - 1, best + 1, best - wide, best + wide}
            beside |= {2 * best, 2 * best + 1} if knob.sort == "length" else set()
            yield [case for at in sorted(beside - {*gaps}) if (case := self._case(seed, knob, at))]
        return found[best]

    def _first_step(self, seed: Seed, knob: Knob) -> int:
        """Return a step that is large enough to survive rounding, or else one that sees cycles."""
        span = knob.high - knob.low
        step = min(max(abs(knob.steps) // 8, 1000), span // 16)
        if self._attempt > 1:
            step = self._draw.integer(0, span >> self._draw.integer(0, span.bit_length()))
        if knob.sort == "length" or self._attempt == 1 or self._site in seed.trace.moduli:
            step = 1 if self._attempt < 2 else step
        step = max(step, 1)
        return step if knob.high - knob.steps >= min(step, knob.steps - knob.low + 1) else -step

    def _by_modulus(self, seed: Seed, knob: Knob, slope: float) -> int | None:
        """Return where a remainder that grows by `slope` at each step closes its gap."""
        modulus, gap = seed.trace.moduli.get(self._site), self._gap(seed)
        if not modulus or slope % 1 or gap % (shared := math.gcd(int(slope), modulus)):
            return None
        period = modulus // shared
        move = -int(gap) // shared * pow(int(slope) // shared, -1, period) % period
        fitting = (knob.steps + it for it in (move, move - period))
        return next((aim for aim in fitting if knob.low <= aim <= knob.high), None)

    def _tried(self, seed: Seed, knob: Knob, start: int, aim: int) -> _Tried:
        """Send the case at `aim`, or one on the way there that is valid and gets to the site."""
        aim, sent = min(max(aim, knob.low), knob.high), 0
        for _ in range(_BACK_STEPS):
            if aim == start or sent == 2:
                break
            if case := self._case(seed, knob, aim):
                (there,) = yield [case]
                if there and self._site in there.trace.gaps:
                    return aim, there
                sent += 1
            aim = start + int((aim - start) / (16 if sent else 2))
        return None

    def _case(self, seed: Seed, knob: Knob, steps: int) -> Solved | None:
        if not knob.low <= steps <= knob.high:
            return None
        return self._generator.changed(seed.solved.case, knob.path, knob.write(steps))


def _next(
    gaps: dict[int, float], best: int, knob: Knob, slope: float, is_halving: bool
) -> int | None:
    """Return the next place to try, from the gaps at the places tried. None ends the search."""
    across = [at for at, gap in gaps.items() if gap * gaps[best] < 0]
    if across:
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
