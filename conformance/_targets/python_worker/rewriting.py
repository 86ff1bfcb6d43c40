"""Adds probes to the functions of one source file.

A probe notes a value and returns it. Every operation is still done by the user's own line, so the
order of evaluation, tracebacks and line numbers stay as they were.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Container
from typing import Any

from .probes import PROBES, RAN, Probes

_EXCUSED = re.compile(rb"#\s*pragma:?\s*no\s*cover", re.IGNORECASE)
_NEVER_REWRITTEN = ("annotation", "returns", "type_params", "pattern")
_CALLS = {
    "min": "compared",
    "max": "compared",
    "round": "rounded",
    "divmod": "divided",
    "bisect": "bisected",
    "bisect_left": "bisected",
    "bisect_right": "bisected",
}
_OF_ONE = {"round": "halved", "int": "cut", "floor": "cut", "ceil": "cut", "trunc": "cut"}
_METHODS = {
    "get": "indexed",
    "quantize": "rounded",
    "startswith": "compared",
    "endswith": "compared",
}


class Rewriter:
    """Counts statements. With `tracing`, it also probes branches, comparisons and tables."""

    def __init__(self, path: str, probes: Probes, tracing: bool, known: Container[int]) -> None:
        """A statement that is among `known` gets no probe, and so runs at its full speed."""
        self._path, self._probes, self._tracing, self._known = path, probes, tracing, known
        self._function = 0
        self._excused: set[int] = set()
        self._is_excused = False

    def rewritten(self, source: bytes) -> Any:
        lines = enumerate(source.splitlines(), 1)
        self._excused = {number for number, line in lines if _EXCUSED.search(line)}
        return ast.fix_missing_locations(self._visit(ast.parse(source, self._path)))

    def _visit(self, node: Any) -> Any:
        outer = self._function, self._is_excused
        self._is_excused |= getattr(node, "lineno", 0) in self._excused
        for name, value in ast.iter_fields(node):
            if name == "body" and isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                self._function = node.lineno
                node.body = self._statements(value)
                self._function = outer[0]
            elif name in _NEVER_REWRITTEN:
                continue
            elif isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, name, self._statements(value))
            elif isinstance(value, list):
                value[:] = [self._visit(it) if isinstance(it, ast.AST) else it for it in value]
            elif isinstance(value, ast.AST):
                setattr(node, name, self._visit(value))
        self._function, self._is_excused = outer
        probe = getattr(self, f"_probe_{type(node).__name__.lower()}", None)
        if probe and self._tracing:
            probe(node)
        return node

    def _statements(self, body: list[Any]) -> list[Any]:
        counted = []
        for statement in body:
            is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            is_idle = is_text or isinstance(statement, (ast.Global, ast.Nonlocal))
            if self._function and not is_idle:
                is_excused = self._is_excused or statement.lineno in self._excused
                point = self._point(statement, "excused" if is_excused else "statement")
                if point not in self._known:
                    key = ast.Subscript(ast.Name(RAN, ast.Load()), ast.Constant(point), ast.Store())
                    counted.append(_placed(ast.Assign([key], ast.Constant(1)), statement))
            counted.append(self._visit(statement))
        return counted

    def _point(self, node: Any, kind: str) -> int:
        place = f"{node.col_offset}-{node.end_lineno}:{node.end_col_offset}"
        return self._probes.point(self._path, node.lineno, kind, self._function, place)

    def _site(self, node: Any) -> int:
        """Return the point for two equal sides. Those before and after it are for the others."""
        return [self._point(node, kind) for kind in ("below", "equal", "above")][1]

    def _pair(self, probe: str, left: Any, right: Any) -> tuple[Any, Any]:
        site = self._site(right)
        return _call("held", site, left), _call(probe, site, right)

    def _branch(self, node: Any) -> Any:
        mark = _call("reached", self._point(node, "branch"), ast.Constant(None))
        return _placed(ast.BoolOp(ast.Or(), [_placed(mark, node), node]), node)

    def _probe_boolop(self, node: Any) -> None:
        node.values[1:] = map(self._branch, node.values[1:])

    def _probe_ifexp(self, node: Any) -> None:
        node.body, node.orelse = self._branch(node.body), self._branch(node.orelse)

    def _probe_compare(self, node: Any) -> None:
        sides = [node.left, *node.comparators]
        for index, operator in enumerate(node.ops):
            if not isinstance(operator, (ast.Is, ast.IsNot)):
                probe = "sought" if isinstance(operator, (ast.In, ast.NotIn)) else "compared"
                sides[index : index + 2] = self._pair(probe, *sides[index : index + 2])
        node.left, *node.comparators = sides

    def _probe_binop(self, node: Any) -> None:
        if isinstance(node.op, (ast.Mod, ast.FloorDiv)):
            node.left, node.right = self._pair("divided", node.left, node.right)

    def _probe_subscript(self, node: Any) -> None:
        key = node.slice
        parts = key.elts if isinstance(key, ast.Tuple) else [key]
        is_key = not any(isinstance(part, (ast.Slice, ast.Starred)) for part in parts)
        if isinstance(key, ast.Slice) and key.upper:
            node.value, key.upper = self._pair("sliced", node.value, key.upper)
        elif is_key and isinstance(node.ctx, ast.Load) and not isinstance(key, ast.Constant):
            node.value, node.slice = self._pair("indexed", node.value, key)

    def _probe_call(self, node: Any) -> None:
        called, arguments = node.func, node.args
        if not arguments or any(isinstance(argument, ast.Starred) for argument in arguments):
            return
        name = getattr(called, "id", None) or getattr(called, "attr", "")
        if name in _OF_ONE and not arguments[1:]:
            arguments[0] = _call(_OF_ONE[name], self._site(arguments[0]), arguments[0])
        elif name in _CALLS:
            for at in range(len(arguments) - 1 if name in ("min", "max") else len(arguments[1:2])):
                arguments[at : at + 2] = self._pair(_CALLS[name], *arguments[at : at + 2])
        elif name in _METHODS and isinstance(called, ast.Attribute):
            called.value, arguments[0] = self._pair(_METHODS[name], called.value, arguments[0])


def _call(probe: str, point: int, value: Any) -> Any:
    function = ast.Attribute(ast.Name(PROBES, ast.Load()), probe, ast.Load())
    return _placed(ast.Call(function, [ast.Constant(point), value], []), value)


def _placed(new: Any, old: Any) -> Any:
    return ast.copy_location(new, old)
