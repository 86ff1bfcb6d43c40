"""One contract against one target, or against an old and a new one: search, triage, result."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from lastcent.reports import Result
from lastcent.reports._internal import counted
from lastcent.strategies._internal import NothingToGenerate, Sweep

from .._clock import Clock
from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._errors import CannotRun, Interrupted
from .._io.files import shown
from .._search.compare import caller_for
from .._search.mutants import mutants_of
from .._search.opening import Opening
from .._search.replay import replay
from .._search.search import Search
from .._settings.address import label_of
from .._settings.binding import nothing_to_generate
from .._settings.settings import Settings
from .._stored.case_files import Recorded
from .._stored.saved import SavedCases, load_saved
from .._targets.target import Target
from .._triage.triage import triage
from .generate import generate
from .goals import GoalsMet, goals_met
from .set_order import try_other_orders
from .untried import untried
from .verdict import Observations, result_of


def check_contract(
    bound: BoundContract,
    targets: Sequence[Target],
    settings: Settings,
    clock: Clock,
    *,
    recorded: Iterable[Recorded] | None = None,
    start_seconds: Sequence[float] = (),
    on_progress: Callable[[str, int], None] = lambda stage, cases: None,
    spare_core: bool = False,
) -> Result:
    """Search, or replay the recorded cases if there are any. The targets are left stopped.

    `start_seconds` says that the targets are running already, and how long each took to start.
    """
    addresses = [target.address for target in targets]
    caller = caller_for(targets, bound, settings, clock, start_seconds)
    saved = SavedCases()
    if recorded is None:
        saved = load_saved(settings.config_file.folder, bound.contract, settings.address.name)
    mutants = mutants_of(bound) if recorded is None else []
    opening = Opening(bound, mutants, settings.seed, clock)
    seconds = settings.time if recorded is None and settings.time else math.inf
    try:
        on_progress("starting", 0)
        error = _lacks_laws(bound) or _attempt(caller.start, bound)
        began = clock.now()
        search = Search(
            caller,
            bound,
            clock,
            began + seconds,
            settings.shrink_time if recorded is None else math.inf,
            lambda cases: on_progress("checking", cases),
            mutants,
        )
        if not error and recorded is not None:
            error = _attempt(lambda: replay(search, "recorded cases", recorded), bound)
        elif not error:
            error = _attempt(
                lambda: generate(search, saved, opening, addresses, settings, spare_core), bound
            )
        if not error and not bound.oracle.raced:
            error = _attempt(
                lambda: try_other_orders(search, targets[-1], settings.shrink_time), bound
            )
        findings = search.findings(error)
        if findings.buckets:
            on_progress("shrinking", findings.cases)
        triaged = triage(findings, caller, bound, addresses, settings, clock)
    finally:
        caller.stop()
    caveats = [*caller.caveats, *findings.caveats]
    if recorded is None and not bound.oracle.raced:
        caveats += untried(findings, bound, targets[-1])
    observed = Observations(
        findings=findings,
        triaged=triaged,
        goals=goals_met(findings, bound, mutants, opening.reach)
        if recorded is None
        else GoalsMet(),
        seconds=clock.now() - began,
        calls=caller.calls + findings.calls_of_jobs,
        caveats=tuple(dict.fromkeys(caveats)),
        loaded=tuple(_loaded(targets)),
        damaged=saved.damaged,
        replayed=recorded is not None,
        restartable=caller.restartable,
        interrupted=clock.stop_requested,
    )
    return result_of(label_of(addresses), bound, observed)


def _attempt(stage: Callable[[], None], bound: BoundContract) -> str:
    """Run a stage, and say why it could not go on. What it found until then still counts."""
    try:
        stage()
    except NothingToGenerate as error:
        return str(nothing_to_generate(bound.contract, error))
    except CannotRun as error:
        return str(error)
    except Interrupted:
        pass
    return ""


def _lacks_laws(bound: BoundContract) -> str:
    """Why `--laws-only` would check nothing, if it would."""
    if not bound.laws_only:
        return ""
    solved = next(Sweep(bound.generator, 0).cases())
    example = bound.generator.admit_changed(bound.oracle.example) or solved
    if any(bound.laws(case, named(bound.oracle, answer)) for case, answer, _ in (example, solved)):
        return ""
    return (
        "--laws-only would check nothing: this contract has no law on the fields that are "
        "compared. Check it without --laws-only, or leave it out with --contract."
    )


def _loaded(targets: Sequence[Target]) -> Iterator[str]:
    for side, target in zip(("OLD: ", "NEW: ") if targets[1:] else ("",), targets, strict=True):
        if files := target.loaded.files:
            more = f" and {counted(len(files) - 1, 'more file')}" if files[1:] else ""
            yield f"{side}{shown(Path(files[0]))}{more}"
