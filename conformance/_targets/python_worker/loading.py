"""From a name to a module and its functions: a file, an entry point or an importable module."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from types import FunctionType, ModuleType
from typing import Any

from .copies import differs
from .tree import Tree

GROUP = "lastcent.implementations"


class LoadError(Exception):
    """The message tells the user what to do."""


class Found:
    def __init__(self, module: Any, holder: Any, passed_over: list[list[str]]) -> None:
        self.module = module
        self.holder = holder
        """What has the functions and the hooks: the module, or the object of an entry point."""
        self.passed_over = passed_over
        """Pairs of an installed copy that was loaded, and the user's differing one that was not."""
        self.tree: Tree | None = None
        """Where a file's imports came from, if the target is a file."""
        self.functions: dict[str, Any] = {}
        self.single: str | None = None
        """The function's name, where the target is one function."""

    def choose(self, path: str) -> None:
        function = self.holder
        for part in path.split("."):
            function = getattr(function, part, None)
        if not callable(function):
            near = _near(path, self.other_functions())
            raise LoadError(f"The target has no function {path}.{near or ' Check its spelling.'}")
        self.functions, self.single = {path: function}, path

    def other_functions(self) -> list[str]:
        """Read without `getattr`, which would wake whatever is lazy."""
        members = {**vars(type(self.holder)), **getattr(self.holder, "__dict__", {})}
        return [
            name
            for name, value in members.items()
            if name[0] != "_" and callable(value) and not issubclass(type(value), type)
        ][:5000]

    def unreached(self, wanted: list[str]) -> list[str]:
        """What has a contract's name and cannot be called: None, a module, or a method."""
        members = getattr(self.holder, "__dict__", {})
        missing = [name for name in wanted if name not in self.functions]
        methods = [
            f"{key}.{name}"
            for key, value in members.items()
            if issubclass(type(value), type) and value.__module__ == self.module.__name__
            for name in missing
            if isinstance(vars(value).get(name), (FunctionType, staticmethod, classmethod))
        ]
        idle = (type(None), ModuleType)
        return [name for name in missing if issubclass(type(members.get(name, 0)), idle)] + methods


def require_plain_hooks(holder: Any) -> None:
    """Calling a generator runs none of its body."""
    for name in ("lastcent_setup", "lastcent_reset", "lastcent_teardown"):
        if hook := getattr(holder, name, None):
            import inspect

            inner = inspect.unwrap(hook)
            if inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
                raise LoadError(
                    f"{name} has a `yield`, so it would never run. Take that out, and put any "
                    "clean-up in lastcent_teardown."
                )


def load(order: dict[str, Any]) -> Found:
    found, attribute = _module(order["module"], order)
    if order["function"]:
        found.choose(order["function"])
        return found
    members = {name: getattr(found.holder, name, None) for name in order["wanted"]}
    found.functions = {name: value for name, value in members.items() if callable(value)}
    is_function = callable(found.holder) and not isinstance(found.holder, type)
    if attribute and is_function and (type(found.holder) is FunctionType or not found.functions):
        found.holder = found.module
        found.choose(attribute)
    return found


def entry_points() -> dict[str, list[Any]]:
    """Two packages may declare one name. The same declaration seen twice counts once."""
    from importlib import metadata

    every: Any = metadata.entry_points
    points = every(group=GROUP) if sys.version_info >= (3, 10) else every().get(GROUP, ())
    named: dict[str, dict[str, Any]] = {}
    for point in points:
        named.setdefault(point.name, {})[point.value] = point
    return {name: list(values.values()) for name, values in named.items()}


def _module(name: str, order: dict[str, Any]) -> tuple[Found, str | None]:
    """Also gives the attribute, where an entry point names one."""
    if "://" in name:
        raise LoadError("That is the address of a service. Give it with --url.")
    if name.endswith(".py") or "/" in name or os.sep in name:
        return _file(os.path.abspath(name), order), None
    sys.path[:0] = order["import_paths"]
    points = entry_points()
    if name in points:
        return _entry_point(name, points[name])
    sys.path.insert(len(order["import_paths"]), os.getcwd())
    if not name.startswith("."):
        try:
            module = importlib.import_module(name)
            return Found(module, module, _passed_over(name)), None
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
    if os.path.isfile(name):
        return _file(os.path.abspath(name), order), None
    raise LoadError(
        f"No entry point, module or .py file is called {name}.{_near(name, list(points))} Install "
        "it beside lastcent, or name its interpreter with --python. `lastcent list` shows what is "
        "installed."
    )


def _entry_point(name: str, points: list[Any]) -> tuple[Found, str | None]:
    if len(points) > 1:
        values = " and ".join(sorted(point.value for point in points))
        raise LoadError(
            f"More than one installed package declares the entry point {name}: {values}. "
            "Name the one to check by its module, or uninstall the other."
        )
    (point,) = points
    holder = point.load()
    passed_over = _passed_over(point.module, name)
    return Found(sys.modules[point.module], holder, passed_over), point.attr


def _passed_over(module: str, entry_point: str = "") -> list[list[str]]:
    """The installed copy that a name led to, and the differing code of that name here."""
    top = module.partition(".")[0]
    package = sys.modules[top]
    loaded = next(iter(getattr(package, "__path__", ())), getattr(package, "__file__", None))
    here = [top, f"{top}.py", os.path.join("src", top), os.path.join("src", f"{top}.py")]
    copies = [path for path in here if loaded and differs(path, loaded)]
    namesake, own = f"{entry_point}.py", getattr(sys.modules[module], "__file__", None)
    if own and namesake not in copies and differs(namesake, own):
        return [[own, os.path.abspath(namesake)]]
    return [[str(loaded), os.path.abspath(path)] for path in copies[:1]]


def _file(path: str, order: dict[str, Any]) -> Found:
    if os.path.isdir(path):
        raise LoadError(f"{path} is a folder. Name the file in it that has the functions.")
    if not os.path.isfile(path):
        raise LoadError(f"There is no Python file {path}. Check the path.")
    folder, name = os.path.split(os.path.splitext(path)[0])
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise LoadError(f"{path} is neither Python nor JavaScript. Run a program with --exec.")
    tree = Tree(path, order["import_paths"], order["own_interpreter"])
    sys.meta_path.insert(0, tree)
    if tree.module_name:
        module = importlib.import_module(tree.module_name)
    else:
        sys.path.insert(0, folder)
        module = importlib.util.module_from_spec(spec)
        # A file called json.py, say, must not take the place of the real one.
        sys.modules.setdefault(name, module)
        spec.loader.exec_module(module)
    found = Found(module, module, tree.passed_over)
    found.tree = tree
    return found


def _near(name: str, names: list[str]) -> str:
    import difflib

    return "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name, names, 1))
