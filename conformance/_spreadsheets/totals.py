"""Tells a row of totals from a record: its figures are the sums of a run of rows just above it.

A record can equal such a sum by chance, so the rest of the row decides which runs count. A row that
shows nothing but its sums is doubtful, and stays a total only if the file also ends in one.
"""

import operator
import re
from collections import deque
from collections.abc import Collection, Iterable
from decimal import Decimal
from itertools import product
from typing import Any

from msgspec import Struct

from .._contracts.recorded import is_decimal
from .columns import Column
from .layout import Row
from .spellings import figure

_MOST_STARTS = 1000
_says_total = re.compile(r"total|gesamt|summe\b|sum(?<!\wsum)(ma)?\b").search
_DIGITS = re.compile("[0-9]+")

_Start = tuple[int, tuple[int | Decimal, ...]]
"""A place where a run may start: the number of rows above it, and their sums."""


class _Candidate(Struct):
    row: Row
    labels: tuple[str, ...]
    """The text of each cell that is no figure."""
    figures: list[int | Decimal | None]
    unreadable: Collection[Column]


class Totals:
    def __init__(self, positions: dict[Column, int], width: int, doubts_from: int) -> None:
        """Above the line `doubts_from`, a doubtful row is a record."""
        adding = [c for c in positions if c.is_number and c.kind not in ("percent", "places")]
        self._adding, self._inputs = [c.name for c in adding], [not c.is_answer for c in adding]
        self._traits = [c.name for c in positions if c.is_typed and c not in adding]
        self._labels = sorted({*range(width)} - {positions[column] for column in adding})
        self._always_labelled, self._always_given = [*range(len(self._labels))], self._inputs
        self._now = self._top = 0, tuple[int | Decimal, ...]([0] * len(adding))
        self._recent: deque[_Start] = deque(maxlen=_MOST_STARTS)
        self._after_totals: deque[_Start] = deque([self._top], _MOST_STARTS)
        self._ids: deque[str | None] = deque(maxlen=_MOST_STARTS)
        self._label_hashes: deque[int] = deque(maxlen=_MOST_STARTS)
        self._above: _Candidate | None = None
        self._words_of_total: set[str] = set()
        self._above_says_total = self._took_doubtful = self._contradicted = False
        self._doubts_from, self.last_line = doubts_from, 0

    def were_misjudged(self) -> bool:
        """Return whether a doubtful row was taken for a total, and the rest does not fit that."""
        ends_in_total = self._after_totals[-1] is self._now
        return self._took_doubtful and (self._contradicted or not ends_in_total)

    def take(self, row: Row, texts: list[str], unreadable: Collection[Column]) -> bool:
        """Return whether the row is a total. If it is not, it counts towards later ones."""
        values, labels = map(row.cells.get, self._adding), (*map(texts.__getitem__, self._labels),)
        figures = [value if type(value) is int else _as_figure(value) for value in values]
        own, has_blank = _Candidate(row, labels, figures, unreadable), None in figures
        says_total = bool(_says_total(" ".join(texts if has_blank else labels).lower()))
        self.last_line, is_named = row.spot[1], says_total and not self._above_says_total
        lacks = "" in labels and not all(labels[at] for at in self._always_labelled)
        if self._above and self._is_total(own, self._above, is_named, lacks or bool(unreadable)):
            self._after_totals.append(self._now)
            self._words_of_total = _words(own) - _words(self._above)
            return True
        self._contradicted |= is_named and self._took_doubtful
        if lacks:
            self._always_labelled = [at for at in self._always_labelled if labels[at]]
        if has_blank:
            pairs = zip(self._always_given, figures, strict=True)
            self._always_given = [given and value is not None for given, value in pairs]
            figures = [value or 0 for value in figures]
        self._recent.append(self._now)
        self._ids.append(row.id)
        self._label_hashes.append(hash(labels))
        self._now = self._now[0] + 1, tuple(map(operator.add, self._now[1], figures))
        self._above, self._above_says_total = own, says_total
        return False

    def _is_total(self, own: _Candidate, above: _Candidate, is_named: bool, is_odd: bool) -> bool:
        """`is_odd` says that the row lacks a label that records have, or has one in a field."""
        stands_out, last = is_named or is_odd, self._after_totals[-1]
        starts = self._after_totals if stands_out or last is self._now else [last]
        starts = starts if last is self._top else [self._top, *starts]
        run = self._longest_run(own, starts, exact=not stands_out)
        if not (run or stands_out) or any(column.is_answer for column in own.unreadable):
            return False
        continues = own.row.id and own.row.id in self._ids and not (is_named and is_odd)
        # A day's total may repeat the date above it.
        if continues or any(new != old or not stands_out for new, old in self._marks(own, above)):
            return is_named and run > 1
        words, usual = _words(own), _words(above)
        is_familiar = words == usual or hash(own.labels) in self._label_hashes
        if words and usual and is_familiar and not stands_out:
            return False
        if is_named or (is_odd and not words):
            if max(run, self._longest_run(own, self._recent, exact=False)) > (0 if is_named else 1):
                return True
        elif run > 1 and (is_odd or self._has_own_ratio(own, above)):
            return True
        # Two records in a row often have the same figures, but then each has a label of its own.
        adds_words = words > usual > set() or words & self._words_of_total
        restates = adds_words or (is_odd and not words and not own.unreadable)
        is_doubtful = run > (0 if restates else 1) and any(own.figures)
        is_taken = is_doubtful and self.last_line >= self._doubts_from
        self._took_doubtful |= is_taken
        return is_taken

    def _longest_run(self, own: _Candidate, starts: Iterable[_Start], exact: bool) -> int:
        """Return the most rows, since one of these starts, whose sums the row holds.

        With `exact`, a blank is a sum of 0, unless no record leaves it blank, as with a price.
        """
        (rows, sums), longest = self._now, 0
        for before, earlier in starts:
            for at, value in enumerate(own.figures):
                is_given = value is not None or (exact and not self._always_given[at])
                if is_given and sums[at] - earlier[at] != (value or 0):
                    break
            else:
                longest = max(longest, rows - before)
        return longest if own.figures.count(None) < len(own.figures) else 0

    def _marks(self, own: _Candidate, above: _Candidate) -> list[tuple[object, object]]:
        """Return the row's dates, choices and serial numbers, each beside the one above it."""
        pairs = zip(own.labels, above.labels, strict=True)
        # A number in an ignored column may be one more sum.
        texts = [(new, old) for new, old in pairs if new == own.row.id or not figure(new).readings]
        serials = [(a, b) for a, b in texts if a != _DIGITS.sub("#", a) == _DIGITS.sub("#", b)]
        traits = (name for name in self._traits if name in own.row.cells)
        return [*serials, *((own.row.cells[name], above.row.cells.get(name)) for name in traits)]

    def _has_own_ratio(self, own: _Candidate, above: _Candidate) -> bool:
        """Return whether an answer is out of proportion, which makes its sum a second match."""
        pairs = list(zip(own.figures, above.figures, self._inputs, strict=True))
        inputs = [(new, old) for new, old, is_input in pairs if new and old and is_input]
        answers = [(new, old) for new, old, is_input in pairs if new and old and not is_input]
        return any(a * d != b * c for (a, b), (c, d) in product(inputs, answers))


def _words(own: _Candidate) -> set[str]:
    return {word for label in own.labels if not figure(label).readings for word in label.split()}


def _as_figure(value: Any) -> Decimal | None:
    is_number = type(value) is Decimal or (type(value) is str and is_decimal(value))
    return Decimal(value) if is_number else None
