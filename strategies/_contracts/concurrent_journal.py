"""Cases for concurrent-journal: steps whose commands contend for an id, an entry or an account."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations, takewhile
from typing import Annotated

from msgspec import Meta

from lastcent.oracles._contracts.concurrent_journal import MOST_CLIENTS, ConcurrentJournal
from lastcent.oracles._contracts.journal import POSTED
from lastcent.oracles._internal import Case, Command, Conflict, Draw, about

from .._generator import Family, Generator
from .journal import JournalCases, moved
from .journal_writer import JournalLimits, never_tried, read_of

Clients = Annotated[int, Meta(ge=1, le=MOST_CLIENTS)]
Steps = Annotated[int, Meta(ge=4, le=100)]


class RaceLimits(JournalLimits, frozen=True):
    max_clients: Annotated[Clients, about("the most commands that start together")] = MOST_CLIENTS
    max_steps: Annotated[Steps, about("the most steps, the open and closing reads included")] = 12
    guarded: Annotated[bool, about("accounts that may not go below zero")] = True


class RaceWriter:
    """Writes one case. Each move adds a racing step, and the steps that set it up."""

    def __init__(self, draw: Draw, limits: RaceLimits, accounts: int, guard: bool) -> None:
        self.draw, self.limits = draw, limits
        self.accounts = list("abc"[: min(accounts, limits.max_accounts)])
        self.guarded = self.accounts[:1] if guard and limits.guarded else []
        self.steps: list[list[Command]] = []
        self.day = self.ids = 0

    def case(self) -> Case:
        opening = {"op": "open", "accounts": self.accounts, "guarded": self.guarded}
        return {"steps": [[opening], *self.steps, *([read_of(name)] for name in self.accounts)]}

    def new_id(self) -> str:
        self.ids += 1
        return "pqrstuvwxyz"[self.ids - 1] if self.ids <= 11 else f"e{self.ids}"

    def amount(self, least: int = 1) -> int:
        most = min(self.draw.choice((9, 5000, 5000, 10**12)), self.limits.max_amount)
        return self.draw.integer(min(least, most), most)

    def post(self, *lines: tuple[str, int]) -> Command:
        written = [list(line) for line in lines]
        if self.draw.chance(30):
            # Engines lock accounts in the order of the lines, and opposite orders can deadlock.
            written.reverse()
        return {"op": "post", "id": self.new_id(), "day": self.day, "lines": written}

    def transfer(self, cents: int) -> Command:
        """Return a post into the first account, which is the guarded one, or out of it."""
        return self.post(("a", cents), (self.draw.choice(self.accounts[1:] or ["a"]), -cents))

    def deposit(self) -> Command:
        return self.transfer(self.amount())

    def reversal(self, entry: Command) -> Command:
        return {"op": "reverse", "id": self.new_id(), "of": entry["id"], "day": self.day}

    def alone(self, command: Command) -> Command:
        self.steps.append([command])
        return command

    def race(self, *commands: Command, more: Callable[[], Command] | None = None) -> None:
        """Add a step of these commands, and at times others: from `more`, or bystanders."""
        step = list(commands)
        while len(step) < self.limits.max_clients and self.draw.chance(25):
            step.append(more() if more and self.draw.chance(60) else self.bystander())
        self.steps.append(step[: self.limits.max_clients])

    def bystander(self) -> Command:
        """Return a deposit or a read, to run beside the commands that contend."""
        if self.draw.chance(50):
            return self.deposit()
        dated = self.limits.as_of and self.draw.chance(20)
        return read_of(self.draw.choice(self.accounts), self.day if dated else None)

    def same_post(self) -> None:
        post = self.deposit()
        self.race(post, post, more=lambda: post)

    def same_id(self) -> None:
        post = self.deposit()
        cents = self.amount(2) if self.limits.max_amount > 1 else -1
        # On accounts of its own, it also gets past an engine that locks accounts and not ids.
        apart = len(self.accounts) > 2 and self.draw.chance(50)
        other = self.post(("c", 1), ("c", -1)) if apart else self.transfer(cents)
        self.race(post, {**other, "id": post["id"]})

    def same_reversal(self) -> None:
        reversal = self.reversal(self.alone(self.deposit()))
        self.race(reversal, reversal)

    def two_reversals(self) -> None:
        if self.guarded:
            # With no spare funds, the guard would stop the second reversal.
            cents = self.amount()
            self.alone(self.transfer(cents))
            entry = self.alone(self.transfer(-cents))
        else:
            entry = self.alone(self.deposit())
        self.race(self.reversal(entry), self.reversal(entry), more=partial(self.reversal, entry))

    def withdrawals(self) -> None:
        """Race withdrawals. They come first, so the account holds the one deposit and no more."""
        funds = self.amount()
        entry = self.alone(self.transfer(funds))

        def withdrawal() -> Command:
            return self.transfer(-self.draw.integer(funds // 2 + 1, funds))

        by_reversal = self.limits.reversal and self.draw.chance(25)
        first, second = withdrawal(), self.reversal(entry) if by_reversal else withdrawal()
        self.race(first, second, more=withdrawal)

    def one_account(self) -> None:
        undo = self.limits.reversal and self.draw.chance(20)
        first = self.reversal(self.alone(self.deposit())) if undo else self.deposit()
        self.race(first, self.deposit(), more=self.deposit)

    def opposite_transfers(self) -> None:
        cents, (*_, one, other) = self.amount(), [*self.accounts[:1], *self.accounts]
        there = self.post((one, cents), (other, -cents))
        self.race(there, self.post((other, cents), (one, -cents)))

    def beside_close(self) -> None:
        self.race(self.deposit(), {"op": "close", "day": self.day})
        self.day += 1

    def two_closes(self) -> None:
        """Race two closes, and then post, to show whether the earlier overwrote the later."""
        self.race({"op": "close", "day": self.day}, {"op": "close", "day": self.day + 1})
        self.day += 1
        self.alone(self.deposit())
        self.day += 1

    def between_lines(self) -> None:
        """Race a read with an entry that has two lines in its account, and so may show in part."""
        cents = self.amount()
        lines = [("a", cents), ("a", -cents)]
        if self.limits.multi_line and self.limits.max_lines > 2 and self.draw.chance(50):
            part = self.draw.integer(1, max(1, cents - 1))
            lines = [("a", part), (self.accounts[-1], -cents), ("a", cents - part)]
        # The window is short, so several readers try for it.
        self.race(self.post(*lines), *[read_of("a")] * self.draw.choice((1, 3, 3)))

    def beside_reads(self) -> None:
        """Race two entries and two reads, which may disagree on which entry came first."""
        self.race(self.deposit(), read_of("a"), self.deposit(), read_of(self.accounts[-1]))

    def beside_its_reversal(self) -> None:
        post = self.deposit()
        self.race(post, self.reversal(post))


Move = Callable[[RaceWriter], None]
# Each move has this many turns in a round.
MOVES: dict[Move, int] = {
    RaceWriter.same_post: 3,
    RaceWriter.same_id: 3,
    RaceWriter.two_reversals: 3,
    RaceWriter.withdrawals: 5,
    RaceWriter.one_account: 1,
    RaceWriter.between_lines: 4,
    RaceWriter.beside_close: 2,
    RaceWriter.opposite_transfers: 1,
    RaceWriter.same_reversal: 1,
    RaceWriter.beside_reads: 1,
    RaceWriter.beside_its_reversal: 1,
    RaceWriter.two_closes: 1,
}
# Withdrawals must know what the account holds, so they only ever come first.
LATER_MOVES = [
    move for move, turns in MOVES.items() if move != RaceWriter.withdrawals for _ in range(turns)
]


class _Lowest(Draw):
    def integer(self, low: int, high: int) -> int:
        return low


class RaceCases(Generator[ConcurrentJournal, RaceLimits]):
    limits_type = RaceLimits

    def __init__(self, oracle: ConcurrentJournal, limits: RaceLimits) -> None:
        super().__init__(oracle, limits)
        self._journal = JournalCases(oracle.journal, limits)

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
        return (self.starting_with(move, _Lowest()) for move in MOVES)

    def repair(self, case: Case) -> Case:
        """Drop empty steps, and keep the case ending on a read of every account."""
        steps = [step for step in case["steps"] if step]
        if not steps or steps[0][0]["op"] != "open":
            return case
        accounts = steps[0][0]["accounts"]
        steps = [step for step in steps if step[1:] or step[0].get("account") in (None, *accounts)]
        closing = takewhile(lambda step: all(c.get("as_of", 0) is None for c in step), steps[::-1])
        read = {command["account"] for step in closing for command in step}
        return {**case, "steps": steps + [[read_of(name)] for name in accounts if name not in read]}

    def simpler(self, case: Case) -> Iterator[Case]:
        """Yield the case with one account's lines moved to another."""
        (opening,), *steps = case["steps"]
        for gone, kept in permutations(opening["accounts"], 2):
            accounts = [name for name in opening["accounts"] if name != gone]
            fewer = {"accounts": accounts, "guarded": [n for n in opening["guarded"] if n != gone]}
            left = [step for step in steps if step != [read_of(gone)]]
            merged = [[moved(command, gone, kept) for command in step] for step in left]
            yield {**case, "steps": [[opening | fewer], *merged]}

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
            if limit := self._journal.joint_breach(script, [POSTED] * len(commands)):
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
