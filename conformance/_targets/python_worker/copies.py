"""Compares two copies of one package or module."""

from __future__ import annotations

import os
from os.path import dirname, isdir, isfile, join, splitext

_MADE_BY_A_BUILD = (".so", ".pyd", ".pyc", "_version.py")


def sources(folder: str) -> set[str]:
    """Return a folder's modules, each under one name whether it is a file or a package."""
    tail = os.sep + "__init__.py"
    return {name.replace(tail, ".py") for name in _files(folder) if name.endswith(".py")}


def _files(folder: str) -> set[str]:
    """Return the files under a folder, looking in at most 500 folders."""
    found = set()
    for _, (place, folders, files) in zip(range(500), os.walk(folder)):
        folders[:] = sorted(name for name in folders if name.isidentifier() and name[:2] != "__")
        inner = os.path.relpath(place, folder)
        found |= {os.path.normpath(join(inner, name)) for name in files}
    return found


def is_copy(mine: str, other: str) -> bool:
    """Say whether these are one module or package, and do not only share a name."""
    if not (isdir(mine) and isdir(other)):
        return isfile(mine) and isfile(other)
    ours, theirs = sources(mine), sources(other)
    return bool(ours & theirs - {"__init__.py"}) or (ours & theirs != set() and len(theirs) == 1)


def differences(source: str, installed: str, added_since: float = 0) -> list[str]:
    """Return the files that differ in an installed copy, and any code or data that it lacks."""
    import filecmp

    if isfile(source) or isfile(installed):
        return [] if filecmp.cmp(source, installed, shallow=False) else [source]
    _, changed, missing = filecmp.cmpfiles(source, installed, sorted(_files(source)), shallow=False)
    shipped = {(dirname(name), splitext(name)[1]) for name in _files(installed)}
    added = [
        name
        for name in missing
        if name.endswith(".py") or (dirname(name), splitext(name)[1]) in shipped
        if "test" not in name and splitext(name)[1]
        if os.lstat(join(source, name)).st_ctime > added_since
    ]
    return [join(source, name) for name in changed + added if not name.endswith(_MADE_BY_A_BUILD)]
