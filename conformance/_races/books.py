"""One try of a case: a new book, on which its steps are sent in turn."""

import uuid
from dataclasses import replace
from itertools import combinations
from typing import Any

from lastcent.oracles._internal import (
    KILL,
    LOST,
    UNSENT,
    Command,
    History,
    HistoryChecker,
    ModelOracle,
)

from .._targets.target import NoAnswer
from .steps import Instead, StepSender

_ANSWER, _REF = "lastcent_answer", "lastcent_ref"


class Book:
    is_wrong = False
    """Whether a result is known to be wrong already."""

    def __init__(self, sender: StepSender, steps: list[list[Command]]) -> None:
        self.name, self.steps, self._sender = f"b{uuid.uuid4().hex}", steps, sender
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
            calls = self._sender.send(self.name, commands)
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
    ) -> None:
        """`makes_ids` gathers the names of the commands to which the target gives its own ids."""
        super().__init__(sender, steps)
        self._oracle, self._makes_ids = oracle, makes_ids
        self._checker = HistoryChecker(oracle, steps[0][0])
        self._refs: dict[str, Any] = {}
        self._offered: dict[str, list[dict[str, Any]]] = {}
        """For each id, the results that came with a ref."""
        self._unnamed: set[str] = set()
        """The commands for which a kill may have swallowed the target's own id."""
        self._first_sent: dict[str, Command] = {}

    def outgoing(self) -> list[Command] | None:
        commands = [command for command in self.step if command != KILL]
        referred = {id for command in commands for _, _, id in self._oracle.refs(command)}
        if self.is_wrong or referred & self._unnamed:
            return None
        if self.history and not self._checker.can_take(commands):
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
                if not self._adopt(command, {_ANSWER: answers[place], _REF: results[place][_REF]}):
                    answers[place], self.is_wrong = results[place], True
        super().record(answers)

    def _adopt(self, command: Command, result: dict[str, Any]) -> bool:
        """Note the target's own id for a command. Return False if a retry has changed it."""
        id = command["id"]
        self._makes_ids.add(command["op"])
        self._unnamed.discard(id)
        offered = self._offered.setdefault(id, [])
        offered.append(result)
        answer, changed = self._checker.states[0].answered.get(id, (result[_ANSWER], False))
        # A refusal may be weighed again, and each weighing may have an id of its own.
        refs = [
            offer[_REF]
            for offer in offered
            if self._oracle.nearest(answer, offer[_ANSWER]) is offer[_ANSWER]
        ]
        self._refs[id] = (refs or [result[_REF]])[-1]
        return not changed or all(ref == refs[0] for ref in refs)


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
