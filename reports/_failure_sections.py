"""What a report says of one failure."""

from collections.abc import Iterator

from ._failures import Diagnosis, Failure
from ._sections import Section, code, prose, table
from ._text import as_json, clipped, counted, visible_lines

_MOST_ROWS = 12
_MOST_CHARACTERS = 600
_KINDS = {
    "wrong-answer": "wrong answer",
    "malformed": "malformed answer",
    "error": "error in the target",
    "timeout": "no answer in time",
    "crash": "the target died",
    "order-dependent": "fails after earlier calls",
    "flaky": "fails some of the time",
}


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


def _ends(lines: list[str], noun: str) -> list[str]:
    if len(lines) <= _MOST_ROWS:
        return lines
    return [*lines[:3], f"... {len(lines) - 11:,} more {noun} ...", *lines[-8:]]
