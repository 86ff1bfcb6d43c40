"""Sends passed cases again to fresh processes, under other hash seeds and time zones.

A process has one order for a set of text, and a machine in UTC never changes its clocks. So code
that depends on either would pass in the one process that the search uses.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle

from lastcent.strategies._internal import Solved

from .._errors import CannotRun, OutOfTime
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


@dataclass(frozen=True)
class FreshProcesses:
    answered: tuple[Environment, ...] = ()
    """What was set for each process that answered."""
    failing: Caller | None = None
    """The caller on which a case failed, for shrinking and confirming it."""
    needs: Environment | None = None
    """The variables without which that case passes."""


def try_fresh_processes(search: Search, open_caller: OpenCaller) -> FreshProcesses:
    """Try one fresh process, and more while they are quick, until a case fails."""
    clock, answered = search.clock, list[Environment]()
    enough = clock.now() + _SECONDS
    for number, environment in enumerate(_environments()):
        if not search.passed or (number and clock.now() > enough):
            break
        cases = search.passed[: None if number < len(_ZONES) else _FEW_CASES]
        caller, failed = open_caller(environment), None
        try:
            # A target that cannot start twice has still earned its verdict. The scope shows it.
            with suppress(CannotRun, OutOfTime):
                caller.start()
                failed = search.try_again(caller, cases, clock.now() + _CALL_SECONDS)
                answered.append(environment)
        finally:
            caller.stop()
        if failed:
            return FreshProcesses(tuple(answered), caller, _needs(failed, environment, open_caller))
    return FreshProcesses(tuple(answered))


def _environments() -> Iterator[Environment]:
    """Yield the variables for each process. One that the user has set is left as it is."""
    for seed, zone in zip(range(1, _MOST_PROCESSES + 1), cycle(_ZONES)):
        wanted = {"PYTHONHASHSEED": str(seed), "TZ": zone}
        environment = {name: value for name, value in wanted.items() if not os.environ.get(name)}
        yield environment
        if "PYTHONHASHSEED" not in environment and (not environment or seed == len(_ZONES)):
            return


def _needs(case: Solved, environment: Environment, open_caller: OpenCaller) -> Environment:
    """Return the variable that a case needs in order to fail, if changing one makes it pass."""

    def passes(changed: Environment) -> bool:
        caller = open_caller(changed)
        try:
            return caller.probe([case], full_timeout=True) is None
        finally:
            caller.stop()

    with suppress(CannotRun, OutOfTime):
        if not environment or passes(environment):
            return {}
        if "TZ" in environment and passes({k: v for k, v in environment.items() if k != "TZ"}):
            return {"TZ": environment["TZ"]}
        if seed := environment.get("PYTHONHASHSEED"):
            others = (environment | {"PYTHONHASHSEED": str(n)} for n in range(_MOST_PROCESSES + 1))
            return {"PYTHONHASHSEED": seed} if any(map(passes, others)) else {}
    return {}
