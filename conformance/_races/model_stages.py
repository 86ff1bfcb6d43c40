"""The stages of a model's check: an opening, a sweep with retries and races, and then kills."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count, cycle, islice, product, repeat, zip_longest

from lastcent.oracles._internal import BESIDE_ITS_RETRY, Case, beside_another
from lastcent.reports._internal import counted
from lastcent.strategies._internal import ModelCases, ScriptSurvey, Solved

from .._contracts.bound import BoundContract
from .._search.caller import Measured
from .._search.search import Search
from .._search.tally import Findings, GoalsMet
from .._stages.goals import never_ran
from . import overlap
from .stages import RaceStages
from .tries import KILLED, NOT_KILLED

_CASES = 1000
_LOOK = 200
_KILLS_SHARE, _RACES_SHARE = 0.5, 0.15
_PAIRS = 200
_MORE_RACES = 60
_SCRIPTS_TO_KILL, _SCRIPTS_TO_CHOOSE_FROM = 12, 50
_OVERTIME_SECONDS = 300
_CANNOT_KILL = (
    "The model is durable, and the kit cannot kill a service by itself. Give the command that "
    "kills it and starts it again with --restart, or pass --limit crashes=false."
)


def stateful_stages(bound: BoundContract) -> type[RaceStages] | None:
    """Return the class of the stages that check a contract with state, or None for any other."""
    if isinstance(bound.generator, ModelCases):
        return ModelStages
    return RaceStages if bound.oracle.raced else None


@contextmanager
def _keeping(search: Search, share: float) -> Iterator[None]:
    """Keep a share of the time that is left for what follows the block."""
    left = search.deadline - search.clock.now()
    kept = max(0, left) * share if left < math.inf else 0
    search.move_deadline(-kept)
    yield
    search.move_deadline(kept)


@dataclass
class ModelStages(RaceStages):
    def __post_init__(self) -> None:
        assert isinstance(self.bound.generator, ModelCases)
        self._cases, self._limits = self.bound.generator, self.bound.generator.limits
        self._survey = ScriptSurvey(self._cases, self.settings.seed)
        self._has_killed_throughout = False
        self._has_looked = False
        self._never_run: set[str] = set()
        """The branches that the look and the sweep missed, and that nothing switches off."""

    def send_new(self, search: Search) -> None:
        kills = self._limits.crashes and self.caller.tries.killer.is_able
        total, before = self.total(_CASES), search.cases
        with _keeping(search, _KILLS_SHARE * kills + _RACES_SHARE * self._limits.races):
            with _keeping(search, 0.5):
                opening = islice(self._opening(search), total)
                search.run("opening", zip(opening, repeat("the opening")))
            with _keeping(search, 0.5):
                turns = range(((total or 4 * _CASES) - (search.cases - before)) // 3)
                self._send(search, "edges", (self._survey.contested("in turn") for _ in turns))
            self.sweep(search, total and total - (search.cases - before))
        # A pass needs every branch, the races and the kills, so they may outlast the default time.
        overtime = 0 if self.settings.is_time_set else _OVERTIME_SECONDS
        search.move_deadline(overtime)
        if self._has_looked and not search.has_failed():
            self._never_run = self._survey.never_run(search.findings.situations)
            rare = self._surveyed(search, self._never_run, 2 * _LOOK + (total or _CASES))
            search.run("edges", zip(rare, repeat("the edges")))
        ops = self._cases.accepted_in(search.findings.situations)
        if self._limits.races:
            self._send(search, "races", self._races(ops, total))
        if kills and ops and not search.has_failed():
            # Each restart would rewrite the target again, and each kill would lose what had run.
            self.watch.mode = "off"
            self.watch.statements()
            self._has_killed_throughout = self._kill_round(search, ops)
            search.move_deadline(-overtime)
            rounds = count() if total is None else range(1, total // _CASES)
            all(self._kill_round(search, ops) for _ in rounds)

    def _send(self, search: Search, source: str, cases: Iterable[Case | None]) -> None:
        admitted = filter(None, map(self._cases.admit, filter(None, cases)))
        search.run(source, zip(admitted, repeat(f"the {source}")))

    def _opening(self, search: Search) -> Iterator[Solved]:
        """Yield the scripts that meet a new situation, and so learn which are in reach."""
        self._cases.oracle.require_determinism(self._cases.oracle.example)
        yield from self._surveyed(search, set(self._cases.situations()), _LOOK)
        self._has_looked = True

    def _surveyed(self, search: Search, wanted: set[str], most: int) -> Iterator[Solved]:
        while self._survey.tries < most and not wanted <= self._survey.examples.keys():
            search.tick()
            if solved := self._survey.step(climbs=self._survey.tries % 2 > 0):
                self._cases.oracle.require_determinism(solved.case)
                yield solved

    def _races(self, ops: list[str], total: int | None) -> Iterator[Case | None]:
        """Yield scripts that race each pair of commands and each edge, and then enough overlaps."""
        draw = self._survey.draw
        rivals = [op for op in self._cases.rivals if op in ops or op not in self._cases.commands]
        pairs = draw.shuffled(list(product(ops, rivals)))
        most = max(_PAIRS, len(pairs))
        for op, rival in islice(cycle(pairs), min(most, total or most)):
            yield self._cases.with_race(op, draw, rival)
            yield self._survey.contested("together")
        for op in ops * _MORE_RACES:
            if min(self._overlaps(self.caller.measured, [op]).values()) < overlap.LEAST_OVERLAPS:
                yield self._cases.with_race(op, draw)

    def _overlaps(self, measured: Measured, ops: list[str]) -> dict[str, int]:
        kinds = [*map(beside_another, ops), *[BESIDE_ITS_RETRY] * self._limits.retries]
        return overlap.overlaps_by_kind(measured, kinds)

    def _kill_round(self, search: Search, ops: list[str]) -> bool:
        """Kill each command before each of its lines, and return whether the search goes on."""
        self._send(search, "restarts", self._survey.restarting())
        killer = self.caller.tries.killer
        killer.struck = {}
        try:
            for op in ops:
                search.run("kills", zip(self._killing(op), repeat("the kills")))
        finally:
            killer.struck = None
        return not (search.is_over() or search.has_failed())

    def _killing(self, op: str) -> list[Solved]:
        """Return scripts that kill a command: some for each of its effects, the widest first."""
        by_effect: dict[tuple[str, ...], list[Solved]] = {}
        for solved in islice(self._survey.killing(op), _SCRIPTS_TO_CHOOSE_FROM):
            effect = self._cases.oracle.effect_of_kill(solved.working)
            by_effect.setdefault(effect, []).append(solved)
        widest = [by_effect[effect] for effect in sorted(by_effect, key=len, reverse=True)]
        return list(islice(filter(None, chain(*zip_longest(*widest))), _SCRIPTS_TO_KILL))

    def goals(self, findings: Findings) -> GoalsMet:
        measured, names = Counter(findings.measured), self._cases.situations()
        kills = Counter({op: times for (what, op), times in measured.items() if what == KILLED})
        notes = overlap.summary(measured)
        if kills:
            notes += (f"A kill cut short {counted(kills.total(), 'command')}.",)
        if self.is_replay:
            shortfall = _CANNOT_KILL if measured[NOT_KILLED] else overlap.shortfall(measured, None)
            return GoalsMet(shortfall=shortfall, notes=notes)
        unseen = {*names}.difference(findings.situations, self._survey.examples)
        never_run = [name for name in names if name in unseen & self._never_run]
        is_sure = self._has_looked and not findings.failed
        excused = [name for name in names if is_sure and name in unseen - self._never_run]
        met = {name: findings.situations.get(name, 0) for name in names if name not in excused}
        ops = self._cases.accepted_in(findings.situations)
        races = self._overlaps(measured, ops) if self._limits.races else {}
        killed = {f"a kill during {op}": kills[op] for op in ops if self._limits.crashes}
        # The sweep's last case may lose some tries to the clock, and others make up for that.
        del measured[overlap.CUT_SHORT]
        shortfalls = [
            *self._shortfalls(ops, never_run),
            overlap.shortfall(measured, races) if races else "",
        ]
        out_of_reach = tuple(name for name in excused if name not in self._cases.of_sites.edges)
        return GoalsMet(met | races | killed, out_of_reach, shortfall=shortfalls[0], notes=notes)

    def _shortfalls(self, ops: list[str], never_run: list[str]) -> Iterator[str]:
        """Yield why the scripts and the kills earn no pass, if they do not."""
        if not ops:
            yield "No command was ever accepted, so nothing was checked. Widen the limits."
        if never_run:
            yield never_ran(self._cases.of_sites.branches[name] for name in never_run)
        if self._limits.crashes and not self.caller.tries.killer.is_able:
            yield _CANNOT_KILL
        if self._limits.crashes and not self._has_killed_throughout:
            yield "No failure, but the time ended before each command had its kills. Raise --time."
