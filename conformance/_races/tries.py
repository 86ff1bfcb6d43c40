"""Makes a raced case one call: it is tried as often as it asks, until a history is wrong."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat

import msgspec

from lastcent.oracles._internal import KILL, LOST, ModelOracle, RacedOracle
from lastcent.reports._internal import encode
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._search.caller import Caller, Measured
from .._search.judge import Judge
from .._settings.settings import Settings
from .._targets.target import CallResult, NoAnswer, Target, Unavailable, Wrapper
from .books import Book, ModelBook
from .kills import Aim, Killer
from .overlap import CUT_SHORT, measure
from .steps import StepSender

# A deadlock shows only some of the time, and a hang counts only if it is seen again.
_TRIES_AFTER_A_LOSS = 200
KILLED, NOT_KILLED = "killed", ("not killed", "")
"""Counts of the commands that a kill cut short, by name, and of the kills that no one could do."""


class RaceCaller(Caller):
    """Calls the one target, with each case as all of its tries."""

    def __init__(
        self, targets: Sequence[Target], bound: BoundContract, settings: Settings, clock: Clock
    ) -> None:
        self.tries = Tries(targets[0], bound, settings, clock)
        super().__init__([self.tries], bound, settings, clock)
        self.measured = self.tries.measured


class Tries(Wrapper):
    """Each try has a new book. One that is cut short is never resumed on the same book."""

    def __init__(
        self, target: Target, bound: BoundContract, settings: Settings, clock: Clock
    ) -> None:
        super().__init__(target)
        assert isinstance(bound.oracle, RacedOracle)
        self._oracle, self._judge, self._clock = bound.oracle, Judge(bound), clock
        self._sender = StepSender(target, bound.contract.name, settings.seed)
        self._makes_ids: set[str] = set()
        self._lost, self._trusts_the_model = b"", False
        self.killer = Killer(self._sender, settings, clock)
        self.measured = Measured()

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult]:
        self._sender.timeout_seconds, self._sender.deadline = timeout_seconds, deadline
        for body in inputs:
            outcome = self._tried(body, deadline)
            lost = isinstance(outcome, NoAnswer) and outcome.fatal
            self._lost = body if lost else b""
            yield outcome
            if lost:
                return

    def stop(self) -> None:
        self._sender.clients.close()
        super().stop()

    def _tried(self, body: bytes, deadline: float) -> CallResult:
        case = msgspec.json.decode(body)
        solved = Solved(case, *self._oracle.solve(case))
        asked = case.get("tries", 1)
        tries = _TRIES_AFTER_A_LOSS if body == self._lost and "tries" not in case else asked
        aims: Iterable[Aim | None] = repeat(None, tries)
        if kill := any(KILL in step for step in case["steps"]):
            assert isinstance(self._oracle, ModelOracle)
            aims = self.killer.aims(self._oracle.effect_of_kill(solved.working), case.get("tries"))
            self.measured[NOT_KILLED] += not self.killer.is_able
        history: CallResult = b""
        for done, aim in enumerate(aims):
            if done:
                seen = self._judge.judge(solved, history)
                if not isinstance(history, bytes) or (seen and not seen.allowed):
                    break
                self._clock.checkpoint()
                if (kill or done < asked) and self._clock.now() > deadline:
                    self.measured[CUT_SHORT] += 1
                    break
            history = self.insist(partial(self._try, solved, aim), deadline)
        return history

    def _try(self, solved: Solved, aim: Aim | None) -> CallResult | Unavailable:
        steps = solved.case["steps"]
        kill = next((number for number, step in enumerate(steps) if KILL in step), None)
        book = self._new_book(solved)
        instead = book.run(kill)
        if kill and not instead:
            book, instead = self.killer.kill(book, aim, partial(self._new_book, solved))
            instead = instead or book.run()
            was_cut = len(book.history) > kill and book.history[kill][0] == LOST
            self.measured[KILLED, steps[kill][0]["op"]] += was_cut and not instead
            if aim and (isinstance(instead, NoAnswer) or book.is_wrong):
                self.killer.suspect = aim if was_cut else Aim()
        if instead:
            return instead
        if book.is_wrong and isinstance(self._oracle, ModelOracle) and not self._trusts_the_model:
            self._oracle.require_determinism(solved.case)
            self._trusts_the_model = True
        self.measured.update(measure(self._oracle, solved, book.history, book.overlaps))
        return encode(book.history)

    def _new_book(self, solved: Solved) -> Book:
        if isinstance(self._oracle, ModelOracle):
            return ModelBook(
                self._sender, solved.case["steps"], self._oracle, self._makes_ids, self._clock
            )
        return Book(self._sender, solved.case["steps"])
