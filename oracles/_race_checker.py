"""The checker of histories: results are right if some order, one command at a time, gives them.

It knows no contract. All that it needs of one is a start state and a step.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import permutations
from typing import Any, Generic, TypeVar

Command = dict[str, Any]
History = list[list[Any]]
"""The results of a case: a list for each step, in the order of its commands."""

RETRY = "retry"
KILL = {"op": "lastcent_kill"}
"""In a step, it kills the target during the other command, if there is one. Its result is when."""
LOST = {"lastcent": "no answer"}
"""The result of a command that a kill cut short."""
UNSENT = {"lastcent": "not sent"}

StateT = TypeVar("StateT", bound=Hashable)


class Machine(ABC, Generic[StateT]):
    """All that the checker knows of a contract."""

    @abstractmethod
    def opened(self, command: Command) -> StateT:
        """Return the state after the first step."""

    @abstractmethod
    def outcomes(self, command: Command, states: Sequence[StateT]) -> Iterator[tuple[Any, StateT]]:
        """Yield each right result on the last of `states`, with the state that follows.

        `states` are all those since the step began. A known fault yields further outcomes,
        which come from acting on an earlier one.
        """

    @abstractmethod
    def writes(self, command: Command) -> bool:
        """Return whether the command may change the state, and so may give up on a conflict."""

    def can_take(self, state: StateT, commands: list[Command]) -> bool:
        """Return whether these commands have a meaning on this state, in every order."""
        return True

    def nearest(self, right: Any, given: Any) -> Any:
        """Return `given` if it agrees with a right result, and otherwise one that does."""
        return given if given == right else right

    def in_order(
        self, state: StateT, step: list[Command], order: Iterable[int]
    ) -> tuple[dict[int, Any], StateT]:
        """Run the commands at these places, and return the result at each and the last state."""
        results = {}
        for place in order:
            results[place], state = next(self.outcomes(step[place], [state]))
        return results, state


class HistoryChecker(Generic[StateT]):
    """Follows one history step by step, keeping every state that it leaves possible."""

    def __init__(self, machine: Machine[StateT], opening: Command) -> None:
        self._machine = machine
        self.states = [machine.opened(opening)]
        self._lost: Command = {}
        self._waiting: list[StateT] = []
        """The states in which the lost command has not happened. It still may."""

    def can_take(self, step: list[Command]) -> bool:
        """Return whether a step has a meaning whatever has happened, and so may be sent."""
        return all(self._machine.can_take(state, step) for state in self.states)

    def rights(self, command: Command) -> list[Any]:
        """Return the results that a command may now give alone."""
        return [right for at in self.states for right, _ in self._machine.outcomes(command, [at])]

    def take(self, step: list[Command], results: list[Any]) -> list[Any]:
        """Move on by a step. Return its results if an order gives them, or else the nearest."""
        races = len(step) > 1 and KILL not in step
        acting = [
            place
            for place, (command, result) in enumerate(zip(step, results, strict=True))
            if command != KILL and result != UNSENT
            if not (races and result == RETRY and self._machine.writes(command))
        ]
        if KILL in step and results[0] == LOST:
            self._lost, self._waiting = step[0], self.states
        else:
            wanted = [(step[place], results[place]) for place in acting]
            ends = {state: list(self._explained([state], wanted)) for state in self.states}
            if not any(ends.values()):
                results, state = self._nearest(step, acting, results)
                self.states, self._waiting = [state], []
                return results
            self.states = [end for some in ends.values() for end in some]
            self._waiting = list(dict.fromkeys(end for at in self._waiting for end in ends[at]))
        self.states = list(dict.fromkeys([*self.states, *self._after_the_lost()]))
        return results

    def _after_the_lost(self) -> Iterator[StateT]:
        """Yield the states if the lost command happens now, as a commit on its way may do late."""
        for state in self._waiting:
            if self._machine.can_take(state, [self._lost]):
                yield from (end for _, end in self._machine.outcomes(self._lost, [state]))

    def _explained(
        self, states: list[StateT], wanted: list[tuple[Command, Any]]
    ) -> Iterator[StateT]:
        """Yield the last state of each order that gives every command its wanted result."""
        if not wanted:
            yield states[-1]
        nearest = self._machine.nearest
        for place, (command, given) in enumerate(wanted):
            outcomes = self._machine.outcomes(command, states)
            ends = (end for right, end in outcomes if nearest(right, given) is given)
            for end in dict.fromkeys(ends):
                yield from self._explained([*states, end], wanted[:place] + wanted[place + 1 :])

    def _nearest(
        self, step: list[Command], acting: list[int], given: list[Any]
    ) -> tuple[list[Any], StateT]:
        runs = []
        for state in self.states:
            for order in permutations(acting):
                rights, end = self._machine.in_order(state, step, order)
                results = [
                    self._machine.nearest(rights[place], result) if place in rights else result
                    for place, result in enumerate(given)
                ]
                runs.append((results, end))
        return min(
            runs, key=lambda run: sum(a is not b for a, b in zip(run[0], given, strict=True))
        )
