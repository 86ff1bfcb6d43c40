"""One function's source, rewritten so that its arithmetic goes through the oracle that runs it.

The oracle can then keep it exact and note each step, and a fault can change one step.
"""

import ast
import copy
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import EnumType
from fractions import Fraction
from typing import Any, Literal

from .floats import WRAPPERS
from .tables import Tables

HOOKS = "__lastcent__"
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_SIGNS |= {ast.In: "in", ast.NotIn: "not in"}
_RESPELLINGS = ("upper", "lower", "casefold", "strip", "lstrip", "rstrip")


@dataclass(frozen=True)
class Site:
    """A place in the source that compares, caps, rounds, branches, loops, looks up or respells."""

    kind: Literal[
        "<", "<=", ">", ">=", "==", "!=", "in", "not in",
        "min", "max", "round", "test", "key", "found", "respell", "block",
        "bisect_left", "bisect_right",
    ]  # fmt: skip
    line: int
    left: str
    """The source of the left side, or a rounding's label."""
    right: str
    """The source of the right side, of a rounding's mode or of a table, or a method of text."""
    is_labelled: bool = False
    keys: tuple[Any, ...] = ()
    """Those of the table that is looked in, or the column that one side runs over."""
    has_keys_left: bool = False


def rewrite(
    definition: ast.FunctionDef | ast.Lambda,
    sites: list[Site],
    known: Mapping[str, Any],
    tables: Tables,
    marks: Mapping[object, str],
    is_oracle: bool,
) -> None:
    """Change the definition in place, and add its sites. `known` gives each outer name's value."""
    rewriter = _Rewriter(sites, known, tables, marks)
    if isinstance(definition, ast.Lambda):
        definition.body = rewriter.visit(definition.body)
        return
    definition.body = rewriter.visit(ast.Module(definition.body, [])).body
    if is_oracle:
        _mark_answers(definition)
        definition.body.append(ast.Expr(_call(definition.body[-1], "fell_through")))


class _Rewriter(ast.NodeTransformer):
    def __init__(
        self,
        sites: list[Site],
        known: Mapping[str, Any],
        tables: Tables,
        marks: Mapping[object, str],
    ) -> None:
        self._tables = tables
        self._sites, self._known = (
            sites,
            {"min": min, "max": max, "sum": sum, "bool": bool, **known},
        )
        self._marks = {id(function): mark for function, mark in marks.items()}
        self._in_condition = False

    def _site(self, kind: Any, node: ast.expr, left: str, right: ast.expr | None) -> ast.expr:
        self._sites.append(Site(kind, node.lineno, left, ast.unparse(right) if right else ""))
        return ast.Constant(len(self._sites) - 1)

    def _comparison(self, kind: str, node: ast.expr, left: ast.expr, right: ast.expr) -> ast.expr:
        site = self._site(kind, node, ast.unparse(left), right)
        for side, other in ((left, right), (right, left)) if kind not in ("in", "not in") else ():
            if (column := self._tables.column(side)) and not self._tables.values(other):
                self._give_keys(column, has_keys_left=side is left)
        return site

    def _give_keys(self, keys: list[Any], has_keys_left: bool = False) -> None:
        ordered = tuple(sorted(keys, key=repr))
        self._sites[-1] = replace(self._sites[-1], keys=ordered, has_keys_left=has_keys_left)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, _ARITHMETIC):
            return node
        return _call(node, "calculate", ast.Constant(type(node.op).__name__), node.left, node.right)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        if not isinstance(node.op, _ARITHMETIC):
            return self.generic_visit(node)
        # The target is now named twice, so its parts are worked out once beforehand.
        kept: list[ast.AST] = []
        for part in ("value", "slice"):
            inner = getattr(node.target, part, None)
            if inner and not any(isinstance(one, ast.Slice) for one in ast.walk(inner)):
                store = ast.Name(f"{HOOKS}{part}__", ast.Store())
                kept.append(ast.copy_location(ast.Assign([store], self.visit(inner)), node))
                setattr(node.target, part, ast.Name(store.id, ast.Load()))
        before = copy.deepcopy(node.target)
        before.ctx = ast.Load()
        name = ast.Constant(f"{type(node.op).__name__}=")
        value = _call(node, "calculate", name, before, self.visit(node.value))
        return [*kept, ast.copy_location(ast.Assign([node.target], value), node)]

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        sides = [node.left, *node.comparators]
        # The middle of a chain is worked out twice, which a call might not bear.
        is_plain = all(type(op) in _SIGNS for op in node.ops) and not any(
            map(_has_call, sides[1:-1])
        )
        if self._in_condition or not is_plain:
            self.generic_visit(node)
            if isinstance(node.ops[-1], ast.In | ast.NotIn):
                node.comparators[-1] = _call(node, "searchable", node.comparators[-1])
            return node
        pairs: list[ast.expr] = []
        for op, left, right in zip(node.ops, sides, sides[1:], strict=False):
            site = self._comparison(_SIGNS[type(op)], node, left, right)
            first, second = (self.visit(copy.deepcopy(side)) for side in (left, right))
            if isinstance(op, ast.In | ast.NotIn):
                first = self._looked_up(first, left, right, "in")
                second = _call(node, "searchable", second)
            pairs.append(_call(node, "compare", site, first, second))
        return ast.copy_location(ast.BoolOp(ast.And(), pairs), node) if pairs[1:] else pairs[0]

    def visit_If(self, node: ast.If | ast.IfExp) -> ast.AST:
        test, node.test = self._tested(node.test), ast.Constant(True)
        self.generic_visit(node)
        node.test = test
        return node

    visit_IfExp = visit_If

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        tests, node.ifs = list(map(self._tested, node.ifs)), []
        words = f"the loop over {ast.unparse(node.iter)}"
        first = [] if self._in_condition else [self._entered(node.iter, words)]
        self.generic_visit(node)
        node.ifs = [*first, *tests]
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        return self._block(node, node.iter, f"the loop over {ast.unparse(node.iter)}")

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        guard = f" if {ast.unparse(node.guard)}" if node.guard else ""
        return self._block(node, node.pattern, f"case {ast.unparse(node.pattern)}{guard}")

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        return self._block(node, node, f"except {ast.unparse(node.type or ast.Name(''))}".strip())

    def _block(self, node: Any, place: Any, words: str) -> ast.AST:
        """Code that no case enters is not checked. A block that only refuses needs no case."""
        refuses = isinstance(node.body[0], ast.Raise)
        first = [] if refuses else [ast.copy_location(ast.Expr(self._entered(place, words)), place)]
        visited = self.generic_visit(node)
        node.body[:0] = first
        return visited

    def _entered(self, place: Any, words: str) -> ast.expr:
        return _call(place, "entered", self._site("block", place, words, None))

    def _tested(self, node: ast.expr) -> ast.expr:
        """A branch that no comparison decides must still be taken both ways."""
        if isinstance(node, ast.BoolOp):
            node.values = list(map(self._tested, node.values))
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self._tested(node.operand)
        elif not isinstance(node, ast.Constant):
            text, is_comparison = ast.unparse(node), isinstance(node, ast.Compare)
            node = self.visit(node)
            has_site = is_comparison and not isinstance(node, ast.Compare)
            if not (has_site or self._in_condition):
                return _call(node, "tested", self._site("test", node, text, None), node)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        key, table = copy.deepcopy(node.slice), copy.deepcopy(node.value)
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            is_worked_out = any(isinstance(inner, ast.Name) for inner in ast.walk(key))
            if is_worked_out and not isinstance(key, ast.Slice):
                node.slice = self._looked_up(node.slice, key, table, "[]")
        return node

    def _looked_up(self, value: ast.expr, key: ast.expr, table: ast.expr, use: str) -> ast.expr:
        """The key's new code, which notes it if the table is one that stands in the source."""
        keys = self._tables.keys(table, use)
        if not keys or self._in_condition or len(self._tables.values(key)) == 1:
            return value
        outer, paths = self._tables.paths(table) if use in ("[]", "get") else ([], [])
        named = ast.Tuple([*outer, key], ast.Load()) if outer else key
        site = self._site("key", key, ast.unparse(named), table)
        self._give_keys(paths or keys)
        return _call(key, "looked_up", site, value, *copy.deepcopy(outer))

    def visit_Match(self, node: ast.Match) -> ast.AST:
        """Entering `case "a" | "b"` shows only one of them."""
        key, patterns = copy.deepcopy(node.subject), [case.pattern for case in node.cases]
        ways = [way for one in patterns if isinstance(one, ast.MatchOr) for way in one.patterns]
        table = ast.Tuple(
            [way.value for way in ways if isinstance(way, ast.MatchValue)], ast.Load()
        )
        self.generic_visit(node)
        node.subject = self._looked_up(node.subject, key, table, "in")
        return node

    def visit_While(self, node: ast.While) -> ast.AST:
        # A loop's test that is off by one seldom gives a wrong answer: it gives none.
        words = f"the loop while {ast.unparse(node.test)}"
        test, node.test = self._as_condition(node.test), ast.Constant(True)
        self._block(node, node, words)
        node.test = test
        node.body.insert(0, ast.copy_location(ast.Expr(_call(node, "count_round")), node))
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        callee, arguments = self._named(node.func), node.args
        is_plain = not (node.keywords or any(isinstance(one, ast.Starred) for one in arguments))
        is_single, is_pair = (is_plain and len(arguments) == count for count in (1, 2))
        if self._marks.get(id(callee)) == "require":
            # A target is never asked about the far side of a condition, so it is no site.
            node.args = list(map(self._as_condition, node.args))
            return node
        if self._marks.get(id(callee)) == "rounded":
            given = dict(zip(("value", "mode", "label"), arguments, strict=False))
            given |= {keyword.arg or "": keyword.value for keyword in node.keywords}
            label = given.get("label") or given.get("value") or node
            text = label.value if isinstance(label, ast.Constant) else ast.unparse(label)
            hook, first = "round", [self._site("round", node, str(text), given.get("mode"))]
            self._sites[-1] = replace(self._sites[-1], is_labelled="label" in given)
        elif is_pair and (callee is min or callee is max):
            site = self._comparison(callee.__name__, node, *arguments)
            hook, first = "cap", [site]
        elif is_pair and (callee is bisect_left or callee is bisect_right):
            site = self._site(callee.__name__, node, ast.unparse(arguments[1]), arguments[0])
            self._give_keys(self._tables.members(arguments[0]))
            hook, first = "place", [site]
        elif is_pair and callee is Fraction:
            hook, first = "fraction", []
        elif any(callee is wrapper for wrapper in WRAPPERS) and len(arguments) == 1:
            self.generic_visit(node)
            if not isinstance(node.args[0], ast.Starred):
                node.args = [_call(node, "wrapped", node.args[0])]
            return node
        elif is_single and isinstance(callee, EnumType):
            key = copy.deepcopy(arguments[0])
            node.args = [self._looked_up(self.visit(arguments[0]), key, node.func, "()")]
            return node
        elif is_single and callee is bool:
            node.args = [self._tested(arguments[0])]
            return node
        elif callee is sum:
            hook, first = "total", []
        elif isinstance(node.func, ast.Attribute):
            return self._method_call(node, node.func)
        else:
            return self.generic_visit(node)
        self.generic_visit(node)
        call = _call(node, hook, *first, *node.args)
        call.keywords = node.keywords
        return call

    def _method_call(self, node: ast.Call, method: ast.Attribute) -> ast.AST:
        owner, first = copy.deepcopy(method.value), copy.deepcopy(node.args[:1])
        self.generic_visit(node)
        if method.attr == "get" and first and not isinstance(first[0], ast.Starred):
            node.args[0] = self._looked_up(node.args[0], first[0], owner, "get")
            if not (self._tables.values(owner) or node.keywords or self._in_condition):
                # No entry of it is known, but a default that is always taken must not pass unsaid.
                site = self._site("found", node, ast.unparse(first[0]), owner)
                return _call(node, "fetched", site, method.value, *node.args)
        elif method.attr in _RESPELLINGS and not (first or node.keywords or self._in_condition):
            site = self._site("respell", node, ast.unparse(owner), ast.Name(method.attr))
            return _call(node, "respelt", site, method.value)
        return node

    def _as_condition(self, node: ast.expr) -> ast.expr:
        """Its arithmetic is rewritten, and its comparisons are left as they are."""
        self._in_condition = True
        condition: ast.expr = self.visit(node)
        self._in_condition = False
        return condition

    def _named(self, node: ast.expr) -> object:
        if isinstance(node, ast.Attribute):
            return getattr(self._named(node.value), node.attr, None)
        return self._known.get(node.id) if isinstance(node, ast.Name) else None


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
    function = ast.Attribute(ast.Name(HOOKS, ast.Load()), hook, ast.Load())
    call = ast.copy_location(
        ast.Call(ast.copy_location(function, place), list(arguments), []), place
    )
    # Python gives a method call the line on which its name ends.
    function.end_lineno, function.end_col_offset = function.lineno, function.col_offset
    return call
