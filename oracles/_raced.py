"""The base of a contract with state, and the checker of its histories.

The results of a step are right if some order, one command at a time, gives them.
"""

import re
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, permutations, product
from operator import is_not
from typing import Annotated, Any, ClassVar, Generic, NamedTuple, TypeVar

import msgspec

from ._oracle import Case, Oracle, Record, RulesT, Step
from ._own_rules.function import encode
from ._own_rules.language import nominal

Command = dict[str, Any]
History = list[list[Any]]
"""The results of a case: a list for each step, in the order of its commands."""

RETRY = "retry"
KILL = {"op": "lastcent_kill"}
"""In a step, it kills the target during the other command, if there is one. Its result is when."""
LOST = {"lastcent": "no answer"}
"""The result of a command that a kill cut short."""
UNSENT = {"lastcent": "not sent"}
MOST_TRIES = 10_000
Tries = Annotated[int, msgspec.Meta(ge=1, le=MOST_TRIES)]
_MOST_OPTIONS = 4

StateT = TypeVar("StateT", bound=Hashable)

_is_word = re.compile(r"[A-Za-z][\w-]*", re.ASCII).fullmatch


def shown(value: Any) -> str:
    """Return a result as JSON, or the words for one that did not come."""
    if value in (LOST, UNSENT):
        return f"({value['lastcent']})"
    return msgspec.json.format(encode(value), indent=0).decode()


class Conflict(NamedTuple):
    """Two commands of one step, by their places in it, that contend for something."""

    kind: str
    step: int
    first: int
    second: int


class Move(NamedTuple):
    """What one command does on one state. Only a model tells the last two."""

    answer: Any
    after: Any
    changed: bool = False
    notes: list[Any] = []


class Walk(list[Conflict]):
    """The conflicts and the moves of a case that ran in the order in which it is listed."""

    moves: list[tuple[Command, Move]]


class RacedOracle(Oracle[RulesT], Generic[RulesT, StateT]):
    """A case is `{steps, tries}`. The commands of a step start together, and `tries` is optional.

    The answer's one field is `results`. The first step opens the state, and gives "ok".
    """

    raced = True
    always_races: ClassVar[bool] = True
    """Whether every case is written for a race, so that a failure without one needs saying."""
    call_type: ClassVar[type[Record]]
    """`{book, command}`: what the target is given."""
    conflicts: ClassVar[tuple[str, ...]]
    """Every kind that `contention` can name."""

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

    @abstractmethod
    def contention(self, state: StateT, first: Command, second: Command) -> Iterable[str]:
        """Return the kinds of conflict between two commands that start together on this state."""

    def can_take(self, state: StateT, commands: list[Command]) -> bool:
        """Return whether these commands have a meaning on this state, in every order."""
        return True

    def nearest(self, right: Any, given: Any) -> Any:
        """Return `given` if it agrees with a right result, and otherwise one that does."""
        return given if given == right else right

    def move(self, state: StateT, command: Command) -> Move:
        """Return the first of a command's outcomes."""
        return Move(*next(self.outcomes(command, [state])))

    def solve(self, case: Case) -> tuple[History, Walk]:
        """Return the history in which each step runs as listed, and what happens on the way."""
        (opening,), *steps = case["steps"]
        state, history, walk = self.opened(opening), [["ok"]], Walk()
        walk.moves = [(opening, Move("ok", state))]
        for number, step in enumerate(steps, 1):
            for first, second in permutations(range(len(step)), 2):
                kinds = self.contention(state, step[first], step[second])
                walk += (Conflict(kind, number, first, second) for kind in kinds)
            history.append([])
            for command in step:
                walk.moves.append((command, move := self.move(state, command)))
                history[-1].append(nominal(move.answer))
                state = move.after
        return history, walk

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
            if any(map(is_not, rights, results)):
                return number, rights
        return None

    def told(self, command: Command) -> str:
        """Return a command as a call, such as `c3: capture(hold=c1, amount=5)`."""
        if command == KILL:
            return "kill and restart"
        has_id = self.writes(command)
        arguments = ", ".join(
            f"{key}={value if type(value) is str and _is_word(value) else shown(value)}"
            for key, value in command.items()
            if key != "op" and not (has_id and key == "id")
        )
        return f"{command['id'] + ': ' if has_id else ''}{command['op']}({arguments})"

    def story(self, case: Case, history: History) -> Iterator[list[str]]:
        """Yield the rows of a table with the clients side by side. The history may be empty."""
        steps = [[command for command in step if command != KILL] for step in case["steps"]]
        clients = max(map(len, steps))
        yield ["Step", *(f"Client {number + 1}" for number in range(clients))]
        for number, step in enumerate(steps):
            if history and all(given == UNSENT for given in chain(*history[number:])):
                return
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

    def objection(self, case: Case, history: History) -> str:
        """Say what no order can explain in a wrong history, in plain words."""
        steps = case["steps"]
        number, nearest = self.first_impossible(case, history) or (0, ["ok"])
        step, results = steps[number], history[number]
        if len(step) > 1 and KILL not in step:
            got, due = (" and ".join(map(shown, some)) for some in (results, nearest))
            said = f"No order of the commands in step {number} gives {got}."
            return f"{said} The nearest gives {due}."
        said = f"In step {number}, {self.told(step[0])} gave {shown(results[0])}"
        if not number:
            return f'{said}. It must answer "ok".'
        checker, kill = HistoryChecker(self, steps[0][0]), ""
        for earlier, answers in zip(steps[1:number], history[1:number], strict=True):
            checker.take(earlier, answers)
            if KILL in earlier and answers[0] == LOST:
                kill = (
                    f"The target was killed {answers[-1]}, in the middle of "
                    f"{self.told(earlier[0])}, which must then have happened wholly or not at all. "
                )
            elif KILL in earlier and answers[-1] != UNSENT:
                kill = "The target was restarted, and must have kept all that it had answered. "
        rights = dict.fromkeys(shown(nominal(right)) for right in checker.rights(step[0]))
        due = " or ".join([*rights][:_MOST_OPTIONS])
        if not (self.writes(step[0]) and any(step[0] in earlier for earlier in steps[:number])):
            return f"{kill}{said}, but the steps before it make that {due}."
        if isinstance(results[0], dict) and "lastcent_ref" in results[0]:
            return f"{kill}{said}, but a retry must give the lastcent_ref of the first answer."
        return f"{kill}{said}, but it is a retry, which must give {due}."


class HistoryChecker(Generic[StateT]):
    """Follows one history step by step, keeping every state that it leaves possible.

    It knows no contract. All that it needs of one is a start state and a step.
    """

    def __init__(self, oracle: RacedOracle[Any, StateT], opening: Command) -> None:
        self._oracle, self.states = oracle, [oracle.opened(opening)]
        self._lost: Command = {}
        self._waiting: list[StateT] = []
        """The states in which the lost command has not happened. It still may."""

    def can_take(self, step: list[Command]) -> bool:
        """Return whether a step has a meaning whatever has happened, and so may be sent."""
        return all(self._oracle.can_take(state, step) for state in self.states)

    def rights(self, command: Command) -> list[Any]:
        """Return the results that a command may now give alone."""
        return [right for at in self.states for right, _ in self._oracle.outcomes(command, [at])]

    def take(self, step: list[Command], results: list[Any]) -> list[Any]:
        """Move on by a step. Return its results if an order gives them, or else the nearest."""
        races = len(step) > 1 and KILL not in step
        acting = [
            place
            for place, (command, result) in enumerate(zip(step, results, strict=True))
            if command != KILL and result != UNSENT
            if not (races and result == RETRY and self._oracle.writes(command))
        ]
        if KILL in step and results[0] == LOST:
            self._lost, self._waiting = step[0], self.states
        else:
            wanted = [(step[place], results[place]) for place in acting]
            ends = {state: list(self._explained([state], wanted)) for state in self.states}
            if not any(ends.values()):
                runs = self._in_each_order(step, acting, results)
                results, state = min(runs, key=lambda run: sum(map(is_not, run[0], results)))
                self.states, self._waiting = [state], []
                return results
            self.states = [end for some in ends.values() for end in some]
            self._waiting = list(dict.fromkeys(end for at in self._waiting for end in ends[at]))
        # The lost command may happen now, as a commit that was on its way does.
        ready = (state for state in self._waiting if self._oracle.can_take(state, [self._lost]))
        late = (end for state in ready for _, end in self._oracle.outcomes(self._lost, [state]))
        self.states = list(dict.fromkeys([*self.states, *late]))
        return results

    def _explained(
        self, states: list[StateT], wanted: list[tuple[Command, Any]]
    ) -> Iterator[StateT]:
        """Yield the last state of each order that gives every command its wanted result."""
        if not wanted:
            yield states[-1]
        nearest = self._oracle.nearest
        for place, (command, given) in enumerate(wanted):
            outcomes = self._oracle.outcomes(command, states)
            ends = (end for right, end in outcomes if nearest(right, given) is given)
            for end in dict.fromkeys(ends):
                yield from self._explained([*states, end], wanted[:place] + wanted[place + 1 :])

    def _in_each_order(
        self, step: list[Command], acting: list[int], given: list[Any]
    ) -> Iterator[tuple[list[Any], StateT]]:
        """Yield the given results as each order would put them right, with its last state."""
        for state, order in product(self.states, permutations(acting)):
            results = list(given)
            for place in order:
                right, state = next(self._oracle.outcomes(step[place], [state]))
                results[place] = self._oracle.nearest(right, given[place])
            yield results, state
