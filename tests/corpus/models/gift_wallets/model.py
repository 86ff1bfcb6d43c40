# ruff: noqa: E501, RET503, SIM102
from lastcent.oracles import Choice, Money, Number, Ref, command, model, read

WHO = Choice("ann", "bob", "cat")
AMOUNT = Money(1, 300_000)
CAP, DAILY, FREE, FEE, WINDOW = 500_000, 200_000, 2, 35, 14


@model(idempotent=True, concurrent=True, durable=True)
class GiftWallets:
    """Three wallets, each of at most 5,000.00. A wallet may send 2,000.00 a day, and pays 0.35 for each
    transfer after its second of the day. A frozen wallet cannot spend or send. A transfer can be reversed
    once, within 14 days. The fee is kept, and the amount no longer counts against the day it was sent."""

    def __init__(self):
        self.balance = {"ann": 0, "bob": 0, "cat": 0}
        self.sent = {"ann": 0, "bob": 0, "cat": 0}
        self.count = {"ann": 0, "bob": 0, "cat": 0}
        self.frozen = {"ann": False, "bob": False, "cat": False}
        self.transfers, self.fees, self.today = {}, 0, 0

    @command(wallet=WHO, amount=AMOUNT)
    def load(self, wallet, amount):
        if self.balance[wallet] + amount > CAP:
            return "over_cap"
        self.balance[wallet] += amount

    @command(wallet=WHO, amount=AMOUNT)
    def spend(self, wallet, amount):
        if self.frozen[wallet]:
            return "frozen"
        if amount > self.balance[wallet]:
            return "insufficient"
        self.balance[wallet] -= amount

    @command(payer=WHO, payee=WHO, amount=AMOUNT)
    def transfer(self, id, payer, payee, amount):
        if payer == payee:
            return "same_wallet"
        if self.frozen[payer]:
            return "frozen"
        fee = FEE if self.count[payer] >= FREE else 0
        if amount + fee > self.balance[payer]:
            return "insufficient"
        if self.sent[payer] + amount > DAILY:
            return "over_limit"
        if self.balance[payee] + amount > CAP:
            return "over_cap"
        self.balance[payer] -= amount + fee
        self.balance[payee] += amount
        self.fees += fee
        self.sent[payer] += amount
        self.count[payer] += 1
        self.transfers[id] = {
            "payer": payer,
            "payee": payee,
            "amount": amount,
            "day": self.today,
            "reversed": False,
        }

    @command(original=Ref("transfer"))
    def reverse(self, original):
        made = self.transfers.get(original)
        if not made:
            return "unknown"
        if made["reversed"]:
            return "already_reversed"
        if self.today >= made["day"] + WINDOW:
            return "too_late"
        if made["amount"] > self.balance[made["payee"]]:
            return "insufficient"
        if self.balance[made["payer"]] + made["amount"] > CAP:
            return "over_cap"
        made["reversed"] = True
        self.balance[made["payee"]] -= made["amount"]
        self.balance[made["payer"]] += made["amount"]
        if made["day"] == self.today:
            self.sent[made["payer"]] -= made["amount"]

    @command(wallet=WHO, frozen=Choice(False, True))
    def set_frozen(self, wallet, frozen):
        self.frozen[wallet] = frozen

    @command(days=Number(1, 10))
    def wait(self, days):
        self.today += days
        self.sent = {"ann": 0, "bob": 0, "cat": 0}
        self.count = {"ann": 0, "bob": 0, "cat": 0}

    @read()
    def balances(self):
        return {**self.balance, "fees": self.fees}

    @read(wallet=WHO)
    def allowance(self, wallet):
        return 0 if self.frozen[wallet] else DAILY - self.sent[wallet]
