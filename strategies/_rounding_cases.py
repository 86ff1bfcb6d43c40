"""Cases for an oracle that notes its roundings: the situations come from those notes."""

from collections.abc import Iterable, Iterator
from math import gcd
from typing import Annotated

from lastcent.oracles._internal import Case, Ratio, Rounding, about

from ._built_in_cases import BuiltInCases
from ._draw import Draw
from ._generator import Limits, LimitsT, OracleT
from ._numbers import boundary_side

_SIDES = [f"{side} its rounding boundary" for side in ("exactly on", "just below", "just above")]
_CLOSENESS = 25
# Only the first few rows of a long case are tested for situations: all would cost
# more to count than to check.
MOST_COUNTED = 24


class TieLimits(Limits, frozen=True):
    ties: Annotated[bool, about("a figure that is rounded may lie exactly on a half")] = True


class RoundingCases(BuiltInCases[OracleT, LimitsT]):
    derives_situations = True

    roundings: tuple[str, ...] = ()
    """The labels of the roundings that a run must bring to their boundaries."""

    def joint_breach(self, case: Case, working: list[Rounding]) -> str | None:
        limit = super().joint_breach(case, working)
        if limit or getattr(self.limits, "ties", True):
            return limit
        return "ties" if any(2 * (top % per) == per for _, top, per, *_ in working) else None

    def on_boundary(self, draw: Draw, step: Ratio, most: int) -> int | None:
        """Return n <= most such that n * step is on a rounding boundary, or None.

        The solver finds such cases too, but code in floats goes wrong on only a few of them.
        """
        top, bottom = abs(step[0]), step[1]
        period, on_halves = bottom // gcd(top, bottom), "half" in self.oracle.rules.rounding
        if not top or (on_halves and (period % 2 or not getattr(self.limits, "ties", True))):
            return None
        # Just under a power of two, a float has the least room to absorb an error.
        figure = draw.integer(800, 999) << draw.integer(3, draw.choice((14, 20, 20, 38)))
        count = min(most, figure * bottom // (1000 * top)) // period * period
        count += period // 2 if on_halves else period
        return count if count <= most else None

    def situations(self) -> list[str]:
        return [*at_boundaries(self.roundings), *self.facts(self.oracle.example, [])]

    def met(self, case: Case, working: list[Rounding]) -> set[str]:
        found = super().met(case, working)
        for label, top, bottom, mode, _ in working[:MOST_COUNTED]:
            if label in self.roundings:
                side = boundary_side(abs(top), bottom, mode[0] == "h", _CLOSENESS)
                found.update(() if side is None else [f"{label} {_SIDES[side]}"])
        return found


def at_boundaries(labels: Iterable[str]) -> Iterator[str]:
    """Yield three situations for each rounding: on its boundary, just below it, just above."""
    return (f"{label} {side}" for label in labels for side in _SIDES)
