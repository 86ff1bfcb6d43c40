"""Known faults of refund-clawback and points-ledger."""

from dataclasses import replace
from typing import Any

from .._machine import DECIMAL_28, USE_INTEGERS
from .._oracle import Case
from .._rounding import Mode, Ratio
from .faults import GenericFaults, replaces
from .points_ledger import Account, Command, Lot, Moves, PointsLedger
from .refund_clawback import RefundClawback, RefundWorking

_FORMULAS = {
    "half-up": "(2 * n + d) // (2 * d)",
    "half-even": "(2 * n + d) // (2 * d) - (2 * n % (4 * d) == d)",
    "half-down": "(2 * n + d - 1) // (2 * d)",
    "floor": "n // d",
    "ceil": "(n + d - 1) // d",
}
_WITH_DEBT = {"shortfall": ("debt",)}
_LESS_CLAWED = "and subtract what is already clawed."
_BY_METHOD = {
    "cumulative": f"Round the points owed for the running sum, {_LESS_CLAWED}",
    "per-refund": "Stop clawing once the claws add up to the points earned.",
    "remaining": "Round the points kept for what is not yet refunded, take them from those earned, "
    + _LESS_CLAWED,
    "full-only": "Owe nothing until the whole order is refunded and every point then, "
    + _LESS_CLAWED,
    "any-refund": f"Owe every point once anything is refunded, {_LESS_CLAWED}",
}
_TRACK = "For each redeem, keep what every lot gave and has not had back."


def _in_integers(mode: str) -> str:
    return f"Divide with integers: `{_FORMULAS[mode]}` rounds n / d {mode}."


class RefundClawbackFaults(RefundClawback):
    @replaces(
        "claws",
        "Work out the points owed in all, and subtract what is already clawed.",
        fix=lambda rules: _BY_METHOD[rules.method],
    )
    def each_refund_rounded(self, rate: Ratio, working: RefundWorking) -> list[int]:
        """Each refund is rounded on its own, so that the sum can pass the points earned."""
        return [self.points(rate, part) for part, *_ in working]

    @replaces("part_that_counts", "Cap the running sum of refunds at the order total.")
    def refunds_uncapped(self, refund: int, unrefunded: int) -> int:
        """Refunds go on counting past the order total."""
        return refund

    @replaces("part_that_counts", "Count the part of it that fits under the total.")
    def over_refund_skipped(self, refund: int, unrefunded: int) -> int:
        """A refund that would pass the order total is ignored whole."""
        return refund if refund <= unrefunded else 0

    @replaces("points", USE_INTEGERS)
    def points_in_doubles(self, rate: Ratio, cents: int) -> int:
        """earned x refunded / total is worked out in floating point."""
        return self.rounded(*(float(rate[0]) * cents / rate[1]).as_integer_ratio())

    @replaces("rounded", USE_INTEGERS, fix=lambda rules: _in_integers(rules.rounding))
    def quotient_in_doubles(self, top: int, bottom: int, mode: Mode | None = None) -> int:
        """The exact product earned x refunded is divided in floating point."""
        return super().rounded(*(top / bottom).as_integer_ratio(), mode)

    @replaces("points", USE_INTEGERS)
    def share_in_doubles(self, rate: Ratio, cents: int) -> int:
        """The share refunded is taken first, in floating point, then multiplied."""
        return self.rounded(*(rate[0] * (cents / rate[1])).as_integer_ratio())

    @replaces("points", "Multiply before you divide: a third has no exact decimal form.")
    def share_in_decimal(self, rate: Ratio, cents: int) -> int:
        """The share refunded is taken first, to 28 digits, then multiplied."""
        share = DECIMAL_28.divide(cents, rate[1])
        return self.rounded(*DECIMAL_28.multiply(share, rate[0]).as_integer_ratio())

    points_rounded_twice = replace(
        GenericFaults.rounded_twice,
        description="points are rounded to two decimals, and then to a whole point",
    )
    product_64_bit = replace(
        GenericFaults.product_64_bit, description="earned x refunded overflows 64 bits"
    )

    @replaces("claws", "Subtract what earlier refunds have clawed.")
    def claws_cumulative(self, rate: Ratio, working: RefundWorking) -> list[int]:
        """Each claw is the whole amount owed so far."""
        return [owed for *_, owed in working]

    @replaces("answer", "Record the whole claw, however little of it the balance covers.")
    def claws_as_collected(self, case: Case) -> Any:
        """claws lists what the balance could cover, not what is owed."""
        answer, left, claws = super().answer(case), case["balance"], []
        for claw in answer["claws"]:
            claws.append(min(claw, left))
            left -= claws[-1]
        return answer | {"claws": claws}

    @replaces("claws", "Take the points back at every refund, by every route that makes one.")
    def nothing_clawed(self, rate: Ratio, working: RefundWorking) -> list[int]:
        """A refund claws nothing at all, so the member keeps every point."""
        return [0] * len(working)

    @replaces("claws", "Append a claw for every refund, even a claw of 0.")
    def zero_claws_dropped(self, rate: Ratio, working: RefundWorking) -> list[int]:
        """A refund that claws nothing gets no entry in claws."""
        return [claw for claw in super().claws(rate, working) if claw]

    @replaces("collect", "Add each shortfall to the debt.", assumes=_WITH_DEBT)
    def debt_overwritten(self, balance: int, claws: list[int]) -> tuple[int, int]:
        """Each shortfall replaces the debt before it."""
        debt = 0
        for claw in claws:
            balance, short = super().collect(balance, [claw])
            debt = short or debt
        return balance, debt

    @replaces("collect", "Take what the balance has, and owe only the rest.", assumes=_WITH_DEBT)
    def claw_all_or_nothing(self, balance: int, claws: list[int]) -> tuple[int, int]:
        """A claw that the balance cannot cover goes to debt whole."""
        debt = 0
        for claw in claws:
            if claw <= balance:
                balance -= claw
            else:
                debt += claw
        return balance, debt


class PointsLedgerFaults(PointsLedger):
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
