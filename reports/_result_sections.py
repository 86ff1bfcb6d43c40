"""What a report says of each result, and of the whole run in its closing line."""

from collections import Counter
from collections.abc import Iterator

from ._audit import audit_sections, audit_summary
from ._coverage import coverage_sections
from ._failure_sections import headline
from ._failures import Failure
from ._qualifications import qualifications
from ._results import ANY_CONTRACT, NOT_OFFERED, Exposure, Report, Result, Verdict
from ._scope import code_sections, scope_sections
from ._sections import Section, code, prose, table
from ._text import counted, setting, visible, visible_lines

_LONGEST = 66
_VERDICTS: dict[Verdict, str] = {
    "fail": "failed",
    "error": "could not run",
    "inconclusive": "inconclusive",
    "pass": "passed",
}


def verdict_rows(report: Report) -> list[list[str]]:
    rows = [["Target", "Contract", "Verdict", "Cases", "Time"]]
    for result in tabled(report):
        figures = [f"{result.cases:,}", f"{result.seconds:.1f} s"] if result.cases else ["", ""]
        rows.append([result.target, result.contract, verdict_word(result.verdict), *figures])
    return table("", *rows).rows


def tabled(report: Report) -> list[Result]:
    """Return the results that get a row each: all but the contracts that nobody asked for."""
    return [result for result in report.results if not _is_not_offered(result)]


def _is_not_offered(result: Result) -> bool:
    return result.verdict == "not-checked" and result.reason == NOT_OFFERED


def not_offered_lines(report: Report) -> list[str]:
    """Return a line for each target, with the contracts that it does not offer."""
    names: dict[str, list[str]] = {}
    for result in filter(_is_not_offered, report.results):
        names.setdefault(result.target, []).append(result.contract)
    several = len({result.target for result in report.results}) > 1
    return [
        visible(
            f"Not offered{f' by {target}' if several else ''}, so not checked: {', '.join(some)}"
        )
        for target, some in names.items()
    ]


def verdict_word(verdict: str) -> str:
    return "not checked" if verdict == "not-checked" else verdict.upper()


def closing_line(report: Report) -> str:
    verdict = "INTERRUPTED" if report.interrupted else verdict_word(report.verdict)
    if audits := [result.audit for result in report.results if result.audit]:
        return visible("; ".join([f"{verdict}: {audit_summary(audits)}", *qualifications(report)]))
    verdicts = Counter(result.verdict for result in report.results)
    counts = [f"{verdicts[key]} {words}" for key, words in _VERDICTS.items() if verdicts[key]]
    cases = counted(sum(result.cases for result in report.results), "case")
    parts = [f"{', '.join(counts) or 'nothing checked'} in {cases}", f"seed {report.seed}"]
    return visible(f"{verdict}: {'; '.join([*parts, *qualifications(report)])}")


def title(result: Result, failure: Failure | None = None) -> str:
    what = headline(failure) if failure else result.verdict.replace("-", " ")
    contract = "" if result.contract == ANY_CONTRACT else f" / {result.contract}"
    return visible(f"{result.target}{contract}: {what}")


def result_sections(result: Result, whole: bool = True) -> Iterator[Section]:
    """Yield what the verdict holds for and rests on. Unless `whole`, that takes a few lines."""
    if result.audit:
        yield from audit_sections(result.audit)
    if result.reason:
        first, *rest = visible_lines(result.reason)
        yield prose("Why", first)
        if rest:
            yield code("", *rest)
    if result.loaded:
        yield prose("Loaded", *result.loaded)
    if result.laws_only:
        yield prose("Laws only", "An answer failed only if it broke a law of the contract.")
    for label, values in (("Rules", result.rules), ("Limits", result.limits)):
        if values:
            pairs = (f"{key}={setting(one)}" for key, one in values.items())
            # A list that is too long for a line must have somewhere to break.
            spaced = (pair.replace(",", ", ") if len(pair) > _LONGEST else pair for pair in pairs)
            yield prose(label, "  ".join(spaced))
    if result.declared:
        yield prose("Declared", f"not at their defaults: {', '.join(result.declared)}")
    if result.unchecked_fields:
        yield prose("Unchecked", f"the answer's {', '.join(result.unchecked_fields)}")
    if result.scope:
        yield from scope_sections(result.scope, whole)
    yield from coverage_sections(result.coverage)
    if result.sources and (whole or not result.failures):
        yield prose("Cases", _tallies(result.sources))
    if result.calls > result.cases and whole:
        yield prose("Calls", f"{result.calls:,} in all")
    if result.skipped:
        yield prose(
            "Skipped", *(f"{counted(n, 'case')}: {why}" for why, n in result.skipped.items())
        )
    if result.left_out:
        yield prose("Left out", _tallies(result.left_out))
    if result.out_of_reach and (whole or not result.failures):
        yield prose(
            "Not met",
            f"out of reach under these rules and limits: {'; '.join(result.out_of_reach)}",
        )
    if result.verdict in ("pass", "inconclusive"):
        yield from _exposure("Faults", "known fault", result.known_faults)
        yield from _exposure("Policies", "other rule value", result.rule_values)
    if result.hidden:
        yield prose(
            "Hidden", f"met only by cases that raised an allowed error: {'; '.join(result.hidden)}"
        )
    if result.allowed:
        lines = (
            f"{name}: {counted(n, 'error' if '@' in name else 'wrong answer')}"
            for name, n in result.allowed.items()
        )
        yield prose("Allowed", *lines)
    if result.notes:
        yield prose("Note", *result.notes)
    if result.warnings:
        yield prose("Warning", *result.warnings)


def checked_code(result: Result) -> list[Section]:
    """Return the sections that say exactly which code was checked."""
    return list(code_sections(result.scope)) if result.scope else []


def _exposure(label: str, noun: str, exposure: Exposure | None) -> Iterator[Section]:
    if exposure is None:
        return
    within = len(exposure.exposed) + len(exposure.unexposed)
    text = f"these cases expose {len(exposure.exposed)} of {counted(within, noun)}"
    text = text if within else f"no {noun} can show"
    if exposure.unexposed:
        text += f". Not yet exposed: {', '.join(exposure.unexposed)}"
    if exposure.out_of_reach:
        text += f". Out of reach under these rules and limits: {', '.join(exposure.out_of_reach)}"
    yield prose(label, text)


def situation_table(result: Result) -> Section:
    rows = ([name, f"{count:,}"] for name, count in result.situations.items())
    return table("Met", ["Situation", "Cases"], *rows)


def versions_line(report: Report) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    return visible(
        f"Checked at {report.checked_at} with {versions}" if report.checked_at else versions
    )


def _tallies(counts: dict[str, int]) -> str:
    return "; ".join(f"{what}: {count:,}" for what, count in counts.items())
