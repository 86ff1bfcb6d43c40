"""A writer of journal scripts that knows the state of the book, and so can aim each command."""

from collections.abc import Callable

from lastcent.oracles._contracts.journal import POSTED, REVERSED, Book, Command, Journal, Lines

from .._draw import Draw
from .._numbers import NUDGES, amount, any_day, clamp, long_length, magnitude
from .journal_limits import JournalLimits, earliest_day, never_tried, switched_off

Move = Callable[[], None]


class ScriptWriter:
    """Writes one script. A move adds a command, unless the book or the limits rule it out."""

    def __init__(
        self, draw: Draw, oracle: Journal, limits: JournalLimits, accounts: list[str]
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
        """Return the moves that the limits allow, besides a plain post."""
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
        """Post an earlier entry's content, or nearly that, under a new id."""
        if self.posts:
            post = self.draw.choice(self.posts)
            post = self.near_copy(post) if self.draw.chance(40) else post
            self.add({**post, "id": self.new_id()})

    def post_lines(self) -> None:
        draw, most = self.draw, self.limits.max_lines
        count = long_length(draw, 3, most) if draw.chance(20) else min(most, draw.integer(3, 5))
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
        """Send an accepted id on a command that differs in one thing, or in everything."""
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
        """Return the command with one small change that keeps it balanced."""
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
        """Send a rejected command again, or a good one under its id, which is still free."""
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
        """Repeat a read after a write that changes its answer, to expose a stale cache."""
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
        writes = self.reversals if self.reversals and self.draw.chance(40) else self.posts
        return self.draw.choice(writes)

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
        """Draw lines that balance, none of them zero."""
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
        """Draw the most and largest lines, always the same way round, so that a balance grows."""
        pairs = self.limits.max_lines // 2 if self.limits.multi_line else 1
        top = self.limits.max_amount
        sizes = [top - self.draw.integer(0, top // 100) for _ in range(pairs)]
        debits = [[self.accounts[0], size] for size in sizes]
        return debits + [[self.accounts[-1], -size] for size in sizes]

    def add(self, command: Command) -> None:
        if command["op"] == "balance":
            self.reads.append(command)
        elif self.allows(command):
            self.last_write = command["day"]
            reason = self.oracle.write(self.book, command)
            if reason in (POSTED, REVERSED):
                (self.posts if reason == POSTED else self.reversals).append(command)
            elif "id" in command and command["id"] not in self.book.accepted:
                self.refused.append(command)
        else:
            return
        self.commands.append(command)

    def allows(self, write: Command) -> bool:
        accepted, limits = self.book.accepted, self.limits
        if never_tried(write, accepted) or switched_off(write, self.book.closed_through, limits):
            return False
        return limits.backdating or earliest_day(write, accepted, self.oracle) >= self.last_write


_ID_STYLES: tuple[Callable[[int], str], ...] = (
    "e{}".format,
    "e{}".format,
    str,
    lambda number: "Ee"[number % 2] + str((number + 1) // 2),  # pairs that differ in case
    lambda number: "0" * (number % 2) + str((number + 1) // 2),  # equal as numbers
    lambda number: f"e{number:035}",  # equal for most of their length
    lambda number: "e" + "1" * number if number < 9 else f"f{number}",  # each starts the next
)
