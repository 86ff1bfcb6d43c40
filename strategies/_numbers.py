"""Passes on names that the kinds now hold."""

# ruff: noqa
# mypy: ignore-errors, implicit-reexport

from operator import sub

from lastcent.oracles._internal import NUDGES, Draw, clamp

magnitude, amount, hinted = Draw.magnitude, Draw.amount, Draw.hinted
long_length, any_day, split = Draw.long_length, Draw.any_day, Draw.split


def gaps(running_sums: list[int]) -> list[int]:
    return list(map(sub, running_sums, [0, *running_sums]))


class Boundary:
    """Where the rounding of one figure changes: on halves, or on whole numbers."""

    def __init__(self, figure: str, mode: str, closeness: int = 1000) -> None:
        self.closeness = closeness
        self.on_halves = mode.startswith("half")
        where = "a half" if self.on_halves else "a whole number"
        self.situations = (
            f"{figure} exactly on {where}",
            f"{figure} just below {where}",
            f"{figure} just above {where}",
        )

    def met(self, numerator: int, denominator: int) -> str | None:
        side = boundary_side(numerator, denominator, self.on_halves, self.closeness)
        return None if side is None else self.situations[side]


def boundary_side(numerator: int, denominator: int, on_halves: bool, closeness: int) -> int | None:
    """Return 0 on a boundary, 1 or 2 within 1 / closeness below or above one, and else None."""
    if not numerator:
        return None
    period = 2 * denominator
    past = (2 * numerator + (denominator if on_halves else 0)) % period
    if past * closeness <= period:
        return 2 if past else 0
    return 1 if (period - past) * closeness <= period else None
