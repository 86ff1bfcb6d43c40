"""Holds the records of one contract against its oracle, one at a time."""

import pickle
import random
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from typing import Any

from lastcent.oracles import Field, InvalidInput, Oracle
from lastcent.oracles._internal import Case
from lastcent.reports._internal import Audit, Total

from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._contracts.recorded import Gap, Place, gaps, leaves, recorded_fields
from .._errors import CannotRun
from .._io.values import BadValue
from .._spreadsheets.columns import Column
from .._spreadsheets.records import Spreadsheets
from .._stored.case_files import Recorded
from .mismatches import Write

_MOST_IDS = 1000
_MOST_NAMES = 50
_LARGE_BYTES, _MOST_LARGE = 2**14, 3


class Sample:
    """Keeps records from the whole stream, since a system may have changed its ways in mid-file."""

    def __init__(self, size: int) -> None:
        self._size, self._seen, self._random = size, 0, random.Random(0)
        self.pickled: list[bytes] = []

    def offer(self, *record: Any) -> None:
        self._seen += 1
        if (place := int(self._random.random() * self._seen)) < self._size:
            packed = pickle.dumps(record)
            if len(packed) < _LARGE_BYTES or len(self.pickled) < _MOST_LARGE:
                place = place if len(self.pickled) == self._size else self._size
                self.pickled[place : place + 1] = [packed]


class RecordJudge:
    """Compares records and counts the results. Limits only steer a check, so they play no part."""

    def __init__(
        self, bound: BoundContract, sheets: Spreadsheets | None, decimals: int, write: Write | None
    ) -> None:
        self.bound, self._sheets, self.decimals, self._write = bound, sheets, decimals, write
        if bound.oracle.raced or bound.oracle.basis == "inputs":
            why = "its answers depend on races" if bound.oracle.raced else "it has no oracle or law"
            raise CannotRun(f"{bound.contract.name} cannot be audited: {why}. Run a target on it.")
        self.audit = Audit()
        self.recorded_fields: Counter[str] = Counter()
        self.differing, self.agreeing = Sample(200), Sample(1000)
        self.first: tuple[Recorded, Case, Any] | None = None
        """The first record that differs, with its input and the oracle's answer."""

    def add(self, recorded: Recorded) -> None:
        if recorded.from_report:
            raise CannotRun(
                f"{recorded.where}: this is lastcent's own report, whose `expected` is the "
                "oracle's answer, so an audit of it could not fail. Use `lastcent replay`."
            )
        ignored = self.audit.ignored_keys
        ignored += [key for key in recorded.ignored_keys if key not in ignored]
        del ignored[_MOST_NAMES:]
        oracle, loose = self.oracle_for(recorded), recorded.from_csv
        try:
            fields = recorded_fields(oracle, recorded.expected)
            # A law cannot judge a part of an answer.
            if not fields or (loose and oracle.basis == "laws" and None in leaves(fields)):
                self.audit.unanswered += 1
                return
            case = oracle.tidy(recorded.calls[-1])
            answer = _answer(oracle, case, recorded)
            right = named(oracle, answer)
            blanks: list[Place] = []
            found = gaps(oracle, case, right, fields, loose, blanks)
        except BadValue as error:
            raise CannotRun(f"{recorded.where}: {error}") from None
        self.audit.records += 1
        self.recorded_fields.update(fields.keys())
        for path in blanks:
            column = self._column(recorded, path if loose else path[:1])[0]
            self.audit.blanks[column] = self.audit.blanks.get(column, 0) + 1
        if oracle is self.bound.oracle:
            (self.differing if found else self.agreeing).offer(case, fields, loose)
        else:
            self.audit.under_own_rules += 1
        if found:
            self.first = self.first or (recorded, case, answer)
            self.audit.differing += 1
            if len(self.audit.ids) < _MOST_IDS:
                self.audit.ids.append(recorded.id or recorded.where)
            for gap in found:
                self._count(recorded, gap)

    def oracle_for(self, recorded: Recorded) -> Oracle[Any]:
        """Return the oracle under the record's own rules, if a case file gives it any."""
        declared = self.bound.oracle
        if not recorded.rules:
            return declared
        try:
            oracle = declared.under(self.bound.values("rules") | recorded.rules)
        except InvalidInput as error:
            raise CannotRun(f"{recorded.where}: rules: {error}. Correct them there.") from None
        return declared if oracle.rules == declared.rules else oracle

    def _column(self, recorded: Recorded, path: Place) -> tuple[str, Column | None]:
        """Return the name under which a place is counted, and its column if it has one."""
        field, *inside = path
        if self._sheets and recorded.from_csv:
            with suppress(LookupError):
                column, *others = self._sheets.layout.answer.at(path).columns.values()
                return field if others else column.name.partition(".")[2], column
        # The items of a list are added up.
        return ".".join(map(str, [field, *inside[bool(inside) and type(inside[0]) is int :]])), None

    def _count(self, recorded: Recorded, gap: Gap) -> None:
        field = self.bound.oracle.fields.get(gap.path[0], Field())
        name, column = self._column(recorded, gap.path)
        decimals = self.decimals if column and column.is_money else 0
        is_open = column and column.kind == "unit?" and self.decimals and not column.unit
        if is_open and self._fits_other_unit(gap, is_money=bool(decimals)):
            raise CannotRun(
                f"{recorded.where}: {name} was read as {gap.recorded}, and the rule gives "
                f"{gap.right}. Say what it holds, with --unit {name}=money or --unit {name}=count."
            )
        totals = {total.field: total for total in self.audit.totals}
        name = name if name in totals or len(totals) < _MOST_NAMES else gap.path[0]
        if not (total := totals.get(name)):
            total = Total(field=name, unit=field.unit, decimals=decimals)
            total.too_high_means, total.too_low_means = field.too_high, field.too_low
            self.audit.totals.append(total)
        total.add(gap.amount or 0)
        if self._write:
            self._write(recorded, gap, decimals)

    def _fits_other_unit(self, gap: Gap, is_money: bool) -> bool:
        """Return whether a value whose unit was not declared is nearly right in the other unit."""
        if not {type(gap.recorded), type(gap.right)} <= {int, Decimal}:
            return False
        other = Decimal(gap.recorded).scaleb(-self.decimals if is_money else self.decimals)
        # Money that is far too high is a finding, unless it is right as a count.
        if is_money:
            return other == gap.right and type(gap.right) is Decimal
        return bool(abs(other - gap.right) < abs(gap.recorded - gap.right))


def _answer(oracle: Oracle[Any], case: Case, recorded: Recorded) -> Any:
    try:
        oracle.validate(case)
        return oracle.answer(case)
    except InvalidInput as error:
        advice = "Correct it or take it out, or declare the rules that it follows."
        problem = f"the contract gives this input no meaning: {error}. {advice}"
    except CannotRun as error:
        problem = str(error)
    except (ArithmeticError, LookupError, ValueError) as error:
        cause = f"{type(error).__name__}: {error}"
        problem = f"the oracle cannot work this record out: {cause}. Check it, or take it out."
    key = f", id {recorded.id[:80]}" if recorded.id else ""
    raise CannotRun(f"{recorded.where}{key}: {problem}")
