"""What a real program or module may reply, beyond a plain answer."""

import os
import sys
from pathlib import Path

import pytest
from support import command, needs, write
from support.opened import opened

from lastcent.conformance import CannotRun
from lastcent.conformance._targets.program import windows_command, words_of
from lastcent.conformance._targets.target import NoAnswer, Skip

HELLO = '{"id": 0, "contracts": ["allocation"]}'


def scripted(*lines):
    """A program that gives these lines, one for each request."""
    source = f"""
        import sys
        for line, _ in zip({lines!r}, sys.stdin.buffer):
            sys.stdout.buffer.write(line.encode() + b"\\n")
            sys.stdout.buffer.flush()
    """
    return opened(exec=command(sys.executable, "-S", write("program.py", source)))


@pytest.mark.parametrize("start", ["", "\ufeff"], ids=["plain", "byte-order mark"])
@pytest.mark.parametrize("error", ['""', "null"])
def test_an_empty_error_beside_an_answer_is_no_error(start, error):
    hello = f'{start}{{"id": 0, "contracts": ["allocation"], "output": null, "error": {error}}}'
    reply = f'{start}{{"id": 1, "contracts": null, "output": [1], "error": {error}}}'
    with scripted(hello, reply) as target:
        assert target.offers == ["allocation"] and target.call({}) == [[1]]


def test_an_empty_error_with_no_answer_is_an_error():
    with scripted(HELLO, '{"id": 1, "output": null, "error": ""}') as target:
        assert target.call({})[0].kind == "error"


@pytest.mark.parametrize(
    "rest",
    [
        '"error": "skip"',
        '"error": "unavailable, try again"',
        '"output": {"skip": "why"}',
        '"output": "lastcent_skip"',
        '"output": [1], "skip": true, "lastcent_skip": "why"',
        '"output": {"lastcent_skip": "why", "parts": [1]}',
    ],
)
def test_nothing_else_is_taken_for_a_skip_or_a_retry(rest):
    with scripted(HELLO, f'{{"id": 1, {rest}}}') as target:
        assert not isinstance(target.call({})[0], Skip) and target.target.extra_calls == 0


PYTHON = """
    tries = {}
    def allocation(total, weights):
        tries[total] = tries.get(total, 0) + 1
        if total < 0:
            return {"lastcent_skip": "below zero"}
        return {"lastcent_unavailable": "logged out"} if tries[total] <= total else total
"""
JAVASCRIPT = """
    const tries = {};
    export function allocation(total, weights) {
      tries[total] = (tries[total] ?? 0) + 1;
      if (total < 0) return { lastcent_skip: "below zero" };
      return tries[total] <= total ? { lastcent_unavailable: "logged out" } : total;
    }
"""
PROGRAM = f"""{PYTHON}
    import json, sys
    for request in map(json.loads, sys.stdin):
        output = allocation(**request["input"]) if request["id"] else None
        reply = {{"id": request["id"], "contracts": ["allocation"], "output": output}}
        print(json.dumps(reply), flush=True)
"""


@pytest.mark.parametrize(
    "options",
    [
        lambda: {"target": write("adapter.py", PYTHON)},
        lambda: needs("node") and {"target": write("adapter.mjs", JAVASCRIPT)},
        lambda: {"exec": command(sys.executable, write("program.py", PROGRAM))},
    ],
    ids=["Python", "JavaScript", "line protocol"],
)
def test_an_adapter_can_skip_a_case_and_ask_for_a_retry(options):
    def cases(*totals):
        return [{"total": total, "weights": []} for total in totals]

    with opened(**options()) as target:
        assert target.call(*cases(0, 3, -1, 1, 0)) == [0, 3, Skip("below zero"), 1, 0]
        assert target.target.extra_calls == 4
        with pytest.raises(CannotRun, match="stayed unavailable.*logged out"):
            target.call(*cases(1000), seconds=30)
        assert 25 < target.clock.slept < 34


def test_a_program_that_dies_while_a_case_waits_for_its_retry_is_a_crash():
    with scripted(HELLO, '{"id": 1, "output": {"lastcent_unavailable": "later"}}') as target:
        assert target.call({}, {}) == [NoAnswer("crash", "It exited with status 0.", fatal=True)]


def test_a_module_is_called_at_the_rate():
    with opened(write("adapter.py", PYTHON), rate=0.01) as target:
        target.call(*[{"total": 0, "weights": []}] * 4)
        assert 240 < target.clock.slept <= 300


def test_no_request_holds_a_character_that_some_languages_take_for_the_end_of_a_line():
    source = f"""
        import json, sys
        for id, line in enumerate(sys.stdin.buffer):
            output = [len(line.decode().splitlines()), json.loads(line).get("input")]
            print(json.dumps({{**{HELLO}, "id": id, "output": output}}), flush=True)
    """
    with opened(exec=command(sys.executable, write("program.py", source))) as target:
        assert target.call("a\u2028b\u2029c\x85") == [[1, "a\u2028b\u2029c\x85"]]


def test_a_command_for_windows_names_its_program_in_full(monkeypatch):
    for name in ("tools/npx.cmd", "my project/run.cmd", "my project/bin/go.bat", "tools/npx"):
        write(name, "").chmod(0o755)
    folder, tools = Path("my project").absolute(), Path("tools").absolute()
    monkeypatch.setenv("PATH", str(tools))
    assert windows_command('npx.cmd tsx "a b"', folder) == f'"{tools}{os.sep}npx.cmd" tsx "a b"'
    assert windows_command(["run.cmd", "x"], folder) == f'"{folder}{os.sep}run.cmd" x'
    assert windows_command('"no such" x', folder) == '"no such" x'
    assert windows_command("npx tsx", folder) == f'"{tools}{os.sep}npx.cmd" tsx'
    assert windows_command("bin/go x", folder) == f'"{folder / "bin" / "go.bat"}" x'


@pytest.mark.parametrize(
    "line",
    ["a && b", "a&&b", "a || b", "a; b", "a | b", "a &", "a 2>log", "a $KEY", "a `b`", "a\na"],
)
def test_what_only_a_shell_would_carry_out_is_refused(line):
    with pytest.raises(CannotRun, match="no shell"):
        words_of(line)


@pytest.mark.skipif(os.name == "nt", reason="Windows splits the line itself")
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sh -c 'a && b $C'", ["sh", "-c", "a && b $C"]),
        (r'a "b \" ; c" \;', ["a", 'b " ; c', ";"]),
        ("a db:mem;mode=x http://h/?a=1&b=2", ["a", "db:mem;mode=x", "http://h/?a=1&b=2"]),
        ("a \\\n --b\n --c 'd\\\n'", ["a", "--b", "--c", "d\\\n"]),
    ],
)
def test_quoted_text_reaches_the_program_as_it_is(line, words):
    assert words_of(line) == words
