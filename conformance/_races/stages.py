"""The stages of a check for a contract with state, and what a pass of one needs."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count, cycle, islice, product, repeat, zip_longest

from lastcent.oracles._internal import BESIDE_ITS_RETRY, RETRY, Case, RacedOracle, beside_another
from lastcent.reports._internal import counted
from lastcent.strategies._internal import ModelCases, ScriptSurvey, Solved

from .._search.caller import Caller
from .._search.search import Search
from .._search.tally import Findings, GoalsMet
from .._stages.goals import never_ran
from .._stages.stages import Stages
from .._triage.triage import Triaged
from .failures import triage_races
from .tries import KILL_DURING, RaceCaller

_RACED_CASES, _CASES = 600, 1000
_LEAST_OVERLAPS = 20
_MOST_RETRY_PERCENT = 90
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


class RaceStages(Stages):
    """Chance decides which try shows a race, so there is no opening and there are no mutants."""

    caller: RaceCaller
    caller_for = RaceCaller

    def send_new(self, search: Search) -> None:
        self.sweep(search, self.total(_RACED_CASES))

    def total(self, default: int) -> int | None:
        """Return how many cases to send. The usual default is for cases of one call each."""
        is_budgeted = {"cases", "time"} & {*self.settings.flags, *self.settings.sources}
        return self.settings.cases if is_budgeted else default

    def triage(self, findings: Findings, caller: Caller) -> Triaged:
        return triage_races(findings, self.caller)

    def goals(self, findings: Findings) -> GoalsMet:
        measured = findings.measured
        if self.is_replay:
            goals = GoalsMet(shortfall=_shortfall(measured, []))
        else:
            goals = self._goals_of_a_check(findings)
        return replace(goals, notes=tuple(_summary(measured)))

    def _goals_of_a_check(self, findings: Findings) -> GoalsMet:
        assert isinstance(self.bound.oracle, RacedOracle)
        counts = {kind: findings.measured[kind] for kind in self.bound.generator.situations()}
        out_of_reach = tuple(kind for kind in self.bound.oracle.conflicts if kind not in counts)
        no_conflict = "These limits leave no two commands that conflict. Widen them."
        shortfall = _shortfall(findings.measured, counts) if counts else no_conflict
        return GoalsMet(counts, out_of_reach, shortfall=shortfall if findings.measured else "")


class ModelStages(RaceStages):
    """An opening, a sweep with retries, then races, and then kills."""

    def __post_init__(self) -> None:
        super().__post_init__()
        assert isinstance(self.bound.generator, ModelCases)
        self._cases, self._limits = self.bound.generator, self.bound.generator.limits
        self._survey = ScriptSurvey(self._cases, self.settings.seed)
        self._has_looked = self._has_killed_throughout = False
        self._never_run: set[str] = set()
        """The branches that the look and the sweep missed, and that nothing switches off."""

    def send_new(self, search: Search) -> None:
        kills = self._limits.crashes and self.caller.killer.is_able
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
            if _too_rare(self._conflicts([op]), self.caller.measured):
                yield self._cases.with_race(op, draw)

    def _conflicts(self, ops: list[str]) -> list[str]:
        return [*map(beside_another, ops), *[BESIDE_ITS_RETRY] * self._limits.retries]

    def _kill_round(self, search: Search, ops: list[str]) -> bool:
        """Kill each command before each of its lines, and return whether the search goes on."""
        self._send(search, "restarts", self._survey.restarting())
        self.caller.killer.struck = {}
        try:
            search.run("kills", ((kill, "the kills") for op in ops for kill in self._killing(op)))
        finally:
            self.caller.killer.struck = None
        return not (search.is_over() or search.has_failed())

    def _killing(self, op: str) -> list[Solved]:
        """Return scripts that kill a command: some for each of its effects, the widest first."""
        by_effect: dict[tuple[str, ...], list[Solved]] = {}
        for solved in islice(self._survey.killing(op), _SCRIPTS_TO_CHOOSE_FROM):
            effect = self._cases.oracle.effect_of_kill(solved.working)
            by_effect.setdefault(effect, []).append(solved)
        widest = [by_effect[effect] for effect in sorted(by_effect, key=len, reverse=True)]
        return list(islice(filter(None, chain(*zip_longest(*widest))), _SCRIPTS_TO_KILL))

    def _goals_of_a_check(self, findings: Findings) -> GoalsMet:
        names, measured = self._cases.situations(), findings.measured.copy()
        # The sweep's last case may lose some tries to the clock, and others make up for that.
        del measured["cut short"], measured["not killed"]
        unseen = {*names}.difference(findings.situations, self._survey.examples)
        excused = unseen - self._never_run if self._has_looked and not findings.failed else set()
        met = {name: findings.situations[name] for name in names if name not in excused}
        ops, sites = self._cases.accepted_in(findings.situations), self._cases.of_sites
        races = self._conflicts(ops) if self._limits.races else []
        kills = [KILL_DURING + op for op in ops if self._limits.crashes]
        met |= {name: measured[name] for name in races + kills}
        if not ops:
            why = "No command was ever accepted, so nothing was checked. Widen the limits."
        elif never_run := unseen & self._never_run:
            why = never_ran(site for name, site in sites.branches.items() if name in never_run)
        elif kills and not self.caller.killer.is_able:
            why = _CANNOT_KILL
        elif kills and not self._has_killed_throughout:
            why = "No failure, but the time ended before each command had its kills. Raise --time."
        else:
            why = _shortfall(measured, races) if races else ""
        out_of_reach = tuple(name for name in names if name in excused and name not in sites.edges)
        return GoalsMet(met, out_of_reach, shortfall=why)


@contextmanager
def _keeping(search: Search, share: float) -> Iterator[None]:
    """Keep a share of the time that is left for what follows the block."""
    left = search.deadline - search.clock.now()
    kept = max(0, left) * share if left < math.inf else 0
    search.move_deadline(-kept)
    yield
    search.move_deadline(kept)


def _too_rare(conflicts: Iterable[str], measured: Counter[str]) -> list[str]:
    return [kind for kind in conflicts if measured[kind] < _LEAST_OVERLAPS]


def _summary(measured: Counter[str]) -> Iterator[str]:
    if measured["steps"]:
        yield (
            f"In {counted(measured['tries'], 'try', 'tries')}, calls overlapped in "
            f"{measured['overlapped']:,} of {counted(measured['steps'], 'racing step')}, and "
            f"{measured['retries']:,} of their {counted(measured['writes'], 'write')} "
            f'answered "{RETRY}".'
        )
    if kills := sum(times for name, times in measured.items() if name.startswith(KILL_DURING)):
        yield f"A kill cut short {counted(kills, 'command')}."


def _shortfall(measured: Counter[str], conflicts: Iterable[str]) -> str:
    """Return why these tries earn no pass, if so. Each kind in `conflicts` needs its overlaps."""
    if measured["not killed"]:
        return _CANNOT_KILL
    if measured["cut short"]:
        return "The time ended before a saved case had had all its tries. Raise --time."
    if measured["steps"] and not measured["overlapped"]:
        return (
            "No two calls overlapped, so no race could show. An async function must await while "
            "it works: to race code that never awaits, call it from a plain `def`, which gets "
            "threads. A program must start all the commands of a step before it waits for any, "
            "and say when each began and ended."
        )
    if 100 * measured["retries"] > _MOST_RETRY_PERCENT * measured["writes"]:
        return (
            f'Nearly every racing write answered "{RETRY}", which shows nothing. '
            "Answer that only on a real conflict, or try again inside the adapter."
        )
    if rare := _too_rare(conflicts, measured):
        return (
            f"No failure, but a pass needs {_LEAST_OVERLAPS} overlaps on each kind of conflict, "
            f'not counting those where every write answered "{RETRY}". These had fewer: '
            f"{'; '.join(rare)}. Raise --cases or --time."
        )
    return ""
