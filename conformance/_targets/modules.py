"""A Python or JavaScript module, served by a worker of ours in a process of its own.

A worker's last argument is its order, as JSON. It speaks the line protocol, with these changes:

- Its output for the hello is the module's `Contents`.
- The second request binds a function to each contract. The worker then runs the setup hook,
  and gives `Loaded`.
- At the end of its input it runs the teardown hook, and gives that a reply with the id -1.
  Its output is `Loaded` again, or null if the calls loaded nothing more.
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

from .._clock import Clock
from .._contracts.contract import Contract
from .._errors import CannotRun
from .._settings.address import Address, split_target
from .offers import Contents, call_of, function_name, offered, require_known_hooks
from .process import Process
from .program import TEARDOWN_SECONDS, Program
from .protocol import BadReply
from .shapes import shape_of
from .target import Loaded
from .waiting import Pace

_HERE = Path(__file__).parent
_TYPESCRIPT = (".ts", ".mts", ".cts")
_JAVASCRIPT = (".js", ".mjs", ".cjs", *_TYPESCRIPT)
_MARK = "\x1elastcent reply\x1e"

T = TypeVar("T")


class Module(Program):
    def __init__(
        self,
        address: Address,
        asked: Sequence[str],
        contracts: Mapping[str, Contract],
        pace: Pace,
        clock: Clock,
        watch: bool = False,
        describe: bool = False,
    ) -> None:
        self._asked, self._contracts = asked, contracts
        self._name, function = split_target(address.text)
        self._javascript = _is_javascript(self._name, address.folder)
        self._bound = False
        order = {
            "module": str(address.folder / self._name) if self._javascript else self._name or None,
            "function": function,
            "wanted": [function_name(name) for name in contracts],
            "own_interpreter": address.python is not None,
            "import_paths": address.import_paths,
            "mark": _MARK,
            "watch": watch,
            "describe": describe,
        }
        if self._javascript:
            flags = _typescript_flags() if self._name.endswith(_TYPESCRIPT) else ()
            self._runner = ["node", *flags, str(_HERE / "node_worker" / "serving.mjs")]
            self.advice, self.mark = "Check that Node can import it.", _MARK.encode()
        else:
            worker = _HERE / "python_worker" / "__main__.py"
            default_python = os.environ.get("LASTCENT_PYTHON") or sys.executable
            self._runner = [address.python or default_python, str(worker)]
            self.advice = "Check that it imports under Python 3.9 or later."
        super().__init__(address, [*self._runner, json.dumps(order)], pace, clock)

    def start(self, timeout_seconds: float) -> list[str]:
        """Return the contracts on offer or, with no module named, the installed entry points."""
        self._bound = False
        deadline = self._clock.now() + timeout_seconds
        contents = self.load(timeout_seconds)
        if not self._name:
            return contents.functions
        functions = offered(contents, list(self._contracts), self._asked, self._name)
        unbound = [name for name in contents.others if name not in functions.values()]
        require_known_hooks(unbound, camel_case_too=self._javascript)
        bindings = {name: self._binding(name, function) for name, function in functions.items()}
        left_seconds = max(deadline - self._clock.now(), 1)
        started = _read(self._starting({"id": 1, "input": bindings}, left_seconds).output, Loaded)
        self._bound = True
        # The interpreter's links are left alone, since a virtual environment is one.
        code = [self._runner[0], functions, [os.path.realpath(path) for path in started.files]]
        earlier = self.loaded
        self.loaded = replace(
            started,
            identity=json.dumps(code) if started.files else None,
            found_by_name=not (self._asked or contents.single),
            teardown_error=earlier.teardown_error,
        )
        self._add_sources(earlier)
        if self.loaded.refusal:
            raise CannotRun(self.loaded.refusal)
        return list(functions)

    def load(self, timeout_seconds: float) -> Contents:
        """Start the worker and load the module. No function or hook of it is called."""
        if self._javascript and not shutil.which("node"):
            raise CannotRun("A JavaScript target needs Node. Install it, and put `node` on PATH.")
        if self._javascript and not (path := self.address.folder / self._name).is_file():
            raise CannotRun(f"There is no JavaScript file {path}. Check the path.")
        return _read(self._greet(timeout_seconds).output, Contents)

    def _binding(self, contract: str, function: str) -> dict[str, Any]:
        call, oracle = call_of(self._contracts[contract]), self._contracts[contract].oracle
        return {
            "function": function,
            "fields": call.fields,
            "spread": call.spread,
            "raced": oracle.raced,
            "shape": shape_of(oracle),
        }

    def _ended(self, process: Process, had_time: bool) -> None:
        if not self._bound:
            return
        farewell = None
        with suppress(BadReply):
            farewell = self._parsed(process.last_line)
        if farewell and farewell.id == -1:
            if bytes(farewell.output) not in (b"", b"null"):
                self._add_sources(_read(farewell.output, Loaded))
            problem = farewell.error and f"raised an error:\n{farewell.error[-2000:]}"
        else:
            late = f"did not finish: its process ended, or it took over {TEARDOWN_SECONDS:.0f} s."
            problem = late if had_time else None
        if problem:
            told = self.redacted(f"lastcent_teardown {problem}".rstrip())
            self.loaded = replace(self.loaded, teardown_error=told)

    def _add_sources(self, other: Loaded) -> None:
        """Add what an earlier process loaded, or this one by its end."""
        known = self.loaded
        files = {*known.later_files, *other.later_files, *other.files} - set(known.files)
        self.loaded = replace(
            known,
            packages=tuple(sorted({*known.packages, *other.packages})),
            later_files=tuple(sorted(files)),
            stale=() if self.address.is_old else known.stale or other.stale,
        )


def _read(output: msgspec.Raw, kind: type[T]) -> T:
    # A path that the locale cannot decode holds half of a surrogate pair, which msgspec refuses.
    return msgspec.convert(json.loads(bytes(output)), kind)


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
