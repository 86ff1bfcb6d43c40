"""Shows the first record that differs in full, with what explains the recorded answers."""

import pickle
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from lastcent.oracles import Law, Oracle
from lastcent.reports import Failure
from lastcent.reports._internal import in_major_units

from .._clock import Clock
from .._contracts.answers import Named, named
from .._contracts.bound import BoundContract
from .._contracts.recorded import accepts, filled, recorded_fields
from .._settings.config import Config
from .._triage.advice import diagnosis_of, hint_of
from .._triage.describe import case_id
from .._triage.differences import differences, working
from .._triage.weighing import Answer, weigh
from .record_judge import RecordJudge

_LEAST_RECORDS = 10
"""With fewer, a rule could well give them all by chance, so it is only a hint."""
_SECONDS = 20


@dataclass(frozen=True)
class _Partial(Answer):
    """A recorded answer, which an explanation must give only in the places that are recorded."""

    recorded: Named
    loose: bool

    def is_given_by(self, other: Oracle[Any], bound: BoundContract) -> bool:
        return accepts(other, self.case, self.recorded, self.loose)


def example_failure(judge: RecordJudge, config: Config, clock: Clock) -> Failure:
    assert judge.first
    recorded, case, answer = judge.first
    oracle = judge.oracle_for(recorded)
    right, fields = named(oracle, answer), recorded_fields(oracle, recorded.expected)
    bound = replace(judge.bound, oracle=oracle, fields=tuple(fields))
    given, _ = filled(oracle, case, right, fields, recorded.from_csv)
    found = differences(bound, case, right, given)
    broken: list[Law] = []
    # A built-in contract's law may not expect so wrong an answer.
    with suppress(ArithmeticError, LookupError, TypeError, ValueError):
        broken = [law for law in bound.laws(case, given) if not law.holds]
    which = f"{recorded.id}, in {recorded.where}" if recorded.id else recorded.where
    failure = Failure(
        id=case_id(recorded.contract, [case]),
        kind="wrong-answer",
        input=case,
        expected=answer,
        actual=recorded.expected,
        shown=oracle.describe(case),
        differences=found,
        working=working(bound, case, found, "the record has"),
        broken_laws=[law.text for law in broken],
        message="\n".join(_evidence(law, judge.decimals) for law in broken if law.figures),
        notes=[f"This is the first record that differs: {which}."],
    )
    if oracle.basis == "oracle" and judge.differing.pickled:
        _explain(failure, judge, config, clock)
    return failure


def _evidence(law: Law, decimals: int) -> str:
    if not (law.sides and decimals):
        return law.figures
    gap = abs(law.sides[0] - law.sides[1])
    money = in_major_units(gap, decimals)
    return f"{law.figures}. They differ by {gap}, which as money is {money}."


def _explain(failure: Failure, judge: RecordJudge, config: Config, clock: Clock) -> None:
    bound = replace(judge.bound, fields=tuple(judge.recorded_fields))
    answers = []
    for sample in (judge.differing, judge.agreeing):
        for case, recorded, loose in map(pickle.loads, sample.pickled):
            right = named(bound.oracle, bound.oracle.answer(case))
            given, _ = filled(bound.oracle, case, right, recorded, loose)
            answers.append(_Partial(case, given, sample is judge.differing, recorded, loose))
    explanations = weigh(bound, answers, clock, clock.now() + _SECONDS, _LEAST_RECORDS)
    if explanations.fitting:
        failure.diagnosis = diagnosis_of(explanations, bound, config)
    elif explanations.nearest:
        failure.hint = hint_of(explanations, bound)
    else:
        in_time = "" if explanations.finished else " that there was time to try"
        failure.notes.append(f"No house rule or known fault{in_time} gives the recorded answers.")
    if len(answers) < judge.audit.records:
        failure.notes.append(
            f"The cause was sought in a sample of {len(answers):,} records, "
            f"of which {explanations.wrong:,} differ."
        )
