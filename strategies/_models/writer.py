"""Writes one script for a model, running the model as it goes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from lastcent.oracles import InvalidInput, Ref
from lastcent.oracles._internal import OPEN, Axis, Command, Draw, ModelOracle, Move, clamp, kinds

from .._solver import Solver
from .._tracing import Trace, start_trace, traced

Arguments = Mapping[str, Any]
"""For each command and read that may be sent, the kind of its arguments, or None."""

OWN_RETRY = "lastcent_retry"
"""Stands for a command's name, as the rival that is the same command sent again."""

_WEIGHTS = (1, 1, 3, 3, 9)
_TRIES = 6
_DELAY_PERCENT = 25
_COPY_PERCENT = 15
_MENDING_ROUNDS = (0, 3, 3, 3, 3, 3)
_REFUSED_IN_20 = 4
_MOST_READS = 12
_MOST_STEPS_TO_REACH = 40
# An offset from the edge, or None for a part of the way to it, which leaves room for more.
_AIMS = (0, 0, 0, 1, 1, 1, -1, None, None, None, None)
_PARTS = (2, 2, 3, 3, 4, 10)
_SOLVER_PERCENT = 30


class ScriptWriter:
    """Each script has its own mix of commands, and dwells on the things that it last touched."""

    def __init__(
        self, oracle: ModelOracle, arguments: Arguments, draw: Draw, retries: bool
    ) -> None:
        self._oracle, self._arguments, self._draw = oracle, arguments, draw
        self._context, self._methods = kinds.DrawContext(draw), oracle.methods
        self._retries, self._state = retries, oracle.start.after
        ops = [op for op in arguments if self._methods[op].writes]
        self.ops = [op for op in ops for _ in range(draw.choice(_WEIGHTS))]
        self._reads = [op for op in arguments if op not in ops]
        self._retry_percent = draw.choice((0, 8, 20)) if retries else 0
        self._read_percent = draw.choice((0, 15, 40, 100))
        self.steps: list[list[Command]] = [[OPEN]]
        self._sent: dict[str, Command] = {}
        self._last_number = 0
        self._accepted: list[Command] = []
        self._refused: list[str] = []
        self._touched: list[str] = []
        """The ids of accepted commands, each again whenever a command refers to it."""

    # Whole moves.

    def add(self, count: int = 1) -> None:
        """Add so many commands, most of them accepted, with retries and reads among them."""
        draw = self._draw
        for _ in range(count):
            if self._accepted and draw.chance(self._retry_percent):
                self.retry()
            elif draw.chance(_DELAY_PERCENT) and (later := self._command(must_change=True)):
                # It would be accepted now. Another gets in first, solved to only just stop it.
                self.commit(self.solved(draw.choice(self.ops), True, [later | {"id": "c0"}]))
                self.commit(later | {"id": self.new_id()})
            else:
                self.commit(self._command(must_change=draw.chance(65)))
            if self._reads and draw.chance(self._read_percent):
                self.commit(self._drawn(draw.choice(self._reads)))

    def retry(self) -> None:
        """Send again the last accepted command, one of the first, or any."""
        if self._retries and (accepted := self._accepted):
            some = self._draw.choice((accepted[-1:], accepted[:3], accepted, accepted))
            self.commit(self._draw.choice(some))

    def read_all(self) -> None:
        """Add each read, for each thing that the script has named."""
        for op in self._reads:
            if drawn := self._drawn(op):
                fields = arguments.kinds if (arguments := self._arguments[op]) else {}
                columns = (self._named(kind, drawn[key]) for key, kind in fields.items())
                for row in self._draw.shuffled(list(product(*columns)))[:_MOST_READS]:
                    self.commit(drawn | dict(zip(fields, row, strict=True)))

    def reach(self, op: str) -> Command | None:
        """Add commands until one of this name would be accepted, and return that one unsent."""
        for _ in range(_MOST_STEPS_TO_REACH):
            command = self._towards(op) if self._draw.chance(75) else None
            if command and command["op"] == op:
                return command
            command = command or self._command(must_change=True)
            if not command and self._draw.chance(25):
                break
            self.commit(command)
        return None

    def race(self, first: Command, rivals: list[str]) -> None:
        """Add a step in which commands or reads of these names start beside this command."""
        self._touched += [id for _, _, id in self._oracle.refs(first)]
        step: list[Command | None] = [first]
        for ahead, op in enumerate(rivals, 2):
            if op == OWN_RETRY:
                step.append(first)
            elif op in self._reads:
                step.append(self._drawn(op))
            elif rival := self.solved(op, must_change=True):
                step.append(rival | {"id": self.new_id(ahead)})
        self.commit(*step)

    # Single commands.

    def commit(self, *step: Command | None) -> None:
        """Add the commands that are there as a step, unless one does not meet a `require`."""
        commands = list(filter(None, step))
        if not (moves := self.moves(*commands)):
            return
        self.steps.append(commands)
        self._state = moves[-1].after
        for command, (_, _, changed, _) in zip(commands, moves, strict=True):
            if self._oracle.writes(command) and (id := command["id"]) not in self._sent:
                self._sent[id], self._last_number = command, max(self._last_number, int(id[1:]))
                self._touched += [id for _, _, id in self._oracle.refs(command)] + [id] * changed
                self._accepted += [command] * changed
                self._refused += [id] * (not changed)

    def in_turn(self, *commands: Command) -> None:
        for command in commands:
            self.commit(command)

    def moves(self, *commands: Command) -> list[Move]:
        """Return what these commands would do in turn, or nothing if a `require` is not met."""
        moves: list[Move] = []
        with suppress(InvalidInput):
            for command in commands:
                moves.append(self._oracle.move(moves[-1].after if moves else self._state, command))
            return moves
        return []

    def changes(self, command: Command) -> bool:
        return any(move.changed for move in self.moves(command))

    def _command(self, must_change: bool) -> Command | None:
        tries = (self._towards(self._op(), must_change) for _ in range(_TRIES))
        return next(filter(None, tries), None)

    def _towards(self, op: str, must_change: bool = True, depth: int = 4) -> Command | None:
        """Return a command of this name, or else one that makes something for it to refer to."""
        needs = [name for name in self.ops if name in self._methods[op].referred]
        command = self.solved(op, must_change)
        if command or not needs or not depth:
            return command
        return self._towards(self._draw.choice(needs), True, depth - 1)

    def _op(self) -> str:
        """Return the last accepted command's name, one that can refer to it, or a rare one."""
        draw, way = self._draw, self._draw.integer(0, 9)
        names = [command["op"] for command in self._accepted]
        if names and way < 2 and self._methods[names[-1]].referred:
            return str(names[-1])
        users = [op for op in self.ops if way < 6 and self._methods[op].referred & {*names[-1:]}]
        ops = users or self.ops
        return min(draw.choice(ops), draw.choice(ops), key=names.count)

    def new_id(self, ahead: int = 1) -> str:
        return f"c{self._last_number + ahead}"

    def _drawn(self, op: str) -> Command | None:
        """Return a command or a read with drawn values, or None if it has nothing to refer to."""
        command: Command = {"op": op}
        if self._oracle.writes(command):
            command["id"] = self.new_id()
        if kind := self._arguments[op]:
            values = kind.one(self._context)
            for key, held in kind.kinds.items():
                # An account or a customer must come up again, however many there could be.
                is_named = not isinstance(held, kinds.Money | Ref) and self._draw.chance(50)
                options = self._named(held, values[key]) if is_named else [values[key]]
                command[key] = self._draw.choice(options)
        for path, ref, _ in self._oracle.refs(command):
            if not (id := self._referred(ref)):
                return None
            command = kinds.replaced(command, path, id)
        return command

    def _referred(self, ref: Ref) -> str | None:
        """Return the id last touched, or any other, or now and then that of a refused command."""
        way = self._draw.integer(0, 19)
        refused = self._refused if way < _REFUSED_IN_20 else []
        for ids in (refused, self._touched):
            if ids := [id for id in ids if self._sent[id]["op"] in ref.commands]:
                return ids[-1] if way > 7 else self._draw.choice(ids)
        return None

    def solved(
        self, op: str, must_change: bool, following: Sequence[Command] = ()
    ) -> Command | None:
        """Return a command that is made acceptable, and then moved to an edge. None if that fails.

        So a refusal has as a rule just one reason, which a wrong target may overlook.
        """
        draw, kind = self._draw, self._arguments[op]
        if not (command := self._drawn(op)):
            return None
        options = [command]
        if kind:
            command = (draw.chance(_COPY_PERCENT) and self._copied(command, kind)) or command
            for _ in range(draw.choice(_MENDING_ROUNDS) * (1 + 3 * kind.lists)):
                command = command if self.changes(command) else self._mended(command)
            # A wait has no edge of its own. It has those of the commands and reads that follow.
            if not following and self._reads and draw.chance(30):
                following = list(filter(None, [self._drawn(draw.choice(self._reads))]))
            options = [self.on_an_edge(command, following), command][draw.chance(15) :]
        return next(filter(self.changes if must_change else self.moves, options), None)

    def _copied(self, command: Command, kind: kinds.Fields) -> Command | None:
        """Return an accepted command under this one's id, with the rows of another in its lists."""
        alike = [other for other in self._accepted if other["op"] == command["op"]] or [command]
        first, second = self._draw.choice(alike), self._draw.choice(alike)
        lists = [key for key, held in kind.kinds.items() if isinstance(held, kinds.ListOf)]
        copy = first | {key: first[key] + second[key] for key in lists} | {"id": command["id"]}
        return None if kind.breach_by(copy) else copy

    def _named(self, kind: kinds.Kind, drawn: Any) -> list[Any]:
        """Return the values of a kind that recent commands have named, or else the drawn one."""
        if isinstance(kind, kinds.Choice):
            return self._draw.shuffled(kind.values)[:_MOST_READS]
        if isinstance(kind, Ref):
            named = [id for id in self._touched if self._sent[id]["op"] in kind.commands]
        else:
            named = [
                value
                for command in self._accepted[-_MOST_READS:]
                for _, held, value in self._oracle.leaves(command)
                if (type(held), type(value)) == (type(kind), type(drawn))
                if not kind.breach_by(value)
            ]
        return list(dict.fromkeys(named[::-1]))[:_MOST_READS] or [drawn]

    # One number of a command, solved against the state so far: all that is left, or a cent more.

    def _mended(self, command: Command) -> Command:
        """Return a refused command with one number moved to turn the last comparison."""
        axis, trace = self._traced(command, ())
        if not axis or not trace.comparisons:
            return command
        gap, rise, run, is_order = trace.comparisons[-1]
        edge = axis.steps - int(gap * run // rise)
        return _at(axis, self._aimed(edge, axis) if is_order else edge)

    def on_an_edge(self, command: Command, following: Sequence[Command]) -> Command:
        """Return the command on or beside an edge: its own, or one of those that follow it."""
        draw, (axis, trace) = self._draw, self._traced(command, following)
        if not axis:
            return command
        if (trace.divisions or draw.hints.whole) and draw.chance(_SOLVER_PERCENT):
            return _at(axis, axis.steps + (Solver(draw, trace, axis).move() or 0))
        edges = {axis.steps - int(gap * run // rise) for gap, rise, run, _ in trace.comparisons}
        near = sorted(edge for edge in edges if axis.low - 1 <= edge <= axis.high)
        near = near or self._halved(axis, following)
        return _at(axis, self._aimed(draw.choice(near), axis)) if near else command

    def _traced(self, command: Command, following: Sequence[Command]) -> tuple[Axis | None, Trace]:
        """Choose a number of the command, and trace it through the model."""
        axis, trace = self._arguments[command["op"]].variable(self._draw, command), start_trace()
        if axis:
            self._oracle.rehearse(self._state, [axis.trace(traced), *following])
            start_trace()
        return axis, trace

    def _aimed(self, edge: int, axis: Axis) -> int:
        draw, start = self._draw, clamp(0, axis.low, axis.high)
        if (offset := draw.choice(_AIMS)) is not None:
            return edge + offset
        if draw.chance(40):
            return draw.integer(min(start, edge), max(start, edge))
        return start + (edge - start) // draw.choice(_PARTS)

    def _halved(self, axis: Axis, following: Sequence[Command]) -> list[int]:
        """Find an edge that a trace cannot see, as behind `timedelta(days=days)`, by halving."""

        def course(steps: int) -> list[int]:
            notes = self._oracle.rehearse(self._state, [_at(axis, steps), *following])
            return [site for site, _, _ in notes]

        low, high = self._draw.choice(((axis.low, axis.steps), (axis.steps, axis.high)))
        if low == high or (lowest := course(low)) == course(high):
            return []
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if course(middle) == lowest else (low, middle)
        return [low]


def _at(axis: Axis, steps: int) -> Command:
    return dict(axis.write(clamp(steps, axis.low, axis.high)))
