"""Serves a Python target over the line protocol.

This file runs as a script under the vendor's interpreter, 3.9 or later, so it may use only the
standard library. Its one argument is JSON: the target, and how each contract is called.
"""

from __future__ import annotations

import sys

# The folder of this script holds modules whose names would hide the vendor's.
if __name__ == "__main__" and not getattr(sys.flags, "safe_path", False):
    del sys.path[0]

import importlib
import importlib.util
import json
import numbers
import os
from collections.abc import Mapping
from typing import Any, Callable

GROUP = "lastcent.implementations"


class LoadError(Exception):
    """The message tells the user what to do."""


def main() -> None:
    order = json.loads(sys.argv.pop())
    requests, replies = take_pipes()
    # Bytecode is keyed by whole seconds, so under `git bisect` a stale copy could be run.
    sys.dont_write_bytecode = True
    with requests, replies:
        requests.readline()
        try:
            target = Target(order)
            hello: dict[str, Any] = {"contracts": list(target.functions)}
        except LoadError as error:
            hello = {"error": str(error)}
        except (Exception, SystemExit) as error:
            what = "exited" if isinstance(error, SystemExit) else "raised an error"
            advice = "Mend that, or name its own interpreter with --python."
            hello = {"error": f"The target {what} while loading. {advice}\n{trace(error)}"}
        replies.write(line({"id": 0, **hello}))
        if "error" in hello:
            return
        decode = json.JSONDecoder().raw_decode
        for request in requests:
            replies.write(target.reply(decode(request)[0]))
    target.hook("lastcent_teardown")()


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


class Target:
    def __init__(self, order: dict[str, Any]) -> None:
        self.arguments = order["arguments"]
        self.loop: Any = None
        if order["target"] is None:
            # With no target, what is on offer is the installed entry points.
            self.module = None
            self.functions: dict[str, Any] = dict.fromkeys(sorted(entry_points()))
        else:
            name, _, function = order["target"].rpartition(":")
            if not name or not function.replace(".", "_").isidentifier():
                name, function = order["target"], ""
            self.module = load(name)
            self.functions = self.one(function, order["asked"]) if function else self.every()
        self.reset = getattr(self.module, "lastcent_reset", None)
        self.hook("lastcent_setup")()

    def every(self) -> dict[str, Any]:
        names = {contract: contract.replace("-", "_") for contract in self.arguments}
        found = {contract: getattr(self.module, name, None) for contract, name in names.items()}
        found = {contract: function for contract, function in found.items() if callable(function)}
        if not found:
            raise LoadError(
                f"The target offers no contract. Define one of {', '.join(names.values())}, "
                "or name a function: TARGET:function --contract CONTRACT."
            )
        return found

    def one(self, name: str, asked: list[str]) -> dict[str, Any]:
        function = self.module
        for part in name.split("."):
            function = getattr(function, part, None)
        if not callable(function):
            raise LoadError(f"The target has no function {name}. Check its spelling.")
        if name.replace("_", "-") in self.arguments:
            return {name.replace("_", "-"): function}
        if len(asked) != 1:
            raise LoadError(f"Say which one contract {name} implements, with --contract.")
        return {asked[0]: function}

    def hook(self, name: str) -> Callable[[], Any]:
        return lambda: self.awaited(getattr(self.module, name, lambda: None)())

    def awaited(self, value: Any) -> Any:
        if not hasattr(type(value), "__await__"):
            return value
        import asyncio

        self.loop = self.loop or asyncio.new_event_loop()
        return self.loop.run_until_complete(value)

    def reply(self, request: dict[str, Any]) -> str:
        contract, case = request["contract"], request["input"]
        names = self.arguments[contract]
        try:
            if self.reset:
                self.awaited(self.reset())
            function = self.functions[contract]
            output = function(*[case[name] for name in names]) if names else function(case)
            if type(output) not in (dict, list, str):
                output = self.awaited(output)
        except Exception as error:
            return line({"id": request["id"], "error": trace(error)})
        return f'{{"id":{request["id"]},"output":{written(output)}}}\n'


def entry_points() -> dict[str, Any]:
    from importlib import metadata

    found: Any = metadata.entry_points
    points = found(group=GROUP) if sys.version_info >= (3, 10) else found().get(GROUP, ())
    return {point.name: point for point in points}


def load(name: str) -> Any:
    if "://" in name:
        raise LoadError("That is the address of a service. Give it with --url.")
    if name.endswith(".py") or "/" in name or os.sep in name:
        return load_file(os.path.abspath(name))
    points = entry_points()
    if name in points:
        return points[name].load()
    sys.path.insert(0, os.getcwd())
    if not name.startswith("."):
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
    if os.path.isfile(name):
        return load_file(os.path.abspath(name))
    import difflib

    near = "".join(f" Did you mean {one}?" for one in difflib.get_close_matches(name, points, 1))
    raise LoadError(
        f"No entry point, module or .py file is called {name}.{near} Install it beside lastcent, "
        "or name its interpreter with --python. `lastcent list` shows what is installed."
    )


def load_file(path: str) -> Any:
    if os.path.isdir(path):
        raise LoadError(f"{path} is a folder. Name the Python file in it that has the functions.")
    if not os.path.isfile(path):
        raise LoadError(f"There is no Python file {path}. Check the path.")
    folder, name = os.path.split(os.path.splitext(path)[0])
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise LoadError(f"{path} is not a Python file. Run a program with --exec.")
    root, parts = folder, [name] if name != "__init__" else []
    while os.path.isfile(os.path.join(root, "__init__.py")) and os.path.basename(root):
        root, package = os.path.split(root)
        parts.insert(0, package)
    sys.path[:0] = [root, os.getcwd()]
    if root != folder and all(map(str.isidentifier, parts)) and parts[0] not in sys.modules:
        # Its own package must be the one that it imports, not another copy that is installed.
        sys.path.append(folder)
        return importlib.import_module(".".join(parts))
    sys.path.insert(0, folder)
    module = importlib.util.module_from_spec(spec)
    # A file called json.py, say, must not take the place of the real one.
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module


def trace(error: BaseException) -> str:
    """The traceback, from the target's own first frame."""
    import traceback

    frame = error.__traceback__
    while frame and (
        frame.tb_frame.f_code.co_filename == __file__
        or frame.tb_frame.f_globals.get("__name__", "").startswith("importlib")
    ):
        frame = frame.tb_next
    parts = traceback.format_exception(type(error), error, frame, limit=-12)
    return "".join(part[:2000] for part in parts[-40:]).encode(errors="backslashreplace").decode()


def line(reply: dict[str, Any]) -> str:
    return json.dumps(reply) + "\n"


quick = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def written(output: Any) -> str:
    """The output as JSON. What JSON cannot hold becomes a value that no contract accepts."""
    try:
        try:
            text = quick(output)
            # A float with an exponent is written to 17 digits, not to its exact value.
            if "e+" not in text:
                return text
        except TypeError:
            pass
        return exactly(output)
    except Exception as error:
        return quick({"unsendable": type(error).__name__})


def exactly(value: Any) -> str:
    import dataclasses
    from decimal import Decimal

    if value is None or isinstance(value, (bool, str)):
        return quick(value)
    if isinstance(value, (Decimal, float)):
        return str(Decimal(value))
    if isinstance(value, numbers.Rational) and value.denominator == 1:
        return str(int(value.numerator))
    if isinstance(value, (list, tuple)):
        return f"[{','.join(map(exactly, value))}]"
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return f"{{{','.join(f'{quick(str(key))}:{exactly(one)}' for key, one in value.items())}}}"
    return quick({"unsendable": repr(value)[:100]})


if __name__ == "__main__":
    main()
