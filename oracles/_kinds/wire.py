"""Unions of wire types. msgspec allows a union only one member for each type of JSON."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from .._oracle import Record


def json_type(wire: Any) -> Any:
    """Return the Python type of its values in JSON data, such as `str` or `dict`."""
    origin = get_origin(wire) or wire
    if origin is Annotated:
        return json_type(get_args(wire)[0])
    if origin is Literal:
        return str
    return dict if _is_record(wire) else list if origin is tuple else origin


def union(wires: Iterable[Any]) -> Any:
    """Return a type that takes the values of all these. Like members become one looser member."""
    groups: dict[Any, list[Any]] = {}
    for member in dict.fromkeys(member for wire in wires for member in members(wire)):
        groups.setdefault(json_type(member), []).append(member)
    merged = [_merged(plain, group) if group[1:] else group[0] for plain, group in groups.items()]
    return reduce(or_, sorted(merged, key=lambda member: member is type(None)))


def members(wire: Any) -> Iterator[Any]:
    """Yield each member of a union, or else the type itself."""
    yield from get_args(wire) if get_origin(wire) in (Union, UnionType) else [wire]


def _is_record(wire: Any) -> bool:
    return hasattr(wire, "__struct_config__")


def _merged(plain: Any, group: list[Any]) -> Any:
    origins: set[Any] = set(map(get_origin, group))
    if origins == {Literal}:
        return Literal[tuple(value for member in group for value in get_args(member))]
    if origins == {Annotated}:
        shared = [arg for arg in get_args(group[0]) if all(arg in get_args(m) for m in group)]
        return Annotated[*shared] if shared[1:] else plain
    if origins == {list}:
        return list[union(get_args(member)[0] for member in group)]  # type: ignore[misc]
    if not all(map(_is_record, group)):
        return {dict: dict[str, Any], list: list[Any]}.get(plain, plain)
    tags = [(record.__struct_config__.tag_field, record.__struct_config__.tag) for record in group]
    tag_fields = {field for field, _ in tags}
    if tag_fields == {None}:
        return _with_optional_fields(group)
    are_told_apart = len(tag_fields) == 1 and len(set(tags)) == len(tags)
    return reduce(or_, group) if are_told_apart else dict[str, Any]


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
        fields.append((key, union(field.type for field in found), default))
    name = "Or".join(record.__name__ for record in records)
    return msgspec.defstruct(name, fields, bases=(Record,), frozen=True, kw_only=True)
