"""Loads a file, an entry point or a module. A file's imports come from the tree that it is in."""

from __future__ import annotations

import importlib
import json
import os
import re
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from os.path import basename, dirname, isdir, isfile, join, splitext
from typing import Any

from .origin import is_installed, is_standard, is_within

GROUP = "lastcent.implementations"
_PROJECT_FILES = (".git", "pyproject.toml", "setup.py", "setup.cfg")
_TEST_FOLDERS = ("test", "tests")
_MADE_BY_A_BUILD = (".so", ".pyd", ".pyc", "_version.py")
_RELATIVE_IMPORT = re.compile(rb"^[ \t]*from[ \t]+(\.+)[\w. \t]*\bimport\b", re.MULTILINE)
_VARIABLE = "LASTCENT_TREE"


class LoadError(Exception):
    """The message tells the user what to do."""


def distrust_old_bytecode() -> None:
    """Write no bytecode, and read none of the user's that is older than its source.

    Python keys it by size and whole seconds, so after a quick edit a stale copy could run.
    """
    sys.dont_write_bytecode = True
    read = SourceFileLoader.get_data

    def get_data(loader: SourceFileLoader, path: str) -> bytes:
        is_own = path != loader.path and not (is_installed(loader.path) or is_standard(loader.path))
        if is_own and str(path).endswith(".pyc") and _changed(path) <= _changed(loader.path):
            # Python then compiles the source, as it does when there is no bytecode.
            raise OSError(path)
        return read(loader, path)

    SourceFileLoader.get_data = get_data  # type: ignore[method-assign, assignment]


def _changed(path: str) -> int:
    status = os.stat(path)
    return max(status.st_mtime_ns, status.st_ctime_ns)


def entry_points() -> Any:
    from importlib import metadata

    every: Any = metadata.entry_points
    return every(group=GROUP) if sys.version_info >= (3, 10) else every().get(GROUP, ())


def load(order: dict[str, Any]) -> tuple[Any, str]:
    """Return the module that the order names, and the name in it that an entry point adds."""
    if "://" in (name := order["module"]):
        raise LoadError("That is the address of a service. Give it with --url.")
    if name.endswith(".py") or "/" in name or os.sep in name:
        return _file(os.path.abspath(name), order), ""
    sys.path[:0] = order["import_paths"]
    if points := {point.value: point for point in entry_points() if point.name == name}:
        if len(points) > 1:
            raise LoadError(
                f"More than one installed package declares the entry point {name}: "
                f"{' and '.join(sorted(points))}. Name one by its module, or uninstall the other."
            )
        (point,) = points.values()
        return importlib.import_module(point.module), point.attr or ""
    sys.path.insert(len(order["import_paths"]), os.getcwd())
    if not name.startswith("."):
        try:
            return importlib.import_module(name), ""
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
    if isfile(name):
        return _file(os.path.abspath(name), order), ""
    raise LoadError(
        f"No entry point, module or .py file is called {name}. Install it beside lastcent, or "
        "name its interpreter with --python. `lastcent list` shows what is installed."
    )


def _file(path: str, order: dict[str, Any]) -> Any:
    if isdir(path):
        raise LoadError(f"{path} is a folder. Name the file in it that has the functions.")
    if not isfile(path):
        raise LoadError(f"There is no Python file {path}. Check the path.")
    name = basename(splitext(path)[0])
    spec = spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise LoadError(f"{path} is neither Python nor JavaScript. Run a program with --exec.")
    if dotted := Tree(path, order["import_paths"], order["own_interpreter"]).module_name:
        return importlib.import_module(dotted)
    module = module_from_spec(spec)
    # A file called json.py, say, must not take the place of the real one.
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module


def use_parents_tree() -> None:
    """In a process that `multiprocessing` started, install the tree that its parent has."""
    if _VARIABLE in os.environ:
        Tree(*json.loads(os.environ[_VARIABLE]))


class Tree:
    """An import finder. It steps in only where the usual import finds nothing, or finds a copy."""

    def __init__(self, path: str, import_paths: list[str], own_interpreter: bool) -> None:
        """Install the finder for the file at this path."""
        os.environ[_VARIABLE] = json.dumps([path, import_paths, own_interpreter])
        above, here = _upward(dirname(path)), os.getcwd()
        self._first = next(place for place in above if not _is_package(place))
        sys.path[:0] = [self._first, *import_paths, here]
        tops = _tops(above, here) or [self._first]
        self._path = path
        self._roots = [root for top in tops for root in (top, join(top, "src"))]
        # Whoever names an interpreter may mean the release that is installed in it.
        self._installed_wins = own_interpreter and is_within(here, tops[0])
        self._packages: dict[str, str] = {}
        """The folder of each package that must come from this tree, by its dotted name."""
        self.module_name = self._name(above)
        """The file's dotted name, if it has to be loaded as part of a package."""
        sys.path.insert(len(sys.path) if self.module_name else 0, above[0])
        sys.meta_path.insert(0, self)

    def _name(self, above: list[str]) -> str | None:
        with open(self._path, "rb") as file:
            climbed = max(map(len, _RELATIVE_IMPORT.findall(file.read())), default=0)
        declared, stem = above.index(self._first), splitext(basename(self._path))[0]
        packages = above[: max(declared, climbed)][::-1]
        if not packages or "." in stem:
            return None
        names = [*map(basename, packages), *([stem] if stem != "__init__" else [])]
        is_usable = "." not in "".join(names) if climbed else all(map(str.isidentifier, names))
        is_usable &= names[0] not in sys.modules
        # A folder may only share its name with a library, as `src/stripe/` might.
        if is_usable and climbed > declared and (usual := _usual(names[0])):
            is_usable = _is_copy(packages[0], _place(usual))
        if not is_usable:
            if not climbed:
                return None
            # Relative imports need a package, but its name does not matter to them.
            names[0] = "target_package"
        self._packages = {".".join(names[: at + 1]): place for at, place in enumerate(packages)}
        return ".".join(names)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self._packages:
            return _package(name, self._packages[name], _usual(name, path))
        if name == self.module_name:
            # A compiled file or a folder of the same name must not stand in for the one named.
            return spec_from_file_location(name, self._path)
        parent = self._packages.get(name.rpartition(".")[0])
        roots = self._roots if path is None else [parent] if parent else []
        if not (ours := PathFinder.find_spec(name, roots)):
            return None
        mine, usual = _place(ours), _usual(name, path)
        if usual and not self._wins(mine, _place(usual)):
            return None
        if not (usual and isdir(mine)):
            return ours
        self._packages[name] = mine
        return _package(name, mine, usual)

    def _wins(self, mine: str, other: str) -> bool:
        """Say whether a module of this tree is meant, where Python would import the other."""
        if _mirrors(other):
            return isdir(mine) and not _mirrors(mine)
        if is_within(self._path, mine):
            return _is_copy(mine, other)
        is_same = os.path.realpath(mine) == os.path.realpath(other)
        if is_same or dirname(other) == self._first or not _is_copy(mine, other):
            return False
        # An install may hold compiled or generated files that the tree lacks.
        return not (is_installed(other) and (self._installed_wins or not differences(mine, other)))


def _tops(above: list[str], here: str) -> list[str]:
    """Return those of a file's folders that its imports may start from, nearest first."""
    marked = (up for up in above for name in _PROJECT_FILES if os.path.exists(join(up, name)))
    if project := next(marked, None):
        tops = above[: above.index(project) + 1]
    else:
        # With no project file, a checkout is this folder, or any that sets the file apart from it.
        tops = [place for place in above if place == here or not is_within(here, place)]
    tops = [top for top in tops if top in (project, here) or basename(top) not in _TEST_FOLDERS]
    return [top for top in tops if not _is_package(top)]


def _upward(folder: str) -> list[str]:
    """Return the folder, and each one above it."""
    return [folder] if dirname(folder) == folder else [folder, *_upward(dirname(folder))]


def _is_package(folder: str) -> bool:
    return bool(basename(folder)) and isfile(join(folder, "__init__.py"))


def _mirrors(folder: str) -> bool:
    """Say whether this is a folder of tests that is named for the package that they test."""
    if not (isdir(folder) and basename(dirname(folder)) in _TEST_FOLDERS):
        return False
    return all("test" in name or name == "__init__.py" for name in map(basename, _modules(folder)))


def _is_copy(mine: str, other: str) -> bool:
    """Say whether these are one module or package, and do not only share a name."""
    if is_standard(other) or not (isdir(mine) and isdir(other)):
        return isfile(mine) and isfile(other) and not is_standard(other)
    ours, theirs = _modules(mine), _modules(other)
    theirs = theirs - {"__init__.py"} or theirs
    # Beside a package, a plain folder such as `examples/stripe/` may share some names by chance.
    is_plain = _is_package(other) and not _is_package(mine) and basename(dirname(mine)) != "src"
    return len(ours & theirs) > (len(theirs) / 2 if is_plain else 0)


def differences(source: str, installed: str, added_since: float = 0) -> list[str]:
    """Return the files that differ in an installed copy, and any code or data that it lacks."""
    import filecmp

    if isfile(source) or isfile(installed):
        return (
            [] if isfile(installed) and filecmp.cmp(source, installed, shallow=False) else [source]
        )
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


def _modules(folder: str) -> set[str]:
    """Return a folder's modules, each under one name whether it is a file or a package."""
    tail = os.sep + "__init__.py"
    return {name.replace(tail, ".py") for name in _files(folder) if name.endswith(".py")}


def _files(folder: str) -> set[str]:
    """Return the files under a folder, looking in at most 500 folders."""
    found = set()
    for _, (place, folders, files) in zip(range(500), os.walk(folder)):
        folders[:] = sorted(name for name in folders if name.isidentifier() and name[:2] != "__")
        found |= {join(place, name)[len(folder) + 1 :] for name in files}
    return found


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
