"""Passes the fields of a case to a function, in the way that its parameters ask for."""

from __future__ import annotations

import inspect
import sys
from inspect import Parameter
from typing import Any, Callable

_PLACED = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_WHOLE = None
"""Stands for the whole case, where the name of a field could stand."""


def parameters_of(function: Any) -> list[Parameter]:
    """Return a function's parameters, or none if Python cannot tell them."""
    options = {}
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        # An annotation may name something that is imported only under TYPE_CHECKING.
        options["annotation_format"] = Format.FORWARDREF
    try:
        return list(inspect.signature(function, **options).parameters.values())
    except (TypeError, ValueError):
        return []


class Arguments:
    """Which field goes to which parameter of one function."""

    def __init__(self, function: Any, fields: list[str], spread: bool) -> None:
        """With `spread` the contract gives each field as an argument, and else the whole case."""
        self._function = function
        every = parameters_of(function)
        named = [parameter for parameter in every if parameter.kind not in _VARIADIC]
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

    def call(self) -> Callable[[Any], Any]:
        """Return a function that calls the target's with the fields of a case."""
        function, placed, named = self._function, self._placed, self._named
        if placed == [_WHOLE]:
            return function  # type: ignore[no-any-return]
        return lambda case: function(
            *[case[name] for name in placed], **{name: case[name] for name in named}
        )


def _takes_by_name(parameters: list[Parameter], fields: list[str]) -> bool:
    """Say whether each field has a parameter of its name, or can go only to `**kwargs`."""
    kinds = {parameter.kind for parameter in parameters}
    names = {parameter.name for parameter in parameters if parameter.kind not in _VARIADIC}
    has_spare_place = Parameter.VAR_POSITIONAL in kinds or any(
        parameter.kind in _PLACED and parameter.name not in fields for parameter in parameters
    )
    return names >= set(fields) or (Parameter.VAR_KEYWORD in kinds and not has_spare_place)
