"""Calls a target behind HTTP, with one POST for each case.

A wrong status may be the input's doing, or may be trouble on the way. To tell which, the input is
sent again after a pause, beside a control: another input, which a healthy service answers.
"""

import codecs
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from .._clock import Clock
from .._errors import CannotRun
from .._io.strict_json import MAX_BYTES
from .._settings.address import Address
from .connection import Connection, Response
from .protocol import meaning
from .target import CallResult, Loaded, NoAnswer, Recovered, Unavailable
from .waiting import Backoff, Pace

# A gateway says the same of a worker that is busy and of one that crashed.
_OF_A_GATEWAY = (502, 503, 504, 520, 521, 522, 523, 524)
_BUSY = (408, 425, 429, *_OF_A_GATEWAY)
_REFUSED = (403, 404, 405, 501)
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


class Service:
    """Posts each case to a URL, and tells an input's failure from trouble on the way."""

    restartable = False
    loaded = Loaded()

    def __init__(
        self,
        address: Address,
        asked: Sequence[str],
        sent_once: Collection[str],
        spare_inputs: Callable[[str], list[bytes]],
        pace: Pace,
        clock: Clock,
    ) -> None:
        """The contracts in `sent_once` change the service's state, so no input is sent twice."""
        self.address = address
        self.extra_calls = 0
        self._asked, self._sent_once, self._spare_inputs = list(asked), sent_once, spare_inputs
        self._pace, self._clock = pace, clock
        self._connection = Connection(address.text or "", address.headers, clock)
        self.redacted, self.stop = self._connection.redacted, self._connection.close
        self.recovered: Counter[Recovered] = Counter()
        self._answered: dict[str, bytes] = {}
        """For each contract, the last input that got an answer."""
        self._blamed: set[tuple[str, int]] = set()
        """The statuses that were shown to be failures, which need not be shown again."""

    def start(self, timeout_seconds: float) -> list[str]:
        if not self._asked:
            raise CannotRun("A service cannot say what it offers. Name that with --contract.")
        return self._asked

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult | Unavailable]:
        url = f"{self._connection.url}/{contract}"
        for body in inputs:
            reply = self._ask(_Call(contract, url, body, timeout_seconds, deadline))
            yield reply
            if isinstance(reply, NoAnswer) and reply.fatal:
                return

    def _ask(self, call: _Call) -> CallResult | Unavailable:
        response = self._post(call, call.body)
        is_sent_once = call.contract in self._sent_once
        if isinstance(response, Response) and not _is_answer(response):
            if not is_sent_once:
                response = self._settled(call, response)
            elif response.status in _BUSY:
                reason = f"{call.url} answers {response.status}."
                return Unavailable(reason, response.retry_after_seconds or 0.0)
            elif response.status in _REFUSED:
                raise self._cannot_run(call, response.status)
        if isinstance(response, NoAnswer):
            if response.kind == "crash" and not (is_sent_once or self._speaks_http(call)):
                raise CannotRun(
                    f"{call.url} closes every connection with no reply. Check the port, and if the "
                    f"service speaks TLS there, write https://.\n{response.message}"
                )
            return response
        if not _is_answer(response):
            return NoAnswer("error", self._told(response))
        if len(response.body) > MAX_BYTES:
            return NoAnswer("malformed", f"The reply is longer than {MAX_BYTES >> 20} MB.")
        return meaning(response.body.removeprefix(codecs.BOM_UTF8), self.redacted)

    def _settled(self, call: _Call, first: Response) -> Response | NoAnswer:
        """Return an answer, or a wrong status that the input causes. Else raise CannotRun."""
        backoff, response, rounds, tries = Backoff(call.deadline, self._clock), first, 0, 0
        if (call.contract, first.status) in self._blamed and not _asks_for_time(first):
            # The input may have brought the service down, and the next must not be blamed for it.
            while first.status in _BUSY and not self._control_works(call):
                if not backoff.longer():
                    raise self._cannot_run(call, first.status)
            return first
        if first.status in _REFUSED and not self._control_works(call):
            raise self._cannot_run(call, first.status)
        while rounds < _ROUNDS_TO_BLAME and backoff.longer(response.retry_after_seconds or 0.0):
            # The number of tries varies, so that no failure of every nth call looks like this.
            tries = 1 if _asks_for_time(response) else tries % _MOST_TRIES + 1
            for _ in range(tries):
                again = self._post_again(call, call.body)
                if isinstance(again, NoAnswer) or _is_answer(again):
                    if isinstance(again, Response):
                        self._count_recovery(first)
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
            response.status in _BUSY and backoff.again() and self._control_works(call)
        )
        # One answer may be luck.
        return works and self._control_works(call)

    def _control_works(self, call: _Call) -> bool:
        known = self._answered.get(call.contract, call.body)
        spares = [known] if known != call.body else self._spare_inputs(call.contract)
        return any(_is_answer(self._post_again(call, body)) for body in spares if body != call.body)

    def _speaks_http(self, call: _Call) -> bool:
        """Say whether the port has replied to anything, be it only a control."""
        if not self._connection.has_responded:
            self._control_works(call)
        return self._connection.has_responded

    def _post_again(self, call: _Call, body: bytes) -> Response | NoAnswer:
        self.extra_calls += 1
        self._pace.wait()
        return self._post(call, body)

    def _post(self, call: _Call, body: bytes) -> Response | NoAnswer:
        self._pace.count()
        response = self._connection.post(call.url, body, call.timeout_seconds)
        if isinstance(response, NoAnswer):
            return response
        if _is_answer(response):
            self._answered[call.contract] = body
        elif response.status in (401, 407) or 300 <= response.status < 400:
            raise self._cannot_run(call, response.status)
        elif not self._answered and call.url.startswith("http:") and _wants_tls(response):
            raise CannotRun(f"{call.url} is a port for TLS ({response.status}). Write https://.")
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

    def _count_recovery(self, error: Response) -> None:
        of_a_gateway = error.status in _OF_A_GATEWAY
        if (of_a_gateway or error.status not in _BUSY) and not _asks_for_time(error):
            self.recovered[Recovered(error.status, self._told(error), of_a_gateway)] += 1

    def _told(self, response: Response) -> str:
        text = self.redacted(response.body[:100_000].decode(errors="backslashreplace"))
        return f"HTTP {response.status}: {text[:2000]}"

    def log(self) -> str:
        return ""


def _is_answer(response: Response | NoAnswer) -> bool:
    return isinstance(response, Response) and 200 <= response.status < 300


def _asks_for_time(response: Response) -> bool:
    """Say whether a response asks for a pause, and so says nothing of the input."""
    asked = response.status in _BUSY and response.retry_after_seconds is not None
    return asked or response.status == 429


def _wants_tls(response: Response) -> bool:
    """Say whether this is the 400 that a port for TLS gives to plain HTTP."""
    body = response.body[:2000].lower()
    said = any(words in body for words in (b"https port", b"https server", b"ssl-enabled", b" tls"))
    return response.status == 400 and said
