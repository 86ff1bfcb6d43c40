"""A survey of an own rule: examples of its rare situations, and a climb to its unreached branches.

Each survey starts from one fixed seed, so every job finds the same examples.
"""

from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, cycle, islice
from typing import Any, Self

import msgspec

from lastcent.oracles import InvalidInput
from lastcent.oracles._internal import Case, Draw, FunctionOracle, Knob, OracleMistake, kinds

from ._derived import Derived
from ._generator import AnyGenerator

_DRAWN = 1200
_RARE_SHARE = 12
_MOST_TRIES, _MOST_WORK = 3000, 100_000
_MOST_ROWS = 12
_MOST_SETTINGS, _WARM_UP = 60, 100


class Survey:
    def __init__(self, cases: Derived[Any, Any]) -> None:
        self._cases, self._draw = cases, kinds.SeededDraw(0, cases.hints)
        self.examples: dict[str, list[Case]] = {}
        self.tries = self.work = 0

    def run(self, branches: Set[str]) -> Self:
        """Draw cases, and then climb from them until each of the branches has an example."""
        while self.tries < _DRAWN and self.work < _MOST_WORK // 4:
            self.step(climbs=False)
        # A list may have to grow a row at a time.
        most = _MOST_TRIES * (3 if self._cases.kind.lists else 1)
        while self.tries < most and self.work < _MOST_WORK and branches - self.examples.keys():
            self.step(climbs=True)
        return self

    def step(self, climbs: bool) -> None:
        """Try a new case, or climb: try a change to an example of one of the rarest situations."""
        cases, draw, groups = self._cases, self._draw, list(self.examples.values())
        self.tries += 1
        if climbs and groups:
            parent = draw.choice(min((draw.choice(groups) for _ in range(8)), key=len))
            solved = cases.fit(draw, changed(draw, cases, parent))
            solved = solved and cases.hardest(draw, solved)
        else:
            solved = cases.fit(draw, cases.drawn(draw))
        if solved:
            self.work += solved.working.work
            for name in sorted(cases.met(solved.case, solved.working)):
                self.examples.setdefault(name, []).append(solved.case)

    def rare(self) -> dict[str, list[Case]]:
        """Return the examples of each situation that few cases meet."""
        most = self.tries // _RARE_SHARE
        return {name: cases for name, cases in self.examples.items() if len(cases) <= most}


def changed(draw: Draw, cases: Derived[Any, Any], case: Case) -> Case:
    """Return the case with a few parts changed, most often to agree with another part.

    A command that refers to an earlier one needs just that: a row more, with the same name in it.
    """
    for _ in range(draw.choice((1, 1, 2, 3))):
        if not (knobs := cases.knobs(draw, case)):
            break
        lists = [knob for knob in knobs if knob.sort == "length" and knob.steps < knob.high]
        if lists and draw.chance(50):
            case, knobs = _with_a_row_more(draw, cases, case, draw.choice(lists))
        else:
            knobs = [draw.choice(knobs)]
        for knob in knobs:
            case = kinds.replaced(case, knob.path, _new_value(draw, cases, case, knob))
    return case


def _with_a_row_more(
    draw: Draw, cases: Derived[Any, Any], case: Case, length: Knob
) -> tuple[Case, list[Knob]]:
    """Return the case with a new row, or a copy of one, at a list's end, and knobs to turn."""
    rows = length.write(length.steps + 1)
    if type(rows) is list and length.steps and draw.chance(60):
        rows[-1] = draw.choice(rows[:-1])
    case, row = kinds.replaced(case, length.path, rows), (*length.path, length.steps)
    knobs = [knob for knob in cases.knobs(draw, case) if knob.path[: len(row)] == row]
    # A knob is left alone if the turn of another may take its place away.
    outer = [knob for knob in knobs if knob.sort in ("choice", "length")]
    return case, [
        knob
        for knob in knobs
        if draw.chance(65)
        and not any(o is not knob and knob.path[: len(o.path)] == o.path for o in outer)
    ]


def _new_value(draw: Draw, cases: Derived[Any, Any], case: Case, knob: Knob) -> Any:
    if knob.sort in ("choice", "length"):
        return knob.write(draw.integer(knob.low, min(knob.high, knob.steps + _MOST_ROWS)))
    knobs = cases.knobs(draw, case)
    alike = [other for other in knobs if other.sort == knob.sort and other.path != knob.path]
    if not alike or draw.chance(40):
        return knob.redraw(draw)
    other = draw.choice(alike)
    if knob.sort == "text":
        return kinds.at(case, other.path)
    steps = draw.choice((other.steps, other.steps, other.steps // 2, other.steps + 1))
    return knob.write(kinds.clamp(steps, knob.low, knob.high))


def switched_off(branches: Set[str], cases: AnyGenerator, survey: Callable[[Any], Any]) -> set[str]:
    """Return those of the branches that only the house rules or limits in force keep from running.

    Some case must take each under the default limits and other rules. `survey` starts a survey.
    """
    oracle, unlimited, surveys = cases.oracle, cases.limits_type(), []
    settings = _settings(oracle, has_limits=cases.limits != unlimited) if branches else ()
    for rules in islice(settings, _MOST_SETTINGS):
        # Not every value suits a rule's type, or goes with the other rules.
        with suppress(InvalidInput):
            surveys.append(survey(type(cases)(type(oracle).under(rules), unlimited)))
    found: set[str] = set()
    for each in islice(cycle(surveys), 4 * _MOST_TRIES):
        with suppress(OracleMistake):
            each.step(climbs=each.tries > _WARM_UP and each.tries % 2 == 0)
        found |= each.examples.keys() & branches
        if found == branches or each.work * len(surveys) > 10 * _MOST_WORK:
            break
    return found


def _settings(oracle: FunctionOracle, has_limits: bool) -> Iterator[dict[str, Any]]:
    """Yield the rules in force if limits are declared, and then with one or more changed."""
    in_force = msgspec.to_builtins(oracle.rules)
    if has_limits:
        yield in_force
    others = {rule: [v for v in _values(oracle, rule) if v != in_force[rule]] for rule in in_force}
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
