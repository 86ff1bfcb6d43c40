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


def own_files(module: Any, modules_before: set[str]) -> list[str]:
    """The target's file, then the others from the user's tree and installed packages."""
    named = getattr(module, "__file__", None)
    # A target that is installed makes its whole package the user's.
    packages = {module.__name__.partition(".")[0]}
    install_folders = set()
    files = set()
    for name, loaded in list(sys.modules.items()):
        # Reading an attribute in the usual way would load a module that is lazy.
        members = object.__getattribute__(loaded, "__dict__") if _is_module(loaded) else {}
        path, top = members.get("__file__"), name.partition(".")[0]
        if name in modules_before or top in ("lastcent", "lastcent_worker"):
            continue
        if not isinstance(path, str) or not path.endswith(".py") or is_standard(path):
            continue
        folder = install_folder(path)
        if folder and folder not in install_folders:
            install_folders.add(folder)
            packages |= {name for _, names in local_installs(folder) for name in names}
        if not folder or top in packages:
            files.add(os.path.abspath(path))
    first = [os.path.abspath(named)] if named else []
    return first + sorted((files | _imported_later(files | set(first))) - set(first))


def _imported_later(loaded: set[str]) -> set[str]:
    """The user's files that these import inside a function, found without running them."""
    found: set[str] = set()
    waiting = sorted(loaded)
    while waiting and len(found) < _MOST_LATER:
        path = waiting.pop()
        for file in _imports(path, top_level_too=path in found):
            if not (file in loaded or file in found or is_standard(file) or is_installed(file)):
                found.add(file)
                waiting.append(file)
    return found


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
