"""Builds the result of a check and its scope, once, from what the stages saw."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from lastcent.reports import Result
from lastcent.reports._internal import Code, Scope, SourceFile, counted

from .._clock import time_zone
from .._contracts.answers import named
from .._contracts.registry import is_own_rule
from .._contracts.sections import SECTIONS
from .._errors import CannotRun
from .._io.files import shown
from .._search.compare import BOTH_RAISED, SAME_IN_BOTH
from .._search.judge import LAWFUL
from .._search.replay import SAVED
from .._search.tally import Findings, GoalsMet
from .._settings.address import label_of
from .._settings.revision import git
from .._stages.stages import Stages
from .._targets.target import Target, allowed_recoveries
from .._triage.triage import Triaged
from .._watch.coverage import coverage_of
from .._watch.source import excerpts
from .verdict import verdict_of


def result_of(stages: Stages, findings: Findings, triaged: Triaged, seconds: float) -> Result:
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
        target=label_of(stages.addresses),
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
        notes=[*goals.notes, *triaged.notes, *_notes(findings, stages.caller.restartable)],
    )


def _notes(findings: Findings, restartable: bool) -> Iterator[str]:
    if shared := findings.allowed[SAME_IN_BOTH]:
        yield f"On {counted(shared, 'case')}, both are {SAME_IN_BOTH}."
    if lawful := findings.allowed[LAWFUL]:
        yield f"On {counted(lawful, 'case')}, the answer is not the oracle's, and breaks no law."
    if not restartable:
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
    allowed = findings.allowed + allowed_recoveries(findings.recovered, bound.allowed_errors)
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
        allowed={one.label: allowed[one.label] for one in bound.allowed + bound.allowed_errors},
        not_compared=[name for name in fields if name not in bound.fields],
        other_rules=findings.other_rules,
        stalls=findings.stalls.total(),
        retried=dict(Counter(f"HTTP {error.status}" for error in findings.recovered.elements())),
        defaults=[f"{function}({name})" for function, name in new.loaded.defaults],
        decimal_context=new.loaded.decimal_context,
        teardown_error=new.loaded.teardown_error,
    )


def _code(target: Target) -> Code:
    code = Code(files=_hashed(target.loaded.all_files), packages=dict(target.loaded.packages))
    first = tuple(map(os.path.realpath, target.loaded.all_files[:1]))
    folder = Path(first[0]).parent if first else target.address.folder
    # No commit of this tree says what a service runs.
    if target.restartable:
        code.commit, code.has_changes = _git_state(folder, *first)
    return code


def _hashed(files: Iterable[str]) -> list[SourceFile]:
    hashed = []
    for path in map(Path, dict.fromkeys(map(os.path.realpath, files))):
        with suppress(OSError):
            hashed.append(SourceFile(shown(path), _sha256(path, path.stat().st_mtime_ns)))
    return hashed


@cache
def _sha256(path: Path, modified: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@cache
def _git_state(folder: Path, *files: str) -> tuple[str | None, bool]:
    """Return the folder's commit, and whether tracked files, or these files, differ from it."""
    with suppress(CannotRun):
        commit = git(folder, "rev-parse", "--verify", "HEAD")
        is_untracked = files and not git(folder, "ls-files", "--", *files)
        return commit, bool(is_untracked or git(folder, "status", "--porcelain", "-uno"))
    return None, False
