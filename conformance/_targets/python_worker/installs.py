"""Installed packages that differ from the user's own source of them."""

from __future__ import annotations

import glob
import json
import os
from collections.abc import Iterable, Iterator

from .copies import differs, has_changed, sources
from .origin import install_folder, local_installs

_DEEPEST = 3
_MOST_FOLDERS = 1000
# These hold builds, other people's packages, or folders that are named for what they test.
_NOT_SOURCE = ("build", "dist", "node_modules", "vendor", "test", "tests", "__pycache__")


def stale_installs(
    own: list[str], loaded: list[str], elsewhere: Iterable[str] = ()
) -> Iterator[list[str]]:
    """Each installed copy among these files, with the user's differing source of it.

    The files from `elsewhere` count as installed: an editable install may be of another checkout.
    """
    stale = {}
    for folder, top in _tops(own):
        for note, names in local_installs(folder):
            if top.removesuffix(".py") in names and (source := _source(note, top)):
                installed = os.path.join(folder, top)
                if has_changed(source, installed):
                    stale[installed] = source
    # A wheel does not say where it was built, so its source is looked for in the project.
    packages = {top: os.path.join(folder, top) for folder, top in _tops([*own, *loaded])}
    packages |= {os.path.basename(top): top for top in map(_package_of, elsewhere) if top}
    copies: dict[str, list[str]] = {}
    for path in _packages_below(_tops_of_project()) if packages else ():
        installed = packages.get(os.path.basename(path), "")
        modules = sources(installed) if installed else set()
        if modules and 2 * len(sources(path) & modules) > len(modules):
            copies.setdefault(installed, []).append(path)
    for installed, paths in copies.items():
        if all(differs(path, installed) for path in paths):
            stale.setdefault(installed, paths[0])
    return map(list, stale.items())


def _tops(files: list[str]) -> list[tuple[str, str]]:
    """The install folder and the top package of each file that is installed."""
    places = ((install_folder(path), path) for path in files)
    return sorted({(at, path[len(at) :].split(os.sep)[0]) for at, path in places if at})


def _package_of(path: str) -> str:
    top, folder = "", os.path.dirname(path)
    while folder != top and os.path.isfile(os.path.join(folder, "__init__.py")):
        top, folder = folder, os.path.dirname(folder)
    return top


def _tops_of_project() -> list[str]:
    """The current folder, and the top of its repository, where a monorepo keeps shared code."""
    here = folder = os.getcwd()
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return [here]
        folder = os.path.dirname(folder)
    return list(dict.fromkeys([here, folder]))


def _packages_below(tops: list[str]) -> Iterator[str]:
    """The nearest folders, but for those inside a package or a virtual environment."""
    folders = [(top, 0) for top in tops]
    for _, (folder, depth) in zip(range(_MOST_FOLDERS), folders):
        _, inner, files = next(os.walk(folder), ("", [], []))
        if "__init__.py" not in files and "pyvenv.cfg" not in files:
            for name in sorted(inner):
                path = os.path.join(folder, name)
                if name[0] != "." and name not in _NOT_SOURCE and not install_folder(path):
                    folders += [(path, depth + 1)] if depth < _DEEPEST else []
                    yield path


def _source(note: str, top: str) -> str | None:
    """At the top of the noted folder, or in one such as `src`. A build leaves copies deeper."""
    from urllib.parse import urlparse
    from urllib.request import url2pathname

    try:
        project = url2pathname(urlparse(json.loads(note)["url"]).path)
    except (ValueError, LookupError, TypeError):
        return None
    # A module may since have grown into a package.
    names = [top, os.path.join(top[:-3], "__init__.py")] if top.endswith(".py") else [top]
    patterns = (
        os.path.join(glob.escape(project), *inner, name) for name in names for inner in ((), ("*",))
    )
    found = [path for pattern in patterns for path in sorted(glob.glob(pattern)) if _is_code(path)]
    return next(
        (path for path in found if os.path.basename(os.path.dirname(path)) != "tests"), None
    )


def _is_code(path: str) -> bool:
    """A project's folder, or one of its docs, may have the name of its package."""
    return os.path.isfile(path) or bool(glob.glob(os.path.join(glob.escape(path), "*.py")))
