"""Which contracts a Python or JavaScript module offers, told from the names of its functions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from msgspec import Struct

from lastcent.oracles._internal import FunctionOracle

from .._contracts.contract import Contract
from .._errors import CannotRun
from .._io.values import fields_of
from .target import Caveat

_HOOKS = ("lastcent_setup", "lastcent_reset", "lastcent_teardown")
_DEFINITION = re.compile(
    r"^[ \t]*(?:export +)?(?:async +)?(?:def|function) +(\w+) *[(<]|^import +(\w+) +from\b"
    r"|^(?:export +)?(?:const|let|var) +(\w+) *(?::.*)?=(?!>| *(?:[\[{\d'\"`]|new ))",
    re.MULTILINE,
)
_BINDING = re.compile(
    r"^(?:[ \t]+(?:global|from +\S+ +import) +|(?:module\.)?exports(?:\.|\s*=\s*\{)"
    r"|(?:import|export|const) *\{)([\w,\s]+)",
    re.MULTILINE,
)
_STAR = re.compile(r"""^export +\* +from +["'](\.[^"']*)""", re.MULTILINE)
_OPTIONS = re.compile(r"^_?(opts|options|config|settings|context|ctx)$")
_NEAR = 0.85
# Ordinary helpers, such as `to_minor_units`, come near the names of the later contracts.
_VERY_NEAR = 0.94


@dataclass(frozen=True)
class Call:
    """How one contract's function is called."""

    contract: str
    fields: tuple[str, ...]
    spread: bool = False
    """Whether the fields are arguments, rather than keys of one argument."""
    on_request: bool = False
    """Modules that are older than the contract may use its name for something else."""
    own_rules: tuple[str, ...] = ()
    """The keyword-only parameters of an own oracle."""

    @property
    def function(self) -> str:
        return self.contract.replace("-", "_")


def call_of(contract: Contract) -> Call:
    oracle = contract.oracle
    # A raced contract's function is called with one command of a case, not with the whole case.
    command = getattr(oracle, "call_type", None)
    fields = tuple(fields_of(command or oracle.input_type))
    rules = tuple(fields_of(oracle.rules_type)) if issubclass(oracle, FunctionOracle) else ()
    return Call(contract.name, fields, oracle.spread or bool(command), contract.on_request, rules)


class Parameters(Struct):
    names: list[str]
    """Those that can be given by position. JavaScript's `{a, b}` is given as `{a`."""
    required: int
    keywords: list[str] = []
    """Those that can be given only by name."""


class Contents(Struct):
    """What a worker found in the module."""

    functions: list[str]
    """Those that are named for a contract, in snake case."""
    single: str | None = None
    """The function's name, where the target is one function."""
    others: list[str] = []
    """Every public function, as it is spelt."""
    parameters: dict[str, Parameters] = {}
    unreached: list[str] = []
    """Names of contracts that stand for nothing callable, such as a method with no instance."""
    changed_context: bool = False
    """Loading it changed the `decimal` context, which only the loading thread has."""


def offered(
    contents: Contents, calls: Sequence[Call], asked: Sequence[str], entry_point: str = ""
) -> tuple[dict[str, str], list[Caveat]]:
    """The function for each contract on offer, and what the user may have meant to offer too."""
    if contents.single:
        return {_implemented(contents.single, calls, asked, entry_point): contents.single}, []
    named = [call for call in calls if call.function in contents.functions]
    # A module that offers one of the first contracts must keep the verdict that it always had.
    settled = bool(asked) or any(not call.on_request for call in named)
    chosen = [
        call
        for call in named
        if not call.on_request
        or call.contract in asked
        or (not settled and _fits(call, contents.parameters.get(call.function)))
    ]
    caveats = [_namesake(call) for call in named if call not in chosen and not asked]
    missing = {
        call.function: _VERY_NEAR if settled and call.on_request and not asked else _NEAR
        for call in calls
        if call not in named and (not asked or call.contract in asked)
    }
    spoken_for = {_letters(name) for name in contents.functions}
    others = [name for name in contents.others if _letters(name) not in spoken_for]
    caveats += _near_misses(others, missing)
    caveats += map(_unreached, [] if asked else contents.unreached)
    if not chosen and not (asked and named):
        names = ", ".join(call.function for call in calls if not asked or call.contract in asked)
        raise CannotRun(
            f"The target offers no contract. Define one of {names}, or name a function: "
            "TARGET:function --contract CONTRACT." + "".join(f"\n{note.text}" for note in caveats)
        )
    return {call.contract: call.function for call in chosen}, caveats


def out_of_sight(path: Path, contents: Contents, calls: Sequence[Call]) -> list[Caveat]:
    """Functions that the file defines and the module lacks: not exported, or bound too late."""
    source = _text(path)
    # JavaScript drops, without a word, a name that two `export *` both give.
    source += "".join(f"\n{_text(path.parent / other)}" for other in _STAR.findall(source))
    seen = (*contents.functions, *contents.others, *contents.unreached)
    told = {_letters(name.rpartition(".")[2]) for name in seen}
    wanted = {_letters(call.function) for call in calls if not call.on_request} - told
    names = ["".join(found) for found in _DEFINITION.findall(source)]
    listed = (part.strip() for some in _BINDING.findall(source) for part in some.split(","))
    names += [part.partition("\n")[0].strip() for part in listed]
    names = [name for name in dict.fromkeys(names) if name.isidentifier()]
    return [_unreached(name) for name in names if name[0] != "_" and _letters(name) in wanted]


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text("utf-8", "replace")
    return ""


def takes_one_object(call: Call, parameters: Parameters) -> bool:
    """Whether a JavaScript function names its arguments as the keys of its first parameter."""
    first, *rest = parameters.names or ["..."]
    if first in (f"{{{field}" for field in call.fields):
        return True
    only_options = all(_OPTIONS.search(name) for name in rest) and first not in call.fields
    return len(call.fields) > 1 and not first.startswith("...") and (not rest or only_options)


def out_of_order(call: Call, function: str, parameters: Parameters | None) -> list[Caveat]:
    names, fields = (
        list(map(_letters, some)) for some in (parameters.names if parameters else (), call.fields)
    )
    if not call.spread or names == fields or sorted(names) != sorted(fields):
        return []
    return [
        Caveat(
            f"{function} takes its arguments in another order",
            f"{function} is called with {', '.join(call.fields)}, in that order, but names its "
            "parameters in another. Put them in this order.",
        )
    ]


def never_sent(call: Call, function: str, parameters: Parameters | None) -> list[Caveat]:
    """An input that was written after the oracle's `*` has become a house rule."""
    names = (*parameters.names, *parameters.keywords) if parameters else ()
    return [
        Caveat(
            f"{name} never sent",
            f"{function} takes {name}, but the oracle has that after its `*`, as a house rule, so "
            f"only the default of {function} was tried. If it is an input, give it a kind. If "
            "not, check a function that does not take it.",
        )
        for name in names
        if _letters(name) in map(_letters, call.own_rules)
    ]


def misspelt_hooks(others: Sequence[str], camel_case_too: bool) -> list[Caveat]:
    """A hook that is never called leaves the target in a state that nobody meant."""
    known = {*_HOOKS, *(map(camel_case, _HOOKS) if camel_case_too else ())}
    strays = [name for name in others if name.lower().startswith("lastcent") and name not in known]
    return list(_near_misses(strays, {hook: _NEAR for hook in _HOOKS if hook not in others}))


def camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda found: found[1].upper(), name)


def _implemented(
    function: str, calls: Sequence[Call], asked: Sequence[str], entry_point: str
) -> str:
    spellings = {name: call for call in calls for name in (call.function, call.contract)}
    if len(asked) == 1:
        # Naming one of the first contracts' functions for another contract is a mistake.
        call = spellings.get(function)
        return call.contract if call and not call.on_request else asked[0]
    spellings |= {camel_case(call.function): call for call in calls}
    if call := spellings.get(function) or spellings.get(entry_point):
        return call.contract
    raise CannotRun(f"Say which one contract {function} implements, with --contract.")


def _fits(call: Call, parameters: Parameters | None) -> bool:
    if parameters is None or not parameters.names:
        return False
    count = len(call.fields) if call.spread else 1
    # A parameter that is named for one field expects that field, not the whole input.
    expects_a_field = not call.spread and parameters.names[0] in call.fields
    return parameters.required <= count <= len(parameters.names) and not expects_a_field


def _namesake(call: Call) -> Caveat:
    return Caveat(
        f"{call.function} not checked",
        f"The function {call.function} has the name of the contract {call.contract}, and was not "
        "checked. To check it, or to end this note, list the contracts to check with --contract "
        "or `contracts`.",
    )


def _unreached(name: str) -> Caveat:
    return Caveat(
        f"{name} not called",
        f"{name} has the name of a contract, but is not a function of the module, and was not "
        "called. Define or export a function of that name, or list the contracts with --contract.",
    )


def _near_misses(names: Sequence[str], missing: Mapping[str, float]) -> Iterator[Caveat]:
    """`missing` says, for each name, how like it another must be."""
    for wanted, near in missing.items():
        likeness, name = max(((_likeness(name, wanted), name) for name in names), default=(0, ""))
        if likeness >= near:
            yield Caveat(
                f"{name} not called (did you mean {wanted}?)",
                f"The function {name} was not called. Did you mean {wanted}? If so, rename it."
                + ("" if wanted in _HOOKS else " If not, list the contracts with --contract."),
            )


def _likeness(name: str, wanted: str) -> float:
    if sorted(_words(name)) == sorted(_words(wanted)):
        return 1
    matcher = SequenceMatcher(None, _letters(name), _letters(wanted))
    return matcher.ratio() if matcher.real_quick_ratio() >= _NEAR else 0


def _words(name: str) -> list[str]:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[:80]).lower().split("_")


def _letters(name: str) -> str:
    return "".join(_words(name))
