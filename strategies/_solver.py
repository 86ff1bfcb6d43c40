"""The solver: how far to move one number of a case, so that the case becomes a hard one."""

from collections.abc import Callable, Iterable, Sequence
from math import gcd, lcm
from operator import gt, lt
from typing import Any

from lastcent.oracles._internal import NUDGES, WIDTHS, Axis, Draw, Exact, Site, clamp

from ._generator import AnyGenerator, Solved
from ._tracing import Trace, TracedComparison

_MOSTLY_ON = (0, 0, -1, 1)
_FIGURES = (*WIDTHS, *WIDTHS[:4], 0, 0, 0, 100, 10**4, 10**6, 10**9, 10**12)
_TRIES_KEPT = 2
_WAYS: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(("<", ">=", "min"), lt),
    **dict.fromkeys((">", "<=", "max"), gt),
    **dict.fromkeys(("bisect_left", "bisect_right"), lambda _, near: near),
    "key": lambda key, _: key,
}


class Solver:
    """Each move is a distance from the variable's present value, or None if it is out of reach."""

    def __init__(
        self, draw: Draw, trace: Trace, axis: Axis, kept: Iterable[TracedComparison] = ()
    ) -> None:
        """Start from a trace. No move turns a comparison of `kept`."""
        self._draw, self._trace, self.axis = draw, trace, axis
        self._low, self._high = _keeping(kept, axis.low - axis.steps, axis.high - axis.steps)

    def across(self, comparison: TracedComparison) -> int:
        """Turn a comparison's outcome, or go as far towards that as the bounds allow."""
        draw, (gap, rise, run, is_order) = self._draw, comparison
        move: int = -gap * run // rise
        if is_order or not gap:
            onward = (1 if move >= 0 else -1) if gap else draw.choice((1, -1))
            room = self._high - move if onward > 0 else move - self._low
            move += onward * (draw.magnitude(1, max(1, room)) if draw.chance(70) else 1)
        return clamp(move, self._low, self._high)

    def move(self) -> int | None:
        draw, trace = self._draw, self._trace
        if draw.hints.whole and draw.chance(25):
            return self._to_figure(draw.choice(draw.hints.whole))
        if trace.divisions and draw.chance(55 if trace.comparisons else 85):
            return self.to_boundary()
        if trace.comparisons and draw.chance(75):
            gap, rise, run, _ = draw.choice(trace.comparisons)
            return self._closing(gap, rise, run)
        return self._to_figure(draw.choice(_FIGURES))

    def _closing(self, gap: Any, rise: Any, run: int) -> int | None:
        """Bring a gap to zero, or to one step on either side."""
        draw = self._draw
        if abs(rise) < run != 1:
            # Behind a rounding, it takes many steps of the variable to move this gap by one.
            move = (draw.choice(NUDGES) - gap) * run // rise + draw.integer(0, 1)
        else:
            move = -gap * run // rise + draw.choice(_MOSTLY_ON)
        return move if self._low <= move <= self._high else None

    def _to_figure(self, figure: int) -> int | None:
        """Bring a sum, a product or a quotient to a machine width, or to a hint."""
        results = self._trace.results
        for _ in range(3 if results else 0):
            result = self._draw.choice(results)
            gap = result.value - (figure if result.value >= 0 else -figure)
            if move := self._closing(gap, result.rise, result.run):
                return move
        return None

    def to_boundary(self) -> int | None:
        """Bring a rounding onto its boundary, or as near as can be on either side."""
        draw, trace = self._draw, self._trace
        if not trace.divisions:
            return None
        figure, divisor, before = draw.choice(trace.divisions)
        value, rise, run = figure.value, figure.rise, figure.run
        if len(trace.divisions) > 1 and draw.chance(30):
            # Remainders that all but tie decide who gets a cent.
            other, other_divisor, _ = draw.choice(trace.divisions)
            if (other_divisor, other.run) == (divisor, run) and other.rise != rise:
                value, rise = value - other.value, rise - other.rise
        if not type(value) is type(rise) is type(divisor) is int:
            (a, b), (c, d) = value.as_integer_ratio(), rise.as_integer_ratio()
            scale = lcm(b, d, divisor.denominator)
            value, rise, divisor = a * scale // b, c * scale // d, int(divisor * scale)
        modulus = abs(divisor)
        if draw.chance(12):
            # Half way between two boundaries is where another rounding mode has its own.
            value, rise, modulus = 2 * value + modulus, 2 * rise, 2 * modulus
        low, high = _keeping(trace.comparisons[: min(before, 40)], self._low, self._high)
        low, high = -(-low // run), high // run
        if high - low < 2:
            return self._closing(value % modulus, rise, run)
        common = gcd(rise, modulus)
        can_tie = value % common == 0 and modulus // common <= high - low
        side = 0 if can_tie and draw.chance(30) else draw.choice(NUDGES)
        if side:
            value, rise = side * value - 1, side * rise
        return run * nearest(draw, rise, value, modulus, low, high)


def _keeping(comparisons: Iterable[TracedComparison], low: int, high: int) -> tuple[int, int]:
    """Return the moves within these bounds that leave the comparisons on their present sides."""
    for gap, rise, run, is_order in comparisons:
        if gap and is_order:
            room = abs(gap) * run // abs(rise)
            if (gap > 0) != (rise > 0):
                high = room if room < high else high
            elif -room > low:
                low = -room
    return low, high


def nearest(draw: Draw, step: int, start: int, modulus: int, low: int, high: int) -> int:
    """Return a t from `low` to `high` at which (step * t + start) % modulus is least."""
    common = gcd(step, modulus)
    period = modulus // common
    if period > high - low:
        return low + least_residue(step, step * low + start, modulus, high - low)
    closest = -(start // common) * pow(step // common, -1, period) % period
    if closest <= high and draw.chance(40):
        # Staying near keeps the size of the case, and whatever was solved before.
        return closest
    first = low + (closest - low) % period
    repeats = (high - first) // period
    times = draw.magnitude(0, repeats) if draw.chance(60) else draw.integer(0, repeats)
    return first + period * times


def least_residue(step: int, start: int, modulus: int, most: int) -> int:
    """Return the t from 0 to `most` at which (step * t + start) % modulus is least.

    As in Euclid's algorithm, two strides are refined by turns: one that raises the residue a
    little, and one that lowers it a little. The second is taken whenever it does not pass zero.
    """
    residue, t = start % modulus, 0
    up_stride, up, down_stride, down = 1, step % modulus, 0, modulus
    while residue and up and down_stride <= most - t:
        if down <= residue:
            times = min(residue // down, (most - t) // down_stride)
            residue, t = residue - times * down, t + times * down_stride
        elif up < down:
            times = min((down - 1) // up, -((residue - down) // up))
            down, down_stride = down - times * up, down_stride + times * up_stride
        else:
            up, up_stride = up % down, up_stride + up // down * down_stride
    return t


def around_an_edge(draw: Draw, cases: AnyGenerator, start: Solved, axis: Axis) -> list[Solved]:
    """Return cases of an own rule on both sides of an edge along an axis, which halving finds.

    A slope misses the edge of a figure that moves in jumps or in curves: an age, a count from a
    loop, hours that were rounded up, a compounded balance.
    """
    sites = cases.oracle.sites
    room = draw.choice((axis.low, axis.high)) - axis.steps
    distance = draw.integer(0, abs(room)) if draw.chance(60) else draw.magnitude(0, abs(room))
    near, far = 0, distance if room > 0 else -distance
    if not (outside := cases.admit(axis.moved(far))):
        return []
    here, there = _ways(sites, start), _ways(sites, outside)
    turned = [site for site in sorted({*here, *there}) if here.get(site) != there.get(site)]
    if not turned:
        return []
    if draw.chance(50):
        # Else a step in a loop would only ever be turned at the edge nearest to the start.
        near, far, start, outside, here = far, near, outside, start, there
    site, inside = draw.choice(turned), start
    passed: list[Any] = []
    while abs(far - near) > 1:
        # Two steps in three aim along a straight line, which most figures follow.
        share = _share(site, inside, outside) if len(passed) % 3 < 2 else None
        middle = (near + far) // 2 if share is None else near + (far - near) * share // 1
        middle = clamp(middle, min(near, far) + 1, max(near, far) - 1)
        if not (tried := cases.admit(axis.moved(middle))):
            return []
        if _ways(sites, tried).get(site) == here.get(site):
            passed.append(inside)
            near, inside = middle, tried
        else:
            passed.append(outside)
            far, outside = middle, tried
    # Code that only approximates the edge may be right on it, and wrong a step or two away.
    return [*passed[-_TRIES_KEPT:], inside, outside]


def _share(site: int, first: Solved, second: Solved) -> Any:
    """Return how far from one case to the other a site's two sides would meet, if that is known."""
    sides = ([note[1:] for note in solved.working if note[0] == site] for solved in (first, second))
    for here, there in zip(*sides, strict=False):
        if {*map(type, here + there)} <= {int, Exact}:
            before, after = here[0] - here[1], there[0] - there[1]
            if before * after <= 0 and before != after:
                return Exact(1) * before / (before - after)
    return None


def _ways(sites: Sequence[Site], solved: Solved) -> dict[int, list[Any]]:
    """Return how each site went, each time it was reached. Roundings are left to the solver."""
    ways: dict[int, list[Any]] = {}
    for number, left, right in solved.working:
        if (kind := sites[number].kind) not in ("round", "branch"):
            way = _WAYS[kind](left, right) if kind in _WAYS else left == right
            ways.setdefault(number, []).append(way)
    return ways
