"""Writes one script for a model, running the model as it goes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import Any

from lastcent.oracles._internal import (
    KILL,
    OPEN,
    Command,
    InvalidInput,
    ModelOracle,
    Move,
    OracleMistake,
    Ref,
    State,
    kinds,
)

from .._draw import Draw
from .._sources import DrawContext, Source
from .._sources.base import replaced
from .edges import Edges

_WEIGHTS = (1, 1, 3, 3, 9)
_TRIES = 6
_SOLVING_ROUNDS = 3
_MOST_READS = 10
_MOST_STEPS_TO_REACH = 40


class ScriptWriter:
    """Each script has its own mix of commands, and dwells on the things that it last touched."""

    def __init__(
        self,
        oracle: ModelOracle,
        arguments: Mapping[str, tuple[kinds.Fields, Source] | None],
        draw: Draw,
        retries: bool,
    ) -> None:
        """`arguments` has the kind and the source of each command and read that may be sent."""
        self._oracle, self._arguments, self._draw = oracle, arguments, draw
        self._context = DrawContext(draw)
        ops = [op for op in arguments if oracle.declaration.methods[op].writes]
        self._ops = [op for op in ops for _ in range(draw.choice(_WEIGHTS))]
        self._reads = [op for op in arguments if op not in ops]
        self._retry_percent = draw.choice((0, 8, 20)) if retries else 0
        self._read_percent = draw.choice((0, 15, 40, 100))
        self._retries = retries
        self.steps: list[list[Command]] = [[OPEN]]
        self._state = oracle.start.after
        self._sent: dict[str, Command] = {}
        self._accepted: list[Command] = []
        self._touched: list[str] = []
        """The ids of accepted commands, each again whenever a command refers to it."""
        self._next: Command | None = None
        """A command that the last one was solved for."""

    # Whole moves.

    def add(self, count: int = 1) -> None:
        """Add so many commands, most of them accepted, with retries and reads among them."""
        draw = self._draw
        for _ in range(count):
            if self._accepted and draw.chance(self._retry_percent):
                self.retry()
            elif command := self._command(must_change=draw.chance(65)):
                self._commit([command])
            if self._reads and draw.chance(self._read_percent):
                self._commit([self._drawn(draw.choice(self._reads))])

    def retry(self) -> None:
        """Send again the last accepted command, one of the first, or any."""
        if self._retries and (accepted := self._accepted):
            some = self._draw.choice((accepted[-1:], accepted[:3], accepted, accepted))
            self._commit([self._draw.choice(some)])

    def read_all(self) -> None:
        """Add each read, for each thing that the script has named."""
        for command in self._all_reads():
            self._commit([command])

    def reach(self, op: str) -> Command | None:
        """Add commands until one of this name would be accepted, and return that one unsent."""
        for _ in range(_MOST_STEPS_TO_REACH):
            if self._draw.chance(60) and (command := self._accepted_one(op)):
                return command
            self.add()
        return None

    def race(self, first: Command, clients: int) -> None:
        """Add a step in which others contend with this command."""
        draw, step = self._draw, [first]
        self._touched += [id for _, _, id in self._oracle.refs(first)]
        while len(step) < clients:
            way = draw.integer(0, 9)
            if way < 2 and self._retries:
                step.append(first)
            elif way == 2 and self._reads:
                step.append(self._drawn(draw.choice(self._reads)) or first)
            else:
                step.append(self._rival(first, f"c{len(self._sent) + len(step) + 1}") or first)
        if not self._retries:
            step = [command for place, command in enumerate(step) if command not in step[:place]]
        self._commit(list(step))

    def kill(self, command: Command) -> None:
        """Add a step that kills the target during this command, and then look at what is left."""
        self._commit([command, KILL])
        self.read_all()
        if self._retries:
            self._commit([command])
            self.read_all()
            self.retry()

    # Single commands.

    def _commit(self, step: list[Command | None]) -> None:
        """Add a step, unless a command of it is missing or does not meet a `require`."""
        commands, state = [command for command in step if command], self._state
        moves: dict[str, tuple[Command, bool]] = {}
        for command in commands:
            is_new = self._oracle.writes(command) and command["id"] not in {*self._sent, *moves}
            if command != KILL and (is_new or not self._oracle.writes(command)):
                if not (move := self._move(state, command)):
                    return
                state = move.after
                moves |= {command["id"]: (command, move.changed)} if is_new else {}
        self.steps += [commands] if commands else []
        self._state = state
        for id, (command, changed) in moves.items():
            self._sent[id] = command
            self._touched += [id for _, _, id in self._oracle.refs(command)] + [id] * changed
            self._accepted += [command] * changed

    def _move(self, state: State, command: Command) -> Move | None:
        with suppress(InvalidInput):
            return self._oracle.move(state, command)
        return None

    def _command(self, must_change: bool) -> Command | None:
        planned, self._next = self._next, None
        if planned and self._draw.chance(60):
            return self._solved(planned | {"id": self._new_id()}, must_change=False)
        drawn = (self._drawn(self._op()) for _ in range(_TRIES))
        solved = (self._solved(command, must_change) for command in drawn if command)
        return next(filter(None, solved), None)

    def _accepted_one(self, op: str) -> Command | None:
        command = self._drawn(op)
        return command and self._solved(command, must_change=True)

    def _rival(self, first: Command, id: str) -> Command | None:
        """Return a command that is accepted now, and if possible not beside `first`."""
        oracle, found = self._oracle, None
        for _ in range(self._draw.choice((1, 4, 8))):
            op = first["op"] if self._draw.chance(35) else self._draw.choice(self._ops)
            if rival := self._accepted_one(op):
                found = rival | {"id": id}
                with suppress(InvalidInput, OracleMistake):
                    orders = ((first, found), (found, first))
                    if not all(
                        oracle.move(oracle.move(self._state, earlier).after, later).changed
                        for earlier, later in orders
                    ):
                        break
        return found

    def _op(self) -> str:
        """Return the last accepted command's name, one that can refer to it, or any."""
        draw, way = self._draw, self._draw.integer(0, 9)
        last = self._accepted[-1]["op"] if self._accepted else None
        if last and way < 2:
            return str(last)
        methods = self._oracle.declaration.methods
        users = [op for op in self._ops if last in methods[op].referred] if way < 6 else []
        return draw.choice(users or self._ops)

    def _new_id(self) -> str:
        return f"c{max((int(id[1:]) for id in self._sent), default=0) + 1}"

    def _drawn(self, op: str) -> Command | None:
        """Return a command or a read with drawn values, or None if it has nothing to refer to."""
        command: Command = {"op": op}
        if self._oracle.writes(command):
            command["id"] = self._new_id()
        if arguments := self._arguments[op]:
            kind, source = arguments
            values = source.one(self._context)
            command |= {key: values[key] for key in kind.kinds}
        for path, ref, _ in self._oracle.refs(command):
            if not (id := self._referred(ref)):
                return None
            command = replaced(command, path, id)
        return command

    def _referred(self, ref: Ref) -> str | None:
        way = self._draw.integer(0, 19)
        ids = self._touched if way else list(self._sent)
        ids = [id for id in ids if self._sent[id]["op"] in ref.commands]
        return (ids[-1] if way > 7 else self._draw.choice(ids)) if ids else None

    def _solved(self, command: Command, must_change: bool) -> Command | None:
        """Return the command with its numbers moved to edges, or None if it is of no use."""
        draw, arguments = self._draw, self._arguments[command["op"]]
        # A wait has no edge of its own. It has those of the commands and reads that follow.
        following = self._following(command) if arguments and draw.chance(50) else []
        edges = Edges(self._oracle, draw, self._state, following)
        for round in range(_SOLVING_ROUNDS if arguments else 1):
            if arguments and (round or draw.chance(85)):
                command = edges.moved(command, arguments[1])
            move = self._move(self._state, command)
            if move and (move.changed or not must_change):
                self._next = next(filter(self._oracle.writes, following), None)
                return command
        return None

    def _following(self, command: Command) -> list[Command]:
        draw = self._draw
        if self._reads and draw.chance(40):
            return list(filter(None, [self._drawn(draw.choice(self._reads))]))
        drawn = self._drawn(draw.choice(self._ops))
        return [drawn | {"id": f"{command['id']}+"}] if drawn else []

    def _all_reads(self) -> Iterator[Command]:
        for op in self._reads:
            arguments, drawn = self._arguments[op], self._drawn(op)
            fields = arguments[0].kinds if arguments and drawn else {}
            columns = [self._values(key, kind, drawn) for key, kind in fields.items()]
            rows = list(product(*columns)) if drawn else []
            for row in (
                rows if len(rows) <= _MOST_READS else self._draw.shuffled(rows)[:_MOST_READS]
            ):
                yield {"op": op, **dict(zip(fields, row, strict=True))}

    def _values(self, key: str, kind: kinds.Kind, drawn: Any) -> list[Any]:
        """Return the values of one field of a read that are worth asking about."""
        if isinstance(kind, Ref):
            ids = [id for id in self._touched[::-1] if self._sent[id]["op"] in kind.commands]
            return list(dict.fromkeys(ids))[:_MOST_READS] or [drawn[key]]
        if isinstance(kind, kinds.Choice):
            return list(kind.values[:_MOST_READS])
        if isinstance(kind, kinds.Name):
            return [name for name in self._context.names if not kind.breach_by(name)] or [
                drawn[key]
            ]
        drawn_too = self._context.drawn.get(type(kind), [])
        texts = [text for text in dict.fromkeys(drawn_too) if not kind.breach_by(text)]
        return texts[:_MOST_READS] or [drawn[key]]
