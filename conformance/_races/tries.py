"""Makes a raced case one call: it is tried as often as it asks, until a history is wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat

import msgspec

from lastcent.oracles._internal import KILL, LOST, Case, ModelOracle
from lastcent.reports._internal import encode
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._search.caller import Caller
from .._search.judge import Judge
from .._settings.settings import Settings
from .._targets.target import CallResult, NoAnswer, Target, Unavailable
from .books import Book, ModelBook, StepSender
from .kills import Aim, Killer, Restarter

# A deadlock shows only some of the time, and a hang counts only if it is seen again.
_TRIES_AFTER_A_LOSS = 200
KILL_DURING = "a kill during "


class RaceCaller(Caller):
    """Calls the one target, with each case as all of its tries."""

    def __init__(
        self, targets: Sequence[Target], bound: BoundContract, settings: Settings, clock: Clock
    ) -> None:
        tries = _Tries(targets[0], bound, settings)
        super().__init__([tries], bound, settings, clock)
        self.measured, self.killer = tries.measured, tries.killer


class _Tries(StepSender):
    """Each try has a new book. One that is cut short is never resumed on the same book."""

    def __init__(self, target: Target, bound: BoundContract, settings: Settings) -> None:
        super().__init__(target, bound, settings)
        self._judge, self._lost, self._trusts_the_model = Judge(bound), b"", False
        self.killer = Restarter(self) if settings.restart else Killer(self)
        self.measured = Counter[str]()

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult]:
        self.timeout_seconds, self.deadline = timeout_seconds, deadline
        for body in inputs:
            outcome = self._tried(msgspec.json.decode(body), was_lost=body == self._lost)
            self._lost = body if isinstance(outcome, NoAnswer) and outcome.fatal else b""
            yield outcome
            if self._lost:
                return

    def _tried(self, case: Case, was_lost: bool) -> CallResult:
        solved, asked = Solved(case, *self.oracle.solve(case)), case.get("tries")
        aims: Iterable[Aim | None] = repeat(None, asked or (_TRIES_AFTER_A_LOSS if was_lost else 1))
        if kill := next((number for number, step in enumerate(case["steps"]) if KILL in step), 0):
            aims = self.killer.aims(self.oracle.effect_of_kill(solved.working), asked)
            self.measured["not killed"] += not self.killer.is_able
        history: CallResult = b""
        for done, aim in enumerate(aims):
            if done:
                seen = self._judge.judge(solved, history)
                if not isinstance(history, bytes) or (seen and not seen.allowed):
                    break
                self.clock.checkpoint()
                if (kill or asked) and self.clock.now() > self.deadline:
                    self.measured["cut short"] += 1
                    break
            history = self.insist(partial(self._try, solved, kill, aim), self.deadline)
        return history

    def _try(self, solved: Solved, kill: int, aim: Aim | None) -> CallResult | Unavailable:
        """Return the history of one try. `kill` is the number of the step with a kill, or 0."""
        book = (ModelBook if isinstance(self.oracle, ModelOracle) else Book)(self, solved)
        instead = book.run(kill)
        if kill and not instead:
            book, instead = self.killer.kill(book, aim)
            instead = instead or book.run()
            was_cut = len(book.history) > kill and book.history[kill][0] == LOST
            book.measured[KILL_DURING + book.steps[kill][0]["op"]] += was_cut
            if aim and (isinstance(instead, NoAnswer) or book.is_wrong):
                self.killer.suspect = aim if was_cut else Aim()
        if instead:
            return book.placed(instead)
        if book.is_wrong and not self._trusts_the_model:
            self.oracle.require_determinism(solved.case)
            self._trusts_the_model = True
        self.measured.update(book.measured)
        return encode(book.history)
