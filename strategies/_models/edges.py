"""Solves one number of a command against the state so far: all that is left, and a cent more."""

from collections.abc import Sequence

from lastcent.oracles._internal import Command, ModelOracle, State

from .._draw import Draw
from .._numbers import clamp
from .._solver import Solver
from .._sources import Axis, Source
from .._sources.base import Path, replaced
from .._tracing import Trace, start_trace

# An offset from the edge, or None for a part of the way to it, which leaves room for more.
_AIMS = (0, 0, 0, 1, 1, 1, -1, None, None, None, None)
_PARTS = (2, 2, 3, 3, 4, 10)
_SOLVER_PERCENT = 30


class Edges:
    """Moves one number of a command to where the model changes course."""

    def __init__(self, oracle: ModelOracle, draw: Draw, state: State, source: Source) -> None:
        self._oracle, self._draw, self._state, self._source = oracle, draw, state, source

    def mended(self, command: Command) -> Command:
        """Return a refused command with one number moved to turn the last comparison."""
        path, axis, trace = self._traced(command, ())
        if not axis or not trace.comparisons:
            return command
        gap, rise, run, is_order = trace.comparisons[-1]
        edge = axis.steps - int(gap * run // rise)
        return _at(command, path, axis, self._aimed(edge, axis) if is_order else edge)

    def moved(self, command: Command, following: Sequence[Command]) -> Command:
        """Return the command on or beside an edge: its own, or one of those that follow it."""
        draw, (path, axis, trace) = self._draw, self._traced(command, following)
        if not axis:
            return command
        if (trace.divisions or draw.hints.whole) and draw.chance(_SOLVER_PERCENT):
            return _at(command, path, axis, axis.steps + (Solver(draw, trace, axis).move() or 0))
        edges = {axis.steps - int(gap * run // rise) for gap, rise, run, _ in trace.comparisons}
        near = sorted(edge for edge in edges if axis.low - 1 <= edge <= axis.high)
        near = near or self._halved(command, path, axis, following)
        return _at(command, path, axis, self._aimed(draw.choice(near), axis)) if near else command

    def _traced(
        self, command: Command, following: Sequence[Command]
    ) -> tuple[Path, Axis | None, Trace]:
        """Choose a number of the command, and trace it through the model."""
        path, leaf, value = self._source.leaf(self._draw, command)
        axis, trace = leaf.axis(self._draw, value) if path else None, start_trace()
        if axis:
            traced = replaced(command, path, axis.trace(axis.steps))
            self._oracle.rehearse(self._state, [traced, *following])
            start_trace()
        return path, axis, trace

    def _aimed(self, edge: int, axis: Axis) -> int:
        draw, start = self._draw, clamp(0, axis.low, axis.high)
        if (offset := draw.choice(_AIMS)) is not None:
            return edge + offset
        if draw.chance(40):
            return draw.integer(min(start, edge), max(start, edge))
        return start + (edge - start) // draw.choice(_PARTS)

    def _halved(
        self, command: Command, path: Path, axis: Axis, following: Sequence[Command]
    ) -> list[int]:
        """Find an edge that a trace cannot see, as behind `timedelta(days=days)`, by halving."""

        def course(steps: int) -> list[int]:
            changed = _at(command, path, axis, steps)
            notes = self._oracle.rehearse(self._state, [changed, *following])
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
