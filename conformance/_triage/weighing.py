"""Finds the deviations from the oracle that give a set of answers, or that come nearest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import msgspec

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Case
from lastcent.reports._internal import encode

from .._clock import Clock
from .._contracts.answers import Named, answer_of, first_wrong, gives, named
from .._contracts.bound import BoundContract
from .._contracts.variants import Deviation, combined, deviations_of, variant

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


@dataclass(frozen=True)
class Nearest:
    explanation: Explanation
    misses: tuple[Answer, ...]
    """The answers that it does not give, smallest first. None, if they were too few to be sure."""


@dataclass(frozen=True)
class Explanations:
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
    deviations = [*suggested(bound, ordered), *deviations_of(bound.contract, bound.oracle)]
    deviations = sorted(_distinct(deviations), key=lambda deviation: bool(deviation.fault))

    def is_late(until: float) -> bool:
        clock.checkpoint()
        return clock.now() > until

    # A third of the time is kept for the nearest explanation.
    until = deadline - (deadline - clock.now()) / 3 if deadline < float("inf") else deadline
    fitting, finished = _shortest_fits(bound, deviations, ordered[:], lambda: is_late(until))
    if fitting and cases >= least_cases:
        return Explanations(tuple(fitting), None, cases, wrong, finished=True)
    if fitting:
        return Explanations((), Nearest(fitting[0], ()), cases, wrong)
    # A rule that accepts many answers comes near to almost anything, so it is the last resort.
    sample = _spread(ordered[:wrong], _SAMPLE)
    strict = [deviation for deviation in deviations if not _is_lenient(deviation, bound, sample)]
    nearest = _nearest(bound, strict, ordered, lambda: is_late(deadline))
    if not nearest and strict != deviations:
        nearest = _nearest(bound, deviations, ordered, lambda: is_late(deadline))
    if nearest and not nearest.misses and cases >= least_cases:
        return Explanations((nearest.explanation,), None, cases, wrong, finished=True)
    return Explanations((), nearest, cases, wrong, finished)


def oracle_with(explanation: Explanation, bound: BoundContract) -> Oracle[Any] | None:
    """Return the oracle with these deviations, or None if they cannot be combined."""
    try:
        return variant(bound.oracle, explanation)
    except Exception:
        return None


def explains(other: Oracle[Any] | None, bound: BoundContract, answer: Answer) -> bool:
    # A variant is wrong on purpose, or under rules that nobody declared, so it may raise anything.
    try:
        return other is not None and answer.is_given_by(other, bound)
    except Exception:
        return False


def needed_for(explanation: Explanation, bound: BoundContract, answer: Answer) -> Explanation:
    """Return the fewest of these deviations that give this wrong answer, if any do."""
    subsets = (some for size in range(len(explanation)) for some in combined(explanation, size + 1))
    return next((some for some in subsets if explains(oracle_with(some, bound), bound, answer)), ())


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
    rules = msgspec.to_builtins(oracle.rules)
    found: list[Deviation] = []
    for (key, value), count in votes.most_common():
        taken = sum(deviation.key == key and deviation.value is not None for deviation in found)
        recurs = count >= max(2, least_share * len(voters))
        if recurs and taken < _SUGGESTIONS_A_RULE and value != getattr(oracle.rules, key):
            with suppress(Exception):
                oracle.under({**rules, key: value})
                found.append(Deviation(key=key, value=value))
    return found


def _distinct(deviations: Iterable[Deviation]) -> Explanation:
    return tuple({deviation.label: deviation for deviation in deviations}.values())


def _completed(explanation: Explanation, bound: BoundContract) -> Explanation:
    """Return it with the rules that its faults assume, so that their advice is complete.

    It is empty if it gives such a rule another value.
    """
    rules = {deviation.key: deviation for deviation in explanation if deviation.key}
    faults = [deviation for deviation in explanation if deviation.fault]
    for fault in filter(None, (deviation.fault for deviation in faults)):
        for key, values in fault.assumes.items():
            if key in rules and rules[key].value not in values:
                return ()
            if key not in rules and getattr(bound.oracle.rules, key) not in values:
                rules[key] = Deviation(key=key, value=values[0])
    return (*rules.values(), *faults)


def _shortest_fits(
    bound: BoundContract,
    deviations: list[Deviation],
    answers: list[Answer],
    is_late: Callable[[], bool],
) -> tuple[list[Explanation], bool]:
    """Return the fits, and whether the search was whole. It reorders the answers."""

    def fits(explanation: Explanation) -> bool:
        other = oracle_with(explanation, bound)
        for index, answer in enumerate(answers):
            if not explains(other, bound, answer):
                # An answer that rules out one explanation tends to rule out its relatives.
                answers.insert(0, answers.pop(index))
                return False
        return True

    rules = [deviation for deviation in deviations if not deviation.fault]
    faults = [deviation for deviation in deviations if deviation.fault]
    # Any number of rules may differ, but few faults: with more, something would always fit.
    for size in range(1, max(3, len({rule.key for rule in rules})) + 1):
        fitting: list[Explanation] = []
        for count in range(_MOST_FAULTS.get(size, 0) + 1):
            for some, more in product(combined(rules, size - count), combined(faults, count)):
                if is_late() and size > 1:
                    return fitting, False
                explanation = _completed((*some, *more), bound)
                if explanation and fits(explanation):
                    fitting.append(explanation)
        if fitting:
            return fitting, True
    return [], True


def _is_lenient(deviation: Deviation, bound: BoundContract, wrong: Sequence[Answer]) -> bool:
    """Return whether it is a rule that accepts a wrong answer as well as the right one."""
    other = oracle_with((deviation,), bound) if deviation.key else None
    for answer in (answer for answer in wrong if explains(other, bound, answer)):
        right = Answer(
            answer.case, named(bound.oracle, bound.oracle.answer(answer.case)), wrong=True
        )
        if explains(other, bound, right):
            return True
    return False


def _nearest(
    bound: BoundContract,
    deviations: list[Deviation],
    answers: list[Answer],
    is_late: Callable[[], bool],
) -> Nearest | None:
    """Add whichever deviation leaves the fewest answers unexplained, while that helps much."""
    best = start = Nearest((), tuple(answer for answer in answers if answer.wrong))
    while best.misses and len(best.explanation) < _LONGEST_HINT:
        taken = {deviation.key or deviation.label for deviation in best.explanation}
        others = (other for other in deviations if (other.key or other.label) not in taken)
        longer = filter(None, (_completed((*best.explanation, other), bound) for other in others))
        better, most = None, min(0.8 * len(best.misses), len(best.misses) - 2)
        for explanation in _most_promising(bound, longer, best, answers, is_late):
            other, misses = oracle_with(explanation, bound), []
            for answer in answers:
                misses += [] if explains(other, bound, answer) else [answer]
                if len(misses) > most or is_late():
                    break
            else:
                better, most = Nearest(explanation, tuple(misses)), len(misses) - 1
        if not better:
            break
        best = better
    gained = len(start.misses) - len(best.misses)
    return best if gained >= max(_LEAST_EXPLAINED, len(best.misses)) else None


def _most_promising(
    bound: BoundContract,
    explanations: Iterator[Explanation],
    best: Nearest,
    answers: list[Answer],
    is_late: Callable[[], bool],
) -> list[Explanation]:
    """Return the few that gain the most answers over the best so far, judged on a sample."""
    missed = set(map(id, best.misses))
    given = [answer for answer in answers if id(answer) not in missed]

    def estimate(other: Oracle[Any] | None, among: Sequence[Answer]) -> float:
        sample = _spread(among, _SAMPLE)
        return (
            sum(explains(other, bound, item) for item in sample) * len(among) / (len(sample) or 1)
        )

    gains = []
    for explanation in explanations:
        if is_late():
            break
        other = oracle_with(explanation, bound)
        if gain := estimate(other, best.misses):
            gains.append((gain - len(given) + estimate(other, given), explanation))
    gains.sort(key=lambda pair: -pair[0])
    return [explanation for _, explanation in gains[:_FINALISTS]]


def _spread(answers: Sequence[Answer], most: int) -> Sequence[Answer]:
    return answers[:: -(-len(answers) // most) or 1]
