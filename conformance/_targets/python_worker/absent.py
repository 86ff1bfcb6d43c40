"""Imports that found nothing. Code that catches one takes a path that production may not take."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import resolve_name
from types import ModuleType
from typing import Any

from .origin import is_installed, members_of

_OPEN = {"__path__", "__getattr__"}
_tries_an_import = re.compile(rb"try:\s*(?:#.*\n\s*)*from\s").search


class Absent:
    """The last finder, which is asked only for what the others could not find."""

    def __init__(self, own_interpreter: bool) -> None:
        """Whoever names an interpreter has chosen its packages, but not a slip in their own."""
        self._own_interpreter = own_interpreter
        self.asked: dict[tuple[str, str], None] = {}
        """Each module, with the file that wanted it."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        frame = sys._getframe(1)
        while frame.f_back and "importlib" in str(frame.f_globals.get("__name__")):
            frame = frame.f_back
        is_own = path and not any(map(is_installed, map(str, path)))
        # The standard library differs between systems and versions, and --python would not add it.
        is_standard = name.partition(".")[0] in getattr(sys, "stdlib_module_names", ())
        if not is_standard and (is_own or not (path or self._own_interpreter)):
            self.asked[name, os.path.abspath(frame.f_code.co_filename)] = None

    def wanted_by(self, files: list[str]) -> list[str]:
        names = [name for name, file in list(self.asked) if file in files]
        names += _missing_names(set(files))
        return [name for name in dict.fromkeys(names) if name not in sys.modules]


def _missing_names(files: set[str]) -> Iterator[str]:
    """No finder is asked for a name in a plain module, so these are read from the source."""
    spaces = {name: members_of(module) for name, module in list(sys.modules.items())}
    own = {name: space for name, space in spaces.items() if str(space.get("__file__")) in files}
    for space in own.values():
        for node in _tried_imports(space["__file__"]):
            with suppress(ImportError, KeyError):
                source = resolve_name("." * node.level + (node.module or ""), space["__package__"])
                # A package asks the finders, and the names of a lazy module are not there yet.
                if type(sys.modules[source]) is ModuleType and not own[source].keys() & _OPEN:
                    wanted = {alias.name for alias in node.names} - {"*", *own[source]}
                    yield from (f"{source}.{name}" for name in sorted(wanted))


def _tried_imports(file: str) -> list[ast.ImportFrom]:
    with suppress(OSError, SyntaxError, ValueError, RecursionError), open(file, "rb") as stream:
        if _tries_an_import(source := stream.read()):
            tries = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Try))
            return [line for node in tries for line in node.body if type(line) is ast.ImportFrom]
    return []
