"""The oracle of a model: it runs the user's class one command at a time, on copies."""

import io
import json
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import permutations, takewhile
from types import FunctionType
from typing import Any, ClassVar, NamedTuple, cast

from .._kinds import Fields, Kind, Name, OneOf, Path, replaced
from .._oracle import Case, Field, InvalidInput
from .._own_rules.exact_oracle import ExactOracle, Note
from .._own_rules.language import Accepted, OracleMistake, agrees, nominal
from .._raced import KILL, Command, History, Move, RacedOracle, Walk

OPEN = {"op": "open"}
AFTER_THE_ANSWER = "after the answer"
BESIDE_ITS_RETRY = "a command beside its own retry"
# Each racing step may multiply the states that a history leaves possible.
_MOST_RACES = 3
_RUNS_TO_TRUST = 12
_REMEMBERED = 2048
_MUTABLE = (list, dict, set)
_DEFINITIONS: dict[int, object] = {}


class Ref(Name):
    """The id of an earlier command of one of these names, most often an accepted one."""

    limits, narrowed = Kind.limits, Kind.narrowed  # The kit spells ids, so they have no alphabet.

    def __init__(self, *commands: str) -> None:
        if not commands or any(type(name) is not str for name in commands):
            raise TypeError('write Ref("authorise"): the name of a command, in quotes')
        self.commands = commands


class Method(NamedTuple):
    """A command or a read."""

    writes: bool
    kind: Fields | None = None
    """That of its arguments, if it has any."""
    takes_id: bool = False
    referred: frozenset[str] = frozenset()
    """The names of the commands that it can refer to."""


@dataclass(frozen=True)
class State:
    data: bytes
    """The model's instance, from `_packed`."""
    answered: Mapping[str, tuple[Any, bool]] = field(hash=False)
    """For each id so far, its answer and whether it changed something. Only if idempotent."""


class ModelOracle(ExactOracle, RacedOracle[Any, State]):
    model: ClassVar[type]
    methods: ClassVar[Mapping[str, Method]]
    arguments: ClassVar[Fields | None]
    promises: ClassVar[Mapping[str, bool]]
    shared: ClassVar[str]
    """What the class itself held before any command ran."""
    always_races, most_clients = False, 3
    fields = {"results": Field()}
    answer_type = list[list[Any]]

    # The model as a start state and a step.

    @cached_property
    def start(self) -> Move:
        data, notes = self.run(lambda: _packed(self.model(**self.keywords)), OPEN)
        return Move("ok", State(data, {}), notes=notes)

    def opened(self, command: Command) -> State:
        return cast(State, self.start.after)

    def writes(self, command: Command) -> bool:
        method = self.methods.get(command["op"])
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
        yield self.move(state := states[-1], command)[:2]
        # A target may remember a refusal, or may weigh the command again.
        if (first := self._first_answer(state, command)) and not first[1]:
            yield self._weighed(state, command)[:2]

    def move(self, state: State, command: Command) -> Move:
        """Run a command, unless it is a retry. Raises InvalidInput if a `require` is not met."""
        if command == KILL:
            return Move(AFTER_THE_ANSWER, state)
        first = self._first_answer(state, command)
        return Move(first[0], state) if first else self._weighed(state, command)

    def _first_answer(self, state: State, command: Command) -> tuple[Any, bool] | None:
        return state.answered.get(command["id"]) if self.writes(command) else None

    def _weighed(self, state: State, command: Command) -> Move:
        """Run a command as a new one."""
        (answer, data), notes = self._ran(state.data, json.dumps(command))
        changed, answered = self.writes(command) and data != state.data, state.answered
        if changed and answer != "ok":
            # A refusal may touch the state on its way, as `setdefault` does. It is no change if a
            # twin of the command would get the same answer and change nothing.
            twin = json.dumps(command | {"id": f"{command['id']}+"})
            with suppress(InvalidInput, OracleMistake):
                changed = self._ran(data, twin)[0] != (answer, data)
        if self.promises["idempotent"] and self.writes(command):
            answered = {**answered, command["id"]: (answer, changed)}
        return Move(answer, State(data, answered), changed, notes)

    # A script is written, admitted, sent and judged in turn, so recent runs are remembered.
    @lru_cache(_REMEMBERED)  # noqa: B019
    def _ran(self, before: bytes, text: str) -> tuple[tuple[Any, bytes], list[Note]]:
        """Return a command's answer with the instance that it leaves, and its notes."""

        def apply() -> tuple[Any, bytes]:
            answer = self._called(instance := pickle.loads(before), command)
            answer, data = "ok" if answer is None else Accepted().pattern(answer), _packed(instance)
            is_same = data == before or data == _packed(pickle.loads(before))
            return answer, before if is_same else data

        return self.run(apply, command := json.loads(text))

    def _called(self, instance: object, command: Command) -> Any:
        method = self.methods[command["op"]]
        arguments = method.kind.read(command) if method.kind else {}
        ids = {"id": command["id"]} if method.takes_id else {}
        return getattr(instance, command["op"])(**arguments, **ids)

    def rehearse(self, state: State, commands: Sequence[Command]) -> list[Note]:
        """Run commands only for their notes. The solver may have put traced numbers in them."""

        def run_all() -> None:
            instance = pickle.loads(state.data)
            for command in commands:
                with suppress(Exception):
                    self._called(instance, command)

        return self.run(run_all, OPEN)[1]

    # Whole scripts.

    def effect_of_kill(self, walk: Walk) -> tuple[str, ...]:
        """Return the name of the command that a script kills, and what it changes in the reads.

        A command may do more in one state than in another, by the very same lines of the target.
        """
        at = next(place for place, (command, _) in enumerate(walk.moves) if command == KILL)
        before, changed = walk.moves[at - 2][1].after, []
        for read, move in takewhile(lambda pair: not self.writes(pair[0]), walk.moves[at + 1 :]):
            with suppress(InvalidInput):
                old, new = self.move(before, read).answer, move.answer
                is_record = type(old) is type(new) is dict
                count = sum(old.get(key) != new[key] for key in new) if is_record else old != new
                changed += [read["op"]] * count
        return walk.moves[at - 1][0]["op"], *sorted(changed)

    def contention(self, state: State, first: Command, second: Command) -> Iterator[str]:
        with suppress(InvalidInput, OracleMistake):
            if second != KILL and self.move(state, first).changed:
                yield BESIDE_ITS_RETRY if first == second else beside_another(first["op"])

    def require_determinism(self, case: Case) -> None:
        """Raise OracleMistake unless many runs of a script all give the same answers."""
        histories: list[History | None] = [None] * _RUNS_TO_TRUST
        for number in range(_RUNS_TO_TRUST):
            with suppress(InvalidInput):
                histories[number] = type(self)(self.rules).answer(case)
        if self.shared != shared_by_instances(self.model):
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
        if not 1 <= len(step) <= self.most_clients or OPEN in step:
            return f"a step has 1 to {self.most_clients} commands, and only the first has open"
        if KILL in step and step not in ([KILL], [step[0], KILL]):
            return "a kill stands alone, or after one command"
        for command in step:
            for _, ref, id in self.refs(command):
                if earlier.get(id, OPEN)["op"] not in ref.commands:
                    return f"{id!r} is not the id of an earlier {' or '.join(ref.commands)}"
        for command in filter(self.writes, step):
            is_retry = earlier.get(command["id"]) == command
            if command["id"] in earlier and not (is_retry and self.promises["idempotent"]):
                return f"the id {command['id']!r} is taken, and this is no idempotent retry"
            earlier[command["id"]] = command
        return None

    def leaves(self, command: Command) -> Iterable[tuple[Path, Any, Any]]:
        """List the path, the kind and the value of each number, text and choice in a command."""
        kind = self.methods[command["op"]].kind
        return _leaves(kind, command, ()) if kind else ()

    def refs(self, command: Command) -> list[tuple[Path, Ref, str]]:
        """Return the leaves that are Refs."""
        method = self.methods.get(command["op"])
        leaves = self.leaves(command) if method and method.referred else ()
        return [leaf for leaf in leaves if isinstance(leaf[1], Ref)]

    def with_ids(self, command: Command, ids: dict[str, Any]) -> Command:
        """Return a command in which each Ref that is among `ids` has its new value."""
        for path, _, id in self.refs(command):
            command = replaced(command, path, ids.get(id, id))
        return command


def beside_another(op: str) -> str:
    return f"{op} beside another command"


def _leaves(kind: Kind, value: Any, path: Path) -> Iterator[tuple[Path, Kind, Any]]:
    if not kind.kinds:
        yield path, kind, value
    elif isinstance(kind, OneOf):
        yield from _leaves(kind.options[kind.label_of(value)], value, path)
    else:
        for key, inner in kind.parts(value):
            yield from _leaves(inner, value[key], (*path, key))


def shared_by_instances(cls: type) -> str:
    """Return the contents of the lists, dicts and sets that a class itself holds."""
    members = (member for base in cls.__mro__ for member in vars(base).items())
    return repr([held for name, held in members if name[:2] != "__" and isinstance(held, _MUTABLE)])


def _definition(number: int) -> object:
    return _DEFINITIONS[number]


class _Packer(pickle.Pickler):
    """Refers to classes, functions and sentinels by identity, as not all can be imported."""

    def reducer_override(self, value: object) -> Any:
        is_shared = isinstance(value, type | FunctionType) or type(value) is object
        if value is _definition or not is_shared:
            return NotImplemented
        _DEFINITIONS[id(value)] = value
        return _definition, (id(value),)


def _packed(instance: object) -> bytes:
    """Return an instance as bytes for this process alone. That is far quicker than `deepcopy`."""
    file = io.BytesIO()
    _Packer(file).dump(instance)
    return file.getvalue()
