"""Finds the sites of one function: where it compares, caps, rounds, branches or looks up.

Each becomes a call of the oracle that runs it, which notes the step. A fault changes one such call.
"""

import ast
import copy
from bisect import bisect_left, bisect_right
from enum import EnumType
from types import FunctionType
from typing import Any

from .language import require, rounded
from .private import SOURCE
from .rewrite import hook_call, nodes_in
from .site import Site, excused_lines
from .tables import Tables

_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_SIGNS |= {ast.In: "in", ast.NotIn: "not in"}
_RESPELLINGS = ("upper", "lower", "casefold", "strip", "lstrip", "rstrip")
_QUANTIZING = ("quantize", "to_integral", "to_integral_value")
_LEAVING = ast.Return | ast.Continue | ast.Break


class SiteFinder(ast.NodeTransformer):
    def __init__(self, sites: list[Site], tables: Tables, function: FunctionType) -> None:
        self._sites, self._tables, self._function = sites, tables, function
        self._in_condition = False
        self._following: dict[ast.AST, list[ast.stmt]] = {}

    def add_to(self, definition: ast.FunctionDef) -> None:
        """Change the function's definition in place, and add its sites to the list."""
        self._excused = excused_lines(definition, self._function.__globals__[SOURCE])
        definition.body = self.visit(ast.Module(definition.body, [])).body

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for block in (getattr(node, part, []) for part in ("body", "orelse")):
            for at, statement in enumerate(block) if isinstance(block, list) else ():
                self._following[statement] = block[at + 1 :]
        if isinstance(node, ast.If) and node.orelse and isinstance(node.body[-1], _LEAVING):
            self._following[node.orelse[-1]] = self._following[node]
        return super().generic_visit(node)

    def _site(self, kind: Any, node: Any, left: Any, right: Any = "", **details: Any) -> ast.expr:
        """Add a site and return its number. Each side is words, or the node whose source it is."""
        sides = (side if isinstance(side, str) else ast.unparse(side) for side in (left, right))
        details["keys"] = tuple(sorted(details.get("keys", ()), key=repr))
        details["no_cover"] = node.lineno in self._excused or details.get("no_cover", False)
        file = self._function.__code__.co_filename
        self._sites.append(Site(kind, node.lineno, next(sides), next(sides), file=file, **details))
        return ast.Constant(len(self._sites) - 1)

    def _comparison(self, kind: str, node: ast.expr, left: ast.expr, right: ast.expr) -> ast.expr:
        for side, other in ((left, right), (right, left)) if kind not in ("in", "not in") else ():
            if (column := self._tables.column(side)) and not self._tables.values(other):
                return self._site(kind, node, left, right, keys=column, has_keys_left=side is left)
        return self._site(kind, node, left, right)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        sides = [node.left, *node.comparators]
        # The middle of a chain is worked out twice, which a call might not bear.
        has_call = nodes_in(sides[1:-1], ast.Call | ast.NamedExpr)
        if self._in_condition or has_call or not all(type(op) in _SIGNS for op in node.ops):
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
        return self._site("branch", block[0], words, only_raises=self._only_raises(block))

    def _only_raises(self, block: list[Any]) -> bool:
        match block[-1]:
            case ast.Raise() | ast.Assert(ast.Constant(False | 0)):
                return not nodes_in(block, _LEAVING)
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
        site = ast.Constant(None) if self._in_condition else self._loop_site(node.iter)
        self.generic_visit(node)
        node.iter, node.ifs = hook_call(node.iter, "loop", site, node.iter), tests
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        site = ast.Constant(None) if self._only_raises(node.body) else self._loop_site(node.iter)
        runs_out = ast.Constant(not nodes_in(node, ast.Break | ast.Return | ast.Yield))
        self.generic_visit(node)
        node.iter = hook_call(node.iter, "loop", site, node.iter, runs_out)
        return node

    def _loop_site(self, items: ast.expr) -> ast.expr:
        return self._site("block", items, f"the loop over {ast.unparse(items)}")

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        guard = f" if {ast.unparse(node.guard)}" if node.guard else ""
        return self._block(node, node.pattern, f"case {ast.unparse(node.pattern)}{guard}")

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        return self._block(node, node, f"except {ast.unparse(node.type or ast.Name(''))}".strip())

    def _block(self, node: Any, place: Any, words: str) -> ast.AST:
        """Note when a block is entered, unless it only raises."""
        if self._only_raises(node.body):
            return self.generic_visit(node)
        site = self._site("block", place, words, no_cover=node.body[0].lineno in self._excused)
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(hook_call(place, "entered", site)), place))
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
                return hook_call(node, "tested", self._site("test", node, text), node)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        key, table = copy.deepcopy(node.slice), copy.deepcopy(node.value)
        self.generic_visit(node)
        is_worked_out = nodes_in(key, ast.Name) and not isinstance(key, ast.Slice)
        if is_worked_out and isinstance(node.ctx, ast.Load):
            node.slice = self._looked_up(node.slice, key, table, "[]")
        return node

    def _looked_up(self, value: ast.expr, key: ast.expr, table: ast.expr, use: str) -> ast.expr:
        """Return the key's new code, which notes it if the table stands in the source."""
        keys = self._tables.keys(table, use)
        if not keys or self._in_condition or len(self._tables.values(key)) == 1:
            return value
        outer, paths = self._tables.paths(table) if use in ("[]", "get") else ([], [])
        named = ast.Tuple([*outer, key], ast.Load()) if outer else key
        site = self._site("key", key, named, table, keys=paths or keys)
        return hook_call(key, "looked_up", site, value, *copy.deepcopy(outer))

    def visit_Match(self, node: ast.Match) -> ast.AST:
        """Note the subject, since entering `case "a" | "b"` shows only one of them."""
        key, patterns = copy.deepcopy(node.subject), [case.pattern for case in node.cases]
        ways = [way for case in patterns if isinstance(case, ast.MatchOr) for way in case.patterns]
        values = [way.value for way in ways if isinstance(way, ast.MatchValue)]
        self.generic_visit(node)
        node.subject = self._looked_up(node.subject, key, ast.Tuple(values, ast.Load()), "in")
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
            words = str(label.value) if isinstance(label, ast.Constant) else label
            mode, is_labelled = given.get("mode", ""), "label" in given
            hook, site = "round", self._site("round", node, words, mode, is_labelled=is_labelled)
        elif is_pair and (callee is min or callee is max):
            hook, site = "cap", self._comparison(callee.__name__, node, *arguments)
        elif is_pair and (callee is bisect_left or callee is bisect_right):
            keys = self._tables.members(arguments[0])
            hook, site = "place", self._site(callee.__name__, node, *arguments[::-1], keys=keys)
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
        call = hook_call(node, hook, site, *node.args)
        call.keywords = node.keywords
        return call

    def _method_call(self, node: ast.Call, method: ast.Attribute) -> ast.AST:
        owner, first = copy.deepcopy(method.value), copy.deepcopy(node.args[:1])
        self.generic_visit(node)
        if method.attr == "get" and first and not isinstance(first[0], ast.Starred):
            node.args[0] = self._looked_up(node.args[0], first[0], owner, "get")
            if not (self._tables.values(owner) or node.keywords or self._in_condition):
                # No entry of it is known, but a default that is always taken must not pass unsaid.
                site = self._site("found", node, first[0], owner)
                return hook_call(node, "fetched", site, method.value, *node.args)
        elif method.attr in _QUANTIZING and not self._in_condition:
            site = self._site("round", node, owner)
            node.args[:0] = site, method.value, ast.Constant(method.attr)
            node.func = hook_call(node, "quantized").func
        elif method.attr in _RESPELLINGS and not (first or node.keywords or self._in_condition):
            site = self._site("respell", node, owner, method.attr)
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
        return self._tables.known.get(node.id) if isinstance(node, ast.Name) else None
