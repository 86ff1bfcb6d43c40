"""A Python or JavaScript module, served by a worker of ours in a process of its own.

A worker's last argument is its order, as JSON. It speaks the line protocol, with these changes:

- Its output for the hello is the module's `Contents`.
- The second request binds a function to each contract. The worker then runs the setup hook,
  and gives `_Started`.
- At the end of its input it runs the teardown hook, and gives that a reply with the id -1.
  Its output is `_Started` again, or null if the calls loaded nothing more.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from .._clock import Clock
from .._contracts.contract import Contract
from .._errors import CannotRun
from .._settings.address import Address, split_target
from .offers import (
    Contents,
    call_of,
    misspelt_hooks,
    never_sent,
    offered,
    out_of_order,
    out_of_sight,
    takes_one_object,
)
from .process import Process
from .program import TEARDOWN_SECONDS, Program
from .protocol import BadReply, meaning
from .python_worker.origin import is_installed
from .shapes import shape_of
from .target import CallResult, Caveat, Loaded, NoAnswer, Unavailable
from .waiting import Pace

_HERE = Path(__file__).parent
_TYPESCRIPT = (".ts", ".mts", ".cts")
_JAVASCRIPT = (".js", ".mjs", ".cjs", *_TYPESCRIPT)
_MARK = "\x1elastcent reply\x1e"
_UNSENDABLE = b'{"unsendable":"'
_ONE_THREAD = Caveat(
    "the decimal context holds in one thread only",
    "The target changes the `decimal` context as it loads. Any other thread, such as a server's, "
    "starts from decimal.DefaultContext, and was not checked. Set that too, or use localcontext.",
)

T = TypeVar("T")


class _Started(Struct):
    files: list[str]
    packages: list[tuple[str, str]] = []
    passed_over: list[tuple[str, str]] = []
    """A copy that was loaded, and the user's differing one that was not."""
    oracles: list[str] = []
    """The functions that are the kit's own."""
    absent: list[str] = []
    """Packages that the user's code tried to import, and did without."""


class Module(Program):
    def __init__(
        self,
        address: Address,
        asked: Sequence[str],
        contracts: Mapping[str, Contract],
        pace: Pace,
        clock: Clock,
    ) -> None:
        self._asked, self._contracts = asked, contracts
        self._calls = {name: call_of(contract) for name, contract in contracts.items()}
        self._name, function = split_target(address.text)
        self._javascript = _is_javascript(self._name, address.folder)
        self._bound = False
        order = {
            "module": str(address.folder / self._name) if self._javascript else self._name or None,
            "function": function,
            "wanted": [call.function for call in self._calls.values()],
            "measured": [call.function for call in self._calls.values() if call.on_request],
            "own_interpreter": address.python is not None,
            "import_paths": address.import_paths,
            "mark": _MARK,
        }
        if self._javascript:
            self._runner = [*_node(self._name), str(_HERE / "node_worker" / "serving.mjs")]
            self.advice, self.mark = "Check that Node can import it.", _MARK.encode()
        else:
            worker = _HERE / "python_worker" / "__main__.py"
            self._runner = [address.python or sys.executable, str(worker)]
            self.advice = "Check that it imports under Python 3.9 or later."
        super().__init__(address, [*self._runner, json.dumps(order)], pace, clock)

    def start(self, timeout_seconds: float) -> list[str]:
        """With no module named, what is on offer is the installed entry points."""
        self._bound = False
        if self._javascript:
            self._require_node_and_file()
        deadline = self._clock.now() + timeout_seconds
        contents = _read(self._greet(timeout_seconds).output, Contents)
        if not self._name:
            return contents.functions
        calls = list(self._calls.values())
        functions, caveats = offered(contents, calls, self._asked, self._name)
        self._note(*caveats, *misspelt_hooks(contents.others, camel_case_too=self._javascript))
        self._note(*[_ONE_THREAD] * contents.changed_context)
        for name, function in functions.items():
            bound = self._calls[name], function, contents.parameters.get(function)
            self._note(*out_of_order(*bound), *never_sent(*bound))
        bindings = {name: self._binding(name, functions[name], contents) for name in functions}
        left_seconds = max(deadline - self._clock.now(), 1)
        started = _read(self._starting({"id": 1, "input": bindings}, left_seconds).output, _Started)
        self._bound = True
        self._note_sources(started)
        if started.files and not (self._asked or contents.single):
            self._note(*out_of_sight(Path(started.files[0]), contents, calls))
        # The interpreter's links are left alone, since a virtual environment is one.
        code = [self._runner[0], functions, [os.path.realpath(path) for path in started.files]]
        identity = json.dumps(code) if started.files else None
        others = () if contents.single else tuple(contents.others)
        self.loaded = Loaded(tuple(started.files), identity, others, tuple(started.packages))
        return list(functions)

    def _require_node_and_file(self) -> None:
        if not shutil.which("node"):
            raise CannotRun("A JavaScript target needs Node. Install it, and put `node` on PATH.")
        if not (path := self.address.folder / self._name).is_file():
            raise CannotRun(f"There is no JavaScript file {path}. Check the path.")

    def _binding(self, contract: str, function: str, contents: Contents) -> dict[str, Any]:
        call, oracle = self._calls[contract], self._contracts[contract].oracle
        spread = call.spread
        if self._javascript and spread:
            spread = not takes_one_object(call, contents.parameters[function])
        return {
            "function": function,
            "arguments": call.fields if spread else None,
            "raced": oracle.raced,
            "shape": shape_of(oracle),
        }

    def _meaning(self, output: bytes) -> CallResult | Unavailable:
        if output.startswith(_UNSENDABLE):
            with suppress(msgspec.DecodeError):
                what = msgspec.json.decode(output, type=dict[str, str])["unsendable"]
                return NoAnswer("malformed", f"The answer cannot be read, since it is {what}.")
        return meaning(output)

    def _ended(self, process: Process, had_time: bool) -> None:
        if not self._bound:
            return
        farewell = None
        with suppress(BadReply):
            farewell = self._parsed(process.last_line)
        if farewell and farewell.id == -1:
            if bytes(farewell.output) not in (b"", b"null"):
                last = _read(farewell.output, _Started)
                self._note_sources(last)
                self.loaded = replace(self.loaded, packages=tuple(last.packages))
            problem = farewell.error and f"raised an error:\n{farewell.error[-2000:]}"
        else:
            late = f"did not finish: its process ended, or it took over {TEARDOWN_SECONDS:.0f} s."
            problem = late if had_time else None
        if problem and not any(caveat.brief == "teardown failed" for caveat in self.caveats):
            self._note(Caveat("teardown failed", f"lastcent_teardown {problem}".rstrip()))

    def _note_sources(self, started: _Started) -> None:
        self._note(*(self._passed_over(*pair) for pair in started.passed_over))
        self._note(*map(_is_the_oracle, started.oracles), *map(_absent, started.absent[:3]))

    def _passed_over(self, loaded: str, other: str) -> Caveat:
        start = f"The target loaded {loaded}, which differs from {other}."
        is_here = Path(loaded).is_relative_to(self.address.folder)
        if is_here and not is_installed(loaded) and "node_modules" not in Path(loaded).parts:
            return Caveat("another copy was checked", f"{start} Remove the one that is not meant.")
        advice = "To check that one, install it again or name its file."
        return Caveat("an installed copy was checked", f"{start} {advice}")

    def _note(self, *caveats: Caveat) -> None:
        self.caveats += [caveat for caveat in caveats if caveat not in self.caveats]


def _read(output: msgspec.Raw, kind: type[T]) -> T:
    # A path that the locale cannot decode holds half of a surrogate pair, which msgspec refuses.
    return msgspec.convert(json.loads(bytes(output)), kind)


def _is_javascript(name: str, folder: Path) -> bool:
    """`shop.js` could also be a Python module, in a package called `shop`."""
    if not name.endswith(_JAVASCRIPT) or "://" in name:
        return False
    dotted = all(map(str.isidentifier, name.split(".")))
    return os.path.isfile(folder / name) or not dotted or name.endswith((".mjs", ".cjs"))


def _node(name: str) -> list[str]:
    return ["node", *_typescript_flags()] if name.endswith(_TYPESCRIPT) else ["node"]


@cache
def _typescript_flags() -> tuple[str, ...]:
    """Node 22 runs TypeScript only when asked to, and an `enum` needs the first of these flags."""
    flags = ["--experimental-transform-types", "--experimental-strip-types"]
    script = f"{json.dumps(flags)}.find(flag => process.allowedNodeEnvironmentFlags.has(flag))"
    with suppress(OSError, subprocess.SubprocessError):
        command = [shutil.which("node") or "node", "--print", script]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
        if (flag := done.stdout.decode(errors="replace").strip()) in flags:
            return flag, "--no-warnings"
    return ()


def _is_the_oracle(function: str) -> Caveat:
    return Caveat(
        f"{function} is the oracle itself",
        f"The function {function} is imported from lastcent, so checking it shows nothing about "
        "your code. Name your own function: TARGET:function --contract CONTRACT.",
    )


def _absent(package: str) -> Caveat:
    return Caveat(
        f"checked without {package}",
        f"The target tried to import {package}, which is not there, so the code that uses it was "
        "not checked. Correct the name, install it or, for Python, name your interpreter with "
        "--python.",
    )
