"""Models through the front door: races, real kills, and each kind of target."""

import os
import signal
import socket
import sys
from pathlib import Path

import card_accounts
import pytest
from support import TARGETS, check, command, needs, reported, run, still_running, wait_until, write

CARDS = TARGETS / "card_accounts.py", "--oracle", TARGETS / "card_model.py"
MODEL = """
    from lastcent.oracles import Money, command, model, read

    @model(durable=True)
    class Till:
        def __init__(self):
            self.cash = self.bank = 0

        @command(amount=Money(1, 1000))
        def move(self, amount):
            self.cash, self.bank = self.cash - amount, self.bank + amount

        @read()
        def balances(self):
            return [self.cash, self.bank]
"""
TILL = """
    import os, time

    with open("pids", "a") as pids:
        print(os.getpid(), file=pids)

    def till(book, command):
        if command["op"] == "open":
            return open(book, "x").close() or "ok"
        if command["op"] == "balances":
            rows = open(book).read().split()
            return [sum(int(row) for row in rows if (row[0] == "-") == out) for out in (1, 0)]
        for rows in os.environ["WRITES"].format(command["amount"]).split(";"):
            with open(book, "a", buffering=1) as file:
                print(rows, file=file)
            time.sleep(float(os.environ.get("PAUSE", 0)))
        return "ok"
"""
ONE_WRITE, TWO_WRITES = {"WRITES": "-{0} {0}"}, {"WRITES": "-{0};{0}"}


@pytest.fixture(autouse=True)
def files():
    write("model.py", MODEL)
    write("till.py", TILL)


def ops_of(failure):
    return [[call["op"] for call in step] for step in failure["input"]["steps"]]


KILLED_MIDWAY = [["open"], ["move", "lastcent_kill"], ["balances"]]


def test_a_kill_between_two_writes_names_its_line_and_replays_and_leaves_no_process():
    reports = [f"--report=found.{kind}" for kind in ("html", "xml", "md")]
    done = check("till.py", "--oracle", "model.py", *reports, cases=5, env=TWO_WRITES)
    assert done.status == 1 and ops_of(done.failure) == KILLED_MIDWAY, done
    assert done.failure["actual"][1][1].startswith("before till.py:14 ")
    assert done.failure["actual"][2] == [[-1, 0]]
    assert all(":14 " in Path(report[9:]).read_text().replace("\\", "") for report in reports)
    replay = "replay", done.failure["saved"], "--target", "till.py", "--oracle", "model.py"
    assert reported(*replay, "--shrink-time", 0, env=TWO_WRITES).status == 1
    assert not still_running(Path("pids").read_text().split())


def test_one_write_passes_a_kill_before_each_of_its_lines():
    done = check("till.py", "--oracle", "model.py", cases=5, env=ONE_WRITE)
    assert done.status == 0 and done.result["situations"]["a kill during move"] >= 7, done


def test_a_book_that_a_restart_loses_is_a_failure_that_says_so():
    write("till.py", TILL + "\n    os.chdir(__import__('tempfile').mkdtemp(dir='.'))")
    done = check("till.py", "--oracle", "model.py", "--shrink-time", 2, cases=5, env=ONE_WRITE)
    assert done.status == 1 and "--limit crashes=false" in done.failure["notes"][-1], done


@pytest.mark.seeds
def test_funds_that_are_read_before_the_lock_show_in_one_race():
    fault = {"FAULT": "funds-before-the-lock"}
    done = check(*CARDS, "--limit", "commands=deposit,authorise", env=fault)
    assert ops_of(done.failure) == [["open"], ["deposit"], ["authorise", "authorise"]], done


def test_javascript_is_killed_after_a_delay():
    needs("node")
    write(
        "till.mjs",
        """
        import { appendFileSync, readFileSync } from "node:fs";
        export async function till(book, { op, amount }) {
          if (op === "open") return appendFileSync(book, "") ?? "ok";
          const rows = readFileSync(book, "utf8").split(" ").map(Number);
          const sum = (some) => some.reduce((total, row) => total + row, 0);
          if (op === "balances") return [-1, 1].map((way) => sum(rows.filter((n) => n * way > 0)));
          appendFileSync(book, ` -${amount}`);
          await new Promise((wake) => setTimeout(wake, 30));
          return appendFileSync(book, ` ${amount}`) ?? "ok";
        }
        """,
    )
    done = check("till.mjs", "--oracle", "model.py", "--shrink-time", 3, cases=2)
    assert done.status == 1 and ["move", "lastcent_kill"] in ops_of(done.failure), done


SERVICE = """
    import json, os, sys
    from http.server import BaseHTTPRequestHandler, HTTPServer

    if pid := os.path.exists("pids") and open("pids").read().split()[-1]:
        os.kill(int(pid), 9)
    if os.fork():
        sys.exit()
    from till import till

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = json.dumps(till(**request))
            head = f"HTTP/1.0 200 OK\\r\\nContent-Length: {len(reply)}\\r\\n\\r\\n"
            self.wfile.write((head + reply).encode())

    while True:
        try:
            HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
        except OSError:
            pass
"""


@pytest.fixture
def service():
    """Start the till as a service. Return its flags, and the command that restarts it."""
    if not hasattr(os, "fork"):
        pytest.skip("the service forks")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    restart = command(sys.executable, write("service.py", SERVICE), port)

    def start(env):
        run("-c", f"{restart} >log 2>&1", program="sh", env=env)
        assert wait_until(lambda: not socket.socket().connect_ex(("127.0.0.1", port)))
        return (
            "--url",
            f"http://127.0.0.1:{port}",
            "--contract=till",
            "--oracle=model.py",
        ), restart

    yield start
    os.kill(int(Path("pids").read_text().split()[-1]), signal.SIGKILL)


def test_a_service_is_killed_by_its_restart_command(service):
    env = TWO_WRITES | {"PAUSE": "0.01"}
    flags, restart = service(env)
    done = check(
        *flags, "--restart", restart, "--shrink-time=0", "--limit=max_steps=9", cases=2, env=env
    )
    assert done.status == 1 and ["move", "lastcent_kill"] in ops_of(done.failure), done


@pytest.mark.parametrize(
    ("restart", "status"),
    [(None, 3), ("exit 4", 2), pytest.param("true", 2, marks=pytest.mark.seeds)],
)
def test_a_service_that_is_not_killed_does_not_pass(service, restart, status):
    flags, _ = service(ONE_WRITE)
    done = check(*flags, *(["--restart", restart] if restart else []), cases=3)
    assert done.status == status and "--restart" in done.result["reason"], done


@pytest.mark.seeds
def test_a_right_service_passes_its_restarts(service):
    flags, restart = service(ONE_WRITE)
    done = check(*flags, "--restart", restart, cases=20, env=ONE_WRITE)
    assert done.status == 0, done


def test_a_ref_to_no_command_is_refused_with_its_line():
    write("model.py", MODEL.replace("Money,", "Ref,").replace("Money(1, 1000)", "Ref('mve')"))
    done = check("till.py", "--oracle", "model.py")
    assert done.status == 2 and "model.py, line 4" in done.text and "'mve'" in done.text, done


def test_a_model_is_listed_explained_exported_and_given_a_skeleton():
    assert "till" in run("list", "--oracle", "model.py").out
    assert "till(book, command)" in run("explain", "till", "--oracle", "model.py").out
    assert run("init", "--oracle", "model.py").status == 0
    write("cases.jsonl", run("export", "till", "--cases", 3).out)
    done = reported("replay", "cases.jsonl", "--target", "till.py", env=ONE_WRITE)
    assert done.status == 0 and done.result["cases"] == 3, done


@pytest.mark.seeds
@pytest.mark.parametrize("fault", card_accounts.RACING + card_accounts.CRASHING)
def test_a_default_check_finds_each_race_and_crash_fault(fault):
    # A gap between two transactions shows in a race too, which would come first.
    needs_a_kill = fault in card_accounts.CRASHING
    limit = f"--limit=races={str(not needs_a_kill).lower()}"
    done = check(*CARDS, limit, cases=None, env={"FAULT": fault})
    assert done.status == 1, done
    assert any("lastcent_kill" in step for step in ops_of(done.failure)) == needs_a_kill, done


@pytest.mark.seeds
@pytest.mark.parametrize("seed", range(1, 21))
def test_the_right_card_account_passes(seed):
    done = check(*CARDS, cases=None, seed=seed, env={"OWN_IDS": "1" * (seed % 2)})
    assert done.status == 0, done
