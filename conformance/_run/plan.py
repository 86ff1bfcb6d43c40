"""What a run will check: each target says what it offers, and the settings say what is asked."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from difflib import get_close_matches

from lastcent.reports import Result
from lastcent.reports._internal import ANY_CONTRACT, NOT_OFFERED, Verdict

from .._clock import Clock
from .._contracts.registry import find_contract, registry
from .._errors import CannotRun
from .._io.values import folded, match
from .._settings.address import Address, label_of
from .._settings.binding import check_names
from .._settings.settings import Settings
from .._targets.target import Caveat, Target
from .._targets.transports import installed, open_target
from .data_files import data_of_another_folder
from .own_rules import own_rule_caveats
from .plugins import plugin_caveats
from .sides import require_different_addresses, require_different_code, shared_by_sides
from .unloaded_rules import unloaded_rules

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


Entry = Check | Result | Caveat
"""A check to make, the result of one that will not be made, or what a target said at its start."""


@contextmanager
def planned(
    settings: Settings, addresses: tuple[Address, ...], recorded: tuple[str, ...], clock: Clock
) -> Iterator[list[Entry]]:
    check_names(settings)
    source = settings.sources.get("contracts", "--contract")
    listed = [find_contract(name, source).name for name in settings.contracts]
    asked = recorded or tuple(dict.fromkeys(listed))
    groups = [
        tuple(open_target(address, asked, settings, clock) for address in group)
        for group in _named(addresses, settings, clock)
    ]
    with ExitStack() as running:
        entries: list[Entry] = []
        for targets in groups:
            running.callback(_stop, targets)
            # Two targets may want the same port or database, so only a sole one stays up.
            entries += _entries(targets, asked, settings, clock, stay_up=len(groups) == 1)
        yield entries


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


def _entries(
    targets: tuple[Target, ...],
    asked: tuple[str, ...],
    settings: Settings,
    clock: Clock,
    stay_up: bool,
) -> Iterator[Entry]:
    known = list(registry().contracts)

    def result(contract: str, verdict: Verdict, reason: str) -> Result:
        label = label_of([target.address for target in targets])
        return Result(target=label, contract=contract, verdict=verdict, reason=reason)

    try:
        offers, start_seconds = _greet(targets, settings, clock)
    except CannotRun as error:
        _stop(targets)
        yield from (result(name, "error", str(error)) for name in asked or [ANY_CONTRACT])
        return
    if not stay_up:
        _stop(targets)
        start_seconds = ()
    yield from (caveat for target in targets for caveat in target.caveats)
    offering = {name: [bool(match(name, offer)) for offer in offers] for name in asked or known}
    if not asked and not any(map(all, offering.values())):
        on_offer = ", ".join(name[:60] for offer in offers for name in offer[:10])
        yield result(
            ANY_CONTRACT,
            "error",
            f"There is no contract to check. On offer: {on_offer or 'none'}. "
            f"Offer one of {', '.join(known)}.",
        )
        return
    offered = [name for name, sides in offering.items() if asked or any(sides)]
    yield from own_rule_caveats(offered, targets, settings)
    yield from unloaded_rules(offered, targets[-1], settings)
    yield from plugin_caveats(offered, targets)
    yield from shared_by_sides(targets)
    yield from data_of_another_folder(targets)
    if not asked:
        yield from (
            _unknown(name[:60], known)
            for name in offers[-1][:_MOST_OFFERS]
            if not match(name, known)
        )
    for name, sides in offering.items():
        if all(sides) and sides[1:] and find_contract(name).oracle.raced:
            reason = "A race shows by chance, so it cannot be compared. Use `lastcent check`."
            yield result(name, "error" if asked else "not-checked", reason)
            if not asked:
                yield Caveat(f"{name} not compared", f"{name} was not compared. {reason}")
        elif all(sides):
            yield Check(name, targets, start_seconds)
            start_seconds = ()
        elif asked or sides == [True, False]:
            function = name.replace("-", "_")
            who = "The target" if len(sides) == 1 else "NEW" if sides[0] else "OLD"
            yield result(
                name,
                "error",
                f"{who} does not offer this contract. In Python it needs a function called "
                f"{function}; a program lists it in its reply to the hello.",
            )
        elif any(sides):
            reason = "Only NEW offers it. Use `lastcent check`."
            yield result(name, "not-checked", reason)
            yield Caveat(f"{name} not compared", f"{name} was not compared. {reason}")
        else:
            yield result(name, "not-checked", NOT_OFFERED)


def _unknown(name: str, known: list[str]) -> Caveat:
    near = get_close_matches(folded(name), known, n=1, cutoff=0.8)
    guess = f"did you mean {near[0]}?" if near else "no such contract"
    return Caveat(
        f"{name} not checked ({guess})",
        f"The target offers {name}, which is no known contract. Correct the name, give the file "
        "of its rule with --oracle, or list the contracts to check with --contract.",
    )


def _greet(
    targets: Sequence[Target], settings: Settings, clock: Clock
) -> tuple[list[list[str]], tuple[float, ...]]:
    """Start each target, to learn what it offers and how long it takes."""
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
