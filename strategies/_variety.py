"""Cases for a target that will see only a few hundred: each is the most novel of several."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, combinations, islice
from typing import Any

from lastcent.oracles._internal import kinds, ratio

from ._derived import Derived
from ._draw import SeededDraw
from ._generator import Solved
from ._sources.shaping import Redrawn
from ._sweep import Sweep, near_copies

_RIVALS = 10
_DECIMALS = 10**4
Trait = tuple[Hashable, ...]
Column = tuple[str, list[Any]]


def varied(sweep: Sweep) -> Iterator[Solved]:
    """Yield the case with the rarest traits: a field's size, a repeat in it, a hint it hits."""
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
        yield from near_copies(generator, draw, best, donor)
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
            traits.update(
                (place, value if len(str(value)) < 10 else len(str(value))) for value in few
            )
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
    kind = kind.kind if isinstance(kind, Redrawn) else kind
    if isinstance(kind, kinds.ListOf | kinds.MapOf):
        yield f"{place} length", list(map(len, values))
    if inner := kind.inner():
        for name, column in zip(inner, kind.inner_columns(values), strict=True):
            yield from _columns(inner[name], column, f"{place}.{name}")
    elif isinstance(kind, kinds.Day):
        yield place, [day[5:] for day in values if not "01" < day[8:] < "28"]
    elif isinstance(kind, kinds.Name | kinds.Choice) or not all(map(_is_figure, values)):
        yield place, list(values)
    else:
        yield f"{place} form", [text.translate(_FORM) for text in values[:5]]
        terms = (ratio(term) for text in values for term in text.split("/"))
        yield place, [units if step == 1 else units * _DECIMALS // step for units, step in terms]


def _is_figure(value: Any) -> bool:
    return type(value) is str and bool(_FIGURE.fullmatch(value))


_FIGURE = re.compile(r"[-+]?[0-9]{1,99}([./][0-9]{1,99})?")
_FORM = str.maketrans("12345678", "99999999")
