"""What a report says of the whole run, and of each result."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ._audit import audit_sections, audit_summary
from ._results import ANY_CONTRACT, NOT_OFFERED, NOT_REPLAYED, OUTSIDE, Exposure, Report, Result
from ._scope import coverage_sections, listed, scope_sections
from ._text import Section, code, counted, prose, setting, table, visible, visible_lines

_LONGEST = 66
_LAWS_ONLY = "An answer failed only if it broke a law of the contract."
_VERDICTS = "fail", "error", "inconclusive", "pass"
_IN_THE_PAST = {"fail": "failed", "error": "could not run", "pass": "passed"}


def verdict_rows(report: Report) -> list[list[str]]:
    rows = [["Target", "Contract", "Verdict", "Cases", "Time"]]
    for result in tabled(report):
        figures = [f"{result.cases:,}", f"{result.seconds:.1f} s"] if result.cases else ["", ""]
        rows.append([result.target, result.contract, verdict_word(result.verdict), *figures])
    return table("", *rows).rows


def tabled(report: Report) -> list[Result]:
    """Return the results that get a row each: all but the contracts that nobody asked for."""
    return [result for result in report.results if result.reason != NOT_OFFERED]


def not_offered_lines(report: Report) -> list[str]:
    """Return a line for each target, with the contracts that it does not offer."""
    names: dict[str, list[str]] = {}
    for result in (result for result in report.results if result.reason == NOT_OFFERED):
        names.setdefault(result.target, []).append(result.contract)
    several = len({result.target for result in report.results}) > 1
    by = {target: f" by {target}" if several else "" for target in names}
    return [visible(f"Not offered{by[t]}, so not checked: {', '.join(names[t])}") for t in names]


def verdict_word(verdict: str) -> str:
    return "not checked" if verdict == "not-checked" else verdict.upper()


def closing_line(report: Report) -> str:
    verdict = "INTERRUPTED" if report.interrupted else verdict_word(report.verdict)
    if audits := [result.audit for result in report.results if result.audit]:
        return visible("; ".join([f"{verdict}: {audit_summary(audits)}", *qualifications(report)]))
    verdicts = Counter[str](result.verdict for result in report.results)
    counts = [f"{verdicts[key]} {_IN_THE_PAST.get(key, key)}" for key in _VERDICTS if verdicts[key]]
    cases = counted(sum(result.cases for result in report.results), "case")
    parts = [f"{', '.join(counts) or 'nothing checked'} in {cases}", f"seed {report.seed}"]
    return visible(f"{verdict}: {'; '.join([*parts, *qualifications(report)])}")


def qualifications(report: Report) -> list[str]:
    """Return a few words for each thing that the user left out, or the run counted as left out."""
    results = report.results
    fields = [field for result in results for field in result.unchecked_fields]
    allowed = [name for result in results for name, count in result.allowed.items() if count]
    fixes = sum(failure.change == "fix" for result in results for failure in result.failures)
    left_out = (pair for result in results for pair in result.left_out.items())
    unsent = (count for what, count in left_out if what.endswith((OUTSIDE, NOT_REPLAYED)))
    counts = {
        ("case", "skipped"): sum(unsent) + sum(sum(result.skipped.values()) for result in results),
        ("case", "wrong in both"): sum(result.wrong_in_both for result in results),
        ("failure", "of OLD fixed in NEW"): fixes,
        ("check", "hidden by allowed errors"): sum(len(result.hidden) for result in results),
        ("warning", ""): len(report.warnings) + sum(len(result.warnings) for result in results),
    }
    phrases = [
        "laws only" * any(result.laws_only for result in results),
        f"{listed(fields)} not checked" * bool(fields),
        f"{listed(allowed)} allowed" * bool(allowed),
        *(f"{counted(count, noun)} {what}" for (noun, what), count in counts.items() if count),
    ]
    return [phrase.strip() for phrase in phrases if phrase]


def title(result: Result, headline: str = "") -> str:
    contract = "" if result.contract == ANY_CONTRACT else f" / {result.contract}"
    return visible(f"{result.target}{contract}: {headline or result.verdict.replace('-', ' ')}")


def result_sections(result: Result, whole: bool = True) -> list[Section]:
    """Return what the verdict holds for and rests on. Unless `whole`, that takes a few lines."""
    return list(filter(None, [*_terms(result, whole), *_counts(result, whole)]))


def _terms(result: Result, whole: bool) -> Iterator[Section]:
    yield from audit_sections(result.audit) if result.audit else ()
    reason, *details = visible_lines(result.reason)
    yield prose("Why", reason)
    yield code("", *details)
    yield prose("Loaded", *result.loaded)
    yield prose("Laws only", result.laws_only and _LAWS_ONLY)
    for label, values in (("Rules", result.rules), ("Limits", result.limits)):
        # A list that is too long for a line must have somewhere to break.
        pairs = (it.replace(",", ", ") if len(it) > _LONGEST else it for it in assignments(values))
        yield prose(label, "  ".join(pairs))
    declared, unchecked = ", ".join(result.declared), ", ".join(result.unchecked_fields)
    yield prose("Declared", declared and f"not at their defaults: {declared}")
    yield prose("Unchecked", unchecked and f"the answer's {unchecked}")
    yield from scope_sections(result.scope, whole) if result.scope else ()
    yield from coverage_sections(result.coverage)


def _counts(result: Result, whole: bool) -> Iterator[Section]:
    in_full, hidden = whole or not result.failures, "; ".join(result.hidden)
    unmet = in_full and "; ".join(result.out_of_reach)
    yield prose("Cases", in_full and _tallies(result.sources))
    yield prose("Calls", whole and result.calls > result.cases and f"{result.calls:,} in all")
    yield prose("Skipped", *(f"{counted(n, 'case')}: {why}" for why, n in result.skipped.items()))
    yield prose("Left out", _tallies(result.left_out))
    yield prose("Not met", unmet and f"out of reach under these rules and limits: {unmet}")
    if result.verdict in ("pass", "inconclusive"):
        yield prose("Faults", _exposure("known fault", result.known_faults))
        yield prose("Policies", _exposure("other rule value", result.rule_values))
    yield prose("Hidden", hidden and f"met only by cases that raised an allowed error: {hidden}")
    nouns = {name: "error" if "@" in name else "wrong answer" for name in result.allowed}
    yield prose("Allowed", *(f"{it}: {counted(n, nouns[it])}" for it, n in result.allowed.items()))
    yield prose("Note", *result.notes)
    yield prose("Warning", *result.warnings)


def assignments(values: dict[str, Any]) -> list[str]:
    return [f"{key}={setting(value)}" for key, value in values.items()]


def _exposure(noun: str, exposure: Exposure | None) -> str:
    if exposure is None:
        return ""
    within = len(exposure.exposed) + len(exposure.unexposed)
    text = f"these cases expose {len(exposure.exposed)} of {counted(within, noun)}"
    text = text if within else f"no {noun} can show"
    if exposure.unexposed:
        text += f". Not yet exposed: {', '.join(exposure.unexposed)}"
    if exposure.out_of_reach:
        text += f". Out of reach under these rules and limits: {', '.join(exposure.out_of_reach)}"
    return text


def situation_table(result: Result) -> Section:
    rows = ([name, f"{count:,}"] for name, count in result.situations.items())
    return table("Met", ["Situation", "Cases"], *rows)


def versions_line(report: Report) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    when = f"Checked at {report.checked_at} with " if report.checked_at else ""
    return visible(when + versions)


def _tallies(counts: dict[str, int]) -> str:
    return "; ".join(f"{what}: {count:,}" for what, count in counts.items())
