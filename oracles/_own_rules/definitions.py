"""From a function's code to its place in the source, and from there to new code."""

import __future__

import ast
import copy
from types import CodeType

from .rewrite import made_exact

Definition = ast.FunctionDef | ast.Lambda


def definition_of(code: CodeType, source: str) -> Definition | None:
    """Return a fresh tree of the `def` or `lambda` that this code was compiled from."""
    spans = [span for span in code.co_positions() if span[3]]
    found = None
    # The walk goes from the outside in, so of lambdas in lambdas the innermost is kept.
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef):
            start = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            if (node.name, start) == (code.co_name, code.co_firstlineno):
                return node
        elif isinstance(node, ast.Lambda) and code.co_name == "<lambda>" and spans:
            body, first = node.body, (spans[0][0] or 0, spans[0][2] or 0)
            end = body.end_lineno or 0, body.end_col_offset or 0
            if node.lineno == code.co_firstlineno and (body.lineno, body.col_offset) <= first < end:
                found = node
    return found


def recompiled(
    code: CodeType, definition: Definition, source: str, every_operator: bool = False
) -> CodeType:
    """Return exact code for a definition, which fits any function that has `code`."""
    node = copy.deepcopy(definition)
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    if isinstance(node, ast.FunctionDef):
        # Under its own name, a function that calls itself would gain a free variable.
        node.name, node.decorator_list, node.returns = "<function>", [], None
        vars(node).update(lineno=code.co_firstlineno, type_params=[])
    # The wrapper supplies the free variables, and the class by which private names are mangled.
    *outer, _ = code.co_qualname.split(".")
    classes = [a for a, b in zip(outer, [*outer[1:], ""], strict=False) if "<" not in a + b]
    wrapper = ast.parse(f"class {[*classes][-1] if classes else '_'}:\n def _({_free(code)}): 0")
    statement = node if isinstance(node, ast.stmt) else ast.Expr(node)
    wrapper.body[0].body[0].body = [statement]  # type: ignore[attr-defined]
    tree = made_exact(wrapper, source, every_operator)
    flags = __future__.annotations.compiler_flag
    new: CodeType = compile(tree, code.co_filename, "exec", flags, dont_inherit=True)
    for _ in ("class", "wrapper", "definition"):
        new = [inner for inner in new.co_consts if isinstance(inner, CodeType)][-1]
    return new.replace(co_name=code.co_name, co_qualname=code.co_qualname)


def _free(code: CodeType) -> str:
    return ", ".join(code.co_freevars)
