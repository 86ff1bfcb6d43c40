"""Writes an answer as JSON, whichever of Python's usual types holds it."""

from __future__ import annotations

import dataclasses
import json
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from datetime import date, time
from decimal import Decimal
from enum import Enum
from functools import partial
from itertools import islice
from types import MemberDescriptorType
from typing import Any, NamedTuple

# These keep a value within what the kit reads: 32 levels, and 100 digits.
_DEEPEST = 24
_MOST_DIGITS = 90
_MOST_YIELDED = 1_000_000
_quick = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class Shape(NamedTuple):
    """What the contract says of its answer. A named tuple could stand for a list or an object."""

    keys: list[str]
    """The answer's keys, if it is an object."""
    inner_keys: list[list[str]]
    """The keys of each object inside it."""
    places: list[str]
    """The names of the answer's items, if it is a list of fields."""
    any_value: bool = False
    """Whether the answer is only held against another version's, and so may be anything."""


def written(output: Any, shape: Shape) -> str:
    """Return an answer as JSON. What JSON cannot hold becomes a value that names its type."""
    try:
        if type(output) is int:
            return _exactly(shape, (), output)
        if type(output) not in (dict, list, tuple, str):
            record = _fields_of(output)
            if isinstance(record, dict) and shape.places and set(record) == set(shape.places):
                output = [record[name] for name in shape.places]
            elif record is not None and shape.keys:
                output = record
        # The standard encoder would write an inner named tuple as a list.
        if not (shape.inner_keys or shape.any_value):
            try:
                # A float with an exponent is written to 17 digits, not to its exact value.
                if "e+" not in (text := _quick(output)):
                    return text
            except TypeError:
                pass
        return _exactly(shape, (), output)
    except Exception as error:
        return _unsendable(f"a value that raises {type(error).__name__} when it is read")


def yielded(iterator: Iterable[Any]) -> list[Any]:
    """Return an iterator's items. One that never ends is cut off, before it fills the memory."""
    return list(islice(iterator, _MOST_YIELDED))


def _fields_of(value: Any) -> Any:
    """Return the fields of a named tuple, a dataclass or a model of pydantic, attrs or msgspec."""
    kind = type(value)
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return dict(zip(kind._fields, value))
    if hasattr(kind, "model_dump") or (hasattr(kind, "__fields__") and hasattr(kind, "dict")):
        return value.model_dump() if hasattr(kind, "model_dump") else value.dict()
    is_dataclass = hasattr(kind, "__dataclass_fields__")
    fields = dataclasses.fields(value) if is_dataclass else getattr(kind, "__attrs_attrs__", None)
    names = getattr(kind, "__struct_fields__", None) if fields is None else [f.name for f in fields]
    return None if names is None else {name: getattr(value, name) for name in names}


def _exactly(shape: Shape, outer: tuple[int, ...], value: Any) -> str:
    if type(value) is int and not shape.any_value:
        return str(value)
    if value is None or isinstance(value, (bool, str)):
        return _quick(value)
    if isinstance(value, Enum):
        return _exactly(shape, outer, value.value)
    if isinstance(value, (Decimal, float, numbers.Rational)):
        return _number(value, shape.any_value)
    if id(value) in outer or (shape.any_value and len(outer) >= _DEEPEST):
        return _unsendable("a value that holds itself, or is nested too deeply")
    inner = partial(_exactly, shape, (*outer, id(value)))
    if isinstance(value, tuple) and {*getattr(value, "_fields", ())} in map(set, shape.inner_keys):
        value = _fields_of(value)
    if isinstance(value, Mapping):
        keys = (key if key[0] == '"' else _quick(key) for key in map(inner, value))
        pairs = map("{}:{}".format, keys, map(inner, value.values()))
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, (Sequence, Iterator)) and not isinstance(value, (bytes, bytearray)):
        return f"[{','.join(map(inner, yielded(value)))}]"
    if isinstance(value, (date, time)):
        return _quick(value.isoformat())
    if isinstance(value, Set) and shape.any_value:
        return f"[{','.join(sorted(map(inner, value)))}]"
    # The arrays and scalars of numpy and pandas turn themselves into Python's own.
    plain = value.tolist() if hasattr(type(value), "tolist") else _fields_of(value)
    if plain is not None and type(plain) is not type(value):
        return inner(plain)
    if shape.any_value:
        return inner(_state(value))
    name = type(value).__name__[:30]
    return _unsendable(f"the type {name}; convert it to an int, str, list or dict")


def _number(value: Any, any_value: bool) -> str:
    """Write a number exactly. A fraction whose decimals do not end is text, such as "1/3"."""
    if isinstance(value, float):
        # A float stands for its shortest spelling, but a large one for its exact value.
        value = Decimal(float.__repr__(value) if abs(value) < 2**53 else value)
    if isinstance(value, Decimal):
        if not value.is_finite():
            return f'"{value}"' if any_value else str(value)
        if not any_value or len(str(value)) + abs(value.adjusted()) < _MOST_DIGITS:
            return str(value)
        top, bottom = value.as_integer_ratio()
    else:
        top, bottom = int(value.numerator), int(value.denominator)
    places = next((count for count in range(_MOST_DIGITS) if 10**count % bottom == 0), None)
    if places is not None and abs(units := top * 10**places // bottom) < 10**_MOST_DIGITS:
        return str(Decimal(f"{units}e-{places}"))
    # Python refuses to write a very long number in decimal.
    return f'"{top}/{bottom}"' if abs(top) + bottom < 10**999 else f'"{top:#x}/{bottom:#x}"'


def _state(value: Any) -> Any:
    """Return what any other object holds. An amount is often kept in a private attribute."""
    if type(value).__module__.startswith("pandas"):
        return value.to_dict() if hasattr(value, "to_dict") else str(value)
    members = (pair for cls in type(value).__mro__ for pair in vars(cls).items())
    slots = [name for name, member in members if isinstance(member, MemberDescriptorType)]
    names = [*slots, *getattr(value, "__dict__", ())]
    if names and not callable(value) and not isinstance(value, BaseException):
        return {name: getattr(value, name, None) for name in names}
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def _unsendable(what: str) -> str:
    return _quick({"unsendable": what})
