"""How failures are shrunk, told apart, confirmed and explained."""

import json
from functools import partial

import pytest
import support
from classic import each_refund_rounded
from support import (
    JOURNAL,
    PARLAY,
    REFUND,
    TARGETS,
    TIEOUT,
    adapter,
    reported,
    run,
)

from lastcent import oracles
from lastcent.conformance._triage.reducer import MOST_CALLS

pytestmark = pytest.mark.unmeasured

# Enough cases for Hypothesis to take part.
check = partial(support.check, cases=300)
EACH_ROUNDED = f"{TARGETS / 'classic.py'}:each_refund_rounded", "--contract", REFUND


def test_the_report_of_a_wrong_answer():
    done = check(*EACH_ROUNDED)
    assert (
        """\
  Input     earned=1  order_total=2  refunds=[1, 1]  balance=0
  Answer    Field     Expected  Got  Difference
            claws[1]         0    1  +1 point: the member loses too much
            debt             1    2  +1 point: the member owes too much
  Working   refund 1: 1 of 2 refunded; 1 x 1/2 = 0.5 rounds half-up to 1; 1 owed
              in all, less 0 already clawed = 1
            refund 2: 2 of 2 refunded; 1 x 2/2 = 1 rounds half-up to 1; 1 owed
              in all, less 1 already clawed = 0, but the target gave 1
  Breaks    the law that no more points are clawed than were earned
  Cause """
        in done.out
    )
    assert "\x1b" not in done.out and "seed 1" in done.out
    steps = [step["input"] for step in done.failure["shrink_steps"]]
    assert len(steps) > 1 and steps[-1] == done.failure["input"]
    assert all(each_refund_rounded(step) != oracles.refund_clawback(step) for step in steps)


@pytest.mark.parametrize("flags", [[], ["--no-save"]])
def test_the_repeat_command_repeats(flags):
    failure = check(*EACH_ROUNDED, "--limit", "max_amount=500", *flags).failure
    again = run("-c", failure["repeat"], program="sh")
    assert again.status == 1 and "refunds=[1, 1]" in again.out and "max_amount=500" in again.out


def test_an_exception_is_shrunk_and_shows_the_targets_traceback():
    adapter("""
        def refund_clawback(x):
            1 / (len(x["refunds"]) - 3)
            return right.refund_clawback(x)
    """)
    done = check("adapter.py")
    assert done.failure["kind"] == "error"
    assert done.failure["input"] == {
        "earned": 0,
        "order_total": 1,
        "refunds": [0, 0, 0],
        "balance": 0,
    }
    assert "in refund_clawback" in done.out and "ZeroDivisionError" in done.out
    assert "worker.py" not in done.out


def test_two_unrelated_faults_are_both_reported():
    adapter("""
        def subledger_tieout(x):
            answer = right.subledger_tieout(x)
            if x["as_of"] == 0:
                raise KeyError("day")
            return {**answer, "difference": abs(answer["difference"])}
    """)
    failures = {one["kind"]: one for one in check("adapter.py").result["failures"]}
    assert set(failures) == {"wrong-answer", "error"}
    assert failures["wrong-answer"]["diagnosis"]["faults"] == ["difference-absolute"]


def test_a_fault_that_is_not_in_the_catalogue_is_not_blamed_on_one_that_is():
    adapter("""
        from classic import each_refund_rounded
        def refund_clawback(x):
            return (each_refund_rounded if x["balance"] < 10**6 else right.refund_clawback)(x)
    """)
    done = check("adapter.py")
    assert done.failure["diagnosis"] is None and "No known fault or house rule" in done.text


def test_all_the_causes_that_fit_are_listed():
    diagnosis = check(TARGETS / "catalogued.py", env={"FAULT": "names-sorted-utf16"}).failure[
        "diagnosis"
    ]
    assert diagnosis["fits"] == ["name_order=any", "names-sorted-utf16"]
    assert diagnosis["faults"] == ["names-sorted-utf16"]


def test_a_cache_with_a_short_key_is_order_dependent_after_one_call():
    adapter("""
        cache = {}
        def parlay_settlement(legs, stake_cents):
            return cache.setdefault(str(legs), right.parlay_settlement(legs, stake_cents))
    """)
    (failure,) = check("adapter.py").result["failures"]
    (earlier,) = failure["earlier_inputs"]
    assert failure["kind"] == "order-dependent"
    assert earlier["legs"] == failure["input"]["legs"] and len(earlier["legs"]) == 1
    again = reported("replay", failure["saved"], "--target", "adapter.py")
    assert again.failure["kind"] == "order-dependent"


def test_a_target_that_breaks_for_good_gives_no_false_minimum():
    adapter("""
        calls = []
        def allocation(total, weights):
            calls.append(1)
            return right.allocation(total, weights) if len(calls) <= 5 else []
    """)
    failure = check("adapter.py").failure
    assert failure["kind"] == "order-dependent" and len(failure["earlier_inputs"]) == 5


def test_a_flaky_target_is_called_flaky_with_how_often():
    adapter("""
        import random
        def allocation(total, weights):
            return right.allocation(total, weights) if random.random() < 0.9 else [total, 1, 1]
    """)
    (failure,) = check("adapter.py").result["failures"]
    assert failure["kind"] == "flaky" and "more tries" in failure["notes"][0]


def test_a_failure_that_needs_100_rows_shrinks_to_100_trivial_ones():
    adapter("""
        def subledger_tieout(x):
            return right.subledger_tieout({**x, "control": x["control"][:99]})
    """)
    failure = check("adapter.py", "--contract", TIEOUT).failure
    rows = failure["input"]["control"]
    assert len(rows) == 100 and {abs(number) for row in rows for number in row} == {0, 1}
    assert failure["input"]["sub"] == {} and failure["shrink_calls"] < MOST_CALLS
    assert not any("budget" in note for note in failure["notes"])


def test_a_journal_failure_reads_as_a_story_up_to_the_first_wrong_result():
    done = check(TARGETS / "catalogued.py", env={"FAULT": "reversed-entry-left-out"})
    assert done.result["contract"] == JOURNAL
    story = done.failure["working"]
    assert [line.split()[1] for line in story] == ["post", "reverse", "balance"]
    assert "-> 0, but the target gave" in story[-1]


def test_unfinished_work_is_labelled():
    notes = " ".join(check(*EACH_ROUNDED, "--shrink-time", 0).failure["notes"])
    assert "Shrinking stopped" in notes and "Not confirmed" in notes


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ("(factor, float(payout))", None),
        ("[factor, Decimal(payout)]", None),
        ("[factor, Fraction(payout)]", None),
        ("[factor, str(payout)]", None),
        ("[factor, payout + Decimal('1e-20')]", "wrong-answer"),
        ("[factor + '0', payout]", "wrong-answer"),
        ("[factor, True if payout == 1 else payout]", "malformed"),
        ("[factor, float('nan')]", "malformed"),
        ("[factor, f'{payout}.0']", "malformed"),
        ("[Decimal(factor), payout]", "malformed"),
        ("[factor, payout, 0]", "malformed"),
        ("{factor, payout}", "malformed"),
        ("['\\ud800', payout]", "malformed"),
        ("[factor, 10**5000]", "malformed"),
        ("None", "malformed"),
    ],
)
def test_answers_agree_by_exact_value(answer, kind):
    adapter(f"""
        from decimal import Decimal
        from fractions import Fraction
        def parlay_settlement(legs, stake_cents):
            factor, payout = right.parlay_settlement(legs, stake_cents)
            return {answer}
    """)
    lines = (json.dumps({"legs": [["1.5", "win"]], "stake_cents": n}) for n in (1, 10**9))
    with open("cases.jsonl", "w") as file:
        file.write("\n".join(lines))
    done = reported("replay", "cases.jsonl", "--target", "adapter.py", "--shrink-time", 0)
    assert done.result["contract"] == PARLAY
    assert [failure["kind"] for failure in done.result["failures"]] == ([kind] if kind else [])


@pytest.mark.parametrize("change", ["del answer['debt']", "answer['note'] = 1"])
def test_a_missing_or_extra_key_is_malformed(change):
    adapter(f"""
        def refund_clawback(x):
            answer = right.refund_clawback(x)
            {change}
            return answer
    """)
    assert check("adapter.py", cases=1).failure["kind"] == "malformed"


def test_a_cap_is_read_off_the_answers_and_a_limit_is_offered_for_an_error():
    adapter("""
        def parlay_settlement(legs, stake_cents):
            factor, payout = right.parlay_settlement(legs, stake_cents)
            assert len(legs) <= 12, "too many legs"
            return factor, min(payout, 25_000_000)
    """)
    done = check("adapter.py")
    capped, refused = done.result["failures"]
    assert "--rule parlay-settlement.payout_cap=25000000" in done.out and "Breaks" not in done.out
    assert "--limit parlay-settlement.max_legs=12" in done.out
    advice = f"{capped['diagnosis']['flags']} {refused['limit_hint']['flags']}"
    assert check("adapter.py", *advice.split()).status == 0
