"""Sends passed cases again to fresh processes, under other hash seeds and time zones.

A process has one order for a set of text, and a machine in UTC never changes its clocks. So code
that depends on either would pass in the one process that the search uses.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle

from lastcent.strategies._internal import Solved

from .._errors import CannotRun, Interrupted, OutOfTime
from .caller import Caller
from .search import Search

Environment = dict[str, str]
OpenCaller = Callable[[Environment], Caller]
"""Opens the same target or targets again, with these variables set."""

# West and east of UTC, since a local midnight falls on another UTC day in each.
_ZONES = ("America/New_York", "Australia/Sydney", "Europe/London")
# Eight processes in all miss one of two orders once in 256 runs.
_MOST_PROCESSES = 7
_SECONDS = 1.0
_CALL_SECONDS = 2.0
_FEW_CASES = 100


def try_fresh_processes(search: Search, open_caller: OpenCaller) -> Caller | None:
    """Try one fresh process, and more while they are quick. Return the caller of one that fails."""
    findings, enough = search.findings, search.clock.now() + _SECONDS
    for number, environment in enumerate(_environments()):
        if not search.passed or search.clock.stop_requested:
            break
        caller = open_caller(environment)
        cases = search.passed[: None if number < len(_ZONES) else _FEW_CASES]
        try:
            # A target that cannot start twice has still earned its verdict. The scope shows it.
            with suppress(CannotRun, OutOfTime, Interrupted):
                failed = _first_to_fail(search, caller, cases)
                findings.fresh_processes.append(environment)
                if failed:
                    caller.stop()
                    findings.needs = _needs(failed, environment, open_caller)
        finally:
            caller.stop()
        if search.has_failed():
            return caller
        if search.clock.now() > enough:
            break
    return None


def _environments() -> Iterator[Environment]:
    """Yield the variables for each process. One that the user has set is left as it is."""
    for seed, zone in zip(range(1, _MOST_PROCESSES + 1), cycle(_ZONES)):
        wanted = {"PYTHONHASHSEED": str(seed), "TZ": zone}
        environment = {name: value for name, value in wanted.items() if not os.environ.get(name)}
        yield environment
        if "PYTHONHASHSEED" not in environment and (not environment or seed == len(_ZONES)):
            return


def _first_to_fail(search: Search, caller: Caller, cases: list[Solved]) -> Solved | None:
    """Send passed cases again, uncounted, and return the first that now fails."""
    caller.start()
    caller.finish_by(deadline := search.clock.now() + _CALL_SECONDS)
    for solved, seen in zip(cases, caller.call(cases), strict=True):
        search.clock.checkpoint()
        if seen and not seen.tolerated:
            search.findings.note(seen, "a fresh process")
        if search.has_failed():
            return solved
        if search.clock.now() > deadline:
            break
    return None


def _needs(case: Solved, environment: Environment, open_caller: OpenCaller) -> Environment:
    """Return the variable that a case needs in order to fail, if changing one makes it pass."""

    def passes(changed: Environment) -> bool:
        caller = open_caller(changed)
        try:
            return caller.probe([case], full_timeout=True) is None
        finally:
            caller.stop()

    if not environment or passes(environment):
        return {}
    if "TZ" in environment and passes({k: v for k, v in environment.items() if k != "TZ"}):
        return {"TZ": environment["TZ"]}
    seed = environment.get("PYTHONHASHSEED")
    others = (environment | {"PYTHONHASHSEED": str(n)} for n in range(_MOST_PROCESSES + 1))
    return {"PYTHONHASHSEED": seed} if seed and any(map(passes, others)) else {}
