"""Passes the fields of a case to a function, in the places and the types that it asks for."""

from __future__ import annotations

from inspect import Parameter, unwrap
from types import MethodType
from typing import Any, Callable

from .annotated import VARIADIC, parameters_of, types_of
from .wanted import AS_IT_IS

_PLACED = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_WHOLE = None
"""Stands for the whole case, where the name of a field could stand."""


class Arguments:
    """Which field goes to which parameter of one function."""

    def __init__(self, function: Any, fields: list[str], spread: bool) -> None:
        """With `spread` the contract gives each field as an argument, and else the whole case."""
        if "self" not in fields and (owner := getattr(function, "self_type", None)):
            function = MethodType(function, owner())
        self._function = function
        every = parameters_of(function)
        named = [parameter for parameter in every if parameter.kind not in VARIADIC]
        placed = [parameter.name for parameter in named if parameter.kind in _PLACED]
        by_keyword = [p.name for p in named if p.kind == p.KEYWORD_ONLY and p.name in fields]
        required = {parameter.name for parameter in named if parameter.default is Parameter.empty}
        self._placed: list[str | None]
        if not spread and (len(required) < 2 and (placed or not by_keyword)):
            self._placed, self._named = [_WHOLE], []
        elif required <= set(fields) and _takes_by_name(every, fields):
            count = next((at for at, name in enumerate(placed) if name not in fields), len(placed))
            self._placed = [*placed[:count]]
            self._named = [name for name in fields if name not in self._placed]
        elif spread:
            self._placed = [name for name in fields if name not in by_keyword]
            self._named = by_keyword
        else:
            self._placed, self._named = [_WHOLE], []
        given = {*placed[: len(self._placed)], *self._named}
        self.defaults = [parameter.name for parameter in named if parameter.name not in given]
        """The parameters that are never given, and so keep their defaults."""
        types = types_of(function).parts
        goes_to = [*zip(self._placed, placed), *zip(self._named, self._named)]
        self._types = {key: types.get(name, AS_IT_IS) for key, name in goes_to}
        self._fallbacks = {
            each.name: each.default
            for each in named
            if each.name in self._types and each.name not in required
            if types[each.name].tag != "unknown" and not types[each.name].fits(None)
        }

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
        fallbacks = self._fallbacks if null_is_default else {}
        if placed == [_WHOLE]:
            read = readers.get(_WHOLE)
            return (lambda case: function(read(case))) if read else function

        def call(case: dict[Any, Any]) -> Any:
            for key, read in readers.items():
                case[key] = read(case[key])
            for key, default in fallbacks.items():
                case[key] = default if case[key] is None else case[key]
            return function(*[case[key] for key in placed], **{key: case[key] for key in named})

        return call


def _takes_by_name(parameters: list[Parameter], fields: list[str]) -> bool:
    """Say whether each field has a parameter of its name, or can go only to `**kwargs`."""
    kinds = {parameter.kind for parameter in parameters}
    names = {parameter.name for parameter in parameters if parameter.kind not in VARIADIC}
    has_spare_place = Parameter.VAR_POSITIONAL in kinds or any(
        parameter.kind in _PLACED and parameter.name not in fields for parameter in parameters
    )
    return names >= set(fields) or (Parameter.VAR_KEYWORD in kinds and not has_spare_place)
