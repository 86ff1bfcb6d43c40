"""Which contracts a Python or JavaScript module offers, and how each function is called."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

import msgspec

from lastcent.oracles import Oracle

from .._contracts.contract import Contract
from .._errors import CannotRun
from .._io.values import fields_of

_HOOKS = ("lastcent_setup", "lastcent_reset", "lastcent_teardown")


class Call(NamedTuple):
    """How one contract's function is called."""

    function: str
    fields: tuple[str, ...]
    spread: bool
    """Whether the fields are arguments, rather than keys of one argument."""


def function_name(contract: str) -> str:
    return contract.replace("-", "_")


def call_of(contract: Contract) -> Call:
    oracle = contract.oracle
    # A raced contract's function is called with one command of a case, not with the whole case.
    command = getattr(oracle, "call_type", None)
    fields = tuple(fields_of(command or oracle.input_type))
    return Call(function_name(contract.name), fields, oracle.spread or bool(command))


def binding_of(contract: Contract, function: str) -> dict[str, Any]:
    """Return what a worker must know to serve a contract with the function of this name."""
    facts = {"function": function, "raced": contract.oracle.raced}
    return {**call_of(contract)._asdict(), **facts, "shape": shape_of(contract.oracle)}


def shape_of(oracle: type[Oracle[Any]]) -> dict[str, Any]:
    """Return the arguments of the worker's `Shape`, which tells it how to write a named tuple."""
    any_value = oracle.basis == "inputs"
    if any_value or oracle.raced:
        return {"keys": [], "inner_keys": [], "places": [], "any_value": any_value}
    # An own rule declares no type, and an example may have an empty list of records.
    example, names = oracle.under({}).answer(oracle.example), list(oracle.fields)
    _, records = msgspec.json.schema_components([getattr(oracle, "answer_type", Any)])
    declared = [list(record.get("properties", ())) for record in records.values()]
    return {
        "keys": names if isinstance(example, dict) else [],
        "inner_keys": [*_objects_inside(example), *(keys for keys in declared if keys != names)],
        "places": names if isinstance(example, list | tuple) and names[1:] else [],
    }


def _objects_inside(value: Any) -> Iterator[list[str]]:
    items = value.values() if isinstance(value, dict) else value
    for item in items if isinstance(value, dict | list | tuple) else ():
        if isinstance(item, dict):
            yield list(item)
        yield from _objects_inside(item)


class Contents(msgspec.Struct):
    """What a worker found in the module."""

    functions: list[str]
    """Those that are named for a contract, in snake case."""
    single: str | None = None
    """The function's name, where the target is one function."""
    others: list[str] = []
    """Every public function, as it is spelt."""
    parameters: dict[str, Any] | None = None
    """Those of the single function, if the kit asked for them."""


def offered(
    contents: Contents, known: Sequence[str], asked: Sequence[str], module: str = ""
) -> dict[str, str]:
    """Return the name of the function for each contract on offer."""
    if single := contents.single:
        # An entry point's name may tell the contract, as the function's own may.
        spelt = (camel_case(function_name(given)) for given in (single, module))
        by_spelling = {camel_case(function_name(name)): name for name in known}
        named = filter(None, map(by_spelling.get, spelt))
        if contract := asked[0] if len(asked) == 1 else next(named, None):
            return {contract: single}
        raise CannotRun(
            f"Say which one contract {single} implements, with --contract. To write a rule of "
            f"your own for it, run `lastcent init {module}:{single}`."
        )
    wanted = {name: function_name(name) for name in known if not asked or name in asked}
    if not contents.functions:
        own = ", ".join(name[:60] for name in contents.others[:10]) or "none"
        raise CannotRun(
            f"The target offers no contract. Define one of {', '.join(wanted.values())}"
            f", or name a function: TARGET:function --contract CONTRACT. Its functions: {own}. "
            f"To write a rule of your own for one, run `lastcent init {module}:FUNCTION`."
        )
    return {name: function for name, function in wanted.items() if function in contents.functions}


def require_known_hooks(names: Collection[str], camel_case_too: bool) -> None:
    """Refuse a function that is named like a hook and is none, since it would never be called."""
    known = {*_HOOKS, *(map(camel_case, _HOOKS) if camel_case_too else ())}
    for name in names:
        is_near = name.lower().startswith("lastcent") or get_close_matches(name, _HOOKS, 1, 0.9)
        if is_near and name not in known:
            raise CannotRun(
                f"{name} is no hook, so it would never be called. The hooks are "
                f"{', '.join(_HOOKS)}. Give it one of those names, or one that is unlike them."
            )


def camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda found: found[1].upper(), name)
