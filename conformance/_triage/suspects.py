"""From symptoms to suspects: one for each cause, with a case that shows it, the gravest first."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from lastcent.reports._internal import encode

from .._contracts.spec import Spec
from .._search.judge import Mismatch
from .._search.tally import Bucket, Findings
from .diagnosis import Diagnosed, accepts, answer_in
from .weighing import Explanation, Explanations, explains, needed_for, oracle_with

_MOST_CANDIDATES = 300
# Nobody raises these on purpose, as they do to refuse an input.
_is_a_slip = re.compile(
    r"(.*\.)?(Key|Index|Type|Attribute|Name|UnboundLocal|ZeroDivision|Overflow|Recursion|Reference"
    r"|NullPointer|NullReference|ClassCast|Arithmetic|\w*OutOfBounds)(Error|Exception)"
).fullmatch


class Causes:
    """What the explanations make of a single reply."""

    def __init__(self, explanations: Explanations, spec: Spec) -> None:
        self.explanations, self._spec = explanations, spec
        self._oracle = oracle_with(explanations.best, spec) if explanations.best else None

    def of(self, seen: Mismatch) -> Explanation:
        """The deviations that this answer shows. A hint is taken whole, since it is not sure."""
        if not self._oracle or not seen.given or seen.comparison == "fix":
            return ()
        best, answer = self.explanations.best, answer_in(self._spec, seen.solved, seen)
        if not explains(self._oracle, self._spec, answer):
            return ()
        return needed_for(best, self._spec, answer) if self.explanations.fitting else best

    def rule_out(self, seen: Mismatch) -> bool:
        """Whether the case would have no meaning once the rules that fit are declared."""
        if not self._oracle or not self.explanations.fitting or not seen.given:
            return False
        return not accepts(self._oracle, seen.solved.case)


@dataclass(frozen=True)
class Suspect:
    """Mismatches that are taken for one failure."""

    bucket: Bucket
    causes: Causes

    @cached_property
    def cause(self) -> Explanation:
        return self.causes.of(self.bucket.smallest)

    def is_shown_by(self, seen: Mismatch) -> bool:
        """Whether shrinking may move on to this reply."""
        if seen.symptom != self.bucket.first.symptom:
            return False
        if not self.cause:
            return not self.causes.of(seen)
        if self.causes.rule_out(seen) and not self.causes.rule_out(self.bucket.smallest):
            return False
        # An answer that a named cause does not give is followed, since it disproves that cause.
        cause = self.causes.of(seen)
        return cause == self.cause or (not cause and bool(self.causes.explanations.fitting))

    def covers(self, seen: Mismatch) -> bool:
        """Whether this reply may be the same failure, in whichever field it shows."""
        if (
            self.bucket.first.kind != "wrong-answer"
            or seen.kind != "wrong-answer"
            or seen.tolerated
        ):
            return seen.symptom == self.bucket.first.symptom
        cause = self.causes.of(seen) if self.cause else ()
        return not cause or any(deviation in self.cause for deviation in cause)


def suspects_in(
    findings: Findings, diagnosed: Diagnosed, spec: Spec, replaying: bool
) -> list[Suspect]:
    """A replay reports on its own cases only, and not on those sent to name the cause."""
    causes = Causes(diagnosed.explanations, spec)
    asked = [] if replaying else [seen for _, seen in diagnosed.evidence if seen]
    by_cause: dict[object, Suspect] = {}
    for bucket in findings.buckets:
        suspect = Suspect(bucket, causes)
        if causes.explanations.best and bucket.first.given:
            suspect = _explained(suspect, asked)
        # One fault often spoils several fields, and so shows under several symptoms.
        key = bucket.first.comparison, _labels(suspect.cause) or bucket.first.symptom
        if kept := by_cause.get(key):
            suspect = replace(
                kept, bucket=replace(kept.bucket, count=kept.bucket.count + bucket.count)
            )
        by_cause[key] = suspect
    suspects = list(by_cause.values())
    if any(suspect.cause for suspect in suspects):
        # Declaring the rules ends these failures too.
        suspects = [s for s in suspects if s.cause or not causes.rule_out(s.bucket.smallest)]
    if causes.explanations.fitting:
        samples = [seen for bucket in findings.buckets for seen in bucket.samples]
        suspects = _one_for_each_deviation(suspects, [*samples, *asked], causes)
    return sorted(suspects, key=_gravity)


def _explained(suspect: Suspect, asked: list[Mismatch]) -> Suspect:
    """The suspect, moved to a case that the explanation gives if its own is not one."""
    bucket, causes = suspect.bucket, suspect.causes
    if suspect.cause and not causes.rule_out(bucket.smallest):
        return suspect
    alike = (seen for seen in (*bucket.samples, *asked) if seen.symptom == bucket.first.symptom)
    meaningful = (seen for seen in alike if not causes.rule_out(seen))
    seen = next((seen for seen in _smallest(meaningful) if causes.of(seen)), None)
    return _moved(suspect, seen, bucket.count) if seen else suspect


def _one_for_each_deviation(
    suspects: list[Suspect], wrong: list[Mismatch], causes: Causes
) -> list[Suspect]:
    """Several deviations may share a symptom. Each is shown alone, if some case does that."""
    best = causes.explanations.best
    model = next((s for s in suspects if s.cause and s.bucket.fails_the_run), None)
    if not model or len(best) < 2:
        return suspects
    comparison = model.bucket.first.comparison
    failing = (s for s in wrong if s.comparison == comparison and not s.tolerated)
    candidates = [
        (causes.of(seen), seen) for seen in _smallest(failing) if not causes.rule_out(seen)
    ]
    candidates.sort(key=lambda pair: len(pair[0]))
    others = [s for s in suspects if not s.cause or s.bucket.first.comparison != comparison]
    known = [suspect for suspect in suspects if all(suspect is not other for other in others)]
    for cause, seen in candidates:
        if cause and all(cause != suspect.cause for suspect in known):
            known.append(_moved(model, seen, count=0))
    chosen: list[Suspect] = []
    for suspect in sorted(known, key=lambda suspect: len(suspect.cause)):
        shown = {label for earlier in chosen for label in _labels(earlier.cause)}
        chosen += [] if shown.issuperset(_labels(suspect.cause)) else [suspect]
    # A fault is always a defect, while a rule may be the target's policy.
    return sorted(chosen, key=lambda s: not any(part.fault for part in s.cause)) + others


def _moved(suspect: Suspect, seen: Mismatch, count: int) -> Suspect:
    bucket = replace(suspect.bucket, first=seen, smallest=seen, found_by="the search", count=count)
    return Suspect(bucket, suspect.causes)


def _smallest(mismatches: Iterable[Mismatch]) -> list[Mismatch]:
    return sorted(mismatches, key=lambda seen: len(encode(seen.solved.case)))[:_MOST_CANDIDATES]


def _labels(explanation: Explanation) -> tuple[str, ...]:
    return tuple(deviation.label for deviation in explanation)


def _gravity(suspect: Suspect) -> tuple[bool, int]:
    """What must be a defect comes first, and an error that may be a refusal by design last."""
    first = suspect.bucket.first
    if first.kind == "error":
        rank = 0 if _is_a_slip(first.detail) else 2
    else:
        rank = 0 if first.kind == "crash" else 1
    return not suspect.bucket.fails_the_run, rank
