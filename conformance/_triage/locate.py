"""`--locate`: tries small edits of the target in memory, to find the lines that can mend it."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from lastcent.reports._internal import Suspect
from lastcent.strategies._internal import Solved

from .._errors import CannotRun, Interrupted, OutOfTime
from .._io.files import read_source, shown
from .._search.judge import Mismatch
from .._search.search import Search
from .._watch.source import Line, safe_source
from .._watch.steering import steer
from .bench import Bench
from .describe import first_error
from .diagnosis import Candidate
from .suspects import Spectrum
from .weighing import holds_for_all

_SORTS = ("key", "exact", "edge", "condition", "rounding", "operand", "number", "comparison")
"""The plainest sorts of edit, which are tried first, and shown first."""
_NEW_CASES = 600
_NEAREST_LITERALS = 6
_BROKEN = Mismatch(Solved({}, None, None), "crash")
_MENDS = 3.25
_GRADES = {
    3: "An edit of it mends this case, and spoils no passing one.",
    2: "An edit of it mends every failing case, but spoils a passing one.",
    1: "An edit of it changes this wrong answer, and spoils no passing one.",
    0.5: "An edit of it changes this wrong answer, and few passing cases go its way.",
}
"""What an edit that is no mend may still show. A line that stands out anyway gains 1.5."""


class _Edit(NamedTuple):
    file: str
    line: int
    sort: str
    head: str
    text: str
    tail: str

    def plainness(self) -> int:
        return (*_SORTS, self.sort).index(self.sort)


class Locator:
    """Seeks the edits that mend one failure. `others` are the failures that an edit may leave."""

    def __init__(self, spectrum: Spectrum, others: list[Candidate], bench: Bench) -> None:
        self._spectrum, self._others, self._bench = spectrum, others, bench
        self._calls, self._rarity = spectrum.shrunk.calls, spectrum.rarity()
        self._failing = [seen.solved for seen in spectrum.failing]
        self._passing = spectrum.passing[:]
        self._grades: dict[Line, float] = {}
        self._mends: dict[Line, tuple[float, _Edit]] = {}

    def suspects(self, notes: list[str]) -> Iterator[Suspect]:
        """Yield the lines that one edit mends, and then the next best. Note it if none does."""
        bench, spectrum = self._bench, self._spectrum
        bench.allow_shrink_time()
        try:
            note = self._try_edits()
        except (OutOfTime, CannotRun, Interrupted):
            note = "--locate ran out of time. Raise --shrink-time."
        for side in bench.watch.sides:
            side.most_seconds = math.inf
        bench.caller.stop()
        notes += [] if self._mends else [note]
        mends = sorted(self._mends.values(), key=lambda it: (it[0], it[1].plainness()))
        found = {edit[:2]: _mended(edit) for _, edit in mends}
        # Past two mends, the others tend only to lead the case around the fault.
        yield from list(found.values())[:2]
        standing = [found.setdefault((it.file, it.line), it) for it in spectrum.suspects()]
        for line in sorted(self._grades, key=lambda line: self._rarity.get(line, math.inf)):
            is_lead = not mends and 2 * self._rarity.get(line, math.inf) < len(self._passing)
            if (why := _GRADES.get(self._grades[line])) and (is_lead or self._grades[line] >= 1):
                found.setdefault(line, Suspect(file=line[0], line=line[1], why=why))
        ranks = {it: self._grades.get(it, 0) + 1.5 * (found[it] in standing) for it in found}
        yield from map(found.__getitem__, sorted(found, key=lambda line: -ranks[line]))

    def _try_edits(self) -> str:
        """Grade the edits of each line until one mends it. Return what to say if none does."""
        watch, caller, rarity = self._bench.watch, self._bench.caller, self._rarity
        is_python = any(file.endswith(".py") for file, _ in rarity)
        if not is_python or not (before := self._reply(None, self._calls)) or before is _BROKEN:
            return "--locate needs a Python target that fails again when it is reloaded."
        # Freshly loaded code also runs the lines that a cache has since spared.
        self._load(None)
        self._before, path = before.summary(), watch.lines_run(caller, self._calls)
        rarity = dict.fromkeys(sorted(path), len(self._passing)) | rarity
        ran = {file: [line for other, line in rarity if other == file] for file, _ in rarity}
        news = watch.sides[-1].ask(edits_for=ran)
        edits = [_Edit(*edit) for edit in (news.edits if news else ())]
        edits.sort(key=lambda it: (it.sort == "name", rarity.get(it[:2], 0), it.plainness()))
        for edit in edits:
            # Other names are many, and are tried only if nothing else mends.
            if (line := edit[:2]) in self._mends or (edit.sort == "name" and self._mends):
                continue
            for each in self._numbers(edit) if edit.sort == "number" else [edit]:
                self._grades[line] = max(self._grades.get(line, 0), grade := self._grade(each))
                if grade == _MENDS and self._load(each):
                    # An edit that only turns the case away from the fault is the lesser mend.
                    turns = watch.lines_run(caller, self._calls) != path
                    self._mends[line] = rarity.get(line, math.inf) if turns else -1, each
                    break
        return "--locate found no edit of one line after which every case agrees."

    def _numbers(self, edit: _Edit) -> Iterator[_Edit]:
        """Yield other values for a number, if the failing answer depends on it."""
        bound, digits = self._bench.bound, edit.text.strip("'\"")
        old, places = Fraction(digits.replace("_", "")), len(digits.partition(".")[2])

        def written(value: Fraction, places: int = places) -> _Edit:
            text = f"{Decimal(round(value * 10**places)).scaleb(-places):f}"
            return edit._replace(text=edit.text.replace(digits, text))

        def error(seen: Mismatch | None) -> Fraction:
            right, given = (seen and first_error(bound, seen)) or (Fraction(0), Fraction(0))
            return given - right

        doubled, unit = 2 * old + 1, Fraction(1, 10**places)
        replies = (self._reply(written(value), self._calls) for value in (doubled, Fraction(0)))
        if all(seen and seen.summary() == self._before for seen in replies):
            return
        values = [old + unit, old - unit]
        # The largest error tells the right value most exactly, by a secant.
        for worst in sorted(self._spectrum.failing, key=lambda seen: abs(error(seen)))[-1:]:
            for other in (old + max(unit, old // unit // 16 * unit), doubled):
                there = self._reply(written(other), [worst.solved])
                if (not there or there.given) and (rise := error(there) - error(worst)):
                    aim = old - error(worst) * (other - old) / rise
                    values[:0] = aim, aim + unit, aim - unit
        known = bound.generator.hints.numbers
        literals = sorted({*known, *(100 * it for it in known)}, key=lambda it: abs(it - old))
        values += [old * 10, old / 10, Fraction(0), *literals[:_NEAREST_LITERALS]]
        finer = [written(values[0], places + more) for more in (1, 2) if places]
        yield from (it for it in dict.fromkeys([*map(written, values), *finer]) if it != edit)

    def _load(self, edit: _Edit | None) -> bool:
        bench, side = self._bench, self._bench.watch.sides[-1]
        bench.clock.checkpoint(bench.deadline)
        bench.caller.start()
        # An edit may make a loop endless, and fill the memory while it is waited for.
        side.most_seconds = 2 + 3 * bench.caller.start_seconds
        is_loaded = side.ask(edit=edit) is not None
        if side.lost:
            bench.caller.stop()
        return is_loaded

    def _reply(self, edit: _Edit | None, calls: Sequence[Solved]) -> Mismatch | None:
        return self._bench.caller.probe(calls) if self._load(edit) else _BROKEN

    def _grade(self, edit: _Edit) -> float:
        """Return how near an edit comes to mending the failure."""
        if seen := self._reply(edit, self._calls):
            if not seen.given or seen.summary() == self._before:
                return 0
            return 1 if self._passing and self._passes(self._passing) else 0.5
        # After a hang or a crash, the code is no longer the edited one.
        if not self._passes(self._passing):
            return 2 if self._load(edit) and self._passes(self._failing) else 0.5
        return _MENDS if self._passes(self._failing) and self._passes_new_cases() else 3

    def _passes(self, cases: list[Solved]) -> bool:
        return holds_for_all(lambda it: not self._is_wrong(self._bench.caller.probe([it])), cases)

    def _passes_new_cases(self) -> bool:
        """Return whether the fault is gone. If it has only moved, steering finds where to."""
        bench, generator = self._bench, self._bench.bound.generator
        search = Search(bench.caller, bench.deadline, len(self._others))
        starts = (generator.admit(it.case) for it in (self._calls[-1], *self._failing[:19]))
        steer(search, bench.watch, 0, _NEW_CASES, filter(None, starts))
        search.run("sweep", zip(bench.sweep(generator, 0, _NEW_CASES), repeat("")))
        buckets = search.findings.buckets
        wrong = [seen for bucket in buckets for seen in bucket.samples if self._is_wrong(seen)]
        self._failing[:0] = (seen.solved for seen in wrong[:3])
        if not wrong and bench.clock.now() > bench.deadline:
            raise OutOfTime
        return not wrong

    def _is_wrong(self, seen: Mismatch | None) -> bool:
        """Return whether a reply counts against an edit. Another failure's does not."""
        if not seen or seen.tolerated or seen.comparison in ("fix", "wrong-in-both"):
            return False
        return seen.fatal or not any(other.is_like(seen) for other in self._others)


def _mended(edit: _Edit) -> Suspect:
    """Return the suspect, with the edit as a diff unless its line holds a secret."""
    old, name = read_source(edit.file).split("\n")[edit.line - 1], shown(Path(edit.file))
    new = edit.head + edit.text + edit.tail
    diff = f"--- {name}\n+++ {name}\n@@ -{edit.line} +{edit.line} @@\n-{old}\n+{new}\n"
    is_safe = safe_source(edit.file)[edit.line - 1] == old
    why = f"With {'this edit' if is_safe else 'an edit of it'}, every case agrees."
    return Suspect(file=edit.file, line=edit.line, why=why, edit=diff if is_safe else None)
