"""Programs that misbehave end as the right kind of failure, and leave nothing behind."""

import json
import sys
from pathlib import Path

import jsonschema
import pytest
from support import TARGETS, check, command, run, schemas, still_running, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the targets use POSIX signals")


def unruly(way, *flags, **options):
    done = check("--exec", command(sys.executable, TARGETS / "unruly.py", way), *flags, **options)
    assert still_running(Path("pids").read_text().split()) == []
    return done


@pytest.mark.unmeasured
@pytest.mark.parametrize(
    ("way", "kind", "told"),
    [
        ("hangs", "timeout", "no reply"),
        ("buffers-and-hangs", "timeout", "no reply"),
        ("floods-for-ever", "timeout", "noise"),
        ("exits", "crash", "out of cheese"),
        ("buffers-and-exits", "crash", "status 3"),
        ("exits-leaving-children", "crash", "status 3"),
        ("segfaults", "crash", "signal 11"),
        ("huge-reply", "malformed", "longer than 16 MB"),
        ("broken-utf8", "malformed", "UTF-8"),
        ("nan", "malformed", "NaN"),
        ("deep", "malformed", "nested"),
        ("half-a-reply", "malformed", "invalid"),
        ("wrong-id", "malformed", "id -1"),
        ("refuses", "error", "too many"),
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


def test_a_stall_that_does_not_come_again_is_a_warning():
    done = unruly("stalls-once", "--timeout", 1)
    assert done.status == 0 and "answered when tried alone" in done.text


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
        (command(sys.executable, "-c", """print('{"id": 0, "contracts": []}')"""), "no contract"),
    ],
)
def test_a_program_that_does_not_start_could_not_run(line, told):
    done = run("check", "--exec", line)
    assert done.status == 2 and told in done.text, done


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
