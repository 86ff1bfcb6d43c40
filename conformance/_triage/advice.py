"""Advice on a failure: its cause and fix or else a hint, and a ceiling under which it stops."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from lastcent.reports import Diagnosis, Failure
from lastcent.reports._internal import Cause, Hint, LimitHint, Unexplained, as_json, clipped
from lastcent.strategies._internal import Solved

from .._contracts.answers import Named, named
from .._contracts.bound import BoundContract, Deviation
from .._errors import CannotRun, Interrupted
from .._search.judge import Mismatch
from .._settings.config import Config
from .bench import Bench
from .describe import broken_laws
from .diagnosis import Candidate
from .reducer import Reducer, Shrink
from .repeat import for_a_shell
from .weighing import LEAST_CASES, Answer, Causes, Explanation, Variant, answer_in

# Only a high ceiling is a sign of a narrow number type. A low one would only hide the failure.
_MAGNITUDES = [10**digits for digits in range(6, 31)]
_DECIMALS = range(2, 31)
_LEAST_CASES, _MOST_CASES = 60, 3000
_FAILURES_EXPECTED = 8
_MOST_GUESSES = 4


def advise(failure: Failure, candidate: Candidate, seen: Mismatch, bench: Bench) -> None:
    """Add advice to a confirmed failure, whose smallest reply is `seen`."""
    if failure.kind == "wrong-answer" and failure.change != "fix" and not seen.reference:
        _add_cause(failure, candidate.causes, seen, bench)
    # A limit is no advice for a policy, nor for a change between two versions.
    is_policy = failure.diagnosis and failure.diagnosis.in_force
    can_stop = failure.kind in ("wrong-answer", "malformed", "error", "crash")
    if can_stop and not failure.change and not is_policy:
        with suppress(CannotRun, Interrupted):
            failure.limit_hint = _limit_hint(candidate, seen, bench)


def _add_cause(failure: Failure, found: Causes, seen: Mismatch, bench: Bench) -> None:
    bound, explained = bench.bound, found.of(seen)
    answer = answer_in(bound, (seen.solved, seen))
    if found.fitting and explained:
        failure.diagnosis = diagnosis_of(found, bench.settings.config_file, answer)
        # A policy that the contract provides for breaks no law.
        policy = Variant(tuple(part for part in explained if part.key), bound).oracle
        laws = broken_laws(replace(bound, oracle=policy or bound.oracle), answer.case, seen.given)
        failure.broken_laws = [law.text for law in laws if law.text in failure.broken_laws]
        return
    if found.fitting and seen.given:
        # Shrinking has met an answer that the cause does not give, so it is only a hint.
        one_more = replace(found, misses=(answer,), cases=found.cases + 1, wrong=found.wrong + 1)
        failure.hint = hint_of(one_more)
    elif explained:
        shrunk = (_shrunk(found.variant, missed, bench) for missed in found.misses[:1])
        failure.hint = hint_of(replace(found, misses=(*shrunk, *found.misses[1:])))
    replies = (seen, *(other for _, other in bench.evidence if other))
    if failure.hint and any(reply.holds_secret for reply in replies):
        failure.hint.unexplained = None
    if found.finished:
        note = "No known fault or house rule gives all of this target's answers."
    elif found.cases < LEAST_CASES:
        note = f"Naming a cause takes {LEAST_CASES} answers. Raise --shrink-time to get them."
    else:
        note = "Time ran out before every cause was tried. Raise --shrink-time."
    failure.notes.append(note)


def diagnosis_of(found: Causes, config: Config, shown: Answer | None = None) -> Diagnosis:
    """Return the cause, with advice for the part that `shown` shows, or else for all of it."""
    fitting, bound, rules = found.fitting, found.bound, _rules(found.best)
    parts = [Variant(fit, bound).needed_for(shown) if shown else fit for fit in fitting]
    causes = {
        cause.name: cause
        for fit, part in zip(fitting, parts, strict=True)
        for cause in faults_in(part, fit, bound)
    }
    faults = (deviation.fault.name for fit in fitting for deviation in fit if deviation.fault)
    lines, flags = _declaration("rules", rules, bound, config)
    return Diagnosis(
        faults=list(dict.fromkeys(faults)),
        rules=rules,
        fits=[_spelt(fit) for fit in fitting],
        cases=found.cases,
        causes=list(causes.values()),
        config=lines,
        flags=flags,
        shown=_spelt(parts[0]),
        in_force={key: getattr(bound.oracle.rules, key) for key in _rules(parts[0])},
    )


def hint_of(found: Causes) -> Hint:
    """Return the nearest cause, with the first answer that it misses."""
    missed = next(iter(found.misses), None)
    return Hint(
        nearest=_spelt(found.best),
        cases=found.cases,
        misses=len(found.misses),
        wrong=found.wrong,
        wrong_explained=found.wrong - sum(answer.wrong for answer in found.misses),
        causes=list(faults_in(found.best, found.best, found.bound)),
        unexplained=_unexplained(found.variant, missed, found.bound) if missed else None,
    )


def faults_in(part: Explanation, whole: Explanation, bound: BoundContract) -> Iterator[Cause]:
    """Yield each fault of a part, with how to fix it under the rules of the whole."""
    rules = [deviation for deviation in whole if deviation.key]
    for fault in (deviation.fault for deviation in part if deviation.fault):
        faulty = Variant((*rules, Deviation(fault)), bound).oracle
        mend = fault.fix(faulty.rules) if faulty and fault.fix else fault.mend
        yield Cause(name=fault.name, description=fault.description, mend=mend)


def _unexplained(hinted: Variant, answer: Answer, bound: BoundContract) -> Unexplained:
    def said(fields: Named | None) -> str:
        parts = (f"{key}={as_json(fields[key])}" for key in bound.fields) if fields else ["nothing"]
        return clipped("  ".join(parts), 300)

    return Unexplained(
        input=answer.case,
        expected=said(named(bound.oracle, bound.oracle.answer(answer.case))),
        hinted=said(hinted.answer(answer.case)),
        actual=said(answer.given) if answer.wrong else "a right answer",
    )


def _shrunk(hinted: Variant, missed: Answer, bench: Bench) -> Answer:
    """Return a small case on which the target's answer, right or wrong, is not the hint's."""
    bound = bench.bound

    def differs(calls: list[Solved]) -> Mismatch | None:
        nonlocal missed
        answer = answer_in(bound, (calls[0], seen := bench.caller.probe(calls)))
        is_unusable = seen and (seen.holds_secret or not seen.given)
        if is_unusable or answer.wrong != missed.wrong or hinted.gives(answer):
            return None
        missed = answer
        return Mismatch(calls[0], "wrong-answer")

    if start := bound.generator.admit(missed.case):
        trail = [Shrink([start], Mismatch(start, "wrong-answer"), "first found")]
        with suppress(CannotRun, Interrupted):
            Reducer(bound.generator, trail, differs, bench.clock, bench.share(3), 1000).run()
    return missed


def _limit_hint(candidate: Candidate, shrunk: Mismatch, bench: Bench) -> LimitHint | None:
    """Return a ceiling that leaves out every failing case, once new cases under it have passed."""
    findings, bound = bench.findings, bench.bound
    known = [seen for bucket in findings.buckets for seen in bucket.samples]
    known += (seen for _, seen in bench.evidence if seen)
    failing = [shrunk, *filter(candidate.covers, known[:500])]
    # A rare failure stays away by chance, so it takes more cases to show that it has stopped.
    rarity = findings.cases / max(candidate.bucket.count, 1)
    needed = int(max(_LEAST_CASES, _FAILURES_EXPECTED * rarity))
    for attempt in range(_MOST_GUESSES if needed <= 10 * _MOST_CASES else 0):
        if not (guess := next(_ceilings(failing, bound), None)):
            break
        key, value, generator = guess
        enough, tried = bench.clock.now() + 1, 0
        cases = bench.sweep(generator, attempt + 1, max(2 * needed, _MOST_CASES))
        for _, seen in bench.outcomes(cases, bench.deadline):
            if seen and candidate.covers(seen):
                failing, tried = [*failing, seen], 0
                break
            # A case that failed in another way may never have got as far as this failure.
            tried += not seen or bool(seen.given)
            if tried >= needed and bench.clock.now() > enough:
                break
        if tried >= needed:
            lines, flags = _declaration("limits", {key: value}, bound, bench.settings.config_file)
            return LimitHint(key=key, value=value, cases=tried, config=lines, flags=flags)
        if tried:
            break
    return None


def _ceilings(failing: list[Mismatch], bound: BoundContract) -> Iterator[tuple[str, Any, Any]]:
    """Yield each limit's highest ceiling that leaves out every failing case, with its generator."""
    limits = msgspec.to_builtins(bound.generator.limits)
    for key, now in limits.items():
        rungs = _DECIMALS if key.endswith("_places") else _MAGNITUDES * key.startswith("max_")
        found = []
        with suppress(ValueError, msgspec.ValidationError):
            for value in map(str, rungs) if isinstance(now, str) else rungs:
                narrower = msgspec.convert(limits | {key: value}, type(bound.generator.limits))
                generator = type(bound.generator)(bound.oracle, narrower)
                if not all(generator.breach(it.solved.case, it.solved.working) for it in failing):
                    break
                found = [(key, value, generator)]
        yield from found


def _declaration(
    section: str, values: Mapping[str, Any], bound: BoundContract, config: Config
) -> tuple[list[str], str]:
    """Return the lines of a config that declare these values, and the flags that do the same."""
    name, target = bound.contract.name, config.target
    lines = [f"{key} = {as_json('unset' if new is None else new)}" for key, new in values.items()]
    flags = ([f"--{section[:-1]}", f"{name}.{Deviation(None, *it).label}"] for it in values.items())
    target = target if re.fullmatch(r"[\w-]*", target, re.ASCII) else as_json(target)
    table = f"{config.prefix}targets.{target}." if target else config.prefix
    heading = f"[{table}{name}.{section}]"
    return [heading, *lines] if lines else [], " ".join(map(for_a_shell, flags))


def _rules(deviations: Iterable[Deviation]) -> dict[str, Any]:
    return {deviation.key: deviation.value for deviation in deviations if deviation.key}


def _spelt(explanation: Explanation) -> str:
    return ", ".join(deviation.label for deviation in explanation)
