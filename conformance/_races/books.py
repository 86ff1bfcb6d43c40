"""One try of a case: a new book, on which its steps are sent in turn."""

import uuid
from dataclasses import replace
from itertools import combinations
from typing import Any

from lastcent.oracles._internal import (
    KILL,
    LOST,
    RETRY,
    UNSENT,
    Command,
    History,
    HistoryChecker,
    ModelOracle,
)

from .._clock import Clock
from .._targets.target import NoAnswer
from .steps import Instead, StepSender, Timed

_ANSWER, _REF = "lastcent_answer", "lastcent_ref"
_PAUSES_SECONDS = (0.01, 0.1, 0.5)


def new_name() -> str:
    return f"b{uuid.uuid4().hex}"


class Book:
    is_wrong = False
    """Whether a result is known to be wrong already."""

    def __init__(self, sender: StepSender, steps: list[list[Command]]) -> None:
        self.name, self.steps, self._sender = new_name(), steps, sender
        self.history: History = []
        self.overlaps: list[tuple[int, int, int]] = []
        """A step, and the places in it of two calls that were both under way at some moment."""

    @property
    def step(self) -> list[Command]:
        """Return the next step."""
        return self.steps[len(self.history)]

    def run(self, end: int | None = None) -> Instead | None:
        """Send the steps up to this one, or all. Return what cut them short, if anything did."""
        while len(self.history) < (end or len(self.steps)):
            if not (commands := self.outgoing()):
                self.record([UNSENT] * len(self.step))
                continue
            calls = self.send(commands)
            if not isinstance(calls, list):
                return self.placed(calls)
            self.overlaps += [
                (len(self.history), first, second)
                for (first, call), (second, other) in combinations(enumerate(calls), 2)
                if max(call.began, other.began) < min(call.ended, other.ended)
            ]
            self.record([call.result for call in calls])
        return None

    def outgoing(self) -> list[Command] | None:
        """Return the commands of the next step as the target gets them, or None to skip it."""
        return self.step

    def send(self, commands: list[Command]) -> list[Timed] | Instead:
        return self._sender.send(self.name, commands)

    def record(self, results: list[Any]) -> None:
        self.history.append(results)

    def placed(self, instead: Instead) -> Instead:
        """Return what came in place of the next step's results, saying where that was."""
        if not isinstance(instead, NoAnswer):
            return instead
        pairs = zip(self.steps, self.history, strict=False)
        kills = [results[-1] for step, results in pairs if KILL in step and results[-1] != UNSENT]
        killed = f", with the target killed {kills[0]} and restarted" if kills else ""
        return replace(instead, message=f"In step {len(self.history)}{killed}:\n{instead.message}")


class ModelBook(Book):
    """Checks each step as it is answered, and gives the target its own ids in place of the kit's.

    So nothing is sent after a wrong answer, or on a state where the model gives it no meaning.
    """

    def __init__(
        self,
        sender: StepSender,
        steps: list[list[Command]],
        oracle: ModelOracle,
        makes_ids: set[str],
        clock: Clock,
    ) -> None:
        """`makes_ids` gathers the names of the commands to which the target gives its own ids."""
        super().__init__(sender, steps)
        self._oracle, self._makes_ids, self._clock = oracle, makes_ids, clock
        self._checker = HistoryChecker(oracle, steps[0][0])
        self._refs: dict[str, Any] = {}
        self._first_refs: dict[tuple[str, str], Any] = {}
        """The first ref that came with each id and answer."""
        self._unnamed: set[str] = set()
        """The commands for which a kill may have swallowed the target's own id."""
        self._first_sent: dict[str, Command] = {}

    def outgoing(self) -> list[Command] | None:
        commands = [command for command in self.step if command != KILL]
        referred = {id for command in commands for _, _, id in self._oracle.refs(command)}
        if self.is_wrong or (self.history and not self._checker.can_take(commands)):
            return None
        # Only a retry may name, or be answered with, a command whose ref is not known.
        others = [command for command in commands if command.get("id") not in self._unnamed]
        rights = repr([self._checker.rights(command) for command in others if self._unnamed])
        if any(id in referred or repr(id) in rights for id in self._unnamed):
            return None
        # A command that has no ref must not be taken for another, whose ref is spelt like its id.
        ids = {id: f"no-{id}" for id in referred if id in self._refs.values()} | self._refs
        sent = (self._oracle.with_ids(command, ids) for command in commands)
        return [
            self._first_sent.setdefault(command["id"], command)
            if self._oracle.writes(command)
            else command
            for command in sent
        ]

    def send(self, commands: list[Command]) -> list[Timed] | Instead:
        """Send a step, and again if a lone command gives up: a killed one may still hold a lock."""
        calls = super().send(commands)
        for seconds in _PAUSES_SECONDS if self.history and len(commands) == 1 else ():
            gave_up = isinstance(calls, list) and calls[0].result == RETRY
            if gave_up and RETRY not in self._checker.rights(self.step[0]):
                self._clock.sleep(seconds)
                calls = super().send(commands)
        return calls

    def record(self, results: list[Any]) -> None:
        step, answers = self.step, list(map(_answer_in, results))
        if not self.history:
            self.is_wrong = answers != ["ok"]
        elif not self.is_wrong:
            if results[0] == LOST and step[0]["op"] in self._makes_ids:
                self._unnamed |= {step[0]["id"]} - self._refs.keys()
            offers = [
                (place, command)
                for place, (command, result) in enumerate(zip(step, results, strict=True))
                if self._oracle.writes(command) and _has_ref(result)
            ]
            names = self._refs | {command["id"]: results[place][_REF] for place, command in offers}
            answers = _with_kits_ids(answers, names) if names else answers
            nearest = self._checker.take(step, answers)
            self.is_wrong = any(a is not b for a, b in zip(nearest, answers, strict=True))
            for place, command in () if self.is_wrong else offers:
                if not self._adopt(command, answers[place], results[place][_REF]):
                    answers[place], self.is_wrong = results[place], True
        super().record(answers)

    def _adopt(self, command: Command, answer: Any, ref: Any) -> bool:
        """Note the target's own id for a command. Return False if a retry has changed it."""
        id = command["id"]
        self._makes_ids.add(command["op"])
        self._unnamed.discard(id)
        kept, changed = self._checker.states[0].answered.get(id, (answer, False))
        # A refusal may be weighed again, and each weighing may have a ref of its own.
        if id not in self._refs or self._oracle.nearest(kept, answer) is answer:
            self._refs[id] = ref
        return not changed or bool(self._first_refs.setdefault((id, repr(answer)), ref) == ref)


def _has_ref(result: Any) -> bool:
    return _answer_in(result) is not result and result.get(_REF) is not None


def _answer_in(result: Any) -> Any:
    is_wrapped = type(result) is dict and _ANSWER in result and result.keys() <= {_ANSWER, _REF}
    return result[_ANSWER] if is_wrapped else result


def _with_kits_ids(value: Any, refs: dict[str, Any]) -> Any:
    """Return an answer in which each of the target's ids is the kit's. Digits may be an amount."""
    if type(value) is list:
        return [_with_kits_ids(item, refs) for item in value]
    if type(value) is dict:
        return {_with_kits_ids(k, refs): _with_kits_ids(item, refs) for k, item in value.items()}
    if type(value) is not str or value.isdigit():
        return value
    return next((id for id, ref in refs.items() if ref == value), value)
