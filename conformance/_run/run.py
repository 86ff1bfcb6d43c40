"""Makes a whole run, in the process that searches: every target against every contract."""

import os
import platform
import traceback
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lastcent.reports import Report, Result
from lastcent.reports._internal import overall

from .._clock import Clock
from .._contracts.registry import registry
from .._contracts.sections import SECTIONS
from .._errors import CannotRun, Interrupted
from .._processes.child import Send
from .._processes.sweeps import has_spare_core
from .._settings.address import Address
from .._settings.settings import Settings
from .._stored.case_files import unspool
from .._targets.literals import read_magic_numbers
from .._targets.transports import open_target
from .._watch.watch import Interference
from .check import check_contract
from .offered import not_run
from .plan import Check, listed_contracts, planned, with_contract_of


def run(
    send: Send,
    clock: Clock,
    settings: Settings,
    addresses: tuple[Address, ...],
    recorded: dict[str, Path],
) -> Report:
    """Check one address, or compare two. If cases were recorded, replay only those."""
    numbers_in = cache(partial(read_magic_numbers, given=settings.hints))
    results = []
    if addresses[1:] and not os.environ.get("PYTHONHASHSEED"):
        # With two orders for a set of text, the very same code could seem to differ.
        seed = "PYTHONHASHSEED", "0"
        addresses = tuple(replace(a, environment=(seed, *a.environment)) for a in addresses)
    with suppress(Interrupted):
        settings = with_contract_of(addresses[1], settings, clock) if addresses[1:] else settings
        with planned(settings, addresses, tuple(recorded), clock) as (checks, unchecked):
            for check in checks:
                if not recorded:
                    files = (file for target in check.targets for file in target.loaded.files)
                    found = numbers_in(tuple(files))
                    check = check._replace(bound=check.bound.hinted(found.numbers, found.texts))
                results.append(_result(check, settings, clock, send, recorded))
            results += unchecked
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


def vet(send: Send, clock: Clock, first: Settings, *others: Settings) -> bool:
    """Refuse a slip in one target's table, before an hour is spent on the targets above it."""
    for settings in (first, *others):
        listed_contracts(settings)
    return not clock.stop_requested


def survey(
    send: Send, clock: Clock, settings: Settings
) -> tuple[list[tuple[str, dict[str, Any]]], list[Result]]:
    """Return each check that a run would make, and a result for each contract that it would not.

    A check comes as its name, and the options that make that one alone.
    """
    alone = []
    with planned(settings, (settings.address,), (), clock) as (checks, unchecked):
        for result in unchecked:
            if result.verdict == "error":
                raise CannotRun(f"{result.target}: {result.reason}")
    for label, bound, *_ in checks:
        name = bound.contract.name
        options: dict[str, Any] = {"contracts": [name]}
        for section in SECTIONS:
            options[section] = {f"{name}.{k}": value for k, value in bound.values(section).items()}
        if settings.address.text is None:
            options["target"], name = label, f"{label}-{name}"
        alone.append((name, options))
    return alone, unchecked


def _result(
    check: Check, settings: Settings, clock: Clock, send: Send, recorded: dict[str, Path]
) -> Result:
    label, name, told_at = check.label, check.bound.contract.name, 0.0

    def tell(stage: str, cases: int) -> None:
        nonlocal told_at
        if stage != "checking" or clock.now() > told_at + 0.1:
            told_at = clock.now()
            send(f"{stage} {label} / {name}: {cases:,} cases")

    if clock.stop_requested:
        return not_run(label, "", name)
    try:
        return check_contract(
            check.bound,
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
        return _result(check._replace(start_seconds=()), unwatched, clock, send, recorded)
    except CannotRun as error:
        return not_run(label, str(error), name)
    except Exception as error:
        # A contract from another package may be faulty itself, and the others should still run.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        reason = (
            f"The check itself broke, which says nothing of the target: {type(error).__name__}: "
            f"{error} ({frame.filename}, line {frame.lineno}). Tell the contract's authors."
        )
        return not_run(label, str(CannotRun(reason)), name)
