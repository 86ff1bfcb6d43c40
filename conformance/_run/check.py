"""Checks one contract against one target, or an old and a new one: search, triage, result."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from lastcent.reports import Result
from lastcent.strategies._internal import NothingToGenerate

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._errors import CannotRun, Interrupted
from .._races.model_stages import stateful_stages
from .._search.caller import Caller, caller_for
from .._search.fresh import Environment, try_fresh_processes
from .._search.replay import SAVED, replay
from .._search.search import Search
from .._search.tally import Evidence, Findings
from .._settings.address import Address
from .._settings.binding import nothing_to_generate
from .._settings.settings import Settings
from .._stages.comparison import ComparisonStages
from .._stages.stages import Stages
from .._stored.case_files import Recorded
from .._stored.saved import load_saved
from .._targets.target import Target
from .._triage.recipes import recipe_for
from .._watch.coverage import require_a_module
from .._watch.watch import Watch
from .result import result_of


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
    reopen: Callable[[Address], Target] | None = None,
) -> Result:
    """Search, or replay the recorded cases if there are any. The targets are left stopped.

    `start_seconds` says that the targets are running already, and how long each took to start.
    `reopen` opens a target again, for the fresh processes that repeat passed cases.
    """
    addresses, is_replay = [target.address for target in targets], recorded is not None
    require_a_module(addresses, settings)
    watch = Watch(targets, bound, settings, clock)
    kind = ComparisonStages if targets[1:] else stateful_stages(bound) or Stages
    stages = kind(bound, addresses, settings, clock, is_replay, watch, spare_core)
    caller = stages.caller = kind.caller_for(watch.targets, bound, settings, clock, start_seconds)
    findings, failing = Findings(), None

    def note(sent: list[Evidence]) -> None:
        stages.needed.credit(findings, sent)
        on_progress("checking", findings.cases)

    def open_caller(environment: Environment) -> Caller:
        assert reopen
        sides = (replace(a, environment=(*a.environment, *environment.items())) for a in addresses)
        return caller_for(list(map(reopen, sides)), bound, settings, clock)

    with ExitStack() as running:
        running.callback(caller.stop)
        on_progress("starting", 0)
        with _noting_an_error(findings, bound):
            caller.start()
            stages.require_able_to_fail()
        began = clock.now()
        deadline = began + settings.time if settings.time and not is_replay else math.inf
        shrink_seconds = math.inf if is_replay else settings.shrink_time
        search = Search(caller, bound, clock, deadline, shrink_seconds, note, settings.is_time_set)
        search.findings = findings
        if not findings.error:
            with _noting_an_error(findings, bound):
                _send(search, stages, recorded)
        caller.count_into(findings)
        findings.statements |= watch.statements()
        if not search.has_failed():
            # Only at its stop does a module say what its calls imported.
            caller.stop()
            if reopen and caller.restartable and stages.repeats_afresh and not findings.error:
                failing = try_fresh_processes(search, open_caller)
        running.callback((failing or caller).stop)
        watch.end(findings, caller)
        try:
            stages.require_meant(findings)
        except CannotRun as error:
            findings.by_symptom, findings.error = {}, str(error)
        if findings.buckets:
            on_progress("shrinking", findings.cases)
        triaged = stages.triage(findings, failing or caller)
    for failure in triaged.failures:
        failure.environment = findings.needs
        failure.recipe = recipe_for(failure, bound, targets[-1], float(settings.timeout))
    return result_of(stages, findings, triaged, clock.now() - began)


def _send(search: Search, stages: Stages, recorded: Iterable[Recorded] | None) -> None:
    if recorded is not None:
        replay(search, "recorded cases", recorded)
        return
    saved, search.findings.damaged = load_saved(stages.settings, stages.bound.contract)
    replay(search, SAVED, saved)
    stages.send_new(search)


@contextmanager
def _noting_an_error(findings: Findings, bound: BoundContract) -> Iterator[None]:
    """Note why a stage could not go on. What it found until then still counts."""
    try:
        with suppress(Interrupted):
            yield
    except NothingToGenerate as error:
        findings.error = str(nothing_to_generate(bound.contract, error))
    except CannotRun as error:
        findings.error = str(error)
