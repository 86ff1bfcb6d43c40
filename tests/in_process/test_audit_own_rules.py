"""Audits by laws, and of answers that are decimal, within a tolerance, or one of several."""

import json
from decimal import Decimal
from pathlib import Path

import pytest
from support import write
from support.exports import own, refusal

from lastcent.conformance._stored.report_files import read_report

RULES = """
    from lastcent.oracles import *

    AMOUNTS = ListOf(Money(0, 10**6), 1, 9)

    @law(debits=AMOUNTS, credits=AMOUNTS)
    def trial_balance(debits, credits):
        assert sum(debits) == sum(credits), "debits equal credits"

    @law(prices=AMOUNTS, voucher=Money(1, 10**6))
    def discounts(prices, voucher, answer):
        assert sum(answer) == min(voucher, sum(prices)), "the discounts add up"

    @law(gross=Money(1, 10**6))
    def split(gross, answer):
        assert answer["net"] + answer["tax"] == gross, "the parts add up"

    @oracle(price=Number(0, 10**4, places=2))
    def gross(price):
        return rounded(price * 1.19, "half-up", places=2)

    @oracle(loan=Money(1000, 10**8))
    def accrued(loan):
        return within(loan / 3, abs=1)

    @oracle(amount=Money(0, 10**6))
    def half(amount):
        return either(0, "refused") if amount < 100 else rounded(amount / 2, "half-either")
"""
BALANCE = "Account,debits,credits / Cash,10.01, / Sales,,{}"


def audit(contract, lines, **options):
    return own(contract, lines, RULES, **options)


@pytest.mark.parametrize("total", ["", " / Total,10.01,10.00"])
def test_a_law_judges_the_record_itself(total):
    report = audit("trial-balance", BALANCE.format("10.00") + total, one_record=True)
    (result,) = report.results
    assert (report.exit_status, result.audit.totals[0].net) == (1, 1)
    assert result.failures[0].broken_laws == ["debits equal credits"]
    assert "0.01" in result.failures[0].message


def test_a_record_that_keeps_the_law_passes_only_as_a_whole():
    (result,) = audit("trial-balance", BALANCE.format("10.01"), one_record=True).results
    assert (result.verdict, result.unchecked_fields) == ("pass", [])
    assert "--one-record" in refusal(audit, "trial-balance", BALANCE.format("10.01"))


def test_a_law_judges_a_recorded_answer_that_is_a_list():
    rows = "id,prices,voucher,expected / a,5.00,1.00,0.50 / a,5.00,,0.50 / b,9.00,2.00,1.99"
    assert audit("discounts", rows, id="id").results[0].audit.ids == ["b"]
    assert "--unit" in refusal(audit, "discounts", "prices,voucher,expected / 5,1,1")


def test_a_law_judges_a_recorded_answer_with_keys():
    columns = ["expected.net=Net", "expected.tax=Tax"]
    rows = "gross,Net,Tax / 1.19,1.00,0.19 / 2.38,2.00,0.39 / 7.00,6.00,"
    found = audit("split", rows, column=columns).results[0].audit
    assert (found.records, found.differing, found.unanswered) == (2, 1, 1)


@pytest.mark.parametrize(
    ("contract", "rows", "net"),
    [
        ("gross", "price,expected / $10.00,$11.90 / 100,119 / 1.01,1.21", Decimal("0.01")),
        ("accrued", "loan,expected / 10.00,3.33 / 30.00,10.005 / 60.00,20.02", 2),
        ("half", "amount,expected / 0.50,refused / 1.01,0.50 / 1.01,0.51 / 3.01,1.52", 1),
    ],
)
def test_only_the_last_answer_is_not_acceptable(contract, rows, net):
    audit(contract, rows, mismatches="wrong.csv", report="audit.json")
    found = read_report(Path("audit.json")).results[0].audit
    assert (found.ids, found.totals[0].net) == ([f"export.csv, line {rows.count(' / ') + 1}"], net)
    assert audit(contract, rows, mismatches="wrong.csv").exit_status == 1


@pytest.mark.parametrize(
    ("contract", "case", "answers"),
    [
        ("gross", {"price": "10.00"}, [11.9, "11.90", 11.91]),
        ("half", {"amount": 5}, [0, "refused", "declined"]),
        ("split", {"gross": 5}, [{"net": 4, "tax": 1}, {"net": 5, "tax": 0}, {"net": 5, "tax": 1}]),
    ],
)
def test_a_case_file_too(contract, case, answers):
    lines = (json.dumps({"input": case, "expected": answer}) for answer in answers)
    write("a.jsonl", "\n".join(lines))
    report = audit(contract, "", files=["a.jsonl"], decimals=None)
    assert report.results[0].audit.ids == ["a.jsonl, line 3"]


def test_a_recorded_boolean_is_not_taken_for_the_number_that_is_right():
    write("a.jsonl", json.dumps({"input": {"amount": 5}, "expected": False}))
    assert "expected" in refusal(lambda: audit("half", "", files=["a.jsonl"], decimals=None))
