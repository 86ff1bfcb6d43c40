"""Trouble on the way to a service is told apart from trouble with an input.

The servers are real, and on loopback. They share the test's clock, so a long outage takes no time.
"""

# ruff: noqa: F811

import base64
import json
import math
import select
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack

import pytest
import trustme
from support import ALLOCATION, needs
from support.opened import HurriedClock, opened
from support.serving import Handler, serve  # noqa: F401

from lastcent.conformance import CannotRun
from lastcent.conformance._targets.connection import Connection
from lastcent.conformance._targets.target import NoAnswer, Skip

EASY, HARD = {"total": 4, "weights": [1, 1]}, {"total": 777, "weights": [1, 1, 1]}
ANSWERS = [[2, 2], [259, 259, 259]]


@pytest.fixture(autouse=True)
def no_way_out(monkeypatch):
    """No proxy of this machine's is used, and the one name that resolves is on loopback."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    resolve = socket.getaddrinfo

    def loopback(host, *rest):
        assert host in ("127.0.0.1", "money.test")
        return resolve("127.0.0.1", *rest)

    monkeypatch.setattr(socket, "getaddrinfo", loopback)


@pytest.fixture
def clock():
    return HurriedClock()


@pytest.fixture
def connect(clock):
    with ExitStack() as stack:
        yield lambda url, **options: stack.enter_context(
            opened(clock=clock, url=url, contracts=[ALLOCATION], **options)
        )


@pytest.fixture
def service(serve, connect):
    return lambda behave, **options: connect(serve(behave).url, **options)


def early_hints(handler, case):
    handler.wfile.write(b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 102 Wait\r\n\r\n")


@pytest.mark.parametrize(
    "behave",
    [
        lambda handler, case: len(handler.server.seen) == 2 and handler.answer(408),
        lambda handler, case: len(handler.server.seen) == 1 and handler.answer(425),
        lambda handler, case: handler.answer(201, handler.right),
        lambda handler, case: handler.answer(200, "\ufeff" + handler.right),
        early_hints,
    ],
    ids=["408 once", "425 once", "201", "byte-order mark", "103"],
)
def test_what_http_allows_is_no_failure(service, behave):
    target = service(behave)
    assert target.call(EASY, HARD) == ANSWERS and not target.target.recovered


@pytest.mark.parametrize(
    ("headers", "sent"), [(["V: ${V}", "V: 2"], "2"), (["V: $${V:-3} 5$"], "${V:-3} 5$")]
)
def test_a_header_is_sent_once_with_its_variables_filled_in(service, monkeypatch, headers, sent):
    monkeypatch.setenv("V", "2")
    seen = []
    service(lambda h, case: seen.extend(h.headers.get_all("V")), header=headers).call(EASY)
    assert seen == [sent]


@pytest.mark.parametrize("headers", [["V: ${V:-3}"], ["V: $(cat version)"], ["V: 2", "v: 1"]])
def test_a_header_that_cannot_be_sent_as_it_was_meant_is_refused(service, headers):
    with pytest.raises(CannotRun, match="The header V"):
        service(None, header=headers)


@pytest.mark.parametrize("first", [True, False], ids=["from the start", "later"])
@pytest.mark.parametrize(("status", "seconds"), [(500, 5), (502, 0.5), (522, 60), (409, 0.5)])
def test_an_error_that_ends_when_the_service_is_calm_is_load(
    service, clock, first, status, seconds
):
    def overloaded(handler, case):
        began = first or len(handler.server.seen) > 1
        return began and clock.slept < seconds and handler.answer(status)

    target = service(overloaded)
    assert target.call(EASY, HARD) == ANSWERS
    assert target.target.recovered == {(status, f"HTTP {status}: ", status > 500): 1}


@pytest.mark.parametrize("status", [500, 502, 503, 429])
@pytest.mark.parametrize("period", [2, 3, 4, 5])
def test_a_service_that_answers_only_every_nth_call_blames_no_input(service, status, period):
    target = service(lambda h, case: (len(h.server.seen) - 1) % period and h.answer(status))
    assert target.call(*[EASY, HARD] * 3) == ANSWERS * 3


@pytest.mark.parametrize("seconds", [0.3, 1, 3, 10])
def test_a_rate_limit_that_answers_503_blames_no_input(service, clock, seconds):
    allowed_at = [0]

    def limited(handler, case):
        if clock.slept < allowed_at[0]:
            return handler.answer(503)
        allowed_at[0] = clock.slept + seconds
        return None

    assert service(limited).call(*[EASY, HARD] * 3) == ANSWERS * 3


@pytest.mark.parametrize("status", [400, 403, 404, 408, 500, 502, 503, 504])
@pytest.mark.parametrize("before", [[EASY], []], ids=["after an answer", "as the first call"])
def test_a_status_for_one_input_alone_is_a_failure(service, clock, status, before):
    target = service(lambda handler, case: case == HARD and handler.answer(status, "no"))
    failure = NoAnswer("error", f"HTTP {status}: no")
    assert target.call(*before, HARD)[-1] == failure
    slept = clock.slept
    assert target.call(HARD, EASY) == [failure, ANSWERS[0]]
    assert clock.slept == slept, "shrinking must not wait for each try"


def test_an_input_that_brings_the_service_down_is_blamed_and_the_next_is_not(service, clock):
    back_at = [0]

    def restarting(handler, case):
        if case == HARD and clock.slept >= back_at[0]:
            back_at[0] = clock.slept + 3
        return clock.slept < back_at[0] and handler.answer(502)

    failure = NoAnswer("error", "HTTP 502: ")
    assert service(restarting).call(*[EASY, HARD] * 2, EASY) == [ANSWERS[0], failure] * 2 + [[2, 2]]


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_service_is_waited_for_as_long_as_the_budget_lasts(service, clock, status):
    target = service(lambda handler, case: clock.slept < 100 and handler.answer(status))
    with pytest.raises(CannotRun, match=f"keeps answering {status}"):
        target.call(EASY, seconds=30)
    assert 25 < clock.slept <= 32
    assert target.call(EASY, seconds=600) == [[2, 2]]


def test_retry_after_is_waited_for_and_blames_no_input(service, clock):
    def busy(handler, case):
        return case == HARD and handler.answer(503, **{"Retry-After": 20})

    with pytest.raises(CannotRun, match="keeps answering 503"):
        service(busy).call(EASY, HARD, seconds=110)
    assert clock.slept == 100


def test_every_call_is_counted_and_keeps_to_the_rate(serve, connect, clock):
    times = []

    def timed(handler, case):
        times.append(clock.now())
        return case == HARD and handler.answer(500)

    target = connect(serve(timed).url, rate=0.2, jobs=2)
    target.call(EASY, EASY, HARD, EASY)
    assert len(times) == 4 + target.target.extra_calls > 4
    assert min(later - earlier for earlier, later in zip(times, times[1:], strict=False)) > 8


def test_a_service_can_skip_a_case_and_ask_for_a_retry(service):
    def behave(handler, case):
        if len(handler.server.seen) == 1:
            return handler.answer(200, '{"lastcent_unavailable": "warming up"}')
        return case == HARD and handler.answer(200, '{\n "lastcent_skip": "not for t0ken"}')

    target = service(behave, header=["X-Key: t0ken"])
    assert target.call(EASY, HARD) == [[2, 2], Skip("not for [redacted]")]


@pytest.fixture
def authority():
    authority = trustme.CA()
    authority.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "money.test").configure_cert(authority.context)
    authority.cert_pem.write_to_path("authority.pem")
    return authority


@pytest.mark.smoke
def test_an_unknown_certificate_is_refused_until_it_is_trusted(
    serve, connect, authority, monkeypatch
):
    url = serve(early_hints, tls=authority.context).url
    with pytest.raises(CannotRun, match="SSL_CERT_FILE"):
        connect(url).call(EASY)
    monkeypatch.setenv("SSL_CERT_FILE", "authority.pem")
    assert connect(url).call(EASY, HARD) == ANSWERS


@pytest.mark.smoke
def test_an_authority_that_openssl_made_by_default_is_trusted(serve, connect, monkeypatch):
    for line in (
        "req -x509 -subj /CN=authority -keyout ca.key -out ca.pem",
        "req -x509 -subj /CN=shop -keyout shop.key -out shop.pem -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1",
    ):
        words = f"{line} -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256".split()
        subprocess.run([needs("openssl"), *words], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("shop.pem", "shop.key")
    monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
    assert connect(serve(tls=context).url).call(EASY) == [[2, 2]]


@pytest.mark.parametrize(
    ("named", "used"), [("ISO-8859-1", "latin-1"), ("ISO-8859-1", "utf-8"), ("UTF-16", "utf-16")]
)
def test_json_is_asked_for_and_read_in_its_charset(service, named, used):
    def behave(handler, case):
        assert "application/json" in handler.headers["Accept"]
        headers = {"Content-Type": f"application/json; charset={named}"}
        return handler.answer(200, '"£5"'.encode(used), **headers)

    assert service(behave).call(EASY) == ["£5"]


def test_no_proxy_may_hold_networks(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:1")
    monkeypatch.setenv("NO_PROXY", "money.test, 192.0.2.0/25,2001:db8::/32")
    # The route is chosen without a request, so none of these addresses is contacted.
    hosts = "192.0.2.7:80", "[2001:db8::1]", "192.0.2.200"
    routes = [Connection(f"http://{host}", (), HurriedClock()).route for host in hosts]
    assert list(map(bool, routes)) == [False, False, True]


def test_the_wrong_scheme_could_not_run(serve, connect, authority):
    gateway = serve(lambda h, case: h.answer(400, "The plain HTTP request was sent to HTTPS port"))
    for url in (serve(tls=authority.context).url.replace("https", "http"), gateway.url):
        with pytest.raises(CannotRun, match="(?i)write https://"):
            connect(url).call(EASY)
    with pytest.raises(CannotRun, match="write http://"):
        connect(serve().url.replace("http", "https")).call(EASY)


def trickle(handler):
    handler.answer(200, **{"Content-Length": 10**6})
    while not threading.Event().wait(0.05):
        handler.wfile.write(b" ")


@pytest.mark.parametrize(
    ("mishap", "kind"),
    [
        (lambda handler: handler.drop(), "crash"),
        (
            lambda handler: handler.answer(200, "[1", **{"Content-Length": 9}) and handler.drop(),
            "crash",
        ),
        (trickle, "timeout"),
    ],
    ids=["dropped", "cut short", "trickling"],
)
def test_a_lost_reply_is_no_answer(service, mishap, kind):
    target = service(lambda handler, case: case == HARD and mishap(handler))
    assert target.call(EASY) == [[2, 2]]
    seconds = 0.5 if kind == "timeout" else 60
    (reply,) = target.target.call(ALLOCATION, [json.dumps(HARD).encode()], seconds, math.inf)
    assert reply.kind == kind


@pytest.mark.parametrize(
    ("status", "headers", "told"),
    [
        (401, {}, "refused the credentials"),
        (404, {}, "Check --url and --contract"),
        (307, {"Location": "/elsewhere"}, "not followed"),
        (503, {}, "keeps answering 503"),
        (429, {"Retry-After": 3600}, "keeps answering 429"),
    ],
)
def test_a_service_that_will_not_serve_could_not_run(serve, connect, status, headers, told):
    server = serve(lambda handler, case: handler.answer(status, **headers))
    with pytest.raises(CannotRun, match=told):
        connect(server.url).call(EASY, seconds=5)
    assert {path for path, _ in server.seen} == {"/v1/allocation"}


def test_a_first_input_that_drops_the_connection_is_still_a_crash(service):
    (reply,) = service(lambda handler, case: case == HARD and handler.drop()).call(HARD)
    assert reply.kind == "crash"


def test_the_proxy_variables_are_honoured(serve, connect, monkeypatch):
    login = base64.b64encode(b"me:pa@ss").decode()

    def proxying(handler, case):
        assert handler.headers["Proxy-Authorization"] == f"Basic {login}"
        return case == HARD and handler.answer(500, f"pa@ss {login}")

    proxy, direct = serve(proxying), serve()
    url = f"http://money.test:{direct.server_port}"
    monkeypatch.setenv("HTTP_PROXY", f"http://me:pa%40ss@127.0.0.1:{proxy.server_port}")
    hidden = NoAnswer("error", "HTTP 500: [redacted] [redacted]")
    assert connect(url).call(EASY, HARD) == [[2, 2], hidden]
    assert proxy.seen[0][0] == f"{url}/allocation" and not direct.seen

    connect(direct.url).call(EASY)
    monkeypatch.setenv("NO_PROXY", "other.test,money.test")
    connect(url).call(EASY)
    assert len(direct.seen) == 2


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(connect, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for scheme in ("http", "socks5"):
            proxy = f"{scheme}://me:hunter2@127.0.0.1:{unheard.getsockname()[1]}"
            monkeypatch.setenv("HTTPS_PROXY", proxy)
            with pytest.raises(CannotRun, match="HTTPS_PROXY") as raised:
                connect("https://money.test").call(EASY)
            assert "hunter2" not in str(raised.value)


def test_tls_goes_through_a_proxy_in_a_tunnel(serve, connect, authority, monkeypatch):
    secure, proxy, asked = serve(tls=authority.context), serve(), []

    def tunnel(handler):
        asked.append((handler.path, handler.headers["X-Key"]))
        handler.answer(200)
        with socket.create_connection(secure.server_address) as onward:
            other = {onward: handler.connection, handler.connection: onward}
            while data := (source := select.select(other, [], [])[0][0]).recv(2**16):
                other[source].sendall(data)

    monkeypatch.setattr(Handler, "do_CONNECT", tunnel, raising=False)
    monkeypatch.setenv("https_proxy", f"127.0.0.1:{proxy.server_port}")
    with pytest.raises(CannotRun, match="SSL_CERT_FILE"):
        connect("https://money.test").call(EASY)
    monkeypatch.setenv("SSL_CERT_FILE", "authority.pem")
    assert connect("https://money.test", header=["X-Key: t0ken"]).call(EASY, HARD) == ANSWERS
    assert asked == [("money.test:443", None)] * 2
