"""django-hordak on PostgreSQL, for multi-currency-journal.

django-hordak refuses unbalanced entries and lines of zero, writes the lines of an exchange, and
works out every balance. The adapter turns minor units into decimals and back. $PLACES sets
HORDAK_DECIMAL_PLACES, which is otherwise left at its default.
"""

import os
from decimal import Decimal
from typing import Any

import django
from django.conf import settings
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from psycopg.conninfo import conninfo_to_dict

if "LEDGER_DATABASE" not in os.environ:
    raise SystemExit('No database. Use ./run in place of "lastcent check": it starts one.')
OPTIONS = conninfo_to_dict(os.environ["LEDGER_DATABASE"])
DATABASE = {"ENGINE": "django.db.backends.postgresql", "NAME": OPTIONS.pop("dbname")}
settings.configure(
    INSTALLED_APPS=["django.contrib.contenttypes", "mptt", "hordak"],
    DATABASES={"default": {**DATABASE, "OPTIONS": OPTIONS}},
    **({"HORDAK_DECIMAL_PLACES": int(os.environ["PLACES"])} if "PLACES" in os.environ else {}),
)
django.setup()

# Models can be imported only once Django is set up.
from djmoney.money import Money  # noqa: E402
from hordak.exceptions import ZeroAmountError  # noqa: E402
from hordak.models import Account, AccountType, Leg, Transaction  # noqa: E402
from hordak.utilities.currency import currency_exchange  # noqa: E402

PLACES = {"USD": 2, "EUR": 2, "JPY": 0, "KWD": 3}
TYPES = {"cash": AccountType.asset, "sales": AccountType.income, "trading": AccountType.trading}


def lastcent_setup() -> None:
    if "hordak_leg" not in connection.introspection.table_names():
        call_command("migrate", verbosity=0)


def money(amount: int, currency: str) -> Money:
    return Money(Decimal(amount).scaleb(-PLACES[currency]), currency)


def open_book(book: str, command: dict[str, Any]) -> str:
    for name, kind in TYPES.items():
        Account.objects.create(name=f"{book}/{name}", type=kind, currencies=list(PLACES))
    return "ok"


def account(book: str, name: str) -> Account:
    return Account.objects.get(name=f"{book}/{name}")


def post(book: str, command: dict[str, Any]) -> str:
    try:
        with transaction.atomic():
            entry = Transaction.objects.create()
            for line in command["lines"]:
                side = "debit" if line["amount"] > 0 else "credit"
                amount = {side: money(abs(line["amount"]), line["currency"])}
                Leg.objects.create(
                    transaction=entry, account=account(book, line["account"]), **amount
                )
    except (IntegrityError, ZeroAmountError):
        return "rejected"
    return "ok"


def exchange(book: str, command: dict[str, Any]) -> str:
    own = account(book, command["account"])
    sold, bought = money(command["sold"], command["sell"]), money(command["bought"], command["buy"])
    currency_exchange(own, sold, own, bought, account(book, "trading"))
    return "ok"


def balances(book: str, command: dict[str, Any]) -> dict[str, Decimal]:
    own = account(book, command["account"])
    # Its sign is 1 where credits count as positive.
    return {
        held.currency.code: -own.sign * held.amount.scaleb(PLACES[held.currency.code])
        for held in own.get_balance().monies()
        if held.amount
    }


OPERATIONS = {"open": open_book, "post": post, "exchange": exchange, "balances": balances}


def multi_currency_journal(book: str, command: dict[str, Any]) -> Any:
    return OPERATIONS[command["op"]](book, command)
