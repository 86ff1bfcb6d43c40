"""Says why a check could show nothing about the code that the user meant."""

from collections.abc import Sequence

from lastcent.strategies._internal import Sweep

from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._contracts.independence import oracle_runs
from .._contracts.registry import is_own_rule
from .._errors import CannotRun
from .._search.caller import Caller
from .._search.compare import PairCaller
from .._search.tally import Findings
from .._targets.doubts import only_a_namesake
from .._targets.target import Target
from .sides import require_different_code


def refusal_at_start(bound: BoundContract, target: Target) -> str:
    """Return why the check of a target that has started could not fail, if it could not."""
    return _lacks_laws(bound) or _runs_the_target(bound, target)


def refusal_of_findings(
    findings: Findings, bound: BoundContract, targets: Sequence[Target], caller: Caller
) -> str:
    """Return why the failures that were found say nothing of the code meant, if they do not."""
    buckets, target = findings.buckets, targets[-1]
    unformed = sum(each.count for each in buckets if each.first.kind in ("error", "malformed"))
    # Whoever loads a rule means the function of its name.
    may_be_namesake = target.loaded.found_by_name and not is_own_rule(bound.contract.name)
    if may_be_namesake and unformed >= findings.cases > 0:
        return only_a_namesake(bound.contract.name, buckets[0].first.summary())
    if target.loaded.refusal or not isinstance(caller, PairCaller):
        return target.loaded.refusal
    try:
        # The calls may have imported more than the sides had at their start.
        require_different_code(targets)
    except CannotRun as error:
        return str(error)
    return caller.why_no_reference(findings)


def _runs_the_target(bound: BoundContract, target: Target) -> str:
    """Return why the check could not fail, if the oracle calls the target's own function."""
    defined = target.loaded.calls.get(bound.contract.name, {}).get("defined")
    if not defined or bound.oracle.basis != "oracle" or not oracle_runs(bound, *defined):
        return ""
    return (
        f"The oracle calls the target's own {defined[2]}, so a fault there could not show. "
        "Write the rule out in the oracle."
    )


def _lacks_laws(bound: BoundContract) -> str:
    """Return why `--laws-only` would check nothing, if it would."""
    if not bound.laws_only:
        return ""
    solved = next(Sweep(bound.generator, 0).cases())
    example = bound.generator.admit_changed(bound.oracle.example) or solved
    if any(bound.laws(case, named(bound.oracle, answer)) for case, answer, _ in (example, solved)):
        return ""
    return (
        "--laws-only would check nothing: this contract has no law on the fields that are "
        "compared. Check it without --laws-only, or leave it out with --contract."
    )
