"""A law's function less all that depends on the answer, so that it can run before there is one."""

import ast
from collections.abc import Iterator

from .rewrite import hook_call, names_bound, names_in, nodes_in

_WORTH_RUNNING = ast.BinOp | ast.Call | ast.Compare | ast.Subscript | ast.IfExp


def without_answer(definition: ast.FunctionDef) -> None:
    """Change the function in place. Of an assertion, it keeps each part that needs no answer."""
    unknown = {argument.arg for argument in definition.args.args} & {"answer"}
    definition.body = _sliced(definition.body, unknown)


def _sliced(block: list[ast.stmt], unknown: set[str]) -> list[ast.stmt]:
    """Return the statements that can run. `unknown` gains each name that the answer decides."""
    kept: list[ast.stmt] = []
    for node in block:
        header = node.iter if isinstance(node, ast.For) else getattr(node, "test", node)
        if isinstance(node, ast.If | ast.For | ast.While) and not _reads(header) & unknown:
            node.body, node.orelse = _sliced(node.body, unknown), _sliced(node.orelse, unknown)
            # A step that was left out may be the one that ends the loop.
            is_endless = isinstance(node, ast.While) and _reads(header) & unknown
            kept += [] if is_endless or isinstance(header, ast.Constant) else [node]
        elif isinstance(node, ast.Assert) or _reads(node) & unknown:
            unknown |= _written(node)
            for part in _known_parts(node.test if isinstance(node, ast.Assert) else node, unknown):
                guard = ast.withitem(hook_call(part, "attempt"))
                kept.append(ast.copy_location(ast.With([guard], [ast.Expr(part)]), part))
        else:
            kept.append(node)
    return kept or [ast.copy_location(ast.Pass(), node) for node in block[:1]]


def _known_parts(node: ast.AST, unknown: set[str]) -> Iterator[ast.expr]:
    # A `require` must not run without the test of the answer that guards it.
    has_require = isinstance(node, ast.stmt) and "require" in names_in(node)
    if isinstance(node, _WORTH_RUNNING) and not _reads(node) & unknown:
        if not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            yield node
    elif not isinstance(node, ast.FunctionDef | ast.Lambda) and not has_require:
        inner = unknown | _loop_names(node) if hasattr(node, "generators") else unknown
        for child in ast.iter_child_nodes(node):
            yield from _known_parts(child, inner)


def _reads(node: ast.AST) -> set[str]:
    updated = names_bound(node) if isinstance(node, ast.AugAssign) else set()
    return (names_in(node) | updated) - _loop_names(node)


def _written(node: ast.AST) -> set[str]:
    """Return the names that a statement binds, and those whose objects it changes in place."""
    places = nodes_in(node, ast.Subscript | ast.Attribute)
    changed = [place.value for place in places if isinstance(place.ctx, ast.Store)]
    calls = (getattr(step.value, "func", None) for step in nodes_in(node, ast.Expr))
    changed += (call.value for call in calls if isinstance(call, ast.Attribute))
    return (names_bound(node) | names_in(changed)) - _loop_names(node)


def _loop_names(node: ast.AST) -> set[str]:
    """Return the names that the comprehensions in this node bind for themselves."""
    return names_in([loop.target for loop in nodes_in(node, ast.comprehension)], ast.Store)
