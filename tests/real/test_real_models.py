"""Models on PostgreSQL: the wallet example, and django-hordak."""

import os
import tempfile

import psutil
import pytest
from support.examples import example, needs_postgres

pytestmark = pytest.mark.real


@pytest.fixture(autouse=True)
def postgres():
    needs_postgres()


def steps_of_several(done):
    """Return the operations of each step of the failure that has a race or a kill."""
    assert done.status == 1, done
    steps = done.failure["input"]["steps"]
    return [[command["op"] for command in step] for step in steps if step[1:]]


@pytest.mark.smoke
def test_two_captures_take_the_same_money_and_nothing_is_left_behind():
    # As root the server runs as another user, who cannot enter pytest's own folders.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        done = example("wallet", "--limit", "crashes=false", WALLET="race", TMPDIR=folder)
        assert not os.listdir(folder)
        everything = psutil.process_iter(["environ"])
        assert not [p for p in everything if (p.info["environ"] or {}).get("TMPDIR") == folder]
    assert steps_of_several(done) == [["capture", "capture"]], done


def test_a_kill_between_the_writes_of_a_transfer_loses_the_money():
    done = example("wallet", WALLET="crash")
    assert steps_of_several(done) == [["transfer", "lastcent_kill"]], done


@pytest.mark.parametrize("seed", range(1, 21))
def test_the_right_wallet_passes(seed):
    done = example("wallet", seed=seed, WALLET="right")
    assert done.status == 0, done


def test_hordak_rounds_dinars_to_two_decimals():
    done = example("django-hordak")
    assert steps_of_several(done) == [], done
    assert all("KWD" in str(failure["input"]) for failure in done.result["failures"]), done


def test_hordak_passes_with_three_decimals():
    done = example("django-hordak", "--cases", 40, "--limit", "crashes=false", PLACES="3")
    assert done.status == 0, done
