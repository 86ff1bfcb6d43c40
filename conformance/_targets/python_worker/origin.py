"""Which of the loaded modules are the user's own."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_STANDARD = os.path.dirname(os.__file__)
_INSTALL_FOLDERS = ("site-packages", "dist-packages")
_IMPORT = re.compile(r"^([ \t]*)(?:from +(\.*)([\w.]*) +)?import +(\([^()]*|.*)", re.MULTILINE)
_NAME = re.compile(r"(?:^|[,(])\s*(\w[\w.]*)")
_MOST_LATER = 200


def members_of(loaded: object) -> dict[str, Any]:
    """Reading an attribute in the usual way would load a module that is lazy."""
    return object.__getattribute__(loaded, "__dict__") if _is_module(loaded) else {}


def loaded_files(modules_before: set[str]) -> list[str]:
    """The source of each module that the target brought in, but for the standard library's."""
    files = []
    for name, loaded in list(sys.modules.items()):
        path, top = members_of(loaded).get("__file__"), name.partition(".")[0]
        if name in modules_before or top in ("lastcent", "lastcent_worker"):
            continue
        if isinstance(path, str) and path.endswith(".py") and not is_standard(path):
            files.append(os.path.abspath(path))
    return files


def own_files(module: Any, loaded: list[str]) -> tuple[list[str], list[str]]:
    """The user's files, the target's first; and the installed ones that those import later.

    What a function imports is found without running it.
    """
    named = getattr(module, "__file__", None)
    first = [os.path.abspath(named)] if named else []
    local: dict[str, set[str]] = {}

    def is_own(path: str) -> bool:
        if not (folder := install_folder(path)):
            return not is_standard(path)
        if folder not in local:
            local[folder] = {name for _, names in local_installs(folder) for name in names}
        top = path[len(folder) :].split(os.sep)[0].removesuffix(".py")
        # A target that is installed makes its whole package the user's.
        return top in local[folder] or top == module.__name__.partition(".")[0]

    files = {*first, *filter(is_own, loaded)}
    later: set[str] = set()
    others = set()
    waiting = sorted(files)
    while waiting and len(later) < _MOST_LATER:
        path = waiting.pop()
        for file in _imports(path, top_level_too=path in later):
            if not is_own(file):
                others.add(file)
            elif file not in files and file not in later:
                later.add(file)
                waiting.append(file)
    return first + sorted((files | later) - set(first)), sorted(others)


def _imports(path: str, top_level_too: bool) -> Iterator[str]:
    statements = []
    with suppress(OSError):
        statements = _IMPORT.findall(_read(path))
    for indent, dots, package, names in statements:
        for name in _NAME.findall(names) if indent or top_level_too else ():
            parts = [part for part in f"{package}.{name}".split(".") if part]
            folder = os.path.join(path, *[".."] * len(dots)) if dots else _folder_of(parts[0])
            for depth in range(len(parts) if folder else 0):
                stem = os.path.abspath(os.path.join(folder, *parts[: depth + 1]))
                yield from filter(os.path.isfile, (os.path.join(stem, "__init__.py"), f"{stem}.py"))


def _folder_of(top: str) -> str:
    """The folder that an import of this name would take it from."""
    # The name may come from a docstring, and a finder may be anybody's code.
    with suppress(Exception):
        for finder in sys.meta_path if top != "lastcent" else ():
            if spec := finder.find_spec(top, None):
                place = next(iter(spec.submodule_search_locations or ()), spec.origin)
                return os.path.dirname(place or "")
    return ""


def _is_module(value: Any) -> bool:
    return issubclass(type(value), type(sys))


def local_installs(folder: str) -> Iterator[tuple[str, set[str]]]:
    """For each install from a folder of source: pip's note of that (PEP 610), and its packages."""
    with suppress(OSError):
        for name in os.listdir(folder):
            path = os.path.join(folder, name, "direct_url.json")
            note = _read(path) if name.endswith(".dist-info") and os.path.isfile(path) else ""
            if '"dir_info"' in note:
                rows = _read(os.path.join(folder, name, "RECORD")).splitlines()
                yield note, {row.split(",")[0].split("/")[0].removesuffix(".py") for row in rows}


def _read(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()


def install_folder(path: str) -> str | None:
    for name in _INSTALL_FOLDERS:
        before, found, _ = path.rpartition(os.sep + name + os.sep)
        if found:
            return before + found
    return None


def is_installed(path: str) -> bool:
    return install_folder(path) is not None


def is_standard(path: str) -> bool:
    return is_within(path, _STANDARD) and not is_installed(path)


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
