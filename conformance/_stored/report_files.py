"""Reads and writes report files. A file's ending chooses its format."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from lastcent.reports import Report
from lastcent.reports._internal import FORMATS

from .._errors import CannotRun
from .._io.files import read_text, require_replaceable, shown, unwritable, write_whole
from .._io.strict_json import MAX_REPORT_BYTES, BadJson, loads
from .._io.values import BadValue

_BY_SUFFIX = {suffix: form for form in FORMATS.values() for suffix in form.suffixes}
_UNFINISHED = "This run did not finish, so there is no verdict. Its own output says why."


def check_paths(paths: Iterable[Path], inputs: Sequence[Path] = ()) -> None:
    """Refuse a path that no report may be written to, before an hour's hunt is lost to it."""
    for path in paths:
        if path.suffix.lower() not in _BY_SUFFIX:
            endings = ", ".join(_BY_SUFFIX)
            raise CannotRun(f"--report {shown(path)} has no known format. End it in {endings}.")
        if path.resolve() in (source.resolve() for source in inputs):
            raise unwritable(path, "this run reads its cases from it")
        require_replaceable(path, _BY_SUFFIX[path.suffix.lower()].is_own)


def prepare_reports(paths: Sequence[Path], inputs: Sequence[Path] = ()) -> None:
    """Check the paths before a run, and void the reports of an earlier one."""
    check_paths(paths, inputs)
    void_reports(paths)


def void_reports(paths: Iterable[Path], inputs: Sequence[Path] = ()) -> None:
    """Replace each earlier report with one that has no verdict, in case this run never ends."""
    for path in paths:
        with suppress(OSError, ValueError, KeyError):
            is_input = any(path.resolve().is_relative_to(other.resolve()) for other in inputs)
            if not is_input and path.is_file() and _BY_SUFFIX[path.suffix.lower()].is_own(path):
                blank = Report(verdict="error", seed=0, results=[], warnings=[_UNFINISHED])
                write_reports(blank, [path])


def write_reports(report: Report, paths: Sequence[Path]) -> list[str]:
    """Write each file, and return why any could not be. The report then says so, and is no pass."""
    for path in paths:
        form = _BY_SUFFIX[path.suffix.lower()]
        try:
            # The tests of a fault that is fixed are still worth keeping.
            if form.is_tests and path.exists() and not any(r.failures for r in report.results):
                continue
            write_whole(path, [form.render(report).encode()])
        except OSError as error:
            report.warnings.append(problem := str(unwritable(path, error.strerror)))
            report.verdict = "fail" if report.verdict == "fail" else "error"
            # Those that were written hold the verdict from before.
            return [problem, *write_reports(report, [other for other in paths if other != path])]
    return []


def read_report(path: Path) -> Report:
    # The contracts are slow to import, and writing a report does not need them.
    from .case_files import require_known_format

    try:
        data = loads(read_text(path, MAX_REPORT_BYTES))
        if isinstance(data, dict):
            require_known_format(data)
        report = msgspec.convert(data, Report, str_keys=True)
    except BadValue as error:
        raise CannotRun(f"{shown(path)}: {error}") from None
    except (BadJson, msgspec.ValidationError) as error:
        raise CannotRun(
            f"{shown(path)} is not a lastcent report: {error}. Write one with --report FILE.json."
        ) from None
    # Release 0.1 stored phrases for its last line, which are now notes.
    for stored, result in zip(data["results"], report.results, strict=True):
        for caveats in (data.get("caveats"), stored.get("caveats")):
            if isinstance(caveats, list) and result.verdict != "not-checked":
                result.notes += [text for text in map(str, caveats) if text not in result.notes]
    return report
