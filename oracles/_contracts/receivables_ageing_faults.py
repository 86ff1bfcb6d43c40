"""Known faults of receivables-ageing."""

from datetime import date

from .._faults import Catalogue
from .._oracle import Case
from .generic_faults import add_generic, without_repeats
from .receivables_ageing import Item, ReceivablesAgeing

FAULTS = Catalogue(ReceivablesAgeing)
fault = FAULTS.add
_ON_EDGE = "An age that equals an edge belongs to the bucket that ends there."
_CUT_OFF = "Count a row if its own date is up to and including as_of."
_CALENDAR_DAYS = "Subtract calendar dates, with no time of day."


@fault("edge-in-no-bucket", "an item exactly on an edge above 0 is in no bucket", _ON_EDGE)
class EdgeInNoBucket(ReceivablesAgeing):
    def enter(self, buckets: list[int], edges: list[int], item: Item) -> None:
        if item.age not in edges or (item.age or 0) <= 0:
            super().enter(buckets, edges, item)


@fault("edge-in-older-bucket", "an item exactly on an edge goes in the next bucket", _ON_EDGE)
class EdgeInOlder(ReceivablesAgeing):
    def enter(self, buckets: list[int], edges: list[int], item: Item) -> None:
        super().enter(buckets, [edge - 1 for edge in edges], item)


@fault("later-payments-count", "an invoice that is paid after as_of drops out", _CUT_OFF)
class LaterPayments(ReceivablesAgeing):
    def items(self, case: Case) -> list[Item]:
        as_of = case["as_of"]
        counted = {invoice["id"] for invoice in case["invoices"] if invoice["date"] <= as_of}
        credits = [
            credit | {"date": min(as_of, credit["date"])}
            if credit["invoice"] in counted
            else credit
            for credit in case["credits"]
        ]
        return super().items({**case, "credits": credits})


@fault("as-of-day-left-out", "rows dated on as_of itself do not count", _CUT_OFF)
class DayLeftOut(ReceivablesAgeing):
    def counted(self, rows: list[Case], as_of: int) -> list[Case]:
        return super().counted(rows, as_of - 1)


@fault("later-invoices-count", "invoices dated after as_of are counted", _CUT_OFF)
class LaterInvoices(ReceivablesAgeing):
    def counted(self, rows: list[Case], as_of: int) -> list[Case]:
        return rows if rows and "due" in rows[0] else super().counted(rows, as_of)


@fault(
    "advance-in-no-bucket",
    "an unapplied credit is in the balance and in no bucket",
    "Make the balance the sum of the buckets, and place unapplied credits by the house rule.",
)
class AdvanceInNoBucket(ReceivablesAgeing):
    def enter(self, buckets: list[int], edges: list[int], item: Item) -> None:
        if "due" in item.row:
            super().enter(buckets, edges, item)


@fault(
    "prepayment-lost",
    "a credit vanishes while its invoice does not count yet",
    "Treat such a credit as unapplied.",
)
class PrepaymentLost(ReceivablesAgeing):
    def items(self, case: Case) -> list[Item]:
        return [item for item in super().items(case) if item.row.get("invoice") is None]


@fault(
    "equal-credits-merged",
    "credits with the same date, amount and invoice count once",
    "Keep every row: no set, DISTINCT or UNION.",
)
class CreditsMerged(ReceivablesAgeing):
    def counted(self, rows: list[Case], as_of: int) -> list[Case]:
        return super().counted(without_repeats(rows), as_of)


@fault(
    "part-payments-ignored",
    "an invoice shows in full until it is wholly paid",
    "Show what is still open of each invoice.",
)
class PartPaymentsIgnored(ReceivablesAgeing):
    def items(self, case: Case) -> list[Item]:
        return [
            item._replace(amount=item.row["amount"]) if item.amount > 0 else item
            for item in super().items(case)
        ]


@fault(
    "ids-case-folded", "ids that differ only in letter case are confused", "Compare ids exactly."
)
class IdsFolded(ReceivablesAgeing):
    def items(self, case: Case) -> list[Item]:
        first = {invoice["id"].lower(): invoice["id"] for invoice in reversed(case["invoices"])}
        credits = [
            credit | {"invoice": first.get(credit["invoice"].lower())}
            if credit["invoice"]
            else credit
            for credit in case["credits"]
        ]
        return super().items({**case, "credits": credits})


@fault("age-without-sign", "an invoice that is not yet due is aged as if late", "Keep the sign.")
class AgeWithoutSign(ReceivablesAgeing):
    def age(self, day: int, as_of: int) -> int:
        return abs(super().age(day, as_of))


@fault("thirty-day-months", "every month is taken to have 30 days", _CALENDAR_DAYS)
class ThirtyDayMonths(ReceivablesAgeing):
    def age(self, day: int, as_of: int) -> int:
        first, last = (
            360 * when.year + 30 * when.month + min(30, when.day)
            for when in map(date.fromordinal, (day, as_of))
        )
        return last - first


@fault(
    "age-in-local-time", "an age is a day short once the clocks have gone forward", _CALENDAR_DAYS
)
class LocalTime(ReceivablesAgeing):
    """The hours between two local midnights are divided by 24, and floored."""

    def age(self, day: int, as_of: int) -> int:
        return super().age(day, as_of) - (_is_summer(as_of) and not _is_summer(day))


def _is_summer(day: int) -> bool:
    """Return whether the day starts in summer time, by the US rule of 2007."""
    year = date.fromordinal(day).year
    first, last = date(year, 3, 8).toordinal(), date(year, 11, 1).toordinal()
    return first + -first % 7 < day <= last + -last % 7


add_generic(FAULTS, "ageing-32-bit")
