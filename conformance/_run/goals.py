"""What the answered cases covered, of all that a pass needs."""

from collections.abc import Sequence
from pathlib import Path

from lastcent.oracles._internal import Site
from lastcent.reports._internal import Exposure
from lastcent.strategies._internal import FunctionCases

from .._contracts.bound import BoundContract
from .._io.files import shown
from .._search.mutants import Mutant
from .._search.opening import LEAST_TO_EXCUSE, QUICK_LOOK, Goal, Reach, is_narrowed
from .._search.tally import Findings, GoalsMet


def goals_met(
    findings: Findings, bound: BoundContract, mutants: Sequence[Mutant], reach: Reach
) -> GoalsMet:
    looked = reach.looked + findings.cases
    narrowed = is_narrowed(bound)

    def state(goal: Goal) -> str:
        if goal in findings.shown["answered"] or goal in findings.situations:
            return "shown"
        if goal in findings.shown["allowed-error"]:
            return "hidden"
        if goal in reach.goals or goal in findings.shown["skipped"]:
            return "missing"
        if isinstance(goal, str):
            return "excused" if narrowed and looked >= LEAST_TO_EXCUSE else "missing"
        # Some values of a rule, such as one that accepts any order, never change an answer.
        least = LEAST_TO_EXCUSE if narrowed or goal.deviation.fault else QUICK_LOOK
        return "excused" if looked >= least else "missing"

    def exposure(of_faults: bool) -> tuple[Exposure | None, list[str]]:
        states: dict[str, set[str]] = {}
        for mutant in mutants:
            if bool(mutant.deviation.fault) == of_faults:
                states.setdefault(mutant.deviation.label, set()).add(state(mutant))
        names: dict[str, list[str]] = {"missing": [], "hidden": [], "shown": [], "excused": []}
        for label, found in states.items():
            # A deviation may be tried both alone and beside allowed faults. The worse counts.
            names[next(key for key in names if key in found)].append(label)
        counted = Exposure(
            exposed=names["shown"], unexposed=names["missing"], out_of_reach=names["excused"]
        )
        return counted if states else None, names["hidden"]

    situations = {name: state(name) for name in bound.generator.situations()}
    own = bound.generator if isinstance(bound.generator, FunctionCases) else None
    edges = own.edges if own else ()
    excused = [name for name, found in situations.items() if found == "excused"]
    never_run = own.never_run(excused) if own and not findings.failed else {}
    situations |= dict.fromkeys(never_run, "missing")
    (faults, hidden_faults), (rule_values, hidden_rules) = exposure(True), exposure(False)
    return GoalsMet(
        situations={
            name: findings.situations.get(name, 0)
            for name, found in situations.items()
            if found in ("shown", "missing")
        },
        out_of_reach=tuple(
            name for name, found in situations.items() if found == "excused" and name not in edges
        ),
        shortfall=_not_run(list(never_run.values())),
        faults=faults,
        rule_values=rule_values,
        hidden=(
            *(name for name, found in situations.items() if found == "hidden"),
            *hidden_faults,
            *hidden_rules,
        ),
    )


def _not_run(branches: Sequence[Site]) -> str:
    """Return why branches of an own rule that no case took earn no pass, or nothing."""
    places = "".join(
        f"{shown(Path(site.file))}, line {site.line}: {site.left} never ran. " for site in branches
    )
    return places and (
        f"{places}So that part of the rule was not checked. Change the kinds so that an input "
        "can get there, raise --cases, or mark the line with `# pragma: no cover`."
    )
