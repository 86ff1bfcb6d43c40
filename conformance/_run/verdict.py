"""The verdict and the result, as pure functions of what the stages returned."""

from collections.abc import Iterator
from dataclasses import dataclass

from lastcent.oracles._internal import ExactOracle, FunctionOracle
from lastcent.reports import Result
from lastcent.reports._internal import OUTSIDE, Coverage, Scope, Verdict, as_json, clipped, counted

from .._contracts.bound import BoundContract
from .._contracts.sections import SECTIONS
from .._search.compare import SAME_IN_BOTH, nothing_to_lose
from .._search.judge import LAWFUL
from .._search.reference import Reference
from .._search.tally import Findings, GoalsMet
from .._targets.doubts import unexplained_errors
from .._triage.triage import Triaged
from .._watch.coverage import under_cover
from .._watch.source import excerpts


@dataclass(frozen=True, kw_only=True)
class Observations:
    """Everything that was seen in the check of one contract."""

    findings: Findings
    triaged: Triaged
    goals: GoalsMet
    scope: Scope
    reference: Reference | None
    """Set where two versions were compared with no oracle."""
    coverage: Coverage | None
    cover: float | None
    """The percentage of statements that must have run."""
    seconds: float
    calls: int
    damaged: tuple[str, ...]
    """A sentence for each saved case that could not be read."""
    replayed: bool
    restartable: bool
    interrupted: bool


def verdict_of(observed: Observations, bound: BoundContract) -> tuple[Verdict, str]:
    """Return the verdict, and the reason for it where the failures do not say."""
    findings = observed.findings
    if findings.failed and observed.triaged.died_once and not observed.triaged.failures:
        return "inconclusive", (
            "The target's process died once, and the same calls then passed every time. Something "
            "outside it, such as a lack of memory, may have ended it. Run the check again."
        )
    if findings.failed:
        return "fail", findings.error
    if findings.error:
        return "error", findings.error
    if observed.interrupted:
        return "inconclusive", "The run was interrupted."
    if observed.damaged:
        return "error", "Not every saved case could be read. Fix or remove those named below."
    if observed.replayed and not findings.cases:
        return "error", "Every case was skipped. Widen the limits, or declare the files' rules."
    if observed.reference and (reason := _nothing_to_compare(observed, observed.reference)):
        return "inconclusive", reason
    if lost := nothing_to_lose(findings):
        return "inconclusive", f"OLD was right on no case, so no regression could show. {lost}"
    if (
        shortfall := _mostly_unanswered(observed)
        or unexplained_errors(findings.recovered, bound.allowed_errors)
        or _one_answer(observed, bound)
        or under_cover(observed.coverage, observed.cover)
        or _uncovered(observed)
    ):
        return "inconclusive", shortfall
    if findings.stalls.get("unexplained"):
        return "inconclusive", (
            "A call got no reply, and the kit could not tell a hang from a busy machine: making "
            "the same calls again took too long, or went wrong in another way. Run it again, with "
            "more --time or --shrink-time."
        )
    return "pass", ""


def _nothing_to_compare(observed: Observations, reference: Reference) -> str:
    """Return a reason if two versions with no oracle agree only by raising, or on one answer."""
    findings, raised = observed.findings, observed.scope.both_raised
    advice = "Narrow the inputs with --limit, or say what they are with @inputs."
    if 2 * raised > findings.cases:
        last = [seen.summary() for _, seen in findings.evidence if seen][-1:]
        share = f"{raised:,} of {findings.cases:,} cases"
        return f"OLD and NEW both raised on {share}, as with {''.join(last)}. {advice}"
    if len(reference.answers) == 1:
        return f"OLD and NEW gave one answer to every case, so no difference could show. {advice}"
    return ""


def _mostly_unanswered(observed: Observations) -> str:
    findings = observed.findings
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


def _one_answer(observed: Observations, bound: BoundContract) -> str:
    """Return a reason if an own rule's cases all have one answer, which any constant would give."""
    answers = [solved.answer for solved, _ in observed.findings.evidence]
    if observed.replayed or not isinstance(bound.oracle, FunctionOracle) or not answers[1:]:
        return ""
    if bound.oracle.basis != "oracle" or any(answer != answers[0] for answer in answers):
        return ""
    return (
        f"The right answer to each of the first {len(answers)} cases is "
        f"{clipped(as_json(answers[0]), 80)}, so code that always gives it would pass. Check the "
        "rule, its bounds and the limits. Money is in minor units."
    )


def _uncovered(observed: Observations) -> str:
    goals = observed.goals
    if goals.shortfall:
        return goals.shortfall
    missing = [f"{counted(len(goals.unmet), 'situation')} met"] if goals.unmet else []
    for noun, exposure in (("known fault", goals.faults), ("rule value", goals.rule_values)):
        if exposure and exposure.unexposed:
            missing.append(f"{counted(len(exposure.unexposed), noun)} exposed")
    if not missing and observed.findings.cases:
        return ""
    advice = "Raise --cases or --time."
    if observed.findings.skipped:
        advice += " A skipped case earns nothing, so declare limits that leave those out."
    return (
        "No failure, but the budget ended too soon. "
        f"A pass still needs {' and '.join(missing) or 'an answer'}. {advice}"
    )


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
        sources=dict(findings.sources),
        left_out=dict(findings.left_out),
        situations=dict(observed.goals.situations),
        out_of_reach=list(observed.goals.out_of_reach),
        known_faults=observed.goals.faults,
        rule_values=observed.goals.rule_values,
        hidden=[] if observed.reference else list(observed.goals.hidden),
        skipped=dict(findings.skipped),
        laws_only=bound.laws_only,
        own_rule=isinstance(bound.oracle, ExactOracle),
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
