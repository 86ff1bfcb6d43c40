"""The lines of the target that a failure points at: those that only its failing cases run."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from lastcent.reports import Failure
from lastcent.reports._internal import Suspect, encode

from .._io.files import shown
from .._search.tally import Findings
from .._watch.source import excerpts
from .candidates import Candidate
from .locate import Locator
from .shrinking import Shrink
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
    "equal": (0.05, "It compares two equal values"),
    "below": (0.05, "Its comparison has the lower value on the left"),
    "above": (0.05, "Its comparison has the higher value on the left"),
}
"""For each kind of point, the largest share of passing cases that may reach it, and its words."""


def with_suspects(
    failure: Failure,
    shrunk: Shrink,
    candidate: Candidate,
    findings: Findings,
    tracer: Tracer,
    locator: Locator | None,
) -> Failure:
    """Return the failure with its suspects, and the source around them."""
    if not tracer.watch.is_on or failure.change == "fix":
        return failure
    calls = [] if shrunk.seen.fatal else _calls_around(shrunk, candidate, findings, tracer)
    failing = [call for call in calls if call.seen and candidate.is_like(call.seen)]
    passing = [call for call in calls if not call.seen]
    shown_case = tracer.calls.get(encode(shrunk.calls[-1].case))
    ran = shown_case.ran if shown_case else frozenset()
    passes = Counter(point for call in passing for point in call.ran)
    found = [
        *_raised_at(failure, tracer),
        *_standing_out(ran, failing, passes, len(passing), tracer),
    ]
    notes = failure.notes
    if locator:
        rarity = {
            tracer.watch.points.all[n][:2]: passes[n] for n in sorted(ran, key=lambda n: -passes[n])
        }
        mends, note = locator.mends(shrunk.calls, failing, passing, rarity, candidate)
        found, notes = [*mends, *found], [*notes, *filter(None, [note])]
    by_line: dict[tuple[str, int], Suspect] = {}
    for suspect in found:
        by_line.setdefault((suspect.file, suspect.line), suspect)
    best = list(by_line.values())[:_MOST_SUSPECTS]
    suspects = [structs.replace(suspect, file=shown(Path(suspect.file))) for suspect in best]
    lines = {
        it.file: [other.line for other in suspects if other.file == it.file] for it in suspects
    }
    return structs.replace(failure, suspects=suspects, source=excerpts(lines), notes=notes)


def _calls_around(
    shrunk: Shrink, candidate: Candidate, findings: Findings, tracer: Tracer
) -> list[Call]:
    """Trace the failing case, others that fail so, their neighbours, and some that passed."""
    samples = [seen.solved for seen in candidate.bucket.samples]
    passed = [solved for solved, seen in findings.evidence if not seen]
    return [
        *tracer.send(shrunk.calls)[-1:],
        *tracer.neighbours(shrunk.calls[-1], _NEIGHBOURS),
        *tracer.send([*samples, *passed[:: len(passed) // _OTHER_CASES + 1]]),
        *tracer.neighbours(candidate.bucket.first.solved, _NEIGHBOURS),
    ]


def _raised_at(failure: Failure, tracer: Tracer) -> Iterator[Suspect]:
    """Yield the innermost watched line of an error's traceback."""
    files = "|".join(map(re.escape, sorted(tracer.watch.points.files)))
    in_python = re.findall(rf'File "({files})", line ([0-9]+)', failure.message)
    in_node = re.findall(rf"({files}):([0-9]+):[0-9]", failure.message)
    for file, line in in_python[-1:] or in_node[:1]:
        yield Suspect(file=file, line=int(line), why="The error was raised here.")


def _standing_out(
    ran: frozenset[int], failing: list[Call], passes: Counter[int], passing: int, tracer: Tracer
) -> Iterator[Suspect]:
    """Yield the points that nearly all failing cases reach and few others do, the rarest first."""
    points, side = tracer.watch.points.all, tracer.watch.sides[-1]
    fails = Counter(point for call in failing for point in call.ran)
    for number in sorted(ran, key=lambda n: (passes[n], points[n].kind != "statement", points[n])):
        point = points[number]
        most, words = _KINDS[point.kind]
        is_common = fails[number] >= max(1, _LEAST_FAILING_SHARE * len(failing))
        if (
            is_common
            and number in side.told
            and passing >= _LEAST_PASSING
            and passes[number] <= most * passing
        ):
            why = (
                f"{words} in {fails[number]:,} of {len(failing):,} failing cases, "
                f"and in {passes[number]:,} of {passing:,} passing ones."
            )
            yield Suspect(file=point.file, line=point.line, why=why)
