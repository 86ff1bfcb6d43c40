"""Describes a contract's answer, so that a worker knows how to write a named tuple."""

from collections.abc import Iterator
from typing import Any

import msgspec

from lastcent.oracles import Oracle


def shape_of(oracle: type[Oracle[Any]]) -> dict[str, Any]:
    """Return the arguments of the worker's `Shape`."""
    any_value = oracle.basis == "inputs"
    if any_value or oracle.raced:
        return {"keys": [], "inner_keys": [], "places": [], "any_value": any_value}
    # An own rule declares no type, and an example may have an empty list of records.
    example, names = oracle.under({}).answer(oracle.example), list(oracle.fields)
    _, records = msgspec.json.schema_components([getattr(oracle, "answer_type", Any)])
    declared = [list(record.get("properties", ())) for record in records.values()]
    return {
        "keys": names if isinstance(example, dict) else [],
        "inner_keys": [*_objects_inside(example), *(keys for keys in declared if keys != names)],
        "places": names if isinstance(example, list | tuple) and names[1:] else [],
    }


def _objects_inside(value: Any) -> Iterator[list[str]]:
    items = value.values() if isinstance(value, dict) else value
    for item in items if isinstance(value, dict | list | tuple) else ():
        if isinstance(item, dict):
            yield list(item)
        yield from _objects_inside(item)
