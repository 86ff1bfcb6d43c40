"""What a pass needs: every situation met, and every known fault and other rule value exposed.

The opening is a few small cases that do all that between them. They are picked from a sweep that
is sent to no target, so thousands cost under a second.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import Any

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Site
from lastcent.reports._internal import Exposure, encode
from lastcent.strategies._internal import BLOCK, FunctionCases, Solved, Sweep

from .._clock import Clock
from .._contracts import SECTIONS
from .._contracts.answers import named
from .._contracts.bound import BoundContract, Deviation, deviations_of, variant
from .._errors import OutOfTime
from .._io.files import shown
from .._search.judge import Judge
from .._search.tally import Evidence, Findings, GoalsMet

QUICK_LOOK = 1500
DEEP_LOOK = 20_000
_LEAST_TO_EXCUSE = 4000
"""Nothing that should show is called out of reach until this many cases have failed to."""
# Near relatives of a fault are caught by cases that expose it in different ways.
_WAYS = 3
# Narrow limits can put dozens of faults out of reach, and each is tried on every case.
_MOST_TRIES = 250_000
_WORST_FIRST = ["missing", "hidden", "shown", "excused"]


@dataclass(frozen=True, eq=False)
class Mutant:
    """The oracle made wrong in one way, which the target might be too."""

    deviation: Deviation
    oracle: Oracle[Any]


Goal = str | Mutant
"""A situation to meet, or a mutant to expose."""


def mutants_of(bound: BoundContract) -> Iterator[Mutant]:
    for deviation in deviations_of(bound.contract, bound.oracle):
        # A fault that is allowed may hide another, so each is also tried beside those.
        for beside in () if deviation in bound.allowed else dict.fromkeys([(), bound.allowed]):
            # Not every value of a rule goes with the other rules in force.
            with suppress(Exception):
                yield Mutant(deviation, variant(bound.oracle, (*beside, deviation)))


class Goals:
    """Looks for cases that reach each goal, and notes which goals the sent cases reach."""

    def __init__(
        self, bound: BoundContract, mutants: Sequence[Mutant], seed: int, clock: Clock
    ) -> None:
        self._bound, self._judge, self._clock = bound, Judge(bound), clock
        # With a seed of its own, the look repeats none of the cases that follow it.
        self._blocks = map(Sweep(bound.generator, seed - 1, self._tick).block, count())
        goals: list[Goal] = [*bound.generator.situations(), *mutants]
        self._ways: dict[Goal, set[Hashable]] = {goal: set() for goal in goals}
        self._unexposed = list(mutants)
        self._looked = self._tries_looking = self._tries_sending = 0

    def choose(self, most_cases: int, deadline: float) -> list[Solved]:
        """Return cases for the goals not yet in reach, within a third of the time that is left.

        Those that first show a goal come first, the smallest of them at the head.
        """
        self._deadline = self._clock.now() + (deadline - self._clock.now()) / 3
        goals, chosen = self._short_of(1, self._ways), list[tuple[int, Solved]]()
        with suppress(OutOfTime):
            while self._looked < most_cases:
                # Past the quick look, one case for each goal has to do.
                enough = _WAYS if self._looked < QUICK_LOOK else 1
                is_spent = self._tries_looking > _MOST_TRIES and self._looked >= _LEAST_TO_EXCUSE
                if is_spent or not self._short_of(enough, goals):
                    break
                for solved in sorted(self._next_block(), key=_size):
                    if counts := self._look_at(solved, goals):
                        chosen.append((min(counts), solved))
                        goals = self._short_of(_WAYS, goals)
        chosen.sort(key=lambda pair: (pair[0], _size(pair[1])))
        return [solved for _, solved in chosen]

    def depth_needed(self, sweep_cases: float) -> int:
        """Return how many cases to look at in all, where the sweep will send that many."""
        rare, is_guessed = self._short_of(1, self._ways), self._bound.contract.guessed_faults
        if sweep_cases >= (_LEAST_TO_EXCUSE - QUICK_LOOK if is_guessed else DEEP_LOOK):
            return 0
        if any(isinstance(goal, Mutant) and goal.deviation.fault for goal in rare):
            return _LEAST_TO_EXCUSE if is_guessed else DEEP_LOOK
        return _LEAST_TO_EXCUSE * (self._is_narrowed or any(isinstance(g, str) for g in rare))

    def credit(self, findings: Findings, sent: list[Evidence]) -> None:
        """Try the cases that were sent on each mutant that no answered case has exposed yet."""
        if self._looked + findings.cases > _LEAST_TO_EXCUSE:
            # Many mutants, unlike a contract's own known faults, can never show.
            self._unexposed = [
                mutant
                for mutant in self._unexposed
                if (mutant.deviation.fault and not self._bound.contract.guessed_faults)
                or self._ways[mutant]
                or any(mutant in goals for goals in findings.shown.values())
            ]
        answered = findings.shown["answered"]
        for solved, seen in sent:
            if not self._unexposed or self._tries_sending > _MOST_TRIES:
                return
            self._tries_sending += len(self._unexposed)
            known = findings.shown[seen.response] if seen else answered
            solved = self._bound.generator.with_working(solved)
            if exposed := [m for m in self._unexposed if m not in known and self._way(m, solved)]:
                known.update(exposed)
                self._unexposed = [m for m in self._unexposed if m not in answered]

    def met(self, findings: Findings) -> GoalsMet:
        """Return what the answered cases covered."""
        situations, faults, rule_values = dict[str, str](), dict[str, str](), dict[str, str]()
        for goal in self._ways:
            state = self._state(goal, findings)
            if isinstance(goal, str):
                situations[goal] = state
            else:
                states, name = faults if goal.deviation.fault else rule_values, goal.deviation.label
                # A deviation may be tried both alone and beside allowed faults. The worse counts.
                states[name] = min(state, states.get(name, state), key=_WORST_FIRST.index)
        own = self._bound.generator if isinstance(self._bound.generator, FunctionCases) else None
        never_run = own.never_run(_in(situations, "excused")) if own and not findings.failed else {}
        situations |= dict.fromkeys(never_run, "missing")
        in_reach, edges = _in(situations, "shown", "missing"), own.edges if own else ()
        return GoalsMet(
            situations={name: findings.situations[name] for name in in_reach},
            out_of_reach=tuple(name for name in _in(situations, "excused") if name not in edges),
            faults=_exposure(faults),
            rule_values=_exposure(rule_values),
            hidden=tuple(_in(situations | faults | rule_values, "hidden")),
            shortfall=never_ran(never_run.values()),
        )

    def _state(self, goal: Goal, findings: Findings) -> str:
        if goal in findings.shown["answered"] or goal in findings.situations:
            return "shown"
        if goal in findings.shown["allowed-error"]:
            return "hidden"
        if self._ways[goal] or goal in findings.shown["skipped"]:
            return "missing"
        looked, is_narrowed = self._looked + findings.cases, self._is_narrowed
        if isinstance(goal, str):
            return "excused" if is_narrowed and looked >= _LEAST_TO_EXCUSE else "missing"
        # Some values of a rule, such as one that accepts any order, never change an answer.
        least = _LEAST_TO_EXCUSE if is_narrowed or goal.deviation.fault else QUICK_LOOK
        return "excused" if looked >= least else "missing"

    @cached_property
    def _is_narrowed(self) -> bool:
        """Whether a situation may be out of reach. No written one is, under the defaults."""
        return self._bound.generator.derives_situations or any(map(self._bound.declared, SECTIONS))

    def _way(self, mutant: Mutant, solved: Solved) -> Hashable | None:
        """Return how a mutant would fail on a case, or None if the check would accept that."""
        if not self._bound.generator.is_worth_mutants(solved):
            return None
        try:
            if (answer := mutant.oracle.answer(solved.case)) == solved.answer:
                return None
            right, given = named(mutant.oracle, solved.answer), named(mutant.oracle, answer)
            field, allowed = self._judge.weigh(solved, given)
            if field is None or allowed:
                return None
            if mutant.deviation.key:
                mutant.oracle.validate(solved.case)
            with suppress(TypeError):
                return field, bool(given[field] > right[field])
            return field, None
        except Exception:
            # A variant is wrong on purpose, and may break in any way. That proves nothing.
            return None

    def _next_block(self) -> Iterator[Solved]:
        """Yield a block. Where cases are slow to make, there is time for only a part of it."""
        halfway = (self._clock.now() + self._deadline) / 2
        for solved in islice(next(self._blocks), BLOCK):
            yield solved
            if self._clock.now() > halfway:
                return

    def _look_at(self, solved: Solved, goals: Collection[Goal]) -> list[int]:
        """Return, for each goal that the case shows in a new way, how many ways are now known."""
        self._tick()
        self._looked += 1
        met, counts = frozenset(self._bound.generator.met(solved.case, solved.working)), []
        for goal in goals:
            self._tries_looking += isinstance(goal, Mutant)
            way = self._way(goal, solved) if isinstance(goal, Mutant) else goal in met
            if way and (way, met) not in self._ways[goal]:
                self._ways[goal].add((way, met))
                counts.append(len(self._ways[goal]))
        return counts

    def _short_of(self, ways: int, goals: Collection[Goal]) -> list[Goal]:
        """Return the situations not met, and the mutants exposed in fewer ways than that."""
        return [g for g in goals if len(self._ways[g]) < (1 if isinstance(g, str) else ways)]

    def _tick(self) -> None:
        self._clock.checkpoint(self._deadline)


def never_ran(branches: Iterable[Site]) -> str:
    """Return why these branches of a rule leave it short of a pass, if there are any."""
    places = "".join(
        f"{shown(Path(site.file))}, line {site.line}: {site.left} never ran. " for site in branches
    )
    return places and (
        f"{places}So that part of the rule was not checked. Change the kinds so that an input "
        "can get there, raise --cases, or mark the line with `# pragma: no cover`."
    )


def _size(solved: Solved) -> tuple[bool, int]:
    """Return a sort key: plain names first, as a target may refuse odd ones, then short cases."""
    text = encode(solved.case)
    return not text.isascii() or b"\\" in text, len(text)


def _in(states: dict[str, str], *wanted: str) -> list[str]:
    """Return the names that are in one of these states."""
    return [name for name, state in states.items() if state in wanted]


def _exposure(states: dict[str, str]) -> Exposure | None:
    exposed, unexposed, excused = (_in(states, state) for state in ("shown", "missing", "excused"))
    return Exposure(exposed=exposed, unexposed=unexposed, out_of_reach=excused) if states else None
