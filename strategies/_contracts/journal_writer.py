"""The limits of journal, and a writer of scripts that knows the book, and so aims each command."""

from collections.abc import Callable
from functools import cache
from typing import Annotated

from msgspec import Meta, structs

from lastcent.oracles._contracts.journal import POSTED, REVERSED, Book, Command, Journal, Lines
from lastcent.oracles._internal import Case, Draw, Name, Natural, Positive, about, clamp, kinds

from .._generator import Generator, Limits, PositiveCount

Length = Annotated[int, Meta(ge=2, le=10_000)]
Move = Callable[[], None]


class JournalLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest line, of either sign")] = 10**12
    max_lines: Annotated[int, Meta(ge=2, le=500), about("the most lines in an entry")] = 20
    max_commands: Annotated[Length, about("the most commands, closing reads included")] = 200
    max_accounts: Annotated[PositiveCount, about("the most accounts")] = 20
    max_day: Annotated[Natural, about("the last day, counted from 0")] = 36500
    names: Annotated[kinds.Alphabet, about("the letters a to z, or any printable text")] = "simple"
    multi_line: Annotated[bool, about("entries of more than two lines")] = True
    unbalanced: Annotated[bool, about("entries that do not balance or have under two lines")] = True
    backdating: Annotated[bool, about("writes dated before earlier writes")] = True
    as_of: Annotated[bool, about("balances as of a day")] = True
    reversal: Annotated[bool, about("reverse commands")] = True
    idempotency: Annotated[bool, about("ids that are sent more than once")] = True
    closing: Annotated[bool, about("close commands")] = True
    empty_entries: Annotated[bool, about("entries with no lines at all")] = True
    repeated_closes: Annotated[bool, about("a close of a day that is already closed")] = True


def read_of(account: str, as_of: int | None = None) -> Command:
    return {"op": "balance", "account": account, "as_of": as_of}


def never_tried(command: Command, accepted: dict[str, Command]) -> str | None:
    """Return why this write is left out of every script, if it is: right engines differ on it."""
    if command["op"] == "reverse":
        entry = accepted.get(command["of"])
        if entry and command["day"] < entry["day"]:
            return "a reversal dated before its entry"
    if command["op"] == "post":
        lines = command["lines"]
        if 0 in [cents for _, cents in lines]:
            return "a zero line"
        if command["id"] in accepted:
            first = accepted[command["id"]].get("lines") or lines
            if first != lines and sorted(first) == sorted(lines):
                return "a retry with its lines reordered"
    return None


@cache
def _switched_off(limits: JournalLimits) -> list[str]:
    return [limit for limit, value in structs.asdict(limits).items() if value is False]


class Sent:
    """The commands of a script so far. Whether the next is inside the limits depends on them."""

    def __init__(self, oracle: Journal, limits: JournalLimits) -> None:
        self.keeps_day = oracle.rules.reversal_day == "original"
        self.off = _switched_off(limits)
        self.accepted: dict[str, Command] = {}
        self.ids: set[str | None] = set()
        self.last_write, self.closed = 0, -1

    def breach(self, command: Command) -> str | None:
        """Return a limit that this command would break."""
        if (why := never_tried(command, self.accepted)) or not self.off:
            return why
        op, day, lines = command["op"], command.get("day"), command.get("lines", ())
        entry = self.accepted.get(command.get("of", ""), command) if self.keeps_day else command
        needs = {
            "multi_line": len(lines) > 2,
            "unbalanced": op == "post" and (len(lines) < 2 or sum(cents for _, cents in lines)),
            "backdating": day is not None and min(day, entry["day"]) < self.last_write,
            "as_of": command.get("as_of") is not None,
            "reversal": op == "reverse",
            "idempotency": "id" in command and command["id"] in self.ids,
            "closing": op == "close",
            "empty_entries": op == "post" and not lines,
            "repeated_closes": op == "close" and command["day"] <= self.closed,
        }
        return next(filter(needs.get, self.off), None)

    def add(self, command: Command, reason: str) -> None:
        if reason in (POSTED, REVERSED) and "id" in command:
            self.accepted[command["id"]] = command
        if self.off:  # Only a limit that is switched off needs the rest.
            self.last_write = command.get("day", self.last_write)
            self.ids.add(command.get("id"))
            self.closed = max(self.closed, command["day"] if command["op"] == "close" else -1)


class ScriptWriter:
    """Writes one script. A move adds a command, unless the book or the limits rule it out."""

    def __init__(self, draw: Draw, cases: Generator[Journal, JournalLimits], accounts: int) -> None:
        self.draw, self.oracle, self.limits = draw, cases.oracle, (limits := cases.limits)
        count = min(accounts, limits.max_accounts, limits.max_commands * 2 // 3)
        self.accounts = kinds.plain_names(draw, count)
        if draw.chance(35):
            name = Name().replace(alphabet=limits.names)
            self.accounts = name.distinct(kinds.DrawContext(draw), count)
        self.book, self.sent = Book(self.accounts), Sent(self.oracle, limits)
        self.most_lines = limits.max_lines if limits.multi_line else 2
        self.commands: list[Command] = []
        self.posts: list[Command] = []
        self.reversals: list[Command] = []
        self.refused: list[Command] = []
        self.reads: list[Command] = []
        self.ids, self.id_style = 0, draw.choice(_ID_STYLES)
        self.top = limits.max_amount if draw.chance(25) else draw.magnitude(1, limits.max_amount)
        self.spread = draw.choice((2, 3, 12, 400, limits.max_day))
        self.first_day = draw.any_day(limits.max_day) if draw.chance(50) else 0
        self.busy_day = self.first_day

    def case(self) -> Case:
        commands = self.commands[: self.limits.max_commands - len(self.accounts)]
        return {"accounts": self.accounts, "commands": [*commands, *map(read_of, self.accounts)]}

    def moves(self) -> list[Move]:
        """Return the moves that the limits allow, besides a plain post."""
        limits = self.limits
        allowed: list[tuple[bool, list[Move]]] = [
            (True, [self.read, self.read_again, self.post_again]),
            (limits.as_of, [self.read_as_of, self.read_as_of]),
            (self.most_lines > 2, [self.post_lines]),
            (limits.unbalanced, [self.post_unbalanced]),
            (limits.reversal, [self.reverse, self.reverse, self.reverse_other]),
            (limits.idempotency, [self.retry, self.retry_changed, self.reuse_refused]),
            (limits.closing, [self.close]),
        ]
        return [move for on, moves in allowed if on for move in moves]

    def post(self, lines: Lines | None = None, **fields: object) -> None:
        """Post these lines, or two new ones. Unless they are given, the id and the day are new."""
        lines = self.lines(2) if lines is None else lines
        self.add({"op": "post", "id": self.new_id(), "day": self.day(), "lines": lines, **fields})

    def post_again(self) -> None:
        """Post an earlier entry's content, or nearly that, under a new id."""
        if self.posts:
            post = self.draw.choice(self.posts)
            post = self.changed(post) if self.draw.chance(40) else post
            self.add({**post, "id": self.new_id()})

    def post_lines(self) -> None:
        draw, most = self.draw, self.most_lines
        count = draw.long_length(2, most) if draw.chance(25) else min(most, draw.integer(3, 5))
        self.post(self.lines(count))

    def post_unbalanced(self) -> None:
        draw, most, way = self.draw, self.most_lines, self.draw.integer(0, 5)
        if draw.chance(8):
            lines = self.heaviest() if draw.chance(50) else self.lines(most)
        else:
            lines = self.lines(min(most, draw.choice((2, 2, 3, 4))))
        nudged = lines[-1][1] + draw.choice((1, -1)) * (2**32 if draw.chance(10) else 1)
        is_nudged = way < 3 and 0 < abs(nudged) <= self.limits.max_amount
        lines[-1][1] = nudged if is_nudged else -lines[-1][1]
        self.post(lines if way < 4 else lines[: way - 4])

    def reverse(self) -> None:
        if self.posts:
            self.reverse_id(self.draw.choice(self.posts)["id"])

    def reverse_other(self) -> None:
        """Reverse a reversal, a rejected entry, the command itself or an id not used yet."""
        known = self.draw.choice((self.reversals, self.reversals, self.refused, []))
        unused = self.id_style(self.ids + self.draw.integer(1, 2))
        self.reverse_id(self.draw.choice(known)["id"] if known else unused)

    def reverse_id(self, of: str, **fields: object) -> None:
        entry = self.book.accepted.get(of)
        day = max(self.day(), entry["day"] if entry else 0)
        self.add({"op": "reverse", "id": self.new_id(), "of": of, "day": day, **fields})

    def retry(self) -> None:
        if self.posts:
            self.add(dict(self.accepted()))

    def retry_changed(self) -> None:
        """Send an accepted id on a command that differs in one thing, or in everything."""
        if not self.posts:
            return
        draw, write, way = self.draw, self.accepted(), self.draw.integer(0, 7)
        if way == 0:
            entry = draw.choice(self.posts)
            self.reverse_id(entry["id"], id=write["id"], day=max(write["day"], entry["day"]))
        elif way == 1:
            self.post(self.lines(2)[draw.chance(20) :], id=write["id"], day=write["day"])
        else:
            self.add(self.changed(write))

    def changed(self, write: Command) -> Command:
        """Return the write with another day, or with one change that keeps its lines balanced."""
        draw, day = self.draw, write["day"]
        if write["op"] == "reverse" or draw.chance(25):
            booked = self.book.accepted.get(write.get("of", ""), write)["day"]
            near = day + 1, day + 1, day - 1, day * 10, day // 10, day + 256, day + 365
            day = booked if booked != day and draw.chance(30) else draw.choice(near)
            return {**write, "day": clamp(day, 0, self.limits.max_day)}
        (first, debit), *middle, (last, credit) = lines = write["lines"]
        account, step = draw.choice(self.accounts), -1 if debit > 0 else 1
        ways = (
            [[name, -cents] for name, cents in lines],
            [*lines[:-1], [account, credit]],
            [[first, debit + step], *middle, [last, credit - step]],
            [[first, self.top], [last, -self.top]],
            # The same lines, with more that repeat or cancel out.
            lines + draw.choice((lines, self.lines(2))) * draw.integer(1, 2),
            [*lines, [account, debit], [account, -debit]],
        )
        return {**write, "lines": draw.choice([new for new in ways if len(new) <= self.most_lines])}

    def reuse_refused(self) -> None:
        """Send a rejected command again, or a good one under its id, which is still free."""
        if self.refused:
            write = self.draw.choice(self.refused)
            self.post(id=write["id"]) if self.draw.chance(60) else self.add(dict(write))

    def close(self) -> None:
        self.add({"op": "close", "day": self.day()})

    def read(self) -> None:
        self.add(read_of(self.draw.choice(self.accounts)))

    def read_again(self) -> None:
        """Repeat a read after a write that changes its answer, to expose a stale cache."""
        if not self.reads:
            self.read_as_of() if self.limits.as_of else self.read()
        read = self.draw.choice(self.reads)
        if self.draw.chance(60):
            day = self.day() if read["as_of"] is None else read["as_of"] - self.draw.integer(0, 1)
            lines = self.lines(2)
            lines[0][0] = read["account"]
            self.post(lines, day=max(0, day))
        else:
            self.reverse()
        self.add(dict(read))

    def read_as_of(self) -> None:
        account = self.draw.choice(self.accounts)
        lines = self.book.lines[account]
        day = self.draw.choice(lines)[0] if lines and self.draw.chance(75) else self.day()
        day += self.draw.choice(kinds.NUDGES)
        self.add(read_of(account, clamp(day, 0, self.limits.max_day)))

    def accepted(self) -> Command:
        writes = self.reversals if self.reversals and self.draw.chance(40) else self.posts
        # The oldest is the first to be forgotten.
        return writes[0] if self.draw.chance(30) else self.draw.choice(writes)

    def new_id(self) -> str:
        self.ids += 1
        return self.id_style(self.ids)

    def day(self) -> int:
        draw, closed = self.draw, self.book.closed_through
        earliest = 0 if self.limits.backdating else self.sent.last_write
        if closed >= 0 and draw.chance(75):
            day = closed + draw.choice((1, 0, 1, -1, 2, self.spread))
        elif draw.chance(25):
            day = self.busy_day
        else:
            day = self.busy_day = max(earliest, self.first_day) + draw.integer(0, self.spread)
        return clamp(day, earliest, self.limits.max_day)

    def lines(self, count: int) -> Lines:
        """Draw lines that balance, none of them zero."""
        draw = self.draw
        if count == 2:
            top = self.limits.max_amount if draw.hints.whole and draw.chance(20) else self.top
            size = draw.amount(1, top) * draw.choice((1, -1))
            debit = draw.integer(0, len(self.accounts) - 1)
            credit = debit if draw.chance(8) else debit - 1
            return [[self.accounts[debit], size], [self.accounts[credit], -size]]
        top = self.top // count or 1
        sizes = [draw.integer(1, top) * draw.choice((1, 1, -1)) for _ in range(count - 1)]
        if draw.chance(20):
            sizes = [abs(sizes[0])] * len(sizes)
        sizes.append(-sum(sizes))
        if not 0 < abs(sizes[-1]) <= self.limits.max_amount:
            return self.lines(2)
        sign, start = draw.choice((1, -1)), draw.integer(0, len(self.accounts) - 1)
        stride = draw.choice((1, 1, 1, 1, 1, 0, 2, 2))
        return [
            [self.accounts[(start + index * stride) % len(self.accounts)], sign * size]
            for index, size in enumerate(sizes)
        ]

    def heaviest(self) -> Lines:
        """Draw the most and largest lines, always the same way round, so that a balance grows."""
        top = self.limits.max_amount
        sizes = [top - self.draw.integer(0, top // 100) for _ in range(self.most_lines // 2)]
        debits = [[self.accounts[0], size] for size in sizes]
        return debits + [[self.accounts[-1], -size] for size in sizes]

    def add(self, command: Command) -> None:
        if self.sent.breach(command):
            return
        self.commands.append(command)
        if command["op"] == "balance":
            self.reads.append(command)
            return
        self.sent.add(command, reason := self.oracle.write(self.book, command))
        if reason in (POSTED, REVERSED):
            (self.posts if reason == POSTED else self.reversals).append(command)
        elif "id" in command and command["id"] not in self.book.accepted:
            self.refused.append(command)


_ID_STYLES: tuple[Callable[[int], str], ...] = (
    "e{}".format,
    "e{}".format,
    str,
    lambda number: "Ee"[number % 2] + str((number + 1) // 2),  # pairs that differ in case
    lambda number: "0" * (number % 2) + str((number + 1) // 2),  # equal as numbers
    lambda number: f"e{number:035}",  # equal for most of their length
    lambda number: "e" + "1" * number if number < 9 else f"f{number}",  # each starts the next
)
