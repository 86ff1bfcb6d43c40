"""What an expression may stand for, as far as the tables in a rule's source tell.

`since`, in `for since, rate in TIERS`, stands for one column.
"""

import ast
import builtins
import operator
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from datetime import date
from decimal import Decimal
from enum import EnumType
from fractions import Fraction
from functools import partial
from itertools import islice, pairwise, product
from types import FunctionType
from typing import Any

from .._exact import Exact, Inexact, Operation
from .arithmetic import calculate
from .rewrite import HOOKS, nodes_in

MOST_ENTRIES = 40
"""In a table whose every entry needs a case. Right code must still pass on a small budget."""

Given = dict[str, list[Any]]
"""What each of some names may stand for."""

_MOST_VALUES = 1000
_PURE = (reversed, sorted, enumerate, zip, pairwise, list, tuple, set, frozenset, dict, len, range)
_MAKERS = (date, date.fromisoformat, Decimal, Fraction, int)
_METHODS = ("items", "keys", "values", "split")
_SEARCHABLE: Any = Mapping | Set | list | tuple


class Tables:
    """Reads a function once, from top to bottom, before that is rewritten."""

    def __init__(self, definition: ast.FunctionDef, known: Mapping[str, Any], given: Given) -> None:
        """`known` has the value of each name from outside, and `given` what callers hand it."""
        self._known = {**vars(builtins), **known}
        self._bound = dict(given)
        self._at: dict[tuple[int, int], list[Any]] = {}
        self.passed: dict[FunctionType, Given] = {}
        """What this function hands to its helpers."""
        names = nodes_in(definition, ast.Name)
        self._stores = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
        for part in definition.body:
            self._read(part)
        for call in nodes_in(definition.body, ast.Call):
            self._note_passed(call)

    def named(self, node: ast.expr) -> object:
        """Return what a name from outside the function holds. It may be dotted."""
        if isinstance(node, ast.Attribute):
            return getattr(self.named(node.value), node.attr, None)
        return self._known.get(node.id) if isinstance(node, ast.Name) else None

    def values(self, node: ast.expr | None) -> list[Any]:
        """Return what an expression may be. None is known if the input decides, but by a key."""
        with suppress(Exception, Inexact):
            return list(islice(self._values(node), _MOST_VALUES))
        return []

    def keys(self, table: ast.expr, use: str) -> list[Any]:
        """Return what `table[key]`, `table.get(key)`, `key in table` or `Table(key)` can find."""
        tables = self.values(table)
        if use == "()":
            tables = [[member.value for member in enum] for enum in tables]
        elif use != "in":
            tables = list(map(_entries, tables))
        with suppress(TypeError):
            return [*{key for held in tables if isinstance(held, _SEARCHABLE) for key in held}]
        return []

    def paths(self, table: ast.expr) -> tuple[list[ast.expr], list[Any]]:
        """Return the outer keys' code and the keys to each entry, for a short nested table."""
        outer: list[ast.expr] = []
        while isinstance(table, ast.Subscript) and _is_free_to_repeat(table.slice):
            outer, table = [table.slice, *outer], table.value
        roots = self.values(table)
        found: dict[tuple[Any, ...], Any] = {(): roots[0]} if len(roots) == 1 else {}
        for key in (*outer, None):
            only = self.values(key)
            found = {
                (*path, name): entry
                for path, inner in found.items()
                for name, entry in _entries(inner).items()
                if not only or name in only
            }
        return (outer, list(found)) if outer and 0 < len(found) <= MOST_ENTRIES else ([], [])

    def rows(self, node: ast.expr) -> list[Any]:
        # A count, such as `range(12)`, is no table.
        tables = [held for held in self.values(node) if isinstance(held, _SEARCHABLE | EnumType)]
        return [row for table in tables for row in islice(table, _MOST_VALUES)]

    def _values(self, node: ast.expr | None) -> Iterator[Any]:
        match node:
            case ast.Constant(value):
                yield Exact(repr(value)) if type(value) is float else value
            case ast.Name():
                yield from self._at.get((node.lineno, node.col_offset), ())
            case ast.Attribute(owner, name):
                yield from (getattr(value, name) for value in self.values(owner))
            case ast.Subscript(owner, ast.Slice(low, high, step)):
                bounds = (part or ast.Constant(None) for part in (low, high, step))
                yield from self._each(lambda rows, *ends: rows[slice(*ends)], owner, *bounds)
            case ast.Subscript(owner, key) | ast.Call(ast.Attribute(owner, "get"), [key, *_]):
                keys = self.values(key)
                for table in self.values(owner):
                    entries = _entries(table)
                    wanted = [k % len(table) if isinstance(table, Sequence) else k for k in keys]
                    yield from (entries[k] for k in wanted or entries if k in entries)
            case ast.Call(ast.Attribute(owner, name), arguments) if name in _METHODS:
                owners = [held for held in self.values(owner) if isinstance(held, Mapping | str)]
                given = [self.values(argument)[0] for argument in arguments]
                yield from (list(getattr(held, name)(*given)) for held in owners)
            case ast.Call(callee, arguments, keywords):
                (function,) = self.values(callee)
                if function in (*_PURE, *_MAKERS) and (function in (sorted, zip) or not keywords):
                    yield from self._each(function, *arguments)
            case ast.BinOp(left, op, right):
                if all(map(_is_number, (*self.values(left), *self.values(right)))):
                    yield from self._each(partial(calculate, type(op).__name__), left, right)
            case ast.UnaryOp(ast.USub(), operand):
                yield from self._each(operator.neg, operand)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                kind = set if isinstance(node, ast.Set) else tuple
                yield from self._each(lambda *parts: kind(parts), *items)
            case ast.Dict(names, entries):
                keyed = zip(map(self.values, names), map(self.values, entries), strict=True)
                yield {key: next(iter(values), None) for (key,), values in keyed}

    def _each(self, function: Operation, *nodes: ast.expr) -> Iterator[Any]:
        """Apply a function to what its arguments may be, if at most one of them varies."""
        parts = list(map(self.values, nodes))
        if function is zip and any(parts):
            # A row may be held against a list of inputs, which are unknown.
            parts = [part or [[None] * MOST_ENTRIES] for part in parts]
        for arguments in product(*parts) if sum(len(part) > 1 for part in parts) < 2 else ():
            if not any(isinstance(argument, Iterator) for argument in arguments):
                result = function(*arguments)
                is_lazy = isinstance(result, Iterator)
                yield list(islice(result, _MOST_VALUES)) if is_lazy else result

    def _read(self, node: ast.AST, values: Sequence[Any] = ()) -> None:
        """Note what each name stands for, in the order of a run. `values` are given to a target."""
        match node:
            case ast.Name(name, ast.Load()) if name != HOOKS:
                outer = [] if (value := self._known.get(name)) is None else [value]
                self._at[node.lineno, node.col_offset] = self._bound.get(name, outer)
            case ast.Name(name) | ast.arg(name):
                self._bound[name] = [value for value in values if value is not None]
            case ast.Tuple(parts) | ast.List(parts):
                rows = [row for row in values if isinstance(row, list | tuple)]
                for place, part in enumerate(parts):
                    self._read(part, [row[place] for row in rows if len(row) == len(parts)])
            case ast.Assign(targets, source):
                self._read(source)
                found = self.values(source)
                for target in targets:
                    # A counter or a running total does not stay at its first value.
                    changes = any(self._stores[name.id] > 1 for name in nodes_in(target, ast.Name))
                    self._read(target, [] if changes and len(found) == 1 else found)
            case ast.For(target, items) | ast.comprehension(target, items):
                self._read(items)
                self._read(target, self.rows(items))
                for inner in islice(ast.iter_child_nodes(node), 2, None):
                    self._read(inner)
            case _:
                inside = ast.iter_child_nodes(node)
                for inner in sorted(inside, key=lambda part: type(part) is not ast.comprehension):
                    self._read(inner)

    def _note_passed(self, call: ast.Call) -> None:
        for helper in self.values(call.func):
            if type(helper) is FunctionType:
                names = helper.__code__.co_varnames[: helper.__code__.co_argcount]
                given = dict(zip(names, call.args, strict=False))
                given |= {keyword.arg or "": keyword.value for keyword in call.keywords}
                for name, argument in given.items():
                    tables = [held for held in self.values(argument) if _entries(held)]
                    self.passed.setdefault(helper, {}).setdefault(name, []).extend(tables)


def _entries(table: Any) -> Mapping[Any, Any]:
    if isinstance(table, EnumType):
        return table.__members__
    if isinstance(table, list | tuple):
        return dict(enumerate(table))
    return table if isinstance(table, Mapping) else {}


def column(values: list[Any]) -> list[Any]:
    """Return these values as the column of a short table, or nothing if they are not one."""
    exact = (Fraction(value) if _is_number(value) else value for value in values)
    plain = {value for value in exact if type(value) in (Fraction, date, str)}
    keys = [int(key) if type(key) is Fraction and key.denominator == 1 else key for key in plain]
    return keys if 2 <= len(keys) <= MOST_ENTRIES else []


def _is_number(value: Any) -> bool:
    if type(value) is Decimal:
        return value.is_finite()
    return type(value) is int or isinstance(value, Fraction)


def _is_free_to_repeat(node: ast.expr) -> bool:
    plain = ast.Name | ast.Attribute | ast.Subscript | ast.Constant | ast.Load
    return all(isinstance(inner, plain) for inner in ast.walk(node))
