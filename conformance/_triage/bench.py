"""The target while its failures are studied, and the ways to ask it for more answers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from lastcent.reports._internal import encode
from lastcent.strategies import Generator
from lastcent.strategies._internal import NothingToGenerate, Solved, Sweep

from .._errors import CannotRun, Interrupted
from .._search.caller import Caller
from .._search.tally import Evidence, Findings
from .._watch.edges import Knobs
from .._watch.watch import Trace, Watch

_MOST_DEATHS = 3
_LARGEST_BATCH = 64
_BATCH_SECONDS = 0.1
_TRACING_SECONDS = 3.0


class Bench:
    def __init__(self, findings: Findings, caller: Caller, watch: Watch) -> None:
        self.findings, self.caller, self.watch = findings, caller, watch
        self.bound, self.settings, self.clock = caller.bound, caller.settings, caller.clock
        self.evidence: list[Evidence] = []
        """The answers that diagnosis rests on."""
        self.calls: dict[bytes, Evidence] = {}
        """Every traced call so far that did not end the process, by its input."""
        self._traces: dict[bytes, Trace] = {}
        self.allow_shrink_time()

    def allow_shrink_time(self) -> None:
        """Set the deadline to `--shrink-time` from now."""
        self.deadline = self.clock.now() + self.settings.shrink_time
        self.caller.deadline = self.deadline

    def share(self, sharers: float) -> float:
        """Return when the first of so many equal turns ends."""
        return self.clock.now() + (self.deadline - self.clock.now()) / sharers

    def sweep(self, generator: Generator[Any, Any], seed: int, most: int) -> Iterator[Solved]:
        with suppress(NothingToGenerate):
            yield from Sweep(generator, seed, self.clock.checkpoint).cases(most)

    def outcomes(self, cases: Iterable[Solved], deadline: float) -> Iterator[Evidence]:
        """Yield each case with its mismatch, until the time is up or the target keeps dying."""
        remaining, size, deaths, now = iter(cases), 1, 0, self.clock.now
        while now() < deadline and deaths < _MOST_DEATHS and (batch := [*islice(remaining, size)]):
            self.clock.checkpoint()
            began, replies = now(), []
            # A batch is read before any of it is used, since a target that is left in one restarts.
            for seen in self.caller.call(batch):
                replies.append(seen)
                deaths += bool(seen and seen.fatal)
                if deaths >= _MOST_DEATHS or now() > deadline + _BATCH_SECONDS:
                    break
            size = min(_LARGEST_BATCH, size * 2) if now() - began < _BATCH_SECONDS else 1
            yield from zip(batch, replies, strict=False)

    def traced(self, cases: Iterable[Solved]) -> list[Evidence]:
        """Return the calls for as many of these cases as there is time for. None is sent twice."""
        wanted = {encode(solved.case): solved for solved in cases}
        new = [body for body in wanted if body not in self.calls]
        until = min(self.deadline, self.clock.now() + _TRACING_SECONDS)
        with suppress(CannotRun, Interrupted):
            with self.watch.tracing() as traces:
                replies = list(self.outcomes(map(wanted.__getitem__, new), until))
            self._traces |= traces
            for body, reply in zip(new, replies, strict=False):
                if body in traces or not self.watch.is_on:
                    self.calls[body] = reply
        return [self.calls[body] for body in wanted if body in self.calls]

    def ran(self, solved: Solved) -> frozenset[int]:
        """Return the points that a traced case reached. A target that is not watched has none."""
        return self._traces.get(encode(solved.case), Trace()).ran

    def neighbours(self, solved: Solved, most: int) -> list[Evidence]:
        """Trace cases that differ from this one in one part."""
        changer = Knobs(self.watch.points, self.bound.generator, "neighbours")
        knobs = changer.knobs(solved)
        cases = (changer.turned(solved, knob) for knob in knobs * (most // (len(knobs) or 1) + 1))
        return self.traced(islice(filter(None, cases), most))
