"""Where no cause fits exactly: the nearest one, and the limit inside which a failure stops."""

from itertools import islice

import msgspec
import pytest
from support import ALLOCATION, JOURNAL, PARLAY, REFUND, TIEOUT
from support.fakes import FakeClock, FakeTarget, simulate
from support.terms import terms

from lastcent import oracles
from lastcent.conformance import Contract
from lastcent.conformance._contracts.answers import named
from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.conformance._contracts.registry import find_contract
from lastcent.conformance._triage.weighing import Answer, Scales
from lastcent.reports._terminal import result_text
from lastcent.strategies._internal import Sweep


def allocation(case, **rules):
    return oracles.allocation(case["total"], case["weights"], **rules)


def said(result):
    return " ".join(result_text(result).split())


def answers_of(target, bound, count):
    for case, right, _ in islice(Sweep(bound.generator, 1).cases(), count):
        given = target(case)
        yield Answer(case, named(bound.oracle, given), given != right)


def test_the_nearest_cause_is_a_hint_with_its_count_and_a_small_case_that_it_misses():
    def target(case):
        return allocation(case, leftover="last" if len(case["weights"]) == 4 else "largest-weight")

    result = simulate(ALLOCATION, target)
    (failure,) = result.failures
    hint, missed = failure.hint, failure.hint.unexplained.input
    assert failure.diagnosis is None and hint.nearest == "leftover=largest-weight"
    assert 0 < hint.misses < hint.wrong_explained < hint.wrong
    assert f"all but {hint.misses:,} of {hint.cases:,} answers" in said(result)
    assert target(failure.input) == allocation(failure.input, leftover="largest-weight")
    assert target(missed) != allocation(missed, leftover="largest-weight")
    assert missed["total"] == 1 and sorted(missed["weights"]) == [0, 0, 1, 1]


def test_a_hint_may_join_two_rules_and_counts_its_misses_exactly():
    def target(case):
        answer = oracles.refund_clawback(case, rounding="floor", shortfall="forgive")
        return {**answer, "debt": 7} if len(case["refunds"]) == 5 else answer

    bound = terms(REFUND)
    answers = list(answers_of(target, bound, 600))
    found = Scales(bound, answers, FakeClock(), deadline=1).weigh()
    assert {part.label for part in found.best} == {
        "rounding=floor",
        "shortfall=forgive",
    }
    assert len(found.misses) == sum(len(a.case["refunds"]) == 5 for a in answers) > 0


def test_a_fault_like_no_known_one_gets_no_hint():
    result = simulate(ALLOCATION, lambda case: [part + 3 for part in allocation(case)])
    (failure,) = result.failures
    assert (failure.diagnosis, failure.hint, failure.limit_hint) == (None, None, None)


def test_a_fit_on_too_few_answers_is_only_a_hint():
    slow = FakeTarget(lambda case: allocation(case, leftover="first"), call_seconds=1)
    result = simulate(ALLOCATION, slow, time=40, shrink_time=30)
    assert result.failures[0].diagnosis is None
    assert result.failures[0].hint.nearest == "leftover=first"
    assert "too few to be sure" in said(result)


def test_many_deviations_cost_few_answers_each_and_broken_ones_are_passed_over():
    built_in, solved = find_contract(REFUND), []

    class Picky(built_in.oracle):
        def __init__(self, rules):
            super().__init__(rules)
            if (rules.method, rules.rounding) == ("remaining", "ceil"):
                raise oracles.InvalidInput("not together")

        def solve(self, case):
            solved.append(1)
            return super().solve(case)

    contract = Contract(Picky, built_in.generator)
    for extra in range(60):

        @contract.fault(f"off-by-{extra}", "", "")
        class Off(Picky):
            def points(self, rate, cents, extra=extra):
                assert extra, "a broken fault"
                return super().points(rate, cents) + extra

    bound = bind(contract, {}, {})
    answers = list(answers_of(lambda c: {**oracles.refund_clawback(c), "debt": -1}, bound, 1000))
    solved.clear()
    found = Scales(bound, answers, FakeClock(), deadline=1).weigh()
    assert (found.fitting, found.best, found.finished) == ((), (), True)
    # There are about 4,600 explanations, and 1,000 answers.
    assert len(solved) < 10_000


def short_of_rows(case):
    return oracles.subledger_tieout({**case, "control": case["control"][:30]})


def narrow_total(case):
    return allocation({**case, "total": case["total"] if abs(case["total"]) < 2**31 else 0})


def three_decimals(case):
    legs = [
        [price[: price.find(".") + 4] if "." in price else price, r] for price, r in case["legs"]
    ]
    if any(float(price) <= 1 for price, _ in legs):
        return ["0.0000", -1]
    return list(oracles.parlay_settlement(legs, case["stake_cents"]))


def no_zero_weights(case):
    return allocation(case) if all(case["weights"]) else 1 // 0


def no_reversals(case):
    if any(command["op"] == "reverse" for command in case["commands"]):
        raise NotImplementedError
    return oracles.journal(case)


@pytest.mark.unmeasured
@pytest.mark.parametrize(
    ("contract", "target", "limit"),
    [
        (ALLOCATION, narrow_total, {"max_amount": 10**9}),
        (PARLAY, three_decimals, {"price_places": 3}),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_the_limit_at_which_failures_stop_is_named_and_ends_them(contract, target, limit):
    result = simulate(contract, FakeTarget(target, call_seconds=0.005), cases=300)
    hint = result.failures[0].limit_hint
    assert {hint.key: hint.value} == limit and hint.flags in said(result)
    pasted = msgspec.toml.decode("\n".join(hint.config))[contract]["limits"]
    assert simulate(contract, target, cases=300, seed=2, limits=pasted).failures == []


def small_totals_only(case):
    return allocation(case) if abs(case["total"]) < 5000 else 1 // 0


@pytest.mark.parametrize(
    ("contract", "target"),
    [
        (TIEOUT, short_of_rows),
        (ALLOCATION, no_zero_weights),
        (ALLOCATION, small_totals_only),
        (JOURNAL, no_reversals),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_no_switch_and_no_low_ceiling_is_advised(contract, target):
    result = simulate(contract, FakeTarget(target, call_seconds=0.005), cases=300, shrink_time=10)
    assert result.failures and not any(failure.limit_hint for failure in result.failures)


def test_no_limit_is_offered_that_would_hide_a_named_cause_at_everyday_amounts():
    @oracles.oracle(amount=oracles.Money(1, 10**8))
    def fee(amount):
        return oracles.rounded(amount * 29 / 1000, "half-up")

    result = simulate(contract_of(fee), lambda case: round(case["amount"] * 29 / 1000), cases=1000)
    (failure,) = result.failures
    assert failure.input == {"amount": 500} and failure.diagnosis
    assert failure.limit_hint is None


def test_a_limit_that_only_fits_the_cases_so_far_is_not_named():
    sent = []

    def target(case):
        # Small totals go wrong too, but only in cases that the search did not reach.
        sent.append(case)
        late = len(sent) > 3000 and len(case["weights"]) == 3 and abs(case["total"]) < 10**4
        return [0] if late else narrow_total(case)

    (failure, *_) = simulate(ALLOCATION, target, cases=99).failures
    assert len(sent) > 3000 and abs(failure.input["total"]) == 2**31
    assert failure.limit_hint is None
