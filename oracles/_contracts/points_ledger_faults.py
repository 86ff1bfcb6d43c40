"""Known faults of points-ledger."""

from .faults import GenericFaults, replaces
from .points_ledger import Account, Command, Lot, Moves, PointsLedger

_TRACK = "For each redeem, keep what every lot gave and has not had back."


class Faults(PointsLedger):
    @replaces("balance", "Keep what is left in each lot, and lose only that.")
    def spent_points_expire(self, account: Account, day: int) -> int:
        """A lot that expires takes all that it was earned with, even what was spent."""
        live = set(self.live(account.lots, day))
        spent = sum(lot.earned - lot.holds for lot in account.lots if lot not in live)
        return max(0, super().balance(account, day) - spent)

    @replaces("run", "Lower a redeem by what is refunded of it, or leave it out of any replay.")
    def refund_charged_again(self, account: Account, command: Command) -> tuple[int, Moves]:
        """Points that were refunded are taken again with the next redeem."""
        refunded = vars(account).setdefault("refunded", [])
        while command["op"] == "redeem" and refunded:
            lot, points = refunded.pop()
            lot.holds -= min(points, lot.holds)
        result, moves = super().run(account, command)
        refunded += moves if command["op"] == "refund" else []
        return result, moves

    @replaces("queue", "Spend in the house rules' order.")
    def newest_lot_first(self, account: Account, day: int) -> list[Lot]:
        """The newest lot is spent first."""
        return sorted(super().queue(account, day), key=lambda lot: -lot.number)

    @replaces("queue", "Don't bring a null expiry forward, as many databases' sorting does.")
    def lasting_lots_first(self, account: Account, day: int) -> list[Lot]:
        """Lots that never expire are spent first."""
        return sorted(super().queue(account, day), key=lambda lot: lot.expires is not None)

    @replaces("queue", "Leave expired lots out of a redeem, as of a balance.")
    def expired_lots_spent(self, account: Account, day: int) -> list[Lot]:
        """A redeem takes from lots that have expired."""
        return super().queue(account, -1)

    @replaces("queue", "Use one test of expiry for redeems and for balances.")
    def spendable_on_expiry_day(self, account: Account, day: int) -> list[Lot]:
        """A lot can be spent for a day after it has left the balance."""
        return super().queue(account, day - 1)

    @replaces("refuses", "Accept it.")
    def whole_balance_refused(self, asked: int, available: int) -> bool:
        """A redeem of exactly the balance is refused."""
        return asked == available or super().refuses(asked, available)

    @replaces("redeem", "Check the total before any lot is changed.")
    def refused_redeem_drains(self, account: Account, command: Command) -> Moves:
        """A redeem that is refused still empties the lots."""
        moves = super().redeem(account, command)
        for lot in () if moves else self.queue(account, command["day"]):
            lot.holds = 0
        return moves

    @replaces("refund", _TRACK)
    def refunds_not_summed(self, account: Account, command: Command) -> Moves:
        """A redeem can be refunded again and again."""
        owed = dict(account.owed[command["of"]])
        moves = super().refund(account, command)
        account.owed[command["of"]] = owed
        return moves

    @replaces("undone", "Give 0, and change nothing.")
    def over_refund_trimmed(self, owed: dict[Lot, int], amount: int) -> Moves:
        """A refund of too much gives what is left."""
        return super().undone(owed, min(amount, sum(owed.values())))

    @replaces("undone", _TRACK)
    def refund_all_to_one_lot(self, owed: dict[Lot, int], amount: int) -> Moves:
        """A refund goes to one lot, whatever that lot gave."""
        return [(lot, amount) for lot, _ in super().undone(owed, amount)[:1]]

    @replaces("redeem", "Keep an empty lot for as long as a refund can reach it.")
    def emptied_lots_deleted(self, account: Account, command: Command) -> Moves:
        """A lot is deleted once it is empty, so points refunded to it are lost."""
        moves = super().redeem(account, command)
        account.lots = [lot for lot in account.lots if lot.holds]
        return moves

    @replaces("queue", "Compare days as numbers.")
    def expiry_sorted_as_text(self, account: Account, day: int) -> list[Lot]:
        """A lot that expires on day 100 is spent before one that expires on day 99."""
        return sorted(super().queue(account, day), key=lambda lot: str(lot.expires))

    points_32_bit = GenericFaults.answer_32_bit
