"""Tells whose the files are that a module loaded, from the records that pip and npm keep."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from .._io.files import read_source
from .python_worker.loading import differences

Sources = dict[str, str]
"""The files that a worker has loaded, the named one first or else "". Each of Python's has the
folder that it was imported from."""

_PACKAGE = re.compile(r".*[/\\](?:(?:site|dist)-packages|node_modules)[/\\](?:@[^/\\]+.)?[^/\\]+")


class Install(NamedTuple):
    name: str
    version: str
    changed: Sequence[str] = ()
    """The files of the local folder that it was installed from, which have changed since."""
    own_files: Sequence[str] = ()
    """Its loaded files, if they count as the user's own."""


def package_of(file: str) -> str | None:
    """Return the path of the installed package that a file is part of, if any."""
    return found[0] if (found := _PACKAGE.match(file)) else None


def own_files(sources: Sources, installs: list[Install]) -> list[str]:
    """Return the user's source files. A target that is installed makes its whole package so."""
    named, *others = sources
    own = {file for file in others if package_of(file) in (None, package_of(named))}
    own.update(*(install.own_files for install in installs))
    texts = (file for file in own - {named} if not file.endswith((".so", ".pyd", ".pyc")))
    return [named] * bool(named) + sorted(texts)


def installs_of(sources: Sources) -> list[Install]:
    """Return each install that holds any of these files."""
    installs = list(_by_npm([file for file in sources if "node_modules" in file]))
    for root in filter(None, set(sources.values())):
        inside = {path for file in sources if (path := file.removeprefix(root + os.sep)) != file}
        for record in Path(root).glob("*.dist-info"):
            rows = read_source(record / "RECORD").replace("/", os.sep).splitlines()
            listed = {row.partition(",")[0] for row in rows}
            if held := [os.path.join(root, path) for path in inside & listed]:
                installs.append(_by_pip(record, {path.split(os.sep)[0] for path in listed}, held))
    return installs


def _by_pip(record: Path, tops: set[str], files: list[str]) -> Install:
    """Read one `.dist-info`. `tops` are the packages and modules that it installed."""
    lines = read_source(record / "METADATA").partition("\n\n")[0].splitlines()
    fields = dict(line.partition(": ")[::2] for line in reversed(lines))
    install = Install(fields.get("Name", record.name), fields.get("Version", ""))
    if "dir_info" not in (origin := _json(record / "direct_url.json")):
        return install
    project = Path(unquote(urlsplit(origin["url"]).path).lstrip("/" * (os.name == "nt")))
    changed = []
    for top in sorted(tops):
        if source := _source_of(top, project):
            # A build may leave files out, so a missing one counts only if it is newer.
            changed += differences(str(source), str(record.parent / top), record.stat().st_mtime)
    return install._replace(changed=changed, own_files=files)


def _source_of(top: str, project: Path) -> Path | None:
    """Find a package or module at the top of a project, or in a folder such as `src`."""
    if not top.removesuffix(".py").isidentifier() or top == "__pycache__":
        return None
    # A module may since have grown into a package.
    names = [top, f"{top[:-3]}/__init__.py"] if top.endswith(".py") else [top]
    patterns = [inner + name for name in names for inner in ("", "src/", "[!.]*/")]
    for path in (path for pattern in patterns for path in sorted(project.glob(pattern))):
        # The project's own folder, or one of its docs or tests, may have its package's name.
        if (path.is_file() or any(path.glob("*.py"))) and path.parent.name not in ("test", "tests"):
            return path
    return None


def _by_npm(files: list[str]) -> Iterator[Install]:
    lock_of = cache(_json)
    for folder in filter(None, set(map(package_of, files))):
        root = Path(folder.partition(f"{os.sep}node_modules{os.sep}")[0] or os.sep)
        place = Path(folder).relative_to(root).as_posix()
        entry = lock_of(root / "node_modules/.package-lock.json").get("packages", {}).get(place, {})
        changed: list[str] = []
        if (origin := entry.get("resolved") or "").startswith("file:"):
            for file in (file for file in files if package_of(file) == folder):
                source = root / origin.removeprefix("file:") / Path(file).relative_to(folder)
                changed += differences(os.path.normpath(source), file) if source.is_file() else ()
        manifest = _json(Path(folder, "package.json"))
        name = manifest.get("name", place.rpartition("node_modules/")[2])
        yield Install(str(name), str(manifest.get("version", "")), changed)


def _json(path: Path) -> dict[str, Any]:
    """Return the object in a JSON file, or an empty one if it holds none."""
    with suppress(TypeError, ValueError):
        return dict(json.loads(read_source(path)))
    return {}
