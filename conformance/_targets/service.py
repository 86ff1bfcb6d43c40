"""A target behind HTTP: one POST for each case, on a connection that is kept alive."""

import math
import os
import queue
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from string import Template
from urllib.parse import urlsplit

import urllib3
from urllib3 import exceptions

from .._clock import Clock
from .._errors import CannotRun
from .._io.strict_json import MAX_BYTES
from .._settings.address import Address
from .target import NoAnswer

_BUSY = (429, 502, 503, 504)
_BUSY_TRIES = 7
_UNTIMED_WAIT_SECONDS = 60
# Shorter values, such as a version of "1", are no secret and occur everywhere by chance.
_SHORTEST_SECRET = 4
_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+):[ \t]*([ -~]*)")

_Response = tuple[int, urllib3.HTTPHeaderDict, bytes]


class Service:
    restartable = False

    def __init__(self, address: Address, asked: Sequence[str], clock: Clock) -> None:
        self.address, self._clock = address, clock
        self._url = _checked(address.text or "")
        self._secrets: set[str] = set()
        self._headers = urllib3.HTTPHeaderDict({"Content-Type": "application/json"})
        self._headers.update(map(self._header, address.headers))
        self._asked = list(asked)
        self._echo = _any_spelling(self._secrets)
        self._pool = urllib3.PoolManager(retries=False)

    def start(self, timeout_seconds: float) -> list[str]:
        if not self._asked:
            raise CannotRun("A service cannot say what it offers. Name that with --contract.")
        return self._asked

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[bytes | NoAnswer]:
        for body in inputs:
            reply = self._ask(f"{self._url}/{contract}", body, timeout_seconds, deadline)
            yield reply
            if isinstance(reply, NoAnswer) and reply.fatal:
                return

    def _ask(
        self, url: str, body: bytes, timeout_seconds: float, deadline: float
    ) -> bytes | NoAnswer:
        # A short wait at the very end of the budget should not cost the whole verdict.
        give_up = deadline + 2 if deadline < math.inf else self._clock.now() + _UNTIMED_WAIT_SECONDS
        for attempt in range(_BUSY_TRIES):
            response = self._post(url, body, timeout_seconds)
            if isinstance(response, NoAnswer):
                return response
            status, headers, data = response
            if status not in _BUSY:
                return self._meaning(url, status, data)
            wait_seconds: float = 0.05 * 2**attempt
            with suppress(exceptions.InvalidHeader, OverflowError, ValueError):
                asked = urllib3.Retry().parse_retry_after(headers.get("Retry-After", ""))
                wait_seconds = max(wait_seconds, asked)
            if self._clock.now() + wait_seconds > give_up or attempt == _BUSY_TRIES - 1:
                break
            self._clock.sleep(wait_seconds)
            self._clock.checkpoint()
        raise CannotRun(
            f"{url} keeps answering {status}, for longer than the budget can wait. "
            "Try again when it is less busy, with fewer --jobs or more --time."
        )

    def _meaning(self, url: str, status: int, data: bytes) -> bytes | NoAnswer:
        if status == 200:
            if len(data) > MAX_BYTES:
                return NoAnswer("malformed", f"The reply is longer than {MAX_BYTES >> 20} MB.")
            return data
        if status in (401, 403, 407):
            raise CannotRun(f"{url} refused the credentials ({status}). Check --header.")
        if 300 <= status < 400:
            raise CannotRun(f"{url} redirects ({status}), and is not followed. Give the final URL.")
        if status in (404, 405, 501):
            raise CannotRun(f"{url} takes no POST ({status}). Check --url and --contract.")
        text = self.redacted(data[:100_000].decode(errors="backslashreplace"))
        return NoAnswer("error", f"HTTP {status}: {text[:2000]}")

    def _post(self, url: str, body: bytes, timeout_seconds: float) -> _Response | NoAnswer:
        """A socket's timeout starts again with each byte, so a thread bounds the whole call."""
        outcome: queue.SimpleQueue[_Response | Exception] = queue.SimpleQueue()
        pool = self._pool

        def exchange() -> None:
            try:
                response = pool.request(
                    "POST",
                    url,
                    body=body,
                    headers=self._headers,
                    redirect=False,
                    preload_content=False,
                    timeout=urllib3.Timeout(
                        connect=timeout_seconds * 0.9, read=timeout_seconds + 1
                    ),
                )
                data = response.read(MAX_BYTES + 1)
                if len(data) > MAX_BYTES:
                    response.close()
                elif response.read(1):  # Raises if the body was cut short.
                    raise exceptions.ProtocolError("the body goes on")
                response.release_conn()
                outcome.put((response.status, response.headers, data))
            except Exception as error:
                outcome.put(error)

        threading.Thread(target=exchange, daemon=True).start()
        deadline = self._clock.now() + timeout_seconds
        while self._clock.now() < deadline:
            with suppress(queue.Empty):
                result = outcome.get(timeout=0.05)
                return self._lost(url, result) if isinstance(result, Exception) else result
            self._clock.checkpoint()
        return NoAnswer("timeout", f"It gave no reply in {timeout_seconds:.3g} s.", fatal=True)

    def _lost(self, url: str, error: Exception) -> NoAnswer:
        cause = self.redacted(str(error.__cause__ or error))[:300]
        if isinstance(error, exceptions.ConnectTimeoutError | exceptions.SSLError):
            raise CannotRun(f"Cannot reach {url}: {cause}. Check that the service is running.")
        return NoAnswer("crash", f"It dropped the connection: {cause}", fatal=True)

    def _header(self, line: str) -> tuple[str, str]:
        """No message here may show a value."""
        found = _HEADER.fullmatch(line)
        if not found:
            raise CannotRun("A header is not `Name: value` in ASCII. Write 'X-Api-Key: $API_KEY'.")
        name, template = found[1], Template(found[2].strip())
        for variable in template.get_identifiers():
            if not os.environ.get(variable):
                raise CannotRun(
                    f"The header {name} names an environment variable that is not set"
                    + (f", {variable}" if variable.isupper() else "")
                    + ". Set it, or write $$ for a dollar sign."
                )
            self._secrets.add(os.environ[variable].strip())
        value = template.safe_substitute(os.environ).strip()
        if not _HEADER.fullmatch(f"{name}:{value}"):
            raise CannotRun(f"The value of the header {name} is not one line of ASCII. Mend it.")
        self._secrets.update((value, value.rpartition(" ")[2]))
        return name, value

    def redacted(self, text: str) -> str:
        return self._echo.sub("[redacted]", text)

    def log(self) -> str:
        return ""

    def stop(self) -> None:
        self._pool.clear()


def _any_spelling(secrets: set[str]) -> re.Pattern[str]:
    """Matches a secret even if its characters are escaped for JSON, a URL or HTML."""

    def spellings(character: str) -> str:
        code = ord(character)
        escapes = rf"\\u{code:04x}|%{code:02x}|&#0*{code};|&#x0*{code:x};|&(?:amp|lt|gt|quot);"
        return rf"(?:(?i:{escapes})|\\{{0,3}}{re.escape(character)})"

    long = sorted((one for one in secrets if len(one) >= _SHORTEST_SECRET), key=len, reverse=True)
    return re.compile("|".join("".join(map(spellings, one)) for one in long) or "(?!)")


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        urllib3.util.parse_url(url)
    except ValueError:
        valid = False
    if not valid:
        raise CannotRun("--url is not an http or https address. Write http://127.0.0.1:8000.")
    return url.rstrip("/")
