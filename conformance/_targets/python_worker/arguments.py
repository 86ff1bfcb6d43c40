"""Passes the fields of a case to a function, in the places and the types that it asks for."""

from __future__ import annotations

import ast
import builtins
import collections
import inspect
import linecache
import sys
import typing
from collections import abc
from contextlib import suppress
from enum import Enum
from functools import partial
from inspect import Parameter, unwrap
from itertools import takewhile
from operator import attrgetter
from types import MethodType
from typing import Any, Callable

_PLACED = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_WHOLE = None
"""Stands for the whole case, where the name of a field could stand."""
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_PLAIN = {int: "int", str: "str", bool: "bool", type(None): "none"}
_SCALARS = ("float", "Decimal", "Fraction", "date", "datetime")
_LISTS = (list, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection)
_CONTAINERS: dict[Any, Any] = {kind: kind for kind in (tuple, set, frozenset, collections.deque)}
_CONTAINERS |= {abc.Set: frozenset, **dict.fromkeys(_LISTS)}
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


class Arguments:
    """Which field goes to which parameter of one function."""

    def __init__(self, function: Any, fields: list[str], spread: bool, owner: Any = None) -> None:
        """With `spread` the contract gives each field as an argument, and else the whole case."""
        is_method = isinstance(owner, type) and "self" in (p.name for p in parameters_of(function))
        if is_method and "self" not in fields:
            function = MethodType(function, owner())
        self._function, every = function, parameters_of(function)
        named = [parameter for parameter in every if parameter.kind not in VARIADIC]
        self._defaults = {
            each.name: each.default for each in named if each.default is not each.empty
        }
        required = {parameter.name for parameter in named} - self._defaults.keys()
        placed = [parameter.name for parameter in named if parameter.kind in _PLACED]
        self._named = [p.name for p in named if p.kind == p.KEYWORD_ONLY and p.name in fields]
        self._placed: list[Any] = [name for name in fields if name not in self._named]
        takes_several = spread or len(required) > 1 or (self._named and not placed)
        if takes_several and required <= set(fields) and _takes_by_name(every, fields):
            self._placed = list(takewhile(fields.__contains__, placed))
            self._named = [name for name in fields if name not in self._placed]
        elif not spread:
            self._placed, self._named = [_WHOLE], []
        goes_to = dict([*zip(self._placed, placed), *zip(self._named, self._named)])
        self.defaults = [each.name for each in named if each.name not in goes_to.values()]
        """The parameters that are never given, and so keep their defaults."""
        types = types_of(function, owner).parts
        self._types = {key: types[name] for key, name in goes_to.items() if name in types}

    def described(self) -> dict[str, Any]:
        """Return how the function is called, as `Loaded.calls` has it."""
        placed = None if self._placed == [_WHOLE] else self._placed
        code = getattr(unwrap(self._function), "__code__", None)
        defined = code and [code.co_filename, code.co_firstlineno, code.co_name]
        return {"placed": placed, "named": self._named, "defined": defined}

    def call(self, null_is_default: bool = False) -> Callable[[Any], Any]:
        """Return a function that calls the target's with a case, in the annotated types."""
        function, placed, named = self._function, self._placed, self._named
        readers = {key: wanted.read for key, wanted in self._types.items() if wanted.converts()}
        if placed == [_WHOLE]:
            return (lambda case: function(readers[_WHOLE](case))) if readers else function
        optional = self._defaults.keys() & self._types.keys() if null_is_default else set()
        fallbacks = [key for key in optional if not self._types[key].takes_null()]

        def call(case: dict[Any, Any]) -> Any:
            for key, read in readers.items():
                case[key] = read(case[key])
            for key in fallbacks:
                case[key] = self._defaults[key] if case[key] is None else case[key]
            keywords = {key: case[key] for key in named} if named else {}
            return function(*map(case.__getitem__, placed), **keywords)

        return call


def _takes_by_name(parameters: list[Parameter], fields: list[str]) -> bool:
    """Say whether each field has a parameter of its name, or can go only to `**kwargs`."""
    names = {parameter.name for parameter in parameters if parameter.kind not in VARIADIC}
    spare = {parameter.kind for parameter in parameters if parameter.name not in names & {*fields}}
    return names >= set(fields) or spare - {Parameter.KEYWORD_ONLY} == {Parameter.VAR_KEYWORD}


class _Misfit(Exception):
    """The data is not of the type."""


class Wanted:
    """One type.

    Its tag is one of _PLAIN or _SCALARS, or choice, list, dict, tuple, record, union or unknown.
    """

    def __init__(self, name: str, tag: str = "unknown", make: Any = None, **parts: Wanted) -> None:
        self.name, self.tag, self.make, self.parts = name, tag, make, parts
        self.members: dict[Any, Any] = {}
        """Those of a choice, by each label that the data may know them by."""
        self.facts: dict[str, Any] = {"optional": [], "bounds": {}}
        """Its parts that have a default, its bounds, a choice's `values`, and fields `renamed`."""

    def converts(self) -> bool:
        """Say whether `read` can return anything other than what it is given."""
        return self.make is not None or any(part.converts() for part in self.parts.values())

    def takes_null(self) -> bool:
        options = self.parts.values() if self.tag == "union" else [self]
        return any(each.tag in ("none", "unknown") or None in each.members for each in options)

    def read(self, data: Any, strictly: bool = False) -> Any:
        """Return the data as a value of this type.

        Other data is passed as it is, for the target to take or refuse. `strictly` raises _Misfit.
        """
        tag, parts = self.tag, self.parts
        if tag in _SCALARS and type(data) in (str, int):
            with suppress(ArithmeticError, TypeError, ValueError):
                # A float cannot hold every whole number, and the case must not change.
                if (value := self.make(data)) == data or type(data) is str:
                    return value
        elif tag == "choice" and type(data) in _PLAIN and data in self.members:
            return self.members[data]
        elif tag == "list" and type(data) is list:
            return (self.make or list)([parts["item"].read(item, strictly) for item in data])
        elif tag == "dict" and type(data) is dict:
            return {parts["key"]._read_key(key): parts["item"].read(data[key]) for key in data}
        elif tag in ("record", "tuple") and (given := self._fields(data, strictly)) is not None:
            for key in filter(parts.get, given):
                # The records of a union are told apart by their keys, and by their choices.
                given[key] = parts[key].read(given[key], strictly and parts[key].tag == "choice")
            return tuple(given.values()) if tag == "tuple" else self.make(**given)
        elif tag == "union":
            # A member that takes the data as it is comes first.
            members = sorted((p for p in parts.values() if p.tag != "none"), key=Wanted.converts)
            for member in members:
                with suppress(_Misfit):
                    return member.read(data, strictly or len(members) > 1)
        if strictly and tag != _PLAIN.get(type(data)) and not (data is None and self.takes_null()):
            raise _Misfit
        return data

    def _read_key(self, text: str) -> Any:
        """Return a mapping's key, which travels as text whatever its type."""
        is_whole = self.tag == "int" and text.removeprefix("-").isdecimal()
        return int(text) if is_whole else self.read(text)

    def _fields(self, data: Any, strictly: bool) -> dict[str, Any] | None:
        """Return the fields of a record by name, from an object or from a list in their order."""
        optional = self.facts["optional"]
        if type(data) is dict and self.tag == "record":
            given = {self.facts["renamed"].get(key, key): value for key, value in data.items()}
            return None if strictly and {*given, *optional} != self.parts.keys() else given
        has_each = type(data) is list and 0 <= len(self.parts) - len(data) <= len(optional)
        return dict(zip(self.parts, data)) if has_each else None

    def described(self, outer: tuple[Wanted, ...] = ()) -> dict[str, Any]:
        """Return it as JSON, from which signatures.py chooses a kind."""
        if self in outer:
            return {"tag": "unknown", "name": f"{self.name}, which holds itself"}
        parts = {key: part.described((*outer, self)) for key, part in self.parts.items()}
        return {"tag": self.tag, "name": self.name, "parts": parts, **self.facts}


def parameters_of(function: Any) -> list[Parameter]:
    """Return a function's parameters, or none if Python cannot tell them."""
    own = _signature(function, follow_wrapped=False)
    if hasattr(function, "__wrapped__") and any(each.kind not in VARIADIC for each in own):
        # A wrapper that names its parameters may convert them for the function inside.
        return [parameter.replace(annotation=Parameter.empty) for parameter in own]
    return _signature(function)


def types_of(function: Any, owner: Any = None) -> Wanted:
    """Return a record with the type of each named parameter. `self` has that of the owner."""
    inner = inspect.unwrap(function.func if isinstance(function, partial) else function)
    modules = [inner.__globals__] if hasattr(inner, "__globals__") else _modules_of(type(inner))
    types = _Reader(modules, {}).filled(Wanted("", "record"), parameters_of(function))
    if "self" in types.parts and isinstance(owner, type):
        types.parts["self"] = made = _record(owner, owner.__name__, {})
        # What any other class's constructor has defaults for is its set-up, and is not varied.
        if not (made.parts if _is_record(owner) else made.parts.keys() - made.facts["optional"]):
            del types.parts["self"]
    return types


def _signature(function: Any, **options: Any) -> list[Parameter]:
    try:
        return list(inspect.signature(function, **options, **_LENIENT).parameters.values())
    except (TypeError, ValueError):
        return []


def _modules_of(cls: type) -> list[dict[str, Any]]:
    modules = (sys.modules.get(base.__module__) for base in cls.__mro__)
    return [{cls.__name__: cls}, *(vars(each) for each in modules if each)]


class _Reader(ast.NodeTransformer):
    """Reads annotations as a type checker would, with the names of these modules."""

    def __init__(self, modules: list[dict[str, Any]], records: dict[type, Wanted]) -> None:
        self._modules, self._records = modules, records

    def filled(self, record: Wanted, parameters: list[Parameter]) -> Wanted:
        named = [parameter for parameter in parameters if parameter.kind not in VARIADIC]
        record.parts = {each.name: self.read(each.annotation) for each in named}
        record.facts["optional"] = [each.name for each in named if each.default is not each.empty]
        return record

    def read(self, annotation: Any) -> Wanted:
        if annotation is Parameter.empty:
            return Wanted("")
        text = getattr(annotation, "__forward_arg__", annotation)
        name = text if isinstance(text, str) else inspect.formatannotation(annotation)
        # An annotation can be any expression, and a function runs whatever it says.
        with suppress(Exception):
            if not isinstance(text, str):
                return self._of_type(type(None) if annotation is None else annotation, name)
            extra = getattr(annotation, "__extra_names__", None) or {}
            known = {"__union__": typing.Union, **extra}
            tree = ast.fix_missing_locations(self.visit(ast.parse(text.strip(), mode="eval")))
            used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
            known |= {word: _looked_up(word, self._modules) for word in used - known.keys()}
            return self.read(eval(compile(tree, "<annotation>", "eval"), known))
        return Wanted(name)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        """Rewrite `A | B`, which Python 3.9 cannot evaluate, as `Union[A, B]`."""
        both = ast.Tuple([self.visit(node.left), self.visit(node.right)], ast.Load())
        union = ast.Subscript(ast.Name("__union__", ast.Load()), both, ast.Load())
        return union if isinstance(node.op, ast.BitOr) else node

    def _of_type(self, hint: Any, name: str) -> Wanted:
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        form = getattr(origin, "_name", None) or getattr(origin, "__name__", "")
        if form == "Literal":
            return _choice(name, list(arguments))
        if hasattr(hint, "__metadata__") or form in ("Required", "NotRequired"):
            return _bounded(self.read(arguments[0]), arguments[1:])
        # A `type` alias, an `InitVar` and a `NewType` each stand for another type.
        place = {"TypeAliasType": "__value__", "InitVar": "type"}.get(type(hint).__name__)
        if inner := getattr(hint, place or "__supertype__", None):
            return self.read(inner)
        parts = [self.read(each) for each in arguments if each is not Ellipsis]
        by_place = {str(at): part for at, part in enumerate(parts)}
        if form in ("Union", "UnionType"):
            return Wanted(name, "union", **by_place)
        if origin is tuple and parts and Ellipsis not in arguments:
            return Wanted(name, "tuple", tuple, **by_place)
        if origin in _CONTAINERS and parts:
            return Wanted(name, "list", _CONTAINERS[origin], item=parts[0])
        if origin in (dict, abc.Mapping, abc.MutableMapping) and parts:
            make = dict if parts[0].tag == "int" else None
            return Wanted(name, "dict", make, key=parts[0], item=parts[1])
        if form in _SCALARS and origin.__module__ in ("builtins", "decimal", "fractions"):
            return Wanted(name, form, origin)
        if form in _SCALARS and origin.__module__ == "datetime":
            # Before Python 3.11, `fromisoformat` does not read a Z.
            return Wanted(name, form, lambda at: hint.fromisoformat(str.replace(at, "Z", "+00:00")))
        if issubclass(origin, Enum):
            return _choice(name, list(origin))
        if _is_record(origin):
            return self._records.get(origin) or _record(origin, name, self._records)
        return Wanted(name, _PLAIN.get(origin, "unknown"))


def _looked_up(name: str, modules: list[dict[str, Any]]) -> Any:
    """Return what a name means in the first module to know it, or to import it for a checker."""
    for namespace in (*modules, vars(builtins)):
        if name in namespace:
            return namespace[name]
    for namespace in modules:
        for node in ast.walk(ast.parse("".join(linecache.getlines(namespace.get("__file__", ""))))):
            for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else ():
                if (alias.asname or alias.name.partition(".")[0]) == name:
                    node.names, scratch = [alias], dict(namespace)  # type: ignore[attr-defined]
                    exec(ast.unparse(node), scratch)
                    return scratch[name]
    raise NameError(name)


def _record(cls: Any, name: str, records: dict[type, Wanted]) -> Wanted:
    """Read a class through its constructor, which is alike for every library of records."""
    fields = getattr(cls, "model_fields", None) or getattr(cls, "__fields__", {})
    # A pydantic model's constructor knows a field by its alias.
    aliases = {key: field.alias for key, field in fields.items() if field.alias}

    def make(**given: Any) -> Any:
        return cls(**{aliases.get(key, key): value for key, value in given.items()})

    # It is known before its fields are, since one of them may hold the record itself.
    record = records[cls] = Wanted(name, "record", make)
    reader = _Reader(_modules_of(cls), records)
    if issubclass(cls, dict):
        record.parts = {key: reader.read(hint) for key, hint in _annotations_of(cls).items()}
        record.facts["optional"] = sorted(cls.__optional_keys__)
    else:
        reader.filled(record, _signature(cls))
    pairs = (pair if pair[1] in record.parts else pair[::-1] for pair in aliases.items())
    record.facts["renamed"] = dict(pairs)
    return record


def _choice(name: str, members: list[Any]) -> Wanted:
    """Read a `Literal` or an `Enum`. A member is known by its value, or else by its name."""
    values = [getattr(member, "value", member) for member in members]
    named = {member.name: member for member in members if isinstance(member, Enum)}
    choice = Wanted(name, "choice", Enum if named else None)
    choice.members = {**{label.lower(): member for label, member in named.items()}, **named}
    choice.members.update(pair for pair in zip(values, members) if type(pair[0]) in _PLAIN)
    are_words = all(type(value) is str for value in values)
    labels = values if are_words else [getattr(member, "name", member) for member in members]
    choice.facts["values"] = [label for label in labels if type(label) in _PLAIN]
    return choice


def _is_record(cls: type) -> bool:
    is_root_model = getattr(cls, "__pydantic_root_model__", False)
    return not is_root_model and any(hasattr(cls, mark) for mark in _OF_A_RECORD)


def _bounded(wanted: Wanted, marks: Any) -> Wanted:
    """Note the bounds that annotated-types, pydantic or msgspec put in an `Annotated`."""
    for mark in marks:
        found = {key: getattr(mark, key, None) for key in _BOUNDS}
        wanted.facts["bounds"] |= {key: str(at) for key, at in found.items() if at is not None}
        _bounded(wanted, inner if type(inner := getattr(mark, "metadata", 0)) is list else ())
    return wanted
