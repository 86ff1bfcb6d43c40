"""Reports as files: the format follows from the extension."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from lastcent.reports import Report, render

from .._errors import CannotRun
from .._io.files import read_text, require_writable, shown, start_of, unwritable, write_whole
from .._io.json_stream import MAX_REPORT_BYTES
from .._io.strict_json import BadJson, loads
from .._io.values import BadValue

FORMS: dict[str, Any] = {".json": "json", ".xml": "junit", ".md": "markdown", ".html": "html"}
_IS_REPORT = re.compile(r'"verdict"|\A\s*[#<]')


def check_paths(paths: Iterable[Path], inputs: Sequence[Path] = ()) -> None:
    """Called before a run, so that an hour's hunt is not lost to a slip."""
    for path in paths:
        if path.suffix.lower() not in FORMS:
            raise CannotRun(
                f"The report {shown(path)} has no known format. End it in {', '.join(FORMS)}."
            )
        if path.resolve() in (one.resolve() for one in inputs):
            raise unwritable(path, "this run reads its cases from it")
        # After `--report *.json`, the shell has put the first case file in the report's place.
        if inputs and '"input"' in (start := start_of(path)) and not _IS_REPORT.search(start):
            raise unwritable(path, "it holds cases. Give --report a new name")
        require_writable(path)


def write_reports(report: Report, paths: Iterable[Path]) -> None:
    """If one cannot be written after all, the report says so, and it does not pass."""
    written: list[Path] = []
    for path in paths:
        try:
            write_whole(path, [render(report, FORMS[path.suffix.lower()]).encode()])
            written.append(path)
        except OSError as error:
            report.warnings.append(str(unwritable(path, error.strerror)))
            report.caveats.append(f"the report {shown(path)} could not be written")
            report.verdict = "fail" if report.verdict == "fail" else "error"
            # Those that were written hold the verdict from before.
            write_reports(report, written)


def read_report(path: Path) -> Report:
    # The contracts are slow to import, and writing a report does not need them.
    from .case_files import require_known_format

    try:
        data = loads(read_text(path, MAX_REPORT_BYTES))
        if isinstance(data, dict):
            require_known_format(data)
        return msgspec.convert(data, Report)
    except BadValue as error:
        raise CannotRun(f"{shown(path)}: {error}") from None
    except (BadJson, msgspec.ValidationError) as error:
        raise CannotRun(
            f"{shown(path)} is not a lastcent report: {error}. Write one with --report FILE.json."
        ) from None
