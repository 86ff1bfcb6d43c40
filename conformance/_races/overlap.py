"""Counts how often the calls of a race overlapped, and says whether that earns a pass."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from lastcent.oracles._internal import KILL, RETRY, UNSENT, RacedOracle
from lastcent.reports._internal import counted
from lastcent.strategies._internal import Solved

from .._search.caller import Measured

LEAST_OVERLAPS = 20
_MOST_RETRY_PERCENT = 90

_TRIES, _STEPS, _OVERLAPPED = ("tries", ""), ("steps", ""), ("overlapped", "")
_WRITES, _RETRIES = ("writes", ""), ("retries", "")
CUT_SHORT = ("cut short", "")


def measure(
    oracle: RacedOracle[Any, Any],
    solved: Solved,
    results: list[list[Any]],
    overlaps: Iterable[tuple[int, int, int]],
) -> Measured:
    """Return the counts of one try, by what was counted and by the kind of conflict."""
    steps, met = solved.case["steps"], set(overlaps)
    counts: Measured = Counter({_TRIES: 1, _OVERLAPPED: len({number for number, _, _ in met})})
    for step, answers in zip(steps, results, strict=True):
        if len(step) > 1 and KILL not in step and UNSENT not in answers:
            written = [got for call, got in zip(step, answers, strict=True) if oracle.writes(call)]
            counts.update({_STEPS: 1, _WRITES: len(written), _RETRIES: written.count(RETRY)})
    tested = {
        (kind, number)
        for kind, number, *pair in solved.working
        if (number, min(pair), max(pair)) in met
        # If every write of the pair gave up, the engine's safeguards had nothing to decide.
        and any(results[number][n] != RETRY for n in pair if oracle.writes(steps[number][n]))
    }
    counts.update(("tested", kind) for kind, _ in tested)
    return counts


def overlaps_by_kind(
    measured: Mapping[tuple[str, str], int], kinds: Iterable[str]
) -> dict[str, int]:
    return {kind: measured.get(("tested", kind), 0) for kind in kinds}


def summary(measured: Mapping[tuple[str, str], int]) -> tuple[str, ...]:
    """Return a sentence on the racing steps, if there were any."""
    counts = Counter(measured)
    said = (
        f"In {counted(counts[_TRIES], 'try', 'tries')}, calls overlapped in "
        f"{counts[_OVERLAPPED]:,} of {counted(counts[_STEPS], 'racing step')}, "
        f'and {counts[_RETRIES]:,} of their {counted(counts[_WRITES], "write")} answered "{RETRY}".'
    )
    return (said,) if counts[_STEPS] else ()


def shortfall(measured: Mapping[tuple[str, str], int], by_kind: Mapping[str, int] | None) -> str:
    """Return why these tries earn no pass, if so. A replay has no kinds that it must cover."""
    counts = Counter(measured)
    if counts[CUT_SHORT]:
        return "The time ended before a saved case had had all its tries. Raise --time."
    if by_kind is not None and not by_kind:
        return "These limits leave no two commands that conflict. Widen them."
    if counts[_STEPS] and not counts[_OVERLAPPED]:
        return (
            "No two calls overlapped, so no race could show. An async function must await while "
            "it works: to race code that never awaits, call it from a plain `def`, which gets "
            "threads. A program must start all the commands of a step before it waits for any, "
            "and say when each began and ended."
        )
    if 100 * counts[_RETRIES] > _MOST_RETRY_PERCENT * counts[_WRITES]:
        return (
            f'Nearly every racing write answered "{RETRY}", which shows nothing. '
            "Answer that only on a real conflict, or try again inside the adapter."
        )
    if rare := [kind for kind, count in (by_kind or {}).items() if count < LEAST_OVERLAPS]:
        return (
            f"No failure, but a pass needs {LEAST_OVERLAPS} overlaps on each kind of conflict, not "
            f'counting those where every write answered "{RETRY}". These had fewer: '
            f"{'; '.join(rare)}. Raise --cases or --time."
        )
    return ""
