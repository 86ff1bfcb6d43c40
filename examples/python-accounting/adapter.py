"""python-accounting, on an SQLite database in memory.

python-accounting stores the rows, applies the cutoff, sums the accounts and the section, takes
payments off invoices, and ages and buckets what is left. The adapter moves dates into this year,
the only one with an open period. It also subtracts the two totals of a tie-out, counts and picks
from the customers' balances, and adds up the buckets.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from decimal import Decimal
from math import inf
from typing import Any

from python_accounting.database.database_init import database_init
from python_accounting.database.engine import engine
from python_accounting.database.session import get_session
from python_accounting.models import Account, Assignment, Currency, Entity, LineItem
from python_accounting.reports.aging_schedule import AgingSchedule
from python_accounting.transactions import ClientInvoice, ClientReceipt, JournalEntry

Type = Account.AccountType
NEW_YEAR = datetime(date.today().year, 1, 1)
# A row stamped at midnight would hide a cutoff that ignores the rest of the day.
EVENING = timedelta(hours=23)


class Book:
    def __init__(self, session: Any) -> None:
        self.session = session
        self.entity = Entity(name="Book")
        session.add(self.entity)
        session.commit()
        self.currency = self.add(Currency, name="Euro", code="EUR")
        self.bank = self.account(Type.BANK)

    def add(self, model: type, **fields: Any) -> Any:
        row = model(entity_id=self.entity.id, **fields)
        self.session.add(row)
        self.session.flush()
        return row

    def account(self, kind: Type) -> Account:
        return self.add(Account, name=kind.name, account_type=kind, currency_id=self.currency.id)

    def post(
        self, model: type, when: datetime, main: Account, other: Account, cents: int, **fields: Any
    ) -> Any:
        entry = self.add(
            model, narration="", transaction_date=when + EVENING, account_id=main.id, **fields
        )
        amount = Decimal(cents).scaleb(-2)
        entry.line_items.add(self.add(LineItem, narration="", account_id=other.id, amount=amount))
        entry.post(self.session)
        return entry


@contextmanager
def empty_book() -> Iterator[Book]:
    # A database in memory ends with its connection.
    engine.dispose()
    database_init()
    with get_session(engine) as session:
        yield Book(session)


def subledger_tieout(x: dict[str, Any]) -> dict[str, Any]:
    return tieout(x, NEW_YEAR)


def tieout_from_2_january(x: dict[str, Any]) -> dict[str, Any]:
    """The same, with no row on the first day of the report's range."""
    return tieout(x, NEW_YEAR + timedelta(1))


def tieout(x: dict[str, Any], day_zero: datetime) -> dict[str, Any]:
    with empty_book() as book:

        def account_with(kind: Type, rows: list[list[int]]) -> Account:
            account = book.account(kind)
            for day, cents in rows:
                when = day_zero + timedelta(day)
                book.post(JournalEntry, when, account, book.bank, abs(cents), credited=cents < 0)
            return account

        control = account_with(Type.CONTROL, x["control"])
        customers = {name: account_with(Type.RECEIVABLE, rows) for name, rows in x["sub"].items()}
        as_of = day_zero + timedelta(x["as_of"])
        total = control.closing_balance(book.session, as_of)
        # The range starts with the year, by default. The call also sets `closing` on each account.
        section = Account.section_balances(book.session, [Type.RECEIVABLE], end_date=as_of)
        return {
            "control": total * 100,
            "subledger": section["closing"] * 100,
            "difference": (total - section["closing"]) * 100,
            "credit_balances": sorted(name for name in customers if customers[name].closing < 0),
            "open_customers": sum(account.closing != 0 for account in customers.values()),
        }


def receivables_ageing(x: dict[str, Any]) -> dict[str, Any]:
    class Schedule(AgingSchedule):
        brackets = dict(enumerate([*x["edges"], inf]))

    with empty_book() as book:
        customer, sales = book.account(Type.RECEIVABLE), book.account(Type.OPERATING_REVENUE)
        invoices = {
            row["id"]: book.post(
                ClientInvoice, this_year(row["date"]), customer, sales, row["amount"]
            )
            for row in x["invoices"]
        }
        for row in x["credits"]:
            when = this_year(row["date"])
            receipt = book.post(ClientReceipt, when, customer, book.bank, row["amount"])
            if row["invoice"] is not None:
                book.add(
                    Assignment,
                    assignment_date=when + EVENING,
                    transaction_id=receipt.id,
                    assigned_id=invoices[row["invoice"]].id,
                    assigned_type=ClientInvoice.__name__,
                    amount=receipt.amount,
                )
        schedule = Schedule(book.session, Type.RECEIVABLE, this_year(x["as_of"]))
        buckets = [amount * 100 for amount in schedule.balances.values()]
        return {"buckets": buckets, "balance": sum(buckets)}


def this_year(text: str) -> datetime:
    """Moves a date of 2001, the year that the config asks for, and keeps the days between dates."""
    return NEW_YEAR + (date.fromisoformat(text) - date(2001, 1, 1))
