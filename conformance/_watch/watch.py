"""The watching of one check: of one target, or of an old one and a new one.

A request for the contract `lastcent watch` goes to the watcher in a module's worker. Its input
gives the `paths` to watch beside the user's own, and a `mode`: "off", "count" (note the statements
that run) or "trace" (keep a trace of each call). Its output is `_News`.
"""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, Literal, NamedTuple

import msgspec

from lastcent.oracles._internal import excused_lines
from lastcent.reports._internal import encode
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._errors import CannotRun, Interrupted, OutOfTime
from .._io.files import read_source
from .._search.caller import Caller
from .._search.tally import Findings
from .._settings.settings import Settings
from .._targets.python_worker.watching import WATCH
from .._targets.target import CallResult, NoAnswer, Target, Wrapper
from .source import Line

Mode = Literal["off", "count", "trace"]

_POLL_SECONDS = 1.0
_TRIES = 12
"""Enough that a target which fails by chance is not taken for one that watching upsets."""


class Interference(Exception):
    """A case fails only while it is watched, so the check must be made again without that."""


class Point(NamedTuple):
    """Something in the target's source that a call can reach."""

    file: str
    line: int
    kind: Literal["statement", "branch", "below", "equal", "above", "key", "words"]
    """The three outcomes of a comparison are points, and so is each key that is looked up."""
    function: int
    place: str
    """What tells it from its like. Of "words": a text that was sought, and then the table's."""


class Trace(msgspec.Struct, array_like=True):
    """What one call did. The numbers are those of points."""

    ran: frozenset[int] = frozenset()
    work: int = 0
    """How many times it compared, divided or looked up."""
    gaps: dict[int, int | float] = {}
    """For each comparison, by its "equal" point: its left side less its right, at their nearest."""
    moduli: dict[int, int] = {}
    """For a gap that is a remainder, the divisor."""


class _News(msgspec.Struct):
    """What a worker has not told yet. It numbers its points in the order in which it tells them."""

    points: list[Point] = []
    ran: list[int] = []
    traces: list[Trace] = []
    edits: list[Any] = []


class Watch:
    def __init__(
        self, targets: Sequence[Target], bound: BoundContract, settings: Settings, clock: Clock
    ) -> None:
        self.settings, self.clock, self._is_raced = settings, clock, bound.oracle.raced
        self.mode: Mode = "count"
        """The mode for the calls to come."""
        self.points: list[Point] = []
        """By number. The numbers hold across restarts, and for both of two targets."""
        self.number_of = cache(self._numbered)
        self.traces: dict[bytes, Trace] = {}
        self.kept: list[Solved] = []
        """Steered cases that reach the target's rare code."""
        self.targets = [
            _Watched(it, self) if it.address.kind == "target" and not settings.no_watch else it
            for it in targets
        ]
        """The same targets, to be called in their place."""
        self.sides = [target for target in self.targets if isinstance(target, _Watched)]

    def _numbered(self, point: Point) -> int:
        self.points.append(point)
        return len(self.points) - 1

    @property
    def is_on(self) -> bool:
        """Whether any code is watched. That is known once a case has been sent."""
        return any(side.told and not side.is_broken for side in self.sides)

    @contextmanager
    def tracing(self) -> Iterator[dict[bytes, Trace]]:
        """Trace the calls in the block. After it, the mapping holds their traces by input."""
        before, self.mode, self.traces = self.mode, "trace", {}
        try:
            yield self.traces
            for side in self.sides:
                side.poll()
        finally:
            self.mode = before

    def lines_run(self, caller: Caller, calls: Sequence[Solved]) -> set[Line]:
        """Send cases in turn, and return the file and line of each statement that the last ran."""
        with self.tracing() as traces:
            caller.probe(calls, full_timeout=True)
        points = (self.points[number] for number in traces.get(encode(calls[-1].case), Trace()).ran)
        return {point[:2] for point in points if point.kind == "statement"}

    def statements(self) -> set[tuple[Point, bool]]:
        """Return the last target's statements so far, each with whether it has run."""
        if not isinstance(side := self.targets[-1], _Watched):
            return set()
        with suppress(Interrupted):
            side.poll()
        excused = cache(lambda file: excused_lines(read_source(file)))
        return {
            (point, number in side.ran)
            for number, point in enumerate(() if side.is_broken else self.points)
            if number in side.told and point.kind == "statement"
            if point.line not in excused(point.file)
        }

    def end(self, findings: Findings, caller: Caller) -> None:
        """Run the code as it is from now on. Raises Interference if watching caused a failure."""

        def fails(solved: Solved, mode: Mode) -> bool:
            self.mode = mode
            return caller.probe([solved], full_timeout=True) is not None

        def is_upset(case: Solved) -> bool:
            return not fails(case, "off") and (fails(case, "count") or fails(case, "trace"))

        # A race fails by chance, and a call that timed out was given three times as long.
        buckets = findings.buckets if self.is_on and not self._is_raced else ()
        with suppress(CannotRun, OutOfTime, Interrupted):
            for seen in (bucket.first for bucket in buckets if bucket.first.kind != "timeout"):
                if all(is_upset(seen.solved) for _ in range(_TRIES)):
                    raise Interference
        self.mode = "off"


class _Watched(Wrapper):
    """A module target whose worker reports what ran in it."""

    def __init__(self, inner: Target, watch: Watch) -> None:
        super().__init__(inner)
        self._watch, self._clock = watch, watch.clock
        self.told: set[int] = set()
        self.ran: set[int] = set()
        self.is_broken = False
        """The watcher has failed, so the target runs as it is."""
        self.most_seconds = math.inf
        """A cap on the wait for a reply."""
        self._forget_process()

    def _forget_process(self) -> None:
        self._mode: Mode = "off"
        self._numbers: list[int] = []
        self._traced: list[bytes] = []
        self._owed, self._polled_at = 0, 0.0
        self.lost: NoAnswer | None = None
        """How the process ended, if it did so while it had an order."""

    def start(self, timeout_seconds: float) -> list[str]:
        self._forget_process()
        return self.inner.start(timeout_seconds)

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult]:
        watch = self._watch
        if watch.mode != self._mode or self._clock.now() >= self._polled_at + _POLL_SECONDS:
            self.poll(watch.mode)
        if self.lost:
            # The process ended between two cases. Unwatched, this case would have found it gone.
            yield self.lost
            return
        self._owed, timeout_seconds = len(inputs), min(timeout_seconds, self.most_seconds)
        self._traced += inputs if self._mode == "trace" else ()
        for reply in self.inner.call(contract, inputs, timeout_seconds, deadline):
            if not (isinstance(reply, NoAnswer) and reply.fatal):
                self._owed -= 1
            elif watch.mode == "trace":
                # Tracing is slow, and must not turn the second try into a timeout too.
                watch.mode = "count"
            yield reply

    def stop(self) -> None:
        with suppress(CannotRun, Interrupted):
            self.poll()
        self._owed = 1
        self.inner.stop()

    def poll(self, wanted: Mode = "off") -> None:
        """Take in the news of a worker that watches or is wanted to, and give it the mode."""
        if {wanted, self._mode} != {"off"}:
            self.is_broken |= self.ask() is None and not self._owed and not self.lost

    def ask(self, **order: Any) -> _News | None:
        """Send the watcher an order. Return None if it could not be obeyed."""
        if self._owed or self.lost or self.is_broken or not self.loaded.files:
            return None
        settings, mode = self._watch.settings, self._watch.mode
        paths = {*map(os.path.realpath, settings.watch), *map(_home, self.loaded.files)}
        body = msgspec.json.encode({"mode": mode, "paths": sorted(paths), **order})
        seconds, self._owed = self.most_seconds if "edit" in order else settings.start_timeout, 1
        (reply,) = self.inner.call(WATCH, [body], seconds, self._clock.now() + seconds)
        self._owed, self._polled_at = 0, self._clock.now()
        if isinstance(reply, NoAnswer) and reply.fatal:
            self.lost = reply
        with suppress(msgspec.DecodeError):
            if isinstance(reply, bytes):
                self._take(news := msgspec.json.decode(reply, type=_News))
                self._mode = mode
                return news
        return None

    def _take(self, news: _News) -> None:
        ours, traces = self._numbers, self._watch.traces
        ours += (new := list(map(self._watch.number_of, news.points)))
        self.told.update(new)
        self.ran.update(ours[at] for at in set(news.ran).union(*(it.ran for it in news.traces)))
        # An input that was sent again, as to a busy target, leaves the two out of step.
        bodies = self._traced if len(self._traced) == len(news.traces) else ()
        self._traced = []
        for body, own in zip(bodies, news.traces, strict=False):
            other = traces.get(body, Trace())  # The other target's, where two are compared.
            traces[body] = Trace(
                other.ran.union(map(ours.__getitem__, own.ran)),
                other.work + own.work,
                other.gaps | {ours[at]: gap for at, gap in own.gaps.items()},
                other.moduli | {ours[at]: modulus for at, modulus in own.moduli.items()},
            )


def _home(file: str) -> str:
    """Return a module's package folder, so that what a call imports from there is watched too."""
    path = os.path.realpath(file)
    folder = os.path.dirname(path)
    return folder if os.path.isfile(os.path.join(folder, "__init__.py")) else path
