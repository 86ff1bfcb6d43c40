"""A config's named targets. Each has its own oracle files, and so a run of its own."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from lastcent.reports import Report, Result
from lastcent.reports._internal import ANY_CONTRACT, overall

from .._clock import Clock
from .._errors import CannotRun
from .._processes.child import Send
from .._settings.settings import Settings
from .._targets.target import Caveat


def run_named(each: Sequence[Settings], in_child: Callable[..., Any]) -> Report:
    """One report for them all. A target that cannot be checked does not stop the others."""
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
    """The report of a target that could not be checked, or else that an interruption left out."""
    result = Result(
        target=settings.address.label,
        contract=ANY_CONTRACT,
        verdict="error" if reason else "not-checked",
        reason=reason or "Interrupted.",
    )
    return Report(
        verdict=result.verdict, interrupted=not reason, seed=settings.seed, results=[result]
    )


def unchecked(name: str) -> Caveat:
    return Caveat(
        f"{name} not checked",
        f"You gave a rule or a config table for {name}, and it was not checked. Give the "
        "target a function called "
        f"{name.replace('-', '_')}, and if the config lists its contracts, add {name} there.",
    )


def _joined(reports: Sequence[Report]) -> Report:
    results = [result for report in reports for result in report.results]
    interrupted = any(report.interrupted for report in reports)
    # A rule or a table that the targets share needs only one of them to offer it.
    met = [unchecked(result.contract) for result in results if result.verdict != "not-checked"]
    moot = {text for caveat in met for text in (caveat.brief, caveat.text)}
    warnings = dict.fromkeys(text for report in reports for text in report.warnings)
    caveats = dict.fromkeys(text for report in reports for text in report.caveats)
    return replace(
        reports[0],
        verdict=overall(results, interrupted),
        interrupted=interrupted,
        results=results,
        warnings=[text for text in warnings if text not in moot],
        caveats=[text for text in caveats if text not in moot],
        versions={name: text for report in reports for name, text in report.versions.items()},
    )
