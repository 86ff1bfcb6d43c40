"""Holding a recorded answer against an oracle's. Any field or place of it may be left out."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Case

from .._io.values import BadValue, keyed, match, read, type_of
from .answers import Named, answer_of, named

is_decimal = re.compile(r"[-+]?[0-9]{1,100}(\.[0-9]{1,100})?").fullmatch


class Gap(NamedTuple):
    """One place where a recorded answer is not the right one."""

    path: tuple[Any, ...]
    """The field, and then each index or key inside it."""
    recorded: Any
    right: Any

    @property
    def place(self) -> str:
        field, *inside = self.path
        return str(field) + "".join(f"[{key}]" if type(key) is int else f".{key}" for key in inside)

    @property
    def amount(self) -> int | None:
        """By how much the recorded value is too high. For lists of numbers, their sum is."""
        # A key that one side of a mapping lacks stands for nothing paid.
        present = [0 if side is None else side for side in (self.recorded, self.right)]
        sides = [side if isinstance(side, list) else [side] for side in present]
        if all(type(value) is int for side in sides for value in side):
            return int(sum(sides[0]) - sum(sides[1]))
        return None


def recorded_fields(oracle: Oracle[Any], expected: Any, only: Sequence[str] = ()) -> Named:
    """A file's `expected` by field, without the fields that hold no value. Raises BadValue.

    With `only`, the other fields are left out, and a list need have no place for them.
    """
    names = list(oracle.fields)
    if isinstance(expected, dict) and not _is_bare_mapping(oracle, expected):
        fields = keyed(expected, names, "expected")
    elif len(names) == 1 or expected is None:
        fields = {names[0]: expected}
    elif isinstance(expected, list) and len(expected) in (len(names), len(only)):
        fields = dict(zip(only if len(expected) == len(only) else names, expected, strict=True))
    else:
        raise BadValue("expected", f"expected an object with some of {', '.join(names)}.")
    return {name: fields[name] for name in only or names if _has_value(fields.get(name))}


def filled(oracle: Oracle[Any], case: Case, right: Named, recorded: Named, loose: bool) -> Named:
    """A whole answer, with the right value wherever none is recorded. Raises BadValue.

    With `loose`, a number in text counts by its value, since a spreadsheet writes 2.50 as 2.5.
    A mapping whose keys vary with the input is recorded whole: a key that it lacks stays out.
    """

    def fill(field: str, value: Any) -> Any:
        def varies(mapping: Named, key: str) -> bool:
            usual = example_answer(oracle)[1].get(field)
            # An own rule's answer is one field just where its keys are not always the same.
            is_odd = field == "answer" or isinstance(usual, dict) and usual.keys() != mapping.keys()
            return (mapping is right[field] and is_odd) or key in _texts(case)

        return _filled(_pruned(right.get(field), value, varies), value, f"expected.{field}", loose)

    return right | {field: fill(field, value) for field, value in recorded.items()}


def blanks(right: Any, recorded: Any, path: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """The place of each right value that the record says nothing of."""
    if recorded == right:
        return
    if isinstance(right, dict) and isinstance(recorded, dict | None):
        for key, value in right.items():
            yield from blanks(value, (recorded or {}).get(key), (*path, key))
    elif isinstance(right, list | tuple) and isinstance(recorded, list | None):
        items = [None] * len(right) if recorded is None else recorded
        for at, (value, item) in enumerate(zip(right, items, strict=False)):
            yield from blanks(value, item, (*path, at))
    elif recorded is None:
        yield path


def gaps(oracle: Oracle[Any], case: Case, right: Named, recorded: Named, loose: bool) -> list[Gap]:
    given = filled(oracle, case, right, recorded, loose)
    if given == right:
        return []
    closest = oracle.closest(case, right, given)
    return [
        gap
        for field, value in recorded.items()
        for gap in _gaps((field,), value, given[field], closest.get(field))
    ]


def accepts(variant: Oracle[Any], case: Case, recorded: Named, loose: bool) -> bool:
    """Whether a variant of the oracle gives what was recorded."""
    own = answer_of(variant, case)
    try:
        return own is not None and not gaps(variant, case, own, recorded, loose)
    except BadValue:
        return False


@lru_cache(maxsize=64)
def example_answer(oracle: Oracle[Any]) -> tuple[Any, Any]:
    """The answer to the contract's example, as it is and by field."""
    try:
        answer = oracle.answer(oracle.example)
    except (ArithmeticError, LookupError, ValueError):
        return None, {}
    return answer, named(oracle, answer)


def _is_bare_mapping(oracle: Oracle[Any], expected: Named) -> bool:
    """Whether this is a whole answer that is one mapping, with no field's name around it."""
    answer, by_field = example_answer(oracle)
    wrapped = len(expected) == 1 and all(
        match(key, oracle.fields) and isinstance(value, dict | None)
        for key, value in expected.items()
    )
    return isinstance(answer, dict) and by_field is not answer and not wrapped


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    else:
        yield str(value)


def _pruned(right: Any, value: Any, varies: Callable[[Named, str], bool]) -> Any:
    """The right value, without the entries of a mapping that the record lacks and that are due."""
    if isinstance(right, dict) and isinstance(value, dict):
        return {
            key: _pruned(item, value.get(key), varies)
            for key, item in right.items()
            if key in value or item == 0 or not varies(right, key)
        }
    if isinstance(value, list) and isinstance(right, list) and dict in map(type, right):
        inner = [_pruned(*pair, varies) for pair in zip(right, value, strict=False)]
        return inner + right[len(inner) :]
    return right


def _has_value(value: Any) -> bool:
    if isinstance(value, list | dict) and value:
        return any(map(_has_value, value.values() if isinstance(value, dict) else value))
    return value is not None


def _filled(right: Any, value: Any, place: str, loose: bool) -> Any:
    """The value in the right one's types, and with the right one in each place that it leaves."""
    if value is None:
        return right
    if type(value) is type(right) and type(value) in (int, bool):
        return value
    if isinstance(right, list | tuple):
        if not isinstance(value, list):
            raise BadValue(place, "expected a list.")
        items = [
            _filled(right[at], item, f"{place}[{at}]", loose) if at < len(right) else item
            for at, item in enumerate(value)
        ]
        return type(right)(items)
    if isinstance(right, dict):
        if not isinstance(value, dict):
            raise BadValue(place, "expected an object.")
        return right | {
            key: _filled(right.get(key), item, f"{place}.{key}", loose)
            for key, item in value.items()
        }
    if right is None or (loose and type(value) is not type(right)):
        return value
    kind: Any = type(right)
    typed = read(value, type_of(kind), place)
    if type(right) is str and (loose or type(value) is not str):
        same = is_decimal(typed) and is_decimal(right) and Decimal(typed) == Decimal(right)
        return right if same else typed
    return typed


def _gaps(path: tuple[Any, ...], recorded: Any, given: Any, right: Any) -> Iterator[Gap]:
    if recorded is None or given == right:
        return
    if isinstance(right, list | tuple) and len(given) == len(right):
        for at, (item, filled, own) in enumerate(zip(recorded, given, right, strict=True)):
            yield from _gaps((*path, at), item, filled, own)
    elif isinstance(right, dict):
        for key, item in recorded.items():
            yield from _gaps((*path, key), item, given[key], right.get(key))
        yield from (Gap((*path, key), None, right[key]) for key in right if key not in given)
    else:
        yield Gap(path, given, right)
