"""concurrent-journal: a double-entry book under several requests at once."""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import combinations
from typing import Any, Literal

from .._oracle import Case, Field, Law, Record
from .._raced import RETRY, Command, History, RacedOracle, Tries
from .base import BuiltIn
from .journal import RESULTS, Balance, Book, Close, Journal, JournalRules, Post, Reverse, in_words

MOST_CLIENTS = 4

SAME_POST = "one id twice, with equal contents"
SAME_ID = "one id twice, with different contents"
TWO_REVERSALS = "two reversals of one entry"
SHORT_OF_FUNDS = "withdrawals that fit alone and not together"
ONE_ACCOUNT = "two entries on one account"
BESIDE_CLOSE = "an entry beside a close of its day"
BESIDE_READ = "an entry beside a read of its account"
READ_BETWEEN_LINES = "a read of an account that an entry names twice"
CONFLICTS = (
    *(SAME_POST, SAME_ID, TWO_REVERSALS, SHORT_OF_FUNDS),
    *(ONE_ACCOUNT, BESIDE_CLOSE, BESIDE_READ, READ_BETWEEN_LINES),
)
_BOTH = {("post", "post"): "posts", ("reverse", "reverse"): "reversals"}


class Open(Record, frozen=True, tag_field="op", tag="open"):
    accounts: list[str]
    guarded: list[str]


AnyCommand = Open | Post | Reverse | Close | Balance
Result = Literal["ok", "rejected", "duplicate", "retry"] | int
Results = list[list[Result]]


class Call(Record, frozen=True):
    book: str
    command: AnyCommand


class Race(Record, frozen=True):
    steps: list[list[AnyCommand]]
    tries: Tries = 1


class GuardedBook(Book):
    """A book as a value: a command changes only a copy, and equal books are one state."""

    def __init__(self, accounts: list[str], guarded: list[str]) -> None:
        super().__init__(accounts)
        self.guarded = guarded

    def copy(self) -> "GuardedBook":
        book = copy(self)
        book.lines = {account: list(lines) for account, lines in self.lines.items()}
        book.accepted, book.reversed = dict(self.accepted), set(self.reversed)
        return book

    def moved_since(self, earlier: "GuardedBook") -> list[str]:
        return [account for account, lines in self.lines.items() if lines != earlier.lines[account]]

    def is_overdrawn(self, account: str) -> bool:
        return account in self.guarded and sum(cents for _, cents in self.lines[account]) < 0

    def contents(self) -> tuple[Any, ...]:
        lines = [sorted(lines) for lines in self.lines.values()]
        return lines, self.accepted, self.reversed, self.closed_through

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GuardedBook) and self.contents() == other.contents()

    def __hash__(self) -> int:
        return hash((frozenset(self.accepted), self.closed_through))


Transition = tuple[str | int, GuardedBook]


class ConcurrentJournal(BuiltIn[Race, Results, JournalRules], RacedOracle[Any, GuardedBook]):
    statement = (
        "The function runs one command on the book of that name, and the kit calls it from several "
        "clients at once. The commands of a step start together. The first opens the book, and the "
        "others are those of journal, except that a post or reversal is rejected if it would leave "
        "a guarded account below zero. The answers are right if each step's commands can be put in "
        "some order that gives them, one command at a time. A post, reversal or close that is not "
        "alone in its step may also answer retry, and must then have changed nothing."
    )
    call_type = Call
    conflicts = CONFLICTS
    example = {
        "steps": [
            [{"op": "open", "accounts": ["wallet", "bank"], "guarded": ["wallet"]}],
            [{"op": "post", "id": "p", "day": 1, "lines": [["wallet", 100], ["bank", -100]]}],
            [
                {"op": "post", "id": "q", "day": 1, "lines": [["wallet", -70], ["bank", 70]]},
                {"op": "post", "id": "r", "day": 1, "lines": [["wallet", -60], ["bank", 60]]},
            ],
            [{"op": "balance", "account": "wallet", "as_of": None}],
            [{"op": "balance", "account": "bank", "as_of": None}],
        ]
    }
    fields = {"results": Field()}

    def __init__(self, rules: JournalRules) -> None:
        super().__init__(rules)
        self.journal = Journal(rules)

    def opened(self, command: Command) -> GuardedBook:
        return GuardedBook(command["accounts"], command["guarded"])

    def writes(self, command: Command) -> bool:
        return command["op"] in ("post", "reverse", "close")

    def outcomes(self, command: Command, states: Sequence[GuardedBook]) -> Iterator[Transition]:
        yield self.run(states[-1], command)

    def run(self, book: GuardedBook, command: Command) -> Transition:
        result, after = self.run_unguarded(book, command)
        if any(map(after.is_overdrawn, after.moved_since(book))):
            return "rejected", book
        return result, after

    def run_unguarded(self, book: GuardedBook, command: Command) -> Transition:
        if command["op"] == "balance":
            return self.journal.balance(book, command["account"], command["as_of"]), book
        after = book.copy()
        return RESULTS.get(self.journal.write(after, command), "rejected"), after

    def contention(self, state: GuardedBook, first: Command, second: Command) -> Iterator[str]:
        if "id" not in first:
            return
        result, after = self.run(state, first)
        if result != "ok":
            return
        moved = after.moved_since(state)
        if second["op"] == "balance":
            account = second["account"]
            entered = after.lines[account][len(state.lines[account]) :]
            if entered and (second["as_of"] is None or entered[0][0] <= second["as_of"]):
                yield BESIDE_READ
                yield from [READ_BETWEEN_LINES] * (len(entered) > 1)
            return
        result, other = self.run(state, second)
        if result != "ok":
            return
        if second["op"] == "close":
            yield from [BESIDE_CLOSE] * (self.run(other, first)[0] != "ok")
        elif first["id"] == second["id"]:
            yield SAME_POST if first == second else SAME_ID
        elif first["op"] == second["op"] == "reverse" and first["of"] == second["of"]:
            yield TWO_REVERSALS
        elif self.run(after, second)[0] != "ok":
            yield SHORT_OF_FUNDS
        elif set(moved) & set(other.moved_since(state)):
            yield ONE_ACCOUNT

    def problems(self, case: Case) -> Iterator[str]:
        steps = case["steps"]
        if not steps or [command["op"] for command in steps[0]] != ["open"]:
            yield "steps[0]: the first step must be one open command"
        accounts, guarded = steps[0][0]["accounts"], steps[0][0]["guarded"]
        if len(set(accounts)) != len(accounts):
            yield "steps[0][0].accounts: a name is listed twice"
        if len(set(guarded) & set(accounts)) != len(guarded):
            yield "steps[0][0].guarded: each name must be in accounts, and come once"
        for number, step in enumerate(steps[1:], 1):
            if not 1 <= len(step) <= MOST_CLIENTS:
                yield f"steps[{number}]: a step has 1 to {MOST_CLIENTS} commands"
            for place, command in enumerate(step):
                where = f"steps[{number}][{place}]"
                if command["op"] == "open":
                    yield f"{where}: only the first step opens the book"
                lines = [[command["account"]]] if "account" in command else command.get("lines", ())
                if unknown := [name for name, *_ in lines if name not in accounts]:
                    yield f"{where}: {unknown[0]!r} is not in accounts"

    def told(self, command: Command) -> str:
        if command["op"] != "open":
            return in_words(command)
        guarded = command["guarded"]
        names = (f"{name} (guarded)" if name in guarded else name for name in command["accounts"])
        return f"open {', '.join(names)}"

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        calls = _calls(case, answer["results"])
        accepted = _accepted(calls)
        ids = [command["id"] for command in accepted]
        undone = [command["of"] for command in accepted if "of" in command]
        guarded = case["steps"][0][0]["guarded"]
        reads = [(command, result) for command, result in calls if command.get("as_of", 0) is None]
        funds = [balance for read, balance in reads if read["account"] in guarded]
        yield Law("no id is accepted twice", ("results",), len(set(ids)) == len(ids))
        yield Law("no entry is reversed twice", ("results",), len(set(undone)) == len(undone))
        yield Law("no guarded account is below zero", ("results",), min(funds, default=0) >= 0)

    def objection(self, case: Case, history: History) -> str:
        number, nearest = self.first_impossible(case, history) or (0, history[0])
        calls = list(zip(case["steps"][number], history[number], strict=True))
        accepted = _accepted(calls)
        if said := _accepted_twice(accepted) or self._overdraft(case, history[:number], accepted):
            return said
        rows = zip(case["steps"][number], history[number], nearest, strict=True)
        command, given, right = next(row for row in rows if row[1] != row[2])
        said = f"In step {number}, {self.told(command)} gave {given}"
        if given == RETRY:
            return f"{said}, which only a write that is not alone in its step may do."
        if len(calls) == 1:
            return f"{said}, but the steps before it make that {right}."
        return f"{said}. No order of that step gives its answers; the nearest has {right} there."

    def _overdraft(self, case: Case, before: History, accepted: list[Command]) -> str | None:
        book = self.opened(case["steps"][0][0])
        entries = [*_accepted(_calls(case, before)), *accepted]
        # Of the entries that were accepted, only a reversal needs another to come first.
        for command in sorted(entries, key=lambda command: command["op"] != "post"):
            book = self.run_unguarded(book, command)[1]
        for account in filter(book.is_overdrawn, book.guarded):
            ids = " and ".join(command["id"] for command in accepted)
            left = self.journal.balance(book, account, None)
            return f"Accepting {ids} leaves the guarded account {account} at {left}."
        return None


def _accepted(calls: list[tuple[Command, Any]]) -> list[Command]:
    return [command for command, result in calls if result == "ok" and "id" in command]


def _accepted_twice(accepted: list[Command]) -> str | None:
    for first, second in combinations(accepted, 2):
        both = _BOTH.get((first["op"], second["op"]), "writes")
        if first["id"] == second["id"]:
            return f"Both {both} of id {first['id']} were accepted."
        if both == "reversals" and first["of"] == second["of"]:
            return f"Both reversals of entry {first['of']} were accepted."
    return None


def _calls(case: Case, history: History) -> list[tuple[Command, Any]]:
    steps = zip(case["steps"], history, strict=False)
    return [call for step, results in steps for call in zip(step, results, strict=False)]
