"""What the answered cases covered, of all that a pass needs."""

from pathlib import Path

from lastcent.reports._internal import Exposure
from lastcent.strategies._internal import FunctionCases

from .._contracts.bound import BoundContract
from .._io.files import shown
from .._search.opening import LEAST_TO_EXCUSE, QUICK_LOOK, Goal, Opening, is_narrowed
from .._search.tally import Findings, GoalsMet

_WORST_FIRST = ["missing", "hidden", "shown", "excused"]


def goals_met(findings: Findings, bound: BoundContract, opening: Opening) -> GoalsMet:
    looked, narrowed = opening.looked + findings.cases, is_narrowed(bound)

    def state(goal: Goal) -> str:
        if goal in findings.shown["answered"] or goal in findings.situations:
            return "shown"
        if goal in findings.shown["allowed-error"]:
            return "hidden"
        if opening.ways[goal] or goal in findings.shown["skipped"]:
            return "missing"
        if isinstance(goal, str):
            return "excused" if narrowed and looked >= LEAST_TO_EXCUSE else "missing"
        # Some values of a rule, such as one that accepts any order, never change an answer.
        least = LEAST_TO_EXCUSE if narrowed or goal.deviation.fault else QUICK_LOOK
        return "excused" if looked >= least else "missing"

    situations, faults, rule_values = dict[str, str](), dict[str, str](), dict[str, str]()
    for goal in opening.ways:
        if isinstance(goal, str):
            situations[goal] = state(goal)
        else:
            states, name = faults if goal.deviation.fault else rule_values, goal.deviation.label
            # A deviation may be tried both alone and beside allowed faults. The worse counts.
            states[name] = min(state(goal), states.get(name, "excused"), key=_WORST_FIRST.index)
    own = bound.generator if isinstance(bound.generator, FunctionCases) else None
    never_run = own.never_run(_in(situations, "excused")) if own and not findings.failed else {}
    situations |= dict.fromkeys(never_run, "missing")
    places = "".join(
        f"{shown(Path(site.file))}, line {site.line}: {site.left} never ran. "
        for site in never_run.values()
    )
    shortfall = places and (
        f"{places}So that part of the rule was not checked. Change the kinds so that an input "
        "can get there, raise --cases, or mark the line with `# pragma: no cover`."
    )
    edges = own.edges if own else ()
    return GoalsMet(
        situations={
            name: findings.situations[name] for name in _in(situations, "shown", "missing")
        },
        out_of_reach=tuple(name for name in _in(situations, "excused") if name not in edges),
        faults=_exposure(faults),
        rule_values=_exposure(rule_values),
        hidden=tuple(_in(situations | faults | rule_values, "hidden")),
        shortfall=shortfall,
    )


def _in(states: dict[str, str], *wanted: str) -> list[str]:
    """Return the names that are in one of these states."""
    return [name for name, state in states.items() if state in wanted]


def _exposure(states: dict[str, str]) -> Exposure | None:
    exposed, unexposed, excused = (_in(states, state) for state in ("shown", "missing", "excused"))
    return Exposure(exposed=exposed, unexposed=unexposed, out_of_reach=excused) if states else None
