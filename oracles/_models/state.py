"""The state of a model as a value, so that the kit can keep it, copy it and compare it."""

import io
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, NamedTuple

from .._own_rules.exact_oracle import Note


@dataclass(frozen=True)
class State:
    data: bytes
    """The model's instance, from `packed`."""
    answered: Mapping[str, tuple[Any, bool]] = field(hash=False)
    """For each id so far, its answer and whether it changed something. Only if idempotent."""


class Move(NamedTuple):
    """What one command does on one state."""

    answer: Any
    after: State
    changed: bool
    notes: list[Note]


_MUTABLE = (list, dict, set)
_DEFINITIONS: dict[int, object] = {}


def _definition(number: int) -> object:
    return _DEFINITIONS[number]


class _Packer(pickle.Pickler):
    """Refers to classes, functions and sentinels by identity, as not all can be imported."""

    def reducer_override(self, value: object) -> Any:
        is_shared = isinstance(value, type | FunctionType) or type(value) is object
        if value is _definition or not is_shared:
            return NotImplemented
        _DEFINITIONS[id(value)] = value
        return _definition, (id(value),)


def packed(instance: object) -> bytes:
    """Return an instance as bytes for this process alone. That is far quicker than `deepcopy`."""
    file = io.BytesIO()
    _Packer(file).dump(instance)
    return file.getvalue()


unpacked = pickle.loads


def shared_by_instances(cls: type) -> str:
    """Return the contents of the lists, dicts and sets that a class itself holds."""
    members = (member for base in cls.__mro__ for member in vars(base).items())
    return repr([held for name, held in members if name[:2] != "__" and isinstance(held, _MUTABLE)])
