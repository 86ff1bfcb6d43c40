"""Holding a recorded answer against an oracle's. Any field or place of it may be left out."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import chain, repeat
from typing import Any, NamedTuple

from lastcent.oracles import Oracle
from lastcent.oracles._internal import LOST, UNSENT, Case, FunctionOracle, number_in

from .._io.strict_json import ABSENT, unequal_places
from .._io.values import BadValue, keyed, match, read, type_of
from .answers import Named, answer_of

is_decimal = re.compile(r"[-+]?[0-9]{1,100}(\.[0-9]{1,100})?").fullmatch
Place = tuple[Any, ...]
"""A field of an answer, and then each index or key inside it."""


class Gap(NamedTuple):
    """One place where a recorded answer is not the right one, or a broken law with its sides."""

    path: Place
    recorded: Any
    right: Any

    @property
    def place(self) -> str:
        return _written(self.path)

    @property
    def amount(self) -> int | Decimal | None:
        """By how much the recorded value is too high. For lists of numbers, their sum is."""
        # A key that one side of a mapping lacks stands for nothing paid.
        present = [0 if side is None else side for side in (self.recorded, self.right)]
        sides = [side if isinstance(side, list) else [side] for side in present]
        if all(type(value) in (int, Decimal) for side in sides for value in side):
            difference: int | Decimal = sum(sides[0]) - sum(sides[1])
            return difference
        return None


def recorded_fields(oracle: Oracle[Any], expected: Any, only: Sequence[str] = ()) -> Named:
    """Return a file's `expected` by field, without the fields that are blank. Raises BadValue.

    With `only`, the other fields are left out, and a list need have no place for them.
    """
    names = list(oracle.fields)
    if oracle.basis == "record-laws":
        return {"answer": {}}
    if isinstance(expected, dict) and not _is_bare_mapping(oracle, expected):
        fields = keyed(expected, names, "expected")
    elif len(names) == 1 or expected is None:
        fields = {names[0]: expected}
    elif isinstance(expected, list) and len(expected) in (len(names), len(only)):
        fields = dict(zip(only if len(expected) == len(only) else names, expected, strict=True))
    else:
        raise BadValue("expected", f"expected an object with some of {', '.join(names)}.")
    given = {name: fields.get(name) for name in only or names}
    return {
        name: value
        for name, value in given.items()
        if any(leaf is not None for leaf in leaves(value))
    }


def filled(
    oracle: Oracle[Any], case: Case, right: Named, recorded: Named, loose: bool
) -> tuple[Named, list[Place]]:
    """Return a whole answer, with the right value wherever none is recorded, and those places.

    With `loose`, a number in text counts by its value, since a spreadsheet writes 2.50 as 2.5.
    A mapping whose keys vary with the input is recorded whole: a key that it lacks stays out.
    Raises BadValue.
    """
    blanks: list[Place] = []
    is_own = isinstance(oracle, FunctionOracle)

    def varies(mapping: Named, key: str, path: Place) -> bool:
        usual = _example(oracle).get(path[0])
        # An own rule's answer is one field just where its keys are not always the same.
        is_odd = path == ("answer",) or isinstance(usual, dict) and usual.keys() != mapping.keys()
        return (len(path) == 1 and is_odd) or key in map(str, leaves(case))

    def fill(due: Any, value: Any, path: Place) -> Any:
        if oracle.raced and value in (LOST, UNSENT):
            return value
        if due is None or (type(value) is type(due) and type(due) in (int, bool)):
            return value
        if isinstance(due, list | tuple) and isinstance(value, list | None):
            items = [None] * len(due) if value is None else value
            pairs = zip(chain(due, repeat(None)), items, strict=False)
            return type(due)(fill(*pair, (*path, at)) for at, pair in enumerate(pairs))
        if isinstance(due, dict) and isinstance(value, dict | None):
            kept = (
                key for key in due if value is None or due[key] == 0 or not varies(due, key, path)
            )
            given = dict.fromkeys(kept) | (value or {})
            return {key: fill(due.get(key), item, (*path, key)) for key, item in given.items()}
        if value is None:
            blanks.append(path)
            return due
        return _typed(due, value, f"expected.{_written(path)}", loose, is_own)

    whole = {name: fill(right.get(name), value, (name,)) for name, value in recorded.items()}
    return right | whole, blanks


def gaps(
    oracle: Oracle[Any],
    case: Case,
    right: Named,
    recorded: Named,
    loose: bool,
    blanks: list[Place] | None = None,
) -> list[Gap]:
    """Return where a recorded answer is wrong, and add the places that it leaves to `blanks`."""
    if oracle.basis != "oracle":
        broken = (law for law in oracle.laws(case, recorded) if not law.holds)
        return [Gap((law.text,), *(law.sides or (law.figures, ""))) for law in broken]
    given, unrecorded = filled(oracle, case, right, recorded, loose)
    if blanks is not None:
        blanks += unrecorded
    if given == right:
        return []
    closest, found = oracle.closest(case, right, given), []
    for field in recorded:
        for path, *sides in unequal_places(given[field], closest.get(field), (field,)):
            has, due = (None if side is ABSENT else side for side in sides)
            found += [] if has is due or path in unrecorded else [Gap(path, has, due)]
    return found


def accepts(variant: Oracle[Any], case: Case, recorded: Named, loose: bool) -> bool:
    """Return whether a variant of the oracle gives what was recorded."""
    own = answer_of(variant, case)
    try:
        return own is not None and not gaps(variant, case, own, recorded, loose)
    except BadValue:
        return False


@lru_cache(maxsize=64)
def _example(oracle: Oracle[Any]) -> Named:
    return answer_of(oracle, oracle.example) or {}


def _is_bare_mapping(oracle: Oracle[Any], expected: Named) -> bool:
    """Return whether this is a whole answer that is one mapping, with no field's name around it."""
    if oracle.basis == "laws":
        return expected.keys() != {"answer"}
    is_wrapped = len(expected) == 1 and all(
        match(key, oracle.fields) and isinstance(value, dict | None)
        for key, value in expected.items()
    )
    return [*map(type, _example(oracle).values())] == [dict] and not is_wrapped


def leaves(value: Any) -> Iterator[Any]:
    """Yield the values inside JSON data. An empty list or object counts as one."""
    if isinstance(value, dict | list) and value:
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def _written(path: Place) -> str:
    field, *inside = path
    return str(field) + "".join(f"[{key}]" if type(key) is int else f".{key}" for key in inside)


def _typed(right: Any, value: Any, place: str, loose: bool, is_own: bool) -> Any:
    """Return a value in the right one's type. An own rule's types may vary."""
    number = number_in(value)
    if type(right) in (int, Decimal) and is_own and type(number) in (int, Decimal):
        return number
    # An own rule may accept a word in the place of a number or a list, but true is not 1.
    is_word = is_own and number is None and value != right
    if type(value) is not type(right) and (loose or is_word):
        return value
    if isinstance(right, list | tuple | dict):
        raise BadValue(place, f"expected {'an object' if type(right) is dict else 'a list'}.")
    kind: Any = type(right)
    typed = read(value, type_of(kind), place)
    if type(right) is str and (loose or type(value) is not str):
        same = is_decimal(typed) and is_decimal(right) and Decimal(typed) == Decimal(right)
        return right if same else typed
    return typed
