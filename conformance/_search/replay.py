"""Sending recorded cases and published vectors, under the rules and limits of this run."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby, repeat

from lastcent.oracles import InvalidInput
from lastcent.oracles._internal import Case
from lastcent.reports._internal import OUTSIDE, as_json, clipped, counted
from lastcent.strategies._internal import Solved

from .._contracts.answers import gives, named
from .._contracts.bound import BoundContract
from .._contracts.recorded import gaps, recorded_fields
from .._errors import CannotRun
from .._io.values import BadValue
from .._stored.case_files import Recorded
from .._targets.target import Caveat
from .search import Search

_MOST_NAMED = 5
_MOST_REASONS = 12


class _Skip(Exception):
    """The message says why a recorded case is not sent."""


def replay(search: Search, source: str, cases: Iterable[Recorded]) -> None:
    """Send every case, whatever the budget, and warn of what a file itself gets wrong."""
    bound = search.bound
    skipped = disputed = otherwise_ruled = 0

    def admitted(recorded: Recorded) -> list[tuple[Solved, str]]:
        nonlocal skipped, disputed, otherwise_ruled
        search.clock.checkpoint()
        try:
            with _any_digits():
                _require_small(recorded, bound)
                if dispute := _dispute(recorded, bound):
                    disputed += 1
                    if disputed <= _MOST_NAMED:
                        search.warn(dispute)
                calls = _solved(recorded, bound)
                otherwise_ruled += source != "saved cases" and _rules_matter(
                    recorded, calls[-1], bound
                )
                return [(solved, recorded.where) for solved in calls]
        except _Skip as why:
            skipped += 1
            search.leave_out(f"{source} {OUTSIDE}")
            if skipped <= _MOST_NAMED:
                advice = " If the limit is meant to stay, delete this file." * (
                    source == "saved cases"
                )
                search.warn(f"Skipped {recorded.where}: {why}.{advice}")
            return []

    try:
        for needs_history, run in groupby(cases, key=lambda recorded: len(recorded.calls) > 1):
            for batch in ([recorded] for recorded in run) if needs_history else [run]:
                if needs_history and search.cases:
                    search.restart_target()
                calls = (call for recorded in batch for call in admitted(recorded))
                search.run(source, calls, whole=True)
    finally:
        if disputed > _MOST_NAMED:
            search.warn(f"In all, {disputed:,} expected answers differ from the oracle's.")
        if otherwise_ruled:
            some = counted(otherwise_ruled, "case")
            text = (
                f"The rules that are recorded with {some} give other answers than this run's. To "
                "hold the target to them, declare them with --rule or in the config."
            )
            search.caveats.append(Caveat(f"{some} recorded under other rules", text))


def _rules_matter(recorded: Recorded, solved: Solved, bound: BoundContract) -> bool:
    if recorded.rules is None:
        return False
    theirs, right = bound.oracle.under(recorded.rules), named(bound.oracle, solved.answer)
    return theirs.rules != bound.oracle.rules and not gives(
        theirs, bound.fields, solved.case, right
    )


def send_vectors(search: Search) -> None:
    """A vector applies if it is inside the limits and its answer holds under these rules."""
    vectors, admit = search.bound.contract.vectors, search.bound.generator.admit
    admitted = [(admit(vector["input"]), vector["expected"]) for vector in vectors]
    apply = [solved for solved, expected in admitted if solved and solved.answer == expected]
    search.leave_out("vectors that do not apply", len(vectors) - len(apply))
    search.run("vectors", zip(apply, repeat("a vector")))


@contextmanager
def _any_digits() -> Iterator[None]:
    """Python refuses to write over 4,300 digits, and some limits are on the answer itself."""
    most = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(most)


def _outside(case: Case, limit: str, bound: BoundContract) -> _Skip:
    """Every reason at once, so that one change of the limits is enough."""
    reasons = []
    with suppress(InvalidInput):
        reasons = bound.generator.breaches(bound.oracle.tidy(case))
    if reasons in ([], [f"it is outside {limit}"]):
        return _Skip(f"it is outside the limits ({limit})")
    more = [f"and {len(reasons) - _MOST_REASONS:,} more"] if reasons[_MOST_REASONS:] else []
    return _Skip("it is outside the limits: " + "; ".join([*reasons[:_MOST_REASONS], *more]))


def _require_small(recorded: Recorded, bound: BoundContract) -> None:
    for case in recorded.calls:
        if limit := bound.generator.too_large(case):
            raise _outside(case, limit, bound)


def _solved(recorded: Recorded, bound: BoundContract) -> list[Solved]:
    calls = []
    for case in map(bound.oracle.tidy, recorded.calls):
        try:
            bound.oracle.validate(case)
        except InvalidInput as error:
            if not recorded.ours and recorded.rules is None:
                raise _invalid(recorded, error) from None
            raise _Skip(str(error)) from None
        answer, working = bound.oracle.solve(case)
        if limit := bound.generator.breach(case, working):
            raise _outside(case, limit, bound)
        calls.append(Solved(case, answer, working))
    return calls


def _dispute(recorded: Recorded, bound: BoundContract) -> str | None:
    """The file's `expected` is held against the oracle. The target is never held to it."""
    if recorded.expected is None:
        return None
    oracle = bound.oracle if recorded.rules is None else bound.oracle.under(recorded.rules)
    case = oracle.tidy(recorded.calls[-1])
    try:
        oracle.validate(case)
    except InvalidInput as error:
        raise _invalid(recorded, error) from None
    answer = oracle.answer(case)
    with suppress(BadValue):
        fields = recorded_fields(oracle, recorded.expected, bound.fields)
        if not gaps(oracle, case, named(oracle, answer), fields, recorded.from_csv):
            return None
    return (
        f"{recorded.where}: the file's expected answer differs from the oracle's: "
        f"{clipped(as_json(recorded.expected), 200)}, not {clipped(as_json(answer), 200)}. "
        "The verdict follows the oracle."
    )


def _invalid(recorded: Recorded, error: InvalidInput) -> CannotRun:
    return CannotRun(f"{recorded.where}: input.{error}. Correct it there, or declare its rules.")
