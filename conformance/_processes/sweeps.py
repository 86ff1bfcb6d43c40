"""Spreads a sweep over processes: jobs that each have a target, or a helper that makes cases.

The cases are the same either way. Making a hard case costs several times as much as sending it to
a quick target and judging it, so even one job gains from a helper on a spare core.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count, islice, repeat
from typing import Any

from lastcent.strategies._internal import BLOCK, Solved, Sweep

from .._clock import Clock
from .._contracts.bound import BoundContract, bind
from .._contracts.registry import add_signature, find_contract, load_oracles
from .._search.caller import Caller
from .._search.search import Search
from .._settings.address import Address
from .._settings.settings import Settings
from .._targets.transports import open_target
from .._watch.watch import Watch
from .child import Child, Send

# With one block in three, the search's own process has as much to do as the helper.
_OWN_TURN = 3
_BLOCKS_IN_HAND = 4


class _Portable:
    """A bound contract as plain values, from which another process builds the same one."""

    def __init__(self, bound: BoundContract, settings: Settings) -> None:
        self.name, self.settings = bound.contract.name, settings
        self._rules, self._limits = bound.values("rules"), bound.values("limits")
        self._hints = bound.generator.hints.numbers, bound.generator.hints.texts
        oracle: Any = bound.oracle
        is_from_annotations = oracle.basis == "inputs" and not bound.contract.files
        self._kinds = oracle.kind.kinds if is_from_annotations else None

    def bound(self) -> BoundContract:
        load_oracles(self.settings.oracles)
        if self._kinds:
            add_signature(self.name.replace("-", "_"), self._kinds)
        terms = self._rules, self._limits, self.settings.allow, self.settings.laws_only
        return bind(find_contract(self.name), *terms).hinted(*self._hints)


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
    task = f"{__name__}:job", _Portable(search.bound, settings), addresses, caller_for
    children = [Child(*task, (total, job, jobs), search.deadline) for job in range(1, jobs)]

    def gather(raises: bool = True) -> None:
        for child in children:
            while findings := child.receive(0):
                search.findings.absorb(findings)
            if raises and child.finished:
                child.value()

    try:
        cases = zip(sweep.cases(total, 0, jobs), repeat("the sweep"))
        search.run("sweep", cases, after_batch=gather)
        # Unless the verdict is already known, a job that is retrying a lost call must finish.
        while not all(child.finished for child in children):
            if search.has_failed() and search.is_over():
                return
            search.clock.checkpoint()
            search.clock.sleep(0.01)
            gather()
        gather()
    finally:
        for child in children:
            child.ask_to_stop()
        for child in children:
            child.wait()
        gather(raises=False)


def job(
    send: Send,
    clock: Clock,
    portable: _Portable,
    addresses: Sequence[Address],
    caller_for: Callable[..., Caller],
    share: tuple[int | None, int, int],
    deadline: float,
) -> None:
    """Do another job's share, until the deadline or until the first job says to stop."""
    bound, settings = portable.bound(), portable.settings
    targets = [open_target(address, [portable.name], settings, clock) for address in addresses]
    watch = Watch(targets, bound, settings, clock)
    caller = caller_for(watch.targets, bound, settings, clock)
    search = Search(caller, bound, clock, deadline, counts_own_time=settings.is_time_set)
    sweep = Sweep(bound.generator, settings.seed, search.tick)
    try:
        cases = zip(sweep.cases(*share), repeat("the sweep"))
        search.run("sweep", cases, after_batch=lambda: send(search.hand_over()))
    finally:
        caller.stop()
        last = search.hand_over()
        caller.count_into(last)
        last.calls_of_jobs, last.statements = caller.calls, watch.statements()
        send(last)


def has_spare_core() -> bool:
    usable = getattr(os, "sched_getaffinity", None)
    return (len(usable(0)) if usable else os.cpu_count() or 1) > 1


@contextmanager
def made_ahead(search: Search, settings: Settings) -> Iterator[Sweep]:
    """Yield a sweep that takes most blocks from a helper. They must be asked for in order."""
    helper = Child(f"{__name__}:make", _Portable(search.bound, settings), backlog=_BLOCKS_IN_HAND)

    class Helped(Sweep):
        def block(self, number: int) -> Iterator[Solved]:
            while number % _OWN_TURN and not helper.finished:
                search.tick()
                if cases := helper.receive(0.05):
                    # An oracle's working may be anything, so only the plain case travels.
                    return map(solved, cases)
            return super().block(number)

    def solved(case: dict[str, Any]) -> Solved:
        search.tick()
        return search.bound.generator.solved(case)

    try:
        yield Helped(search.bound.generator, settings.seed, search.tick)
    finally:
        helper.kill()


def make(send: Send, clock: Clock, portable: _Portable) -> None:
    """Make blocks in the helper's process. If that fails, the search makes them itself."""
    with suppress(Exception):
        sweep = Sweep(portable.bound().generator, portable.settings.seed, clock.checkpoint)
        for number in count():
            if number % _OWN_TURN:
                send([solved.case for solved in islice(sweep.block(number), BLOCK)])
