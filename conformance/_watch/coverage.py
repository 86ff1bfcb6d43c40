"""Says what ran: of the functions that were entered, and of the lines in which versions differ."""

import ast
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from os.path import basename, commonprefix, realpath

from lastcent.reports import Failure
from lastcent.reports._internal import Coverage, Suspect

from .._errors import CannotRun
from .._io.files import read_source
from .._settings.address import Address
from .._settings.settings import Settings
from .._targets.python_worker.edits import own_lines
from .source import MOST_SUSPECTS, Line, by_file, give_suspects
from .watch import Point


def coverage_of(statements: Collection[tuple[Point, bool]]) -> Coverage | None:
    """Return the coverage of every job together. A line ran if all its statements did."""
    if not statements:
        return None
    ran = {point for point, has_run in statements if has_run}
    entered = {(point.file, point.function) for point in ran}
    counted = {point for point, _ in statements if (point.file, point.function) in entered}
    total, missed = len({point[:2] for point in counted}), {point[:2] for point in counted - ran}
    return Coverage(run=total - len(missed), total=total, not_run=by_file(missed))


def require_a_module(addresses: Iterable[Address], settings: Settings) -> None:
    """Refuse the options that need to see inside a target that is a program or a service."""
    *_, address = addresses
    for flag in ("cover", "locate", "watch"):
        if getattr(settings, flag) and address.kind != "target":
            raise CannotRun(
                f"--{flag} needs a module to watch, and the kit cannot see inside "
                f"--{address.kind}. Remove it, or name a Python or JavaScript file."
            )


def under_cover(coverage: Coverage | None, percent: float | None) -> str:
    """Return why `--cover` is not met, if it is not."""
    if percent and not (coverage and coverage.total):
        return (
            "--cover is not met, since no code of the target could be watched. If it is in an "
            "installed library, name that with --watch."
        )
    if not percent or not coverage or 100 * coverage.run >= percent * coverage.total:
        return ""
    return (
        f"{coverage.run:,} of {coverage.total:,} statements ran, which is under --cover "
        f"{percent:g}. Widen the rule or the limits to reach the rest, or mark them with "
        "`# pragma: no cover`."
    )


class Changes:
    """The statements that each side has, and the other side's copy of that file lacks."""

    def __init__(self, old_files: Sequence[str], new_files: Sequence[str]) -> None:
        self._lines: set[Line] = set()
        self._constants: set[Line] = set()
        """NEW's changed assignments outside any function, which every case rests on."""
        self._new = set(map(realpath, new_files))
        for files, others in ((old_files, new_files), (new_files, old_files)):
            for number, file in enumerate(map(realpath, files if others else ())):
                self._add(file, others[0] if number == 0 else _twin(file, others))

    def not_run(self, statements: Collection[tuple[Point, bool]]) -> dict[str, list[int]]:
        """Return NEW's changed lines that no case ran."""
        ran = {_real(*point[:2]) for point, has_run in statements if has_run}
        return by_file({_real(*point[:2]) for point, _ in statements} & self._lines - ran)

    def point_out(self, failure: Failure, ran: Iterable[Line]) -> None:
        """Give a failure the changed lines that its case ran. NEW's are its first suspects."""
        changed = {_real(*line) for line in ran} & self._lines
        own = sorted(line for line in changed if line[0] in self._new) or sorted(self._constants)
        failure.changed_lines = by_file(changed.union(own))
        known = {_real(suspect.file, suspect.line): suspect for suspect in failure.suspects}
        edited = [line for line, suspect in known.items() if suspect.edit]
        likely = [line for line in own if line in known or len(own) <= MOST_SUSPECTS]
        others = {it: Suspect(file=it[0], line=it[1], why="It changed since OLD.") for it in likely}
        ranked = (line for line in (*edited, *likely, *known) if line[0] in self._new)
        give_suspects(failure, map((others | known).__getitem__, ranked))

    def _add(self, file: str, twin: str) -> None:
        lines, others = (list(map(str.strip, read_source(it).split("\n"))) for it in (file, twin))
        if lines == others:
            return
        blocks = SequenceMatcher(None, lines, others).get_matching_blocks()
        kept = {start + step for start, _, size in blocks for step in range(size)}
        changed = {index + 1 for index in range(len(lines)) if index not in kept}
        self._lines |= {(file, line) for line in changed}
        with suppress(SyntaxError, ValueError, RecursionError):
            tree = ast.parse(read_source(file) if file.endswith(".py") else "")
            for node in (node for node in ast.walk(tree) if isinstance(node, ast.stmt)):
                touched = {(file, line) for line in changed.intersection(own_lines(node))}
                self._lines |= {(file, node.lineno)} if touched else set()
                if isinstance(node, ast.Assign | ast.AnnAssign) and node.col_offset == 0:
                    self._constants |= touched if file in self._new else set()


def _twin(file: str, others: Sequence[str]) -> str:
    """Return the other side's file of the same name whose path ends most like this one."""
    namesakes = [other for other in others if basename(other) == basename(file)]
    return max(namesakes, key=lambda it: len(commonprefix([file[::-1], it[::-1]])), default="")


def _real(file: str, line: int) -> Line:
    return realpath(file), line
