"""What an audit read, and what it did not compare, are facts in its report."""

import json
from pathlib import Path

import pytest
from support import ALLOCATION, REFUND, write
from support.exports import audited, export

from lastcent.conformance import CannotRun
from lastcent.reports import render

SPLIT = {"contract": ALLOCATION, "input": {"total": 1, "weights": [1, 2]}, "expected": [0, 1]}
ORDER = {"earned": 10, "order_total": 300, "refunds": [100, 100, 100], "balance": 8}
CLAWBACK = {"claws": [3, 4, 3], "balance": 0, "debt": 2}


def last_line(report):
    return " ".join(render(report).strip().rpartition("\n\n")[2].split())


def facts(report):
    return report.results[0].audit


def case_file(*records):
    return str(write("cases.jsonl", "".join(json.dumps(record) + "\n" for record in records)))


def test_a_whole_record_leaves_nothing_to_say():
    report = audited(REFUND, case_file({"input": ORDER, "expected": CLAWBACK}))
    assert last_line(report) == "PASS: 1 record compared, and none differs"


def test_blank_items_of_a_list_are_counted():
    header = ["id", "total", "weights", "expected"]
    export([header, ["A", 100, 1, 34], ["A", "", 1, ""], ["A", "", 1, ""]])
    assert facts(audited(ALLOCATION, id="id")).blanks == {"parts": 2}


def test_the_lines_read_and_the_columns_ignored_are_stated_with_no_warning():
    write("export.csv", 'Splits\ntotal,weights,expected,note\n5,1,5,x\n7,1,7,"see\n9,1,8,old"\n')
    report = audited(ALLOCATION)
    (file,) = facts(report).export.files
    assert (file.header_line, file.last_line, file.rows, file.ignored_columns) == (
        2,
        5,
        2,
        ["note"],
    )
    assert (report.exit_status, report.results[0].warnings) == (0, [])


def test_a_missing_column_inside_a_field_is_named():
    row = {"lines.quantity": 1, "lines.price": 1000, "lines.percent_off": 0, "lines.amount_off": 0}
    row |= {"lines.rate": 20, "discount": 0, "inclusive": "false", "expected.by_rate.0": 1000}
    export([row])
    assert facts(audited("invoice-totals")).blanks == {"by_rate.tax": 1}


def test_a_field_that_only_some_records_have_is_counted():
    partial = {"input": ORDER, "expected": CLAWBACK | {"debt": None}}
    report = audited(REFUND, case_file({"input": ORDER, "expected": CLAWBACK}, partial, partial))
    assert facts(report).lacking == {"debt": 2}


def test_records_of_other_contracts_and_under_other_rules_are_counted():
    own = SPLIT | {"expected": [1, 0], "rules": {"leftover": "first"}}
    name = case_file(SPLIT, own, {"contract": REFUND, "input": ORDER, "expected": {"debt": 9}})
    report = audited(ALLOCATION, name)
    assert (facts(report).under_own_rules, facts(report).other_contracts) == (1, {REFUND: 1})
    assert last_line(report).endswith(
        f"1 record of {REFUND} left out; 1 record held to its own rules"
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
    audit = facts(audited("payouts", name, oracles="rule.py", mismatches="wrong.csv"))
    assert (audit.ids, audit.totals[0].net) == (["unpaid", "unpaid, wrapped"], -1400)
    assert audit.blanks == {"answer": 1}


@pytest.mark.parametrize(("amount", "status"), [(700, 1), (0, 0)])
def test_a_seller_with_no_row_in_an_export_was_not_paid(amount, status):
    write("rule.py", RULE)
    header = ["id", "sales.seller", "sales.amount", "expected.key", "expected"]
    export([header, ["A", "ann", 500, "ann", 500], ["A", "bob", amount, "", ""]])
    report = audited("payouts", id="id", oracles="rule.py")
    assert (report.exit_status, bool(facts(report).blanks)) == (status, not status)


@pytest.mark.parametrize(("payments", "told"), [(1, 0), (2, 1)])
def test_a_second_payment_beside_the_rows_of_a_list_is_counted(payments, told):
    write("bets.csv", "id,legs.price,legs.result,stake_cents\n" + "B,2,win,100\n" * 2)
    export(
        [["id", "expected.payout", "day"], *(["B", 400, day] for day in range(payments))],
        "paid.csv",
    )
    (result,) = audited("parlay-settlement", "bets.csv", "paid.csv", id="id").results
    assert (result.verdict, result.audit.export.repeated_answers) == ("pass", told)


def test_a_second_payment_is_counted_when_the_first_is_on_an_items_row():
    header = "id,legs.price,legs.result,stake_cents,expected.payout,expected.factor\n"
    write("bets.csv", f"{header}B,2,win,100,400,4\nB,2,win,,,\nB,,,,400,\n")
    (result,) = audited("parlay-settlement", "bets.csv", id="id").results
    assert (result.verdict, result.audit.export.repeated_answers) == ("pass", 1)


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


def test_an_export_with_no_record_beside_one_that_has_some_is_stated():
    write("may.csv", "total,weights,expected\n5,1,5\n")
    write("june.csv", "total,weights,expected\n")
    report = audited(ALLOCATION, "may.csv", "june.csv")
    assert [file.rows for file in facts(report).export.files] == [1, 0]


def test_a_key_that_the_rule_gives_only_for_some_inputs_is_due_for_those():
    source = """
        from lastcent.oracles import Money, oracle

        @oracle(amount=Money(0, 10**6))
        def extras(amount):
            return {"net": amount} if amount < 5000 else {"net": amount - 100, "discount": 100}
    """
    paid = case_file({"input": {"amount": 6000}, "expected": {"net": 5900}})
    assert audited("extras", paid, oracles=[str(write("rule.py", source))]).verdict == "fail"


def test_a_records_other_keys_are_named():
    report = audited(ALLOCATION, case_file(SPLIT | {"actual": [1, 0], "id": 1}, SPLIT | {"by": 1}))
    assert facts(report).ignored_keys == ["actual", "by"]


def test_a_report_is_not_audited_since_it_holds_the_oracles_own_answers():
    results = [{"contract": ALLOCATION, "failures": [SPLIT | {"actual": [1, 0]}]}]
    with pytest.raises(CannotRun, match="own report.*lastcent replay"):
        audited(ALLOCATION, case_file({"verdict": "fail", "results": results}))


@pytest.mark.parametrize(("key", "told"), [(None, True), ("row", True), ("order", False)])
def test_lists_that_no_id_joins_are_named(key, told):
    rows = [["a", 1, 0, 1, 0], ["a", 2, 0, 2, 0]]
    export([["order", "row", "total", "weights", "expected"], *rows])
    assert facts(audited(ALLOCATION, id=key)).export.row_by_row == told
