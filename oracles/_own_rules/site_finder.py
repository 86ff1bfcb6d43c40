"""Finds the sites of one function: where it compares, caps, rounds, branches or looks up.

Each becomes a call of the oracle that runs it, which notes the step. A fault changes one such call.
"""

import ast
import copy
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import replace
from enum import EnumType
from typing import Any

from .definitions import Definition
from .language import require, rounded
from .rewrite import hook_call
from .site import Site, excused_lines
from .tables import Tables

_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_SIGNS |= {ast.In: "in", ast.NotIn: "not in"}
_RESPELLINGS = ("upper", "lower", "casefold", "strip", "lstrip", "rstrip")
_QUANTIZING = ("quantize", "to_integral", "to_integral_value")
_LEAVING = ast.Return | ast.Continue | ast.Break


def add_sites(
    definition: Definition,
    sites: list[Site],
    known: Mapping[str, Any],
    tables: Tables,
    file: str,
    source: str,
) -> None:
    """Change the definition in place, and add its sites. `known` gives each outer name's value."""
    finder = _SiteFinder(sites, known, tables, file, excused_lines(definition, source))
    if isinstance(definition, ast.Lambda):
        definition.body = finder.visit(definition.body)
    else:
        definition.body = finder.visit(ast.Module(definition.body, [])).body


class _SiteFinder(ast.NodeTransformer):
    def __init__(
        self,
        sites: list[Site],
        known: Mapping[str, Any],
        tables: Tables,
        file: str,
        excused: set[int],
    ) -> None:
        self._sites, self._tables, self._file, self._excused = sites, tables, file, excused
        self._known = {"min": min, "max": max, "bool": bool, **known}
        self._in_condition = False
        self._following: dict[ast.AST, list[ast.stmt]] = {}

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for block in (getattr(node, part, []) for part in ("body", "orelse")):
            for at, statement in enumerate(block) if isinstance(block, list) else ():
                self._following[statement] = block[at + 1 :]
        if isinstance(node, ast.If) and node.orelse and isinstance(node.body[-1], _LEAVING):
            self._following[node.orelse[-1]] = self._following[node]
        return super().generic_visit(node)

    def _site(self, kind: Any, node: Any, left: str, right: ast.expr | None) -> ast.expr:
        site = Site(kind, node.lineno, left, ast.unparse(right) if right else "", file=self._file)
        self._sites.append(replace(site, no_cover=site.line in self._excused))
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

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        sides = [node.left, *node.comparators]
        # The middle of a chain is worked out twice, which a call might not bear.
        is_plain = all(type(op) in _SIGNS for op in node.ops) and not any(
            map(_has_call, sides[1:-1])
        )
        if self._in_condition or not is_plain:
            self.generic_visit(node)
            if isinstance(node.ops[-1], ast.In | ast.NotIn):
                node.comparators[-1] = hook_call(node, "searchable", node.comparators[-1])
            return node
        pairs: list[ast.expr] = []
        for op, left, right in zip(node.ops, sides, sides[1:], strict=False):
            site = self._comparison(_SIGNS[type(op)], node, left, right)
            first, second = (self.visit(copy.deepcopy(side)) for side in (left, right))
            if isinstance(op, ast.In | ast.NotIn):
                first = self._looked_up(first, left, right, "in")
                second = hook_call(node, "searchable", second)
            hook = "contains" if isinstance(op, ast.In | ast.NotIn) else "compare"
            pairs.append(hook_call(node, hook, site, first, second))
        return ast.copy_location(ast.BoolOp(ast.And(), pairs), node) if pairs[1:] else pairs[0]

    def visit_If(self, node: ast.If | ast.IfExp) -> ast.AST:
        if self._in_condition:
            return self.generic_visit(node)
        words, ways = ast.unparse(node.test), [node.body, node.orelse]
        if isinstance(node, ast.If) and not node.orelse and isinstance(node.body[-1], _LEAVING):
            ways[1] = self._following[node]
        test, node.test = self._tested(node.test), ast.Constant(True)
        sites = [
            self._branch(way, f"the branch where {words} is {truth}")
            for way, truth in zip(ways, ("true", "false"), strict=True)
        ]
        self.generic_visit(node)
        node.test = hook_call(node, "branch", test, *sites)
        return node

    visit_IfExp = visit_If

    def _branch(self, way: Any, words: str) -> ast.expr:
        block = way if isinstance(way, list) else [way]
        if not block:
            return ast.Constant(None)
        site = self._site("branch", block[0], words, None)
        self._sites[-1] = replace(self._sites[-1], only_raises=self._only_raises(block))
        return site

    def _only_raises(self, block: list[Any]) -> bool:
        match block[-1]:
            case ast.Raise() | ast.Assert(ast.Constant(False | 0)):
                return not any(isinstance(node, _LEAVING) for s in block for node in ast.walk(s))
            case ast.Expr(ast.Call(function, [ast.Constant(False | 0)])):
                return self._named(function) is require
            case ast.Expr(ast.Call(ast.Attribute(attr="fell_through"))):
                return len(block) == 1
        return False

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        # Its far side gives no answer, so it is no site.
        node.test = self._as_condition(node.test)
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        tests, node.ifs = list(map(self._tested, node.ifs)), []
        is_noted = not self._in_condition
        site = self._loop_site(node.iter) if is_noted else ast.Constant(None)
        self.generic_visit(node)
        node.iter, node.ifs = hook_call(node.iter, "loop", site, node.iter), tests
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        site = ast.Constant(None) if self._only_raises(node.body) else self._loop_site(node.iter)
        ends = (isinstance(part, ast.Break | ast.Return | ast.Yield) for part in ast.walk(node))
        runs_out = ast.Constant(not any(ends))
        self.generic_visit(node)
        node.iter = hook_call(node.iter, "loop", site, node.iter, runs_out)
        return node

    def _loop_site(self, items: ast.expr) -> ast.expr:
        return self._site("block", items, f"the loop over {ast.unparse(items)}", None)

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        guard = f" if {ast.unparse(node.guard)}" if node.guard else ""
        return self._block(node, node.pattern, f"case {ast.unparse(node.pattern)}{guard}")

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        return self._block(node, node, f"except {ast.unparse(node.type or ast.Name(''))}".strip())

    def _block(self, node: Any, place: Any, words: str) -> ast.AST:
        """Note when a block is entered, unless it only raises."""
        if self._only_raises(node.body):
            return self.generic_visit(node)
        entered = hook_call(place, "entered", self._site("block", place, words, None))
        if node.body[0].lineno in self._excused:
            self._sites[-1] = replace(self._sites[-1], no_cover=True)
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(entered), place))
        return node  # type: ignore[no-any-return]

    def _tested(self, node: ast.expr) -> ast.expr:
        """Give a site to each part of a test that is no comparison, so that it goes both ways."""
        if isinstance(node, ast.BoolOp):
            node.values = list(map(self._tested, node.values))
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self._tested(node.operand)
        elif not isinstance(node, ast.Constant):
            text, is_comparison = ast.unparse(node), isinstance(node, ast.Compare)
            node = self.visit(node)
            has_site = is_comparison and not isinstance(node, ast.Compare)
            if not (has_site or self._in_condition):
                return hook_call(node, "tested", self._site("test", node, text, None), node)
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
        """Return the key's new code, which notes it if the table stands in the source."""
        keys = self._tables.keys(table, use)
        if not keys or self._in_condition or len(self._tables.values(key)) == 1:
            return value
        outer, paths = self._tables.paths(table) if use in ("[]", "get") else ([], [])
        named = ast.Tuple([*outer, key], ast.Load()) if outer else key
        site = self._site("key", key, ast.unparse(named), table)
        self._give_keys(paths or keys)
        return hook_call(key, "looked_up", site, value, *copy.deepcopy(outer))

    def visit_Match(self, node: ast.Match) -> ast.AST:
        """Note the subject, since entering `case "a" | "b"` shows only one of them."""
        key, patterns = copy.deepcopy(node.subject), [case.pattern for case in node.cases]
        ways = [way for case in patterns if isinstance(case, ast.MatchOr) for way in case.patterns]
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
        node.body.insert(0, ast.copy_location(ast.Expr(hook_call(node, "count_round")), node))
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        callee, arguments = self._named(node.func), node.args
        is_plain = not (node.keywords or any(isinstance(part, ast.Starred) for part in arguments))
        is_single, is_pair = (is_plain and len(arguments) == count for count in (1, 2))
        if callee is require:
            # A target is never asked about the far side of a condition, so it is no site.
            node.args = list(map(self._as_condition, node.args))
            return node
        if callee is rounded:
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
        elif is_single and isinstance(callee, EnumType):
            key = copy.deepcopy(arguments[0])
            node.args = [self._looked_up(self.visit(arguments[0]), key, node.func, "()")]
            return node
        elif is_single and callee is bool:
            node.args = [self._tested(arguments[0])]
            return node
        elif isinstance(node.func, ast.Attribute):
            return self._method_call(node, node.func)
        else:
            return self.generic_visit(node)
        self.generic_visit(node)
        call = hook_call(node, hook, *first, *node.args)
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
                return hook_call(node, "fetched", site, method.value, *node.args)
        elif method.attr in _QUANTIZING and not self._in_condition:
            site = self._site("round", node, ast.unparse(owner), None)
            node.args[:0] = site, method.value, ast.Constant(method.attr)
            node.func = hook_call(node, "quantized").func
        elif method.attr in _RESPELLINGS and not (first or node.keywords or self._in_condition):
            site = self._site("respell", node, ast.unparse(owner), ast.Name(method.attr))
            return hook_call(node, "respelt", site, method.value)
        return node

    def _as_condition(self, node: ast.expr) -> ast.expr:
        """Give sites to its roundings and caps, and leave its comparisons as they are."""
        outer, self._in_condition = self._in_condition, True
        condition: ast.expr = self.visit(node)
        self._in_condition = outer
        return condition

    def _named(self, node: ast.expr) -> object:
        if isinstance(node, ast.Attribute):
            return getattr(self._named(node.value), node.attr, None)
        return self._known.get(node.id) if isinstance(node, ast.Name) else None


def _has_call(node: ast.AST) -> bool:
    return any(isinstance(inner, ast.Call | ast.NamedExpr) for inner in ast.walk(node))
