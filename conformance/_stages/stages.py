"""The order in which a check sends its cases, and each source's share of the budget."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, repeat
from typing import ClassVar

from lastcent.strategies._internal import Solved, Sweep, varied

from .._clock import Clock
from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._contracts.registry import is_own_rule
from .._errors import CannotRun
from .._processes.sweeps import made_ahead, share_sweep
from .._search.caller import Caller
from .._search.explore import explore
from .._search.replay import send_vectors
from .._search.search import Search
from .._search.tally import Findings, GoalsMet
from .._settings.address import Address
from .._settings.settings import Settings
from .._triage.triage import Triaged, triage
from .._watch.steering import steer
from .._watch.watch import Watch
from .goals import DEEP_LOOK, QUICK_LOOK, Goals, mutants_of

_FEW_CASES = 2000
_MOST_CHOSEN = 400


@dataclass
class Stages:
    """The stages of a check in which each case is one call. A contract with state has its own."""

    bound: BoundContract
    addresses: Sequence[Address]
    settings: Settings
    clock: Clock
    is_replay: bool
    watch: Watch
    spare_core: bool = False
    caller: Caller = field(init=False)
    caller_for: ClassVar[type[Caller]] = Caller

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

        is_slow = self._open(search, left)
        uncounted += send_vectors(search)
        are_few = is_slow or (settings.cases or math.inf) <= _FEW_CASES
        is_helped = self.spare_core and settings.jobs == 1 and not (are_few or search.is_over())
        # The helper loads the kit while Hypothesis runs.
        with made_ahead(search) if is_helped else nullcontext() as helped:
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
