"""Reads values, as people write them, into the types that declare them."""

import difflib
import os
import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from functools import cache
from typing import Any

from msgspec import inspect as types

from .._errors import CannotRun

_NUMBER = re.compile(
    r"[-+]?([0-9]{1,100}(_[0-9]{1,50}){0,50}(\.[0-9]{1,100})?|\.[0-9]{1,100})([eE][-+]?[0-9]{1,2})?"
)
_MINOR_UNITS = " Money is in minor units: write 12.50 as 1250."
# Most settings are counts, for which advice about money would mislead.
_MONEY_KEY = re.compile(r"(amount|cap|stake|total|unit|price|balance)$", re.IGNORECASE)
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_Sequence = types.CollectionType | types.TupleType


class BadValue(CannotRun, ValueError):
    """A value that does not fit its type. The message starts with its place."""

    def __init__(self, place: str, problem: str) -> None:
        super().__init__(f"{place}: {problem}" if place else problem)
        self.place = place


type_of = cache(types.type_info)


def fields_of(record: type) -> dict[str, types.Field]:
    info = type_of(record)
    assert isinstance(info, types.StructType)
    return {field.name: field for field in info.fields}


def folded(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def match(name: object, choices: Collection[str]) -> str | None:
    """Return the choice that this names, whatever its letter case and its `_` or `-`."""
    if not isinstance(name, str):
        return None
    if name in choices:
        return name
    return next((choice for choice in choices if folded(choice) == folded(name)), None)


def pick(name: object, choices: Collection[str], what: str, place: str = "") -> str:
    """Return the choice that this names, or refuse it with the nearest one."""
    found = match(name, choices)
    if found is None:
        near = difflib.get_close_matches(folded(str(name)[:80]), list(choices), n=1)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        valid = ", ".join(choices) or "none"
        raise BadValue(place, f"unknown {what} {_shown(name)}.{hint} Valid choices: {valid}.")
    return found


def keyed(given: Mapping[str, Any], keys: Collection[str], place: str = "") -> dict[str, Any]:
    """Return the mapping with each key spelt as declared."""
    found: dict[str, Any] = {}
    for name, value in given.items():
        key = pick(name, keys, "key", within(place, name))
        if key in found:
            raise BadValue(within(place, name), "this key is given twice. Keep one.")
        found[key] = value
    return found


def within(place: str, key: str) -> str:
    return f"{place}.{key[:60]}" if place else key[:60]


def read(value: Any, kind: types.Type, place: str, *, setting: bool = False) -> Any:
    """Return plain data of that type. A setting may also be spelt as in a flag."""
    if isinstance(kind, types.Metadata):
        try:
            return read(value, kind.type, place, setting=setting)
        except BadValue as error:
            for example in (kind.extra_json_schema or {}).get("examples", ()):
                raise BadValue("", f"{error} For example: {example}") from None
            raise
    if isinstance(kind, types.UnionType):
        return _one_of(value, kind, place, setting)
    if isinstance(kind, types.IntType | types.FloatType):
        return _number(value, kind, place, setting)
    if isinstance(kind, types.StrType):
        return _text(value, kind, place)
    if isinstance(kind, types.LiteralType):
        return pick(value, list(map(str, kind.values)), "value", place)
    if isinstance(kind, types.BoolType):
        return _TRUTH[pick(str(value) if type(value) is bool else value, _TRUTH, "value", place)]
    if isinstance(kind, _Sequence):
        return _sequence(value, kind, place, setting)
    if isinstance(kind, types.DictType | types.StructType):
        return _mapping(value, kind, place)
    return value


def _one_of(value: Any, kind: types.UnionType, place: str, setting: bool) -> Any:
    unset = value is None or (setting and match(value, ("unset", "none", "null")))
    if kind.includes_none and unset:
        return None
    options = [option for option in kind.types if not isinstance(option, types.NoneType)]
    if set(map(type, options)) == {types.LiteralType, types.VarTupleType}:
        # Either a word, such as "any", or a list of numbers.
        word, numbers = sorted(options, key=lambda option: isinstance(option, types.VarTupleType))
        if isinstance(value, str) and value.strip().isalpha():
            return read(value, word, place)
        return read([value] if type(value) is int else value, numbers, place, setting=setting)
    tagged = {str(record.tag): record for record in options if isinstance(record, types.StructType)}
    if len(tagged) < 2 or not isinstance(value, dict):
        return read(value, options[0], place, setting=setting)
    tag_field = str(next(iter(tagged.values())).tag_field)
    given = value.get(match(tag_field, value))
    return read(value, tagged[pick(given, tagged, "value", within(place, tag_field))], place)


def _number(value: Any, kind: types.IntType | types.FloatType, place: str, setting: bool) -> Any:
    spelt = isinstance(value, str) and _NUMBER.fullmatch(value.strip())
    if not spelt and type(value) not in (int, float, Decimal):
        raise BadValue(place, f"expected a number, got {_shown(value)}.")
    number = Decimal(str(value).strip() if type(value) is not int else value)
    if not number.is_finite() or (setting and number.copy_abs() > 10**30):
        raise BadValue(place, "expected a number of at most 1e30.")
    if kind.gt is not None and number <= kind.gt:
        raise BadValue(place, f"expected more than {kind.gt}, got {number}.")
    if kind.ge is not None and number < kind.ge:
        raise BadValue(place, f"expected at least {kind.ge}, got {number}.")
    if kind.le is not None and number > kind.le:
        raise BadValue(place, f"expected at most {kind.le:,}, got {number}.")
    decimals = -int(number.as_tuple().exponent)
    is_float = isinstance(kind, types.FloatType)
    if decimals == 3 and 1 <= abs(number) < 1000 and (number == int(number) or not is_float):
        meanings = f"{number.normalize():f} or {number * 1000:.0f}"
        raise BadValue(place, f"{number} may mean {meanings}. Write a whole number with no point.")
    if is_float:
        return float(number)
    # Decimals are how dollars are written, so 12.00 may well mean 1200.
    if number != int(number) or decimals > 1:
        hint = _MINOR_UNITS if not setting or _MONEY_KEY.search(place) else ""
        raise BadValue(place, f"expected a whole number, got {number}.{hint}")
    return int(number)


def _text(value: Any, kind: types.StrType, place: str) -> str:
    if type(value) in (int, float, Decimal) and abs(Decimal(str(value)).adjusted()) <= 100:
        value = format(Decimal(str(value)), "f")
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(value, str):
        raise BadValue(place, f"expected text, got {_shown(value)}.")
    if kind.pattern and _NUMBER.fullmatch(value):
        value = format(Decimal(value), "f")
    if kind.pattern and not re.search(kind.pattern, value):
        raise BadValue(place, f"{_shown(value)} is not a valid value.")
    return str(value)


def _sequence(value: Any, kind: _Sequence, place: str, setting: bool) -> list[Any]:
    if setting and isinstance(value, str):
        value = [part.strip() for part in value.split(",") if part.strip()]
    if not isinstance(value, list | tuple):
        raise BadValue(place, f"expected a list, got {_shown(value)}.")
    if isinstance(kind, types.TupleType):
        items = list(kind.item_types)
        if len(value) != len(items):
            raise BadValue(place, f"expected a list of {len(items)}, got {len(value)}.")
    else:
        items = [kind.item_type] * len(value)
        if len(value) < (kind.min_length or 0):
            raise BadValue(place, "expected at least one value.")
    return [
        read(part, item, place if setting else f"{place}[{index}]", setting=setting)
        for index, (part, item) in enumerate(zip(value, items, strict=True))
    ]


def _mapping(value: Any, kind: types.DictType | types.StructType, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadValue(place, f"expected an object of named fields, got {_shown(value)}.")
    if isinstance(kind, types.DictType):
        return {key: read(item, kind.value_type, within(place, key)) for key, item in value.items()}
    found = {kind.tag_field: kind.tag} if kind.tag_field else {}
    given = keyed(value, [*found, *(field.name for field in kind.fields)], place)
    for field in kind.fields:
        if field.name in given:
            found[field.name] = read(given[field.name], field.type, within(place, field.name))
        elif field.required:
            raise BadValue(within(place, field.name), "this field is missing.")
    return found


def _shown(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return repr(value[:60]) if isinstance(value, str) else str(value)[:60].lower()
