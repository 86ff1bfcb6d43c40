"""Puts an explanation into words: a cause with its fix, or a hint."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from lastcent.reports import Diagnosis
from lastcent.reports._internal import Cause, Hint, Unexplained, as_json, clipped, setting

from .._contracts.answers import Named, answer_of, named
from .._contracts.bound import BoundContract
from .._contracts.contract import Fault
from .._contracts.sections import Section
from .._contracts.variants import Deviation
from .._settings.config import Config
from .repeat import for_a_shell
from .weighing import Answer, Explanation, Explanations, needed_for, oracle_with


def diagnosis_of(
    explanations: Explanations, bound: BoundContract, config: Config, shown: Answer | None = None
) -> Diagnosis:
    """Return the cause, with advice for the part that `shown` shows, or else for all of it."""
    fitting = explanations.fitting
    parts = [needed_for(fit, bound, shown) if shown else fit for fit in fitting]
    rules = _rules(fitting[0])
    causes = {
        cause.name: cause
        for fit, part in zip(fitting, parts, strict=True)
        for cause in _causes(part, fit, bound)
    }
    faults = (deviation.fault.name for fit in fitting for deviation in fit if deviation.fault)
    lines, flags = declaration("rules", rules, bound, config)
    return Diagnosis(
        faults=list(dict.fromkeys(faults)),
        rules=rules,
        fits=[_spelt(fit) for fit in fitting],
        cases=explanations.cases,
        causes=list(causes.values()),
        config=lines,
        flags=flags,
        shown=_spelt(parts[0]),
        in_force={key: getattr(bound.oracle.rules, key) for key in _rules(parts[0])},
    )


def hint_of(
    explanations: Explanations, bound: BoundContract, missed: Answer | None = None
) -> Hint | None:
    """Return the nearest cause, with an answer that it misses: `missed`, or else the smallest."""
    if not (nearest := explanations.nearest):
        return None
    missed = missed or next(iter(nearest.misses), None)
    return Hint(
        nearest=_spelt(nearest.explanation),
        cases=explanations.cases,
        misses=len(nearest.misses),
        wrong=explanations.wrong,
        wrong_explained=explanations.wrong - sum(answer.wrong for answer in nearest.misses),
        causes=_causes(nearest.explanation, nearest.explanation, bound),
        unexplained=_unexplained(nearest.explanation, missed, bound) if missed else None,
    )


def declaration(
    section: Section, values: Mapping[str, Any], bound: BoundContract, config: Config
) -> tuple[list[str], str]:
    """Return the lines of a config that declare these values, and the flags that do the same."""
    name = bound.contract.name
    lines = [f"{key} = {as_json('unset' if new is None else new)}" for key, new in values.items()]
    flags = (
        for_a_shell([f"--{section[:-1]}", f"{name}.{key}={setting(new)}"])
        for key, new in values.items()
    )
    key = (
        config.target
        if re.fullmatch(r"[\w-]*", config.target, re.ASCII)
        else as_json(config.target)
    )
    table = f"{config.prefix}targets.{key}." if key else config.prefix
    return [f"[{table}{name}.{section}]", *lines] if values else [], " ".join(flags)


def fix_for(fault: Fault, explanation: Explanation, bound: BoundContract) -> str:
    """Return how to fix a fault, under the rules that the target follows."""
    rules = (deviation for deviation in explanation if deviation.key)
    faulty = oracle_with((*rules, Deviation(fault)), bound)
    return fault.fix(faulty.rules) if faulty and fault.fix else fault.mend


def _causes(part: Explanation, whole: Explanation, bound: BoundContract) -> list[Cause]:
    faults = (deviation.fault for deviation in part if deviation.fault)
    return [
        Cause(name=fault.name, description=fault.description, mend=fix_for(fault, whole, bound))
        for fault in faults
    ]


def _unexplained(explanation: Explanation, answer: Answer, bound: BoundContract) -> Unexplained:
    def said(fields: Named | None) -> str:
        parts = (f"{key}={as_json(fields[key])}" for key in bound.fields) if fields else ["nothing"]
        return clipped("  ".join(parts), 300)

    other = oracle_with(explanation, bound)
    try:
        hinted = answer_of(other, answer.case) if other else None
    except Exception:
        hinted = None
    return Unexplained(
        input=answer.case,
        expected=said(named(bound.oracle, bound.oracle.answer(answer.case))),
        hinted=said(hinted),
        actual=said(answer.given) if answer.wrong else "a right answer",
    )


def _rules(deviations: Iterable[Deviation]) -> dict[str, Any]:
    return {deviation.key: deviation.value for deviation in deviations if deviation.key}


def _spelt(explanation: Explanation) -> str:
    return ", ".join(deviation.label for deviation in explanation)
