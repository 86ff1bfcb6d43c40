"""The model of docs/models.md, with refunds: what `card_accounts.py` is checked against."""
# ruff: noqa: RET503

from lastcent.oracles import Money, Number, Ref, command, model, read

AMOUNT = Money(1, 10**9)


@model(idempotent=True, concurrent=True, durable=True)
class CardAccount:
    """A balance, with holds that expire."""

    def __init__(self, *, hold_days=7):
        self.posted, self.holds, self.today, self.hold_days = 0, {}, 0, hold_days
        self.refundable = {}

    @command(amount=AMOUNT)
    def deposit(self, amount):
        self.posted += amount

    @command(amount=AMOUNT)
    def authorise(self, id, amount):
        if amount > self.available():
            return "insufficient"
        self.holds[id] = {"left": amount, "ends": self.today + self.hold_days}

    @command(hold=Ref("authorise"), amount=AMOUNT)
    def capture(self, id, hold, amount):
        held = self.holds.get(hold)
        if not held or self.today >= held["ends"] or amount > held["left"]:
            return "rejected"
        held["left"] -= amount
        self.posted -= amount
        self.refundable[id] = amount

    @command(capture=Ref("capture"), amount=AMOUNT)
    def refund(self, capture, amount):
        if amount > self.refundable.get(capture, 0):
            return "rejected"
        self.refundable[capture] -= amount
        self.posted += amount

    @command(days=Number(1, 10))
    def wait(self, days):
        self.today += days

    @read()
    def available(self):
        return self.posted - sum(
            held["left"] for held in self.holds.values() if self.today < held["ends"]
        )
