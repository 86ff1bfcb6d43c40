"""The base of a contract whose target runs one command at a time, and is raced."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import Any, ClassVar, NamedTuple

import msgspec

from ._oracle import Case, Oracle, Record, RulesT, Step
from ._race_checker import KILL, LOST, UNSENT, Command, History, HistoryChecker, Machine, StateT

MOST_TRIES = 10_000

_encode = msgspec.json.Encoder(decimal_format="number").encode


def shown(value: Any) -> str:
    """Return a result as JSON, or the words for one that did not come."""
    if value in (LOST, UNSENT):
        return f"({value['lastcent']})"
    return msgspec.json.format(_encode(value), indent=0).decode()


class Conflict(NamedTuple):
    """Two commands of one step, by their places in it, that contend for something."""

    kind: str
    step: int
    first: int
    second: int


class RacedOracle(Oracle[RulesT], Machine[StateT]):
    """A case is `{steps, tries}`. The commands of a step start together, and `tries` is optional.

    The answer's one field is `results`. The first step opens the state, and gives "ok".
    """

    raced = True
    always_races: ClassVar[bool] = True
    """Whether every case is written for a race, so that a failure without one needs saying."""
    call_type: ClassVar[type[Record]]
    """`{book, command}`: what the target is given."""
    result_type: ClassVar[Any]
    conflicts: ClassVar[tuple[str, ...]]
    """Every kind that `contention` can name."""

    @abstractmethod
    def contention(self, state: StateT, first: Command, second: Command) -> Iterable[str]:
        """Return the kinds of conflict between two commands that start together on this state."""

    @abstractmethod
    def told(self, command: Command) -> str:
        """Return the command in a few words."""

    @abstractmethod
    def objection(self, case: Case, history: History) -> str:
        """Say what no order can explain in a wrong history, in plain words."""

    def story(self, case: Case, history: History) -> Iterator[list[str]]:
        """Yield the rows of a table with the clients side by side. The history may be empty."""
        steps = [[command for command in step if command != KILL] for step in case["steps"]]
        clients = max(map(len, steps))
        yield ["Step", *(f"Client {number + 1}" for number in range(clients))]
        for number, step in enumerate(steps):
            results = [f" -> {shown(given)}" for given in history[number]] if history else [""] * 4
            cells = [self.told(command) + got for command, got in zip(step, results, strict=False)]
            if cells:
                yield [str(number), *cells, *[""] * (clients - len(cells))]
            if KILL in case["steps"][number]:
                when = f" {history[number][-1]}" if history and cells else ""
                yield ["" if cells else str(number), f"killed{when} and restarted"]

    def explain(self, case: Case) -> Iterator[Step]:
        for number, results in enumerate(self.answer(case)):
            pairs = zip(map(self.told, case["steps"][number]), map(shown, results), strict=True)
            order = " (or as any other order gives)" if results[1:] else ""
            calls = ", beside ".join(map(" -> ".join, pairs))
            yield Step(f"results[{number}]", f"[{number}] {calls}{order}")

    def solve(self, case: Case) -> tuple[History, list[Conflict]]:
        """Return the history in which each step runs as listed, and the conflicts on the way."""
        (opening,), *steps = case["steps"]
        state, history, conflicts = self.opened(opening), [["ok"]], list[Conflict]()
        for number, step in enumerate(steps, 1):
            conflicts += self.conflicts_of(state, step, number)
            results, state = self.in_order(state, step, range(len(step)))
            history.append(list(results.values()))
        return history, conflicts

    def conflicts_of(self, state: StateT, step: list[Command], number: int) -> list[Conflict]:
        """Return the conflicts in the step of this number, which starts on this state."""
        return [
            Conflict(kind, number, first, second)
            for first, second in permutations(range(len(step)), 2)
            for kind in self.contention(state, step[first], step[second])
        ]

    def closest(self, case: Case, right: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        """Return the given history, with each step that no order explains put right."""
        (opening,), *steps = case["steps"]
        checker, opened = HistoryChecker(self, opening), given["results"][:1]
        history = opened if opened == [["ok"]] else [["ok"]]
        for number, step in enumerate(steps, 1):
            results = given["results"][number] if number < len(given["results"]) else []
            fitted = results if len(results) == len(step) else [None] * len(step)
            history.append(checker.take(step, fitted))
        return {"results": history}

    def first_impossible(self, case: Case, history: History) -> tuple[int, list[Any]] | None:
        """Return the first step that no order explains, and the nearest results that one does."""
        nearest = self.closest(case, {}, {"results": history})["results"]
        for number, (rights, results) in enumerate(zip(nearest, history, strict=True)):
            # Python takes True for 1, so a result that agrees is told by being the very same.
            if any(right is not given for right, given in zip(rights, results, strict=True)):
                return number, rights
        return None
