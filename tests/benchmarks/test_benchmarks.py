"""`make bench`. These measure and print; they assert only that the work was really done."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import plain
import psutil
import pytest
from support import CONTRACTS, LASTCENT, REFUND, TARGETS, adapter, run
from tabulate import tabulate
from terms import terms

pytestmark = pytest.mark.bench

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


def timed(benchmark, work, rounds=3):
    benchmark.pedantic(work, rounds=rounds)
    return benchmark.stats["median"]


def checking(contract, *flags):
    return "check", TARGET, "--contract", contract, "--seed", 1, *flags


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


SECONDS = {}
WAYS = {
    "plain": plain.run,
    "default": lambda contract: passes(*checking(contract)),
    "100000": lambda contract: passes(*checking(contract, "--cases", 100_000)),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("contract", CONTRACTS)
def test_speed(benchmark, figures, contract, way):
    benchmark.group = contract
    SECONDS[way] = timed(benchmark, lambda: WAYS[way](contract))
    if way == "100000":
        plain_rate, rate = plain.EXAMPLES / SECONDS["plain"], 100_000 / SECONDS[way]
        figures[contract] = {
            "plain, cases/s": f"{plain_rate:,.0f}",
            "lastcent, cases/s": f"{rate:,.0f}",
            "times as many": f"{rate / plain_rate:.1f}",
            "default check, s": f"{SECONDS['default']:.2f}",
            "times as long": f"{SECONDS['default'] / SECONDS['plain']:.2f}",
        }


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("contract", CONTRACTS[:3])
def test_jobs(benchmark, figures, contract, jobs):
    benchmark.group = f"{contract}, jobs"
    SECONDS[jobs] = timed(
        benchmark, lambda: passes(*checking(contract, "--cases", 400_000, "--jobs", jobs)), 1
    )
    if jobs == 2:
        figures[f"{contract}, two jobs"] = {
            "times as many as one": f"{SECONDS[1] / SECONDS[2]:.2f}"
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
    seconds = timed(
        benchmark, lambda: run("check", "adapter.py", "--seed", 1, "--report", "r.json"), 1
    )
    results = json.loads(Path("r.json").read_text())["results"]
    failure = next(one for result in results for one in result["failures"])
    last = failure["shrink_steps"][-1]
    figures[name] = {
        "whole run, s": f"{seconds:.1f}",
        "calls to shrink": failure["shrink_calls"],
        "entries left": last["entries"],
        "largest number": last["largest"],
    }
