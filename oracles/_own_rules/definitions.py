"""From a function's code to its tree in the source, and from there to new code."""

import __future__

import ast
import copy
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any

from .rewrite import made_exact, nodes_in


def definition_of(code: CodeType, source: str) -> ast.FunctionDef | None:
    """Return a fresh tree of the function that has this code. A lambda is given as a `def`."""
    start = next(((line, column) for line, _, column, end in code.co_positions() if end), ())
    # The walk goes from the outside in, and of lambdas in lambdas the innermost is wanted.
    for node in reversed(nodes_in(ast.parse(source), ast.FunctionDef | ast.Lambda)):
        line = [*getattr(node, "decorator_list", ()), node][0].lineno
        if (getattr(node, "name", "<lambda>"), line) != (code.co_name, code.co_firstlineno):
            continue
        if isinstance(node, ast.FunctionDef):
            return node
        body = node.body
        if (body.lineno, body.col_offset) <= start < (body.end_lineno, body.end_col_offset):
            statement = ast.copy_location(ast.Return(body), body)
            return ast.copy_location(ast.FunctionDef("", node.args, [statement], []), node)
    return None


def enclosed(function: FunctionType) -> dict[str, Any]:
    """Return the value of each of a function's free variables that has one yet."""
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            values[name] = cell.cell_contents
    return values


def recompiled(
    code: CodeType, definition: ast.FunctionDef, source: str, every_operator: bool = False
) -> CodeType:
    """Return exact code for a definition, which fits any function that has `code`."""
    node = copy.deepcopy(definition)
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    # Under its own name, a function that calls itself would gain a free variable.
    node.name, node.decorator_list, node.returns = "<function>", [], None
    vars(node).update(lineno=code.co_firstlineno, type_params=[])
    # The wrapper supplies the free variables, and the class by which private names are mangled.
    *outer, _ = code.co_qualname.split(".")
    classes = [a for a, b in zip(outer, [*outer[1:], ""], strict=False) if "<" not in a + b]
    free = ", ".join(code.co_freevars)
    wrapper: Any = ast.parse(f"class {classes[-1] if classes else '_'}:\n def _({free}): 0")
    wrapper.body[0].body[0].body = [node]
    tree, flags = made_exact(wrapper, source, every_operator), __future__.annotations.compiler_flag
    new: CodeType = compile(tree, code.co_filename, "exec", flags, dont_inherit=True)
    for _ in ("class", "wrapper", "definition"):
        new = [inner for inner in new.co_consts if isinstance(inner, CodeType)][-1]
    return new.replace(co_name=code.co_name, co_qualname=code.co_qualname)
