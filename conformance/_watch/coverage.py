"""Counts the statements that ran, over the functions that were entered."""

from collections.abc import Collection, Iterable
from pathlib import Path

from lastcent.reports._internal import Coverage

from .._errors import CannotRun
from .._io.files import shown
from .._settings.address import Address
from .._settings.settings import Settings
from .watched import Point


def coverage_of(statements: Collection[tuple[Point, bool]]) -> Coverage | None:
    """Return the coverage of every job together. A line ran if all its statements did."""
    if not statements:
        return None
    ran = {point for point, has_run in statements if has_run}
    entered = {(point.file, point.function) for point in ran}
    counted = {point for point, _ in statements if (point.file, point.function) in entered}
    total = len({(point.file, point.line) for point in counted})
    missed = sorted({(point.file, point.line) for point in counted - ran})
    not_run: dict[str, list[int]] = {}
    for file, line in missed:
        not_run.setdefault(shown(Path(file)), []).append(line)
    return Coverage(run=total - len(missed), total=total, not_run=not_run)


def require_a_module(addresses: Iterable[Address], settings: Settings) -> None:
    """Refuse the options that need to see inside a target that is a program or a service."""
    *_, address = addresses
    for flag in ("cover", "locate", "watch"):
        if getattr(settings, flag) and address.kind != "target":
            raise CannotRun(
                f"--{flag} needs a module to watch, and the kit cannot see inside "
                f"--{address.kind}. Remove it, or name a Python or JavaScript file."
            )


def under_cover(coverage: Coverage | None, percent: float | None) -> str:
    """Return why `--cover` is not met, if it is not."""
    if not percent or (
        coverage and coverage.total and 100 * coverage.run >= percent * coverage.total
    ):
        return ""
    if not coverage or not coverage.total:
        return (
            "--cover is not met, since no code of the target could be watched. If it is in an "
            "installed library, name that with --watch."
        )
    return (
        f"{coverage.run:,} of {coverage.total:,} statements ran, which is under --cover "
        f"{percent:g}. Widen the rule or the limits to reach the rest, or mark them with "
        "`# pragma: no cover`."
    )
