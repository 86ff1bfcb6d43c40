"""Plans a run: each target says what it offers, and the settings say what is asked."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lastcent.reports import Result
from lastcent.reports._internal import ANY_CONTRACT, NOT_OFFERED, Verdict

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._contracts.registry import add_signature, find_contract, is_own_rule, load_oracles, registry
from .._errors import CannotRun
from .._io.values import match
from .._settings.address import Address, label_of, split_target
from .._settings.binding import bind_contracts, check_names
from .._settings.settings import Settings
from .._stages.comparison import require_different_addresses, require_different_code
from .._targets.offers import camel_case, function_name
from .._targets.target import Target
from .._targets.transports import installed, open_target, read_signature
from .offered import WRITTEN_FOR, how_to_offer, never_offered

_MOST_OFFERS = 100


class Check(NamedTuple):
    """One contract to check, against one target, or against an old one and a new one."""

    label: str
    bound: BoundContract
    targets: Sequence[Target]
    start_seconds: Sequence[float]
    """How long each target took to start, if they are still running from their hello."""


def listed_contracts(settings: Settings) -> tuple[str, ...]:
    """Refuse a slip in any setting, and return the contracts that the user listed."""
    check_names(settings)
    source = settings.sources.get("contracts", "--contract")
    return tuple(dict.fromkeys(find_contract(name, source).name for name in settings.contracts))


@contextmanager
def planned(
    settings: Settings, addresses: tuple[Address, ...], recorded: tuple[str, ...], clock: Clock
) -> Iterator[tuple[list[Check], list[Result]]]:
    """Yield the checks of a run, and a result for each other contract. Then stop the targets."""
    listed = listed_contracts(settings)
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
            label = label_of(group)
            unrun = partial(Result, target=label)
            targets = [open_target(address, asked, settings, clock) for address in group]
            for target in targets:
                running.callback(target.stop)
            try:
                offers, seconds = _greet(targets, settings, clock)
                choices = list(_choices(offers, asked, group[-1], settings))
            except CannotRun as error:
                choices = [(name, "error", str(error)) for name in asked or [ANY_CONTRACT]]
            if groups[1:]:
                # Two targets may want the same port or database, so only a sole one stays up.
                running.close()
                seconds = []
            for name, verdict, reason in choices:
                if verdict:
                    unchecked.append(unrun(contract=name, verdict=verdict, reason=reason))
                else:
                    chosen.append((label, name, (targets, seconds)))
                    seconds = []
        names = list(dict.fromkeys(name for _, name, _ in chosen))
        contracts = list(map(find_contract, names))
        bound = bind_contracts(settings, contracts, clock.checkpoint) if names else {}
        # Another named target may yet offer a rule, and then all are looked at together.
        if not (settings.address.name and settings.target_names[1:]):
            unchecked = never_offered(unchecked, names)
        yield [Check(label, bound[name], *started) for label, name, started in chosen], unchecked


def _greet(
    targets: Sequence[Target], settings: Settings, clock: Clock
) -> tuple[list[list[str]], list[float]]:
    """Start each target, and return what each offers and how long it took to start."""
    if targets[1:]:
        require_different_addresses(targets[0].address, targets[1].address)
    offers, seconds = [], []
    for target in targets:
        began = clock.now()
        try:
            offers.append(target.start(settings.start_timeout))
        except CannotRun as error:
            side = f"{target.address.label}: " if targets[1:] else ""
            raise CannotRun(f"{side}{error}") from None
        seconds.append(clock.now() - began)
    if targets[1:]:
        require_different_code(*targets)
    return offers, seconds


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


def with_contract_of(new: Address, settings: Settings, clock: Clock) -> Settings:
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
