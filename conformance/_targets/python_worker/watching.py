"""Watches the user's code as it answers cases. `_watch/watch.py` describes the messages.

Modules load as they are, so whatever reads or compiles them at import sees nothing new. Then the
code of their functions is swapped for rewritten code, and back.
"""

from __future__ import annotations

import builtins
import gc
import json
import os
import sys
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType, FunctionType
from typing import Any

from .edits import edits_for
from .origin import is_installed, is_standard, is_within, members_of, trace
from .probes import PROBES, RAN, Probes
from .rewriting import EDITED, compiled, rewritten, source_of

WATCH = "lastcent watch"
"""The name that a request has in place of a contract's, when it is for the watcher."""

_LOADER: Any = SourceFileLoader
_compiled_once = lru_cache(500)(compiled)
# Rewriting a large program would take longer than checking it. Past this much source, a file is
# dormant: it is rewritten only once a call has been seen to enter it.
_MOST_BYTES = 150_000
_SCOUTED_CALLS = 300


class Watcher:
    """Passes requests on to the served module. It does nothing more until the kit asks."""

    def __init__(self, served: Any, bindings: Any) -> None:
        self.served, self._bindings = served, bindings
        self._finders, self._folders = sys.meta_path[:], sys.path[:]
        self._get_code, self._exec_module = _LOADER.get_code, _LOADER.exec_module
        self._paths: list[str] = []
        self._probes = Probes()
        self._is_watched = lru_cache(None)(self._belongs)
        self._traces: list[Any] = []
        self._points_told = self._calls = 0
        self._forget_code()

    def _forget_code(self) -> None:
        self._mode, self._probes.tables = "off", {}
        self._functions: dict[FunctionType, CodeType] = {}
        """Each watched function, with the code that Python gave it."""
        self._swaps: dict[tuple[str, str], dict[CodeType, CodeType]] = {}
        """For a file and a mode, new code by old."""
        self._awake: set[str] = set()
        self._dormant: set[str] = set()

    def reply(self, request: dict[str, Any]) -> Any:
        if request["contract"] == WATCH:
            try:
                answer: dict[str, Any] = {"output": self._obey(request["input"])}
            except (Exception, SystemExit) as error:
                answer = {"error": trace(error)}
            return json.dumps({"id": request["id"], **answer}) + "\n"
        self._calls += 1
        is_early = self._mode == "count" and self._calls < _SCOUTED_CALLS
        is_scouting = self._dormant and (is_early or self._mode == "trace")
        reply = self._scouting(request) if is_scouting else self.served.reply(request)
        if self._mode == "trace":
            self._traces.append(self._probes.trace())
        return reply

    def _obey(self, order: dict[str, Any]) -> dict[str, Any]:
        """Carry out an order, and return what the kit has not been told yet."""
        self._paths = order["paths"]
        if "edits_for" in order:
            files: dict[str, list[int]] = {path: [] for path in self._modules().values()}
            return {"edits": edits_for(files | order["edits_for"])}
        if "edit" in order:
            self._reload(order["edit"])
        if order["mode"] != self._mode:
            self._mode = order["mode"]
            if not self._functions:
                vars(builtins).update({RAN: self._probes.ran, PROBES: self._probes})
                _LOADER.exec_module = lambda *arguments: self._import(*arguments)
                self._scan()
            self._swap()
            if self._mode == "trace" and not self._probes.tables:
                self._probes.find_tables(self._functions, self._is_watched)
        points, traces = self._probes.points[self._points_told :], self._traces
        self._points_told, self._traces = self._points_told + len(points), []
        return {"points": points, "ran": self._probes.trace()[0], "traces": traces}

    def _belongs(self, path: str) -> bool:
        if not path.endswith(".py") or is_within(path, os.path.dirname(__file__)):
            return False
        if any(is_within(os.path.realpath(path), watched) for watched in self._paths):
            return True
        is_kits = any(
            name.startswith("lastcent.") and members_of(module).get("__file__") == path
            for name, module in list(sys.modules.items())
        )
        return not (is_installed(path) or is_standard(path) or is_kits)

    def _modules(self) -> dict[str, str]:
        """Return the file of each watched module, by the module's name."""
        files = ((name, members_of(it).get("__file__")) for name, it in list(sys.modules.items()))
        return {name: path for name, path in files if type(path) is str and self._is_watched(path)}

    def _import(self, loader: SourceFileLoader, module: Any) -> None:
        """Run a module that a call imports, and watch it too."""
        self._exec_module(loader, module)
        if self._mode != "off" and self._is_watched(loader.path):
            self._awake.add(loader.path)
            self._scan()
            self._swap()

    def _scan(self) -> None:
        """Find the watched functions. One that rewritten code made is traced to its own code."""
        originals = {id(new): old for swaps in self._swaps.values() for old, new in swaps.items()}
        for found in gc.get_objects():
            if type(found) is FunctionType and self._is_watched(found.__code__.co_filename):
                self._functions.setdefault(found, originals.get(id(found.__code__), found.__code__))
        paths = set(filter(os.path.isfile, {code.co_filename for code in self._functions.values()}))
        if sum(map(os.path.getsize, paths)) <= _MOST_BYTES:
            self._awake |= paths
        self._dormant = paths - self._awake

    def _swap(self) -> None:
        """Give each function the mode's code. A file that cannot be rewritten stays as it is."""
        mode = self._mode
        for path in sorted(self._awake):
            if mode != "off" and (path, mode) not in self._swaps:
                self._swaps[path, mode] = {}
                with suppress(Exception):
                    self._swaps[path, mode] = rewritten(path, self._probes, mode == "trace")
        for function, code in list(self._functions.items()):
            if code.co_filename in self._awake:
                function.__code__ = self._swaps.get((code.co_filename, mode), {}).get(code, code)

    def _scouting(self, request: dict[str, Any]) -> Any:
        """Answer a request under a trace function, and wake the dormant files that it enters."""
        lines: set[tuple[str, int]] = set()

        def scout(frame: FrameType, *_: Any) -> Any:
            if frame.f_code.co_filename not in self._dormant:
                return None
            lines.add((frame.f_code.co_filename, frame.f_lineno))
            return scout

        previous = sys.gettrace()
        sys.settrace(scout)
        reply = self.served.reply(request)
        sys.settrace(previous)
        if entered := {path for path, _ in lines}:
            self._awake, self._dormant = self._awake | entered, self._dormant - entered
            self._swap()
            for point, (path, line, kind, *_) in enumerate(self._probes.points):
                if kind == "statement" and (path, line) in lines:
                    self._probes.ran[point] = 1
        return reply

    def _reload(self, edit: Any) -> None:
        """Load the user's modules again, with an edit in memory. Libraries stay loaded."""

        def get_code(loader: SourceFileLoader, name: str) -> Any:
            if self._is_watched(loader.path):
                return _compiled_once(source_of(loader.path), loader.path)
            return self._get_code(loader, name)

        self._forget_code()
        with suppress(Exception):
            self.served.hook("lastcent_teardown")
        EDITED.clear()
        EDITED.update({(edit[0], edit[1]): "".join(edit[3:]) + "\n"} if edit else {})
        for name in self._modules():
            del sys.modules[name]
            parent, _, last = name.rpartition(".")
            members_of(sys.modules.get(parent)).pop(last, None)
        _LOADER.get_code = get_code
        # Each load adds to these.
        sys.meta_path[:], sys.path[:] = self._finders, self._folders
        fresh = type(self.served)(self.served.order)
        fresh.load(None)
        fresh.bind(self._bindings)
        self.served = fresh
