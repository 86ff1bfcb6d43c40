"""Sends passed cases again to fresh processes, under other hash seeds and time zones.

A process has one order for a set of text, and a machine in UTC never changes its clocks. So code
that depends on either would pass in the one process that the search uses.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import cycle

from lastcent.strategies._internal import Solved

from .._errors import CannotRun, Interrupted, OutOfTime
from .._settings.address import Address
from .._targets.modules import Module
from .._targets.target import Target
from .caller import Caller
from .search import Search

Environment = dict[str, str]
Reopen = Callable[[Address], Target]

# West and east of UTC, since a local midnight falls on another UTC day in each.
_ZONES = ("America/New_York", "Australia/Sydney", "Europe/London")
# Eight processes in all miss one of two orders once in 256 runs.
_MOST_PROCESSES = 7
_LAUNCHED_AHEAD = 2
_SECONDS = 1.0
_CALL_SECONDS = 2.0
_FEW_CASES = 100


def try_fresh_processes(search: Search, reopen: Reopen) -> Caller | None:
    """Try one fresh process, and more while they are quick. Return the caller of one that fails."""
    first, enough = search.caller, search.clock.now() + _SECONDS

    def afresh(environment: Environment) -> Caller:
        added = tuple(environment.items())
        sides = [reopen(replace(it, environment=it.environment + added)) for it in first.addresses]
        running.callback((caller := Caller(sides, first.bound, first.settings, first.clock)).stop)
        return caller

    def passes(case: Solved, environment: Environment) -> bool:
        seen = (caller := afresh(environment)).probe([case], full_timeout=True)
        caller.stop()
        return seen is None

    with ExitStack() as running:
        planned = [(each, afresh(each)) for each in _environments() if search.passed]
        for number, (environment, caller) in enumerate(planned):
            cases = search.passed[: None if number < len(_ZONES) else _FEW_CASES]
            # A target that cannot start twice has still earned its verdict. The scope shows it.
            with suppress(CannotRun, OutOfTime, Interrupted):
                # Only one holds the user's code at a time, since that may want a port.
                soon = planned[number : number + 1 + _LAUNCHED_AHEAD]
                for target in (side.target for _, each in soon for side in each.sides):
                    if isinstance(target, Module):
                        target.launch()
                failed = _first_to_fail(search, caller, cases)
                caller.stop()
                search.findings.fresh_processes.append(environment)
                if failed:
                    search.findings.needs = _needs(environment, partial(passes, failed))
            caller.stop()
            if search.has_failed():
                return caller
            if search.clock.stop_requested or search.clock.now() > enough:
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
    caller.deadline = deadline = search.clock.now() + _CALL_SECONDS
    for solved, seen in zip(cases, caller.call(cases), strict=True):
        search.clock.checkpoint()
        if seen and not seen.tolerated:
            search.findings.note(seen, "a fresh process")
        if search.has_failed():
            return solved
        if search.clock.now() > deadline:
            break
    return None


def _needs(environment: Environment, passes: Callable[[Environment], bool]) -> Environment:
    """Return the variable that a case needs in order to fail, if changing one makes it pass."""
    if not environment or passes(environment):
        return {}
    if "TZ" in environment and passes({k: v for k, v in environment.items() if k != "TZ"}):
        return {"TZ": environment["TZ"]}
    seed = environment.get("PYTHONHASHSEED")
    others = (environment | {"PYTHONHASHSEED": str(n)} for n in range(_MOST_PROCESSES + 1))
    return {"PYTHONHASHSEED": seed} if seed and any(map(passes, others)) else {}
