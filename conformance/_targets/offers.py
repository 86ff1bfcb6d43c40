"""Which contracts a Python or JavaScript module offers, told from the names of its functions."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from msgspec import Struct

from .._contracts.contract import Contract
from .._errors import CannotRun
from .._io.values import fields_of
from .signatures import Annotation

_HOOKS = ("lastcent_setup", "lastcent_reset", "lastcent_teardown")


@dataclass(frozen=True)
class Call:
    """How one contract's function is called."""

    contract: str
    fields: tuple[str, ...]
    spread: bool = False
    """Whether the fields are arguments, rather than keys of one argument."""

    @property
    def function(self) -> str:
        return function_name(self.contract)


def function_name(contract: str) -> str:
    return contract.replace("-", "_")


def call_of(contract: Contract) -> Call:
    oracle = contract.oracle
    # A raced contract's function is called with one command of a case, not with the whole case.
    command = getattr(oracle, "call_type", None)
    fields = tuple(fields_of(command or oracle.input_type))
    return Call(contract.name, fields, oracle.spread or bool(command))


class Contents(Struct):
    """What a worker found in the module."""

    functions: list[str]
    """Those that are named for a contract, in snake case."""
    single: str | None = None
    """The function's name, where the target is one function."""
    others: list[str] = []
    """Every public function, as it is spelt."""
    parameters: Annotation | None = None
    """Those of the single function, if the kit asked for them."""


def offered(
    contents: Contents, known: Sequence[str], asked: Sequence[str], module: str = ""
) -> dict[str, str]:
    """Return the name of the function for each contract on offer."""
    if contents.single:
        return {_implemented(contents.single, known, asked, module): contents.single}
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


def _implemented(function: str, known: Sequence[str], asked: Sequence[str], module: str) -> str:
    """Return the contract of a function that the user named. An entry point may name it too."""
    if len(asked) == 1:
        return asked[0]
    spellings = {
        spelling: name
        for name in known
        for spelling in (function_name(name), name, camel_case(function_name(name)))
    }
    if contract := spellings.get(function) or spellings.get(module):
        return contract
    raise CannotRun(
        f"Say which one contract {function} implements, with --contract. To write a rule of "
        f"your own for it, run `lastcent init {module}:{function}`."
    )
