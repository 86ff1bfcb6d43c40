"""The first record that differs, shown in full, with what explains the recorded answers."""

from lastcent.reports import Failure
from lastcent.reports._internal import Difference, as_json, clipped

from .._clock import Clock
from .._settings.settings import Settings
from .._triage.describe import case_id
from .comparison import Comparison


def example_failure(comparison: Comparison, settings: Settings, clock: Clock) -> Failure:
    assert comparison.first
    recorded, case, answer, gaps = comparison.first
    oracle = comparison.oracle_for(recorded)
    return Failure(
        id=case_id(recorded.contract, [case]),
        kind="wrong-answer",
        input=case,
        expected=answer,
        actual=recorded.expected,
        shown=oracle.describe(case),
        differences=[
            Difference(
                field=gap.place,
                expected=clipped(as_json(gap.right), 200),
                actual=clipped(as_json(gap.recorded), 200),
            )
            for gap in gaps[:200]
        ],
    )
