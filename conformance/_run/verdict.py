"""The verdict and the result, as pure functions of what the stages returned."""

from collections.abc import Iterator
from dataclasses import dataclass

from lastcent.oracles._internal import FunctionOracle
from lastcent.reports import Result
from lastcent.reports._internal import OUTSIDE, Verdict, counted

from .._contracts.recorded import example_answer
from .._contracts.sections import SECTIONS
from .._contracts.spec import Spec
from .._search import overlap
from .._search.compare import SAME_IN_BOTH, nothing_to_lose
from .._search.judge import LAWFUL
from .._search.tally import Findings
from .._targets.target import Caveat
from .._triage.triage import Triaged
from .coverage import Coverage


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """Everything that was seen in the check of one contract."""

    findings: Findings
    triaged: Triaged
    coverage: Coverage
    seconds: float
    calls: int
    caveats: tuple[Caveat, ...]
    loaded: tuple[str, ...]
    damaged: tuple[str, ...]
    """A sentence for each saved case that could not be read."""
    replayed: bool
    restartable: bool
    interrupted: bool


def verdict_of(outcome: Outcome) -> tuple[Verdict, str]:
    """The verdict, and the reason for it where the failures do not say."""
    findings = outcome.findings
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
    if shortfall := _mostly_unanswered(outcome) or _uncovered(outcome):
        return "inconclusive", shortfall
    if findings.stalls.get("unexplained"):
        return "inconclusive", (
            "A call got no reply, and the kit could not tell a hang from a busy machine: making "
            "the same calls again took too long, or went wrong in another way. Run it again, with "
            "more --time or --shrink-time."
        )
    return "pass", ""


def _mostly_unanswered(outcome: Outcome) -> str:
    findings = outcome.findings
    outside = findings.left_out.get(f"recorded cases {OUTSIDE}", 0)
    counts = {
        "were outside the rules and limits. Widen the limits": outside,
        "were skipped by the target. Declare limits that leave those out": sum(
            findings.skipped.values()
        ),
        "raised an allowed error. Fix it, or declare limits that avoid it": findings.allowed_errors,
    }
    total, most = findings.cases + outside, max(counts, key=counts.__getitem__)
    if 2 * sum(counts.values()) <= total:
        return ""
    return f"Most cases got no answer: {counts[most]:,} of {total:,} {most}."


def _uncovered(outcome: Outcome) -> str:
    coverage = outcome.coverage
    if measured := outcome.findings.measured:
        return overlap.shortfall(measured, None if outcome.replayed else coverage.situations)
    missing = [f"{counted(len(coverage.unmet), 'situation')} met"] if coverage.unmet else []
    for noun, exposure in (("known fault", coverage.faults), ("rule value", coverage.rule_values)):
        if exposure and exposure.unexposed:
            missing.append(f"{counted(len(exposure.unexposed), noun)} exposed")
    if not missing and outcome.findings.cases:
        return ""
    advice = "Raise --cases or --time."
    if outcome.findings.skipped:
        advice += " A skipped case earns nothing, so declare limits that leave those out."
    return (
        "No failure, but the budget ended too soon. "
        f"A pass still needs {' and '.join(missing) or 'an answer'}. {advice}"
    )


def result_of(target: str, spec: Spec, outcome: Outcome) -> Result:
    findings = outcome.findings
    verdict, reason = verdict_of(outcome)
    allowed = {allowance.label: 0 for allowance in spec.allowed}
    allowed |= {error.label: 0 for error in spec.allowed_errors}
    allowed |= {name: count for name, count in findings.allowed.items() if name in allowed}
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
        unchecked_fields=[name for name in _answer_fields(spec) if name not in spec.fields],
        sources=dict(findings.sources),
        left_out=dict(findings.left_out),
        situations=dict(outcome.coverage.situations),
        out_of_reach=list(outcome.coverage.out_of_reach),
        known_faults=outcome.coverage.faults,
        rule_values=outcome.coverage.rule_values,
        hidden=list(outcome.coverage.hidden),
        skipped=dict(findings.skipped),
        laws_only=spec.laws_only,
        own_rule=isinstance(spec.oracle, FunctionOracle),
        calls=outcome.calls,
        loaded=list(outcome.loaded),
        wrong_in_both=_wrong_in_both(findings),
        caveats=[caveat.brief for caveat in outcome.caveats],
        allowed=allowed,
        warnings=list(_warnings(outcome, verdict, allowed)),
        notes=list(_notes(outcome)),
    )


def _answer_fields(spec: Spec) -> list[str]:
    """A plugin's answer may have a key that its author forgot to list in `fields`."""
    oracle = spec.contract.oracle.under({})
    return list(dict.fromkeys([*oracle.fields, *example_answer(oracle)[1]]))


def _wrong_in_both(findings: Findings) -> int:
    differing = (b.count for b in findings.buckets if b.first.comparison == "wrong-in-both")
    return sum(differing) + findings.allowed.get(SAME_IN_BOTH, 0)


def _warnings(outcome: Outcome, verdict: Verdict, allowed: dict[str, int]) -> Iterator[str]:
    yield from (*outcome.findings.warnings, *outcome.triaged.warnings, *outcome.damaged)
    yield from (caveat.text for caveat in outcome.caveats)
    if stalls := sum(outcome.findings.stalls.values()):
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
    if outcome.findings.measured:
        yield overlap.summary(outcome.findings.measured)
    yield from outcome.triaged.notes
    if shared := outcome.findings.allowed.get(SAME_IN_BOTH):
        yield f"On {counted(shared, 'case')}, both are {SAME_IN_BOTH}."
    if lawful := outcome.findings.allowed.get(LAWFUL):
        yield f"On {counted(lawful, 'case')}, the answer is not the oracle's, and breaks no law."
    if not outcome.restartable:
        yield "A service cannot be restarted: every case met the same one."
