"""Whatever an audit did not compare is on its last line."""

import json
from pathlib import Path

import pytest
from support import ALLOCATION, REFUND, run, write
from support.exports import audited, export

from lastcent.conformance import CannotRun
from lastcent.reports import render

SPLIT = {"contract": ALLOCATION, "input": {"total": 1, "weights": [1, 2]}, "expected": [0, 1]}
ORDER = {"earned": 10, "order_total": 300, "refunds": [100, 100, 100], "balance": 8}
CLAWBACK = {"claws": [3, 4, 3], "balance": 0, "debt": 2}


def last_line(report):
    return " ".join(render(report).strip().rpartition("\n\n")[2].split())


def case_file(*records):
    return str(write("cases.jsonl", "".join(json.dumps(record) + "\n" for record in records)))


def test_a_whole_record_leaves_nothing_to_say():
    report = audited(REFUND, case_file({"input": ORDER, "expected": CLAWBACK}))
    assert last_line(report) == "PASS: 1 record compared, and none differs"


def test_blank_items_of_a_list_are_counted():
    header = ["id", "total", "weights", "expected"]
    export([header, ["A", 100, 1, 34], ["A", "", 1, ""], ["A", "", 1, ""]])
    assert last_line(audited(ALLOCATION, id="id")).endswith("; 2 values of parts not recorded")


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        (["9,1,8,", "HEADER", "5,1,5,"], "line 1: this looks like a record"),
        (["HEADER", '5,1,5,"', '9,1,8,"'], "line 2: a quote here"),
        (["HEADER", '5,1,5,"Oak', "9,1,8,", '7,1,7,27"'], "line 2: a quote here"),
        (["Payouts,2026,,", "HEADER", '5,1,5,"12 High St,', 'Flat 3, Leeds"'], None),
    ],
)
def test_a_record_above_the_header_or_inside_stray_quotes_gets_a_warning(lines, told):
    text = "\n".join(lines).replace("HEADER", "total,weights,expected,note")
    report = audited(ALLOCATION, str(write("paid.csv", text)))
    assert last_line(report).endswith("; 1 warning" if told else "none differs")
    assert not told or told in " ".join(render(report).split())


def test_a_missing_column_inside_a_field_is_named():
    row = {"lines.quantity": 1, "lines.price": 1000, "lines.percent_off": 0, "lines.amount_off": 0}
    row |= {"lines.rate": 20, "discount": 0, "inclusive": "false", "expected.by_rate.0": 1000}
    export([row])
    assert "1 value of by_rate.tax not recorded" in last_line(audited("invoice-totals"))


def test_a_field_that_only_some_records_have_is_counted():
    partial = {"input": ORDER, "expected": CLAWBACK | {"debt": None}}
    report = audited(REFUND, case_file({"input": ORDER, "expected": CLAWBACK}, partial, partial))
    assert last_line(report).endswith("none differs; debt not checked in 2 records")


def test_records_of_other_contracts_and_under_other_rules_are_counted():
    own = SPLIT | {"expected": [1, 0], "rules": {"leftover": "first"}}
    name = case_file(SPLIT, own, {"contract": REFUND, "input": ORDER, "expected": {"debt": 9}})
    assert last_line(audited(ALLOCATION, name)).endswith(
        "none differs; 1 record held to its own rules; 1 record of other contracts left out"
    )


RULE = """
    from lastcent.oracles import ListOf, Money, Name, oracle
    @oracle(sales=ListOf({"seller": Name(), "amount": Money(0, 10**6)}, 1, 5))
    def payouts(sales):
        paid = {}
        for sale in sales:
            paid[sale["seller"]] = paid.get(sale["seller"], 0) + sale["amount"]
        return paid
"""
SALES = {"sales": [{"seller": "ann", "amount": 500}, {"seller": "bob", "amount": 700}]}
FLAGS = "--oracle", "rule.py", "--contract", "payouts", "--mismatches", "wrong.csv"


def test_a_mapping_that_lacks_a_key_differs_however_it_is_written():
    write("rule.py", RULE)
    answers = {
        "whole": {"bob": 700, "ann": 500},
        "wrapped": {"answer": {"bob": 700, "ann": 500}},
        "blank": {"ann": 500, "bob": None},
        "unpaid": {"ann": 500},
        "unpaid, wrapped": {"answer": {"ann": 500}},
    }
    name = case_file(*({"id": id, "input": SALES, "expected": answers[id]} for id in answers))
    done = run("audit", name, *FLAGS)
    assert done.status == 1 and "-1,400" in done.text, done
    assert done.text.endswith("FAIL: 2 of 5 records differ; 1 value of answer not recorded")


@pytest.mark.parametrize(("amount", "status"), [(700, 1), (0, 0)])
def test_a_seller_with_no_row_in_an_export_was_not_paid(amount, status):
    write("rule.py", RULE)
    header = ["id", "sales.seller", "sales.amount", "expected.key", "expected"]
    export([header, ["A", "ann", 500, "ann", 500], ["A", "bob", amount, "", ""]])
    done = run("audit", "export.csv", "--id", "id", *FLAGS)
    assert done.status == status and ("not recorded" in done.text) == (not status), done


def test_a_row_that_is_repeated_whole_under_one_id_gets_a_warning():
    row = ["A", "2.50", "decimal", "american", "+150"]
    export([["id", "price", "source", "target", "expected"], row, row])
    report = audited("odds-conversion", id="id")
    assert last_line(report) == "PASS: 1 record compared, and none differs; 1 warning"
    assert "second payment" in report.results[0].warnings[0]


@pytest.mark.parametrize(("payments", "told"), [(1, 0), (2, 1)])
def test_a_second_payment_beside_the_rows_of_a_list_gets_a_warning(payments, told):
    write("bets.csv", "id,legs.price,legs.result,stake_cents\n" + "B,2,win,100\n" * 2)
    write("paid.csv", "id,expected.payout\n" + "B,400\n" * payments)
    (result,) = audited("parlay-settlement", "bets.csv", "paid.csv", id="id").results
    assert (result.verdict, len(result.warnings)) == ("pass", told)


def test_a_second_payment_gets_a_warning_when_the_first_is_on_an_items_row():
    header = "id,legs.price,legs.result,stake_cents,expected.payout,expected.factor\n"
    write("bets.csv", f"{header}B,2,win,100,400,4\nB,2,win,,,\nB,,,,400,\n")
    (result,) = audited("parlay-settlement", "bets.csv", id="id").results
    assert (result.verdict, len(result.warnings)) == ("pass", 1)


def test_a_footnote_mark_is_no_digit():
    export([["total", "weights", "expected"], [100, 1, "100\u00b9"]])
    with pytest.raises(CannotRun, match="line 2"):
        audited(ALLOCATION)


def test_a_record_with_a_key_called_results_is_not_taken_for_a_report():
    with pytest.raises(CannotRun, match="line 2"):
        audited(ALLOCATION, case_file(SPLIT, {"results": []}))


def test_an_earlier_report_is_withdrawn_before_the_records_are_read():
    audited(ALLOCATION, case_file(SPLIT), report=["audit.json"])
    assert json.loads(Path("audit.json").read_text())["verdict"] == "pass"
    with pytest.raises(CannotRun):
        audited(ALLOCATION, case_file(SPLIT, {"input": 5}), report=["audit.json"])
    assert json.loads(Path("audit.json").read_text())["verdict"] == "error"


def test_a_file_whose_name_is_not_utf_8():
    name = Path(case_file(SPLIT)).rename("caf\udce9.jsonl")
    assert audited(ALLOCATION, str(name), report=["audit.json"]).verdict == "pass"


def test_an_export_with_no_record_beside_one_that_has_some_gets_a_warning():
    write("may.csv", "total,weights,expected\n5,1,5\n")
    write("june.csv", "total,weights,expected\n")
    report = audited(ALLOCATION, "may.csv", "june.csv")
    assert last_line(report).endswith("; 1 warning") and "june.csv" in report.results[0].warnings[0]


def test_a_key_that_the_rule_gives_only_for_some_inputs_is_due_for_those():
    source = """
        from lastcent.oracles import Money, oracle

        @oracle(amount=Money(0, 10**6))
        def extras(amount):
            return {"net": amount} if amount < 5000 else {"net": amount - 100, "discount": 100}
    """
    paid = case_file({"input": {"amount": 6000}, "expected": {"net": 5900}})
    assert audited("extras", paid, oracles=[str(write("rule.py", source))]).verdict == "fail"


@pytest.mark.parametrize("key", ["actual", "Output", "paid", "parts", "allocation"])
def test_another_answer_beside_the_one_compared_is_named(key):
    report = audited(ALLOCATION, case_file(SPLIT | {key: [1, 0]}, SPLIT | {key: [0, 1]}))
    assert last_line(report).endswith(f"; `{key}` not compared in 1 record")


def test_a_report_is_not_audited_since_it_holds_the_oracles_own_answers():
    results = [{"contract": ALLOCATION, "failures": [SPLIT | {"actual": [1, 0]}]}]
    with pytest.raises(CannotRun, match="own report.*lastcent replay"):
        audited(ALLOCATION, case_file({"verdict": "fail", "results": results}))


@pytest.mark.parametrize("crash", [{"actual": None}, {"error": "ZeroDivisionError"}])
def test_a_crash_beside_the_answer_compared_is_named(crash):
    report = audited(ALLOCATION, case_file(SPLIT | crash, SPLIT | {"error": None}))
    assert last_line(report).endswith(f"; `{next(iter(crash))}` not compared in 1 record")


@pytest.mark.parametrize(
    "column",
    [
        "actual",
        "Actual Parts",
        "parts",
        "allocation",
        "Paid",
        "Fee charged",
        "Deducted",
        "ERP allocation (cents)",
        "note",
    ],
)
def test_a_column_that_seems_to_hold_another_answer_gets_a_warning(column):
    export([["total", "weights", "expected", column], [5, 1, 5, 4]])
    assert last_line(audited(ALLOCATION)).endswith("differs" if column == "note" else "1 warning")


@pytest.mark.parametrize(
    ("column", "words"),
    [("Units", "If it holds"), ("erp_units_sent", "If it holds"), ("Rounding", "is a house rule")],
)
def test_a_column_named_for_part_of_the_contract_or_for_a_rule_gets_a_warning(column, words):
    header = ["amount", "currency.code", "currency.places", "expected.minor", column]
    export([header, ["1.25", "USD", 2, 125, 124]])
    assert words in "".join(audited("minor-units").results[0].warnings)


@pytest.mark.parametrize(("key", "told"), [(None, True), ("row", True), ("order", False)])
def test_lists_that_no_id_joins_are_named(key, told):
    rows = [["a", 1, 0, 1, 0], ["a", 2, 0, 2, 0]]
    export([["order", "row", "total", "weights", "expected"], *rows])
    line = last_line(audited(ALLOCATION, **{"id": key} if key else {}))
    assert line.endswith("each row was a case of its own" if told else "differs")


def test_an_audit_of_the_kits_own_export_says_so():
    run("export", ALLOCATION, "--cases", 3, "--output", "hard.jsonl")
    assert last_line(audited(ALLOCATION, "hard.jsonl")).endswith("like lastcent's own export")
