"""Finds the branches of an own rule that only its house rules or limits keep from running.

It looks for a case that takes such a branch under the default limits, and under other house rules.
"""

from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, cycle, islice
from typing import Any

import msgspec

from lastcent.oracles._internal import FunctionOracle, InvalidInput, OracleMistake

from ._survey import Survey

_MOST_SETTINGS = 60
_MOST_TRIES = 12_000
_MOST_WORK = 1_000_000
_WARM_UP = 100


def switched_off(
    branches: Set[str], oracle: FunctionOracle, has_limits: bool, survey: Callable[[Any], Survey]
) -> set[str]:
    """Return those of the branches that some case takes in another setting.

    `survey` starts one of an oracle, under the default limits.
    """
    surveys = []
    for rules in islice(_settings(oracle, has_limits), _MOST_SETTINGS):
        # Not every value suits a rule's type, or goes with the other rules.
        with suppress(InvalidInput):
            surveys.append(survey(type(oracle).under(rules)))
    found: set[str] = set()
    for each in islice(cycle(surveys), _MOST_TRIES):
        with suppress(OracleMistake):
            each.step(climbs=each.tries > _WARM_UP and each.tries % 2 == 0)
        found |= each.examples.keys() & branches
        if found == branches or each.work * len(surveys) > _MOST_WORK:
            break
    return found


def _settings(oracle: FunctionOracle, has_limits: bool) -> Iterator[dict[str, Any]]:
    """Yield the rules in force if limits are declared, and then with one or more changed."""
    in_force = msgspec.to_builtins(oracle.rules)
    if has_limits:
        yield in_force
    others = {
        rule: [v for v in _values(oracle, rule) if v != now] for rule, now in in_force.items()
    }
    changes = [(rule, values) for rule, values in others.items() if values]
    for place in range(max(map(len, others.values()), default=0)):
        yield from (in_force | {rule: values[place]} for rule, values in changes if values[place:])
        # A branch may need two rules at once, or all of them.
        for some in (changes, *combinations(changes, 2)) if changes[1:] and place < 2 else ():
            yield in_force | {rule: values[place % len(values)] for rule, values in some}


def _values(oracle: FunctionOracle, rule: str) -> list[Any]:
    """List values of a house rule that may turn a branch, the likeliest first."""
    default = getattr(oracle.rules_type(), rule)
    if rule in oracle.alternatives:
        return list(oracle.alternatives[rule])
    literals = list(dict.fromkeys(oracle.source.literals))
    if type(default) is str and rule not in oracle.fractions:
        return list(dict.fromkeys([default, *(text for text in literals if type(text) is str), ""]))
    figures = [figure for figure in literals if not isinstance(figure, str)]
    numbers = [0, 100, 1, 10**6, *figures, -1, *(figure + 1 for figure in figures), 10**15]
    if rule in oracle.fractions:
        return list(dict.fromkeys([default, "1/2", *(str(Fraction(n)) for n in numbers)]))
    return list(dict.fromkeys([default, *(int(number) for number in numbers)]))
