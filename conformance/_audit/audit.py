"""Holds recorded answers against the oracle, one at a time, and gives each contract's result."""

import pickle
import platform
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lastcent.oracles import Field, InvalidInput, Law, Oracle
from lastcent.oracles._internal import Case
from lastcent.reports import Failure, Report, Result
from lastcent.reports._internal import Audit, Scope, Total, counted, in_major_units, overall

from .._clock import Clock
from .._contracts.answers import Named, named
from .._contracts.bound import BoundContract
from .._contracts.recorded import Gap, Place, accepts, filled, gaps, leaves, recorded_fields
from .._errors import CannotRun, encodable
from .._io.files import shown
from .._io.values import BadValue
from .._settings.binding import bind_named
from .._settings.settings import Settings
from .._spreadsheets.columns import Column
from .._spreadsheets.records import Spreadsheets, scratch_database
from .._stored.case_files import Recorded
from .._stored.report_files import prepare_reports, write_reports
from .._stored.sources import Sources
from .._triage.advice import diagnosis_of, hint_of
from .._triage.describe import broken_laws, wrong_answer
from .._triage.weighing import Answer, Scales
from .mismatches import Write, writing_mismatches

_MOST_IDS, _MOST_NAMES = 1000, 50
_LARGE_BYTES, _MOST_LARGE = 2**14, 3
_LEAST_RECORDS = 10
"""With fewer, a rule could well give them all by chance, so it is only a hint."""
_WEIGHING_SECONDS = 20


def audit(files: Sequence[str], settings: Settings, clock: Clock) -> Report:
    began, sources = clock.now(), Sources(files, settings, needs_answer=True)
    prepare_reports(settings.report_paths, inputs=sources.paths)
    judges, others = dict[str, _Judge](), Counter[str]()
    sheets, rows = sources.spreadsheets, settings.mismatches
    with nullcontext() if rows is None else writing_mismatches(Path(rows), sources.paths) as write:
        for recorded in _with_distinct_ids(sources):
            name = recorded.contract
            if sources.wanted and name not in sources.wanted:
                others[name] += 1
                continue
            if name not in judges:
                judges[name] = _Judge(name, settings, sheets, write)
            judges[name].add(recorded)
        if not any(judge.audit.records for judge in judges.values()):
            where = "Fill in its column" if sheets else "Give it under the key `expected`"
            why = "no record was found. Check the files, and --contract"
            why = f"no record has an answer. {where}" if judges else why
            raise CannotRun(f"There is nothing to compare in {', '.join(files)}: {why}.")
        if sheets and (judge := judges.get(sheets.contract.name)):
            judge.audit.export = sheets.facts
            sheets.require_whole_lists(judge.audit.records, judge.audit.differing)
    next(iter(judges.values())).audit.other_contracts.update(others)
    label = f"{files[0]} and {counted(len(files) - 1, 'other')}" if files[1:] else files[0]
    results = [judge.result(label, clock, began) for judge in judges.values()]
    versions = {"lastcent": version("lastcent"), "python": platform.python_version()}
    report = Report(verdict=overall(results, False), seed=0, results=results, versions=versions)
    write_reports(report, settings.report_paths)
    return report


def _with_distinct_ids(records: Iterable[Recorded]) -> Iterator[Recorded]:
    """Yield the records, and refuse a second one of a case file with the same id."""
    with scratch_database("ids (id BLOB PRIMARY KEY, place BLOB) WITHOUT ROWID") as store:
        for recorded in records:
            if recorded.id and not (recorded.from_csv or recorded.from_report):
                key = ascii([recorded.contract, recorded.id])
                for (first,) in store.execute("SELECT place FROM ids WHERE id = ?", [key]):
                    raise CannotRun(
                        f"{recorded.where}: the id {recorded.id[:80]!r} is also that of {first}. "
                        "Delete a copy, and give a second payment an id of its own."
                    )
                store.execute("INSERT INTO ids VALUES (?, ?)", [key, recorded.where])
            yield recorded


@dataclass(frozen=True)
class _Partial(Answer):
    """A recorded answer, which an explanation must give only in the places that are recorded."""

    recorded: Named
    loose: bool

    def is_given_by(self, other: Oracle[Any], bound: BoundContract) -> bool:
        return accepts(other, self.case, self.recorded, self.loose)


class _Sample:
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


class _Judge:
    """Compares and counts one contract's records. Limits only steer a check, and play no part."""

    def __init__(
        self, name: str, settings: Settings, sheets: Spreadsheets | None, write: Write | None
    ) -> None:
        self.bound = bound = bind_named(name, settings)
        self._sheets, self._write, self._config = sheets, write, settings.config_file
        if bound.oracle.raced or bound.oracle.basis == "inputs":
            why = "its answers depend on races" if bound.oracle.raced else "it has no oracle or law"
            raise CannotRun(f"{bound.contract.name} cannot be audited: {why}. Run a target on it.")
        self.audit, self._decimals = Audit(), settings.decimals or 0
        self._recorded_fields, self._failures = Counter[str](), list[Failure]()
        self._differing, self._agreeing = _Sample(200), _Sample(1000)

    def add(self, recorded: Recorded) -> None:
        if recorded.from_report:
            raise CannotRun(
                f"{recorded.where}: this is lastcent's own report, whose `expected` is the "
                "oracle's answer, so an audit of it could not fail. Use `lastcent replay`."
            )
        ignored = self.audit.ignored_keys
        ignored += [key for key in recorded.ignored_keys if key not in ignored]
        del ignored[_MOST_NAMES:]
        oracle, loose = self._oracle_for(recorded), recorded.from_csv
        try:
            fields = recorded_fields(oracle, recorded.expected)
            # A law cannot judge a part of an answer.
            if not fields or (loose and oracle.basis == "laws" and None in leaves(fields)):
                self.audit.unanswered += 1
                return
            case = oracle.tidy(recorded.calls[-1])
            right = named(oracle, _answer(oracle, case, recorded))
            blanks: list[Place] = []
            found = gaps(oracle, case, right, fields, loose, blanks)
        except BadValue as error:
            raise CannotRun(f"{recorded.where}: {error}") from None
        self.audit.records += 1
        self._recorded_fields.update(fields.keys())
        for path in blanks:
            column = self._column(recorded, path if loose else path[:1])[0]
            self.audit.blanks[column] = self.audit.blanks.get(column, 0) + 1
        if oracle is self.bound.oracle:
            (self._differing if found else self._agreeing).offer(case, fields, loose)
        else:
            self.audit.under_own_rules += 1
        for gap in found:
            self._count(recorded, gap)
        self.audit.differing += bool(found)
        if found and len(self.audit.ids) < _MOST_IDS:
            self.audit.ids.append(recorded.id or recorded.where)
        if found and not self._failures:
            bound = replace(self.bound, oracle=oracle, fields=tuple(fields))
            self._failures.append(_failure(recorded, bound, case, fields, self._decimals))

    def _oracle_for(self, recorded: Recorded) -> Oracle[Any]:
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
        decimals = self._decimals if column and column.is_money else 0
        is_open = column and column.kind == "unit?" and self._decimals and not column.unit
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
        other = Decimal(gap.recorded).scaleb(-self._decimals if is_money else self._decimals)
        # Money that is far too high is a finding, unless it is right as a count.
        if is_money:
            return other == gap.right and type(gap.right) is Decimal
        return bool(abs(other - gap.right) < abs(gap.recorded - gap.right))

    def result(self, label: str, clock: Clock, began: float) -> Result:
        bound, found, config = self.bound, self.audit, self._config.path
        counts = self._recorded_fields
        found.lacking = {name: found.records - n for name, n in counts.items() if n < found.records}
        unchecked = [name for name in bound.oracle.fields if not counts[name]]
        given, due, noun = found.records, found.records + found.unanswered, "records"
        if found.export and found.export.one_record:
            due, noun = sum(file.rows for file in found.export.files), "rows"
            given = max(0, due - min(found.blanks.values(), default=0))
        verdict: Any = "fail" if found.differing else "inconclusive" if 2 * given < due else "pass"
        too_few = f"Only {given:,} of {due:,} {noun} have an answer. Export those that have one."
        if self._differing.pickled and bound.oracle.basis == "oracle":
            self._explain(self._failures[0], clock)
        return Result(
            target=encodable(label),
            contract=bound.contract.name,
            verdict=verdict,
            reason=too_few if verdict == "inconclusive" else "",
            cases=found.records,
            seconds=round(clock.now() - began, 3),
            rules=bound.values("rules"),
            declared=list(bound.declared("rules")),
            unchecked_fields=unchecked,
            failures=self._failures,
            scope=Scope(config=shown(config) if config else None, not_compared=unchecked),
            audit=found,
        )

    def _explain(self, failure: Failure, clock: Clock) -> None:
        """Add the house rule or known fault that gives a sample of the recorded answers."""
        bound, answers = replace(self.bound, fields=tuple(self._recorded_fields)), []
        for sample in (self._differing, self._agreeing):
            for case, recorded, loose in map(pickle.loads, sample.pickled):
                right = named(bound.oracle, bound.oracle.answer(case))
                given, _ = filled(bound.oracle, case, right, recorded, loose)
                answers.append(_Partial(case, given, sample is self._differing, recorded, loose))
        found = Scales(bound, answers, clock, clock.now() + _WEIGHING_SECONDS).weigh(_LEAST_RECORDS)
        if found.fitting:
            failure.diagnosis = diagnosis_of(found, self._config)
        elif found.best:
            failure.hint = hint_of(found)
        else:
            tried = "" if found.finished else " that there was time to try"
            failure.notes.append(f"No house rule or known fault{tried} gives the recorded answers.")
        if len(answers) < self.audit.records:
            sample_of = f"a sample of {len(answers):,} records, of which {found.wrong:,} differ"
            failure.notes.append(f"The cause was sought in {sample_of}.")


def _failure(
    recorded: Recorded, bound: BoundContract, case: Case, fields: Named, decimals: int
) -> Failure:
    """Return a record that differs in full."""
    oracle, answer = bound.oracle, bound.oracle.answer(case)
    given, _ = filled(oracle, case, named(oracle, answer), fields, recorded.from_csv)
    failure = wrong_answer(bound, [case], answer, given, "the record has")
    broken = broken_laws(bound, case, given)
    failure.actual, failure.broken_laws = recorded.expected, [law.text for law in broken]
    failure.message = "\n".join(_evidence(law, decimals) for law in broken if law.figures)
    which = f"{recorded.id}, in {recorded.where}" if recorded.id else recorded.where
    failure.notes = [f"This is the first record that differs: {which}."]
    return failure


def _evidence(law: Law, decimals: int) -> str:
    if not (law.sides and decimals):
        return law.figures
    gap = abs(law.sides[0] - law.sides[1])
    money = in_major_units(gap, decimals)
    return f"{law.figures}. They differ by {gap}, which as money is {money}."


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
