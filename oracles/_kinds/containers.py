"""Kinds that hold others: lists, mappings and records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import chain
from typing import Any, Self

import msgspec

from .._oracle import Record
from .base import Kind, Limit, Tests, first_breach
from .numbers import Bounded, Number, NumberText, between
from .wire import json_type
from .words import Choice

LONGEST_LIST = 100_000


class Sized(Bounded):
    """A kind with `fewest` to `most` items of one kind."""

    least = most = "its length"

    def __init__(self, kind: Any, fewest: int, most: int) -> None:
        if {type(fewest), type(most)} != {int} or not 0 <= fewest <= most <= LONGEST_LIST:
            name = "a list" if isinstance(self, ListOf) else "a map"
            raise ValueError(f"{name} needs 0 <= fewest <= most <= {LONGEST_LIST:,}")
        self.item, self.low, self.high = as_kind(kind), fewest, most

    def length_breach(self, column: Sequence[Any]) -> str | None:
        """Return the limit that the length of one of these values breaks."""
        for rows in column:
            if not self.low <= len(rows) <= self.high:
                return self.least if len(rows) < self.low else self.most
        return None

    def limits(self, stem: str) -> Iterator[Limit]:
        yield Limit(f"min_{stem}", int, self.low, f"the fewest {stem}")
        yield Limit(f"max_{stem}", int, self.high, f"the most {stem}")

    def narrowed(self, stem: str, limits: Any) -> Self:
        return between(self, stem, getattr(limits, f"min_{stem}"), getattr(limits, f"max_{stem}"))

    def with_inner(self, inner: Mapping[str, Kind]) -> Self:
        changed = copy(self)
        changed.item = inner["item"]
        return changed


class ListOf(Sized):
    """A list of `fewest` to `most` values of one kind."""

    def wire_type(self) -> Any:
        return list[self.item.wire_type()]  # type: ignore[misc]

    def breach(self, column: Sequence[Any]) -> str | None:
        return self.length_breach(column) or self.item.breach(
            column[0] if len(column) == 1 else list(chain(*column))
        )

    def read(self, value: Any) -> Any:
        return list(map(self.item.read, value))

    def inner(self) -> Mapping[str, Kind]:
        return {"item": self.item}

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return [list(chain(*column))]

    def parts(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        return ((index, self.item) for index in range(len(value)))


class MapOf(Sized):
    """An object of `fewest` to `most` entries. Its keys travel as text, as JSON's must."""

    def __init__(self, keys: Kind, values: Any, fewest: int, most: int) -> None:
        super().__init__(values, fewest, most)
        self.keys = as_kind(keys)
        if isinstance(keys, Number) and json_type(keys.wire_type()) is int:
            self.keys = NumberText(keys.low, keys.high)
        if json_type(self.keys.wire_type()) is not str:
            raise ValueError("the keys of a MapOf must be names, texts, numbers or days")
        if isinstance(keys, Choice) and len(set(keys.values)) < self.low:
            raise ValueError(f"a MapOf of {self.low} or more entries needs as many keys")

    def wire_type(self) -> Any:
        return dict[self.keys.wire_type(), self.item.wire_type()]  # type: ignore[misc]

    def breach(self, column: Sequence[Any]) -> str | None:
        keys, values = self.inner_columns(column)
        limit = self.length_breach(column) or self.keys.breach(keys) or self.item.breach(values)
        if limit or not isinstance(self.keys, Number):
            return limit
        # "1.5" and "1.50" would be one key to the oracle.
        repeats = any(len(set(map(self.keys.read, entries))) < len(entries) for entries in column)
        return "keys that differ in value" if repeats else None

    def read(self, value: Any) -> Any:
        return {self.keys.read(key): self.item.read(item) for key, item in value.items()}

    def situations(self) -> Tests:
        empty: Tests = {} if self.low else {"is empty": lambda value: not value}
        several: Tests = {"has several entries": lambda value: len(value) > 1}
        return {**empty, **(several if self.high > 1 else {})}

    def inner(self) -> Mapping[str, Kind]:
        return {"_key": self.keys, "item": self.item}

    def with_inner(self, inner: Mapping[str, Kind]) -> Self:
        changed = super().with_inner(inner)
        changed.keys = inner["_key"]
        return changed

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return list(chain(*column)), [item for entries in column for item in entries.values()]

    def parts(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        return ((key, self.item) for key in value)


class Fields(Kind):
    """A record: a mapping of named fields, or a list with a meaning for each place."""

    def __init__(self, kinds: Mapping[str, Any] | tuple[Any, ...]) -> None:
        self.is_list = isinstance(kinds, tuple)
        pairs = enumerate(kinds) if isinstance(kinds, tuple) else kinds.items()
        self.kinds: dict[Any, Kind] = {key: as_kind(kind) for key, kind in pairs}
        if not self.kinds or not (self.is_list or all(type(key) is str for key in self.kinds)):
            raise ValueError("a record needs one or more fields, each named by text")

    def wire_type(self, tag: str | None = None) -> Any:
        """Return its type. `tag` names the field that tells it from a union's other records."""
        types = {key: kind.wire_type() for key, kind in self.kinds.items() if key != tag}
        if self.is_list:
            return tuple[*types.values()]  # type: ignore[misc]
        label = self.label(tag) if tag else None
        name = "".join(key.title() for key in (label or "", *types) if key.isalnum()) or "Fields"
        return msgspec.defstruct(
            name, list(types.items()), bases=(Record,), frozen=True, tag_field=tag, tag=label
        )

    def label(self, field: str) -> str | None:
        """Return the one text that a field always holds, if there is one."""
        kind = self.kinds.get(field)
        is_fixed = isinstance(kind, Choice) and list(map(type, kind.values)) == [str]
        return kind.values[0] if isinstance(kind, Choice) and is_fixed else None

    def breach(self, column: Sequence[Any]) -> str | None:
        if len(column) < 3:
            return first_breach(self, column)
        for key, kind in self.kinds.items():
            if limit := kind.breach([row[key] for row in column]):
                return limit
        return None

    def breach_by(self, value: Any) -> str | None:
        for key, kind in self.kinds.items():
            if limit := kind.breach_by(value[key]):
                return limit
        return None

    def read(self, value: Any) -> Any:
        read = {key: kind.read(value[key]) for key, kind in self.kinds.items()}
        return tuple(read.values()) if self.is_list else read

    def inner(self) -> Mapping[str, Kind]:
        return {str(key): kind for key, kind in self.kinds.items()}

    def with_inner(self, inner: Mapping[str, Kind]) -> Self:
        changed = copy(self)
        changed.kinds = {int(key) if self.is_list else key: kind for key, kind in inner.items()}
        return changed

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return ([row[key] for row in column] for key in self.kinds)

    def parts(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        return iter(self.kinds.items())


def as_kind(given: Any) -> Kind:
    """Return a kind as it is, and a dict or a tuple of kinds as a record."""
    if isinstance(given, Mapping | tuple):
        return Fields(given)
    if not isinstance(given, Kind):
        raise ValueError(
            f"{given!r} is not a kind: use Money(low, high), Number(low, high), Day(first, last), "
            "Name(), Choice(...), ListOf(kind, fewest, most), another kind of lastcent.oracles, "
            "or a dict of these"
        )
    return given
