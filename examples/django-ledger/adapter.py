"""django-ledger, on an SQLite database in memory.

django-ledger decides whether an entry balances and whether its day is open, stores it, closes the
books and works out every balance. The adapter turns days into dates and cents into decimals, and
rounds each balance to the cent.
"""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import django
from django.conf import settings
from django.core.management import call_command
from django.db import transaction

APPS = ["django.contrib.contenttypes", "django.contrib.auth", "django_ledger"]
settings.configure(
    INSTALLED_APPS=APPS,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    TIME_ZONE="UTC",
    # Making the tables straight from the models is much faster than running each migration.
    MIGRATION_MODULES={app.split(".")[-1]: None for app in APPS},
)
django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)

# Models can be imported only once Django is set up.
from django.contrib.auth.models import User  # noqa: E402
from django_ledger.io.io_core import IOValidationError  # noqa: E402
from django_ledger.io.roles import ASSET_CA_RECEIVABLES  # noqa: E402
from django_ledger.models import EntityModel, JournalEntryValidationError  # noqa: E402

DAY_ZERO = date(2000, 1, 1)
# An entry stamped at midnight would hide a cutoff that ignores the rest of the day.
EVENING = time(23, 30, tzinfo=UTC)


class Book:
    def __init__(self, names: list[str]) -> None:
        self.entity = EntityModel.create_entity(
            "Book", use_accrual_method=True, admin=User.objects.create(), fy_start_month=1
        )
        self.entity.create_chart_of_accounts(assign_as_default=True, commit=True)
        self.ledger = self.entity.create_ledger("General", posted=True)
        self.accounts = {
            name: self.entity.create_account(
                str(code), ASSET_CA_RECEIVABLES, name, balance_type="debit", active=True
            )
            for code, name in enumerate(names, start=1000)
        }

    def post(self, command: dict[str, Any]) -> str:
        stamp = datetime.combine(DAY_ZERO + timedelta(command["day"]), EVENING)
        lines = [
            {
                "account": self.accounts[name],
                "amount": Decimal(abs(cents)).scaleb(-2),
                "tx_type": "debit" if cents > 0 else "credit",
                "description": command["id"],
            }
            for name, cents in command["lines"]
        ]
        try:
            self.entity.commit_txs(stamp, lines, je_posted=True, je_ledger_model=self.ledger)
        except (IOValidationError, JournalEntryValidationError):
            return "rejected"
        return "ok"

    def close(self, command: dict[str, Any]) -> str:
        self.entity.close_entity_books(DAY_ZERO + timedelta(command["day"]))
        return "ok"

    def balance(self, command: dict[str, Any]) -> int:
        until = None if command["as_of"] is None else DAY_ZERO + timedelta(command["as_of"])
        code = self.accounts[command["account"]].code
        rows = self.entity.digest(to_date=until, accounts=[code]).get_io_data()["accounts"]
        # SQLite sums decimals as floats, which leaves an error far below a cent.
        return round(rows[0]["balance"] * 100) if rows else 0


def journal(x: dict[str, Any]) -> list[int | str]:
    with transaction.atomic():
        book = Book(x["accounts"])
        results = [getattr(book, command["op"])(command) for command in x["commands"]]
        # The next case starts from an empty database.
        transaction.set_rollback(True)
    return results
