"""Runs an audit: reads the files once, and gives a result for each contract that they hold."""

import platform
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path

from lastcent.reports import Report, Result
from lastcent.reports._internal import Audit, Scope, counted, overall

from .._clock import Clock
from .._errors import CannotRun, encodable
from .._io.files import shown
from .._settings.binding import bind_named
from .._settings.settings import Settings
from .._spreadsheets.records import scratch_database
from .._stored.case_files import Recorded
from .._stored.report_files import prepare_reports, write_reports
from .._stored.sources import Sources
from .example import example_failure
from .mismatches import Mismatches
from .record_judge import RecordJudge


def audit(files: Sequence[str], settings: Settings, clock: Clock) -> Report:
    began = clock.now()
    sources = Sources(files, settings, needs_answer=True)
    prepare_reports(settings.report_paths, inputs=sources.paths)
    judges: dict[str, RecordJudge] = {}
    others: Counter[str] = Counter()
    sheets, decimals = sources.spreadsheets, settings.decimals or 0
    output = None
    if settings.mismatches is not None:
        output = Mismatches(Path(settings.mismatches), sources.paths)
    with output.draft if output else nullcontext():
        for recorded in _with_distinct_ids(sources):
            name = recorded.contract
            if sources.wanted and name not in sources.wanted:
                others[name] += 1
                continue
            if name not in judges:
                judges[name] = RecordJudge(bind_named(name, settings), sheets, decimals, output)
            judges[name].add(recorded)
        if not any(judge.audit.records for judge in judges.values()):
            where = "Fill in its column" if sheets else "Give it under the key `expected`"
            why = "no record was found. Check the files, and --contract"
            why = f"no record has an answer. {where}" if judges else why
            raise CannotRun(f"There is nothing to compare in {', '.join(files)}: {why}.")
        if sheets and (judge := judges.get(sheets.contract.name)):
            judge.audit.export = sheets.facts
            sheets.require_whole_lists(judge.audit.records, judge.audit.differing)
        if output:
            output.finish()
    label = files[0] if len(files) == 1 else f"{files[0]} and {counted(len(files) - 1, 'other')}"
    results = [_result(encodable(label), judge, settings, clock) for judge in judges.values()]
    next(iter(judges.values())).audit.other_contracts.update(others)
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


def _result(label: str, judge: RecordJudge, settings: Settings, clock: Clock) -> Result:
    bound, found = judge.bound, judge.audit
    counts = judge.recorded_fields.items()
    found.lacking = {name: found.records - count for name, count in counts if count < found.records}
    unchecked = [name for name in bound.oracle.fields if not judge.recorded_fields[name]]
    config = settings.config_file.path
    too_few = _too_few_answers(found)
    result = Result(
        target=label,
        contract=bound.contract.name,
        verdict="fail" if found.differing else "inconclusive" if too_few else "pass",
        reason="" if found.differing else too_few,
        cases=found.records,
        rules=bound.values("rules"),
        declared=list(bound.declared("rules")),
        unchecked_fields=unchecked,
        scope=Scope(config=shown(config) if config else None, not_compared=unchecked),
        audit=found,
    )
    if found.differing:
        result.failures.append(example_failure(judge, settings.config_file, clock))
    return result


def _too_few_answers(found: Audit) -> str:
    """Return why a pass would say too little, if fewer than half of the answers are there."""
    given, due, noun = found.records, found.records + found.unanswered, "records"
    if found.export and found.export.one_record:
        due, noun = sum(file.rows for file in found.export.files), "rows"
        given = due - min(found.blanks.values(), default=0)
    if 2 * given >= due:
        return ""
    return f"Only {max(given, 0):,} of {due:,} {noun} have an answer. Export those that have one."
