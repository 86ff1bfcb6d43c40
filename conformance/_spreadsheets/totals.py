"""Tells a row of totals from a record: its figures are the sums of a run of rows just above it.

A record can equal such a sum by chance, so the rest of the row decides which runs count. A row that
shows nothing but its sums is doubtful, and stays a total only if the file also ends in one.
"""

import operator
import re
from collections import deque
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from .spellings import figure

_MOST_STARTS = 1000
_says_total = re.compile(r"total|gesamt|summe\b|sum(?<!\wsum)(ma)?\b").search
_DIGITS = re.compile("[0-9]+")

_Start = tuple[int, tuple[int | Decimal, ...]]
"""A place where a run may start: the number of rows above it, and their sums."""


class Candidate(NamedTuple):
    line: int
    id: str | None
    cells: list[str]
    figures: list[int | Decimal | None]
    traits: list[object]
    """Its dates, choices and percentages, which do not add up."""
    refused: list[bool]
    """For each cell that cannot be read, whether it is an answer."""


class Totals:
    def __init__(self, labels: Iterable[int], inputs: Sequence[bool], doubts_from: int) -> None:
        """`labels` are the positions of the cells that are no figures. `inputs` marks the figures
        that are no answers. Above the line `doubts_from`, a doubtful row is a record."""
        self._labels, self._always_labelled = list(labels), list(labels)
        self._inputs, self._always_given, self._doubts_from = inputs, inputs, doubts_from
        self._now = self._top = 0, tuple[int | Decimal, ...]([0] * len(inputs))
        self._recent: deque[_Start] = deque(maxlen=_MOST_STARTS)
        self._after_totals: deque[_Start] = deque([self._top], _MOST_STARTS)
        self._ids: deque[str | None] = deque(maxlen=_MOST_STARTS)
        self._above: Candidate | None = None
        self._words_of_total: set[str] = set()
        self._above_says_total = self._took_doubtful = self._contradicted = False
        self.last_line = 0

    @property
    def were_misjudged(self) -> bool:
        """Return whether a doubtful row was taken for a total, and the rest does not fit that."""
        ends_in_total = self._after_totals[-1] is self._now
        return self._took_doubtful and (self._contradicted or not ends_in_total)

    def take(self, row: Candidate) -> bool:
        """Return whether the row is a total. If it is not, it counts towards later ones."""
        self.last_line, figures = row.line, row.figures
        says_total = bool(_says_total(" ".join(row.cells).lower()))
        is_named = says_total and not self._above_says_total
        lacks = not all(map(row.cells.__getitem__, self._always_labelled))
        if self._above and self._is_total(row, self._above, is_named, lacks or bool(row.refused)):
            self._after_totals.append(self._now)
            self._words_of_total = self._words(row) - self._words(self._above)
            return True
        self._contradicted |= is_named and self._took_doubtful
        if lacks:
            self._always_labelled = [at for at in self._always_labelled if row.cells[at]]
        if None in figures:
            pairs = zip(self._always_given, figures, strict=True)
            self._always_given = [given and value is not None for given, value in pairs]
            figures = [value or 0 for value in figures]
        self._recent.append(self._now)
        self._ids.append(row.id)
        self._now = self._now[0] + 1, tuple(map(operator.add, self._now[1], figures))
        self._above, self._above_says_total = row, says_total
        return False

    def _is_total(self, row: Candidate, above: Candidate, is_named: bool, is_odd: bool) -> bool:
        """`is_odd` says that the row lacks a label that records have, or has one in a field."""
        stands_out, last = is_named or is_odd, self._after_totals[-1]
        starts = self._after_totals if stands_out or last is self._now else [last]
        run = self._longest_run(row, [self._top, *starts], exact=not stands_out)
        if not (run or stands_out) or any(row.refused):
            return False
        continues = row.id and row.id in self._ids and not (is_named and is_odd)
        # A day's total may repeat the date above it.
        if continues or any(
            own != other or not stands_out for own, other in self._marks(row, above)
        ):
            return is_named and run > 1
        words, usual = self._words(row), self._words(above)
        if words and words == usual and not stands_out:
            return False
        if is_named or (is_odd and not words):
            if max(run, self._longest_run(row, self._recent, exact=False)) > (0 if is_named else 1):
                return True
        elif run > 1 and (is_odd or self._has_own_ratio(row, above)):
            return True
        # Two records in a row often have the same figures, but then each has a label of its own.
        adds_words = words > usual > set() or words & self._words_of_total
        restates = adds_words or (is_odd and not words and not row.refused)
        if run > (0 if restates else 1) and any(row.figures) and row.line >= self._doubts_from:
            self._took_doubtful = True
            return True
        return False

    def _longest_run(self, row: Candidate, starts: Iterable[_Start], exact: bool) -> int:
        """Return the most rows, since one of these starts, whose sums the row holds.

        With `exact`, a blank is a sum of 0, unless no record leaves it blank, as with a price.
        """
        (rows, sums), longest = self._now, 0
        for before, earlier in starts:
            for at, value in enumerate(row.figures):
                is_given = value is not None or (exact and not self._always_given[at])
                if is_given and sums[at] - earlier[at] != (value or 0):
                    break
            else:
                longest = max(longest, rows - before)
        return longest if row.figures.count(None) < len(row.figures) else 0

    def _marks(self, row: Candidate, above: Candidate) -> list[tuple[object, object]]:
        """Return the row's dates, choices and serial numbers, each beside the one above it."""
        texts = [(row.cells[at], above.cells[at]) for at in self._labels]
        # A number in an ignored column may be one more sum.
        texts = [pair for pair in texts if pair[0] == row.id or not figure(pair[0]).readings]
        serials = [(own, old) for own, old in texts if own != _masked(own) == _masked(old)]
        traits = zip(row.traits, above.traits, strict=True)
        return [pair for pair in [*serials, *traits] if pair[0] is not None]

    def _has_own_ratio(self, row: Candidate, above: Candidate) -> bool:
        """Return whether an answer is out of proportion, which makes its sum a second match."""
        pairs = list(zip(row.figures, above.figures, self._inputs, strict=True))
        inputs = [(own, other) for own, other, is_input in pairs if own and other and is_input]
        answers = [(own, other) for own, other, is_input in pairs if own and other and not is_input]
        return any(a * d != b * c for (a, b), (c, d) in product(inputs, answers))

    def _words(self, row: Candidate) -> set[str]:
        labels = (row.cells[at] for at in self._labels)
        return {word for label in labels if not figure(label).readings for word in label.split()}


def _masked(text: str) -> str:
    return _DIGITS.sub("#", text)
