"""points-ledger: points or credits that are spent, refunded and expire."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from .._oracle import Case, Field, Law, Positive, Record, Step, about
from .base import BuiltIn, DayNumber

Order = Literal["soonest-expiry", "oldest"]
ExpiryDay = Literal["gone", "usable"]
Shortfall = Literal["reject", "partial"]
RefundOrder = Literal["last-taken", "first-taken"]
Reissue = Literal["none", "expired", "all"]
Command = dict[str, Any]


class Earn(Record, frozen=True, tag_field="op", tag="earn"):
    day: DayNumber
    amount: Positive
    expires: DayNumber | None


class Redeem(Record, frozen=True, tag_field="op", tag="redeem"):
    day: DayNumber
    id: str
    amount: Positive


class Refund(Record, frozen=True, tag_field="op", tag="refund"):
    day: DayNumber
    of: str
    amount: Positive


class ReadBalance(Record, frozen=True, tag_field="op", tag="balance"):
    day: DayNumber


class PointsScript(Record, frozen=True):
    commands: list[ReadBalance | Earn | Redeem | Refund]


class PointsRules(Record, frozen=True):
    order: Annotated[Order, about("which lot is spent first")] = "soonest-expiry"
    expiry_day: Annotated[ExpiryDay, about("a lot on the day that it expires")] = "gone"
    shortfall: Annotated[Shortfall, about("a redeem of more than there is")] = "reject"
    refund_order: Annotated[RefundOrder, about("which points a part refund undoes")] = "last-taken"
    reissue: Annotated[Reissue, about("which refunded points form a new lot")] = "none"
    reissue_life: Annotated[Positive | None, about("the days until that lot expires")] = None


@dataclass(slots=True, eq=False)
class Lot:
    number: int
    earned: int
    holds: int
    expires: int | None


Moves = list[tuple[Lot, int]]
"""The lots that a command took from or gave to, each with its points."""


class Account:
    def __init__(self) -> None:
        self.lots: list[Lot] = []
        self.owed: dict[str, dict[Lot, int]] = {}
        """For each redeem, in the order taken, what each lot gave and has not had back."""

    def add_lot(self, points: int, expires: int | None) -> Lot:
        self.lots.append(lot := Lot(len(self.lots) + 1, points, points, expires))
        return lot


class PointsLedger(BuiltIn[PointsScript, list[int], PointsRules]):
    statement = (
        "Commands run in order on an empty account, and each gives a number. An earn makes a lot, "
        "which is gone on its day expires. A redeem empties the live lots, soonest expiry first, "
        "or gives 0 if they hold too little. A refund puts points back where its redeem took "
        "them, last taken first, or gives 0 if less is left to refund. Points refunded to an "
        "expired lot are lost. A balance is what the live lots hold."
    )
    example = {
        "commands": [
            {"op": "earn", "day": 0, "amount": 100, "expires": 30},
            {"op": "earn", "day": 5, "amount": 50, "expires": None},
            {"op": "redeem", "day": 10, "id": "r1", "amount": 120},
            {"op": "refund", "day": 12, "of": "r1", "amount": 40},
            {"op": "balance", "day": 12},
            {"op": "balance", "day": 30},
            {"op": "balance", "day": 31},
        ]
    }
    fields = {"results": Field("point", "the issuer gives points away", "the member loses points")}
    alternatives = {"reissue_life": (None, 30, 90, 365)}

    def solve(self, case: Case) -> tuple[list[int], list[Moves]]:
        account = Account()
        steps = [self.run(account, command) for command in case["commands"]]
        return [result for result, _ in steps], [moves for _, moves in steps]

    def run(self, account: Account, command: Command) -> tuple[int, Moves]:
        op = command["op"]
        if op == "balance":
            return self.balance(account, command["day"]), []
        if op == "earn":
            lot = account.add_lot(command["amount"], command["expires"])
            return lot.earned, [(lot, lot.earned)]
        moves = (self.redeem if op == "redeem" else self.refund)(account, command)
        return sum([points for _, points in moves]), moves

    def live(self, lots: list[Lot], day: int) -> list[Lot]:
        gone_by = day if self.rules.expiry_day == "gone" else day - 1
        return [lot for lot in lots if lot.expires is None or lot.expires > gone_by]

    def balance(self, account: Account, day: int) -> int:
        return sum([lot.holds for lot in self.live(account.lots, day)])

    def queue(self, account: Account, day: int) -> list[Lot]:
        """Return the lots in the order that they are spent. On a tie, the oldest is first."""
        lots = [lot for lot in self.live(account.lots, day) if lot.holds]
        if len(lots) > 1 and self.rules.order == "soonest-expiry":
            lots.sort(key=lambda lot: (lot.expires is None, lot.expires))
        return lots

    def redeem(self, account: Account, command: Command) -> Moves:
        holdings = [(lot, lot.holds) for lot in self.queue(account, command["day"])]
        is_refused = self.refuses(command["amount"], sum([points for _, points in holdings]))
        moves = [] if is_refused else first_points(holdings, command["amount"])
        for lot, points in moves:
            lot.holds -= points
        account.owed[command["id"]] = dict(moves)
        return moves

    def refuses(self, asked: int, available: int) -> bool:
        return asked > available and self.rules.shortfall == "reject"

    def refund(self, account: Account, command: Command) -> Moves:
        owed, day, rules = account.owed[command["of"]], command["day"], self.rules
        moves, reissued = self.undone(owed, command["amount"]), 0
        for lot, points in moves:
            owed[lot] -= points
            if rules.reissue == "all" or (rules.reissue == "expired" and not self.live([lot], day)):
                reissued += points
            else:
                lot.holds += points
        if reissued:
            account.add_lot(reissued, rules.reissue_life and day + rules.reissue_life)
        return moves

    def undone(self, owed: dict[Lot, int], amount: int) -> Moves:
        """Return what a refund gives back to each lot: nothing, if it asks for too much."""
        if amount > sum(owed.values()):
            return []
        taken = list(owed.items())
        in_order = taken[::-1] if self.rules.refund_order == "last-taken" else taken
        return first_points(in_order, amount)

    def problems(self, case: Case) -> Iterator[str]:
        today, ids = 0, set()
        for index, command in enumerate(case["commands"]):
            if command["day"] < today:
                yield f"commands[{index}].day: days never go down"
            today, op = command["day"], command["op"]
            if op == "earn" and command["expires"] is not None and command["expires"] <= today:
                yield f"commands[{index}].expires: expected a later day, or null"
            if op == "refund" and command["of"] not in ids:
                yield f"commands[{index}].of: no earlier redeem has this id"
            if op == "redeem" and command["id"] in ids:
                yield f"commands[{index}].id: an earlier redeem has this id"
            ids.add(command.get("id"))

    def describe(self, case: Case) -> list[str]:
        # The working lists the commands.
        return ["the commands below"]

    def explain(self, case: Case) -> Iterator[Step]:
        steps = zip(case["commands"], *self.solve(case), strict=True)
        for index, (command, result, moves) in enumerate(steps):
            text = f"[{index}] day {command['day']}: {_told(command, moves)} -> {result}"
            yield Step(f"results[{index}]", text)

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        commands, results = case["commands"], answer["results"]
        yield Law("each command has one result", ("results",), len(results) == len(commands))
        book, reads = 0, []
        for command, result in zip(commands, results, strict=False):
            if command["op"] == "balance":
                reads.append((result, book))
            else:
                book += -result if command["op"] == "redeem" else result
        law = "a balance is from 0 to what was earned, less redeemed, plus refunded"
        yield Law(law, ("results",), all(0 <= balance <= most for balance, most in reads))
        if not any(command.get("expires") for command in commands) and not self.rules.reissue_life:
            holds = all(balance == most for balance, most in reads)
            yield Law("no point is lost when nothing expires", ("results",), holds)


def first_points(holdings: Moves, wanted: int) -> Moves:
    """Take up to `wanted` points, all of each holding before any of the next."""
    moves = []
    for lot, points in holdings:
        if points and wanted:
            moves.append((lot, min(points, wanted)))
            wanted -= moves[-1][1]
    return moves


def _told(command: Command, moves: Moves) -> str:
    if command["op"] == "balance":
        return "balance"
    if command["op"] == "earn":
        expiry = "never expires" if command["expires"] is None else f"expires {command['expires']}"
        return f"earn {command['amount']} as lot {moves[0][0].number}, which {expiry}"
    lots = ", ".join(f"{points} of lot {lot.number}" for lot, points in moves)
    named = f"as {command['id']}" if command["op"] == "redeem" else f"of {command['of']}"
    return f"{command['op']} {command['amount']} {named} ({lots or 'too little is left'})"
