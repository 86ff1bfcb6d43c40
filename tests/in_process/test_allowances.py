"""Living with a known bug: allowed faults and errors, laws alone, and comparing two versions."""

from dataclasses import replace

import pytest
from support.fakes import Die, FakeClock, FakeTarget, Hang, simulate
from support.fees import FEES, Fees, RefundsNetted, right_fee

from lastcent.conformance._contracts.allowed_errors import allowance_for, allowed_error
from lastcent.conformance._targets.target import NoAnswer

netted_fee = RefundsNetted.under({}).answer
PYTHON = """Traceback (most recent call last):
  File "/app/old.py", line 2, in first_try
    1 / 0
ZeroDivisionError: division by zero

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/app/adapter.py", line 9, in journal
    book.close(day)
  File "/app/books/ledger.py", line 41, in close_day
    return totals[account]
  File "/usr/lib/python3.11/collections/__init__.py", line 1126, in __getitem__
    raise Missing(key)
books.models.Entry.DoesNotExist: 'cash'
"""
NODE = """TypeError: Cannot read properties of undefined (reading 'total')
    at Book.close (file:///app/books/ledger.mjs:41:12)
    at async file:///app/adapter.mjs:9:3
"""


@pytest.mark.parametrize(
    ("message", "allowance", "covered"),
    [
        (PYTHON, "DoesNotExist@ledger.py:close_day", True),
        (PYTHON, "Entry.DoesNotExist@books/ledger.py:41", True),
        (PYTHON, "DoesNotExist@close_day", True),
        (PYTHON, "DoesNotExist@books\\ledger.py", True),
        (PYTHON, "DoesNotExist@ledger.py:4", False),
        (PYTHON, "DoesNotExist@edger.py", False),
        (PYTHON, "DoesNotExist@adapter.py:close_day", False),
        (PYTHON, "DoesNotExist@cash", False),
        (PYTHON, "DoesNotExist@first_try", False),
        (PYTHON, "NotExist@close_day", False),
        (PYTHON, "ZeroDivisionError@first_try", False),
        (NODE, "TypeError@ledger.mjs:close", True),
        (NODE, "TypeError@adapter.mjs:9", True),
        (NODE, "RangeError@ledger.mjs", False),
        ("HTTP 500: the day is empty", "HTTP 500@day is empty", True),
        ("HTTP 500: out of memory", "HTTP 500@day is empty", False),
    ],
    ids=lambda value: value if "@" in str(value) else "",
)
def test_an_error_is_allowed_by_its_type_and_place(message, allowance, covered):
    assert allowed_error(allowance).covers(message) is covered


def test_the_allowance_that_is_suggested_names_the_users_own_innermost_call():
    assert allowance_for(PYTHON) == "DoesNotExist@ledger.py:close_day"
    assert allowance_for(NODE) == "TypeError@ledger.mjs:close"
    assert allowance_for("HTTP 500: no") is None


def raising_on_refunds(answer):
    return lambda case: NoAnswer("error", PYTHON) if min(case["amounts"]) < 0 else answer(case)


@pytest.mark.parametrize("allowance", ["DoesNotExist@close_day", "fees.DoesNotExist@close_day"])
def test_the_search_goes_on_past_an_allowed_error_and_names_what_it_hides(allowance):
    result = simulate(FEES, raising_on_refunds(right_fee), allow=[allowance])
    assert result.verdict == "pass" and result.allowed["DoesNotExist@close_day"] > 0
    assert result.hidden == ["a refund", "refunds-netted"]
    floored = raising_on_refunds(Fees.under({"rounding": "floor"}).answer)
    (failure,) = simulate(FEES, floored, allow=[allowance]).failures
    assert failure.kind == "wrong-answer"


@pytest.mark.parametrize("allowance", ["DoesNotExist@open_day", "journal.DoesNotExist@close_day"])
def test_an_error_elsewhere_still_fails(allowance):
    assert simulate(FEES, raising_on_refunds(right_fee), allow=[allowance]).verdict == "fail"


def test_an_allowed_error_on_most_cases_is_no_pass():
    result = simulate(FEES, lambda case: NoAnswer("error", PYTHON), allow=["DoesNotExist@journal"])
    assert result.verdict == "inconclusive" and "99 of 99 raised an allowed error" in result.reason


def test_an_allowed_fault_is_not_among_those_that_a_pass_must_expose():
    result = simulate(FEES, netted_fee, allow=["refunds-netted"])
    assert (result.verdict, result.known_faults.exposed) == ("pass", ["total-capped"])


def test_laws_only_passes_another_policy_and_fails_a_broken_law():
    result = simulate(FEES, lambda case: right_fee(case) + 1, laws_only=True)
    assert result.verdict == "pass" and result.laws_only and "breaks no law" in result.notes[0]
    assert result.known_faults.exposed == ["refunds-netted"]
    (failure,) = simulate(FEES, netted_fee, laws_only=True).failures
    assert failure.broken_laws == ["a fee is never negative"]
    assert simulate(FEES, lambda case: 1 // 0, laws_only=True).verdict == "fail"


def test_laws_only_is_refused_for_a_contract_with_no_law():
    class Lawless(Fees):
        def laws(self, case, answer):
            return ()

    result = simulate(replace(FEES, oracle=Lawless), lambda case: -1, laws_only=True)
    assert result.verdict == "error" and "would check nothing" in result.reason


def on_refunds(trouble):
    def answer(case):
        if min(case["amounts"]) >= 0:
            return right_fee(case)
        if isinstance(trouble, int):
            return right_fee(case) + trouble
        raise trouble

    return answer


@pytest.mark.parametrize("trouble", [NameError, Hang, Die])
def test_no_answer_where_the_old_version_gave_a_wrong_one_is_a_regression(trouble):
    result = simulate(FEES, on_refunds(1), on_refunds(trouble))
    assert result.verdict == "fail" and result.failures[0].change == "regression"
    assert simulate(FEES, on_refunds(trouble), on_refunds(1), shrink_time=0).verdict != "fail"


def test_an_allowed_answer_counts_as_right_on_either_side():
    def otherwise_wrong(case):
        return netted_fee(case) + 10**6 * (netted_fee(case) != right_fee(case))

    allow = ["refunds-netted"]
    assert simulate(FEES, netted_fee, otherwise_wrong, allow=allow).verdict == "fail"
    assert simulate(FEES, right_fee, netted_fee, allow=allow).verdict == "pass"
    fixed = simulate(FEES, otherwise_wrong, netted_fee, allow=allow)
    assert fixed.verdict == "pass" and [failure.change for failure in fixed.failures] == ["fix"]


def test_a_hang_that_both_sides_share_does_not_make_a_slow_answer_a_regression():
    def answer(case):
        if min(case["amounts"]) < -100_000:
            raise Hang
        return right_fee(case)

    def seconds(case):
        return 5 if new.starts > 1 else 0.001

    clock = FakeClock()
    new = FakeTarget(answer, clock, call_seconds=seconds)
    result = simulate(FEES, FakeTarget(answer, clock), new, cases=99, shrink_time=0)
    assert result.verdict == "pass" and result.wrong_in_both > 0
