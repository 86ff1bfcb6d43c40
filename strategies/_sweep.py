"""The sweep: an endless run of cases in blocks, each of which depends on its own seed alone."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, count, cycle, islice
from typing import Any

from lastcent.oracles._internal import Case, Draw, SeededDraw, kinds, ratio

from ._derived import Derived
from ._generator import AnyGenerator, NothingToGenerate, Solved

BLOCK = 250
_TINY_IN_A_BLOCK = 50
_MOST_REFUSED = 3000
_RIVALS = 10
_DECIMALS = 10**4
_FIGURE = re.compile(r"[-+]?[0-9]{1,99}([./][0-9]{1,99})?")
_FORM = str.maketrans("12345678", "99999999")
Trait = tuple[Hashable, ...]
Column = tuple[str, list[Any]]


class Sweep:
    def __init__(
        self, generator: AnyGenerator, seed: int, tick: Callable[[], None] = lambda: None
    ) -> None:
        """Start a sweep. `tick` is called before each try at a case, and may raise to end it."""
        self.generator, self.seed, self._tick = generator, seed, tick
        families = generator.families().items()
        places = [(turn / turns, family) for family, turns in families for turn in range(turns)]
        self.turns = [family for _, family in sorted(places, key=lambda place: place[0])]
        """One round, with each family's turns spread through it and the rarest first."""

    def cases(self, total: int | None = None, job: int = 0, jobs: int = 1) -> Iterator[Solved]:
        """Yield this job's share of the first `total` cases, which no count of jobs changes."""
        for number in count(job, jobs):
            size = BLOCK if total is None else min(BLOCK, total - number * BLOCK)
            if size <= 0:
                return
            yield from islice(self.block(number), size)

    @cached_property
    def _tiny(self) -> list[Case]:
        return list(self.generator.tiny())

    def block(self, number: int) -> Iterator[Solved]:
        """Yield a block, with the tiny cases late, since a slow target may never get that far."""
        constructed = self.constructed(number)
        yield from islice(constructed, BLOCK - _TINY_IN_A_BLOCK)
        stride = -(-len(self._tiny) // _TINY_IN_A_BLOCK)
        if 0 < number <= stride:
            yield from filter(None, map(self.generator.admit, self._tiny[number - 1 :: stride]))
        yield from constructed

    def constructed(self, number: int) -> Iterator[Solved]:
        generator = self.generator
        draw = SeededDraw(f"{self.seed}:{generator.oracle.name}:{number}", generator.hints)
        donor = generator.oracle.example
        refused = 0
        yield from filter(None, map(generator.admit, generator.rare() if number == 1 else ()))
        for family in cycle(self.turns):
            self._tick()
            solved = generator.fit(draw, family(draw))
            refused = 0 if solved else refused + 1
            if refused > _MOST_REFUSED:
                raise NothingToGenerate(f"none of {_MOST_REFUSED} cases in a row fits the limits")
            if not solved:
                continue
            # A slow target sees only the first block, where each case should be of another shape.
            if number:
                made = [solved, *generator.harder(draw, solved)]
            else:
                made = [generator.hardest(draw, solved)]
            yield from made
            yield from _near_copies(generator, draw, made[-1], donor)
            donor = made[-1].case


def _near_copies(cases: AnyGenerator, draw: Draw, solved: Solved, donor: Case) -> Iterator[Solved]:
    while draw.chance(22):
        copies = (cases.near(draw, solved.case, donor) for _ in range(3))
        # A stale answer shows only where the right one has changed.
        is_unknown = solved.answer is None
        changed = (copy for copy in copies if copy and (is_unknown or copy.answer != solved.answer))
        yield from islice(changed, 1)


def varied(sweep: Sweep) -> Iterator[Solved]:
    """Yield cases for a target that will see only a few hundred.

    Each has the rarest traits of several: a field's size, a repeat in it, a hint that it hits.
    """
    generator = sweep.generator
    if not isinstance(generator, Derived):
        yield from sweep.cases()
        return
    draw, hints = SeededDraw(f"{sweep.seed}:varied", generator.hints), generator.hints
    marked = frozenset((*hints.whole, *(int(number * _DECIMALS) for number in hints.numbers)))
    hard, plain = sweep.constructed(0), sweep.cases(job=1)
    sent: Counter[Trait] = Counter()
    donor = generator.oracle.example
    while True:
        rivals = chain(islice(hard, _RIVALS // 2), islice(plain, _RIVALS // 2))
        best, traits = max(
            ((solved, _traits(generator, solved, marked)) for solved in rivals),
            key=lambda rival: sum(10**6 // (1 + sent[trait]) ** 2 for trait in rival[1]),
        )
        sent.update(traits)
        yield best
        yield from _near_copies(generator, draw, best, donor)
        donor = best.case


def _traits(generator: Derived[Any, Any], solved: Solved, marked: frozenset[int]) -> set[Trait]:
    traits: set[Trait] = {(name,) for name in generator.met(solved.case, solved.working)}
    totals: list[tuple[str, int]] = []
    for place, values in (*_columns(generator.kind, [solved.case]), *_answer(solved.answer)):
        if set(map(type, values)) == {int}:
            traits.update((place, *trait) for trait in _of_numbers(values, marked))
            totals.append((place, abs(sum(values))))
        else:
            few = islice(dict.fromkeys(values), 6)
            traits.update((place, it if len(str(it)) < 10 else len(str(it))) for it in few)
    for (first, left), (second, right) in combinations(totals, 2):
        if left > 3 and -2 < left - right < 2:
            traits.add((first, second, left - right))
    return traits


def _of_numbers(values: Sequence[int], marked: frozenset[int]) -> Iterator[Trait]:
    low, high, total = min(values), max(values), sum(values)
    yield "size", low < 0, len(str(max(high, -low))) // 2
    if 0 in values:
        yield "zero", values[-1] == 0
    for number in sorted(marked.intersection(values))[-3:]:
        yield "is", abs(number)
    if len(values) > 1:
        if total in marked or not total:
            yield "sum", abs(total)
        if values[-1] == values[-2]:
            yield "ends twice", low == high
        if low < 0 and -low in values:
            yield ("mirrored",)


def _answer(answer: Any) -> Iterator[Column]:
    for name, value in answer.items() if type(answer) is dict else [("", answer)]:
        values = value if type(value) is list else [value]
        yield f"={name}", [number for number in values if type(number) is int]
        yield f"={name} form", [(len(text), text[:1]) for text in values[:1] if type(text) is str]


def _columns(kind: Any, values: Sequence[Any], place: str = "") -> Iterator[Column]:
    """Yield the values of each field in all rows, as numbers or as short words."""
    kind = kind.kind or kind
    if isinstance(kind, kinds.ListOf | kinds.MapOf):
        yield f"{place} length", list(map(len, values))
    if kind.kinds:
        for name, column in zip(kind.kinds, kind.inner_columns(values), strict=True):
            yield from _columns(kind.kinds[name], column, f"{place}.{name}")
    elif isinstance(kind, kinds.Day):
        yield place, [day[5:] for day in values if not "01" < day[8:] < "28"]
    elif isinstance(kind, kinds.Name | kinds.Choice) or not all(
        type(value) is str and _FIGURE.fullmatch(value) for value in values
    ):
        yield place, list(values)
    else:
        yield f"{place} form", [text.translate(_FORM) for text in values[:5]]
        terms = (ratio(term) for text in values for term in text.split("/"))
        yield place, [units if step == 1 else units * _DECIMALS // step for units, step in terms]
