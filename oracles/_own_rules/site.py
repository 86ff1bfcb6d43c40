"""A site: one place in a rule's source by which the search steers."""

import ast
import re
from dataclasses import dataclass
from typing import Any, Literal

_NO_COVER = re.compile(r"#\s*pragma:?\s*no\s*cover", re.IGNORECASE)


@dataclass(frozen=True)
class Site:
    """A place in the source that compares, caps, rounds, branches, loops, looks up or respells."""

    kind: Literal[
        "<", "<=", ">", ">=", "==", "!=", "in", "not in",
        "min", "max", "round", "test", "key", "found", "respell", "block", "branch",
        "bisect_left", "bisect_right",
    ]  # fmt: skip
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


def excused_lines(definition: ast.FunctionDef, source: str) -> set[int]:
    """Return the lines that have the pragma, and those of each block whose header has it."""
    marked = {at for at, line in enumerate(source.split("\n"), 1) if _NO_COVER.search(line)}
    excused = set(marked)
    for node in ast.walk(definition) if marked else ():
        start = getattr(getattr(node, "pattern", node), "lineno", 0)
        column = getattr(node, "col_offset", None)
        for block in (getattr(node, part, None) for part in ("body", "orelse")):
            if block and isinstance(block, list):
                is_elif = isinstance(block[0], ast.If) and block[0].col_offset == column
                if marked & {*range(start, block[0].lineno)} and not is_elif:
                    excused |= {*range(block[0].lineno, block[-1].end_lineno + 1)}
                start = block[-1].end_lineno + 1
    return excused
