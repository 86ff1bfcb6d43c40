"""Sends one step to a target, so that its commands start together."""

import random
import statistics
from collections import defaultdict, deque
from functools import partial
from typing import Any

import msgspec
from msgspec import Raw, Struct

from lastcent.oracles._internal import Command
from lastcent.reports._internal import clipped, counted, encode

from .._io.strict_json import BadJson, loads
from .._targets.protocol import meaning
from .._targets.python_worker.race import Clients
from .._targets.target import CallResult, NoAnswer, Skip, Target, Unavailable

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


class StepSender:
    def __init__(self, transport: Target, contract: str, seed: int) -> None:
        self.transport, self._contract = transport, contract
        self.timeout_seconds = self.deadline = 0.0
        self.clients = Clients()
        self._chance = random.Random(seed)
        self._call_ms = defaultdict[str, deque[float]](lambda: deque([0.0], maxlen=15))
        """How long the recent racing calls of each `op` took."""

    def send(
        self, book: str, step: list[Command], more: dict[str, Any] | None = None
    ) -> list[Timed] | Instead:
        """Return the results of a step, as it lists its commands. `more` joins the request."""
        order, delays = self._schedule(step)
        started = self._start(book, [step[place] for place in order], delays, more or {})
        if not isinstance(started, list):
            return started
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

    def _start(
        self, book: str, commands: list[Command], delays: list[float], more: dict[str, Any]
    ) -> list[Timed] | Instead:
        if self.transport.address.kind == "url":
            posts = [partial(self._ask, {"book": book, "command": call}) for call in commands]
            return self._checked([Timed(**call) for call in self.clients.run(posts, delays)])
        reply = self._ask({"book": book, "commands": commands, "delays": delays, **more})
        if not isinstance(reply, bytes):
            return reply
        try:
            items = msgspec.json.decode(reply, type=list[Raw])
        except (msgspec.DecodeError, ValueError, RecursionError):
            items = []
        if len(items) != len(commands):
            return self._malformed(f"a list of {counted(len(commands), 'result')}", reply)
        return self._checked(list(map(_timed, items)))

    def _ask(self, body: dict[str, Any]) -> CallResult | Unavailable:
        (reply,) = self.transport.call(
            self._contract, [encode(body)], self.timeout_seconds, self.deadline
        )
        return reply

    def _checked(self, calls: list[Timed]) -> list[Timed] | Instead:
        """Return the calls of a step with their results read, unless one of them ends the try."""
        for call in calls:
            call.result = self._result(call.result)
        instead = [call.result for call in calls if isinstance(call.result, Instead)]
        # A hang or an error in one call must not be lost because another was turned away.
        return max(instead, key=_gravity) if instead else calls

    def _result(self, outcome: CallResult | Unavailable) -> Any:
        if isinstance(outcome, bytes):
            outcome = meaning(outcome, self.transport.redacted)
        if not isinstance(outcome, bytes):
            return outcome
        try:
            return loads(outcome)
        except BadJson:
            return self._malformed('a result in JSON, such as "ok" with its quotes', outcome)

    def _malformed(self, wanted: str, reply: bytes) -> NoAnswer:
        # A service may echo its headers back.
        text = self.transport.redacted(reply[:100_000].decode(errors="backslashreplace"))
        return NoAnswer("malformed", f"Expected {wanted}, got: {clipped(text, 200)}")


def _gravity(instead: Instead) -> int:
    return 1 + instead.fatal if isinstance(instead, NoAnswer) else 0


def _timed(item: Raw) -> Timed:
    """Read one item of a reply. A bare result is judged, but cannot show an overlap."""
    try:
        call = msgspec.json.decode(item, type=_Item, strict=False)
    except (msgspec.DecodeError, ValueError):
        return Timed(bytes(item))
    return Timed(bytes(call.result), call.began, call.ended, call.lines)
