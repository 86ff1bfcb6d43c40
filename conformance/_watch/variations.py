"""Cases that differ from a seed in one thing: a choice, a key of a table, a number or a row."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import cache, partial, reduce
from itertools import product
from operator import getitem
from typing import Any

from lastcent.strategies import Generator
from lastcent.strategies._internal import Knob, SeededDraw, Solved

from .edges import set_to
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
        self._set = partial(set_to, generator)
        self._turned = partial(turned, generator, draw)
        self._values = defaultdict[Hashable, list[int]](list)
        """For a table and a number that moves its key, values that gave new keys."""
        self._words_tried = Counter[int]()
        self._safe_texts = cache(safe_texts)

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
        """Where a text of the case was looked up or compared, put the target's own texts there."""
        points, case, cases = self._explored.points, seed.solved.case, []
        knobs = [knob for knob in self._knobs(seed) if knob.sort == "text"]
        for (table, parts), knob in product(sorted(seed.trace.keys.items()), knobs):
            text = reduce(getitem, knob.path, case)
            found = (re.search(re.escape(part), str(text), re.IGNORECASE) for part in parts if part)
            if (part := next(filter(None, found), None)) and self._words_tried[table] < 2:
                self._words_tried[table] += 1
                # A word may end up in a report, so it must be one that the source may show.
                safe = {word for file in points.files for word in self._safe_texts(file)}
                words = [word for word in points.words.get(table, ()) if word in safe]
                for word in words[:_MOST_WORDS]:
                    new = part.string[: part.start()] + word + part.string[part.end() :]
                    cases.append(self._generator.changed(case, knob.path, new))
        yield list(filter(None, cases))

    def at_random(self, seed: Seed, point: int) -> Job:
        """Vary a case twice over, since a cache shows only on two calls that nearly agree."""
        draw, explored, knobs = self._draw, self._explored, self._knobs(seed)
        if not knobs:
            return
        knob = draw.choice(knobs)
        if seed.trace.gaps and draw.chance(50):
            # What the rarest code works on is what may make it go wrong.
            site = min(seed.trace.gaps, key=explored.visits)
            knob = max(draw.shuffled(knobs)[:4], key=partial(explored.influence, site))
        if not (first := self._turned(seed.solved, knob)):
            return
        second = self._turned(first, draw.choice(self._generator.knobs(draw, first.case)))
        reached = yield [first, *filter(None, [second])]
        if reached[0]:
            explored.learn_gaps(seed, reached[0], knob)
        # The oracle's hard cases, such as exact halves, from a case that is still in the branch.
        start = next((it for it in reached[::-1] if it and point in it.trace.ran), seed)
        yield [self._generator.hardest(draw, start.solved) for _ in range(2)]

    def _knobs(self, seed: Seed) -> list[Knob]:
        knobs = self._generator.knobs(self._draw, seed.solved.case)
        return [knob for knob in knobs if knob.sort == "text" or knob.low < knob.high]

    def _choices(self, seed: Seed, knob: Knob) -> list[Solved | None]:
        others = [steps for steps in range(knob.low, knob.high + 1) if steps != knob.steps]
        return [self._set(seed, knob, n) for n in self._draw.shuffled(others)[:_MOST_CHOICES]]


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
