"""A sample of records for diagnosis. Its size does not grow with the file."""

import pickle
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from lastcent.oracles._internal import Case

from .._contracts.answers import Named

_LARGE_BYTES = 2**14
_MOST_LARGE = 3
_BYTES_WEIGHED = 2**19


class Answered(NamedTuple):
    case: Case
    answer: Named
    """The fields that were recorded."""
    loose: bool
    """It came from CSV, where a number in text counts by its value."""


class Sample:
    """Keeps records from the whole stream, since a system may have changed its ways in mid-file."""

    def __init__(self, size: int) -> None:
        self._size, self._seen, self._large = size, 0, 0
        self._kept: list[bytes] = []
        self._random = random.Random(0)

    def offer(self, *record: Any) -> None:
        self._seen += 1
        place = int(self._random.random() * self._seen)
        if place >= self._size:
            return
        packed = pickle.dumps(record)
        if len(packed) > _LARGE_BYTES:
            self._large += 1
            if self._large > _MOST_LARGE:
                return
        if len(self._kept) < self._size:
            self._kept.append(packed)
        else:
            self._kept[place] = packed

    def __iter__(self) -> Iterator[Answered]:
        total = 0
        for packed in self._kept:
            if total > _BYTES_WEIGHED:
                return
            total += len(packed)
            yield Answered(*pickle.loads(packed))
