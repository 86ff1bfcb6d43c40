"""Names the causes of a target's wrong answers, and groups its mismatches by those causes."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, takewhile

from lastcent.reports._internal import encode
from lastcent.strategies._internal import NothingToGenerate, Solved

from .._errors import CannotRun, Interrupted
from .._search.judge import Mismatch, Symptom
from .._search.tally import Bucket, Evidence
from .bench import Bench
from .weighing import LEAST_CASES, Causes, Explanation, Scales, Variant, answer_in, suggested

_MORE_CASES = 2000
_MORE_SECONDS = 2.0
_WEIGHING_SECONDS = 1.0
_MOST_CANDIDATES = 300
# Nobody raises these on purpose, as they do to refuse an input.
_is_a_slip = re.compile(
    r"(.*\.)?(Key|Index|Type|Attribute|Name|UnboundLocal|ZeroDivision|Overflow|Recursion|Reference"
    r"|NullPointer|NullReference|ClassCast|Arithmetic|\w*OutOfBounds)(Error|Exception)"
).fullmatch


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
        causes, cause = self.causes, self.causes.of(seen)
        is_ruled_out = causes.rule_out(seen) and not causes.rule_out(self.bucket.smallest)
        # An answer that a named cause does not give is followed, since it disproves that cause.
        has_the_cause = cause == self.cause or (not cause and bool(causes.fitting))
        return self.is_like(seen) and has_the_cause and not (self.cause and is_ruled_out)

    def covers(self, seen: Mismatch) -> bool:
        """Return whether this reply may be the same failure, in whichever field it shows."""
        if {self.bucket.first.kind, seen.kind} != {"wrong-answer"} or seen.tolerated:
            return seen.symptom == self.bucket.first.symptom
        cause = self.causes.of(seen) if self.cause else ()
        return not cause or any(deviation in self.cause for deviation in cause)


def diagnose(bench: Bench, deadline: float) -> Causes:
    """Return what explains the answers. Steering's rare cases are asked first."""
    bound, clock, buckets = bench.bound, bench.clock, bench.findings.buckets
    found = Causes(bound)
    has_answers = any(it.first.given and it.first.comparison != "fix" for it in buckets)
    if not has_answers or bound.oracle.basis == "inputs":
        return found
    samples = {id(seen): (seen.solved, seen) for bucket in buckets for seen in bucket.samples}
    others = [pair for pair in bench.findings.evidence if id(pair[1]) not in samples]
    evidence = bench.evidence = list(filter(_is_answered, [*samples.values(), *others]))
    fresh = chain(bench.watch.kept, bench.sweep(bound.generator, bench.settings.seed + 1, 10**4))

    def ask(cases: Iterable[Solved], wanted: int, until: float = deadline) -> list[Evidence]:
        replies = bench.outcomes(islice(cases, _MORE_CASES), until)
        return list(islice(filter(_is_answered, replies), max(wanted, 0)))

    def weighed(pairs: list[Evidence]) -> Causes:
        answers = [answer_in(bound, pair) for pair in pairs]
        return Scales(bound, answers, clock, deadline + _WEIGHING_SECONDS).weigh()

    def telling(rivals: list[Variant], until: float) -> Iterator[Solved]:
        """Yield cases on which the rivals disagree."""
        for solved in takewhile(lambda _: clock.now() <= until, islice(fresh, 5000)):
            first, *others = (rival.answer(solved.case) for rival in rivals)
            if any(other != first for other in others):
                yield solved

    with suppress(CannotRun, Interrupted, NothingToGenerate):
        evidence += ask(fresh, LEAST_CASES - len(evidence))
        soon = clock.now() + min(_MORE_SECONDS, (deadline - clock.now()) / 2)
        evidence += ask(fresh, _MORE_CASES, soon)
        found = weighed(evidence)
        if len(rivals := [Variant(fit, bound) for fit in found.fitting]) > 1:
            soon = min(deadline, clock.now() + _MORE_SECONDS)
            evidence += (more := ask(telling(rivals, soon), wanted=20))
            found = weighed(evidence) if more else found
        # Under a likely rule most cases may have no meaning, so it is tested on cases of its own.
        answers = [answer_in(bound, pair) for pair in evidence[:LEAST_CASES]]
        for rule in found.best if found.fitting else suggested(bound, answers, share=0.1):
            other = Variant((rule,), bound)
            if rule.key and 2 * sum(other.accepts(it.case) for it in answers) < len(answers):
                generator = type(bound.generator)(other.oracle, bound.generator.limits)
                made = bench.sweep(generator, bench.settings.seed, _MORE_CASES)
                admitted = filter(None, (bound.generator.admit(solved.case) for solved in made))
                evidence += ask(admitted, 2 * LEAST_CASES)
                kept = [pair for pair in evidence if other.accepts(pair[0].case)]
                if (narrowed := weighed(kept)).fitting and rule in narrowed.best:
                    bench.evidence = kept
                    return narrowed
    return found


def _is_answered(call: Evidence) -> bool:
    """Return whether a case got an answer. A crash says nothing of the arithmetic."""
    return not call[1] or bool(call[1].given) or call[1].comparison == "fix"


def candidates_in(buckets: list[Bucket], causes: Causes, asked: list[Evidence]) -> list[Candidate]:
    """Return a candidate for each deviation, and for each symptom that none explains."""
    own = {id(bucket.smallest): bucket for bucket in buckets}
    known = [seen for it in buckets for seen in it.samples] + [seen for _, seen in asked if seen]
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
