"""One try of a raced case: a new book, and the commands of each step started together."""

import random
import statistics
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import msgspec
from msgspec import Raw, Struct

from lastcent.reports._internal import clipped, counted, encode

from .protocol import meaning
from .python_worker.race import Clients
from .target import CallResult, NoAnswer, Skip, Transport, Unavailable, Wrapper

_TOGETHER_SHARE = 0.4
_LONGEST_DELAY_MS = 200.0

_Send = Callable[[dict[str, Any]], CallResult | Unavailable]
_Instead = NoAnswer | Skip | Unavailable


class Timed(Struct):
    """A command's result, and when its call began and ended, in milliseconds on any one clock."""

    result: Raw
    began: float = 0.0
    ended: float = 0.0


class Try(Struct):
    """What `Racing` answers."""

    results: list[list[Raw]]
    overlaps: list[tuple[int, int, int]]
    """A step, and the places in it of two calls that were both under way at some moment."""


class Racing(Wrapper):
    """Other contracts pass through. A try that is cut short is never resumed on the same book."""

    def __init__(self, inner: Transport, raced: Collection[str], seed: int) -> None:
        super().__init__(inner)
        self._raced = raced
        self._clients = Clients()
        self._chance = random.Random(seed)
        self._call_ms = defaultdict[str, deque[float]](lambda: deque([0.0], maxlen=15))
        """How long the recent racing calls of each `op` took."""

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult | Unavailable]:
        if contract not in self._raced or inputs[0].startswith(b'{"book"'):
            return self.inner.call(contract, inputs, timeout_seconds, deadline)

        def send(body: dict[str, Any]) -> CallResult | Unavailable:
            (reply,) = self.inner.call(contract, [encode(body)], timeout_seconds, deadline)
            return reply

        return self._each(inputs, send)

    def stop(self) -> None:
        self._clients.close()
        super().stop()

    def _each(self, inputs: Sequence[bytes], send: _Send) -> Iterator[CallResult | Unavailable]:
        for case in inputs:
            outcome = self._try(msgspec.json.decode(case)["steps"], send)
            yield outcome
            if isinstance(outcome, NoAnswer) and outcome.fatal:
                return

    def _try(self, steps: list[list[Any]], send: _Send) -> CallResult | Unavailable:
        book, seen = f"b{uuid.uuid4().hex}", Try([], [])
        for number, step in enumerate(steps):
            order, delays = self._schedule(step)
            started = self._step(book, [step[place] for place in order], delays, send)
            if isinstance(started, NoAnswer):
                return NoAnswer(
                    started.kind, f"In step {number}:\n{started.message}", started.fatal
                )
            if not isinstance(started, list):
                return started
            calls = [started[order.index(place)] for place in range(len(step))]
            seen.results.append([call.result for call in calls])
            seen.overlaps += [
                (number, first, second)
                for (first, one), (second, other) in combinations(enumerate(calls), 2)
                if max(one.began, other.began) < min(one.ended, other.ended)
            ]
            for command, call in zip(step, calls, strict=True) if len(step) > 1 else ():
                self._call_ms[command["op"]].append(max(0.0, call.ended - call.began))
        return msgspec.json.encode(seen)

    def _schedule(self, step: list[Any]) -> tuple[list[int], list[float]]:
        """The order in which the commands start, and the delay of each in that order.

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

    def _step(
        self, book: str, commands: list[Any], delays: list[float], send: _Send
    ) -> list[Timed] | _Instead:
        if self.address.kind == "url":
            posts = [partial(send, {"book": book, "command": command}) for command in commands]
            replies = self._clients.run(posts, delays)
            return self._checked(
                [(call["result"], call["began"], call["ended"]) for call in replies]
            )
        reply = send({"book": book, "commands": commands, "delays": delays})
        if not isinstance(reply, bytes):
            return reply
        try:
            items = msgspec.json.decode(reply, type=list[Raw])
        except (msgspec.DecodeError, ValueError, RecursionError):
            items = []
        if len(items) != len(commands):
            return self._malformed(f"a list of {counted(len(commands), 'result')}", reply)
        return self._checked(
            [(bytes(call.result), call.began, call.ended) for call in map(_timed, items)]
        )

    def _checked(
        self, calls: list[tuple[CallResult | Unavailable, float, float]]
    ) -> list[Timed] | _Instead:
        """The results of a step, unless one of its calls ends the try."""
        outcomes = [self._result(outcome) for outcome, _, _ in calls]
        instead = [outcome for outcome in outcomes if not isinstance(outcome, Raw)]
        if instead:
            # A hang or an error in one call must not be lost because another was turned away.
            return max(instead, key=lambda why: 1 + why.fatal if isinstance(why, NoAnswer) else 0)
        pairs = zip(outcomes, calls, strict=True)
        return [Timed(result, *call[1:]) for result, call in pairs if isinstance(result, Raw)]

    def _result(self, outcome: CallResult | Unavailable) -> Raw | _Instead:
        outcome = meaning(outcome) if isinstance(outcome, bytes) else outcome
        if not isinstance(outcome, bytes):
            return outcome
        try:
            return msgspec.json.decode(outcome, type=Raw)
        except (msgspec.DecodeError, ValueError, RecursionError):
            return self._malformed('a result in JSON, such as "ok" with its quotes', outcome)

    def _malformed(self, wanted: str, reply: bytes) -> NoAnswer:
        # A service may echo its headers back.
        shown = clipped(self.redacted(reply[:100_000].decode(errors="backslashreplace")), 200)
        return NoAnswer("malformed", f"Expected {wanted}, got: {shown}")


def _timed(item: Raw) -> Timed:
    """A program that gives bare results is judged, but cannot show that its calls overlapped."""
    try:
        return msgspec.json.decode(item, type=Timed, strict=False)
    except (msgspec.DecodeError, ValueError):
        return Timed(item)
