"""Names the causes of a target's wrong answers, and groups its mismatches by those causes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

from lastcent.oracles import InvalidInput, Oracle
from lastcent.oracles._internal import Case
from lastcent.reports._internal import encode
from lastcent.strategies._internal import NothingToGenerate, Solved

from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._errors import CannotRun, Interrupted
from .._search.judge import Mismatch, Symptom
from .._search.tally import Bucket, Evidence
from .bench import Bench
from .weighing import LEAST_CASES, Answer, Explanation, Explanations, Variant, suggested, weigh

_MORE_CASES = 2000
_MORE_SECONDS = 2.0
_TELLING_CASES = 20
_WEIGHING_SECONDS = 1.0
_MOST_CANDIDATES = 300
# Nobody raises these on purpose, as they do to refuse an input.
_is_a_slip = re.compile(
    r"(.*\.)?(Key|Index|Type|Attribute|Name|UnboundLocal|ZeroDivision|Overflow|Recursion|Reference"
    r"|NullPointer|NullReference|ClassCast|Arithmetic|\w*OutOfBounds)(Error|Exception)"
).fullmatch


class Causes:
    """What explains a target's answers, with the replies that this rests on."""

    def __init__(
        self, bound: BoundContract, explanations: Explanations, evidence: Sequence[Evidence] = ()
    ) -> None:
        self.explanations, self.evidence = explanations, evidence
        self.mismatches = [seen for _, seen in evidence if seen]
        self._bound, self._best = bound, Variant(explanations.best, bound)

    def of(self, seen: Mismatch) -> Explanation:
        """Return the deviations that this answer shows. A hint is unsure, and so is taken whole."""
        if not self.explanations.best or not seen.given or seen.comparison == "fix":
            return ()
        if not self._best.gives(answer := answer_in(self._bound, seen.solved, seen)):
            return ()
        return self._best.needed_for(answer) if self.explanations.fitting else self._best.deviations

    def rule_out(self, seen: Mismatch) -> bool:
        """Return whether the case would have no meaning once the rules that fit are declared."""
        oracle = self._best.oracle if self.explanations.fitting and seen.given else None
        return oracle is not None and not _accepts(oracle, seen.solved.case)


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
        if {self.bucket.first.kind, seen.kind} != {"wrong-answer"} or seen.tolerated:
            return seen.symptom == self.bucket.first.symptom
        cause = self.causes.of(seen) if self.cause else ()
        return not cause or any(deviation in self.cause for deviation in cause)


def diagnose(bench: Bench, deadline: float) -> Causes:
    """Return what explains the answers. Steering's rare cases are asked first."""
    bound, clock, buckets = bench.bound, bench.clock, bench.findings.buckets
    found = Causes(bound, Explanations())
    has_answers = any(it.first.given and it.first.comparison != "fix" for it in buckets)
    if not has_answers or bound.oracle.basis == "inputs":
        return found
    samples = {id(seen): (seen.solved, seen) for bucket in buckets for seen in bucket.samples}
    others = [pair for pair in bench.findings.evidence if id(pair[1]) not in samples]
    evidence = list(filter(_is_answered, [*samples.values(), *others]))
    fresh = chain(bench.watch.kept, bench.sweep(bound.generator, bench.settings.seed + 1, 10**4))

    def ask(cases: Iterable[Solved], wanted: int, until: float = deadline) -> list[Evidence]:
        replies = bench.outcomes(islice(cases, _MORE_CASES), until)
        return list(islice(filter(_is_answered, replies), max(wanted, 0)))

    def weighed(pairs: list[Evidence]) -> Causes:
        answers = [answer_in(bound, *pair) for pair in pairs]
        return Causes(bound, weigh(bound, answers, clock, deadline + _WEIGHING_SECONDS), pairs)

    with suppress(CannotRun, Interrupted, NothingToGenerate):
        evidence += ask(fresh, LEAST_CASES - len(evidence))
        soon = clock.now() + min(_MORE_SECONDS, (deadline - clock.now()) / 2)
        evidence += ask(fresh, _MORE_CASES, soon)
        found = weighed(evidence)
        if len(rivals := found.explanations.fitting) > 1:
            telling = _telling(rivals, bench, fresh, min(deadline, clock.now() + _MORE_SECONDS))
            if more := ask(telling, _TELLING_CASES):
                found = weighed(evidence + more)
        # Under a likely rule most cases may have no meaning, so it is tested on cases of its own.
        answers = [answer_in(bound, *pair) for pair in evidence[:LEAST_CASES]]
        exact = found.explanations.fitting
        for rule in exact[0] if exact else suggested(bound, answers, least_share=0.1):
            other = Variant((rule,), bound).oracle if rule.key else None
            if other and 2 * sum(_accepts(other, it.case) for it in answers) < len(answers):
                generator = type(bound.generator)(other, bound.generator.limits)
                made = bench.sweep(generator, bench.settings.seed, _MORE_CASES)
                admitted = filter(None, (bound.generator.admit(solved.case) for solved in made))
                kept = [pair for pair in evidence if _accepts(other, pair[0].case)]
                narrowed = weighed(kept + ask(admitted, 2 * LEAST_CASES))
                if narrowed.explanations.fitting and rule in narrowed.explanations.best:
                    return narrowed
    return found


def answer_in(bound: BoundContract, solved: Solved, seen: Mismatch | None) -> Answer:
    if seen and seen.given and seen.comparison != "fix":
        return Answer(solved.case, seen.given, wrong=True)
    return Answer(solved.case, named(bound.oracle, solved.answer), wrong=False)


def _accepts(oracle: Oracle[Any], case: Case) -> bool:
    """Return whether the case has a meaning under that oracle's rules."""
    with suppress(InvalidInput):
        oracle.validate(case)
        return True
    return False


def _is_answered(call: Evidence) -> bool:
    """Return whether a case got an answer. A crash says nothing of the arithmetic."""
    return not call[1] or bool(call[1].given) or call[1].comparison == "fix"


def _telling(
    rivals: Iterable[Explanation], bench: Bench, cases: Iterator[Solved], until: float
) -> Iterator[Solved]:
    """Yield cases on which the rivals disagree."""
    first, *others = (Variant(rival, bench.bound) for rival in rivals)
    for solved in islice(cases, 5000):
        if bench.clock.now() > until:
            return
        answer = first.answer(solved.case)
        if any(other.answer(solved.case) != answer for other in others):
            yield solved


def candidates_in(buckets: list[Bucket], causes: Causes, asked: list[Mismatch]) -> list[Candidate]:
    """Return a candidate for each deviation, and for each symptom that none explains."""
    own = {id(bucket.smallest): bucket for bucket in buckets}
    known = [*(seen for bucket in buckets for seen in bucket.samples), *asked]
    known = sorted((seen for seen in known if not seen.tolerated), key=_size)[:_MOST_CANDIDATES]
    known[:0] = (bucket.smallest for bucket in buckets)
    explained = [(cause, seen) for seen in known if (cause := causes.of(seen))]
    # One fault often spoils several fields, and so shows under several symptoms.
    cause_of: dict[Symptom, Explanation] = {seen.symptom: cause for cause, seen in explained[::-1]}
    found, shown = [], set[object]()
    for cause, seen in sorted(explained, key=lambda it: (causes.rule_out(it[1]), len(it[0]))):
        alike = [bucket for bucket in buckets if bucket.first.comparison == seen.comparison]
        labels = {(seen.comparison, deviation.label) for deviation in cause}
        if alike and not labels <= shown:
            shown |= labels
            count = sum(it.count for it in alike if cause_of.get(it.first.symptom) == cause)
            bucket = own.get(id(seen)) or bucket_of([seen])
            found.append(Candidate(replace(bucket, count=count), causes))
    # A fault is always a defect, while a rule may be the target's policy.
    found.sort(key=lambda candidate: not any(part.fault for part in candidate.cause))
    for bucket in (bucket for bucket in buckets if bucket.first.symptom not in cause_of):
        # Declaring the rules that fit would end a failure whose case they rule out.
        if not (shown and causes.rule_out(bucket.smallest)):
            found.append(Candidate(bucket, causes))
    return sorted(found, key=_gravity)


def bucket_of(samples: list[Mismatch]) -> Bucket:
    seen = min(samples, key=_size)
    return Bucket(seen, "the search", seen, _size(seen), len(samples), tuple(samples))


def _size(seen: Mismatch) -> int:
    return len(encode(seen.solved.case))


def _gravity(candidate: Candidate) -> tuple[bool, int]:
    """Return a sort key: certain defects first, and errors that may be refusals last."""
    first = candidate.bucket.first
    ranks = {"crash": 0, "error": 0 if _is_a_slip(first.detail) else 2}
    return not candidate.bucket.fails_the_run, ranks.get(first.kind, 1)
