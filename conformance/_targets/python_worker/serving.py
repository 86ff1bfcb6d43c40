"""Serves the kit's requests: loads the module, binds functions, answers cases, tears down."""

from __future__ import annotations

import inspect
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from contextvars import copy_context
from decimal import DefaultContext, getcontext
from functools import cache, partial, reduce
from types import FunctionType
from typing import Any, Callable

from .answers import Shape, written, yielded
from .arguments import Arguments, types_of
from .loading import LoadError, distrust_old_bytecode, entry_points, load
from .origin import sources, trace
from .pauses import Pauses
from .watching import Watcher


def main() -> None:
    order = json.loads(sys.argv.pop())
    requests, replies = take_pipes()
    distrust_old_bytecode()
    target = ServedModule(order)
    with requests, replies:
        for step in (target.load, target.bind):
            if not (text := requests.readline()):
                return
            replies.write(line(reply := starting(step, json.loads(text))))
            if "error" in reply:
                return
        decode = json.JSONDecoder().raw_decode
        watcher = Watcher(target, json.loads(text)["input"])
        for text in requests:
            replies.write(watcher.reply(decode(text)[0]))
        replies.write(line({"id": -1, **watcher.served.tear_down()}))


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


def line(reply: dict[str, Any]) -> str:
    return json.dumps(reply) + "\n"


def starting(step: Callable[[Any], Any], request: dict[str, Any]) -> dict[str, Any]:
    """Take one step before the first case, and return its reply."""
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
        self.pauses = Pauses()
        self.modules_before = set(sys.modules)
        self.bound: dict[str, tuple[Callable[[Any], Any], bool, Shape]] = {}

    def load(self, _: None) -> dict[str, Any]:
        if self.order["module"] is None:
            return {"functions": sorted({point.name for point in entry_points()})}
        self.pauses.follow_new_threads()
        event_loop.cache_clear()
        self.module, self.attribute = load(self.order)
        self.decimal_context = changed_context()
        # What has the functions and the hooks: the module, or the object of an entry point.
        self.holder = reduce(getattr, filter(None, self.attribute.split(".")), self.module)
        single = self.order["function"]
        names = [single] if single else self.order["wanted"]
        names = [name for name in names if callable(self.member(name))]
        is_callable = self.attribute and callable(self.holder) and not isinstance(self.holder, type)
        if is_callable and not single and (type(self.holder) is FunctionType or not names):
            single, names = self.attribute, [self.attribute]
            self.holder, self.attribute = self.module, ""
        # `getattr` would wake whatever is lazy.
        members = {**vars(type(self.holder)), **getattr(self.holder, "__dict__", {})}
        public = (name for name in members if name[0] != "_" and callable(members[name]))
        others = [name for name in public if not issubclass(type(members[name]), type)]
        contents = {"functions": names, "single": single, "others": others[:5000]}
        if single and names and self.order.get("describe"):
            owner = self.member(single.rpartition(".")[0])
            contents["parameters"] = types_of(self.member(single), owner).described()
        return contents

    def member(self, path: str) -> Any:
        """Return what the holder has at a dotted path, or None."""
        parts = filter(None, path.split("."))
        return reduce(lambda owner, part: getattr(owner, part, None), parts, self.holder)

    def bind(self, bindings: dict[str, dict[str, Any]]) -> dict[str, Any]:
        defaults, calls = [], {}
        place = {"module": self.module.__name__, "holder": self.attribute}
        for contract, binding in bindings.items():
            name = binding["function"]
            function, owner = self.member(name), self.member(name.rpartition(".")[0])
            if is_the_kits(function):
                raise LoadError(
                    f"{name} is the oracle itself, so it could not fail. Name your own code as "
                    "the target. A rule of your own is given with --oracle."
                )
            # A race runs the reset itself, once for each book.
            reset = not binding["raced"] and hasattr(self.holder, "lastcent_reset")
            shape = Shape(**binding["shape"])
            arguments = Arguments(function, binding["fields"], binding["spread"], owner)
            calls[contract] = {"function": name, **place, **arguments.described()}
            if binding["raced"]:
                from .race import Race

                function = Race(function, lambda: self.hook("lastcent_reset"), self.pauses)
            else:
                function = arguments.call(null_is_default=shape.any_value)
                defaults += [(name, parameter) for parameter in arguments.defaults]
            self.bound[contract] = function, reset, shape
        if not any(binding["raced"] for binding in bindings.values()):
            self.pauses.stop_following()
        for hook in ("lastcent_setup", "lastcent_reset", "lastcent_teardown"):
            inner = inspect.unwrap(getattr(self.holder, hook, id))
            if inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
                raise LoadError(
                    f"{hook} has a `yield`, so it would never run. Take that out, and put any "
                    "clean-up in lastcent_teardown."
                )
        self.hook("lastcent_setup")
        facts = {"calls": calls, "defaults": defaults, "decimal_context": self.decimal_context}
        return {"sources": sources(self.module, self.modules_before), **facts}

    def tear_down(self) -> dict[str, Any]:
        # A call may have imported more. What the hook imports was not under check.
        reply: dict[str, Any] = {"output": None}
        with suppress(Exception):
            reply["output"] = sources(self.module, self.modules_before)
        try:
            self.hook("lastcent_teardown")
        except (Exception, SystemExit) as error:
            reply["error"] = trace(error)
        return reply

    def hook(self, name: str) -> None:
        """Run a hook, and keep what an async one sets, such as `decimal`'s context."""
        value = getattr(self.holder, name, lambda: None)()
        if hasattr(type(value), "__await__"):
            for variable, setting in event_loop().run_until_complete(context_after(value)).items():
                variable.set(setting)

    def reply(self, request: dict[str, Any]) -> str:
        function, reset, shape = self.bound[request["contract"]]
        try:
            if reset:
                self.hook("lastcent_reset")
            output = function(request["input"])
            if type(output) not in (dict, list, str):
                if hasattr(type(output), "__await__"):
                    output = event_loop().run_until_complete(output)
                # A generator does its work, and raises its errors, only as it is read.
                output = yielded(output) if isinstance(output, Iterator) else output
        except Exception as error:
            return line({"id": request["id"], "error": trace(error)})
        return f'{{"id":{request["id"]},"output":{written(output, shape)}}}\n'


def changed_context() -> str:
    """Describe this thread's `decimal` context, if a new thread would round otherwise."""
    mine, default = getcontext(), DefaultContext
    is_same = (mine.prec, mine.rounding) == (default.prec, default.rounding)
    return "" if is_same else f"prec={mine.prec}, rounding={mine.rounding}"


def is_the_kits(function: Any) -> bool:
    """Say whether this is one of the kit's oracles, or a rule that was made with `@oracle`."""
    inner = function.func if isinstance(function, partial) else function
    homes = getattr(inner, "__module__", ""), type(inner).__module__
    return any(str(home).startswith("lastcent.") for home in homes)


async def context_after(awaitable: Any) -> Any:
    await awaitable
    return copy_context()


@cache
def event_loop() -> Any:
    """Return the loop that the target's locks and pools took while it loaded, or else a new one."""
    import asyncio
    import warnings

    with suppress(RuntimeError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        loop = asyncio.get_event_loop()
        if not (loop.is_closed() or loop.is_running()):
            return loop
    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    return loop
