"""The rewriting that makes a user's source exact. It needs to know nothing of what names hold.

`+`, `-`, `*` and `//` are left alone, since they make no float unless they are given one. A float
that does arise is refused wherever it could decide an answer.
"""

import __future__

import ast
import copy
import dis
import inspect
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any

HOOKS = "__lastcent__"
"""The built-in name by which rewritten code reaches the oracle that is running it."""

_EXACTLY = {ast.Div: "divide", ast.Pow: "power", ast.Mod: "modulo"}
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, *_EXACTLY)
_HARMLESS = {"len", "range", "abs", "divmod", "min", "max", "sorted", "zip", "enumerate", "any"}
_HARMLESS |= {"all", "list", "dict", "set", "tuple", "next", "isinstance", "require"}
_HARMLESS |= {".append", ".items", ".values", ".replace"}
"""Calls that need no stand-in, and are too common in loops to ask about."""
_BY_VALUE = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)


def made_exact(tree: ast.AST, source: str, every_operator: bool = False) -> Any:
    """Rewrite a tree in place. With `every_operator`, all arithmetic goes through `calculate`."""
    return ast.fix_missing_locations(_Exactness(source, every_operator).visit(tree))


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


def names_read(function: FunctionType) -> set[str]:
    """Return the local names whose values a function's code may use."""
    code = inspect.unwrap(function).__code__
    if {"locals", "vars", "eval", "exec"} & {*code.co_names}:
        return {*code.co_varnames, *code.co_cellvars}
    loads = (step.argval for step in dis.get_instructions(code) if "LOAD_FAST" in step.opname)
    # From Python 3.13, one step may work on two names.
    return {*code.co_cellvars}.union(*(load if type(load) is tuple else [load] for load in loads))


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
    # An edit may have taken out the only use of one.
    node.body[:0] = [ast.Nonlocal([*code.co_freevars])] if free else []
    tree, flags = made_exact(wrapper, source, every_operator), __future__.annotations.compiler_flag
    new: CodeType = compile(tree, code.co_filename, "exec", flags, dont_inherit=True)
    for _ in ("class", "wrapper", "definition"):
        new = [inner for inner in new.co_consts if isinstance(inner, CodeType)][-1]
    return new.replace(co_name=code.co_name, co_qualname=code.co_qualname)


def hook_call(place: ast.AST, hook: str, *arguments: Any) -> ast.Call:
    """Return a call of a hook at the line of `place`. Each argument is a node or a constant."""
    hooks = ast.Name(HOOKS, ast.Load())
    function = ast.copy_location(ast.Attribute(hooks, hook, ast.Load()), place)
    # Python gives a method call the line on which its name ends.
    function.end_lineno, function.end_col_offset = function.lineno, function.col_offset
    nodes = [given if isinstance(given, ast.expr) else ast.Constant(given) for given in arguments]
    return ast.copy_location(ast.Call(function, nodes, []), place)


def hook_step(place: ast.AST, hook: str, *arguments: Any) -> ast.stmt:
    """Return such a call as a statement."""
    return ast.copy_location(ast.Expr(hook_call(place, hook, *arguments)), place)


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
        return hook_call(node, "literal", digits)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        hook = self._hook_for(node)
        return hook_call(node, *hook, node.left, node.right) if hook else node

    def _hook_for(self, node: ast.BinOp | ast.AugAssign) -> list[Any]:
        """Return the hook that applies this operator, with any first argument, or nothing."""
        kind = type(node.op)
        if self._every_operator and kind in _ARITHMETIC:
            is_in_place = isinstance(node, ast.AugAssign) and kind in (ast.Add, ast.Sub)
            return ["calculate", kind.__name__ + "=" * is_in_place]
        return [_EXACTLY[kind]] if kind in _EXACTLY else []

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if not (hook := self._hook_for(node)):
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
        step = ast.Assign([node.target], hook_call(node, *hook, before, node.value))
        return [*kept, ast.copy_location(step, node)]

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
            return hook_call(node, "figure", ast.unparse(node), self.visit(node))
        is_checked = is_by_value and not isinstance(node, ast.Constant)
        return hook_call(node, "no_float", self.visit(node)) if is_checked else self.visit(node)

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        self.generic_visit(node)
        if node.conversion != -1:
            node.value = hook_call(node, "no_float", node.value)
        else:
            form, node.format_spec = node.format_spec or "", None
            node.value = hook_call(node, "formatted", node.value, form)
        return node

    def visit_Assert(self, node: ast.Assert) -> Any:
        """Turn an assertion into calls, which `python -O` keeps and a law can count."""
        name, self._is_asserting = law_name(node), True
        test, self._is_asserting = self.visit(node.test), False
        failed = hook_step(node, "failed", name, self.visit(node.msg) if node.msg else name)
        check = ast.copy_location(ast.If(test, [ast.Pass()], [failed]), node)
        return [hook_step(node, "asserting"), check]

    def visit_MatchValue(self, node: ast.AST) -> ast.AST:
        return node

    visit_MatchMapping = visit_arg = visit_MatchValue
