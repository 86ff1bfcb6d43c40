"""Finds the deviations from the oracle that give a set of answers, or that come nearest."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import Any

import msgspec

from lastcent.oracles import InvalidInput, Oracle
from lastcent.oracles._internal import Case
from lastcent.reports._internal import encode

from .._clock import Clock
from .._contracts.answers import Named, answer_of, first_wrong, gives, named
from .._contracts.bound import BoundContract, Deviation, combined, deviations_of, variant
from .._search.judge import Mismatch
from .._search.tally import Evidence

Explanation = tuple[Deviation, ...]

LEAST_CASES = 200
_MOST_FAULTS = {1: 1, 2: 2, 3: 1}
"""How many of an explanation's deviations may be faults, by its number of deviations."""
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


def answer_in(bound: BoundContract, call: Evidence) -> Answer:
    (case, right, _), seen = call
    if seen and seen.given and seen.comparison != "fix":
        return Answer(case, seen.given, wrong=True)
    return Answer(case, named(bound.oracle, right), wrong=False)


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

    def accepts(self, case: Case) -> bool:
        """Return whether the case has a meaning under these rules."""
        with suppress(InvalidInput):
            (self.oracle or self._bound.oracle).validate(case)
            return True
        return False

    def needed_for(self, answer: Answer) -> Explanation:
        """Return the fewest of the deviations that give this wrong answer, if any do."""
        sizes = range(1, len(self.deviations) + 1)
        subsets = (some for size in sizes for some in combined(self.deviations, size))
        return next((some for some in subsets if Variant(some, self._bound).gives(answer)), ())


@dataclass(frozen=True)
class Causes:
    """What explains a target's answers."""

    bound: BoundContract
    best: Explanation = ()
    """One that gives every answer, or else accounts for at least half of what is wrong."""
    misses: tuple[Answer, ...] = ()
    """The answers that the best does not give, smallest first."""
    fitting: tuple[Explanation, ...] = ()
    """The shortest ones that give every answer, if the answers were enough to be sure."""
    cases: int = 0
    wrong: int = 0
    finished: bool = False
    """If not, there were too few answers or too little time to rule out every explanation."""

    @cached_property
    def variant(self) -> Variant:
        return Variant(self.best, self.bound)

    def of(self, seen: Mismatch) -> Explanation:
        """Return the deviations that this reply shows. A hint is unsure, and so is taken whole."""
        answer = self.best and seen.given and answer_in(self.bound, (seen.solved, seen))
        if not (answer and answer.wrong and self.variant.gives(answer)):
            return ()
        return self.variant.needed_for(answer) if self.fitting else self.best

    def rule_out(self, seen: Mismatch) -> bool:
        """Return whether the case would have no meaning once the rules that fit are declared."""
        return bool(self.fitting and seen.given) and not self.variant.accepts(seen.solved.case)


def suggested(bound: BoundContract, answers: list[Answer], share: float = 0) -> list[Deviation]:
    """Return the values of rules that the oracle reads off that share of the wrong answers."""
    oracle, votes = bound.oracle, Counter[tuple[str, Any]]()
    distinct = {encode(answer.case): answer for answer in answers if answer.wrong}
    voters = _spread(list(distinct.values()), most=200)
    for answer in voters:
        with suppress(Exception):
            right = named(oracle, oracle.answer(answer.case))
            votes.update([*dict.fromkeys(oracle.suggested_rules(answer.case, right, answer.given))])
    found: list[Deviation] = []
    for (key, value), count in votes.most_common():
        taken = sum(deviation.key == key and deviation.value is not None for deviation in found)
        recurs = count >= max(2, share * len(voters))
        if recurs and taken < _SUGGESTIONS_A_RULE and value != getattr(oracle.rules, key):
            with suppress(Exception):
                oracle.under({**msgspec.to_builtins(oracle.rules), key: value})
                found.append(Deviation(key=key, value=value))
    return found


@dataclass
class Scales:
    """Holds explanations against one set of answers."""

    bound: BoundContract
    answers: Sequence[Answer]
    clock: Clock
    deadline: float

    def weigh(self, least_cases: int = LEAST_CASES) -> Causes:
        """Return what explains the answers. Single deviations are tried whatever the deadline."""
        # Small wrong answers go first, since they rule out most explanations at the least cost.
        self.answers = sorted(self.answers, key=lambda it: (not it.wrong, len(encode(it.case))))
        bound, wrong = self.bound, tuple(answer for answer in self.answers if answer.wrong)
        start = Causes(bound, misses=wrong, cases=len(self.answers), wrong=len(wrong))
        if not wrong:
            return start
        likely = (*suggested(bound, self.answers), *deviations_of(bound.contract, bound.oracle))
        deviations = list({deviation.label: deviation for deviation in likely}.values())
        fitting, finished = self._shortest_fits(deviations)
        if fitting:
            found = replace(start, best=fitting[0], misses=())
        else:
            # A lenient rule comes near to almost anything, so it goes last.
            strict = [it for it in deviations if not self._is_lenient(it, wrong)]
            found = self._climb(start, strict)
            found = found if found.best or strict == deviations else self._climb(start, deviations)
        if not found.misses and found.cases >= least_cases:
            return replace(found, fitting=tuple(fitting or [found.best]), finished=True)
        return replace(found, finished=finished and not fitting)

    def _is_late(self, kept_back: float = 0) -> bool:
        self.clock.checkpoint()
        return self.clock.now() + kept_back > self.deadline

    def _shortest_fits(self, deviations: list[Deviation]) -> tuple[list[Explanation], bool]:
        """Return the fits, and whether the search was whole. It leaves a third of the time."""
        answers, third = list(self.answers), (self.deadline - self.clock.now()) / 3
        rules = [deviation for deviation in deviations if not deviation.fault]
        faults = [deviation for deviation in deviations if deviation.fault]
        fitting: list[Explanation] = []
        # Any number of rules may differ, but few faults: with more, something would always fit.
        for size in range(1, max(3, len({rule.key for rule in rules})) + 1):
            for count in range(_MOST_FAULTS.get(size, 0) + 1):
                for some, more in product(combined(rules, size - count), combined(faults, count)):
                    if self._is_late(third) and size > 1:
                        return fitting, False
                    other = self._completed((*some, *more))
                    if other.deviations and holds_for_all(other.gives, answers):
                        fitting.append(other.deviations)
            if fitting:
                break
        return fitting, True

    def _completed(self, explanation: Explanation) -> Variant:
        """Return it with the rules that its faults assume, or no deviation if it defies one."""
        rules = {deviation.key: deviation for deviation in explanation if deviation.key}
        for fault in (deviation.fault for deviation in explanation if deviation.fault):
            for key, values in fault.assumes.items():
                if key in rules and rules[key].value not in values:
                    return Variant((), self.bound)
                if key not in rules and getattr(self.bound.oracle.rules, key) not in values:
                    rules[key] = Deviation(key=key, value=values[0])
        return Variant((*rules.values(), *(it for it in explanation if it.fault)), self.bound)

    def _is_lenient(self, deviation: Deviation, wrong: Sequence[Answer]) -> bool:
        """Return whether it is a rule that accepts a wrong answer as well as the right one."""
        other, oracle = Variant((deviation,), self.bound), self.bound.oracle
        cases = (it.case for it in _spread(wrong, _SAMPLE) if deviation.key and other.gives(it))
        return any(other.gives(Answer(it, named(oracle, oracle.answer(it)), True)) for it in cases)

    def _climb(self, start: Causes, deviations: list[Deviation]) -> Causes:
        """Add whichever deviation leaves the fewest answers unexplained, while that helps much."""
        found, before = start, None
        while found is not before and found.misses and len(found.best) < _LONGEST_HINT:
            before, most = found, min(0.8 * len(found.misses), len(found.misses) - 2)
            for other in self._most_promising(found, deviations):
                misses = (it for it in self.answers if self._is_late() or not other.gives(it))
                missed = tuple(islice(misses, max(int(most) + 1, 0)))
                if len(missed) <= most and not self._is_late():
                    found = replace(start, best=other.deviations, misses=missed)
                    most = len(missed) - 1
        gained = len(start.misses) - len(found.misses)
        return found if gained >= max(_LEAST_EXPLAINED, len(found.misses)) else start

    def _most_promising(self, found: Causes, deviations: list[Deviation]) -> list[Variant]:
        """Return the few variants with one more deviation that gain the most, on a sample."""
        taken = {deviation.key or deviation.label for deviation in found.best}
        missed = set(map(id, found.misses))
        given = [answer for answer in self.answers if id(answer) not in missed]

        def estimate(other: Variant, among: Sequence[Answer]) -> float:
            sample = _spread(among, _SAMPLE)
            return sum(map(other.gives, sample)) * len(among) / (len(sample) or 1)

        gains = {}
        for more in (it for it in deviations if (it.key or it.label) not in taken):
            other = self._completed((*found.best, more))
            if other.deviations and not self._is_late() and (gain := estimate(other, found.misses)):
                gains[other] = gain + estimate(other, given)
        return sorted(gains, key=lambda other: -gains[other])[:_FINALISTS]


def holds_for_all(test: Callable[[Any], bool], items: list[Any]) -> bool:
    """Test each item. One that fails moves to the front, since it tends to fail like tests too."""
    for index, item in enumerate(items):
        if not test(item):
            items.insert(0, items.pop(index))
            return False
    return True


def _spread(answers: Sequence[Answer], most: int) -> Sequence[Answer]:
    return answers[:: -(-len(answers) // most) or 1]
