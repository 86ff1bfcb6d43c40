"""The stages of a check, for a contract with state."""

from lastcent.oracles._internal import RacedOracle

from .._search.caller import Caller
from .._search.search import Search
from .._search.tally import Findings, GoalsMet
from .._stages.stages import Stages
from .._triage.triage import Triaged, published
from . import overlap
from .failures import race_failures
from .tries import RaceCaller

_CASES = 600


class RaceStages(Stages):
    """Chance decides which try shows a race, so there is no opening and there are no mutants."""

    caller: RaceCaller
    caller_for = RaceCaller

    def send_new(self, search: Search) -> None:
        self.sweep(search, self.total(_CASES))

    def total(self, default: int) -> int | None:
        """Return how many cases to send. The usual default is for cases of one call each."""
        is_budgeted = {"cases", "time"} & {*self.settings.flags, *self.settings.sources}
        return self.settings.cases if is_budgeted else default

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
