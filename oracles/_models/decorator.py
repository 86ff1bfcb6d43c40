"""`@model`, and the oracle class that is built from what it finds."""

import inspect
from collections.abc import Mapping
from functools import cache, partial
from types import FunctionType
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from .._kinds import Choice, Fields, Name, OneOf
from .._oracle import Case, Record
from .._own_rules.copies import exact_copy
from .._own_rules.decorator import house_rules, register
from .._own_rules.source import Source
from .._race_checker import KILL, History
from .._raced import MOST_TRIES
from .language import MARK, Declaration, Method, declaration_of
from .oracle import BESIDE_ITS_RETRY, OPEN, ModelOracle, beside_another
from .state import shared_by_instances


def model(
    cls: Any = None, /, idempotent: bool = False, concurrent: bool = False, durable: bool = False
) -> Any:
    """Make a class the model of a contract of its name, with the promises that a target keeps.

    The parameters of `__init__` are house rules. The docstring is the contract's statement.
    """

    def decorate(cls: type) -> type:
        if not isinstance(cls, type):
            raise TypeError("@model goes straight above a class, with its promises given by name")
        methods = {
            name: getattr(member, MARK)
            for base in reversed(cls.__mro__)
            for name, member in vars(base).items()
            if type(member) is FunctionType and hasattr(member, MARK)
        }
        _require_commands(cls.__name__, methods)
        declaration = Declaration(cls, methods, bool(idempotent), bool(concurrent), bool(durable))
        setattr(cls, MARK, declaration)
        cls.lastcent_results = staticmethod(partial(_results, declaration))  # type: ignore[attr-defined]
        register(declaration)
        return cls

    return decorate if cls is None else decorate(cls)


def _require_commands(class_name: str, methods: Mapping[str, Method]) -> None:
    """Raise unless there is a command, and each Ref names one."""
    commands = [name for name, method in methods.items() if method.writes]
    if not commands:
        raise TypeError(f"{class_name} has no command. Put @command(...) above a method")
    for name, method in methods.items():
        if unknown := method.referred.difference(commands):
            raise TypeError(
                f"{name} has a Ref to {min(unknown)!r}, which is no command of {class_name}. "
                f"Its commands are {', '.join(commands)}"
            )


def _results(declaration: Declaration, script: Case, **rules: Any) -> History:
    """Return the right answers to a script, with the commands of each step taken as listed."""
    oracle = model_oracle(declaration).under(rules)
    oracle.validate(script)
    return oracle.solve(script)[0]


@cache
def model_oracle(declared: Declaration) -> type[ModelOracle]:
    """Return the oracle class of a model, which runs an exact copy of the user's class."""
    declaration = declaration_of(exact_copy(declared.cls))
    assert declaration
    cls: Any = declaration.cls
    methods = {OPEN["op"]: Method(False, None, False), **declaration.methods}
    records = [_record(op, method) for op, method in methods.items()]
    sent: Any = OneOf(*records).wire_type()
    listed: Any = OneOf(*records, {"op": Choice(KILL["op"])}).wire_type()
    script = [
        ("steps", list[list[listed]]),
        ("tries", Annotated[int, Meta(ge=1, le=MOST_TRIES)], 1),
    ]
    commands = [op for op, method in methods.items() if method.writes]
    init: Any = cls.__init__ if inspect.isfunction(cls.__init__) else lambda: None
    members = {
        "name": declaration.name,
        "statement": _statement(declaration),
        "declaration": declaration,
        "shared": shared_by_instances(cls),
        "source": Source(cls),
        "input_type": _struct("Script", script),
        "call_type": _struct("Call", [("book", str), ("command", sent)]),
        "conflicts": (*map(beside_another, commands), BESIDE_ITS_RETRY),
        "example": {"steps": [[OPEN]]},
        **house_rules(init),
    }
    return type(cls.__name__, (ModelOracle,), members)


def _statement(declaration: Declaration) -> str:
    """Return a model's docstring, followed by its commands and its promises."""
    calls = (
        f"{op}({', '.join([*['id'] * method.writes, *(method.kind.kinds if method.kind else ())])})"
        for op, method in declaration.methods.items()
    )
    promises = (name for name in declaration.promises.values() if getattr(declaration, name))
    return (
        f"{' '.join((declaration.cls.__doc__ or 'The model has no docstring.').split())} "
        f"After open, the commands are {', '.join(calls)}. "
        f"Promises: {', '.join(promises) or 'none'}."
    )


def _record(op: str, method: Method) -> Fields:
    ids = {"id": Name()} if method.writes else {}
    return Fields({"op": Choice(op), **ids, **(method.kind.kinds if method.kind else {})})


def _struct(name: str, fields: list[Any]) -> type:
    return msgspec.defstruct(name, fields, bases=(Record,), frozen=True)
