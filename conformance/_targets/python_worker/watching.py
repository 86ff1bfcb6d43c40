"""Watches the user's code as it answers cases. `_watch/watched.py` describes the messages."""

from __future__ import annotations

import builtins
import json
import os
import sys
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from types import FrameType
from typing import Any

from .origin import is_installed, is_standard, is_within, members_of, trace
from .probes import PROBES, RAN, Probes
from .swapping import WatchedFile, functions_in, tables_in

WATCH = "lastcent watch"
"""The name that a request has in place of a contract's, when it is for the watcher."""

_WORKER = os.path.dirname(__file__)
# Rewriting a large program would take longer than checking it. Past this much source, a file is
# rewritten only once a call has been seen to enter it.
_MOST_BYTES = 150_000
_SCOUTED_CALLS = 300
_RECOUNTS = (300, 3000)


class Watcher:
    """Passes requests on to the served module. It does nothing more until the kit asks."""

    def __init__(self, served: Any, bindings: Any) -> None:
        self.served, self._bindings = served, bindings
        self._mode = "off"
        self._paths: list[str] = []
        self._probes = Probes()
        self._is_watched = lru_cache(None)(self._belongs)
        self._files: dict[str, WatchedFile] = {}
        self._dormant: dict[str, WatchedFile] = {}
        self._scouted: set[tuple[str, int]] = set()
        self._known: set[int] = set()
        self._traces: list[Any] = []
        self._told: set[int] = set()
        self._points_told = self._calls = 0
        self._is_hooked = self._has_scanned = False

    def reply(self, request: dict[str, Any]) -> str:
        if request["contract"] == WATCH:
            try:
                answer: dict[str, Any] = {"output": self._obey(request["input"])}
            except (Exception, SystemExit) as error:
                answer = {"error": trace(error)}
            return json.dumps({"id": request["id"], **answer}) + "\n"
        if self._mode == "off":
            return str(self.served.reply(request))
        self._calls += 1
        is_scouting = self._dormant and (self._calls < _SCOUTED_CALLS or self._mode == "trace")
        reply = self._scouting(request) if is_scouting else self.served.reply(request)
        if self._mode == "trace":
            self._known.update(self._probes.ran)
            self._traces.append(self._probes.trace())
        if self._calls in _RECOUNTS:
            for file in self._files.values():
                file.recount()
            self._switch()
        return str(reply)

    def _obey(self, order: dict[str, Any]) -> dict[str, Any]:
        self._paths = order["paths"]
        if "edits_for" in order:
            from .edits import edits_for

            modules = (members_of(module).get("__file__") for module in list(sys.modules.values()))
            files: dict[str, list[int]] = {
                path: [] for path in modules if isinstance(path, str) and self._is_watched(path)
            }
            return {"edits": edits_for(files | order["edits_for"])}
        if "edit" in order:
            from .reloading import reloaded

            self._files, self._dormant, self._has_scanned = {}, {}, False
            self._mode, self._probes.tables, self._probes.parted = "off", {}, {}
            with suppress(Exception):
                self.served.hook("lastcent_teardown")
            self.served = reloaded(self.served, self._bindings, order["edit"], self._is_watched)
        if order["mode"] != self._mode:
            self._mode = order["mode"]
            self._hook()
            self._switch()
            if self._mode == "trace" and not self._probes.tables:
                functions = [each for file in self._files.values() for each in file.functions]
                self._probes.tables = tables_in(functions, self._is_watched)
        return self._news()

    def _news(self) -> dict[str, Any]:
        """Return what the kit has not been told yet."""
        self._known.update(self._probes.trace()[0])
        news = {
            "points": self._probes.points[self._points_told :],
            "ran": list(self._known - self._told),
            "traces": self._traces,
        }
        self._points_told, self._told, self._traces = len(self._probes.points), {*self._known}, []
        return news

    def _belongs(self, path: str) -> bool:
        if not path.endswith(".py") or is_within(path, _WORKER):
            return False
        if any(is_within(os.path.realpath(path), watched) for watched in self._paths):
            return True
        is_kits = any(
            name.startswith("lastcent.") and members_of(module).get("__file__") == path
            for name, module in list(sys.modules.items())
        )
        return not (is_installed(path) or is_standard(path) or is_kits)

    def _hook(self) -> None:
        """Give rewritten code its probes, and have a module that a call imports watched too."""
        if self._is_hooked:
            return
        self._is_hooked = True
        setattr(builtins, RAN, self._probes.ran)
        setattr(builtins, PROBES, self._probes)
        loader: Any = SourceFileLoader
        run = loader.exec_module

        def exec_module(source: SourceFileLoader, module: Any) -> None:
            run(source, module)
            if self._mode != "off" and self._is_watched(source.path):
                self._files.setdefault(source.path, WatchedFile(source.path))
                self._has_scanned = False
                self._switch()

        loader.exec_module = exec_module

    def _switch(self) -> None:
        if not self._has_scanned:
            self._scan()
        self._known.update(self._probes.ran)
        for file in list(self._files.values()):
            file.switch(self._mode, self._probes, self._known)

    def _scan(self) -> None:
        self._has_scanned = True
        found = {**self._files, **self._dormant}
        for function in functions_in(self._is_watched):
            path = function.__code__.co_filename
            found.setdefault(path, WatchedFile(path)).add(function)
        paths = sorted(filter(os.path.isfile, found))
        is_small = sum(map(os.path.getsize, paths)) <= _MOST_BYTES
        for path in paths:
            (self._files if is_small or path in self._files else self._dormant)[path] = found[path]

    def _scouting(self, request: dict[str, Any]) -> Any:
        """Answer a request under a trace function, and wake the dormant files that it enters."""
        previous = sys.gettrace()
        sys.settrace(self._scout)
        try:
            return self.served.reply(request)
        finally:
            sys.settrace(previous)
            lines, self._scouted = self._scouted, set()
            for path in sorted({path for path, _ in lines}):
                with suppress(KeyError):
                    self._files[path] = self._dormant.pop(path)
            if lines:
                self._switch()
                for point, (path, line, kind, *_) in enumerate(self._probes.points):
                    if kind == "statement" and (path, line) in lines:
                        self._probes.ran[point] = 1

    def _scout(self, frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_code.co_filename not in self._dormant:
            return None
        self._scouted.add((frame.f_code.co_filename, frame.f_lineno))
        return self._scout
