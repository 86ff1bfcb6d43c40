"""The sweep, shared among processes. Each job has its own target and its own blocks of cases."""

import math
from collections.abc import Callable, Sequence
from itertools import repeat

from lastcent.strategies._internal import BLOCK, Sweep

from .._clock import Clock
from .._search.caller import Caller
from .._search.search import Search
from .._settings.address import Address
from .._settings.settings import Settings
from .._targets.transports import open_target
from .._watch.watch import Watch
from .child import Child, Finished, Send
from .picklable import PicklableContract

_SOURCE, _FOUND_BY = "sweep", "the sweep"


def share_sweep(
    search: Search,
    addresses: Sequence[Address],
    settings: Settings,
    caller_for: Callable[..., Caller],
    sweep: Sweep,
    total: int | None,
) -> None:
    """Do the first job's share here, and gather what the others find."""
    jobs = settings.jobs if total is None else max(1, min(settings.jobs, -(-total // BLOCK)))
    picklable = PicklableContract.of(search.bound)
    children = [
        Child(
            f"{__name__}:job",
            addresses,
            settings,
            caller_for,
            picklable,
            (total, job, jobs),
            search.deadline,
        )
        for job in range(1, jobs)
    ]
    finished: list[Finished] = []

    def collect() -> None:
        for child in children:
            while not child.messages.empty():
                message = child.messages.get()
                if isinstance(message, Finished):
                    finished.append(message)
                else:
                    search.absorb(message)

    def gather() -> None:
        collect()
        for message in finished:
            # This raises if the job could not run.
            message.value()

    try:
        cases = zip(sweep.cases(total, 0, jobs), repeat(_FOUND_BY))
        search.run(_SOURCE, cases, after_batch=gather)
        # Unless the verdict is already known, a job that is retrying a lost call must finish.
        while len(finished) < len(children) and not (search.has_failed() and search.is_over()):
            search.clock.checkpoint()
            search.clock.sleep(0.01)
            gather()
    finally:
        for child in children:
            child.ask_to_stop()
        for child in children:
            child.wait()
        collect()


def job(
    send: Send,
    clock: Clock,
    addresses: Sequence[Address],
    settings: Settings,
    caller_for: Callable[..., Caller],
    picklable: PicklableContract,
    share: tuple[int | None, int, int],
    deadline: float,
) -> None:
    """Do another job's share, until the deadline or until the first job says to stop."""
    bound = picklable.bound(settings)
    targets = [open_target(address, [picklable.contract], settings, clock) for address in addresses]
    watch = Watch(targets, bound, settings, clock)
    caller = caller_for(watch.targets, bound, settings, clock)
    search = Search(caller, bound, clock, deadline, math.inf, counts_own_time=settings.is_time_set)
    cases = zip(Sweep(bound.generator, settings.seed, search.tick).cases(*share), repeat(_FOUND_BY))
    try:
        search.run(_SOURCE, cases, after_batch=lambda: send(search.hand_over()))
    finally:
        caller.stop()
        last = search.hand_over()
        last.calls_of_jobs, last.statements = caller.calls, watch.statements()
        last.recovered = targets[-1].recovered
        send(last)
