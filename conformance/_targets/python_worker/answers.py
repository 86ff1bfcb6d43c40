"""Writes an answer as JSON, whichever of Python's usual types holds it."""

from __future__ import annotations

import json
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

from .comparable import comparable, fields_of

_MOST_PLACES = 60
_quick = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class Shape:
    """What the contract says of its answer. A named tuple could stand for a list or an object."""

    def __init__(
        self,
        keys: list[str],
        inner_keys: list[list[str]],
        places: list[str],
        any_value: bool = False,
    ) -> None:
        self.keys = set(keys)
        """The answer's keys, if it is an object."""
        self.inner_keys = [set(names) for names in inner_keys]
        """The keys of each object inside it."""
        self.places = places
        """The names of the answer's items, if it is a list of fields."""
        self.any_value = any_value
        """Whether the answer is only held against another version's, and so may be anything."""


def written(output: Any, shape: Shape) -> str:
    """Return an answer as JSON. What JSON cannot hold becomes a value that names its type."""
    try:
        if shape.any_value:
            return _exactly(comparable(output), shape)
        if type(output) not in (dict, list, tuple, str, int):
            output = _laid_out(output, shape)
        # The standard encoder would write an inner named tuple as a list.
        if not shape.inner_keys:
            try:
                text = _quick(output)
                # A float with an exponent is written to 17 digits, not to its exact value.
                if "e+" not in text:
                    return text
            except TypeError:
                pass
        return _exactly(output, shape)
    except Exception as error:
        return _unsendable(f"a value that raises {type(error).__name__} when it is read")


def _laid_out(output: Any, shape: Shape) -> Any:
    """Return a record as the object, or the list of fields, that the contract asks for."""
    record = fields_of(output)
    if isinstance(record, dict) and shape.places and set(record) == set(shape.places):
        return [record[name] for name in shape.places]
    return record if record is not None and shape.keys else output


def _exactly(value: Any, shape: Shape) -> str:
    if type(value) is int:
        return str(value)
    if value is None or isinstance(value, (bool, str)):
        return _quick(value)
    if isinstance(value, tuple) and set(getattr(value, "_fields", ())) in shape.inner_keys:
        value = fields_of(value)
    if isinstance(value, (list, tuple)):
        return f"[{','.join([_exactly(item, shape) for item in value])}]"
    if isinstance(value, Mapping):
        pairs = [f"{_key(key)}:{_exactly(item, shape)}" for key, item in value.items()]
        return f"{{{','.join(pairs)}}}"
    return _uncommon(value, shape)


def _key(key: Any) -> str:
    return _quick(str(getattr(key, "_value_", key)))


def _uncommon(value: Any, shape: Shape) -> str:
    from datetime import date
    from decimal import Decimal
    from enum import Enum

    if isinstance(value, Enum):
        return _exactly(value.value, shape)
    if isinstance(value, (Decimal, float)):
        # A float stands for its shortest spelling, but a large one for its exact value.
        is_small = isinstance(value, float) and abs(value) < 2**53
        return float.__repr__(value) if is_small else str(Decimal(value))
    if isinstance(value, numbers.Rational):
        return _fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, date):
        return _quick(value.isoformat())
    # The arrays and scalars of numpy and pandas turn themselves into Python's own.
    plain = value.tolist() if hasattr(type(value), "tolist") else fields_of(value)
    if plain is not None and type(plain) is not type(value):
        return _exactly(plain, shape)
    if isinstance(value, Sequence) and not isinstance(value, (bytes, bytearray)):
        return _exactly(list(value), shape)
    name = type(value).__name__[:30]
    return _unsendable(f"the type {name}; convert it to an int, str, list or dict")


def _fraction(top: int, bottom: int) -> str:
    """Write a fraction as a number if its decimals end, and else as text such as "1/3"."""
    places = next((count for count in range(_MOST_PLACES) if 10**count % bottom == 0), None)
    if places is None:
        return f'"{top}/{bottom}"'
    return f"{top * 10**places // bottom}e-{places}" if places else str(top)


def _unsendable(what: str) -> str:
    return _quick({"unsendable": what})
