"""multi-currency-journal: a double-entry book in which currencies are never added together."""

from typing import Any

from lastcent.oracles import Choice, ListOf, Money, Ref, command, model, read, require

ACCOUNT = Choice("cash", "sales", "trading")
# Their minor units have two, two, no and three decimals.
CURRENCY = Choice("USD", "EUR", "JPY", "KWD")
AMOUNT = Money(1, 10**12)
LINE = {"account": ACCOUNT, "currency": CURRENCY, "amount": Money(-(10**12), 10**12)}
REJECTED = "rejected"

Line = tuple[str, str, int]


@model(idempotent=True, concurrent=True, durable=True)
class MultiCurrencyJournal:
    """A double-entry book whose entries balance in each currency.

    An account has a balance in each currency, and no balance adds two of them. An exchange goes
    through the account "trading", so that it too balances in both of its currencies.
    """

    def __init__(self, *, mixed_entries: bool = True, zero_lines: bool = False) -> None:
        self.mixed_entries, self.zero_lines = mixed_entries, zero_lines
        self.totals: dict[tuple[str, str], int] = {}
        self.reversible: dict[str, list[Line]] = {}

    @command(lines=ListOf(LINE, 2, 6))
    def post(self, id: str, lines: list[dict[str, Any]]) -> str:
        entry = [(line["account"], line["currency"], line["amount"]) for line in lines]
        # Entries that pass this test and fail the next show a ledger that adds up currencies.
        if sum(amount for _, _, amount in entry) != 0:
            return REJECTED
        currencies = sorted({currency for _, currency, _ in entry})
        for currency in currencies:
            if sum(amount for _, unit, amount in entry if unit == currency) != 0:
                return REJECTED
        if not self.mixed_entries and currencies[1:]:
            return REJECTED
        if not self.zero_lines and any(amount == 0 for _, _, amount in entry):
            return REJECTED
        self.book(entry)
        self.reversible[id] = entry
        return "ok"

    @command(
        account=Choice("cash", "sales"), sell=CURRENCY, sold=AMOUNT, buy=CURRENCY, bought=AMOUNT
    )
    def exchange(self, id: str, account: str, sell: str, sold: int, buy: str, bought: int) -> None:
        require(sell != buy)
        entry = [
            (account, sell, -sold),
            ("trading", sell, sold),
            ("trading", buy, -bought),
            (account, buy, bought),
        ]
        self.book(entry)
        self.reversible[id] = entry

    @command(entry=Ref("post", "exchange"))
    def reverse(self, entry: str) -> str:
        if entry not in self.reversible:
            return REJECTED
        lines = self.reversible.pop(entry)
        self.book([(account, currency, -amount) for account, currency, amount in lines])
        return "ok"

    @read(account=ACCOUNT)
    def balances(self, account: str) -> dict[str, int]:
        return {
            currency: total
            for (owner, currency), total in self.totals.items()
            if owner == account and total
        }

    def book(self, entry: list[Line]) -> None:
        for account, currency, amount in entry:
            self.totals[account, currency] = self.totals.get((account, currency), 0) + amount
