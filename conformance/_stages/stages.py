"""The stages of a check or a comparison: the order of its cases, and what would make it void."""

import filecmp
import math
import os
import re
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, repeat
from pathlib import Path

from lastcent.reports._internal import as_json, clipped
from lastcent.strategies._internal import Solved, Sweep, varied

from .._contracts.answers import named
from .._contracts.registry import is_own_rule
from .._errors import CannotRun, Interrupted, OutOfTime
from .._io.files import shown
from .._processes.sweeps import made_ahead, share_sweep
from .._search.caller import Caller
from .._search.explore import explore
from .._search.judge import BOTH_RAISED, SAME_IN_BOTH, is_same
from .._search.replay import send_vectors
from .._search.search import Search
from .._search.tally import Findings, GoalsMet
from .._settings.address import Address
from .._targets.target import Target
from .._triage.triage import Triaged, triage
from .._watch.coverage import Changes
from .._watch.steering import steer
from .._watch.watch import Watch
from .goals import DEEP_LOOK, QUICK_LOOK, Goals, mutants_of

_FEW_CASES = 2000
_MOST_CHOSEN = 400
_LOOPBACK = re.compile(r"//(127\.0\.0\.1|localhost)\b", re.IGNORECASE)


@dataclass
class Stages:
    """The stages of a check in which each case is one call. A contract with state has its own."""

    caller: Caller
    watch: Watch
    is_replay: bool
    spare_core: bool
    caller_for = Caller

    def __post_init__(self) -> None:
        caller = self.caller
        self.bound, self.settings, self.clock = caller.bound, caller.settings, caller.clock

    @cached_property
    def needed(self) -> Goals:
        """What a pass needs. Chance decides which try shows a race, so that has no mutants."""
        mutants = [] if self.is_replay or self.bound.oracle.raced else list(mutants_of(self.bound))
        return Goals(self.bound, mutants, self.settings.seed, self.clock)

    def require_able_to_fail(self) -> None:
        """Refuse the check of a target that has started, if no fault of it could show."""
        bound, loaded = self.bound, self.watch.targets[-1].loaded
        if bound.laws_only:
            first = next(Sweep(bound.generator, 0).cases())
            cases = bound.generator.admit_changed(bound.oracle.example) or first, first
            if not any(bound.laws(case, named(bound.oracle, answer)) for case, answer, _ in cases):
                raise CannotRun(
                    "--laws-only would check nothing: this contract has no law on the fields that "
                    "are compared. Check it without --laws-only, or leave it out with --contract."
                )
        defined = loaded.calls.get(bound.contract.name, {}).get("defined")
        if defined and bound.oracle.basis == "oracle" and bound.oracle_runs(*defined):
            raise CannotRun(
                f"The oracle calls the target's own {defined[2]}, so a fault there could not show. "
                "Write the rule out in the oracle."
            )

    def require_meant(self, findings: Findings) -> None:
        """Refuse findings that say nothing of the code that the user meant."""
        name, loaded = self.bound.contract.name, self.watch.targets[-1].loaded
        unformed = sum(b.count for b in findings.buckets if b.first.kind in ("error", "malformed"))
        # Whoever loads a rule means the function of its name.
        if loaded.found_by_name and not is_own_rule(name) and unformed >= findings.cases > 0:
            raise CannotRun(
                f"The function {name.replace('-', '_')} was taken for the contract {name} by its "
                "name alone, and gave no well-formed answer to any case. The first: "
                f"{findings.buckets[0].first.summary()}. List the contracts to check, with "
                "--contract or `contracts` in the config. If this one is among them, its failure "
                "is then shown in full."
            )
        if loaded.refusal:
            raise CannotRun(loaded.refusal)

    def send_new(self, search: Search) -> None:
        """Send the opening, vectors, Hypothesis's cases, steered ones, and the sweep."""
        settings, uncounted = self.settings, search.cases

        def left() -> int | None:
            return settings.cases and settings.cases - (search.cases - uncounted)

        are_few = (settings.cases or math.inf) <= _FEW_CASES
        is_helped = self.spare_core and settings.jobs == 1 and not (are_few or search.is_over())
        # The helper makes the sweep's cases during the stages before it.
        with made_ahead(search) if is_helped else nullcontext() as helped:
            are_few |= self._open(search, left)
            uncounted += send_vectors(search)
            explore(search, left())
            steer(search, self.watch, settings.seed, left())
            if are_few:
                # Choosing a case costs as much as ten calls to a quick target, so few are chosen.
                chosen = varied(Sweep(self.bound.generator, settings.seed - 2, search.tick))
                most = _MOST_CHOSEN if (room := left()) is None else min(_MOST_CHOSEN, room)
                search.run("sweep", zip(islice(chosen, max(0, most)), repeat("the sweep")))
            self.sweep(search, left(), helped)

    def sweep(self, search: Search, total: int | None, helped: Sweep | None = None) -> None:
        """Send that many cases of the sweep, over all jobs."""
        if not search.is_over():
            sweep = helped or Sweep(self.bound.generator, self.settings.seed, search.tick)
            share_sweep(search, sweep, total)

    def triage(self, findings: Findings, caller: Caller) -> Triaged:
        return triage(findings, caller, self.watch)

    def goals(self, findings: Findings) -> GoalsMet:
        return GoalsMet() if self.is_replay else self.needed.met(findings)

    def _open(self, search: Search, left: Callable[[], int | None]) -> bool:
        """Send the opening, and return whether the target is too slow for a full sweep."""
        clock, first = self.clock, search.cases

        def send(cases: Iterable[Solved]) -> None:
            search.run("opening", zip(islice(cases, left()), repeat("the opening")))

        if search.is_over():
            return False
        chosen, began = self.needed.choose(QUICK_LOOK, search.deadline), clock.now()
        send(chosen)
        if search.has_failed() or search.is_over() or left() == 0:
            return False
        seconds_a_case = (clock.now() - began) / max(search.cases - first, 1)
        is_slow = clock.now() + seconds_a_case * DEEP_LOOK >= search.deadline
        depth = self.needed.depth_needed(0 if is_slow else self.settings.cases or math.inf)
        send(self.needed.choose(depth, search.deadline))
        return is_slow


class ComparisonStages(Stages):
    @cached_property
    def _changes(self) -> Changes:
        return Changes(*(side.loaded.files for side in self.watch.targets))

    def require_meant(self, findings: Findings) -> None:
        super().require_meant(findings)
        # The calls may have imported more than the sides had at their start.
        require_different_code(*self.watch.targets)
        for old in filter(None, (bucket.first.reference for bucket in findings.buckets)):
            again = None
            with suppress(CannotRun, OutOfTime, Interrupted):
                again = self.caller.sides[0].probe([old.solved], full_timeout=True)
            if again and not is_same(old, again):
                raise CannotRun(
                    f"OLD gave two answers for {clipped(as_json(old.solved.case), 300)}: "
                    f"{old.summary()}, and then {again.summary()}. Compare a function that "
                    "leaves out what depends on the clock, on chance or on earlier calls."
                )

    def triage(self, findings: Findings, caller: Caller) -> Triaged:
        triaged = super().triage(findings, caller)
        for failure in triaged.failures if self.watch.is_on else ():
            calls = map(self.bound.generator.admit, [*failure.earlier_inputs, failure.input])
            with suppress(CannotRun, OutOfTime, Interrupted):
                ran = self.watch.lines_run(self.caller, list(filter(None, calls)))
                self._changes.point_out(failure, ran)
        return triaged

    def goals(self, findings: Findings) -> GoalsMet:
        not_run = self._changes.not_run(findings.statements)
        goals = replace(super().goals(findings), changed_not_run=not_run)
        if self.bound.oracle.basis != "inputs":
            return replace(goals, doubt=_nothing_to_lose(findings))
        one_answer = "OLD and NEW gave one answer to every case, so no difference could show."
        doubt = one_answer if len(self.caller.answers) == 1 else ""
        if 2 * (raised := findings.allowed[BOTH_RAISED]) > findings.cases:
            last = [seen.summary() for _, seen in findings.evidence if seen][-1:]
            share = f"{raised:,} of {findings.cases:,} cases"
            doubt = f"OLD and NEW both raised on {share}, as with {''.join(last)}."
        advice = "Narrow the inputs with --limit, or say what they are with @inputs."
        return replace(goals, hidden=(), doubt=doubt and f"{doubt} {advice}")


def _nothing_to_lose(findings: Findings) -> str:
    """Return a reason if OLD was never right, and NEW was wrong too."""
    differing = sum(bucket.count for bucket in findings.buckets) + findings.allowed[SAME_IN_BOTH]
    for _, seen in findings.evidence if differing >= findings.cases else ():
        if seen and seen.comparison != "fix" and seen.response != "skipped":
            reason = "OLD was right on no case, so no regression could show."
            return f"{reason} NEW is wrong too, with {seen.summary()}"
    return ""


def require_different_addresses(old: Address, new: Address) -> None:
    """Refuse two commands or URLs that are one, however they are spelt."""
    first, second = (
        [os.path.normpath(word) for word in _LOOPBACK.sub("//localhost", side.text or "").split()]
        for side in (old, new)
    )
    is_same_place = old.kind == "url" or (old.kind == "exec" and old.folder == new.folder)
    if old.kind == new.kind and first == second and is_same_place:
        raise CannotRun(
            f"OLD and NEW are both {old.label}, so no difference could show. Name each version."
        )


def require_different_code(*sides: Target) -> None:
    """Refuse two modules that run the same files, or one that runs a file of the other's."""
    if not all(side.loaded.files for side in sides):
        return
    old, new = ([Path(file).resolve() for file in side.loaded.files] for side in sides)
    if sides[0].loaded.identity == sides[1].loaded.identity:
        raise CannotRun(
            f"OLD and NEW loaded the very same code ({shown(old[0])}), "
            "so no difference could show. Name each version's own files, or give each its "
            "interpreter with --old-python and --new-python."
        )
    # The checkouts are the two folders below which the named files have the same path.
    tops = old[0], new[0]
    while tops[0] != tops[1] and tops[0].name == tops[1].name:
        tops = tops[0].parent, tops[1].parent
    for path in sorted(set(old) & set(new)):
        for side, files, (own, other) in (("OLD", old, tops), ("NEW", new, tops[::-1])):
            copy = own / path.relative_to(other) if path.is_relative_to(other) else path
            if copy not in files and copy.is_file() and not filecmp.cmp(path, copy, shallow=False):
                raise CannotRun(
                    f"{side} loaded {shown(path)}, from the other side's checkout, and not its own "
                    f"{shown(copy)}, so no difference there could show. Take that folder out of "
                    "PYTHONPATH, and have the adapter find it from its own `__file__`."
                )
