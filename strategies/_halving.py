"""Finds, by halving, the two neighbouring inputs between which a step of an own rule turns.

The solver follows a slope, and so misses the edge of a figure that moves in jumps or in curves:
an age, a count from a loop, hours that were rounded up, a compounded balance.
"""

from collections.abc import Sequence
from typing import Any

from lastcent.oracles._internal import Exact, Site

from ._derived import Derived
from ._draw import Draw
from ._generator import Solved
from ._numbers import clamp, magnitude
from ._sources import Axis

_TRIES_KEPT = 2


def around_an_edge(draw: Draw, cases: Derived[Any, Any], start: Solved, axis: Axis) -> list[Solved]:
    """Return cases on both sides of an edge that lies along an axis of the case `start`."""
    sites = cases.oracle.sites
    room = draw.choice((axis.low, axis.high)) - axis.steps
    distance = draw.integer(0, abs(room)) if draw.chance(60) else magnitude(draw, 0, abs(room))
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
        match sites[number].kind:
            case "round" | "branch":
                continue
            case "<" | ">=" | "min":
                way = left < right
            case ">" | "<=" | "max":
                way = left > right
            case "key":
                way = left
            case "bisect_left" | "bisect_right":
                way = right
            case _:
                way = left == right
        ways.setdefault(number, []).append(way)
    return ways
