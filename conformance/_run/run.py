"""Makes a whole run, in the process that searches: every target against every contract."""

import platform
import traceback
from contextlib import ExitStack, suppress
from dataclasses import replace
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
from .._settings.binding import bind_contracts
from .._settings.settings import Settings
from .._stored.spool import unspool
from .._targets.magic_numbers import MagicNumbers, read_magic_numbers
from .._targets.transports import open_target
from .._watch.watch import Interference
from .check import check_contract
from .no_oracle import prepared
from .offered import never_offered
from .plan import Check, Plan, planned


def run(
    send: Send,
    clock: Clock,
    settings: Settings,
    addresses: tuple[Address, ...],
    recorded: dict[str, Path],
) -> Report:
    """Check one address, or compare two. If cases were recorded, replay only those."""
    with suppress(Interrupted), ExitStack() as running:
        if addresses[1:]:
            settings, addresses = prepared(settings, addresses, clock)
        plan = running.enter_context(planned(settings, addresses, tuple(recorded), clock))
        bound_by_name = _bind(plan, settings, clock)
        numbers_in = cache(partial(read_magic_numbers, given=settings.hints))

        def hinted(check: Check) -> BoundContract:
            files = tuple(path for target in check.targets for path in target.loaded.files)
            found = MagicNumbers() if recorded else numbers_in(files)
            return bound_by_name[check.contract].hinted(found.numbers, found.texts)

        results = [
            _result(check, hinted(check), settings, clock, send, recorded) for check in plan.checks
        ]
        return _report([*results, *_unchecked(plan, settings)], settings, clock)
    return _report([], settings, clock)


def survey(
    send: Send, clock: Clock, settings: Settings
) -> tuple[list[tuple[str, dict[str, Any]]], list[Result]]:
    """Return each check that a run would make, and a result for each contract that it would not.

    A check comes as its name, and the options that make that one alone.
    """
    checks = []
    with planned(settings, (settings.address,), (), clock) as plan:
        bound_by_name = _bind(plan, settings, clock)
        for result in _unchecked(plan, settings):
            if result.verdict == "error":
                raise CannotRun(f"{result.target}: {result.reason}")
        for check in plan.checks:
            name = check.contract
            options: dict[str, Any] = {"contracts": [name]}
            for section in SECTIONS:
                values = bound_by_name[name].values(section)
                options[section] = {f"{name}.{key}": value for key, value in values.items()}
            if settings.address.text is None:
                options["target"] = check.label
                name = f"{check.label}-{name}"
            checks.append((name, options))
    return checks, plan.unchecked


def _unchecked(plan: Plan, settings: Settings) -> list[Result]:
    """Return the plan's other results. Another named target may yet offer a rule, so it waits."""
    if settings.address.name and settings.target_names[1:]:
        return plan.unchecked
    return never_offered(plan.unchecked, [check.contract for check in plan.checks])


def _bind(plan: Plan, settings: Settings, clock: Clock) -> dict[str, BoundContract]:
    names = dict.fromkeys(check.contract for check in plan.checks)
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
            reopen=lambda address: open_target(address, [name], settings, clock),
        )
    except Interference:
        unwatched = replace(settings, no_watch=True)
        return _result(replace(check, start_seconds=()), bound, unwatched, clock, send, recorded)
    except CannotRun as error:
        return Result(target=label, contract=name, verdict="error", reason=str(error))
    except Exception as error:
        # A contract from another package may be faulty itself, and the others should still run.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        reason = (
            f"The check itself broke, which says nothing of the target: {type(error).__name__}: "
            f"{error} ({frame.filename}, line {frame.lineno}). Tell the contract's authors."
        )
        return Result(target=label, contract=name, verdict="error", reason=str(CannotRun(reason)))


def _report(results: list[Result], settings: Settings, clock: Clock) -> Report:
    versions = {name: version(name) for name in ("lastcent", "hypothesis")}
    return Report(
        verdict=overall(results, clock.stop_requested),
        interrupted=clock.stop_requested,
        seed=settings.seed,
        results=results,
        warnings=list(registry().broken.values()),
        checked_at=clock.timestamp(),
        versions=versions | {"python": platform.python_version()},
    )
