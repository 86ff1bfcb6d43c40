"""The generator of a model's scripts: its limits, families, situations and shrinking."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from lastcent.oracles._internal import (
    KILL,
    MOST_MODEL_CLIENTS,
    Case,
    Command,
    ModelOracle,
    OracleMistake,
    Walk,
    about,
    kinds,
)

from .._draw import Draw
from .._generator import Family, Generator, Limits, NothingToGenerate, Solved
from .._own_rules import hints_in
from .._situations import Situations
from .._sources import source_of
from .shrinking import renumbered, simpler_scripts
from .writer import OWN_RETRY, Arguments, Contest, ScriptWriter

_AT_ONCE, _LATER = "a retry at once", "a retry after other commands"
_MOST_STEPS = 500
_RACE_TRIES = 3


def _accepted(op: str) -> str:
    """Return the name of the situation in which a command changes something."""
    return f"{op} is accepted"


def _all_arguments(oracle: type[ModelOracle] | ModelOracle) -> kinds.Fields | None:
    methods = oracle.declaration.methods
    records = {op: method.kind for op, method in methods.items() if method.kind}
    return kinds.Fields(records) if records else None


def model_generator(oracle: type[ModelOracle]) -> type["ModelCases"]:
    """Return the class of a model's generator, whose limits follow from its kinds and promises."""
    declaration, arguments = oracle.declaration, _all_arguments(oracle)
    names: Any = Literal[tuple(declaration.methods)]
    commands = tuple(op for op, method in declaration.methods.items() if method.writes)
    steps = Annotated[int, Meta(ge=2, le=_MOST_STEPS)]
    clients = Annotated[int, Meta(ge=2, le=MOST_MODEL_CLIENTS)]
    some: Any = kinds.SomeOf
    limits = [
        *(kinds.limits_of(arguments) if arguments else ()),
        ("commands", some[names], commands, "the commands sent, and the reads if any is named"),
        ("retries", bool, declaration.idempotent, "commands that are sent again"),
        ("races", bool, declaration.concurrent, "commands that start together"),
        ("crashes", bool, declaration.durable, "kills in the middle of a command"),
        ("max_steps", steps, _MOST_STEPS, "the most steps in a script"),
        ("max_clients", clients, MOST_MODEL_CLIENTS, "the most commands that start together"),
    ]
    if taken := [
        name for name, times in Counter(limit[0] for limit in limits).items() if times > 1
    ]:
        raise oracle.mistake(f"An argument of {oracle.name} needs the limit {taken[0]}. Rename it.")
    fields = [(name, Annotated[kind, about(text)], value) for name, kind, value, text in limits]
    limits_type = msgspec.defstruct("ModelLimits", fields, bases=(Limits,), frozen=True)
    return type("Scripts", (ModelCases,), {"limits_type": limits_type})


class ModelCases(Generator[ModelOracle, Any]):
    derives_situations = True

    def __init__(self, oracle: ModelOracle, limits: Any) -> None:
        super().__init__(oracle, limits)
        self.hints = hints_in(oracle)
        methods, arguments = oracle.declaration.methods, _all_arguments(oracle)
        narrowed = kinds.narrowed(arguments, limits).kinds if arguments else {}
        self.commands = [op for op in methods if methods[op].writes and op in limits.commands]
        reads = [op for op in methods if not methods[op].writes]
        reads = [op for op in reads if op in limits.commands] or reads
        self._arguments: Arguments = {
            op: (narrowed[op], source_of(narrowed[op])) if op in narrowed else None
            for op in (*self.commands, *reads)
        }
        self.rivals = [*self._arguments, *[OWN_RETRY] * 2 * limits.retries]
        """What a command may be raced with."""
        self.of_sites = Situations(oracle.sites, oracle.source.home)
        self._require_meaning()

    def _require_meaning(self) -> None:
        for limit, promise in self.oracle.declaration.promises.items():
            if getattr(self.limits, limit) and not getattr(self.oracle.declaration, promise):
                raise NothingToGenerate(f"{limit}=true needs @model({promise}=True)")
        if not self.commands:
            raise NothingToGenerate("commands names only reads")
        for op in self.commands:
            needs = self.oracle.declaration.methods[op].referred
            if needs and needs.isdisjoint(self.commands):
                raise NothingToGenerate(f"commands has {op}, which needs {min(needs)}")

    # Writing scripts.

    def families(self) -> dict[Family, int]:
        count = len(self.commands)
        races: dict[Family, int] = {
            partial(self.with_race, op): 4 for op in self.commands if self.limits.races
        }
        return {self.ordinary: 12 * count, self.long: max(1, count // 2), **races}

    def writer(self, draw: Draw, contest: Contest | None = None) -> ScriptWriter:
        """Return the writer of a new script, which starts with a contest's steps."""
        writer = ScriptWriter(self.oracle, self._arguments, draw.bulk(), self.limits.retries)
        for step in contest.steps[1:] if contest else ():
            writer.commit(step)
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
        writer = self.writer(draw)
        for _ in range(draw.integer(1, 2)):
            is_ready = rival not in self.commands or writer.reach(rival)
            if is_ready and (command := writer.reach(op)):
                writer.race(command, self.limits.max_clients if draw.chance(25) else 2, rival)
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

    def admit(self, case: Case) -> Solved | None:
        # The bounds come first, since a user's model need not cope with anything outside them.
        return None if self.too_large(case) else super().admit(case)

    def admit_changed(self, case: Case) -> Solved | None:
        # The search reports a model's mistakes. One that only shrinking meets must not end that.
        with suppress(OracleMistake):
            return super().admit_changed(case)
        return None

    def too_large(self, case: Case) -> str | None:
        if len(case["steps"]) > self.limits.max_steps:
            return "max_steps"
        sent: list[Command] = []
        for step in case["steps"][1:]:
            if KILL in step and not self.limits.crashes:
                return "crashes"
            commands = [command for command in step if command != KILL]
            if len(commands) > (self.limits.max_clients if self.limits.races else 1):
                return "max_clients" if self.limits.races else "races"
            sent += commands
        ids = [command["id"] for command in sent if self.oracle.writes(command)]
        if len(set(ids)) < len(ids) and not self.limits.retries:
            return "retries"
        return next(filter(None, map(self._breach_by, sent)), None)

    def _breach_by(self, command: Command) -> str | None:
        if command["op"] not in self._arguments:
            return "commands"
        arguments = self._arguments[command["op"]]
        return arguments[0].breach_by(command) if arguments else None

    def breach(self, case: Case, working: Any) -> str | None:
        return self.too_large(case)

    def situations(self) -> list[str]:
        retries = (_AT_ONCE, _LATER) if self.limits.retries else ()
        return [*map(_accepted, self.commands), *retries, *self.of_sites.names()]

    def accepted_in(self, situations: Collection[str]) -> list[str]:
        """Return the commands that these situations show to have changed something."""
        return [op for op in self.commands if _accepted(op) in situations]

    def met(self, case: Case, working: Walk) -> set[str]:
        found, ids = set(), list[str]()
        for command, move in working.moves:
            found |= self.of_sites.met(move.notes)
            if self.oracle.writes(command):
                if command["id"] in ids:
                    found.add(_AT_ONCE if ids[-1] == command["id"] else _LATER)
                found.update([_accepted(command["op"])] * move.changed)
                ids.append(command["id"])
        return found

    def repair(self, case: Case) -> Case:
        return renumbered(self.oracle, case)

    def simpler(self, case: Case) -> Iterator[Case]:
        return simpler_scripts(self.oracle, self._arguments, case)
