"""Turns any return value into data that two versions of a function can be compared by."""

from __future__ import annotations

import numbers
import re
import sys
from collections.abc import Iterator, Mapping, Sequence, Set
from enum import Enum
from itertools import islice
from typing import Any

# These keep a value within what the kit reads: 32 levels, and 100 digits.
_DEEPEST = 24
_MOST_DIGITS = 90
_MOST_YIELDED = 100_000
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def comparable(value: Any, outer: tuple[int, ...] = ()) -> Any:
    """Return lists, dicts, text and numbers that are equal where the values are."""
    if value is None or type(value) in (bool, str):
        return value
    if isinstance(value, Enum):
        return value.value if type(value.value) is str else value.name
    if _is_number(value):
        return _number(value)
    if id(value) in outer:
        return "(itself)"
    if len(outer) >= _DEEPEST:
        return _ADDRESS.sub("", repr(value))
    inside = (*outer, id(value))
    plain = _unpacked(value)
    if isinstance(plain, Mapping):
        pairs = ((comparable(key, inside), item) for key, item in plain.items())
        return {str(key): comparable(item, inside) for key, item in pairs}
    if isinstance(plain, Set):
        return sorted((comparable(item, inside) for item in plain), key=repr)
    if isinstance(plain, list):
        return [comparable(item, inside) for item in plain]
    return comparable(plain, inside)


def _is_number(value: Any) -> bool:
    decimal = getattr(sys.modules.get("decimal"), "Decimal", ())
    return isinstance(value, (numbers.Rational, float, decimal))


def _number(value: Any) -> Any:
    """Return a number as it is, or as text if it is not finite or is too long to be read."""
    from decimal import Decimal

    if isinstance(value, numbers.Rational):
        size = max(abs(int(value.numerator)), int(value.denominator))
        is_long = size >= 10**_MOST_DIGITS
        return f"{value.numerator:#x}/{value.denominator:#x}" if is_long else value
    number = Decimal(str(value)) if isinstance(value, float) else value
    if not number.is_finite():
        return str(number)
    _, digits, exponent = number.as_tuple()
    if len(digits) + abs(exponent) <= _MOST_DIGITS:
        return value
    significant = "".join(map(str, digits)).rstrip("0")
    return f"{'-' * (number < 0)}0.{significant}e{number.adjusted() + 1}" if significant else 0


def _unpacked(value: Any) -> Any:
    """Return what a value holds, as a mapping, a set, a list, or else as text."""
    if isinstance(value, (Mapping, Set)):
        return value
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, (bytes, bytearray)):
        return repr(bytes(value))
    if isinstance(value, (Sequence, Iterator)):
        return list(islice(value, _MOST_YIELDED))
    if hasattr(type(value), "isoformat"):
        return value.isoformat()
    for method in ("to_dict", "tolist") if _is_numpys_or_pandas(value) else ():
        if hasattr(value, method):
            return getattr(value, method)()
    if (fields := fields_of(value)) is not None:
        return fields
    is_shown_whole = callable(value) or isinstance(value, BaseException)
    is_shown_whole = is_shown_whole or type(value).__module__ == "uuid"
    return (not is_shown_whole and _attributes(value)) or _ADDRESS.sub("", repr(value))


def _is_numpys_or_pandas(value: Any) -> bool:
    return type(value).__module__.partition(".")[0] in ("numpy", "pandas")


def _attributes(value: Any) -> dict[str, Any]:
    """Return an object's state, with private attributes, since an amount is often kept in one."""
    slots = [
        name
        for cls in type(value).__mro__
        for name, member in vars(cls).items()
        if type(member).__name__ == "member_descriptor" and hasattr(value, name)
    ]
    return {**{name: getattr(value, name) for name in slots}, **getattr(value, "__dict__", {})}


def fields_of(value: Any) -> Any:
    """Return the fields of a named tuple, a dataclass or a model of pydantic, attrs or msgspec."""
    kind = type(value)
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return dict(zip(kind._fields, value))
    if hasattr(kind, "model_dump"):
        return value.model_dump()
    if hasattr(kind, "__fields__") and hasattr(kind, "dict"):
        return value.dict()
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        names = [field.name for field in dataclasses.fields(value)]
    elif hasattr(kind, "__attrs_attrs__"):
        names = [field.name for field in kind.__attrs_attrs__]
    elif hasattr(kind, "__struct_fields__"):
        names = kind.__struct_fields__
    else:
        return None
    return {name: getattr(value, name) for name in names}
