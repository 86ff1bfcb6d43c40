"""What ran in the target, and the lines of its source that a report shows."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from ._text import Section, counted, prose

Source = dict[str, dict[str, str]]
"""Lines of the target's source, by file and number. Whatever could be a secret is hidden."""

_MOST_RUNS = 12


class Coverage(Struct, kw_only=True):
    """The statements of the target's functions that were entered, counted by line."""

    run: int
    total: int
    not_run: dict[str, list[int]]


def coverage_sections(coverage: Coverage | None) -> Iterator[Section]:
    if coverage and coverage.total:
        statements = counted(coverage.total, "statement")
        yield prose("Ran", f"{coverage.run:,} of {statements} in the target's functions")
    if coverage and coverage.not_run:
        files = (f"{file}:{_runs(lines)}" for file, lines in coverage.not_run.items())
        yield prose("Never ran", *files)


def _runs(lines: list[int]) -> str:
    """Return line numbers as text, such as "4-6, 9"."""
    groups = groupby(enumerate(lines), key=lambda pair: pair[1] - pair[0])
    runs = [[line for _, line in group] for _, group in groups]
    shown = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_RUNS]]
    more = sum(map(len, runs[_MOST_RUNS:]))
    return ", ".join(shown) + (f" and {counted(more, 'more line')}" if more else "")
