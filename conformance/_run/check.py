"""One contract against one target, or against an old and a new one: search, triage, result."""

import math
from collections.abc import Callable, Iterable, Sequence

from lastcent.reports import Result
from lastcent.strategies._internal import NothingToGenerate, Sweep

from .._clock import Clock
from .._contracts.spec import Spec
from .._corpus.case_files import Recorded
from .._corpus.saved import SavedCases, load_saved
from .._errors import CannotRun, Interrupted
from .._search.compare import caller_for
from .._search.replay import replay, send_vectors
from .._search.search import Search
from .._settings.address import Address, label_of
from .._settings.settings import Settings
from .._settings.specs import nothing_to_generate
from .._targets.target import Target
from .._triage.triage import triage
from .coverage import Coverage, coverage_of
from .jobs import share_sweep
from .verdict import Outcome, result_of

_HYPOTHESIS_EXAMPLES = 100
_HYPOTHESIS_SHARE = 0.05
# Importing Hypothesis takes about this long, so a shorter share of the budget skips it.
_HYPOTHESIS_LOAD_SECONDS = 0.25


def check_contract(
    spec: Spec,
    targets: Sequence[Target],
    settings: Settings,
    clock: Clock,
    *,
    recorded: Iterable[Recorded] | None = None,
    start_seconds: Sequence[float] = (),
    on_progress: Callable[[str, int], None] = lambda stage, cases: None,
) -> Result:
    """Search, or replay the recorded cases if there are any. The targets are left stopped.

    `start_seconds` says that the targets are running already, and how long each took to start.
    """
    addresses = [target.address for target in targets]
    caller = caller_for(targets, spec, settings, clock, start_seconds)
    saved = SavedCases()
    if recorded is None:
        saved = load_saved(settings.config_file.folder, spec.contract, settings.address.name)
    sweep = Sweep(spec.generator, settings.seed)
    seconds = settings.time if recorded is None and settings.time else math.inf
    try:
        on_progress("starting", 0)
        error = _attempt(caller.start, spec)
        began = clock.now()
        search = Search(
            caller,
            spec,
            clock,
            began + seconds,
            settings.shrink_time if recorded is None else math.inf,
            lambda cases: on_progress("checking", cases),
        )
        if not error and recorded is not None:
            error = _attempt(lambda: replay(search, "recorded cases", recorded), spec)
        elif not error:
            error = _attempt(lambda: _generate(search, saved, sweep, addresses, settings), spec)
        findings = search.findings(error)
        on_progress("shrinking", findings.cases)
        triaged = triage(findings, caller, spec, addresses, settings, clock)
    finally:
        caller.stop()
    outcome = Outcome(
        findings=findings,
        triaged=triaged,
        seconds=clock.now() - began,
        coverage=coverage_of(findings, spec, sweep) if recorded is None else Coverage(),
        damaged=saved.damaged,
        replayed=recorded is not None,
        restartable=caller.restartable,
        interrupted=clock.stop_requested,
    )
    return result_of(label_of(addresses), spec, outcome)


def _attempt(stage: Callable[[], None], spec: Spec) -> str:
    """Run a stage, and say why it could not go on. What it found until then still counts."""
    try:
        stage()
    except NothingToGenerate as error:
        return str(nothing_to_generate(spec.contract, error))
    except CannotRun as error:
        return str(error)
    except Interrupted:
        pass
    return ""


def _generate(
    search: Search,
    saved: SavedCases,
    sweep: Sweep,
    addresses: Sequence[Address],
    settings: Settings,
) -> None:
    replay(search, "saved cases", saved.cases)
    send_vectors(search)
    examples = min(_HYPOTHESIS_EXAMPLES, (settings.cases or 10**9) // 10)
    before = search.cases
    seconds = (settings.time or math.inf) * _HYPOTHESIS_SHARE
    if examples >= 10 and seconds >= _HYPOTHESIS_LOAD_SECONDS and not search.is_over():
        from .._search.explore import explore

        explore(search, settings.seed, examples, seconds)
    total = settings.cases and settings.cases - (search.cases - before)
    if not search.is_over():
        share_sweep(search, sweep, total, addresses, settings)
