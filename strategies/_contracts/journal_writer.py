"""A writer of journal scripts that knows the state of the book, and so can aim each command."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lastcent.oracles._contracts.journal import POSTED, REVERSED, Book, Command, Journal, Lines

from .._draw import Draw
from .._numbers import NUDGES, amount, any_day, clamp, long_length, magnitude

if TYPE_CHECKING:
    from .journal import JournalLimits

Move = Callable[[], None]


class ScriptWriter:
    """Each move adds a command, or nothing if the book or the limits give it no opening."""

    def __init__(
        self, draw: Draw, oracle: Journal, limits: "JournalLimits", accounts: list[str]
    ) -> None:
        self.draw, self.oracle, self.limits, self.accounts = draw, oracle, limits, accounts
        self.book = Book(accounts)
        self.commands: list[Command] = []
        self.posts: list[Command] = []
        self.reversals: list[Command] = []
        self.refused: list[Command] = []
        self.reads: list[Command] = []
        self.last_write = 0
        self.ids = 0
        self.id_style = draw.choice(_ID_STYLES)
        self.top = limits.max_amount if draw.chance(25) else magnitude(draw, 1, limits.max_amount)
        self.spread = draw.choice((2, 3, 12, 400, limits.max_day))
        self.first_day = any_day(draw, limits.max_day) if draw.chance(50) else 0
        self.busy_day = self.first_day

    def moves(self) -> list[Move]:
        """What the limits allow, besides a plain post."""
        limits = self.limits
        allowed: list[tuple[bool, list[Move]]] = [
            (True, [self.read, self.read_again, self.post_again]),
            (limits.as_of, [self.read_as_of, self.read_as_of]),
            (limits.multi_line and limits.max_lines > 2, [self.post_lines]),
            (limits.unbalanced, [self.post_unbalanced]),
            (limits.reversal, [self.reverse, self.reverse, self.reverse_other]),
            (limits.idempotency, [self.retry, self.retry_changed, self.reuse_refused]),
            (limits.closing, [self.close]),
        ]
        return [move for on, moves in allowed if on for move in moves]

    def post(self) -> None:
        self.add({"op": "post", "id": self.new_id(), "day": self.day(), "lines": self.lines(2)})

    def post_again(self) -> None:
        """The same content, or nearly, under a new id is a new entry."""
        if self.posts:
            post = self.draw.choice(self.posts)
            post = self.near_copy(post) if self.draw.chance(40) else post
            self.add({**post, "id": self.new_id()})

    def post_lines(self) -> None:
        most = self.limits.max_lines
        count = (
            long_length(self.draw, 3, most)
            if self.draw.chance(20)
            else min(most, self.draw.integer(3, 5))
        )
        self.add({"op": "post", "id": self.new_id(), "day": self.day(), "lines": self.lines(count)})

    def post_heaviest(self) -> None:
        self.add({"op": "post", "id": self.new_id(), "day": self.day(), "lines": self.heaviest()})

    def post_unbalanced(self) -> None:
        draw, most = self.draw, self.limits.max_lines if self.limits.multi_line else 2
        if draw.chance(8):
            lines = self.heaviest() if draw.chance(50) else self.lines(most)
        else:
            lines = self.lines(min(most, draw.choice((2, 2, 3, 4))))
        kind = draw.integer(0, 5)
        if kind < 3:
            cents = lines[-1][1]
            nudged = cents + draw.choice((1, -1))
            lines[-1][1] = nudged if 0 < abs(nudged) <= self.limits.max_amount else -cents
        elif kind == 3:
            lines[-1][1] *= -1
        else:
            lines = lines[: kind - 4]
        self.add({"op": "post", "id": self.new_id(), "day": self.day(), "lines": lines})

    def reverse(self) -> None:
        if self.posts:
            self.reverse_id(self.draw.choice(self.posts)["id"])

    def reverse_other(self) -> None:
        """Reverse a reversal, a rejected entry, the command itself or an id not used yet."""
        known = self.draw.choice((self.reversals, self.reversals, self.refused, []))
        if known:
            self.reverse_id(self.draw.choice(known)["id"])
        else:
            self.reverse_id(self.id_style(self.ids + self.draw.integer(1, 2)))

    def reverse_id(self, of: str) -> None:
        entry = self.book.accepted.get(of)
        day = max(self.day(), entry["day"] if entry else 0)
        self.add({"op": "reverse", "id": self.new_id(), "of": of, "day": day})

    def retry(self) -> None:
        if self.posts:
            self.add(dict(self.accepted()))

    def retry_changed(self) -> None:
        """An accepted id on a command that differs in one thing, or in everything."""
        if not self.posts:
            return
        draw, command = self.draw, self.accepted()
        kind = draw.integer(0, 8)
        if kind > 6:
            command = self.near_copy(command)
        elif kind == 6 and command["op"] == "post" and self.limits.multi_line:
            # The same lines, with more that cancel out or repeat.
            extra = draw.choice((command["lines"], self.lines(2)))
            extra = extra * 2 if draw.chance(50) else extra
            if draw.chance(35):
                extra = [extra[0], [extra[0][0], -extra[0][1]]]
            if len(command["lines"] + extra) <= self.limits.max_lines:
                command = {**command, "lines": command["lines"] + extra}
        elif kind == 0:
            command = {**command, "day": min(self.limits.max_day, command["day"] + 1)}
        elif kind == 1 and self.limits.reversal:
            entry = draw.choice(self.posts)
            day = max(command["day"], entry["day"])
            command = {"op": "reverse", "id": command["id"], "of": entry["id"], "day": day}
        elif kind == 2 and command["op"] == "post":
            lines = [[draw.choice(self.accounts), cents] for _, cents in command["lines"]]
            command = {**command, "lines": lines}
        elif kind == 3 and command["op"] == "post":
            size = draw.integer(1, self.top)
            pair = zip(command["lines"], (size, -size), strict=False)
            command = {**command, "lines": [[line[0], cents] for line, cents in pair]}
        else:
            lines = self.lines(2)[: 1 if self.limits.unbalanced and draw.chance(20) else 2]
            command = {"op": "post", "id": command["id"], "day": command["day"], "lines": lines}
        self.add(command)

    def near_copy(self, command: Command) -> Command:
        """The command with one small change that keeps it balanced."""
        draw, day = self.draw, command["day"]
        days: tuple[int, ...] = day + 1, day - 1, day * 10, day // 10, day + 256, day + 365
        days += (self.book.accepted.get(command.get("of", ""), command)["day"],) * 3
        if command["op"] == "reverse" or draw.chance(30):
            return {**command, "day": clamp(draw.choice(days), 0, self.limits.max_day)}
        lines = [list(line) for line in command["lines"]]
        way = draw.integer(0, 2)
        if way == 0:
            lines = [[account, -cents] for account, cents in lines]
        elif way == 1:
            lines[-1][0] = draw.choice(self.accounts)
        else:
            step = -1 if lines[0][1] > 0 else 1
            lines[0][1], lines[-1][1] = lines[0][1] + step, lines[-1][1] - step
        return {**command, "lines": lines}

    def reuse_refused(self) -> None:
        """A rejected command uses up no id: send it again, or something better."""
        if self.refused:
            command = self.draw.choice(self.refused)
            if self.draw.chance(65):
                lines = self.lines(2)
                command = {"op": "post", "id": command["id"], "day": self.day(), "lines": lines}
            self.add(dict(command))

    def close(self) -> None:
        self.add({"op": "close", "day": self.day()})

    def read(self) -> None:
        self.add({"op": "balance", "account": self.draw.choice(self.accounts), "as_of": None})

    def read_again(self) -> None:
        """A read, a write that changes its answer, and the same read: the test of any cache."""
        if not self.reads:
            self.read_as_of() if self.limits.as_of else self.read()
        read = self.draw.choice(self.reads)
        if self.draw.chance(60):
            day = self.day() if read["as_of"] is None else read["as_of"] - self.draw.integer(0, 1)
            lines = self.lines(2)
            lines[0][0] = read["account"]
            self.add({"op": "post", "id": self.new_id(), "day": max(0, day), "lines": lines})
        elif self.limits.reversal:
            self.reverse()
        self.add(dict(read))

    def read_as_of(self) -> None:
        account = self.draw.choice(self.accounts)
        lines = self.book.lines[account]
        day = self.draw.choice(lines)[0] if lines and self.draw.chance(75) else self.day()
        as_of = clamp(day + self.draw.choice(NUDGES), 0, self.limits.max_day)
        self.add({"op": "balance", "account": account, "as_of": as_of})

    def accepted(self) -> Command:
        return self.draw.choice(
            self.reversals if self.reversals and self.draw.chance(40) else self.posts
        )

    def new_id(self) -> str:
        self.ids += 1
        return self.id_style(self.ids)

    def day(self) -> int:
        draw, closed = self.draw, self.book.closed_through
        earliest = 0 if self.limits.backdating else self.last_write
        if closed >= 0 and draw.chance(75):
            day = closed + draw.choice((1, 0, 1, -1, 2, self.spread))
        elif draw.chance(25):
            day = self.busy_day
        else:
            day = self.busy_day = max(earliest, self.first_day) + draw.integer(0, self.spread)
        return clamp(day, earliest, self.limits.max_day)

    def lines(self, count: int) -> Lines:
        """Lines that balance, none of them zero."""
        draw = self.draw
        if count == 2:
            top = self.limits.max_amount if draw.hints.whole and draw.chance(20) else self.top
            size = amount(draw, 1, top) * draw.choice((1, -1))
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
        """Every limit at once, always the same way round, so that one balance grows and grows."""
        pairs = self.limits.max_lines // 2 if self.limits.multi_line else 1
        top = self.limits.max_amount
        sizes = [top - self.draw.integer(0, top // 100) for _ in range(pairs)]
        debits = [[self.accounts[0], size] for size in sizes]
        return debits + [[self.accounts[-1], -size] for size in sizes]

    def add(self, command: Command) -> None:
        if command["op"] != "balance":
            closed = self.book.closed_through
            if never_tried(command, self.book.accepted) or switched_off(
                command, closed, self.limits
            ):
                return
            if not self.limits.backdating:
                days = days_written(command, self.book.accepted, self.oracle)
                if min(days) < self.last_write:
                    return
            self.last_write = command["day"]
            reason = self.oracle.write(self.book, command)
            if reason in (POSTED, REVERSED):
                (self.posts if reason == POSTED else self.reversals).append(command)
            elif "id" in command and command["id"] not in self.book.accepted:
                self.refused.append(command)
        else:
            self.reads.append(command)
        self.commands.append(command)


def never_tried(command: Command, accepted: dict[str, Command]) -> str | None:
    """Why a write is left out of every script: engines rightly differ on these."""
    if command["op"] == "reverse":
        entry = accepted.get(command["of"])
        return (
            "a reversal dated before its entry" if entry and command["day"] < entry["day"] else None
        )
    if command["op"] == "post":
        lines = command["lines"]
        if 0 in [cents for _, cents in lines]:
            return "a zero line"
        if command["id"] in accepted:
            first = accepted[command["id"]].get("lines") or lines
            if first != lines and sorted(first) == sorted(lines):
                return "a retry with its lines reordered"
    return None


def switched_off(command: Command, closed_through: int, limits: "JournalLimits") -> str | None:
    """The limit that rules out a write of this sort, if there is one."""
    if command["op"] == "reverse":
        return None if limits.reversal else "reversal"
    if command["op"] == "close":
        if not limits.repeated_closes and command["day"] <= closed_through:
            return "repeated_closes"
        return None if limits.closing else "closing"
    lines = command["lines"]
    if not limits.unbalanced and (len(lines) < 2 or sum(cents for _, cents in lines)):
        return "unbalanced"
    return None if lines or limits.empty_entries else "empty_entries"


def days_written(command: Command, accepted: dict[str, Command], oracle: Journal) -> list[int]:
    """The day on a write, and the day that it would be booked on if that is another."""
    if oracle.rules.reversal_day == "original" and command.get("of") in accepted:
        return [command["day"], accepted[command["of"]]["day"]]
    return [command["day"]]


_ID_STYLES: tuple[Callable[[int], str], ...] = (
    "e{}".format,
    "e{}".format,
    str,
    lambda number: "Ee"[number % 2] + str((number + 1) // 2),  # pairs that differ in case
    lambda number: "0" * (number % 2) + str((number + 1) // 2),  # equal as numbers
    lambda number: f"e{number:035}",  # equal for most of their length
    lambda number: "e" + "1" * number if number < 9 else f"f{number}",  # each starts the next
)
