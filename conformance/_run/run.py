"""A whole run, in the process that searches: every target against every contract."""

import platform
import traceback
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lastcent.reports import Report, Result
from lastcent.reports._internal import overall

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._contracts.registry import find_contract, registry
from .._contracts.sections import SECTIONS
from .._errors import CannotRun, Interrupted
from .._processes.ahead import has_spare_core
from .._processes.child import Send
from .._processes.progress import Progress
from .._settings.address import Address
from .._settings.binding import bind_contracts, shared_allowances
from .._settings.settings import Settings
from .._stored.spool import unspool
from .._targets.magic_numbers import MagicNumbers, read_magic_numbers
from .._targets.target import Caveat
from .check import check_contract
from .passed_over import passed_over
from .plan import Check, Entry, planned


def run(
    send: Send,
    clock: Clock,
    settings: Settings,
    addresses: tuple[Address, ...],
    recorded: dict[str, Path],
) -> Report:
    """Check one address, or compare two. If cases were recorded, replay only those."""
    with suppress(Interrupted), planned(settings, addresses, tuple(recorded), clock) as entries:
        bound_by_name = _bind(entries, settings, clock)
        hints_of = cache(partial(read_magic_numbers, given=settings.hints))

        def hinted(check: Check) -> BoundContract:
            files = tuple(path for target in check.targets for path in target.loaded.files)
            hints = MagicNumbers() if recorded else hints_of(files)
            return bound_by_name[check.contract].hinted(hints.numbers, hints.texts)

        results = [
            _result(entry, hinted(entry), settings, clock, send, recorded)
            if isinstance(entry, Check)
            else entry
            for entry in entries
            if not isinstance(entry, Caveat)
        ]
        checked = [entry.targets[-1] for entry in entries if isinstance(entry, Check)]
        noted = [entry for entry in entries if isinstance(entry, Caveat)]
        caveats = list(dict.fromkeys([*noted, *passed_over(settings, checked)]))
        warnings = list(shared_allowances(settings, list(bound_by_name.values())))
        return _report(results, settings, clock, warnings, caveats)
    return _report([], settings, clock)


def survey(
    send: Send, clock: Clock, settings: Settings
) -> tuple[list[tuple[str, dict[str, Any]]], list[str]]:
    """Each check that a run would make, by name and with the options that make that one alone.

    Beside them is what the whole run would leave out, which no check by itself can know.
    """
    checks = []
    with planned(settings, (settings.address,), (), clock) as entries:
        bound_by_name = _bind(entries, settings, clock)
        for entry in entries:
            if isinstance(entry, Result) and entry.verdict == "error":
                raise CannotRun(f"{entry.target}: {entry.reason}")
            if not isinstance(entry, Check):
                continue
            name = entry.contract
            options: dict[str, Any] = {"contracts": [name]}
            for section in SECTIONS:
                values = bound_by_name[name].values(section)
                options[section] = {f"{name}.{key}": value for key, value in values.items()}
            if settings.address.text is None:
                options["target"] = entry.label
                name = f"{entry.label}-{name}"
            checks.append((name, options))
    return checks, list(dict.fromkeys(e.text for e in entries if isinstance(e, Caveat)))


def _bind(entries: list[Entry], settings: Settings, clock: Clock) -> dict[str, BoundContract]:
    names = dict.fromkeys(entry.contract for entry in entries if isinstance(entry, Check))
    contracts = [find_contract(name) for name in names]
    return bind_contracts(settings, contracts, clock.checkpoint) if contracts else {}


def _result(
    check: Check,
    bound: BoundContract,
    settings: Settings,
    clock: Clock,
    send: Send,
    recorded: dict[str, Path],
) -> Result:
    label, name = check.label, check.contract
    told_at = 0.0

    def tell(stage: str, cases: int) -> None:
        nonlocal told_at
        if stage != "checking" or clock.now() > told_at + 0.1:
            told_at = clock.now()
            send(Progress(f"{label} / {name}", stage, cases))

    if clock.stop_requested:
        return Result(target=label, contract=name, verdict="not-checked", reason="Interrupted.")
    try:
        return check_contract(
            bound,
            check.targets,
            settings,
            clock,
            recorded=unspool(recorded[name]) if name in recorded else None,
            start_seconds=check.start_seconds,
            on_progress=tell,
            spare_core=has_spare_core(),
        )
    except CannotRun as error:
        return Result(target=label, contract=name, verdict="error", reason=str(error))
    except Exception as error:
        # A contract from another package may be faulty itself, and the others should still run.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        reason = (
            f"The check itself broke, which says nothing of the target: {type(error).__name__}: "
            f"{error} ({frame.filename}, line {frame.lineno}). Tell the contract's authors."
        )
        return Result(target=label, contract=name, verdict="error", reason=reason)


def _report(
    results: list[Result],
    settings: Settings,
    clock: Clock,
    warnings: Sequence[str] = (),
    caveats: Sequence[Caveat] = (),
) -> Report:
    versions = {name: version(name) for name in ("lastcent", "hypothesis")}
    return Report(
        verdict=overall(results, clock.stop_requested),
        interrupted=clock.stop_requested,
        seed=settings.seed,
        results=results,
        warnings=[*registry().broken.values(), *warnings, *(caveat.text for caveat in caveats)],
        caveats=[caveat.brief for caveat in caveats],
        versions=versions | {"python": platform.python_version()},
    )
