"""The base of a contract whose target runs one command at a time, and is raced."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from typing import Any, ClassVar, Generic, NamedTuple

from ._oracle import Case, Oracle, Record, RulesT
from ._race_checker import RETRY as RETRY
from ._race_checker import Command as Command
from ._race_checker import History, HistoryChecker, StateT, in_order

MOST_TRIES = 10_000


class Conflict(NamedTuple):
    """Two commands of one step, by their places in it, that contend for something."""

    kind: str
    step: int
    first: int
    second: int


class RacedOracle(Oracle[RulesT], Generic[RulesT, StateT]):
    """A case is `{steps, tries}`. The commands of a step start together, and `tries` is optional.

    The answer's one field is `results`. The first step opens the state, and gives "ok".
    """

    raced = True
    call_type: ClassVar[type[Record]]
    """`{book, command}`: what the target is given."""
    result_type: ClassVar[Any]
    conflicts: ClassVar[tuple[str, ...]]
    """Every kind that `contention` can name."""

    # These three make it a Machine, for the checker.

    @abstractmethod
    def opened(self, command: Command) -> StateT: ...

    @abstractmethod
    def outcomes(
        self, command: Command, states: Sequence[StateT]
    ) -> Iterator[tuple[Any, StateT]]: ...

    @abstractmethod
    def writes(self, command: Command) -> bool: ...

    @abstractmethod
    def contention(self, state: StateT, first: Command, second: Command) -> Iterable[str]:
        """Return the kinds of conflict between two commands that start together on this state."""

    @abstractmethod
    def told(self, command: Command) -> str:
        """Return the command in a few words."""

    @abstractmethod
    def objection(self, case: Case, history: History) -> str:
        """Say what no order can explain in a wrong history, in plain words."""

    def solve(self, case: Case) -> tuple[History, list[Conflict]]:
        """Return the history in which each step runs as listed, and the conflicts on the way."""
        (opening,), *steps = case["steps"]
        state, history = self.opened(opening), [["ok"]]
        conflicts = []
        for number, step in enumerate(steps, 1):
            conflicts += [
                Conflict(kind, number, first, second)
                for first, second in permutations(range(len(step)), 2)
                for kind in self.contention(state, step[first], step[second])
            ]
            results, state = in_order(self, state, step, range(len(step)))
            history.append(results)
        return history, conflicts

    def closest(self, case: Case, right: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        """Return the given history, with each step that no order explains put right."""
        (opening,), *steps = case["steps"]
        checker, history = HistoryChecker(self, opening), [["ok"]]
        for number, step in enumerate(steps, 1):
            results = given["results"][number] if number < len(given["results"]) else []
            fitted = results if len(results) == len(step) else [None] * len(step)
            history.append(checker.take(step, fitted))
        return {"results": history}

    def first_impossible(self, case: Case, history: History) -> tuple[int, list[Any]] | None:
        """Return the first step that no order explains, and the nearest results that one does."""
        nearest = self.closest(case, {}, {"results": history})["results"]
        pairs = enumerate(zip(nearest, history, strict=True))
        return next(((number, right) for number, (right, given) in pairs if right != given), None)
