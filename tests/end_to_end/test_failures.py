"""How failures are shrunk, told apart, confirmed and explained."""

import json
from functools import partial

import pytest
import support
from classic import each_refund_rounded
from support import (
    PARLAY,
    REFUND,
    TARGETS,
    adapter,
    reported,
    run,
)

from lastcent import oracles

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
    flags = "--contract", PARLAY, "--shrink-time", 0
    done = reported("replay", "cases.jsonl", "--target", "adapter.py", *flags)
    assert done.result["contract"] == PARLAY
    assert [failure["kind"] for failure in done.result["failures"]] == ([kind] if kind else [])


def test_a_cap_is_read_off_the_answers_and_a_limit_is_offered_for_an_error():
    adapter("""
        def parlay_settlement(legs, stake_cents):
            factor, payout = right.parlay_settlement(legs, stake_cents)
            assert stake_cents <= 10**7, "too high a stake"
            return factor, min(payout, 25_000_000)
    """)
    done = check("adapter.py")
    capped, refused = done.result["failures"]
    assert "--rule parlay-settlement.payout_cap=25000000" in done.out and "Breaks" not in done.out
    assert "--limit parlay-settlement.max_stake=10000000" in done.out
    advice = f"{capped['diagnosis']['flags']} {refused['limit_hint']['flags']}"
    assert check("adapter.py", *advice.split()).status == 0
