"""Writes one script for a model, running the model as it goes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any, Literal, NamedTuple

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

Arguments = Mapping[str, tuple[Any, Source] | None]
"""For each command and read that may be sent, the kind and the source of its arguments."""

OWN_RETRY = "lastcent_retry"
"""Stands for a command's name, as the rival that is the same command sent again."""

Meeting = Literal["in turn", "together", "around a restart"]

_WEIGHTS = (1, 1, 3, 3, 9)
_TRIES = 6
_DELAY_PERCENT = 25
_COPY_PERCENT = 15
_MENDING_ROUNDS = (0, 3, 3, 3, 3, 3)
_PRESSES = 80
_REFUSED_IN_20 = 4
_MOST_READS = 12
_MOST_STEPS_TO_REACH = 40


class Contest(NamedTuple):
    """Steps, and two commands that may follow. The first turns a comparison of the second."""

    steps: list[list[Command]]
    first: Command
    second: Command


class ScriptWriter:
    """Each script has its own mix of commands, and dwells on the things that it last touched."""

    def __init__(
        self, oracle: ModelOracle, arguments: Arguments, draw: Draw, retries: bool
    ) -> None:
        self._oracle, self._arguments, self._draw = oracle, arguments, draw
        self._context, self._methods = DrawContext(draw), oracle.declaration.methods
        ops = [op for op in arguments if self._methods[op].writes]
        self._ops = [op for op in ops for _ in range(draw.choice(_WEIGHTS))]
        self._reads = [op for op in arguments if op not in ops]
        self._retry_percent = draw.choice((0, 8, 20)) if retries else 0
        self._read_percent = draw.choice((0, 15, 40, 100))
        self._retries = retries
        self.steps: list[list[Command]] = [[OPEN]]
        self._state = oracle.start.after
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
                self.commit([self._solved(draw.choice(self._ops), True, [later | {"id": "c0"}])])
                self.commit([later | {"id": self._new_id()}])
            else:
                self.commit([self._command(must_change=draw.chance(65))])
            if self._reads and draw.chance(self._read_percent):
                self.commit([self._drawn(draw.choice(self._reads))])

    def retry(self) -> None:
        """Send again the last accepted command, one of the first, or any."""
        if self._retries and (accepted := self._accepted):
            some = self._draw.choice((accepted[-1:], accepted[:3], accepted, accepted))
            self.commit([self._draw.choice(some)])

    def read_all(self) -> None:
        """Add each read, for each thing that the script has named."""
        for op in self._reads:
            if drawn := self._drawn(op):
                fields = arguments[0].kinds if (arguments := self._arguments[op]) else {}
                columns = (self._named(kind, drawn[key]) for key, kind in fields.items())
                for row in self._draw.shuffled(list(product(*columns)))[:_MOST_READS]:
                    self.commit([drawn | dict(zip(fields, row, strict=True))])

    def reach(self, op: str) -> Command | None:
        """Add commands until one of this name would be accepted, and return that one unsent."""
        for _ in range(_MOST_STEPS_TO_REACH):
            command = self._towards(op) if self._draw.chance(75) else None
            if command and command["op"] == op:
                return command
            command = command or self._command(must_change=True)
            if not command and self._draw.chance(25):
                break
            self.commit([command])
        return None

    def race(self, first: Command, clients: int, rival: str) -> None:
        """Add a step in which others contend with this command. `rival` may name the second."""
        draw, step = self._draw, [first]
        self._touched += [id for _, _, id in self._oracle.refs(first)]
        others = [*self._reads[:1], *[OWN_RETRY] * 2 * self._retries, *[first["op"]] * 2]
        for place in range(1, clients):
            op = (place == 1 and rival) or draw.choice([*others, *draw.shuffled(self._ops)[:5]])
            other = self._drawn(op) if op in self._reads else None
            other = self._rival(first, op, place) if op in self._ops else other
            step += [other] if other else [first] * self._retries
        self.commit(step)

    def contest(self, op: str, site: int) -> Contest | None:
        """Add commands that narrow the gap at one site of a command, until one more would close it.

        So a limit is met that is never the first to bind.
        """
        later = self.reach(op)
        if not later or site not in (gaps := gaps_in(self._move(self._state, later))):
            return None
        later, other = later | {"id": "c0"}, None
        for _ in range(_PRESSES):
            other = other or self._draw.choice(self._ops)
            command = self._solved(other, True, [later])
            move = command and self._move(self._state, command)
            then = self._move(move.after, later) if move else None
            now = gaps_in(then)
            if not command or not then or site not in now:
                other = None
            elif self._turns(gaps[site], now[site]) or not (then.changed or site != [*now][-1]):
                return Contest(self.steps, command, later | {"id": self._new_id(2)})
            elif then.changed and _is_nearer(now, gaps, site):
                self.commit([command])
                # One that only makes room must give way to one that narrows the gap.
                other = other if now[site] != gaps[site] or self._draw.chance(60) else None
                gaps = now
            elif self._draw.chance(50):
                other = None
        return None

    def _turns(self, before: Any, after: Any) -> bool:
        """Return whether a gap changes sides. Zero may belong to either, so chance decides that."""
        return bool(before != after and before * after <= 0 and (after or self._draw.chance(50)))

    def decide(self, contest: Contest, meeting: Meeting) -> None:
        """Add a contest's two commands. In turn, they may be moved onto an edge, or retried."""
        _, first, second = contest
        if meeting == "together":
            self.commit([second, first])
        elif meeting == "around a restart":
            # What no read shows, such as a day's total, must outlast a restart too.
            for command in (first, KILL, second):
                self.commit([command])
        elif self._retries and self._draw.chance(25):
            for command in (second, first, second):
                self.commit([command])
        else:
            for command, following in ((first, [second]), (second, [])):
                arguments = self._arguments[command["op"]]
                if arguments and self._draw.chance(50):
                    edges = Edges(self._oracle, self._draw, self._state, arguments[1])
                    command = edges.moved(command, following)
                self.commit([command])

    def kill(self, command: Command) -> None:
        """Add a step that kills the target during this command, and then look at what is left."""
        self.commit([command, KILL])
        self.read_all()
        if self._retries:
            self.commit([command])
            self.read_all()
            self.retry()

    # Single commands.

    def commit(self, step: Sequence[Command | None]) -> None:
        """Add the commands that are there as a step, unless one does not meet a `require`."""
        commands, state = [command for command in step if command], self._state
        new: dict[str, tuple[Command, bool]] = {}
        for command in commands:
            id = command["id"] if self._oracle.writes(command) else None
            if command == KILL or id in self._sent or id in new:
                continue
            if not (move := self._move(state, command)):
                return
            state = move.after
            new |= {id: (command, move.changed)} if id else {}
        self.steps += [commands] if commands else []
        self._state = state
        for id, (command, changed) in new.items():
            self._sent[id], self._last_number = command, max(self._last_number, int(id[1:]))
            self._touched += [id for _, _, id in self._oracle.refs(command)] + [id] * changed
            self._accepted += [command] * changed
            self._refused += [id] * (not changed)

    def _move(self, state: State, command: Command) -> Move | None:
        with suppress(InvalidInput):
            return self._oracle.move(state, command)
        return None

    def _command(self, must_change: bool) -> Command | None:
        tries = (self._towards(self._op(), must_change) for _ in range(_TRIES))
        return next(filter(None, tries), None)

    def _towards(self, op: str, must_change: bool = True, depth: int = 4) -> Command | None:
        """Return a command of this name, or else one that makes something for it to refer to."""
        needs = [name for name in self._ops if name in self._methods[op].referred]
        command = self._solved(op, must_change)
        if command or not needs or not depth:
            return command
        return self._towards(self._draw.choice(needs), True, depth - 1)

    def _rival(self, first: Command, op: str, place: int) -> Command | None:
        """Return a command that is accepted now, and if possible not beside `first`."""
        oracle, found = self._oracle, None
        for _ in range(self._draw.choice((1, 4, 4))):
            if rival := self._solved(op, must_change=True):
                found = rival | {"id": f"c{int(first['id'][1:]) + place}"}
                with suppress(InvalidInput, OracleMistake):
                    orders = ((first, found), (found, first))
                    if not all(
                        oracle.move(oracle.move(self._state, earlier).after, later).changed
                        for earlier, later in orders
                    ):
                        break
        return found

    def _op(self) -> str:
        """Return the last accepted command's name, one that can refer to it, or a rare one."""
        draw, way = self._draw, self._draw.integer(0, 9)
        names = [command["op"] for command in self._accepted]
        if names and way < 2 and self._methods[names[-1]].referred:
            return str(names[-1])
        users = [op for op in self._ops if way < 6 and self._methods[op].referred & {*names[-1:]}]
        ops = users or self._ops
        return min(draw.choice(ops), draw.choice(ops), key=names.count)

    def _new_id(self, ahead: int = 1) -> str:
        return f"c{self._last_number + ahead}"

    def _drawn(self, op: str) -> Command | None:
        """Return a command or a read with drawn values, or None if it has nothing to refer to."""
        command: Command = {"op": op}
        if self._oracle.writes(command):
            command["id"] = self._new_id()
        if arguments := self._arguments[op]:
            kind, source = arguments
            values = source.one(self._context)
            for key, held in kind.kinds.items():
                # An account or a customer must come up again, however many there could be.
                is_named = not isinstance(held, kinds.Money | Ref) and self._draw.chance(50)
                options = self._named(held, values[key]) if is_named else [values[key]]
                command[key] = self._draw.choice(options)
        for path, ref, _ in self._oracle.refs(command):
            if not (id := self._referred(ref)):
                return None
            command = replaced(command, path, id)
        return command

    def _referred(self, ref: Ref) -> str | None:
        """Return the id last touched, or any other, or now and then that of a refused command."""
        way = self._draw.integer(0, 19)
        refused = self._refused if way < _REFUSED_IN_20 else []
        for ids in (refused, self._touched):
            if ids := [id for id in ids if self._sent[id]["op"] in ref.commands]:
                return ids[-1] if way > 7 else self._draw.choice(ids)
        return None

    def _solved(
        self, op: str, must_change: bool, following: Sequence[Command] = ()
    ) -> Command | None:
        """Return a command that is made acceptable, and then moved to an edge. None if that fails.

        So a refusal has as a rule just one reason, which a wrong target may overlook.
        """
        draw, arguments = self._draw, self._arguments[op]
        if not (command := self._drawn(op)):
            return None
        options = [command]
        if arguments:
            kind, source = arguments
            command = (draw.chance(_COPY_PERCENT) and self._copied(command, kind)) or command
            edges = Edges(self._oracle, draw, self._state, source)
            for _ in range(draw.choice(_MENDING_ROUNDS) * (1 + 3 * source.lists)):
                command = command if self.changes(command) else edges.mended(command)
            # A wait has no edge of its own. It has those of the commands and reads that follow.
            if not following and self._reads and draw.chance(30):
                following = list(filter(None, [self._drawn(draw.choice(self._reads))]))
            options = [edges.moved(command, following), command][draw.chance(15) :]
        is_useful = self.changes if must_change else partial(self._move, self._state)
        return next(filter(is_useful, options), None)

    def _copied(self, command: Command, kind: kinds.Fields) -> Command | None:
        """Return an accepted command under this one's id, with the rows of another in its lists."""
        alike = [other for other in self._accepted if other["op"] == command["op"]] or [command]
        first, second = self._draw.choice(alike), self._draw.choice(alike)
        lists = [key for key, held in kind.kinds.items() if isinstance(held, kinds.ListOf)]
        copy = first | {key: first[key] + second[key] for key in lists} | {"id": command["id"]}
        return None if kind.breach_by(copy) else copy

    def changes(self, command: Command) -> bool:
        move = self._move(self._state, command)
        return bool(move and move.changed)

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
                for held, value in self._oracle.values(command)
                if (type(held), type(value)) == (type(kind), type(drawn))
                if not kind.breach_by(value)
            ]
        return list(dict.fromkeys(named[::-1]))[:_MOST_READS] or [drawn]


def gaps_in(move: Move | None) -> dict[int, Any]:
    """Return the left side less the right, for each comparison of two numbers in a move."""
    return {
        site: left - right
        for site, left, right in (move.notes if move else ())
        if all(
            hasattr(side, "as_integer_ratio") and type(side) is not bool for side in (left, right)
        )
    }


def _is_nearer(now: dict[int, Any], before: dict[int, Any], site: int) -> bool:
    """Return whether the site's gap has narrowed, or else one that stands in its way widened."""
    if abs(now[site]) != abs(before[site]):
        return bool(abs(now[site]) < abs(before[site]))
    return any(abs(now[other]) > abs(before[other]) for other in now.keys() & before.keys())
