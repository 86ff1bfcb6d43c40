"""Faulty code fails, small; correct code passes. `make test-seeds` repeats these on many seeds."""

import pytest
from support import EXAMPLES, PARLAY, REFUND, TARGETS, TIEOUT, adapter, check, corpus, seeds

from lastcent import conformance
from lastcent.conformance._contracts.built_in import BUILT_IN

FAULTS = [
    (contract.name, fault)
    for contract in BUILT_IN
    if not contract.oracle.raced
    for fault in contract.faults
]
CORRECT = [
    *(TARGETS / f"{name}.py" for name in ("with_integers", "with_decimal", "with_sqlite", "noisy")),
    EXAMPLES / "vendor" / "acme" / "money.py",
]
BLIND = [fault for path in corpus.files() for fault in corpus.faults_in(path)]


@pytest.mark.unmeasured
@pytest.mark.parametrize("seed", seeds(20))
@pytest.mark.parametrize("path", CORRECT, ids=lambda path: path.stem)
def test_correct_code_passes(path, seed):
    done = check(path, seed=seed, cases=None if 0 < seed <= 10 else 1000 if seed else 200)
    assert done.status == 0 and done.report["verdict"] == "pass", done
    for result in done.report["results"]:
        assert result["verdict"] == "not-checked" or min(result["situations"].values()) > 0


@pytest.mark.seeds
@pytest.mark.parametrize(("contract", "fault"), FAULTS, ids=[fault.name for _, fault in FAULTS])
def test_the_default_check_catches_and_names_a_catalogued_fault(contract, fault):
    """One seed is enough here, since test_earned_pass.py catches each fault on twenty."""
    target = TARGETS / "catalogued.py", "--contract", contract
    done = check(*target, env={"FAULT": fault.name}, seed=0, cases=None)
    assert done.status == 1, done
    # A fault may also raise on some inputs, which is a failure of its own.
    wrong = next(one for one in done.result["failures"] if one["kind"] == "wrong-answer")
    # A fault that belongs to one value of a rule is named together with that value.
    fits = [fit.split(", ") for fit in wrong["diagnosis"]["fits"]]
    assert [fault.name] in ([name for name in fit if "=" not in name] for fit in fits), done


@pytest.mark.seeds
@pytest.mark.parametrize("fault", BLIND, ids=lambda fault: fault.id)
def test_the_default_check_catches_a_fault_written_blind(fault):
    options = {"contracts": [fault.contract], "seed": 1, "shrink_time": 0, **fault.flags}
    assert conformance.check(f"{fault.path}:{fault.name}", **options).exit_status == 1


def test_a_budget_too_small_to_meet_every_situation_is_inconclusive():
    done = check(TARGETS / "with_integers.py", "--contract", PARLAY, cases=3)
    assert done.status == 3 and done.result["verdict"] == "inconclusive"
    assert 0 in done.result["situations"].values() and "Raise --cases" in done.text


def test_a_situation_that_the_limits_rule_out_is_not_required_and_is_listed():
    done = check(TARGETS / "with_integers.py", "--contract", REFUND, "--limit", "zero_refunds=no")
    assert done.status == 0 and done.result["out_of_reach"] == ["a refund of zero"]


@pytest.mark.unmeasured
def test_every_contract_is_checked_after_one_fails_and_the_rest_are_not_checked():
    adapter("""
        from classic import cumulative_floored as refund_clawback
        subledger_tieout = right.subledger_tieout
    """)
    done = check("adapter.py")
    verdicts = {one["contract"]: one["verdict"] for one in done.report["results"]}
    assert done.status == 1
    assert [verdicts[name] for name in (REFUND, PARLAY, TIEOUT)] == ["fail", "not-checked", "pass"]


def test_a_contract_that_is_asked_for_and_not_offered_is_an_error():
    adapter("refund_clawback = right.refund_clawback")
    done = check("adapter.py", "--contract", REFUND, "--contract", PARLAY)
    assert done.status == 2 and "parlay_settlement" in done.text
    assert [one["verdict"] for one in done.report["results"]] == ["pass", "error"]


@pytest.mark.unmeasured
def test_one_seed_gives_one_run_whatever_the_jobs():
    arguments = TARGETS / "with_integers.py", "--contract", REFUND
    one, two = (check(*arguments, "--jobs", jobs, cases=1500).result for jobs in (1, 2))
    assert one["cases"] == two["cases"] == 1535 and one["situations"] == two["situations"]
