"""The limits of points-ledger, and the writer of its scripts."""

from itertools import accumulate
from typing import Annotated

from msgspec import Meta

from lastcent.oracles._contracts.points_ledger import Account, Command, PointsLedger
from lastcent.oracles._internal import Natural, Positive, about

from .._draw import Draw
from .._generator import Limits
from .._numbers import NUDGES, any_day, clamp, hinted, magnitude
from .._sources import DrawContext
from .._sources.numbers import signed
from .._sources.shaping import distinct_ids

_LIVES = (1, 2, 3, 7, 30, 31, 90, 365, 366, 730)


class PointsLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest amount in a command")] = 10**12
    max_commands: Annotated[
        int, Meta(ge=2, le=10_000), about("the most commands, closing reads included")
    ] = 200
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
        self.context, self.account = DrawContext(draw), Account()
        self.commands: list[Command] = []
        self.redeems: list[Command] = []
        self.ids = distinct_ids(draw, count if count < 5 else count // 2 + 2, "r")
        self.last_day = max(0, limits.max_day - 2)
        """The last day on which a lot can be earned, expire, and be read the day after."""
        self.day = any_day(draw, self.last_day) if draw.chance(40) else 0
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
            day = self.day + (1 if draw.chance(60) else magnitude(draw, 1, 400))
        self.day = clamp(day, self.day, self.last_day)

    def expiries(self, first: int) -> list[int]:
        return [lot.expires for lot in self.account.lots if lot.expires and lot.expires >= first]

    def amount(self) -> int:
        self.context.numbers.append(signed(self.context, 1, self.limits.max_amount))
        return self.context.numbers[-1]

    def balance(self) -> Command:
        return {"op": "balance", "day": self.day}

    def earn(self) -> Command:
        draw, day, last = self.draw, self.day, self.limits.max_day - 1
        expires = None
        if self.limits.expiry and day < last and not draw.chance(self.lasting):
            coming, way = self.expiries(day + 1), draw.integer(0, 9)
            if draw.chance(self.context.hinted):
                expires = day + hinted(draw, 1, last - day)
            elif coming and way < (4 if self.count < 40 else 8):
                expires = draw.choice(coming) + draw.choice((0, 0, *NUDGES))
            else:
                expires = day + (draw.choice(_LIVES) if way % 3 else magnitude(draw, 1, last - day))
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
