"""Cases for an oracle that notes its roundings: the situations come from those notes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Any, ClassVar

from lastcent.oracles._oracle import Case, about
from lastcent.oracles._rounding import Rounding

from ._derived import Derived
from ._generator import Limits, LimitsT, OracleT
from ._numbers import boundary_side

_SIDES = [f"{side} its rounding boundary" for side in ("exactly on", "just below", "just above")]
_CLOSENESS = 25
# The first few speak for a long case, which would cost more to count than to check.
MOST_COUNTED = 24


class TieLimits(Limits, frozen=True):
    ties: Annotated[bool, about("a figure that is rounded may lie exactly on a half")] = True


class WorkedCases(Derived[OracleT, LimitsT]):
    derives_situations = True

    roundings: ClassVar[tuple[str, ...]] = ()
    """The labels of the roundings that a run must bring to their boundaries."""

    facts: ClassVar[Mapping[str, Callable[[Case], Any]]] = {}
    """Further situations, each with its test."""

    def joint_breach(self, case: Case, working: list[Rounding]) -> str | None:
        if getattr(self.limits, "ties", True):
            return None
        return (
            "ties" if any(2 * (top % bottom) == bottom for _, top, bottom, *_ in working) else None
        )

    def situations(self) -> list[str]:
        return [*at_boundaries(self.roundings), *self.facts]

    def met(self, case: Case, working: list[Rounding]) -> set[str]:
        found = {fact for fact, holds in self.facts.items() if holds(case)}
        counted = (step for step in working[:MOST_COUNTED] if step.label in self.roundings)
        return found.union(filter(None, map(boundary_met, counted)))


def at_boundaries(labels: Iterable[str]) -> Iterator[str]:
    return (f"{label} {side}" for label in labels for side in _SIDES)


def boundary_met(rounding: Rounding) -> str | None:
    label, numerator, denominator, mode, _ = rounding
    side = boundary_side(abs(numerator), denominator, mode[0] == "h", _CLOSENESS)
    return None if side is None else f"{label} {_SIDES[side]}"
