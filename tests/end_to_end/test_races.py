"""concurrent-journal through the front door, on each kind of target."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import racing_ledgers
from racing_ledgers import RACY
from support import REPO, TARGETS, adapter, check, needs, reported, still_running, write
from support.races import RACES, assert_caught

LEDGERS = TARGETS / "racing_ledgers.py"
IDS = "check-then-write-on-ids"
twenty_seeds = pytest.mark.parametrize("seed", range(1, 21))

JAVASCRIPT_LEDGER = """
import { isDeepStrictEqual } from "node:util";
const books = new Map();
const ledger = {
  async run(book, command) {
    if (command.op === "open") return books.set(book, new Map()) && "ok";
    const entries = books.get(book);
    const lines = [...entries.values()].flatMap((entry) => entry.lines);
    if (command.op === "balance") {
      return lines.reduce((sum, [name, cents]) => sum + (name === command.account) * cents, 0);
    }
    const earlier = entries.get(command.id);
    if (earlier) return isDeepStrictEqual(earlier, command) ? "duplicate" : "rejected";
    if (process.env.WAITS) await new Promise(setImmediate);
    return entries.set(command.id, command) && "ok";
  },
};
"""
LINE_PROTOCOL = """
import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const { id, hello, input } = JSON.parse(line);
  const reply = hello ? { contracts: ["concurrent-journal"] } : { output: await race(input) };
  console.log(JSON.stringify({ id, ...reply }));
}
"""
POSTS_ONLY = [
    f"--limit={limit}=false" for limit in ("reversal", "closing", "guarded", "as_of", "unbalanced")
]


def race(name, *arguments, **options):
    return check(f"{LEDGERS}:{name}", "--contract", RACES, *arguments, **options)


@pytest.fixture
def serve():
    """Serves a function from a request to a status and a body, on threads of this process."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

            def do_POST(self):
                assert self.path == f"/{RACES}"
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, body = answer(**request)
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return "--url", f"http://127.0.0.1:{servers[-1].server_port}", "--contract", RACES

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.smoke
def test_threads_show_a_race_as_a_story_and_the_saved_case_shows_it_again():
    done = race("ids_early", cases=40)
    failure = assert_caught(done, IDS)
    assert failure["message"] == "Both posts of id p were accepted."
    assert re.search(
        r"Step +Client 1 +Client 2\n.*\n +1 +post p on day 0 .* post p on day 0", done.out
    )
    assert re.search(r"This case failed [1-9]\d* of \d+ more tries", done.text)
    assert json.loads(Path(failure["saved"]).read_text())["input"]["tries"] >= 100

    def replay(name):
        return reported("replay", failure["saved"], "--target", f"{LEDGERS}:{name}", "--no-save")

    assert_caught(replay("ids_early"), IDS)
    assert replay("one_lock").status == 0


@pytest.mark.unmeasured
def test_one_lock_passes_on_overlaps_that_the_jobs_measured_together():
    done = race("one_lock", "--jobs", 2, cases=400)
    assert done.status == 0, done
    assert len(done.result["situations"]) == 8
    assert min(done.result["situations"].values()) >= 20
    assert int(re.search(r"calls overlapped in [\d,]+ of (\d+)", done.text)[1]) > 600


def test_tasks_show_a_race():
    assert_caught(race("tasks_with_ids_early", cases=20), IDS)


@pytest.mark.parametrize(("name", "status"), [("tasks_with_a_lock", 0), ("tasks_never_waiting", 3)])
def test_tasks_that_never_wait_pass_only_under_a_lock(name, status):
    done = race(name, cases=250)
    assert done.status == status, done
    assert ("No two calls overlapped" in done.text) == (status == 3)


def test_a_program_written_as_the_docs_say_shows_a_race():
    page = (REPO / "docs" / "races.md").read_text(encoding="utf-8")
    racing = re.search(r"```js\n(.*?)```", page, re.DOTALL)[1]
    write("ledger.mjs", JAVASCRIPT_LEDGER + racing + LINE_PROTOCOL)
    done = check("--exec", f"{needs('node')} ledger.mjs", *POSTS_ONLY, cases=20, env={"WAITS": "1"})
    assert_caught(done, IDS)


def test_a_javascript_module_shows_a_race_if_it_awaits_and_is_inconclusive_if_not():
    needs("node")
    write("ledger.mjs", JAVASCRIPT_LEDGER + "export const concurrentJournal = ledger.run;")
    assert_caught(check("ledger.mjs", *POSTS_ONLY, "--no-save", cases=20, env={"WAITS": "1"}), IDS)
    done = check("ledger.mjs", *POSTS_ONLY, cases=20)
    assert done.status == 3 and "No two calls overlapped" in done.text, done


def test_a_service_shows_a_race(serve):
    def answer(book, command):
        if "id" not in command:
            return 200, json.dumps(racing_ledgers.one_lock(book, command))
        ledger = racing_ledgers.BOOKS[book]
        seen = ledger.look(command)
        threading.Event().wait(0.002)
        with ledger.lock:
            return 200, json.dumps(ledger.run(command, {"ids": seen["ids"]}))

    assert_caught(check(*serve(answer), cases=30), IDS)


def test_a_post_that_was_booked_behind_a_gateway_timeout_is_not_sent_again(serve):
    posts = []

    def answer(book, command):
        result = racing_ledgers.one_lock(book, command)
        posts.extend([book] * (command["op"] == "post"))
        return (504, "") if len(posts) == 5 and "lines" in command else (200, json.dumps(result))

    done = check(*serve(answer), cases=10)
    assert done.status == 3 and "overlaps on each kind" in done.text, done
    assert len(posts) > 5


@pytest.mark.parametrize(
    ("body", "words"),
    [("ok hunter22", 'such as "ok" with its quotes'), ('"hunter22"', '-> "[redacted]"')],
)
def test_a_strange_result_is_shown_without_the_secret_that_it_echoes(serve, body, words):
    service = serve(lambda book, command: (200, body if command["op"] == "open" else "0"))
    done = check(*service, "--header", "X-Key: hunter22", "--shrink-time", 0, cases=1)
    assert done.status == 1 and words in done.text, done
    assert "hunter22" not in done.text + json.dumps(done.report)


def test_a_deadlock_ends_as_a_timeout_and_leaves_no_process():
    target = adapter("""
        import os
        from racing_ledgers import locking_in_line_order as concurrent_journal

        with open("pids", "a") as pids:
            print(os.getpid(), file=pids)
    """)
    done = check(target, "--timeout", 1, "--shrink-time", 0, cases=None)
    assert done.status == 1 and done.failure["kind"] == "timeout", done
    assert not still_running(Path("pids").read_text().split())


def test_compare_refuses_a_race():
    done = reported("compare", f"{LEDGERS}:ids_early", f"{LEDGERS}:no_lock", "--contract", RACES)
    assert done.status == 2 and "lastcent check" in done.text, done


@pytest.mark.seeds
@pytest.mark.parametrize("cause", RACY)
@twenty_seeds
def test_each_cause_is_caught_in_memory(cause, seed):
    assert_caught(race(RACY[cause], cases=None, seed=seed), cause, alone=True)


@pytest.mark.seeds
@pytest.mark.parametrize("name", ["one_lock", "giving_up", "tasks_waiting_under_a_lock"])
@twenty_seeds
def test_each_right_ledger_passes_in_memory(name, seed):
    done = race(name, cases=None, seed=seed)
    assert done.status == 0, done


HANDING_OVER = {
    "to_thread": """
        async def concurrent_journal(book, command):
            return await asyncio.to_thread(ledger, book, command)
    """,
    "pool started on import": """
        pool = ThreadPoolExecutor(4)
        list(pool.map(time.sleep, [0.05] * 4))

        def concurrent_journal(book, command):
            return pool.submit(ledger, book, command).result()
    """,
}


@pytest.mark.parametrize("way", HANDING_OVER)
def test_a_race_shows_on_threads_that_the_target_starts(way):
    imports = f"""
        import asyncio, runpy, time
        from concurrent.futures import ThreadPoolExecutor
        ledger = runpy.run_path({str(LEDGERS)!r})["no_lock"]
    """
    write("adapter.py", imports + HANDING_OVER[way])
    assert check("adapter.py", "--shrink-time", 0, cases=None).status == 1
