"""Calls a transport at the rate allowed, and again whenever it says that it is unavailable."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar, cast

from .._clock import Clock
from .._errors import CannotRun
from .target import CallResult, NoAnswer, Target, Transport, Unavailable, Wrapper
from .waiting import Backoff, Pace

T = TypeVar("T")


class Retrying(Wrapper):
    """Makes a target of a transport, by waiting for it whenever it is unavailable."""

    def __init__(self, inner: Transport, pace: Pace, clock: Clock) -> None:
        super().__init__(inner)
        self._pace, self._clock = pace, clock
        self._is_in_an_attempt = False

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult]:
        def send_one(body: bytes) -> CallResult | Unavailable:
            return next(self.inner.call(contract, [body], timeout_seconds, deadline))

        if self._is_in_an_attempt:
            yield from cast(Target, self.inner).call(contract, inputs, timeout_seconds, deadline)
            return
        for batch in [[body] for body in inputs] if self._pace.interval_seconds else [inputs]:
            self._pace.wait()
            replies = self.inner.call(contract, batch, timeout_seconds, deadline)
            for body, reply in zip(batch, self._read_ahead(replies, deadline), strict=False):
                if isinstance(reply, Unavailable):
                    reply = self.insist(partial(send_one, body), deadline, reply)
                yield reply
                if isinstance(reply, NoAnswer) and reply.fatal:
                    return

    def _read_ahead(
        self, replies: Iterator[CallResult | Unavailable], deadline: float
    ) -> Iterator[CallResult | Unavailable]:
        """Yield the replies, and read them all before one that asks for a new call."""
        for reply in replies:
            held = [reply]
            if isinstance(reply, Unavailable):
                backoff = Backoff(deadline, self._clock)
                for later in replies:
                    if isinstance(later, Unavailable) and backoff.is_over():
                        raise _given_up(later, backoff)
                    held.append(later)
            # A target that has died cannot be called again, so its death is the next reply.
            yield from held[-1:] if isinstance(held[-1], NoAnswer) and held[-1].fatal else held

    def insist(
        self,
        attempt: Callable[[], T | Unavailable],
        deadline: float,
        first: Unavailable | None = None,
    ) -> T:
        """Make an attempt until it has a result. `first` is that of one that was made already.

        Meanwhile `call` repeats nothing and waits for nothing, and may yield Unavailable.
        """
        reply: T | Unavailable = self._attempt(attempt) if first is None else first
        backoff, tries = Backoff(deadline, self._clock), 0
        while isinstance(reply, Unavailable):
            # The first try is made at once, since an adapter may only have had to log in again.
            if (tries or reply.wait_seconds) and not backoff.longer(reply.wait_seconds):
                raise _given_up(reply, backoff)
            tries += 1
            self.inner.extra_calls += 1
            reply = self._attempt(attempt)
        return reply

    def _attempt(self, attempt: Callable[[], T | Unavailable]) -> T | Unavailable:
        self._pace.wait()
        self._is_in_an_attempt = True
        try:
            return attempt()
        finally:
            self._is_in_an_attempt = False


def _given_up(reply: Unavailable, backoff: Backoff) -> CannotRun:
    return CannotRun(
        f"The target stayed unavailable for {backoff.seconds:.0f} s, which is as long as the "
        f"budget can wait: {reply.reason}\nTry again when it is back, or with more --time."
    )
