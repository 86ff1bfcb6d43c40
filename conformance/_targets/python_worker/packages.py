"""The installed packages whose code the target loaded, told from their installs' own records."""

from __future__ import annotations

import os
import sys
from typing import Any

from .origin import is_standard, members_of


def loaded_packages(modules_before: set[str]) -> list[tuple[str, str]]:
    """Return the name and version of each package that one of the new modules belongs to."""
    files = {
        os.path.abspath(path)
        for name, module in list(sys.modules.items())
        if name not in modules_before and not name.startswith("lastcent_worker")
        if isinstance(path := members_of(module).get("__file__"), str) and not is_standard(path)
    }
    return sorted({(str(each.metadata["Name"]), each.version) for each in installs_of(files)})


def installs_of(files: set[str]) -> list[Any]:
    """Return the distributions that installed any of these files."""
    records = []
    for folder in {os.path.join(os.path.abspath(entry), "") for entry in sys.path}:
        inside = {path[len(folder) :] for path in files if path.startswith(folder)}
        names = os.listdir(folder) if inside and os.path.isdir(folder) else []
        found = (folder + name for name in names if name.endswith(".dist-info"))
        records += [record for record in found if inside.intersection(_listed(record))]
    if not records:
        return []
    # This is slow to import, and many targets load no package.
    from importlib.metadata import Distribution

    return [Distribution.at(record) for record in records]


def _listed(record: str) -> list[str]:
    """Return the files of an install, relative to the folder that it is in."""
    try:
        with open(os.path.join(record, "RECORD"), encoding="utf-8", errors="replace") as rows:
            return [row.partition(",")[0].replace("/", os.sep) for row in rows]
    except OSError:
        return []
