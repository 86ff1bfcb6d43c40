"""A whole audit: read the files once, and give a result for each contract that they hold."""

import platform
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

from lastcent.reports import Report, Result
from lastcent.reports._internal import counted, overall

from .._clock import Clock
from .._contracts.registry import find_contract, load_oracles
from .._errors import CannotRun, encodable
from .._io.files import require_writable, unwritable
from .._settings.binding import bind_named
from .._settings.reading import reading_of
from .._settings.settings import Settings, top_level_only
from .._settings.stale_reports import void_reports
from .._settings.strays import stray_config
from .._stored.report_files import check_paths, write_reports
from .._stored.sources import Sources
from .example import example_failure
from .mismatches import Mismatches, holds_other_rows
from .record_judge import RecordJudge


def audit(
    files: Sequence[str], mismatches: Path | None, settings: Settings, clock: Clock
) -> Report:
    began = clock.now()
    load_oracles(settings.oracles)
    listed = [find_contract(name, "--contract") for name in settings.contracts]
    sources = Sources(files, listed[0] if len(listed) == 1 else None, reading_of(settings))
    check_paths(settings.report_paths, inputs=sources.paths)
    void_reports(settings.report_paths)
    # The config's list must not hide a record that was handed over. Only the flag filters.
    wanted = {contract.name for contract in listed} if "contracts" in settings.flags else None
    comparisons: dict[str, RecordJudge] = {}
    others: Counter[str] = Counter()
    with ExitStack() as stack:
        output = None
        if mismatches:
            _check_output(mismatches, sources.paths)
            draft = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", newline=""))
            output = Mismatches(mismatches, draft, several_files=len(sources.paths) > 1)
        for recorded in sources:
            name = recorded.contract
            if wanted is not None and name not in wanted:
                others[f"records of {name}"] += 1
                continue
            if name not in comparisons:
                bound = bind_named(name, settings)
                comparisons[name] = RecordJudge(bound, sources.csv, settings.decimals or 0, output)
            comparisons[name].add(recorded)
        if not any(comparison.audit.records for comparison in comparisons.values()):
            raise _nothing_to_compare(files, list(comparisons.values()), sources)
        if output:
            output.finish()
    label = files[0] if len(files) == 1 else f"{files[0]} and {counted(len(files) - 1, 'other')}"
    results = [
        _result(encodable(label), found, sources, settings, clock) for found in comparisons.values()
    ]
    results[0].left_out.update(others)
    if others:
        brief = f"{counted(others.total(), 'record')} of other contracts left out"
        _qualify(results[0], [(brief, f"{brief}. To audit every record, leave out --contract.")])
    _qualify(results[0], list(filter(None, [top_level_only(settings)])))
    _qualify(results[0], stray_config(settings))
    for result in results:
        result.seconds = round(clock.now() - began, 3)
    versions = {"lastcent": version("lastcent"), "python": platform.python_version()}
    report = Report(verdict=overall(results, False), seed=0, results=results, versions=versions)
    write_reports(report, settings.report_paths)
    return report


def _check_output(path: Path, inputs: list[Path]) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise unwritable(path, "this audit reads its records from it")
    if path.suffix.lower() != ".csv":
        raise unwritable(path, "the name for --mismatches must end in .csv")
    if holds_other_rows(path):
        raise unwritable(path, "it holds other rows than mismatches. Give --mismatches a new name")
    require_writable(path)


def _nothing_to_compare(
    files: Sequence[str], comparisons: list[RecordJudge], sources: Sources
) -> CannotRun:
    start = f"There is nothing to compare in {', '.join(files)}"
    if not comparisons:
        return CannotRun(f"{start}: no record was found. Check the files, and --contract.")
    if not sources.csv:
        return CannotRun(f"{start}: no record has an answer. Give it under the key `expected`.")
    names = sources.csv.answer_columns
    return CannotRun(
        f"{start}: no record has an answer. Give any of the columns {', '.join(names)}, or name "
        f"the file's own header with --column {names[0]}=HEADER."
    )


def _result(
    label: str, comparison: RecordJudge, sources: Sources, settings: Settings, clock: Clock
) -> Result:
    bound, found = comparison.bound, comparison.audit
    csv = sources.csv if sources.csv and sources.csv.contract.name == bound.contract.name else None
    result = Result(
        target=label,
        contract=bound.contract.name,
        verdict="fail" if found.differing else "pass" if found.records else "not-checked",
        cases=found.records,
        rules=bound.values("rules"),
        declared=list(bound.declared("rules")),
        unchecked_fields=[
            name for name in bound.oracle.fields if not comparison.recorded_fields[name]
        ],
        notes=list(csv.notes) if csv else [],
        warnings=list(csv.warnings) if csv else [],
        audit=found,
    )
    _qualify(result, _not_compared(comparison))
    if found.differing:
        result.failures.append(example_failure(comparison, settings.config_file, clock))
        if csv and csv.ungrouped:
            result.notes.append("Each row was read as one record. If several make one, pass --id.")
    elif csv:
        _qualify(result, csv.row_by_row)
    return result


def _qualify(result: Result, caveats: Iterable[tuple[str, str]]) -> None:
    """Each has a few words for the last line of the output, and a sentence for a warning."""
    for brief, text in caveats:
        result.caveats.append(brief)
        result.warnings.append(text)


def _not_compared(comparison: RecordJudge) -> Iterator[tuple[str, str]]:
    records = comparison.audit.records
    for field, count in comparison.recorded_fields.items():
        if count < records:
            yield (
                f"{field} not checked in {counted(records - count, 'record')}",
                f"{field} is recorded in {count:,} of the {records:,} records.",
            )
    for column, count in comparison.blanks.items():
        yield (
            f"{counted(count, 'value')} of {column} not recorded",
            f"{column} has no value in {counted(count, 'place')}. A blank is not compared.",
        )
    for key, count in comparison.rivals.items():
        yield (
            f"`{key}` not compared in {counted(count, 'record')}",
            f"`{key}` tells of another outcome than `expected` in {counted(count, 'record')}. "
            "An audit reads only `expected`, so put there what your system answered.",
        )
    if comparison.like_an_export == records > 0:
        yield (
            "the records look like lastcent's own export",
            "Each record has just the keys that `lastcent export` writes, where `expected` is the "
            "oracle's own answer. If you put your system's there, give each record an `id`.",
        )
    if count := comparison.under_own_rules:
        yield (
            f"{counted(count, 'record')} held to {'its' if count == 1 else 'their'} own rules",
            f"Records that name other rules than these were held to their own: {count:,}.",
        )
