"""Checks one contract against one target, or an old and a new one: search, triage, result."""

import hashlib
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from subprocess import TimeoutExpired

from lastcent.reports import Result
from lastcent.reports._internal import Code, Scope, SourceFile, counted
from lastcent.strategies._internal import ModelCases, NothingToGenerate

from .._clock import Clock, time_zone
from .._contracts import SECTIONS
from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._contracts.registry import is_own_rule
from .._errors import CannotRun, Interrupted
from .._io.files import shown
from .._races.stages import ModelStages, RaceStages
from .._search.fresh import Reopen, try_fresh_processes
from .._search.judge import BOTH_RAISED, LAWFUL, SAME_IN_BOTH
from .._search.replay import SAVED, replay
from .._search.search import Search
from .._search.tally import Evidence, Findings, GoalsMet
from .._settings.address import label_of
from .._settings.binding import nothing_to_generate
from .._settings.revision import git
from .._settings.settings import Settings
from .._stages.stages import ComparisonStages, Stages
from .._stored.case_files import Recorded, load_saved
from .._targets.target import Target
from .._triage.recipes import recipe_for
from .._triage.triage import Triaged
from .._watch.coverage import coverage_of, require_a_module
from .._watch.source import excerpts
from .._watch.watch import Watch
from .verdict import verdict_of

_GIT_SECONDS = 30


def check_contract(
    bound: BoundContract,
    targets: Sequence[Target],
    settings: Settings,
    clock: Clock,
    *,
    recorded: Iterable[Recorded] | None = None,
    on_progress: Callable[[str, int], None] = lambda stage, cases: None,
    spare_core: bool = False,
    reopen: Reopen | None = None,
) -> Result:
    """Search, or replay the recorded cases if there are any. The targets are left stopped.

    `reopen` opens a target again, for the fresh processes that repeat passed cases.
    """
    require_a_module([target.address for target in targets], settings)
    watch, is_replay = Watch(targets, bound, settings, clock), recorded is not None
    kind = ComparisonStages if targets[1:] else _stages_for(bound)
    caller = kind.caller_for(watch.targets, bound, settings, clock)
    stages = kind(caller, watch, is_replay, spare_core)
    findings, failing, began = Findings(), None, clock.now()

    def note(sent: list[Evidence]) -> None:
        stages.needed.credit(findings, sent)
        on_progress("checking", findings.cases)

    with ExitStack() as running:
        running.callback(caller.stop)
        on_progress("starting", 0)
        # Whatever ends the search, what it found until then still counts.
        try:
            caller.start()
            stages.require_able_to_fail()
            began = clock.now()
            deadline = began + settings.time if settings.time and not is_replay else math.inf
            shrink_seconds = math.inf if is_replay else settings.shrink_time
            search = Search(caller, deadline, shrink_seconds, settings.is_time_set)
            search.findings, search.on_sent = findings, note
            if recorded is not None:
                replay(search, "recorded cases", recorded)
            else:
                saved, findings.damaged = load_saved(settings, bound.contract)
                replay(search, SAVED, saved)
                stages.send_new(search)
            # A race that showed by chance would be blamed on the fresh process's variables.
            if reopen and caller.restartable and not (bound.oracle.raced or findings.failed):
                caller.stop()
                failing = try_fresh_processes(search, reopen)
        except NothingToGenerate as error:
            findings.error = str(nothing_to_generate(bound.contract, error))
        except CannotRun as error:
            findings.error = str(error)
        except Interrupted:
            pass
        caller.count_into(findings)
        findings.statements |= watch.statements()
        if not findings.failed:
            # Only at its stop does a module say what its calls imported.
            caller.stop()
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
        failure.environment, failure.recipe = findings.needs, recipe_for(failure, caller)
    return _result(stages, findings, triaged, clock.now() - began)


def _stages_for(bound: BoundContract) -> type[Stages]:
    if isinstance(bound.generator, ModelCases):
        return ModelStages
    return RaceStages if bound.oracle.raced else Stages


def _result(stages: Stages, findings: Findings, triaged: Triaged, seconds: float) -> Result:
    bound, goals, coverage = stages.bound, stages.goals(findings), coverage_of(findings.statements)
    scope = _scope(stages, findings, goals)
    verdict, reason = verdict_of(stages, findings, triaged, goals, coverage)
    warnings = [*findings.disputes, *triaged.warnings, *findings.damaged]
    if findings.disputed > len(findings.disputes):
        warnings += [f"In all, {findings.disputed:,} expected answers differ from the oracle's."]
    warnings += (
        f"The allowance {name} was not needed. Remove it, so that the fault cannot return."
        for name, count in scope.allowed.items()
        if not count and verdict == "pass" and not stages.is_replay
    )
    differing = (b.count for b in findings.buckets if b.first.comparison == "wrong-in-both")
    return Result(
        target=label_of(stages.caller.addresses),
        contract=bound.contract.name,
        verdict=verdict,
        reason=reason,
        cases=findings.cases,
        seconds=round(seconds, 3),
        rules=bound.values("rules"),
        limits=bound.values("limits"),
        failures=list(triaged.failures),
        declared=[key for section in SECTIONS for key in bound.declared(section)],
        unchecked_fields=scope.not_compared,
        sources=dict(+findings.sources),
        left_out=dict(findings.left_out),
        situations=dict(goals.situations),
        out_of_reach=list(goals.out_of_reach),
        known_faults=goals.faults,
        rule_values=goals.rule_values,
        hidden=list(goals.hidden),
        skipped=dict(findings.skipped),
        laws_only=bound.laws_only,
        own_rule=is_own_rule(bound.contract.name),
        calls=stages.caller.calls + findings.calls_of_jobs,
        loaded=list(_loaded(scope)),
        wrong_in_both=sum(differing) + findings.allowed[SAME_IN_BOTH],
        scope=scope,
        coverage=coverage,
        source=excerpts(coverage.not_run if coverage else {}),
        allowed=scope.allowed,
        warnings=warnings,
        notes=[*goals.notes, *triaged.notes, *_notes(findings, stages)],
    )


def _notes(findings: Findings, stages: Stages) -> Iterator[str]:
    if shared := findings.allowed[SAME_IN_BOTH]:
        yield f"On {counted(shared, 'case')}, both are {SAME_IN_BOTH}."
    if lawful := findings.allowed[LAWFUL]:
        yield f"On {counted(lawful, 'case')}, the answer is not the oracle's, and breaks no law."
    if not (stages.caller.restartable or stages.settings.restart):
        yield "A service cannot be restarted: every case met the same one."


def _loaded(scope: Scope) -> Iterator[str]:
    """Yield the file that each side loaded first, with a count of its others."""
    for side, code in {"OLD: ": scope.old_code, "NEW: " * bool(scope.old_code): scope.code}.items():
        if code and (files := code.files):
            more = f" and {counted(len(files) - 1, 'more file')}" if files[1:] else ""
            yield f"{side}{files[0].path}{more}"


def _scope(stages: Stages, findings: Findings, goals: GoalsMet) -> Scope:
    bound, config, (*old, new) = stages.bound, stages.settings.config_file, stages.watch.targets
    code, old_code = _code(new), _code(old[0]) if old else None
    oracle_files = _hashed(bound.contract.files)
    allowances = (each.label for each in bound.allowed + bound.allowed_errors)
    # A plugin's author may have left a key of the answer out of `fields`.
    keys = [key for sent, _ in findings.evidence[:1] for key in named(bound.oracle, sent.answer)]
    fields = dict.fromkeys([*bound.oracle.fields, *keys])
    return Scope(
        config=shown(config.path) if config.path else None,
        code=code,
        old_code=old_code,
        oracle_files=oracle_files,
        shared_with_oracle=[file.path for file in code.files if file in oracle_files],
        shared_with_old=[file.path for file in code.files if old_code and file in old_code.files],
        changed_not_run=goals.changed_not_run,
        both_raised=findings.allowed[BOTH_RAISED],
        time_zone=time_zone() if new.restartable else "",
        fresh_processes=findings.fresh_processes,
        ranges=findings.ranges.by_field(),
        saved_cases=findings.sources[SAVED],
        skipped={**findings.skipped, **findings.left_out},
        outside_limits=findings.outside_limits,
        allowed={label: findings.allowed[label] for label in allowances},
        not_compared=[name for name in fields if name not in bound.fields],
        other_rules=findings.other_rules,
        stalls=findings.stalls.total(),
        retried=dict(findings.retried),
        defaults=[f"{function}({name})" for function, name in new.loaded.defaults],
        decimal_context=new.loaded.decimal_context,
        teardown_error=new.loaded.teardown_error,
    )


def _code(target: Target) -> Code:
    code = Code(files=_hashed(target.loaded.files), packages=dict(target.loaded.packages))
    first = tuple(map(os.path.realpath, target.loaded.files[:1]))
    folder = Path(first[0]).parent if first else target.address.folder
    # No commit of this tree says what a service runs.
    if target.restartable:
        code.commit, code.has_changes = _git_state(folder, *first)
    return code


def _hashed(files: Iterable[str]) -> list[SourceFile]:
    hashed = []
    for path in map(Path, dict.fromkeys(map(os.path.realpath, files))):
        with suppress(OSError):
            hashed.append(SourceFile(shown(path), hashlib.sha256(path.read_bytes()).hexdigest()))
    return hashed


@cache
def _git_state(folder: Path, *files: str) -> tuple[str | None, bool]:
    """Return the folder's commit, and whether tracked files, or these files, differ from it."""
    ask = partial(git, folder, seconds=_GIT_SECONDS)
    with suppress(CannotRun, TimeoutExpired):
        commit = ask("rev-parse", "--verify", "HEAD")
        is_untracked = files and not ask("ls-files", "--", *files)
        return commit, bool(is_untracked or ask("status", "--porcelain", "-uno"))
    return None, False
