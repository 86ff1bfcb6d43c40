"""The reducer: simplifies failing calls as plain data, inside the limits, keeping the symptom."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, count, filterfalse
from os.path import commonprefix
from typing import Any

from lastcent.oracles._internal import Case
from lastcent.reports._internal import encode
from lastcent.strategies import Generator
from lastcent.strategies._internal import Solved, Sweep, numbered

from .._clock import Clock
from .._io.values import type_of
from .._search.judge import Mismatch
from .places import Path, Place, at, changed, places, weight

MOST_CALLS = 5000
_LIGHTER_PROBES = 400
_CONSTRUCTED = 5000
_RANDOM_PROBES = 60
_LONG_LIST = 24
# Such names are left alone, so that an id such as e1 is not confused with an account.
_is_plain = re.compile(r"[a-z]|[a-z]?[0-9]").fullmatch
_is_short = re.compile(r"[a-z0-9]{1,4}").fullmatch


@dataclass(frozen=True)
class Shrink:
    """Calls whose last one was seen to fail, and the step that led to them."""

    calls: list[Solved]
    seen: Mismatch
    step: str


class _Spent(Exception):
    pass


class Reducer:
    """Works on a list of calls: one for a plain failure, more for an order-dependent one."""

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
        """`tried` carries over what an earlier reducer asked, so that nothing is asked twice."""
        self._generator, self._fails, self._clock = generator, fails, clock
        self._deadline, self._most_calls = deadline, most_calls
        self._type = type_of(list[generator.oracle.input_type])  # type: ignore[name-defined]
        self._tried = set() if tried is None else tried
        self.trail = trail
        self.calls = 0
        self._adopt(trail[-1].calls)

    def run(self, roughly: bool = False) -> bool:
        """Extend the trail, by the most promising steps first. False if the budget ended first."""
        with suppress(_Spent):
            self._keep_a_start()
            self._shorten_names()
            self._drop_rows()
            self._simplify()
            self._flatten_numbers()
            if roughly:
                return True
            self._descend()
            # Rounding faults come and go as numbers fall, so a descent can stall far too high.
            while len(self._cases) == 1 and (self._jump_to_lighter() or self._jump_to_small()):
                self._descend()
            return True
        return False

    def _descend(self) -> None:
        before = None
        while before != self._weight:
            before = self._weight
            self._drop_rows()
            self._simplify()
            self._flatten_numbers()
            self._rename()
            self._lower_together()
            self._lower_alone()

    def _adopt(self, calls: list[Solved]) -> None:
        self._cases = [solved.case for solved in calls]
        self._solved = {id(solved.case): solved for solved in calls}
        self._weight = weight(self._cases)

    def _within_budget(self, case: Any) -> Any:
        self._clock.checkpoint()
        if self.calls >= self._most_calls or self._clock.now() >= self._deadline:
            raise _Spent
        return case

    def _attempt(self, cases: list[Case], step: str) -> bool:
        self._within_budget(cases)
        admitted = [self._solved.get(id(c)) or self._generator.admit_changed(c) for c in cases]
        calls = [solved for solved in admitted if solved]
        cases = [solved.case for solved in calls]
        if not calls or len(calls) < len(admitted) or weight(cases) >= self._weight:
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

    def _set(self, changes: dict[Path, Any], step: str) -> bool:
        """Calls that share a cache key must stay alike, so each change is tried on all at once."""
        try:
            alike = _mirrored(self._cases, changes) if 1 < len(self._cases) < 5 else changes
            options = [changed(self._cases, alike)]
            if len(alike) > len(changes):
                options.append(changed(self._cases, changes))
        except (LookupError, TypeError, AttributeError):
            # A repair has moved things since these places were listed.
            return False
        return any(self._attempt(cases, step) for cases in options)

    def _places(self, kind: str) -> list[Place]:
        return [place for place in places(self._cases, self._type) if place.kind == kind]

    def _keep_a_start(self) -> None:
        """A call costs more the larger its case, so ever longer starts of a long list go first."""
        long = (p for p in self._places("rows") if p.column and len(p.value) > _LONG_LIST)
        if place := max(long, key=lambda place: weight(place.value), default=None):
            length, step = len(place.value), f"drop from {place.column[-1]}"
            sizes = reversed(list(_halving(length // 4)))
            any(self._set({place.path: _without(place.value, n, length)}, step) for n in sizes)

    def _drop_rows(self) -> None:
        """From the heaviest list first, since whatever is inside a dropped row goes with it."""
        done: set[Path] = set()
        while lists := [place for place in self._places("rows") if place.path not in done]:
            for place in sorted(lists, key=lambda place: weight(place.value), reverse=True):
                done.add(place.path)
                if self._drop_from(place):
                    break

    def _drop_from(self, place: Place) -> bool:
        """Drop runs of rows, from all of them down to one at a time."""
        rows, dropped = place.value, False
        step = f"drop from {place.column[-1]}" if place.column else "drop earlier calls"
        for size in _halving(len(rows)):
            start = 0
            while start < len(rows):
                if self._set({place.path: _without(rows, start, size)}, step):
                    rows, dropped = _without(rows, start, size), True
                    with suppress(LookupError):
                        rows = at(self._cases, place.path)
                else:
                    start += size
        return dropped

    def _simplify(self) -> None:
        def works(index: int, simpler: Case) -> bool:
            case = self._cases[index]
            fields = {(index, key): new for key, new in simpler.items() if new != case[key]}
            return self._set(fields, "simplify")

        for index in range(len(self._cases)):
            while any(works(index, one) for one in self._generator.simpler(self._cases[index])):
                pass

    def _flatten_numbers(self) -> None:
        """Set whole columns, then ever shorter runs of them, to 0 or 1."""
        for column in dict.fromkeys(place.column for place in self._places("number")):
            for flat in (0, 1):
                numbers = [p for p in self._places("number") if p.column == column]
                pending = [[place for place in numbers if abs(place.value) > flat]]
                for run in filter(None, pending):
                    values = {place.path: flat if place.value > 0 else -flat for place in run}
                    if not self._set(values, "set numbers to 0 or 1") and len(run) > 1:
                        pending += [run[: len(run) // 2], run[len(run) // 2 :]]

    def _lower_together(self) -> None:
        """Numbers often fail only in step: equal, in proportion, or a fixed distance apart."""
        for size in dict.fromkeys(abs(place.value) for place in self._places("number")):
            equal = [place for place in self._places("number") if abs(place.value) == size]
            if len(equal) > 1:
                self._lower(equal, size, lambda value, lower: lower)
                self._set({place.path: -place.value for place in equal}, "turn signs")
        columns = list(dict.fromkeys(place.column for place in self._places("number")))
        for some in (columns, *combinations(columns, 2), *combinations(columns, 1)):
            for shift in (False, True):
                group = [p for p in self._places("number") if p.column in some and abs(p.value) > 1]
                if len(group) > 1:
                    sizes = [abs(place.value) for place in group]
                    self._lower_in_step(group, min(sizes) if shift else max(sizes), shift)

    def _lower_in_step(self, group: list[Place], size: int, shift: bool) -> None:
        if shift:
            self._lower(group, size, lambda value, lower: value - size + lower, patient=False)
        else:
            self._lower(group, size, lambda value, lower: value * lower // size, patient=False)

    def _lower_alone(self) -> None:
        for place in self._places("number"):
            if place.value < 0 and self._set({place.path: -place.value}, "turn signs"):
                place = place._replace(value=-place.value)
            self._lower([place], abs(place.value), lambda value, lower: lower)

    def _lower(
        self,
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
            return self._set(values, "lower numbers together" if group[1:] else "lower a number")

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

    def _shorten_names(self) -> None:
        """One call a column makes a case readable, however little else the budget allows."""
        for column in dict.fromkeys(place.column for place in self._named()):
            if not all(map(_is_short, names := sorted(self._names(column)))):
                self._letter(names)

    def _letter(self, names: list[str]) -> bool:
        """Call them a, b, c, in their order, passing over what other columns use."""
        columns = {place.column for place in self._named()}
        taken = {name for column in columns for name in self._names(column)}.difference(names)
        letters = filterfalse(taken.__contains__, map(numbered, count()))
        return self._respell(dict(zip(names, letters, strict=False)))

    def _rename(self) -> None:
        """Each name is changed everywhere at once, so that what refers to it still does."""
        for column in dict.fromkeys(place.column for place in self._named()):
            names = sorted(self._names(column))
            if all(map(_is_plain, names)) and not "".join(names).isalpha():
                continue
            if not self._letter(names):
                for cut in _halving(len(commonprefix(names))):
                    if self._respell({name: name[cut:] for name in names}):
                        break
            for name in filterfalse(_is_plain, self._names(column)):
                shorter = (
                    _without(name, i, n)
                    for n in _halving(len(name))
                    for i in range(0, len(name), n)
                )
                any(self._respell({name: new}) for new in (*"abc", *shorter) if new)

    def _named(self) -> list[Place]:
        mappings = [place for place in self._places("rows") if isinstance(place.value, dict)]
        return [*mappings, *self._places("text")]

    def _names(self, column: Path) -> list[str]:
        named = [place for place in self._named() if place.column == column]
        found = (name for p in named for name in (p.value if p.kind == "rows" else [p.value]))
        return list(dict.fromkeys(found))

    def _respell(self, names: dict[str, str]) -> bool:
        cases = self._cases
        # Inner places first, while the keys on the way to them are still the old ones.
        named = self._named()
        texts = {p.path: names[p.value] for p in named if p.kind == "text" and p.value in names}
        cases = changed(cases, texts)
        for place in reversed([place for place in named if place.kind == "rows"]):
            rows = {names.get(key, key): row for key, row in at(cases, place.path).items()}
            cases = changed(cases, {place.path: rows})
        return self._attempt(cases, "simplify names")

    def _jump_to_lighter(self) -> bool:
        """Try the lightest tiny cases, and then the lightest that the generator constructs."""
        length = len(encode(self._cases[0]))
        sweep = Sweep(self._generator, 0, self._clock.checkpoint).cases(_CONSTRUCTED)
        constructed = (self._within_budget(solved.case) for solved in sweep)
        tiny = list(self._generator.tiny())
        known = set(map(encode, tiny))
        for cases in (tiny, (case for case in constructed if encode(case) not in known)):
            short = (one for one in cases if len(encode(one)) <= length + 10)
            lighter = [one for one in short if weight([one]) < self._weight]
            lighter.sort(key=weight)
            if any(self._attempt([one], "try a smaller case") for one in lighter[:_LIGHTER_PROBES]):
                return True
            if 0 < len(lighter) < _LIGHTER_PROBES:
                break
        return False

    def _jump_to_small(self) -> bool:
        """Try the same shape with other small numbers."""
        chance = random.Random(0)
        numbers = [place for place in self._places("number") if abs(place.value) > 1]
        guesses = (
            {p.path: chance.randint(1, top) * (p.value // abs(p.value)) for p in numbers}
            for top in (9, 99, 999)
            for _ in range(_RANDOM_PROBES)
        )
        return 0 < len(numbers) <= 8 and any(self._set(one, "try small numbers") for one in guesses)


def _mirrored(cases: list[Case], changes: dict[Path, Any]) -> dict[Path, Any]:
    """The changes, and the same in each other call that holds the same value there."""
    alike = dict(changes)
    for path, new in changes.items():
        for index in range(len(cases) if path else 0):
            with suppress(LookupError, TypeError):
                if at(cases[index], path[1:]) == at(cases, path):
                    alike.setdefault((index, *path[1:]), new)
    return alike


def _halving(size: int) -> Iterator[int]:
    while size:
        yield size
        size //= 2


def _without(rows: Any, start: int, size: int) -> Any:
    if isinstance(rows, dict):
        return dict(_without(list(rows.items()), start, size))
    return rows[:start] + rows[start + size :]
