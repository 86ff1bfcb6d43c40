"""Loads a file, an entry point or an importable module, and finds its functions."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from importlib.machinery import SourceFileLoader
from types import FunctionType
from typing import Any

from .annotated import method_of
from .origin import is_installed, is_standard
from .tree import use_tree

GROUP = "lastcent.implementations"


class LoadError(Exception):
    """The message tells the user what to do."""


class Found:
    """A loaded target."""

    def __init__(self, module: Any, holder: Any = None, attribute: str = "") -> None:
        self.module = module
        self.holder = holder if attribute else module
        """What has the functions and the hooks: the module, or the object of an entry point."""
        self.attribute = attribute
        """The name of that object in the module, if it is not the module."""
        self.functions: dict[str, Any] = {}
        self.single: str | None = None
        """The function's name, where the target is one function."""

    def choose(self, path: str) -> None:
        owner, function = None, self.holder
        for part in path.split("."):
            owner, function = function, getattr(function, part, None)
        if not callable(function):
            others = ", ".join(self.other_functions()[:20]) or "none"
            raise LoadError(f"The target has no function {path}. It has: {others}.")
        self.functions, self.single = {path: method_of(owner, function)}, path

    def other_functions(self) -> list[str]:
        """List the public functions, without `getattr`, which would wake whatever is lazy."""
        members = {**vars(type(self.holder)), **getattr(self.holder, "__dict__", {})}
        return [
            name
            for name, value in members.items()
            if name[0] != "_" and callable(value) and not issubclass(type(value), type)
        ][:5000]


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


def load(order: dict[str, Any]) -> Found:
    """Load the target that the order names, and find the functions that it asks for."""
    found = _module(order["module"], order)
    if order["function"]:
        found.choose(order["function"])
        return found
    members = {name: getattr(found.holder, name, None) for name in order["wanted"]}
    found.functions = {name: value for name, value in members.items() if callable(value)}
    is_function = found.attribute and callable(found.holder) and not isinstance(found.holder, type)
    if is_function and (type(found.holder) is FunctionType or not found.functions):
        found, attribute = Found(found.module), found.attribute
        found.choose(attribute)
    return found


def entry_points() -> dict[str, dict[str, Any]]:
    """Return the entry points by name, and those of one name by what they point at."""
    from importlib import metadata

    every: Any = metadata.entry_points
    points = every(group=GROUP) if sys.version_info >= (3, 10) else every().get(GROUP, ())
    named: dict[str, dict[str, Any]] = {}
    for point in points:
        named.setdefault(point.name, {})[point.value] = point
    return named


def _module(name: str, order: dict[str, Any]) -> Found:
    """Load what the name stands for."""
    if "://" in name:
        raise LoadError("That is the address of a service. Give it with --url.")
    if name.endswith(".py") or "/" in name or os.sep in name:
        return _file(os.path.abspath(name), order)
    sys.path[:0] = order["import_paths"]
    if points := entry_points().get(name):
        if len(points) > 1:
            raise LoadError(
                f"More than one installed package declares the entry point {name}: "
                f"{' and '.join(sorted(points))}. Name one by its module, or uninstall the other."
            )
        (point,) = points.values()
        holder = point.load()
        return Found(sys.modules[point.module], holder, point.attr or "")
    sys.path.insert(len(order["import_paths"]), os.getcwd())
    if not name.startswith("."):
        try:
            return Found(importlib.import_module(name))
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
    if os.path.isfile(name):
        return _file(os.path.abspath(name), order)
    raise LoadError(
        f"No entry point, module or .py file is called {name}. Install it beside lastcent, or "
        "name its interpreter with --python. `lastcent list` shows what is installed."
    )


def _file(path: str, order: dict[str, Any]) -> Found:
    if os.path.isdir(path):
        raise LoadError(f"{path} is a folder. Name the file in it that has the functions.")
    if not os.path.isfile(path):
        raise LoadError(f"There is no Python file {path}. Check the path.")
    folder, name = os.path.split(os.path.splitext(path)[0])
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise LoadError(f"{path} is neither Python nor JavaScript. Run a program with --exec.")
    tree = use_tree(path, order["import_paths"], order["own_interpreter"])
    if tree.module_name:
        return Found(importlib.import_module(tree.module_name))
    sys.path.insert(0, folder)
    module = importlib.util.module_from_spec(spec)
    # A file called json.py, say, must not take the place of the real one.
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return Found(module)
