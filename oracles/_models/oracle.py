"""The oracle of a model: it runs the user's class one command at a time, on copies."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import permutations, takewhile
from typing import Any, ClassVar

from .._kinds import Kind
from .._oracle import Case, Field, InvalidInput
from .._own_rules.answers import Accepted, agrees, nominal
from .._own_rules.exact_oracle import ExactOracle, Note
from .._own_rules.language import OracleMistake
from .._race_checker import KILL, Command, History
from .._raced import Conflict
from .language import Declaration, Ref, leaves
from .state import Move, State, packed, shared_by_instances, unpacked
from .story import ToldAsCalls

OPEN = {"op": "open"}
AFTER_THE_ANSWER = "after the answer"
BESIDE_ITS_RETRY = "a command beside its own retry"
MOST_MODEL_CLIENTS = 3
# Each racing step may multiply the states that a history leaves possible.
_MOST_RACES = 3
_RUNS_TO_TRUST = 12
_REMEMBERED = 2048


def beside_another(op: str) -> str:
    return f"{op} beside another command"


class Walk(list[Conflict]):
    """The conflicts and the moves of a script that ran in the order in which it is listed."""

    moves: list[tuple[Command, Move]]


class ModelOracle(ExactOracle, ToldAsCalls[State]):
    declaration: ClassVar[Declaration]
    shared: ClassVar[str]
    """What the class itself held before any command ran."""
    always_races = False
    fields = {"results": Field()}
    answer_type = list[list[Any]]
    result_type = Any

    # The model as a start state and a step.

    @cached_property
    def start(self) -> Move:
        data, notes = self.run(lambda: packed(self.declaration.cls(**self.keywords)), OPEN)
        return Move("ok", State(data, {}), True, notes)

    def opened(self, command: Command) -> State:
        return self.start.after

    def writes(self, command: Command) -> bool:
        method = self.declaration.methods.get(command["op"])
        return bool(method and method.writes)

    def can_take(self, state: State, commands: list[Command]) -> bool:
        # A script is written for one order, and a race or a kill may have led elsewhere.
        try:
            for order in permutations(commands):
                reached = [state]
                for command in order:
                    reached = [end for at in reached for _, end in self.outcomes(command, [at])]
        except (InvalidInput, OracleMistake):
            return False
        return True

    def nearest(self, right: Any, given: Any) -> Any:
        return given if agrees(right, given) else nominal(right)

    def outcomes(self, command: Command, states: Sequence[State]) -> Iterator[tuple[Any, State]]:
        state = states[-1]
        if self.writes(command) and (first := state.answered.get(command["id"])):
            answer, changed = first
            yield answer, state
            if changed:
                return
            # A target may remember a refusal, or may weigh the command again.
        yield self.move(state, command)[:2]

    def move(self, state: State, command: Command) -> Move:
        """Run a command as a new one. Raises InvalidInput if a `require` is not met."""
        (answer, data, changed), notes = self._ran(state.data, json.dumps(command))
        answered = state.answered
        if self.declaration.idempotent and self.writes(command):
            answered = {**answered, command["id"]: (answer, changed)}
        return Move(answer, State(data, answered), changed, notes)

    @cached_property
    def _ran(self) -> Callable[[bytes, str], tuple[tuple[Any, bytes, bool], list[Note]]]:
        """Remember recent moves, since a script is written, admitted, sent and judged in turn."""

        def ran(data: bytes, text: str) -> tuple[tuple[Any, bytes, bool], list[Note]]:
            command = json.loads(text)
            return self.run(partial(self._moved, data, command), command)

        return lru_cache(_REMEMBERED)(ran)

    def _moved(self, before: bytes, command: Command) -> tuple[Any, bytes, bool]:
        instance = unpacked(before)
        answer = self._answer(instance, command)
        data = packed(instance)
        if data == before or data == packed(unpacked(before)):
            return answer, before, False
        if not self.writes(command):
            return answer, data, False
        return answer, data, answer == "ok" or not self._is_refusal(data, command, answer)

    def _is_refusal(self, data: bytes, command: Command, answer: Any) -> bool:
        """Return whether a twin of the command would get the same answer and change nothing.

        A refusal may touch the state on its way, as `setdefault` does. It is still no change.
        """
        instance = unpacked(data)
        before = packed(instance)
        with suppress(Exception):
            again = self._answer(instance, {**command, "id": f"{command['id']}+"})
            return bool(again == answer and packed(instance) == before)
        return False

    def _answer(self, instance: object, command: Command) -> Any:
        answer = self._called(instance, command)
        return "ok" if answer is None else Accepted().pattern(answer)

    def _called(self, instance: object, command: Command) -> Any:
        method = self.declaration.methods[command["op"]]
        arguments = method.kind.read(command) if method.kind else {}
        ids = {"id": command["id"]} if method.takes_id else {}
        return getattr(instance, command["op"])(**arguments, **ids)

    def rehearse(self, state: State, commands: Sequence[Command]) -> list[Note]:
        """Run commands only for their notes. The solver may have put traced numbers in them."""

        def run_all() -> None:
            instance = unpacked(state.data)
            for command in commands:
                with suppress(Exception):
                    self._called(instance, command)

        return self.run(run_all, OPEN)[1]

    # Whole scripts.

    def solve(self, case: Case) -> tuple[History, Walk]:
        state, history, walk = self.start.after, [["ok"]], Walk()
        walk.moves = [(OPEN, self.start)]
        for number, step in enumerate(case["steps"][1:], 1):
            walk += self.conflicts_of(state, step, number)
            history.append([])
            for command in step:
                if command == KILL:
                    move = Move(AFTER_THE_ANSWER, state, False, [])
                elif self.writes(command) and command["id"] in state.answered:
                    move = Move(state.answered[command["id"]][0], state, False, [])
                else:
                    move = self.move(state, command)
                state = move.after
                history[-1].append(nominal(move.answer))
                walk.moves.append((command, move))
        return history, walk

    def effect_of_kill(self, walk: Walk) -> tuple[str, ...]:
        """Return the name of the command that a script kills, and what it changes in the reads.

        A command may do more in one state than in another, by the very same lines of the target.
        """
        at = next(place for place, (command, _) in enumerate(walk.moves) if command == KILL)
        before, changed = walk.moves[at - 2][1].after, []
        for read, move in takewhile(lambda pair: not self.writes(pair[0]), walk.moves[at + 1 :]):
            with suppress(InvalidInput):
                old, new = self.move(before, read).answer, move.answer
                parts = [(old, new)]
                if type(old) is type(new) is dict:
                    parts = [(old.get(key), new[key]) for key in new]
                changed += [read["op"] for was, now in parts if was != now]
        return walk.moves[at - 1][0]["op"], *sorted(changed)

    def contention(self, state: State, first: Command, second: Command) -> Iterator[str]:
        if second != KILL and self.writes(first) and first["id"] not in state.answered:
            with suppress(InvalidInput, OracleMistake):
                if self.move(state, first).changed:
                    yield BESIDE_ITS_RETRY if first == second else beside_another(first["op"])

    def require_determinism(self, case: Case) -> None:
        """Raise OracleMistake unless many runs of a script all give the same answers."""
        histories: list[History | None] = [None] * _RUNS_TO_TRUST
        for number in range(_RUNS_TO_TRUST):
            with suppress(InvalidInput):
                histories[number] = type(self)(self.rules).answer(case)
        if self.shared != shared_by_instances(self.declaration.cls):
            raise self.mistake(
                f"The model {self.name} is not deterministic: it changes a list, dict or set of "
                "its class, which all books share. Make all of its state in __init__."
            )
        if any(history != histories[0] for history in histories):
            raise self.mistake(
                f"The model {self.name} is not deterministic: it gave different answers to one "
                f"script, {json.dumps(case['steps'][1:], ensure_ascii=False)[:600]}\n"
                "Have it use no clock or chance, and make all of its state in __init__."
            )

    def validate(self, case: Case) -> None:
        super().validate(case)
        steps, earlier = case["steps"], dict[str, Command]()
        if steps[:1] != [[OPEN]]:
            raise InvalidInput("steps[0]: the first step must be one open command")
        for number, step in enumerate(steps[1:], 1):
            if problem := self._problem(step, earlier):
                raise InvalidInput(f"steps[{number}]: {problem}")
        races = sum(len(step) > 1 and KILL not in step for step in steps)
        kills = sum(step.count(KILL) for step in steps)
        if races > _MOST_RACES or kills > 1 or (races and kills):
            raise InvalidInput(f"steps: a script has one kill, or up to {_MOST_RACES} racing steps")
        # Only running the script shows whether each `require` is met.
        self.solve(case)

    def _problem(self, step: list[Command], earlier: dict[str, Command]) -> str | None:
        """Return what is wrong with a step, and add its commands to `earlier`."""
        if not 1 <= len(step) <= MOST_MODEL_CLIENTS or OPEN in step:
            return f"a step has 1 to {MOST_MODEL_CLIENTS} commands, and only the first has open"
        if KILL in step and step not in ([KILL], [step[0], KILL]):
            return "a kill stands alone, or after one command"
        for command in step:
            for _, ref, id in self.refs(command):
                if earlier.get(id, OPEN)["op"] not in ref.commands:
                    return f"{id!r} is not the id of an earlier {' or '.join(ref.commands)}"
        for command in filter(self.writes, step):
            is_retry = self.declaration.idempotent and earlier.get(command["id"]) == command
            if command["id"] in earlier and not is_retry:
                return f"the id {command['id']!r} is taken, and this is no idempotent retry"
            earlier[command["id"]] = command
        return None

    def values(self, command: Command) -> list[tuple[Kind, Any]]:
        """Return the kind and the value of each number, text and choice in a command."""
        kind = self.declaration.methods[command["op"]].kind
        return [leaf[1:] for leaf in leaves(kind, command)] if kind else []

    def refs(self, command: Command) -> list[tuple[Any, Any, str]]:
        """Return the path, the kind and the id of each Ref in a command."""
        method = self.declaration.methods.get(command["op"])
        kind = method.kind if method and method.referred else None
        return [leaf for leaf in leaves(kind, command) if isinstance(leaf[1], Ref)] if kind else []

    def with_ids(self, command: Command, ids: dict[str, Any]) -> Command:
        """Return a command in which each Ref that is among `ids` has its new value."""
        refs = self.refs(command)
        copied: Command = json.loads(json.dumps(command)) if refs else command
        for (*path, last), _, id in refs:
            holder = copied
            for key in path:
                holder = holder[key]
            holder[last] = ids.get(id, id)
        return copied
