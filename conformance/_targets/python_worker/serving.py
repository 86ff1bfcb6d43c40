"""The worker's side of the conversation: load, bind, answer each case, tear down."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any, Callable

from .absent import Absent
from .answers import Shape, written
from .bytecode import distrust_old_bytecode
from .installs import stale_installs
from .loading import LoadError, entry_points, load, require_plain_hooks
from .origin import is_within, loaded_files, own_files
from .packages import loaded_packages
from .pauses import Pauses
from .tracing import trace


def main() -> None:
    order = json.loads(sys.argv.pop())
    requests, replies = take_pipes()
    distrust_old_bytecode()
    target = ServedModule(order)
    with requests, replies:
        for step in (target.load, target.bind):
            text = requests.readline()
            if not text:
                return
            reply = starting(step, json.loads(text))
            replies.write(line(reply))
            if "error" in reply:
                return
        decode = json.JSONDecoder().raw_decode
        for text in requests:
            replies.write(target.reply(decode(text)[0]))
        replies.write(line({"id": -1, **target.tear_down()}))


def take_pipes() -> tuple[Any, Any]:
    """Keep the protocol's pipes to ourselves: the target reads nothing, and prints to the log."""
    requests = open(os.dup(0), encoding="utf-8", newline="\n")  # noqa: SIM115
    replies = open(  # noqa: SIM115
        os.dup(1), "w", buffering=1, encoding="utf-8", errors="backslashreplace", newline="\n"
    )
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    stream: Any
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    return requests, replies


def starting(step: Callable[[Any], Any], request: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"id": request["id"], "output": step(request.get("input"))}
    except LoadError as error:
        problem = str(error)
    except (Exception, SystemExit) as error:
        what = "exited" if isinstance(error, SystemExit) else "raised an error"
        advice = "Fix that, or name its own interpreter with --python."
        problem = f"The target {what} while loading. {advice}\n{trace(error)}"
    return {"id": request["id"], "error": problem}


class ServedModule:
    def __init__(self, order: dict[str, Any]) -> None:
        self.order = order
        self.loop: Any = None
        self.pauses = Pauses()
        self.absent = Absent(bool(order.get("own_interpreter")))
        self.modules_before = set(sys.modules)
        self.bound: dict[str, tuple[Any, list[str] | None, Any, Shape]] = {}

    def load(self, _: None) -> dict[str, Any]:
        if self.order["module"] is None:
            return {"functions": sorted(entry_points())}
        self.pauses.follow_new_threads()
        sys.meta_path.append(self.absent)
        self.found = found = load(self.order)
        measured = [
            name
            for name, function in found.functions.items()
            if name in self.order["measured"] or type(function) is FunctionType
        ]
        return {
            "functions": list(found.functions),
            "single": found.single,
            "others": found.other_functions(),
            "unreached": [] if found.single else found.unreached(self.order["wanted"]),
            "changed_context": has_changed_context(),
            "parameters": {name: parameters(found.functions[name]) for name in measured},
        }

    def bind(self, bindings: dict[str, dict[str, Any]]) -> dict[str, Any]:
        for contract, binding in bindings.items():
            function = self.found.functions[binding["function"]]
            kind = type(function)
            if kind.__name__ == "OwnRule" and kind.__module__.startswith("lastcent."):
                raise LoadError(
                    f"{binding['function']} is the oracle itself, so it could not fail. "
                    "Name the code under check as the target, and the rule with --oracle."
                )
            names, reset = binding["arguments"], getattr(self.found.holder, "lastcent_reset", None)
            if binding["raced"]:
                from .race import Race

                # A race runs the reset itself, once for each book.
                function = Race(function, lambda: self.hook("lastcent_reset"), self.pauses)
                names = reset = None
            self.bound[contract] = function, names, reset, Shape(**binding["shape"])
        if not any(binding["raced"] for binding in bindings.values()):
            self.pauses.stop_following()
        require_plain_hooks(self.found.holder)
        self.hook("lastcent_setup")
        bound = (binding["function"] for binding in bindings.values())
        oracles = [name for name in bound if is_the_kits(self.found.functions[name])]
        return {**self.sources(), "oracles": oracles}

    def sources(self) -> dict[str, Any]:
        """The user's files that are loaded by now, and the copies of them that are not."""
        loaded = loaded_files(self.modules_before)
        files, later = own_files(self.found.module, loaded)
        outside = [path for path in files if not is_within(path, os.getcwd())]
        # Whoever names a file of another checkout means that checkout's code.
        elsewhere = [] if self.found.tree and files[0] in outside else outside
        stale = self.found.passed_over or list(stale_installs(files, loaded + later, elsewhere))
        if not stale and self.found.tree:
            stale = self.found.tree.twins(files)
        self.imports_before = self.imports()
        return {
            "files": files,
            "packages": loaded_packages(self.modules_before),
            "passed_over": stale,
            "absent": self.absent.wanted_by(files),
        }

    def imports(self) -> tuple[int, int]:
        return len(sys.modules), len(self.absent.asked)

    def tear_down(self) -> dict[str, Any]:
        # A call may have imported more. What the hook imports was not under check.
        sources = None
        with suppress(Exception):
            sources = self.sources() if self.imports() != self.imports_before else None
        try:
            self.hook("lastcent_teardown")
        except (Exception, SystemExit) as error:
            return {"output": sources, "error": trace(error)}
        return {"output": sources}

    def hook(self, name: str) -> None:
        """What an async hook sets, such as `decimal`'s context, holds as a plain one's does."""
        value = getattr(self.found.holder, name, lambda: None)()
        if hasattr(type(value), "__await__"):
            for variable, setting in self.awaited(context_after(value)).items():
                variable.set(setting)

    def awaited(self, value: Any) -> Any:
        if not hasattr(type(value), "__await__"):
            return value
        self.loop = self.loop or event_loop()
        return self.loop.run_until_complete(value)

    def reply(self, request: dict[str, Any]) -> str:
        function, names, reset, shape = self.bound[request["contract"]]
        case = request["input"]
        try:
            if reset:
                self.hook("lastcent_reset")
            output = function(*[case[name] for name in names]) if names else function(case)
            if type(output) not in (dict, list, str):
                output = self.awaited(output)
        except Exception as error:
            return line({"id": request["id"], "error": trace(error)})
        return f'{{"id":{request["id"]},"output":{written(output, shape)}}}\n'


def has_changed_context() -> bool:
    """Whether this thread would round a Decimal otherwise than a new thread does."""
    decimal = sys.modules.get("decimal")
    if decimal is None or not hasattr(decimal, "DefaultContext"):
        return False
    mine, default = decimal.getcontext(), decimal.DefaultContext
    return (mine.prec, mine.rounding) != (default.prec, default.rounding)


def is_the_kits(function: Any) -> bool:
    inner = function.func if isinstance(function, partial) else function
    return str(getattr(inner, "__module__", "")).startswith("lastcent.")


async def context_after(awaitable: Any) -> Any:
    from contextvars import copy_context

    await awaitable
    return copy_context()


def event_loop() -> Any:
    """The loop that the target's locks and pools took while it loaded, or else a new one."""
    import asyncio
    import warnings

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            loop = asyncio.get_event_loop()
    except RuntimeError:
        loop = None
    if loop is None or loop.is_closed() or loop.is_running():
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
    return loop


def parameters(function: Any) -> dict[str, Any]:
    """What the kit needs to tell whether a call would fit."""
    import inspect

    try:
        every = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return {"names": [], "required": 0}
    placed = [p for p in every if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    required = [p for p in every if p.default is p.empty and p.kind != p.VAR_KEYWORD]
    keywords = [p.name for p in every if p.kind == p.KEYWORD_ONLY]
    return {"names": [p.name for p in placed], "required": len(required), "keywords": keywords}


def line(reply: dict[str, Any]) -> str:
    return json.dumps(reply) + "\n"
