"""The generator of a model's scripts: its limits, families, situations and shrinking."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta

from lastcent.oracles._internal import KILL, Case, Command, Draw, ModelOracle, OracleMistake, kinds

from .._generator import Generator, NothingToGenerate, Solved
from .._own_rules import hints_in
from .._situations import Situations
from .writer import OWN_RETRY, Arguments, ScriptWriter

_AT_ONCE, _LATER = "a retry at once", "a retry after other commands"
_MOST_STEPS = 500
_RACE_TRIES = 3
_PROMISES = {
    "retries": ("idempotent", "commands that are sent again"),
    "races": ("concurrent", "commands that start together"),
    "crashes": ("durable", "kills in the middle of a command"),
}


def _accepted(op: str) -> str:
    """Return the name of the situation in which a command changes something."""
    return f"{op} is accepted"


def model_generator(oracle: type[ModelOracle]) -> type["ModelCases"]:
    """Return the class of a model's generator, whose limits follow from its kinds and promises."""
    methods, made, arguments = oracle.methods, oracle.promises, oracle.arguments
    names: Any = Literal[tuple(methods)]
    commands = tuple(op for op, method in methods.items() if method.writes)
    steps = Annotated[int, Meta(ge=2, le=_MOST_STEPS)]
    clients = Annotated[int, Meta(ge=2, le=oracle.most_clients)]
    some: Any = kinds.SomeOf
    limits = [
        *(kinds.limits_of(arguments) if arguments else ()),
        ("commands", some[names], commands, "the commands sent, and the reads if any is named"),
        *((name, bool, bool(made[promise]), text) for name, (promise, text) in _PROMISES.items()),
        ("max_steps", steps, _MOST_STEPS, "the most steps in a script"),
        ("max_clients", clients, oracle.most_clients, "the most commands that start together"),
    ]
    ((taken, times),) = Counter(limit[0] for limit in limits).most_common(1)
    if times > 1:
        raise oracle.mistake(f"An argument of {oracle.name} needs the limit {taken}. Rename it.")
    return ModelCases.with_limits(limits)


class ModelCases(Generator[ModelOracle, Any]):
    derives_situations = True

    def __init__(self, oracle: ModelOracle, limits: Any) -> None:
        super().__init__(oracle, limits)
        self.hints = hints_in(oracle)
        methods, arguments = oracle.methods, oracle.arguments
        narrowed = kinds.narrowed(arguments, limits).kinds if arguments else {}
        self.commands = [op for op in methods if methods[op].writes and op in limits.commands]
        reads = [op for op in methods if not methods[op].writes]
        reads = [op for op in reads if op in limits.commands] or reads
        self.arguments: Arguments = {op: narrowed.get(op) for op in (*self.commands, *reads)}
        self.rivals = [*self.arguments, *[OWN_RETRY] * 2 * limits.retries]
        """What a command may be raced with."""
        self.of_sites = Situations(oracle.sites, oracle.source.home)
        for limit, (promise, _) in _PROMISES.items():
            if getattr(limits, limit) and not oracle.promises[promise]:
                raise NothingToGenerate(f"{limit}=true needs @model({promise}=True)")
        if not self.commands:
            raise NothingToGenerate("commands names only reads")
        for op in self.commands:
            if (needs := methods[op].referred) and needs.isdisjoint(self.commands):
                raise NothingToGenerate(f"commands has {op}, which needs {min(needs)}")

    # Writing scripts.

    def families(self) -> dict[Any, int]:
        count = len(self.commands)
        races = {partial(self.with_race, op): 4 for op in self.commands if self.limits.races}
        return {self.ordinary: 12 * count, self.long: max(1, count // 2), **races}

    def writer(self, draw: Draw, steps: Sequence[list[Command]] = ()) -> ScriptWriter:
        """Return the writer of a new script, which starts with these steps."""
        writer = ScriptWriter(self.oracle, self.arguments, draw.bulk(), self.limits.retries)
        for step in steps[1:]:
            writer.commit(*step)
        return writer

    def ordinary(self, draw: Draw, lengths: tuple[int, ...] = (4, 8, 8, 14, 14, 24)) -> Case:
        count, writer = draw.choice(lengths), self.writer(draw)
        if draw.chance(50):
            # The rest then starts from a state in which this command is within reach.
            writer.reach(draw.choice(self.commands))
        writer.add(count)
        for _ in range(min(3, count // 8)):
            writer.retry()
        return self.ended(writer)

    def long(self, draw: Draw) -> Case:
        """Return a script long enough to push the first ids out of a target's cache."""
        return self.ordinary(draw, (40, 40, 70, 130, 220))

    def with_race(self, op: str, draw: Draw, rival: str = "") -> Case:
        """Return a script that races a command of this name once or twice, with `rival` or any."""
        writer, rival = self.writer(draw), rival or draw.choice([op, op, *self.rivals])
        for _ in range(draw.integer(1, 2)):
            is_ready = rival not in self.commands or writer.reach(rival)
            if is_ready and (command := writer.reach(op)):
                more = self.limits.max_clients - 2 if draw.chance(25) else 0
                writer.race(command, [rival, *(draw.choice(self.rivals) for _ in range(more))])
            # A lost update may show only in what is left for a later command.
            writer.add(draw.integer(0, 3))
        return self.ended(writer)

    def ended(self, writer: ScriptWriter) -> Case:
        """Return the writer's script, with the reads at its end."""
        body = len(writer.steps)
        writer.read_all()
        reads = writer.steps[body:][: self.limits.max_steps // 2]
        steps = writer.steps[: min(body, self.limits.max_steps - len(reads))]
        has_race = any(step[1:] and KILL not in step for step in steps)
        return self.repair({"steps": steps + reads} | ({"tries": _RACE_TRIES} if has_race else {}))

    def near(self, draw: Draw, case: Case, donor: Case) -> Solved | None:
        """Make no near copy: each script has a new book, so nothing of the last is cached."""
        return None

    # The gate.

    def admit_changed(self, case: Case) -> Solved | None:
        # The search reports a model's mistakes. One that only shrinking meets must not end that.
        with suppress(OracleMistake):
            return super().admit_changed(case)
        return None

    def too_large(self, case: Case) -> str | None:
        steps, limits = case["steps"], self.limits
        sent = [command for step in steps[1:] for command in step if command != KILL]
        clients = max((len(step) - step.count(KILL) for step in steps[1:]), default=1)
        ids = [command["id"] for command in sent if self.oracle.writes(command)]
        broken = {
            "max_steps": len(steps) > limits.max_steps,
            "crashes": not limits.crashes and any(KILL in step for step in steps),
            "races": not limits.races and clients > 1,
            "max_clients": clients > limits.max_clients,
            "retries": not limits.retries and len(set(ids)) < len(ids),
            "commands": any(command["op"] not in self.arguments for command in sent),
        }
        breaches = (has.breach_by(call) for call in sent if (has := self.arguments[call["op"]]))
        return next(filter(broken.get, broken), None) or next(filter(None, breaches), None)

    def breach(self, case: Case, working: Any) -> str | None:
        return self.too_large(case)

    def situations(self) -> list[str]:
        retries = (_AT_ONCE, _LATER) if self.limits.retries else ()
        return [*map(_accepted, self.commands), *retries, *self.of_sites.names]

    def accepted_in(self, situations: Collection[str]) -> list[str]:
        """Return the commands that these situations show to have changed something."""
        return [op for op in self.commands if _accepted(op) in situations]

    def met(self, case: Case, working: Any) -> set[str]:
        found, ids = self.of_sites.met(self.oracle.start.notes), list[str]()
        for command, move in working.moves:
            found |= self.of_sites.met(move.notes)
            if self.oracle.writes(command):
                if command["id"] in ids:
                    found.add(_AT_ONCE if ids[-1] == command["id"] else _LATER)
                found.update([_accepted(command["op"])] * move.changed)
                ids.append(command["id"])
        return found

    # Shrinking.

    def repair(self, case: Case) -> Case:
        """Number the ids in order, make retries equal, and drop what refers to nothing."""
        ids: dict[str, str] = {}
        firsts: dict[str, Command] = {}
        oracle, steps = self.oracle, []
        for step in case["steps"]:
            kept = [call for call in step if all(id in ids for _, _, id in oracle.refs(call))]
            kept = [oracle.with_ids(command, ids) for command in kept]
            for place, command in enumerate(kept):
                if oracle.writes(command):
                    id = ids.setdefault(command["id"], f"c{len(ids) + 1}")
                    kept[place] = dict(firsts.setdefault(id, command | {"id": id}))
            steps += [kept] if kept else []
        return {**case, "steps": steps}

    def simpler(self, case: Case) -> Iterator[Case]:
        for number, step in enumerate(case["steps"]):
            for place, command in enumerate(step):
                kind = self.arguments.get(command["op"])
                for values in kind.simpler(command) if kind else ():
                    yield kinds.replaced(case, ("steps", number, place), command | values)
