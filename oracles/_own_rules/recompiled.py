"""A vendor's function, and all code of theirs that it reaches, recompiled to call an oracle.

No number type can make `/` exact by itself: `min(amount, 500) / 3` divides two plain integers
whenever the cap applies. The new code is in place only while the oracle runs, so a target that
shares a helper with it is left as it was.
"""

import ast
import linecache
import sys
import sysconfig
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from fractions import Fraction
from functools import cached_property, partial
from io import IOBase
from itertools import count, repeat
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from .floats import WRAPPERS, rounded_quotient, wrapped_float
from .rewrite import HOOKS, Site, rewrite
from .tables import Given, Tables

_LIBRARIES = tuple(sysconfig.get_paths()[name] for name in ("stdlib", "purelib", "platlib"))
_MOST_ITEMS = 500
_LONGEST_TEXT = 12
_ONE_AT_A_TIME = threading.RLock()
_Definition = ast.FunctionDef | ast.Lambda


class Recompiled:
    def __init__(self, function: FunctionType, marks: Mapping[object, str]) -> None:
        """`marks` names the functions, `rounded` and `require`, whose calls are rewritten too."""
        self.function, self._marks = function, marks
        self.sites: list[Site] = []
        self.literals: list[int | str | Fraction] = []
        self.bad_constant: str | None = None
        """What is wrong with a value that was made before the oracle ran, and that it reads."""
        self.files = {function.__code__.co_filename}
        self._code: dict[FunctionType, CodeType] = {}
        self._caches: list[Any] = []
        self._passed: dict[FunctionType, Given] = {}
        self._seen: dict[int, object] = {}
        self._reach(function, frozenset())
        self.has_source = function in self._code

    def call(self, hooks: object, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        with _ONE_AT_A_TIME:
            before = [(one, one.__code__, one.__globals__.get(HOOKS)) for one in self._code]
            try:
                for function, code in self._code.items():
                    function.__code__, function.__globals__[HOOKS] = code, hooks
                # A cache would hand one variant's answers to another.
                for cached in self._caches:
                    cached.cache_clear()
                return self.function(*arguments, **keywords)
            finally:
                for function, code, outer_hooks in before:
                    function.__code__, function.__globals__[HOOKS] = code, outer_hooks
                for cached in self._caches:
                    cached.cache_clear()

    def _reach(self, value: Any, names: frozenset[str]) -> None:
        """`names` are those that the calling code uses, and so may look up in a module."""
        if type(value) in WRAPPERS and (problem := wrapped_float(value) or rounded_quotient(value)):
            self.bad_constant = self.bad_constant or problem
        elif _runs_out(value):
            self.bad_constant = (
                f"It reads a {type(value).__name__} that was made outside it, and that is empty "
                "after one use. Put list(...) around it"
            )
        elif type(value) in (int, Fraction) or (type(value) is str and len(value) <= _LONGEST_TEXT):
            self.literals.append(value)
        elif type(value) is date:
            self.literals.append(value.isoformat())
        elif isinstance(value, ModuleType):
            is_new = self._seen.setdefault(hash((id(value), names)), names) is names
            for name in sorted(names) if is_new and self._is_vendors(value) else ():
                self._reach(vars(value).get(name), names)
        elif id(value) not in self._seen:
            self._seen[id(value)] = value
            if type(value) is not FunctionType:
                for part in self._parts(value):
                    self._reach(part, names)
            elif value is self.function or self._is_vendors(value):
                self._recompile(value)

    def _parts(self, value: Any) -> list[Any]:
        if isinstance(value, Mapping):
            return [*value, *value.values()][: 2 * _MOST_ITEMS]
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)[:_MOST_ITEMS]
        if isinstance(value, list | tuple):
            return [*value[:_MOST_ITEMS], type(value)]
        if isinstance(value, property | cached_property | partial | MethodType):
            return [getattr(value, name, None) for name in ("fget", "func", "__func__", "__self__")]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if hasattr(type(value), "cache_clear"):
            self._caches.append(value)
            return [value.__wrapped__]
        if isinstance(value, type):
            members = [
                one for name, one in vars(value).items() if callable(one) or name[:2] != "__"
            ]
            return [*value.__bases__, *members] if self._is_vendors(value) else []
        is_vendors = self._is_vendors(type(value))
        return [type(value), *getattr(value, "__dict__", {}).values()] if is_vendors else []

    def _is_vendors(self, thing: Any) -> bool:
        module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
        if type(thing) is FunctionType:
            home = thing.__code__.co_filename
        elif thing is not module and thing.__module__ == self.function.__module__:
            return True
        else:
            # A package with no __init__.py has a folder and no file.
            folder = next(iter(vars(module).get("__path__", ())), None) if module else None
            home = getattr(module, "__file__", None) or folder or _LIBRARIES[0]
        is_ours = getattr(module, "__name__", "").startswith("lastcent.")
        return home in self.files or not (is_ours or home.startswith(_LIBRARIES))

    def _recompile(self, function: FunctionType) -> None:
        code, space = function.__code__, function.__globals__
        linecache.checkcache(code.co_filename)
        tree = ast.parse("".join(linecache.getlines(code.co_filename, space)))
        definition = next((node for node in _definitions(tree) if _defines(node, code)), None)
        if definition is None:
            return
        self.files.add(code.co_filename)
        known = {**space, **dict(_enclosed(function))}
        nodes = list(ast.walk(definition))
        names = frozenset(node.attr for node in nodes if isinstance(node, ast.Attribute))
        read = {*code.co_freevars, *(name for inner in _inside(code) for name in inner.co_names)}
        named = [node.id for node in nodes if isinstance(node, ast.Name)]
        # What only a decorator names, or a local name hides, is not used up by a call.
        used = [known.get(name) for name in named if name in read or not _runs_out(known.get(name))]
        used += [node.value for node in nodes if isinstance(node, ast.Constant)]
        # A local name hides whatever has that name outside.
        known |= dict.fromkeys((*code.co_varnames, *code.co_cellvars))
        tables = Tables(definition, known, self._passed.get(function, {}))
        rewrite(definition, self.sites, known, tables, self._marks, function is self.function)
        self._passed = tables.passed | self._passed
        module = compile(ast.fix_missing_locations(tree), code.co_filename, "exec", 0, True)
        for new in _inside(module):
            calls_hooks = any(HOOKS in inner.co_names for inner in _inside(new))
            if calls_hooks and _place(new) == _place(code):
                self._code.setdefault(function, new)
        for value in (*used, function.__defaults__, function.__kwdefaults__):
            self._reach(value, names)
        # A table may be split out of one long text, or have its dates built in place.
        for key in (key for site in self.sites for key in site.keys if type(key) in (str, date)):
            if key not in self.literals:
                self._reach(key, names)


def _runs_out(value: Any) -> bool:
    return isinstance(value, Iterator) and not isinstance(value, IOBase | count | repeat)


def _enclosed(function: FunctionType) -> Iterator[tuple[str, Any]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            yield name, cell.cell_contents


def _definitions(tree: ast.AST) -> Iterator[_Definition]:
    return (node for node in ast.walk(tree) if isinstance(node, _Definition))


def _defines(node: _Definition, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
        return (node.name, first_line) == (code.co_name, code.co_firstlineno)
    # Several lambdas may share a line, so the columns of the code tell them apart.
    starts = {(line, column) for line, _, column, _ in code.co_positions()}
    is_here = ("<lambda>", node.lineno) == (code.co_name, code.co_firstlineno)
    return is_here and (node.body.lineno, node.body.col_offset) in starts


def _place(code: CodeType) -> tuple[str, int, tuple[str, ...]]:
    return code.co_name, code.co_firstlineno, code.co_freevars


def _inside(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _inside(constant)
