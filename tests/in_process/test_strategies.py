"""The public Hypothesis strategies, as a user's own test meets them."""

import json
import math
import random

import pytest
from hypothesis import Phase, find, given, settings
from support.choices import rebuilt

from lastcent import oracles, strategies
from lastcent.conformance._contracts.built_in import BUILT_IN
from lastcent.oracles import Day, ListOf, Money, Name, Number, oracle
from lastcent.strategies._derived import Derived
from lastcent.strategies._sweep import Sweep

DERIVED = [contract for contract in BUILT_IN if issubclass(contract.generator, Derived)]
each_contract = pytest.mark.parametrize("contract", DERIVED, ids=lambda contract: contract.name)


def smallest(strategy, condition):
    phases = Phase.generate, Phase.shrink
    budget = settings(max_examples=500, database=None, phases=phases)
    return find(strategy, condition, settings=budget, random=random.Random(1))


@pytest.mark.unmeasured
@pytest.mark.seeds
def test_thirty_refunds_shrink_to_thirty_zeros():
    found = smallest(strategies.refund_sequences(), lambda order: len(order["refunds"]) >= 30)
    assert found == {"earned": 0, "order_total": 1, "refunds": [0] * 30, "balance": 0}


def test_an_own_rule_shrinks_to_its_smallest_case():
    row = {"who": Name(), "on": Day("2020-01-01", "2030-12-31"), "rate": Number(0, 99, places=2)}

    @oracle(rows=ListOf(row, 0, 20), amount=Money(5, 10**9))
    def rule(rows, amount):
        return amount

    found = smallest(strategies.cases(rule), lambda case: case["rows"][1:] and case["amount"] > 99)
    assert found == {"rows": [{"who": "a", "on": "2020-01-01", "rate": "0"}] * 2, "amount": 100}


def test_a_users_test_finds_a_fault_that_needs_the_solver():
    def in_doubles(order):
        refunded = min(order["order_total"], sum(order["refunds"]))
        clawed = math.floor(order["earned"] * refunded / order["order_total"] + 0.5)
        return clawed != sum(oracles.refund_clawback(order)["claws"])

    budget = settings(max_examples=200, database=None, phases=[Phase.generate])
    strategy = strategies.cases(oracles.refund_clawback)
    assert find(strategy, in_doubles, settings=budget, random=random.Random(1))


@each_contract
def test_a_case_is_built_again_from_its_own_choices(contract):
    """Shrinking depends on it: it starts by handing those choices back to Hypothesis."""
    generator = contract.generator(contract.oracle.under({}), contract.generator.limits_type())
    for solved in Sweep(generator, 3).cases(150):
        assert rebuilt(generator.kind, solved.case) == solved.case


@each_contract
def test_every_public_oracle_has_a_strategy_of_inputs_that_it_accepts(contract):
    function, seen = getattr(oracles, contract.name.replace("-", "_")), set()

    @settings(max_examples=25)
    @given(strategies.cases(function))
    def users_test(case):
        function(**case) if contract.oracle.spread else function(case)
        seen.add(json.dumps(case))

    users_test()
    assert len(seen) >= 18


@given(strategies.refund_sequences(rules={"earn_rate": "1/100"}, limits={"max_refunds": 2}))
def test_a_strategy_takes_rules_and_limits(order):
    assert len(order["refunds"]) <= 2 and order["earned"] == (order["order_total"] + 50) // 100


def test_what_is_no_oracle_is_refused():
    with pytest.raises(TypeError, match="@oracle"):
        strategies.cases(len)
