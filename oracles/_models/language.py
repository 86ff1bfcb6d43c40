"""`@model`, `@command` and `@read`, and the oracle class that is built from what they find."""

import inspect
import re
from collections.abc import Callable
from functools import cache, partial
from types import FunctionType
from typing import Any, TypeVar

from msgspec import defstruct

from .._kinds import Choice, Fields, Name, OneOf, walk
from .._oracle import Case, Record
from .._own_rules.copies import exact_copy
from .._own_rules.decorator import house_rules, register
from .._own_rules.source import Source
from .._raced import KILL, History, Tries
from .oracle import OPEN, Method, ModelOracle, Ref, shared_by_instances

MethodT = TypeVar("MethodT", bound=Callable[..., Any])

_MARK = "__lastcent_model__"
_BETWEEN_WORDS = re.compile(r"_|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def model(
    cls: Any = None, /, idempotent: bool = False, concurrent: bool = False, durable: bool = False
) -> Any:
    """Make a class the model of a contract of its name, with the promises that a target keeps.

    The parameters of `__init__` are house rules. The docstring is the contract's statement.
    """
    promises = {"idempotent": idempotent, "concurrent": concurrent, "durable": durable}
    if cls is None:
        return partial(model, **promises)
    if not isinstance(cls, type):
        raise TypeError("@model goes straight above a class, with its promises given by name")
    methods = {
        name: getattr(member, _MARK)
        for base in reversed(cls.__mro__)
        for name, member in vars(base).items()
        if type(member) is FunctionType and hasattr(member, _MARK)
    }
    commands = [name for name, method in methods.items() if method.writes]
    if not commands:
        raise TypeError(f"{cls.__name__} has no command. Put @command(...) above a method")
    for name, method in methods.items():
        if unknown := method.referred.difference(commands):
            raise TypeError(
                f"{name} has a Ref to {min(unknown)!r}, which is no command of {cls.__name__}. "
                f"Its commands are {', '.join(commands)}"
            )
    setattr(cls, _MARK, (methods, promises))
    cls.lastcent_results = staticmethod(partial(_results, cls))  # type: ignore[attr-defined]
    register(cls)
    return cls


def command(*bare: None, **kinds: Any) -> Callable[[MethodT], MethodT]:
    """Make a method a command, given the kind of each argument. It may also ask for `id`."""
    return _marking("command", bare, kinds)


def read(*bare: None, **kinds: Any) -> Callable[[MethodT], MethodT]:
    """Make a method a read, which changes nothing, given the kind of each argument."""
    return _marking("read", bare, kinds)


def _marking(word: str, bare: object, kinds: dict[str, Any]) -> Callable[[MethodT], MethodT]:
    if bare:
        raise TypeError(f"write @{word}(), with a kind for each argument in the parentheses")
    writes = word == "command"

    def mark(function: MethodT) -> MethodT:
        if type(function) is not FunctionType or inspect.iscoroutinefunction(function):
            raise TypeError(f"@{word} goes straight above a plain `def`")
        name = function.__name__
        if name == "open" or name.startswith("lastcent_"):
            raise TypeError(f"the kit sends a command of its own called {name}. Rename the method")
        if taken := kinds.keys() & {"op", *["id"] * writes}:
            raise TypeError(f"the kit fills in {min(taken)}, so {name} may give it no kind")
        _, *parameters = inspect.signature(function).parameters or ["self"]
        takes_id = writes and "id" in parameters
        if {*parameters} != {*kinds, *["id"] * takes_id}:
            raise TypeError(
                f"{name} takes {', '.join(parameters) or 'nothing'} after self, and @{word} gives "
                f"kinds for {', '.join(kinds) or 'nothing'}. Give each argument a kind"
            )
        kind = Fields(kinds) if kinds else None
        refs = {path: ref for path, ref in (walk(kind) if kind else ()) if isinstance(ref, Ref)}
        if any(path[-1] == "_key" for path in refs):
            raise TypeError(f"{name} has a Ref as the key of a MapOf. Use a ListOf records")
        referred = frozenset(other for ref in refs.values() for other in ref.commands)
        setattr(function, _MARK, Method(writes, kind, takes_id, referred))
        return function

    return mark


def is_model(value: object) -> bool:
    return isinstance(value, type) and _MARK in vars(value)


def _results(cls: type, script: Case, **rules: Any) -> History:
    """Return the right answers to a script, with the commands of each step taken as listed."""
    oracle = model_oracle(cls).under(rules)
    oracle.validate(script)
    return oracle.solve(script)[0]


@cache
def model_oracle(declared: type) -> type[ModelOracle]:
    """Return the oracle class of a model, which runs an exact copy of the user's class."""
    cls: Any = exact_copy(declared)
    methods, promises = vars(cls)[_MARK]
    records: dict[str, dict[str, Any]] = {}
    for op, method in {OPEN["op"]: Method(writes=False), **methods}.items():
        ids = {"id": Name()} if method.writes else {}
        records[op] = {"op": Choice(op), **ids, **(method.kind.kinds if method.kind else {})}
    sent: Any = OneOf(*records.values()).wire_type()
    listed: Any = OneOf(*records.values(), {"op": Choice(KILL["op"])}).wire_type()
    struct = partial(defstruct, bases=(Record,), frozen=True)
    calls = (f"{op}({', '.join([*records[op]][1:])})" for op in methods)
    kinds = {op: method.kind for op, method in methods.items() if method.kind}
    init: Any = cls.__init__ if inspect.isfunction(cls.__init__) else lambda: None
    members = {
        "name": _BETWEEN_WORDS.sub("-", cls.__name__).lower(),
        "statement": f"{' '.join((cls.__doc__ or 'The model has no docstring.').split())} "
        f"After open, the commands are {', '.join(calls)}. "
        f"Promises: {', '.join(filter(promises.get, promises)) or 'none'}.",
        "model": cls,
        "methods": methods,
        "arguments": Fields(kinds) if kinds else None,
        "promises": promises,
        "shared": shared_by_instances(cls),
        "source": Source(cls),
        "input_type": struct("Script", [("steps", list[list[listed]]), ("tries", Tries, 1)]),
        "call_type": struct("Call", [("book", str), ("command", sent)]),
        "example": {"steps": [[OPEN]]},
        **house_rules(init),
    }
    return type(cls.__name__, (ModelOracle,), members)
