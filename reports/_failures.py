"""What a report says of one failure."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import astuple

from ._results import Cause, Diagnosis, Failure, Hint, LimitHint, ShrinkStep
from ._text import Section, as_json, clipped, code, counted, lines_of, prose, table, visible_lines
from ._wording import assignments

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


def headline(failure: Failure) -> str:
    kind = _KINDS[failure.kind]
    return f"{failure.change.replace('-', ' ')} ({kind})" if failure.change else kind


def failure_sections(failure: Failure) -> Iterator[Section]:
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
    (limit,) = assignments({hint.key: hint.value})
    yield prose(
        "Hint",
        f"This failure seems to stop within the limit {limit}. Every case that showed it is "
        f"outside that limit, and none of {hint.cases:,} new cases inside it did. If the target "
        "is not meant for such inputs, declare the limit in your config:",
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
