"""Makes a file's imports come from the tree that the file is in, not from another copy of it."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from os.path import basename, dirname, isdir, isfile, join
from typing import Any

from .copies import differences, is_copy, sources
from .origin import is_installed, is_standard, is_within

_PROJECT_FILES = (".git", "pyproject.toml", "setup.py", "setup.cfg")
_RELATIVE_IMPORT = re.compile(rb"^[ \t]*from[ \t]+(\.+)[\w. \t]*\bimport\b", re.MULTILINE)
_VARIABLE = "LASTCENT_TREE"


def use_tree(*arguments: Any) -> Tree:
    """Install a `Tree`, here and in the processes that `multiprocessing` starts."""
    os.environ[_VARIABLE] = json.dumps(arguments)
    sys.meta_path.insert(0, tree := Tree(*arguments))
    return tree


def use_parents_tree() -> None:
    if _VARIABLE in os.environ:
        use_tree(*json.loads(os.environ[_VARIABLE]))


class Tree:
    """An import finder. It steps in only where the usual import finds nothing, or finds a copy."""

    def __init__(self, path: str, import_paths: list[str], own_interpreter: bool) -> None:
        folder, here = dirname(path), os.getcwd()
        root = next(place for place in _upward(folder) if not _is_package(place))
        self._first, self._path = root, path
        sys.path[:0] = [root, *import_paths, here]
        checkouts = _checkouts(root, here)
        self._roots = [place for top in checkouts for place in (top, join(top, "src"))]
        # Whoever names an interpreter may mean the release that is installed in it.
        self._installed_wins = own_interpreter and is_within(here, checkouts[0])
        self._packages: dict[str, str] = {}
        """The folder of each package that the file is in, by its dotted name."""
        self.module_name = self._name(path)
        """The file's dotted name, if it has to be loaded as part of a package."""
        if self.module_name:
            sys.path.append(folder)
        for package in _packages_above(path, checkouts[-1]):
            if basename(package) not in self._packages:
                self._pin(basename(package), package, folder)

    def _name(self, path: str) -> str | None:
        folder, stem = os.path.split(os.path.splitext(path)[0])
        with open(path, "rb") as file:
            climbed = max(map(len, _RELATIVE_IMPORT.findall(file.read())), default=0)
        declared = [place for place in _upward(folder) if not is_within(self._first, place)]
        packages = _upward(folder)[: max(len(declared), climbed)]
        if not packages or "." in stem:
            return None
        top = packages[-1]
        names = [*map(basename, packages[::-1]), *([stem] if stem != "__init__" else [])]
        usable = all(map(str.isidentifier, names)) and names[0] not in sys.modules
        if not usable or (top not in declared and _names_another(top)):
            if not climbed:
                return None
            # Relative imports need a package, but its name does not matter to them.
            names[0] = "target_package"
        self._pin(names[0], top, folder)
        return ".".join(names)

    def _pin(self, name: str, top: str, folder: str) -> None:
        for place in _upward(folder):
            if is_within(place, top):
                self._packages[name + place[len(top) :].replace(os.sep, ".")] = place

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self._packages:
            return _package(name, self._packages[name], _usual(name, path))
        if name == self.module_name:
            # A compiled file or a folder of the same name must not stand in for the one named.
            return spec_from_file_location(name, self._path)
        ours = None if path is not None else PathFinder.find_spec(name, self._roots)
        if ours is None:
            return None
        usual = _usual(name)
        if usual is None:
            return ours
        mine, other = _place(ours), _place(usual)
        if _mirrors(other) and isdir(mine) and not _mirrors(mine):
            return _package(name, mine, None)
        if not other or is_standard(other) or dirname(other) == self._first:
            return None
        if os.path.realpath(mine) == os.path.realpath(other) or not is_copy(mine, other):
            return None
        # An install may hold compiled or generated files that the tree lacks.
        if is_installed(other) and (self._installed_wins or not differences(mine, other)):
            return None
        return _package(name, mine, usual) if isdir(mine) else ours


def _checkouts(folder: str, here: str) -> list[str]:
    """Return the folders that may be the top of the file's checkout, nearest first."""
    above = _upward(folder)
    project = next((place for place in above if _is_project(place)), None)
    if project and not is_within(here, project):
        roots = [project]
    else:
        # With no project file of its own, a checkout is any folder that sets it apart from here.
        roots = [place for place in above if not is_within(here, place) and not _holds_tests(place)]
        roots += [place for place in above if place in (here, project)]
    return [place for place in roots if not _is_package(place)] or [folder]


def _is_package(folder: str) -> bool:
    return bool(basename(folder)) and isfile(join(folder, "__init__.py"))


def _is_project(folder: str) -> bool:
    return any(os.path.exists(join(folder, name)) for name in _PROJECT_FILES)


def _holds_tests(folder: str) -> bool:
    """Say whether this is a folder of tests, which may mirror the packages that it tests."""
    return basename(folder) in ("test", "tests")


def _mirrors(folder: str) -> bool:
    """Say whether this is a folder of tests that is named for the package that they test."""
    if not (isdir(folder) and _holds_tests(dirname(folder))):
        return False
    return all("test" in name or name == "__init__.py" for name in map(basename, sources(folder)))


def _upward(folder: str) -> list[str]:
    """Return the folder, and each one above it."""
    return [folder] if dirname(folder) == folder else [folder, *_upward(dirname(folder))]


def _packages_above(path: str, checkout: str) -> Iterator[str]:
    """Yield the file's folders that code may import by name, with or without an `__init__.py`."""
    for folder in _upward(dirname(path)):
        if is_within(checkout, folder) or not basename(folder).isidentifier():
            return
        is_marked = _is_package(folder) or basename(dirname(folder)) == "src"
        is_top = not _is_package(dirname(folder))
        if is_top and ((is_marked and not _names_another(folder)) or _has_copy(folder, path)):
            yield folder


def _names_another(folder: str) -> bool:
    """Say whether the folder only shares its name with a library, as `src/stripe/` might."""
    usual = _usual(basename(folder))
    other = _place(usual) if usual else folder
    return not other or is_standard(other) or not is_copy(folder, other)


def _has_copy(folder: str, path: str) -> bool:
    """Say whether the folder's name leads to a package with this file and one of its siblings."""
    usual = _usual(basename(folder))
    inner = os.path.relpath(path, folder)
    for other in (usual and usual.submodule_search_locations) or ():
        if isfile(join(other, inner)) and len(sources(folder) & sources(other)) > 1:
            return True
    return False


def _usual(name: str, path: Any = None) -> ModuleSpec | None:
    """Return what Python would import with no tree."""
    finders = (each for each in sys.meta_path if not isinstance(each, Tree))
    specs = (finder.find_spec(name, path) for finder in finders if hasattr(finder, "find_spec"))
    return next(filter(None, specs), None)


def _package(name: str, folder: str, usual: ModuleSpec | None) -> ModuleSpec | None:
    if _is_package(folder):
        return spec_from_file_location(name, join(folder, "__init__.py"))
    spec = ModuleSpec(name, None, is_package=True)
    # Other distributions may hold further parts of a namespace package.
    parts = list(usual.submodule_search_locations or ()) if usual and not usual.origin else []
    spec.submodule_search_locations = [folder, *(part for part in parts if part != folder)]
    return spec


def _place(spec: ModuleSpec) -> str:
    """Return a package's folder or a module's file. A module that is built in has neither."""
    file = spec.has_location and spec.origin
    return next(iter(spec.submodule_search_locations or ()), file or "")
