"""Groups mismatches into candidates: one for each cause, with a case that shows it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from lastcent.reports._internal import encode

from .._contracts.bound import BoundContract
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
    """Applies a diagnosis to single replies."""

    def __init__(self, explanations: Explanations, bound: BoundContract) -> None:
        self.explanations, self._bound = explanations, bound
        self._oracle = oracle_with(explanations.best, bound) if explanations.best else None

    def of(self, seen: Mismatch) -> Explanation:
        """Return the deviations that this answer shows. A hint is unsure, and so is taken whole."""
        if not self._oracle or not seen.given or seen.comparison == "fix":
            return ()
        best, answer = self.explanations.best, answer_in(self._bound, seen.solved, seen)
        if not explains(self._oracle, self._bound, answer):
            return ()
        return needed_for(best, self._bound, answer) if self.explanations.fitting else best

    def rule_out(self, seen: Mismatch) -> bool:
        """Return whether the case would have no meaning once the rules that fit are declared."""
        if not self._oracle or not self.explanations.fitting or not seen.given:
            return False
        return not accepts(self._oracle, seen.solved.case)


@dataclass(frozen=True)
class Candidate:
    """Mismatches that are taken for one failure."""

    bucket: Bucket
    causes: Causes
    belongs: Callable[[Mismatch], bool] = lambda seen: True
    """Where several failures share a symptom, whether a reply is this one's."""

    @cached_property
    def cause(self) -> Explanation:
        return self.causes.of(self.bucket.smallest)

    def is_like(self, seen: Mismatch) -> bool:
        return seen.symptom == self.bucket.first.symptom and self.belongs(seen)

    def is_shown_by(self, seen: Mismatch) -> bool:
        """Return whether shrinking may move on to this reply."""
        if not self.is_like(seen):
            return False
        if not self.cause:
            return not self.causes.of(seen)
        if self.causes.rule_out(seen) and not self.causes.rule_out(self.bucket.smallest):
            return False
        # An answer that a named cause does not give is followed, since it disproves that cause.
        cause = self.causes.of(seen)
        return cause == self.cause or (not cause and bool(self.causes.explanations.fitting))

    def covers(self, seen: Mismatch) -> bool:
        """Return whether this reply may be the same failure, in whichever field it shows."""
        if (
            self.bucket.first.kind != "wrong-answer"
            or seen.kind != "wrong-answer"
            or seen.tolerated
        ):
            return seen.symptom == self.bucket.first.symptom
        cause = self.causes.of(seen) if self.cause else ()
        return not cause or any(deviation in self.cause for deviation in cause)


def candidates_in(
    findings: Findings, diagnosed: Diagnosed, bound: BoundContract, replaying: bool
) -> list[Candidate]:
    """Return the candidates, gravest first. A replay's come from its own cases only."""
    causes = Causes(diagnosed.explanations, bound)
    asked = [] if replaying else [seen for _, seen in diagnosed.evidence if seen]
    by_cause: dict[object, Candidate] = {}
    for bucket in findings.buckets:
        candidate = Candidate(bucket, causes)
        if causes.explanations.best and bucket.first.given:
            candidate = _explained(candidate, asked)
        # One fault often spoils several fields, and so shows under several symptoms.
        key = bucket.first.comparison, _labels(candidate.cause) or bucket.first.symptom
        if kept := by_cause.get(key):
            candidate = replace(
                kept, bucket=replace(kept.bucket, count=kept.bucket.count + bucket.count)
            )
        by_cause[key] = candidate
    candidates = list(by_cause.values())
    if any(candidate.cause for candidate in candidates):
        # Declaring the rules ends these failures too.
        candidates = [s for s in candidates if s.cause or not causes.rule_out(s.bucket.smallest)]
    if causes.explanations.fitting:
        samples = [seen for bucket in findings.buckets for seen in bucket.samples]
        candidates = _one_for_each_deviation(candidates, [*samples, *asked], causes)
    return sorted(candidates, key=_gravity)


def _explained(candidate: Candidate, asked: list[Mismatch]) -> Candidate:
    """Return the candidate, moved to a case that the explanation gives if its own is not one."""
    bucket, causes = candidate.bucket, candidate.causes
    if candidate.cause and not causes.rule_out(bucket.smallest):
        return candidate
    alike = (seen for seen in (*bucket.samples, *asked) if seen.symptom == bucket.first.symptom)
    meaningful = (seen for seen in alike if not causes.rule_out(seen))
    seen = next((seen for seen in _smallest(meaningful) if causes.of(seen)), None)
    return _moved(candidate, seen, bucket.count) if seen else candidate


def _one_for_each_deviation(
    candidates: list[Candidate], wrong: list[Mismatch], causes: Causes
) -> list[Candidate]:
    """Return a candidate for each deviation that some case shows alone, whatever its symptom."""
    best = causes.explanations.best
    model = next((s for s in candidates if s.cause and s.bucket.fails_the_run), None)
    if not model or len(best) < 2:
        return candidates
    comparison = model.bucket.first.comparison
    failing = (s for s in wrong if s.comparison == comparison and not s.tolerated)
    explained = [
        (causes.of(seen), seen) for seen in _smallest(failing) if not causes.rule_out(seen)
    ]
    explained.sort(key=lambda pair: len(pair[0]))
    others = [s for s in candidates if not s.cause or s.bucket.first.comparison != comparison]
    known = [
        candidate for candidate in candidates if all(candidate is not other for other in others)
    ]
    for cause, seen in explained:
        if cause and all(cause != candidate.cause for candidate in known):
            known.append(_moved(model, seen, count=0))
    chosen: list[Candidate] = []
    for candidate in sorted(known, key=lambda candidate: len(candidate.cause)):
        shown = {label for earlier in chosen for label in _labels(earlier.cause)}
        chosen += [] if shown.issuperset(_labels(candidate.cause)) else [candidate]
    # A fault is always a defect, while a rule may be the target's policy.
    return sorted(chosen, key=lambda s: not any(part.fault for part in s.cause)) + others


def _moved(candidate: Candidate, seen: Mismatch, count: int) -> Candidate:
    bucket = replace(
        candidate.bucket, first=seen, smallest=seen, found_by="the search", count=count
    )
    return Candidate(bucket, candidate.causes)


def _smallest(mismatches: Iterable[Mismatch]) -> list[Mismatch]:
    return sorted(mismatches, key=lambda seen: len(encode(seen.solved.case)))[:_MOST_CANDIDATES]


def _labels(explanation: Explanation) -> tuple[str, ...]:
    return tuple(deviation.label for deviation in explanation)


def _gravity(candidate: Candidate) -> tuple[bool, int]:
    """Return a sort key: certain defects first, and errors that may be refusals last."""
    first = candidate.bucket.first
    if first.kind == "error":
        rank = 0 if _is_a_slip(first.detail) else 2
    else:
        rank = 0 if first.kind == "crash" else 1
    return not candidate.bucket.fails_the_run, rank
