"""Kinds that hold others: lists, mappings and records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import msgspec

from .._oracle import Record
from .base import Bounded, Kind, Tests, json_type
from .numbers import Number, NumberText
from .words import Choice

LONGEST_LIST = 100_000


class Sized(Bounded):
    """A kind with `fewest` to `most` items of one kind."""

    least = most = "its length"
    extremes = "fewest", "most"

    def __init__(self, kind: Any, fewest: int, most: int) -> None:
        if {type(fewest), type(most)} != {int} or not 0 <= fewest <= most <= LONGEST_LIST:
            name = "a list" if isinstance(self, ListOf) else "a map"
            raise ValueError(f"{name} needs 0 <= fewest <= most <= {LONGEST_LIST:,}")
        self.kinds, self.low, self.high = {"item": as_kind(kind)}, fewest, most

    @property
    def item(self) -> Kind:
        return self.kinds["item"]

    def parts(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        return ((key, self.item) for key in (value if type(value) is dict else range(len(value))))


class ListOf(Sized):
    """A list of `fewest` to `most` values of one kind."""

    def wire_type(self) -> Any:
        return list[self.item.wire_type()]  # type: ignore[misc]

    def breach_by(self, value: Any) -> str | None:
        return self.outside(len(value)) or self.item.breach(value)

    def breach(self, column: Sequence[Any]) -> str | None:
        by_length = filter(None, map(self.outside, {*map(len, column)}))
        return next(by_length, None) or self.item.breach(list(chain(*column)))

    def read(self, value: Any) -> Any:
        return list(map(self.item.read, value))

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return [list(chain(*column))]


class MapOf(Sized):
    """An object of `fewest` to `most` entries. Its keys travel as text, as JSON's must."""

    def __init__(self, keys: Kind, values: Any, fewest: int, most: int) -> None:
        super().__init__(values, fewest, most)
        if isinstance(keys, Number) and json_type(keys.wire_type()) is int:
            keys = NumberText(keys.low, keys.high)
        self.kinds = {"_key": as_kind(keys), "item": self.item}
        if json_type(self.keys.wire_type()) is not str:
            raise ValueError("the keys of a MapOf must be names, texts, numbers or days")
        if isinstance(keys, Choice) and len(set(keys.values)) < self.low:
            raise ValueError(f"a MapOf of {self.low} or more entries needs as many keys")

    @property
    def keys(self) -> Kind:
        return self.kinds["_key"]

    def wire_type(self) -> Any:
        return dict[self.keys.wire_type(), self.item.wire_type()]  # type: ignore[misc]

    def breach_by(self, value: Any) -> str | None:
        keys, items = [*value], [*value.values()]
        if limit := self.outside(len(value)) or self.keys.breach(keys) or self.item.breach(items):
            return limit
        # "1.5" and "1.50" would be one key to the oracle.
        return (
            "keys that differ in value" if len({*map(self.keys.read, keys)}) < len(keys) else None
        )

    def read(self, value: Any) -> Any:
        return {self.keys.read(key): self.item.read(item) for key, item in value.items()}

    def situations(self) -> Tests:
        empty: Tests = {} if self.low else {"is empty": lambda value: not value}
        several: Tests = {"has several entries": lambda value: len(value) > 1}
        return {**empty, **(several if self.high > 1 else {})}

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return list(chain(*column)), [item for entries in column for item in entries.values()]


class Fields(Kind):
    """A record: a mapping of named fields, or a list with a meaning for each place."""

    def __init__(self, kinds: Mapping[str, Any] | tuple[Any, ...]) -> None:
        self.is_list = isinstance(kinds, tuple)
        pairs = enumerate(kinds) if isinstance(kinds, tuple) else kinds.items()
        self.kinds = {key: as_kind(kind) for key, kind in pairs}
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
        match self.kinds.get(field):
            case Choice(values=[str(label)]):
                return label
        return None

    def breach_by(self, value: Any) -> str | None:
        for key, kind in self.kinds.items():
            if limit := kind.breach_by(value[key]):
                return limit
        return None

    def breach(self, column: Sequence[Any]) -> str | None:
        if len(column) < 3:
            return super().breach(column)
        pairs = zip(self.kinds.values(), self.inner_columns(column), strict=True)
        return next(filter(None, (kind.breach(values) for kind, values in pairs)), None)

    def read(self, value: Any) -> Any:
        read = {key: kind.read(value[key]) for key, kind in self.kinds.items()}
        return tuple(read.values()) if self.is_list else read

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
