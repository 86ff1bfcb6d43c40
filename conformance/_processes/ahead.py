"""A sweep whose blocks are mostly made ahead, on a spare core. The cases are the same without it.

Making a hard case costs several times as much as sending it to a quick target and judging it.
"""

import os
import queue
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count, islice

from lastcent.oracles._internal import Case
from lastcent.strategies._internal import BLOCK, Solved, Sweep

from .._clock import Clock
from .._search.search import Search
from .._settings.settings import Settings
from .child import Child, Finished, Send
from .picklable import PicklableContract

# With one block in three, the search's own process has as much to do as the helper.
_OWN_TURN = 3
_BLOCKS_IN_HAND = 4


def has_spare_core() -> bool:
    usable = getattr(os, "sched_getaffinity", None)
    return (len(usable(0)) if usable else os.cpu_count() or 1) > 1


@contextmanager
def made_ahead(search: Search, settings: Settings) -> Iterator[Sweep]:
    helper = Child(
        f"{__name__}:make", settings, PicklableContract.of(search.bound), backlog=_BLOCKS_IN_HAND
    )
    try:
        yield _Helped(search, settings.seed, helper)
    finally:
        helper.kill()


class _Helped(Sweep):
    """Takes most blocks from the helper. They must be asked for in order."""

    def __init__(self, search: Search, seed: int, helper: Child) -> None:
        super().__init__(search.bound.generator, seed, search.tick)
        self._helper: Child | None = helper

    def block(self, number: int) -> Iterator[Solved]:
        cases = self._received() if number % _OWN_TURN else None
        if cases is None:
            yield from super().block(number)
        for case in cases or ():
            self._tick()
            # An oracle's working may be anything, so only the plain case travels.
            yield self.generator.solved(case)

    def _received(self) -> list[Case] | None:
        while self._helper:
            self._tick()
            with suppress(queue.Empty):
                message = self._helper.messages.get(timeout=0.05)
                if not isinstance(message, Finished):
                    return list(message)
                self._helper = None
        return None


def make(send: Send, clock: Clock, settings: Settings, picklable: PicklableContract) -> None:
    """Make blocks in the helper's process. If that fails, the search makes them itself."""
    with suppress(Exception):
        sweep = Sweep(picklable.bound(settings).generator, settings.seed, clock.checkpoint)
        for number in count():
            if number % _OWN_TURN:
                send([solved.case for solved in islice(sweep.block(number), BLOCK)])
