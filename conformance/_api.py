"""The front door. Each run is made in a child process, which leaves the user's own as it was."""

import dis
import queue
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import Any
from warnings import warn

from lastcent.reports import Report
from lastcent.reports._internal import counted, inert, qualifications, visible

from ._clock import Clock
from ._errors import CannotRun
from ._processes.child import Child, Finished
from ._processes.progress import showing_progress
from ._run.named import run_named
from ._settings.address import Address
from ._settings.settings import Settings, resolve_each_target
from ._settings.stale_reports import void_configured_reports, void_reports
from ._stored.report_files import check_paths, write_reports
from ._targets.target import Caveat

UNSHOWN: deque[str] = deque(maxlen=100)
"""What `check` found and printed nowhere. The pytest plugin shows it beside a test that passed."""

_FIRST_OF_AN_AUDIT = Caveat(
    "only the audit's first record replayed",
    "An audit's report holds only the first record that differs. Replay the audited files.",
)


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
        void_configured_reports(options.get("report"), options.get("config"))
        raise
    UNSHOWN.extend(inert(visible(note)) for note in _notes(report))
    if not report and not options.get("report") and _drops_result(sys._getframe(1)):
        warn(f"The verdict {report.verdict} is not used. Write `assert check(...)`.", stacklevel=2)
    return report


def _notes(report: Report) -> list[str]:
    targets = ", ".join(dict.fromkeys(result.target for result in report.results))
    if not report:
        return [f"check() gave {targets} the verdict {report.verdict}, and the test passed"]
    return [f"{targets} passed, with: {note}" for note in qualifications(report)]


def _drops_result(caller: FrameType) -> bool:
    """Whether the call that this frame is making stands alone, as a statement."""
    later = (step for step in dis.get_instructions(caller.f_code) if step.offset > caller.f_lasti)
    return next((step.opname for step in later), "") == "POP_TOP"


def check_each(each: Sequence[Settings]) -> Report:
    """Check one target, or several named ones in one report."""
    first = each[0]
    if len(each) == 1:
        return _execute(first, (first.address,), {})
    check_paths(first.report_paths)
    void_reports(first.report_paths)
    report = run_named(each, in_child)
    write_reports(report, first.report_paths)
    return report


def compare(old: Address, new: Address, settings: Settings) -> Report:
    return _execute(settings, (old, new), {})


def replay(files: Sequence[str], settings: Settings) -> Report:
    from ._contracts.registry import find_contract, load_oracles
    from ._settings.reading import reading_of
    from ._stored.sources import Sources
    from ._stored.spool import spool, unspool

    load_oracles(settings.oracles)
    listed = [find_contract(name, "--contract") for name in settings.contracts]
    sources = Sources(files, listed[0] if len(listed) == 1 else None, reading_of(settings))
    check_paths(settings.report_paths, inputs=sources.paths)
    void_reports(settings.report_paths)
    with tempfile.TemporaryDirectory() as folder:
        recorded = spool(sources, Path(folder))
        # The config's list must not hide a case that was handed over. Only the flag filters.
        caveats = []
        if "contracts" in settings.flags:
            kept = {one.name: recorded.pop(one.name) for one in listed if one.name in recorded}
            caveats = [_filtered_out(name, unspool(path)) for name, path in recorded.items()]
            recorded = kept
        if not recorded:
            raise CannotRun(f"There is no case to replay in {', '.join(files)}. Check the files.")
        caveats += [Caveat(*one) for one in (sources.csv.row_by_row if sources.csv else ())]
        if sources.holds_an_audit:
            caveats.append(_FIRST_OF_AN_AUDIT)
        settings = replace(settings, files=tuple(files))
        warnings = sources.csv.warnings if sources.csv else []
        return _execute(settings, (settings.address,), recorded, warnings, caveats)


def _filtered_out(contract: str, cases: Iterable[object]) -> Caveat:
    what = f"{counted(sum(1 for _ in cases), 'case')} of {contract}"
    return Caveat(f"{what} left out", f"--contract left out {what}. Drop the flag to replay all.")


def _execute(
    settings: Settings,
    addresses: tuple[Address, ...],
    recorded: dict[str, Path],
    warnings: Sequence[str] = (),
    caveats: Sequence[Caveat] = (),
) -> Report:
    check_paths(settings.report_paths)
    void_reports(settings.report_paths)
    report: Report = in_child("lastcent.conformance._run.run:run", settings, addresses, recorded)
    report.warnings += warnings
    for caveat in caveats:
        report.caveats.append(caveat.brief)
        report.warnings.append(caveat.text)
    write_reports(report, settings.report_paths)
    return report


def in_child(task: str, settings: Settings, *arguments: Any) -> Any:
    child = Child(task, settings, *arguments)
    message = None
    try:
        with showing_progress(settings.progress, Clock()) as show:
            while not isinstance(message, Finished):
                try:
                    if message is not None:
                        show(message)
                    message = None
                    # With no timeout, Windows would not deliver Ctrl-C.
                    message = child.messages.get(timeout=1)
                except queue.Empty:
                    pass
                except KeyboardInterrupt:
                    child.ask_to_stop()
    finally:
        child.wait()
    return message.value()
