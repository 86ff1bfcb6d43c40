"""Comparing answers: by exact value, field by field, never by tolerance."""

import re
from decimal import Decimal
from typing import Any

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Case
from lastcent.reports._internal import as_json, clipped

from .._io.strict_json import MAX_DIGITS

Named = dict[str, Any]
"""An answer as a mapping from its fields' names, whichever way the contract lays it out."""

_is_digits = re.compile(rf"-?[0-9]{{1,{MAX_DIGITS}}}").fullmatch


class Malformed(ValueError):
    """The answer does not have the contract's shape."""


def named(oracle: Oracle[Any], answer: Any) -> Named:
    if isinstance(answer, dict):
        return answer
    values = [answer] if len(oracle.fields) == 1 else answer
    return dict(zip(oracle.fields, values, strict=True))


def conformed(oracle: Oracle[Any], fields: tuple[str, ...], expected: Any, actual: Any) -> Named:
    """The target's answer in the oracle's types. An unchecked field takes the oracle's value."""
    right = named(oracle, expected)
    if isinstance(expected, dict):
        if not isinstance(actual, dict):
            raise _not("the answer", f"an object with {', '.join(fields)}", actual)
        _same_keys(actual, fields, right)
        given = actual
    elif len(right) == 1:
        given = dict.fromkeys(right, actual)
    elif isinstance(actual, list) and len(actual) in (len(right), len(fields)):
        given = dict(zip(right if len(actual) == len(right) else fields, actual, strict=True))
    else:
        raise _not("the answer", f"a list of {', '.join(right)}", actual)
    return right | {field: _like(right[field], given[field], field) for field in fields}


def first_wrong(
    oracle: Oracle[Any], fields: tuple[str, ...], case: Case, right: Named, given: Named
) -> str | None:
    """The first field in which an answer is not acceptable, if there is one."""
    closest = oracle.closest(case, right, given)
    return next((field for field in fields if closest[field] != given[field]), None)


def answer_of(variant: Oracle[Any], case: Case) -> Named | None:
    """None where a faulty variant breaks on the case."""
    try:
        return named(variant, variant.answer(case))
    except (ArithmeticError, LookupError, ValueError):
        return None


def gives(variant: Oracle[Any], fields: tuple[str, ...], case: Case, given: Named) -> bool:
    """Whether a variant accepts this answer."""
    own = answer_of(variant, case)
    return own is not None and not first_wrong(variant, fields, case, own, given)


def _like(model: Any, value: Any, place: str) -> Any:
    if type(model) is int:
        if type(value) is int or (type(value) is str and _is_digits(value)):
            return int(value)
        if type(value) is Decimal:
            return int(value) if value == int(value) else value
        raise _not(place, "a whole number", value)
    if isinstance(model, list | tuple):
        if not isinstance(value, list):
            raise _not(place, "a list", value)
        return type(model)(
            _like(model[min(index, len(model) - 1)], one, f"{place}[{index}]") if model else one
            for index, one in enumerate(value)
        )
    if type(value) is not type(model):
        raise _not(place, "text" if type(model) is str else f"like {as_json(model)}", value)
    if isinstance(model, dict):
        _same_keys(value, tuple(model), model)
        return {key: _like(one, value[key], f"{place}.{key}") for key, one in model.items()}
    return value


def _same_keys(given: Named, required: tuple[str, ...], known: Named) -> None:
    for key in required:
        if key not in given:
            raise Malformed(f"The key {key} is missing.")
    for key in given:
        if key not in known:
            raise Malformed(f"The key {clipped(as_json(key), 60)} is not part of the contract.")


def _not(place: str, wanted: str, value: Any) -> Malformed:
    return Malformed(f"Expected {place} to be {wanted}, got {clipped(as_json(value), 100)}.")
