"""Cases for points-ledger."""

from collections.abc import Iterator
from itertools import accumulate, product
from typing import Annotated

from lastcent.oracles._contracts.points_ledger import Account, Command, Moves, PointsLedger
from lastcent.oracles._internal import NUDGES, Case, Draw, Natural, Positive, about, clamp, kinds

from .._built_in_cases import Bounds, BuiltInCases, Facts
from .._generator import Limits, NothingToGenerate
from .._shaping import Filled, Id, distinct_ids
from .journal_writer import Length

_OPS = ("earn", "redeem", "refund", "balance")
_LIVES = (1, 2, 3, 7, 30, 31, 90, 365, 366, 730)


class PointsLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest amount in a command")] = 10**12
    max_commands: Annotated[Length, about("the most commands, closing reads included")] = 200
    max_day: Annotated[Natural, about("the last day, counted from 0")] = 36500
    expiry: Annotated[bool, about("a lot may expire")] = True
    no_expiry: Annotated[bool, about("a lot may last for ever")] = True
    refunds: Annotated[bool, about("refund commands")] = True
    part_refunds: Annotated[bool, about("a refund may differ from what its redeem asked")] = True
    over_redeem: Annotated[bool, about("a redeem may ask for more than there is")] = True


class PointsWriter:
    """Writes one script, and aims each command at the account as it then stands."""

    def __init__(self, draw: Draw, oracle: PointsLedger, limits: PointsLimits, count: int) -> None:
        self.draw, self.oracle, self.limits, self.count = draw, oracle, limits, count
        self.context, self.account = kinds.DrawContext(draw), Account()
        self.commands: list[Command] = []
        self.redeems: list[Command] = []
        self.ids = distinct_ids(draw, count if count < 5 else count // 2 + 2, "r")
        self.last_day = max(0, limits.max_day - 2)
        """The last day on which a lot can be earned, expire, and be read the day after."""
        self.day = draw.any_day(self.last_day) if draw.chance(40) else 0
        # Each script has its own pace and mix, so that rare states last and build on each other.
        self.pace = draw.choice((5, 20, 35, 60)) * 12 // max(12, count // 2)
        self.lasting = draw.choice((0, 0, 25, 25, 60, 100)) if limits.no_expiry else 0
        self.moves = [self.earn, self.redeem, self.redeem, self.balance]
        self.moves += [self.earn] * draw.choice((0, 1, 2, count // 5))
        self.moves += [self.refund] * draw.choice((0, 2, 2, 4)) * limits.refunds

    def script(self) -> list[Command]:
        draw = self.draw
        opening = draw.choice((0, 1, 2, 2, 2, 3, 3, self.count // 2, self.count * 3 // 4))
        while len(self.commands) < self.count:
            if draw.chance(self.pace):
                self.wait()
            command = self.earn() if len(self.commands) < opening else draw.choice(self.moves)()
            if command["op"] != "balance":
                self.oracle.run(self.account, command)
            self.commands.append(command)
        return self.commands

    def wait(self) -> None:
        """Move on to an expiry day or one beside it, or by a few days."""
        draw, coming = self.draw, self.expiries(self.day)
        if coming and draw.chance(55):
            day = (min(coming) if draw.chance(70) else draw.choice(coming)) + draw.choice(NUDGES)
        else:
            day = self.day + (1 if draw.chance(60) else draw.magnitude(1, 400))
        self.day = clamp(day, self.day, self.last_day)

    def expiries(self, first: int) -> list[int]:
        return [lot.expires for lot in self.account.lots if lot.expires and lot.expires >= first]

    def amount(self) -> int:
        self.context.numbers.append(self.context.signed(1, self.limits.max_amount))
        return self.context.numbers[-1]

    def balance(self) -> Command:
        return {"op": "balance", "day": self.day}

    def earn(self) -> Command:
        draw, day, last = self.draw, self.day, self.limits.max_day - 1
        expires = None
        if self.limits.expiry and day < last and not draw.chance(self.lasting):
            coming, way = self.expiries(day + 1), draw.integer(0, 9)
            if draw.chance(self.context.hinted):
                expires = day + draw.hinted(1, last - day)
            elif coming and way < (4 if self.count < 40 else 8):
                expires = draw.choice(coming) + draw.choice((0, 0, *NUDGES))
            else:
                expires = day + (draw.choice(_LIVES) if way % 3 else draw.magnitude(1, last - day))
            expires = clamp(expires, day + 1, last)
        return {"op": "earn", "day": day, "amount": self.amount(), "expires": expires}

    def redeem(self) -> Command:
        draw, limits = self.draw, self.limits
        holdings = [lot.holds for lot in self.oracle.queue(self.account, self.day)]
        may_be_short = limits.over_redeem and draw.chance(25)
        if len(self.redeems) == len(self.ids) or not (holdings or may_be_short):
            return self.earn()
        amount = self.aimed(holdings, may_be_short)
        if may_be_short and draw.chance(30):
            # What there would be if nothing had expired.
            amount = sum([lot.holds for lot in self.account.lots]) or amount
        id, amount = self.ids[len(self.redeems)], min(amount, limits.max_amount)
        self.redeems.append({"op": "redeem", "day": self.day, "id": id, "amount": amount})
        return self.redeems[-1]

    def refund(self) -> Command:
        draw = self.draw
        if not self.redeems:
            return self.redeem()
        redeem = self.redeems[-1] if draw.chance(45) else draw.choice(self.redeems)
        amount = redeem["amount"]
        owed = [points for points in self.account.owed[redeem["id"]].values() if points]
        if self.limits.part_refunds and draw.chance(85 if owed else 50):
            owed = owed[::-1] if self.oracle.rules.refund_order == "last-taken" else owed
            amount = min(self.aimed(owed, draw.chance(15)), self.limits.max_amount)
        return {"op": "refund", "day": self.day, "of": redeem["id"], "amount": amount}

    def aimed(self, holdings: list[int], may_be_short: bool) -> int:
        """Draw an amount that ends inside a holding, at its end, or just past them all."""
        draw, total = self.draw, sum(holdings)
        if not total or (may_be_short and draw.chance(70)):
            return total + (1 if draw.chance(60) else self.amount())
        way = draw.integer(0, 9)
        if way < 3:
            amount = draw.choice(list(accumulate(holdings))) + draw.choice(NUDGES)
        elif way < 5:
            amount = total if way == 3 else self.amount()
        else:
            amount = draw.integer(1, total if way < 8 else holdings[0])
        return clamp(amount, 1, total)


class PointsCases(BuiltInCases[PointsLedger, PointsLimits]):
    turns = {"drawn": 79, "long": 1}
    derives_situations = True
    harder_percent = 20

    def __init__(self, oracle: PointsLedger, limits: PointsLimits) -> None:
        super().__init__(oracle, limits)
        if not (limits.no_expiry or limits.expiry):
            raise NothingToGenerate("with expiry and no_expiry both false, nothing can be earned")
        if not limits.no_expiry and (limits.max_day < 2 or limits.max_commands < 4):
            raise NothingToGenerate("an expiry needs at least max_day=2 and max_commands=4")

    def bounds(self) -> Bounds:
        ids: Bounds = dict.fromkeys(("id", "of"), Filled(Id(), "r"))
        never = kinds.Choice(None).limited_by("expiry")
        return ids if self.limits.expiry else {**ids, "expires": never}

    def drawn(self, draw: Draw) -> Case:
        return self.script(draw, draw.choice((3, 4, 4, 5, 5, 6, 7, 8, 9, 14)))

    def long(self, draw: Draw) -> Case:
        return self.script(draw.bulk(), draw.long_length(2, self.limits.max_commands))

    def script(self, draw: Draw, count: int) -> Case:
        writer = PointsWriter(draw, self.oracle, self.limits, min(count, self.limits.max_commands))
        return self.finished(writer.script())

    def tiny(self) -> Iterator[Case]:
        def earn(expires: int | None) -> Command:
            return {"op": "earn", "day": 0, "amount": 2, "expires": expires}

        choices = (None, 2, 3), (None, 2), (1, 3, 4, 5), (1, 2), (1, 3), (0, 1)
        for first, second, taken, day, back, later in product(*choices):
            redeem = {"op": "redeem", "day": day, "id": "r", "amount": taken}
            refund = {"op": "refund", "day": day + later, "of": "r", "amount": back}
            commands = [earn(first), earn(second), redeem, refund]
            yield self.repair({"commands": commands[: 3 + self.limits.refunds]})

    def repair(self, case: Case) -> Case:
        """Keep days in order and refunds behind their redeems, and end on the closing reads."""
        commands, today = list[Command](), 0
        asked: dict[str, int] = {}
        for command in map(dict, case["commands"]):
            command["day"] = today = max(today, command["day"])
            if (expires := command.get("expires")) is not None:
                # The day after it expires is read too.
                command["expires"] = min(max(expires, today + 1), self.limits.max_day - 1)
                if command["expires"] <= today:
                    continue
            elif command["op"] == "redeem":
                if command["id"] in asked:
                    command["id"] = f"r{len(asked)}-{len(commands)}"
                asked[command["id"]] = command["amount"]
            elif command["op"] == "refund":
                if command["of"] not in asked:
                    continue
                if not self.limits.part_refunds:
                    command["amount"] = asked[command["of"]]
            commands.append(command)
        return self.finished(commands)

    def finished(self, commands: list[Command]) -> Case:
        """Return the script with its closing reads, cut short if it would be too long."""
        while len(closed := self.closed(commands)) > self.limits.max_commands:
            del commands[-max(1, (len(closed) - self.limits.max_commands) // 3) :]
        return {"commands": closed}

    def closed(self, commands: list[Command]) -> list[Command]:
        """End the commands with reads: today, on each expiry to come, and on the day after it."""
        end, rules = len(commands), self.oracle.rules
        while end and commands[end - 1]["op"] == "balance":
            end -= 1
        today = commands[end - 1]["day"] if end else 0
        expiries = {command.get("expires") or -2 for command in commands}
        if rules.reissue != "none" and (life := rules.reissue_life):
            expiries |= {row["day"] + life for row in commands if row["op"] == "refund"}
        days = {day + after for day in expiries if day >= today for after in (0, 1)}
        days = {day for day in days if day <= self.limits.max_day}
        days |= {today, *(command["day"] for command in commands[end:])}
        return commands[:end] + [{"op": "balance", "day": day} for day in sorted(days)]

    def broken_limits(self, case: Case, working: list[Moves]) -> Facts:
        limits = self.limits
        if limits.no_expiry and limits.over_redeem and limits.refunds and limits.part_refunds:
            return
        earns, redeems, refunds, _ = _by_op(case, working)
        asked = {redeem["id"]: redeem["amount"] for redeem, _ in redeems}
        is_part = any(refund["amount"] != asked[refund["of"]] for refund, _ in refunds)
        yield "no_expiry", not limits.no_expiry and any(row["expires"] is None for row, _ in earns)
        yield "over_redeem", not limits.over_redeem and any(map(_is_short, redeems))
        yield "refunds", not limits.refunds and refunds
        yield "part_refunds", not limits.part_refunds and is_part

    def facts(self, case: Case, working: list[Moves]) -> Facts:
        commands, (earns, redeems, refunds, reads) = case["commands"], _by_op(case, working)
        taken = {redeem["id"]: moves for redeem, moves in redeems}
        pairs = [(moves[0][0], moves[1][0]) for moves in taken.values() if len(moves) > 1]
        expiries = {earn["expires"] for earn, _ in earns}
        spent_from = {lot.expires for moves in taken.values() for lot, _ in moves}
        paid = [(refund, moves) for refund, moves in refunds if moves]
        moved = [command["op"] for command, moves in zip(commands, working, strict=True) if moves]
        in_turn = [first.number < second.number for first, second in pairs]
        are_together = any(a.expires and a.expires == b.expires for a, b in pairs)
        is_read_late = any(read["day"] - 1 in spent_from for read, _ in reads)
        is_part = any(len(moves) < len(taken[refund["of"]]) for refund, moves in paid)
        are_live = all(self.oracle.live([moves[0][0]], refund["day"]) for refund, moves in paid)
        yield "a redeem from several lots", any(in_turn)
        yield "a redeem from two lots that expire together", are_together
        yield "a redeem of more than there is", any(map(_is_short, redeems))
        yield "a redeem on the day that a lot expires", {r["day"] for r, _ in redeems} & expiries
        yield "a balance after a lot that was spent from has expired", is_read_late
        yield "a part refund of a redeem from several lots", is_part
        yield "a second refund of one redeem", len({refund["of"] for refund, _ in paid}) < len(paid)
        yield "a refund of more than is left", len(paid) < len(refunds)
        yield "a refund to an expired lot", not are_live
        yield "a redeem after a refund", paid and "redeem" in moved[moved.index("refund") :]
        yield "an amount past 2^32", any(earn["amount"] > 2**32 for earn, _ in earns)
        yield "nearly the most commands", 10 * len(commands) >= 9 * self.limits.max_commands
        if self.oracle.rules.order == "soonest-expiry":
            yield "a redeem from a newer lot before an older one", not all(in_turn)


def _by_op(case: Case, working: list[Moves]) -> list[list[tuple[Command, Moves]]]:
    """Return the earns, the redeems, the refunds and the reads, each with its moves."""
    steps = list(zip(case["commands"], working, strict=True))
    return [[step for step in steps if step[0]["op"] == op] for op in _OPS]


def _is_short(redeem: tuple[Command, Moves]) -> bool:
    return bool(sum([points for _, points in redeem[1]]) < redeem[0]["amount"])
