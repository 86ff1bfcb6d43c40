"""Faulty code fails, small; correct code passes. `make test-seeds` repeats these on many seeds."""

import ast
import re

import pytest
from support import CONTRACTS, CORPUS, EXAMPLES, PARLAY, REFUND, TARGETS, TIEOUT, adapter, check
from support.terms import terms

from lastcent.conformance._contracts.answers import gives, named
from lastcent.conformance._contracts.faults import BUILT_IN
from lastcent.strategies._sweep import Sweep

FAULTS = [(contract.name, fault) for contract in BUILT_IN for fault in contract.faults]
CLASSIC = {
    "each_refund_rounded": (REFUND, ["each-refund-rounded"], {}),
    "cumulative_floored": (REFUND, [], {"rounding": "floor"}),
    "payout_to_nearest": (PARLAY, [], {"payout_rounding": "half-up"}),
    "payout_rounded_up": (PARLAY, [], {"payout_rounding": "ceil"}),
    "difference_reversed": (TIEOUT, [], {"difference": "subledger-minus-control"}),
    "difference_absolute": (TIEOUT, ["difference-absolute"], {}),
}
CORRECT = [
    *(TARGETS / f"{name}.py" for name in ("with_integers", "with_decimal", "with_sqlite", "noisy")),
    EXAMPLES / "vendor" / "acme" / "money.py",
]
BLIND = [
    (path, node.name)
    for path in sorted(CORPUS.glob("blind_*/[a-z]*.py"))
    for node in ast.parse(path.read_text(encoding="utf-8")).body
    if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")
]


def seeds(count):
    """One seed in `make test`, and the rest in `make test-seeds`."""
    return [0, *(pytest.param(seed, marks=pytest.mark.seeds) for seed in range(1, count))]


@pytest.mark.parametrize("seed", seeds(20))
@pytest.mark.parametrize("name", CLASSIC)
def test_a_classic_fault_shrinks_to_a_case_that_fits_in_the_head(name, seed):
    contract, faults, rules = CLASSIC[name]
    done = check(f"{TARGETS / 'classic.py'}:{name}", "--contract", contract, seed=seed, cases=300)
    (failure,) = done.result["failures"]
    case = failure["input"]
    assert done.status == 1 and failure["found_by"] == "a vector"
    assert len(case.get("refunds", ())) <= 2 and len(case.get("legs", ())) <= 1
    assert sum(map(len, [case.get("control", ()), *case.get("sub", {}).values()])) <= 1
    assert all(len(number.replace(".", "")) <= 3 for number in re.findall(r"[\d.]+", str(case)))
    assert (failure["diagnosis"]["faults"], failure["diagnosis"]["rules"]) == (faults, rules)
    assert failure["diagnosis"]["cases"] >= 200


@pytest.mark.unmeasured
@pytest.mark.parametrize("seed", seeds(20))
@pytest.mark.parametrize("path", CORRECT, ids=lambda path: path.stem)
def test_correct_code_passes(path, seed):
    done = check(path, seed=seed, cases=None if 0 < seed <= 10 else 1000)
    assert done.status == 0 and done.report["verdict"] == "pass", done
    for result in done.report["results"]:
        assert result["verdict"] == "not-checked" or min(result["situations"].values()) > 0


@pytest.mark.parametrize("seed", seeds(10))
@pytest.mark.parametrize("contract", CONTRACTS)
def test_the_default_sweep_tells_every_catalogued_fault_from_the_oracle(contract, seed):
    bound = terms(contract)
    hidden = {fault.name: fault.variant.under({}) for fault in bound.contract.faults}
    assert len(hidden) >= 12
    for case, answer, _ in Sweep(bound.generator, seed).cases(19_900):
        right = named(bound.oracle, answer)
        hidden = {k: one for k, one in hidden.items() if gives(one, bound.fields, case, right)}
        if not hidden:
            break
    assert list(hidden) == []


@pytest.mark.seeds
@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("contract", "fault"), FAULTS, ids=[fault.name for _, fault in FAULTS])
def test_the_default_check_catches_and_names_a_catalogued_fault(contract, fault, seed):
    quick = ["--shrink-time", 0] if seed else []
    done = check(
        TARGETS / "catalogued.py", *quick, env={"FAULT": fault.name}, seed=seed, cases=None
    )
    assert (done.status, done.result["contract"]) == (1, contract)
    if not quick:
        assert fault.name in done.failure["diagnosis"]["fits"], done


@pytest.mark.seeds
@pytest.mark.parametrize(
    ("path", "name"), BLIND, ids=[f"{p.parent.name}-{p.stem}-{n}" for p, n in BLIND]
)
def test_the_default_check_catches_a_fault_written_blind(path, name):
    contract = path.stem.replace("_", "-")
    done = check(f"{path}:{name}", "--contract", contract, "--shrink-time", 0, cases=None)
    assert done.status == 1, done


def test_a_budget_too_small_to_meet_every_situation_is_inconclusive():
    done = check(TARGETS / "with_integers.py", "--contract", PARLAY, cases=3)
    assert done.status == 3 and done.result["verdict"] == "inconclusive"
    assert 0 in done.result["situations"].values() and "Raise --cases" in done.text


def test_a_situation_that_the_limits_rule_out_is_not_required_and_is_listed():
    done = check(TARGETS / "with_integers.py", "--contract", REFUND, "--limit", "zero_refunds=no")
    assert done.status == 0 and done.result["out_of_reach"] == ["a refund of zero"]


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


def test_one_seed_gives_one_run_whatever_the_jobs():
    arguments = TARGETS / "with_integers.py", "--contract", REFUND
    one, two = (check(*arguments, "--jobs", jobs, cases=1500).result for jobs in (1, 2))
    assert one["cases"] == two["cases"] == 1535 and one["situations"] == two["situations"]
