"""The scope of a result: the facts that say what its verdict holds for, and their sections."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal

from msgspec import Struct

from ._text import Section, as_json, clipped, counted, lines_of, prose, table

Source = dict[str, dict[str, str]]
"""Lines of the target's source, by file and number. Whatever could be a secret is hidden."""

_MOST_NAMED = 3
_MOST_RUNS = 12
_OTHER_RULES = "under rules that give other answers than these"


class SourceFile(Struct):
    path: str
    sha256: str


class Code(Struct, kw_only=True):
    """The code that one target loaded. A program or a service has no files."""

    files: list[SourceFile] = []
    """The user's own source files, the named one first."""
    packages: dict[str, str] = {}
    """The version of each installed package."""
    commit: str | None = None
    """The git commit of the tree that holds the code, if git knows that tree."""
    has_changes: bool = False
    """Whether that tree differs from the commit."""


class Range(Struct, kw_only=True, omit_defaults=True):
    """What was tried for one input field: its least and greatest value, and any few choices."""

    least: int | str | None = None
    most: int | str | None = None
    unit: Literal["", "entries", "characters"] = ""
    values: list[Any] = []


class Scope(Struct, kw_only=True):
    config: str | None = None
    code: Code | None = None
    old_code: Code | None = None
    """Set by `compare`, where `code` is NEW's."""
    oracle_files: list[SourceFile] = []
    shared_with_oracle: list[str] = []
    """Files that both the target and the oracle loaded. A fault there is in both."""
    shared_with_old: list[str] = []
    changed_not_run: dict[str, list[int]] = {}
    """The lines of NEW that differ from OLD, and that no case ran."""
    both_raised: int = 0
    """Cases on which OLD and NEW raised the same type of error, where there is no oracle."""
    time_zone: str = ""
    fresh_processes: list[dict[str, str]] = []
    """The variables that were set for each fresh process that answered passed cases again."""
    ranges: dict[str, Range] = {}
    saved_cases: int = 0
    skipped: dict[str, int] = {}
    """How many cases got no answer or were not sent, by the reason."""
    outside_limits: list[str] = []
    """The first few replayed cases that were not sent, each with its place and the reason."""
    allowed: dict[str, int] = {}
    not_compared: list[str] = []
    """The answer's fields that were not compared."""
    other_rules: int = 0
    """Replayed cases whose recorded rules give another answer than the rules of this run."""
    stalls: int = 0
    """Calls that got no reply, and then answered when tried alone."""
    retried: dict[str, int] = {}
    """How often a service gave each error to an input that it answered when sent again."""
    defaults: list[str] = []
    """Each `function(parameter)` of the target that was tried only at its default."""
    decimal_context: str = ""
    """The `decimal` context that loading the target set, which other threads do not have."""
    teardown_error: str = ""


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


def scope_sections(scope: Scope, whole: bool) -> Iterator[Section]:
    """Yield the scope's facts, some of them empty. Unless `whole`, they take a few lines."""
    yield prose("Config", scope.config)
    shared = listed(scope.shared_with_oracle, whole)
    yield prose("Shared", shared and f"with the oracle, so a fault there cannot show: {shared}")
    shared = listed(scope.shared_with_old, whole)
    yield prose("Shared", shared and f"by OLD and NEW, so no change there shows: {shared}")
    ranges = [f"{name} {_range(tried)}" for name, tried in scope.ranges.items()]
    zones = sorted({variables["TZ"] for variables in scope.fresh_processes if "TZ" in variables})
    fresh = counted(len(scope.fresh_processes), "fresh process", "fresh processes")
    again = f"; some cases again in {fresh}" + f" ({', '.join(zones)})" * bool(zones)
    changed, defaults = lines_of(scope.changed_not_run), listed(scope.defaults, whole)
    raised, others, stalls = scope.both_raised, scope.other_rules, scope.stalls
    retried = (f"{error}, {counted(times, 'time')}" for error, times in scope.retried.items())
    context = scope.decimal_context
    yield prose("Changed", changed and f"and never run: {changed}")
    yield prose("Errors", raised and f"OLD and NEW raised alike on {counted(raised, 'case')}")
    yield prose("Tried", *ranges if whole else [clipped("; ".join(ranges), 260)])
    yield prose("Zone", scope.time_zone and scope.time_zone + again * bool(scope.fresh_processes))
    yield prose("Not sent", *scope.outside_limits)
    yield prose("Recorded", others and f"{counted(others, 'case')} {_OTHER_RULES}")
    yield prose("Stalls", stalls and f"{counted(stalls, 'call')} answered only on a second try")
    yield prose("Retried", "; ".join(retried))
    yield prose("Defaults", defaults and f"never given: {defaults}")
    yield prose("Decimal", context and f"{context}, in the thread that loaded the target")
    yield prose("Teardown", scope.teardown_error)


def code_sections(scope: Scope | None) -> Iterator[Section]:
    """Yield exactly which code was checked: commits, files with their SHA-256, and packages."""
    scope, rows = scope or Scope(), []
    sides = {"OLD": scope.old_code, "NEW" if scope.old_code else "Target": scope.code}
    for side, code in (sides | {"Oracle": Code(files=scope.oracle_files)}).items():
        code = code or Code()
        if code.commit:
            state = "with uncommitted changes" if code.has_changes else "with no changes"
            yield prose("Commit", f"{side}: {code.commit}, {state}")
        if names := ", ".join(f"{name} {version}" for name, version in code.packages.items()):
            yield prose("Packages", f"{side}: {names}")
        rows += [[side, file.path, file.sha256] for file in code.files]
    if rows:
        yield table("Files", ["Of", "File", "SHA-256"], *rows)


def listed(names: list[str], whole: bool = False) -> str:
    """Join the names. Unless `whole`, all but the first few are only counted."""
    names = list(dict.fromkeys(names))
    if whole:
        return ", ".join(names)
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return ", ".join(clipped(name, 60) for name in names[:_MOST_NAMED]) + more


def _range(tried: Range) -> str:
    parts = [clipped(as_json(value), 40) for value in tried.values]
    if tried.least is not None:
        ends = (f"{end:,}" if isinstance(end, int) else end for end in (tried.least, tried.most))
        parts.insert(0, f"{' to '.join(dict.fromkeys(map(str, ends)))} {tried.unit}".strip())
    return ", ".join(parts)


def _runs(lines: list[int]) -> str:
    """Return line numbers as text, such as "4-6, 9"."""
    groups = groupby(enumerate(lines), key=lambda pair: pair[1] - pair[0])
    runs = [[line for _, line in group] for _, group in groups]
    shown = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_RUNS]]
    more = sum(map(len, runs[_MOST_RUNS:]))
    return ", ".join(shown) + (f" and {counted(more, 'more line')}" if more else "")
