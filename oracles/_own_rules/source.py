"""The code that a rule reaches, compiled again with a site at each step worth steering by.

This only steers the search. Code that is not found here is exact all the same, since it was
rewritten when it was imported.
"""

import ast
import copy
import decimal
import gc
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from io import IOBase
from itertools import count, repeat
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

from .copies import SOURCE, PrivateModules, modules_of
from .hooks import Codes
from .rewrite import definition_of, enclosed, nodes_in, recompiled
from .sites import Site, SiteFinder, excused_lines
from .tables import Given, Tables

_MOST_ITEMS = 500
_MOST_OBJECTS = 50_000
_LONGEST_TEXT = 12


class Source:
    """The sites and the literals of an exact function or class, and of the code that it reaches."""

    def __init__(self, root: Any, edit: Callable[[Any], None] = lambda _: None) -> None:
        """`edit` changes the root function's tree before its sites are found."""
        self.root, self._edit = root, edit
        self.sites: list[Site] = []
        self.literals: list[int | str | Fraction] = []
        self.written: list[ast.FunctionDef] = []
        """Each function as the user wrote it, the root first."""
        self.caches: list[Any] = []
        self.uses_decimals = False
        self.used_up = ""
        """The type of an iterator that was made outside the rule, and that its code reads."""
        self.codes = cache(self._compiled)
        self._trees: list[tuple[FunctionType, CodeType, ast.FunctionDef]] = []
        self._passed: dict[FunctionType, Given] = {}
        self._seen: dict[int, object] = {}
        self._names: set[str] = set()
        self._in_methods: list[tuple[str, Site]] = []
        self._members = [inspect.unwrap(root)]
        if isinstance(root, type):
            self._members = [member for base in root.__mro__ for member in vars(base).values()]
        self.first = next(member for member in self._members if _is_rewritten(member))
        """The root function, or the first method of a root class."""
        self.modules = cast(PrivateModules, modules_of(self.first.__globals__))
        self.home, self.files = self.first.__code__.co_filename, self.modules.files
        with self.modules.loading():
            self._reach(root, frozenset())
        # A method that is never named may serve only another rule, so its branches need no case.
        for name, site in self._in_methods:
            is_looked_up = "getattr" in self._names and not name.startswith("__")
            site.no_cover |= not (name in self._names or is_looked_up)

    def _compiled(self, every_operator: bool) -> Codes:
        """Return the code with sites. It is slower if all arithmetic must call `calculate`."""
        return [
            (function, code, recompiled(code, tree, function.__globals__[SOURCE], every_operator))
            for function, code, tree in self._trees
        ]

    def _reach(self, value: Any, names: frozenset[str]) -> None:
        """`names` are those that the calling code uses, and so may look up in a module."""
        self.uses_decimals |= value is decimal or value is Decimal or type(value) is Decimal
        if isinstance(value, Fraction) or type(value) is Decimal and value.is_finite():
            self.literals.append(Fraction(value))
        elif type(value) is int or (type(value) is str and len(value) <= _LONGEST_TEXT):
            self.literals.append(value)
        elif type(value) is date:
            self.literals.append(value.isoformat())
        elif isinstance(value, Iterator):
            is_endless = isinstance(value, IOBase | count | repeat)
            self.used_up = self.used_up if is_endless else type(value).__name__
        elif isinstance(value, ModuleType):
            is_new = self._seen.setdefault(hash((id(value), names)), names) is names
            for name in sorted(names) if is_new and modules_of(vars(value)) else ():
                self._reach(vars(value).get(name), names)
        elif id(value) not in self._seen and len(self._seen) < _MOST_OBJECTS:
            self._seen[id(value)] = value
            if _is_rewritten(value):
                self._read(value)
            else:
                for part in self._parts(value):
                    self._reach(part, names)

    def _parts(self, value: Any) -> list[Any]:
        if isinstance(value, Mapping):
            return [*value, *value.values()][: 2 * _MOST_ITEMS]
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)[:_MOST_ITEMS]
        if isinstance(value, list | tuple):
            return [*value[:_MOST_ITEMS], type(value)]
        if isinstance(value, type):
            members = (v for key, v in vars(value).items() if callable(v) or key[:2] != "__")
            return [*value.__bases__, *members] if _is_private(value) else []
        if type(value) is FunctionType:
            # A decorator's wrapper. Of singledispatch, the registry holds the other functions.
            return [vars(value).get(name) for name in ("__wrapped__", "registry")]
        if hasattr(type(value), "cache_clear"):
            self.caches.append(value)
            return [value.__wrapped__]
        if isinstance(value, cached_property):
            # It runs once, and must not do so for a faulty variant.
            return []
        if _is_private(type(value)) or type(value).__module__ in ("builtins", "functools", "types"):
            # Whatever it holds: in attributes, in slots, or as a partial, a method or a property.
            inside = gc.get_referents(value)
            attributes = getattr(value, "__dict__", {})
            return [*attributes.values(), *(part for part in inside if part is not attributes)]
        return []

    def _read(self, function: FunctionType) -> None:
        """Find a function's sites, and go on to all that it names."""
        code, space, first = function.__code__, function.__globals__, len(self.sites)
        if not (definition := definition_of(code, space[SOURCE])):
            return
        self.written.append(copy.deepcopy(definition))
        if function is inspect.unwrap(self.root):
            self._edit(definition)
        nodes = nodes_in(definition.body, ast.AST)
        # A local name hides whatever has that name outside.
        known = space | enclosed(function) | dict.fromkeys((*code.co_varnames, *code.co_cellvars))
        known |= _imports(definition, space)
        names = frozenset(node.attr for node in nodes if isinstance(node, ast.Attribute))
        used = [known.get(node.id) for node in nodes if isinstance(node, ast.Name)]
        constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
        used += [Fraction(repr(c)) if type(c) is float and c < 1e300 else c for c in constants]
        if "globals" in code.co_names:
            used += [space.get(constant) for constant in constants if type(constant) is str]
        tables = Tables(definition, known, self._passed.get(function, {}))
        excused = excused_lines(space[SOURCE])
        SiteFinder(self.sites, tables, code.co_filename, excused).add_to(definition)
        self._trees.append((function, code, definition))
        self._names |= {*names, *code.co_names}
        self._passed = tables.passed | self._passed
        *outer, name = function.__qualname__.split(".")
        if outer and outer[-1] != "<locals>" and function not in self._members:
            self._in_methods += ((name, site) for site in self.sites[first:])
        # A table may be split out of one long text, or have its dates built in place.
        keys = [key for site in self.sites[first:] for key in site.keys if type(key) in (str, date)]
        for value in (*used, function.__defaults__, function.__kwdefaults__, *keys):
            self._reach(value, names)


def _is_rewritten(value: Any) -> bool:
    if type(value) is not FunctionType or SOURCE not in value.__globals__:
        return False
    return bool(value.__code__.co_filename == value.__globals__.get("__file__"))


def _is_private(kind: type) -> bool:
    is_copied = any(map(_is_rewritten, vars(kind).values()))
    return is_copied or modules_of({"__name__": kind.__module__}) is not None


def _imports(definition: ast.FunctionDef, space: dict[str, Any]) -> dict[str, Any]:
    """Return what the import statements inside a function bind."""
    bound: dict[str, Any] = {}
    for node in nodes_in(definition, ast.Import | ast.ImportFrom):
        # If it fails, it fails again when the rule runs, and is reported with its input.
        with suppress(Exception):
            exec(compile(ast.Module([node], []), space["__file__"], "exec"), space, bound)
    return bound
