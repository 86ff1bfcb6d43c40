"""Adds probes to the functions of one source file.

A probe notes a value and returns it. Every operation is still done by the user's own line, so the
order of evaluation, tracebacks and line numbers stay as they were.
"""

from __future__ import annotations

import ast
import tokenize
import warnings
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .probes import PROBES, RAN, Probes

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)

EDITED: dict[tuple[str, int], str] = {}
"""By its file and number, the text that stands in for a line while an edit is tried."""

_OF_ONE = {"round": 0.5, "int": 0.0, "floor": 0.0, "ceil": 0.0, "trunc": 0.0}
"""The functions that make a number whole, each with the fraction at which its result jumps."""
_OF_TWO = {"min": "compared", "max": "compared", "round": "rounded", "divmod": "divided"}
_OF_TWO |= dict.fromkeys(("bisect", "bisect_left", "bisect_right"), "bisected")
_METHODS = {"get": "indexed", "quantize": "rounded"}
_METHODS |= dict.fromkeys(("startswith", "endswith"), "compared")


def source_of(path: str) -> str:
    with tokenize.open(path) as file:
        return "".join(EDITED.get((path, number), line) for number, line in enumerate(file, 1))


def compiled(source: Any, path: str, flags: int = 0) -> Any:
    """Return the code of a text or a tree. Its warnings were given when the file first loaded."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(source, path, "exec", flags, dont_inherit=True)


def rewritten(path: str, probes: Probes, tracing: bool) -> dict[CodeType, CodeType]:
    """Return new code by old. Code that is not what the source compiles to finds no match."""
    tree = compiled(source_of(path), path, ast.PyCF_ONLY_AST)
    old = compiled(tree, path)
    _Rewriter(path, probes, tracing, tree).visit(tree)
    return dict(_paired(old, compiled(ast.fix_missing_locations(tree), path)))


def _paired(old: CodeType, new: CodeType) -> Iterator[tuple[CodeType, CodeType]]:
    """Yield the code of each function inside these two, at any depth, with its counterpart."""
    found: dict[Any, tuple[list[CodeType], ...]] = defaultdict(lambda: ([], []))
    for side, outer in enumerate((old, new)):
        for code in outer.co_consts:
            if isinstance(code, CodeType):
                found[code.co_name, code.co_firstlineno, code.co_freevars][side].append(code)
    for olds, news in found.values():
        for pair in zip(olds, news) if len(olds) == len(news) else ():
            yield pair
            yield from _paired(*pair)


class _Rewriter(ast.NodeTransformer):
    """Counts statements. With `tracing`, it also probes branches, comparisons and tables."""

    def __init__(self, path: str, probes: Probes, tracing: bool, tree: ast.AST) -> None:
        self._path, self._probes, self._tracing, self._function = path, probes, tracing, 0
        self._annotations = {
            getattr(node, "annotation", getattr(node, "returns", None)) for node in ast.walk(tree)
        }

    def visit(self, node: Any) -> Any:
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or node in self._annotations or isinstance(node, (ast.Global, ast.Nonlocal)):
            return node
        outer = self._function
        point = self._point(node, "statement") if outer and isinstance(node, ast.stmt) else None
        self._function = node.lineno if isinstance(node, FUNCTIONS) else outer
        self.generic_visit(node)
        self._function = outer
        if self._tracing:
            self._probe(node)
        if point is None:
            return node
        mark = ast.Subscript(ast.Name(RAN, ast.Load()), ast.Constant(point), ast.Store())
        return [ast.copy_location(ast.Assign([mark], ast.Constant(1)), node), node]

    def _point(self, node: Any, kind: str) -> int:
        place = f"{node.col_offset}-{node.end_lineno}:{node.end_col_offset}"
        return self._probes.point(self._path, node.lineno, kind, self._function, place)

    def _site(self, node: Any) -> int:
        """Return the point for two equal sides. Those before and after it are for the others."""
        return [self._point(node, kind) for kind in ("below", "equal", "above")][1]

    def _pair(self, probe: str, left: Any, right: Any) -> tuple[Any, Any]:
        site = self._site(right)
        return _call("held", left, site), _call(probe, right, site)

    def _branch(self, node: Any) -> Any:
        mark = _call("reached", ast.Constant(None), self._point(node, "branch"))
        return ast.copy_location(ast.BoolOp(ast.Or(), [ast.copy_location(mark, node), node]), node)

    def _probe(self, node: Any) -> None:
        if isinstance(node, ast.BoolOp):
            node.values[1:] = map(self._branch, node.values[1:])
        elif isinstance(node, ast.IfExp):
            node.body, node.orelse = self._branch(node.body), self._branch(node.orelse)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Mod, ast.FloorDiv)):
            node.left, node.right = self._pair("divided", node.left, node.right)
        elif isinstance(node, ast.Compare):
            sides = [node.left, *node.comparators]
            for at, operator in enumerate(node.ops):
                if not isinstance(operator, (ast.Is, ast.IsNot)):
                    probe = "sought" if isinstance(operator, (ast.In, ast.NotIn)) else "compared"
                    sides[at : at + 2] = self._pair(probe, *sides[at : at + 2])
            node.left, *node.comparators = sides
        elif isinstance(node, ast.Subscript):
            key = node.slice
            is_look_up = isinstance(node.ctx, ast.Load) and not isinstance(key, ast.Constant)
            if isinstance(key, ast.Slice) and key.upper:
                node.value, key.upper = self._pair("sliced", node.value, key.upper)
            elif is_look_up and _are_plain(getattr(key, "elts", [key])):
                node.value, node.slice = self._pair("indexed", node.value, key)
        elif isinstance(node, ast.Call) and node.args and _are_plain(node.args):
            self._probe_call(node.func, node.args)

    def _probe_call(self, called: Any, arguments: list[Any]) -> None:
        name = getattr(called, "id", None) or getattr(called, "attr", "")
        if name in _OF_ONE and not arguments[1:]:
            arguments[0] = _call("cut", arguments[0], self._site(arguments[0]), _OF_ONE[name])
        elif name in _OF_TWO:
            for at in range(len(arguments) - 1 if name in ("min", "max") else len(arguments[1:2])):
                arguments[at : at + 2] = self._pair(_OF_TWO[name], *arguments[at : at + 2])
        elif name in _METHODS and isinstance(called, ast.Attribute):
            called.value, arguments[0] = self._pair(_METHODS[name], called.value, arguments[0])


def _are_plain(nodes: list[Any]) -> bool:
    """Return whether each of these could be an argument of a probe."""
    return not any(isinstance(node, (ast.Slice, ast.Starred)) for node in nodes)


def _call(probe: str, value: Any, *constants: float) -> Any:
    function = ast.Attribute(ast.Name(PROBES, ast.Load()), probe, ast.Load())
    return ast.copy_location(ast.Call(function, [*map(ast.Constant, constants), value], []), value)
