"""Describes a contract's answer, so that a worker knows how to write a named tuple."""

from collections.abc import Iterator
from typing import Any

from msgspec import inspect as types

from lastcent.oracles import Oracle

from .._io.values import type_of

_RECORDS = types.StructType | types.TypedDictType | types.DataclassType
_OBJECTS = _RECORDS | types.DictType


def shape_of(oracle: type[Oracle[Any]]) -> dict[str, Any]:
    """Return the arguments of the worker's `Shape`."""
    if getattr(oracle, "any_answer", False):
        return {"keys": [], "inner_keys": [], "places": [], "any_value": True}
    answer, names = _bare(type_of(getattr(oracle, "answer_type", Any))), list(oracle.fields)
    if isinstance(answer, types.AnyType):
        # An own rule declares no type, so its example has to show the layout.
        example = oracle.under({}).answer(oracle.example)
        return {
            "keys": names if isinstance(example, dict) else [],
            "inner_keys": list(_objects_inside(example)),
            "places": [],
        }
    return {
        "keys": names if isinstance(answer, _OBJECTS) else [],
        "inner_keys": [keys for part in _parts(answer) for keys in _records(part, depth=4)],
        "places": names if isinstance(answer, types.TupleType) else [],
    }


def _objects_inside(value: Any) -> Iterator[list[str]]:
    items = value.values() if isinstance(value, dict) else value
    for item in items if isinstance(value, dict | list | tuple) else ():
        if isinstance(item, dict):
            yield list(item)
        yield from _objects_inside(item)


def _bare(kind: types.Type) -> types.Type:
    return _bare(kind.type) if isinstance(kind, types.Metadata) else kind


def _parts(kind: types.Type) -> list[types.Type]:
    kind = _bare(kind)
    if isinstance(kind, _RECORDS):
        return [field.type for field in kind.fields]
    inner = getattr(kind, "item_type", None) or getattr(kind, "value_type", None)
    return [inner] if inner else [*getattr(kind, "item_types", ()), *getattr(kind, "types", ())]


def _records(kind: types.Type, depth: int) -> Iterator[list[str]]:
    """Yield the keys of each object in a type, to a bounded depth as it may contain itself."""
    if isinstance(bare := _bare(kind), _RECORDS):
        yield [field.encode_name for field in bare.fields]
    for part in _parts(kind) if depth else ():
        yield from _records(part, depth - 1)
