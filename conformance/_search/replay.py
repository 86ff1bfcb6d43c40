"""Sends recorded cases and published vectors, under the rules and limits of this run."""

import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby, repeat
from typing import Any

from lastcent.oracles import InvalidInput, Oracle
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
from .tally import Findings

SAVED = "saved cases"

_MOST_NAMED = 5
_MOST_REASONS = 12


class _Skip(Exception):
    """The message says why a recorded case is not sent."""


def replay(search: Search, source: str, cases: Iterable[Recorded]) -> None:
    """Send every case that is inside the limits, whatever the budget."""
    findings, most_digits = search.findings, sys.get_int_max_str_digits()

    def admitted(recorded: Recorded) -> list[tuple[Solved, str]]:
        search.clock.checkpoint()
        # Some limits are on the answer, which may be longer than Python will write.
        sys.set_int_max_str_digits(0)
        try:
            calls = _solved(recorded, search.bound, findings, source)
            return [(solved, recorded.where) for solved in calls]
        except _Skip as why:
            findings.left_out[f"{source} {OUTSIDE}"] += 1
            if len(findings.outside_limits) < _MOST_NAMED:
                findings.outside_limits.append(f"{recorded.where}: {why}")
            return []
        finally:
            sys.set_int_max_str_digits(most_digits)

    for needs_history, run in groupby(cases, key=lambda recorded: len(recorded.calls) > 1):
        for batch in ([recorded] for recorded in run) if needs_history else [run]:
            if needs_history and search.cases:
                search.caller.stop()
            calls = (call for recorded in batch for call in admitted(recorded))
            search.run(source, calls, whole=True)


def send_vectors(search: Search) -> int:
    """Send the published cases that hold under these rules and limits, and return their count."""
    vectors, admit = search.bound.contract.vectors, search.bound.generator.admit
    admitted = [(admit(vector["input"]), vector["expected"]) for vector in vectors]
    apply = [solved for solved, expected in admitted if solved and solved.answer == expected]
    search.findings.left_out += Counter({"vectors that do not apply": len(vectors) - len(apply)})
    search.run("vectors", zip(apply, repeat("a vector")))
    return search.findings.sources["vectors"]


def _solved(recorded: Recorded, bound: BoundContract, noted: Findings, source: str) -> list[Solved]:
    """Return a record's calls, and note where its own answer or rules differ. Raises _Skip."""
    oracle, calls = bound.oracle, []
    for case in recorded.calls:
        _require_inside(bound.generator.too_large(case), case, bound)
    theirs = oracle if recorded.rules is None else oracle.under(recorded.rules)
    if recorded.expected is not None and (dispute := _dispute(recorded, theirs, bound.fields)):
        noted.disputed += 1
        noted.disputes[:] = [*noted.disputes, dispute][:_MOST_NAMED]
    for case in map(oracle.tidy, recorded.calls):
        _validate(oracle, case, recorded, may_skip=recorded.ours or recorded.rules is not None)
        calls.append(Solved(case, *oracle.solve(case)))
        _require_inside(bound.generator.breach(case, calls[-1].working), case, bound)
    if source != SAVED and theirs.rules != oracle.rules:
        noted.other_rules += not gives(theirs, bound.fields, case, named(oracle, calls[-1].answer))
    return calls


def _validate(oracle: Oracle[Any], case: Case, recorded: Recorded, may_skip: bool) -> None:
    try:
        oracle.validate(case)
    except InvalidInput as error:
        refusal = f"{recorded.where}: input.{error}. Correct it there, or declare its rules."
        raise _Skip(str(error)) if may_skip else CannotRun(refusal) from None


def _require_inside(broken_limit: str | None, case: Case, bound: BoundContract) -> None:
    """Skip a case with every reason at once, so that one change of the limits is enough."""
    if not broken_limit:
        return
    reasons = []
    with suppress(InvalidInput):
        reasons = bound.generator.breaches(bound.oracle.tidy(case))
    if reasons in ([], [f"it is outside {broken_limit}"]):
        raise _Skip(f"it is outside the limits ({broken_limit})")
    more = [f"and {len(reasons) - _MOST_REASONS:,} more"] if reasons[_MOST_REASONS:] else []
    raise _Skip("it is outside the limits: " + "; ".join([*reasons[:_MOST_REASONS], *more]))


def _dispute(recorded: Recorded, oracle: Oracle[Any], compared: tuple[str, ...]) -> str | None:
    """Return a sentence if the file's `expected` is not the oracle's answer."""
    case = oracle.tidy(recorded.calls[-1])
    _validate(oracle, case, recorded, may_skip=False)
    answer = oracle.answer(case)
    with suppress(BadValue):
        fields = recorded_fields(oracle, recorded.expected, compared)
        if not gaps(oracle, case, named(oracle, answer), fields, recorded.from_csv):
            return None
    return (
        f"{recorded.where}: the file's expected answer differs from the oracle's: "
        f"{clipped(as_json(recorded.expected), 200)}, not {clipped(as_json(answer), 200)}. "
        "The verdict follows the oracle."
    )
