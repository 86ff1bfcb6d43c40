"""payment-holds and multi-currency-journal through the front door, on SQLite."""

import pytest
from support import TARGETS, check

HOLDS, JOURNAL = "payment-holds", "multi-currency-journal"
ONE_AT_A_TIME = "--limit", "crashes=false", "--limit", "races=false"


def checked(contract, *flags, fault="", **options):
    target = TARGETS / "event_books.py"
    words = target, "--contract", contract, "--no-save", "--shrink-time", 0, *flags
    return check(*words, env={"FAULT": fault}, **options)


def test_a_right_book_passes_and_the_rule_is_not_the_users_own():
    done = checked(HOLDS, *ONE_AT_A_TIME)
    assert done.status == 0, done
    assert not done.result["own_rule"]


@pytest.mark.parametrize(
    ("contract", "fault"),
    [
        (HOLDS, "expires-a-day-late"),
        (JOURNAL, "balances-across-currencies"),
    ],
)
def test_a_fault_fails_one_command_at_a_time(contract, fault):
    done = checked(contract, *ONE_AT_A_TIME, fault=fault)
    assert (done.status, done.failure["kind"]) == (1, "wrong-answer"), done


@pytest.mark.seeds
@pytest.mark.parametrize(
    ("contract", "fault"),
    [
        (HOLDS, "expires-a-day-late"),
        (HOLDS, "final-capture-keeps-the-hold"),
        (HOLDS, "holds-reserve-nothing"),
        (HOLDS, "third-refund-overpays"),
        (HOLDS, "checks-before-the-lock"),
        (JOURNAL, "balances-across-currencies"),
        (JOURNAL, "balance-adds-currencies"),
        (JOURNAL, "reversed-twice"),
        (JOURNAL, "checks-before-the-lock"),
        (JOURNAL, "a-commit-for-each-line"),
    ],
)
def test_a_default_check_finds_each_fault(contract, fault):
    done = checked(contract, fault=fault, cases=None)
    assert (done.status, done.failure["kind"]) == (1, "wrong-answer"), done


@pytest.mark.seeds
@pytest.mark.parametrize("contract", [HOLDS, JOURNAL])
@pytest.mark.parametrize("seed", range(1, 21))
def test_a_right_book_passes_a_default_check(contract, seed):
    done = checked(contract, cases=None, seed=seed)
    assert done.status == 0, done
