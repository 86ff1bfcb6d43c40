"""Reads a function's parameters, and the type that each is annotated with."""

from __future__ import annotations

import collections
import inspect
import sys
import typing
from collections import abc
from enum import Enum
from functools import partial, wraps
from inspect import Parameter
from operator import attrgetter
from typing import Any

from .annotation_text import evaluated
from .wanted import AS_IT_IS, PLAIN, SCALARS, Wanted

VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_LISTS = (list, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection)
_CONTAINERS: dict[Any, Any] = {
    **dict.fromkeys(_LISTS),
    **{container: container for container in (tuple, set, frozenset, collections.deque)},
    abc.Set: frozenset,
}
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)
_HOMES_OF_SCALARS = ("builtins", "decimal", "fractions", "datetime")
_OF_A_LIBRARY_RECORD = ("__attrs_attrs__", "__struct_fields__", "model_fields", "__fields__")
_OF_A_RECORD = ("__dataclass_fields__", "_fields", "__optional_keys__", *_OF_A_LIBRARY_RECORD)
_BOUNDS = ("ge", "gt", "le", "lt", "decimal_places", "min_length", "max_length")
# These let Python 3.14 read a name that is imported only under TYPE_CHECKING.
if sys.version_info >= (3, 14):
    from annotationlib import Format, get_annotations

    _LENIENT = {"annotation_format": Format.FORWARDREF}
    _annotations_of = partial(get_annotations, format=Format.FORWARDREF)
else:
    _LENIENT: dict[str, Any] = {}
    _annotations_of = attrgetter("__annotations__")


def parameters_of(function: Any) -> list[Parameter]:
    """Return a function's parameters, or none if Python cannot tell them."""
    own = _signature(function, follow_wrapped=False)
    if hasattr(function, "__wrapped__") and any(each.kind not in VARIADIC for each in own):
        # A wrapper that names its parameters may convert them for the function inside.
        return [parameter.replace(annotation=Parameter.empty) for parameter in own]
    return _signature(function)


def types_of(function: Any) -> Wanted:
    """Return a record with the type of each named parameter of a function."""
    inner = inspect.unwrap(function.func if isinstance(function, partial) else function)
    namespace = getattr(inner, "__globals__", None)
    modules = [namespace] if namespace else _modules_of(type(inner))
    reader = _Reader()
    types = reader.filled(Wanted("", "record"), parameters_of(function), modules)
    if "self" in types.parts and (owner := getattr(function, "self_type", None)):
        types.parts["self"] = made = reader.record(owner, owner.__name__)
        # What any other class's constructor has defaults for is its set-up, and is not varied.
        if not (made.parts if _is_record(owner) else made.parts.keys() - made.facts["optional"]):
            del types.parts["self"]
    return types


def method_of(owner: Any, function: Any) -> Any:
    """Return the function. If it is a method of this class, its `self_type` then names that."""
    if not isinstance(owner, type) or [each.name for each in _signature(function)[:1]] != ["self"]:
        return function

    @wraps(function)
    def method(*arguments: Any, **named: Any) -> Any:
        return function(*arguments, **named)

    method.self_type = owner  # type: ignore[attr-defined]
    return method


def _signature(function: Any, **options: Any) -> list[Parameter]:
    try:
        return list(inspect.signature(function, **options, **_LENIENT).parameters.values())
    except (TypeError, ValueError):
        return []


def _modules_of(cls: type) -> list[dict[str, Any]]:
    modules = (sys.modules.get(base.__module__) for base in cls.__mro__)
    return [{cls.__name__: cls}, *(vars(each) for each in modules if each)]


class _Reader:
    def __init__(self) -> None:
        self._records: dict[type, Wanted] = {}

    def filled(self, record: Wanted, parameters: list[Parameter], modules: list[Any]) -> Wanted:
        named = [parameter for parameter in parameters if parameter.kind not in VARIADIC]
        record.parts = {each.name: self.read(each.annotation, modules) for each in named}
        record.facts["optional"] = [each.name for each in named if each.default is not each.empty]
        return record

    def read(self, annotation: Any, modules: list[Any]) -> Wanted:
        if annotation is Parameter.empty:
            return AS_IT_IS
        text = getattr(annotation, "__forward_arg__", annotation)
        name = text if isinstance(text, str) else inspect.formatannotation(annotation)
        try:
            if isinstance(text, str):
                extra = getattr(annotation, "__extra_names__", None) or {}
                return self.read(evaluated(text, [*modules, extra]), modules)
            return self._of_type(type(None) if annotation is None else annotation, name, modules)
        except Exception:
            # An annotation can be any expression, and a function runs whatever it says.
            return Wanted(name)

    def _of_type(self, hint: Any, name: str, modules: list[Any]) -> Wanted:
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        form = getattr(origin, "_name", None) or getattr(origin, "__name__", "")
        if form == "Literal":
            return _choice(name, list(arguments))
        if hasattr(hint, "__metadata__"):
            return _bounded(self.read(arguments[0], modules), hint.__metadata__)
        if inner := _stands_for(hint) or (form in ("Required", "NotRequired") and arguments[0]):
            return self.read(inner, modules)
        parts = [self.read(each, modules) for each in arguments if each is not Ellipsis]
        by_place = {str(place): part for place, part in enumerate(parts)}
        if form in ("Union", "UnionType"):
            return Wanted(name, "union", **by_place)
        if origin is tuple and parts and Ellipsis not in arguments:
            return Wanted(name, "tuple", tuple, **by_place)
        if origin in _CONTAINERS and parts:
            return Wanted(name, "list", _CONTAINERS[origin], item=parts[0])
        if origin in _MAPPINGS and parts:
            make = dict if parts[0].tag == "int" else None
            return Wanted(name, "dict", make, key=parts[0], item=parts[1])
        if origin in PLAIN:
            return Wanted(name, PLAIN[origin])
        if form in SCALARS and origin.__module__ in _HOMES_OF_SCALARS:
            return Wanted(name, form, partial(_moment, origin) if "date" in form else origin)
        if issubclass(origin, Enum):
            return _choice(name, list(origin))
        if not _is_record(origin):
            return Wanted(name)
        return self._records.get(origin) or self.record(origin, name)

    def record(self, cls: Any, name: str) -> Wanted:
        """Read a class through its constructor, which is alike for every library of records."""
        aliases = _aliases(cls)

        def make(**fields: Any) -> Any:
            return cls(**{aliases.get(key, key): value for key, value in fields.items()})

        # It is known before its fields are, since one of them may hold the record itself.
        record = self._records[cls] = Wanted(name, "record", make)
        if issubclass(cls, dict):
            hints = _annotations_of(cls).items()
            record.parts = {key: self.read(hint, _modules_of(cls)) for key, hint in hints}
            record.facts["optional"] = sorted(cls.__optional_keys__)
        else:
            self.filled(record, _signature(cls), _modules_of(cls))
        pairs = (pair if pair[1] in record.parts else pair[::-1] for pair in aliases.items())
        record.facts["renamed"] = dict(pairs)
        return record


def _choice(name: str, members: list[Any]) -> Wanted:
    """Read a `Literal` or an `Enum`. A member is known by its value, or else by its name."""
    values = [getattr(member, "value", member) for member in members]
    named = {member.name: member for member in members if isinstance(member, Enum)}
    choice = Wanted(name, "choice", Enum if named else None)
    choice.members = {**{label.lower(): member for label, member in named.items()}, **named}
    choice.members.update(pair for pair in zip(values, members) if type(pair[0]) in PLAIN)
    are_words = all(type(value) is str for value in values)
    labels = values if are_words else [getattr(member, "name", member) for member in members]
    choice.facts["values"] = [label for label in labels if type(label) in PLAIN]
    return choice


def _moment(cls: Any, text: str) -> Any:
    # Before Python 3.11, `fromisoformat` does not read a Z.
    return cls.fromisoformat(str.replace(text, "Z", "+00:00"))


def _stands_for(hint: Any) -> Any:
    """Return the type behind a `NewType`, a `type` alias or an `InitVar`, or None."""
    inner = {"TypeAliasType": "__value__", "InitVar": "type"}.get(type(hint).__name__)
    return getattr(hint, inner or "__supertype__", None)


def _is_record(cls: type) -> bool:
    is_root_model = getattr(cls, "__pydantic_root_model__", False)
    return not is_root_model and any(hasattr(cls, mark) for mark in _OF_A_RECORD)


def _aliases(model: Any) -> dict[str, str]:
    """Return the name by which a pydantic model's constructor knows each field."""
    fields = getattr(model, "model_fields", None) or getattr(model, "__fields__", {})
    return {name: field.alias for name, field in fields.items() if field.alias}


def _bounded(wanted: Wanted, metadata: Any) -> Wanted:
    """Note the bounds that annotated-types, pydantic or msgspec put in an `Annotated`."""
    bounds = wanted.facts.setdefault("bounds", {})
    for mark in metadata:
        inner = getattr(mark, "metadata", ())
        for each in (mark, *(inner if isinstance(inner, list) else ())):
            found = {key: getattr(each, key, None) for key in _BOUNDS}
            bounds.update({key: str(at) for key, at in found.items() if at is not None})
    return wanted
