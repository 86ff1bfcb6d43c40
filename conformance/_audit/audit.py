"""Runs an audit: reads the files once, and gives a result for each contract that they hold."""

import pickle
import platform
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lastcent.oracles import Law, Oracle
from lastcent.reports import Failure, Report, Result
from lastcent.reports._internal import Scope, counted, in_major_units, overall

from .._clock import Clock
from .._contracts.answers import Named, named
from .._contracts.bound import BoundContract
from .._contracts.recorded import accepts, filled, recorded_fields
from .._errors import CannotRun, encodable
from .._io.files import shown
from .._settings.binding import bind_named
from .._settings.config import Config
from .._settings.settings import Settings
from .._spreadsheets.records import scratch_database
from .._stored.case_files import Recorded
from .._stored.report_files import prepare_reports, write_reports
from .._stored.sources import Sources
from .._triage.advice import diagnosis_of, hint_of
from .._triage.describe import case_id
from .._triage.differences import differences, working
from .._triage.weighing import Answer, weigh
from .mismatches import writing_mismatches
from .record_judge import RecordJudge

_LEAST_RECORDS = 10
"""With fewer, a rule could well give them all by chance, so it is only a hint."""
_SECONDS_TO_EXPLAIN = 20


def audit(files: Sequence[str], settings: Settings, clock: Clock) -> Report:
    began, sources = clock.now(), Sources(files, settings, needs_answer=True)
    prepare_reports(settings.report_paths, inputs=sources.paths)
    judges, others = dict[str, RecordJudge](), Counter[str]()
    sheets, decimals, rows = sources.spreadsheets, settings.decimals or 0, settings.mismatches
    with nullcontext() if rows is None else writing_mismatches(Path(rows), sources.paths) as write:
        for recorded in _with_distinct_ids(sources):
            name = recorded.contract
            if sources.wanted and name not in sources.wanted:
                others[name] += 1
                continue
            if name not in judges:
                judges[name] = RecordJudge(bind_named(name, settings), sheets, decimals, write)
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
    results = [_result(label, judge, settings.config_file, clock) for judge in judges.values()]
    for result in results:
        result.seconds = round(clock.now() - began, 3)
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


def _result(label: str, judge: RecordJudge, config: Config, clock: Clock) -> Result:
    bound, found = judge.bound, judge.audit
    counts = judge.recorded_fields.items()
    found.lacking = {name: found.records - count for name, count in counts if count < found.records}
    unchecked = [name for name in bound.oracle.fields if not judge.recorded_fields[name]]
    given, due, noun = found.records, found.records + found.unanswered, "records"
    if found.export and found.export.one_record:
        due, noun = sum(file.rows for file in found.export.files), "rows"
        given = max(0, due - min(found.blanks.values(), default=0))
    verdict: Any = "fail" if found.differing else "inconclusive" if 2 * given < due else "pass"
    too_few = f"Only {given:,} of {due:,} {noun} have an answer. Export those that have one."
    return Result(
        target=encodable(label),
        contract=bound.contract.name,
        verdict=verdict,
        reason=too_few if verdict == "inconclusive" else "",
        cases=found.records,
        rules=bound.values("rules"),
        declared=list(bound.declared("rules")),
        unchecked_fields=unchecked,
        failures=[_first_failure(judge, config, clock)] if found.differing else [],
        scope=Scope(config=shown(config.path) if config.path else None, not_compared=unchecked),
        audit=found,
    )


def _first_failure(judge: RecordJudge, config: Config, clock: Clock) -> Failure:
    """Return the first record that differs in full, with what explains the recorded answers."""
    assert judge.first
    recorded, case, answer = judge.first
    oracle = judge.oracle_for(recorded)
    right, fields = named(oracle, answer), recorded_fields(oracle, recorded.expected)
    bound = replace(judge.bound, oracle=oracle, fields=tuple(fields))
    given, _ = filled(oracle, case, right, fields, recorded.from_csv)
    found = differences(bound, case, right, given)
    broken: list[Law] = []
    # A built-in contract's law may not expect so wrong an answer.
    with suppress(ArithmeticError, LookupError, TypeError, ValueError):
        broken = [law for law in bound.laws(case, given) if not law.holds]
    which = f"{recorded.id}, in {recorded.where}" if recorded.id else recorded.where
    failure = Failure(
        id=case_id(recorded.contract, [case]),
        kind="wrong-answer",
        input=case,
        expected=answer,
        actual=recorded.expected,
        shown=oracle.describe(case),
        differences=found,
        working=working(bound, case, found, "the record has"),
        broken_laws=[law.text for law in broken],
        message="\n".join(_evidence(law, judge.decimals) for law in broken if law.figures),
        notes=[f"This is the first record that differs: {which}."],
    )
    if oracle.basis == "oracle" and judge.differing.pickled:
        _explain(failure, judge, config, clock)
    return failure


def _evidence(law: Law, decimals: int) -> str:
    if not (law.sides and decimals):
        return law.figures
    gap = abs(law.sides[0] - law.sides[1])
    money = in_major_units(gap, decimals)
    return f"{law.figures}. They differ by {gap}, which as money is {money}."


@dataclass(frozen=True)
class _Partial(Answer):
    """A recorded answer, which an explanation must give only in the places that are recorded."""

    recorded: Named
    loose: bool

    def is_given_by(self, other: Oracle[Any], bound: BoundContract) -> bool:
        return accepts(other, self.case, self.recorded, self.loose)


def _explain(failure: Failure, judge: RecordJudge, config: Config, clock: Clock) -> None:
    bound = replace(judge.bound, fields=tuple(judge.recorded_fields))
    answers = []
    for sample in (judge.differing, judge.agreeing):
        for case, recorded, loose in map(pickle.loads, sample.pickled):
            right = named(bound.oracle, bound.oracle.answer(case))
            given, _ = filled(bound.oracle, case, right, recorded, loose)
            answers.append(_Partial(case, given, sample is judge.differing, recorded, loose))
    explanations = weigh(bound, answers, clock, clock.now() + _SECONDS_TO_EXPLAIN, _LEAST_RECORDS)
    if explanations.fitting:
        failure.diagnosis = diagnosis_of(explanations, bound, config)
    elif explanations.nearest:
        failure.hint = hint_of(explanations, bound)
    else:
        in_time = "" if explanations.finished else " that there was time to try"
        failure.notes.append(f"No house rule or known fault{in_time} gives the recorded answers.")
    if len(answers) < judge.audit.records:
        sample_of = f"a sample of {len(answers):,} records, of which {explanations.wrong:,} differ"
        failure.notes.append(f"The cause was sought in {sample_of}.")
