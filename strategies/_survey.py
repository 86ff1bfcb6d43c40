"""A survey of an own rule: examples of its rare situations, and a climb to its unreached branches.

Each survey starts from one fixed seed, so every job finds the same examples.
"""

from collections.abc import Set
from typing import Any

from lastcent.oracles._internal import Case

from ._derived import Derived
from ._draw import Draw, SeededDraw
from ._sources.base import Knob, at, replaced

_DRAWN = 1200
_RARE_SHARE = 12
_MOST_TRIES = 3000
_MOST_WORK = 100_000
_MOST_ROWS = 12


class Survey:
    def __init__(self, cases: Derived[Any, Any]) -> None:
        self._cases, self._draw = cases, SeededDraw(0, cases.hints)
        self.examples: dict[str, list[Case]] = {}
        self.tries = self.work = 0

    def run(self, branches: Set[str]) -> None:
        """Draw cases, and then climb from them until each of the branches has an example."""
        while self.tries < _DRAWN and self.work < _MOST_WORK // 4:
            self.step(climbs=False)
        # A list may have to grow a row at a time.
        most = _MOST_TRIES * (3 if self._cases.source.lists else 1)
        while self.tries < most and self.work < _MOST_WORK and branches - self.examples.keys():
            self.step(climbs=True)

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
            case = replaced(case, knob.path, _new_value(draw, cases, case, knob))
    return case


def _with_a_row_more(
    draw: Draw, cases: Derived[Any, Any], case: Case, length: Knob
) -> tuple[Case, list[Knob]]:
    """Return the case with a new row, or a copy of one, at a list's end, and knobs to turn."""
    rows = length.write(length.steps + 1)
    if type(rows) is list and length.steps and draw.chance(60):
        rows[-1] = draw.choice(rows[:-1])
    case, row = replaced(case, length.path, rows), (*length.path, length.steps)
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
        return at(case, other.path)
    steps = draw.choice((other.steps, other.steps, other.steps // 2, other.steps + 1))
    return knob.write(min(max(steps, knob.low), knob.high))
