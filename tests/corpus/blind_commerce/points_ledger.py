"""Ten faulty implementations of points-ledger, under its default rules.

The set is model-written from the contracts alone, with no sight of the generators or oracles.
Each public function is the right implementation with one step changed.
"""

import math
from types import SimpleNamespace


class _Account:
    def __init__(self):
        self.lots, self.redemptions, self.day = [], {}, 0

    def run(self, x):
        results = []
        for command in x["commands"]:
            self.day = command["day"]
            results.append(getattr(self, command["op"])(command))
        return results

    def is_live(self, lot):
        return lot.expires is None or self.day < lot.expires

    def rank(self, lot):
        return math.inf if lot.expires is None else lot.expires

    def queue(self):
        return sorted((lot for lot in self.lots if lot.holds and self.is_live(lot)), key=self.rank)

    def earn(self, command):
        self.lots.append(SimpleNamespace(holds=command["amount"], expires=command["expires"]))
        return command["amount"]

    def balance(self, command):
        return sum(lot.holds for lot in self.lots if self.is_live(lot))

    def redeem(self, command):
        amount = wanted = command["amount"] if command["amount"] <= self.balance(command) else 0
        draws = []
        for lot in self.queue():
            points = min(wanted, lot.holds)
            lot.holds -= points
            wanted -= points
            draws.append(SimpleNamespace(lot=lot, owed=points))
        self.redemptions[command["id"]] = SimpleNamespace(day=self.day, left=amount, draws=draws)
        return amount

    def refund(self, command):
        redemption, wanted = self.redemptions[command["of"]], command["amount"]
        if wanted > redemption.left:
            return 0
        redemption.left -= wanted
        for draw in reversed(redemption.draws):
            points = min(wanted, draw.owed)
            wanted -= points
            if points:
                self.put_back(redemption, draw, points)
        return command["amount"]

    def put_back(self, redemption, draw, points):
        draw.owed -= points
        draw.lot.holds += points


def never_sorts_as_day_9999(x):
    """A lot that never expires is sorted as day 9999, ahead of lots that expire later."""

    class Account(_Account):
        def rank(self, lot):
            return 9999 if lot.expires is None else lot.expires

    return Account().run(x)


def expiry_sorted_as_text(x):
    """Expiry days are sorted as text, so day 100 is spent before day 99."""

    class Account(_Account):
        def rank(self, lot):
            return "never" if lot.expires is None else str(lot.expires)

    return Account().run(x)


def part_refunds_forget_their_lots(x):
    """Each part refund starts again at the last lot taken, whatever it has had back."""

    class Account(_Account):
        def put_back(self, redemption, draw, points):
            draw.lot.holds += points

    return Account().run(x)


def lost_points_refundable_again(x):
    """Points refunded to an expired lot are not counted as refunded."""

    class Account(_Account):
        def put_back(self, redemption, draw, points):
            if self.is_live(draw.lot):
                super().put_back(redemption, draw, points)
            else:
                redemption.left += points

    return Account().run(x)


def refilled_lot_joins_the_back(x):
    """A lot that was emptied and refilled on a later day is spent after all the others."""

    class Account(_Account):
        def rank(self, lot):
            return hasattr(lot, "requeued"), super().rank(lot)

        def put_back(self, redemption, draw, points):
            if draw.lot.holds == 0 and self.day > redemption.day:
                draw.lot.requeued = True
            super().put_back(redemption, draw, points)

    return Account().run(x)


def redeem_reads_one_page_of_lots(x):
    """A redeem takes from the first 25 lots only, and what it needs beyond them is free."""

    class Account(_Account):
        def queue(self):
            return super().queue()[:25]

    return Account().run(x)


def refund_on_expiry_day_survives(x):
    """Points refunded on their lot's expiry day miss that day's sweep, and never expire."""

    class Account(_Account):
        def put_back(self, redemption, draw, points):
            super().put_back(redemption, draw, points)
            if draw.lot.expires == self.day:
                self.earn({"amount": points, "expires": None})

    return Account().run(x)


def equal_refund_taken_for_a_retry(x):
    """A refund with the same day, redemption and amount as an earlier one replays its result."""
    replies = {}

    class Account(_Account):
        def refund(self, command):
            key = command["day"], command["of"], command["amount"]
            if key not in replies:
                replies[key] = super().refund(command)
            return replies[key]

    return Account().run(x)


def old_redemptions_archived(x):
    """A redemption more than two years old is archived, and its refunds give 0."""

    class Account(_Account):
        def refund(self, command):
            archived = self.day - self.redemptions[command["of"]].day > 730
            return 0 if archived else super().refund(command)

    return Account().run(x)


def refused_refund_closes_redemption(x):
    """A refund refused only because of earlier refunds marks the redemption as used up."""
    refunded = {}

    class Account(_Account):
        def refund(self, command):
            redemption, before = self.redemptions[command["of"]], refunded.get(command["of"], 0)
            if redemption.left < command["amount"] <= redemption.left + before:
                redemption.left = 0
            result = super().refund(command)
            refunded[command["of"]] = before + result
            return result

    return Account().run(x)
