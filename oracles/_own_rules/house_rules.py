"""The house rules of a user's own rule: the keyword-only parameters of its function."""

import dis
import inspect
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from types import FunctionType
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from .._exact import Exact, ExactFraction, decimal_places
from .._oracle import Record, about
from .._rounding import MODES
from .language import OWN_MODES
from .stand_ins import callee

_NumberText = Annotated[
    str,
    msgspec.Meta(pattern=r"^-?[0-9]{1,30}(/[1-9][0-9]{0,29}|\.[0-9]{1,30})?\Z", examples=["1/100"]),
]
_OwnMode: Any = Literal[OWN_MODES]


def house_rules(function: FunctionType) -> dict[str, Any]:
    """Return the members that give an ExactOracle this function's house rules."""
    parameters = inspect.signature(function).parameters.values()
    rules = [rule for rule in parameters if rule.kind is rule.KEYWORD_ONLY]
    types = {rule.name: _rule_type(rule, function) for rule in rules}
    fields = [
        (rule.name, Annotated[types[rule.name], about("a house rule")], _declared(rule.default))
        for rule in rules
    ]
    numbers = (rule for rule in rules if types[rule.name] is _NumberText)
    return {
        "rules_type": msgspec.defstruct("Rules", fields, bases=(Record,), frozen=True),
        "fractions": {rule.name: _reader(rule.default) for rule in numbers},
        "unread_rules": frozenset(types) - names_read(function),
        "alternatives": {
            name: MODES if kind is _OwnMode else get_args(kind) or (False, True)
            for name, kind in types.items()
            if kind is bool or get_origin(kind) is Literal
        },
    }


def names_read(function: FunctionType) -> set[str]:
    """Return the local names whose values a function's code may use."""
    code = inspect.unwrap(function).__code__
    if {"locals", "vars", "eval", "exec"} & {*code.co_names}:
        return {*code.co_varnames, *code.co_cellvars}
    loads = (step.argval for step in dis.get_instructions(code) if "LOAD_FAST" in step.opname)
    # From Python 3.13, one step may work on two names.
    return {*code.co_cellvars}.union(*(load if type(load) is tuple else [load] for load in loads))


def _rule_type(rule: inspect.Parameter, function: FunctionType) -> Any:
    annotation, default = rule.annotation, rule.default
    if isinstance(annotation, str) and "Literal[" in annotation:
        annotation = eval(annotation, {"Literal": Literal, **function.__globals__})
    if get_origin(annotation) is Literal and default in get_args(annotation):
        return annotation if type(default) is str else type(default)
    if type(default) in (str, int, bool):
        return _OwnMode if default in OWN_MODES else type(default)
    if default is None:
        return int | None
    if isinstance(default, Fraction | Decimal | float):
        return _NumberText
    raise TypeError(
        f"the house rule {rule.name} needs a default that is text, a number, a boolean or None"
    )


def _declared(default: Any) -> Any:
    """Return a default as a user declares it, which for a number that is no int is as text."""
    if type(default) is Decimal:
        return f"{default:f}"
    if type(default) is float or (type(default) is Exact and decimal_places(default) is not None):
        return str(default)
    return str(Fraction(default)) if isinstance(default, Fraction) else default


def _reader(default: Any) -> Callable[[str], Any]:
    """Return what turns a declared value into the type of the rule's default."""
    if type(default) is Decimal:
        return lambda text: callee(Decimal)(Exact(text) if "/" in text else text)
    return Exact if type(default) is Exact else ExactFraction
