"""Gathers enough of the target's answers to name a cause, and some that tell rivals apart."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from lastcent.oracles import InvalidInput, Oracle
from lastcent.oracles._internal import Case
from lastcent.strategies._internal import NothingToGenerate, Solved, Sweep

from .._clock import Clock
from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._errors import CannotRun, Interrupted
from .._search.caller import Caller
from .._search.judge import Mismatch
from .._search.tally import Evidence, Findings
from .weighing import LEAST_CASES, Answer, Explanation, Explanations, oracle_with, suggested, weigh

_MORE_CASES = 2000
_MORE_SECONDS = 2.0
_TELLING_SEARCH = 5000
_TELLING_CASES = 20
_WEIGHING_SECONDS = 1.0
_MOST_DEATHS = 3
_LARGEST_BATCH = 64
_BATCH_SECONDS = 0.1


@dataclass(frozen=True)
class Diagnosed:
    explanations: Explanations = Explanations()
    evidence: tuple[Evidence, ...] = ()
    """The replies that the explanations rest on."""


def diagnose(
    findings: Findings,
    rare: Iterable[Solved],
    caller: Caller,
    bound: BoundContract,
    seed: int,
    clock: Clock,
    deadline: float,
) -> Diagnosed:
    """Return what explains the answers. `rare` cases are asked first: a cause must give theirs."""
    samples = {id(seen): seen for bucket in findings.buckets for seen in bucket.samples}
    others = [pair for pair in findings.evidence if id(pair[1]) not in samples]
    evidence = list(_answered([*((seen.solved, seen) for seen in samples.values()), *others]))
    fresh = chain(rare, Sweep(bound.generator, seed + 1, clock.checkpoint).cases())

    def ask(cases: Iterable[Solved], wanted: int, until: float) -> list[Evidence]:
        return list(islice(_answered(outcomes(caller, cases, clock, until)), max(wanted, 0)))

    def weighed(pairs: list[Evidence]) -> Diagnosed:
        answers = [answer_in(bound, *pair) for pair in pairs]
        return Diagnosed(weigh(bound, answers, clock, deadline + _WEIGHING_SECONDS), tuple(pairs))

    found = Diagnosed()
    with suppress(CannotRun, Interrupted):
        evidence += ask(islice(fresh, _MORE_CASES), LEAST_CASES - len(evidence), deadline)
        soon = clock.now() + min(_MORE_SECONDS, (deadline - clock.now()) / 2)
        evidence += ask(islice(fresh, _MORE_CASES), _MORE_CASES, soon)
        found = weighed(evidence)
        if len(found.explanations.fitting) > 1:
            telling = _telling(found.explanations.fitting, bound, fresh, clock, deadline)
            if more := ask(telling, _TELLING_CASES, deadline):
                found = weighed(evidence + more)
        for label, other in _rules_that_narrow_the_inputs(bound, found):
            more = ask(_cases_under(other, bound, seed, clock), 2 * LEAST_CASES, deadline)
            narrowed = weighed([pair for pair in evidence if accepts(other, pair[0].case)] + more)
            if any(
                label == part.label for fit in narrowed.explanations.fitting[:1] for part in fit
            ):
                return narrowed
    return found


def answer_in(bound: BoundContract, solved: Solved, seen: Mismatch | None) -> Answer:
    if seen and seen.given:
        return Answer(solved.case, seen.given, wrong=True)
    return Answer(solved.case, named(bound.oracle, solved.answer), wrong=False)


def accepts(oracle: Oracle[Any], case: Case) -> bool:
    """Return whether the case has a meaning under that oracle's rules."""
    try:
        oracle.validate(case)
    except InvalidInput:
        return False
    return True


def outcomes(
    caller: Caller, cases: Iterable[Solved], clock: Clock, deadline: float
) -> Iterator[Evidence]:
    """Yield each case with its mismatch, until the time is up or the target keeps dying."""
    remaining, size, deaths = iter(cases), 1, 0
    while clock.now() < deadline and (batch := list(islice(remaining, size))):
        clock.checkpoint()
        began, replies = clock.now(), list[Mismatch | None]()
        # A batch is read before any of it is used, since a target that is left in one restarts.
        for seen in caller.call(batch):
            replies.append(seen)
            deaths += bool(seen and seen.fatal)
            if deaths >= _MOST_DEATHS or clock.now() > deadline + _BATCH_SECONDS:
                break
        size = min(_LARGEST_BATCH, size * 2) if clock.now() - began < _BATCH_SECONDS else 1
        yield from zip(batch, replies, strict=False)
        if deaths >= _MOST_DEATHS:
            return


def _answered(evidence: Iterable[Evidence]) -> Iterator[Evidence]:
    """Yield the cases that got an answer, since a crash says nothing of the arithmetic."""
    for solved, seen in evidence:
        if seen is None or seen.comparison == "fix":
            yield solved, None
        elif seen.given:
            yield solved, seen


def _telling(
    rivals: Iterable[Explanation],
    bound: BoundContract,
    cases: Iterator[Solved],
    clock: Clock,
    until: float,
) -> Iterator[Solved]:
    """Yield cases on which the rivals disagree."""
    first, *others = filter(None, (oracle_with(rival, bound) for rival in rivals))
    until = min(until, clock.now() + _MORE_SECONDS)
    for solved in islice(cases, _TELLING_SEARCH):
        clock.checkpoint()
        if clock.now() > until:
            return
        try:
            answer = first.answer(solved.case)
            agree = all(other.answer(solved.case) == answer for other in others)
        except Exception:
            agree = False
        if not agree:
            yield solved


def _rules_that_narrow_the_inputs(
    bound: BoundContract, found: Diagnosed
) -> list[tuple[str, Oracle[Any]]]:
    """Return the likely rules under which most cases have no meaning, and so test nothing."""
    answers = [answer_in(bound, *pair) for pair in found.evidence[:LEAST_CASES]]
    exact = found.explanations.fitting
    likely = exact[0] if exact else suggested(bound, answers, least_share=0.1)
    oracles = ((rule.label, oracle_with((rule,), bound)) for rule in likely if rule.key)
    return [
        (label, other)
        for label, other in oracles
        if other and 2 * sum(accepts(other, answer.case) for answer in answers) < len(answers)
    ]


def _cases_under(
    other: Oracle[Any], bound: BoundContract, seed: int, clock: Clock
) -> Iterator[Solved]:
    with suppress(NothingToGenerate):
        generator = type(bound.generator)(other, bound.generator.limits)
        for solved in Sweep(generator, seed, clock.checkpoint).cases(_MORE_CASES):
            yield from filter(None, [bound.generator.admit(solved.case)])
