"""The judge of a race: answers are right if some order, one command at a time, gives them."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import permutations
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from ._oracle import Case, Oracle, Record, RulesT

Command = dict[str, Any]
History = list[list[Any]]
"""The results of a case: a list for each step, in the order of its commands."""

RETRY = "retry"
MOST_TRIES = 10_000

StateT = TypeVar("StateT", bound=Hashable)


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

    @abstractmethod
    def opened(self, command: Command) -> StateT:
        """The state after the first step."""

    @abstractmethod
    def outcomes(self, command: Command, states: Sequence[StateT]) -> Iterator[tuple[Any, StateT]]:
        """The right result on the last of `states`, and the state that follows.

        `states` are all those since the step began. A known fault yields further outcomes,
        which come from acting on an earlier one.
        """

    @abstractmethod
    def writes(self, command: Command) -> bool:
        """Whether the command may change the state, and so may give up on a conflict."""

    @abstractmethod
    def contention(self, state: StateT, first: Command, second: Command) -> Iterable[str]:
        """The kinds of conflict between two commands that start together on this state."""

    @abstractmethod
    def told(self, command: Command) -> str:
        """The command in a few words."""

    @abstractmethod
    def objection(self, case: Case, history: History) -> str:
        """What no order can explain in a wrong history, in plain words."""

    def solve(self, case: Case) -> tuple[History, list[Conflict]]:
        """The history in which each step runs as it is listed, and the conflicts on the way."""
        (opening,), *steps = case["steps"]
        state, history = self.opened(opening), [["ok"]]
        conflicts = []
        for number, step in enumerate(steps, 1):
            conflicts += [
                Conflict(kind, number, first, second)
                for first, second in permutations(range(len(step)), 2)
                for kind in self.contention(state, step[first], step[second])
            ]
            results, state = self.in_order(state, step, range(len(step)))
            history.append(results)
        return history, conflicts

    def in_order(
        self, state: StateT, step: list[Command], order: Iterable[int]
    ) -> tuple[list[Any], StateT]:
        """Run the commands at these places. Any other gives up."""
        results = [RETRY] * len(step)
        for place in order:
            results[place], state = next(self.outcomes(step[place], [state]))
        return results, state

    def closest(self, case: Case, right: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        """The given history, with each step that no order explains put right."""
        (opening,), *steps = case["steps"]
        states, history = [self.opened(opening)], [["ok"]]
        for number, step in enumerate(steps, 1):
            results = given["results"][number] if number < len(given["results"]) else []
            if len(results) != len(step):
                results = [None] * len(step)
            acting = [
                place
                for place, command in enumerate(step)
                if not (results[place] == RETRY and len(step) > 1 and self.writes(command))
            ]
            wanted = [(step[place], results[place]) for place in acting]
            after = [end for state in states for end in self._explained([state], wanted)]
            if not after:
                results, state = self._nearest(states, step, acting, results)
                after = [state]
            states = list(dict.fromkeys(after))
            history.append(results)
        return {"results": history}

    def _explained(
        self, states: list[StateT], wanted: list[tuple[Command, Any]]
    ) -> Iterator[StateT]:
        """The last state of each order that gives every command its wanted result."""
        if not wanted:
            yield states[-1]
        for place, (command, given) in enumerate(wanted):
            for result, state in dict.fromkeys(self.outcomes(command, states)):
                if result == given:
                    yield from self._explained(
                        [*states, state], wanted[:place] + wanted[place + 1 :]
                    )

    def _nearest(
        self, states: list[StateT], step: list[Command], acting: list[int], given: list[Any]
    ) -> tuple[list[Any], StateT]:
        runs = (
            self.in_order(state, step, order) for state in states for order in permutations(acting)
        )
        return min(runs, key=lambda run: sum(a != b for a, b in zip(run[0], given, strict=True)))

    def first_impossible(self, case: Case, history: History) -> tuple[int, list[Any]] | None:
        """The first step that no order explains, and the nearest results that one does."""
        nearest = self.closest(case, {}, {"results": history})["results"]
        pairs = enumerate(zip(nearest, history, strict=True))
        return next(((number, right) for number, (right, given) in pairs if right != given), None)
