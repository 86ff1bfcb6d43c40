"""Spreads a sweep over processes: jobs that each have a target, or a helper that makes cases.

The cases are the same either way. Making a hard case costs several times as much as sending it to
a quick target and judging it, so even one job gains from a helper on a spare core.
"""

import math
import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count, islice, repeat
from typing import Any

from lastcent.strategies._internal import BLOCK, Met, Solved, Sweep

from .._clock import Clock
from .._contracts.bound import BoundContract, bind
from .._contracts.registry import add_signature, find_contract, load_oracles
from .._search.search import Search
from .._search.tally import Findings
from .._targets.transports import open_target
from .._watch.watch import Watch
from .child import Child, Send

# With one block in three, the search's own process has as much to do as the helper.
_OWN_TURN = 3
_HEAD_START = 40
"""The first blocks are all the helper's, since it makes them before the sweep begins."""
# The helper may be 16 MB ahead, so that it has work while the search is steering.
_MESSAGES_IN_HAND, _MESSAGE_BYTES = 128, 2**17


class _Portable:
    """A search as plain values, from which another process builds the same contract and caller."""

    def __init__(self, search: Search) -> None:
        bound, self.settings, self.deadline = search.bound, search.caller.settings, search.deadline
        self.caller_type, self.addresses = type(search.caller), search.caller.addresses
        self.name = bound.contract.name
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


def share_sweep(search: Search, sweep: Sweep, total: int | None) -> None:
    """Do the first job's share here, and gather what the others find."""
    most = search.caller.settings.jobs
    jobs = most if total is None else max(1, min(most, -(-total // BLOCK)))
    shares = ((total, number, jobs) for number in range(1, jobs))
    children = [Child(f"{__name__}:job", _Portable(search), share) for share in shares]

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


def job(send: Send, clock: Clock, portable: _Portable, share: tuple[int | None, int, int]) -> None:
    """Do another job's share, until the deadline or until the first job says to stop."""
    bound, settings = portable.bound(), portable.settings
    targets = [open_target(side, [portable.name], settings, clock) for side in portable.addresses]
    watch = Watch(targets, bound, settings, clock)
    caller = portable.caller_type(watch.targets, bound, settings, clock)
    search = Search(caller, portable.deadline, math.inf, settings.is_time_set)
    cases = Sweep(bound.generator, settings.seed, search.tick).cases(*share)

    def hand_over() -> None:
        send(replace(search.findings, evidence=[]))
        search.findings = Findings()

    try:
        search.run("sweep", zip(cases, repeat("the sweep")), after_batch=hand_over)
    finally:
        caller.stop()
        caller.count_into(search.findings)
        search.findings.calls_of_jobs, search.findings.statements = caller.calls, watch.statements()
        hand_over()


def has_spare_core() -> bool:
    usable = getattr(os, "sched_getaffinity", None)
    return (len(usable(0)) if usable else os.cpu_count() or 1) > 1


def _is_the_helpers(block: int) -> bool:
    return block < _HEAD_START or block % _OWN_TURN > 0


@contextmanager
def made_ahead(search: Search) -> Iterator[Sweep]:
    """Yield a sweep that takes most blocks from a helper. They must be asked for in order."""
    helper = Child(f"{__name__}:make", _Portable(search), backlog=_MESSAGES_IN_HAND)

    def received() -> Iterator[Iterator[Solved]]:
        # An answer may be of a user's class, which has another name in this process.
        with suppress(ImportError, AttributeError):
            while (block := helper.receive(0.05)) is not None or not helper.finished:
                search.tick()
                if block:
                    rows = pickle.loads(block)
                    yield (Solved(case, answer, Met(met)) for case, answer, met in rows)

    blocks = received()

    class Helped(Sweep):
        def block(self, number: int) -> Iterator[Solved]:
            made = next(blocks, None) if _is_the_helpers(number) else None
            return made or super().block(number)

    try:
        yield Helped(search.bound.generator, search.caller.settings.seed, search.tick)
    finally:
        helper.kill()


def make(send: Send, clock: Clock, portable: _Portable) -> None:
    """Make blocks in the helper's process. If that fails, the search makes them itself."""
    with suppress(Exception):
        generator, settings = portable.bound().generator, portable.settings
        sweep = Sweep(generator, settings.seed, clock.checkpoint)
        for number in range(-(-settings.cases // BLOCK)) if settings.cases else count():
            if _is_the_helpers(number):
                cases = islice(sweep.block(number), BLOCK)
                rows = [(it.case, it.answer, [*generator.met(it.case, it.working)]) for it in cases]
                send(block := pickle.dumps(rows))
                # The backlog counts messages, so a large block is followed by empty ones.
                for _ in range(len(block) // _MESSAGE_BYTES):
                    send(b"")
