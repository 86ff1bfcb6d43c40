"""Known faults of subledger-tieout and receivables-ageing."""

import unicodedata
from collections.abc import Callable
from datetime import date
from itertools import takewhile
from typing import Any

from .._machine import KEEP_CENTS_WHOLE, USE_WIDE_INTEGERS, through_float
from .._oracle import Case
from .faults import GenericFaults, in_32_bits, replaces, without_repeats
from .receivables_ageing import Item, ReceivablesAgeing
from .subledger_tieout import Rows, SubledgerTieout

_SAME_STRING = "Treat two names as one customer only if they are the same string."
_BY_CODE_POINT = "Sort by code point, or declare name_order=any."
_COUNTED = {"inclusive": "on or before", "exclusive": "before"}
_ON_EDGE = "An age that equals an edge belongs to the bucket that ends there."
_CUT_OFF = "Count a row if its own date is up to and including as_of."
_CALENDAR_DAYS = "Subtract calendar dates, with no time of day."


class SubledgerTieoutFaults(SubledgerTieout):
    @replaces("difference", "Remove the absolute value.")
    def difference_absolute(self, control: int, subledger: int) -> int:
        """The difference loses its sign."""
        return abs(control - subledger)

    @replaces("difference", "Report the exact difference, and apply any tolerance afterwards.")
    def difference_tolerance(self, control: int, subledger: int) -> int:
        """A difference of one cent is reported as zero."""
        return 0 if abs(control - subledger) == 1 else super().difference(control, subledger)

    @replaces("subledger", "Sum every balance, negative ones too.")
    def credits_left_out(self, balances: list[int]) -> int:
        """Customers in credit are left out of the subledger total."""
        return sum(balance for balance in balances if balance > 0)

    @replaces(
        "total",
        "Leave out the late rows.",
        fix=lambda rules: f"Keep only the rows dated {_COUNTED[rules.cutoff]} as_of.",
    )
    def cutoff_ignored(self, rows: Rows, last_day: int) -> int:
        """Rows after as_of are counted."""
        return sum(amount for _, amount in rows)

    @replaces("balances", "Apply one cutoff to both sides.")
    def subledger_cutoff_ignored(self, sub: dict[str, Rows], last_day: int) -> dict[str, int]:
        """as_of is applied to the control, but not to the customers."""
        return {name: sum(amount for _, amount in rows) for name, rows in sub.items()}

    @replaces("total", "Rows come in any order: skip a late row and go on.")
    def rows_assumed_sorted(self, rows: Rows, last_day: int) -> int:
        """Summing stops at the first row after as_of."""
        return super().total(list(takewhile(lambda row: row[0] <= last_day, rows)), last_day)

    @replaces("total", "Two equal rows are two events: drop the set, DISTINCT or UNION.")
    def repeated_rows_merged(self, rows: Rows, last_day: int) -> int:
        """Rows with the same day and amount count once."""
        return super().total(without_repeats(rows), last_day)

    @replaces("total", "Compare days as numbers.")
    def days_compared_as_text(self, rows: Rows, last_day: int) -> int:
        """Days are compared as text, so that 10 comes before 9."""
        return sum(amount for day, amount in rows if str(day) <= str(last_day))

    @replaces("solve", USE_WIDE_INTEGERS)
    def sums_32_bit(self, case: Case) -> tuple[dict[str, Any], dict[str, int]]:
        """Sums overflow 32 bits."""
        answer, balances = map(in_32_bits, super().solve(case))
        names, count = self.in_credit(balances), self.count_open(list(balances.values()))
        return answer | {"credit_balances": names, "open_customers": count}, balances

    @replaces("total", KEEP_CENTS_WHOLE)
    def rows_through_float(self, rows: Rows, last_day: int) -> int:
        """Each row's amount is stored as a float."""
        return super().total([[day, through_float(amount)] for day, amount in rows], last_day)

    @replaces("in_credit", "Test for < 0, not <= 0.")
    def zero_is_credit(self, balances: dict[str, int]) -> list[str]:
        """A balance of zero is listed as in credit."""
        return super().in_credit({name: balance or -1 for name, balance in balances.items()})

    @replaces("count_open", "Count every balance that is not zero.")
    def only_debtors_open(self, balances: list[int]) -> int:
        """Customers in credit are not counted as open."""
        return sum(balance > 0 for balance in balances)

    @replaces("count_open", "Leave out zero balances.")
    def all_customers_open(self, balances: list[int]) -> int:
        """Settled customers are counted as open."""
        return len(balances)

    @replaces("in_credit", _BY_CODE_POINT)
    def names_sorted_utf16(self, balances: dict[str, int]) -> list[str]:
        """Names are sorted by UTF-16 code unit."""
        return sorted(super().in_credit(balances), key=lambda name: name.encode("utf-16-be"))

    @replaces("balances", _SAME_STRING)
    def names_lower_cased(self, sub: dict[str, Rows], last_day: int) -> dict[str, int]:
        """Names that differ in case are one customer."""
        return _merged(super().balances(sub, last_day), str.lower)

    @replaces("balances", _SAME_STRING)
    def names_normalised(self, sub: dict[str, Rows], last_day: int) -> dict[str, int]:
        """Names are merged under Unicode normalisation."""
        return _merged(super().balances(sub, last_day), lambda n: unicodedata.normalize("NFC", n))


def _merged(balances: dict[str, int], key: Callable[[str], str]) -> dict[str, int]:
    merged: dict[str, int] = {}
    for name, balance in balances.items():
        merged[key(name)] = merged.get(key(name), 0) + balance
    return merged


class ReceivablesAgeingFaults(ReceivablesAgeing):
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
