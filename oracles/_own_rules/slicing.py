"""A law's function less all that depends on the answer, so that it can run before there is one."""

import ast
from collections.abc import Iterator

from .definitions import Definition
from .rewrite import hook_call

_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_WORTH_RUNNING = ast.BinOp | ast.Call | ast.Compare | ast.Subscript | ast.IfExp


def without_answer(definition: Definition) -> None:
    """Change the function in place. Of an assertion, it keeps each part that needs no answer."""
    if isinstance(definition, ast.FunctionDef):
        has_answer = any(argument.arg == "answer" for argument in definition.args.args)
        definition.body = _sliced(definition.body, {"answer"} if has_answer else set())


def _sliced(block: list[ast.stmt], unknown: set[str]) -> list[ast.stmt]:
    """Return the statements that can run. `unknown` gains each name that the answer decides."""
    kept: list[ast.stmt] = []
    for node in block:
        header = getattr(node, "test", None) or getattr(node, "iter", None)
        if (
            isinstance(node, ast.If | ast.For | ast.While)
            and header
            and not _reads(header) & unknown
        ):
            node.body, node.orelse = _sliced(node.body, unknown), _sliced(node.orelse, unknown)
            # A step that was left out may be the one that ends the loop.
            is_endless = isinstance(node, ast.While) and _reads(header) & unknown
            kept += [] if is_endless or isinstance(header, ast.Constant) else [node]
        elif isinstance(node, ast.Assert) or _reads(node) & unknown:
            unknown |= _written(node)
            for part in _known_parts(node.test if isinstance(node, ast.Assert) else node, unknown):
                guard = ast.withitem(hook_call(part, "attempt"))
                step = ast.copy_location(ast.Expr(part), part)
                kept.append(ast.copy_location(ast.With([guard], [step]), part))
        else:
            kept.append(node)
    return kept or [ast.copy_location(ast.Pass(), node) for node in block[:1]]


def _known_parts(node: ast.AST, unknown: set[str]) -> Iterator[ast.expr]:
    if isinstance(node, _WORTH_RUNNING) and not _reads(node) & unknown:
        if not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            yield node
    elif not isinstance(node, ast.FunctionDef | ast.Lambda) and not _has_require(node):
        inner = unknown | _bound_inside(node) if isinstance(node, _COMPREHENSIONS) else unknown
        for child in ast.iter_child_nodes(node):
            yield from _known_parts(child, inner)


def _has_require(node: ast.AST) -> bool:
    """Return whether this statement has a `require`, which must not run unguarded."""
    return isinstance(node, ast.stmt) and any(
        getattr(inner, "id", "") == "require" for inner in ast.walk(node)
    )


def _reads(node: ast.AST) -> set[str]:
    names = (inner for inner in ast.walk(node) if isinstance(inner, ast.Name))
    is_update = isinstance(node, ast.AugAssign)
    read = {name.id for name in names if is_update or isinstance(name.ctx, ast.Load)}
    return read - _bound_inside(node)


def _written(node: ast.AST) -> set[str]:
    names = (inner for inner in ast.walk(node) if isinstance(inner, ast.Name))
    functions = {inner.name for inner in ast.walk(node) if isinstance(inner, ast.FunctionDef)}
    stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return stored - _bound_inside(node) | functions


def _bound_inside(node: ast.AST) -> set[str]:
    """Return the names that the comprehensions in this node bind for themselves."""
    loops = (inner for inner in ast.walk(node) if isinstance(inner, ast.comprehension))
    return {
        name.id for loop in loops for name in ast.walk(loop.target) if isinstance(name, ast.Name)
    }
