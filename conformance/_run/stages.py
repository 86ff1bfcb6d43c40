"""The stages of a check whose cases are independent calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._processes.ahead import made_ahead
from .._processes.jobs import share_sweep
from .._search.caller import Caller
from .._search.compare import caller_for
from .._search.fresh import try_fresh_processes
from .._search.mutants import mutants_of
from .._search.opening import Opening
from .._search.schedule import send_cases
from .._search.search import Search
from .._search.tally import Findings, GoalsMet
from .._settings.address import Address
from .._settings.settings import Settings
from .._stored.saved import SavedCases
from .._triage.triage import Triaged, triage
from .._watch.steering import steer
from .._watch.watch import Watch
from .goals import goals_met


@dataclass
class StatelessStages:
    """The stages of a check in which each case is one call. `RaceStages` has the same methods."""

    bound: BoundContract
    addresses: Sequence[Address]
    settings: Settings
    clock: Clock
    is_replay: bool
    watch: Watch
    caller_for = staticmethod(caller_for)
    repeat_afresh = staticmethod(try_fresh_processes)

    def __post_init__(self) -> None:
        self.mutants = [] if self.is_replay else mutants_of(self.bound)
        self.opening = Opening(self.bound, self.mutants, self.settings.seed, self.clock)

    def send(self, search: Search, saved: SavedCases, spare_core: bool) -> None:
        ahead = partial(made_ahead, search, self.settings) if spare_core else None
        share = partial(share_sweep, search, self.addresses, self.settings, caller_for)
        steered = partial(steer, search, self.watch, self.settings.seed)
        send_cases(search, saved, self.opening, self.settings, share, ahead, steered)

    def triage(self, findings: Findings, caller: Caller) -> Triaged:
        return triage(
            findings, caller, self.bound, self.addresses, self.settings, self.clock, self.watch
        )

    def goals(self, findings: Findings) -> GoalsMet:
        if self.is_replay:
            return GoalsMet()
        return goals_met(findings, self.bound, self.mutants, self.opening.reach)
