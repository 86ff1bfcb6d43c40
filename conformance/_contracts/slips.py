"""Slips in a rule's file that Python accepts, and that would quietly leave inputs untried."""

import ast
import re
from collections.abc import Iterator

_POWER = re.compile(r"\b(2|10) \^ ([0-9]+)")
_TWO_WORDS = re.compile(r"""(["'][\w./-]+["'])\s*(?:#.*\s*)*(["'][\w./-]+["'])""")


def slips_in(source: str) -> Iterator[tuple[int, str]]:
    """The line of each, and what to do about it."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.BinOp) and (power := _power_in(node)):
            yield node.lineno, f"in Python, `^` is not a power. Write {power[1]}**{power[2]}."
        if isinstance(node, ast.Constant) and _is_thousands(node, source):
            yield node.lineno, "a comma splits a number in two. Write thousands as in 10_000."
        if isinstance(node, ast.Dict):
            for key in _overwritten(node):
                yield key.lineno, f"the key {key.value!r} is given twice. Rename or remove one."
        is_choice = isinstance(node, ast.Call) and ast.unparse(node.func).endswith("Choice")
        for item in getattr(node, "args" if is_choice else "elts", ()):
            if _is_joined(item) and (
                pair := _TWO_WORDS.match(ast.get_source_segment(source, item) or "")
            ):
                yield (
                    item.lineno,
                    f"Python joins {pair[1]} and {pair[2]}. Put a comma between them.",
                )


def _power_in(node: ast.BinOp) -> re.Match[str] | None:
    return _POWER.search(ast.unparse(node)) if isinstance(node.op, ast.BitXor) else None


def _is_thousands(node: ast.Constant, source: str) -> bool:
    is_padded = node.value == 0 and node.end_col_offset == node.col_offset + 3
    return is_padded and ast.get_source_segment(source, node) == "000"


def _overwritten(node: ast.Dict) -> Iterator[ast.Constant]:
    first: dict[object, str] = {}
    for key, value in zip(node.keys, map(ast.dump, node.values), strict=True):
        if isinstance(key, ast.Constant) and first.setdefault(key.value, value) != value:
            yield key


def _is_joined(item: ast.expr) -> bool:
    """Whether text takes more room in the source than its value and two quotes do."""
    if not (isinstance(item, ast.Constant) and isinstance(item.value, str)):
        return False
    width = (item.end_col_offset or 0) - item.col_offset
    return item.end_lineno != item.lineno or width > len(item.value.encode(errors="replace")) + 2
