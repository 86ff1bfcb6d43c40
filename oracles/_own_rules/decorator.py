"""`@oracle`: a vendor's own rule, written as a function."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property, update_wrapper
from types import FunctionType
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from .._kinds import Fields
from .._oracle import Field, InvalidInput, Record, about, convert
from .._rounding import MODES, Mode
from .function import FunctionOracle, require, rounded
from .recompiled import Recompiled

_FractionText = Annotated[
    str,
    msgspec.Meta(pattern=r"^-?[0-9]{1,30}(/[1-9][0-9]{0,29}|\.[0-9]{1,30})?\Z", examples=["1/100"]),
]


def oracle(**kinds: Any) -> Callable[[Callable[..., Any]], "OwnRule"]:
    """Make a function the oracle of a contract of its name, given the kind of each argument.

    Keyword-only parameters are house rules. The docstring is the contract's statement.
    """

    def decorate(function: Callable[..., Any]) -> OwnRule:
        if type(function) is not FunctionType or inspect.iscoroutinefunction(function):
            raise TypeError("@oracle goes straight above a plain `def`")
        rule = OwnRule(function, kinds)
        for made in _COLLECTING:
            made.append(rule)
        return rule

    return decorate


_COLLECTING: list[list["OwnRule"]] = []


@contextmanager
def collecting() -> Iterator[list["OwnRule"]]:
    """Every rule that is made meanwhile, also one that no name of its module ends up holding."""
    _COLLECTING.append([])
    try:
        yield _COLLECTING[-1]
    finally:
        _COLLECTING.pop()


class OwnRule:
    """Called with plain data, as a target is, it gives the right answer."""

    def __init__(self, function: FunctionType, kinds: Mapping[str, Any]) -> None:
        update_wrapper(self, function)
        self._function = function
        parameters = inspect.signature(function).parameters.values()
        self._rules = [one for one in parameters if one.kind is one.KEYWORD_ONLY]
        arguments = [one for one in parameters if one not in self._rules]
        if sorted(one.name for one in arguments) != sorted(kinds):
            raise TypeError(
                f"{function.__name__} takes {', '.join(map(str, arguments)) or 'nothing'}, and "
                f"@oracle gives kinds for {', '.join(kinds) or 'nothing'}. Give each argument a "
                "kind, and put house rules after a `*`"
            )
        self._arguments = inspect.Signature(arguments)
        self._kind = Fields({one.name: kinds[one.name] for one in arguments})
        self._rule_types = {one.name: _rule_type(one, function) for one in self._rules}

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        rules = {name: keywords.pop(name) for name in [*keywords] if name not in self._kind.kinds}
        case = dict(self._arguments.bind(*arguments, **keywords).arguments)
        as_text = {name: str(rules[name]) for name in self._class_form.fractions & rules.keys()}
        ruled = self._class_form.under(rules | as_text)
        convert(case, ruled.input_type)
        if reasons := list(self._kind.breaches(case)):
            raise InvalidInput("; ".join(reasons))
        return ruled.answer(case)

    @cached_property
    def _class_form(self) -> type[FunctionOracle]:
        """Built on first use, when the helpers and constants below the function exist too."""
        function, types = self._function, self._rule_types
        fractions = frozenset(name for name, kind in types.items() if kind is _FractionText)
        rules = [
            (
                one.name,
                Annotated[types[one.name], about("a house rule")],
                str(one.default) if one.name in fractions else one.default,
            )
            for one in self._rules
        ]
        members = {
            "name": function.__name__.replace("_", "-"),
            "statement": " ".join((function.__doc__ or "The oracle has no docstring.").split()),
            "kind": self._kind,
            "source": Recompiled(function, {rounded: "rounded", require: "require"}),
            "input_type": self._kind.wire_type(),
            "rules_type": msgspec.defstruct("Rules", rules, bases=(Record,), frozen=True),
            "fractions": fractions,
            "fields": {"answer": Field()},
            "alternatives": {
                name: get_args(kind) or (False, True)
                for name, kind in types.items()
                if kind is bool or get_origin(kind) is Literal
            },
        }
        return type(function.__name__, (FunctionOracle,), members)


def class_form(rule: OwnRule) -> type[FunctionOracle]:
    return rule._class_form


def _rule_type(rule: inspect.Parameter, function: FunctionType) -> Any:
    annotation, default = rule.annotation, rule.default
    if isinstance(annotation, str) and "Literal[" in annotation:
        annotation = eval(annotation, function.__globals__)  # As typing.get_type_hints would.
    if get_origin(annotation) is Literal and default in get_args(annotation):
        return annotation if type(default) is str else type(default)
    if type(default) in (str, int, bool):
        return Mode if default in MODES else type(default)
    if default is None:
        return int | None
    if type(default) is Fraction:
        return _FractionText
    raise TypeError(
        f"the house rule {rule.name} needs a default that is text, an integer, a Fraction, "
        "a boolean or None. A float is not exact"
    )
