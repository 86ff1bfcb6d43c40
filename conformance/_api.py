"""Starts each run in a child process, which leaves the user's own as it was, and reports it."""

import glob
import os
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from lastcent.reports import Report, render
from lastcent.reports._internal import (
    NOT_REPLAYED,
    inert,
    never_offered,
    not_run,
    overall,
    qualifications,
    visible,
)

from ._clock import Clock
from ._errors import CannotRun
from ._io.values import match
from ._processes.child import Child
from ._settings.address import Address
from ._settings.config import load_config
from ._settings.settings import Settings, resolve_each_target
from ._stored.report_files import prepare_reports, void_reports, write_reports

UNSHOWN: deque[str] = deque(maxlen=100)
"""What each pass of `check` left out. The pytest plugin shows it in the summary."""
UNREAD: dict[int, tuple[Report, str]] = {}
"""Each report that is no pass and that nobody has read, with its text."""
_LOG_SECONDS = 30


class _WatchedReport(Report, kw_only=True):
    """A report that leaves `UNREAD` when any part of it is read."""

    def __getattribute__(self, name: str) -> Any:
        UNREAD.pop(id(self), None)
        return super().__getattribute__(name)


def check(target: str | Path | None = None, **options: Any) -> Report:
    """Check a target, as `lastcent check` does, and return the report.

    A target is named (an entry point, a module or a file), never passed as a function. The
    options are the config's keys, with `_` for `-`; `rules` and `limits` map `CONTRACT.KEY` or
    a bare key to a value. Bad options raise CannotRun. Ctrl-C gives an interrupted report.
    """
    if callable(target):
        raise CannotRun("A target runs in a process of its own. Name it: 'module:function'.")
    try:
        report = check_each(resolve_each_target({"target": target, **options}))
    except CannotRun:
        _void_configured(options.get("report"), options.get("config"))
        raise
    if "pytest" in sys.modules and report:
        UNSHOWN.extend(left_out_by(report))
    elif "pytest" in sys.modules:
        text, report = render(report), _WatchedReport(**asdict(report))
        UNREAD[id(report)] = report, text
    return report


def _void_configured(reports: Any, config: Any, inputs: Sequence[Path] = ()) -> None:
    """Void the given reports, or else the config's, for a run whose settings were refused."""
    folder = Path.cwd()
    with suppress(CannotRun, TypeError, ValueError):
        if not reports:
            found = load_config(config)
            folder, reports = found.folder, found.table.get(match("report", found.table) or "", ())
        names = reports if isinstance(reports, list | tuple) else [reports]
        void_reports([folder / name for name in names], inputs)


def void_reports_of_command(name: str = "", *words: str) -> None:
    """Void the reports of a command line, which may be one that cannot be parsed."""
    given: dict[str, list[str]] = {"--report": [], "--config": []}
    inputs = []
    for word in (rest := iter(words)):
        flag, equals, value = word.partition("=")
        if flag in given:
            given[flag].append(value if equals else next(rest, ""))
        elif name in ("replay", "audit"):
            inputs += [Path(word), *map(Path, glob.glob(word))]
    if name in ("check", "replay", "compare", "audit"):
        _void_configured(given["--report"], next(iter(given["--config"]), None), inputs)


def left_out_by(report: Report) -> list[str]:
    """Return a line for each thing that a pass leaves out."""
    passed = (result for result in report.results if result)
    checks = ", ".join(f"{result.target} / {result.contract}" for result in passed)
    return [inert(visible(f"{checks} passed, with: {note}")) for note in qualifications(report)]


def check_each(each: Sequence[Settings]) -> Report:
    """Check one target, or several named ones in one report."""
    first = each[0]
    prepare_reports(first.report_paths)
    report = _run_each(each) if each[1:] else _run(first, (first.address,), {})
    write_reports(report, first.report_paths)
    return report


def compare(old: Address, new: Address, settings: Settings, since: str | None = None) -> Report:
    """Compare two targets. With `since`, OLD is taken from that git revision."""
    prepare_reports(settings.report_paths)
    if since is None:
        report = _run(settings, (old, new), {})
    else:
        from ._settings.revision import checked_out

        with checked_out(since, old) as revision:
            settings = replace(settings, compared=("--since", revision.name, *settings.compared))
            report = _run(settings, (revision.address, new), {})
        for result in report.results:
            revision.describe_in(result)
    write_reports(report, settings.report_paths)
    return report


def replay(files: Sequence[str], settings: Settings) -> Report:
    """Send a target the cases in these files."""
    from ._stored.case_files import spool, unspool
    from ._stored.sources import Sources

    sources = Sources(files, settings, needs_answer=False)
    prepare_reports(settings.report_paths, inputs=sources.paths)
    with tempfile.TemporaryDirectory() as folder:
        recorded = spool(sources, Path(folder))
        unsent = {"records that an audit only counted": sum(sources.only_counted.values())}
        for name in sorted(recorded.keys() - sources.wanted) if sources.wanted else ():
            unsent[f"cases of {name}"] = sum(1 for _ in unspool(recorded.pop(name)))
        if not recorded:
            raise CannotRun(f"There is no case to replay in {', '.join(files)}. Check the files.")
        report = _run(replace(settings, files=tuple(files)), (settings.address,), recorded)
    counts = {f"{what}, {NOT_REPLAYED}": count for what, count in unsent.items() if count}
    for result in report.results:
        if result.scope:
            result.left_out |= counts
            result.scope.skipped |= counts
            break
    write_reports(report, settings.report_paths)
    return report


def _run(settings: Settings, addresses: tuple[Address, ...], recorded: dict[str, Path]) -> Report:
    report: Report = in_child("lastcent.conformance._run.run:run", settings, addresses, recorded)
    return report


def _run_each(each: Sequence[Settings]) -> Report:
    """Return one report of named targets. One that cannot be checked does not stop the others."""
    is_stopped = not in_child("lastcent.conformance._run.run:vet", *each)
    whole = Report(verdict="error", interrupted=is_stopped, seed=each[0].seed, results=[])
    results = []
    for settings in each:
        whole.results, why = [], ""
        try:
            # Each has its own oracle files, and so a process of its own.
            whole = whole if whole.interrupted else _run(settings, (settings.address,), {})
        except CannotRun as error:
            why = str(error)
        results += whole.results or [not_run(settings.address.label, why)]
    # A rule or a table that the targets share needs only one of them to offer it.
    checked = [result.contract for result in results if result.verdict != "not-checked"]
    whole.results = never_offered(results, checked)
    whole.verdict = overall(whole.results, whole.interrupted)
    return whole


def in_child(task: str, settings: Settings, *arguments: Any) -> Any:
    """Run `module:function` in a child process, show its progress, and return its value."""
    child = Child(task, settings, *arguments)
    try:
        with showing_progress(settings.progress, Clock()) as show:
            while not child.finished:
                try:
                    # With no timeout, Windows would not deliver Ctrl-C.
                    if news := child.receive(timeout_seconds=1):
                        show(news)
                except KeyboardInterrupt:
                    child.ask_to_stop()
    finally:
        child.wait()
    return child.value()


@contextmanager
def showing_progress(wanted: bool, clock: Clock) -> Iterator[Callable[[str], None]]:
    """Yield a function that shows news: on a live line on a terminal, and rarely in a log."""
    # A dumb terminal cannot redraw a line, so it is written to as a log is.
    if wanted and sys.stderr.isatty() and os.environ.get("TERM") not in ("dumb", "unknown"):
        from rich import progress
        from rich.console import Console

        columns = (
            progress.SpinnerColumn("line"),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
        )
        with progress.Progress(*columns, console=Console(stderr=True), transient=True) as display:
            task = display.add_task("starting", total=None)
            yield lambda news: display.update(task, description=visible(news))
        return
    due = clock.now() + _LOG_SECONDS

    def log(news: str) -> None:
        nonlocal due
        if wanted and clock.now() > due:
            due = clock.now() + _LOG_SECONDS
            print(inert(visible(news)), file=sys.stderr, flush=True)

    yield log
