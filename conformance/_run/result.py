"""Builds the result of a check, once, from its observations."""

from collections.abc import Iterator

from lastcent.reports import Result
from lastcent.reports._internal import Scope, Verdict, counted

from .._contracts.bound import BoundContract
from .._contracts.registry import is_own_rule
from .._contracts.sections import SECTIONS
from .._search.compare import SAME_IN_BOTH
from .._search.judge import LAWFUL
from .._search.tally import Findings
from .._watch.source import excerpts
from .verdict import Observations, verdict_of


def result_of(target: str, bound: BoundContract, observed: Observations) -> Result:
    findings, scope = observed.findings, observed.scope
    verdict, reason = verdict_of(observed, bound)
    return Result(
        target=target,
        contract=bound.contract.name,
        verdict=verdict,
        reason=reason,
        cases=findings.cases,
        seconds=round(observed.seconds, 3),
        rules=bound.values("rules"),
        limits=bound.values("limits"),
        failures=list(observed.triaged.failures),
        declared=[key for section in SECTIONS for key in bound.declared(section)],
        unchecked_fields=scope.not_compared,
        sources=dict(+findings.sources),
        left_out=dict(findings.left_out),
        situations=dict(observed.goals.situations),
        out_of_reach=list(observed.goals.out_of_reach),
        known_faults=observed.goals.faults,
        rule_values=observed.goals.rule_values,
        hidden=[] if observed.reference else list(observed.goals.hidden),
        skipped=dict(findings.skipped),
        laws_only=bound.laws_only,
        own_rule=is_own_rule(bound.contract.name),
        calls=observed.calls,
        loaded=list(_loaded(scope)),
        wrong_in_both=_wrong_in_both(findings),
        scope=scope,
        coverage=observed.coverage,
        source=excerpts(observed.coverage.not_run if observed.coverage else {}),
        allowed=scope.allowed,
        warnings=list(_warnings(observed, verdict)),
        notes=list(_notes(observed)),
    )


def _loaded(scope: Scope) -> Iterator[str]:
    """Yield the file that each side loaded first, with a count of its others."""
    for side, code in {"OLD: ": scope.old_code, "NEW: " * bool(scope.old_code): scope.code}.items():
        if code and (files := code.files):
            more = f" and {counted(len(files) - 1, 'more file')}" if files[1:] else ""
            yield f"{side}{files[0].path}{more}"


def _wrong_in_both(findings: Findings) -> int:
    differing = (b.count for b in findings.buckets if b.first.comparison == "wrong-in-both")
    return sum(differing) + findings.allowed.get(SAME_IN_BOTH, 0)


def _warnings(observed: Observations, verdict: Verdict) -> Iterator[str]:
    """Yield what the user must put right in a file or a flag, though the verdict stands."""
    replayed = observed.findings.replayed
    yield from (*replayed.disputes, *observed.triaged.warnings, *observed.damaged)
    if replayed.disputed > len(replayed.disputes):
        yield f"In all, {replayed.disputed:,} expected answers differ from the oracle's."
    if verdict == "pass" and not observed.replayed:
        yield from (
            f"The allowance {name} was not needed. Remove it, so that the fault cannot return."
            for name, count in observed.scope.allowed.items()
            if not count
        )


def _notes(observed: Observations) -> Iterator[str]:
    yield from (*observed.goals.notes, *observed.triaged.notes)
    if shared := observed.findings.allowed.get(SAME_IN_BOTH):
        yield f"On {counted(shared, 'case')}, both are {SAME_IN_BOTH}."
    if lawful := observed.findings.allowed.get(LAWFUL):
        yield f"On {counted(lawful, 'case')}, the answer is not the oracle's, and breaks no law."
    if not observed.restartable:
        yield "A service cannot be restarted: every case met the same one."
