"""Finds the deviations from the oracle that give a set of answers, or that come nearest."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, NamedTuple

import msgspec

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Case
from lastcent.reports._internal import encode

from .._clock import Clock
from .._contracts.answers import Named, answer_of, first_wrong, gives, named
from .._contracts.bound import BoundContract, Deviation, combined, deviations_of, variant

Explanation = tuple[Deviation, ...]

LEAST_CASES = 200
_MOST_FAULTS = {1: 1, 2: 2, 3: 1}
"""How many of an explanation's deviations may be faults, by its number of deviations."""
_VOTERS = 200
_SUGGESTIONS_A_RULE = 2
_SAMPLE = 30
_FINALISTS = 3
_LONGEST_HINT = 3
_LEAST_EXPLAINED = 3


@dataclass(frozen=True)
class Answer:
    """What a target answered to one case."""

    case: Case
    given: Named
    wrong: bool

    def is_given_by(self, other: Oracle[Any], bound: BoundContract) -> bool:
        if gives(other, bound.fields, self.case, self.given):
            return True
        # Where several answers are right, the target's own was not kept. Any of them will do.
        own = None if self.wrong else answer_of(other, self.case)
        return own is not None and not first_wrong(
            bound.oracle, bound.fields, self.case, self.given, own
        )


class Nearest(NamedTuple):
    explanation: Explanation
    misses: tuple[Answer, ...]
    """The answers that it does not give, smallest first. None, if they were too few to be sure."""


class Explanations(NamedTuple):
    fitting: tuple[Explanation, ...] = ()
    """The shortest ones that give every answer compared."""
    nearest: Nearest | None = None
    """If none fits, one that accounts for at least half of what is wrong."""
    cases: int = 0
    wrong: int = 0
    finished: bool = False
    """If not, there were too few answers or too little time to rule out every explanation."""

    @property
    def best(self) -> Explanation:
        return self.fitting[0] if self.fitting else self.nearest.explanation if self.nearest else ()


class Variant:
    """The oracle with some deviations. It is wrong on purpose, and so may raise anything."""

    def __init__(self, deviations: Explanation, bound: BoundContract) -> None:
        self.deviations, self._bound = deviations, bound
        self.oracle: Oracle[Any] | None = None
        """None, if the deviations cannot be combined."""
        with suppress(Exception):
            self.oracle = variant(bound.oracle, deviations)

    def answer(self, case: Case) -> Named | None:
        with suppress(Exception):
            return answer_of(self.oracle, case) if self.oracle else None
        return None

    def gives(self, answer: Answer) -> bool:
        with suppress(Exception):
            return self.oracle is not None and answer.is_given_by(self.oracle, self._bound)
        return False

    def needed_for(self, answer: Answer) -> Explanation:
        """Return the fewest of the deviations that give this wrong answer, if any do."""
        sizes = range(1, len(self.deviations) + 1)
        subsets = (some for size in sizes for some in combined(self.deviations, size))
        return next((some for some in subsets if Variant(some, self._bound).gives(answer)), ())


def weigh(
    bound: BoundContract,
    answers: Iterable[Answer],
    clock: Clock,
    deadline: float,
    least_cases: int = LEAST_CASES,
) -> Explanations:
    """Return what explains the answers. Single deviations are tried whatever the deadline."""
    # Small wrong answers go first, since they rule out most explanations at the least cost.
    ordered = sorted(answers, key=lambda answer: (not answer.wrong, len(encode(answer.case))))
    cases, wrong = len(ordered), sum(answer.wrong for answer in ordered)
    if not wrong:
        return Explanations(cases=cases)
    likely = (*suggested(bound, ordered), *deviations_of(bound.contract, bound.oracle))
    deviations = list({deviation.label: deviation for deviation in likely}.values())
    # A third of the time is kept for the nearest explanation.
    scales = _Scales(bound, ordered, clock, (2 * deadline + clock.now()) / 3)
    fitting, finished = scales.shortest_fits(deviations)
    scales.deadline = deadline
    nearest = Nearest(fitting[0], ()) if fitting else scales.nearest(deviations)
    if nearest and not nearest.misses and cases >= least_cases:
        return Explanations(tuple(fitting or [nearest.explanation]), None, cases, wrong, True)
    return Explanations((), nearest, cases, wrong, finished and not fitting)


def suggested(
    bound: BoundContract, answers: Sequence[Answer], least_share: float = 0
) -> list[Deviation]:
    """Return the values of rules that the oracle reads off several of the wrong answers."""
    oracle, votes = bound.oracle, Counter[tuple[str, Any]]()
    distinct = {encode(answer.case): answer for answer in answers if answer.wrong}
    voters = _spread(list(distinct.values()), _VOTERS)
    for answer in voters:
        with suppress(Exception):
            right = named(oracle, oracle.answer(answer.case))
            votes.update([*dict.fromkeys(oracle.suggested_rules(answer.case, right, answer.given))])
    found: list[Deviation] = []
    for (key, value), count in votes.most_common():
        taken = sum(deviation.key == key and deviation.value is not None for deviation in found)
        recurs = count >= max(2, least_share * len(voters))
        if recurs and taken < _SUGGESTIONS_A_RULE and value != getattr(oracle.rules, key):
            with suppress(Exception):
                oracle.under({**msgspec.to_builtins(oracle.rules), key: value})
                found.append(Deviation(key=key, value=value))
    return found


@dataclass
class _Scales:
    """Holds explanations against one set of answers."""

    bound: BoundContract
    answers: list[Answer]
    clock: Clock
    deadline: float

    def _is_late(self) -> bool:
        self.clock.checkpoint()
        return self.clock.now() > self.deadline

    def shortest_fits(self, deviations: list[Deviation]) -> tuple[list[Explanation], bool]:
        """Return the fits, and whether the search was whole."""
        answers = self.answers[:]

        def fits(other: Variant) -> bool:
            for index, answer in enumerate(answers):
                if not other.gives(answer):
                    # An answer that rules out one explanation tends to rule out its relatives.
                    answers.insert(0, answers.pop(index))
                    return False
            return True

        rules = [deviation for deviation in deviations if not deviation.fault]
        faults = [deviation for deviation in deviations if deviation.fault]
        fitting: list[Explanation] = []
        # Any number of rules may differ, but few faults: with more, something would always fit.
        for size in range(1, max(3, len({rule.key for rule in rules})) + 1):
            for count in range(_MOST_FAULTS.get(size, 0) + 1):
                for some, more in product(combined(rules, size - count), combined(faults, count)):
                    if self._is_late() and size > 1:
                        return fitting, False
                    explanation = self._completed((*some, *more))
                    if explanation and fits(Variant(explanation, self.bound)):
                        fitting.append(explanation)
            if fitting:
                break
        return fitting, True

    def _completed(self, explanation: Explanation) -> Explanation:
        """Return it with the rules that its faults assume, or nothing if it goes against one."""
        rules = {deviation.key: deviation for deviation in explanation if deviation.key}
        for fault in (deviation.fault for deviation in explanation if deviation.fault):
            for key, values in fault.assumes.items():
                if key in rules and rules[key].value not in values:
                    return ()
                if key not in rules and getattr(self.bound.oracle.rules, key) not in values:
                    rules[key] = Deviation(key=key, value=values[0])
        return (*rules.values(), *(deviation for deviation in explanation if deviation.fault))

    def nearest(self, deviations: list[Deviation]) -> Nearest | None:
        """Return what comes nearest. A lenient rule comes near to almost anything, so goes last."""
        strict = [deviation for deviation in deviations if not self._is_lenient(deviation)]
        return self._climb(strict) or (self._climb(deviations) if strict != deviations else None)

    def _is_lenient(self, deviation: Deviation) -> bool:
        """Return whether it is a rule that accepts a wrong answer as well as the right one."""
        other, oracle = Variant((deviation,), self.bound), self.bound.oracle
        wrong = _spread([it for it in self.answers if it.wrong], _SAMPLE) if deviation.key else ()
        cases = (answer.case for answer in wrong if other.gives(answer))
        return any(other.gives(Answer(it, named(oracle, oracle.answer(it)), True)) for it in cases)

    def _climb(self, deviations: list[Deviation]) -> Nearest | None:
        """Add whichever deviation leaves the fewest answers unexplained, while that helps much."""
        best = start = Nearest((), tuple(answer for answer in self.answers if answer.wrong))
        while best.misses and len(best.explanation) < _LONGEST_HINT:
            before, most = best, min(0.8 * len(best.misses), len(best.misses) - 2)
            for other in self._most_promising(best, deviations):
                misses = (it for it in self.answers if self._is_late() or not other.gives(it))
                missed = tuple(islice(misses, max(int(most) + 1, 0)))
                if len(missed) <= most and not self._is_late():
                    best, most = Nearest(other.deviations, missed), len(missed) - 1
            if best is before:
                break
        gained = len(start.misses) - len(best.misses)
        return best if gained >= max(_LEAST_EXPLAINED, len(best.misses)) else None

    def _most_promising(self, best: Nearest, deviations: list[Deviation]) -> list[Variant]:
        """Return the few variants with one more deviation that gain the most, on a sample."""
        taken = {deviation.key or deviation.label for deviation in best.explanation}
        missed = set(map(id, best.misses))
        given = [answer for answer in self.answers if id(answer) not in missed]

        def estimate(other: Variant, among: Sequence[Answer]) -> float:
            sample = _spread(among, _SAMPLE)
            return sum(map(other.gives, sample)) * len(among) / (len(sample) or 1)

        gains = {}
        for more in (it for it in deviations if (it.key or it.label) not in taken):
            other = Variant(self._completed((*best.explanation, more)), self.bound)
            if other.deviations and not self._is_late() and (gain := estimate(other, best.misses)):
                gains[other] = gain + estimate(other, given)
        return sorted(gains, key=lambda other: -gains[other])[:_FINALISTS]


def _spread(answers: Sequence[Answer], most: int) -> Sequence[Answer]:
    return answers[:: -(-len(answers) // most) or 1]
