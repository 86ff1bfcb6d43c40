"""Sends recorded cases and published vectors, under the rules and limits of this run."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby, repeat

from lastcent.oracles import InvalidInput
from lastcent.oracles._internal import Case
from lastcent.reports._internal import OUTSIDE, as_json, clipped
from lastcent.strategies._internal import Solved

from .._contracts.answers import gives, named
from .._contracts.bound import BoundContract
from .._contracts.recorded import gaps, recorded_fields
from .._errors import CannotRun
from .._io.values import BadValue
from .._stored.case_files import Recorded
from .search import Search

SAVED = "saved cases"

_MOST_NAMED = 5
_MOST_REASONS = 12


class _Skip(Exception):
    """The message says why a recorded case is not sent."""


def replay(search: Search, source: str, cases: Iterable[Recorded]) -> None:
    """Send every case that is inside the limits, whatever the budget."""
    bound, seen = search.bound, search.findings

    def admitted(recorded: Recorded) -> list[tuple[Solved, str]]:
        search.clock.checkpoint()
        try:
            with _any_digits():
                for case in recorded.calls:
                    if limit := bound.generator.too_large(case):
                        raise _outside(case, limit, bound)
                if dispute := _dispute(recorded, bound):
                    seen.disputed += 1
                    seen.disputes[:] = [*seen.disputes, dispute][:_MOST_NAMED]
                calls = _solved(recorded, bound)
                seen.other_rules += source != SAVED and _rules_matter(recorded, calls[-1], bound)
                return [(solved, recorded.where) for solved in calls]
        except _Skip as why:
            seen.left_out[f"{source} {OUTSIDE}"] += 1
            if len(seen.outside_limits) < _MOST_NAMED:
                seen.outside_limits.append(f"{recorded.where}: {why}")
            return []

    for needs_history, run in groupby(cases, key=lambda recorded: len(recorded.calls) > 1):
        for batch in ([recorded] for recorded in run) if needs_history else [run]:
            if needs_history and search.cases:
                search.caller.stop()
            calls = (call for recorded in batch for call in admitted(recorded))
            search.run(source, calls, whole=True)


def _rules_matter(recorded: Recorded, solved: Solved, bound: BoundContract) -> bool:
    if recorded.rules is None:
        return False
    theirs, right = bound.oracle.under(recorded.rules), named(bound.oracle, solved.answer)
    return theirs.rules != bound.oracle.rules and not gives(
        theirs, bound.fields, solved.case, right
    )


def send_vectors(search: Search) -> int:
    """Send the published cases that hold under these rules and limits, and return their count."""
    vectors, admit = search.bound.contract.vectors, search.bound.generator.admit
    admitted = [(admit(vector["input"]), vector["expected"]) for vector in vectors]
    apply = [solved for solved, expected in admitted if solved and solved.answer == expected]
    search.findings.left_out += Counter({"vectors that do not apply": len(vectors) - len(apply)})
    search.run("vectors", zip(apply, repeat("a vector")))
    return search.findings.sources["vectors"]


@contextmanager
def _any_digits() -> Iterator[None]:
    """Lift Python's cap of 4,300 digits on written numbers: some limits are on the answer."""
    most = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(most)


def _outside(case: Case, limit: str, bound: BoundContract) -> _Skip:
    """Return a skip with every reason at once, so that one change of the limits is enough."""
    reasons = []
    with suppress(InvalidInput):
        reasons = bound.generator.breaches(bound.oracle.tidy(case))
    if reasons in ([], [f"it is outside {limit}"]):
        return _Skip(f"it is outside the limits ({limit})")
    more = [f"and {len(reasons) - _MOST_REASONS:,} more"] if reasons[_MOST_REASONS:] else []
    return _Skip("it is outside the limits: " + "; ".join([*reasons[:_MOST_REASONS], *more]))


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
    """Return a sentence if the file's `expected` is not the oracle's answer."""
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
