"""A failure, put into words for the report."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from lastcent.oracles import Field
from lastcent.oracles._internal import Case
from lastcent.reports import Diagnosis, Failure
from lastcent.reports._internal import (
    Cause,
    Difference,
    Kind,
    ShrinkStep,
    as_json,
    clipped,
    counted,
    encode,
    setting,
)

from .._contracts.answers import named
from .._contracts.spec import Spec
from .._io.values import type_of
from .._search.judge import Mismatch
from .._settings.config import Config
from .diagnosis import Explanations
from .places import places
from .reducer import Shrink

_MOST_STEPS = 30
_MOST_DIFFERENCES = 200
_is_decimal = re.compile(r"[-+]?[0-9]{1,50}(\.[0-9]{1,50})?").fullmatch


def describe(
    trail: list[Shrink], kind: Kind, found_by: str, calls: int, notes: list[str], spec: Spec
) -> Failure:
    oracle = spec.oracle
    *earlier, solved = trail[-1].calls
    seen, earlier_inputs = trail[-1].seen, [one.case for one in earlier]
    differences = list(_differences(seen, spec))[:_MOST_DIFFERENCES]
    return Failure(
        id=case_id(spec.contract.name, [*earlier_inputs, solved.case]),
        kind=kind,
        input=solved.case,
        expected=solved.answer,
        actual=seen.actual,
        earlier_inputs=earlier_inputs,
        shrink_steps=[_step(one, spec) for one in (*trail[:-1][: _MOST_STEPS - 1], trail[-1])],
        change=seen.comparison,
        compared=seen.compared,
        shown=oracle.describe(solved.case),
        message=seen.message,
        log=seen.log,
        differences=differences,
        working=list(_working(spec, solved.case, differences)),
        broken_laws=list(_broken_laws(seen, spec)),
        found_by=found_by,
        shrink_calls=calls,
        notes=list(notes),
    )


def case_id(contract: str, calls: list[Case]) -> str:
    return hashlib.sha256(encode([contract, calls])).hexdigest()[:12]


def diagnosis_of(explanations: Explanations, spec: Spec, config: Config) -> Diagnosis:
    fitting = explanations.fitting
    faults = dict.fromkeys(
        deviation.fault for deviations in fitting for deviation in deviations if deviation.fault
    )
    rules = {deviation.key: deviation.value for deviation in fitting[0] if deviation.key}
    name = spec.contract.name
    lines = [f"{key} = {as_json('unset' if one is None else one)}" for key, one in rules.items()]
    return Diagnosis(
        faults=[fault.name for fault in faults],
        rules=rules,
        cases=explanations.cases,
        causes=[Cause(name=f.name, description=f.description, mend=f.mend) for f in faults],
        fits=[", ".join(deviation.label for deviation in deviations) for deviations in fitting],
        config=[f"[{config.prefix}{name}.rules]", *lines] if rules else [],
        flags=" ".join(f"--rule {name}.{key}={setting(one)}" for key, one in rules.items()),
    )


def _step(shrink: Shrink, spec: Spec) -> ShrinkStep:
    cases = [solved.case for solved in shrink.calls]
    found = [place for case in cases for place in places(case, type_of(spec.oracle.input_type))]
    return ShrinkStep(
        input=cases[-1],
        change=shrink.step,
        entries=sum(len(place.value) for place in found if place.kind == "rows"),
        largest=max((abs(place.value) for place in found if place.kind == "number"), default=0),
        size=sum(len(one.value if one.kind == "rows" else str(one.value)) for one in found),
    )


def _differences(seen: Mismatch, spec: Spec) -> Iterator[Difference]:
    if seen.given is None or seen.holds_secret:
        return
    oracle = spec.oracle
    right = oracle.closest(seen.solved.case, named(oracle, seen.solved.answer), seen.given)
    for name in spec.fields:
        expected, actual, field = right[name], seen.given[name], oracle.fields[name]
        by_row = (
            isinstance(expected, list)
            and len(expected) == len(actual)
            and not all(isinstance(one, str) for one in expected)
        )
        if by_row:
            pairs = enumerate(zip(expected, actual, strict=True))
            yield from (_difference(f"{name}[{i}]", a, b, field) for i, (a, b) in pairs if a != b)
        elif expected != actual:
            yield _difference(name, expected, actual, field)


def _difference(place: str, expected: Any, actual: Any, field: Field) -> Difference:
    text = ""
    if isinstance(expected, list):
        reordered = sorted(expected, key=str) == sorted(actual, key=str)
        text = "in another order" if reordered else counted(len(actual), "entry", "entries")
        text += "" if reordered else f", where {len(expected)} expected"
    elif type(expected) is int:
        gap = actual - expected
        effect = field.too_high if gap > 0 else field.too_low
        text = f"{'+' if gap > 0 else ''}{counted(gap, field.unit) if field.unit else gap}"
        text += f": {effect}" if effect else ""
    elif isinstance(expected, str) and _is_decimal(expected) and _is_decimal(actual):
        gap = Decimal(actual) - Decimal(expected)
        text = f"{gap:+f}" if gap else "the same value, written otherwise"
    return Difference(
        field=place,
        expected=clipped(as_json(expected), 200),
        actual=clipped(as_json(actual), 200),
        difference=text,
    )


def _working(spec: Spec, case: Case, differences: list[Difference]) -> Iterator[str]:
    """The oracle's steps, up to the first whose result the target got wrong."""
    wrong = {one.field: one.actual for one in differences}
    for step in spec.oracle.explain(case):
        if step.place in wrong:
            yield f"{step.text}, but the target gave {wrong[step.place]}"
            return
        yield step.text


def _broken_laws(seen: Mismatch, spec: Spec) -> Iterator[str]:
    # A wrong answer may be one that no law expects, and that must not lose the failure.
    with suppress(ArithmeticError, LookupError, TypeError, ValueError):
        for law in spec.oracle.laws(seen.solved.case, seen.given) if seen.given else ():
            if not law.holds and set(law.fields) <= set(spec.fields):
                yield law.text
