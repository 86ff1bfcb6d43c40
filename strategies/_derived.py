"""A generator that is derived from the kinds of a contract's fields, and from its oracle."""

from abc import abstractmethod
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from itertools import chain
from math import inf
from typing import Any

import msgspec

from lastcent.oracles._internal import Axis, Case, Draw, DrawContext, Kind, Knob, Path, kinds

from ._generator import Family, Generator, LimitsT, OracleT, Solved
from ._solver import Solver
from ._tracing import Trace, TraceFull, start_trace, traced

_TINY_CASES = 3000
_FITTING_TRIES, _QUICK_TRIES = 8, 5
_LONG_CASE_BYTES = 400


def is_long(case: Case) -> bool:
    return len(msgspec.json.encode(case)) > _LONG_CASE_BYTES


class Derived(Generator[OracleT, LimitsT]):
    """Draws cases from the kinds, and solves the oracle's own arithmetic to make them hard."""

    turns = {"drawn": 14, "long": 1}
    """The method of each family, and its turns in a round."""
    refits = False
    """Whether a solved case that fails a condition is worth solving again."""
    traced_steps = inf
    """The most steps of a trace."""
    conditioned: Container[Path] = ()
    """Where most drawn cases fail a condition, the paths of the numbers that can mend them."""

    @abstractmethod
    def kinds(self) -> Any:
        """Return the kind of each field of the input, under the rules and limits in force."""

    def joint_breach(self, case: Case, working: Any) -> str | None:
        """Return a broken limit that is no bound of one field. Its comparisons are solved for."""
        return None

    @cached_property
    def kind(self) -> Kind:
        return kinds.as_kind(self.kinds())

    def families(self) -> dict[Family, int]:
        return {getattr(self, family): turns for family, turns in self.turns.items()}

    def drawn(self, draw: Draw) -> Case:
        return self.repair(self.kind.one(DrawContext(draw)))

    def long(self, draw: Draw) -> Case:
        return self.repair(self.kind.one(DrawContext(draw, long=150 // (self.kind.lists or 1))))

    def tiny(self) -> Iterable[Case]:
        return map(self.repair, self.kind.tiny(_TINY_CASES))

    def simpler(self, case: Case) -> Iterable[Case]:
        return chain(kinds.moved_together(case), self.kind.simpler(case))

    def knobs(self, draw: Draw, case: Case) -> list[Knob]:
        return list(self.kind.knobs(draw, case, ()))

    def too_large(self, case: Case) -> str | None:
        return self.kind.breach_by(case)

    def breach(self, case: Case, working: Any) -> str | None:
        return self.too_large(case) or self.joint_breach(case, working)

    def breaches(self, case: Case) -> list[str]:
        return list(self.kind.breaches(case)) or super().breaches(case)

    def near(self, draw: Draw, case: Case, donor: Case) -> Solved | None:
        if draw.chance(50):
            return super().near(draw, case, donor)
        return self.admit(self.repair(self.kind.near(draw, case)))

    def fit(self, draw: Draw, case: Case) -> Solved | None:
        return self.admit(case) or (None if self.too_large(case) else self.mended(draw, case))

    def mended(self, draw: Draw, case: Case) -> Solved | None:
        """Solve for the comparison by which a case fails a condition.

        Quick tries come first, which move a conditioned number and turn no earlier comparison.
        """
        for is_quick in [True] * _QUICK_TRIES * bool(self.conditioned) + [False] * _FITTING_TRIES:
            axis = self.kind.variable(draw, case, self.repair)
            if not axis or (is_quick and axis.path not in self.conditioned):
                continue
            if (trace := self.trace(draw, axis)).comparisons and not trace.holds:
                *earlier, last = trace.comparisons
                solver = Solver(draw, trace, axis, earlier if is_quick else ())
                moved = axis.moved(solver.across(last))
                if solved := self.admit(moved):
                    return solved
                case = case if self.too_large(moved) else moved
        return None

    def harder(self, draw: Draw, solved: Solved) -> Iterator[Solved]:
        """Yield solved cases, each round from the last one's, so that hard things meet."""
        case = solved.case
        rounds = draw.choice((0, 0, 0, 1, 1, 2, 3))
        if rounds and is_long(case):
            rounds = draw.chance(40)
        for _ in range(rounds):
            if solver := self._solver(draw, case):
                # A trace costs more than a case does, so several are made from each.
                moves = [solver.move() for _ in range(draw.choice((1, 1, 2, 2)))]
                if self.conditioned:
                    # The case was dear to mend, and a move to a rounding's boundary keeps it valid.
                    moves += [solver.to_boundary() for _ in range(3)]
                for move in filter(None, dict.fromkeys(moves)):
                    moved = solver.axis.moved(move)
                    if harder := self.fit(draw, moved) if self.refits else self.admit(moved):
                        case = harder.case
                        yield harder

    def hardest(self, draw: Draw, solved: Solved) -> Solved:
        *_, solved = solved, *self.harder(draw, solved)
        # Most other moves spoil a rounding that was solved before them, so one comes last.
        for _ in range(_FITTING_TRIES if draw.chance(65) else 0):
            if (solver := self._solver(draw, solved.case)) and (move := solver.to_boundary()):
                return self.admit(solver.axis.moved(move)) or solved
        return solved

    def traced_working(self, draw: Draw, case: Case) -> Any:
        """Work out a case in which one number is traced."""
        return self.oracle.solve(case)[1]

    def _solver(self, draw: Draw, case: Case) -> Solver | None:
        """Return a solver for one number of a valid case, which keeps it inside the limits."""
        if not (axis := self.kind.variable(draw, case, self.repair)):
            return None
        trace = self.trace(draw, axis)
        return Solver(draw, trace, axis, trace.comparisons[trace.first_limit :])

    def trace(self, draw: Draw, axis: Axis) -> Trace:
        """Run the oracle and the limits on the case of an axis, with its number traced."""
        trace = start_trace(self.traced_steps)
        case = axis.trace(traced)
        try:
            working = self.traced_working(draw, case)
            trace.first_limit = len(trace.comparisons)
            trace.holds = not self.joint_breach(case, working)
        except (Exception, TraceFull):
            # What a traced number cannot do only ends the trace. The steps up to there still serve.
            pass
        start_trace()
        return trace
