"""The sweep, shared among processes. Each job has its own target and its own blocks of cases."""

import time
from itertools import repeat
from typing import Any

from lastcent.strategies._sweep import BLOCK, Sweep

from ._child import Child, Finished, Send
from ._errors import checkpoint
from ._registry import find_contract
from ._search import Search
from ._settings import Settings
from ._subject import Lineup, Subject
from ._tally import Tally
from ._terms import bind

_SOURCE, _FOUND_BY = "sweep", "the sweep"


def sweep(
    search: Search, cases: Sweep, total: int | None, lineup: Lineup, settings: Settings
) -> None:
    """Do the first job's share here, and gather what the others find."""
    terms = search.terms
    jobs = settings.jobs if total is None else max(1, min(settings.jobs, -(-total // BLOCK)))
    values = terms.contract.name, terms.values("rules"), terms.values("limits")
    end = time.time() + search.deadline - time.monotonic()
    children = [
        Child("_jobs:job", lineup, settings, values, (total, number, jobs), end)
        for number in range(1, jobs)
    ]
    busy = set(children)
    report_progress = search.on_batch

    finishes: list[Finished] = []

    def collect() -> None:
        for child in children:
            while not child.messages.empty():
                message = child.messages.get()
                if isinstance(message, Finished):
                    busy.discard(child)
                    finishes.append(message)
                else:
                    search.tally.absorb(message)

    def gather() -> None:
        collect()
        for finished in finishes:
            finished.value()
        report_progress()

    search.on_batch = gather
    try:
        search.run(_SOURCE, zip(cases.cases(total, 0, jobs), repeat(_FOUND_BY)))
        # Unless the verdict is already known, a job that is retrying a lost call must finish.
        while busy and not (search.has_failed() and search.is_over()):
            checkpoint()
            time.sleep(0.01)
            gather()
    finally:
        search.on_batch = report_progress
        for child in children:
            child.ask_to_stop()
        for child in children:
            child.wait()
        collect()


def job(
    send: Send,
    lineup: Lineup,
    settings: Settings,
    values: tuple[str, dict[str, Any], dict[str, Any]],
    share: tuple[int | None, int, int],
    end: float,
) -> None:
    """Another job's process. It stops at `end` by the clock, or when the first job says so."""
    name, rules, limits = values
    terms = bind(find_contract(name), rules, limits, settings.allow)
    subject = Subject(lineup, settings)

    def hand_over() -> None:
        send(search.tally)
        search.tally = Tally()

    search = Search(subject.examiner(terms), terms, hand_over)
    cases = Sweep(terms.generator, settings.seed).cases(*share)
    search.allow(end - time.time())
    try:
        search.run(_SOURCE, zip(cases, repeat(_FOUND_BY)))
    finally:
        hand_over()
        subject.stop()
