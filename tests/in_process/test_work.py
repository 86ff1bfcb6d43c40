"""The work that an own rule's cases take is bounded, by counting and not by the clock."""

from itertools import islice

import pytest
from support import REPO

from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of, contracts_in
from lastcent.oracles import Money, oracle, require
from lastcent.strategies._internal import Sweep


@pytest.fixture(scope="module")
def accrual():
    return contracts_in(REPO / "tests" / "benchmarks" / "loops" / "rule.py")[1]


def test_solving_is_a_small_share_of_the_work_and_long_cases_are_still_tried(accrual, monkeypatch):
    generator, rounds = bind(accrual, {}, {}).generator, []
    sweep, run = Sweep(generator, 1), generator.oracle.run
    next(sweep.block(0))
    list(islice(sweep.block(1), 30))

    def counted(*arguments):
        answer = run(*arguments)
        rounds.append(generator.oracle.rounds)
        return answer

    monkeypatch.setattr(generator.oracle, "run", counted)
    cases = list(islice(sweep.constructed(2), 400))
    days = [solved.case["days"] for solved in cases]
    assert sum(rounds) < 1.5 * sum(days) and sum(days) < 500 * len(days) and max(days) > 5000
    assert max(len(solved.working) for solved in cases) < 300
    given = [solved for solved in cases if generator.is_worth_mutants(solved)]
    assert 0 < sum(solved.case["days"] for solved in given) < sum(days) / 2


def test_a_block_does_not_depend_on_what_was_made_before(accrual):
    first, second = (Sweep(bind(accrual, {}, {}).generator, 1) for _ in range(2))
    list(islice(first.block(1), 20))
    blocks = [[solved.case for solved in islice(sweep.block(2), 40)] for sweep in (first, second)]
    assert blocks[0] == blocks[1]


def test_a_rule_that_refuses_most_drawn_cases_takes_few_runs_for_each_one_sent(monkeypatch):
    (credit,) = contracts_in(REPO / "examples" / "proration" / "rule.py")
    generator, runs = bind(credit, {}, {}).generator, []
    sweep, run = Sweep(generator, 1), generator.oracle.run
    list(islice(sweep.constructed(1), 30))
    monkeypatch.setattr(generator.oracle, "run", lambda *given: runs.append(1) or run(*given))
    assert len(list(islice(sweep.constructed(2), 1000))) == 1000 and len(runs) < 2800


def test_a_condition_that_few_drawn_cases_reach_is_mended_too():
    amount = Money(0, 10**9)

    @oracle(first=amount, second=amount, fee=amount)
    def rule(first, second, fee):
        require(first == second + 987_654)
        require(7 * fee == 864_192)
        return first

    assert len(list(Sweep(bind(contract_of(rule), {}, {}).generator, 1).cases(50))) == 50
