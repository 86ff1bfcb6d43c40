"""What an audit counts, says and writes."""

import csv
import json
from pathlib import Path

import pytest
from support import ALLOCATION, PARLAY, REFUND, TIEOUT, write
from support.exports import audited, export

from lastcent.conformance import CannotRun
from lastcent.reports import render

BETS = [
    ["bet", "legs.price", "legs.result", "stake_cents", "expected.payout"],
    ["over", "2.5", "win", "10.00", "25.03"],
    ["right", "2", "win", "1.00", "3.00"],
    ["under", "3", "win", "1000.00", "1999.00"],
    ["right", "1.5", "win", "", ""],
    ["open", "2", "win", "1.00", ""],
]


def bets(**options):
    return audited(PARLAY, **{"id": "bet", "decimals": 2} | options)


def mismatches():
    with open("wrong.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_the_report_counts_names_and_totals_the_differences():
    export(BETS)
    report = bets(mismatches="wrong.csv")
    (result,) = report.results
    assert (report.exit_status, result.unchecked_fields) == (1, ["factor"])
    audit = result.audit
    assert (audit.records, audit.differing, audit.unanswered) == (3, 2, 1)
    assert audit.ids == ["over", "under"]
    (total,) = audit.totals
    assert (total.field, total.too_high_by, total.too_low_by) == ("payout", 3, -100100)
    assert total.net == -100097
    text = " ".join(render(report).split())
    assert "1 too high +0.03 the book overpays" in text
    assert "1 too low -1,001.00 the bettor is underpaid" in text
    assert text.endswith("FAIL: 2 of 3 records differ; 1 more with no answer; factor not checked")
    assert mismatches() == [
        ["id", "line", "field", "recorded", "right", "difference"],
        ["over", "2", "payout", "25.03", "25.00", "0.03"],
        ["under", "4", "payout", "1999.00", "3000.00", "-1001.00"],
    ]


@pytest.mark.parametrize("form", ["text", "json", "junit", "markdown", "html"])
def test_every_format_has_the_findings(form):
    export([BETS[0], ["<b>&\x1b[2J", *BETS[1][1:]]])
    text = render(bets(), form)
    assert "the book overpays" in text
    assert "\x1b" not in text and "eed 0" not in text
    assert form in ("text", "json") or "<b>&" not in text


def test_limits_on_generated_cases_do_not_stop_an_audit():
    export([BETS[0], *([["big", "2", "win", "1.00", f"{2**70}.00"]] * 70)])
    report = bets(limits={"max_legs": 3})
    assert (report.exit_status, report.results[0].audit.records) == (0, 1)


def test_the_declared_rules_decide():
    export([BETS[0], ["a", "1.335", "win", "1.00", "1.34"], ["b", "2.5", "win", "1.00", "2.50"]])
    assert bets().exit_status == 1
    assert bets(rules={"payout_rounding": "half-up"}).exit_status == 0


def test_a_rule_that_accepts_several_answers_accepts_each():
    export([["id", "total", "weights", "expected"], [1, 1, 1, 0], [1, 1, 1, 1]])
    assert audited(ALLOCATION, id="id").exit_status == 1
    assert audited(ALLOCATION, id="id", rules={"leftover": "any"}).exit_status == 0


def test_a_blank_beside_an_item_is_not_recorded_and_shifts_nothing():
    header = ["id", "total", "weights", "expected.parts"]
    export([header, [1, 6, 1, ""], [1, 6, 2, 2], [1, 6, 3, 4]])
    audited(ALLOCATION, id="id", mismatches="wrong.csv")
    assert mismatches()[1:] == [["1", "4", "parts[2]", "4", "3", "1"]]


def test_a_blank_list_of_names_says_that_there_are_none():
    row = {"id": 1, "as_of": 5, "control.day": 1, "control.amount": -5, "sub.customer": "acme"}
    row |= {"sub.day": 1, "sub.amount": -5, "expected.control": -5, "expected.credit_balances": ""}
    export([row])
    audited(TIEOUT, id="id", mismatches="wrong.csv")
    assert mismatches()[1:] == [["1", "2", "credit_balances", "[]", '["acme"]', ""]]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        *((name, f"'{name}") for name in ["=1+1", "+1", "-1+2", "@SUM(A1)", "007", "1-2", "1E5"]),
        *((name, f"'{name}") for name in ["MAR-26", "1234567890123456", "'x"]),
        *((name, name) for name in ["1001", "a;=b", 'say "a"', "Zoë"]),
        ("a\n=b", "a\\n=b"),
    ],
)
def test_text_stays_text_in_the_mismatches(name, written):
    export([BETS[0], [name, *BETS[1][1:]]])
    bets(mismatches="wrong.csv")
    assert mismatches()[1][0] == written
    assert Path("wrong.csv").read_text("utf-8").split("\n")[1].startswith('"')
    assert bets(mismatches="wrong.csv").exit_status == 1


def test_an_audit_that_stops_leaves_the_older_mismatches_and_its_input_alone():
    export(BETS)
    bets(mismatches="wrong.csv")
    older = mismatches()
    export([*BETS, ["bad", "0.5", "win", "1.00", "0.50"]])
    with pytest.raises(CannotRun, match="export.csv, line 7, id bad: .*legs"):
        bets(mismatches="wrong.csv")
    assert mismatches() == older
    with pytest.raises(CannotRun, match="reads its records from it"):
        bets(mismatches="export.csv")


EDITS = {
    "an added column": lambda text: text.replace("\n", ",seen\n"),
    "a note beside a row": lambda text: text.replace("0.03\n", "0.03,refunded\n"),
    "a note below": lambda text: text + "call the bank\n",
    "another file": lambda text: "older",
}


@pytest.mark.parametrize("edit", EDITS)
def test_only_the_kits_own_mismatches_are_replaced(edit):
    export(BETS)
    write("wrong.csv", "")
    assert bets(mismatches="wrong.csv").verdict == bets(mismatches="wrong.csv").verdict
    edited = EDITS[edit](Path("wrong.csv").read_text())
    write("wrong.csv", edited)
    with pytest.raises(CannotRun, match="Cannot write wrong.csv"):
        bets(mismatches="wrong.csv")
    assert Path("wrong.csv").read_text() == edited


@pytest.mark.parametrize("rows", [BETS[:1], [BETS[0], BETS[-1]], [row[:-1] for row in BETS]])
def test_a_file_with_no_answer_does_not_pass(rows):
    export(rows)
    with pytest.raises(CannotRun, match="nothing to compare"):
        bets()


ORDER = {"earned": 10, "order_total": 300, "refunds": [100, 100, 100], "balance": 8}


def case_file(*records):
    return str(write("cases.jsonl", "".join(json.dumps(record) + "\n" for record in records)))


def test_a_case_file_may_record_any_part_of_an_answer():
    name = case_file(
        {"id": "a", "input": ORDER, "expected": {"claws": [3, None, "3"]}},
        {"id": 7, "input": ORDER, "expected": {"Debt": 3, "balance": None}},
        {"input": ORDER, "expected": {"claws": [3, 4]}},
        {"input": ORDER, "expected": {"claws": [3, 3, 4]}, "rules": {"rounding": "floor"}},
        {"input": ORDER},
    )
    audit = audited(None, name).results[0].audit
    assert (audit.records, audit.unanswered, audit.ids) == (4, 1, ["7", "cases.jsonl, line 3"])
    assert [(total.field, total.net) for total in audit.totals] == [("debt", 1), ("claws", -3)]


@pytest.mark.parametrize(
    ("expected", "options", "words"),
    [
        ({"dept": 2}, {}, "Did you mean 'debt'"),
        ({"debt": "2.00"}, {}, "line 1: expected.debt"),
        ({"debt": "2.000"}, {}, "line 1: expected.debt"),
        ({"debt": 2}, {"decimals": 2}, "Leave out --decimals"),
        ({"debt": 2}, {"id": "order"}, "Correct --id"),
    ],
)
def test_a_slip_in_a_case_file_is_refused(expected, options, words):
    with pytest.raises(CannotRun, match=words):
        audited(REFUND, case_file({"input": ORDER, "expected": expected}), **options)


@pytest.mark.parametrize("total", ["10.000", '"10.000"'])
def test_a_whole_number_that_may_have_a_thousands_mark_is_refused(total):
    write("cases.jsonl", f'{{"input": {{"total": {total}, "weights": [1]}}, "expected": [10]}}')
    with pytest.raises(CannotRun, match="line 1: input.total"):
        audited(ALLOCATION, "cases.jsonl")
