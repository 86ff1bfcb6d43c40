"""Finds a ceiling on magnitude or decimals under which a failure stops.

Only a high one is worth naming, as a sign of a narrow number type. Any failure stops under some
low ceiling, or with its kind of input switched off, and such a limit would only hide it.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from lastcent.strategies import Generator
from lastcent.strategies._internal import NothingToGenerate, Solved, Sweep

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._search.caller import Caller
from .._search.judge import Mismatch
from .diagnosis import outcomes

_MAGNITUDES = [10**digits for digits in range(6, 31)]
_DECIMALS = range(2, 31)
_LEAST_CASES, _MOST_CASES = 60, 3000
_FAILURES_EXPECTED = 8
_SECONDS_FOR_MORE = 1.0
_MOST_GUESSES = 4


class Limit(NamedTuple):
    key: str
    value: Any
    cases: int
    """The new cases inside it, none of which failed in this way."""


def limit_that_ends(
    failing: list[Solved],
    failure_rate: float,
    is_the_failure: Callable[[Mismatch], bool],
    caller: Caller,
    bound: BoundContract,
    clock: Clock,
    deadline: float,
) -> Limit | None:
    """Return a ceiling that leaves out every failing case, once new cases under it have passed."""
    # A rare failure stays away by chance, so it takes more cases to show that it has stopped.
    needed = int(max(_LEAST_CASES, _FAILURES_EXPECTED / failure_rate))
    for attempt in range(_MOST_GUESSES if needed <= 10 * _MOST_CASES else 0):
        if not (guess := next(_ceilings(failing, bound), None)):
            break
        key, value, generator = guess
        enough, tried = clock.now() + _SECONDS_FOR_MORE, 0
        cases = Sweep(generator, attempt + 1, clock.checkpoint).cases(max(2 * needed, _MOST_CASES))
        with suppress(NothingToGenerate):
            for solved, seen in outcomes(caller, cases, clock, deadline):
                if seen and is_the_failure(seen):
                    failing, tried = [*failing, solved], 0
                    break
                # A case that failed in another way may never have got as far as this failure.
                tried += not seen or bool(seen.given)
                if tried >= needed and clock.now() > enough:
                    break
        if tried:
            return Limit(key, value, tried) if tried >= needed else None
    return None


def _ceilings(
    failing: Sequence[Solved], bound: BoundContract
) -> Iterator[tuple[str, Any, Generator[Any, Any]]]:
    """Yield each limit's highest ceiling that leaves out every failing case, with its generator."""
    limits = msgspec.to_builtins(bound.generator.limits)

    def under(key: str, value: Any) -> Generator[Any, Any] | None:
        with suppress(ValueError, msgspec.ValidationError):
            narrower = msgspec.convert(limits | {key: value}, type(bound.generator.limits))
            generator = type(bound.generator)(bound.oracle, narrower)
            if all(generator.breach(solved.case, solved.working) for solved in failing):
                return generator
        return None

    for key, now in limits.items():
        rungs = _DECIMALS if key.endswith("_places") else _MAGNITUDES * key.startswith("max_")
        found = []
        for value in map(str, rungs) if isinstance(now, str) else rungs:
            if not (generator := under(key, value)):
                break
            found = [(key, value, generator)]
        yield from found
