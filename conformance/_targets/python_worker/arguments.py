"""Passes the fields of a case to a function, in the places and the types that it asks for."""

from __future__ import annotations

from inspect import Parameter, unwrap
from itertools import takewhile
from types import MethodType
from typing import Any, Callable

from .annotated import VARIADIC, parameters_of, types_of

_PLACED = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_WHOLE = None
"""Stands for the whole case, where the name of a field could stand."""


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
            return function(*[case[key] for key in placed], **{key: case[key] for key in named})

        return call


def _takes_by_name(parameters: list[Parameter], fields: list[str]) -> bool:
    """Say whether each field has a parameter of its name, or can go only to `**kwargs`."""
    names = {parameter.name for parameter in parameters if parameter.kind not in VARIADIC}
    spare = {parameter.kind for parameter in parameters if parameter.name not in names & {*fields}}
    return names >= set(fields) or spare - {Parameter.KEYWORD_ONLY} == {Parameter.VAR_KEYWORD}
