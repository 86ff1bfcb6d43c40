"""The sites of one function: where it compares, caps, rounds, branches or looks up.

Each becomes a call of the oracle that runs it, which notes the step. A fault changes one such call.
"""

import ast
import copy
import re
from bisect import bisect_left, bisect_right
from contextlib import suppress
from dataclasses import dataclass
from enum import EnumType
from typing import Any

from .language import require, rounded
from .rewrite import hook_call, hook_step, nodes_in
from .tables import Tables, column

_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_SIGNS |= {ast.In: "in", ast.NotIn: "not in"}
_RESPELLINGS = ("upper", "lower", "casefold", "strip", "lstrip", "rstrip")
_QUANTIZING = ("quantize", "to_integral", "to_integral_value")
_LEAVING = ast.Return | ast.Continue | ast.Break
_HAS_BLOCKS = ast.stmt | ast.ExceptHandler | ast.match_case
# One at the end of code that is commented out does not count.
_NO_COVER = re.compile(r"\s*([^#\s].*)?#\s*pragma:?\s*no\s*cover", re.IGNORECASE)


@dataclass
class Site:
    """A place in a rule's source by which the search steers."""

    kind: str
    """A comparison's sign, or min, max, bisect_left, bisect_right, round, test, key, found,
    respell, block or branch."""
    line: int
    left: str
    """The source of the left side, a rounding's label, or words for a block or a branch."""
    right: str
    """The source of the right side, of a rounding's mode or of a table, or a method of text."""
    is_labelled: bool = False
    keys: tuple[Any, ...] = ()
    """Those of the table that is looked in, or the column that one side runs over."""
    has_keys_left: bool = False
    file: str = ""
    only_raises: bool = False
    """Whether this is a branch that gives no answer."""
    no_cover: bool = False
    """Whether `# pragma: no cover` excuses it."""


def excused_lines(source: str) -> set[int]:
    """Return the lines that have the pragma, and those of each block whose header has it."""
    marked = {at for at, line in enumerate(source.split("\n"), 1) if _NO_COVER.match(line)}
    excused = set(marked)
    # A target may be written for a later Python than the kit's. Then only the lines count.
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in nodes_in(ast.parse(source), _HAS_BLOCKS) if marked else ():
            start, indent = getattr(node, "pattern", node).lineno, getattr(node, "col_offset", None)
            for block in filter(None, (getattr(node, part, None) for part in ("body", "orelse"))):
                is_elif = isinstance(block[0], ast.If) and block[0].col_offset == indent
                if marked & {*range(start, block[0].lineno)} and not is_elif:
                    excused |= {*range(block[0].lineno, block[-1].end_lineno + 1)}
                start = [*block, *getattr(node, "handlers", ())][-1].end_lineno + 1
    return excused


class SiteFinder(ast.NodeTransformer):
    """Each method reads a node as it was written, puts in its hooks, and then visits its parts."""

    def __init__(self, sites: list[Site], tables: Tables, file: str, excused: set[int]) -> None:
        self._sites, self._tables, self._file, self._excused = sites, tables, file, excused
        self._following: dict[ast.AST, list[ast.stmt]] = {}

    def add_to(self, definition: ast.FunctionDef) -> None:
        """Change the function's definition in place, and add its sites to the list."""
        # No target is asked about the far side of a `require` or an `assert`, and a loop's test
        # that is off by one gives no answer at all. So in these, only figures have sites.
        conditions = [call for call in nodes_in(definition, ast.Call) if self._is_require(call)]
        conditions += [node.test for node in nodes_in(definition, ast.Assert | ast.While)]
        self._in_conditions = set(nodes_in(conditions, ast.AST))
        definition.body = self.visit(ast.Module(definition.body, [])).body

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for block in (getattr(node, part, []) for part in ("body", "orelse")):
            for at, statement in enumerate(block) if isinstance(block, list) else ():
                self._following[statement] = block[at + 1 :]
        if isinstance(node, ast.If) and node.orelse and isinstance(node.body[-1], _LEAVING):
            self._following[node.orelse[-1]] = self._following[node]
        return super().generic_visit(node)

    def _site(self, kind: str, node: Any, left: Any, right: Any = "", **details: Any) -> int:
        """Add a site and return its number. Each side is words, or the node whose source it is."""
        left, right = (side if type(side) is str else ast.unparse(side) for side in (left, right))
        details["keys"] = tuple(sorted(details.get("keys", ()), key=repr))
        details["no_cover"] = node.lineno in self._excused or details.get("no_cover", False)
        self._sites.append(Site(kind, node.lineno, left, right, file=self._file, **details))
        return len(self._sites) - 1

    def _comparison(self, kind: str, node: ast.expr, left: ast.expr, right: ast.expr) -> int:
        for side, other in ((left, right), (right, left)):
            if (keys := column(self._tables.values(side))) and not self._tables.values(other):
                return self._site(kind, node, left, right, keys=keys, has_keys_left=side is left)
        return self._site(kind, node, left, right)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if node in self._in_conditions or not _can_split(node):
            if isinstance(node.ops[-1], ast.In | ast.NotIn):
                node.comparators[-1] = hook_call(node, "searchable", node.comparators[-1])
            return self.generic_visit(node)
        pairs: list[ast.expr] = []
        lefts = [node.left, *copy.deepcopy(node.comparators[:-1])]
        for left, op, right in zip(lefts, node.ops, node.comparators, strict=True):
            if isinstance(op, ast.In | ast.NotIn):
                site = self._site(_SIGNS[type(op)], node, left, right)
                pairs.append(hook_call(node, "contains", site, self._key(left, right, "in"), right))
            else:
                site = self._comparison(_SIGNS[type(op)], node, left, right)
                pairs.append(hook_call(node, "compare", site, left, right))
        return self.generic_visit(ast.BoolOp(ast.And(), pairs) if pairs[1:] else pairs[0])

    def visit_If(self, node: ast.If | ast.IfExp) -> ast.AST:
        if node not in self._in_conditions:
            words, other = f"the branch where {ast.unparse(node.test)} is", node.orelse
            if isinstance(node, ast.If) and not other and isinstance(node.body[-1], _LEAVING):
                other = self._following[node]
            ways = self._branch(node.body, f"{words} true"), self._branch(other, f"{words} false")
            node.test = hook_call(node, "branch", self._tested(node.test), *ways)
        return self.generic_visit(node)

    visit_IfExp = visit_If

    def _branch(self, way: Any, words: str) -> int | None:
        if not (block := way if isinstance(way, list) else [way]):
            return None
        return self._site("branch", block[0], words, only_raises=self._only_raises(block))

    def _tested(self, node: ast.expr) -> ast.expr:
        """Give a site to each part of a test that is no comparison, so that it goes both ways."""
        if isinstance(node, ast.BoolOp):
            node.values = list(map(self._tested, node.values))
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self._tested(node.operand)
        elif not (type(node) is ast.Constant or node in self._in_conditions or _can_split(node)):
            return hook_call(node, "tested", self._site("test", node, node), node)
        return node

    def _only_raises(self, block: list[Any]) -> bool:
        match block[-1]:
            case ast.Raise() | ast.Assert(ast.Constant(False | 0)):
                return not nodes_in(block, _LEAVING)
            case ast.Expr(ast.Call(args=[ast.Constant(False | 0)]) as call):
                return self._is_require(call)
            case ast.Expr(ast.Call(ast.Attribute(attr="fell_through"))):
                return len(block) == 1
        return False

    def _is_require(self, call: ast.Call) -> bool:
        return self._tables.named(call.func) is require

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        if isinstance(node, ast.For):
            is_idle = self._only_raises(node.body)
            runs_out = not nodes_in(node, ast.Break | ast.Return | ast.Yield)
        else:
            is_idle, runs_out = node in self._in_conditions, False
            node.ifs = list(map(self._tested, node.ifs))
        words = f"the loop over {ast.unparse(node.iter)}"
        site = None if is_idle else self._site("block", node.iter, words)
        node.iter = hook_call(node.iter, "loop", site, node.iter, runs_out)
        return self.generic_visit(node)

    visit_comprehension = visit_For

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        # No case with an answer runs the message, so that has no sites.
        node.test = self.visit(node.test)
        return node

    def visit_While(self, node: ast.While) -> ast.AST:
        self._block(node, node, f"the loop while {ast.unparse(node.test)}")
        node.body.insert(0, hook_step(node, "count_round"))
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        guard = f" if {ast.unparse(node.guard)}" if node.guard else ""
        return self._block(node, node.pattern, f"case {ast.unparse(node.pattern)}{guard}")

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        return self._block(node, node, f"except {ast.unparse(node.type or ast.Name(''))}".strip())

    def _block(self, node: Any, place: Any, words: str) -> ast.AST:
        """Note when a block is entered, unless it only raises."""
        if not self._only_raises(node.body):
            site = self._site("block", place, words, no_cover=node.body[0].lineno in self._excused)
            node.body.insert(0, hook_step(place, "entered", site))
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        is_worked_out = nodes_in(node.slice, ast.Name) and not isinstance(node.slice, ast.Slice)
        if is_worked_out and isinstance(node.ctx, ast.Load):
            node.slice = self._key(node.slice, node.value, "[]")
        return self.generic_visit(node)

    def visit_Match(self, node: ast.Match) -> ast.AST:
        """Note the subject, since entering `case "a" | "b"` shows only one of them."""
        patterns = [case.pattern for case in node.cases]
        ways = [way for case in patterns if isinstance(case, ast.MatchOr) for way in case.patterns]
        values = [way.value for way in ways if isinstance(way, ast.MatchValue)]
        node.subject = self._key(node.subject, ast.Tuple(values, ast.Load()), "in")
        return self.generic_visit(node)

    def _key(self, key: ast.expr, table: ast.expr, use: str) -> ast.expr:
        """Return a key's new code, which notes it if the table stands in the source."""
        keys = self._tables.keys(table, use)
        if not keys or key in self._in_conditions or len(self._tables.values(key)) == 1:
            return key
        outer, paths = self._tables.paths(table) if use in ("[]", "get") else ([], [])
        named = ast.Tuple([*outer, key], ast.Load()) if outer else key
        site = self._site("key", key, named, table, keys=paths or keys)
        return hook_call(key, "looked_up", site, key, *copy.deepcopy(outer))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if hook := self._hook_for_function(node) or self._hook_for_method(node):
            call = hook_call(node, *hook)
            node.func, node.args = call.func, call.args + node.args
        return self.generic_visit(node)

    def _hook_for_function(self, node: ast.Call) -> list[Any] | None:
        """Return the hook to call in a function's place, and what goes before its arguments."""
        callee, arguments = self._tables.named(node.func), node.args
        count = 0 if node.keywords or ast.Starred in map(type, arguments) else len(arguments)
        if callee is rounded:
            given = dict(zip(("value", "mode", "label"), arguments, strict=False))
            given |= {keyword.arg or "": keyword.value for keyword in node.keywords}
            label = given.get("label") or given.get("value") or node
            words = str(label.value) if isinstance(label, ast.Constant) else label
            mode, is_labelled = given.get("mode", ""), "label" in given
            return ["round", self._site("round", node, words, mode, is_labelled=is_labelled)]
        if count == 2 and (callee is min or callee is max):
            return ["cap", self._comparison(callee.__name__, node, *arguments)]
        if count == 2 and (callee is bisect_left or callee is bisect_right):
            keys = column(self._tables.rows(arguments[0]))
            return ["place", self._site(callee.__name__, node, *arguments[::-1], keys=keys)]
        if count == 1 and isinstance(callee, EnumType):
            node.args = [self._key(arguments[0], node.func, "()")]
        elif count == 1 and callee is bool:
            node.args = [self._tested(arguments[0])]
        return None

    def _hook_for_method(self, node: ast.Call) -> list[Any] | None:
        match None if node in self._in_conditions else node:
            case ast.Call(ast.Attribute(table, "get"), [key, *_]) if type(key) is not ast.Starred:
                if not (self._tables.values(table) or node.keywords):
                    # No entry is known, but a default that is always taken must not pass unsaid.
                    return ["fetched", self._site("found", node, key, table), table]
                node.args[0] = self._key(key, table, "get")
            case ast.Call(ast.Attribute(number, name)) if name in _QUANTIZING:
                return ["quantized", self._site("round", node, number), number, name]
            case ast.Call(ast.Attribute(text, name), [], []) if name in _RESPELLINGS:
                return ["respelt", self._site("respell", node, text, name), text]
        return None


def _can_split(node: ast.expr) -> bool:
    """Return whether this is a comparison, or a chain of them, that can become one site each."""
    if not isinstance(node, ast.Compare) or not all(type(op) in _SIGNS for op in node.ops):
        return False
    # The middle of a chain is worked out twice, which a call might not bear.
    return not nodes_in(node.comparators[:-1], ast.Call | ast.NamedExpr)
