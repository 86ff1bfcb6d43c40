"""Holds what an audit of recorded answers found, and says it in a report."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct

from ._text import Section, clipped, counted, prose, table

_MOST_IDS = 20


class Total(Struct, kw_only=True):
    """The differences in one field, each as the recorded value less the right one."""

    field: str
    unit: str = ""
    decimals: int = 0
    """Money is counted in minor units, and shown with this many decimals."""
    differing: int = 0
    net: int | Decimal = 0
    too_high: int = 0
    too_high_by: int | Decimal = 0
    too_high_means: str = ""
    too_low: int = 0
    too_low_by: int | Decimal = 0
    too_low_means: str = ""

    def add(self, amount: int | Decimal) -> None:
        self.differing, self.net = self.differing + 1, self.net + amount
        if amount > 0:
            self.too_high, self.too_high_by = self.too_high + 1, self.too_high_by + amount
        elif amount < 0:
            self.too_low, self.too_low_by = self.too_low + 1, self.too_low_by + amount


class FileRead(Struct, kw_only=True):
    """What was read of one CSV file or sheet, and what was not."""

    name: str
    sheet: str = ""
    header_line: int = 1
    last_line: int = 0
    rows: int = 0
    """Those that are part of a record."""
    totals: int = 0
    notes: int = 0
    passed_over: list[int] = []
    """The lines of the first totals and notes."""
    ignored_columns: list[str] = []


class Export(Struct, kw_only=True):
    """How the rows of CSV files and workbooks were made into records."""

    files: list[FileRead] = []
    one_record: bool = False
    units: dict[str, str] = {}
    """`money` or `count`, for each column of an answer whose values had to tell which."""
    repeated_answers: int = 0
    """The records with a row that only repeats the answer, which was compared once."""
    row_by_row: bool = False
    """The input has a list, and no record had more than one row."""


class Audit(Struct, kw_only=True):
    records: int = 0
    """Those that hold an answer, and so were compared."""
    differing: int = 0
    unanswered: int = 0
    ids: list[str] = []
    """Of the first records that differ."""
    totals: list[Total] = []
    lacking: dict[str, int] = {}
    """For each field that only some records have, the number that lack it."""
    blanks: dict[str, int] = {}
    """By column, the blank places inside fields that are recorded."""
    under_own_rules: int = 0
    other_contracts: dict[str, int] = {}
    """The records that `--contract` left out."""
    ignored_keys: list[str] = []
    export: Export | None = None


def audit_summary(audits: list[Audit]) -> str:
    """Say how many records differ, and then what was not compared."""
    records, differing = sum(a.records for a in audits), sum(a.differing for a in audits)
    verb = "differs" if differing == 1 else "differ"
    text = f"{differing:,} of {counted(records, 'record')} {verb}"
    if not differing:
        text = f"{counted(records, 'record')} compared, and none differs"
    return "; ".join([text, *(phrase for audit in audits for phrase in _not_compared(audit))])


def _not_compared(audit: Audit) -> Iterator[str]:
    export = audit.export or Export()
    if audit.unanswered:
        yield f"{audit.unanswered:,} more with no answer"
    for name, count in audit.lacking.items():
        yield f"{name} not checked in {counted(count, 'record')}"
    for name, count in audit.blanks.items():
        yield f"{counted(count, 'value')} of {name} not recorded"
    for name, count in audit.other_contracts.items():
        yield f"{counted(count, 'record')} of {name} left out"
    if count := audit.under_own_rules:
        yield f"{counted(count, 'record')} held to {'its' if count == 1 else 'their'} own rules"
    if count := sum(file.totals for file in export.files):
        yield f"{counted(count, 'row')} of totals passed over"
    if count := export.repeated_answers:
        yield f"a repeated answer compared once in {counted(count, 'record')}"
    if export.row_by_row:
        yield "each row was a record of its own"


def _what_was_read(export: Export) -> Iterator[str]:
    for file in export.files:
        sheet = f", sheet {file.sheet}" if file.sheet else ""
        lines = f"lines {file.header_line:,} to {max(file.header_line, file.last_line):,}"
        parts = [f"{file.name}{sheet}, {lines}: the header and {counted(file.rows, 'row')}"]
        if count := file.totals + file.notes:
            first = ", ".join(map(str, file.passed_over))
            first += ", ..." if count > len(file.passed_over) else ""
            kinds = f"{counted(file.totals, 'total')} and {counted(file.notes, 'note')}"
            parts.append(f"{kinds} passed over, on line {first}")
        if file.ignored_columns:
            parts.append(f"columns ignored: {clipped(', '.join(file.ignored_columns), 600)}")
        yield "; ".join(parts)
    for name, unit in export.units.items():
        yield f"{name} is read as {'money' if unit == 'money' else 'a count'}"


def audit_sections(audit: Audit) -> Iterator[Section]:
    yield prose("Records", audit_summary([audit]))
    if audit.differing:
        ids = ", ".join(clipped(name, 80) for name in audit.ids[:_MOST_IDS])
        more = audit.differing - _MOST_IDS
        yield prose("Differ", f"{ids}, and {more:,} more (see --mismatches)" if more > 0 else ids)
        rows = [row for total in audit.totals for row in _rows(total)]
        yield table("Totals", ["Field", "Values", "Difference", "Effect"], *rows)
    if audit.export:
        yield prose("Read", *_what_was_read(audit.export))
    if audit.ignored_keys:
        yield prose("Ignored", f"the keys {clipped(', '.join(audit.ignored_keys), 600)}")


def in_major_units(amount: int | Decimal, decimals: int, grouping: str = "") -> str:
    sign, digits, exponent = Decimal(amount).as_tuple()
    return f"{Decimal((sign, digits, int(exponent) - decimals)):{grouping}f}"


def _rows(total: Total) -> Iterator[list[str]]:
    def signed(amount: int | Decimal) -> str:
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
