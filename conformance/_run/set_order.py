"""Python orders a set of text anew in each process, so one process tries one order."""

import ast
import os
from contextlib import suppress
from pathlib import Path

from .._io.files import shown
from .._search.search import Search
from .._targets.target import Caveat, Target

_PROCESSES = 7
_MOST_SECONDS = 5.0
_MOST_FILES = 50
_MOST_BYTES = 2**18
_KEEP_ORDER = ("list", "tuple", "iter", "enumerate", "zip", "map", "filter", "reduce")


def try_other_orders(search: Search, target: Target, seconds: float) -> None:
    """Whoever sets PYTHONHASHSEED has chosen the order."""
    if search.has_failed() or os.environ.get("PYTHONHASHSEED", "").isdigit():
        return
    files = (Path(file) for file in target.loaded.files[:_MOST_FILES] if file.endswith(".py"))
    if not (path := next(filter(_walks_a_set, files), None)):
        return
    deadline = search.clock.now() + min(seconds, _MOST_SECONDS)
    tried = 0
    while tried < _PROCESSES and search.try_afresh(deadline):
        tried += 1
    if tried < _PROCESSES and not search.has_failed():
        search.caveats.append(
            Caveat(
                "few orders of a set tried",
                f"{shown(path)} seems to go through a set, whose order changes with each process, "
                f"and only {tried + 1} of {_PROCESSES + 1} were tried. Sort the set, or set "
                "PYTHONHASHSEED.",
            )
        )


def _walks_a_set(path: Path) -> bool:
    nodes: list[ast.AST] = []
    with suppress(OSError, SyntaxError, ValueError, RecursionError):
        if path.stat().st_size <= _MOST_BYTES:
            nodes = list(ast.walk(ast.parse(path.read_bytes())))
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign) and _is_set(node.value, names):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names.update(filter(None, map(_name, targets)))
    return any(_is_set(part, names) for node in nodes for part in _walked(node))


def _walked(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.For(iter=walked) | ast.comprehension(iter=walked):
            return [walked]
        case ast.Call(ast.Attribute(owner, "pop"), []):
            return [owner]
        # With a key, items that tie stay in the order that they came in.
        case ast.Call(callee, arguments, keywords) if _name(callee) in _KEEP_ORDER or any(
            keyword.arg == "key" for keyword in keywords
        ):
            return arguments
    return []


def _is_set(node: ast.expr | None, names: set[str]) -> bool:
    match node:
        case ast.Set() | ast.SetComp() | ast.Call(ast.Name("set" | "frozenset")):
            return True
        case ast.BinOp(left, _, right):
            return any(_is_set(side, names) or _is_view(side) for side in (left, right))
    return _name(node) in names


def _is_view(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and _name(node.func) == "keys"


def _name(node: ast.expr | None) -> str:
    return getattr(node, "id", "") or getattr(node, "attr", "")
