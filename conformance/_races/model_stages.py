"""The stages of a model's check: an opening, a sweep with retries and races, and then kills."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, repeat

from lastcent.oracles._internal import BESIDE_ITS_RETRY, KILL, beside_another
from lastcent.reports._internal import counted
from lastcent.strategies._internal import ModelCases, SeededDraw, Solved, accepted

from .._contracts.bound import BoundContract
from .._search.search import Search
from .._search.tally import Findings, GoalsMet
from . import overlap
from .stages import RaceStages
from .tries import KILLED, NOT_KILLED

_CASES = 1500
_LOOK = 300
_LONG_LOOK = 1500
_TWICE_SOLVED = 20
_KILLS_SHARE = 0.6
_ROUNDS = 2
_SCRIPTS_IN_A_ROUND = 8
_OVERTIME_SECONDS = 300


def stateful_stages(bound: BoundContract) -> type[RaceStages] | None:
    """Return the class of the stages that check a contract with state, or None for any other."""
    if isinstance(bound.generator, ModelCases):
        return ModelStages
    return RaceStages if bound.oracle.raced else None


@dataclass
class ModelStages(RaceStages):
    def __post_init__(self) -> None:
        assert isinstance(self.bound.generator, ModelCases)
        self._cases, self._limits = self.bound.generator, self.bound.generator.limits
        self._reach: set[str] = set()
        """The situations of every script that the opening looked at."""
        self._has_looked = False
        self._killed_throughout: set[str] = set()

    def send_new(self, search: Search) -> None:
        kills = self._limits.crashes and self.caller.tries.killer.is_able
        left = search.deadline - self.clock.now()
        reserved = left * _KILLS_SHARE if kills and left < math.inf else 0
        total, before = self.total(_CASES), search.cases
        search.move_deadline(-reserved)
        search.run("opening", zip(islice(self._opening(search), total), repeat("the opening")))
        self.sweep(search, total and total - (search.cases - before))
        search.move_deadline(reserved)
        if kills and not search.has_failed():
            self._send_kills(search, total)

    def _opening(self, search: Search) -> Iterator[Solved]:
        """Yield the scripts that meet a new situation, and so learn which are in reach."""
        draw, cases = SeededDraw(f"{self.settings.seed}:opening", self._cases.hints), self._cases
        wanted = set(cases.situations())
        for number in range(_LONG_LOOK):
            search.tick()
            if not (solved := cases.admit(cases.ordinary(draw))):
                continue
            if number < _TWICE_SOLVED:
                cases.oracle.require_determinism(solved.case, 3)
            if new := cases.met(solved.case, solved.working) - self._reach:
                self._reach |= new
                yield solved
            is_long_enough = number >= _LOOK and not self._unreached()
            if is_long_enough or (wanted <= self._reach and number >= _TWICE_SOLVED):
                break
        self._has_looked = True

    def _unreached(self) -> list[str]:
        """Return the branches of the model that no script has entered, and that a pass needs."""
        return []

    def _accepted(self, search_met: Counter[str] | None = None) -> list[str]:
        met = {*self._reach, *(search_met or ())}
        return [op for op in self._cases.commands if accepted(op) in met]

    def _send_kills(self, search: Search, total: int | None) -> None:
        """Kill each command before each of its lines, in rounds that differ in what follows."""
        killer, draw = self.caller.tries.killer, SeededDraw(f"{self.settings.seed}:kills")
        ops = self._accepted(Counter(search.findings().situations))
        if self.watch:
            # Each restart would rewrite the target again, and each kill would lose what ran.
            self.watch.switch("off")
            self.watch.statements()
        # A pass needs the first round, so the default time does not cut it short.
        overtime = 0 if self.settings.is_time_set else _OVERTIME_SECONDS
        search.move_deadline(overtime)
        for done in count() if total is None else range(max(1, _ROUNDS * total // _CASES)):
            killer.spared = set()
            for op in ops:
                if not self._kill(search, op, draw):
                    killer.spared = None
                    return
            search.move_deadline(0 if done else -overtime)
            if not ops:
                break
        killer.spared = None

    def _kill(self, search: Search, op: str, draw: SeededDraw) -> bool:
        """Send one round's scripts for a command, and return whether the search goes on."""
        measured, cases = self.caller.measured, self._cases
        scripts = (cases.admit(cases.with_kill(op, draw)) for _ in range(_LOOK))
        killing = (new for new in scripts if new and any(KILL in s for s in new.case["steps"]))
        cut_short = measured[overlap.CUT_SHORT]
        for number, solved in enumerate(islice(killing, _SCRIPTS_IN_A_ROUND)):
            # Further scripts may take other branches. A delay cannot aim at those.
            has_lines = any(line for _, line in self.caller.tries.killer.spared or ())
            if number and measured[KILLED, op] and not has_lines:
                break
            if search.is_over():
                return False
            search.try_one("kills", solved)
            if search.has_failed() or measured[overlap.CUT_SHORT] > cut_short:
                return False
        self._killed_throughout.add(op)
        return True

    def goals(self, findings: Findings) -> GoalsMet:
        measured = Counter(findings.measured)
        kills = {op: count for (what, op), count in measured.items() if what == KILLED}
        notes = [overlap.summary(measured)] * overlap.has_races(measured)
        if kills:
            notes.append(f"The target was killed in {counted(sum(kills.values()), 'command')}.")
        if self.is_replay:
            shortfall = _cannot_kill(measured[NOT_KILLED]) or overlap.shortfall(measured, None)
            return GoalsMet(shortfall=shortfall, notes=tuple(notes))
        ops, names = self._accepted(Counter(findings.situations)), self._cases.situations()
        reach = {*self._reach, *findings.situations} if self._has_looked else set(names)
        met = {name: findings.situations.get(name, 0) for name in names if name in reach}
        kinds = [*map(beside_another, ops), *[BESIDE_ITS_RETRY] * self._limits.retries]
        races = overlap.overlaps_by_kind(measured, kinds if self._limits.races else ())
        killed = {f"a kill during {op}": kills.get(op, 0) for op in ops if self._limits.crashes}
        # The sweep's last case may lose some tries to the clock, and others make up for that.
        del measured[overlap.CUT_SHORT]
        shortfall = (
            (
                ""
                if ops
                else "No command was ever accepted, so nothing was checked. Widen the limits."
            )
            or _cannot_kill(self._limits.crashes and not self.caller.tries.killer.is_able)
            or (overlap.shortfall(measured, races) if races else "")
            or self._unkilled(ops, kills)
        )
        left = [name for name in names if name not in {*reach, *self._cases.of_sites.edges}]
        return GoalsMet(met | races | killed, tuple(left), shortfall=shortfall, notes=tuple(notes))

    def _unkilled(self, ops: list[str], kills: dict[str, int]) -> str:
        """Return why the kills earn no pass, if they do not."""
        if not self._limits.crashes:
            return ""
        if late := [op for op in ops if op not in self._killed_throughout]:
            return (
                f"No failure, but the time ended before the kills of {', '.join(late)} were done. "
                "Raise --time, or pass --limit crashes=false."
            )
        if missed := [op for op in ops if op not in kills]:
            advice = "Check that --restart kills the service at once, as `kill -9` does."
            return (
                f"No kill landed while {' or '.join(missed)} was under way, so no crash could "
                f"show there. {advice if self.settings.restart else 'Raise --time.'}"
            )
        return ""


def _cannot_kill(is_needed: object) -> str:
    reason = (
        "The model is durable, and the kit cannot kill a service by itself. Give the command that "
        "kills it and starts it again with --restart, or pass --limit crashes=false."
    )
    return reason if is_needed else ""
