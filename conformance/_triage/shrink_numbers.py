"""The reducer's steps that make numbers smaller."""

import random
from collections.abc import Callable, Sequence
from itertools import combinations

from .places import Place
from .shrinking import Shrinking

_RANDOM_PROBES = 60


def flatten_numbers(state: Shrinking) -> None:
    """Set whole columns, then ever shorter runs of them, to 0 or 1."""
    for column in dict.fromkeys(place.column for place in state.places("number")):
        for flat in (0, 1):
            numbers = [p for p in state.places("number") if p.column == column]
            pending = [[place for place in numbers if abs(place.value) > flat]]
            for run in filter(None, pending):
                values = {place.path: flat if place.value > 0 else -flat for place in run}
                if not state.change(values, "set numbers to 0 or 1") and len(run) > 1:
                    pending += [run[: len(run) // 2], run[len(run) // 2 :]]


def lower_together(state: Shrinking) -> None:
    """Lower numbers that fail only in step: equal, in proportion, or a fixed distance apart."""
    for size in dict.fromkeys(abs(place.value) for place in state.places("number")):
        equal = [place for place in state.places("number") if abs(place.value) == size]
        if len(equal) > 1:
            _lower(state, equal, size, lambda value, lower: lower)
            state.change({place.path: -place.value for place in equal}, "turn signs")
    columns = list(dict.fromkeys(place.column for place in state.places("number")))
    for some in (columns, *combinations(columns, 2), *combinations(columns, 1)):
        for shift in (False, True):
            group = [p for p in state.places("number") if p.column in some and abs(p.value) > 1]
            if len(group) > 1:
                sizes = [abs(place.value) for place in group]
                _lower_in_step(state, group, min(sizes) if shift else max(sizes), shift)


def _lower_in_step(state: Shrinking, group: list[Place], size: int, shift: bool) -> None:
    if shift:
        _lower(state, group, size, lambda value, lower: value - size + lower, patient=False)
    else:
        _lower(state, group, size, lambda value, lower: value * lower // size, patient=False)


def lower_alone(state: Shrinking) -> None:
    for place in state.places("number"):
        if place.value < 0 and state.change({place.path: -place.value}, "turn signs"):
            place = place._replace(value=-place.value)
        _lower(state, [place], abs(place.value), lambda value, lower: lower)


def _lower(
    state: Shrinking,
    group: Sequence[Place],
    size: int,
    move: Callable[[int, int], int],
    patient: bool = True,
) -> None:
    """Search for a low stand-in for `size`. `move` gives each number's magnitude from it."""

    def works(lower: int) -> bool:
        values = {
            place.path: move(abs(place.value), lower) * (-1 if place.value < 0 else 1)
            for place in group
        }
        return state.change(values, "lower numbers together" if group[1:] else "lower a number")

    powers = [10**digits for digits in range(1, len(str(size)))]
    rungs = [rung for rung in (0, 1, 2, 3, 5, *powers, size // 2) if rung < size]
    rungs = sorted({*rungs, *(size // power for power in powers)})
    high = next(filter(works, rungs), size)
    if high == size and not patient:
        return
    low = max((rung for rung in rungs if rung < high), default=high)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if works(middle) else (middle, high)


def jump_to_small(state: Shrinking) -> bool:
    """Try the same shape with other small numbers."""
    chance = random.Random(0)
    numbers = [place for place in state.places("number") if abs(place.value) > 1]
    guesses = (
        {p.path: chance.randint(1, top) * (p.value // abs(p.value)) for p in numbers}
        for top in (9, 99, 999)
        for _ in range(_RANDOM_PROBES)
    )
    return 0 < len(numbers) <= 8 and any(
        state.change(guess, "try small numbers") for guess in guesses
    )
