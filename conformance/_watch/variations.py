"""Cases that differ from a seed in one thing: a choice, a key of a table, a number or a row."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial, reduce
from itertools import islice
from operator import getitem
from typing import Any

from lastcent.strategies import Generator
from lastcent.strategies._internal import Knob, SeededDraw, Solved

from .explored import Explored, Job, Seed, column_of
from .source import safe_texts

_MOST_CHOICES = 16
_MOST_KNOBS = 12
_MOST_VALUES = 8
_MOST_WORDS = 40


class Variations:
    def __init__(
        self, explored: Explored, generator: Generator[Any, Any], draw: SeededDraw
    ) -> None:
        self._explored, self._generator, self._draw = explored, generator, draw
        self._turned = partial(turned, generator, draw)
        self._values = defaultdict[Hashable, list[int]](list)
        """For a table and a number that moves its key, values that gave new keys."""
        self._words_tried: set[Hashable] = set()

    def of_a_branch(self, seed: Seed) -> Job:
        """Change each part of a case in turn. That finds a next condition, or a stale cache."""
        knobs = self._draw.shuffled(self._knobs(seed))[:_MOST_KNOBS]
        cases = (
            case
            for knob in knobs
            for case in (self._choices(seed, knob) if knob.sort == "choice" else ())
            or [self._turned(seed.solved, knob)]
        )
        yield list(filter(None, cases))

    def of_a_key(self, seed: Seed, new: list[int]) -> Job:
        """Try a new key beside each choice, and each number, that leads to another key."""
        points = self._explored.points.all
        line = points[new[-1]][:2]

        def keys(other: Seed) -> set[int]:
            return {n for n in other.trace.ran if points[n].kind == "key" and points[n][:2] == line}

        turns: list[tuple[Knob, Solved | None]] = []
        for knob in self._knobs(seed)[: 2 * _MOST_KNOBS]:
            influence = self._explored.influence(line, knob)
            if knob.sort == "text" or influence < 0.1:
                continue
            if knob.sort == "choice":
                turns += ((knob, case) for case in self._choices(seed, knob))
                continue
            values = self._values[line, column_of(knob)]
            if knob.steps not in values and len(values) < _MOST_VALUES:
                values.append(knob.steps)
            others = [steps for steps in values if steps != knob.steps]
            turns += ((knob, self._set(seed, knob, steps)) for steps in others)
        sent = [(knob, case) for knob, case in turns if case]
        reached = yield [case for _, case in sent]
        for (knob, _), other in zip(sent, reached, strict=True):
            if other and (found := keys(other)):
                self._explored.learn(line, knob, found != keys(seed))

    def with_other_words(self, seed: Seed) -> Job:
        """Where a part of the case was looked up or compared, put the table's own keys there."""
        points, cases = self._explored.points, []
        knobs = [knob for knob in self._knobs(seed) if knob.sort in ("text", "number")]
        for table, parts in sorted(seed.trace.keys.items()):
            for knob in knobs:
                if (table, column_of(knob)) in self._words_tried:
                    continue
                value = reduce(getitem, knob.path, seed.solved.case)
                words = points.words.get(table, [])
                if values := list(
                    islice(_swapped(value, parts, words, self._is_safe), _MOST_WORDS)
                ):
                    self._words_tried.add((table, column_of(knob)))
                    cases += [
                        self._generator.changed(seed.solved.case, knob.path, new) for new in values
                    ]
        yield list(filter(None, cases))

    def at_random(self, seed: Seed) -> Job:
        """Vary a case twice over, since a cache shows only on two calls that nearly agree."""
        draw, knobs = self._draw, self._knobs(seed)
        first = self._turned(seed.solved, draw.choice(knobs)) if knobs else None
        cases = [first or self._generator.near(draw, seed.solved.case, seed.solved.case)]
        if first and (knobs := self._generator.knobs(draw, first.case)):
            cases.append(self._turned(first, draw.choice(knobs)))
        reached = yield list(filter(None, cases))
        # The oracle's hard cases, such as exact halves, from a case that is still in the branch.
        rarest = min(sorted(seed.trace.ran), key=self._explored.counts.__getitem__)
        start = next((it for it in reached[::-1] if it and rarest in it.trace.ran), seed)
        yield [self._generator.hardest(draw, start.solved)]

    def _knobs(self, seed: Seed) -> list[Knob]:
        knobs = self._generator.knobs(self._draw, seed.solved.case)
        return [knob for knob in knobs if knob.sort == "text" or knob.low < knob.high]

    def _choices(self, seed: Seed, knob: Knob) -> list[Solved | None]:
        others = [steps for steps in range(knob.low, knob.high + 1) if steps != knob.steps]
        return [self._set(seed, knob, n) for n in self._draw.shuffled(others)[:_MOST_CHOICES]]

    def _set(self, seed: Seed, knob: Knob, steps: int) -> Solved | None:
        if not knob.low <= steps <= knob.high:
            return None
        return self._generator.changed(seed.solved.case, knob.path, knob.write(steps))

    def _is_safe(self, word: str | int) -> bool:
        """Return whether the source spells a word out in a place that holds no secret."""
        return any(str(word) in safe_texts(file) for file in self._explored.points.files)


def _swapped(
    value: Any, parts: list[str | int], words: list[str | int], is_safe: Callable[[str | int], bool]
) -> Iterator[Any]:
    """Yield the value with each word in the place of a part of a key, if it holds that part."""
    for part in parts[:4]:
        if type(value) is int and part == value:
            yield from (word for word in words if type(word) is int and is_safe(word))
        elif type(value) is str and type(part) is str and part:
            at = value.casefold().find(part.casefold())
            for word in words if at >= 0 else ():
                if type(word) is str and word != part and is_safe(word):
                    yield value[:at] + word + value[at + len(part) :]


def turned(
    generator: Generator[Any, Any], draw: SeededDraw, solved: Solved, knob: Knob
) -> Solved | None:
    """Return the case with a knob at a new value, a near one, or one of another size."""
    if knob.sort in ("text", "choice") or (knob.sort == "number" and draw.chance(40)):
        value = knob.redraw(draw)
    else:
        reach = (3, abs(knob.steps) // 50, abs(knob.steps), knob.high - knob.low)
        far = max(1, draw.choice(reach[:3] if knob.sort == "length" else reach))
        ends = max(knob.low, knob.steps - far), min(knob.high, knob.steps + far)
        value = knob.write(draw.integer(*ends))
    return generator.changed(solved.case, knob.path, value)
