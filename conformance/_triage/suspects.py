"""Finds the lines of the target that a failure points at: those that only its failing cases run."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import structs

from lastcent.reports import Failure
from lastcent.reports._internal import Suspect

from .._io.files import shown
from .._search.tally import Findings
from .._watch.source import excerpts
from .confirm import Confirmation
from .traced import Call, Tracer

_MOST_SUSPECTS = 3
_NEIGHBOURS = 60
_OTHER_CASES = 100
_LEAST_PASSING = 10
_LEAST_FAILING_SHARE = 0.9
_KINDS = {
    "statement": (0.25, "It runs"),
    "excused": (0.25, "It runs"),
    "branch": (0.1, "A part of it runs"),
    "key": (0.05, "It looks up the same key"),
    "equal": (0.05, "It is exactly on an edge"),
    "below": (0.05, "It is on the low side of an edge"),
    "above": (0.05, "It is on the high side of an edge"),
}
"""For each kind of point, the largest share of passing cases that may reach it, and its words."""


class Spectrum:
    """What a failing case runs, beside others that fail so, their neighbours, and some passes."""

    def __init__(self, work: Confirmation, findings: Findings, tracer: Tracer) -> None:
        self.candidate, self.shrunk, self._watch = work.candidate, work.trail[-1], tracer.watch
        bucket, last = work.candidate.bucket, self.shrunk.calls[-1]
        calls: list[Call] = []
        if tracer.watch.is_on and not bucket.first.fatal and bucket.first.comparison != "fix":
            samples = [seen.solved for seen in bucket.samples]
            passed = [solved for solved, seen in findings.evidence if not seen]
            calls += tracer.send(self.shrunk.calls)[-1:]
            calls += tracer.neighbours(last, _NEIGHBOURS)
            calls += tracer.send([*samples, *passed[:: len(passed) // _OTHER_CASES + 1]])
            calls += tracer.neighbours(bucket.first.solved, _NEIGHBOURS)
        self.failing = [call for call in calls if call.seen and work.candidate.is_like(call.seen)]
        self.passing = [call for call in calls if not call.seen]
        self._passes = Counter(point for call in self.passing for point in call.ran)
        ran = next((call.ran for call in calls if call.solved.case == last.case), frozenset())
        points = tracer.watch.points.all
        self._ran = sorted(
            (number for number in ran if number in tracer.watch.sides[-1].told),
            key=lambda n: (self._passes[n], points[n].kind != "statement", points[n]),
        )

    def rarity(self) -> dict[tuple[str, int], int]:
        """Return the lines that the failing case ran, with how many passing cases went its way."""
        return {self._watch.points.all[n][:2]: self._passes[n] for n in reversed(self._ran)}

    def suspects(self) -> Iterator[Suspect]:
        """Yield the line that raised, then those that nearly only failing cases reach."""
        files, message = self._watch.points.files, self.shrunk.seen.message
        names = "|".join(map(re.escape, sorted(files)))
        in_python = re.findall(rf'File "({names})", line ([0-9]+)', message)[-1:]
        in_node = re.findall(rf"({names}):([0-9]+):[0-9]", message)[:1]
        for file, line in (in_python or in_node) if files else ():
            yield Suspect(file=file, line=int(line), why="The error was raised here.")
        fails = Counter(point for call in self.failing for point in call.ran)
        failing, passing = len(self.failing), len(self.passing)
        for number in self._ran if passing >= _LEAST_PASSING else ():
            point, passes = self._watch.points.all[number], self._passes[number]
            most, words = _KINDS[point.kind]
            if fails[number] >= max(1, _LEAST_FAILING_SHARE * failing) and passes <= most * passing:
                why = (
                    f"{words} in {fails[number]:,} of {failing:,} failing cases, "
                    f"and in {passes:,} of {passing:,} passing ones."
                )
                yield Suspect(file=point.file, line=point.line, why=why)


def with_suspects(failure: Failure, found: Iterable[Suspect]) -> Failure:
    """Return the failure with the first few of these lines, and the source around them."""
    by_line: dict[tuple[str, int], Suspect] = {}
    for suspect in found:
        file = shown(Path(suspect.file))
        by_line.setdefault((file, suspect.line), structs.replace(suspect, file=file))
    best = list(by_line)[:_MOST_SUSPECTS]
    lines = {file: [line for other, line in best if other == file] for file, _ in best}
    return structs.replace(failure, suspects=[by_line[it] for it in best], source=excerpts(lines))
