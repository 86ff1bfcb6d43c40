"""Kinds whose value may be of one kind or of another."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from datetime import date
from functools import partial
from typing import Any, Self

import msgspec

from .._oracle import InvalidInput
from .._spelling import written
from .base import Kind, Limit, Tests, first_breach
from .containers import Fields, as_kind
from .wire import json_type, members, union
from .words import Choice


class Maybe(Kind):
    """A value of one kind, or null."""

    takes_null = True

    def __init__(self, kind: Any) -> None:
        item = as_kind(kind)
        self.item: Kind = item.item if isinstance(item, Maybe) else item

    def wire_type(self) -> Any:
        return union([self.item.wire_type(), type(None)])

    def breach(self, column: Sequence[Any]) -> str | None:
        present = [value for value in column if value is not None]
        is_barred = not self.takes_null and len(present) < len(column)
        return self.most if is_barred else self.item.breach(present)

    def breach_by(self, value: Any) -> str | None:
        if value is None:
            return None if self.takes_null else self.most
        return self.item.breach_by(value)

    def read(self, value: Any) -> Any:
        return None if value is None else self.item.read(value)

    def situations(self) -> Tests:
        both: Tests = {"is null": lambda x: x is None, "is not null": lambda x: x is not None}
        return both if self.takes_null else {}

    def limits(self, stem: str) -> Iterator[Limit]:
        yield Limit(f"{stem}_null", bool, True, f"{stem} may be null")

    def narrowed(self, stem: str, limits: Any) -> Self:
        narrow = self.limited_by(f"{stem}_null")
        narrow.takes_null = getattr(limits, narrow.most)
        return narrow

    def inner(self) -> Mapping[str, Kind]:
        return {"": self.item}

    def with_inner(self, inner: Mapping[str, Kind]) -> Self:
        changed = copy(self)
        changed.item = inner[""]
        return changed

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return [[value for value in column if value is not None]]

    def parts(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        return iter(()) if value is None else self.item.parts(value)


class OneOf(Kind):
    """A value of any of the given kinds, such as one of several records.

    Each of these options has a label. If they are records that one field tells apart, that field
    is the tag, and its text is the label. Otherwise the label is the option's place, from 1.
    """

    most = "its kinds"

    def __init__(self, *kinds: Any) -> None:
        if not kinds:
            raise ValueError("write OneOf(kind, kind): one or more kinds")
        options = list(map(as_kind, kinds))
        self.tag, labels = _labelled(options)
        self.options: dict[Any, Kind] = dict(zip(labels, options, strict=True))
        self._wires = {
            label: kind.wire_type(self.tag) if isinstance(kind, Fields) else kind.wire_type()
            for label, kind in self.options.items()
        }
        self._types = {
            label: {*map(json_type, members(wire))} for label, wire in self._wires.items()
        }

    def wire_type(self) -> Any:
        return union(self._wires.values())

    def label_of(self, value: Any) -> Any:
        """Return the label of the first option that takes the value, else of one of its shape."""
        if self.tag:
            return value[self.tag]
        shaped = [label for label in self.options if self._has_shape(label, value)]
        inside = (label for label in shaped[:-1] if not self.options[label].breach_by(value))
        return next(inside, shaped[-1]) if shaped else None

    def _has_shape(self, label: Any, value: Any) -> bool:
        if type(value) not in self._types[label]:
            return False
        try:
            msgspec.convert(value, self._wires[label])
        except msgspec.ValidationError:
            return False
        return True

    def breach(self, column: Sequence[Any]) -> str | None:
        if len(column) < 8:
            return first_breach(self, column)
        for label, values in self._by_label(column).items():
            if limit := self.options[label].breach(values) if label in self.options else self.most:
                return limit
        return None

    def breach_by(self, value: Any) -> str | None:
        option = self.options.get(self.label_of(value))
        return option.breach_by(value) if option else self.most

    def _by_label(self, column: Sequence[Any]) -> dict[Any, list[Any]]:
        groups: dict[Any, list[Any]] = {}
        for value in column:
            groups.setdefault(self.label_of(value), []).append(value)
        return groups

    def read(self, value: Any) -> Any:
        label = self.label_of(value)
        option = self.options.get(self.label_of(_untraced(value)) if label is None else label)
        if option is None:
            raise InvalidInput(f"{value!r} is of none of the kinds of its OneOf")
        return option.read(value)

    def situations(self) -> Tests:
        words = f"has the {self.tag}" if self.tag else "is of kind"
        return {f"{words} {label!r}": partial(self._takes, label) for label in self.options}

    def _takes(self, label: Any, value: Any) -> bool:
        """Return whether an option takes the value, even if an earlier one does too."""
        is_shaped = value[self.tag] == label if self.tag else self._has_shape(label, value)
        return is_shaped and bool(self.tag or not self.options[label].breach_by(value))

    def inner(self) -> Mapping[str, Kind]:
        """The labels count as a field, whose limit chooses among the options."""
        options = {self._name(label): self._untagged(kind) for label, kind in self.options.items()}
        return {self.tag or "_kinds": Choice(*self.options), **options}

    def _name(self, label: Any) -> str:
        return "_" + re.sub(r"\W", "_", str(label))

    def _untagged(self, option: Kind) -> Kind:
        if not self.tag:
            return option
        return option.with_inner(
            {key: kind for key, kind in option.inner().items() if key != self.tag}
        )

    def with_inner(self, inner: Mapping[str, Kind]) -> Self:
        chosen = inner[self.tag or "_kinds"]
        changed = self.limited_by(chosen.most)
        changed.options = {}
        for label, option in self.options.items():
            if not chosen.breach_by(label):
                new = inner[self._name(label)]
                tagged = option.with_inner({**option.inner(), **new.inner()}) if self.tag else new
                changed.options[label] = tagged
        return changed

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        groups = self._by_label(column)
        return [list(groups), *(groups.get(label, []) for label in self.options)]

    def parts(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        option = self.options.get(self.label_of(value))
        return option.parts(value) if option else iter(())


def _labelled(options: list[Kind]) -> tuple[str | None, list[Any]]:
    """Return the tag, if the options have one, and the label of each."""
    records = [kind for kind in options if isinstance(kind, Fields) and not kind.is_list]
    for field in records[0].kinds if len(records) == len(options) else ():
        labels = [record.label(field) for record in records]
        if None not in labels and len(set(labels)) == len(labels):
            return field, labels
    return None, list(range(1, len(options) + 1))


def _untraced(value: Any) -> Any:
    """Return the JSON data of a value in which the solver has put a number that is already read."""
    match value:
        case dict():
            return {key: _untraced(item) for key, item in value.items()}
        case list():
            return list(map(_untraced, value))
        case (units, step):
            return written(int(units), len(str(step)) - 1)
        case date():
            return value.isoformat()
        case str() | int() | None:
            return value
    return int(value)
