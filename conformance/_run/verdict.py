"""Gives the verdict, as a pure function of what the stages returned."""

from dataclasses import dataclass

from lastcent.oracles._internal import FunctionOracle
from lastcent.reports._internal import OUTSIDE, Coverage, Scope, Verdict, as_json, clipped, counted

from .._contracts.bound import BoundContract
from .._search.compare import nothing_to_lose
from .._search.reference import Reference
from .._search.tally import Findings, GoalsMet
from .._targets.doubts import unexplained_errors
from .._triage.triage import Triaged
from .._watch.coverage import under_cover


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
        or _nothing_asserted(observed, bound)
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


def _nothing_asserted(observed: Observations, bound: BoundContract) -> str:
    """Return a reason if no answer reached an assertion of a contract of laws."""
    oracle = bound.oracle
    if (
        oracle.basis != "laws"
        or not observed.findings.cases
        or getattr(oracle, "has_asserted", True)
    ):
        return ""
    return (
        "No answer reached an `assert` of the law, so nothing was checked. Assert what the answer "
        "must be before any loop over it or test of it."
    )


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
