"""A whole run, in the process that searches: every subject against every contract."""

import platform
import time
import traceback
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lastcent.reports._results import Report, Result, overall

from ._child import Send
from ._errors import STOP, CannotRun, Interrupted
from ._plan import planned
from ._progress import Progress
from ._registry import registry
from ._settings import SECTIONS, Settings
from ._subject import Subject
from ._targets.address import Address
from ._terms import Terms
from ._trial import Trial


def run(
    send: Send, settings: Settings, addresses: tuple[Address, ...], recorded: dict[str, Path]
) -> Report:
    """Check one address, or compare two. If cases were recorded, replay only those."""
    with suppress(Interrupted), planned(settings, addresses, tuple(recorded)) as entries:
        results = [
            entry if isinstance(entry, Result) else _try(*entry, settings, send, recorded)
            for entry in entries
        ]
        return _report(results, settings)
    return _report([], settings)


def survey(send: Send, settings: Settings) -> list[tuple[str, dict[str, Any]]]:
    """A name for each check that a run would make, and the options that make that one alone."""
    checks = []
    with planned(settings, (settings.address,), ()) as entries:
        for entry in entries:
            if isinstance(entry, Result):
                if entry.verdict == "error":
                    raise CannotRun(f"{entry.target}: {entry.reason}")
                continue
            (subject, terms), name = entry, entry[1].contract.name
            options: dict[str, Any] = {"contracts": [name]}
            for section in SECTIONS:
                options[section] = {f"{name}.{k}": v for k, v in terms.values(section).items()}
            if settings.address.text is None:
                options["target"] = subject.lineup.label
                name = f"{subject.lineup.label}-{name}"
            checks.append((name, options))
    return checks


def _try(
    subject: Subject, terms: Terms, settings: Settings, send: Send, recorded: dict[str, Path]
) -> Result:
    label, name = subject.lineup.label, terms.contract.name
    told = 0.0

    def tell(stage: str, cases: int) -> None:
        nonlocal told
        if stage != "checking" or time.monotonic() > told + 0.1:
            told = time.monotonic()
            send(Progress(f"{label} / {name}", stage, cases))

    if STOP.is_set():
        return Result(target=label, contract=name, verdict="not-checked", reason="Interrupted.")
    try:
        return Trial(subject, terms, settings, tell).run(recorded.get(name))
    except Exception as error:
        # A contract from another package may be faulty itself, and the others should still run.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        reason = (
            f"The check itself broke, which says nothing of the target: {type(error).__name__}: "
            f"{error} ({frame.filename}, line {frame.lineno}). Tell the contract's authors."
        )
        return Result(target=label, contract=name, verdict="error", reason=reason)


def _report(results: list[Result], settings: Settings) -> Report:
    versions = {name: version(name) for name in ("lastcent", "hypothesis")}
    return Report(
        verdict=overall(results, STOP.is_set()),
        interrupted=STOP.is_set(),
        seed=settings.seed,
        results=results,
        warnings=list(registry().broken.values()),
        versions=versions | {"python": platform.python_version()},
    )
