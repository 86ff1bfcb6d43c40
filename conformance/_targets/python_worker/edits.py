"""Lists small edits of the lines that ran, and of the constants and tables that they name."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .swapping import source_of

_OPERATORS = {
    "<": ("<=", ">", ">="),
    "<=": ("<", ">=", ">"),
    ">": (">=", "<", "<="),
    ">=": (">", "<=", "<"),
    "==": ("!=", ">=", "<="),
    "!=": ("==",),
    "in": ("not in",),
    "not in": ("in",),
    "+": ("-",),
    "-": ("+",),
    "*": ("//", "/"),
    "/": ("//", "*"),
    "//": ("/", "*"),
    "+=": ("=", "-="),
    "-=": ("=", "+="),
    "=": ("+=",),
    "and": ("or",),
    "or": ("and",),
}
_MODES = ("HALF_UP", "HALF_EVEN", "HALF_DOWN", "UP", "DOWN", "CEILING", "FLOOR")
_FAMILIES = (("min", "max"), ("floor", "ceil", "trunc"), ("bisect_left", "bisect_right", "bisect"))
_UNWRAPPED = ("abs", "float", "int", "round", "max", "min", "floor", "ceil", "sorted", "set")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
_FLOATS = re.compile(r"""(?<![\w.'"])[0-9]+\.[0-9]+|\bfloat\b|(?<!/)/(?!/)""")
_MOST_NAMES = 12

Edit = tuple[int, int, int, str, str]
"""A line, the start and the end of a part of it in bytes, the sort of edit, and the new part."""


def edits_for(ran: dict[str, list[int]]) -> list[tuple[Any, ...]]:
    """Return edits, each after its path. `ran` has every watched file, with its lines that ran."""
    files = {}
    for path in ran:
        with suppress(OSError, SyntaxError, ValueError):
            files[path] = _File(source_of(path), set(ran[path]))
    names = {name for file in files.values() for name in file.names_read()}
    # A constant may be made of others, in any file.
    for _ in range(3):
        names |= {name for file in files.values() for name in file.choose_definitions(names)}
    return [(path, *edit) for path, file in files.items() for edit in dict.fromkeys(file.edits())]


class _File:
    def __init__(self, source: bytes, lines: set[int]) -> None:
        self._lines, tree = source.splitlines(), ast.parse(source)
        self._chosen: dict[Any, list[str]] = {}
        """Each statement to edit, with the names of its function's variables."""
        classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
        looked_up = (node.slice for node in ast.walk(tree) if isinstance(node, ast.Subscript))
        self._keys = {name.id for name in _names(looked_up)}
        self._outer = [statement for it in classes for statement in it.body] + tree.body
        for function in (node for node in ast.walk(tree) if isinstance(node, _FUNCTIONS)):
            inside = list(ast.walk(function))
            local = [node.arg for node in inside if isinstance(node, ast.arg)]
            local += [node.id for node in _names(inside) if isinstance(node.ctx, ast.Store)]
            ran = [
                node for node in inside[1:] if isinstance(node, ast.stmt) and node.lineno in lines
            ]
            self._chosen.update(dict.fromkeys(ran, list(dict.fromkeys(local))[:_MOST_NAMES]))
            self._chosen.update({function.args: []} if ran else {})

    def names_read(self) -> set[str]:
        parts = [part for statement in self._chosen for part in _parts(statement)]
        return {getattr(part, "id", None) or getattr(part, "attr", "") for part in parts}

    def choose_definitions(self, names: set[str]) -> set[str]:
        """Add the module's and its classes' assignments of these names. Return all names read."""
        for statement in self._outer:
            if isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
                targets = getattr(statement, "targets", None) or [statement.target]  # type: ignore[union-attr]
                if any(name.id in names for it in targets for name in _names(ast.walk(it))):
                    self._chosen.setdefault(statement, [])
        return self.names_read()

    def edits(self) -> Iterator[Edit]:
        for statement, local in self._chosen.items():
            if local:
                yield from self._of_statement(statement, local)
            for part in _parts(statement):
                yield from self._of_operator(part)
                for sort, text in self._of_expression(part, local):
                    yield from self._instead(part, sort, text)

    def _text(self, node: Any) -> str:
        is_one_line = node.lineno == node.end_lineno
        part = self._lines[node.lineno - 1][node.col_offset : node.end_col_offset]
        return part.decode(errors="replace") if is_one_line else ""

    def _instead(self, node: Any, sort: str, text: str) -> Iterator[Edit]:
        if text and self._text(node):
            yield node.lineno, node.col_offset, node.end_col_offset, sort, text

    def _of_statement(self, statement: Any, local: list[str]) -> Iterator[Edit]:
        is_key = (
            isinstance(statement, ast.Assign) and self._text(statement.targets[0]) in self._keys
        )
        if is_key and not isinstance(value := statement.value, ast.Tuple):
            for name in local:
                yield from self._instead(value, "key", f"({self._text(value)}, {name})")
        if isinstance(statement, (ast.If, ast.IfExp)):
            test = statement.test
            for truth in ("False", "True"):
                yield from self._instead(test, "condition", truth)
            if not self._text(test):
                yield test.lineno, test.col_offset, test.col_offset, "condition", "False and "
        elif not hasattr(statement, "body") and not isinstance(statement, ast.arguments):
            if (value := getattr(statement, "value", None)) and _FLOATS.search(self._text(value)):
                yield from self._instead(value, "exact", _FLOATS.sub(_exact, self._text(value)))
            yield from self._instead(statement, "statement", "pass")

    def _of_operator(self, node: Any) -> Iterator[Edit]:
        """Yield other operators for the one that stands between two operands on a line."""
        sides: list[Any] = [
            getattr(node, name, None) for name in ("left", "target", "right", "value")
        ]
        if isinstance(node, (ast.Compare, ast.BoolOp)):
            sides = getattr(node, "values", None) or [node.left, *node.comparators]  # type: ignore[union-attr]
        elif not isinstance(node, (ast.BinOp, ast.AugAssign)):
            sides = [*node.targets[-1:], node.value] if isinstance(node, ast.Assign) else []
        sides = [side for side in sides if side]
        for left, right in zip(sides, sides[1:]):
            start = left.end_col_offset if left.end_lineno == right.lineno else 0
            between = self._lines[right.lineno - 1][start : right.col_offset]
            old = between.strip(b" \t()")
            at, sort = start + between.find(old), type(node).__name__
            for new in _OPERATORS.get(old.decode(errors="replace"), ()):
                is_edge = new[0] in "<>" and new[0] == chr(old[0])
                kind = "edge" if is_edge else "comparison" if sort == "Compare" else "operator"
                yield right.lineno, at, at + len(old), kind, new

    def _of_expression(self, node: Any, local: list[str]) -> Iterator[tuple[str, str]]:
        text = self._text(node) if isinstance(node, ast.expr) else ""
        if isinstance(node, ast.Constant) and type(node.value) is bool:
            yield "condition", str(not node.value)
        elif isinstance(node, ast.Constant) and _NUMBER.fullmatch(
            text.strip("'\"").replace("_", "")
        ):
            # The kit chooses the other values.
            yield "number", text
        elif isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
            yield from _of_name(text, local)
        elif isinstance(node, ast.BinOp):
            yield from (("operand", self._text(side)) for side in (node.left, node.right))
        elif isinstance(node, ast.BoolOp):
            yield from (("condition", self._text(value)) for value in node.values)
        elif isinstance(node, ast.UnaryOp):
            yield "operand", self._text(node.operand)
        elif isinstance(node, ast.IfExp):
            yield from (("condition", self._text(side)) for side in (node.body, node.orelse))
        elif isinstance(node, ast.Compare):
            yield from (("condition", truth) for truth in ("False", "True"))
        elif isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Load) and text:
            inner = (text[1:-1] if text[0] + text[-1] == "()" else text).rstrip(", ")
            yield from (("key", f"({inner}, {name})") for name in local)
        elif isinstance(node, ast.Call) and node.args and text:
            name, first = self._text(node.func), self._text(node.args[0])
            if name.rpartition(".")[2] in _UNWRAPPED:
                yield from (("operand", f"({self._text(it)})") for it in node.args[:2])
            if name in ("int", "round") and not node.args[1:]:
                yield "rounding", f"{'round' if name == 'int' else 'int'}({first})"
            if name.endswith(".quantize") and not (node.args[1:] or node.keywords):
                yield from (("rounding", f'{text[:-1]}, "ROUND_{mode}")') for mode in _MODES)
        if isinstance(node, ast.Constant) and text.strip("'\"").startswith("ROUND_"):
            yield from (("rounding", f'"ROUND_{mode}"') for mode in _MODES)


def _exact(found: re.Match[str]) -> str:
    """Return a division, a float or a call of `float` in fractions, with no need of an import."""
    fraction = '__import__("fractions").Fraction'
    others = {"/": f"* {fraction}(1) /", "float": fraction}
    return others.get(found[0], f'{fraction}("{found[0]}")')


def _of_name(text: str, local: list[str]) -> Iterator[tuple[str, str]]:
    owner, dot, name = text.rpartition(".")
    if name.startswith("ROUND_"):
        # A mode is its name as text, so it needs no import.
        for mode in _MODES:
            yield "rounding", f"{owner}.ROUND_{mode}" if owner else f'"ROUND_{mode}"'
    for family in (family for family in _FAMILIES if name in family):
        yield from (("operator", f"{owner}{dot}{other}") for other in family if other != name)
    if text in local:
        yield from (("name", other) for other in local if other != text)
    if text in local or (name.isupper() and not name.startswith("ROUND_")):
        yield from (("offset", f"({text} {sign} 1)") for sign in "+-")


def _names(nodes: Any) -> list[ast.Name]:
    return [node for node in nodes if isinstance(node, ast.Name)]


def _parts(statement: Any) -> Iterator[Any]:
    """Yield a statement and its expressions, but not the statements inside it."""
    yield statement
    for name, value in ast.iter_fields(statement):
        for child in value if isinstance(value, list) else [value]:
            is_part = isinstance(child, ast.AST) and not isinstance(child, ast.stmt)
            if is_part and name not in ("annotation", "returns"):
                yield from _parts(child)
