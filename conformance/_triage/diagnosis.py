"""Naming the cause: the fewest deviations from the oracle that give every answer of the target."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product

from lastcent.strategies._internal import Solved, Sweep

from .._clock import Clock
from .._contracts.answers import answer_of, first_wrong, gives, named
from .._contracts.spec import Spec
from .._contracts.variants import Deviation, combined, deviations_of, variant
from .._errors import CannotRun, Interrupted
from .._search.caller import Caller
from .._search.judge import Mismatch
from .._search.tally import Evidence, Findings

Explanation = tuple[Deviation, ...]

LEAST_CASES = 200
_MORE_CASES = 2000
_TELLING_SEARCH = 5000
_MOST_FAULTS = {1: 1, 2: 2, 3: 1}
"""How many of an explanation's deviations may be faults, by its number of deviations."""


@dataclass(frozen=True)
class Explanations:
    fitting: tuple[Explanation, ...] = ()
    """The shortest ones that give every answer compared."""
    cases: int = 0
    finished: bool = False
    """If not, there were too few answers or too little time to tell."""


def diagnose(
    findings: Findings, caller: Caller, spec: Spec, seed: int, clock: Clock, deadline: float
) -> Explanations:
    samples = [seen for bucket in findings.buckets for seen in bucket.samples]
    others = [pair for pair in findings.evidence if not any(pair[1] is seen for seen in samples)]
    # Wrong answers go first, since they rule out most variants at once.
    evidence = list(_usable([*((seen.solved, seen) for seen in samples), *others]))
    fresh = Sweep(spec.generator, seed + 1).cases()

    def ask(cases: Iterator[Solved], wanted: int, until: float) -> None:
        evidence.extend(_answers(caller, cases, wanted, clock, until))

    with suppress(CannotRun, Interrupted):
        ask(fresh, LEAST_CASES - len(evidence), deadline)
        if len(evidence) < LEAST_CASES:
            return Explanations()
        soon = clock.now() + min(2.0, (deadline - clock.now()) / 2)
        ask(islice(fresh, _MORE_CASES), _MORE_CASES, soon)
        for rivals in _by_size(spec):
            fitting = [rival for rival in rivals if _fits(rival, spec, evidence)]
            if len(fitting) > 1:
                ask(_telling(fitting, spec, fresh), 20, deadline)
                fitting = [rival for rival in fitting if _fits(rival, spec, evidence)]
            if fitting:
                return Explanations(tuple(fitting), len(evidence), finished=True)
            if clock.now() > deadline + 1:
                return Explanations()
        return Explanations((), len(evidence), finished=True)
    return Explanations()


def needed_for(explanations: Explanations, spec: Spec, seen: Mismatch) -> Explanation | None:
    """The fewest of the diagnosed deviations that give this one answer."""
    best = explanations.fitting[0] if explanations.fitting and seen.given else ()
    subsets = (some for size in range(len(best)) for some in combined(best, size + 1))
    return next((some for some in subsets if _fits(some, spec, [(seen.solved, seen)])), None)


def _usable(outcomes: Iterable[Evidence]) -> Iterator[Evidence]:
    """Only answers count: a crash says nothing of the arithmetic."""
    for solved, seen in outcomes:
        if seen is None or seen.comparison == "fix":
            yield solved, None
        elif seen.given:
            yield solved, seen


def _answers(
    caller: Caller, cases: Iterator[Solved], wanted: int, clock: Clock, deadline: float
) -> Iterator[Evidence]:
    size, deaths = 1, 0
    while wanted > 0 and clock.now() < deadline and deaths < 3:
        batch = list(islice(cases, size))
        if not batch:
            return
        clock.checkpoint()
        began, before = clock.now(), wanted
        for solved, seen in zip(batch, caller.call(batch), strict=True):
            for answer in _usable([(solved, seen)]):
                wanted -= 1
                yield answer
            deaths += bool(seen and seen.fatal)
            if deaths >= 3:
                return
        deaths += size == 64 and wanted == before
        size = min(64, size * 2) if clock.now() - began < 0.1 else 1


def _by_size(spec: Spec) -> Iterator[list[Explanation]]:
    """Any number of rules, but few faults: with more of those, something would always fit."""
    deviations = deviations_of(spec.contract, spec.oracle)
    rules = [deviation for deviation in deviations if not deviation.fault]
    faults = [deviation for deviation in deviations if deviation.fault]
    for size in range(1, max(3, len(spec.oracle.alternatives)) + 1):
        yield [
            (*some_rules, *some_faults)
            for count in range(_MOST_FAULTS.get(size, 0) + 1)
            for some_rules, some_faults in product(
                combined(rules, size - count), combined(faults, count)
            )
        ]


def _fits(explanation: Explanation, spec: Spec, evidence: Iterable[Evidence]) -> bool:
    oracle, fields = spec.oracle, spec.fields
    other = variant(oracle, explanation)
    for (case, answer, _), seen in evidence:
        right = named(oracle, answer)
        if gives(other, fields, case, seen.given if seen and seen.given else right):
            continue
        # Where several answers are right, the target's own was not kept. Any of them will do.
        mine = answer_of(other, case)
        if seen or mine is None or first_wrong(oracle, fields, case, right, mine):
            return False
    return True


def _telling(rivals: list[Explanation], spec: Spec, cases: Iterator[Solved]) -> Iterator[Solved]:
    """Cases on which the rivals disagree."""
    first, *others = (variant(spec.oracle, rival) for rival in rivals)
    for solved in islice(cases, _TELLING_SEARCH):
        answer = answer_of(first, solved.case)
        if any(answer_of(other, solved.case) != answer for other in others):
            yield solved
