"""Builds a `Failure`: where an answer is wrong, and the oracle's working up to there."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

from msgspec import structs

from lastcent.oracles import Field, Law, Step
from lastcent.oracles._internal import Case
from lastcent.reports import Failure
from lastcent.reports._internal import Difference, ShrinkStep, as_json, clipped, counted, encode

from .._contracts.answers import Named, named
from .._contracts.bound import BoundContract
from .._contracts.recorded import is_decimal
from .._io.values import type_of
from .._search.judge import Mismatch
from .reducer import Shrink, places

_MOST_SHRINK_STEPS = 30
_MOST_STEPS = 11
_LONGEST_STEP = 300


def wrong_answer(
    bound: BoundContract, cases: list[Case], answer: Any, given: Named | None, said: str
) -> Failure:
    """Return the failure of the last of these cases, whose right answer is `answer`."""
    case, oracle = cases[-1], bound.oracle
    steps = list(oracle.explain(case))
    found = _wrong_places(bound, case, answer, given, {step.place for step in steps})
    differences = [_difference(*wrong) for wrong in found]
    return Failure(
        id=hashlib.sha256(encode([bound.contract.name, cases])).hexdigest()[:12],
        kind="wrong-answer",
        input=case,
        expected=answer,
        earlier_inputs=cases[:-1],
        shown=oracle.describe(case),
        differences=differences,
        working=_working(steps, named(oracle, answer) if given else {}, differences, said),
    )


def describe(trail: list[Shrink], bound: BoundContract, **facts: Any) -> Failure:
    """Return the failure at the end of a trail. `facts` are the fields that it does not tell."""
    calls, seen, _ = trail[-1]
    # With no oracle, only the mismatch knows the right answer, which is OLD's.
    answer = seen.solved.answer if (old := seen.reference) else calls[-1].answer
    given, steps = None if seen.holds_secret else seen.given, trail[:-1][: _MOST_SHRINK_STEPS - 1]
    return structs.replace(
        wrong_answer(bound, [call.case for call in calls], answer, given, "the target gave"),
        expected_error=(old.detail or old.kind) if old and not old.given else "",
        actual=seen.actual,
        shrink_steps=[_step(step, bound) for step in (*steps, trail[-1])],
        change=seen.comparison,
        compared=seen.compared,
        message=seen.message,
        log=seen.log,
        broken_laws=[law.text for law in broken_laws(bound, seen.solved.case, seen.given)],
        **facts,
    )


def _step(shrink: Shrink, bound: BoundContract) -> ShrinkStep:
    cases = [solved.case for solved in shrink.calls]
    found = [place for case in cases for place in places(case, type_of(bound.oracle.input_type))]
    return ShrinkStep(
        input=cases[-1],
        change=shrink.step,
        entries=sum(len(place.value) for place in found if place.kind == "rows"),
        largest=max((abs(place.value) for place in found if place.kind == "number"), default=0),
        size=sum(len(part.value if part.kind == "rows" else str(part.value)) for part in found),
    )


def broken_laws(bound: BoundContract, case: Case, given: Named | None) -> list[Law]:
    # A wrong answer may be one that no law expects, and that must not lose the failure.
    with suppress(ArithmeticError, LookupError, TypeError, ValueError):
        return [law for law in bound.laws(case, given) if not law.holds] if given else []
    return []


def first_error(bound: BoundContract, seen: Mismatch) -> tuple[Fraction, Fraction] | None:
    """Return the right number and the one given, at a reply's first wrong place that has them."""
    for _, _, *values in _wrong_places(bound, *seen.solved[:2], seen.given, set()):
        if all(is_decimal(str(value)) for value in values):
            return Fraction(str(values[0])), Fraction(str(values[1]))
    return None


def _wrong_places(
    bound: BoundContract, case: Case, answer: Any, given: Named | None, worked: set[str]
) -> Iterator[tuple[Field, str, Any, Any]]:
    """Yield the innermost places that differ, as far as the two answers have the same shape."""

    def inside(place: str, right: Any, actual: Any) -> Iterator[tuple[str, Any, Any]]:
        if isinstance(right, dict) and isinstance(actual, dict) and right.keys() == actual.keys():
            for key in right:
                yield from inside(f"{place}.{key}", right[key], actual[key])
        elif right != actual:
            is_paired = _are_lists(right, actual) and len(right) == len(actual)
            # A list of names is read as a whole, unless the oracle works out each of its places.
            if is_paired and (f"{place}[0]" in worked or set(map(type, right)) - {str}):
                for index, item in enumerate(right):
                    yield from inside(f"{place}[{index}]", item, actual[index])
            else:
                yield place, right, actual

    if given:
        closest = bound.oracle.closest(case, named(bound.oracle, answer), given)
        for name in bound.fields:
            for wrong in inside(name, closest[name], given[name]):
                yield bound.oracle.fields[name], *wrong


def _difference(field: Field, place: str, expected: Any, actual: Any) -> Difference:
    text = ""
    if _are_lists(expected, actual) and len(expected) != len(actual):
        text = f"{counted(len(actual), 'entry', 'entries')}, not {len(expected):,}"
    elif _are_lists(expected, actual):
        text = _missing_and_extra(expected, actual) or "in another order"
    elif isinstance(expected, dict) and isinstance(actual, dict):
        text = _missing_and_extra(list(expected), list(actual))
    elif {type(expected), type(actual)} <= {int, Decimal}:
        gap = actual - expected
        effect = field.too_high if gap > 0 else field.too_low
        text = "+" * (gap > 0) + (counted(gap, field.unit) if field.unit else f"{Decimal(gap):f}")
        text += f": {effect}" if effect else ""
    elif all(isinstance(value, str) and is_decimal(value) for value in (expected, actual)):
        gap = Decimal(actual) - Decimal(expected)
        text = f"{gap:+f}" if gap else "the same value, written differently"
    right, given = (clipped(as_json(value), 200) for value in (expected, actual))
    return Difference(field=place, expected=right, actual=given, difference=text)


def _missing_and_extra(expected: list[Any], actual: list[Any]) -> str:
    due, got = (Counter(map(as_json, items)) for items in (expected, actual))
    parts = (("missing", due - got), ("extra", got - due))
    return "; ".join(f"{word}: {clipped(', '.join(items), 80)}" for word, items in parts if items)


def _are_lists(*values: Any) -> bool:
    return all(isinstance(value, list | tuple) for value in values)


def _working(steps: list[Step], right: Named, found: list[Difference], said: str) -> list[str]:
    """Return the oracle's steps up to the first wrong one. Of many rows, only a few are kept."""
    lines: list[str] = []
    for step in steps:
        for wrong in found if step.place else ():
            if wrong.field == step.place:
                text = clipped(step.text, _LONGEST_STEP)
                return [*_few(lines, len(lines)), f"{text}, but {said} {wrong.actual}"]
            if wrong.field.startswith((f"{step.place}[", f"{step.place}.")):
                rows, share = _rows_around(step, wrong.field, right)
                rows[-1] += f", but {said} {wrong.field}={wrong.actual}"
                # The steps of a loop give the rows in turn.
                return [*_few(lines, round(share * len(lines))), *rows]
        lines.append(clipped(step.text, _LONGEST_STEP))
    return _few(lines, len(lines))


def _rows_around(step: Step, place: str, rows: Any) -> tuple[list[str], float]:
    """Return a step, or of a long list the rows up to a place; and how far through it that is."""
    row = re.match(r"(.+?)\[([0-9]+)\]", place)
    if len(step.text) <= _LONGEST_STEP or not row:
        return [clipped(step.text, _LONGEST_STEP)], 1
    for key in [row[1]] if row[1] in rows else row[1].split("."):
        rows = rows[key]
    end = int(row[2]) + 1
    shown = (f"{row[1]}[{at}] is {as_json(rows[at])}" for at in range(max(0, end - 3), end))
    return [clipped(line, _LONGEST_STEP) for line in shown], end / len(rows)


def _few(lines: list[str], end: int) -> list[str]:
    """Return the lines, or of many only the first few and those just before `end`."""
    if len(lines) <= _MOST_STEPS:
        return lines
    kept = lines[:end]
    if len(kept) > _MOST_STEPS:
        kept[3:-6] = [f"... {end - 9:,} more steps ..."]
    return kept + [f"... {counted(len(lines) - end, 'more step')} ..."] * (end < len(lines))
