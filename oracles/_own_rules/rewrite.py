"""The rewriting that makes a user's source exact. It needs to know nothing of what names hold.

`+`, `-`, `*` and `//` are left alone, since they make no float unless they are given one. A float
that does arise is refused wherever it could decide an answer.
"""

import ast
import copy
from contextlib import suppress
from typing import Any

HOOKS = "__lastcent__"
"""The built-in name by which rewritten code reaches the oracle that is running it."""

_EXACTLY = {ast.Div: "divide", ast.Pow: "power", ast.Mod: "modulo"}
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, *_EXACTLY)
_HARMLESS = {"len", "range", "abs", "divmod", "min", "max", "sorted", "zip", "enumerate", "any"}
_HARMLESS |= {"all", "list", "dict", "set", "tuple", "next", "isinstance", "require", "rounded"}
_HARMLESS |= {".append", ".items", ".values", ".get", ".replace"}
"""Calls that need no stand-in, and are too common in loops to ask about."""
_BY_VALUE = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)


def made_exact(tree: ast.AST, source: str, every_operator: bool = False) -> Any:
    """Rewrite a tree in place. With `every_operator`, all arithmetic goes through `calculate`."""
    return ast.fix_missing_locations(_Exactness(source, every_operator).visit(tree))


def hook_call(place: ast.AST, hook: str, *arguments: ast.expr) -> ast.Call:
    """Return a call of one of the running oracle's methods, at the line of `place`."""
    function = ast.Attribute(ast.Name(HOOKS, ast.Load()), hook, ast.Load())
    call = ast.copy_location(
        ast.Call(ast.copy_location(function, place), list(arguments), []), place
    )
    # Python gives a method call the line on which its name ends.
    function.end_lineno, function.end_col_offset = function.lineno, function.col_offset
    return call


def nodes_in(trees: ast.AST | list[Any], kind: Any) -> list[Any]:
    """Return the nodes of this kind in a tree, or in several, from the outside in."""
    trees = trees if isinstance(trees, list) else [trees]
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, kind)]


def names_in(trees: ast.AST | list[Any], use: type = ast.Load) -> set[str]:
    return {name.id for name in nodes_in(trees, ast.Name) if isinstance(name.ctx, use)}


def names_bound(node: ast.AST) -> set[str]:
    """Return the names that a statement defines, imports or assigns to."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    imported = {alias.asname or alias.name.partition(".")[0] for alias in nodes_in(node, ast.alias)}
    defined = {function.name for function in nodes_in(node, ast.FunctionDef)}
    return imported | defined | names_in(node, ast.Store)


def law_name(node: ast.Assert) -> str:
    """Return an assertion's message as it is written, or the assertion itself if it has none."""
    if isinstance(node.msg, ast.JoinedStr):
        return ast.unparse(node.msg)[1:].strip("'\"")
    return str(node.msg.value) if isinstance(node.msg, ast.Constant) else ast.unparse(node.test)


class _Exactness(ast.NodeTransformer):
    def __init__(self, source: str, every_operator: bool) -> None:
        self._lines = source.encode(errors="replace").splitlines()
        self._every_operator = every_operator
        self._is_asserting = False

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if type(node.value) is not float:
            return node
        digits = repr(node.value)
        # Python 3.11 may give the wrong columns inside an f-string.
        with suppress(IndexError, ValueError):
            written = self._lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()
            digits = written if float(written) == node.value else digits
        return hook_call(node, "literal", ast.Constant(digits))

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return self._calculated(node, node.left, node.right, "") or node

    def _calculated(
        self, node: ast.BinOp | ast.AugAssign, left: ast.expr, right: ast.expr, suffix: str
    ) -> ast.expr | None:
        if self._every_operator and isinstance(node.op, _ARITHMETIC):
            name = ast.Constant(type(node.op).__name__ + suffix)
            return hook_call(node, "calculate", name, left, right)
        hook = _EXACTLY.get(type(node.op))
        return hook_call(node, hook, left, right) if hook else None

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if not self._calculated(node, node.value, node.value, "="):
            return node
        # The target is now named twice, so its parts are worked out once beforehand.
        kept: list[ast.AST] = []
        for part in ("value", "slice"):
            inner = getattr(node.target, part, None)
            if inner and not nodes_in(inner, ast.Slice):
                store = ast.Name(f"{HOOKS}{part}__", ast.Store())
                kept.append(ast.copy_location(ast.Assign([store], inner), node))
                setattr(node.target, part, ast.Name(store.id, ast.Load()))
        before = copy.deepcopy(node.target)
        before.ctx = ast.Load()
        value = self._calculated(node, before, node.value, "=") or node.value
        return [*kept, ast.copy_location(ast.Assign([node.target], value), node)]

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("Decimal" | "Fraction"), [ast.Call(ast.Name("str"), [value])]):
                # The usual way past a float. The text of a quotient may never end.
                node.args = [hook_call(value, "digits", value)]
            case ast.Call(ast.Attribute(attr="quantize") as method):
                method.value = hook_call(node, "quantizable", method.value)
        is_hook = getattr(getattr(node.func, "value", None), "id", "") == HOOKS
        self.generic_visit(node)
        name = getattr(node.func, "id", None) or "." + getattr(node.func, "attr", "")
        if not is_hook and name not in _HARMLESS:
            node.func = hook_call(node.func, "callee", node.func)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        is_by_value = any(isinstance(op, _BY_VALUE) for op in node.ops)
        sides = [self._compared(side, is_by_value) for side in (node.left, *node.comparators)]
        if self._is_asserting and isinstance(node.ops[-1], ast.In | ast.NotIn):
            sides[-1] = hook_call(node, "unhashed", sides[-1])
        node.left, *node.comparators = sides
        return node

    def _compared(self, node: ast.expr, is_by_value: bool) -> Any:
        if self._is_asserting:
            return hook_call(node, "figure", ast.Constant(ast.unparse(node)), self.visit(node))
        is_checked = is_by_value and not isinstance(node, ast.Constant)
        return hook_call(node, "no_float", self.visit(node)) if is_checked else self.visit(node)

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        self.generic_visit(node)
        if node.conversion != -1:
            node.value = hook_call(node, "no_float", node.value)
        else:
            form, node.format_spec = node.format_spec or ast.Constant(""), None
            node.value = hook_call(node, "formatted", node.value, form)
        return node

    def visit_Assert(self, node: ast.Assert) -> Any:
        """Turn an assertion into calls, which `python -O` keeps and a law can count."""
        name, self._is_asserting = ast.Constant(law_name(node)), True
        test, self._is_asserting = self.visit(node.test), False
        failed = hook_call(node, "failed", name, self.visit(node.msg) if node.msg else name)
        steps = (
            ast.Expr(hook_call(node, "asserting")),
            ast.If(test, [ast.Pass()], [ast.Expr(failed)]),
        )
        return [ast.copy_location(step, node) for step in steps]

    def visit_MatchValue(self, node: ast.AST) -> ast.AST:
        return node

    visit_MatchMapping = visit_arg = visit_MatchValue
