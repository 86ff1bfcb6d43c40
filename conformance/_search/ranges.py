"""The range of values that a search has tried for each input field."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain
from typing import Any

import msgspec

from lastcent.reports._internal import Range

_MOST_VALUES = 12
_ALL_NUMBERS = re.compile(r"(?:[-+]?[0-9]{1,99}(?:\.[0-9]{1,99})?\n)*")
_ALL_DATES = re.compile(r"(?:[0-9]{4}-[0-9]{2}-[0-9]{2}(?:T[-+:.0-9Z]+)?\n)*")


@dataclass
class Ranges:
    """Keeps only the extremes of each field, so its size does not grow with the cases."""

    _extremes: dict[tuple[str, type], set[Any]] = field(default_factory=dict)

    def add(self, column: list[Any], names: Collection[str], place: str = "") -> None:
        """Note the values that one place has in many cases. `names` are the records' fields."""
        types: set[Any] = set(map(type, column))
        for kind in types:
            values: list[Any] = (
                [value for value in column if type(value) is kind] if types - {kind} else column
            )
            if kind is dict:
                for key, inner in _columns(values, names).items():
                    self.add(inner, names, f"{place}.{key}".lstrip("."))
            elif kind in (list, tuple):
                self._keep(place, list, set(map(len, values)))
                self.add(list(chain.from_iterable(values)), names, f"{place}[]")
            else:
                self._keep(place, kind, {min(values), max(values)} if kind is int else set(values))

    def absorb(self, other: "Ranges") -> None:
        for (place, kind), values in other._extremes.items():
            self._keep(place, kind, set(values))

    def by_field(self) -> dict[str, Range]:
        ranges: dict[str, Range] = {}
        for (place, kind), values in self._extremes.items():
            tried = ranges.setdefault(place, Range(values=[]))
            if kind in (int, list):
                tried.least, tried.most = min(values), max(values)
                tried.unit = "entries" if kind is list else ""
            elif kind is not str or len(values) <= _MOST_VALUES:
                tried.values += sorted(values, key=str)
            elif (order := _order(values)) is len:
                tried.least, tried.most = min(map(len, values)), max(map(len, values))
                tried.unit = "characters"
            else:
                ordered = sorted(sorted(values), key=order)
                tried.least, tried.most = ordered[0], ordered[-1]
        return ranges

    def _keep(self, place: str, kind: type, values: set[Any]) -> None:
        values |= self._extremes.get((place, kind), set())
        if len(values) > 20 * _MOST_VALUES:
            order = _order(values) if kind is str else None
            ordered = sorted(values, key=order)
            # More than the most are kept, so that the rest are never taken for the only choices.
            values = {*ordered[:_MOST_VALUES], *ordered[-_MOST_VALUES:]}
        self._extremes[place, kind] = values


def field_names(input_type: Any) -> frozenset[str]:
    """Return the names of the fields of every record in an input. Any other key is a map's."""
    records = msgspec.json.schema_components([input_type])[1].values()
    return frozenset(name for record in records for name in record.get("properties", ()))


def _columns(rows: list[dict[str, Any]], names: Collection[str]) -> Mapping[str, list[Any]]:
    keys = dict.fromkeys(chain.from_iterable(rows))
    if all(key in names for key in keys):
        return {key: [row[key] for row in rows if key in row] for key in keys}
    return {"*": [value for row in rows for value in row.values()]}


def _order(texts: set[str]) -> Any:
    """Return the key that orders these texts: as numbers, as dates, or else by length."""
    lines = "\n".join(texts) + "\n"
    return Decimal if _ALL_NUMBERS.fullmatch(lines) else str if _ALL_DATES.fullmatch(lines) else len
