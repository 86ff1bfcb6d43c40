"""Programs that misbehave end as the right kind of failure, and leave nothing behind."""

import json
import math
import sys
from pathlib import Path

import jsonschema
import pytest
from support import TARGETS, check, command, run, schemas, still_running, write
from support.opened import opened

from lastcent.conformance import CannotRun
from lastcent.conformance._clock import Clock

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the targets use POSIX signals")


def unruly(way, *flags, **options):
    done = check("--exec", command(sys.executable, TARGETS / "unruly.py", way), *flags, **options)
    assert still_running(Path("pids").read_text().split()) == []
    return done


@pytest.mark.parametrize(
    ("way", "kind", "told"),
    [
        ("hangs", "timeout", "no reply"),
        ("floods-for-ever", "timeout", "noise"),
        ("exits", "crash", "out of cheese"),
        ("exits-leaving-children", "crash", "status 3"),
        ("segfaults", "crash", "signal 11"),
        ("huge-reply", "malformed", "longer than 16 MB"),
        ("half-a-reply", "malformed", "invalid"),
        ("nan", "malformed", "NaN"),
        ("wrong-id", "malformed", "id -1"),
        ("refuses", "error", "too many"),
    ],
)
def test_a_mishap_gives_no_answer_and_leaves_nothing_running(way, kind, told):
    seconds, case = 1 if kind == "timeout" else 60, b'{"total": 0, "weights": [1, 1, 1]}'
    with opened(exec=command(sys.executable, TARGETS / "unruly.py", way), clock=Clock()) as program:
        (reply,) = program.target.call("allocation", [case], seconds, math.inf)
        assert reply.kind == kind and told in reply.message + program.target.log()
    assert still_running(Path("pids").read_text().split()) == []


@pytest.mark.parametrize(
    ("way", "kind", "told"),
    [
        ("buffers-and-hangs", "timeout", "no reply"),
        ("buffers-and-exits", "crash", "status 3"),
        ("broken-utf8", "malformed", "UTF-8"),
        ("deep", "malformed", "nested"),
    ],
)
def test_a_mishap_is_pinned_on_its_case_and_shrunk(way, kind, told):
    done = unruly(way, "--timeout", 1 if kind == "timeout" else 20, "--shrink-time", 30, cases=40)
    assert done.status == 1 and done.failure["kind"] == kind, done
    assert len(done.failure["input"]["weights"]) == 3 and done.failure["input"]["total"] == 0
    assert told in done.text


@pytest.mark.unmeasured
@pytest.mark.parametrize("way", ["floods", "starts-children"])
def test_a_noisy_program_that_is_right_passes(way):
    assert unruly(way).status == 0


def test_a_stall_that_does_not_come_again_is_counted():
    done = unruly("stalls-once", "--timeout", 1)
    assert done.status == 0 and done.result["scope"]["stalls"] == 1


@pytest.mark.seeds
def test_a_hang_that_always_follows_the_same_calls_is_order_dependent():
    done = unruly("hangs-when-worn", "--timeout", 1, "--shrink-time", 6)
    assert done.failure["kind"] == "order-dependent", done


def test_a_program_that_never_answers_the_hello_could_not_run():
    done = unruly("mute", "--start-timeout", 1)
    assert done.status == 2 and "--start-timeout" in done.text


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("no-such-program", "Cannot run no-such-program"),
        ("node 'unclosed", "Check its quotes"),
        (command(sys.executable, "-c", "print('usage: x')"), "usage: x"),
    ],
)
def test_a_program_that_does_not_start_could_not_run(line, told):
    with pytest.raises(CannotRun, match=told), opened(exec=line):
        pass


@pytest.mark.parametrize(
    "line",
    ["true && false", command(sys.executable, "-c", """print('{"id": 0, "contracts": []}')""")],
)
def test_two_commands_or_a_program_that_offers_nothing_end_with_status_2(line):
    assert run("check", "--exec", line).status == 2


def test_no_secret_of_a_command_or_the_environment_is_shown_or_stored():
    source = """
        import json, os, sys
        said = [sys.argv[2], os.environ["API_KEY"], os.environ["DATABASE_URL"]]
        print(said, file=sys.stderr)
        for id, line in enumerate(sys.stdin):
            reply = {"error": str(said)} if id % 2 else {"output": said}
            print(json.dumps({"id": id, "contracts": ["allocation"], **reply}), flush=True)
    """
    program = sys.executable, write("program.py", source), "--token", "hunter2-flag"
    flags = "--report", "r.html", "--report", "r.xml", "--report", "r.md", "--shrink-time", 0
    env = {"DATABASE_URL": "postgres://shop:hunter2-url@db/shop"}
    done = check("--exec", command("env", "API_KEY=hunter2-env", *program), *flags, env=env)
    written = [path.read_text() for path in Path().rglob("*") if path.is_file()]
    assert done.status == 1 and "--token [redacted]" in done.failure["repeat"]
    assert len(written) > 4 and "hunter2" not in str([written, done.text, done.report])


def test_real_traffic_fits_the_published_schemas():
    write(
        "record.py",
        """
        import sys
        line = sys.stdin.readline()
        print('{"id": 0, "contracts": ["journal"]}', flush=True)
        open("traffic", "w").write(line + sys.stdin.readline())
    """,
    )
    check("--exec", command(sys.executable, "record.py"), "--shrink-time", 0, cases=1)
    hello, request = map(json.loads, Path("traffic").read_text().splitlines())
    published = schemas.every()
    jsonschema.validate(hello, published["hello.json"])
    jsonschema.validate(request, published["request.json"])
    jsonschema.validate(request["input"], published["journal.input.json"])
