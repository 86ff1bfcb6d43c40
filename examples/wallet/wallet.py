"""A wallet service on PostgreSQL, in three versions. `./run` checks the one named in $WALLET.

right  Each command is one transaction, which also stores its id.
race   A capture reads its hold without locking it, so two captures can both take the same money.
crash  A transfer commits between its two writes, so a kill there loses the money.
"""

import os
import threading
from typing import Any

import psycopg

Command = dict[str, Any]

VERSION = os.environ.get("WALLET", "right")
if VERSION not in ("right", "race", "crash"):
    raise SystemExit(f"WALLET={VERSION} is no version. Choose right, race or crash.")

SCHEMA = """
create table if not exists wallets (book text, owner text, funds bigint, primary key (book, owner));
create table if not exists holds (book text, id text, held bigint, primary key (book, id));
create table if not exists done (book text, id text, primary key (book, id));
"""

_local = threading.local()


def connection() -> psycopg.Connection[Any]:
    """Return this thread's connection."""
    if not hasattr(_local, "connection"):
        if "LEDGER_DATABASE" not in os.environ:
            raise SystemExit('No database. Use ./run in place of "lastcent check": it starts one.')
        _local.connection = psycopg.connect(os.environ["LEDGER_DATABASE"])
    return _local.connection


def sql(query: str, *values: Any) -> list[Any]:
    cursor = connection().execute(query, values or None)
    return cursor.fetchall() if cursor.description else []


def lastcent_setup() -> None:
    """Make the tables. This runs again after each kill, so it keeps what is in them."""
    # Several jobs may start at once.
    sql("select pg_advisory_xact_lock(0)")
    sql(SCHEMA)
    connection().commit()


def wallet(book: str, command: Command) -> str | dict[str, int]:
    try:
        if VERSION == "crash":
            # Commands take turns, so that only a kill can come between the two writes.
            sql("select pg_advisory_lock(hashtext(%s))", book)
        # A rival with the same id waits at this insert until the first commits or rolls back.
        claim = "insert into done values (%s, %s) on conflict do nothing returning id"
        is_retry = "id" in command and not sql(claim, book, command["id"])
        answer = "ok" if is_retry else OPERATIONS[command["op"]](book, command)
        if answer != "rejected":
            connection().commit()
        return answer
    finally:
        connection().rollback()
        if VERSION == "crash":
            sql("select pg_advisory_unlock_all()")


def open_book(book: str, command: Command) -> str:
    sql("insert into wallets values (%s, 'ann', 0), (%s, 'bob', 0)", book, book)
    return "ok"


def add(book: str, owner: str, amount: int) -> bool:
    """Change a wallet's funds, and return whether it had enough."""
    query = "update wallets set funds = funds + %s where book = %s and owner = %s"
    return sql(query + " returning funds", amount, book, owner)[0][0] >= 0


def deposit(book: str, command: Command) -> str:
    add(book, command["owner"], command["amount"])
    return "ok"


def transfer(book: str, command: Command) -> str:
    # Locking in the order of the names keeps two transfers from waiting for each other.
    sql("select from wallets where book = %s order by owner for update", book)
    if not add(book, command["payer"], -command["amount"]):
        return "rejected"
    if VERSION == "crash":
        connection().commit()
    add(book, command["payee"], command["amount"])
    return "ok"


def reserve(book: str, command: Command) -> str:
    if not add(book, command["owner"], -command["amount"]):
        return "rejected"
    sql("insert into holds values (%s, %s, %s)", book, command["id"], command["amount"])
    return "ok"


def capture(book: str, command: Command) -> str:
    lock = "" if VERSION == "race" else " for update"
    where, hold = "where book = %s and id = %s", (book, command["hold"])
    rows = sql(f"select held from holds {where}{lock}", *hold)
    if not rows or command["amount"] > rows[0][0]:
        return "rejected"
    sql(f"update holds set held = held - %s {where}", command["amount"], *hold)
    return "ok"


def balances(book: str, command: Command) -> dict[str, int]:
    # One statement sees one moment. Two could see the same money in both places.
    query = """select owner, funds from wallets where book = %s
        union all select 'held', coalesce(sum(held), 0)::bigint from holds where book = %s"""
    return dict(sql(query, book, book))


OPERATIONS = {
    "open": open_book,
    "deposit": deposit,
    "transfer": transfer,
    "reserve": reserve,
    "capture": capture,
    "balances": balances,
}
