"""Services, as real servers on loopback."""

# ruff: noqa: F811

import json
import socket
from pathlib import Path

import pytest
from support import ALLOCATION, check, run
from support.serving import serve  # noqa: F401

SECRET = "s3cret/t0ken"


def test_a_right_service_passes_on_one_connection(serve):
    server = serve()
    done = check(*server.flags)
    assert done.status == 0 and "cannot be restarted" in done.text
    assert len(server.seen) == 99 and len(set(server.seen)) == 1
    assert server.seen[0][0] == "/v1/allocation"


def test_a_connection_that_one_input_drops_is_a_crash(serve):
    server = serve(lambda handler, case: len(case["weights"]) >= 3 and handler.drop())
    failure = check(*server.flags, cases=40).failure
    assert (failure["kind"], len(failure["input"]["weights"])) == ("crash", 3)


def test_one_dropped_connection_is_counted(serve):
    server = serve(lambda handler, case: len(handler.server.seen) == 9 and handler.drop())
    done = check(*server.flags)
    assert done.status == 0 and done.result["scope"]["stalls"] == 1


def test_a_service_that_breaks_for_good_gives_no_false_minimum(serve):
    server = serve(lambda handler, case: len(handler.server.seen) > 50 and handler.answer(500))
    failure = check(*server.flags, "--time", 2).failure
    assert (
        len(failure["shrink_steps"]) == 1 and "fails a case that it passed" in failure["notes"][0]
    )


@pytest.mark.unmeasured
def test_a_gateway_error_for_one_input_is_shrunk_and_saved(serve):
    server = serve(lambda handler, case: len(case["weights"]) >= 3 and handler.answer(502))
    failure = check(*server.flags, cases=40).failure
    assert "HTTP 502" in failure["message"] and failure["saved"]
    assert len(failure["input"]["weights"]) == 3


@pytest.mark.parametrize(
    ("status", "flags", "verdict"),
    [
        (500, [], "inconclusive"),
        (500, ["--allow", "HTTP 500@500"], "pass"),
        (523, [], "pass"),
    ],
)
def test_an_error_that_a_retry_gets_past_is_no_pass_unless_a_gateway_gave_it(
    serve, status, flags, verdict
):
    server = serve(
        lambda handler, case: len(handler.server.seen) % 50 == 0 and handler.answer(status)
    )
    result = check(*server.flags, *flags).result
    assert (result["verdict"], result["scope"]["retried"]) == (verdict, {f"HTTP {status}": 2})
    assert not result["warnings"]
    assert verdict == "pass" or ("--rate" in result["reason"] and "--allow" in result["reason"])


def test_an_unreachable_service_could_not_run():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        done = check(
            "--url", f"http://127.0.0.1:{unheard.getsockname()[1]}", "--contract", ALLOCATION
        )
    assert done.status == 2 and "Cannot reach" in done.text


@pytest.mark.parametrize("value", ["Bearer $TOKEN", f"session={SECRET}; theme=dark"])
def test_a_header_reaches_the_service_and_nothing_that_is_written(serve, value):
    def echo(handler, case):
        assert handler.headers["Authorization"] == value.replace("$TOKEN", SECRET)
        if case["total"] % 2:
            return handler.answer(500, f"bad request from {SECRET}")
        return handler.answer(200, json.dumps([SECRET]).replace("/", "\\/"))

    flags = "--header", f"Authorization: {value}", "--report", "r.html", "--report", "r.xml"
    done = check(*serve(echo).flags, *flags, env={"TOKEN": SECRET * ("$" in value)}, cases=50)
    assert {failure["kind"] for failure in done.result["failures"]} == {"error", "malformed"}
    files = [path.read_text() for path in Path().rglob("*") if path.is_file()]
    assert len(files) == 4 and SECRET not in "".join([*files, done.text, json.dumps(done.report)])
    assert "--header" in done.failure["repeat"]


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        (lambda url: ["--url", url], "--contract"),
        (lambda url: ["--url", url.removeprefix("http://")], "not an http or https address"),
        (lambda url: ["--url", url.replace("//", f"//me:{SECRET}@")], "Use --header"),
        (lambda url: ["--url", url, "--header", SECRET], "Name: value"),
        (lambda url: ["--url", url, "--header", "Key: $NOT_SET"], "NOT_SET"),
    ],
)
def test_bad_service_flags_are_refused_before_any_request(serve, flags, told):
    server = serve()
    done = run("check", *flags(server.flags[1]))
    assert done.status == 2 and told in done.text and SECRET not in done.text
    assert not server.seen
