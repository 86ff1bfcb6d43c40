# ruff: noqa: E501, RET503, SIM102
from lastcent.oracles import Choice, Money, Number, Ref, command, model, read, rounded

AMOUNT = Money(1, 10**8)
BUYER = Choice("ann", "bob")


@model(idempotent=True, concurrent=True, durable=True)
class MarketplaceEscrow:
    """Buyers' money is held for 14 days and captured in parts for one seller, less a fee of 2.9%.
    A hold closes when it is released or wholly captured. Refunds give the fee back pro rata,
    and may leave the seller in debt."""

    def __init__(self):
        self.cash = {"ann": 0, "bob": 0}
        self.holds, self.captures = {}, {}
        self.seller, self.fees, self.today = 0, 0, 0

    @command(buyer=BUYER, amount=AMOUNT)
    def fund(self, buyer, amount):
        self.cash[buyer] += amount

    @command(buyer=BUYER, amount=AMOUNT)
    def hold(self, id, buyer, amount):
        if amount > self.available(buyer):
            return "insufficient"
        self.holds[id] = {"buyer": buyer, "left": amount, "ends": self.today + 14}

    @command(hold=Ref("hold"), amount=AMOUNT)
    def capture(self, id, hold, amount):
        left = self.held(hold)
        if left == 0:
            return "closed"
        if amount > left:
            return "too-much"
        held = self.holds[hold]
        fee = rounded(amount * 29 / 1000, "half-up", "fee")
        held["left"] -= amount
        self.cash[held["buyer"]] -= amount
        self.seller += amount - fee
        self.fees += fee
        self.captures[id] = {
            "buyer": held["buyer"],
            "amount": amount,
            "fee": fee,
            "refunded": 0,
            "fee_back": 0,
        }

    @command(hold=Ref("hold"))
    def release(self, hold):
        if self.held(hold) == 0:
            return "closed"
        self.holds[hold]["left"] = 0

    @command(capture=Ref("capture"), amount=AMOUNT)
    def refund(self, capture, amount):
        paid = self.captures.get(capture)
        if not paid:
            return "unknown"
        if paid["refunded"] + amount > paid["amount"]:
            return "too-much"
        paid["refunded"] += amount
        back = paid["fee"] * paid["refunded"] // paid["amount"] - paid["fee_back"]
        paid["fee_back"] += back
        self.cash[paid["buyer"]] += amount
        self.seller -= amount - back
        self.fees -= back

    @command(amount=AMOUNT)
    def payout(self, amount):
        if amount > self.seller:
            return "insufficient"
        self.seller -= amount

    @command(days=Number(1, 20))
    def wait(self, days):
        self.today += days

    @read(buyer=BUYER)
    def available(self, buyer):
        return self.cash[buyer] - sum(
            held["left"]
            for held in self.holds.values()
            if held["buyer"] == buyer and self.today < held["ends"]
        )

    @read(hold=Ref("hold"))
    def held(self, hold):
        held = self.holds.get(hold)
        if not held or self.today >= held["ends"]:
            return 0
        return held["left"]

    @read()
    def takings(self):
        return {"seller": self.seller, "fees": self.fees}
