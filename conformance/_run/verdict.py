"""The verdict and the result, as pure functions of what the stages returned."""

from collections.abc import Iterator
from dataclasses import dataclass

from lastcent.reports import Result
from lastcent.reports._internal import Verdict, counted

from .._contracts.spec import SECTIONS, Spec
from .._search.compare import SAME_IN_BOTH, nothing_to_lose
from .._search.tally import Findings
from .._triage.triage import Triaged
from .coverage import Coverage


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """Everything that was seen in the check of one contract."""

    findings: Findings
    triaged: Triaged
    coverage: Coverage
    seconds: float
    damaged: tuple[str, ...]
    """A sentence for each saved case that could not be read."""
    replayed: bool
    restartable: bool
    interrupted: bool


def verdict_of(outcome: Outcome) -> tuple[Verdict, str]:
    """The verdict, and the reason for it where the failures do not say."""
    findings, unmet = outcome.findings, outcome.coverage.unmet
    if findings.failed:
        return "fail", findings.error
    if findings.error:
        return "error", findings.error
    if outcome.interrupted:
        return "inconclusive", "The run was interrupted."
    if outcome.damaged:
        return "error", "Not every saved case could be read. Fix or remove those named below."
    if outcome.replayed and not findings.cases:
        return "error", "Every case was skipped. Widen the limits, or declare the files' rules."
    if lost := nothing_to_lose(findings):
        return "inconclusive", f"OLD was right on no case, so no regression could show. {lost}"
    if unmet or not findings.cases:
        return "inconclusive", (
            f"No failure, but the budget ended before {counted(len(unmet), 'situation')} had "
            "been met. Raise --cases or --time."
        )
    return "pass", ""


def result_of(target: str, spec: Spec, outcome: Outcome) -> Result:
    findings = outcome.findings
    verdict, reason = verdict_of(outcome)
    allowed = {deviation.label: 0 for deviation in spec.allowed}
    allowed |= {name: count for name, count in findings.allowed.items() if name != SAME_IN_BOTH}
    return Result(
        target=target,
        contract=spec.contract.name,
        verdict=verdict,
        reason=reason,
        cases=findings.cases,
        seconds=round(outcome.seconds, 3),
        rules=spec.values("rules"),
        limits=spec.values("limits"),
        failures=list(outcome.triaged.failures),
        declared=[key for section in SECTIONS for key in spec.declared(section)],
        unchecked_fields=[name for name in spec.oracle.fields if name not in spec.fields],
        sources=dict(findings.sources),
        left_out=dict(findings.left_out),
        situations=dict(outcome.coverage.situations),
        out_of_reach=list(outcome.coverage.out_of_reach),
        allowed=allowed,
        warnings=list(_warnings(outcome, verdict, allowed)),
        notes=list(_notes(outcome)),
    )


def _warnings(outcome: Outcome, verdict: Verdict, allowed: dict[str, int]) -> Iterator[str]:
    yield from (*outcome.findings.warnings, *outcome.triaged.warnings, *outcome.damaged)
    if stalls := outcome.findings.stalls:
        yield (
            f"{counted(stalls, 'call')} timed out or lost the connection, and then "
            "answered when tried alone. If the machine is busy, raise --timeout."
        )
    if verdict == "pass" and not outcome.replayed:
        yield from (
            f"The allowance {name} was not needed. Remove it, so that the fault cannot return."
            for name, count in allowed.items()
            if not count
        )


def _notes(outcome: Outcome) -> Iterator[str]:
    yield from outcome.triaged.notes
    if shared := outcome.findings.allowed.get(SAME_IN_BOTH):
        yield f"On {counted(shared, 'case')}, both are {SAME_IN_BOTH}."
    if not outcome.restartable:
        yield "A service cannot be restarted: every case met the same one."
