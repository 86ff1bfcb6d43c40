"""Which of the loaded modules are the user's own."""

from __future__ import annotations

import os
import sys
from typing import Any

_STANDARD = os.path.dirname(os.__file__)
_INSTALL_FOLDERS = ("site-packages", "dist-packages")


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
        folder = _install_folder(path)
        if folder and folder not in install_folders:
            install_folders.add(folder)
            packages |= _installed_from_here(folder)
        if not folder or top in packages:
            files.add(os.path.abspath(path))
    first = [os.path.abspath(named)] if named else []
    return first + sorted(files - set(first))


def _is_module(value: Any) -> bool:
    return issubclass(type(value), type(sys))


def _installed_from_here(folder: str) -> set[str]:
    """The packages that were installed from a folder of source, which pip notes (PEP 610)."""
    packages = set()
    try:
        for name in os.listdir(folder):
            note = os.path.join(folder, name, "direct_url.json")
            if name.endswith(".dist-info") and os.path.isfile(note) and '"dir_info"' in _read(note):
                rows = _read(os.path.join(folder, name, "RECORD")).splitlines()
                packages |= {row.split(",")[0].split("/")[0].removesuffix(".py") for row in rows}
    except OSError:
        pass
    return packages


def _read(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()


def _install_folder(path: str) -> str | None:
    for name in _INSTALL_FOLDERS:
        before, found, _ = path.rpartition(os.sep + name + os.sep)
        if found:
            return before + found
    return None


def is_installed(path: str) -> bool:
    return _install_folder(path) is not None


def is_standard(path: str) -> bool:
    return is_within(path, _STANDARD) and not is_installed(path)


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
