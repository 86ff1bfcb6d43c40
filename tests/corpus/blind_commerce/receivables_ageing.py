"""Ten faulty implementations of receivables-ageing, under its default rules.

The set is model-written from the contracts alone, with no sight of the generators or oracles.
Each public function is the right implementation with one step changed.
"""

from bisect import bisect_left
from datetime import date, timedelta


def _age(as_of, day):
    return (as_of - day).days


def _report(
    x,
    age=_age,
    key=lambda invoice_id: invoice_id,
    applies=lambda credit, invoice: True,
    bucket=bisect_left,
    shown=lambda left, invoice: left,
):
    invoices = [
        {**row, "left": row["amount"]} for row in x["invoices"] if row["date"] <= x["as_of"]
    ]
    by_id = {key(invoice["id"]): invoice for invoice in invoices}
    items = []
    for credit in x["credits"]:
        if credit["date"] > x["as_of"]:
            continue
        invoice = None if credit["invoice"] is None else by_id.get(key(credit["invoice"]))
        if invoice and applies(credit, invoice):
            invoice["left"] -= credit["amount"]
        else:
            items.append((credit["date"], -credit["amount"]))
    items += [(invoice["due"], shown(invoice["left"], invoice)) for invoice in invoices]

    as_of, buckets = date.fromisoformat(x["as_of"]), [0] * (len(x["edges"]) + 1)
    for day, amount in items:
        buckets[bucket(x["edges"], age(as_of, date.fromisoformat(day)))] += amount
    return {"buckets": buckets, "balance": sum(buckets)}


def year_2000_not_leap(x):
    """The day count lacks the 400-year rule, so an age across February 2000 is a day out."""

    def number(day):
        return day.toordinal() - (day >= date(2000, 3, 1))

    return _report(x, age=lambda as_of, day: number(as_of) - number(day))


def due_dates_stop_in_2038(x):
    """While the report's own date fits 32-bit time, a later due date is clamped to its end."""
    end = date(2038, 1, 19)
    return _report(x, age=lambda as_of, day: _age(as_of, min(day, end) if as_of <= end else day))


def summer_time_loses_a_day(x):
    """Ages are whole 24-hour spans of local time, so one from winter to summer is a day short."""

    def is_summer(day):
        ends = [date(day.year, month, 31) for month in (3, 10)]
        start, stop = (end - timedelta(end.isoweekday() % 7) for end in ends)
        return start < day <= stop

    def age(as_of, day):
        return (24 * _age(as_of, day) - is_summer(as_of) + is_summer(day)) // 24

    return _report(x, age=age)


def equal_unapplied_credits_merged(x):
    """Unapplied credits come through a UNION, so those of one date and amount count once."""
    named = [row for row in x["credits"] if row["invoice"] is not None]
    loose = {(row["date"], row["amount"]): row for row in x["credits"] if row["invoice"] is None}
    return _report({**x, "credits": [*named, *loose.values()]})


def ids_under_a_loose_collation(x):
    """Ids are matched without case or trailing spaces, so a credit can find the wrong invoice."""
    return _report(x, key=lambda invoice_id: invoice_id.rstrip(" ").lower())


def week_year_in_report_date(x):
    """Ages run to a date written with its week's year, which is a year out near New Year."""

    def age(as_of, day):
        return _age(as_of.replace(year=as_of.isocalendar()[0]), day)

    return _report(x, age=age)


def old_prepayment_never_matched(x):
    """A credit dated more than a year before its invoice stays unapplied."""

    def applies(credit, invoice):
        return _age(date.fromisoformat(invoice["date"]), date.fromisoformat(credit["date"])) <= 365

    return _report(x, applies=applies)


def later_zero_edge_is_open_ended(x):
    """An edge of 0 that is not the first is read as no upper bound, and takes all older items."""

    def bucket(edges, age):
        return bisect_left(edges, min(age, 0) if 0 in edges[1:] else age)

    return _report(x, bucket=bucket)


def last_cent_counts_as_paid(x):
    """An invoice that is paid to within one cent is left out as settled."""
    return _report(x, shown=lambda left, invoice: 0 if left == 1 < invoice["amount"] else left)


def invoice_between_pages_unmatched(x):
    """Credits are fetched for a hundred invoices at a time, and the 101st is stepped over."""
    skipped = [invoice["id"] for invoice in x["invoices"][100:101]]
    return _report(x, applies=lambda credit, invoice: invoice["id"] not in skipped)
