"""Reads a function's parameters, and the type that each is annotated with."""

from __future__ import annotations

import collections
import inspect
import sys
import typing
from collections import abc
from enum import Enum
from functools import partial
from inspect import Parameter
from typing import Any

from .annotation_text import evaluated
from .wanted import PLAIN, Choices, Either, Entries, Items, Record, Scalar, Wanted

VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_SCALARS = ("decimal.Decimal", "fractions.Fraction", "datetime.date", "datetime.datetime")
_LISTS = (list, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection)
_CONTAINERS = {
    **dict.fromkeys(_LISTS, list),
    **{container: container for container in (tuple, set, frozenset, collections.deque)},
    abc.Set: frozenset,
}
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)
_OF_A_RECORD = ("__dataclass_fields__", "__attrs_attrs__", "__struct_fields__", "_fields")
_BOUNDS = ("ge", "gt", "le", "lt", "decimal_places", "min_length", "max_length")


def parameters_of(function: Any) -> list[Parameter]:
    """Return a function's parameters, or none if Python cannot tell them."""
    own = _signature(function, follow_wrapped=False)
    if hasattr(function, "__wrapped__") and any(each.kind not in VARIADIC for each in own):
        # A wrapper that names its parameters may convert them for the function inside.
        return [parameter.replace(annotation=Parameter.empty) for parameter in own]
    return _signature(function)


def types_of(function: Any) -> dict[str, Wanted]:
    """Return the type of each named parameter of a function."""
    inner = inspect.unwrap(function.func if isinstance(function, partial) else function)
    namespace = getattr(inner, "__globals__", None)
    modules = [namespace] if namespace else _modules_of(type(inner))
    return _Reader().fields(parameters_of(function), modules)


def _signature(function: Any, **options: Any) -> list[Parameter]:
    try:
        return list(inspect.signature(function, **options, **_lenient()).parameters.values())
    except (TypeError, ValueError):
        return []


def _lenient() -> dict[str, Any]:
    """Return what lets Python 3.14 read a name that is imported only under TYPE_CHECKING."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return {"annotation_format": Format.FORWARDREF}
    return {}


def _modules_of(cls: type) -> list[dict[str, Any]]:
    modules = (sys.modules.get(base.__module__) for base in cls.__mro__)
    return [{cls.__name__: cls}, *(vars(each) for each in modules if each)]


class _Reader:
    def __init__(self) -> None:
        self._records: dict[type, Record] = {}

    def fields(self, parameters: list[Parameter], modules: list[Any]) -> dict[str, Wanted]:
        named = (parameter for parameter in parameters if parameter.kind not in VARIADIC)
        return {each.name: self.read(each.annotation, modules) for each in named}

    def read(self, annotation: Any, modules: list[Any]) -> Wanted:
        if annotation is Parameter.empty:
            return Wanted("")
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
        if origin is typing.Literal or (form == "Literal" and arguments):
            return Choices(name, list(arguments))
        if hasattr(hint, "__metadata__"):
            return _bounded(self.read(arguments[0], modules), hint.__metadata__)
        if inner := _stands_for(hint) or (form in ("Required", "NotRequired") and arguments[0]):
            return self.read(inner, modules)
        parts = [self.read(each, modules) for each in arguments if each is not Ellipsis]
        if form in ("Union", "UnionType"):
            return Either(name, parts)
        if origin is tuple and arguments and Ellipsis not in arguments:
            record = Record(name, lambda fields: tuple(fields.values()), "tuple")
            record.fields = {str(place): part for place, part in enumerate(parts)}
            return record
        if origin in _CONTAINERS and parts:
            return Items(name, _CONTAINERS[origin], parts[0])
        if origin in _MAPPINGS and parts:
            return Entries(name, *parts)
        return self._of_class(origin, name)

    def _of_class(self, cls: Any, name: str) -> Wanted:
        if cls in PLAIN:
            return Wanted(name, PLAIN[cls])
        if cls in self._records:
            return self._records[cls]
        if cls is float or f"{cls.__module__}.{cls.__name__}" in _SCALARS:
            return Scalar(cls.__name__, partial(_moment, cls) if "date" in cls.__name__ else cls)
        if issubclass(cls, Enum):
            return Choices(name, list(cls))
        if issubclass(cls, dict) and hasattr(cls, "__optional_keys__"):
            record = self._records[cls] = Record(name, dict, "record")
            hints = _annotations_of(cls).items()
            record.fields = {key: self.read(hint, _modules_of(cls)) for key, hint in hints}
            record.optional = sorted(cls.__optional_keys__)
            return record
        is_pydantic = any(base.__module__.startswith("pydantic.") for base in cls.__mro__[1:])
        if is_pydantic and getattr(cls, "__pydantic_root_model__", False):
            return Wanted(name)
        if is_pydantic or any(hasattr(cls, mark) for mark in _OF_A_RECORD):
            return self._record(cls, name, _aliases(cls) if is_pydantic else {})
        return Wanted(name)

    def _record(self, cls: Any, name: str, aliases: dict[str, str]) -> Record:
        """Read a class through its constructor, which is alike for every library of records."""

        def make(fields: dict[str, Any]) -> Any:
            return cls(**{aliases.get(key, key): value for key, value in fields.items()})

        record = self._records[cls] = Record(name, make, "record")
        parameters = _signature(cls)
        record.fields = self.fields(parameters, _modules_of(cls))
        record.optional = [each.name for each in parameters if each.default is not each.empty]
        for pair in aliases.items():
            known, other = pair if pair[0] in record.fields else pair[::-1]
            record.aliases[other] = known
        return record


def _moment(cls: Any, text: str) -> Any:
    # Before Python 3.11, `fromisoformat` does not read a Z.
    return cls.fromisoformat(str.replace(text, "Z", "+00:00"))


def _stands_for(hint: Any) -> Any:
    """Return the type behind a `NewType`, a `type` alias or an `InitVar`, or None."""
    inner = {"TypeAliasType": "__value__", "InitVar": "type"}.get(type(hint).__name__)
    return getattr(hint, inner or "__supertype__", None)


def _annotations_of(cls: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        from annotationlib import Format, get_annotations

        return get_annotations(cls, format=Format.FORWARDREF)
    return cls.__annotations__


def _aliases(model: Any) -> dict[str, str]:
    """Return the name by which a pydantic model's constructor knows each field."""
    fields = getattr(model, "model_fields", None) or model.__fields__
    return {name: field.alias for name, field in fields.items() if field.alias}


def _bounded(wanted: Wanted, metadata: Any) -> Wanted:
    """Note the bounds that annotated-types, pydantic or msgspec put in an `Annotated`."""
    for mark in metadata:
        inner = getattr(mark, "metadata", ())
        for each in (mark, *(inner if isinstance(inner, list) else ())):
            found = {key: getattr(each, key, None) for key in _BOUNDS}
            wanted.bounds.update({key: str(at) for key, at in found.items() if at is not None})
    return wanted
