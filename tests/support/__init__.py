"""What the tests share: the command line as a real process, and where things are."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

REPO = Path(__file__).parents[2]
TARGETS = REPO / "tests" / "support" / "targets"
CORPUS = REPO / "tests" / "corpus"
EXAMPLES = REPO / "examples"
LASTCENT = shutil.which("lastcent", path=Path(sys.executable).parent)

REFUND, PARLAY, TIEOUT = "refund-clawback", "parlay-settlement", "subledger-tieout"
JOURNAL, ALLOCATION, ODDS = "journal", "allocation", "odds-conversion"
CONTRACTS = (REFUND, PARLAY, TIEOUT, JOURNAL, ALLOCATION, ODDS)


@dataclass
class Run:
    status: int
    out: str
    err: str
    report: dict | None = None

    @property
    def text(self):
        """Both streams, without the line breaks that wrapping adds."""
        return " ".join((self.out + self.err).split())

    @property
    def result(self):
        (checked,) = [one for one in self.report["results"] if one["verdict"] != "not-checked"]
        return checked

    @property
    def failure(self):
        return self.result["failures"][0]

    def __repr__(self):
        return f"exit {self.status}\n{self.out[-6000:]}\n{self.err[-3000:]}"


def run(*arguments, cwd=None, env=None, program=LASTCENT, timeout=600, **options):
    """Run lastcent in the current folder. No run of any test may show the kit's traceback."""
    done = subprocess.run(
        [str(program), *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        timeout=timeout,
        **options,
    )
    out, err = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
    assert f'File "{REPO / "conformance"}' not in err, err
    assert "The check itself broke" not in out or "broken_contract" in out, out
    return Run(done.returncode, out, err)


def reported(*arguments, **options):
    """Run a command that gives a verdict, and read its JSON report."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        done = run(*arguments, "--report", path, **options)
        done.report = json.loads(path.read_text(encoding="utf-8")) if path.exists() else None
    return done


def check(*arguments, cases=99, seed=1, **options):
    """A small, seeded `lastcent check`. With cases=None it has the default budget.

    99 cases meet every situation, and are too few for Hypothesis, which is slow to import.
    """
    budget = ["--cases", cases] if cases else []
    return reported("check", *arguments, *budget, "--seed", seed, **options)


def seeds(count):
    """One seed in `make test`, and the rest in `make test-seeds`."""
    return [0, *(pytest.param(seed, marks=pytest.mark.seeds) for seed in range(1, count))]


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def adapter(body, name="adapter.py"):
    """Write a target that can call a correct implementation as `right`."""
    head = f"import sys\nsys.path.append({str(TARGETS)!r})\nimport with_integers as right\n"
    return write(name, head + textwrap.dedent(body))


def command(*words):
    return shlex.join(map(str, words))


def needs(*programs):
    """The path of the first of these programs that is installed. Under CI, none is a failure."""
    found = next(filter(None, map(shutil.which, programs)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{programs[0]} is not installed")
    return found


def still_running(pids):
    """Those of these processes that are alive, once a kill has had time to land."""

    def alive(pid):
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(alive, pids)), seconds=15)
    return list(filter(alive, pids))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()
