"""The checker of histories: results are right if some order, one command at a time, gives them.

It knows no contract. All that it needs of one is a start state and a step.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import permutations
from typing import Any, Generic, Protocol, TypeVar

Command = dict[str, Any]
History = list[list[Any]]
"""The results of a case: a list for each step, in the order of its commands."""

RETRY = "retry"

StateT = TypeVar("StateT", bound=Hashable)


class Machine(Protocol[StateT]):
    def opened(self, command: Command) -> StateT:
        """Return the state after the first step."""

    def outcomes(self, command: Command, states: Sequence[StateT]) -> Iterator[tuple[Any, StateT]]:
        """Yield each right result on the last of `states`, with the state that follows.

        `states` are all those since the step began. A known fault yields further outcomes,
        which come from acting on an earlier one.
        """

    def writes(self, command: Command) -> bool:
        """Return whether the command may change the state, and so may give up on a conflict."""


def in_order(
    machine: Machine[StateT], state: StateT, step: list[Command], order: Iterable[int]
) -> tuple[list[Any], StateT]:
    """Run the commands at these places, and return the results and the state. Others give up."""
    results = [RETRY] * len(step)
    for place in order:
        results[place], state = next(machine.outcomes(step[place], [state]))
    return results, state


class HistoryChecker(Generic[StateT]):
    """Follows one history step by step, keeping every state that it leaves possible."""

    def __init__(self, machine: Machine[StateT], opening: Command) -> None:
        self._machine = machine
        self.states = [machine.opened(opening)]

    def take(self, step: list[Command], results: list[Any]) -> list[Any]:
        """Move on by a step. Return its results if an order gives them, or else the nearest."""
        acting = [
            place
            for place, command in enumerate(step)
            if not (results[place] == RETRY and len(step) > 1 and self._machine.writes(command))
        ]
        wanted = [(step[place], results[place]) for place in acting]
        after = [end for state in self.states for end in self._explained([state], wanted)]
        if not after:
            results, state = self._nearest(step, acting, results)
            after = [state]
        self.states = list(dict.fromkeys(after))
        return results

    def _explained(
        self, states: list[StateT], wanted: list[tuple[Command, Any]]
    ) -> Iterator[StateT]:
        """Yield the last state of each order that gives every command its wanted result."""
        if not wanted:
            yield states[-1]
        for place, (command, given) in enumerate(wanted):
            others = wanted[:place] + wanted[place + 1 :]
            for result, state in dict.fromkeys(self._machine.outcomes(command, states)):
                if result == given:
                    yield from self._explained([*states, state], others)

    def _nearest(
        self, step: list[Command], acting: list[int], given: list[Any]
    ) -> tuple[list[Any], StateT]:
        runs = (
            in_order(self._machine, state, step, order)
            for state in self.states
            for order in permutations(acting)
        )
        return min(runs, key=lambda run: sum(a != b for a, b in zip(run[0], given, strict=True)))
