"""What a report says of the whole run, of each result and of each failure."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec.structs import astuple

from ._audit import audit_sections, audit_summary
from ._coverage import coverage_sections
from ._results import (
    ANY_CONTRACT,
    NOT_OFFERED,
    NOT_REPLAYED,
    OUTSIDE,
    Cause,
    Diagnosis,
    Exposure,
    Failure,
    Hint,
    LimitHint,
    Report,
    Result,
    ShrinkStep,
)
from ._scope import listed, scope_sections
from ._text import (
    Section,
    as_json,
    clipped,
    code,
    counted,
    lines_of,
    prose,
    setting,
    table,
    visible,
    visible_lines,
)

_LONGEST = 66
_LAWS_ONLY = "An answer failed only if it broke a law of the contract."
_VERDICTS = "fail", "error", "inconclusive", "pass"
_IN_THE_PAST = {"fail": "failed", "error": "could not run", "pass": "passed"}
_MOST_ROWS = 12
_MOST_CHARACTERS = 600
_SHORT_INPUT = 160
_KINDS = {
    "wrong-answer": "wrong answer",
    "malformed": "malformed answer",
    "error": "error in the target",
    "timeout": "no answer in time",
    "crash": "the target died",
    "order-dependent": "fails after earlier calls",
    "flaky": "fails some of the time",
}
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_UNSEEN_SPACE = re.compile(r'(?<=^") | (?="$)|(?<= ) ')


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
    warnings = len(report.warnings) + sum(len(result.warnings) for result in results)
    left_out = (pair for result in results for pair in result.left_out.items())
    unsent = (count for what, count in left_out if what.endswith((OUTSIDE, NOT_REPLAYED)))
    counts = {
        ("case", "skipped"): sum(unsent) + sum(sum(result.skipped.values()) for result in results),
        ("case", "wrong in both"): sum(result.wrong_in_both for result in results),
        ("failure", "of OLD fixed in NEW"): fixes,
        ("check", "hidden by allowed errors"): sum(len(result.hidden) for result in results),
        ("warning", ""): warnings,
    }
    phrases = [
        "laws only" * any(result.laws_only for result in results),
        f"{listed(fields)} not checked" * bool(fields),
        f"{listed(allowed)} allowed" * bool(allowed),
        *(f"{counted(count, noun)} {what}" for (noun, what), count in counts.items() if count),
    ]
    return [phrase.strip() for phrase in phrases if phrase]


def title(result: Result, headline: str = "") -> str:
    what = headline or result.verdict.replace("-", " ")
    contract = "" if result.contract == ANY_CONTRACT else f" / {result.contract}"
    return visible(f"{result.target}{contract}: {what}")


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


def headline(failure: Failure) -> str:
    kind = _KINDS[failure.kind]
    return f"{failure.change.replace('-', ' ')} ({kind})" if failure.change else kind


def failure_sections(failure: Failure) -> list[Section]:
    return list(filter(None, _sections(failure)))


def _sections(failure: Failure) -> Iterator[Section]:
    if failure.story:
        yield table("History", *([_spaced(cell) for cell in row] for row in failure.story))
    else:
        yield from _case(failure)
    needed = " ".join(f"{name}={value}" for name, value in failure.environment.items())
    changed, problem, place = lines_of(failure.changed_lines), failure.message, failure.failed_at
    yield prose("Needs", needed and f"{needed} in the target's environment")
    yield prose("Compared", failure.compared)
    yield prose("Changed", changed and f"and run by this case: {changed}")
    is_long = "\n" in problem.strip()
    yield code("Problem", *visible_lines(problem)) if is_long else prose("Problem", problem.strip())
    yield prose("Working", *map(_spaced, failure.working))
    yield prose("Where", place and f"At {place}. Without it, there is no such failure.")
    for suspect in failure.suspects:
        yield prose("Suspect", f"{suspect.file}:{suspect.line}. {suspect.why}")
        line = failure.source.get(suspect.file, {}).get(str(suspect.line), "")
        # The heading above has given the file and the line.
        yield code("", *suspect.edit.splitlines()[3:] if suspect.edit else [line.strip()])
    yield prose("Breaks", *(f"the law that {law}" for law in failure.broken_laws))
    if failure.diagnosis:
        yield from _diagnosis(failure.diagnosis, of_a_history=bool(failure.story))
    if failure.hint:
        yield from _hint(failure.hint, failure.input)
    if failure.limit_hint:
        yield from _limit_hint(failure.limit_hint)
    if failure.shrink_steps[1:]:
        yield from _shrink(failure)
    yield code("Log", *visible_lines(failure.log))
    yield prose("Note", *failure.notes)
    yield code("Repeat", failure.repeat)


def _case(failure: Failure) -> Iterator[Section]:
    yield prose("Input", "  ".join(map(_shown, failure.shown or [as_json(failure.input)])))
    if failure.differences:
        rows = [list(map(_spaced, astuple(wrong))) for wrong in failure.differences[:_MOST_ROWS]]
        if more := len(failure.differences) - len(rows):
            rows.append([f"and {more:,} more", "", "", ""])
        yield table("Answer", ["Field", "Expected", "Got", "Difference"], *rows)
    else:
        # A contract that has only laws expects no particular answer.
        if failure.expected is not None or failure.expected_error:
            yield prose("Expected", failure.expected_error or _shown(as_json(failure.expected)))
        if failure.actual is not None or failure.kind == "wrong-answer":
            yield prose("Got", _shown(as_json(failure.actual)))
    calls = [_shown(as_json(earlier)) for earlier in failure.earlier_inputs]
    if len(calls) > _MOST_ROWS:
        calls[3:-8] = [f"... {len(calls) - 11:,} more calls ..."]
    yield prose("After", *calls)


def _diagnosis(diagnosis: Diagnosis, of_a_history: bool) -> Iterator[Section]:
    best, *others = diagnosis.fits or [", ".join([*diagnosis.rules, *diagnosis.faults])]
    sentences = [f"This is exactly what {best} gives, on all {diagnosis.cases:,} cases compared."]
    if of_a_history:
        sentences = [f"{best} explains this history."]
    if others:
        sentences.append(f"So does {'; and so does '.join(others)}.")
    if diagnosis.shown not in ("", best):
        sentences.append(f"The case above shows {diagnosis.shown}.")
    yield prose("Cause", " ".join(sentences))
    yield from _faults(diagnosis.causes, "Fault", "Fix")
    if diagnosis.config:
        rules = ", ".join(assignments(diagnosis.rules))
        policy = "that" if rules == best else rules
        yield prose("Policy", f"If {policy} is your policy, declare it in your config:")
        yield from _declaration(diagnosis.config, diagnosis.flags)
    if in_force := ", ".join(assignments(diagnosis.in_force)):
        yield prose("", f"If it is not, fix the code. The check holds it to {in_force}.")


def _hint(hint: Hint, failing: dict[str, Any]) -> Iterator[Section]:
    text = f"gives all {counted(hint.cases, 'answer')} compared, but those are too few to be sure."
    if hint.misses:
        wrong = f"{hint.wrong:,} wrong ones"
        text = (
            f"comes close, but is not the whole cause. It gives all but {hint.misses:,} of "
            f"{hint.cases:,} answers, and {hint.wrong_explained:,} of the {wrong}."
        )
    yield prose("Hint", f"{hint.nearest} {text}")
    if (missed := hint.unexplained) and missed.input == failing:
        yield prose("", f"It does not explain the case above, where it gives {missed.hinted}.")
    elif missed:
        yield prose("", f"It does not explain this case: {_shown(_fields(missed.input))}")
        rows = {"Expected": missed.expected, "The hint": missed.hinted, "The target": missed.actual}
        yield table("", ["From", "Answer"], *([key, _spaced(said)] for key, said in rows.items()))
    yield from _faults(hint.causes, "Maybe", "Try")


def _limit_hint(hint: LimitHint) -> Iterator[Section]:
    yield prose(
        "Hint",
        f"This failure seems to stop within the limit {hint.key}={setting(hint.value)}. Every "
        f"case that showed it is outside that limit, and none of {hint.cases:,} new cases inside "
        "it did. If the target is not meant for such inputs, declare the limit in your config:",
    )
    yield from _declaration(hint.config, hint.flags)


def _faults(causes: list[Cause], label: str, advice_label: str) -> Iterator[Section]:
    yield prose(label, *(f"{cause.name}: {cause.description}" for cause in causes))
    yield prose(advice_label, *dict.fromkeys(cause.mend for cause in causes))


def _declaration(config: list[str], flags: str) -> list[Section]:
    return [code("", *config), prose("", "or on the command line:"), code("", flags)]


def _shrink(failure: Failure) -> Iterator[Section]:
    steps = failure.shrink_steps
    yield prose(
        "Shrunk",
        f"The first failing case came from {failure.found_by or 'the search'}. Shrinking it took "
        f"{counted(len(steps) - 1, 'step')} and {counted(failure.shrink_calls, 'call')}.",
    )
    rows = [[str(number), step.change, _step_input(step)] for number, step in enumerate(steps)]
    if len(rows) > 8:
        rows[4:-3] = [["...", "", ""]]
    yield table("", ["Step", "Change", "Input"], *rows)


def _step_input(step: ShrinkStep) -> str:
    text = _fields(step.input)
    if len(text) <= _SHORT_INPUT or not (step.entries or step.largest):
        return _spaced(clipped(text, _SHORT_INPUT))
    # Numbers that are written as text, such as prices, are not measured.
    largest = f", numbers up to {step.largest:,}" if step.largest else ""
    return f"({counted(step.entries, 'entry', 'entries')}{largest})"


def _fields(case: dict[str, Any]) -> str:
    return "  ".join(f"{key}={as_json(value)}" for key, value in case.items())


def _shown(text: str) -> str:
    return clipped(_spaced(text), _MOST_CHARACTERS)


def _spaced(text: str) -> str:
    """Spell out the spaces of a quoted name that wrapping or rendering could swallow."""
    return _QUOTED.sub(lambda name: _UNSEEN_SPACE.sub(r"\\u0020", name[0]), text)
