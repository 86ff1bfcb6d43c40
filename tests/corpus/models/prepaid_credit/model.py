# ruff: noqa: E501, RET503, SIM102
from lastcent.oracles import Choice, Money, Number, Ref, command, model, read

AMOUNT = Money(1, 10**7)
ACCOUNT = Choice("ops", "ads", "travel")
DAILY_CAP = 500_000


@model(idempotent=True, concurrent=True, durable=True)
class PrepaidCredit:
    """Prepaid accounts, each of which may go below zero by its credit limit. A reservation is
    settled once, for at most its amount, or is cancelled, or expires. Transfers cannot draw on
    credit, and an account may send 5,000.00 a day."""

    def __init__(self):
        self.posted = {"ops": 0, "ads": 0, "travel": 0}
        self.limits = {"ops": 0, "ads": 0, "travel": 0}
        self.sent, self.reservations, self.today = {}, {}, 0

    def _reserved(self, account):
        return sum(
            kept["amount"]
            for kept in self.reservations.values()
            if kept["account"] == account and self.today < kept["ends"]
        )

    @command(account=ACCOUNT, amount=AMOUNT)
    def top_up(self, account, amount):
        self.posted[account] += amount

    @command(account=ACCOUNT, limit=Money(0, 10**7))
    def set_limit(self, account, limit):
        if self.posted[account] - self._reserved(account) + limit < 0:
            return "in-use"
        self.limits[account] = limit

    @command(account=ACCOUNT, amount=AMOUNT, days=Number(1, 30))
    def reserve(self, id, account, amount, days):
        if amount > self.spendable(account):
            return "insufficient"
        self.reservations[id] = {"account": account, "amount": amount, "ends": self.today + days}

    @command(reservation=Ref("reserve"), amount=AMOUNT)
    def settle(self, reservation, amount):
        kept = self.reservations.get(reservation)
        if not kept or self.today >= kept["ends"]:
            return "closed"
        if amount > kept["amount"]:
            return "too-much"
        self.posted[kept["account"]] -= amount
        del self.reservations[reservation]

    @command(reservation=Ref("reserve"))
    def cancel(self, reservation):
        kept = self.reservations.get(reservation)
        if not kept or self.today >= kept["ends"]:
            return "closed"
        del self.reservations[reservation]

    @command(source=ACCOUNT, to=ACCOUNT, amount=AMOUNT)
    def transfer(self, source, to, amount):
        if source == to:
            return "same-account"
        if amount > self.posted[source] - self._reserved(source):
            return "insufficient"
        if self.sent.get(source, 0) + amount > DAILY_CAP:
            return "over-cap"
        self.sent[source] = self.sent.get(source, 0) + amount
        self.posted[source] -= amount
        self.posted[to] += amount

    @command(days=Number(1, 10))
    def wait(self, days):
        self.today += days
        self.sent = {}

    @read(account=ACCOUNT)
    def balance(self, account):
        return self.posted[account]

    @read(account=ACCOUNT)
    def spendable(self, account):
        return self.posted[account] + self.limits[account] - self._reserved(account)
