"""journal: a double-entry book that posts, reverses and closes."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta

from .._oracle import Case, Cents, Field, Law, Record, Step, about
from .base import BuiltIn, DayNumber

ReversalDay = Literal["given", "original"]
Command = dict[str, Any]
Lines = list[list[Any]]
Results = list[Literal["ok", "rejected", "duplicate"] | int]

# Why a command gets its result. The working of a script is one of these for each command.
POSTED = "posted"
REVERSED = "reversed"
CLOSED = "closed"
READ = "read"
RETRY = "the same command was accepted before"
ID_TAKEN = "its id belongs to another command"
TOO_FEW_LINES = "it has fewer than two lines"
UNBALANCED = "its lines do not sum to zero"
DAY_CLOSED = "the day is closed"
NOT_A_POST = "what it reverses is not an accepted post"
ALREADY_REVERSED = "that entry is already reversed"
RESULTS = {POSTED: "ok", REVERSED: "ok", CLOSED: "ok", RETRY: "duplicate"}


class Post(Record, frozen=True, tag_field="op", tag="post"):
    id: str
    day: DayNumber
    lines: list[tuple[Annotated[str, Meta(title="account")], Cents]]


class Reverse(Record, frozen=True, tag_field="op", tag="reverse"):
    id: str
    of: str
    day: DayNumber


class Close(Record, frozen=True, tag_field="op", tag="close"):
    day: DayNumber


class Balance(Record, frozen=True, tag_field="op", tag="balance"):
    account: str
    as_of: DayNumber | None


class Script(Record, frozen=True):
    accounts: list[str]
    commands: list[Post | Reverse | Close | Balance]


class JournalRules(Record, frozen=True):
    reversal_day: Annotated[ReversalDay, about("the day that a reversal is booked on")] = "given"


class Book:
    """All that a journal remembers."""

    def __init__(self, accounts: list[str]) -> None:
        self.lines: dict[str, list[tuple[int, int]]] = {account: [] for account in accounts}
        self.accepted: dict[str, Command] = {}
        self.reversed: set[str] = set()
        self.closed_through = -1

    def enter(self, day: int, lines: Lines, sign: int = 1) -> None:
        for account, amount in lines:
            self.lines[account].append((day, sign * amount))


class Journal(BuiltIn[Script, Results, JournalRules]):
    statement = (
        "Commands run in order on an empty book, and each has a result. A post is ok unless its "
        "lines are fewer than two, do not sum to zero, or fall on a closed day. A reverse posts "
        "the opposite of an accepted post, once, on an open day. A close shuts every day up to "
        "its own, for good. A balance sums an account's lines up to as_of, or all of them. Ids "
        "are looked at first: an accepted id gives duplicate if the command is the same, and "
        "rejected if not. A rejected or duplicate command changes nothing."
    )
    example = {
        "accounts": ["cash", "sales"],
        "commands": [
            {"op": "post", "id": "e1", "day": 1, "lines": [["cash", 100], ["sales", -100]]},
            {"op": "close", "day": 1},
            {"op": "reverse", "id": "e2", "of": "e1", "day": 1},
            {"op": "reverse", "id": "e2", "of": "e1", "day": 2},
            {"op": "balance", "account": "cash", "as_of": 1},
            {"op": "balance", "account": "cash", "as_of": None},
            {"op": "balance", "account": "sales", "as_of": None},
        ],
    }
    fields = {"results": Field("cent", "the account is overstated", "the account is understated")}

    def solve(self, case: Case) -> tuple[list[str | int], list[str]]:
        book = Book(case["accounts"])
        results: list[str | int] = []
        reasons = []
        for command in case["commands"]:
            if command["op"] == "balance":
                results.append(self.balance(book, command["account"], command["as_of"]))
                reasons.append(READ)
            else:
                reasons.append(self.write(book, command))
                results.append(RESULTS.get(reasons[-1], "rejected"))
        return results, reasons

    def write(self, book: Book, command: Command) -> str:
        """Apply a post, a reverse or a close to the book, and return the reason for its result."""
        if command["op"] == "close":
            self.close(book, command["day"])
            return CLOSED
        if command["id"] in book.accepted:
            return self.retry(book, command)
        reason = self.post(book, command) if command["op"] == "post" else self.undo(book, command)
        if reason in (POSTED, REVERSED):
            book.accepted[command["id"]] = command
        return reason

    def retry(self, book: Book, command: Command) -> str:
        return RETRY if book.accepted[command["id"]] == command else ID_TAKEN

    def post(self, book: Book, command: Command) -> str:
        if len(command["lines"]) < 2:
            return TOO_FEW_LINES
        if sum([amount for _, amount in command["lines"]]) != 0:
            return UNBALANCED
        if self.is_closed(book, command["day"], "post"):
            return DAY_CLOSED
        book.enter(command["day"], command["lines"])
        return POSTED

    def undo(self, book: Book, command: Command) -> str:
        entry = book.accepted.get(command["of"])
        if entry is None or entry["op"] != "post":
            return NOT_A_POST
        if command["of"] in book.reversed:
            return ALREADY_REVERSED
        day = command["day"] if self.rules.reversal_day == "given" else entry["day"]
        if self.is_closed(book, day, "reverse"):
            return DAY_CLOSED
        book.enter(day, entry["lines"], sign=-1)
        book.reversed.add(command["of"])
        return REVERSED

    def close(self, book: Book, day: int) -> None:
        book.closed_through = max(book.closed_through, day)

    def is_closed(self, book: Book, day: int, op: str) -> bool:
        return day <= book.closed_through

    def balance(self, book: Book, account: str, as_of: int | None) -> int:
        return sum([amount for day, amount in book.lines[account] if as_of is None or day <= as_of])

    def problems(self, case: Case) -> Iterator[str]:
        listed = set(case["accounts"])
        if len(listed) != len(case["accounts"]):
            yield "accounts: a name is listed twice"
        for index, command in enumerate(case["commands"]):
            if command["op"] == "balance" and command["account"] not in listed:
                yield f"commands[{index}].account: not listed in accounts"
            for account, _ in command.get("lines", ()):
                if account not in listed:
                    yield f"commands[{index}].lines: {account!r} is not in accounts"

    def describe(self, case: Case) -> list[str]:
        # The working lists the commands.
        return [*super().describe({"accounts": case["accounts"]}), "and the commands below"]

    def explain(self, case: Case) -> Iterator[Step]:
        steps = zip(case["commands"], *self.solve(case), strict=True)
        for index, (command, result, reason) in enumerate(steps):
            why = "" if reason in (POSTED, REVERSED, CLOSED, READ) else f": {reason}"
            yield Step(f"results[{index}]", f"[{index}] {in_words(command)} -> {result}{why}")

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        commands, results = case["commands"], answer["results"]
        yield Law("each command has one result", ("results",), len(results) == len(commands))
        accepted = []
        closing: dict[str, int] = {}
        for command, result in zip(commands, results, strict=False):
            if command["op"] != "balance":
                closing.clear()
            elif command["as_of"] is None:
                closing[command["account"]] = result
            if result == "ok" and "id" in command:
                accepted.append(command)
        ids = {command["id"] for command in accepted}
        yield Law("no id is accepted twice", ("results",), len(ids) == len(accepted))
        holds = not any(sum(line[1] for line in entry.get("lines", ())) for entry in accepted)
        yield Law("every accepted entry sums to zero", ("results",), holds)
        if len(closing) == len(case["accounts"]):
            yield Law("the closing balances sum to zero", ("results",), sum(closing.values()) == 0)


def in_words(command: Command) -> str:
    if command["op"] == "post":
        lines = ", ".join(f"{_name(account)} {amount:+}" for account, amount in command["lines"])
        return f"post {_name(command['id'])} on day {command['day']} ({lines or 'no lines'})"
    if command["op"] == "reverse":
        return f"reverse {_name(command['of'])} as {_name(command['id'])} on day {command['day']}"
    if command["op"] == "close":
        return f"close through day {command['day']}"
    when = "" if command["as_of"] is None else f" as of day {command['as_of']}"
    return f"balance of {_name(command['account'])}{when}"


def _name(text: str) -> str:
    """Quote a name unless it is plain, so that a stray space can be seen."""
    return text if text.isalnum() else json.dumps(text, ensure_ascii=False)
