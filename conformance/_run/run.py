"""Plans a run, from what each target offers and what the settings ask, and makes its checks."""

import os
import platform
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from lastcent.reports import Report, Result
from lastcent.reports._internal import (
    ANY_CONTRACT,
    NOT_OFFERED,
    WRITTEN_FOR,
    Verdict,
    how_to_offer,
    never_offered,
    not_run,
    overall,
)

from .._clock import Clock
from .._contracts import SECTIONS
from .._contracts.bound import BoundContract
from .._contracts.registry import add_signature, find_contract, is_own_rule, load_oracles, registry
from .._errors import CannotRun, Interrupted
from .._io.values import match
from .._processes.child import Send
from .._processes.sweeps import has_spare_core
from .._settings.address import Address, label_of, split_target
from .._settings.binding import bind_contracts, check_names
from .._settings.settings import Settings
from .._stages.stages import require_different_addresses, require_different_code
from .._stored.case_files import Spools, unspool
from .._targets.literals import read_magic_numbers
from .._targets.modules import camel_case, function_name
from .._targets.target import Transport
from .._targets.transports import installed, open_target, read_signature
from .._watch.watch import Interference
from .check import check_contract

_MOST_OFFERS = 100

_Check = tuple[BoundContract, list[Transport]]
"""One contract to check, against one target, or against an old one and a new one."""


def run(
    send: Send, clock: Clock, settings: Settings, addresses: tuple[Address, ...], recorded: Spools
) -> Report:
    """Check one address, or compare two. If cases were recorded, replay only those."""
    numbers_in = cache(partial(read_magic_numbers, given=settings.hints))
    results = []
    if addresses[1:] and not os.environ.get("PYTHONHASHSEED"):
        # With two orders for a set of text, the very same code could seem to differ.
        seed = "PYTHONHASHSEED", "0"
        addresses = tuple(replace(a, environment=(seed, *a.environment)) for a in addresses)
    with suppress(Interrupted):
        settings = _with_contract_of(addresses[1], settings, clock) if addresses[1:] else settings
        with _planned(settings, addresses, tuple(recorded), clock) as (checks, unchecked):
            # Hints are read first, so that what one check's calls import changes no other's cases.
            for at, (bound, targets) in enumerate(() if recorded else checks):
                files = tuple(file for target in targets for file in target.loaded.files)
                checks[at] = bound.hinted(*numbers_in(files)), targets
            results = [_result(check, settings, clock, send, recorded) for check in checks]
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
        _listed_contracts(settings)
    return not clock.stop_requested


def survey(
    send: Send, clock: Clock, settings: Settings
) -> tuple[list[tuple[str, dict[str, Any]]], list[Result]]:
    """Return each check that a run would make, and a result for each contract that it would not.

    A check comes as its name, and the options that make that one alone.
    """
    alone = []
    with _planned(settings, (settings.address,), (), clock) as (checks, unchecked):
        for result in unchecked:
            if result.verdict == "error":
                raise CannotRun(f"{result.target}: {result.reason}")
    for bound, (target,) in checks:
        label, name = target.address.label, bound.contract.name
        options: dict[str, Any] = {"contracts": [name]}
        for section in SECTIONS:
            options[section] = {f"{name}.{k}": value for k, value in bound.values(section).items()}
        if settings.address.text is None:
            options["target"], name = label, f"{label}-{name}"
        alone.append((name, options))
    return alone, unchecked


def _result(
    check: _Check, settings: Settings, clock: Clock, send: Send, recorded: Spools
) -> Result:
    label, name = label_of([target.address for target in check[1]]), check[0].contract.name
    if clock.stop_requested:
        return not_run(label, "", name)
    try:
        return check_contract(
            *check,
            settings,
            clock,
            recorded=unspool(recorded[name]) if name in recorded else None,
            on_progress=lambda stage, cases: send(f"{stage} {label} / {name}: {cases:,} cases"),
            spare_core=has_spare_core(),
            reopen=lambda address: open_target(address, [name], settings, clock),
        )
    except Interference:
        return _result(check, replace(settings, no_watch=True), clock, send, recorded)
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


def _listed_contracts(settings: Settings) -> tuple[str, ...]:
    """Refuse a slip in any setting, and return the contracts that the user listed."""
    check_names(settings)
    source = settings.sources.get("contracts", "--contract")
    return tuple(dict.fromkeys(find_contract(name, source).name for name in settings.contracts))


@contextmanager
def _planned(
    settings: Settings, addresses: tuple[Address, ...], recorded: tuple[str, ...], clock: Clock
) -> Iterator[tuple[list[_Check], list[Result]]]:
    """Yield the checks of a run, and a result for each other contract. Then stop the targets."""
    listed = _listed_contracts(settings)
    asked, groups = recorded or listed, [addresses]
    if addresses[0].text is None:
        groups = [(address,) for address in installed(addresses[0], settings, clock)]
    if not groups:
        raise CannotRun(
            "There is nothing to check: no target is named, and no entry point is installed.\n"
            "Name one, as in `lastcent check adapter.py`, or start with `lastcent init`."
        )
    chosen, unchecked = [], []
    with ExitStack() as running:
        for group in groups:
            targets = [open_target(address, asked, settings, clock) for address in group]
            for target in targets:
                running.callback(target.stop)
            try:
                choices = list(_choices(_greet(targets, settings), asked, group[-1], settings))
            except CannotRun as error:
                choices = [(name, "error", str(error)) for name in asked or [ANY_CONTRACT]]
            if groups[1:]:
                # Two targets may want the same port or database, so only a sole one stays up.
                running.close()
            unrun = partial(Result, target=label_of(group))
            for name, verdict, reason in choices:
                if verdict:
                    unchecked.append(unrun(contract=name, verdict=verdict, reason=reason))
                else:
                    chosen.append((name, targets))
        names = list(dict.fromkeys(name for name, _ in chosen))
        contracts = list(map(find_contract, names))
        bound = bind_contracts(settings, contracts, clock.checkpoint) if names else {}
        # Another named target may yet offer a rule, and then all are looked at together.
        if not (settings.address.name and settings.target_names[1:]):
            unchecked = never_offered(unchecked, names)
        yield [(bound[name], targets) for name, targets in chosen], unchecked


def _greet(targets: Sequence[Transport], settings: Settings) -> list[list[str]]:
    """Start each target, and return what each offers."""
    if targets[1:]:
        require_different_addresses(targets[0].address, targets[1].address)
    offers = []
    for target in targets:
        began = target.clock.now()
        try:
            offers.append(target.start(settings.start_timeout))
        except CannotRun as error:
            side = f"{target.address.label}: " if targets[1:] else ""
            raise CannotRun(f"{side}{error}") from None
        target.greeted_in = target.clock.now() - began
    if targets[1:]:
        require_different_code(*targets)
    return offers


def _choices(
    offers: list[list[str]], asked: tuple[str, ...], address: Address, settings: Settings
) -> Iterator[tuple[str, Verdict | None, str]]:
    """Yield each contract: with no verdict if it is to be checked, else with one and its reason."""
    known = list(registry().contracts)
    offering = {name: [bool(match(name, offer)) for offer in offers] for name in asked or known}
    offered = [name for name, sides in offering.items() if all(sides)]
    if not asked and not offered:
        on_offer = ", ".join(name[:60] for offer in offers for name in offer[:10]) or "none"
        reason = f"There is no contract to check. On offer: {on_offer}."
        raise CannotRun(f"{reason} Offer one of {', '.join(known)}.")
    for name in () if asked else offers[-1][:_MOST_OFFERS]:
        if not match(name, known):
            yield name[:60], "not-checked", "The target offers it, and it is no known contract."
    for name, sides in offering.items():
        # Looking at a built-in model builds it, which is slow.
        is_wanted = asked or any(sides) or is_own_rule(name)
        if is_wanted and (unfit := _why_unfit(name, len(sides))):
            is_all = all(sides) and all(_why_unfit(other, len(sides)) for other in offered)
            reason = unfit if asked or all(sides) else NOT_OFFERED
            yield name, "error" if asked or is_all else "not-checked", reason
        elif all(sides):
            yield name, None, ""
        elif asked or sides == [True, False]:
            who = "The target" if len(sides) == 1 else "NEW" if sides[0] else "OLD"
            yield name, "error", f"{who} does not offer this contract. {how_to_offer(name)}"
        elif any(sides):
            yield name, "not-checked", "Only NEW offers it. Use `lastcent check`."
        else:
            is_meant = _is_written_for(name, address, settings)
            yield name, "not-checked", WRITTEN_FOR if is_meant else NOT_OFFERED


def _why_unfit(contract: str, sides: int) -> str:
    """Return why a contract does not serve a run with one target, or with two, if it does not."""
    oracle = find_contract(contract).oracle
    if oracle.basis == "record-laws":
        return "Its law has no `answer`, so it judges only records. Use `lastcent audit`."
    if oracle.basis == "inputs" and sides == 1:
        return "@inputs says nothing of the right answer. Use `lastcent compare`, or an @oracle."
    if oracle.raced and sides == 2:
        return "A race shows by chance, so it cannot be compared. Use `lastcent check`."
    return ""


def _is_written_for(contract: str, address: Address, settings: Settings) -> bool:
    """Return whether the user wrote a rule or a table that is meant to be checked in this run."""
    if address.kind == "target" and split_target(address.text)[1]:
        return False
    # A config's tables may serve several adapters, which flags name in turn.
    is_configured = address.kind in settings.sources and address == settings.address
    return is_own_rule(contract) or bool(is_configured and match(contract, settings.tables))


def _with_contract_of(new: Address, settings: Settings, clock: Clock) -> Settings:
    """List the contract of a compared function. One that has none gets it from its annotations."""
    function = split_target(new.text)[1].rpartition(".")[2] if new.kind == "target" else ""
    module, configured = split_target(settings.target if "target" in settings.sources else None)
    is_the_configs = not module or configured.rpartition(".")[2] == function
    is_listed = "contracts" in settings.flags or (len(settings.contracts) == 1 and is_the_configs)
    if not function or is_listed:
        return settings
    load_oracles(settings.oracles)
    for name in registry().contracts:
        if function in (function_name(name), camel_case(function_name(name))):
            return replace(settings, contracts=(name,))
    name = function.replace("_", "-")
    limits = {
        limit.key: limit.value
        for limit in settings.declarations
        if limit.section == "limits" and match(limit.contract or name, [name])
    }
    add_signature(function, read_signature(new, settings, clock).input_kinds(limits))
    return replace(settings, contracts=(name,))
