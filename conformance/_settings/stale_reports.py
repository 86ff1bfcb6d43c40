"""Voids an earlier run's reports when this run's settings are refused, so that none stands."""

import glob
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._errors import CannotRun
from .._io.values import match
from .._stored.report_files import void_reports
from .config import load_config


def void_configured_reports(reports: Any, config: Any, inputs: Sequence[Path] = ()) -> None:
    """Void the reports that were given, or else those of the config, as far as it can be read."""
    folder = Path.cwd()
    with suppress(CannotRun, TypeError, ValueError):
        if not reports:
            found = load_config(Path(config) if config else None)
            folder, reports = found.folder, found.table.get(match("report", found.table) or "", ())
        names = reports if isinstance(reports, list | tuple) else [reports]
        void_reports([folder / name for name in names], inputs)


def void_reports_of_command(words: Sequence[str]) -> None:
    """Void the reports of a command line, which may be one that cannot be parsed."""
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
