"""The exact copy of a rule that Python imported in the usual way, as a user's pytest does.

The rule's module is run again as a private module, without its tests. A rule that was made inside
a function is compiled again, and takes with it the values that it had.
"""

import ast
import importlib
import inspect
import re
import sys
import traceback
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

from .._exact import Exact, Inexact
from .definitions import definition_of, enclosed, recompiled
from .language import OracleMistake
from .ownership import is_users
from .private import SOURCE, PrivateModules, not_loaded
from .rewrite import names_bound, names_in

_COPY = "__lastcent_copy__"
_MOST_DIGITS = 12
_TEST = re.compile("[tT]est")
_OF_A_CLASS = ("__dict__", "__weakref__")


def exact_copy(thing: Any, holder: Any = None) -> Any:
    """Return the twin of a function or a class, in a private copy of its module.

    `holder` is what a decorator made of it. If the module names that, its twin is returned.
    """
    space = _globals_of(thing)
    if SOURCE in space:
        return thing
    try:
        return _Twins(_copy_of(space, thing)).twin(thing, holder)
    except OracleMistake:
        raise
    except (Exception, Inexact, SystemExit) as error:
        raise OracleMistake(not_loaded(space["__file__"], error)) from None


def _globals_of(thing: Any) -> dict[str, Any]:
    members = vars(thing).values() if isinstance(thing, type) else [thing]
    for member in map(inspect.unwrap, members):
        if type(member) is FunctionType and member.__module__ == thing.__module__:
            return member.__globals__
    return getattr(sys.modules.get(thing.__module__), "__dict__", {})


def _copy_of(space: dict[str, Any], thing: Any) -> "_ModuleCopy":
    if not Path(space.get("__file__") or "").is_file():
        raise OracleMistake(
            f"{thing.__name__} has no source file, so its arithmetic cannot be made exact. "
            "Save it in a .py file, and import it from there."
        )
    # A module that is reloaded keeps its globals, and gets a new spec.
    if _COPY not in space or space[_COPY].spec is not space.get("__spec__"):
        space[_COPY] = _ModuleCopy(space)
    copy: _ModuleCopy = space[_COPY]
    return copy


class _ModuleCopy:
    def __init__(self, space: dict[str, Any]) -> None:
        self._space, self.spec, file = space, space.get("__spec__"), str(space["__file__"])
        self.modules = PrivateModules(Path(file))
        source = decode_source(Path(file).read_bytes())
        name = self.spec.name if self.spec else "__main__"
        if package := space.get("__package__"):
            # A package often imports its own modules, which must then not be half made.
            with self.modules.loading(), suppress(ModuleNotFoundError):
                importlib.import_module(f"{self.modules.name}.{package}")
        loaded = sys.modules.get(f"{self.modules.name}.{name}")
        self.module = loaded or self.modules.new_module(name, file, source)
        self._waiting = [] if loaded else ast.parse(source, file).body
        self._future = [s for s in self._waiting if getattr(s, "module", "") == "__future__"]
        self._spared = _for_tests(self._waiting)

    def run(self, needed: set[str]) -> dict[str, Any]:
        """Run what the original has run so far, and return the copy's globals."""
        frames = traceback.walk_stack(sys._getframe())
        lines = [line for frame, line in frames if frame.f_locals is self._space]
        due = [
            statement
            for statement in self._waiting
            if (statement.end_lineno or 0) < min(lines, default=sys.maxsize)
            if statement not in self._spared or needed & names_bound(statement)
        ]
        self._waiting = [statement for statement in self._waiting if statement not in due]
        try:
            with self.modules.loading():
                self.modules.execute(self.module, [*self._future, *due])
        except BaseException:
            del self._space[_COPY]
            raise
        return vars(self.module)


def _for_tests(body: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements that pytest would collect, and the imports that only they use."""
    definitions = (s for s in body if isinstance(s, ast.FunctionDef | ast.ClassDef | ast.Assign))
    tests: list[ast.stmt] = [s for s in definitions if any(map(_TEST.match, names_bound(s)))]
    only_theirs = names_in(tests) - names_in([s for s in body if s not in tests])
    imports = (s for s in body if isinstance(s, ast.Import | ast.ImportFrom))
    return tests + [s for s in imports if names_bound(s) <= only_theirs]


class _Twins:
    """Finds or makes the private twin of a rule, and of each value that it takes with it."""

    def __init__(self, copy: _ModuleCopy) -> None:
        self._copy = copy
        self._made: dict[int, Any] = {}

    def twin(self, thing: Any, holder: Any = None) -> Any:
        space = _globals_of(thing)
        copy = _copy_of(space, thing)
        for wanted in (thing,) if holder is None else (holder, thing):
            names = {name for name, value in space.items() if value is wanted}
            private = copy.run(names)
            for name in sorted(names & private.keys()):
                return private[name]
        if isinstance(thing, type):
            members = {k: self._carried(v) for k, v in vars(thing).items() if k not in _OF_A_CLASS}
            return type(thing)(thing.__name__, tuple(map(self._carried, thing.__bases__)), members)
        return self._function(thing)

    def _function(self, function: FunctionType) -> FunctionType:
        code, copy = function.__code__, _copy_of(function.__globals__, function)
        source = vars(copy.module)[SOURCE]
        if code.co_filename != copy.module.__file__ or not (node := definition_of(code, source)):
            raise OracleMistake(
                f"The source of {function.__name__} is not in {copy.module.__file__}, so its "
                "arithmetic cannot be made exact. Write it there with `def`."
            )
        new = recompiled(code, node, source)
        cells = {name: CellType() for name in new.co_freevars}
        space = copy.run(names_in(node))
        twin = self._made[id(function)] = FunctionType(new, space, closure=(*cells.values(),))
        for name, value in enclosed(function).items():
            cells.get(name, CellType()).cell_contents = self._carried(value)
        twin.__defaults__ = tuple(map(self._carried, function.__defaults__ or ()))
        rules = function.__kwdefaults__ or {}
        twin.__kwdefaults__ = {name: self._carried(rules[name]) for name in rules}
        twin.__annotations__, twin.__doc__ = function.__annotations__, function.__doc__
        twin.__name__, twin.__dict__ = function.__name__, {**vars(function)}
        return twin

    def _carried(self, value: Any) -> Any:
        """Return a value as the twin should see it. What has no twin is treated as a library's."""
        if id(value) in self._made:
            return self._made[id(value)]
        if type(value) is float and len(repr(value).strip("-0.")) <= _MOST_DIGITS:
            # So short a float is a literal: arithmetic leaves 15 digits or more.
            with suppress(ValueError):
                return Exact(repr(value))
        if isinstance(value, staticmethod | classmethod):
            return type(value)(self._carried(value.__func__))
        if isinstance(value, property):
            return property(*map(self._carried, (value.fget, value.fset, value.fdel)))
        if isinstance(value, ModuleType):
            names = [name for name in sys.modules if f"{name}.".startswith(f"{value.__name__}.")]
            with self._copy.modules.loading():
                copies = map(self._copy.modules.private_name, sorted(names))
                return [*map(importlib.import_module, copies), value][0]
        is_top_class = isinstance(value, type) and "<locals>" not in value.__qualname__
        if type(value) is FunctionType or is_top_class:
            space = _globals_of(value)
            file = Path(space.get("__file__") or "")
            root = file.parents[space["__name__"].count(".")] if file.is_file() else None
            if root and SOURCE not in space and is_users(file, root, self._copy.modules.home):
                return self.twin(value)
        return value
