"""Checks one contract against one target, or an old and a new one: search, triage, result."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lastcent.reports import Result
from lastcent.strategies._internal import NothingToGenerate, Sweep

from .._clock import Clock
from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._contracts.independence import oracle_runs
from .._errors import CannotRun, Interrupted, OutOfTime
from .._processes.ahead import made_ahead
from .._processes.jobs import share_sweep
from .._races.model_stages import stateful_stages
from .._search.caller import Caller
from .._search.compare import PairCaller, caller_for
from .._search.fresh import Environment, FreshProcesses, try_fresh_processes
from .._search.mutants import mutants_of
from .._search.opening import Opening
from .._search.replay import replay
from .._search.schedule import send_cases
from .._search.search import Search
from .._search.tally import Findings, GoalsMet, Tally
from .._settings.address import Address, label_of
from .._settings.binding import nothing_to_generate
from .._settings.settings import Settings
from .._stored.case_files import Recorded
from .._stored.saved import SavedCases, load_saved
from .._targets.doubts import only_a_namesake
from .._targets.target import Target
from .._triage.triage import Triaged, triage
from .._watch.changes import Changes
from .._watch.coverage import coverage_of, require_a_module
from .._watch.steering import steer
from .._watch.watch import Watch
from .goals import goals_met
from .scope import scope_of
from .verdict import Observations, result_of


class StatelessStages:
    """The stages of a check in which each case is one call. `RaceStages` has the same methods."""

    caller_for = staticmethod(caller_for)
    repeat_afresh = staticmethod(try_fresh_processes)

    def __init__(
        self,
        bound: BoundContract,
        addresses: Sequence[Address],
        settings: Settings,
        clock: Clock,
        is_replay: bool,
        watch: Watch,
    ) -> None:
        self.bound, self.addresses, self.settings, self.clock = bound, addresses, settings, clock
        self.is_replay, self.watch = is_replay, watch
        self.mutants = [] if is_replay else mutants_of(bound)
        self.opening = Opening(bound, self.mutants, settings.seed, clock)

    def send(self, search: Search, saved: SavedCases, spare_core: bool) -> None:
        ahead = partial(made_ahead, search, self.settings) if spare_core else None
        share = partial(share_sweep, search, self.addresses, self.settings, caller_for)
        steered = partial(steer, search, self.watch, self.settings.seed)
        send_cases(search, saved, self.opening, self.settings, share, ahead, steered)

    def triage(self, findings: Findings, caller: Caller) -> Triaged:
        return triage(
            findings, caller, self.bound, self.addresses, self.settings, self.clock, self.watch
        )

    def goals(self, findings: Findings) -> GoalsMet:
        if self.is_replay:
            return GoalsMet()
        return goals_met(findings, self.bound, self.mutants, self.opening.reach)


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
    stages_type = stateful_stages(bound) or StatelessStages
    stages = stages_type(bound, addresses, settings, clock, is_replay, watch)
    caller = stages.caller_for(watch.targets, bound, settings, clock, start_seconds)
    saved = SavedCases()
    if recorded is None:
        others = [name for name in settings.target_names if name != settings.address.name]
        saved = load_saved(settings.config_file.folder, bound.contract, others)
    seconds = settings.time if recorded is None and settings.time else math.inf
    fresh, recovered_before = FreshProcesses(), targets[-1].recovered.copy()

    def send() -> None:
        if recorded is not None:
            return replay(search, "recorded cases", recorded)
        return stages.send(search, saved, spare_core)

    def open_caller(environment: Environment) -> Caller:
        assert reopen
        changed = (
            replace(address, environment=(*address.environment, *environment.items()))
            for address in addresses
        )
        return caller_for(list(map(reopen, changed)), bound, settings, clock)

    try:
        on_progress("starting", 0)
        error = _lacks_laws(bound) or _attempt(caller.start, bound)
        error = error or _runs_the_target(bound, targets[-1])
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
        if reopen and caller.restartable and not (error or search.has_failed()):
            caller.stop()
            with suppress(Interrupted):
                fresh = stages.repeat_afresh(search, open_caller)
        search.absorb(Tally(recovered=targets[-1].recovered - recovered_before))
        if not search.has_failed():
            # Only at its stop does a module say what its calls imported.
            caller.stop()
        findings = _without_strangers(search.findings(error), targets[-1], bound)
        if isinstance(caller, PairCaller) and (unsteady := caller.why_no_reference(findings)):
            findings = replace(findings, buckets=(), error=unsteady)
        watch.end(findings, caller)
        statements |= findings.statements
        if findings.buckets:
            on_progress("shrinking", findings.cases)
        triaged = stages.triage(findings, fresh.failing or caller)
        changes = Changes(targets[0].loaded.files if targets[1:] else (), targets[-1].loaded.files)
        for failure in triaged.failures if targets[1:] and watch.is_on else ():
            with suppress(CannotRun, OutOfTime, Interrupted):
                calls = map(bound.generator.admit, [*failure.earlier_inputs, failure.input])
                changes.point_out(failure, watch.lines_run(caller, list(filter(None, calls))))
    finally:
        for opened in filter(None, (caller, fresh.failing)):
            opened.stop()
    for failure in triaged.failures:
        failure.environment = fresh.needs or {}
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


def _without_strangers(findings: Findings, target: Target, bound: BoundContract) -> Findings:
    """Put an error in place of the failures, if the code that ran is not what the user meant."""
    refusal, buckets = target.loaded.refusal, findings.buckets
    unformed = sum(each.count for each in buckets if each.first.kind in ("error", "malformed"))
    if target.loaded.found_by_name and unformed >= findings.cases > 0:
        refusal = only_a_namesake(bound.contract.name, buckets[0].first.summary())
    return replace(findings, buckets=(), error=refusal) if refusal else findings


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


def _runs_the_target(bound: BoundContract, target: Target) -> str:
    """Return why the check could not fail, if the oracle calls the target's own function."""
    defined = target.loaded.calls.get(bound.contract.name, {}).get("defined")
    if not defined or bound.oracle.basis != "oracle" or not oracle_runs(bound, *defined):
        return ""
    return (
        f"The oracle calls the target's own {defined[2]}, so a fault there could not show. "
        "Write the rule out in the oracle."
    )


def _lacks_laws(bound: BoundContract) -> str:
    """Return why `--laws-only` would check nothing, if it would."""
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
