"""Calls a target behind HTTP, with one POST for each case.

A wrong status may be the input's doing, or may be trouble on the way. To tell which, the input is
sent again after a pause, beside a control: another input, which a healthy service answers.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lastcent.reports._internal import encode
from lastcent.strategies._internal import Sweep

from .._clock import Clock
from .._contracts.registry import find_contract
from .._errors import CannotRun
from .._io.strict_json import MAX_BYTES
from .._settings.address import Address
from .._settings.binding import bind_contracts
from .._settings.settings import Settings
from .connection import Connection, Response
from .protocol import TOO_LONG, meaning
from .target import Backoff, CallResult, NoAnswer, Recovered, Transport, Unavailable

# A gateway says the same of a worker that is busy and of one that crashed.
_OF_A_GATEWAY = (502, 503, 504, 520, 521, 522, 523, 524)
_UNTIMELY = (408, 425)
_BUSY = (429, *_UNTIMELY, *_OF_A_GATEWAY)
_REFUSED = (403, 404, 405, 501)
_WANTS_TLS = re.compile(rb"(?i)https port|https server|ssl-enabled| tls")
_ROUNDS_TO_BLAME = 3
_MOST_TRIES = 4
# How long a service may answer every input with an error, before that is taken for a failure.
_OVERLOAD_SECONDS = 7.0


class _Call(NamedTuple):
    contract: str
    url: str
    body: bytes
    timeout_seconds: float
    deadline: float


class Service(Transport):
    """Posts each case to a URL, and tells an input's failure from trouble on the way."""

    restartable = takes_batches = False

    def __init__(
        self, address: Address, asked: Sequence[str], settings: Settings, clock: Clock
    ) -> None:
        super().__init__(address, clock, settings.rate and settings.rate / settings.jobs)
        self._asked, self._settings = {name: find_contract(name) for name in asked}, settings
        self._connection = Connection(address.text or "", address.headers, clock)
        self.redacted, self._spare_inputs = self._connection.redacted, cache(self._small_inputs)
        self._answered: dict[str, bytes] = {}
        """For each contract, the last input that got an answer."""
        self._blamed: set[tuple[str, int]] = set()
        """The statuses that were shown to be failures, which need not be shown again."""

    def start(self, timeout_seconds: float) -> list[str]:
        if not self._asked:
            raise CannotRun("A service cannot say what it offers. Name that with --contract.")
        return list(self._asked)

    def stop(self) -> None:
        self._connection.close()

    def _send(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult | Unavailable]:
        url = f"{self._connection.url}/{contract}"
        return (self._ask(_Call(contract, url, body, timeout_seconds, deadline)) for body in inputs)

    def _ask(self, call: _Call) -> CallResult | Unavailable:
        response, connection = self._post(call), self._connection
        # Such a call changes the service's state, so it must not be made twice.
        is_sent_once = self._asked[call.contract].oracle.raced
        if isinstance(response, Response) and not _is_answer(response):
            if not is_sent_once:
                response = self._settled(call, response)
            elif response.status in _BUSY:
                reason = f"{call.url} answers {response.status}."
                return Unavailable(reason, response.retry_after_seconds or 0.0)
            elif response.status in _REFUSED:
                raise self._cannot_run(call, response.status)
        if isinstance(response, NoAnswer):
            is_mute = response.kind == "crash" and not (is_sent_once or connection.has_responded)
            if is_mute and not (self._control_works(call) or connection.has_responded):
                raise CannotRun(
                    f"{call.url} closes every connection with no reply. Check the port, and if the "
                    f"service speaks TLS there, write https://.\n{response.message}"
                )
            return response
        if not _is_answer(response):
            return NoAnswer("error", self._told(response))
        if len(response.body) > MAX_BYTES:
            return NoAnswer("malformed", TOO_LONG.message)
        return meaning(response.body.removeprefix(codecs.BOM_UTF8), self.redacted)

    def _settled(self, call: _Call, first: Response) -> Response | NoAnswer:
        """Return an answer, or a wrong status that the input causes. Else raise CannotRun."""
        backoff, response, rounds, tries = Backoff(call.deadline, self.clock), first, 0, 0
        if (call.contract, first.status) in self._blamed and not _asks_for_time(first):
            # The input may have brought the service down, and the next must not be blamed for it.
            while first.status in _BUSY and not self._control_works(call):
                if not backoff.pause():
                    raise self._cannot_run(call, first.status)
            return first
        if first.status in _REFUSED and not self._control_works(call):
            raise self._cannot_run(call, first.status)
        while rounds < _ROUNDS_TO_BLAME and backoff.pause(response.retry_after_seconds or 0.0):
            # The number of tries varies, so that no failure of every nth call looks like this.
            tries = 1 if _asks_for_time(response) else tries % _MOST_TRIES + 1
            for _ in range(tries):
                again = self._post(call, call.body)
                if _is_answer(again) and not (_asks_for_time(first) or first.status in _UNTIMELY):
                    told, of_a_gateway = self._told(first), first.status in _OF_A_GATEWAY
                    self.recovered[Recovered(first.status, told, of_a_gateway)] += 1
                if isinstance(again, NoAnswer) or _is_answer(again):
                    return again
                response = again
            is_blamed = not _asks_for_time(response) and self._others_work(call, response, backoff)
            rounds = rounds + 1 if is_blamed else 0
            limit = _OVERLOAD_SECONDS if response.status >= 500 else 1
            if not rounds and response.status not in _BUSY + _REFUSED and backoff.seconds > limit:
                break
        is_still_busy = rounds < _ROUNDS_TO_BLAME and response.status in _BUSY
        if is_still_busy or (not rounds and response.status in _REFUSED):
            raise self._cannot_run(call, response.status)
        self._blamed.add((call.contract, response.status))
        return response

    def _others_work(self, call: _Call, response: Response, backoff: Backoff) -> bool:
        # A service that the input brought down is given as long a pause as the input had.
        works = self._control_works(call) or (
            response.status in _BUSY and backoff.pause(growth=1) and self._control_works(call)
        )
        # One answer may be luck.
        return works and self._control_works(call)

    def _control_works(self, call: _Call) -> bool:
        known = self._answered.get(call.contract, call.body)
        spares = [known] if known != call.body else self._spare_inputs(call.contract)
        return any(_is_answer(self._post(call, body)) for body in spares if body != call.body)

    def _small_inputs(self, name: str) -> list[bytes]:
        """Return a few small inputs of a contract, within the user's limits."""
        generator = bind_contracts(self._settings, list(self._asked.values()))[name].generator
        bodies = (encode(solved.case) for solved in Sweep(generator, 0).cases(40))
        return sorted(dict.fromkeys(bodies), key=len)[:12:3]

    def _post(self, call: _Call, again: bytes | None = None) -> Response | NoAnswer:
        """Post the call's input or, as an extra call, the one given."""
        if again:
            self.extra_calls += 1
            self._wait_for_turn()
            self._book_turns(1)
        response = self._connection.post(call.url, again or call.body, call.timeout_seconds)
        if isinstance(response, NoAnswer):
            return response
        if _is_answer(response):
            self._answered[call.contract] = again or call.body
        elif response.status in (401, 407) or 300 <= response.status < 400:
            raise self._cannot_run(call, response.status)
        is_plain = call.url.startswith("http:") and not self._answered
        if is_plain and response.status == 400 and _WANTS_TLS.search(response.body[:2000]):
            raise CannotRun(f"{call.url} is a port for TLS (400). Write https://.")
        return response

    def _cannot_run(self, call: _Call, status: int) -> CannotRun:
        if status in _BUSY:
            problem = f"keeps answering {status}, for longer than the budget can wait. Try again "
            problem += "when it is less busy, or with --rate, fewer --jobs or more --time."
        elif status == 407:
            problem = "wants a login for its proxy (407). Put it in HTTP_PROXY or HTTPS_PROXY."
        elif status in (401, 403):
            problem = f"refused the credentials ({status}). Check --header."
        elif status < 400:
            problem = f"redirects ({status}), and is not followed. Give the final URL."
        else:
            problem = f"takes no POST ({status}). Check --url and --contract."
        return CannotRun(f"{call.url}{self._connection.route} {problem}")

    def _told(self, response: Response) -> str:
        text = self.redacted(response.body[:100_000].decode(errors="backslashreplace"))
        return f"HTTP {response.status}: {text[:2000]}"


def _is_answer(response: Response | NoAnswer) -> bool:
    return isinstance(response, Response) and 200 <= response.status < 300


def _asks_for_time(response: Response) -> bool:
    """Say whether a response asks for a pause, and so says nothing of the input."""
    asked = response.status in _BUSY and response.retry_after_seconds is not None
    return asked or response.status == 429
