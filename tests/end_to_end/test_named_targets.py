"""Several targets in one config, through each front door."""

import json
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import (
    ALLOCATION,
    EXAMPLES,
    LASTCENT,
    REFUND,
    adapter,
    inside,
    reported,
    run,
    wait_until,
    write,
)

pytestmark = pytest.mark.unmeasured

CONFIG = """\
cases = 99
no-watch = true

[targets.eu]
target = "eu/loyalty.py"
contracts = ["refund-clawback"]

[targets.eu.refund-clawback.rules]
rounding = "floor"

[targets.us]
target = "us/loyalty.py"
contracts = ["refund-clawback", "allocation"]
"""
GATE = "from lastcent.conformance import conformance_tests\ntest_money = conformance_tests()"
FLOORED = "from classic import cumulative_floored as refund_clawback\nallocation = right.allocation"


@pytest.fixture(autouse=True)
def repo(in_a_folder_of_its_own):
    """The same code twice, which is right only under the rules of eu."""
    write("lastcent.toml", CONFIG)
    adapter(FLOORED, "eu/loyalty.py")
    adapter(FLOORED, "us/loyalty.py")


def verdicts(report):
    return [(r["target"], r["contract"], r["verdict"]) for r in report["results"]]


@pytest.mark.smoke
def test_one_report_calls_each_by_its_name_and_their_saved_cases_are_shared():
    done = reported("check", cwd="eu")
    assert done.status == 1 and "us / refund-clawback" in done.out, done
    assert verdicts(done.report) == [
        ("eu", REFUND, "pass"),
        ("us", REFUND, "fail"),
        ("us", ALLOCATION, "pass"),
    ]
    (failure,) = done.report["results"][1]["failures"]
    assert Path(".lastcent/targets/us", REFUND, f"{failure['id']}.json").exists()
    assert failure["diagnosis"]["config"][0] == "[targets.us.refund-clawback.rules]"
    assert "--target us" in failure["repeat"]
    assert inside.run(*shlex.split(failure["repeat"])[1:], "--shrink-time", 0, cwd="eu").status == 1

    unnamed = {"format": 1, "contract": REFUND, "input": failure["input"] | {"balance": 77}}
    write(f".lastcent/{REFUND}/older.json", json.dumps(unnamed))
    write("lastcent.toml", CONFIG.replace("targets.us", "targets.renamed"))
    again = inside.reported("check", "--contract", REFUND, "--no-save", "--shrink-time", 0).report[
        "results"
    ]
    assert [result["scope"]["saved_cases"] for result in again] == [2, 2]
    refused = inside.run("replay", ".lastcent")
    assert refused.status == 2 and "eu, renamed" in refused.err


def test_a_name_checks_one():
    done = inside.reported("check", "eu")
    assert (done.status, verdicts(done.report)) == (0, [("eu", REFUND, "pass")]), done


def test_a_rule_that_no_target_offers_fails_under_pytest():
    rules = f"oracles = {json.dumps([str(EXAMPLES / 'proration' / 'rule.py')])}\n"
    write("lastcent.toml", rules + "".join(re.split("contracts = .*", CONFIG)))
    write("test_gate.py", GATE)
    done = run("-m", "pytest", "-k", "unused", program=sys.executable)
    assert done.status == 1 and "2 failed" in done.out, done


def test_a_target_that_cannot_run_does_not_stop_the_others():
    write("lastcent.toml", CONFIG + '[targets.a]\nexec = "\'"\n[targets.b]\ntarget = "gone.py"')
    write("lastcent.toml", Path("lastcent.toml").read_text().replace('"refund-clawback", ', ""))
    done = inside.reported("check")
    assert done.status == 2
    assert [row[2] for row in verdicts(done.report)] == ["pass", "pass", "error", "error"]


def test_a_slip_in_the_last_table_is_refused_before_the_first_target_starts():
    adapter("open('started', 'w').close()", "eu/loyalty.py")
    write("lastcent.toml", f'{CONFIG}[targets.us.allocation.rules]\nleftover = "frist"')
    done = inside.run("check")
    assert done.status == 2 and "line 15" in done.err and not Path("started").exists(), done


def test_ctrl_c_stops_the_targets_that_are_still_to_come():
    write("lastcent.toml", CONFIG.replace("cases = 99", "time = 600"))
    adapter(f"{FLOORED}\nopen('started', 'w').close()", "eu/loyalty.py")
    with subprocess.Popen([LASTCENT, "check", "--report", "r.json"]) as process:
        assert wait_until(Path("started").exists)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert verdicts(json.loads(Path("r.json").read_text()))[-1] == ("us", "*", "not-checked")


def test_the_other_commands_take_a_name():
    assert "eu eu/loyalty.py us us/loyalty.py" in inside.run("list").text
    assert "rounding=floor" in inside.run("explain", REFUND, "--target", "eu").out
    top = inside.run("export", REFUND, "--cases", 1)
    assert json.loads(top.out)["rules"]["rounding"] == "half-up"
    assert "Its named targets: eu, us" in inside.run("explain", REFUND, "--target", "ue").err
    adapter("refund_clawback = right.refund_clawback", "old.py")
    done = inside.reported("compare", "old.py", "eu", "--shrink-time", 0)
    assert (done.status, done.result["target"], done.failure["change"]) == (
        0,
        "old.py -> eu",
        "fix",
    )


def test_pytest_makes_a_test_for_each_target_and_contract():
    write("test_gate.py", GATE.replace("tests()", "tests(shrink_time=0)"))
    done = run("-m", "pytest", "-rfp", "--lastcent=eu", program=sys.executable)
    assert done.status == 1 and "1 failed, 3 passed" in done.out, done
    assert "FAILED test_gate.py::test_money[us-refund-clawback]" in done.out
    assert "PASSED test_gate.py::test_money[eu-refund-clawback]" in done.out
