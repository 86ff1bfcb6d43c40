"""What a run will check: each target says what it offers, and the settings say what is asked."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from lastcent.reports._results import ANY_CONTRACT, Result, Verdict

from ._errors import CannotRun
from ._registry import find_contract, registry
from ._settings import Settings
from ._subject import Lineup, Subject
from ._targets.address import Address
from ._targets.opening import installed
from ._terms import Terms, check_names, terms_for

Entry = tuple[Subject, Terms] | Result
"""A check to make, or the result of one that will not be made."""


@contextmanager
def planned(
    settings: Settings, addresses: tuple[Address, ...], recorded: tuple[str, ...]
) -> Iterator[list[Entry]]:
    check_names(settings)
    source = settings.sources.get("contracts", "--contract")
    listed = [find_contract(name, source).name for name in settings.contracts]
    asked = recorded or tuple(dict.fromkeys(listed))
    lineups = [Lineup(some, asked) for some in _named(addresses, settings)]
    with ExitStack() as running:
        rows: list[tuple[Subject, str] | Result] = []
        for lineup in lineups:
            subject = Subject(lineup, settings)
            running.callback(subject.stop)
            rows += _rows(subject)
            if len(lineups) > 1:
                # Two targets may want the same port or database.
                subject.stop()
        names = dict.fromkeys(row[1] for row in rows if isinstance(row, tuple))
        terms = terms_for(settings, [find_contract(name) for name in names]) if names else {}
        yield [(row[0], terms[row[1]]) if isinstance(row, tuple) else row for row in rows]


def _named(addresses: tuple[Address, ...], settings: Settings) -> list[tuple[Address, ...]]:
    if addresses[0].text is not None:
        return [addresses]
    found = installed(addresses[0], settings)
    if not found:
        raise CannotRun(
            "There is nothing to check: no target is named, and no entry point is installed.\n"
            "Name one, as in `lastcent check adapter.py`, or start with `lastcent init`."
        )
    return [(address,) for address in found]


def _rows(subject: Subject) -> Iterator[tuple[Subject, str] | Result]:
    asked, known = subject.lineup.asked, list(registry().contracts)

    def result(contract: str, verdict: Verdict, reason: str) -> Result:
        return Result(
            target=subject.lineup.label, contract=contract, verdict=verdict, reason=reason
        )

    try:
        subject.greet()
    except CannotRun as error:
        yield from (result(name, "error", str(error)) for name in asked or [ANY_CONTRACT])
        return
    if not asked and not any(all(subject.offering(name)) for name in known):
        offers = ", ".join(name[:60] for offer in subject.offers for name in offer[:10])
        yield result(
            ANY_CONTRACT,
            "error",
            f"There is no contract to check. On offer: {offers or 'none'}. "
            f"Offer one of {', '.join(known)}.",
        )
        return
    for name in asked or known:
        offering = subject.offering(name)
        if all(offering):
            yield subject, name
        elif asked or offering == [True, False]:
            function = name.replace("-", "_")
            who = "The target" if len(offering) == 1 else "NEW" if offering[0] else "OLD"
            yield result(
                name,
                "error",
                f"{who} does not offer this contract. In Python it needs a function called "
                f"{function}; a program lists it in its reply to the hello.",
            )
        else:
            yield result(name, "not-checked", "The target does not offer it.")
