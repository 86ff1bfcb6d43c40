"""The examples, each through its run script, against software that others wrote."""

import os
from pathlib import Path

import psutil
import pytest
from support import EXAMPLES, JOURNAL, LASTCENT, REPO, TIEOUT, needs, reported

pytestmark = pytest.mark.real
each_seed = pytest.mark.parametrize("seed", range(1, 6))


def example(name, *arguments, seed=1, env=None):
    path = os.pathsep.join([str(Path(LASTCENT).parent), os.environ["PATH"]])
    return reported(
        *("--no-save", "--seed", seed, *arguments),
        program=EXAMPLES / name / "run",
        env={"PATH": path, **(env or {})},
    )


def wrong_answer(done):
    assert done.status == 1, done
    assert done.failure["kind"] == "wrong-answer", done
    return done.failure


@pytest.fixture
def node():
    needs("node")
    needs("npm")


@pytest.fixture
def medici(node, tmp_path):
    """Runs the example, and checks that it leaves neither its server nor its data behind."""
    needs("mongod", str(REPO / ".tools" / "mongodb" / "bin" / "mongod"))

    def run(*arguments, seed=1):
        done = example("medici", *arguments, seed=seed, env={"TMPDIR": str(tmp_path)})
        lines = [" ".join(one.info["cmdline"] or ()) for one in psutil.process_iter(["cmdline"])]
        assert not [line for line in lines if f"--dbpath {tmp_path}" in line]
        assert not list(tmp_path.glob("tmp.*"))
        return done

    return run


@each_seed
@pytest.mark.parametrize("contract", [TIEOUT, JOURNAL])
def test_hledger_passes(contract, seed):
    needs("hledger")
    # A script starts hledger up to ten times, and far fewer scripts meet every situation.
    budget = ["--cases", 120] if contract == JOURNAL else []
    done = example("hledger", "--contract", contract, *budget, seed=seed)
    assert done.status == 0, done
    assert (done.result["contract"], done.result["verdict"]) == (contract, "pass")


@each_seed
def test_beancount_passes(seed):
    done = example("beancount", seed=seed)
    assert done.status == 0, done
    verdicts = {one["contract"]: one["verdict"] for one in done.report["results"]}
    assert verdicts == {TIEOUT: "pass", JOURNAL: "pass"}


@each_seed
def test_medici_answers_from_a_balance_cached_for_another_date(medici, seed):
    failure = wrong_answer(medici(seed=seed))
    accounts, commands = failure["input"]["accounts"], failure["input"]["commands"]
    assert len(commands) - len(accounts) <= 5, commands

    pairs = enumerate(zip(failure["expected"], failure["actual"], strict=True))
    index = next(index for index, (right, got) in pairs if right != got)
    wrong = commands[index]
    assert wrong["op"] == "balance", commands
    dates_read = {
        one["as_of"] for one in commands[:index] if one.get("account") == wrong["account"]
    }
    assert dates_read - {wrong["as_of"]}, commands


def test_medici_passes_without_its_cache(medici):
    done = medici("--exec", "node adapter.mjs --no-cache")
    assert done.status == 0, done


def test_medici_stops_its_server_when_the_check_cannot_run(medici):
    done = medici("--no-such-option")
    assert done.status == 2, done
    assert "--no-such-option" in done.err


@each_seed
def test_js_money_pays_a_zero_weight(node, seed):
    failure = wrong_answer(example("js-money", seed=seed))
    assert failure["input"] == {"total": 1, "weights": [0, 1, 1]}
    assert (failure["expected"], failure["actual"]) == ([0, 1, 0], [1, 0, 0])
    assert failure["diagnosis"]["faults"] == ["zero-weight-paid"]


def test_js_money_passes_without_zero_weights(node):
    done = example("js-money", "--limit", "zero_weights=false")
    assert done.status == 0, done


@each_seed
def test_pybet_gives_a_negative_american_price_back_one_short(seed):
    failure = wrong_answer(example("pybet", seed=seed))
    case = failure["input"]
    assert case["source"] == case["target"] == "american"
    assert -110 <= int(case["price"]) < -100
    assert failure["expected"] == case["price"]
    assert int(failure["actual"]) == int(case["price"]) + 1
