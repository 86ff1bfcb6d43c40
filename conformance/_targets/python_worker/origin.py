"""Tells the user's own modules from installed ones and from the standard library."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

from .installs import Install

_STANDARD = os.path.dirname(os.__file__)
_INSTALLED = re.compile(r".*[/\\](?:site|dist)-packages[/\\](?P<top>[^/\\.]*)")


def members_of(loaded: object) -> dict[str, Any]:
    """Return a module's namespace. Reading an attribute in the usual way would wake a lazy one."""
    is_module = issubclass(type(loaded), type(sys))
    return object.__getattribute__(loaded, "__dict__") if is_module else {}


def loaded_files(modules_before: set[str]) -> list[str]:
    """Return the file of each module that the target brought in, but for Python's and the kit's."""
    files = []
    for name, loaded in list(sys.modules.items()):
        path, top = members_of(loaded).get("__file__"), name.partition(".")[0]
        if name in modules_before or top in ("lastcent", "lastcent_worker", "__mp_main__"):
            continue
        if isinstance(path, str) and not is_standard(path):
            files.append(os.path.abspath(path))
    return files


def own_files(module: Any, loaded: list[str], installs: dict[Install, list[str]]) -> list[str]:
    """Return the user's source files among those loaded, with the target's own first."""
    named = getattr(module, "__file__", None)
    first = [os.path.abspath(named)] if named else []
    local = {path for install, paths in installs.items() if install.project() for path in paths}

    def is_own(path: str) -> bool:
        found = _INSTALLED.match(path)
        # A target that is installed makes its whole package the user's.
        return not found or path in local or found["top"] == module.__name__.partition(".")[0]

    own = {path for path in loaded if path.endswith(".py") and is_own(path)}
    return first + sorted(own - set(first))


def import_roots(files: list[str]) -> list[str]:
    """Return the folders that these files' modules were imported from, but for installed ones."""
    roots = {}
    for name, loaded in list(sys.modules.items()):
        path = members_of(loaded).get("__file__")
        if path in files and not is_installed(path):
            depth = name.count(".") + 1 + path.endswith("__init__.py")
            roots[files.index(path)] = os.path.normpath(os.path.join(path, *[".."] * depth))
    return list(dict.fromkeys(root for _, root in sorted(roots.items())))


def is_installed(path: str) -> bool:
    return bool(_INSTALLED.match(path))


def is_standard(path: str) -> bool:
    return is_within(path, _STANDARD) and not is_installed(path)


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
