"""Known faults of points-ledger."""

from .._faults import Catalogue
from .generic_faults import add_generic
from .points_ledger import Account, Command, Lot, Moves, PointsLedger

FAULTS = Catalogue(PointsLedger)
fault = FAULTS.add
_TRACK = "For each redeem, keep what every lot gave and has not had back."


@fault(
    "spent-points-expire",
    "a lot that expires takes all that it was earned with, even what was spent",
    "Keep what is left in each lot, and lose only that.",
)
class SpentExpire(PointsLedger):
    def balance(self, account: Account, day: int) -> int:
        live = set(self.live(account.lots, day))
        spent = sum(lot.earned - lot.holds for lot in account.lots if lot not in live)
        return max(0, super().balance(account, day) - spent)


@fault(
    "refund-charged-again",
    "points that were refunded are taken again with the next redeem",
    "Lower what a redeem stands at when it is refunded, or leave it out of any replay.",
)
class ChargedAgain(PointsLedger):
    def run(self, account: Account, command: Command) -> tuple[int, Moves]:
        refunded = vars(account).setdefault("refunded", [])
        while command["op"] == "redeem" and refunded:
            lot, points = refunded.pop()
            lot.holds -= min(points, lot.holds)
        result, moves = super().run(account, command)
        refunded += moves if command["op"] == "refund" else []
        return result, moves


@fault("newest-lot-first", "the newest lot is spent first", "Spend in the house rules' order.")
class NewestFirst(PointsLedger):
    def queue(self, account: Account, day: int) -> list[Lot]:
        return sorted(super().queue(account, day), key=lambda lot: -lot.number)


@fault(
    "lasting-lots-first",
    "lots that never expire are spent first",
    "A null expiry does not bring a lot forward. Many databases sort nulls first.",
)
class NullsFirst(PointsLedger):
    def queue(self, account: Account, day: int) -> list[Lot]:
        return sorted(super().queue(account, day), key=lambda lot: lot.expires is not None)


@fault(
    "expired-lots-spent",
    "a redeem takes from lots that have expired",
    "Leave expired lots out of a redeem, as of a balance.",
)
class ExpiredSpent(PointsLedger):
    def queue(self, account: Account, day: int) -> list[Lot]:
        return super().queue(account, -1)


@fault(
    "spendable-on-expiry-day",
    "a lot can be spent for a day after it has left the balance",
    "Use one test of expiry for redeems and for balances.",
)
class SpendableLonger(PointsLedger):
    def queue(self, account: Account, day: int) -> list[Lot]:
        return super().queue(account, day - 1)


@fault("whole-balance-refused", "a redeem of exactly the balance is refused", "Accept it.")
class WholeBalanceRefused(PointsLedger):
    def refuses(self, asked: int, available: int) -> bool:
        return asked == available or super().refuses(asked, available)


@fault(
    "refused-redeem-drains",
    "a redeem that is refused still empties the lots",
    "Check the total before any lot is changed.",
)
class RefusedDrains(PointsLedger):
    def redeem(self, account: Account, command: Command) -> Moves:
        moves = super().redeem(account, command)
        for lot in () if moves else self.queue(account, command["day"]):
            lot.holds = 0
        return moves


@fault("refunds-not-summed", "a redeem can be refunded again and again", _TRACK)
class NotSummed(PointsLedger):
    def refund(self, account: Account, command: Command) -> Moves:
        owed = dict(account.owed[command["of"]])
        moves = super().refund(account, command)
        account.owed[command["of"]] = owed
        return moves


@fault(
    "over-refund-trimmed", "a refund of too much gives what is left", "Give 0, and change nothing."
)
class OverRefundTrimmed(PointsLedger):
    def undone(self, owed: dict[Lot, int], amount: int) -> Moves:
        return super().undone(owed, min(amount, sum(owed.values())))


@fault("refund-all-to-one-lot", "a refund goes to one lot, whatever that lot gave", _TRACK)
class AllToOneLot(PointsLedger):
    def undone(self, owed: dict[Lot, int], amount: int) -> Moves:
        return [(lot, amount) for lot, _ in super().undone(owed, amount)[:1]]


@fault(
    "emptied-lots-deleted",
    "a lot is deleted once it is empty, so points refunded to it are lost",
    "Keep an empty lot for as long as a refund can reach it.",
)
class EmptiedDeleted(PointsLedger):
    def redeem(self, account: Account, command: Command) -> Moves:
        moves = super().redeem(account, command)
        account.lots = [lot for lot in account.lots if lot.holds]
        return moves


@fault(
    "expiry-sorted-as-text",
    "a lot that expires on day 100 is spent before one that expires on day 99",
    "Compare days as numbers.",
)
class ExpiryAsText(PointsLedger):
    def queue(self, account: Account, day: int) -> list[Lot]:
        return sorted(super().queue(account, day), key=lambda lot: str(lot.expires))


add_generic(FAULTS, "points-32-bit")
