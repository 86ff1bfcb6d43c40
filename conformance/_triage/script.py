"""Finds the command of a script at which a target raises or dies."""

from collections.abc import Callable

from lastcent.strategies._internal import Solved

from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._search.judge import Mismatch
from .reducer import Shrink


def script_in(solved: Solved, bound: BoundContract) -> tuple[str, str] | None:
    """Return the keys of the commands and of their results, if the case is a script.

    In a script each record has a result, and leaving out the last record changes no other result.
    """
    results = named(bound.oracle, solved.answer)
    for key, rows in solved.case.items():
        if not (rows and isinstance(rows, list) and isinstance(rows[0], dict)):
            continue
        for field, values in results.items():
            if isinstance(values, list) and len(values) == len(rows):
                shorter = bound.generator.admit({**solved.case, key: rows[:-1]})
                if shorter and named(bound.oracle, shorter.answer)[field] == values[:-1]:
                    return key, field
    return None


def shortest_start(
    last: Shrink,
    bound: BoundContract,
    fails: Callable[[list[Solved]], Mismatch | None],
    has_time: Callable[[], bool],
) -> Shrink | None:
    """Return the start of the script that fails, and does not without its last command."""
    (solved,) = last.calls
    if not (script := script_in(solved, bound)):
        return None
    key, rows = script[0], solved.case[script[0]]
    # Where the limits allow no empty script, the first command cannot be left out.
    passing, failing = -1 if bound.generator.admit({**solved.case, key: []}) else 0, len(rows)
    while failing - passing > 1:
        count = (passing + failing + 1) // 2
        start = bound.generator.admit({**solved.case, key: rows[:count]})
        if not has_time() or not start:
            return None
        if seen := fails([start]):
            failing, last = count, Shrink([start], seen, f"cut the {key} short")
        else:
            passing = count
    return last if failing and script_in(last.calls[0], bound) else None
