"""The state of a shrink: the simplest failing calls so far, and the way to try simpler ones."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lastcent.oracles._internal import Case
from lastcent.reports._internal import encode
from lastcent.strategies import Generator
from lastcent.strategies._internal import Path, Solved, at

from .._clock import Clock
from .._io.values import type_of
from .._search.judge import Mismatch
from .places import Place, changed, places, weight

MOST_CALLS = 5000


@dataclass(frozen=True)
class Shrink:
    """Calls whose last one was seen to fail, and the step that led to them."""

    calls: list[Solved]
    seen: Mismatch
    step: str


class Spent(Exception):
    """The shrink has used up its calls or its time."""


class Shrinking:
    """Holds a list of calls: one for a plain failure, more for an order-dependent one."""

    def __init__(
        self,
        generator: Generator[Any, Any],
        trail: list[Shrink],
        fails: Callable[[list[Solved]], Mismatch | None],
        clock: Clock,
        deadline: float,
        most_calls: int = MOST_CALLS,
        tried: set[int] | None = None,
    ) -> None:
        """Start from the end of the trail.

        `tried` carries over what an earlier reducer asked, so that nothing is asked twice.
        """
        self._generator, self._fails, self._clock = generator, fails, clock
        self._deadline, self._most_calls = deadline, most_calls
        self._type = type_of(list[generator.oracle.input_type])  # type: ignore[name-defined]
        self._tried = set() if tried is None else tried
        self.trail = trail
        self.calls = 0
        self._adopt(trail[-1].calls)

    def _adopt(self, calls: list[Solved]) -> None:
        self.cases = [solved.case for solved in calls]
        self._solved = {id(solved.case): solved for solved in calls}
        self.weight = weight(self.cases)

    def within_budget(self, case: Any) -> Any:
        """Return the case, or raise Spent."""
        self._clock.checkpoint()
        if self.calls >= self._most_calls or self._clock.now() >= self._deadline:
            raise Spent
        return case

    def attempt(self, cases: list[Case], step: str) -> bool:
        """Adopt these cases if they are valid, simpler, and still fail. Return whether so."""
        self.within_budget(cases)
        admitted = [self._solved.get(id(c)) or self._generator.admit_changed(c) for c in cases]
        calls = [solved for solved in admitted if solved]
        cases = [solved.case for solved in calls]
        if not calls or len(calls) < len(admitted) or weight(cases) >= self.weight:
            return False
        fingerprint = hash(encode(cases))
        if fingerprint in self._tried:
            return False
        self._tried.add(fingerprint)
        self.calls += 1
        seen = self._fails(calls)
        if seen:
            if self.trail[-1].step == step:
                self.trail.pop()
            self.trail.append(Shrink(calls, seen, step))
            self._adopt(calls)
        return seen is not None

    def change(self, changes: dict[Path, Any], step: str) -> bool:
        """Attempt new values, in all calls at once first, since those may share a cache key."""
        try:
            alike = _mirrored(self.cases, changes) if 1 < len(self.cases) < 5 else changes
            options = [changed(self.cases, alike)]
            if len(alike) > len(changes):
                options.append(changed(self.cases, changes))
        except (LookupError, TypeError, AttributeError):
            # A repair has moved things since these places were listed.
            return False
        return any(self.attempt(cases, step) for cases in options)

    def places(self, kind: str) -> list[Place]:
        return [place for place in places(self.cases, self._type) if place.kind == kind]


def _mirrored(cases: list[Case], changes: dict[Path, Any]) -> dict[Path, Any]:
    """Return the changes, and the same in each other call that holds the same value there."""
    alike = dict(changes)
    for path, new in changes.items():
        for index in range(len(cases) if path else 0):
            with suppress(LookupError, TypeError):
                if at(cases[index], path[1:]) == at(cases, path):
                    alike.setdefault((index, *path[1:]), new)
    return alike


def halving(size: int) -> Iterator[int]:
    """Yield the size, half of it, and so on down to 1."""
    while size:
        yield size
        size //= 2


def without(rows: Any, start: int, size: int) -> Any:
    """Return a list, a mapping or a text less a run of its items."""
    if isinstance(rows, dict):
        return dict(without(list(rows.items()), start, size))
    return rows[:start] + rows[start + size :]
