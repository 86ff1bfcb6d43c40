"""An earlier run's report must not stand as the verdict of a run that never finished."""

import glob
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lastcent.reports import Report

from .._errors import CannotRun
from .._io.values import match
from .._stored.report_files import FORMS, write_reports
from .config import load_config

_OURS = re.compile(
    rb'\{\s*"format": 1,\s*"verdict"|# lastcent |<\?xml[^>]*>\s*<testsuites name="lastcent"'
    rb"|(?si:<!doctype html>.*<title>lastcent)"
)
_UNFINISHED = "This run did not finish, so there is no verdict. Its own output says why."


def void_reports(paths: Iterable[Path], inputs: Sequence[Path] = ()) -> None:
    """Replace each earlier report with one that says so. Any other file is left as it is."""
    for path in paths:
        with suppress(OSError, ValueError):
            is_input = any(path.resolve().is_relative_to(other.resolve()) for other in inputs)
            if path.suffix.lower() in FORMS and path.is_file() and not is_input:
                with path.open("rb") as file:
                    ours = _OURS.match(file.read(1000))
                if ours:
                    blank = Report(verdict="error", seed=0, results=[], warnings=[_UNFINISHED])
                    write_reports(blank, [path])


def void_configured_reports(reports: Any, config: Any, inputs: Sequence[Path] = ()) -> None:
    """The same where the settings were refused, and so only what was given can say where."""
    folder = Path.cwd()
    with suppress(CannotRun, TypeError, ValueError):
        if not reports:
            found = load_config(Path(config) if config else None)
            folder, reports = found.folder, found.table.get(match("report", found.table) or "", ())
        names = reports if isinstance(reports, list | tuple) else [reports]
        void_reports([folder / name for name in names], inputs)


def void_reports_of_command(words: Sequence[str]) -> None:
    """The same for a command line, which may be one that cannot be parsed."""
    if not words or words[0] not in ("check", "replay", "compare", "audit"):
        return
    given: dict[str, list[str]] = {"--report": [], "--config": []}
    others = []
    rest = iter(words[1:])
    for word in rest:
        flag, equals, value = word.partition("=")
        if flag in given:
            given[flag].append(value if equals else next(rest, ""))
        elif words[0] in ("replay", "audit"):
            others += [Path(word), *map(Path, glob.glob(word))]
    void_configured_reports(given["--report"], next(iter(given["--config"]), None), others)
