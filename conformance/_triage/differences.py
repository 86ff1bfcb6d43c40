"""Says where an answer is wrong, and gives the oracle's working up to there."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from lastcent.oracles import Field, Step
from lastcent.oracles._internal import Case
from lastcent.reports._internal import Difference, as_json, clipped, counted

from .._contracts.answers import Named, named
from .._contracts.bound import BoundContract
from .._contracts.recorded import is_decimal
from .._search.judge import Mismatch

_MOST_STEPS = 11
_LONGEST_STEP = 300


def differences(bound: BoundContract, case: Case, right: Named, given: Named) -> list[Difference]:
    """Return every place at which an answer is wrong, as text for a reader."""
    oracle = bound.oracle
    closest = oracle.closest(case, right, given)
    worked = {step.place for step in oracle.explain(case)}
    return [
        _difference(*wrong, oracle.fields[name])
        for name in bound.fields
        for wrong in _wrong_places(name, closest[name], given[name], worked)
    ]


def first_error(bound: BoundContract, seen: Mismatch) -> tuple[Fraction, Fraction] | None:
    """Return the right number and the one given, at a reply's first wrong place that has them."""
    if seen.given:
        right = named(bound.oracle, seen.solved.answer)
        closest = bound.oracle.closest(seen.solved.case, right, seen.given)
        for name in bound.fields:
            for _, *values in _wrong_places(name, closest[name], seen.given[name], set()):
                if all(is_decimal(str(value)) for value in values):
                    return Fraction(str(values[0])), Fraction(str(values[1]))
    return None


def working(
    bound: BoundContract, case: Case, differences: list[Difference], said: str = "the target gave"
) -> list[str]:
    """Return the oracle's steps up to the first wrong one. Of many rows, only a few are kept."""
    lines: list[str] = []
    for step in bound.oracle.explain(case):
        for wrong in differences if step.place else ():
            if wrong.field == step.place:
                text = clipped(step.text, _LONGEST_STEP)
                return [*_few(lines, len(lines)), f"{text}, but {said} {wrong.actual}"]
            if wrong.field.startswith((f"{step.place}[", f"{step.place}.")):
                rows, share = _rows_around(step, wrong.field, bound, case)
                rows[-1] += f", but {said} {wrong.field}={wrong.actual}"
                # The steps of a loop give the rows in turn.
                return [*_few(lines, round(share * len(lines))), *rows]
        lines.append(clipped(step.text, _LONGEST_STEP))
    return _few(lines, len(lines))


def _rows_around(
    step: Step, place: str, bound: BoundContract, case: Case
) -> tuple[list[str], float]:
    """Return a step, or of a long list the rows up to a place; and how far through it that is."""
    row = re.match(r"(.+?)\[([0-9]+)\]", place)
    if len(step.text) <= _LONGEST_STEP or not row:
        return [clipped(step.text, _LONGEST_STEP)], 1
    rows: Any = named(bound.oracle, bound.oracle.answer(case))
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


def _wrong_places(
    place: str, expected: Any, actual: Any, worked: set[str]
) -> Iterator[tuple[str, Any, Any]]:
    """Yield the innermost places that differ, as far as the two answers have the same shape."""
    if isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() == actual.keys():
        for key in expected:
            yield from _wrong_places(f"{place}.{key}", expected[key], actual[key], worked)
    elif expected != actual:
        is_paired = _are_lists(expected, actual) and len(expected) == len(actual)
        # A list of names is read as a whole, unless the oracle works out each of its places.
        if is_paired and (f"{place}[0]" in worked or set(map(type, expected)) - {str}):
            for index, pair in enumerate(zip(expected, actual, strict=True)):
                yield from _wrong_places(f"{place}[{index}]", pair[0], pair[1], worked)
        else:
            yield place, expected, actual


def _difference(place: str, expected: Any, actual: Any, field: Field) -> Difference:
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
