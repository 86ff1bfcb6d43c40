"""Cases for points-ledger."""

from collections.abc import Iterator
from itertools import product

from lastcent.oracles._contracts.points_ledger import Command, Moves, PointsLedger
from lastcent.oracles._internal import Case, Choice

from .._built_in_cases import Bounds, BuiltInCases, Facts
from .._draw import Draw
from .._generator import Family, NothingToGenerate
from .._numbers import long_length
from .._sources.shaping import Filled, Id
from .points_ledger_writer import PointsLimits, PointsWriter


class PointsCases(BuiltInCases[PointsLedger, PointsLimits]):
    derives_situations = True
    harder_percent = 20

    def __init__(self, oracle: PointsLedger, limits: PointsLimits) -> None:
        super().__init__(oracle, limits)
        if not (limits.no_expiry or limits.expiry):
            raise NothingToGenerate("with expiry and no_expiry both false, nothing can be earned")
        if not limits.no_expiry and (limits.max_day < 2 or limits.max_commands < 4):
            raise NothingToGenerate(
                "a lot that expires needs max_day=2 and max_commands=4, or more"
            )

    def bounds(self) -> Bounds:
        ids: Bounds = dict.fromkeys(("id", "of"), Filled(Id(), "r"))
        return ids if self.limits.expiry else {**ids, "expires": Choice(None).limited_by("expiry")}

    def families(self) -> dict[Family, int]:
        return {self.drawn: 79, self.long: 1}

    def drawn(self, draw: Draw) -> Case:
        return self.script(draw, draw.choice((3, 4, 4, 5, 5, 6, 7, 8, 9, 14)))

    def long(self, draw: Draw) -> Case:
        return self.script(draw.bulk(), long_length(draw, 2, self.limits.max_commands))

    def script(self, draw: Draw, count: int) -> Case:
        writer = PointsWriter(draw, self.oracle, self.limits, min(count, self.limits.max_commands))
        return self.finished(writer.script())

    def tiny(self) -> Iterator[Case]:
        def earn(expires: int | None) -> Command:
            return {"op": "earn", "day": 0, "amount": 2, "expires": expires}

        for first, second, taken, day, back, later in product(
            (None, 2, 3), (None, 2), (1, 3, 4, 5), (1, 2), (1, 3), (0, 1)
        ):
            redeem = {"op": "redeem", "day": day, "id": "r", "amount": taken}
            refund = {"op": "refund", "day": day + later, "of": "r", "amount": back}
            commands = [earn(first), earn(second), redeem, refund]
            yield self.repair({"commands": commands[: 3 + self.limits.refunds]})

    def repair(self, case: Case) -> Case:
        """Keep days in order and refunds behind their redeems, and end on the closing reads."""
        commands, today = list[Command](), 0
        asked: dict[str, int] = {}
        for command in case["commands"]:
            op, today = command["op"], max(today, command["day"])
            if command["day"] < today:
                command = command | {"day": today}
            if op == "earn" and (expires := command["expires"]) is not None:
                # The day after it expires is read too.
                expires = min(max(expires, today + 1), self.limits.max_day - 1)
                if expires <= today:
                    continue
                if expires != command["expires"]:
                    command = command | {"expires": expires}
            elif op == "redeem":
                if command["id"] in asked:
                    command = command | {"id": f"r{len(asked)}-{len(commands)}"}
                asked[command["id"]] = command["amount"]
            elif op == "refund":
                if command["of"] not in asked:
                    continue
                if not self.limits.part_refunds:
                    command = command | {"amount": asked[command["of"]]}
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
        if rules.reissue != "none" and rules.reissue_life:
            expiries |= {
                row["day"] + rules.reissue_life for row in commands if row["op"] == "refund"
            }
        days = {day + after for day in expiries if day >= today for after in (0, 1)}
        days = {day for day in days if day <= self.limits.max_day}
        days |= {today, *(command["day"] for command in commands[end:])}
        return commands[:end] + [{"op": "balance", "day": day} for day in sorted(days)]

    def joint_breach(self, case: Case, working: list[Moves]) -> str | None:
        limits = self.limits
        if limits.no_expiry and limits.over_redeem and limits.refunds and limits.part_refunds:
            return None
        asked = {}
        for command, moves in zip(case["commands"], working, strict=True):
            op = command["op"]
            if op == "earn" and not limits.no_expiry and command["expires"] is None:
                return "no_expiry"
            if op == "redeem":
                asked[command["id"]] = command["amount"]
                if not limits.over_redeem and _points(moves) < command["amount"]:
                    return "over_redeem"
            elif op == "refund":
                if not limits.refunds:
                    return "refunds"
                if not limits.part_refunds and command["amount"] != asked[command["of"]]:
                    return "part_refunds"
        return None

    def facts(self, case: Case, working: list[Moves]) -> Facts:
        steps = list(zip(case["commands"], working, strict=True))
        earns, redeems, refunds, reads = (
            [step for step in steps if step[0]["op"] == op]
            for op in ("earn", "redeem", "refund", "balance")
        )
        taken = {redeem["id"]: moves for redeem, moves in redeems}
        pairs = [(moves[0][0], moves[1][0]) for moves in taken.values() if len(moves) > 1]
        expiries = {earn["expires"] for earn, _ in earns}
        spent_from = {lot.expires for moves in taken.values() for lot, _ in moves}
        paid = [(refund, moves) for refund, moves in refunds if moves]
        moved = [command["op"] for command, moves in steps if moves]
        facts: Facts = {
            "a redeem from several lots": any(a.number < b.number for a, b in pairs),
            "a redeem from two lots that expire together": any(
                a.expires and a.expires == b.expires for a, b in pairs
            ),
            "a redeem of more than there is": any(
                _points(moves) < redeem["amount"] for redeem, moves in redeems
            ),
            "a redeem on the day that a lot expires": any(r["day"] in expiries for r, _ in redeems),
            "a balance after a lot that was spent from has expired": any(
                read["day"] - 1 in spent_from for read, _ in reads
            ),
            "a part refund of a redeem from several lots": any(
                len(moves) < len(taken[refund["of"]]) for refund, moves in paid
            ),
            "a second refund of one redeem": len({refund["of"] for refund, _ in paid}) < len(paid),
            "a refund of more than is left": len(paid) < len(refunds),
            "a refund to an expired lot": any(
                not self.oracle.live([moves[0][0]], refund["day"]) for refund, moves in paid
            ),
            "a redeem after a refund": paid and "redeem" in moved[moved.index("refund") :],
            "an amount past 2^32": any(earn["amount"] > 2**32 for earn, _ in earns),
            "nearly the most commands": 10 * len(steps) >= 9 * self.limits.max_commands,
        }
        if self.oracle.rules.order == "soonest-expiry":
            is_out_of_turn = any(a.number > b.number for a, b in pairs)
            facts["a redeem from a newer lot before an older one"] = is_out_of_turn
        return facts


def _points(moves: Moves) -> int:
    return sum([points for _, points in moves])
