"""A small ledger on PostgreSQL, in several versions. `./run` checks the one named in $LEDGER.

Each account has a row with its balance, for the guard and for quick reads. A balance as of a day
is summed from the lines.
"""

import json
import os
import threading
from dataclasses import dataclass, replace
from typing import Any

import psycopg
from psycopg import errors

Command = dict[str, Any]

SCHEMA = """
create table if not exists books (name text primary key, closed_through bigint default -1);
create table if not exists accounts (
    book text, name text, guarded boolean, balance bigint default 0, primary key (book, name));
create table if not exists entries (book text, id text, reverses text, command jsonb);
create table if not exists lines (book text, account text, day bigint, cents bigint);
create index if not exists lines_by_account on lines (book, account);
create {unique_ids} index if not exists by_id on entries (book, id);
create {unique_reversals} index if not exists by_reversed on entries (book, reverses);
"""


@dataclass(frozen=True)
class Safeguards:
    unique_ids: bool = True
    unique_reversals: bool = True
    row_locks: bool = True
    updates_in_place: bool = True
    one_transaction: bool = True
    serializable: bool = False


LOCKED = Safeguards()
PLAIN = replace(LOCKED, unique_ids=False, unique_reversals=False, row_locks=False)
VERSIONS = {
    # It checks and then writes, under READ COMMITTED.
    "plain": PLAIN,
    "locked": LOCKED,
    "serializable": replace(PLAIN, serializable=True),
    # Each of these lacks what would stop one kind of race.
    "no-unique-ids": replace(LOCKED, unique_ids=False),
    "no-unique-reversals": replace(LOCKED, unique_reversals=False),
    "no-row-locks": replace(LOCKED, row_locks=False),
    "writes-back": replace(LOCKED, row_locks=False, updates_in_place=False),
    "autocommit": replace(LOCKED, one_transaction=False),
}
VERSION = os.environ.get("LEDGER", "plain")
if VERSION not in VERSIONS:
    raise SystemExit(f"LEDGER={VERSION} is no version. Choose one of {', '.join(VERSIONS)}.")
SAFEGUARDS = VERSIONS[VERSION]

_local = threading.local()


def connection() -> psycopg.Connection[Any]:
    """One for each thread. Each version has a schema of its own, since their keys differ."""
    if not hasattr(_local, "connection"):
        if "LEDGER_DATABASE" not in os.environ:
            raise SystemExit('No database. Use ./run in place of "lastcent check": it starts one.')
        _local.connection = psycopg.connect(os.environ["LEDGER_DATABASE"], autocommit=True)
        _local.connection.execute(f'set search_path to "{VERSION}"')
        if SAFEGUARDS.serializable:
            _local.connection.isolation_level = psycopg.IsolationLevel.SERIALIZABLE
    return _local.connection


def sql(query: str, *values: Any) -> list[Any]:
    cursor = connection().execute(query, values or None)
    return cursor.fetchall() if cursor.description else []


def lastcent_setup() -> None:
    with connection().transaction():
        # Several jobs may start at once.
        sql("select pg_advisory_xact_lock(0)")
        sql(f'create schema if not exists "{VERSION}"')
        sql(
            SCHEMA.format(
                unique_ids="unique" * SAFEGUARDS.unique_ids,
                unique_reversals="unique" * SAFEGUARDS.unique_reversals,
            )
        )


def concurrent_journal(book: str, command: Command) -> str | int:
    operation = OPERATIONS[command["op"]]
    try:
        if not SAFEGUARDS.one_transaction:
            return _under_one_lock(book, command)
        with connection().transaction():
            return operation(book, command)
    except errors.UniqueViolation:
        # A rival has committed this id or this reversal, and a second look will find it.
        return concurrent_journal(book, command)
    except (errors.SerializationFailure, errors.DeadlockDetected):
        return concurrent_journal(book, command) if command["op"] == "balance" else "retry"


def _under_one_lock(book: str, command: Command) -> str | int:
    """Writers take turns, but a reader can come between the statements of an entry."""
    if command["op"] == "balance":
        return balance(book, command)
    sql("select pg_advisory_lock(hashtext(%s))", book)
    try:
        return OPERATIONS[command["op"]](book, command)
    finally:
        sql("select pg_advisory_unlock(hashtext(%s))", book)


def open_book(book: str, command: Command) -> str:
    sql("insert into books values (%s)", book)
    for name in command["accounts"]:
        sql("insert into accounts values (%s, %s, %s)", book, name, name in command["guarded"])
    return "ok"


def close(book: str, command: Command) -> str:
    query = "update books set closed_through = greatest(closed_through, %s) where name = %s"
    sql(query, command["day"], book)
    return "ok"


def balance(book: str, command: Command) -> int:
    account, as_of = command["account"], command["as_of"]
    if as_of is None:
        return sql("select balance from accounts where book = %s and name = %s", book, account)[0][
            0
        ]
    query = "select sum(cents) from lines where book = %s and account = %s and day <= %s"
    return int(sql(query, book, account, as_of)[0][0] or 0)


def write(book: str, command: Command) -> str:
    """A post or a reversal."""
    lock = SAFEGUARDS.row_locks
    query = "select closed_through from books where name = %s"
    ((closed_through,),) = sql(query + " for share" * lock, book)
    if earlier := _entry(book, command["id"]):
        return "duplicate" if earlier == command else "rejected"
    lines = command["lines"] if command["op"] == "post" else _opposite_lines(book, command["of"])
    if len(lines) < 2 or sum(cents for _, cents in lines) or command["day"] <= closed_through:
        return _refusal(book, command)

    # Locking in the order of the names keeps two entries from waiting for each other.
    query = "select name, guarded, balance from accounts where book = %s and name = any(%s)"
    rows = sql(query + " order by name for update" * lock, book, [name for name, _ in lines])
    after = {
        name: funds + sum(cents for account, cents in lines if account == name)
        for name, _, funds in rows
    }
    if any(guarded and after[name] < 0 for name, guarded, _ in rows):
        return _refusal(book, command)

    entry = book, command["id"], command.get("of"), json.dumps(command)
    sql("insert into entries values (%s, %s, %s, %s)", *entry)
    for name, cents in sorted(lines, key=lambda line: line[0]):
        sql("insert into lines values (%s, %s, %s, %s)", book, name, command["day"], cents)
        in_place = SAFEGUARDS.updates_in_place
        query = f"update accounts set balance = {'balance + ' * in_place}%s"
        sql(
            query + " where book = %s and name = %s", cents if in_place else after[name], book, name
        )
    return "ok"


def _refusal(book: str, command: Command) -> str:
    """What stands in the way may be the same command, which a rival committed a moment ago."""
    return "duplicate" if _entry(book, command["id"]) == command else "rejected"


def _entry(book: str, id: str) -> Command | None:
    rows = sql("select command from entries where book = %s and id = %s", book, id)
    return rows[0][0] if rows else None


def _opposite_lines(book: str, of: str) -> list[list[Any]]:
    """No lines, unless `of` is an accepted post that is not yet reversed."""
    entry = _entry(book, of)
    if not entry or sql("select 1 from entries where book = %s and reverses = %s", book, of):
        return []
    return [[account, -cents] for account, cents in entry.get("lines", ())]


OPERATIONS = {
    "open": open_book,
    "post": write,
    "reverse": write,
    "close": close,
    "balance": balance,
}
