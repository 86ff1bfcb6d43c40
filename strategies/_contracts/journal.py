"""Cases for journal."""

from collections.abc import Iterator
from itertools import permutations, product, takewhile

from lastcent.oracles._contracts import journal as reasons
from lastcent.oracles._contracts.journal import Command, Journal
from lastcent.oracles._internal import Case, Draw

from .._built_in_cases import Bounds, BuiltInCases, Facts, Limited
from .._shaping import Id
from .journal_writer import JournalLimits, Move, ScriptWriter, Sent, read_of

_BY_REASON = {
    ("post", reasons.POSTED): "an accepted post",
    ("post", reasons.TOO_FEW_LINES): "an entry of under two lines",
    ("post", reasons.UNBALANCED): "an entry that does not balance",
    ("post", reasons.DAY_CLOSED): "a post on a closed day",
    ("post", reasons.RETRY): "a post retried",
    ("post", reasons.ID_TAKEN): "a different post under an accepted id",
    ("reverse", reasons.REVERSED): "an accepted reversal",
    ("reverse", reasons.NOT_A_POST): "a reversal of what is not an accepted post",
    ("reverse", reasons.ALREADY_REVERSED): "a second reversal of one entry",
    ("reverse", reasons.DAY_CLOSED): "a reversal on a closed day",
    ("reverse", reasons.RETRY): "a reversal retried",
    ("reverse", reasons.ID_TAKEN): "a different reversal under an accepted id",
}


class JournalCases(BuiltInCases[Journal, JournalLimits]):
    turns = {"few_kinds": 64, "every_kind": 11, "long": 1}
    # The writer has aimed each command already, and an amount moved alone unbalances a post.
    harder_percent = 15

    def bounds(self) -> Bounds:
        most, high = ("max_lines", None) if self.limits.multi_line else ("multi_line", 2)
        return {"id": Id(), "of": Id(), "lines": Limited(most, "empty_entries", high)}

    def few_kinds(self, draw: Draw) -> Case:
        """Write a script of posts and a few other kinds of command, so that those kinds meet."""
        writer = ScriptWriter(draw, self, draw.integer(2, 3))
        allowed = writer.moves()
        moves = [writer.post, *(draw.choice(allowed) for _ in range(draw.integer(2, 5)))]
        writer.post_lines() if draw.chance(15) else writer.post()
        for _ in range(draw.integer(1, 8)):
            draw.choice(moves)()
        return writer.case()

    def every_kind(self, draw: Draw) -> Case:
        writer = ScriptWriter(draw, self, draw.integer(1, 5))
        moves = [writer.post, writer.post, writer.post, *writer.moves()]
        for _ in range(draw.integer(4, 22)):
            draw.choice(moves)()
        return writer.case()

    def long(self, draw: Draw) -> Case:
        """Write a script long enough to outrun a page of rows or a window of remembered ids."""
        count = draw.long_length(2, self.limits.max_commands)
        draw = draw.bulk()
        writer = ScriptWriter(draw, self, draw.choice((2, 2, self.limits.max_accounts)))
        moves = writer.moves()
        filler: list[Move] = [writer.post] * draw.choice((4, 30, 30, 90))
        filler += draw.some(moves)
        if draw.chance(12):
            filler = [lambda: writer.post(writer.heaviest())]
        room = count - len(writer.accounts)
        while len(writer.commands) < room:
            draw.choice(filler if len(writer.commands) < room - 20 else [writer.post, *moves])()
        return writer.case()

    def tiny(self) -> Iterator[Case]:
        def post(id: str, day: int, credit: int = -1) -> Command:
            return {"op": "post", "id": id, "day": day, "lines": [["a", 1], ["b", credit]]}

        moves: list[Command] = [post("p", 0), post("p", 1), post("q", 1), post("p", 1, -2)]
        moves += [{"op": "reverse", "id": id, "of": of, "day": 1} for id, of in ("rp", "qp", "sr")]
        moves += [{"op": "close", "day": day} for day in (0, 1)]
        moves += [read_of("a", day) for day in (None, 0, 1)]
        for count in (1, 2, 3):
            for commands in product(moves, repeat=count):
                yield {"accounts": ["a", "b"], "commands": [*commands, read_of("a"), read_of("b")]}

    def repair(self, case: Case) -> Case:
        """Keep the script ending on a read of every account, and of no other."""
        accounts = case["accounts"]
        commands = [row for row in case["commands"] if row.get("account") in (None, *accounts)]
        closing = takewhile(lambda row: row.get("as_of", 0) is None, reversed(commands))
        read = {command["account"] for command in closing}
        return {**case, "commands": commands + [read_of(n) for n in accounts if n not in read]}

    def simpler(self, case: Case) -> Iterator[Case]:
        accounts, commands = case["accounts"], case["commands"]
        for index, command in enumerate(commands):
            lines = command.get("lines", ())
            # Dropping a line would unbalance the entry, so its amount goes to another.
            for gone in range(len(lines) if len(lines) > 2 else 0):
                rest = [list(line) for line in (*lines[:gone], *lines[gone + 1 :])]
                rest[0][1] += lines[gone][1]
                shorter = {**command, "lines": rest}
                yield {**case, "commands": [*commands[:index], shorter, *commands[index + 1 :]]}
        for gone, kept in permutations(accounts if len(accounts) > 2 else (), 2):
            merged = [moved(row, gone, kept) for row in commands if row.get("account") != gone]
            yield {"accounts": [name for name in accounts if name != gone], "commands": merged}

    def joint_breach(self, case: Case, working: list[str]) -> str | None:
        sent = Sent(self.oracle, self.limits)
        for command, reason in zip(case["commands"], working, strict=True):
            if limit := sent.breach(command):
                return limit
            sent.add(command, reason)
        return None

    def facts(self, case: Case, working: list[str]) -> Facts:
        commands, rejected, days, read = case["commands"], set[str](), set[int](), set[str]()
        outcomes = set(zip([command["op"] for command in commands], working, strict=True))
        yield from ((name, outcome in outcomes) for outcome, name in _BY_REASON.items())
        closed = latest = -1
        for command, reason in zip(commands, working, strict=True):
            op, day = command["op"], command.get("day", command.get("as_of"))
            if day is None:
                read.add(command["account"])
            elif op == "balance":
                yield "a balance as of a day with an entry", day in days
                was_read = command["account"] in read
                yield "a past balance after a current one", was_read and day < latest
            elif op == "close":
                yield "a close of an earlier day", day < closed
                closed = max(closed, day)
            elif reason == reasons.POSTED:
                lines = command["lines"]
                yield "an entry of more than two lines", len(lines) > 2
                yield "an account twice in one entry", lines[0][0] == lines[-1][0]
                yield "a line past 2^32", abs(lines[0][1]) > 2**32
                yield "an id accepted after it was rejected", command["id"] in rejected
                yield "a write on the first open day", day - 1 == closed >= 0
                yield "a post dated before an earlier one", day < latest
                days.add(day)
                latest = max(latest, day)
            else:
                is_closed = reason == reasons.DAY_CLOSED
                yield "a write on the last closed day", is_closed and day == closed
                rejected.add(command["id"])
        is_shut = working[:2] == [reasons.POSTED, reasons.CLOSED]
        is_shut = is_shut and commands[1]["day"] >= commands[0]["day"]
        cancels = is_shut and len({name for name, _ in commands[0]["lines"]}) == 1
        yield "a close of books whose entries all cancel", cancels
        yield "the most commands", len(commands) == self.limits.max_commands


def moved(command: Command, gone: str, kept: str) -> Command:
    """Return the command with one account in the place of another."""
    if command["op"] == "post":
        lines = [[kept if name == gone else name, cents] for name, cents in command["lines"]]
        return {**command, "lines": lines}
    return {**command, "account": kept} if command.get("account") == gone else command
