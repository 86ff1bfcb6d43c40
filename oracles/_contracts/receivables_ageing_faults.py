"""Known faults of receivables-ageing."""

from datetime import date

from .._oracle import Case
from .faults import GenericFaults, replaces, without_repeats
from .receivables_ageing import Item, ReceivablesAgeing

_ON_EDGE = "An age that equals an edge belongs to the bucket that ends there."
_CUT_OFF = "Count a row if its own date is up to and including as_of."
_CALENDAR_DAYS = "Subtract calendar dates, with no time of day."


class Faults(ReceivablesAgeing):
    @replaces("enter", _ON_EDGE)
    def edge_in_no_bucket(self, buckets: list[int], edges: list[int], item: Item) -> None:
        """An item exactly on an edge above 0 is in no bucket."""
        if item.age not in edges or (item.age or 0) <= 0:
            super().enter(buckets, edges, item)

    @replaces("enter", _ON_EDGE)
    def edge_in_older_bucket(self, buckets: list[int], edges: list[int], item: Item) -> None:
        """An item exactly on an edge goes in the next bucket."""
        super().enter(buckets, [edge - 1 for edge in edges], item)

    @replaces("items", _CUT_OFF)
    def later_payments_count(self, case: Case) -> list[Item]:
        """An invoice that is paid after as_of drops out."""
        as_of = case["as_of"]
        counted = {invoice["id"] for invoice in case["invoices"] if invoice["date"] <= as_of}
        credits = [
            row | {"date": as_of} if row["invoice"] in counted else row for row in case["credits"]
        ]
        return super().items({**case, "credits": credits})

    @replaces("counted", _CUT_OFF)
    def as_of_day_left_out(self, rows: list[Case], as_of: int) -> list[Case]:
        """Rows dated on as_of itself do not count."""
        return super().counted(rows, as_of - 1)

    @replaces("counted", _CUT_OFF)
    def later_invoices_count(self, rows: list[Case], as_of: int) -> list[Case]:
        """Invoices dated after as_of are counted."""
        return rows if rows and "due" in rows[0] else super().counted(rows, as_of)

    @replaces("enter", "Place unapplied credits by the house rule, and sum the buckets.")
    def advance_in_no_bucket(self, buckets: list[int], edges: list[int], item: Item) -> None:
        """An unapplied credit is in the balance and in no bucket."""
        if "due" in item.row:
            super().enter(buckets, edges, item)

    @replaces("items", "Treat such a credit as unapplied.")
    def prepayment_lost(self, case: Case) -> list[Item]:
        """A credit vanishes while its invoice does not count yet."""
        return [item for item in super().items(case) if item.row.get("invoice") is None]

    @replaces("counted", "Keep every row: no set, DISTINCT or UNION.")
    def equal_credits_merged(self, rows: list[Case], as_of: int) -> list[Case]:
        """Credits with the same date, amount and invoice count once."""
        return super().counted(without_repeats(rows), as_of)

    @replaces("items", "Show what is still open of each invoice.")
    def part_payments_ignored(self, case: Case) -> list[Item]:
        """An invoice shows in full until it is wholly paid."""
        return [
            item._replace(amount=item.row["amount"]) if item.amount > 0 else item
            for item in super().items(case)
        ]

    @replaces("items", "Compare ids exactly.")
    def ids_case_folded(self, case: Case) -> list[Item]:
        """Ids that differ only in letter case are confused."""
        first = {invoice["id"].lower(): invoice["id"] for invoice in reversed(case["invoices"])}
        credits = [
            credit | {"invoice": credit["invoice"] and first.get(credit["invoice"].lower())}
            for credit in case["credits"]
        ]
        return super().items({**case, "credits": credits})

    @replaces("age", "Keep the sign.")
    def age_without_sign(self, day: int, as_of: int) -> int:
        """An invoice that is not yet due is aged as if late."""
        return abs(super().age(day, as_of))

    @replaces("age", _CALENDAR_DAYS)
    def thirty_day_months(self, day: int, as_of: int) -> int:
        """Every month is taken to have 30 days."""
        first, last = (
            360 * when.year + 30 * when.month + min(30, when.day)
            for when in map(date.fromordinal, (day, as_of))
        )
        return last - first

    @replaces("age", _CALENDAR_DAYS)
    def age_in_local_time(self, day: int, as_of: int) -> int:
        """An age is a day short once the clocks have gone forward."""
        # The hours between two local midnights are divided by 24, and floored.
        return super().age(day, as_of) - (_is_summer(as_of) and not _is_summer(day))

    ageing_32_bit = GenericFaults.answer_32_bit


def _is_summer(day: int) -> bool:
    """Return whether the day starts in summer time, by the US rule of 2007."""
    year = date.fromordinal(day).year
    first, last = date(year, 3, 8).toordinal(), date(year, 11, 1).toordinal()
    return first + -first % 7 < day <= last + -last % 7
