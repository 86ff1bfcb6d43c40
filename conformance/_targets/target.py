"""What every target is: what it may reply, and how it is called, paced and waited for."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from lastcent.reports._internal import FailureKind

from .._clock import Clock
from .._errors import CannotRun
from .._secrets import Secrets
from .._settings.address import Address

T = TypeVar("T")
Rate = float | None
"""The most calls to make in a second, if there is a cap."""

_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 8.0
_UNTIMED_SECONDS = 60.0
# A short wait at the very end of the budget should not cost the whole verdict.
_GRACE_SECONDS = 2.0


@dataclass(frozen=True)
class NoAnswer:
    """What came instead of an answer."""

    kind: FailureKind
    message: str
    fatal: bool = False
    """No more replies will come, until the target is started again."""


@dataclass(frozen=True)
class Skip:
    """The adapter declined the case, which then shows nothing either way."""

    reason: str


@dataclass(frozen=True)
class Unavailable:
    """The target asks for the same case again, later."""

    reason: str
    wait_seconds: float = 0.0


CallResult = bytes | NoAnswer | Skip


@dataclass
class Loaded:
    """What a module's processes ran. Of a program or a service, nothing is known."""

    files: tuple[str, ...] = ()
    """The user's own source files that were loaded so far, the named one first."""
    identity: str | None = None
    """Equal for two targets that run the very same code. None where that cannot be told."""
    packages: tuple[tuple[str, str], ...] = ()
    """The name and version of each installed package whose code was loaded, in order of name."""
    found_by_name: bool = False
    """Whether functions were chosen by their names alone, as the user listed no contract."""
    defaults: Sequence[Sequence[str]] = ()
    """Each function and parameter that no field goes to, so that only its default is tried."""
    calls: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """How each contract's `function` is called: with the fields `placed` in order, or if that is
    None with the whole case. Python adds the fields `named`, the `module`, and the `holder` that
    an entry point names."""
    roots: tuple[str, ...] = ()
    """The folders that the user's Python modules were imported from."""
    decimal_context: str = ""
    """The context that loading the module set, if so. Other threads do not have it."""
    teardown_error: str = ""
    """How `lastcent_teardown` last failed, if it did."""
    refusal: str = ""
    """Why no verdict on it would count. Its calls may be the first to show that."""


class Recovered(NamedTuple):
    """An error that a service gave to an input, which it answered when that was sent again."""

    status: int
    message: str
    of_a_gateway: bool
    """Whether the status says only that the service could not be reached for a while."""


class Backoff:
    """The pauses for one call, for as long as the budget lasts."""

    def __init__(self, deadline: float, clock: Clock) -> None:
        self._clock, self._began = clock, clock.now()
        ending = max(deadline, self._began) + _GRACE_SECONDS
        self.ends_at = ending if deadline < math.inf else self._began + _UNTIMED_SECONDS
        self._pause_seconds = _FIRST_PAUSE_SECONDS / 2

    @property
    def seconds(self) -> float:
        return self._clock.now() - self._began

    def pause(self, asked_seconds: float = 0.0, growth: int = 2) -> bool:
        """Pause `growth` times as long as the last time, or return False if no pause fits."""
        self._pause_seconds = min(growth * self._pause_seconds, _LONGEST_PAUSE_SECONDS)
        room = self.ends_at - self._clock.now()
        if room < max(asked_seconds, _FIRST_PAUSE_SECONDS):
            return False
        self._clock.sleep(min(room, max(asked_seconds, self._pause_seconds)))
        self._clock.checkpoint()
        return True

    def given_up(self, reply: Unavailable) -> CannotRun:
        return CannotRun(
            f"The target stayed unavailable for {self.seconds:.0f} s, which is as long as the "
            f"budget can wait: {reply.reason}\nTry again when it is back, or with more --time."
        )


class Transport(ABC):
    """A program, a module or a service. It is called at the rate allowed, and waited for."""

    restartable = True
    takes_batches = True

    def __init__(self, address: Address, clock: Clock, rate: Rate = None) -> None:
        self.address, self.clock = address, clock
        self.loaded = Loaded()
        """What it runs. Known once it has started, and complete once it has stopped."""
        self.greeted_in: float | None = None
        """How long it took to start, if it still runs from the hello with which a run begins."""
        self.recovered: Counter[Recovered] = Counter()
        """How often each error went away on a retry."""
        self.extra_calls = 0
        """How many calls were made beyond one for each input."""
        self.redacted = Secrets(address.secrets).redacted
        """Returns a text without the target's secrets. Its errors and its log have none."""
        self._interval_seconds = 1 / rate if rate else 0.0
        self._next_turn = -math.inf
        self._is_insisting = False

    @abstractmethod
    def start(self, timeout_seconds: float) -> list[str]:
        """Start it, and return the contracts that it offers. Raises CannotRun."""

    @abstractmethod
    def stop(self) -> None:
        """Leave nothing running. Safe to call at any time."""

    @abstractmethod
    def _send(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult | Unavailable]:
        """Send the inputs once, and yield their replies. A fatal NoAnswer is the last."""

    def log(self) -> str:
        """Return the end of what it has printed."""
        return ""

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult]:
        """Yield an answer, as JSON, for each input in order. A fatal NoAnswer is the last.

        A target that asks to be called again later is not waited for past the deadline.
        """

        def send(batch: Sequence[bytes]) -> Iterator[Any]:
            self._book_turns(len(batch))
            return self._send(contract, batch, timeout_seconds, deadline)

        if self._is_insisting:
            yield from send(inputs)
            return
        is_one_batch = self.takes_batches and not self._interval_seconds
        for batch in [inputs] if is_one_batch else [[body] for body in inputs]:
            self._wait_for_turn()
            for body, reply in zip(batch, self._read_ahead(send(batch), deadline), strict=False):
                if isinstance(reply, Unavailable):
                    reply = self._repeat(lambda: next(send([body])), reply, deadline)  # noqa: B023
                yield reply
                if isinstance(reply, NoAnswer) and reply.fatal:
                    return

    def _read_ahead(self, replies: Iterator[Any], deadline: float) -> Iterator[Any]:
        """Yield the replies, and read them all before one that asks for a new call."""
        for reply in replies:
            if not isinstance(reply, Unavailable):
                yield reply
                continue
            held, backoff = [reply], Backoff(deadline, self.clock)
            for later in replies:
                if isinstance(later, Unavailable) and self.clock.now() > backoff.ends_at:
                    raise backoff.given_up(later)
                held.append(later)
            # A target that has died cannot be called again, so its death is the next reply.
            yield from held[-1:] if isinstance(held[-1], NoAnswer) and held[-1].fatal else held

    def insist(self, attempt: Callable[[], T | Unavailable], deadline: float) -> T:
        """Make an attempt of several calls until it has a result.

        Meanwhile `call` repeats nothing and waits for nothing, and may yield Unavailable.
        """
        self._wait_for_turn()
        self._is_insisting = True
        try:
            return self._repeat(attempt, attempt(), deadline)
        finally:
            self._is_insisting = False

    def _repeat(
        self, attempt: Callable[[], T | Unavailable], reply: T | Unavailable, deadline: float
    ) -> T:
        """Return the reply or, if it is Unavailable, that of the first attempt that is not."""
        backoff, tries = Backoff(deadline, self.clock), 0
        while isinstance(reply, Unavailable):
            # The first try is made at once, since an adapter may only have had to log in again.
            if (tries or reply.wait_seconds) and not backoff.pause(reply.wait_seconds):
                raise backoff.given_up(reply)
            tries += 1
            self.extra_calls += 1
            self._wait_for_turn()
            reply = attempt()
        return reply

    def _wait_for_turn(self) -> None:
        if self._interval_seconds:
            self.clock.sleep(max(0, self._next_turn - self.clock.now()))
            self.clock.checkpoint()

    def _book_turns(self, calls: int) -> None:
        """Count calls against the rate. Those that go together are made up for before the next."""
        self._next_turn = max(self._next_turn, self.clock.now()) + calls * self._interval_seconds


class Wrapper:
    """The base of a target that changes how another is called, and passes the rest on to it."""

    def __init__(self, inner: "Target") -> None:
        self.inner = inner

    def __getattr__(self, name: str) -> Any:
        return getattr(self.inner, name)


Target = Transport | Wrapper
