"""Runs a config's named targets. Each has its own oracle files, and so a process of its own."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from lastcent.reports import Report, Result
from lastcent.reports._internal import ANY_CONTRACT, overall

from .._clock import Clock
from .._errors import CannotRun
from .._processes.child import Send
from .._settings.settings import Settings
from .offered import never_offered


def run_named(each: Sequence[Settings], in_child: Callable[..., Any]) -> Report:
    """Return one report for them all. A target that cannot be checked does not stop the others."""
    reports = []
    stopped = not all(
        in_child("lastcent.conformance._run.named:vet", settings) for settings in each
    )
    for settings in each:
        try:
            report = (
                None
                if stopped
                else in_child(
                    "lastcent.conformance._run.run:run", settings, (settings.address,), {}
                )
            )
        except CannotRun as error:
            report = _not_run(settings, str(error))
        reports.append(_not_run(settings, None) if report is None or not report.results else report)
        stopped = reports[-1].interrupted
    return _joined(reports)


def vet(send: Send, clock: Clock, settings: Settings) -> bool:
    """Refuse a slip in one target's table, before an hour is spent on the targets above it."""
    from .._contracts.registry import find_contract
    from .._settings.binding import check_names

    check_names(settings)
    for name in settings.contracts:
        find_contract(name, settings.sources.get("contracts", "--contract"))
    return not clock.stop_requested


def _not_run(settings: Settings, reason: str | None) -> Report:
    """Return the report of a target that could not be checked, or was interrupted."""
    result = Result(
        target=settings.address.label,
        contract=ANY_CONTRACT,
        verdict="error" if reason else "not-checked",
        reason=reason or "Interrupted.",
    )
    return Report(
        verdict=result.verdict, interrupted=not reason, seed=settings.seed, results=[result]
    )


def _joined(reports: Sequence[Report]) -> Report:
    results = [result for report in reports for result in report.results]
    # A rule or a table that the targets share needs only one of them to offer it.
    checked = [result.contract for result in results if result.verdict != "not-checked"]
    results = never_offered(results, checked)
    interrupted = any(report.interrupted for report in reports)
    return replace(
        reports[0],
        verdict=overall(results, interrupted),
        interrupted=interrupted,
        results=results,
        warnings=list(dict.fromkeys(text for report in reports for text in report.warnings)),
        versions={name: text for report in reports for name, text in report.versions.items()},
        checked_at=next(filter(None, (report.checked_at for report in reports)), None),
    )
