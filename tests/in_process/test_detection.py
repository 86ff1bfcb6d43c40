"""The generators find faults by themselves. `make test-seeds` repeats some on many seeds."""

import re
from dataclasses import replace
from pathlib import Path

import classic
import pytest
from support import CONTRACTS, CORPUS, PARLAY, REFUND, TARGETS, TIEOUT, corpus, seeds, write
from support.brief import briefly
from support.fakes import simulate
from support.terms import terms

from lastcent.conformance._contracts.answers import gives, named
from lastcent.conformance._contracts.registry import find_contract
from lastcent.strategies._internal import Sweep

CLASSIC = {
    "each_refund_rounded": (REFUND, ["each-refund-rounded"], {}),
    "cumulative_floored": (REFUND, [], {"rounding": "floor"}),
    "payout_to_nearest": (PARLAY, [], {"payout_rounding": "half-up"}),
    "payout_rounded_up": (PARLAY, [], {"payout_rounding": "ceil"}),
    "difference_reversed": (TIEOUT, [], {"difference": "subledger-minus-control"}),
    "difference_absolute": (TIEOUT, ["difference-absolute"], {}),
}


@pytest.mark.unmeasured
@pytest.mark.parametrize("seed", seeds(20))
@pytest.mark.parametrize("name", briefly(CLASSIC, every=2))
def test_with_no_vectors_a_classic_fault_is_found_shrunk_and_named(name, seed):
    contract_name, faults, rules = CLASSIC[name]
    contract, function = replace(find_contract(contract_name), vectors=()), getattr(classic, name)
    target = (lambda case: function(**case)) if contract.oracle.spread else function
    result = simulate(contract, target, seed=seed, cases=300)
    (failure,) = result.failures
    case = failure.input
    assert result.verdict == "fail" and "vectors" not in result.sources
    assert len(case.get("refunds", ())) <= 2 and len(case.get("legs", ())) <= 1
    assert sum(map(len, [case.get("control", ()), *case.get("sub", {}).values()])) <= 1
    assert all(len(number.replace(".", "")) <= 3 for number in re.findall(r"[\d.]+", str(case)))
    assert (failure.diagnosis.faults, failure.diagnosis.rules) == (faults, rules)
    assert failure.diagnosis.cases >= 200


@pytest.mark.unmeasured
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


@pytest.mark.unmeasured
@pytest.mark.parametrize(("name", "share"), [("blind_three", 0.85), ("blind_commerce", 0.7)])
def test_a_short_check_catches_most_faults_of_the_corpus(name, share):
    """These two sets cover every contract. `make test-seeds` requires every fault of every set."""
    faults = [fault for path in corpus.files(name) for fault in corpus.faults_in(path)]
    catches = corpus.first_catches(faults, seed=1, cases=corpus.EARLY)
    assert len(faults) >= 70 and sum(map(bool, catches.values())) >= share * len(faults)


@pytest.mark.seeds
@pytest.mark.parametrize("path", corpus.files(), ids=corpus.name_of)
def test_the_default_check_catches_every_fault_of_the_corpus(path):
    faults = corpus.faults_in(path)
    catches = corpus.first_catches(faults, seed=1)
    assert catches and {name for name, number in catches.items() if number is None} == set()


@pytest.mark.seeds
@pytest.mark.parametrize("path", sorted(CORPUS.glob("*/*/right.py")), ids=corpus.name_of)
def test_the_right_version_of_a_vendors_rule_passes(path):
    catches = corpus.first_catches(corpus.faults_in(path), seed=1, cases=2000)
    assert list(catches.values()) == [None]


@pytest.mark.unmeasured
def test_the_corpus_blames_only_a_wrong_function_and_keeps_state_and_flags_apart():
    source = f"""
        import decimal, runpy
        from math import floor
        _right = runpy.run_path({str(TARGETS / "with_integers.py")!r})["allocation"]
        _calls = []

        def right_in_decimals(total, weights):
            return tuple(map(decimal.Decimal, _right(total, weights)))

        def seventh_call(total, weights):
            _calls.append(total)
            return _right(total, weights) if len(_calls) < 7 else 1 / 0

        def ninth_call(total, weights):
            _calls.append(total)
            return _right(total, weights) if len(_calls) < 9 else []

        def right_under_another_rule(total, weights):
            return _right(total, weights)

        right_under_another_rule.flags = {{"rules": {{"leftover": "last"}}}}
    """
    faults = corpus.faults_in(write(Path("set/allocation.py").absolute(), source))
    right, seventh, ninth, other_rule = corpus.first_catches(faults, 1, cases=1000).values()
    assert (right, seventh, ninth) == (None, 7, 9) and other_rule <= corpus.EARLY
