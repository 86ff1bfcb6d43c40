"""Tells which installed packages files belong to, from the installs' own records."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from glob import escape, glob
from os.path import basename, dirname, getmtime, isdir, isfile, join

from .copies import differences


class Install:
    """One installed package, read from its `.dist-info` folder.

    To import importlib.metadata would add a third to the time that a small target takes to start.
    """

    def __init__(self, record: str) -> None:
        self._record = record
        rows = (row.partition(",")[0] for row in self._read("RECORD").splitlines())
        self.files = {row.replace("/", os.sep) for row in rows}
        """The paths of its files, relative to the folder that it is installed in."""

    def _read(self, name: str) -> str:
        path = join(self._record, name)
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
        return ""

    def name_and_version(self) -> tuple[str, str]:
        lines = self._read("METADATA").partition("\n\n")[0].splitlines()
        fields = dict(line.partition(": ")[::2] for line in reversed(lines))
        return fields.get("Name", basename(self._record)), fields.get("Version", "")

    def project(self) -> str | None:
        """Return the local folder that it was installed from, as PEP 610 records it."""
        if '"dir_info"' not in (origin := self._read("direct_url.json")):
            return None
        from urllib.parse import urlparse
        from urllib.request import url2pathname

        return url2pathname(urlparse(json.loads(origin)["url"]).path)

    def changed_source(self) -> str | None:
        """Return a file of its local project that was edited or added since it was installed."""
        project = self.project()
        for top in sorted({path.split(os.sep)[0] for path in self.files if project}):
            if source := _source_of(top, str(project)):
                copy = join(dirname(self._record), top)
                # A build may leave files out, so a missing one counts only if it is newer.
                for path in differences(source, copy, added_since=getmtime(self._record)):
                    return path
        return None


def installs_of(files: Iterable[str]) -> dict[Install, list[str]]:
    """Return each install that holds any of these files, with those that it holds."""
    files, held = list(files), {}
    for folder in sorted({join(os.path.abspath(entry), "") for entry in sys.path}):
        inside = {path[len(folder) :] for path in files if path.startswith(folder)}
        for install in _installs_in(folder) if inside else ():
            if shared := inside & install.files:
                held[install] = [folder + path for path in sorted(shared)]
    return held


@cache
def _installs_in(folder: str) -> list[Install]:
    return [Install(record) for record in glob(join(escape(folder), "*.dist-info"))]


def _source_of(top: str, project: str) -> str | None:
    """Find a package or module at the top of a project, or in a folder such as `src`."""
    if not top.removesuffix(".py").isidentifier() or top == "__pycache__":
        return None
    # A module may since have grown into a package.
    names = [top, join(top[:-3], "__init__.py")] if top.endswith(".py") else [top]
    patterns = [join(escape(project), inner, name) for name in names for inner in ("", "src", "*")]
    for path in (path for pattern in patterns for path in sorted(glob(pattern))):
        # The project's own folder, or one of its docs or tests, may have its package's name.
        is_code = isfile(path) or (isdir(path) and glob(join(escape(path), "*.py")))
        if is_code and basename(dirname(path)) not in ("test", "tests"):
            return path
    return None
