"""Sends a case to a new book of a target, so that the commands of each step start together."""

import random
import statistics
import uuid
from collections import Counter, defaultdict, deque
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations
from operator import is_not
from typing import Any

import msgspec
from msgspec import Raw, Struct

from lastcent.oracles._internal import KILL, LOST, OPEN, RETRY, UNSENT, Command, HistoryChecker
from lastcent.reports._internal import clipped, counted, encode
from lastcent.strategies._internal import Solved

from .._contracts.bound import BoundContract
from .._io.strict_json import BadJson, loads
from .._settings.settings import Settings
from .._targets.protocol import meaning
from .._targets.python_worker.race import Clients
from .._targets.target import CallResult, NoAnswer, Skip, Target, Unavailable, Wrapper

_ANSWER, _REF = "lastcent_answer", "lastcent_ref"
_PAUSES_SECONDS = (0.01, 0.1, 0.5)
_TOGETHER_SHARE = 0.4
_LONGEST_DELAY_MS = 200.0

Instead = NoAnswer | Skip | Unavailable
"""What came in place of a step's results, and ends the try."""

Line = tuple[str, int, int, int]
"""A moment in a Python command: a file, a line, how often it is reached, and the line before."""


class Timed(Struct):
    """A command's result, and when its call began and ended, in milliseconds on any one clock."""

    result: Any
    began: float = 0.0
    ended: float = 0.0
    lines: list[Line] = []


class _Item(Timed):
    """The same as it arrives, with the result still to be read strictly."""

    result: Raw


class StepSender(Wrapper):
    def __init__(self, target: Target, bound: BoundContract, settings: Settings) -> None:
        super().__init__(target)
        self.oracle: Any = bound.oracle
        self.settings, self._clients = settings, Clients()
        self.timeout_seconds = self.deadline = 0.0
        self.makes_ids: set[str] = set()
        """The names of the commands to which the target has given its own ids."""
        self._chance = random.Random(settings.seed)
        self._call_ms = defaultdict[str, deque[float]](lambda: deque([0.0], maxlen=15))
        """How long the recent racing calls of each `op` took."""

    def send(self, book: str, step: list[Command], **more: Any) -> list[Timed] | Instead:
        """Return the results of a step, as it lists its commands. `more` joins the request."""
        order, delays = self._schedule(step)
        started = self._start(book, [step[place] for place in order], delays, **more)
        for call in started:
            call.result = self._result(call.result)
        if instead := [call.result for call in started if isinstance(call.result, Instead)]:
            # A hang or an error in one call must not be lost because another was turned away.
            return max(instead, key=lambda got: 1 + got.fatal if isinstance(got, NoAnswer) else 0)
        calls = [started[order.index(place)] for place in range(len(step))]
        for command, call in zip(step, calls, strict=True) if len(step) > 1 else ():
            self._call_ms[command["op"]].append(max(0.0, call.ended - call.began))
        return calls

    def _schedule(self, step: list[Command]) -> tuple[list[int], list[float]]:
        """Return the order in which the commands start, and the delay of each in that order.

        Some races need an even start. Others need one call to begin midway through another, and
        then a slow one goes first, since a quick one would be over before its rivals began.
        """
        order = self._chance.sample(range(len(step)), len(step))
        if len(step) == 1 or self._chance.random() < _TOGETHER_SHARE:
            return order, [0.0] * len(step)
        usual = [statistics.median(self._call_ms[command["op"]]) for command in step]
        order.sort(key=lambda place: -usual[place] * self._chance.uniform(1, 2))
        longest = min(usual[order[0]], _LONGEST_DELAY_MS)
        return order, [0.0, *(round(self._chance.uniform(0, longest), 3) for _ in order[1:])]

    def _start(self, book: str, step: list[Command], delays: Any, **more: Any) -> list[Timed]:
        """Return the calls of a step with their results unread, or one for what came instead."""
        if self.address.kind == "url":
            posts = [partial(self._ask, book=book, command=command) for command in step]
            return [Timed(**call) for call in self._clients.run(posts, delays)]
        reply = self._ask(book=book, commands=step, delays=delays, **more)
        if not isinstance(reply, bytes):
            return [Timed(reply)]
        with suppress(msgspec.DecodeError, ValueError, RecursionError):
            if len(items := msgspec.json.decode(reply, type=list[Raw])) == len(step):
                return list(map(_timed, items))
        return [Timed(self._malformed(f"a list of {counted(len(step), 'result')}", reply))]

    def _ask(self, **body: Any) -> CallResult | Unavailable:
        name, inputs = self.oracle.name, [encode(body)]
        (reply,) = self.inner.call(name, inputs, self.timeout_seconds, self.deadline)
        return reply

    def _result(self, outcome: CallResult | Unavailable) -> Any:
        if isinstance(outcome, bytes):
            outcome = meaning(outcome, self.redacted)
        if not isinstance(outcome, bytes):
            return outcome
        try:
            return loads(outcome)
        except BadJson:
            return self._malformed('a result in JSON, such as "ok" with its quotes', outcome)

    def _malformed(self, wanted: str, reply: bytes) -> NoAnswer:
        # A service may echo its headers back.
        text = self.redacted(reply[:100_000].decode(errors="backslashreplace"))
        return NoAnswer("malformed", f"Expected {wanted}, got: {clipped(text, 200)}")


def _timed(item: Raw) -> Timed:
    """Read one item of a reply. A bare result is judged, but cannot show an overlap."""
    try:
        call = msgspec.json.decode(item, type=_Item, strict=False)
    except (msgspec.DecodeError, ValueError):
        return Timed(bytes(item))
    return Timed(bytes(call.result), call.began, call.ended, call.lines)


def new_name() -> str:
    return f"b{uuid.uuid4().hex}"


class Book:
    """One try of a case: a new book, on which its steps are sent in turn."""

    is_wrong = False
    """Whether a result is known to be wrong already."""

    def __init__(self, sender: StepSender, solved: Solved) -> None:
        self.name, self.solved, self._sender = new_name(), solved, sender
        self.steps: list[list[Command]] = solved.case["steps"]
        self.history: list[list[Any]] = []
        self.measured = Counter(tries=1)
        """Counts of what happened, among them the overlaps of each kind of conflict."""

    @property
    def step(self) -> list[Command]:
        """Return the next step."""
        return self.steps[len(self.history)]

    def run(self, end: int = 0) -> Instead | None:
        """Send the steps up to this one, or all. Return what cut them short, if anything did."""
        while len(self.history) < (end or len(self.steps)):
            if not (commands := self.outgoing()):
                self.record([UNSENT] * len(self.step))
                continue
            calls = self.send(commands)
            if not isinstance(calls, list):
                return calls
            self.record([call.result for call in calls])
            if len(calls) > 1:
                self._count_race(len(self.history) - 1, calls)
        return None

    def _count_race(self, number: int, calls: list[Timed]) -> None:
        """Count a step's writes, and each kind of conflict in it whose two calls overlapped."""
        results, writes = enumerate(self.history[number]), self._sender.oracle.writes
        gave_up = {at: got == RETRY for at, got in results if writes(self.steps[number][at])}
        met = [
            (number, first, second)
            for (first, call), (second, other) in permutations(enumerate(calls), 2)
            if max(call.began, other.began) < min(call.ended, other.ended)
        ]
        retries = sum(gave_up.values())
        self.measured.update(steps=1, overlapped=bool(met), writes=len(gave_up), retries=retries)
        # If every write of a pair gave up, the engine's safeguards had nothing to decide.
        tested = [pair for pair in met if not all(gave_up.get(at, True) for at in pair[1:])]
        self.measured.update({found.kind for found in self.solved.working if found[1:] in tested})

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

    def __init__(self, sender: StepSender, solved: Solved) -> None:
        super().__init__(sender, solved)
        self._oracle, self._checker = sender.oracle, HistoryChecker(sender.oracle, OPEN)
        self._refs: dict[str, Any] = {}
        self._first_refs: dict[tuple[str, str], Any] = {}
        """The first ref that came with each id and answer."""
        self._unnamed: set[str] = set()
        """The commands for which a kill may have swallowed the target's own id."""
        self._first_sent: dict[str, Command] = {}
        """Each command as it first went out, so that its retry is the very same."""

    def outgoing(self) -> list[Command] | None:
        commands = [command for command in self.step if command != KILL]
        referred = {id for command in commands for _, _, id in self._oracle.refs(command)}
        if self.is_wrong or (self.history and not self._checker.can_take(commands)):
            return None
        # Only a retry may name, or be answered with, a command whose ref is not known.
        writes = self._oracle.writes
        others = [call for call in commands if not (writes(call) and call["id"] in self._unnamed)]
        rights = repr([self._checker.rights(command) for command in others if self._unnamed])
        if any(id in referred or repr(id) in rights for id in self._unnamed):
            return None
        # A command that has no ref must not be taken for another, whose ref is spelt like its id.
        ids = {id: f"no-{id}" for id in referred if id in self._refs.values()} | self._refs
        sent = [self._oracle.with_ids(command, ids) for command in commands]
        return [self._first_sent.setdefault(it["id"], it) if writes(it) else it for it in sent]

    def send(self, commands: list[Command]) -> list[Timed] | Instead:
        """Send a step, and again if a lone command gives up: a killed one may still hold a lock."""
        calls = super().send(commands)
        for seconds in _PAUSES_SECONDS if self.history and len(commands) == 1 else ():
            gave_up = isinstance(calls, list) and calls[0].result == RETRY
            if gave_up and RETRY not in self._checker.rights(self.step[0]):
                self._sender.clock.sleep(seconds)
                calls = super().send(commands)
        return calls

    def record(self, results: list[Any]) -> None:
        step, answers = self.step, list(map(_answer_in, results))
        if not self.history:
            self.is_wrong = answers != ["ok"]
        elif not self.is_wrong:
            if results[0] == LOST and step[0]["op"] in self._sender.makes_ids:
                self._unnamed |= {step[0]["id"]} - self._refs.keys()
            offers = {
                place: result[_REF]
                for place, result in enumerate(results)
                if result is not answers[place] and result.get(_REF) is not None
                if self._oracle.writes(step[place])
            }
            names = self._refs | {step[place]["id"]: ref for place, ref in offers.items()}
            answers = _with_kits_ids(answers, names) if names else answers
            self.is_wrong = any(map(is_not, self._checker.take(step, answers), answers))
            for place, ref in () if self.is_wrong else offers.items():
                if not self._adopt(step[place], answers[place], ref):
                    answers[place], self.is_wrong = results[place], True
        super().record(answers)

    def _adopt(self, command: Command, answer: Any, ref: Any) -> bool:
        """Note the target's own id for a command. Return False if a retry has changed it."""
        id = command["id"]
        self._sender.makes_ids.add(command["op"])
        self._unnamed.discard(id)
        kept, changed = self._checker.states[0].answered.get(id, (answer, False))
        # A refusal may be weighed again, and each weighing may have a ref of its own.
        if id not in self._refs or self._oracle.nearest(kept, answer) is answer:
            self._refs[id] = ref
        return not changed or bool(self._first_refs.setdefault((id, repr(answer)), ref) == ref)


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
