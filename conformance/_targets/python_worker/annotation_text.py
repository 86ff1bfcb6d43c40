"""Evaluates annotations that were written as text, as a type checker would read them."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from typing import Any, Union


def evaluated(text: str, modules: list[dict[str, Any]]) -> Any:
    """Return the type that the text names in the first of these namespaces to know each name."""
    tree = _Unions().visit(ast.parse(text.strip(), mode="eval"))
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - {"__union__"}
    known = {name: _looked_up(name, modules) for name in names}
    code = compile(ast.fix_missing_locations(tree), "<annotation>", "eval")
    return eval(code, {**known, "__union__": Union})


class _Unions(ast.NodeTransformer):
    """Rewrites `A | B`, which Python 3.9 cannot evaluate, as `Union[A, B]`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.BitOr):
            return node
        both = ast.Tuple([node.left, node.right], ast.Load())
        return ast.Subscript(ast.Name("__union__", ast.Load()), both, ast.Load())


def _looked_up(name: str, modules: list[dict[str, Any]]) -> Any:
    for namespace in (*modules, vars(builtins)):
        if name in namespace:
            return namespace[name]
    for namespace in modules:
        for statement in _checkers_imports(namespace.get("__file__")):
            for alias in statement.names:
                if (alias.asname or alias.name.partition(".")[0]) == name:
                    statement.names = [alias]
                    scratch = {key: namespace.get(key) for key in ("__name__", "__package__")}
                    exec(compile(ast.Module([statement], []), "<annotation>", "exec"), scratch)
                    return scratch[name]
    raise NameError(name)


def _checkers_imports(file: str | None) -> Iterator[ast.Import | ast.ImportFrom]:
    """Yield the imports that a file makes under `if TYPE_CHECKING:`."""
    if not file or not file.endswith(".py"):
        return
    with open(file, "rb") as source:
        body = ast.parse(source.read()).body
    for node in body:
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            yield from (
                line for line in node.body if isinstance(line, (ast.Import, ast.ImportFrom))
            )
