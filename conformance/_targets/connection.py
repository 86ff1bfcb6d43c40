"""Makes HTTP exchanges with a service, directly or through a proxy, within a time limit."""

import http.client
import ipaddress
import os
import queue
import re
import ssl
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from string import Template
from typing import NamedTuple
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3 import connection, exceptions
from urllib3.util import Url, parse_url

from .._clock import Clock
from .._errors import CannotRun
from .._io.strict_json import MAX_BYTES
from .._secrets import Secrets, secrets_of_header
from .target import NoAnswer

_KEPT_CONNECTIONS = 8
_THIS_MACHINE = ("127.0.0.0/8", "::1", "0.0.0.0", "::")
_CHARSET = re.compile(r'charset="?([\w-]+)', re.IGNORECASE)
_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+):[ \t]*([ -~]*)")
_OF_A_SHELL = re.compile(r"\$\(|\$\{(?![A-Za-z_][A-Za-z0-9_]*\})")


class Response(NamedTuple):
    status: int
    body: bytes
    retry_after_seconds: float | None


class _FinalResponse(http.client.HTTPResponse):
    """Skips a 102 or a 103, as the standard library skips a 100."""

    def _read_status(self) -> tuple[str, int, str]:
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, 100 if 102 <= status < 200 else status, reason


connection.HTTPConnection.response_class = _FinalResponse


class Connection:
    """Posts to one service. Several threads may do so at once, each on its own connection."""

    def __init__(self, url: str, header_lines: Sequence[str], clock: Clock) -> None:
        if not (parts := _parsed(url)):
            raise CannotRun("--url is not an http or https address. Write http://127.0.0.1:8000.")
        self.url, self._clock = url.rstrip("/"), clock
        self.has_responded = False
        proxy = _proxy_for(parts)
        login = unquote(proxy.auth or "") if proxy else ""
        proxy_headers = urllib3.make_headers(proxy_basic_auth=login or None)
        self._headers, secrets = _read_headers(header_lines)
        secrets += [login.partition(":")[2], *(text[6:] for text in proxy_headers.values())]
        self.redacted = Secrets(secrets).redacted
        self.route = f" through the proxy {proxy.netloc}" if proxy else ""
        pool = urllib3.PoolManager()
        if proxy:
            pool = urllib3.ProxyManager(proxy._replace(auth=None).url, proxy_headers=proxy_headers)
        pool.connection_pool_kw.update(retries=False, maxsize=_KEPT_CONNECTIONS)
        if parts.scheme == "https":
            # Verify as curl does. Python 3.13 by itself refuses a plain `openssl req` authority.
            context = pool.connection_pool_kw["ssl_context"] = ssl.create_default_context()
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self.close = pool.clear
        self._request = partial(pool.request, "POST", redirect=False, preload_content=False)

    def post(self, url: str, body: bytes, timeout_seconds: float) -> Response | NoAnswer:
        """Post in a thread, since a socket's own timeout starts again with each byte."""
        outcome: queue.SimpleQueue[Response | Exception] = queue.SimpleQueue()
        exchange = partial(self._exchange, url, body, timeout_seconds)
        threading.Thread(target=lambda: outcome.put(exchange()), daemon=True).start()
        deadline = self._clock.now() + timeout_seconds
        while self._clock.now() < deadline:
            with suppress(queue.Empty):
                result = outcome.get(timeout=0.05)
                return self._lost(url, result) if isinstance(result, Exception) else result
            self._clock.checkpoint()
        return NoAnswer("timeout", f"It gave no reply in {timeout_seconds:.3g} s.", fatal=True)

    def _exchange(self, url: str, body: bytes, timeout_seconds: float) -> Response | Exception:
        timeout = urllib3.Timeout(connect=timeout_seconds * 0.9, read=timeout_seconds + 1)
        try:
            response = self._request(url, body=body, headers=self._headers, timeout=timeout)
            self.has_responded = True
            data = response.read(MAX_BYTES + 1)
            if len(data) > MAX_BYTES:
                response.close()
            elif response.read(1):  # Raises if the body was cut short.
                raise exceptions.ProtocolError("the body goes on")
            response.release_conn()
        except Exception as error:
            return error
        asked, named = None, _CHARSET.search(response.headers.get("Content-Type", ""))
        with suppress(KeyError, exceptions.InvalidHeader, OverflowError, ValueError):
            asked = urllib3.Retry().parse_retry_after(response.headers["Retry-After"])
        # JSON is UTF-8, and some servers name their default charset whatever a handler wrote.
        if named and data.decode(errors="ignore").encode() != data:
            with suppress(LookupError, ValueError):
                data = data.decode(named[1]).encode()
        return Response(response.status, data, asked)

    def _lost(self, url: str, error: Exception) -> NoAnswer:
        inner = error.args[0] if isinstance(error, exceptions.SSLError) else None
        if isinstance(error, exceptions.ProxyError):
            inner = error.original_error
        cause = self.redacted(str(inner or error.__cause__ or error))[:300]
        if isinstance(inner, ssl.SSLCertVerificationError):
            advice = "Set SSL_CERT_FILE to a file with the certificate to trust, or its issuer's."
        elif isinstance(error, exceptions.ProxyError):
            advice = "Check HTTP_PROXY and HTTPS_PROXY, or add the service's host to NO_PROXY."
        elif isinstance(error, exceptions.SSLError) and not self.has_responded:
            advice = "If the service speaks plain HTTP on this port, write http://."
        elif isinstance(error, exceptions.ConnectTimeoutError):
            advice = "Check that the service is running."
        else:
            return NoAnswer("crash", f"It dropped the connection: {cause}", fatal=True)
        raise CannotRun(f"Cannot reach {url}{self.route}: {cause}. {advice}")


def _read_headers(lines: Sequence[str]) -> tuple[urllib3.HTTPHeaderDict, list[str]]:
    """Return the headers to send, and the secrets in them. No message here may show a value."""
    headers, secrets = urllib3.HTTPHeaderDict(), []
    for line in lines:
        if not (found := _HEADER.fullmatch(line)):
            raise CannotRun("A header is not `Name: value` in ASCII. Write 'X-Api-Key: $API_KEY'.")
        name, template = found[1], Template(found[2])
        value = _filled(name, template)
        if headers.setdefault(name, value) != value:
            first = next(known for known in headers if known.lower() == name.lower())
            raise CannotRun(f"The header {first} is given twice. Give all of it in one.")
        secrets += [os.environ[variable].strip() for variable in template.get_identifiers()]
        secrets += secrets_of_header(name, value)
    headers.setdefault("Content-Type", "application/json")
    headers.setdefault("Accept", "application/json, */*;q=0.5")
    return headers, secrets


def _filled(name: str, template: Template) -> str:
    value = template.safe_substitute(os.environ).strip()
    if unset := [each for each in template.get_identifiers() if not os.environ.get(each)]:
        # Any other name may be the rest of a password that has a dollar sign.
        which = f", {unset[0]}" if unset[0].isupper() else ""
        problem = f"names an environment variable that is not set{which}. Set it"
    elif _OF_A_SHELL.search(template.template.replace("$$", "")):
        problem = "holds shell syntax. Write only $NAME or ${NAME}"
    elif not _HEADER.fullmatch(f"{name}:{value}"):
        problem = "is not one line of ASCII. Fix its variables"
    else:
        return value
    raise CannotRun(f"The header {name} {problem}, or write $$ for a dollar sign.")


def _parsed(url: str) -> Url | None:
    """Return the parts of an http or https address, or None if it is neither."""
    with suppress(ValueError):
        parts = parse_url(url)
        if parts.scheme in ("http", "https") and parts.host and parts.port != 0:
            return parts
    return None


def _proxy_for(url: Url) -> Url | None:
    """Return the proxy to use, if any. No message may show it, as it can hold a password."""
    proxies = getproxies()
    # ALL_PROXY is mostly set for SOCKS, which other tools pass over too if they lack it.
    for_all = proxies["all"] if proxies.get("all", "").startswith("http") else None
    named = proxies.get(url.scheme or "", for_all)
    host = (url.host or "").strip("[]")
    networks = [*_THIS_MACHINE, *proxies.get("no", "").split(",")]
    is_direct = f".{host}".endswith(".localhost") or any(_is_in(host, each) for each in networks)
    if not named or is_direct or proxy_bypass(url.netloc or ""):
        return None
    if proxy := _parsed(named if "://" in named else f"http://{named}"):
        return proxy
    raise CannotRun(
        f"{str(url.scheme).upper()}_PROXY is not an http or https address. "
        "Fix it, or add the service's host to NO_PROXY."
    )


def _is_in(host: str, network: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(network.strip(), strict=False)
    return False
