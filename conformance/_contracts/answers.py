"""Reading a target's answer in the contract's types, and comparing it field by field."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import chain, repeat
from typing import Any

from msgspec import inspect as types

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Case, ExactOracle, number_in
from lastcent.reports._internal import as_json, clipped

from .._io.strict_json import MAX_DIGITS

Named = dict[str, Any]
"""An answer as a mapping from its fields' names, whichever way the contract lays it out."""

_is_digits = re.compile(rf"-?[0-9]{{1,{MAX_DIGITS}}}").fullmatch
_Record = types.StructType | types.TypedDictType | types.DataclassType
_ANY = types.AnyType()
_NOTHING: Any = object()
_FORMS: dict[type, Any] = {
    int: types.IntType,
    str: types.StrType,
    bool: types.BoolType,
    type(None): types.NoneType,
    list: types.CollectionType | types.TupleType,
    dict: types.DictType | _Record,
}
_WORDS = {int: "a whole number", str: "text", list: "a list", dict: "an object", bool: "a boolean"}


class Malformed(ValueError):
    """The answer does not have the contract's shape."""


def named(oracle: Oracle[Any], answer: Any) -> Named:
    """Return an answer by field."""
    fields = oracle.fields.keys()
    # A mapping whose keys come from the input is one field's value, not a set of fields.
    if isinstance(answer, dict) and (
        len(fields) > 1 or answer.keys() == fields or isinstance(_declared(type(oracle)), _Record)
    ):
        return answer
    return dict(zip(fields, [answer] if len(fields) == 1 else answer, strict=True))


def conformed(oracle: Oracle[Any], fields: tuple[str, ...], expected: Any, actual: Any) -> Named:
    """Return the target's answer in the declared types, with the oracle's unchecked fields."""
    right, declared = named(oracle, expected), _declared(type(oracle))
    if right is expected:
        if not isinstance(actual, dict):
            raise _not("the answer", f"an object with {', '.join(fields)}", actual)
        advice = " If your code has no such field, name the others in the limit `fields`."
        _same_keys(actual, fields, right, advice)
        given, kinds = actual, {key: _inside(declared, key) for key in right}
    elif len(right) == 1:
        given, kinds = dict.fromkeys(right, actual), dict.fromkeys(right, declared)
    elif isinstance(actual, list) and len(actual) in (len(right), len(fields)):
        given = dict(zip(right if len(actual) == len(right) else fields, actual, strict=True))
        kinds = {key: _inside(declared, index) for index, key in enumerate(right)}
    else:
        raise _not("the answer", f"a list of {', '.join(right)}", actual)
    if isinstance(oracle, ExactOracle):
        return right | {key: _read_freely(right[key], given[key], key) for key in fields}
    return right | {key: _read(kinds[key], right[key], given[key], key) for key in fields}


def first_wrong(
    oracle: Oracle[Any], fields: tuple[str, ...], case: Case, right: Named, given: Named
) -> str | None:
    """Return the first field in which an answer is not acceptable, if there is one."""
    if oracle.basis != "oracle":
        return None if all(law.holds for law in oracle.laws(case, given)) else fields[0]
    closest = oracle.closest(case, right, given)
    return next((field for field in fields if closest[field] != given[field]), None)


def answer_of(variant: Oracle[Any], case: Case) -> Named | None:
    """Return a variant's answer by field, or None if it breaks on the case."""
    try:
        return named(variant, variant.answer(case))
    except (ArithmeticError, LookupError, ValueError):
        return None


def gives(variant: Oracle[Any], fields: tuple[str, ...], case: Case, given: Named) -> bool:
    """Return whether a variant accepts this answer."""
    own = answer_of(variant, case)
    return own is not None and not first_wrong(variant, fields, case, own, given)


@cache
def _declared(oracle: type[Oracle[Any]]) -> types.Type:
    kind = types.type_info(oracle.answer_type)
    return kind.type if isinstance(kind, types.Metadata) else kind


def _inside(kind: types.Type, key: int | str) -> types.Type:
    """Return the declared type of one item of a list, a record or a mapping."""
    if isinstance(kind, _Record):
        return next((f.type for f in kind.fields if f.encode_name == key), _ANY)
    if isinstance(kind, types.TupleType):
        return dict[int | str, types.Type](enumerate(kind.item_types)).get(key, _ANY)
    return getattr(kind, "item_type", None) or getattr(kind, "value_type", _ANY)


def forms_of(kind: types.Type, value: Any = None) -> dict[type, types.Type]:
    """Return the JSON types that a declared type allows. A value's tag chooses among records."""
    if isinstance(kind, types.Metadata | types.UnionType):
        options = kind.types if isinstance(kind, types.UnionType) else [kind.type]
        return {form: part for it in options for form, part in forms_of(it, value).items()}
    if isinstance(kind, types.StructType) and isinstance(value, dict):
        return {dict: kind} if value.get(kind.tag_field) == kind.tag else {}
    if isinstance(kind, types.LiteralType):
        return {type(value): kind for value in kind.values}
    return {form: kind for form, declared in _FORMS.items() if isinstance(kind, declared)}


def _read(kind: types.Type, right: Any, value: Any, place: str) -> Any:
    """Return a value in its declared type. `right` is what belongs there, or _NOTHING."""
    if type(value) is type(right) and type(right) in (int, str):
        return value
    forms = forms_of(kind)
    if right is not _NOTHING:
        # Of a union, the laws are written for the one type that belongs in this place.
        form = list if type(right) is tuple else type(right)
        forms = {form: forms.get(form, _ANY)}
    if int in forms and type(value) is str and _is_digits(value):
        return int(value)
    if int in forms and type(value) is Decimal:
        return int(value) if value == int(value) else value
    if not forms:
        return value
    if type(value) not in forms:
        raise _not(place, " or ".join(_WORDS.get(form, "null") for form in forms), value)
    kind = forms[type(value)]
    if type(value) is list:
        rights = [] if right is _NOTHING else right
        # A surplus item is read like the last right one, unless several types are declared.
        surplus = rights[-1] if rights and len(forms_of(_inside(kind, 0))) < 2 else _NOTHING
        pairs = enumerate(zip(chain(rights, repeat(surplus)), value, strict=False))
        items = [_read(_inside(kind, at), *pair, f"{place}[{at}]") for at, pair in pairs]
        return tuple(items) if type(right) is tuple else items
    if type(value) is dict:
        known = {} if right is _NOTHING else right
        # Other keys make a mapping wrong. They make a record malformed.
        if isinstance(kind, _Record) and not known:
            keys = {field.encode_name: field.required for field in kind.fields}
            _same_keys(value, tuple(key for key in keys if keys[key]), keys)
        elif right is not _NOTHING and not isinstance(kind, types.DictType):
            _same_keys(value, tuple(known), known)
        return {
            key: _read(_inside(kind, key), known.get(key, _NOTHING), item, f"{place}.{key[:60]}")
            for key, item in value.items()
        }
    return value


def _read_freely(right: Any, value: Any, place: str) -> Any:
    """Return a value of an own rule, whose types may vary: another type is only a wrong answer."""
    if type(value) is type(right) is list:
        pairs = enumerate(zip(chain(right, repeat(None)), value, strict=False))
        return [_read_freely(*pair, f"{place}[{at}]") for at, pair in pairs]
    if type(value) is type(right) is dict:
        return {
            key: _read_freely(right.get(key), value[key], f"{place}.{key[:60]}") for key in value
        }
    # Python takes True for 1, so such an answer would pass if it were let through.
    if value == right and (type(value) is bool) != (type(right) is bool):
        raise _not(place, "a boolean" if type(right) is bool else "a number", value)
    number = number_in(value) if type(right) in (int, Decimal) else None
    if number is None or type(number) is Fraction:
        return right if number is not None and number == right else value
    return int(number) if abs(number) < 10**MAX_DIGITS and number == int(number) else number


def _same_keys(given: Named, required: tuple[str, ...], known: Named, advice: str = "") -> None:
    for key in required:
        if key not in given:
            raise Malformed(f"The key {key} is missing.{advice}")
    for key in given:
        if key not in known:
            raise Malformed(f"The key {clipped(as_json(key), 60)} is not part of the contract.")


def _not(place: str, wanted: str, value: Any) -> Malformed:
    return Malformed(f"Expected {place} to be {wanted}, got {clipped(as_json(value), 100)}.")
