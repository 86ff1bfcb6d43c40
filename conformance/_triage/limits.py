"""The limit inside which a failure stops: guessed from the cases so far, and tested on new ones."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect as types

from lastcent.strategies import Generator
from lastcent.strategies._internal import NothingToGenerate, Solved, Sweep

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._search.caller import Caller
from .._search.judge import Mismatch
from .diagnosis import outcomes

_LEAST_CASES = 60
_CASES_TO_TIME = 10
_MOST_CASES = 3000
_FAILURES_EXPECTED = 8
_SECONDS_FOR_MORE = 1.0
_MOST_GUESSES = 4
_EXACT_BELOW = 1000
_EVERYDAY_AMOUNT = 10_000
_UNSET = 10**15
"""Stands in for a limit that is not set. If that is no amount, its type refuses the guesses."""


class Limit(NamedTuple):
    key: str
    value: Any
    cases: int
    """The new cases inside it, none of which failed in this way."""


def limit_that_ends(
    failing: Sequence[Solved],
    passing: Sequence[Solved],
    failure_rate: float,
    is_the_failure: Callable[[Mismatch], bool],
    caller: Caller,
    bound: BoundContract,
    clock: Clock,
    deadline: float,
    has_cause: bool,
) -> Limit | None:
    """For a failure with a named cause, no limit is tried that would only hide the cause."""
    # A rare failure stays away by chance, so it takes more cases to show that it has stopped.
    needed = max(_LEAST_CASES, _FAILURES_EXPECTED / failure_rate)
    failing = list(failing)
    for attempt in range(_MOST_GUESSES if needed <= 10 * _MOST_CASES else 0):
        guesses = [] if clock.now() >= deadline else list(_guesses(failing, bound, has_cause))
        if not guesses:
            return None
        # Of several limits, the one that gives up the fewest cases says the most.
        key, value, generator = min(guesses, key=lambda guess: _outside(guess[2], passing))
        began, tried, again = clock.now(), 0, None
        with suppress(NothingToGenerate):
            cases = Sweep(generator, attempt + 1, clock.checkpoint).cases(
                int(max(2 * needed, _MOST_CASES))
            )
            for solved, seen in outcomes(caller, cases, clock, deadline):
                if seen and is_the_failure(seen):
                    again = solved
                    break
                # A case that failed in another way may never have got as far as this failure.
                tried += not seen or bool(seen.given)
                spent = clock.now() - began
                too_slow = tried >= _CASES_TO_TIME and began + spent / tried * needed > deadline
                if spent > _SECONDS_FOR_MORE and (tried >= needed or too_slow):
                    break
        if not again:
            return Limit(key, value, tried) if tried >= needed else None
        failing.append(again)
    return None


def _guesses(
    failing: list[Solved], bound: BoundContract, has_cause: bool
) -> Iterator[tuple[str, Any, Generator[Any, Any]]]:
    """For each limit, the widest value that leaves out every failing case."""
    limits = bound.generator.limits
    info = types.type_info(type(limits))
    for field in info.fields if isinstance(info, types.StructType) else ():
        key, value = field.name, getattr(limits, field.name)

        def excluding(narrower: Any, key: str = key) -> Generator[Any, Any] | None:
            generator = _narrowed(bound, key, narrower)
            return generator if generator and _outside(generator, failing) == len(failing) else None

        options = [] if has_cause or key == "fields" else list(_switched(value, field.type))
        rungs = _rungs(_UNSET if value is None else value, field.default, has_cause)
        if rungs and excluding(rungs[0]):
            options.append(rungs[bisect_left(rungs, True, key=lambda n: not excluding(n)) - 1])
        yield from ((key, new, found) for new in options if (found := excluding(new)))


def _rungs(value: Any, default: Any, has_cause: bool) -> list[Any]:
    """Lower values of a numeric limit, rising. Every failure stops somewhere near zero, which
    says nothing, so they start at a third of the default's digits."""
    try:
        top, usual = (int(Decimal(end)) for end in (value, default or value))
    except (TypeError, ValueError, OverflowError, InvalidOperation):
        return []
    rungs = [*range(2, _EXACT_BELOW), *(10**digits for digits in range(3, len(str(top))))]
    least = _EVERYDAY_AMOUNT if has_cause and usual >= 100 * _EVERYDAY_AMOUNT else 0
    return [type(value)(rung) for rung in rungs if least <= rung < top and rung**3 >= usual]


def _switched(value: Any, kind: types.Type) -> Iterator[Any]:
    """Values that leave out a whole sort of input."""
    kind = kind.type if isinstance(kind, types.Metadata) else kind
    if value is True:
        yield False
    elif isinstance(kind, types.LiteralType):
        yield from (choice for choice in kind.values if choice != value)
    elif isinstance(value, tuple):
        yield from ([item for item in value if item != gone] for gone in islice(value, 30))


def _narrowed(bound: BoundContract, key: str, value: Any) -> Generator[Any, Any] | None:
    limits = bound.generator.limits
    try:
        narrower = msgspec.convert({**msgspec.to_builtins(limits), key: value}, type(limits))
        return type(bound.generator)(bound.oracle, narrower)
    except (ValueError, msgspec.ValidationError):
        return None


def _outside(generator: Generator[Any, Any], cases: Sequence[Solved]) -> int:
    return sum(bool(generator.breach(solved.case, solved.working)) for solved in cases)
