"""Plans a run: each target says what it offers, and the settings say what is asked."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from lastcent.reports import Result
from lastcent.reports._internal import ANY_CONTRACT, NOT_OFFERED, Verdict

from .._clock import Clock
from .._contracts.registry import find_contract, is_own_rule, registry
from .._errors import CannotRun
from .._io.values import match
from .._settings.address import Address, label_of, split_target
from .._settings.binding import check_names
from .._settings.settings import Settings
from .._targets.target import Target
from .._targets.transports import installed, open_target
from .offered import WRITTEN_FOR, how_to_offer
from .sides import require_different_addresses, require_different_code

_MOST_OFFERS = 100


@dataclass(frozen=True)
class Check:
    """One contract to check, against one target, or against an old one and a new one."""

    contract: str
    targets: tuple[Target, ...]
    start_seconds: tuple[float, ...] = ()
    """How long each target took to start, if they are still running from their hello."""

    @property
    def label(self) -> str:
        return label_of([target.address for target in self.targets])


@dataclass(frozen=True)
class Plan:
    checks: list[Check] = field(default_factory=list)
    unchecked: list[Result] = field(default_factory=list)
    """A result for each contract that will not be checked, with the reason."""


@contextmanager
def planned(
    settings: Settings, addresses: tuple[Address, ...], recorded: tuple[str, ...], clock: Clock
) -> Iterator[Plan]:
    """Yield the plan of a run. Its targets are stopped afterwards."""
    check_names(settings)
    source = settings.sources.get("contracts", "--contract")
    listed = [find_contract(name, source).name for name in settings.contracts]
    asked = recorded or tuple(dict.fromkeys(listed))
    groups = [
        tuple(open_target(address, asked, settings, clock) for address in group)
        for group in _named(addresses, settings, clock)
    ]
    with ExitStack() as running:
        plan = Plan()
        for targets in groups:
            running.callback(_stop, targets)
            # Two targets may want the same port or database, so only a sole one stays up.
            _add(plan, targets, asked, settings, clock, stay_up=len(groups) == 1)
        yield plan


def _named(
    addresses: tuple[Address, ...], settings: Settings, clock: Clock
) -> list[tuple[Address, ...]]:
    if addresses[0].text is not None:
        return [addresses]
    found = installed(addresses[0], settings, clock)
    if not found:
        raise CannotRun(
            "There is nothing to check: no target is named, and no entry point is installed.\n"
            "Name one, as in `lastcent check adapter.py`, or start with `lastcent init`."
        )
    return [(address,) for address in found]


def _add(
    plan: Plan,
    targets: tuple[Target, ...],
    asked: tuple[str, ...],
    settings: Settings,
    clock: Clock,
    stay_up: bool,
) -> None:
    """Add to the plan what these targets offer, and why each other contract is not checked."""
    known = list(registry().contracts)

    def leave_out(contract: str, verdict: Verdict, reason: str) -> None:
        label = label_of([target.address for target in targets])
        plan.unchecked.append(
            Result(target=label, contract=contract, verdict=verdict, reason=reason)
        )

    try:
        offers, start_seconds = _greet(targets, settings, clock)
    except CannotRun as error:
        _stop(targets)
        for name in asked or [ANY_CONTRACT]:
            leave_out(name, "error", str(error))
        return
    if not stay_up:
        _stop(targets)
        start_seconds = ()
    offering = {name: [bool(match(name, offer)) for offer in offers] for name in asked or known}
    if not asked and not any(map(all, offering.values())):
        on_offer = ", ".join(name[:60] for offer in offers for name in offer[:10]) or "none"
        reason = f"There is no contract to check. On offer: {on_offer}."
        leave_out(ANY_CONTRACT, "error", f"{reason} Offer one of {', '.join(known)}.")
        return
    for name in () if asked else offers[-1][:_MOST_OFFERS]:
        if not match(name, known):
            leave_out(
                name[:60], "not-checked", "The target offers it, and it is no known contract."
            )
    for name, sides in offering.items():
        # Looking at a built-in model builds it, which is slow.
        is_wanted = asked or any(sides) or is_own_rule(name)
        if is_wanted and (unfit := _why_unfit(name, len(targets))):
            is_all = all(
                _why_unfit(other, len(targets)) for other in offering if all(offering[other])
            )
            verdict: Verdict = "error" if asked or (is_all and all(sides)) else "not-checked"
            leave_out(name, verdict, unfit if asked or all(sides) else NOT_OFFERED)
        elif all(sides):
            plan.checks.append(Check(name, targets, start_seconds))
            start_seconds = ()
        elif asked or sides == [True, False]:
            who = "The target" if len(sides) == 1 else "NEW" if sides[0] else "OLD"
            leave_out(name, "error", f"{who} does not offer this contract. {how_to_offer(name)}")
        elif any(sides):
            leave_out(name, "not-checked", "Only NEW offers it. Use `lastcent check`.")
        else:
            is_meant = _is_written_for(name, targets[-1].address, settings)
            leave_out(name, "not-checked", WRITTEN_FOR if is_meant else NOT_OFFERED)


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


def _greet(
    targets: Sequence[Target], settings: Settings, clock: Clock
) -> tuple[list[list[str]], tuple[float, ...]]:
    """Start each target, and return what each offers and how long it took to start."""
    require_different_addresses([target.address for target in targets])
    offers, seconds = [], []
    for target in targets:
        began = clock.now()
        try:
            offers.append(target.start(settings.start_timeout))
        except CannotRun as error:
            side = f"{target.address.label}: " if len(targets) > 1 else ""
            raise CannotRun(f"{side}{error}") from None
        seconds.append(clock.now() - began)
    require_different_code(targets)
    return offers, tuple(seconds)


def _stop(targets: Sequence[Target]) -> None:
    for target in targets:
        target.stop()
