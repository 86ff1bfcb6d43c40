"""Lists whose rows must follow on from each other: days in a row, rising tiers, bands that join.

The solver moves one number at a time, so it cannot mend every row of a long list. Whole columns
are laid out instead, and the oracle is asked which layouts it accepts.
"""

from collections.abc import Iterator
from itertools import accumulate, islice, permutations, product
from typing import Any, NamedTuple

from lastcent.oracles._internal import Case, Draw, Kind, ListOf, Path, at, clamp, kinds, replaced

from ._derived import Derived

_PROBED_ROWS = 30
_ENOUGH_PLAIN = 4
_MOST_LAYOUTS = 3
_WAYS = (*["free"] * 3, *["rising"] * 3, "next", "next", "falling", "same")


class Layout(NamedTuple):
    ways: dict[Path, str]
    """How each column of numbers runs down the list. One that is left out is free."""
    joined: tuple[Path, Path, int] | None = None
    """A row's start, its end, and how far the next row starts after that end."""


class Rows:
    """One list of a case, and what was learnt of the conditions on its rows."""

    def __init__(self, path: Path, kind: ListOf) -> None:
        self.path, self.probed = path, clamp(_PROBED_ROWS, kind.low, kind.high)
        self._item = kind.item
        self._columns = dict(_inside(kind.item, kinds.Number))
        self.layouts: list[Layout] = []

    def learn(self, draw: Draw, cases: Derived[Any, Any]) -> None:
        """Find layouts that the oracle accepts, unless the usual ways can make the list long."""

        def probe(layout: Layout) -> Case:
            rows = self._item.many(kinds.DrawContext(draw), self.probed)
            return self.laid_out(draw, replaced(cases.drawn(draw), self.path, rows), layout)

        def passes(layout: Layout) -> bool:
            return bool(cases.admit(probe(layout)))

        tried = (Derived.fit(cases, draw, probe(Layout({}))) for _ in range(40))
        if len(list(islice(filter(None, tried), _ENOUGH_PLAIN))) == _ENOUGH_PLAIN:
            return
        guesses = (self._guess(draw) for _ in range(1200 if self._columns else 0))
        for layout in islice(filter(passes, guesses), _MOST_LAYOUTS):
            # A column that was laid out for no reason would hide its faults.
            for column, way in product(self._columns, ("rising", "free")):
                looser = layout._replace(ways=layout.ways | {column: way})
                if any(passes(looser) for _ in range(8)):
                    layout = looser
            self.layouts.append(layout)

    def _guess(self, draw: Draw) -> Layout:
        pairs = [
            (start, end)
            for (start, first), (end, second) in permutations(self._columns.items(), 2)
            if (type(first), first.places) == (type(second), second.places)
        ]
        joined = (*draw.choice(pairs), draw.integer(0, 1)) if pairs and draw.chance(30) else None
        return Layout({column: draw.choice(_WAYS) for column in self._columns}, joined)

    def are_many(self, draw: Draw, case: Case) -> bool:
        """Return whether to lay out the list. The solver does as well with a pair of rows."""
        count = len(at(case, self.path))
        return count > 2 or (count == 2 and draw.chance(50))

    def laid_out(self, draw: Draw, case: Case, layout: Layout) -> Case:
        rows = at(case, self.path)
        count = len(rows)
        columns = {
            column: _run(draw, way, self._columns[column].low, self._columns[column].high, count)
            for column, way in layout.ways.items()
            if way != "free"
        }
        if layout.joined:
            start, end, gap = layout.joined
            low, high = self._columns[start].low, self._columns[end].high
            edges = _run(draw, "rising", low, high, count + 1)
            columns |= {start: edges[:-1], end: [edge - gap for edge in edges[1:]]}
        for column, values in columns.items():
            kind = self._columns[column]
            written = (kind.write(clamp(value, kind.low, kind.high)) for value in values)
            rows = [replaced(row, column, value) for row, value in zip(rows, written, strict=True)]
        changed: Case = replaced(case, self.path, rows)
        return changed


def lists_in(kind: Kind) -> list[Rows]:
    """List the lists that can have three rows, other than those inside another list."""
    return [Rows(path, found) for path, found in _inside(kind, ListOf) if found.high > 2]


def _inside(kind: Kind, wanted: type, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(kind, kinds.Fields):
        for key, field in kind.kinds.items():
            yield from _inside(field, wanted, (*path, key))
    elif isinstance(kind, wanted):
        yield path, kind


def _run(draw: Draw, way: str, low: int, high: int, count: int) -> list[int]:
    room = max(1, (high - low) // count)
    least, most = {"same": (0, 0), "next": (1, 1)}.get(way, (1, draw.magnitude(min(2, room), room)))
    # With one wide step for certain, a rising column cannot pass for consecutive.
    steps = draw.shuffled([most, *(draw.integer(least, most) for _ in range(count - 2))])
    first = low if draw.chance(30) else draw.integer(low, max(low, high - sum(steps)))
    return list(accumulate(steps, initial=first))[:: -1 if way == "falling" else 1]
