"""Learns, with no target, which situations of a model are in reach and how to meet each edge."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from lastcent.oracles._internal import KILL, Case, Command, Exact, Move, SeededDraw

from .._generator import Solved
from .._survey import switched_off
from .cases import ModelCases

_WORK_OF_A_SCRIPT = 1000
_ENOUGH_CONTESTS, _EAGER_TRIES = 3, 20
_KILL_TRIES = 200
_PRESSES = 80

Contest = tuple[list[list[Command]], Command, Command]
"""Steps, and two commands that may follow. The first turns a comparison of the second."""


class ScriptSurvey:
    """Gives each comparison of each command an equal turn, however hard it is to reach."""

    def __init__(self, cases: ModelCases, seed: int = 0) -> None:
        self._cases, self.draw = cases, SeededDraw(f"{seed}:survey", cases.hints)
        self.examples: dict[str, Case] = {}
        self.tries = self.work = 0
        self._contests: dict[tuple[str, int], list[Contest]] = {}
        """By a command's name and the site of a comparison, the ways found to its edge."""
        self._sought = Counter[tuple[str, int]]()
        self._turns = deque[tuple[str, int]]()

    def step(self, climbs: bool = False) -> Solved | None:
        """Write a script, and return it if it meets a new situation."""
        self.tries, self.work = self.tries + 1, self.work + _WORK_OF_A_SCRIPT
        case = (climbs and self.contested("in turn")) or self._cases.ordinary(self.draw)
        if not (solved := self._cases.admit(case)):
            return None
        for command, move in solved.working.moves[1:]:
            for site in _gaps_in(move) if move.changed else ():
                self._contests.setdefault((command["op"], site), [])
        new = {*self._cases.met(solved.case, solved.working)}.difference(self.examples)
        self.examples |= dict.fromkeys(new, solved.case)
        return solved if new else None

    def never_run(self, met: Iterable[str]) -> set[str]:
        """Return the branches that no script has taken, and no house rule or limit switches off."""
        unseen = self._cases.of_sites.branches.keys() - {*met, *self.examples}
        return unseen - switched_off(unseen, self._cases, ScriptSurvey)

    def contested(self, meeting: Literal["in turn", "together", "around a restart"]) -> Case | None:
        """Return a script at the edge whose turn it is, if a way there is known or found now."""
        self._turns = self._turns or deque(self._contests)
        if not self._turns:
            return None
        found = self._contests[aim := self._turns.popleft()]
        # An edge that is out of reach would take the most work of all.
        is_eager = len(found) < _ENOUGH_CONTESTS and self._sought[aim] < _EAGER_TRIES
        if is_eager or self.draw.chance(25 if found else 15):
            self._sought[aim] += 1
            found += filter(None, [self._contest(*aim)])
        if not found:
            return None
        steps, first, second = self.draw.choice(found)
        writer = self._cases.writer(self.draw, steps)
        if meeting == "together":
            writer.commit(second, first)
        elif meeting == "around a restart":
            # What no read shows, such as a day's total, must outlast a restart too.
            writer.in_turn(first, KILL, second)
        elif self._cases.limits.retries and self.draw.chance(25):
            writer.in_turn(second, first, second)
        else:
            for command, following in ((first, [second]), (second, [])):
                if self._cases.arguments[command["op"]] and self.draw.chance(50):
                    command = writer.on_an_edge(command, following)
                writer.commit(command)
        writer.add(self.draw.integer(0, 3))
        writer.retry()
        return self._cases.ended(writer)

    def _contest(self, op: str, site: int) -> Contest | None:
        """Add commands that narrow the gap at one site of a command, until one more would close it.

        So a limit is met that is never the first to bind.
        """
        later = (writer := self._cases.writer(self.draw)).reach(op)
        if not later or site not in (gaps := _gaps_in(writer.moves(later)[0])):
            return None
        later, other = later | {"id": "c0"}, None
        for _ in range(_PRESSES):
            other = other or self.draw.choice(writer.ops)
            command = writer.solved(other, True, [later])
            moves = writer.moves(command, later) if command else []
            if not command or not moves or site not in (now := _gaps_in(then := moves[-1])):
                other = None
                continue
            # Zero may belong to either side, so chance decides whether reaching it is a crossing.
            crosses = now[site] != gaps[site] and now[site] * gaps[site] <= 0
            is_refused = not then.changed and site == [*now][-1]
            if is_refused or (crosses and (now[site] or self.draw.chance(50))):
                return writer.steps, command, later | {"id": writer.new_id(2)}
            if then.changed and _is_nearer(now, gaps, site):
                writer.commit(command)
                # One that only makes room must give way to one that narrows the gap.
                other = other if now[site] != gaps[site] or self.draw.chance(60) else None
                gaps = now
            elif self.draw.chance(50):
                other = None
        return None

    def restarting(self) -> Iterator[Case | None]:
        """Yield scripts that restart the target between the commands of each contest."""
        return (self.contested("around a restart") for _ in range(2 * len(self._contests)))

    def killing(self, op: str) -> Iterator[Solved]:
        """Yield scripts that kill the target during a command of this name."""
        draw = self.draw
        contests = [found for aim, found in self._contests.items() if found and aim[0] == op]
        for _ in range(_KILL_TRIES):
            if contests and draw.chance(50):
                steps, first, second = draw.choice(draw.choice(contests))
                writer = self._cases.writer(draw, [*steps, [first]])
                command = second if writer.changes(second) else writer.reach(op)
            else:
                (writer := self._cases.writer(draw)).add(draw.choice((0, 2, 4, 8, 14)))
                command = writer.reach(op)
            if command:
                writer.commit(command, KILL)
                writer.read_all()
                if self._cases.limits.retries:
                    writer.commit(command)
                    writer.read_all()
                    writer.retry()
                writer.add(draw.integer(3, 7))
                solved = self._cases.admit(self._cases.ended(writer))
                if solved and any(KILL in step for step in solved.case["steps"]):
                    yield solved


def _gaps_in(move: Move) -> dict[int, Any]:
    """Return the left side less the right, for each comparison of two numbers in a move."""
    return {site: a - b for site, a, b in move.notes if {type(a), type(b)} <= {int, Exact}}


def _is_nearer(now: dict[int, Any], before: dict[int, Any], site: int) -> bool:
    """Return whether the site's gap has narrowed, or else one that stands in its way widened."""
    if abs(now[site]) != abs(before[site]):
        return bool(abs(now[site]) < abs(before[site]))
    return any(abs(now[other]) > abs(before[other]) for other in now.keys() & before.keys())
