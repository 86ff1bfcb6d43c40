"""Checks one contract against one target, or an old and a new one: search, triage, result."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lastcent.reports import Result
from lastcent.strategies._internal import NothingToGenerate

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._errors import CannotRun, Interrupted, OutOfTime
from .._races.model_stages import stateful_stages
from .._search.caller import Caller
from .._search.compare import PairCaller, caller_for
from .._search.fresh import Environment, FreshProcesses, try_fresh_processes
from .._search.replay import SAVED, replay
from .._search.search import Search
from .._settings.address import Address, label_of
from .._settings.binding import nothing_to_generate
from .._settings.settings import Settings
from .._stages.stages import Stages
from .._stored.case_files import Recorded
from .._stored.saved import SavedCases, load_saved
from .._targets.target import Target
from .._triage.recipes import recipe_for
from .._watch.changes import Changes
from .._watch.coverage import coverage_of, require_a_module
from .._watch.watch import Watch
from .refusals import refusal_at_start, refusal_of_findings
from .result import result_of
from .scope import scope_of
from .verdict import Observations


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
    addresses = [target.address for target in targets]
    is_replay = recorded is not None
    require_a_module(addresses, settings)
    watch = Watch(targets, bound, settings, clock)
    stages_type: Any = stateful_stages(bound) or Stages
    stages = stages_type(bound, addresses, settings, clock, is_replay, watch)
    stages.spare_core = spare_core
    caller = stages.caller = stages.caller_for(watch.targets, bound, settings, clock, start_seconds)
    saved = SavedCases()
    if recorded is None:
        others = [name for name in settings.target_names if name != settings.address.name]
        saved = load_saved(settings.config_file.folder, bound.contract, others)
    seconds = settings.time if recorded is None and settings.time else math.inf
    fresh, recovered_before = FreshProcesses(), targets[-1].recovered.copy()

    def send() -> None:
        if recorded is not None:
            replay(search, "recorded cases", recorded)
        else:
            replay(search, SAVED, saved.cases)
            stages.send_new(search)

    def open_caller(environment: Environment) -> Caller:
        assert reopen
        changed = (
            replace(address, environment=(*address.environment, *environment.items()))
            for address in addresses
        )
        return caller_for(list(map(reopen, changed)), bound, settings, clock)

    try:
        on_progress("starting", 0)
        error = _attempt(caller.start, bound) or refusal_at_start(bound, targets[-1])
        began = clock.now()
        search = Search(
            caller,
            bound,
            clock,
            began + seconds,
            settings.shrink_time if recorded is None else math.inf,
            lambda cases: on_progress("checking", cases),
            stages.mutants,
            counts_own_time=settings.is_time_set,
        )
        error = error or _attempt(send, bound)
        statements = watch.statements()
        if (
            reopen
            and getattr(stages, "repeats_afresh", False)
            and caller.restartable
            and not (error or search.has_failed())
        ):
            caller.stop()
            with suppress(Interrupted):
                fresh = try_fresh_processes(search, open_caller)
        findings = search.findings
        findings.error = error
        findings.recovered += targets[-1].recovered - recovered_before
        if not search.has_failed():
            # Only at its stop does a module say what its calls imported.
            caller.stop()
        watch.end(findings, caller)
        if refusal := refusal_of_findings(findings, bound, targets, caller):
            findings.by_symptom, findings.error = {}, refusal
        statements |= findings.statements
        if findings.buckets:
            on_progress("shrinking", findings.cases)
        triaged = stages.triage(findings, fresh.failing or caller)
        changes = Changes(
            targets[0].loaded.all_files if targets[1:] else (), targets[-1].loaded.all_files
        )
        for failure in triaged.failures if targets[1:] and watch.is_on else ():
            with suppress(CannotRun, OutOfTime, Interrupted):
                calls = map(bound.generator.admit, [*failure.earlier_inputs, failure.input])
                changes.point_out(failure, watch.lines_run(caller, list(filter(None, calls))))
    finally:
        for opened in filter(None, (caller, fresh.failing)):
            opened.stop()
    for failure in triaged.failures:
        failure.environment = fresh.needs or {}
        failure.recipe = recipe_for(failure, bound, targets[-1], float(settings.timeout))
    observed = Observations(
        findings=findings,
        triaged=triaged,
        goals=stages.goals(findings),
        scope=scope_of(bound, targets, settings, findings, fresh, changes.not_run(statements)),
        reference=caller.reference if isinstance(caller, PairCaller) else None,
        coverage=coverage_of(statements),
        cover=settings.cover,
        seconds=clock.now() - began,
        calls=caller.calls + findings.calls_of_jobs,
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
