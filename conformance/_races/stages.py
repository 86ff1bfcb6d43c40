"""The stages of a check, for a contract with state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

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
from . import overlap
from .failures import race_failures
from .tries import race_caller

_CASES = 600


@dataclass
class RaceStages:
    """Chance decides which try shows a race, so there is no opening and there are no mutants."""

    bound: BoundContract
    addresses: Sequence[Address]
    settings: Settings
    clock: Clock
    is_replay: bool
    mutants = ()
    caller_for = staticmethod(race_caller)

    def send(self, search: Search, saved: SavedCases, spare_core: bool) -> None:
        search.least_evidence = 0
        replay(search, SAVED, saved.cases)
        settings = self.settings
        is_budgeted = {"cases", "time"} & {*settings.flags, *settings.sources}
        if not search.is_over():
            sweep = Sweep(self.bound.generator, settings.seed, search.tick)
            total = settings.cases if is_budgeted else _CASES
            share_sweep(search, self.addresses, settings, race_caller, sweep, total)

    def repeat_afresh(
        self, search: Search, open_caller: Callable[[Environment], Caller]
    ) -> FreshProcesses:
        """Repeat nothing: a race that showed by chance would be blamed on the environment."""
        return FreshProcesses()

    def triage(self, findings: Findings, caller: Caller) -> Triaged:
        failures = race_failures(findings, caller, self.bound, self.settings, self.clock)
        saved = [published(found, self.bound, self.addresses, self.settings) for found in failures]
        unsaved = tuple(warning for _, warning in saved if warning)
        return Triaged(tuple(failure for failure, _ in saved), warnings=unsaved)

    def goals(self, findings: Findings) -> GoalsMet:
        assert isinstance(self.bound.oracle, RacedOracle)
        measured, kinds = findings.measured, self.bound.oracle.conflicts
        notes = (overlap.summary(measured),) if measured else ()
        if self.is_replay:
            return GoalsMet(shortfall=overlap.shortfall(measured, None), notes=notes)
        counts = overlap.overlaps_by_kind(measured, self.bound.generator.situations())
        out_of_reach = tuple(kind for kind in kinds if kind not in counts)
        shortfall = overlap.shortfall(measured, counts) if measured else ""
        return GoalsMet(counts, out_of_reach, shortfall=shortfall, notes=notes)
