"""Saved cases, replay, export, bisect, and runs that are cut short."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import (
    ALLOCATION,
    LASTCENT,
    PARLAY,
    REFUND,
    TARGETS,
    adapter,
    check,
    command,
    needs,
    reported,
    run,
    still_running,
    wait_until,
    write,
)

from lastcent import oracles

pytestmark = pytest.mark.unmeasured

RIGHT = TARGETS / "with_integers.py"
FAULTY = "from classic import each_refund_rounded as refund_clawback"
ORDER = {"earned": 1, "order_total": 2, "refunds": [1, 1], "balance": 0}
posix_only = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")


def test_a_fault_once_found_stays_found_whatever_the_seed():
    adapter("""
        def allocation(total, weights):
            # RoundingOracle out, since the kit would try a number that it read here.
            return [0] if divmod(total, 997) == (74, 136) else right.allocation(total, weights)
    """)
    assert check("adapter.py").status == 0
    write("order.json", '{"total": 73914, "weights": [5, 6, 7]}')
    assert run("replay", "order.json", "--target", "adapter.py", "--no-save").status == 1
    assert not Path(".lastcent").exists()
    assert run("replay", "order.json", "--target", "adapter.py").status == 1
    assert check("adapter.py", seed=2).failure["input"] == {"total": 73914, "weights": [1]}


@pytest.mark.parametrize("content", ["", '{"format": 1, "inp', '{"format": 2, "input": {}}'])
def test_a_damaged_saved_case_is_named_and_kept_and_the_run_does_not_pass(content):
    path = write(".lastcent/allocation/abc.json", content)
    done = check(RIGHT, "--contract", ALLOCATION)
    assert done.status == 2 and "abc.json" in done.text and path.read_text() == content


def test_a_real_order_of_80_refunds_comes_back_as_the_two_that_matter():
    adapter(FAULTY)
    order = {
        "earned": 4321,
        "order_total": 98765,
        "refunds": list(range(700, 780)),
        "balance": 5000,
    }
    write("orders.jsonl", json.dumps({"order_id": 7, "input": order}))
    failure = reported("replay", "orders.jsonl", "--target", "adapter.py").failure
    assert len(failure["input"]["refunds"]) == 2 and failure["found_by"] == "orders.jsonl, line 1"
    assert failure["shrink_steps"][0]["input"] == order


def test_a_reports_failures_and_a_folder_can_be_replayed():
    adapter(FAULTY)
    check("adapter.py", "--report", "found.json")
    for source in ("found.json", ".lastcent"):
        assert run("replay", source, "--target", "adapter.py").status == 1
        assert run("replay", source, "--target", RIGHT).status == 0


def test_a_files_wrong_expected_is_told_apart_from_the_verdict():
    floored = oracles.refund_clawback(ORDER, rounding="floor")
    records = [{"input": ORDER, "expected": floored, "rules": {"rounding": "floor"}}]
    write("cases.json", json.dumps([*records, {"input": ORDER, "expected": floored}], indent=0))
    done = reported("replay", "cases.json", "--target", RIGHT)
    (warning,) = done.result["warnings"]
    assert (done.status, done.result["scope"]["other_rules"]) == (0, 1)
    assert warning.startswith("cases.json, line") and "line 2:" not in warning


def test_a_replay_that_skips_every_case_does_not_pass():
    write("cases.json", json.dumps(ORDER))
    done = run("replay", "cases.json", "--target", RIGHT, "--limit", "max_refunds=1")
    assert done.status == 2 and "outside the limits" in done.text and "max_refunds" in done.text


def test_exported_cases_follow_the_rules_and_no_answer_is_disputed():
    flags = PARLAY, "--rule", "payout_rounding=ceil", "--cases", 200, "--seed", 5
    assert run("export", *flags, "--output", "hard.jsonl").status == 0
    assert run("export", *flags).out == Path("hard.jsonl").read_text()
    records = list(map(json.loads, Path("hard.jsonl").read_text().splitlines()))
    assert len(records) == 200
    for one in records:
        assert oracles.parlay_settlement(**one["input"], payout_rounding="ceil") == one["expected"]
    done = reported("replay", "hard.jsonl", "--target", RIGHT)
    assert done.status == 0 and done.result["cases"] == 200
    assert done.result["warnings"] == [] and done.result["scope"]["other_rules"] > 0


def test_a_program_that_offers_an_unknown_contract_gets_a_row_for_it():
    adapter("""
        import json
        for line in sys.stdin:
            request = json.loads(line)
            reply = {"contracts": ["allocation", "refund-claw-back", "late-fee"]}
            if "input" in request:
                reply = {"output": right.allocation(**request["input"])}
            print(json.dumps({"id": request["id"], **reply}), flush=True)
    """)
    done = check("--exec", command(sys.executable, "adapter.py"))
    rows = re.findall(r"(\S+) +not checked$", done.out, re.MULTILINE)
    assert (done.status, rows) == (0, ["refund-claw-back", "late-fee"])


def test_git_bisect_names_the_commit_and_skips_one_that_does_not_import():
    def git(*arguments):
        who = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        return run(*who, *arguments, program=needs("git")).out

    git("init", "--quiet")
    for number in range(12):
        source = FAULTY if number >= 8 else "refund_clawback = right.refund_clawback"
        adapter(f"# {number}\n" + ("import missing" if number in (5,) else source))
        git("add", "adapter.py")
        git("commit", "--quiet", "-m", f"change {number}")
    git("bisect", "start", "HEAD", "HEAD~11")
    git("bisect", "run", LASTCENT, "check", "adapter.py", "--bisect", "--cases", 300)
    assert git("log", "-1", "--format=%s", "refs/bisect/bad").strip() == "change 8"
    assert "git bisect skip" in git("bisect", "log") and not Path(".lastcent").exists()


def hunt(*flags):
    """Start a long hunt, and return it with its processes once its targets are answering."""
    adapter("""
        import os
        calls = 0
        def allocation(total, weights):
            global calls
            calls += 1
            if calls == 500:
                open(f"busy-{os.getpid()}", "w").close()
            return right.allocation(total, weights)
    """)
    arguments = ["check", "adapter.py", "--time", "3600", "--jobs", "2", *flags]
    process = subprocess.Popen(
        [LASTCENT, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert wait_until(lambda: len(list(Path().glob("busy-*"))) == 2)
    return process, [child.pid for child in psutil.Process(process.pid).children(recursive=True)]


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_hunt_still_writes_its_reports(number):
    process, family = hunt("--report", "r.json", "--report", "r.xml")
    os.killpg(process.pid, number)
    output = process.communicate(timeout=60)[0].decode()
    report = json.loads(Path("r.json").read_text())
    assert process.returncode == 130 and "INTERRUPTED" in output and "Traceback" not in output
    assert report["interrupted"] and report["verdict"] == "inconclusive"
    assert sum(one["cases"] for one in report["results"]) > 100
    assert "<error" in Path("r.xml").read_text() and still_running(family) == []


@posix_only
def test_a_killed_hunt_leaves_no_earlier_verdict_and_no_process():
    assert check(RIGHT, "--contract", ALLOCATION, "--report", "r.json").status == 0
    process, family = hunt("--report", "r.json")
    process.kill()
    process.communicate(timeout=60)
    assert still_running(family) == []
    assert json.loads(Path("r.json").read_text())["verdict"] == "error"


@posix_only
def test_a_kill_in_the_middle_of_a_write_leaves_the_old_file_whole():
    assert run("export", REFUND, "--cases", 3, "--output", "hard.jsonl").status == 0
    old = Path("hard.jsonl").read_text()
    process = subprocess.Popen(
        [LASTCENT, "export", REFUND, "--cases", "1e9", "--output", "hard.jsonl"]
    )
    assert wait_until(
        lambda: any(path.stat().st_size for path in Path().glob(".*.tmp") if path.exists())
    )
    process.kill()
    process.wait()
    assert Path("hard.jsonl").read_text() == old


def test_two_runs_in_one_folder_do_not_harm_each_other():
    adapter(FAULTY)
    arguments = [LASTCENT, "check", "adapter.py", "--cases", "300", "--report", "r.json"]
    both = [subprocess.Popen(arguments, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in both] == [1, 1]
    assert json.loads(Path("r.json").read_text())["verdict"] == "fail"
    saved = [json.loads(path.read_text()) for path in Path(".lastcent", REFUND).iterdir()]
    assert [one["input"] for one in saved] == [ORDER]


def test_no_file_in_a_folder_is_passed_over_and_no_input_is_overwritten():
    adapter(FAULTY)
    write("cases/a.json", json.dumps({**ORDER, "refunds": []}))
    write("cases/b.TXT", json.dumps(ORDER))
    assert run("replay", "cases", "--target", "adapter.py").status == 1
    assert run("replay", "cases", "--target", RIGHT, "--report", "cases/a.json").status == 2
    assert run("export", REFUND, "--output", "adapter.py").status == 2
    assert (
        FAULTY in Path("adapter.py").read_text()
        and "format" not in Path("cases/a.json").read_text()
    )


@pytest.mark.seeds
def test_a_hang_in_another_job_at_the_end_of_the_budget_is_not_lost():
    adapter("""
        import os, time
        first = not os.path.exists("first")
        open("first", "w").close()
        def allocation(total, weights):
            return right.allocation(total, weights) if first else time.sleep(600)
    """)
    done = reported(
        "check", "adapter.py", "--time", 4, "--jobs", 2, "--timeout", 2, "--shrink-time", 0
    )
    assert done.status == 1 and done.failure["kind"] == "timeout"


def test_a_recorded_case_too_large_to_solve_is_skipped():
    bets = [{"legs": [["1001", "win"]] * count, "stake_cents": 1} for count in (50_000, 1)]
    write("bets.json", json.dumps(bets))
    done = reported("replay", "bets.json", "--target", RIGHT)
    assert (done.status, done.result["cases"]) == (0, 1) and "max_legs" in done.text


@pytest.mark.parametrize(
    "mistake", [["--rule", "nonsense=1"], ["--jobs", "many"], ["--no-such-flag"]]
)
def test_a_run_that_is_refused_leaves_no_earlier_verdict(mistake):
    names = ["r.json", "r.xml", "r.md", "r.html"]
    reports = [f"--report={name}" for name in names]
    assert check(RIGHT, "--contract", ALLOCATION, *reports).status == 0
    write("notes.md", "mine")
    assert run("check", RIGHT, *mistake, *reports, "--report", "notes.md").status == 2
    assert json.loads(Path("r.json").read_text())["verdict"] == "error"
    assert all("did not finish" in Path(name).read_text() for name in names)
    assert Path("notes.md").read_text() == "mine"


def test_the_configs_report_is_withdrawn_too_but_never_one_that_is_being_replayed():
    adapter(FAULTY)
    write("lastcent.toml", 'report = ["r.json"]')
    assert run("check", "adapter.py", "--cases", 99).status == 1
    assert run("replay", "r.json", "--target", "adapter.py").status == 2
    assert json.loads(Path("r.json").read_text())["verdict"] == "fail"
    write("lastcent.toml", 'report = ["r.json"]\ncasse = 5')
    assert run("check", "adapter.py").status == 2
    assert json.loads(Path("r.json").read_text())["verdict"] == "error"


def test_a_report_that_cannot_be_written_is_an_error_in_the_other_reports_too():
    adapter("""
        import os
        os.makedirs("late.xml", exist_ok=True)
        allocation = right.allocation
    """)
    done = run("check", "adapter.py", "--cases", 99, "--report", "r.json", "--report", "late.xml")
    assert done.status == 2 and "late.xml" in done.out
    assert json.loads(Path("r.json").read_text())["verdict"] == "error"


@posix_only
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_busy_making_huge_cases_hears_a_stop_and_leaves_no_process(number):
    adapter("open('started', 'w').close()\nsubledger_tieout = right.subledger_tieout")
    limits = "max_rows=100000", "max_case_rows=100000", "max_customers=20000"
    flags = [f"--limit={limit}" for limit in limits]
    process = subprocess.Popen([LASTCENT, "check", "adapter.py", "--cases=1e9", *flags])
    assert wait_until(Path("started").exists)
    family = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
    process.send_signal(number)
    assert process.wait(timeout=30) in (130, -signal.SIGKILL) and still_running(family) == []
