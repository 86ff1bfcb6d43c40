"""The reducer: simplifies failing calls as plain data, inside the limits, keeping the symptom."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations, count, filterfalse, groupby, product
from os.path import commonprefix
from typing import Any, Literal, NamedTuple

from msgspec import inspect as types

from lastcent.oracles._internal import Case
from lastcent.reports._internal import encode
from lastcent.strategies import Generator
from lastcent.strategies._internal import Path, Solved, Sweep, at, numbered

from .._clock import Clock
from .._contracts.answers import forms_of
from .._errors import OutOfTime
from .._io.values import type_of
from .._search.judge import Mismatch

MOST_CALLS = 5000
_LIGHTER_PROBES = 400
_RANDOM_PROBES = 60
_CONSTRUCTED = 5000
_LONG_LIST = 24
# Such names are left alone, so that an id such as e1 is not confused with an account.
_is_plain = re.compile(r"[a-z]|[a-z]?[0-9]").fullmatch
_is_short = re.compile(r"[a-z0-9]{1,4}").fullmatch


class Shrink(NamedTuple):
    """Calls whose last one was seen to fail, and the step that led to them."""

    calls: list[Solved]
    seen: Mismatch
    step: str


class Place(NamedTuple):
    path: Path
    column: Path
    """The path without its row numbers and names: places that play the same part share it."""
    kind: Literal["rows", "number", "text"]
    value: Any


@dataclass
class Reducer:
    """Shrinks a list of calls: one for a plain failure, more for an order-dependent one."""

    generator: Generator[Any, Any]
    trail: list[Shrink]
    fails: Callable[[list[Solved]], Mismatch | None]
    clock: Clock
    deadline: float
    most_calls: int = MOST_CALLS
    tried: set[int] = field(default_factory=set)
    """What an earlier reducer asked, so that nothing is asked twice."""

    def run(self, roughly: bool = False) -> bool:
        """Extend the trail, by the most promising steps first. False if the budget ended first."""
        self._type = type_of(list[self.generator.oracle.input_type])  # type: ignore[name-defined]
        self._adopt(self.trail[-1].calls)
        with suppress(OutOfTime):
            self._keep_a_start()
            for column in self._names():
                if not all(map(_is_short, names := self._names()[column])):
                    self._letter(names)
            self._take_large_steps()
            while not roughly:
                self._descend()
                # Rounding faults come and go as numbers fall, so a descent can stall far too high.
                if self._cases[1:] or not (self._jump_to_lighter() or self._jump_to_small()):
                    break
            return True
        return False

    def _take_large_steps(self) -> None:
        self._drop_rows()
        for index in range(len(self._cases)):
            while self._simplify(index):
                pass
        self._flatten_numbers()

    def _descend(self) -> None:
        before = None
        while before != self._weight:
            before = self._weight
            self._take_large_steps()
            self._rename()
            self._lower_together()
            for place in self._places("number"):
                if place.value < 0 and self._change({place.path: -place.value}, "turn signs"):
                    place = place._replace(value=-place.value)
                self._lower([place])

    def _adopt(self, calls: list[Solved]) -> None:
        self._cases = [solved.case for solved in calls]
        self._solved = {id(solved.case): solved for solved in calls}
        self._weight = weight(self._cases)

    def _check_budget(self) -> None:
        self.clock.checkpoint()
        if self.most_calls <= 0 or self.clock.now() >= self.deadline:
            raise OutOfTime

    def _attempt(self, cases: list[Case], step: str) -> bool:
        """Adopt these cases if they are valid, simpler, and still fail. Return whether so."""
        self._check_budget()
        admitted = [self._solved.get(id(it)) or self.generator.admit_changed(it) for it in cases]
        calls = [solved for solved in admitted if solved]
        cases = [solved.case for solved in calls]
        is_simpler = len(calls) == len(admitted) > 0 and weight(cases) < self._weight
        if not is_simpler or (fingerprint := hash(encode(cases))) in self.tried:
            return False
        self.tried.add(fingerprint)
        self.most_calls -= 1
        if seen := self.fails(calls):
            add_step(self.trail, Shrink(calls, seen, step))
            self._adopt(calls)
        return seen is not None

    def _change(self, changes: dict[Path, Any], step: str) -> bool:
        """Attempt new values, in all calls at once first, since those may share a cache key."""
        cases, alike = self._cases, {}
        for path, index in product(changes if 1 < len(cases) < 5 else (), range(len(cases))):
            with suppress(LookupError, TypeError):
                if path and at(cases[index], path[1:]) == at(cases, path):
                    alike[index, *path[1:]] = changes[path]
        try:
            options = [_changed(cases, it) for it in (alike and alike | changes, changes) if it]
        except (LookupError, TypeError, AttributeError):
            # A repair has moved things since these places were listed.
            return False
        return any(self._attempt(option, step) for option in options)

    def _places(self, kind: str) -> list[Place]:
        return [place for place in places(self._cases, self._type) if place.kind == kind]

    def _keep_a_start(self) -> None:
        """Try ever longer starts of a long list, since a call costs more the larger its case."""
        long = (it for it in self._places("rows") if it.column and len(it.value) > _LONG_LIST)
        if place := max(long, key=lambda place: weight(place.value), default=None):
            length, step = len(place.value), f"drop from {place.column[-1]}"
            sizes = reversed(list(_halving(length // 4)))
            any(self._change({place.path: _without(place.value, n, length)}, step) for n in sizes)

    def _drop_rows(self) -> None:
        """Drop rows from the heaviest list first, since all that is inside a row goes with it."""
        done: set[Path] = set()
        while lists := [place for place in self._places("rows") if place.path not in done]:
            for place in sorted(lists, key=lambda place: weight(place.value), reverse=True):
                done.add(place.path)
                if self._drop_from(place):
                    break

    def _drop_from(self, place: Place) -> bool:
        """Drop runs of rows, from all of them down to one at a time."""
        rows = place.value
        step = f"drop from {place.column[-1]}" if place.column else "drop earlier calls"
        for size in _halving(len(rows)):
            start = 0
            while start < len(rows):
                if self._change({place.path: (fewer := _without(rows, start, size))}, step):
                    rows = fewer
                    with suppress(LookupError):
                        rows = at(self._cases, place.path)
                else:
                    start += size
        return rows is not place.value

    def _simplify(self, index: int) -> bool:
        """Take one of the steps that the contract's generator knows."""
        for simpler in self.generator.simpler(case := self._cases[index]):
            fields = {(index, key): new for key, new in simpler.items() if new != case[key]}
            if self._change(fields, "simplify"):
                return True
        return False

    def _rename(self) -> None:
        """Simplify each name everywhere at once, so that what refers to it still does."""
        for column in self._names():
            names = self._names()[column]
            if all(map(_is_plain, names)) and not "".join(names).isalpha():
                continue
            if not self._letter(names):
                cuts = _halving(len(commonprefix([*names])))
                any(self._respell({name: name[cut:] for name in names}) for cut in cuts)
            for name in filterfalse(_is_plain, sorted(self._names()[column])):
                runs = ((start, n) for n in _halving(len(name)) for start in range(0, len(name), n))
                shorter = (_without(name, *run) for run in runs)
                any(self._respell({name: new}) for new in (*"abc", *shorter) if new)

    def _mappings(self) -> list[Place]:
        return [place for place in self._places("rows") if isinstance(place.value, dict)]

    def _names(self) -> dict[Path, set[str]]:
        """Return the keys of mappings, and the texts, by their column."""
        names = defaultdict[Path, set[str]](set)
        for place in (*self._mappings(), *self._places("text")):
            names[place.column].update(place.value if place.kind == "rows" else [place.value])
        return names

    def _letter(self, names: set[str]) -> bool:
        """Call them a, b, c, in their order, passing over what other columns use."""
        taken = set().union(*self._names().values()) - names
        letters = filterfalse(taken.__contains__, map(numbered, count()))
        return self._respell(dict(zip(sorted(names), letters, strict=False)))

    def _respell(self, names: dict[str, str]) -> bool:
        # Inner places first, while the keys on the way to them are still the old ones.
        texts = {it.path: names[it.value] for it in self._places("text") if it.value in names}
        cases = _changed(self._cases, texts)
        for place in reversed(self._mappings()):
            rows = {names.get(key, key): row for key, row in at(cases, place.path).items()}
            cases = _changed(cases, {place.path: rows})
        return self._attempt(cases, "simplify names")

    def _flatten_numbers(self) -> None:
        """Set whole columns, then ever shorter runs of them, to 0 or 1."""
        columns = dict.fromkeys(place.column for place in self._places("number"))
        for column, flat in product(columns, (0, 1)):
            numbers = [place for place in self._places("number") if place.column == column]
            pending = [[place for place in numbers if abs(place.value) > flat]]
            for run in filter(None, pending):
                if not self._resize(run, [flat] * len(run), "set numbers to 0 or 1") and run[1:]:
                    pending += [run[: len(run) // 2], run[len(run) // 2 :]]

    def _resize(self, group: list[Place], sizes: list[int], step: str) -> bool:
        """Attempt other magnitudes for these numbers, each with its sign."""
        pairs = zip(group, sizes, strict=True)
        return self._change({it.path: -size if it.value < 0 else size for it, size in pairs}, step)

    def _lower_together(self) -> None:
        """Lower numbers that fail only in step: equal, in proportion, or a fixed distance apart."""
        for size in dict.fromkeys(abs(place.value) for place in self._places("number")):
            equal = [place for place in self._places("number") if abs(place.value) == size]
            if len(equal) > 1:
                self._lower(equal)
                self._change({place.path: -place.value for place in equal}, "turn signs")
        columns = list(dict.fromkeys(place.column for place in self._places("number")))
        sets = (columns, *combinations(columns, 2), *combinations(columns, 1))
        for some, shift in product(sets, (False, True)):
            group = [it for it in self._places("number") if it.column in some and abs(it.value) > 1]
            if len(group) > 1:
                self._lower(group, shift, patient=False)

    def _lower(self, group: list[Place], shift: bool = True, patient: bool = True) -> None:
        """Search for low values of these numbers, all shifted alike or else scaled alike."""
        sizes = [abs(place.value) for place in group]
        size = min(sizes) if shift else max(sizes)

        def works(lower: int) -> bool:
            new = [old - size + lower if shift else old * lower // size for old in sizes]
            step = "lower numbers together" if group[1:] else "lower a number"
            return self._resize(group, new, step)

        powers = [10**digits for digits in range(1, len(str(size)))]
        rungs = [rung for rung in (0, 1, 2, 3, 5, *powers, size // 2) if rung < size]
        rungs = sorted({*rungs, *(size // power for power in powers)})
        high = next(filter(works, rungs), size)
        low = max((rung for rung in rungs if rung < high), default=high)
        while high - low > 1 and (patient or high < size):
            middle = (low + high) // 2
            low, high = (low, middle) if works(middle) else (middle, high)

    def _jump_to_small(self) -> bool:
        """Try the same shape with other small numbers."""
        chance, tops = random.Random(0), sorted((9, 99, 999) * _RANDOM_PROBES)
        numbers = [place for place in self._places("number") if abs(place.value) > 1]
        guesses = ([chance.randint(1, top) for _ in numbers] for top in tops if len(numbers) <= 8)
        return any(self._resize(numbers, guess, "try small numbers") for guess in guesses)

    def _jump_to_lighter(self) -> bool:
        """Try the lightest tiny cases, and then the lightest that the generator constructs."""
        if self.generator.oracle.raced:
            return False  # Scripts are dear to make, and a race's tiny ones have had their turn.
        length, tiny = len(encode(self._cases[0])), list(self.generator.tiny())
        known = set(map(encode, tiny))
        sweep = Sweep(self.generator, 0, self._check_budget).cases(_CONSTRUCTED)
        for cases in (tiny, (solved.case for solved in sweep if encode(solved.case) not in known)):
            short = (case for case in cases if len(encode(case)) <= length + 10)
            lighter = sorted((case for case in short if weight([case]) < self._weight), key=weight)
            if any(self._attempt([it], "try a smaller case") for it in lighter[:_LIGHTER_PROBES]):
                return True
            if 0 < len(lighter) < _LIGHTER_PROBES:
                break
        return False


def add_step(trail: list[Shrink], shrink: Shrink) -> None:
    """Extend a trail. Steps of one kind in a row count as one."""
    if trail[-1].step == shrink.step:
        trail.pop()
    trail.append(shrink)


def places(value: Any, kind: types.Type, path: Path = (), column: Path = ()) -> Iterator[Place]:
    """Yield every list or mapping of rows, every number and every free text, outermost first."""
    if isinstance(kind, types.Metadata | types.UnionType):
        kind = forms_of(kind, value).get(type(value), types.AnyType())
    if isinstance(kind, types.StructType):
        for key, inner in ((it.name, it.type) for it in kind.fields if it.name in value):
            yield from places(value[key], inner, (*path, key), (*column, key))
    elif isinstance(kind, types.TupleType):
        for index, item in enumerate(kind.item_types):
            yield from places(value[index], item, (*path, index), (*column, index))
    elif isinstance(kind, types.CollectionType | types.DictType):
        yield Place(path, column, "rows", value)
        inner = kind.value_type if isinstance(kind, types.DictType) else kind.item_type
        for name, row in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(row, inner, (*path, name), column)
    elif type(value) in (int, str) and type(kind) in (types.IntType, types.StrType, types.AnyType):
        yield Place(path, column, "number" if type(value) is int else "text", value)


def _changed(value: Any, changes: dict[Path, Any]) -> Any:
    """Return a copy with new values at these paths. It shares every part that stays the same."""
    if () in changes:
        return changes[()]
    copy = value.copy()
    for key, paths in groupby(changes, key=lambda path: path[0]):
        copy[key] = _changed(copy[key], {path[1:]: changes[path] for path in paths})
    return copy


def weight(value: Any) -> tuple[int, int, int]:
    """Return a key by which fewer parts, then fewer characters, then lower digits sort first."""
    parts = [value]
    for part in parts:
        if type(part) in (dict, list):
            parts += [*part, *part.values()] if type(part) is dict else part
    numbers = [part for part in parts if type(part) is int]
    text = "".join(part for part in parts if type(part) is str)
    letters = sum(code - 96 if 97 <= code <= 122 else code for code in text.encode())
    return len(parts), len(text) + len("".join(map(str, numbers))), letters + sum(map(abs, numbers))


def _halving(size: int) -> Iterator[int]:
    """Yield the size, half of it, and so on down to 1."""
    return (size >> times for times in range(size.bit_length()))


def _without(rows: Any, start: int, size: int) -> Any:
    """Return a list, a mapping or a text less a run of its items."""
    if isinstance(rows, dict):
        return dict(_without(list(rows.items()), start, size))
    return rows[:start] + rows[start + size :]
