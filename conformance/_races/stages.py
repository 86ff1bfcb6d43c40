"""The stages of a check, for a contract with state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from lastcent.oracles._internal import RacedOracle
from lastcent.strategies._internal import Sweep

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._processes.jobs import share_sweep
from .._search.caller import Caller
from .._search.fresh import Environment, FreshProcesses
from .._search.replay import SAVED, replay
from .._search.search import Search
from .._search.tally import Findings, GoalsMet
from .._settings.address import Address
from .._settings.settings import Settings
from .._stored.saved import SavedCases
from .._triage.triage import Triaged, published
from .._watch.watch import Watch
from . import overlap
from .failures import race_failures
from .tries import RaceCaller

_CASES = 600


@dataclass
class RaceStages:
    """Chance decides which try shows a race, so there is no opening and there are no mutants."""

    bound: BoundContract
    addresses: Sequence[Address]
    settings: Settings
    clock: Clock
    is_replay: bool
    watch: Watch
    mutants = ()

    def caller_for(self, *arguments: Any) -> Caller:
        self.caller = RaceCaller(*arguments)
        return self.caller

    def send(self, search: Search, saved: SavedCases, spare_core: bool) -> None:
        search.least_evidence = 0
        replay(search, SAVED, saved.cases)
        self.send_new(search)

    def send_new(self, search: Search) -> None:
        self.sweep(search, self.total(_CASES))

    def total(self, default: int) -> int | None:
        """Return how many cases to send. The usual default is for cases of one call each."""
        is_budgeted = {"cases", "time"} & {*self.settings.flags, *self.settings.sources}
        return self.settings.cases if is_budgeted else default

    def sweep(self, search: Search, total: int | None) -> None:
        if not search.is_over():
            sweep = Sweep(self.bound.generator, self.settings.seed, search.tick)
            share_sweep(search, self.addresses, self.settings, RaceCaller, sweep, total)

    def repeat_afresh(
        self, search: Search, open_caller: Callable[[Environment], Caller]
    ) -> FreshProcesses:
        """Repeat nothing: a race that showed by chance would be blamed on the environment."""
        return FreshProcesses()

    def triage(self, findings: Findings, caller: Caller) -> Triaged:
        failures = race_failures(findings, self.caller, self.bound, self.settings, self.clock)
        died_once = findings.failed and not failures
        saved = [published(found, self.bound, self.addresses, self.settings) for found in failures]
        unsaved = tuple(warning for _, warning in saved if warning)
        return Triaged(tuple(failure for failure, _ in saved), (), unsaved, died_once)

    def goals(self, findings: Findings) -> GoalsMet:
        assert isinstance(self.bound.oracle, RacedOracle)
        measured, kinds = findings.measured, self.bound.oracle.conflicts
        notes = overlap.summary(measured)
        if self.is_replay:
            return GoalsMet(shortfall=overlap.shortfall(measured, None), notes=notes)
        counts = overlap.overlaps_by_kind(measured, self.bound.generator.situations())
        out_of_reach = tuple(kind for kind in kinds if kind not in counts)
        shortfall = overlap.shortfall(measured, counts) if measured else ""
        return GoalsMet(counts, out_of_reach, shortfall=shortfall, notes=notes)
