# ruff: noqa: E501, RET503, SIM102
from lastcent.oracles import Choice, Money, Number, Ref, command, model, read, rounded

AMOUNT = Money(1, 10**8)


@model(idempotent=True, concurrent=True, durable=True)
class PaymentsLedger:
    """A buyer pays a merchant through holds, which last 10 days. A hold is captured in parts, and a final
    capture releases the rest. The platform takes 2.9% of each capture. A capture can be refunded in parts
    for 45 days, and the fee goes back in proportion to all that has been refunded."""

    def __init__(self):
        self.buyer, self.merchant, self.fees, self.today = 0, 0, 0, 0
        self.holds, self.captures = {}, {}

    def live(self, hold):
        held = self.holds.get(hold)
        return held if held and held["left"] > 0 and self.today < held["ends"] else None

    def reserved(self):
        return sum(held["left"] for held in self.holds.values() if self.today < held["ends"])

    @command(amount=AMOUNT)
    def fund(self, amount):
        self.buyer += amount

    @command(amount=AMOUNT)
    def place(self, id, amount):
        if amount > self.buyer - self.reserved():
            return "insufficient"
        self.holds[id] = {"left": amount, "ends": self.today + 10}

    @command(hold=Ref("place"), amount=AMOUNT, final=Choice(False, True))
    def capture(self, id, hold, amount, final):
        held = self.live(hold)
        if not held:
            return "closed"
        if amount > held["left"]:
            return "too_much"
        fee = rounded(amount * 29 / 1000, "half-up", "fee")
        held["left"] = 0 if final else held["left"] - amount
        self.buyer -= amount
        self.merchant += amount - fee
        self.fees += fee
        self.captures[id] = {
            "amount": amount,
            "fee": fee,
            "refunded": 0,
            "returned": 0,
            "day": self.today,
        }

    @command(hold=Ref("place"))
    def void(self, hold):
        held = self.live(hold)
        if not held:
            return "closed"
        held["left"] = 0

    @command(payment=Ref("capture"), amount=AMOUNT)
    def refund(self, payment, amount):
        paid = self.captures.get(payment)
        if not paid:
            return "unknown"
        if self.today >= paid["day"] + 45:
            return "too_late"
        if amount > paid["amount"] - paid["refunded"]:
            return "too_much"
        paid["refunded"] += amount
        back = paid["fee"] * paid["refunded"] // paid["amount"] - paid["returned"]
        paid["returned"] += back
        self.buyer += amount
        self.merchant -= amount - back
        self.fees -= back
        return {"refundable": paid["amount"] - paid["refunded"]}

    @command(days=Number(1, 20))
    def wait(self, days):
        self.today += days

    @read()
    def balances(self):
        return {
            "available": self.buyer - self.reserved(),
            "held": self.reserved(),
            "merchant": self.merchant,
            "fees": self.fees,
        }

    @read(hold=Ref("place"))
    def remaining(self, hold):
        held = self.live(hold)
        return held["left"] if held else 0
