"""A Python or JavaScript module, served by a worker of ours in a process of its own.

A worker's last argument is its order, as JSON. It speaks the line protocol, with these changes:

- Its output for the hello is the module's `Contents`. With no module, it lists the entry points.
- The second request binds a function to each contract. The worker then runs the setup hook,
  and gives its `sources`, with the `calls`, `defaults` and `decimal_context` of `Loaded`.
- At the end of its input it runs the teardown hook, and gives that a reply with the id -1.
  Its output is the `Sources` that were loaded by then.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lastcent.oracles import Oracle

from .._clock import Clock
from .._contracts.contract import Contract
from .._contracts.registry import registry
from .._errors import CannotRun
from .._io.values import fields_of
from .._settings.address import Address, split_target
from .installs import Sources, installs_of, own_files, package_of
from .program import TEARDOWN_SECONDS, Program
from .protocol import Reply
from .target import NoAnswer, Rate

_HERE = Path(__file__).parent
_TYPESCRIPT = (".ts", ".mts", ".cts")
_JAVASCRIPT = (".js", ".mjs", ".cjs", *_TYPESCRIPT)
_MARK = "\x1elastcent reply\x1e"
_HOOKS = ("lastcent_setup", "lastcent_reset", "lastcent_teardown")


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


class Module(Program):
    def __init__(
        self, address: Address, asked: Sequence[str], clock: Clock, rate: Rate, **switches: bool
    ) -> None:
        """The `switches` join the order: `watch` the code, or `describe` its one function."""
        self._asked, self._contracts = asked, registry().contracts
        self._name, function = split_target(address.text)
        self._javascript = _is_javascript(self._name, address.folder)
        self._sources: Sources = {}
        self._is_bound = False
        order = {
            "module": str(address.folder / self._name) if self._javascript else self._name or None,
            "function": function,
            "wanted": [function_name(name) for name in self._contracts],
            "own_interpreter": address.python is not None,
            "import_paths": address.import_paths,
            "mark": _MARK,
            **switches,
        }
        if self._javascript:
            flags = _typescript_flags() if self._name.endswith(_TYPESCRIPT) else ()
            runner = ["node", *flags, str(_HERE / "node_worker" / "serving.mjs")]
            self._advice = "Check that Node can import it."
        else:
            python = address.python or os.environ.get("LASTCENT_PYTHON") or sys.executable
            runner = [python, str(_HERE / "python_worker" / "__main__.py")]
            self._advice = "Check that it imports under Python 3.9 or later."
        super().__init__(address, [*runner, json.dumps(order)], clock, rate)

    def start(self, timeout_seconds: float) -> list[str]:
        self._is_bound = False
        deadline = self.clock.now() + timeout_seconds
        contents = self.load(timeout_seconds)
        functions = offered(contents, list(self._contracts), self._asked, self._name)
        unbound = [name for name in contents.others if name not in functions.values()]
        require_known_hooks(unbound, camel_case_too=self._javascript)
        bindings = {name: binding_of(self._contracts[name], functions[name]) for name in functions}
        reply = self._starting({"id": 1, "input": bindings}, max(deadline - self.clock.now(), 1))
        self._is_bound, facts = True, _output(reply)
        self._add_sources(facts.pop("sources"))
        # The interpreter's links are left alone, since a virtual environment is one.
        code = [self._command[0], functions, list(map(os.path.realpath, self.loaded.files))]
        self.loaded = replace(self.loaded, **facts)
        self.loaded.identity = json.dumps(code) if self.loaded.files else None
        self.loaded.found_by_name = not (self._asked or contents.single)
        if self.loaded.refusal:
            raise CannotRun(self.loaded.refusal)
        return list(functions)

    def load(self, timeout_seconds: float) -> Contents:
        """Start the worker and load the module. No function or hook of it is called."""
        if self._javascript and not shutil.which("node"):
            raise CannotRun("A JavaScript target needs Node. Install it, and put `node` on PATH.")
        if self._javascript and not (path := self.address.folder / self._name).is_file():
            raise CannotRun(f"There is no JavaScript file {path}. Check the path.")
        contents = msgspec.convert(_output(self._greet(timeout_seconds)), Contents)
        if contents.single and not contents.functions:
            others = ", ".join(contents.others[:20]) or "none"
            raise CannotRun(f"The target exports no function {contents.single}. It has: {others}.")
        return contents

    def _parse(self, line: bytes) -> Reply | NoAnswer | None:
        return super()._parse(line.partition(_MARK.encode())[2] if self._javascript else line)

    def stop(self) -> None:
        """Stop it, and read how its teardown went."""
        if not (process := self._process):
            return
        had_time = process.is_idle and self._teardown_seconds == TEARDOWN_SECONDS
        super().stop()
        problem, farewell = "", process.last_reply
        if isinstance(farewell, Reply) and farewell.id == -1:
            self._add_sources(_output(farewell) or {})
            if farewell.error:
                problem = f"raised an error:\n{self.redacted(farewell.error)[-2000:].rstrip()}"
        elif self._is_bound and had_time:
            problem = f"did not finish: its process ended, or took over {TEARDOWN_SECONDS:.0f} s."
        if problem:
            self.loaded.teardown_error = f"lastcent_teardown {problem}"

    def _add_sources(self, sources: Sources) -> None:
        """Add the files that a process has loaded to those that are known."""
        if sources.keys() <= self._sources.keys():
            return
        self._sources |= sources
        loaded, installs = self.loaded, installs_of(self._sources)
        loaded.files = tuple(own_files(self._sources, installs))
        loaded.packages = tuple(sorted({(each.name, each.version) for each in installs}))
        roots = (self._sources[file] for file in loaded.files if not package_of(file))
        loaded.roots = tuple(filter(None, dict.fromkeys(roots)))
        for stale in (each for each in installs if each.changed and not self.address.is_old):
            loaded.refusal = (
                f"The target loads the installed copy of {stale.name}, and its source has changed "
                f"since it was installed: {stale.changed[0]}. Install it again, or name the "
                "source file."
            )


def _output(reply: Reply) -> Any:
    # A path that the locale cannot decode holds half of a surrogate pair, which msgspec refuses.
    return json.loads(bytes(reply.output) or b"null")


def _is_javascript(name: str, folder: Path) -> bool:
    """Say whether the name is a JavaScript file's. `shop.js` could also be a Python module."""
    if not name.endswith(_JAVASCRIPT) or "://" in name:
        return False
    dotted = all(map(str.isidentifier, name.split(".")))
    return os.path.isfile(folder / name) or not dotted or name.endswith((".mjs", ".cjs"))


@cache
def _typescript_flags() -> tuple[str, ...]:
    """Return the flags with which this Node runs TypeScript by itself. `enum` needs the first."""
    flags = ["--experimental-transform-types", "--experimental-strip-types"]
    script = f"{json.dumps(flags)}.find(flag => process.allowedNodeEnvironmentFlags.has(flag))"
    with suppress(OSError, subprocess.SubprocessError):
        command = [shutil.which("node") or "node", "--print", script]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
        if (flag := done.stdout.decode(errors="replace").strip()) in flags:
            return flag, "--no-warnings"
    return ()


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
