"""Calls a transport at the rate allowed, and again whenever it says that it is unavailable."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar, cast

from .._clock import Clock
from .._errors import CannotRun
from .target import CallResult, NoAnswer, Target, Transport, Unavailable, Wrapper
from .waiting import Backoff, Pace

T = TypeVar("T")
_Send = Callable[[Sequence[bytes]], Iterator[CallResult | Unavailable]]


class Retrying(Wrapper):
    def __init__(self, inner: Transport, pace: Pace, clock: Clock) -> None:
        super().__init__(inner)
        self._pace, self._clock = pace, clock
        self._is_in_an_attempt = False

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult]:
        if self._is_in_an_attempt:
            yield from cast(Target, self.inner).call(contract, inputs, timeout_seconds, deadline)
            return
        send = partial(self._send, contract, timeout_seconds, deadline)
        for batch in [[body] for body in inputs] if self._pace.interval_seconds else [inputs]:
            for reply in self._batch(send, batch, deadline):
                yield reply
                if _is_fatal(reply):
                    return

    def _send(
        self, contract: str, timeout_seconds: float, deadline: float, inputs: Sequence[bytes]
    ) -> Iterator[CallResult | Unavailable]:
        self._pace.wait()
        return self.inner.call(contract, inputs, timeout_seconds, deadline)

    def _batch(self, send: _Send, inputs: Sequence[bytes], deadline: float) -> Iterator[CallResult]:
        replies = send(inputs)
        for index, reply in enumerate(replies):
            if not isinstance(reply, Unavailable):
                yield reply
                continue
            # A program already has the later cases, so its replies come before any new call.
            backoff = Backoff(deadline, self._clock)
            held: list[CallResult | Unavailable] = [reply]
            for later in replies:
                if isinstance(later, NoAnswer) and later.fatal:
                    yield later
                    return
                if isinstance(later, Unavailable) and backoff.is_over():
                    raise self._given_up(later, backoff)
                held.append(later)
            for body, first in zip(inputs[index:], held, strict=True):
                yield self._insist(partial(_send_one, send, body), first, deadline)

    def insist(self, attempt: Callable[[], T | Unavailable], deadline: float) -> T:
        """Make an attempt of several calls, and again from its start if need be.

        Meanwhile `call` repeats nothing and waits for nothing, and may yield Unavailable.
        """

        def paced() -> T | Unavailable:
            self._pace.wait()
            self._is_in_an_attempt = True
            try:
                return attempt()
            finally:
                self._is_in_an_attempt = False

        return self._insist(paced, paced(), deadline)

    def _insist(
        self, attempt: Callable[[], T | Unavailable], reply: T | Unavailable, deadline: float
    ) -> T:
        backoff, tries = Backoff(deadline, self._clock), 0
        while isinstance(reply, Unavailable):
            # The first try is made at once, since an adapter may only have had to log in again.
            if (tries or reply.wait_seconds) and not backoff.longer(reply.wait_seconds):
                raise self._given_up(reply, backoff)
            tries += 1
            self.calls_added += 1
            reply = attempt()
        return reply

    def _given_up(self, reply: Unavailable, backoff: Backoff) -> CannotRun:
        return CannotRun(
            f"The target stayed unavailable for {backoff.seconds:.0f} s, which is as long as the "
            f"budget can wait: {reply.reason}\n"
            "Try again when it is back, or with more --time."
        )


def _send_one(send: _Send, body: bytes) -> CallResult | Unavailable:
    (reply,) = send([body])
    return reply


def _is_fatal(reply: CallResult) -> bool:
    return isinstance(reply, NoAnswer) and reply.fatal
