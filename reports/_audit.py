"""What an audit of recorded answers found, and how a report says it."""

from collections.abc import Iterator

from msgspec import Struct

from ._sections import Section, prose, table
from ._text import clipped, counted

_MOST_IDS = 20


class Total(Struct, kw_only=True):
    """The differences in one field, each as the recorded value less the right one."""

    field: str
    unit: str = ""
    decimals: int = 0
    """Money is counted in minor units, and shown with this many decimals."""
    differing: int = 0
    net: int = 0
    too_high: int = 0
    too_high_by: int = 0
    too_high_means: str = ""
    too_low: int = 0
    too_low_by: int = 0
    too_low_means: str = ""


class Audit(Struct, kw_only=True):
    records: int = 0
    """Those that hold an answer, and so were compared."""
    differing: int = 0
    unanswered: int = 0
    ids: list[str] = []
    """Of the first records that differ."""
    totals: list[Total] = []


def audit_summary(audits: list[Audit]) -> str:
    records, differing = sum(a.records for a in audits), sum(a.differing for a in audits)
    text = (
        f"{differing:,} of {counted(records, 'record')} {'differs' if differing == 1 else 'differ'}"
    )
    if not differing:
        text = f"{counted(records, 'record')} compared, and none differs"
    unanswered = sum(audit.unanswered for audit in audits)
    return f"{text}; {unanswered:,} more with no answer" if unanswered else text


def audit_sections(audit: Audit) -> Iterator[Section]:
    yield prose("Records", audit_summary([audit]))
    if not audit.differing:
        return
    ids = ", ".join(clipped(name, 80) for name in audit.ids[:_MOST_IDS])
    more = audit.differing - _MOST_IDS
    yield prose("Differ", f"{ids}, and {more:,} more (see --mismatches)" if more > 0 else ids)
    rows = [row for total in audit.totals for row in _rows(total)]
    yield table("Totals", ["Field", "Values", "Difference", "Effect"], *rows)


def in_major_units(amount: int, decimals: int, grouping: str = "") -> str:
    whole, rest = divmod(abs(amount), 10**decimals)
    return f"{'-' * (amount < 0)}{whole:{grouping}}" + (f".{rest:0{decimals}}" if decimals else "")


def _rows(total: Total) -> Iterator[list[str]]:
    def signed(amount: int) -> str:
        text = in_major_units(amount, total.decimals, ",")
        if total.unit and not total.decimals:
            text = counted(amount, total.unit)
        return f"+{text}" if amount > 0 else text

    if total.too_high:
        values = f"{total.too_high:,} too high"
        yield [total.field, values, signed(total.too_high_by), total.too_high_means]
    if total.too_low:
        values = f"{total.too_low:,} too low"
        yield [total.field, values, signed(total.too_low_by), total.too_low_means]
    if total.too_high and total.too_low:
        yield [total.field, "net", signed(total.net), ""]
    if others := total.differing - total.too_high - total.too_low:
        yield [total.field, f"{others:,} wrong", "", ""]
