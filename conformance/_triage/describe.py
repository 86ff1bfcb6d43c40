"""Builds the report's `Failure` from a shrunk mismatch."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Case
from lastcent.reports import Failure
from lastcent.reports._internal import FailureKind, ShrinkStep, encode

from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._io.values import type_of
from .._search.judge import Mismatch
from .differences import differences, working
from .places import places
from .reducer import Shrink

_MOST_STEPS = 30


def describe(
    trail: list[Shrink],
    kind: FailureKind,
    found_by: str,
    shrink_calls: int,
    notes: list[str],
    bound: BoundContract,
) -> Failure:
    oracle, calls, seen = bound.oracle, trail[-1].calls, trail[-1].seen
    # With no oracle, only the mismatch knows the right answer, which is OLD's.
    solved = seen.solved if (old := seen.reference) else calls[-1]
    earlier_inputs = [call.case for call in calls[:-1]]
    wrong = []
    if seen.given is not None and not seen.holds_secret:
        wrong = differences(bound, solved.case, named(oracle, solved.answer), seen.given)
    return Failure(
        id=case_id(bound.contract.name, [*earlier_inputs, solved.case]),
        kind=kind,
        input=solved.case,
        expected=solved.answer,
        expected_error=(old.detail or old.kind) if old and not old.given else "",
        actual=seen.actual,
        earlier_inputs=earlier_inputs,
        shrink_steps=[_step(step, bound) for step in (*trail[:-1][: _MOST_STEPS - 1], trail[-1])],
        change=seen.comparison,
        compared=seen.compared,
        shown=oracle.describe(solved.case),
        message=seen.message,
        log=seen.log,
        differences=wrong,
        working=working(bound, solved.case, wrong),
        broken_laws=broken_laws(oracle, seen, bound),
        found_by=found_by,
        shrink_calls=shrink_calls,
        notes=list(notes),
    )


def case_id(contract: str, calls: list[Case]) -> str:
    return hashlib.sha256(encode([contract, calls])).hexdigest()[:12]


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


def broken_laws(oracle: Oracle[Any], seen: Mismatch, bound: BoundContract) -> list[str]:
    # A wrong answer may be one that no law expects, and that must not lose the failure.
    with suppress(ArithmeticError, LookupError, TypeError, ValueError):
        if seen.given:
            laws = replace(bound, oracle=oracle).laws(seen.solved.case, seen.given)
            return [law.text for law in laws if not law.holds]
    return []
