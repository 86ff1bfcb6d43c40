"""Loads a file, an entry point or an importable module."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from importlib.machinery import SourceFileLoader
from typing import Any

from .origin import is_installed, is_standard
from .tree import Tree

GROUP = "lastcent.implementations"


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
    if os.path.isfile(name):
        return _file(os.path.abspath(name), order), ""
    raise LoadError(
        f"No entry point, module or .py file is called {name}. Install it beside lastcent, or "
        "name its interpreter with --python. `lastcent list` shows what is installed."
    )


def _file(path: str, order: dict[str, Any]) -> Any:
    if os.path.isdir(path):
        raise LoadError(f"{path} is a folder. Name the file in it that has the functions.")
    if not os.path.isfile(path):
        raise LoadError(f"There is no Python file {path}. Check the path.")
    name = os.path.basename(os.path.splitext(path)[0])
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise LoadError(f"{path} is neither Python nor JavaScript. Run a program with --exec.")
    if dotted := Tree(path, order["import_paths"], order["own_interpreter"]).module_name:
        return importlib.import_module(dotted)
    module = importlib.util.module_from_spec(spec)
    # A file called json.py, say, must not take the place of the real one.
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module
