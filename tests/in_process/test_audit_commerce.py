"""Exports of invoices, conversions and receivables, as a finance team has them."""

import pytest
from support import write
from support.exports import audited, records

from lastcent.conformance import CannotRun

INVOICES = """\
Invoice;lines.quantity;lines.price;lines.percent_off;lines.amount_off;lines.rate;discount;\
inclusive;expected.tax;expected.by_rate.tax
R-1;2,5;1.000,005 €;10 %;0;19 %;0,00;No;428,20 €;0,70 €
R-1;1;10,00 €;0 %;0;7 %;;;;427,51 €
"""


def test_an_invoice_with_fractions_of_a_cent_percentages_and_one_place_of_a_pair():
    write("export.csv", INVOICES)
    (record,) = records("invoice-totals", id="invoice", decimals=2)
    first = {"quantity": "2.5", "price": "100000.5", "percent_off": "10", "amount_off": 0}
    assert record.calls[0]["lines"][0] == first | {"rate": "19"}
    (total,) = audited("invoice-totals", id="invoice", decimals=2).results[0].audit.totals
    assert (total.field, total.net) == ("by_rate.tax", 1)


CONVERSION = """\
amount,source.code,source.places,source.rate,target.code,target.places,target.rate,expected
100,EUR,2,1,USD,2,1.085,{}
"""


def test_a_nested_record_and_a_currency_with_other_decimals():
    write("export.csv", CONVERSION.format("109"))
    assert audited("currency-conversion").exit_status == 0
    write("export.csv", CONVERSION.format("108.50"))
    assert audited("currency-conversion", decimals=2).exit_status == 0
    write("export.csv", CONVERSION.format("16250").replace("USD,2,1.085", "JPY,0,162.5"))
    with pytest.raises(CannotRun, match="line 2, column target.places: .* 0 decimals"):
        audited("currency-conversion", decimals=2)


def test_invoices_payments_and_the_report_in_three_files():
    header = "customer,invoices.id,invoices.date,invoices.due,invoices.amount\n"
    write("a.csv", f"{header}acme,7,1/15/26,2/14/26,100.00\nacme,8,3/20/26,4/19/26,50.00\n")
    header = "customer,credits.date,credits.amount,credits.invoice\n"
    write("b.csv", f"{header}acme,20 Feb 2026,30.00,7\nacme,25 Mar 2026,5.00,\n")
    header = "customer,as_of,edges,expected.buckets\n"
    write("c.csv", f"{header}acme,2026-03-31,0,50.00\nacme,,30,(5.00)\nacme,,,71.00\n")
    files = "a.csv", "b.csv", "c.csv"
    audited("receivables-ageing", *files, id="customer", decimals=2, mismatches="wrong.csv")
    with open("wrong.csv") as file:
        assert file.readlines()[1:] == ['"acme",4,"buckets[2]",71.00,70.00,1.00,"c.csv"\n']
