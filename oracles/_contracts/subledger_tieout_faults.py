"""Known faults of subledger-tieout."""

import unicodedata
from collections.abc import Callable
from itertools import takewhile

from .._faults import Catalogue
from .._machine import KEEP_CENTS_WHOLE, USE_WIDE_INTEGERS, through_float, wrapped
from .generic_faults import without_repeats
from .subledger_tieout import Rows, SubledgerTieout

FAULTS = Catalogue(SubledgerTieout)
fault = FAULTS.add
_SAME_STRING = "Treat two names as one customer only if they are the same string."
_BY_CODE_POINT = "Sort by code point, or declare name_order=any."
_COUNTED = {"inclusive": "on or before", "exclusive": "before"}


@fault("difference-absolute", "the difference loses its sign", "Remove the absolute value.")
class Absolute(SubledgerTieout):
    def difference(self, control: int, subledger: int) -> int:
        return abs(control - subledger)


@fault(
    "difference-tolerance",
    "a difference of one cent is reported as zero",
    "Report the exact difference, and apply any tolerance afterwards.",
)
class Tolerance(SubledgerTieout):
    def difference(self, control: int, subledger: int) -> int:
        return 0 if abs(control - subledger) == 1 else super().difference(control, subledger)


@fault(
    "credits-left-out",
    "customers in credit are left out of the subledger total",
    "Sum every balance, negative ones too.",
)
class CreditsLeftOut(SubledgerTieout):
    def subledger(self, balances: list[int]) -> int:
        return sum(balance for balance in balances if balance > 0)


@fault(
    "cutoff-ignored",
    "rows after as_of are counted",
    "Leave out the late rows.",
    fix=lambda rules: f"Keep only the rows dated {_COUNTED[rules.cutoff]} as_of.",
)
class CutoffIgnored(SubledgerTieout):
    def total(self, rows: Rows, last_day: int) -> int:
        return sum(amount for _, amount in rows)


@fault(
    "subledger-cutoff-ignored",
    "as_of is applied to the control, but not to the customers",
    "Apply one cutoff to both sides.",
)
class OneSidedCutoff(SubledgerTieout):
    def balances(self, sub: dict[str, Rows], last_day: int) -> dict[str, int]:
        return {name: sum(amount for _, amount in rows) for name, rows in sub.items()}


@fault(
    "rows-assumed-sorted",
    "summing stops at the first row after as_of",
    "Rows come in any order: skip a late row and go on.",
)
class AssumedSorted(SubledgerTieout):
    def total(self, rows: Rows, last_day: int) -> int:
        return super().total(list(takewhile(lambda row: row[0] <= last_day, rows)), last_day)


@fault(
    "repeated-rows-merged",
    "rows with the same day and amount count once",
    "Two equal rows are two events: drop the set, DISTINCT or UNION.",
)
class RepeatsMerged(SubledgerTieout):
    def total(self, rows: Rows, last_day: int) -> int:
        return super().total(without_repeats(rows), last_day)


@fault(
    "days-compared-as-text",
    "days are compared as text, so that 10 comes before 9",
    "Compare days as numbers.",
)
class DaysAsText(SubledgerTieout):
    def total(self, rows: Rows, last_day: int) -> int:
        return sum(amount for day, amount in rows if str(day) <= str(last_day))


@fault("sums-32-bit", "sums overflow 32 bits", USE_WIDE_INTEGERS)
class Sums32(SubledgerTieout):
    def total(self, rows: Rows, last_day: int) -> int:
        return wrapped(super().total(rows, last_day), 32)

    def subledger(self, balances: list[int]) -> int:
        return wrapped(super().subledger(balances), 32)

    def difference(self, control: int, subledger: int) -> int:
        return wrapped(super().difference(control, subledger), 32)


@fault("rows-through-float", "each row's amount is stored as a float", KEEP_CENTS_WHOLE)
class RowsThroughFloat(SubledgerTieout):
    def total(self, rows: Rows, last_day: int) -> int:
        return super().total([[day, through_float(amount)] for day, amount in rows], last_day)


@fault("zero-is-credit", "a balance of zero is listed as in credit", "Test for < 0, not <= 0.")
class ZeroIsCredit(SubledgerTieout):
    def in_credit(self, balances: dict[str, int]) -> list[str]:
        return super().in_credit({name: balance or -1 for name, balance in balances.items()})


@fault(
    "only-debtors-open",
    "customers in credit are not counted as open",
    "Count every balance that is not zero.",
)
class OnlyDebtors(SubledgerTieout):
    def count_open(self, balances: list[int]) -> int:
        return sum(balance > 0 for balance in balances)


@fault("all-customers-open", "settled customers are counted as open", "Leave out zero balances.")
class AllOpen(SubledgerTieout):
    def count_open(self, balances: list[int]) -> int:
        return len(balances)


@fault("names-sorted-utf16", "names are sorted by UTF-16 code unit", _BY_CODE_POINT)
class SortedUtf16(SubledgerTieout):
    def in_credit(self, balances: dict[str, int]) -> list[str]:
        return sorted(super().in_credit(balances), key=lambda name: name.encode("utf-16-be"))


@fault("names-lower-cased", "names that differ in case are one customer", _SAME_STRING)
class LowerCased(SubledgerTieout):
    def balances(self, sub: dict[str, Rows], last_day: int) -> dict[str, int]:
        return _merged(super().balances(sub, last_day), str.lower)


@fault("names-normalised", "names are merged under Unicode normalisation", _SAME_STRING)
class Normalised(SubledgerTieout):
    def balances(self, sub: dict[str, Rows], last_day: int) -> dict[str, int]:
        return _merged(super().balances(sub, last_day), lambda n: unicodedata.normalize("NFC", n))


def _merged(balances: dict[str, int], key: Callable[[str], str]) -> dict[str, int]:
    merged: dict[str, int] = {}
    for name, balance in balances.items():
        merged[key(name)] = merged.get(key(name), 0) + balance
    return merged
