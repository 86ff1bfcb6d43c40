"""Learns, with no target, which situations of a model are in reach and how to meet each edge."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator

from lastcent.oracles._internal import KILL, Case

from .._draw import SeededDraw
from .._generator import Solved
from .._survey import switched_off
from .cases import ModelCases
from .writer import Contest, Meeting, gaps_in

_WORK_OF_A_SCRIPT = 1000
_ENOUGH_CONTESTS, _EAGER_TRIES = 3, 20
_KILL_TRIES = 200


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
            for site in gaps_in(move) if move.changed else ():
                self._contests.setdefault((command["op"], site), [])
        new = {*self._cases.met(solved.case, solved.working)}.difference(self.examples)
        self.examples |= dict.fromkeys(new, solved.case)
        return solved if new else None

    def never_run(self, met: Iterable[str]) -> set[str]:
        """Return the branches that no script has taken, and no house rule or limit switches off."""
        unseen = self._cases.of_sites.branches.keys() - {*met, *self.examples}
        return unseen - switched_off(unseen, self._cases, ScriptSurvey)

    def contested(self, meeting: Meeting) -> Case | None:
        """Return a script at the edge whose turn it is, if a way there is known or found now."""
        self._turns = self._turns or deque(self._contests)
        if not self._turns:
            return None
        found = self._contests[aim := self._turns.popleft()]
        # An edge that is out of reach would take the most work of all.
        is_eager = len(found) < _ENOUGH_CONTESTS and self._sought[aim] < _EAGER_TRIES
        if is_eager or self.draw.chance(25 if found else 15):
            self._sought[aim] += 1
            found += filter(None, [self._cases.writer(self.draw).contest(*aim)])
        if not found:
            return None
        writer = self._cases.writer(self.draw, contest := self.draw.choice(found))
        writer.decide(contest, meeting)
        writer.add(self.draw.integer(0, 3))
        writer.retry()
        return self._cases.ended(writer)

    def restarting(self) -> Iterator[Case | None]:
        """Yield scripts that restart the target between the commands of each contest."""
        return (self.contested("around a restart") for _ in range(2 * len(self._contests)))

    def killing(self, op: str) -> Iterator[Solved]:
        """Yield scripts that kill the target during a command of this name."""
        draw = self.draw
        contests = [found for aim, found in self._contests.items() if found and aim[0] == op]
        for _ in range(_KILL_TRIES):
            contest = draw.choice(draw.choice(contests)) if contests and draw.chance(50) else None
            writer = self._cases.writer(draw, contest)
            if contest:
                writer.commit([contest.first])
            else:
                writer.add(draw.choice((0, 2, 4, 8, 14)))
            is_open = contest and writer.changes(contest.second)
            if command := contest.second if contest and is_open else writer.reach(op):
                writer.kill(command)
                writer.add(draw.integer(3, 7))
                solved = self._cases.admit(self._cases.ended(writer))
                if solved and any(KILL in step for step in solved.case["steps"]):
                    yield solved
