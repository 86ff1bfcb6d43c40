"""Sends cases with the target traced, to learn what failing and passing cases run."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from lastcent.reports._internal import encode
from lastcent.strategies._internal import SeededDraw, Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._errors import CannotRun, Interrupted
from .._search.caller import Caller
from .._search.judge import Mismatch
from .._watch.variations import turned
from .._watch.watch import Watch
from .diagnosis import outcomes

_SECONDS = 3.0


class Call(NamedTuple):
    solved: Solved
    seen: Mismatch | None
    ran: frozenset[int]
    """The target's points that it reached. A target that is not watched has none."""


@dataclass
class Tracer:
    watch: Watch
    caller: Caller
    bound: BoundContract
    clock: Clock
    deadline: float
    calls: dict[bytes, Call] = field(default_factory=dict)
    """Every call so far that did not end the process, by its input."""

    def send(self, cases: Iterable[Solved]) -> list[Call]:
        """Return the calls for as many of these cases as there is time for. None is sent twice."""
        wanted = {encode(solved.case): solved for solved in cases}
        new = [solved for body, solved in wanted.items() if body not in self.calls]
        until = min(self.deadline, self.clock.now() + _SECONDS)
        with suppress(CannotRun, Interrupted):
            with self.watch.tracing() as traces:
                replies = list(outcomes(self.caller, new, self.clock, until))
            for solved, seen in replies:
                trace = traces.get(body := encode(solved.case))
                if trace or not self.watch.is_on:
                    self.calls[body] = Call(solved, seen, trace.ran if trace else frozenset())
        return [self.calls[body] for body in wanted if body in self.calls]

    def neighbours(self, solved: Solved, most: int) -> list[Call]:
        """Send cases that differ from this one in one part."""
        generator, draw = self.bound.generator, SeededDraw(0, self.bound.generator.hints)

        def made() -> Iterator[Solved | None]:
            knobs = generator.knobs(draw, solved.case)
            for knob in knobs * (most // (len(knobs) or 1) + 1):
                yield turned(generator, draw, solved, knob)

        return self.send(islice(filter(None, made()), most))
