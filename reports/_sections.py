"""What a report says, as labelled sections that every format lays out in its own way."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ._results import ANY_CONTRACT, Diagnosis, Failure, Report, Result, Verdict
from ._text import as_json, clipped, counted, setting, visible, visible_lines

_MOST_ROWS = 12
_MOST_CHARACTERS = 600
_VERDICTS: dict[Verdict, str] = {
    "fail": "failed",
    "error": "could not run",
    "inconclusive": "inconclusive",
    "pass": "passed",
}
_KINDS = {
    "wrong-answer": "wrong answer",
    "malformed": "malformed answer",
    "error": "error in the target",
    "timeout": "no answer in time",
    "crash": "the target died",
    "order-dependent": "fails after earlier calls",
    "flaky": "fails some of the time",
}


@dataclass(frozen=True)
class Section:
    """Lines of prose, lines to keep as they are, or a table whose first row is its heading."""

    label: str
    form: Literal["prose", "code", "table"]
    lines: list[str]
    rows: list[list[str]]


def prose(label: str, *lines: str) -> Section:
    return Section(label, "prose", [visible(line) for line in lines], [])


def code(label: str, *lines: str) -> Section:
    return Section(label, "code", [visible(line, marks=True) for line in lines], [])


def table(label: str, *rows: list[str]) -> Section:
    return Section(label, "table", [], [[visible(cell) for cell in row] for row in rows])


def verdict_rows(report: Report) -> list[list[str]]:
    rows = [["Target", "Contract", "Verdict", "Cases", "Time"]]
    for result in report.results:
        figures = [f"{result.cases:,}", f"{result.seconds:.1f} s"] if result.cases else ["", ""]
        rows.append([result.target, result.contract, verdict_word(result.verdict), *figures])
    return table("", *rows).rows


def verdict_word(verdict: str) -> str:
    return "not checked" if verdict == "not-checked" else verdict.upper()


def closing_line(report: Report) -> str:
    verdict = "INTERRUPTED" if report.interrupted else verdict_word(report.verdict)
    verdicts = Counter(result.verdict for result in report.results)
    counts = [f"{verdicts[key]} {words}" for key, words in _VERDICTS.items() if verdicts[key]]
    return f"{verdict}: {', '.join(counts) or 'nothing checked'}; seed {report.seed}"


def title(result: Result, failure: Failure | None = None) -> str:
    what = headline(failure) if failure else result.verdict.replace("-", " ")
    contract = "" if result.contract == ANY_CONTRACT else f" / {result.contract}"
    return visible(f"{result.target}{contract}: {what}")


def headline(failure: Failure) -> str:
    kind = _KINDS[failure.kind]
    return f"{failure.change.replace('-', ' ')} ({kind})" if failure.change else kind


def failure_sections(failure: Failure) -> Iterator[Section]:
    if failure.earlier_inputs:
        calls = [clipped(as_json(one), _MOST_CHARACTERS) for one in failure.earlier_inputs]
        yield prose("After", *_ends(calls, "calls"))
    shown = failure.shown or [as_json(failure.input)]
    yield prose("Input", "  ".join(clipped(part, _MOST_CHARACTERS) for part in shown))
    if failure.differences:
        rows = [[d.field, d.expected, d.actual, d.difference] for d in failure.differences]
        more = [[f"and {len(rows) - _MOST_ROWS} more", "", "", ""]] if rows[_MOST_ROWS:] else []
        yield table("Answer", ["Field", "Expected", "Got", "Difference"], *rows[:_MOST_ROWS], *more)
    else:
        yield prose("Expected", clipped(as_json(failure.expected), _MOST_CHARACTERS))
        if failure.actual is not None:
            yield prose("Got", clipped(as_json(failure.actual), _MOST_CHARACTERS))
    if failure.compared:
        yield prose("Compared", failure.compared)
    if "\n" in failure.message.strip():
        yield code("Problem", *visible_lines(failure.message))
    elif failure.message:
        yield prose("Problem", failure.message.strip())
    if failure.working:
        yield prose("Working", *_ends(failure.working, "steps"))
    if failure.broken_laws:
        yield prose("Breaks", *(f"the law that {law}" for law in failure.broken_laws))
    if failure.diagnosis:
        yield from _diagnosis(failure.diagnosis)
    yield from _shrink(failure)
    if failure.log:
        yield code("Log", *visible_lines(failure.log))
    if failure.notes:
        yield prose("Note", *failure.notes)
    if failure.repeat:
        yield code("Repeat", failure.repeat)


def _diagnosis(diagnosis: Diagnosis) -> Iterator[Section]:
    best, *others = diagnosis.fits or [", ".join([*diagnosis.rules, *diagnosis.faults])]
    text = f"This is exactly what {best} gives, on all {diagnosis.cases:,} cases compared."
    yield prose("Cause", f"{text} So does {'; and '.join(others)}." if others else text)
    if diagnosis.causes:
        yield prose("Fault", *(f"{cause.name}: {cause.description}" for cause in diagnosis.causes))
        yield prose("Mend", *dict.fromkeys(cause.mend for cause in diagnosis.causes))
    if diagnosis.config:
        yield prose("Policy", "If that is your policy, declare it in your config:")
        yield code("", *diagnosis.config)
        yield prose("", "or on the command line:")
        yield code("", diagnosis.flags)


def _shrink(failure: Failure) -> Iterator[Section]:
    steps = failure.shrink_steps
    if len(steps) < 2:
        return
    yield prose(
        "Shrunk",
        f"from a case found by {failure.found_by}, in {counted(len(steps) - 1, 'step')}"
        f" and {counted(failure.shrink_calls, 'call')}",
    )
    rows = [[f"{step.entries:,}", f"{step.largest:,}"] for step in steps]
    heading = ["Entries", "Largest number"]
    if not any(step.entries or step.largest for step in steps):
        rows, heading = [[clipped(as_json(step.input), 100)] for step in steps], ["Input"]
    rows = [[str(number), steps[number].change, *row] for number, row in enumerate(rows)]
    if len(rows) > 8:
        rows[4:-3] = [["...", "", *("" for _ in heading)]]
    yield table("", ["Step", "Change", *heading], *rows)


def result_sections(result: Result) -> Iterator[Section]:
    """What the verdict holds for, and what it rests on."""
    if result.reason:
        first, *rest = visible_lines(result.reason)
        yield prose("Why", first)
        if rest:
            yield code("", *rest)
    for label, values in (("Rules", result.rules), ("Limits", result.limits)):
        if values:
            yield prose(label, "  ".join(f"{key}={setting(one)}" for key, one in values.items()))
    if result.declared:
        yield prose("Declared", f"not at their defaults: {', '.join(result.declared)}")
    if result.unchecked_fields:
        yield prose("Unchecked", f"the answer's {', '.join(result.unchecked_fields)}")
    if result.sources:
        yield prose("Cases", _tallies(result.sources))
    if result.left_out:
        yield prose("Left out", _tallies(result.left_out))
    if result.out_of_reach:
        yield prose("Not met", f"out of reach under these terms: {'; '.join(result.out_of_reach)}")
    if result.allowed:
        lines = (f"{name}: {counted(n, 'wrong answer')}" for name, n in result.allowed.items())
        yield prose("Allowed", *lines)
    if result.notes:
        yield prose("Note", *result.notes)
    if result.warnings:
        yield prose("Warning", *result.warnings)


def situation_table(result: Result) -> Section:
    rows = ([name, f"{count:,}"] for name, count in result.situations.items())
    return table("Met", ["Situation", "Cases"], *rows)


def versions_line(report: Report) -> str:
    return visible(", ".join(f"{name} {version}" for name, version in report.versions.items()))


def _tallies(counts: dict[str, int]) -> str:
    return "; ".join(f"{what}: {count:,}" for what, count in counts.items())


def _ends(lines: list[str], noun: str) -> list[str]:
    if len(lines) <= _MOST_ROWS:
        return lines
    return [*lines[:3], f"... {len(lines) - 11:,} more {noun} ...", *lines[-8:]]
