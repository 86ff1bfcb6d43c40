"""Races on real databases: the PostgreSQL example, and medici on MongoDB."""

import os
import subprocess
import tempfile

import psutil
import pytest
from support import EXAMPLES, REPO, needs
from support.examples import example, needs_postgres
from support.races import assert_caught

pytestmark = pytest.mark.real
twenty_seeds = pytest.mark.parametrize("seed", range(1, 21))

LACKING = {
    "check-then-write-on-ids": "no-unique-ids",
    "check-then-write-on-reversals": "no-unique-reversals",
    "check-then-write-on-funds": "no-row-locks",
    "lost-update": "writes-back",
    "half-visible-entry": "autocommit",
}


@pytest.fixture(scope="module")
def database():
    """One server for all the seeds, since starting it takes longer than most of their runs."""
    needs_postgres()
    script = 'echo "$LEDGER_DATABASE"; read -r _'
    words = [EXAMPLES / "postgres" / "with-database", "sh", "-c", script]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        yield server.stdout.readline().strip()


@pytest.mark.smoke
def test_the_plain_ledger_fails_as_a_service_and_leaves_nothing_behind():
    needs_postgres()
    # As root the server runs as another user, who cannot enter pytest's own folders.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        done = example("postgres", "--service", LEDGER="plain", TMPDIR=folder)
        assert not os.listdir(folder)
        everything = psutil.process_iter(["environ", "status"])
        assert not [p for p in everything if (p.info["environ"] or {}).get("TMPDIR") == folder]
    assert_caught(done, "check-then-write-on-ids")


@pytest.mark.parametrize("cause", LACKING)
@twenty_seeds
def test_each_cause_is_caught_on_postgres(database, cause, seed):
    done = example("postgres", seed=seed, LEDGER=LACKING[cause], LEDGER_DATABASE=database)
    assert_caught(done, cause)


@pytest.mark.parametrize("version", ["locked", "serializable"])
@twenty_seeds
def test_each_right_ledger_passes_on_postgres(database, version, seed):
    done = example("postgres", seed=seed, LEDGER=version, LEDGER_DATABASE=database)
    assert done.status == 0, done


@pytest.mark.parametrize("version", ["locked", "serializable"])
def test_each_right_ledger_passes_as_a_service(database, version):
    done = example("postgres", "--service", LEDGER=version, LEDGER_DATABASE=database)
    assert done.status == 0, done


@pytest.fixture
def medici():
    needs("node")
    needs("npm")
    needs("mongod", str(REPO / ".tools" / "mongodb" / "bin" / "mongod"))
    return lambda *words, **options: example("medici", "--config", "races.toml", *words, **options)


@pytest.mark.parametrize("seed", range(1, 6))
def test_medici_voids_one_entry_twice(medici, seed):
    failure = assert_caught(medici(seed=seed), "check-then-write-on-reversals")
    assert failure["message"] == "Both reversals of entry p were accepted."


def test_medici_stops_a_second_void_that_gives_the_same_reason(medici):
    done = medici("--cases", 150, SAME_REASON="1")
    assert done.status == 0, done
