"""A vendor's function, recompiled so that its arithmetic goes through the oracle that runs it.

No number type can make `/` exact by itself: `min(amount, 500) / 3` divides two plain integers
whenever the cap applies. The same calls let the oracle note each step, and a fault change one.
"""

import ast
import copy
import linecache
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from types import CodeType, FunctionType
from typing import Any, Literal

_HOOKS = "__lastcent__"
_NOT_THE_VENDORS = tuple(sysconfig.get_paths()[name] for name in ("stdlib", "purelib", "platlib"))
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


@dataclass(frozen=True)
class Site:
    """A place in the source that compares, caps or rounds."""

    kind: Literal["<", "<=", ">", ">=", "==", "!=", "min", "max", "round"]
    line: int
    left: str
    """The source of the left side, or a rounding's label."""
    right: str
    """The source of the right side, or of a rounding's mode."""


class Rewritten:
    """The function and the vendor's helpers that it calls by name."""

    def __init__(self, function: FunctionType, rounded: object, require: object) -> None:
        self.has_source = True
        self.sites: list[Site] = []
        self.literals: list[int | str | Fraction] = []
        self._ours = rounded, require
        self._function = function
        self._code: dict[FunctionType, CodeType] = {}
        self._add(function)

    def files(self) -> set[str]:
        return {code.co_filename for code in self._code.values()}

    def bound_to(self, hooks: object) -> FunctionType:
        """A copy that calls these hooks. The vendor's own functions are left as they are."""
        spaces: dict[int, dict[str, Any]] = {}
        copies = {}
        for function, code in self._code.items():
            space = spaces.setdefault(id(function.__globals__), {**function.__globals__})
            made = FunctionType(code, space, None, function.__defaults__, function.__closure__)
            made.__kwdefaults__, copies[function] = function.__kwdefaults__, made
        for space in spaces.values():
            helpers = {name: _plain(value) for name, value in space.items()}
            space.update({name: copies[f] for name, f in helpers.items() if f in copies})
            space[_HOOKS] = hooks
        return copies[self._function]

    def _add(self, function: FunctionType) -> None:
        code, space = function.__code__, function.__globals__
        linecache.checkcache(code.co_filename)
        tree = ast.parse("".join(linecache.getlines(code.co_filename, space)))
        definitions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
        found = [node for node in definitions if _defines(node, code)]
        if not found:
            if function is self._function:
                self._code[function], self.has_source = code, False
            return
        self._code[function] = code
        used = [space.get(node.id) for node in ast.walk(found[0]) if isinstance(node, ast.Name)]
        written = [node.value for node in ast.walk(found[0]) if isinstance(node, ast.Constant)]
        self.literals += _literals([*written, *used, function.__kwdefaults__], depth=4)
        rewriter = _Rewriter(self.sites, space, *self._ours)
        found[0].body = [rewriter.visit(statement) for statement in found[0].body]
        if function is self._function:
            _mark_answers(found[0])
        module = compile(
            ast.fix_missing_locations(tree), code.co_filename, "exec", dont_inherit=True
        )
        self._code[function] = next(new for new in _inside(module) if _place(new) == _place(code))
        for helper in filter(None, map(_plain, used)):
            home = helper.__code__.co_filename
            is_vendors = home == code.co_filename or not home.startswith(_NOT_THE_VENDORS)
            is_ours = helper.__module__.startswith("lastcent.")
            if is_vendors and not is_ours and helper not in self._code:
                self._add(helper)


def _plain(value: object) -> FunctionType | None:
    """A function, also from behind a cache."""
    if hasattr(type(value), "cache_info"):
        value = getattr(value, "__wrapped__", None)
    return value if type(value) is FunctionType else None


def _defines(node: ast.FunctionDef, code: CodeType) -> bool:
    first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
    return (node.name, first_line) == _place(code)


def _place(code: CodeType) -> tuple[str, int]:
    return code.co_name, code.co_firstlineno


def _inside(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _inside(constant)


def _literals(value: Any, depth: int) -> Iterator[int | str | Fraction]:
    if type(value) in (int, Fraction) or (type(value) is str and len(value) <= 12):
        yield value
    elif depth and type(value) in (list, tuple, set, frozenset, dict):
        for item in list(value.items() if type(value) is dict else value)[:200]:
            yield from _literals(item, depth - 1)


class _Rewriter(ast.NodeTransformer):
    def __init__(
        self, sites: list[Site], space: dict[str, Any], rounded: object, require: object
    ) -> None:
        self._sites, self._space, self._rounded, self._require = sites, space, rounded, require
        self._in_condition = False

    def _site(self, kind: Any, node: ast.expr, left: str, right: ast.expr | None) -> ast.expr:
        self._sites.append(Site(kind, node.lineno, left, ast.unparse(right) if right else ""))
        return ast.Constant(len(self._sites) - 1)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, _ARITHMETIC):
            return node
        return _call(node, "calculate", ast.Constant(type(node.op).__name__), node.left, node.right)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        if not isinstance(node.op, _ARITHMETIC) or _has_call(node.target):
            return self.generic_visit(node)
        before = copy.deepcopy(node.target)
        before.ctx = ast.Load()
        name = ast.Constant(f"{type(node.op).__name__}=")
        value = _call(node, "calculate", name, before, self.visit(node.value))
        return ast.copy_location(ast.Assign([node.target], value), node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        sides = [node.left, *node.comparators]
        # The middle of a chain is worked out twice, which a call might not bear.
        is_plain = all(type(op) in _SIGNS for op in node.ops) and not any(
            map(_has_call, sides[1:-1])
        )
        if self._in_condition or not is_plain:
            return self.generic_visit(node)
        pairs: list[ast.expr] = []
        for op, left, right in zip(node.ops, sides, sides[1:], strict=False):
            site = self._site(_SIGNS[type(op)], node, ast.unparse(left), right)
            both = (self.visit(copy.deepcopy(side)) for side in (left, right))
            pairs.append(_call(node, "compare", site, *both))
        return ast.copy_location(ast.BoolOp(ast.And(), pairs), node) if pairs[1:] else pairs[0]

    def visit_While(self, node: ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(_call(node, "count_round")), node))
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        callee, arguments = self._named(node.func), node.args
        is_pair = len(arguments) == 2 and not node.keywords
        is_pair &= not any(isinstance(argument, ast.Starred) for argument in arguments)
        if callee is self._require:
            # A target is never asked about the far side of a condition, so it is no site.
            self._in_condition = True
            self.generic_visit(node)
            self._in_condition = False
            return node
        if callee is self._rounded:
            given = dict(zip(("value", "mode", "label"), arguments, strict=False))
            given |= {keyword.arg or "": keyword.value for keyword in node.keywords}
            label = given.get("label") or given.get("value") or node
            text = label.value if isinstance(label, ast.Constant) else ast.unparse(label)
            hook, first = "round", [self._site("round", node, str(text), given.get("mode"))]
        elif is_pair and (callee is min or callee is max):
            site = self._site(callee.__name__, node, ast.unparse(arguments[0]), arguments[1])
            hook, first = "cap", [site]
        elif is_pair and callee is Fraction:
            hook, first = "fraction", []
        elif callee is sum:
            hook, first = "total", []
        else:
            return self.generic_visit(node)
        self.generic_visit(node)
        call = _call(node, hook, *first, *node.args)
        call.keywords = node.keywords
        return call

    def _named(self, node: ast.expr) -> object:
        if isinstance(node, ast.Attribute):
            return getattr(self._named(node.value), node.attr, None)
        builtins = {"min": min, "max": max, "sum": sum}
        return (
            self._space.get(node.id, builtins.get(node.id)) if isinstance(node, ast.Name) else None
        )


def _mark_answers(node: ast.AST) -> None:
    """Check an answer where it is returned, so that a mistake in it has a line."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return):
            child.value = _call(child, "answered", child.value or ast.Constant(None))
        elif not isinstance(child, ast.FunctionDef):
            _mark_answers(child)


def _has_call(node: ast.AST) -> bool:
    return any(isinstance(inner, ast.Call | ast.NamedExpr) for inner in ast.walk(node))


def _call(place: ast.AST, hook: str, *arguments: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(_HOOKS, ast.Load()), hook, ast.Load())
    call = ast.copy_location(
        ast.Call(ast.copy_location(function, place), list(arguments), []), place
    )
    # Python gives a method call the line on which its name ends.
    function.end_lineno, function.end_col_offset = function.lineno, function.col_offset
    return call
