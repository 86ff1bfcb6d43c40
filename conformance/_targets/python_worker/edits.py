"""Lists small edits of the lines that ran, and of the constants and tables that they name."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .rewriting import FUNCTIONS, source_of

_WAYS = ("HALF_UP", "HALF_EVEN", "HALF_DOWN", "UP", "DOWN", "CEILING", "FLOOR")
_MODES = [f"ROUND_{way}" for way in _WAYS]
_FAMILIES = {
    "edge": ("< <=", "> >="),
    "comparison": ("< <= > >=", "== != >= <="),
    "condition": ("True False", "and or"),
    "rounding": ("int round", "floor ceil trunc"),
    "operator": ("+ -", "* / //", "= += -=", "min max", "bisect bisect_left bisect_right"),
}
"""For each sort of edit, the tokens that may stand for one another."""
_FRACTION = '__import__("fractions").Fraction'
_NUMBER = re.compile(r"""['"]?[0-9][0-9_]*(\.[0-9]+)?['"]?""")
_FLOAT = re.compile(r"[0-9_]+(\.[0-9_]*|[eE]-?[0-9]+)")
_SETTLED = ("False and ", "True or ")
_MOST_NAMES = 12

_Edit = tuple[str, int, str, str, str, str]
"""A file, a line, the sort of edit, and the new line as its head, its new part and its tail."""


def edits_for(ran: dict[str, list[int]]) -> list[_Edit]:
    """Return the edits. `ran` has every watched file, with its lines that ran."""
    files = []
    for path, lines in ran.items():
        with suppress(OSError, SyntaxError, ValueError):
            files.append(_File(path, lines))
    # A constant may be made of others, in any file.
    for _ in range(3):
        names = {name for file in files for name in file.names_used()}
        for file in files:
            file.choose_definitions(names)
    edits: dict[Any, _Edit] = {}
    for edit in (edit for file in files for edit in file.edits()):
        edits.setdefault((*edit[:2], *edit[3:]), edit)
    return list(edits.values())


class _File:
    def __init__(self, path: str, ran: list[int]) -> None:
        self._path, self._source = path, source_of(path)
        self._lines = self._source.split("\n")
        self._nodes: list[Any] = list(ast.walk(ast.parse(self._source)))
        looked_up = (node.slice for node in self._nodes if isinstance(node, ast.Subscript))
        self._keys = {key.id for key in looked_up if isinstance(key, ast.Name)}
        self._chosen: dict[int, list[str]] = {}
        """Each line to edit, with the names of its function's variables."""
        for function in (node for node in self._nodes if isinstance(node, FUNCTIONS)):
            inside = list(ast.walk(function))[1:]
            local = [node.arg for node in inside if isinstance(node, ast.arg)] + _stored(function)
            local = list(dict.fromkeys(local))[:_MOST_NAMES]
            statements = [it for it in inside if isinstance(it, ast.stmt) and it.lineno in ran]
            defaults = filter(None, [*function.args.defaults, *function.args.kw_defaults])
            for node in (*statements, *defaults) if statements else ():
                self._chosen |= dict.fromkeys(own_lines(node), local)

    def _chosen_nodes(self) -> list[Any]:
        return [node for node in self._nodes if getattr(node, "lineno", 0) in self._chosen]

    def names_used(self) -> list[str]:
        return [getattr(it, "id", None) or getattr(it, "attr", "") for it in self._chosen_nodes()]

    def choose_definitions(self, names: set[str]) -> None:
        """Choose the module's and its classes' assignments of these names."""
        for holder in (it for it in self._nodes if isinstance(it, (ast.Module, ast.ClassDef))):
            for statement in holder.body:
                if hasattr(statement, "value") and names.intersection(_stored(statement)):
                    self._chosen |= dict.fromkeys(own_lines(statement), [])

    def edits(self) -> Iterator[_Edit]:
        exact = dict(enumerate(self._lines, 1))
        # From right to left, so that several changes can be made to one line.
        for token in reversed(list(tokenize.generate_tokens(io.StringIO(self._source).readline))):
            (number, start), (last, end) = token.start, token.end
            if number == last and number in self._chosen:
                head, tail = self._lines[number - 1][:start], self._lines[number - 1][end:]
                for sort, text in _of_token(token.string, head):
                    yield self._path, number, sort, head, text, tail
                exact[number] = head + _in_fractions(token.string) + exact[number][end:]
        for number in self._chosen:
            if exact[number] != self._lines[number - 1]:
                yield self._path, number, "exact", "", exact[number], ""
        for node in self._chosen_nodes():
            for sort, old, text in self._of_node(node, self._chosen[node.lineno]):
                head, whole, tail = self._parted(old)
                if whole or sort == "condition":
                    yield self._path, old.lineno, sort, head, text, tail

    def _parted(self, node: Any) -> list[str]:
        """Return a node's line as head, text and tail. A node over several lines has no text."""
        line, start = self._lines[node.lineno - 1].encode(), node.col_offset
        end = node.end_col_offset if node.lineno == node.end_lineno else start
        return [part.decode() for part in (line[:start], line[start:end], line[end:])]

    def _of_node(self, node: Any, local: list[str]) -> Iterator[tuple[str, Any, str]]:
        """Yield edits, each as its sort, the node or a part of it, and the text in its place."""

        def text(part: Any) -> str:
            return self._parted(part)[1]

        if isinstance(node, (ast.If, ast.IfExp, ast.Compare)):
            test = getattr(node, "test", node)
            # A test over several lines stays, behind a word that settles it.
            others = ("False", "True", f"not ({text(test)})") if text(test) else _SETTLED
            yield from (("condition", test, other) for other in others)
        if isinstance(node, (ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.IfExp, ast.Call)):
            parts = getattr(node, "args", None) or ast.iter_child_nodes(node)
            for part in filter(None, (text(it) for it in parts if isinstance(it, ast.expr))):
                yield "operand", node, part if part.isidentifier() else f"({part})"
        if isinstance(node, ast.Call) and text(node.func).endswith(".quantize"):
            for mode in () if node.args[1:] or node.keywords else _MODES:
                yield "rounding", node, f'{text(node)[:-1]}, "{mode}")'
        if isinstance(node, ast.stmt) and local and not hasattr(node, "body"):
            yield "statement", node, "pass"
        is_read = isinstance(getattr(node, "ctx", None), ast.Load)
        if is_read and ((name := text(node)) in local or name.rpartition(".")[2].isupper()):
            yield from (("offset", node, f"({name} {sign} 1)") for sign in "+-")
            yield from (("name", node, other) for other in local if name in local and other != name)
        is_key = isinstance(node, ast.Assign) and text(node.targets[0]) in self._keys
        if local and (is_key or (is_read and isinstance(node, ast.Tuple))):
            key = getattr(node, "value", node)
            parts = ", ".join(map(text, key.elts if isinstance(key, ast.Tuple) else [key]))
            # What a cache's key lacks may be an attribute, or a list, which cannot be hashed.
            yield from (("key", key, f"({parts}, {it})") for it in (*local, "repr(locals())"))


def _of_token(token: str, head: str) -> Iterator[tuple[str, str]]:
    """Yield the tokens to try in the place of one, each after the sort of that edit."""
    if token.strip("'\"") in _MODES:
        # A mode is its name as text, so only one that is an attribute needs to stay a name.
        yield from (("rounding", it if head.endswith(".") else f'"{it}"') for it in _MODES)
    for sort, families in _FAMILIES.items():
        for family in (family.split() for family in families if token in family.split()):
            yield from ((sort, other) for other in family if other != token)
    if _NUMBER.fullmatch(token):
        # The kit chooses the other values.
        yield "number", token


def _in_fractions(token: str) -> str:
    """Return a division, a float or the name `float` in fractions, with no need of an import."""
    others = {"/": f"* {_FRACTION}(1) /", "float": _FRACTION}
    return f'{_FRACTION}("{token}")' if _FLOAT.fullmatch(token) else others.get(token, token)


def own_lines(node: Any) -> range:
    """Return a node's lines, without those of a block that it opens."""
    body = getattr(node, "body", None)
    last = max(node.lineno, body[0].lineno - 1) if type(body) is list else node.end_lineno
    return range(node.lineno, last + 1)


def _stored(node: ast.AST) -> list[str]:
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]
