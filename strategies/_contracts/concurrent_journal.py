"""Cases for concurrent-journal: steps whose commands contend for an id, an entry or an account."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import permutations

from lastcent.oracles._contracts import journal as reasons
from lastcent.oracles._contracts.concurrent_journal import (
    ConcurrentJournal,
)
from lastcent.oracles._internal import Case, Command, Conflict

from .._draw import Draw
from .._generator import Family, Generator
from .journal import JournalCases
from .journal_limits import never_tried
from .race_moves import LATER_MOVES, MOVES, Move, RaceLimits, RaceWriter, read_of

_IF_ACCEPTED = {
    "post": reasons.POSTED,
    "reverse": reasons.REVERSED,
    "close": reasons.CLOSED,
    "balance": reasons.READ,
}


class _Lowest(Draw):
    def integer(self, low: int, high: int) -> int:
        return low


class RaceCases(Generator[ConcurrentJournal, RaceLimits]):
    limits_type = RaceLimits

    @cached_property
    def _journal(self) -> JournalCases:
        return JournalCases(self.oracle.journal, self.limits)

    def families(self) -> dict[Family, int]:
        return {partial(self.starting_with, move): turns for move, turns in MOVES.items()}

    def starting_with(self, move: Move, draw: Draw) -> Case:
        """Return a case of this move, and as a rule of more, since a new book costs calls too."""
        guard = move == RaceWriter.withdrawals or draw.chance(20)
        writer = RaceWriter(draw, self.limits, 3 if draw.chance(30) else 2, guard)
        move(writer)
        case = writer.case()
        for _ in range(draw.integer(0, 3)):
            draw.choice(LATER_MOVES)(writer)
            if self.breach(longer := writer.case(), []):
                break
            case = longer
        return case

    def tiny(self) -> Iterator[Case]:
        """Yield the least case of each move."""
        for move in MOVES:
            writer = RaceWriter(_Lowest(), self.limits, 2, move == RaceWriter.withdrawals)
            move(writer)
            yield writer.case()

    def repair(self, case: Case) -> Case:
        """Drop empty steps, and keep the case ending on a read of every account."""
        steps = [step for step in case["steps"] if step]
        if not steps or steps[0][0]["op"] != "open":
            return case
        accounts = steps[0][0]["accounts"]
        steps = [step for step in steps if step[1:] or step[0].get("account") in (None, *accounts)]
        unread = list(accounts)
        for step in reversed(steps):
            if any(command != read_of(command.get("account", "")) for command in step):
                break
            unread = [name for name in unread if read_of(name) not in step]
        return {**case, "steps": [*steps, *([read_of(name)] for name in unread)]}

    def simpler(self, case: Case) -> Iterator[Case]:
        """Yield the case with one account's lines moved to another."""
        (opening,), *steps = case["steps"]
        for gone, kept in permutations(opening["accounts"], 2):
            fewer = {
                key: [name for name in opening[key] if name != gone]
                for key in ("accounts", "guarded")
            }
            moved = [[_moved(command, gone, kept) for command in step] for step in steps]
            reads_of_gone = [read_of(gone)]
            kept_steps = [
                new for old, new in zip(steps, moved, strict=True) if old != reads_of_gone
            ]
            yield {**case, "steps": [[opening | fewer], *kept_steps]}

    def too_large(self, case: Case) -> str | None:
        return "max_steps" if len(case["steps"]) > self.limits.max_steps else None

    def breach(self, case: Case, working: list[Conflict]) -> str | None:
        """Return a limit that the case breaks, whichever command wins or is accepted."""
        (opening,), *steps = case["steps"]
        if limit := self.too_large(case):
            return limit
        if any(len(step) > self.limits.max_clients for step in steps):
            return "max_clients"
        if opening["guarded"] and not self.limits.guarded:
            return "guarded"
        for direction in (1, -1):
            commands = [command for step in steps for command in step[::direction]]
            script = {"accounts": opening["accounts"], "commands": commands}
            accepted = [_IF_ACCEPTED[command["op"]] for command in commands]
            if limit := self._journal.joint_breach(script, accepted):
                return limit
        if limit := self._journal.kind.breach((script,)):
            return limit
        posts = [command for command in commands if command["op"] == "post"]
        whys = (never_tried(command, {post["id"]: post}) for post in posts for command in commands)
        return next(filter(None, whys), None)

    def situations(self) -> list[str]:
        """Return the kinds of conflict whose least case fits the limits."""
        tiny = filter(None, map(self.admit, self.tiny()))
        met = {conflict.kind for solved in tiny for conflict in solved.working}
        return [kind for kind in self.oracle.conflicts if kind in met]

    def met(self, case: Case, working: list[Conflict]) -> set[str]:
        return {conflict.kind for conflict in working}


def _moved(command: Command, gone: str, kept: str) -> Command:
    if command.get("account") == gone:
        return {**command, "account": kept}
    if "lines" not in command:
        return command
    lines = [[kept if name == gone else name, cents] for name, cents in command["lines"]]
    return {**command, "lines": lines}
