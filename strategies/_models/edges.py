"""Solves one number of a command against the state so far: all that is left, and a cent more."""

from collections.abc import Sequence

from lastcent.oracles._internal import Command, ModelOracle, State

from .._draw import Draw
from .._numbers import clamp
from .._solver import Solver
from .._sources import Axis, Source
from .._sources.base import Path, replaced
from .._tracing import start_trace

# An offset from the edge, or None for a part of the way to it, which leaves room for more.
_AIMS = (0, 0, 0, 1, 1, 1, -1, None, None, None, None)
_PARTS = (2, 2, 3, 3, 4, 10)
_SOLVER_PERCENT = 30


class Edges:
    """Moves a command to where it, or one of the commands that may follow it, changes course."""

    def __init__(
        self, oracle: ModelOracle, draw: Draw, state: State, following: Sequence[Command]
    ) -> None:
        self._oracle, self._draw, self._state, self._following = oracle, draw, state, following

    def moved(self, command: Command, source: Source) -> Command:
        """Return the command with one number on or beside an edge, if one is found."""
        draw = self._draw
        path, leaf, value = source.leaf(draw, command)
        if not path or (axis := leaf.axis(draw, value)) is None:
            return command
        trace = start_trace()
        traced = replaced(command, path, axis.trace(axis.steps))
        self._oracle.rehearse(self._state, [traced, *self._following])
        start_trace()
        if (trace.divisions or draw.hints.whole) and draw.chance(_SOLVER_PERCENT):
            steps = axis.steps + (Solver(draw, trace, axis).move() or 0)
            return _at(command, path, axis, steps)
        edges = {axis.steps - gap * run // rise for gap, rise, run, _ in trace.comparisons}
        near = sorted(edge for edge in edges if axis.low - 1 <= edge <= axis.high)
        if not near and not (near := self._halved(command, path, axis)):
            return command
        return _at(command, path, axis, self._aimed(draw.choice(near), axis))

    def _aimed(self, edge: int, axis: Axis) -> int:
        draw, start = self._draw, clamp(0, axis.low, axis.high)
        if (offset := draw.choice(_AIMS)) is not None:
            return edge + offset
        if draw.chance(40):
            return draw.integer(min(start, edge), max(start, edge))
        return start + (edge - start) // draw.choice(_PARTS)

    def _halved(self, command: Command, path: Path, axis: Axis) -> list[int]:
        """Find an edge that a trace cannot see, as behind `timedelta(days=days)`, by halving."""

        def course(steps: int) -> list[int]:
            changed = _at(command, path, axis, steps)
            notes = self._oracle.rehearse(self._state, [changed, *self._following])
            return [site for site, _, _ in notes]

        low, high = self._draw.choice(((axis.low, axis.steps), (axis.steps, axis.high)))
        if low == high or (lowest := course(low)) == course(high):
            return []
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if course(middle) == lowest else (low, middle)
        return [low]


def _at(command: Command, path: Path, axis: Axis, steps: int) -> Command:
    moved: Command = replaced(command, path, axis.write(clamp(steps, axis.low, axis.high)))
    return moved
