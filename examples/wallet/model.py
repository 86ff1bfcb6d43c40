"""What a wallet service must do. The kit writes the scripts, retries, races and kills."""

from lastcent.oracles import Choice, Money, Ref, command, model, read, require

AMOUNT = Money(1, 10**12)
OWNER = Choice("ann", "bob")


@model(idempotent=True, concurrent=True, durable=True)
class Wallet:
    """Two wallets, with transfers between them, and holds that are captured in parts."""

    def __init__(self):
        self.funds = {"ann": 0, "bob": 0}
        self.holds = {}

    @command(owner=OWNER, amount=AMOUNT)
    def deposit(self, owner, amount):
        self.funds[owner] += amount

    @command(payer=OWNER, payee=OWNER, amount=AMOUNT)
    def transfer(self, payer, payee, amount):
        require(payer != payee)
        if amount > self.funds[payer]:
            return "rejected"
        self.funds[payer] -= amount
        self.funds[payee] += amount
        return "ok"

    @command(owner=OWNER, amount=AMOUNT)
    def reserve(self, id, owner, amount):
        if amount > self.funds[owner]:
            return "rejected"
        self.funds[owner] -= amount
        self.holds[id] = amount
        return "ok"

    @command(hold=Ref("reserve"), amount=AMOUNT)
    def capture(self, hold, amount):
        if amount > self.holds.get(hold, 0):
            return "rejected"
        self.holds[hold] -= amount
        return "ok"

    @read()
    def balances(self):
        return {**self.funds, "held": sum(self.holds.values())}
