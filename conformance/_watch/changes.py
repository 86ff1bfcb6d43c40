"""Finds the lines in which two versions differ, and which of those a case runs."""

import ast
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from lastcent.reports import Failure
from lastcent.reports._internal import Suspect

from .._io.files import shown
from .source import excerpts
from .watched import Point

Line = tuple[str, int]
_MOST_SUSPECTS = 3
_CHANGED = "It changed since OLD."


class Changes:
    """The statements that each side has, and the other side's copy of that file lacks."""

    def __init__(self, old_files: Sequence[str], new_files: Sequence[str]) -> None:
        self._lines: set[Line] = set()
        self._constants: set[Line] = set()
        """NEW's changed assignments outside any function, which every case rests on."""
        self._new = set(map(os.path.realpath, new_files))
        for files, others in ((old_files, new_files), (new_files, old_files)):
            for number, file in enumerate(map(os.path.realpath, files if others else ())):
                self._add(file, others[0] if number == 0 else _twin(file, others))

    def not_run(self, statements: Collection[tuple[Point, bool]]) -> dict[str, list[int]]:
        """Return NEW's changed lines that no case ran."""
        ran = {_real(point[:2]) for point, has_run in statements if has_run}
        return _by_file({_real(point[:2]) for point, _ in statements} & self._lines - ran)

    def point_out(self, failure: Failure, ran: Iterable[Line]) -> None:
        """Give a failure the changed lines that its case ran. NEW's are its first suspects."""
        changed = set(map(_real, ran)) & self._lines
        own = sorted(line for line in changed if line[0] in self._new) or sorted(self._constants)
        failure.changed_lines = _by_file(changed.union(own))
        known = {(suspect.file, suspect.line): suspect for suspect in failure.suspects}
        places = [(shown(Path(file)), line) for file, line in own]
        likely = [place for place in places if place in known or len(own) <= _MOST_SUSPECTS]
        first = {place: Suspect(file=place[0], line=place[1], why=_CHANGED) for place in likely}
        edited = {place: suspect for place, suspect in known.items() if suspect.edit}
        new = set(map(shown, map(Path, self._new)))
        ranked = [known.get(place) or first[place] for place in edited | first | known]
        failure.suspects = [suspect for suspect in ranked if suspect.file in new][:_MOST_SUSPECTS]
        lines: dict[str, list[int]] = {}
        for suspect in failure.suspects:
            lines.setdefault(suspect.file, []).append(suspect.line)
        failure.source = excerpts(lines)

    def _add(self, file: str, twin: str | None) -> None:
        lines, others = _stripped(file), _stripped(twin) if twin else []
        blocks = SequenceMatcher(None, lines, others).get_opcodes() if lines != others else ()
        changed = {
            n + 1 for tag, start, end, *_ in blocks if tag != "equal" for n in range(start, end)
        }
        self._lines |= {(file, line) for line in changed}
        with suppress(OSError, SyntaxError, ValueError, RecursionError):
            tree = ast.parse(Path(file).read_bytes() if changed and file.endswith(".py") else "")
            self._lines |= {(file, node.lineno) for node in _touched(ast.walk(tree), changed)}
            assigned = (n for n in tree.body if isinstance(n, ast.Assign | ast.AnnAssign))
            for node in _touched(assigned if file in self._new else (), changed):
                self._constants |= {(file, n) for n in changed.intersection(_own_lines(node))}


def _touched(nodes: Iterable[ast.AST], changed: set[int]) -> Iterator[ast.stmt]:
    statements = (node for node in nodes if isinstance(node, ast.stmt))
    return (node for node in statements if changed.intersection(_own_lines(node)))


def _own_lines(node: ast.stmt) -> range:
    """Return a statement's lines, without those of a block that it opens."""
    body = getattr(node, "body", None)
    return range(node.lineno, body[0].lineno if body else (node.end_lineno or node.lineno) + 1)


def _twin(file: str, others: Sequence[str]) -> str | None:
    """Return the other side's file of the same name whose path ends most like this one."""
    namesakes = [other for other in others if Path(other).name == Path(file).name]
    return max(
        namesakes,
        key=lambda other: len(os.path.commonprefix([file[::-1], other[::-1]])),
        default=None,
    )


def _stripped(file: str) -> list[bytes]:
    with suppress(OSError):
        return [line.strip() for line in Path(file).read_bytes().splitlines()]
    return []


def _real(line: Line) -> Line:
    return os.path.realpath(line[0]), line[1]


def _by_file(lines: Iterable[Line]) -> dict[str, list[int]]:
    by_file: dict[str, list[int]] = {}
    for file, line in sorted(lines):
        by_file.setdefault(shown(Path(file)), []).append(line)
    return by_file
