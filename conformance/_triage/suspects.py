"""Reads what failing and passing cases run: to find suspect lines, and to tell faults apart."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from lastcent.reports._internal import Suspect
from lastcent.strategies._internal import Solved

from .._contracts.allowed_errors import allowance_for
from .._search.judge import Mismatch
from .._search.tally import Evidence
from .._watch.source import Line
from .bench import Bench
from .confirm import Confirmation
from .describe import first_error
from .diagnosis import Candidate, bucket_of

_NEIGHBOURS = 60
_SAMPLES = 120
_MOST_GROUPS = 4
_LEAST_PASSING = 10
_KINDS = {
    "statement": (0.25, "It runs"),
    "branch": (0.1, "A part of it runs"),
    "key": (0.05, "It looks up the same key"),
    "equal": (0.05, "It is exactly on an edge"),
    "below": (0.05, "It is on the low side of an edge"),
    "above": (0.05, "It is on the high side of an edge"),
}
"""For each kind of point, the largest share of passing cases that may reach it, and its words."""


class Spectrum:
    """What a failing case runs, beside others that fail so, their neighbours, and some passes."""

    def __init__(self, work: Confirmation, bench: Bench) -> None:
        self.candidate, self.shrunk = work.candidate, work.trail[-1]
        self._points = points = bench.watch.points
        bucket, last = self.candidate.bucket, self.shrunk.calls[-1]
        calls: list[Evidence] = []
        if bench.watch.is_on and not bucket.first.fatal and bucket.first.comparison != "fix":
            passed = [solved for solved, seen in bench.findings.evidence if not seen]
            calls += bench.traced(self.shrunk.calls)[-1:] + bench.neighbours(last, _NEIGHBOURS)
            calls += bench.traced(seen.solved for seen in bucket.samples)
            calls += bench.traced(passed[:: len(passed) // _SAMPLES + 1])
            calls += bench.neighbours(bucket.first.solved, _NEIGHBOURS)
        self.failing = [seen for _, seen in calls if seen and self.candidate.is_like(seen)]
        self.passing = [solved for solved, seen in calls if not seen]
        self._fails = Counter(point for seen in self.failing for point in bench.ran(seen.solved))
        self._passes = passes = Counter(point for it in self.passing for point in bench.ran(it))
        ran = bench.ran(last) & bench.watch.sides[-1].told if calls else set()
        self._ran = sorted(ran, key=lambda n: (passes[n], points[n].kind != "statement", points[n]))

    def rarity(self) -> dict[Line, int]:
        """Return the lines that the failing case ran, with how many passing cases went its way."""
        ran = (number for number in reversed(self._ran) if self._points[number].kind in _KINDS)
        return {self._points[number][:2]: self._passes[number] for number in ran}

    def suspects(self) -> Iterator[Suspect]:
        """Yield the line that raised, then those that nearly only failing cases reach."""
        files = "|".join(map(re.escape, sorted({point.file for point in self._points})))
        in_python = re.findall(rf'File "({files})", line ([0-9]+)', self.shrunk.seen.message)[-1:]
        in_node = re.findall(rf"({files}):([0-9]+):[0-9]", self.shrunk.seen.message)[:1]
        for file, line in (in_python or in_node) if files else ():
            yield Suspect(file=file, line=int(line), why="The error was raised here.")
        failing, passing = len(self.failing), len(self.passing)
        for number in self._ran if passing >= _LEAST_PASSING else ():
            point, fails, passes = self._points[number], self._fails[number], self._passes[number]
            most, words = _KINDS.get(point.kind, (-1, ""))
            if fails >= max(1, 0.9 * failing) and passes <= most * passing:
                why = (
                    f"{words} in {fails:,} of {failing:,} failing cases, "
                    f"and in {passes:,} of {passing:,} passing ones."
                )
                yield Suspect(file=point.file, line=point.line, why=why)


def told_apart(whole: Candidate, evidence: list[Evidence], bench: Bench) -> list[Candidate]:
    """Return the candidate, or one for each fault that its cases show, the costliest first.

    One fault may be reached by many paths, and be wrong by much or by little. So two groups of
    cases are two failures only if they differ both in what they run and in how they are wrong.
    """
    bucket, symptom, points = whole.bucket, whole.bucket.first.symptom, bench.watch.points
    if bucket.first.fatal or not bucket.fails_the_run or whole.causes.fitting:
        return [whole]

    def by_manner(calls: Iterable[Evidence]) -> list[list[Mismatch]]:
        return _by_manner([seen for _, seen in calls if seen and seen.symptom == symptom], bench)

    def features(solved: Solved) -> set[Hashable]:
        """Return the target's points that a case reached, and the oracle's situations it met."""
        ran = (it for it in bench.ran(solved) if points[it].kind not in ("key", "words"))
        return {*ran, *bench.bound.generator.met(solved.case, solved.working)}

    def belongs(own: frozenset[Hashable], seen: Mismatch) -> bool:
        return any(marks & features(solved) == own for solved, _ in bench.traced([seen.solved]))

    samples = [(seen.solved, seen) for seen in (*bucket.samples, bucket.smallest)]
    groups = by_manner([*samples, *(call for call in evidence if call[1])][:1000])
    if groups[1:] or bench.watch.is_on:
        cases = [seen.solved for group in groups for seen in group[: _SAMPLES // len(groups)]]
        groups = by_manner(bench.traced([*cases, *bench.watch.kept]))
    if not groups[1:]:
        return [whole]
    # One fault's errors run on from small to large, and the neighbours fill the gaps.
    for group in groups[:_MOST_GROUPS]:
        bench.neighbours(group[0].solved, _NEIGHBOURS // 2)
    bench.traced(solved for solved, seen in evidence[:_SAMPLES] if not seen)
    groups = by_manner(bench.calls.values())
    passing = [features(solved) for solved, seen in bench.calls.values() if not seen]
    marks = _marks([[features(seen.solved) for seen in group] for group in groups], passing)
    parts: dict[frozenset[Hashable], list[Mismatch]] = {}
    for seen in (seen for group in groups for seen in group):
        # A case that runs the code of two faults is left out.
        if len(own := marks & features(seen.solved)) < 2:
            parts.setdefault(own, []).append(seen)
    order = sorted(parts, key=lambda own: -max(_manner(seen, bench)[2] for seen in parts[own]))
    found = [Candidate(bucket_of(parts[it]), whole.causes, partial(belongs, it)) for it in order]
    return found if found[1:] else [whole]


def _marks(groups: list[list[set[Hashable]]], passing: list[set[Hashable]]) -> frozenset[Hashable]:
    """Return what parts the largest group from each other one, and nearly always means failure."""
    every = [ran for group in groups for ran in group]
    fails, passes = (Counter(it for ran in cases for it in ran) for cases in (every, passing))
    # A fault in a narrow branch is one fault, whatever it then leads to.
    if any(fails[it] == len(every) and 20 * passes[it] < len(passing) for it in fails):
        return frozenset()
    pairs = [(groups[0], other) for other in groups[1 : _MOST_GROUPS + 1]]
    marks: set[Hashable] = set()
    for group, other in (*pairs, *(pair[::-1] for pair in pairs)):
        shared = set.intersection(*group) if group[1:] else set()
        own = {it for it in shared if 5 * sum(it in ran for ran in other) < len(other)}
        damning = [it for it in own if fails[it] >= 4 * passes[it]]
        if damning and not own & marks:
            marks.add(max(damning, key=lambda it: (type(it) is int, fails[it] - passes[it], it)))
    return frozenset(marks)


def _by_manner(replies: list[Mismatch], bench: Bench) -> list[list[Mismatch]]:
    """Group wrong replies so that each is wrong much as another of its group is. Largest first."""
    manners = [_manner(seen, bench) for seen in replies]
    group_of = list(range(len(replies)))
    for measure, factor in ((1, 4), (2, Fraction(5, 4))):
        order = sorted((manner[0], manner[measure], at) for at, manner in enumerate(manners))
        for (way, size, low), (next_way, next_size, high) in pairwise(order):
            old, new = group_of[high], group_of[low]
            if way == next_way and next_size <= factor * size and old != new:
                group_of = [new if group == old else group for group in group_of]
    groups: dict[int, list[Mismatch]] = {}
    for group, seen in zip(group_of, replies, strict=True):
        groups.setdefault(group, []).append(seen)
    return sorted(groups.values(), key=len, reverse=True)


def _manner(seen: Mismatch, bench: Bench) -> tuple[Any, ...]:
    """Return how a reply is wrong, by how much, and that as a share of the right value."""
    if not (error := first_error(bench.bound, seen)):
        return allowance_for(seen.message) or "", 0, 0
    right, given = error
    way = "spelling" if given == right else "sign" if given == -right else "size"
    return way, abs(given - right), abs(given - right) / (abs(right) or 1)
