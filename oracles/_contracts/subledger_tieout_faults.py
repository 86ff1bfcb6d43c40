"""Known faults of subledger-tieout."""

import unicodedata
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from .._machine import KEEP_CENTS_WHOLE, USE_WIDE_INTEGERS, through_float
from .._oracle import Case
from .faults import in_32_bits, replaces, without_repeats
from .subledger_tieout import Rows, SubledgerTieout

_SAME_STRING = "Treat two names as one customer only if they are the same string."
_KEEP = {
    "inclusive": "Keep only the rows dated on or before as_of.",
    "exclusive": "Keep only the rows dated before as_of.",
}


class Faults(SubledgerTieout):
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

    @replaces("total", "Leave out the late rows.", fix=lambda rules: _KEEP[rules.cutoff])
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

    @replaces("in_credit", "Sort by code point, or declare name_order=any.")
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
