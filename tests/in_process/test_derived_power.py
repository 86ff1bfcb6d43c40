"""What the kinds and the solver find with no generator written for a contract."""

import json

import as_own_rules
import pytest
from support import ALLOCATION, CORPUS, REFUND, corpus, seeds
from support.fakes import simulate

from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.conformance._contracts.registry import find_contract
from lastcent.strategies._internal import Sweep


def faults_of(contract):
    """The catalogued faults and three blind sets, each as a function of a case."""
    name, spread = contract.replace("-", "_"), find_contract(contract).oracle.spread
    found = {fault.name: fault.variant.under({}).answer for fault in find_contract(contract).faults}
    for folder in ("blind_one", "blind_two", "blind_three"):
        for fault in corpus.faults_in(CORPUS / folder / f"{name}.py"):
            function = fault.load()
            found[fault.id] = (lambda case, f=function: f(**case)) if spread else function
    return found


@pytest.mark.unmeasured
@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("contract", [REFUND, ALLOCATION])
def test_a_short_own_rule_catches_the_faults_of_the_contract_that_it_restates(contract, seed):
    rule = contract_of(getattr(as_own_rules, contract.replace("-", "_")))
    hidden = faults_of(contract)
    assert len(hidden) >= 49

    def is_right(function, solved):
        try:
            return function(json.loads(json.dumps(solved.case))) == solved.answer
        except Exception:
            return False

    for solved in Sweep(bind(rule, {}, {}).generator, seed).cases(20_000):
        hidden = {name: one for name, one in hidden.items() if is_right(one, solved)}
        if not hidden:
            break
    assert list(hidden) == []


def test_hypothesis_takes_part_in_a_check():
    result = simulate(ALLOCATION, lambda case: as_own_rules.allocation(**case), cases=1000)
    assert result.verdict == "pass" and result.sources["Hypothesis"] == 100
