"""Gives the verdict, from what the stages saw."""

from collections.abc import Iterator

from lastcent.oracles._internal import FunctionOracle
from lastcent.reports._internal import OUTSIDE, Coverage, Verdict, as_json, clipped, counted

from .._search.tally import Findings, GoalsMet
from .._stages.stages import Stages
from .._triage.triage import Triaged
from .._watch.coverage import under_cover


def verdict_of(
    stages: Stages, findings: Findings, triaged: Triaged, goals: GoalsMet, coverage: Coverage | None
) -> tuple[Verdict, str]:
    """Return the verdict, and the reason for it where the failures do not say."""
    if findings.failed and triaged.died_once and not triaged.failures:
        return "inconclusive", (
            "The target's process died once, and the same calls then passed every time. Something "
            "outside it, such as a lack of memory, may have ended it. Run the check again."
        )
    if findings.failed or findings.error:
        return "fail" if findings.failed else "error", findings.error
    if stages.clock.stop_requested:
        return "inconclusive", "The run was interrupted."
    if findings.damaged:
        return "error", "Not every saved case could be read. Fix or remove those named below."
    if stages.is_replay and not findings.cases:
        return "error", "Every case was skipped. Widen the limits, or declare the files' rules."
    reason = next(filter(None, _doubts(stages, findings, goals, coverage)), "")
    return "inconclusive" if reason else "pass", reason


def _doubts(
    stages: Stages, findings: Findings, goals: GoalsMet, coverage: Coverage | None
) -> Iterator[str]:
    """Yield each reason why cases that did not fail earn no pass. Some may be empty."""
    oracle = stages.bound.oracle
    yield goals.doubt
    yield _mostly_unanswered(findings)
    for status, count in (+findings.unexplained).most_common(1):
        yield (
            f"The service answered {status} to {counted(count, 'input')} that it answered when "
            "sent again. That may be load, or a fault that depends on earlier requests. Ease the "
            f"load with --rate, or accept it with --allow 'HTTP {status}@{status}'."
        )
    answers = [solved.answer for solved, _ in findings.evidence]
    is_own = isinstance(oracle, FunctionOracle) and oracle.basis == "oracle"
    if is_own and not stages.is_replay and answers[1:] and all(a == answers[0] for a in answers):
        yield (
            f"The right answer to each of the first {len(answers)} cases is "
            f"{clipped(as_json(answers[0]), 80)}, so code that always gives it would pass. Check "
            "the rule, its bounds and the limits. Money is in minor units."
        )
    if oracle.basis == "laws" and findings.cases and not getattr(oracle, "has_asserted", True):
        yield (
            "No answer reached an `assert` of the law, so nothing was checked. Assert what the "
            "answer must be before any loop over it or test of it."
        )
    yield under_cover(coverage, stages.settings.cover)
    yield goals.shortfall or _uncovered(findings, goals)
    if findings.stalls["unexplained"]:
        yield (
            "A call got no reply, and the kit could not tell a hang from a busy machine: making "
            "the same calls again took too long, or went wrong in another way. Run it again, with "
            "more --time or --shrink-time."
        )


def _mostly_unanswered(findings: Findings) -> str:
    outside, skipped = findings.left_out[f"recorded cases {OUTSIDE}"], findings.skipped.total()
    counts = {
        "were outside the rules and limits. Widen the limits": outside,
        "were skipped by the target. Declare limits that leave those out": skipped,
        "raised an allowed error. Fix it, or declare limits that avoid it": findings.allowed_errors,
    }
    total, most = findings.cases + outside, max(counts, key=counts.__getitem__)
    reason = f"Most cases got no answer: {counts[most]:,} of {total:,} {most}."
    return reason if 2 * sum(counts.values()) > total else ""


def _uncovered(findings: Findings, goals: GoalsMet) -> str:
    unmet = sum(not count for count in goals.situations.values())
    missing = [f"{counted(unmet, 'situation')} met"] if unmet else []
    for noun, exposure in (("known fault", goals.faults), ("rule value", goals.rule_values)):
        if exposure and exposure.unexposed:
            missing.append(f"{counted(len(exposure.unexposed), noun)} exposed")
    if not missing and findings.cases:
        return ""
    advice = "Raise --cases or --time."
    if findings.skipped:
        advice += " A skipped case earns nothing, so declare limits that leave those out."
    return (
        "No failure, but the budget ended too soon. "
        f"A pass still needs {' and '.join(missing) or 'an answer'}. {advice}"
    )
