"""The command's own trouble: its streams, its flags and its start-up. None is ever status 1."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from support import LASTCENT, adapter, command, inside, needs, run, write

RIGHT = "allocation = right.allocation"
WRONG = "def allocation(total, weights): return [0] * len(weights)"
CHECK = "check adapter.py --cases 99 --no-watch --shrink-time 0"


def shell(line, **options):
    done = run("-c", f"{command(LASTCENT)} {line}", program=needs("sh"), **options)
    assert "Traceback" not in done.err and "Exception ignored" not in done.err, done
    return done


needs_a_full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")


@needs_a_full_disk
def test_the_report_is_kept_when_the_output_is_lost():
    adapter(RIGHT)
    assert shell(f"{CHECK} --report r.json >/dev/full").status == 2
    assert json.loads(Path("r.json").read_text())["verdict"] == "pass"


@needs_a_full_disk
@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("check --bisect --help >/dev/full", 125),
        ("export allocation >/dev/full", 2),
        ("--help >/dev/full", 2),
        ("check --no-such-flag 2>/dev/full", 2),
        ("check --jobs 0 2>/dev/full", 2),
    ],
)
def test_output_that_cannot_be_written_is_not_the_targets_failure(line, status):
    done = shell(line)
    assert done.status == status and ("2>" in line or "No space left" in done.err), done


@pytest.mark.parametrize(
    ("source", "closed", "status"),
    [(RIGHT, "<&- >&- 2>&-", 0), (WRONG, ">&- 2>&-", 1)],
)
def test_a_closed_stream_leaves_the_verdict_as_it_is(source, closed, status):
    adapter(source)
    assert shell(f"{CHECK} --report r.json {closed}").status == status
    assert json.loads(Path("r.json").read_text())["verdict"] == ("fail" if status else "pass")


def test_a_reader_that_has_gone_is_not_status_1():
    reading, writing = os.pipe()
    os.close(reading)
    for words, status in ((["export", "allocation"], 0), (["--help"], 2)):
        done = subprocess.run([LASTCENT, *words], stdout=writing, stderr=subprocess.PIPE)
        assert done.returncode == status and b"Traceback" not in done.stderr
    os.close(writing)


@pytest.mark.parametrize(
    ("source", "flag", "status", "told"),
    [
        ("raise ImportError('half installed')", "", 2, "Install lastcent again"),
        ("1 / 0", "--bisect", 125, "ZeroDivisionError"),
        ("raise SystemExit(1)", "", 2, ""),
        ("import signal; signal.raise_signal(signal.SIGINT)", "", 130, ""),
    ],
)
def test_trouble_or_ctrl_c_while_the_kit_is_imported(source, flag, status, told):
    write("site/click.py", source)
    done = shell(f"check {flag}", env={"PYTHONPATH": "site"})
    assert done.status == status and told in done.err, done


@pytest.mark.smoke
def test_a_bare_command_is_status_2_and_shows_the_commands():
    done = run()
    assert done.status == 2 and "Name a command" in done.err and "replay" in done.err, done


@pytest.mark.parametrize("flag", ["--config", "--python", "--target"])
def test_a_flag_that_chooses_the_code_may_not_be_given_twice(flag):
    done = inside.run("check", flag, "bad", flag, "good")
    assert done.status == 2 and f"{flag} is given twice" in done.err


def test_the_last_of_two_budgets_still_wins():
    assert inside.run("check", adapter(RIGHT), "--cases", 1, "--cases", 99).status == 0


def test_python_serves_list_and_compare_though_the_config_names_a_program():
    write("lastcent.toml", 'exec = "node adapter.mjs"')
    adapter(RIGHT)
    python = "--python", sys.executable
    assert inside.run("list", *python).status == 0
    assert (
        inside.run("compare", "adapter.py", "adapter.py:allocation", "--python", "nowhere").status
        == 2
    )
    adapter(RIGHT, "new.py")
    assert inside.run("compare", "adapter.py", "new.py", *python, "--cases", 99).status == 0


def test_compare_takes_the_configs_target_from_the_configs_folder():
    write("lastcent.toml", 'target = "adapter.py"\ncases = 99\nshrink-time = 0')
    write("other-python", f'#!/bin/sh\nOLD=1 exec {command(sys.executable)} "$@"').chmod(0o755)
    adapter(f"import os\n{RIGHT}\nif 'OLD' not in os.environ:\n    {WRONG}")
    adapter(RIGHT, "below/adapter.py")
    done = inside.reported("compare", "--old-python", "../other-python", cwd="below")
    assert (done.status, done.failure["change"]) == (1, "regression"), done


def test_a_config_beside_the_target_must_be_chosen():
    write("billing/lastcent.toml", "seed = 5\ncases = 99")
    adapter(RIGHT, "billing/money.py")
    assert inside.run("check", "billing/money.py").status == 2
    assert inside.run("compare", adapter(RIGHT), "billing/money.py").status == 2
    assert inside.run("check", "billing/money.py", "--config", "billing/lastcent.toml").status == 0


@pytest.mark.parametrize(
    ("flags", "status"),
    [("--casse 9", 128), ("--rule leftovers=first", 128), ("gone.py", 125)],
)
def test_a_mistyped_flag_stops_a_bisection(flags, status):
    write("lastcent.toml", f"target = '{adapter(RIGHT)}'")
    assert run("check", "--bisect", *flags.split()).status == status


def test_the_cases_that_a_replay_filters_out_are_counted():
    order = {"earned": 1, "order_total": 2, "refunds": [1], "balance": 0}
    write(
        "cases.json",
        json.dumps(
            [
                {"contract": "allocation", "input": {"total": 1, "weights": [1]}},
                *[{"contract": "refund-clawback", "input": order}] * 2,
            ]
        ),
    )
    done = inside.reported(
        "replay", "cases.json", "--target", adapter(RIGHT), "--contract", "allocation"
    )
    assert done.status == 0, done
    assert list(done.result["scope"]["skipped"].values()) == [2]
    assert done.out.splitlines()[-1].endswith("2 cases skipped")


def test_the_records_that_an_audits_report_lacks_are_counted():
    wrong = [{"input": {"total": total, "weights": [1]}, "expected": [0]} for total in (1, 2, 3)]
    inside.run("audit", write("paid.json", json.dumps(wrong)), "--report", "audit.json")
    done = inside.reported("replay", "audit.json", "--target", adapter(RIGHT))
    assert (done.result["cases"], list(done.result["scope"]["skipped"].values())) == (1, [2])


RULE = """
    from lastcent.oracles import Money, oracle, rounded

    @oracle(total=Money(0, 10**6))
    def card_fee(total):
        "The fee is 3% of the total. Halves go up."
        return rounded(total * 3 / 100, "half-up")
"""


def test_list_says_what_each_contract_is_for():
    done = inside.run("list", "--oracle", write("rule.py", RULE))
    assert done.status == 0 and "allocation an amount split over weights, to the cent" in done.text
    assert "card-fee The fee is 3% of the total." in done.text and "Halves" not in done.text


def test_init_starts_from_a_file_of_own_rules():
    assert inside.run("init", "--oracle", write("rules/fee.py", RULE)).status == 0
    assert "def card_fee(total)" in Path("lastcent_adapter.py").read_text()
    write("lastcent_adapter.py", "def card_fee(total): return (total * 3 + 50) // 100")
    done = inside.reported("check", "--cases", 99, "--seed", 1, cwd="rules")
    assert (done.status, done.result["contract"]) == (0, "card-fee"), done


def test_a_dumb_terminal_gets_a_line_of_progress_now_and_then():
    script = """if True:
        from lastcent.conformance._api import showing_progress
        from support.fakes import FakeClock

        clock = FakeClock()
        with showing_progress(True, clock) as show:
            for cases in range(1, 70):
                clock.sleep(1)
                show(f"checking shop / allocation: {cases} cases")
    """
    ours, theirs = pty.openpty()
    variables = os.environ | {"TERM": "dumb", "PYTHONPATH": str(Path(__file__).parents[1])}
    subprocess.run([sys.executable, "-c", script], stderr=theirs, env=variables, check=True)
    os.write(theirs, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert shown.decode().splitlines() == [
        "checking shop / allocation: 31 cases",
        "checking shop / allocation: 62 cases",
        "end",
    ]
