"""A module target whose worker reports what ran in it.

A request for the contract `lastcent watch` goes to the worker's watcher. Its input gives the
`paths` to watch beside the user's own, and a `mode`: "off", "count" (note the statements that run)
or "trace" (keep a trace of each call). Its output is `_News`.
"""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from .._clock import Clock
from .._errors import CannotRun, Interrupted
from .._settings.settings import Settings
from .._targets.python_worker.watching import WATCH
from .._targets.target import CallResult, NoAnswer, Target, Wrapper

Mode = Literal["off", "count", "trace"]

_POLL_SECONDS = 1.0


class Point(NamedTuple):
    """Something in the target's source that a call can reach."""

    file: str
    line: int
    kind: Literal["statement", "excused", "branch", "below", "equal", "above", "key", "table"]
    """The three outcomes of a comparison are points, and so is each key that is looked up."""
    function: int
    place: str
    """With the rest, what tells it from other points."""


class Trace(NamedTuple):
    """What one call did. The numbers are those of points."""

    ran: frozenset[int]
    work: int
    """How many times it compared, divided or looked up."""
    gaps: dict[int, float]
    """For each comparison, by its "equal" point: its left side less its right, at their nearest."""
    moduli: dict[int, int]
    """For a gap that is a remainder, the divisor."""
    keys: dict[int, list[str]]
    """For each table, the texts of the key that was looked up."""


class Points:
    """The points of one check. Their numbers hold across restarts, and for both of two targets."""

    def __init__(self) -> None:
        self.all: list[Point] = []
        self.words: dict[int, list[str]] = {}
        """For each table, the texts of all its keys."""
        self.files: set[str] = set()
        self._numbers: dict[Point, int] = {}

    def number(self, point: Point) -> int:
        if point not in self._numbers:
            self._numbers[point] = len(self.all)
            self.all.append(point)
            self.files.add(point.file)
        return self._numbers[point]


class _News(Struct):
    """What a worker has not told yet. It numbers its points in the order in which it tells them."""

    points: list[tuple[str, int, Any, int, str, list[str]]] = []
    ran: list[int] = []
    traces: list[
        tuple[list[int], int, dict[int, int | float], dict[int, int], dict[int, list[str]]]
    ] = []
    edits: list[Any] = []


class Watched(Wrapper):
    def __init__(self, inner: Target, points: Points, settings: Settings, clock: Clock) -> None:
        super().__init__(inner)
        self.mode: Mode = "count"
        """The mode for the calls to come."""
        self.ran: set[int] = set()
        self.told: set[int] = set()
        self.traces: dict[bytes, Trace] = {}
        """By input, those of the calls since the owner last emptied it."""
        self.is_broken = False
        """The watcher has failed, so the target runs as it is."""
        self.most_seconds = math.inf
        """A cap on the wait for a reply."""
        self._points, self._settings, self._clock = points, settings, clock
        self._forget_process()

    def _forget_process(self) -> None:
        self._mode: Mode = "off"
        self._numbers: list[int] = []
        self._traced: list[bytes] = []
        self._lost: NoAnswer | None = None
        self._owed = 0
        self._polled_at = 0.0

    @property
    def is_lost(self) -> bool:
        """Whether the process ended while it had an order, and so must be started again."""
        return self._lost is not None

    def start(self, timeout_seconds: float) -> list[str]:
        self._forget_process()
        return self.inner.start(timeout_seconds)

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult]:
        if self.mode != self._mode or self._clock.now() >= self._polled_at + _POLL_SECONDS:
            self.poll(self.mode)
        if self._lost:
            # The process ended between two cases. Unwatched, this case would have found it gone.
            yield self._lost
            return
        self._owed, timeout_seconds = len(inputs), min(timeout_seconds, self.most_seconds)
        self._traced += inputs if self._mode == "trace" else ()
        for reply in self.inner.call(contract, inputs, timeout_seconds, deadline):
            if not (isinstance(reply, NoAnswer) and reply.fatal):
                self._owed -= 1
            elif self.mode == "trace":
                # Tracing is slow, and must not turn the second try into a timeout too.
                self.mode = "count"
            yield reply

    def stop(self) -> None:
        with suppress(CannotRun, Interrupted):
            self.poll()
        self._owed = 1
        self.inner.stop()

    def poll(self, wanted: Mode = "off") -> None:
        """Take in the news of a worker that watches or is wanted to, and give it the mode."""
        if {wanted, self._mode} != {"off"}:
            self.is_broken |= self.ask() is None and not self._owed and not self._lost

    def ask(self, timeout_seconds: float | None = None, **order: Any) -> _News | None:
        """Send the watcher an order. Return None if it could not be obeyed."""
        if self._owed or self._lost or self.is_broken or not self.loaded.files:
            return None
        paths = [*map(os.path.realpath, self._settings.watch), *map(_home, self.loaded.files)]
        body = msgspec.json.encode({"mode": self.mode, "paths": sorted(set(paths)), **order})
        seconds, self._owed = timeout_seconds or self._settings.start_timeout, 1
        (reply,) = self.inner.call(WATCH, [body], seconds, self._clock.now() + seconds)
        self._owed, self._polled_at = 0, self._clock.now()
        if isinstance(reply, NoAnswer) and reply.fatal:
            self._lost = reply
        if not isinstance(reply, bytes):
            return None
        try:
            news = msgspec.json.decode(reply, type=_News)
        except msgspec.DecodeError:
            return None
        self._mode = self.mode
        self._take(news)
        return news

    def _take(self, news: _News) -> None:
        for told in news.points:
            self._numbers.append(self._points.number(Point(*told[:5])))
            self.told.add(self._numbers[-1])
            if words := told[5]:
                self._points.words[self._numbers[-1]] = words
        ours = self._numbers
        self.ran.update(ours[point] for point in news.ran)
        traced, self._traced = self._traced, []
        # An input that was sent again, as to a busy target, leaves the two out of step.
        if len(traced) == len(news.traces):
            for body, trace in zip(traced, news.traces, strict=True):
                parts: Any = ({ours[at]: it for at, it in part.items()} for part in trace[2:])
                ran = frozenset(map(ours.__getitem__, trace[0]))
                self.traces[body] = Trace(ran, trace[1], *parts)


def _home(file: str) -> str:
    """Return a module's package folder, so that what a call imports from there is watched too."""
    path = os.path.realpath(file)
    folder = os.path.dirname(path)
    return folder if os.path.isfile(os.path.join(folder, "__init__.py")) else path
