"""`make bench`. These measure and print; they assert only that the work was really done."""

import json
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import plain
import psutil
import pytest
from support import CONTRACTS, EXAMPLES, LASTCENT, REFUND, TARGETS, adapter, run
from support.terms import terms
from tabulate import tabulate

pytestmark = pytest.mark.bench

ROUNDS = int(os.environ.get("ROUNDS", 3))
TARGET = TARGETS / "with_integers.py"
SIZES = (
    "max_refunds",
    "max_legs",
    "max_rows",
    "max_case_rows",
    "max_customers",
    "max_commands",
    "max_parts",
)


@pytest.fixture(scope="module")
def figures():
    """What the tests measured, printed side by side at the end."""
    found = {}
    yield found
    rows = [{"": name, **values} for name, values in found.items()]
    for keys in dict.fromkeys(tuple(row) for row in rows):
        print(
            "\n\n"
            + tabulate([row for row in rows if tuple(row) == keys], "keys", disable_numparse=True)
        )


def checking(contract, *flags):
    return "check", plain.modules(contract)[0].__file__, "--contract", contract, "--seed", 1, *flags


def passes(*arguments):
    assert run(*arguments, timeout=3600).status == 0


def measured(*arguments):
    """Seconds, and the peak of the resident memory of all the run's processes together, in MB."""
    began, peak = time.monotonic(), 0
    process = psutil.Popen([LASTCENT, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(one.memory_info().rss for one in family))
        time.sleep(0.05)
    assert process.returncode == 0
    return {"seconds": f"{time.monotonic() - began:.1f}", "peak MB": f"{peak / 1e6:.0f}"}


def in_turns(benchmark, ways, rounds=ROUNDS):
    """The best time of each way. They take turns, since a shared machine's speed drifts."""
    seconds = {name: [] for name in ways}

    def one_round():
        for name, work in ways.items():
            began = time.perf_counter()
            work()
            seconds[name].append(time.perf_counter() - began)

    benchmark.pedantic(one_round, rounds=rounds)
    benchmark.extra_info.update(seconds)
    return [min(times) for times in seconds.values()]


@pytest.mark.parametrize("contract", plain.ARGUMENTS)
def test_speed(benchmark, figures, contract):
    ways = {
        "plain": lambda: plain.run(contract),
        "default": lambda: passes(*checking(contract)),
        "100,000 cases": lambda: passes(*checking(contract, "--cases", 100_000)),
    }
    plain_seconds, default_seconds, seconds = in_turns(benchmark, ways)
    plain_rate, rate = plain.EXAMPLES / plain_seconds, 100_000 / seconds
    figures[contract] = {
        "plain, cases/s": f"{plain_rate:,.0f}",
        "lastcent, cases/s": f"{rate:,.0f}",
        "times as many": f"{rate / plain_rate:.1f}",
        "default check, s": f"{default_seconds:.2f}",
        "times as long": f"{default_seconds / plain_seconds:.2f}",
    }


OWN_RULES = {
    "allocation": (TARGET, "--oracle", TARGETS / "as_own_rules.py", "--contract", "allocation"),
    "unused-credit": ("--config", EXAMPLES / "proration" / "lastcent.toml", "--no-save"),
}


@pytest.mark.parametrize("rule", OWN_RULES)
def test_speed_of_an_own_rule(benchmark, figures, rule):
    flags = "check", *OWN_RULES[rule], "--seed", 1, "--cases", 100_000
    ways = {"plain": lambda: plain.run_own_rule(rule), "100,000 cases": lambda: passes(*flags)}
    plain_seconds, seconds = in_turns(benchmark, ways)
    plain_rate, rate = plain.EXAMPLES / plain_seconds, 100_000 / seconds
    figures[f"{rule}, as an own rule"] = {
        "plain, cases/s": f"{plain_rate:,.0f}",
        "lastcent, cases/s": f"{rate:,.0f}",
        "times as many": f"{rate / plain_rate:.1f}",
    }


def looping(rule):
    target, oracle = plain.LOOPS / "in_integers.py", plain.LOOPS / "rule.py"
    return "check", target, "--oracle", oracle, "--contract", rule, "--seed", 1


@pytest.mark.parametrize("rule", plain.LOOPING)
def test_speed_of_a_rule_with_a_long_loop(benchmark, figures, rule):
    flags = *looping(rule), "--cases", 20_000
    ways = {"plain": lambda: plain.run_looping(rule), "20,000 cases": lambda: passes(*flags)}
    plain_seconds, seconds = in_turns(benchmark, ways)
    plain_rate, rate = plain.EXAMPLES / plain_seconds, 20_000 / seconds
    figures[rule] = {
        "plain, cases/s": f"{plain_rate:,.0f}",
        "lastcent, cases/s": f"{rate:,.0f}",
        "times as many": f"{rate / plain_rate:.1f}",
    }


@pytest.mark.parametrize("rule", plain.LOOPING)
def test_a_default_check_of_a_rule_with_a_long_loop(figures, rule):
    figures[f"{rule}, by default"] = measured(*looping(rule))


def test_jobs(benchmark, figures):
    flags = checking(REFUND, "--cases", 500_000, "--jobs")
    one, two = in_turns(benchmark, {"1": lambda: passes(*flags, 1), "2": lambda: passes(*flags, 2)})
    figures[f"{REFUND}, 500,000 cases"] = {
        "one job, s": f"{one:.1f}",
        "two jobs, s": f"{two:.1f}",
        "times as many": f"{one / two:.2f}",
    }


@pytest.mark.parametrize("cases", [100_000, 1_000_000])
@pytest.mark.parametrize("contract", CONTRACTS[:3])
def test_memory(figures, contract, cases):
    figures[f"{contract}, {cases:,} cases"] = measured(*checking(contract, "--cases", cases))


@pytest.mark.parametrize("times", [1, 10])
@pytest.mark.parametrize("contract", CONTRACTS[:5])
def test_larger_limits(figures, contract, times):
    limits = terms(contract).values("limits")
    flags = [f"--limit={key}={times * limits[key]}" for key in SIZES if key in limits]
    figures[f"{contract}, sizes x{times}"] = measured(
        *checking(contract, "--cases", 20_000, *flags)
    )


@pytest.mark.parametrize("lines", [100_000, 1_000_000])
def test_a_long_case_file(figures, lines):
    passes("export", REFUND, "--cases", lines, "--seed", 1, "--output", "cases.jsonl")
    figures[f"replay of {lines:,} lines"] = measured("replay", "cases.jsonl", "--target", TARGET)


SHRINKS = {
    "a failure that needs 100 rows": """
        def subledger_tieout(x):
            return right.subledger_tieout({**x, "control": x["control"][:99]})
    """,
    "10 s to start, 250 ms a case": """
        import time
        from classic import each_refund_rounded
        time.sleep(10)
        def refund_clawback(x):
            time.sleep(0.25)
            return each_refund_rounded(x)
    """,
}


@pytest.mark.parametrize("name", SHRINKS)
def test_shrinking(benchmark, figures, name):
    adapter(SHRINKS[name])
    arguments = "check", "adapter.py", "--seed", 1, "--report", "r.json"
    (seconds,) = in_turns(benchmark, {name: lambda: run(*arguments)}, rounds=1)
    results = json.loads(Path("r.json").read_text())["results"]
    failure = next(one for result in results for one in result["failures"])
    last = failure["shrink_steps"][-1]
    figures[name] = {
        "whole run, s": f"{seconds:.1f}",
        "calls to shrink": failure["shrink_calls"],
        "entries left": last["entries"],
        "largest number": last["largest"],
    }
