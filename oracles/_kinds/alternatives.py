"""Kinds whose value may be of one kind or of another, and the unions of their wire types."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property, partial, reduce
from itertools import filterfalse
from operator import or_
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

import msgspec

from .._oracle import InvalidInput, Record
from .._rounding import fixed
from .base import Axis, Kind, Knob, Limit, Path, Tests, json_type
from .containers import Fields, as_kind
from .draw import Draw, DrawContext
from .words import Choice


class OneOf(Kind):
    """A value of any of the given kinds, such as one of several records.

    Each of these options has a label. If they are records that one field tells apart, that field
    is the tag, and its text is the label. Otherwise the label is the option's place, from 1.
    """

    most = "its kinds"
    tag: str | None = None

    def __init__(self, *kinds: Any) -> None:
        if not kinds:
            raise ValueError("write OneOf(kind, kind): one or more kinds")
        self.tag, self.options = _labelled(list(map(as_kind, kinds)))
        names = ["_" + re.sub(r"\W", "_", str(label)) for label in self.options]
        if len(set(names)) < len(names):
            names = [f"_{place + 1}" for place in range(len(names))]
        self._names, self._declared = dict(zip(self.options, names, strict=True)), self.options
        # The labels count as a field, whose limit chooses among the options.
        inner: dict[str, Kind] = {self.tag or "_kinds": Choice(*self.options)}
        for label, kind in self.options.items():
            fields = {key: field for key, field in kind.kinds.items() if key != self.tag}
            inner[self._names[label]] = kind.replace(kinds=fields) if self.tag else kind
        self.kinds = inner

    @cached_property
    def _wires(self) -> dict[Any, Any]:
        """The wire type of each option, as it was before any limit."""
        return {
            label: kind.wire_type(self.tag) if isinstance(kind, Fields) else kind.wire_type()
            for label, kind in self._declared.items()
        }

    def wire_type(self) -> Any:
        return _union(self._wires.values())

    def label_of(self, value: Any) -> Any:
        """Return the label of the first option that takes the value, else of one of its shape."""
        if self.tag:
            return value[self.tag]
        shaped = [label for label in self.options if self._has_shape(label, value)]
        inside = (label for label in shaped[:-1] if not self.options[label].breach_by(value))
        return next(inside, shaped[-1]) if shaped else None

    def _has_shape(self, label: Any, value: Any) -> bool:
        try:
            msgspec.convert(value, self._wires[label])
        except msgspec.ValidationError:
            return False
        return True

    def breach_by(self, value: Any) -> str | None:
        option = self.options.get(self.label_of(value))
        return option.breach_by(value) if option else self.most

    def breach(self, column: Sequence[Any]) -> str | None:
        if len(column) < 8:
            return super().breach(column)
        for label, values in self._by_label(column).items():
            if limit := self.options[label].breach(values) if label in self.options else self.most:
                return limit
        return None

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
        if self.tag:
            return bool(value[self.tag] == label)
        return self._has_shape(label, value) and not self.options[label].breach_by(value)

    def narrowed(self, stem: str, limits: Any) -> Self:
        name, chosen = next(iter(self.kinds.items()))
        kinds, options = {name: chosen}, {}
        for label in filterfalse(chosen.breach_by, self.options):
            kind = kinds[self._names[label]] = self.kinds[self._names[label]]
            fields = {**self.options[label].kinds, **kind.kinds}
            options[label] = kind.replace(kinds=fields) if self.tag else kind
        return self.replace(most=chosen.most, kinds=kinds, options=options)

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        groups = self._by_label(column)
        return [list(groups), *(groups.get(label, []) for label in self.options)]

    def parts(self, value: Any) -> Iterable[tuple[Any, Kind]]:
        option = self.options.get(self.label_of(value))
        return option.parts(value) if option else ()

    @cached_property
    def lists(self) -> int:
        return 0 if self.tag else max(option.lists for option in self.options.values())

    @cached_property
    def _labels(self) -> Choice:
        return Choice(*self.options)

    def one(self, context: DrawContext) -> Any:
        return self.options[self._labels.one(context)].one(context)

    def many(self, context: DrawContext, count: int) -> list[Any]:
        return [self.options[label].one(context) for label in self._labels.many(context, count)]

    def tiny(self, most: int) -> list[Any]:
        share = max(1, most // len(self.options))
        return [value for option in self.options.values() for value in option.tiny(share)][:most]

    def simpler(self, value: Any) -> Iterator[Any]:
        label = self.label_of(value)
        yield from (self.options[earlier].tiny(1)[0] for earlier in self._labels.simpler(label))
        yield from self.options[label].simpler(value)

    def leaf(self, draw: Draw, value: Any) -> tuple[Path, Kind, Any]:
        return self.options[self.label_of(value)].leaf(draw, value)

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        label = self.label_of(value)
        ways = [value if key == label else other.fresh(draw) for key, other in self.options.items()]
        index = list(self.options).index(label)
        yield Knob(path, "choice", self.fresh, index, 0, len(ways) - 1, ways.__getitem__)
        yield from self.options[label].knobs(draw, value, path)


class Maybe(OneOf):
    """A value of one kind, or null. Its label is whether it is there."""

    is_scalar = True

    def __init__(self, kind: Any) -> None:
        item = kind.options[True] if isinstance(kind, Maybe) else as_kind(kind)
        self.options, self.kinds = {False: Choice(None), True: item}, {"": item}
        self._declared = self.options

    def label_of(self, value: Any) -> bool:
        return value is not None

    def situations(self) -> Tests:
        both: Tests = {"is null": lambda x: x is None, "is not null": lambda x: x is not None}
        return both if False in self.options else {}

    def limits(self, stem: str) -> Iterator[Limit]:
        yield Limit(f"{stem}_null", bool, True, f"{stem} may be null")

    def narrowed(self, stem: str, limits: Any) -> Self:
        null = {False: self.options[False]} if getattr(limits, f"{stem}_null") else {}
        return self.replace(most=f"{stem}_null", options={**null, True: self.kinds[""]})

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return [[value for value in column if value is not None]]

    def one(self, context: DrawContext) -> Any:
        is_null = False in self.options and context.draw.chance(25)
        return None if is_null else self.options[True].one(context)

    def many(self, context: DrawContext, count: int) -> list[Any]:
        many = partial(Kind.many, self) if False in self.options else self.options[True].many
        return many(context, count)

    def tiny(self, most: int) -> list[Any]:
        return [value for option in self.options.values() for value in option.tiny(most)][:most]

    def axis(self, draw: Draw, value: Any) -> Axis | None:
        return self.options[value is not None].axis(draw, value)

    def leaf(self, draw: Draw, value: Any) -> tuple[Path, Kind, Any]:
        is_whole = value is None or self.options[True].is_scalar
        return ((), self, value) if is_whole else self.options[True].leaf(draw, value)


def _labelled(options: list[Kind]) -> tuple[str | None, dict[Any, Kind]]:
    """Return the tag, if the options have one, and each option under its label."""
    records = [kind for kind in options if isinstance(kind, Fields) and not kind.is_list]
    for field in records[0].kinds if len(records) == len(options) else ():
        labelled: dict[Any, Kind] = {record.label(field): record for record in records}
        if None not in labelled and len(labelled) == len(records):
            return field, labelled
    return None, dict(enumerate(options, 1))


def _untraced(value: Any) -> Any:
    """Return the JSON data of a value in which the solver has put a number that is already read."""
    match value:
        case dict():
            return {key: _untraced(item) for key, item in value.items()}
        case list():
            return list(map(_untraced, value))
        case (units, step):
            return fixed(int(units), len(str(step)) - 1)
        case date():
            return value.isoformat()
    return value if isinstance(value, str | int | None) else int(value)


def _union(wires: Iterable[Any]) -> Any:
    """Return a type that takes the values of all these.

    msgspec allows one member for each type of JSON, so like members become one looser member.
    """
    groups: dict[Any, dict[Any, None]] = {}
    for wire in wires:
        for member in get_args(wire) if get_origin(wire) in (Union, UnionType) else [wire]:
            groups.setdefault(json_type(member), {})[member] = None
    merged = (_merged(plain, [*group]) for plain, group in groups.items())
    return reduce(or_, sorted(merged, key=lambda member: member is NoneType))


def _merged(plain: Any, group: list[Any]) -> Any:
    """Return one type for members whose values are all of this plain type."""
    origins: set[Any] = set(map(get_origin, group))
    if len(group) == 1:
        return group[0]
    if origins == {Literal}:
        return Literal[tuple(value for member in group for value in get_args(member))]
    if origins == {Annotated}:
        shared = [arg for arg in get_args(group[0]) if all(arg in get_args(m) for m in group)]
        return Annotated[*shared] if shared[1:] else plain
    if origins == {list}:
        return list[_union(get_args(member)[0] for member in group)]  # type: ignore[misc]
    if plain is dict and origins == {None}:
        configs = (record.__struct_config__ for record in group)
        tags = {(config.tag_field, config.tag) for config in configs}
        if tags == {(None, None)}:
            return _with_optional_fields(group)
        if len(dict(tags)) == 1 and len(tags) == len(group):
            return reduce(or_, group)
    return {dict: dict[str, Any], list: list[Any]}.get(plain, plain)


def _with_optional_fields(records: list[Any]) -> Any:
    """Return one record with the fields of all. Only those that all of them have are required."""
    alike: dict[str, list[Any]] = {}
    for record in records:
        for field in msgspec.structs.fields(record):
            alike.setdefault(field.name, []).append(field)
    fields: list[Any] = []
    for key, found in alike.items():
        is_required = sum(field.required for field in found) == len(records)
        default = msgspec.NODEFAULT if is_required else msgspec.UNSET
        fields.append((key, _union(field.type for field in found), default))
    name = "Or".join(record.__name__ for record in records)
    return msgspec.defstruct(name, fields, bases=(Record,), frozen=True, kw_only=True)
