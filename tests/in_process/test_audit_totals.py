"""A row is a total because of its sums. A record is never lost to its label."""

import random

import pytest
from support import ALLOCATION
from support.exports import audited, export, own, records, refusal

HEADER = "merchant,amount,expected"
SHOP_A = "Shop A,100.00,3.20 / Shop A,200.00,6.10"


def read(report):
    audit = report.results[0].audit
    return report.exit_status, audit.records, audit.export.files[0].passed_over


@pytest.mark.parametrize("row", ["Total,100.00,99.99", "Total,100.01,3.21", ",100.00,99.99"])
def test_a_row_that_is_not_the_sums_is_a_record_whatever_its_label(row):
    assert read(own("card-fee", f"{HEADER} / Shell,100.00,3.20 / {row}")) == (1, 2, [])


@pytest.mark.parametrize("label", ["Total for Shop A", "Shop A Total", "Total March", "", "合計"])
@pytest.mark.parametrize("options", [{}, {"id": "merchant"}])
def test_a_row_of_true_sums_is_passed_over_and_counted(label, options):
    lines = f"{HEADER} / Shell,100.00,3.20 / BP,200.00,6.10 / {label},300.00,9.30"
    assert read(own("card-fee", lines, **options)) == (0, 2, [4])


@pytest.mark.parametrize("label", ["{} Total", "{} Ergebnis", "小計", ""])
def test_subtotals_with_a_group_of_one_and_a_grand_total(label):
    rows = [HEADER, SHOP_A, f"{label.format('Shop A')},300.00,9.30", "Shop B,50.00,1.75"]
    rows += [f"{label.format('Shop B')},50.00,1.75", "Alle,350.00,11.05"]
    assert read(own("card-fee", " / ".join(rows))) == (0, 3, [4, 6, 7])


def test_a_total_of_a_run_in_the_middle():
    lines = f"{HEADER} / BP,50.00,1.75 / {SHOP_A} / Shop A Total,300.00,9.30 / Esso,10.00,0.60"
    assert read(own("card-fee", lines)) == (1, 4, [5])


@pytest.mark.parametrize(("last", "totals"), [("", []), (" / All,100.00,10.00", [6])])
def test_a_record_that_equals_a_sum_by_chance_stays_a_record(last, totals):
    lines = f"{HEADER} / A,10.00,1.00 / B,20.00,2.00 / C,30.00,3.00 / D,40.00,4.00{last}"
    assert read(own("commission", lines, set="rate=0.1")) == (0, 4, totals)


def test_two_equal_records_are_both_compared():
    assert read(own("card-fee", f"{HEADER} / Shell,100.00,3.20 / BP,100.00,3.20")) == (0, 2, [])


def test_a_row_with_a_date_of_its_own_is_a_record():
    lines = "read,kwh,expected / 2026-01-01,1,0.26 / 2026-01-02,2,0.52 / 2025-01-03,3,0.78"
    assert read(own("energy", lines)) == (1, 3, [])


def test_a_total_may_have_its_label_in_a_column_of_the_contract():
    lines = "read,kwh,expected / 2026-01-01,1,0.26 / 2026-01-02,2,0.52 / January,3,0.78"
    assert read(own("energy", lines)) == (0, 2, [4])


def test_the_last_item_of_a_record_is_no_total():
    rows = [["a", "", 1, 25], ["b", 7, 1, 7], ["a", "", 1, 25], ["a", 100, 2, 50]]
    export([["id", "total", "weights", "expected"], rows[1], rows[0], *rows[2:]])
    assert read(audited(ALLOCATION, id="id")) == (0, 2, [])


def test_any_grouping_with_labelled_totals_gives_just_the_records():
    chance = random.Random(1)
    rows, kept = [], []
    for group in range(300):
        amounts = [chance.choice([10, 20, 30]) for _ in range(chance.randint(1, 4))]
        rows += [[f"Shop {group}", amount, 1] for amount in amounts]
        rows += [[f"Total {group}", sum(amounts), len(amounts)]]
        kept += amounts
    export([["shop", "total", "weights"], *rows, ["", sum(kept), len(kept)]])
    assert [record.calls[0]["total"] for record in records(ALLOCATION)] == kept


@pytest.mark.parametrize("label", ["March", "小計"])
def test_a_lone_subtotal_needs_no_word_for_it(label):
    lines = f"{HEADER} / {SHOP_A} / {label},300.00,9.30 / Esso,10.00,0.60"
    assert read(own("card-fee", lines)) == (1, 3, [4])


@pytest.mark.parametrize(
    ("marks", "merchant"),
    [
        (["P-1", "P-2", "P-3"], "Esso"),
        (["2026-03-01"] * 3, "Esso"),
        (["2026-03-01", "2026-03-02", "2026-03-03"], ""),
    ],
)
def test_a_wrong_payment_with_a_date_or_serial_number_is_no_total(marks, merchant):
    rows = ["Shell,100.00,3.20", "BP,200.00,6.10", f"{merchant},300.00,9.30"]
    lines = " / ".join(map(",".join, zip(["ref", *marks], [HEADER, *rows], strict=True)))
    assert read(own("card-fee", lines)) == (1, 3, [])


def test_a_second_payment_to_a_merchant_called_total_is_compared():
    lines = f"ref,{HEADER} / P1,Shell,100.00,9.99 / P2,Total,100.00,9.99"
    assert read(own("card-fee", lines)) == (1, 2, [])


@pytest.mark.parametrize("merchant", ["Shell", "Total"])
def test_a_wrong_payment_with_the_label_of_the_one_above_is_no_total(merchant):
    rows = [f"{merchant},{figures}" for figures in ("100.00,3.20", "100.00,3.20", "200.00,6.40")]
    assert read(own("card-fee", " / ".join([HEADER, *rows]))) == (1, 3, [])


def test_a_wrong_payment_with_the_label_of_an_earlier_record_is_no_total():
    lines = f"{HEADER} / Shell,100.00,3.20 / BP,200.00,6.10 / Shell,300.00,9.30"
    assert read(own("card-fee", lines)) == (1, 3, [])


def test_an_answer_that_cannot_be_read_makes_no_total():
    assert "line 3" in refusal(own, "card-fee", f"{HEADER} / Shell,100.00,3.20 / Total,100.00,NaN")


@pytest.mark.parametrize(
    "lines",
    [
        "read,kwh,expected,x / 2026-01-01,1,0.26,a / 2026-01-02,2,0.52,b / 2025-12-31,3,0.78,Total",
        "read,kwh,expected,vat / 2026-01-01,1,0.26,1 / 2026-01-02,2,0.52,2 / ,3,0.78,3",
    ],
)
def test_a_total_may_have_a_date_or_sum_an_ignored_column(lines):
    assert read(own("energy", lines)) == (0, 2, [4])


def test_a_label_left_blank_as_a_ditto_makes_no_total():
    lines = "payer,amounts,expected / Ann,1.50,1.50 / ,1.50,1.50 / Bob,2.00,5.00"
    assert read(own("running-balance", lines, one_record=True)) == (1, 1, [])
