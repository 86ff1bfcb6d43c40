"""The watching of one check: of one target, or of an old one and a new one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from lastcent.reports._internal import encode
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._errors import CannotRun, Interrupted, OutOfTime
from .._search.caller import Caller
from .._search.tally import Findings
from .._settings.settings import Settings
from .._targets.target import Target
from .watched import Mode, Point, Points, Trace, Watched

_TRIES = 12
"""Enough that a target which fails by chance is not taken for one that watching upsets."""


class Interference(Exception):
    """A case fails only while it is watched, so the check must be made again without that."""


class Watch:
    def __init__(
        self, targets: Sequence[Target], bound: BoundContract, settings: Settings, clock: Clock
    ) -> None:
        self.points = Points()
        self.targets = list(targets)
        """The same targets, to be called in their place."""
        self.sides: list[Watched] = []
        """Those that are modules, and so can be watched."""
        for index, target in enumerate(targets):
            if target.address.kind == "target" and not settings.no_watch:
                self.sides.append(Watched(target, self.points, settings, clock))
                self.targets[index] = self.sides[-1]
        self._mode: Mode = "count"
        self._is_raced = bound.oracle.raced
        self.kept: list[Solved] = []
        """Steered cases that reach the target's rare code."""

    @property
    def is_on(self) -> bool:
        """Whether any code is watched. That is known once a case has been sent."""
        return any(side.told and not side.is_broken for side in self.sides)

    def switch(self, mode: Mode) -> None:
        self._mode = mode
        for side in self.sides:
            side.mode = mode

    @contextmanager
    def tracing(self) -> Iterator[dict[bytes, Trace]]:
        """Trace the calls in the block. After it, the mapping holds their traces by input."""
        traces: dict[bytes, Trace] = {}
        before = self._mode
        self.switch("trace")
        try:
            yield traces
            for side in self.sides:
                side.poll()
                for body, trace in side.traces.items():
                    traces[body] = _joined(traces[body], trace) if body in traces else trace
        finally:
            self.switch(before)
            for side in self.sides:
                side.traces = {}

    def lines_run(self, caller: Caller, calls: Sequence[Solved]) -> set[tuple[str, int]]:
        """Send cases in turn, and return the file and line of each statement that the last ran."""
        with self.tracing() as traces:
            caller.probe(calls, full_timeout=True)
        trace = traces.get(encode(calls[-1].case))
        points = [self.points.all[number] for number in trace.ran] if trace else []
        return {(point.file, point.line) for point in points if point.kind == "statement"}

    def statements(self) -> set[tuple[Point, bool]]:
        """Return the last target's statements so far, each with whether it has run."""
        if not self.sides or id(self.sides[-1]) != id(self.targets[-1]):
            return set()
        side = self.sides[-1]
        with suppress(Interrupted):
            side.poll()
        told = ((self.points.all[number], number in side.ran) for number in side.told)
        return {pair for pair in told if pair[0].kind == "statement" and not side.is_broken}

    def end(self, findings: Findings, caller: Caller) -> None:
        """Run the code as it is from now on. Raises Interference if watching caused a failure."""
        # A race fails by chance, and a call that timed out was given three times as long.
        buckets = () if self._is_raced else findings.buckets
        seen = [bucket.first for bucket in buckets if bucket.first.kind != "timeout"]

        def fails(solved: Solved, mode: Mode) -> bool:
            self.switch(mode)
            return caller.probe([solved], full_timeout=True) is not None

        try:
            with suppress(CannotRun, OutOfTime, Interrupted):
                for solved in (mismatch.solved for mismatch in seen if self.is_on):
                    if all(
                        not fails(solved, "off")
                        and (fails(solved, "count") or fails(solved, "trace"))
                        for _ in range(_TRIES)
                    ):
                        raise Interference
        finally:
            self.switch("off")


def _joined(old: Trace, new: Trace) -> Trace:
    gaps, moduli, keys = old.gaps | new.gaps, old.moduli | new.moduli, old.keys | new.keys
    return Trace(old.ran | new.ran, old.work + new.work, gaps, moduli, keys)
