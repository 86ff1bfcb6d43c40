"""Reports as files: the format follows from the extension."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from lastcent.reports import Report, render
from lastcent.reports._results import FORMAT

from ._errors import CannotRun
from ._files import read_text, require_writable, shown, unwritable, write_whole
from ._json import BadJson, loads
from ._json_stream import MAX_REPORT_BYTES

_FORMS: dict[str, Any] = {".json": "json", ".xml": "junit", ".md": "markdown", ".html": "html"}


def check_paths(paths: Iterable[Path]) -> None:
    """Called before a run, so that an hour's hunt is not lost to a slip."""
    for path in paths:
        if path.suffix.lower() not in _FORMS:
            raise CannotRun(
                f"The report {shown(path)} has no known format. End it in {', '.join(_FORMS)}."
            )
        require_writable(path)


def write_reports(report: Report, paths: Iterable[Path]) -> None:
    """If one cannot be written after all, the report says so, and it does not pass."""
    for path in paths:
        try:
            write_whole(path, [render(report, _FORMS[path.suffix.lower()]).encode()])
        except OSError as error:
            report.warnings.append(str(unwritable(path, error.strerror)))
            report.verdict = "fail" if report.verdict == "fail" else "error"


def read_report(path: Path) -> Report:
    try:
        data = loads(read_text(path, MAX_REPORT_BYTES))
        if isinstance(data, dict) and data.get("format", FORMAT) != FORMAT:
            raise CannotRun(
                f"{shown(path)} is not in format {FORMAT}. Upgrade lastcent to read it."
            )
        return msgspec.convert(data, Report)
    except (BadJson, msgspec.ValidationError) as error:
        raise CannotRun(
            f"{shown(path)} is not a lastcent report: {error}. Write one with --report FILE.json."
        ) from None
