"""Builds the scope of a result, once, from what the check saw."""

import hashlib
import os
import subprocess
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from lastcent.reports._internal import Code, Scope, SourceFile

from .._clock import time_zone
from .._contracts.bound import BoundContract
from .._contracts.recorded import example_answer
from .._io.files import shown
from .._search.fresh import FreshProcesses
from .._search.reference import BOTH_RAISED
from .._search.tally import Findings
from .._settings.settings import Settings
from .._targets.doubts import allowed_recoveries
from .._targets.target import Target


def scope_of(
    bound: BoundContract,
    targets: Sequence[Target],
    settings: Settings,
    findings: Findings,
    fresh: FreshProcesses,
    changed_not_run: dict[str, list[int]],
) -> Scope:
    *old, new = targets
    oracle_files, loaded = _real(bound.contract.files), _real(new.loaded.all_files)
    old_files = _real(old[0].loaded.all_files) if old else []
    allowed = [fault.label for fault in bound.allowed] + [
        error.label for error in bound.allowed_errors
    ]
    covered = allowed_recoveries(findings.recovered, bound.allowed_errors)
    retried = Counter(f"HTTP {error.status}" for error in Counter(findings.recovered).elements())
    return Scope(
        config=shown(settings.config_file.path) if settings.config_file.path else None,
        code=_code(new),
        old_code=_code(old[0]) if old else None,
        oracle_files=_hashed(oracle_files),
        shared_with_oracle=[shown(path) for path in loaded if path in oracle_files],
        shared_with_old=[shown(path) for path in loaded if path in old_files],
        changed_not_run=changed_not_run,
        both_raised=findings.allowed.get(BOTH_RAISED, 0),
        time_zone=time_zone() if new.restartable else "",
        fresh_processes=list(fresh.answered),
        ranges=findings.ranges.by_field(),
        saved_cases=findings.sources.get("saved cases", 0),
        skipped={**findings.skipped, **findings.left_out},
        outside_limits=findings.replayed.outside_limits,
        allowed={name: findings.allowed.get(name, 0) + covered[name] for name in allowed},
        not_compared=[name for name in _answer_fields(bound) if name not in bound.fields],
        other_rules=findings.replayed.other_rules,
        stalls=sum(findings.stalls.values()),
        retried=dict(retried),
        defaults=[f"{function}({name})" for function, name in new.loaded.defaults],
        decimal_context=new.loaded.decimal_context,
        teardown_error=new.loaded.teardown_error,
    )


def _answer_fields(bound: BoundContract) -> list[str]:
    """Return the answer's fields, with any key that a plugin's author left out of `fields`."""
    oracle = bound.contract.oracle.under({})
    return list(dict.fromkeys([*oracle.fields, *example_answer(oracle)[1]]))


def _code(target: Target) -> Code:
    files = _real(target.loaded.all_files)
    code = Code(files=_hashed(files), packages=dict(target.loaded.packages))
    # No commit of this tree says what a service runs.
    if target.restartable:
        folder = files[0].parent if files else target.address.folder
        code.commit, code.has_changes = _git_state(folder, tuple(files[:1]))
    return code


def _real(files: Iterable[str]) -> list[Path]:
    return list(dict.fromkeys(Path(os.path.realpath(file)) for file in files))


def _hashed(paths: Iterable[Path]) -> list[SourceFile]:
    files = []
    for path in paths:
        with suppress(OSError):
            files.append(SourceFile(shown(path), hashlib.sha256(path.read_bytes()).hexdigest()))
    return files


@cache
def _git_state(folder: Path, files: tuple[Path, ...]) -> tuple[str | None, bool]:
    """Return the folder's commit, and whether tracked files, or these files, differ from it."""

    def git(*arguments: str | Path) -> str:
        command = ["git", "--no-optional-locks", "--literal-pathspecs", "-C", folder, *arguments]
        done = subprocess.run(command, capture_output=True, check=True, timeout=30)
        return done.stdout.decode(errors="replace").strip()

    with suppress(OSError, subprocess.SubprocessError):
        commit = git("rev-parse", "--verify", "HEAD")
        changed = git("status", "--porcelain", "--untracked-files=no")
        return commit, bool(changed or (files and not git("ls-files", "--", *files)))
    return None, False
