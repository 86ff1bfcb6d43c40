"""`--locate`: small edits of the target, tried in memory, after which every case agrees."""

import math
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from lastcent.reports._internal import Suspect
from lastcent.strategies._internal import Solved, Sweep

from .._errors import CannotRun, Interrupted, OutOfTime
from .._io.files import shown
from .._search.judge import Mismatch
from .._search.search import Search
from .._watch.source import read_source, safe_source
from .._watch.steering import steer
from .candidates import Candidate
from .differences import first_error
from .suspects import Spectrum
from .traced import Tracer

_SORTS = (
    "key exact edge condition rounding operand number comparison operator statement offset name"
)
"""The plainest edits come first. Other names are many, and are tried only if nothing mends."""
_NEW_CASES = 600
_NEAREST_LITERALS = 6
_BROKEN = Mismatch(Solved({}, None, None), "crash")

Line = tuple[str, int]


class _Edit(NamedTuple):
    file: str
    line: int
    start: int
    end: int
    sort: str
    text: str

    def edited_line(self) -> str:
        old = read_source(self.file).split("\n")[self.line - 1].encode()
        return (old[: self.start] + self.text.encode() + old[self.end :]).decode(errors="replace")


class Locator:
    """Seeks the edits that mend one failure. `others` are the failures that an edit may leave."""

    def __init__(
        self, spectrum: Spectrum, others: list[Candidate], tracer: Tracer, seconds: float
    ) -> None:
        self._spectrum, self._others, self.tracer = spectrum, others, tracer
        self._deadline, self._before = tracer.clock.now() + seconds, ""
        singles = ([call.solved] for call in (*spectrum.failing, *spectrum.passing))
        self._cases: list[Sequence[Solved]] = [spectrum.shrunk.calls, *singles]

    def mends(self) -> tuple[list[Suspect], str]:
        """Return the lines that one edit mends, best first, and a note if there are none."""
        caller, watch, calls = self.tracer.caller, self.tracer.watch, self._cases[0]
        rarity, mended = self._spectrum.rarity(), dict[Line, tuple[bool, _Edit]]()
        note = "--locate found no edit of one line after which every case agrees."
        caller.finish_by(self._deadline)
        self.tracer.deadline = self._deadline
        try:
            before = self._fails(None, calls) if rarity else None
            if not before or before is _BROKEN:
                return [], "--locate needs a Python target that fails again when it is reloaded."
            # Freshly loaded code also runs the lines that a cache has since spared.
            self._load(None)
            self._before, path = before.summary(), watch.lines_run(caller, calls)
            rarity = dict.fromkeys(sorted(path), len(self._spectrum.passing)) | rarity
            for edit in self._edits(rarity, mended):
                if self._agrees(edit) and self._load(edit):
                    mended[edit[:2]] = watch.lines_run(caller, calls) != path, edit
        except (OutOfTime, CannotRun, Interrupted):
            note = "--locate ran out of time. Raise --shrink-time."
        finally:
            for side in watch.sides:
                side.most_seconds = math.inf
            caller.stop()
        # An edit that only turns the case away from the fault is the lesser mend.
        mends = sorted((edit for turns, edit in mended.values() if not turns), key=_plainness)
        turning = (edit for turns, edit in mended.values() if turns)
        mends += sorted(turning, key=lambda edit: rarity.get(edit[:2], math.inf))
        return list(map(_suspect, mends)), "" if mended else note

    def _edits(self, rarity: dict[Line, int], mended: Collection[Line]) -> Iterator[_Edit]:
        """Yield the edits of each line that is not yet mended."""
        ran = {file: [line for other, line in rarity if other == file] for file, _ in rarity}
        news = self.tracer.watch.sides[-1].ask(edits_for=ran)
        edits = [_Edit(*edit) for edit in (news.edits if news else ())]
        edits.sort(key=lambda it: (it.sort == "name", rarity.get(it[:2], 0), _plainness(it)))
        for edit in edits:
            if edit.sort == "name" and mended:
                return
            for each in self._numbers(edit) if edit.sort == "number" else [edit]:
                if edit[:2] in mended:
                    break
                yield each

    def _numbers(self, edit: _Edit) -> Iterator[_Edit]:
        """Yield other values for a number, if the failing answer depends on it."""
        bound, digits = self.tracer.bound, edit.text.strip("'\"")
        old, places = Fraction(digits), len(digits.partition(".")[2])

        def written(value: Fraction, places: int = places) -> _Edit:
            text = f"{Decimal(round(value * 10**places)).scaleb(-places):f}"
            return edit._replace(text=edit.text.replace(digits, text))

        def error(value: Fraction, calls: Sequence[Solved]) -> Fraction | None:
            seen = self._fails(written(value), calls)
            values = first_error(bound, seen) if seen else (Fraction(0), Fraction(0))
            return values[1] - values[0] if values else None

        doubled = 2 * old + 1
        replies = (self._fails(written(value), self._cases[0]) for value in (doubled, Fraction(0)))
        if all(seen and seen.summary() == self._before for seen in replies):
            return
        unit = Fraction(1, 10**places)
        values = [old + unit, old - unit]
        # A larger error tells the right value more exactly.
        failing = self._spectrum.failing
        errors = [(first_error(bound, call.seen), call.solved) for call in failing if call.seen]
        if sized := [(abs(pair[1] - pair[0]), n) for n, (pair, _) in enumerate(errors) if pair]:
            calls = [errors[max(sized)[1]][1]]
            for other in (old + max(unit, old // unit // 16 * unit), doubled):
                here, there = error(old, calls), error(other, calls)
                if here is not None and there is not None and here != there:
                    aim = old - here * (other - old) / (there - here)
                    values[:0] = aim, aim + unit, aim - unit
        known = bound.generator.hints.numbers
        literals = sorted({*known, *(100 * it for it in known)}, key=lambda it: abs(it - old))
        values += [old * 10, old / 10, Fraction(0), *literals[:_NEAREST_LITERALS]]
        finer = [written(values[0], places + more) for more in (1, 2) if places]
        yield from (it for it in dict.fromkeys([*map(written, values), *finer]) if it != edit)

    def _load(self, edit: _Edit | None) -> bool:
        clock, caller, side = self.tracer.clock, self.tracer.caller, self.tracer.watch.sides[-1]
        clock.checkpoint()
        if clock.now() > self._deadline:
            raise OutOfTime
        caller.start()
        seconds = 2 + 3 * caller.start_seconds
        # An edit may make a loop endless, and fill the memory while it is waited for.
        side.most_seconds = seconds
        if side.ask(seconds, edit=edit and (edit.file, edit.line, edit.edited_line())) is None:
            if side.is_lost:
                caller.stop()
            return False
        return True

    def _fails(self, edit: _Edit | None, calls: Sequence[Solved]) -> Mismatch | None:
        return self.tracer.caller.probe(calls) if self._load(edit) else _BROKEN

    def _agrees(self, edit: _Edit) -> bool:
        """Return whether the edited code is right on the cases so far, and then on new ones."""
        tracer = self.tracer
        if self._fails(edit, self._cases[0]):
            return False
        for index, calls in enumerate(self._cases[1:], 1):
            if self._is_wrong(tracer.caller.probe(calls)):
                # A case that rules out one edit tends to rule out its relatives.
                self._cases.insert(1, self._cases.pop(index))
                return False
        # An edit may only move the fault. Steering by the edited code finds where it went.
        search = Search(
            tracer.caller, tracer.bound, tracer.clock, self._deadline, len(self._others)
        )
        starts = (tracer.bound.generator.admit(calls[-1].case) for calls in self._cases[:20])
        steer(search, tracer.watch, 0, _NEW_CASES, filter(None, starts))
        search.run("sweep", zip(Sweep(tracer.bound.generator, 0).cases(_NEW_CASES), repeat("")))
        buckets = search.findings.buckets
        wrong = [seen for bucket in buckets for seen in bucket.samples if self._is_wrong(seen)]
        self._cases[1:1] = ([seen.solved] for seen in wrong[:3])
        if not wrong and tracer.clock.now() > self._deadline:
            raise OutOfTime
        return not wrong

    def _is_wrong(self, seen: Mismatch | None) -> bool:
        """Return whether a reply counts against an edit. Another failure's does not."""
        if not seen or seen.tolerated or seen.comparison in ("fix", "wrong-in-both"):
            return False
        return seen.fatal or not any(other.is_like(seen) for other in self._others)


def _plainness(edit: _Edit) -> int:
    return _SORTS.split().index(edit.sort)


def _suspect(edit: _Edit) -> Suspect:
    """Return the suspect, with the edit as a diff unless its line holds a secret."""
    old, name = read_source(edit.file).split("\n")[edit.line - 1], shown(Path(edit.file))
    diff = (
        f"--- {name}\n+++ {name}\n@@ -{edit.line} +{edit.line} @@\n-{old}\n+{edit.edited_line()}\n"
    )
    is_safe = safe_source(edit.file)[edit.line - 1] == old
    why = f"With {'this edit' if is_safe else 'an edit of it'}, every case agrees."
    return Suspect(file=edit.file, line=edit.line, why=why, edit=diff if is_safe else None)
