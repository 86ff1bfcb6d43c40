"""Tells apart the failures that share a symptom, by how they are wrong and by what they ran.

Either sign alone would split one fault: it may be reached by many paths, and be wrong by much or
by little. So two groups are two failures only if they differ in both ways.
"""

from collections.abc import Hashable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from lastcent.reports._internal import encode

from .._contracts.allowed_errors import allowance_for
from .._search.judge import Mismatch
from .._search.tally import Evidence
from .candidates import Candidate
from .differences import first_error
from .traced import Call, Tracer

_MOST_SAMPLES = 120
_NEIGHBOURS = 30
_MOST_GROUPS = 4
_LEAST_CASES = 2
_LEAST_FAILING = 0.8
"""The share that must fail, of the cases that run a group's own code."""

_Manner = tuple[str, Fraction, Fraction]
"""A way to be wrong, and for a number the size of the error and its share of the right value."""


def told_apart(candidate: Candidate, evidence: list[Evidence], tracer: Tracer) -> list[Candidate]:
    """Return the candidate, or one for each fault that its cases show, the costliest first."""
    bucket = candidate.bucket
    if bucket.first.fatal or not bucket.fails_the_run or candidate.causes.explanations.fitting:
        return [candidate]
    known = [*bucket.samples, bucket.smallest, *(seen for _, seen in evidence if seen)]
    alike = [seen for seen in known if seen.symptom == bucket.first.symptom]
    groups = _by_manner([Call(seen.solved, seen, frozenset()) for seen in alike[:1000]], tracer)
    if not groups[1:] and not tracer.watch.is_on:
        return [candidate]
    samples = [call.solved for group in groups for call in group[: _MOST_SAMPLES // len(groups)]]
    tracer.send([*samples, *tracer.watch.kept])

    def grouped() -> list[list[Call]]:
        calls = tracer.calls.values()
        failing = [it for it in calls if it.seen and it.seen.symptom == bucket.first.symptom]
        return _by_manner(failing, tracer)

    if len(groups := grouped()) < 2:
        return [candidate]
    # One fault's errors run on from small to large, and the neighbours fill the gaps.
    for group in groups[:_MOST_GROUPS]:
        tracer.neighbours(group[0].solved, _NEIGHBOURS)
    tracer.send(solved for solved, seen in evidence[:_MOST_SAMPLES] if not seen)
    groups = grouped()
    features = {id(call): _features(call, tracer) for call in tracer.calls.values()}
    passing = [features[id(call)] for call in tracer.calls.values() if not call.seen]
    sets = [[features[id(call)] for call in group] for group in groups]
    shared = set.intersection(*(ran for group in sets for ran in group))
    # A fault in a narrow branch is one fault, whatever it then leads to.
    if any(20 * sum(point in ran for ran in passing) < len(passing) for point in shared):
        return [candidate]
    marks = [_mark(group, sets, passing) for group in sets]
    rest = [call for group, mark in zip(groups, marks, strict=True) if not mark for call in group]
    parts = [(group, mark) for group, mark in zip(groups, marks, strict=True) if mark]
    parts = [*parts[:_MOST_GROUPS], *([(rest, set())] if rest else [])]
    if len(parts) < 2:
        return [candidate]
    parts.sort(key=lambda part: -max(_manner(call, tracer)[2] for call in part[0]))
    every = [mark for _, mark in parts if mark]
    return [_candidate(candidate, group, mark, every, tracer) for group, mark in parts]


def _candidate(
    whole: Candidate,
    group: list[Call],
    mark: set[Hashable],
    every: list[set[Hashable]],
    tracer: Tracer,
) -> Candidate:
    seen = sorted(
        (call.seen for call in group if call.seen), key=lambda it: len(encode(it.solved.case))
    )
    bucket = replace(
        whole.bucket, first=seen[0], smallest=seen[0], samples=tuple(seen), count=len(seen)
    )
    return Candidate(
        replace(bucket, found_by="the search"), whole.causes, partial(_belongs, mark, every, tracer)
    )


def _belongs(
    mark: set[Hashable], every: list[set[Hashable]], tracer: Tracer, seen: Mismatch
) -> bool:
    """Return whether a case runs this group's own code, and no other group's."""
    ran = next((_features(call, tracer) for call in tracer.send([seen.solved])), set())
    return mark <= ran and not any(other <= ran for other in every if other != mark)


def _mark(
    group: list[set[Hashable]], groups: list[list[set[Hashable]]], passing: list[set[Hashable]]
) -> set[Hashable]:
    """Return something that all of a group runs, that no other does, and few passing cases do."""
    others = (ran for other in groups if other is not group for ran in other)
    own = set.intersection(*group).difference(*others)
    passes = {point: sum(point in ran for ran in passing) for point in own}
    fitting = [it for it in own if len(group) >= _LEAST_FAILING * (len(group) + passes[it])]
    best = sorted(fitting, key=lambda it: (type(it) is str, passes[it], str(it)))
    return set(best[: len(group) >= _LEAST_CASES])


def _features(call: Call, tracer: Tracer) -> set[Hashable]:
    """Return the target's points that a case reached, and the oracle's situations that it met."""
    points, (case, _, working) = tracer.watch.points.all, call.solved
    reached = (point for point in call.ran if points[point].kind != "key")
    return {*reached, *tracer.bound.generator.met(case, working)}


def _by_manner(calls: list[Call], tracer: Tracer) -> list[list[Call]]:
    """Group calls so that each is wrong much as another of its group is."""
    manners = [_manner(call, tracer) for call in calls]
    group_of = list(range(len(calls)))
    for measure, factor in ((1, 4), (2, Fraction(5, 4))):
        order = sorted(range(len(calls)), key=lambda at: (manners[at][0], manners[at][measure]))
        for low, high in zip(order, order[1:], strict=False):
            is_near = manners[high][measure] <= factor * manners[low][measure]  # type: ignore[operator]
            if manners[low][0] == manners[high][0] and is_near and group_of[low] != group_of[high]:
                old, new = group_of[high], group_of[low]
                group_of = [new if group == old else group for group in group_of]
    groups: dict[int, list[Call]] = {}
    for group, call in zip(group_of, calls, strict=True):
        groups.setdefault(group, []).append(call)
    return sorted(groups.values(), key=len, reverse=True)


def _manner(call: Call, tracer: Tracer) -> _Manner:
    assert call.seen
    if not (error := first_error(tracer.bound, call.seen)):
        return allowance_for(call.seen.message) or "", Fraction(0), Fraction(0)
    right, given = error
    way = "spelling" if given == right else "sign" if given == -right else "size"
    return way, abs(given - right), abs(given - right) / (abs(right) or 1)
