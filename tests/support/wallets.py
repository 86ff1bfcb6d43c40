"""A small model, a right target for it, and the contract of any model."""

from collections import defaultdict
from functools import cache

from lastcent.conformance._contracts.models import model_contract
from lastcent.conformance._contracts.own_rules import _Mistake
from lastcent.oracles import (
    Choice,
    Money,
    command,
    model,
    read,
    require,
    rounded,
)

AMOUNT = Money(1, 10**9)
contract_of = cache(lambda cls: model_contract(cls, _Mistake))


@model(idempotent=True, concurrent=True)
class Wallet:
    def __init__(self, *, fee=0.029):
        self.balances, self.fee = defaultdict(lambda: 0), fee

    @command(account=Choice("a", "b"), amount=AMOUNT)
    def deposit(self, account, amount):
        self.balances[account] += amount - rounded(amount * self.fee, "half-up")

    @command(account=Choice("a", "b"), amount=AMOUNT)
    def withdraw(self, account, amount):
        if amount > self.balances[account]:
            return "insufficient"
        self.balances[account] -= amount
        return self.balances[account]

    @command(account=Choice("a", "b"), amount=AMOUNT)
    def write_off(self, account, amount):
        require(amount <= self.balances[account])
        self.balances[account] -= amount

    @read(account=Choice("a", "b"))
    def balance(self, account):
        return self.balances[account]


class Wallets:
    """A right Wallet. It weighs a refusal again, unless told to remember it."""

    def __init__(self, remembers=False, fee=lambda amount: (amount * 29 + 500) // 1000):
        self.books, self.remembers, self.fee = {}, remembers, fee

    def __call__(self, book, call):
        balances, answers = self.books.setdefault(book, (defaultdict(int), {}))
        if "id" not in call:
            return balances[call["account"]] if "account" in call else "ok"
        if call["id"] in answers:
            return answers[call["id"]]
        account, amount = call["account"], call["amount"]
        if call["op"] != "deposit" and amount > balances[account]:
            assert call["op"] == "withdraw", "a command that has no meaning was sent"
            return (
                answers.setdefault(call["id"], "insufficient") if self.remembers else "insufficient"
            )
        balances[account] += amount - self.fee(amount) if call["op"] == "deposit" else -amount
        return answers.setdefault(
            call["id"], balances[account] if call["op"] == "withdraw" else "ok"
        )
