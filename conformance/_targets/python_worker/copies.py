"""Whether two folders or files are copies of one package or module, and whether they differ."""

from __future__ import annotations

import os
from os.path import dirname, isdir, isfile, join, splitext


def sources(folder: str) -> set[str]:
    """Its modules, each under one name whether it is a file or has grown into a package."""
    tail = os.sep + "__init__.py"
    return {name.replace(tail, ".py") for name in _files(folder) if name.endswith(".py")}


def _files(folder: str) -> set[str]:
    """Those under a folder. A package has far fewer folders than are looked at."""
    found = set()
    for _, (place, folders, files) in zip(range(500), os.walk(folder)):
        folders[:] = sorted(name for name in folders if name.isidentifier() and name[:2] != "__")
        inner = os.path.relpath(place, folder)
        found |= {os.path.normpath(join(inner, name)) for name in files}
    return found


def is_copy(mine: str, other: str) -> bool:
    if not (isdir(mine) and isdir(other)):
        return isfile(mine) and isfile(other)
    ours, theirs = sources(mine), sources(other)
    return bool(ours & theirs - {"__init__.py"}) or (ours & theirs != set() and len(theirs) == 1)


def differs(mine: str, other: str) -> bool:
    """Whether these are two copies of one module or package, with different code or data."""
    return is_copy(mine, other) and has_changed(mine, other)


def has_changed(source: str, installed: str) -> bool:
    import filecmp

    if isfile(source) or isfile(installed):
        return not filecmp.cmp(source, installed, shallow=False)
    same, changed, lacking = filecmp.cmpfiles(
        source, installed, sorted(_files(source)), shallow=False
    )
    # An install often leaves out the package's tests and notes, and compiles for itself.
    shipped = {(dirname(name), splitext(name)[1]) for name in same}
    return any(not name.endswith((".so", ".pyd", ".pyc")) for name in changed) or any(
        name.endswith(".py") or (dirname(name), splitext(name)[1]) in shipped
        for name in lacking
        if "test" not in name and splitext(name)[1]
    )
