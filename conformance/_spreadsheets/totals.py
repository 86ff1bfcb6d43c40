"""Telling a row of totals from a record: its figures are the sums of a run of rows above it.

A record can equal such a sum by chance. So a row that looks like any other is a total only if its
run starts at the top or after another total, and the file also ends in a total.
"""

import operator
import re
from collections import deque
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from .spellings import figure

Figure = int | Decimal | None

_MOST_STARTS = 1000
_says_total = re.compile(r"total|\bsum(me|ma)?\b|gesamt|summe\b", re.IGNORECASE).search


class Candidate(NamedTuple):
    line: int
    id: str | None
    cells: list[str]
    figures: list[Figure]
    traits: list[object]
    """Its dates, choices and percentages, which do not add up."""
    is_unreadable: bool


class _Start(NamedTuple):
    """The rows and their sums before a place where a run may start."""

    rows: int
    sums: tuple[int | Decimal, ...]


class Totals:
    def __init__(self, labels: Iterable[int], inputs: Sequence[bool], trusted_from: int) -> None:
        """`labels` are the positions of other cells than figures, and `inputs` marks the figures
        that are no answers. Above the line `trusted_from`, a total must look unlike a record."""
        self._labels, self._always_labelled = list(labels), list(labels)
        self._always_given, self._trusted_from = list(inputs), trusted_from
        self._now = self._top = _Start(0, (0,) * len(inputs))
        self._recent: deque[_Start] = deque(maxlen=_MOST_STARTS)
        self._after_totals = deque([self._top], maxlen=_MOST_STARTS)
        self._ids: deque[str | None] = deque(maxlen=_MOST_STARTS)
        self._above: Candidate | None = None
        self._above_says_total = self._trusted = self._contradicted = False
        self.last_line = 0

    @property
    def are_doubtful(self) -> bool:
        """Whether a row was taken for a total on its sums alone, and the rest does not fit that."""
        return self._trusted and (self._contradicted or self._after_totals[-1] is not self._now)

    def take(self, row: Candidate) -> bool:
        """Return whether the row is a total. If it is not, it counts towards later ones."""
        self.last_line = row.line
        says_total = bool(_says_total(" ".join(row.cells)))
        is_named = says_total and not self._above_says_total
        lacks = not all(map(row.cells.__getitem__, self._always_labelled))
        if self._above and self._is_total(row, self._above, is_named, lacks):
            self._after_totals.append(self._now)
            return True
        self._contradicted |= is_named and self._trusted
        if lacks:
            self._always_labelled = [at for at in self._always_labelled if row.cells[at]]
        figures = row.figures
        if None in figures:
            pairs = zip(self._always_given, figures, strict=True)
            self._always_given = [given and value is not None for given, value in pairs]
            figures = [value or 0 for value in figures]
        self._recent.append(self._now)
        self._ids.append(row.id)
        self._now = _Start(self._now.rows + 1, tuple(map(operator.add, self._now.sums, figures)))
        self._above, self._above_says_total = row, says_total
        return False

    def _is_total(self, row: Candidate, above: Candidate, is_named: bool, lacks: bool) -> bool:
        pairs = zip(row.traits, above.traits, strict=True)
        if row.traits and any(own not in (None, other) for own, other in pairs):
            return False
        is_odd = lacks or row.is_unreadable
        # A row that goes on with a record has its id.
        if row.figures == above.figures or is_named or is_odd:
            if row.id and row.id in self._ids and not (is_named and is_odd):
                return False
            # Two records in a row often have the same figures.
            fewest = 1 if is_named or self._only_restates(row, above, lacks) else 2
            starts = [*self._recent, *self._after_totals, self._top]
            if (fewest == 1 or is_odd) and self._sums_a_run(row, starts, fewest, exact=False):
                return True
        has_trait = row.traits.count(None) < len(row.traits)
        if has_trait or row.line < self._trusted_from or not any(row.figures):
            return False
        last = self._after_totals[-1]
        starts = [self._top, *(self._after_totals if last is self._now else [last])]
        if self._sums_a_run(row, starts, 2, exact=True) and not (row.id and row.id in self._ids):
            self._trusted = True
            return True
        return False

    def _only_restates(self, row: Candidate, above: Candidate, lacks: bool) -> bool:
        """Return whether the row has lost its label, or has added words to the label above."""
        own, other = self._words(row), self._words(above)
        return (lacks and not own) or (bool(other) and own > other and len(self._after_totals) > 1)

    def _words(self, row: Candidate) -> set[str]:
        labels = (row.cells[at] for at in self._labels)
        return {word for label in labels if not figure(label).readings for word in label.split()}

    def _sums_a_run(
        self, row: Candidate, starts: Iterable[_Start], fewest: int, exact: bool
    ) -> bool:
        """Return whether the row's figures are the sums since one of these starts.

        With `exact`, a blank is a sum of 0, unless no record leaves it blank, as with a price.
        """
        due = [
            (at, self._now.sums[at] - (value or 0))
            for at, value in enumerate(row.figures)
            if value is not None or (exact and not self._always_given[at])
        ]
        if not due:
            return False
        first, before = due[0]
        return any(
            self._now.rows - start.rows >= fewest
            and all(start.sums[at] == sum_ for at, sum_ in due)
            for start in starts
            if start.sums[first] == before
        )
