# ruff: noqa: E501, RET503, SIM102
"""Prepaid accounts with credit limits, on SQLite. FAULT, if set, switches on one fault."""

import os
import sqlite3
import threading
from contextlib import contextmanager

FAULT = os.environ.get("FAULT", "")
FILE = "prepaid_credit.db"
DAILY_CAP = 500_000
SCHEMA = """
CREATE TABLE IF NOT EXISTS books (book TEXT PRIMARY KEY, today INTEGER);
CREATE TABLE IF NOT EXISTS accounts (
    book TEXT, name TEXT, posted INTEGER, reserved INTEGER, credit INTEGER, sent INTEGER,
    sent_day INTEGER, PRIMARY KEY (book, name));
CREATE TABLE IF NOT EXISTS reservations (
    book TEXT, id TEXT, account TEXT, amount INTEGER, ends INTEGER, status TEXT,
    PRIMARY KEY (book, id));
CREATE TABLE IF NOT EXISTS keys (book TEXT, id TEXT, day INTEGER, PRIMARY KEY (book, id));
"""
_local = threading.local()
_connecting = threading.Lock()
_started = threading.Event()


def connection():
    db = getattr(_local, "db", None)
    if db is None:
        with _connecting:
            folder = os.environ["BOOKS"]
            os.makedirs(folder, exist_ok=True)
            db = sqlite3.connect(os.path.join(folder, FILE), timeout=30, isolation_level=None)
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA journal_mode=WAL")
            db.execute("PRAGMA synchronous=OFF")
            db.executescript(SCHEMA)
            if FAULT == "restart-clears-daily-totals" and not _started.is_set():
                db.execute("UPDATE accounts SET sent=0 WHERE sent>0")
            _started.set()
        _local.db = db
    return db


class Book:
    """One book on this thread's connection. In each statement, ?1 is the book's name."""

    def __init__(self, name):
        self.name, self.db = name, connection()

    def run(self, sql, *values):
        return self.db.execute(sql, (self.name, *values)).fetchall()

    def row(self, sql, *values):
        rows = self.run(sql, *values)
        return rows[0] if rows else None

    def value(self, sql, *values):
        row = self.row(sql, *values)
        return row[0] if row else None

    @contextmanager
    def transaction(self, mode="IMMEDIATE"):
        self.db.execute(f"BEGIN {mode}")
        try:
            yield
            self.db.execute("COMMIT")
        except BaseException:
            self.db.rollback()
            raise

    def next_transaction(self):
        self.db.execute("COMMIT")
        self.db.execute("BEGIN IMMEDIATE")

    def today(self):
        return self.value("SELECT today FROM books WHERE book=?1")


def account(book, name):
    return book.row("SELECT * FROM accounts WHERE book=?1 AND name=?2", name)


def adjust(book, name, posted=0, reserved=0):
    book.run(
        "UPDATE accounts SET posted=posted+?3, reserved=reserved+?4 WHERE book=?1 AND name=?2",
        name,
        posted,
        reserved,
    )


def spendable(row):
    return row["posted"] + row["credit"] - row["reserved"]


def sent_today(book, row):
    return row["sent"] if row["sent_day"] == book.today() else 0


def live(book, id):
    return book.row("SELECT * FROM reservations WHERE book=?1 AND id=?2 AND status='open'", id)


def close(book, kept, status):
    book.run("UPDATE reservations SET status=?3 WHERE book=?1 AND id=?2", kept["id"], status)
    if FAULT == "expiry-frees-after-commit" and status == "expired":
        book.next_transaction()
    adjust(book, kept["account"], reserved=-kept["amount"])


def top_up(book, command, early):
    adjust(book, command["account"], posted=command["amount"])
    return "ok"


def set_limit(book, command, early):
    row = account(book, command["account"])
    reserved = 0 if FAULT == "limit-cut-ignores-reservations" else row["reserved"]
    if row["posted"] - reserved + command["limit"] < 0:
        return "in-use"
    book.run(
        "UPDATE accounts SET credit=?3 WHERE book=?1 AND name=?2", row["name"], command["limit"]
    )
    return "ok"


def reserve(book, command, early):
    name, amount = command["account"], command["amount"]
    if amount > spendable(account(book, name)):
        return "insufficient"
    book.run(
        "INSERT OR REPLACE INTO reservations VALUES (?1, ?2, ?3, ?4, ?5, 'open')",
        command["id"],
        name,
        amount,
        book.today() + command["days"],
    )
    adjust(book, name, reserved=amount)
    return "ok"


def settle(book, command, early):
    kept = live(book, command["reservation"])
    if kept is None:
        return "closed"
    if command["amount"] > kept["amount"]:
        return "too-much"
    close(book, kept, "settled")
    adjust(book, kept["account"], posted=-command["amount"])
    return "ok"


def cancel(book, command, early):
    kept = live(book, command["reservation"])
    if kept is None:
        return "closed"
    close(book, kept, "cancelled")
    if FAULT == "cancel-drops-reserve-key":
        book.run("DELETE FROM keys WHERE book=?1 AND id=?2", kept["id"])
    return "ok"


def transfer(book, command, early):
    source, to, amount = command["source"], command["to"], command["amount"]
    if source == to:
        return "same-account"
    row = account(book, source)
    if amount > row["posted"] - row["reserved"]:
        return "insufficient"
    sent = sent_today(book, row)
    if early.get("sent", sent) + amount > DAILY_CAP:
        return "over-cap"
    if FAULT == "daily-total-carried-over":
        sent = row["sent"]
    book.run(
        "UPDATE accounts SET sent=?3, sent_day=?4 WHERE book=?1 AND name=?2",
        source,
        sent + amount,
        book.today(),
    )
    adjust(book, source, posted=-amount)
    if "payee" in early:
        book.run(
            "UPDATE accounts SET posted=?3 WHERE book=?1 AND name=?2", to, early["payee"] + amount
        )
    else:
        adjust(book, to, posted=amount)
    return "ok"


def wait(book, command, early):
    book.run("UPDATE books SET today=today+?2 WHERE book=?1", command["days"])
    today = book.today()
    due = "ends<?2" if FAULT == "expiry-a-day-late" else "ends<=?2"
    for kept in book.run(
        f"SELECT * FROM reservations WHERE book=?1 AND status='open' AND {due}", today
    ):
        close(book, kept, "expired")
    if FAULT == "keys-dropped-after-30-days":
        book.run("DELETE FROM keys WHERE book=?1 AND day<?2", today - 30)
    return "ok"


WRITES = {
    write.__name__: write for write in (top_up, set_limit, reserve, settle, cancel, transfer, wait)
}


def seen(book, command):
    return book.row("SELECT 1 FROM keys WHERE book=?1 AND id=?2", command["id"]) is not None


def remember(book, command):
    if FAULT == "set-limit-has-no-key" and command["op"] == "set_limit":
        return
    book.run("INSERT OR IGNORE INTO keys VALUES (?1, ?2, ?3)", command["id"], book.today())


def read_early(book, command):
    """Figures that a faulty engine reads before it takes the write lock."""
    op = command["op"]
    if FAULT == "daily-total-read-before-lock" and op == "transfer":
        return {"sent": sent_today(book, account(book, command["source"]))}
    if FAULT == "payee-balance-written-back" and op == "transfer":
        return {"payee": account(book, command["to"])["posted"]}
    if FAULT == "top-up-key-checked-before-lock" and op == "top_up":
        return {"seen": seen(book, command)}
    return {}


def prepaid_credit(book, command):
    book, op = Book(book), command["op"]
    if op == "open":
        with book.transaction():
            book.run("INSERT OR IGNORE INTO books VALUES (?1, 0)")
            for name in ("ops", "ads", "travel"):
                book.run("INSERT OR IGNORE INTO accounts VALUES (?1, ?2, 0, 0, 0, 0, 0)", name)
        return "ok"
    if op == "balance":
        return account(book, command["account"])["posted"]
    if op == "spendable":
        return spendable(account(book, command["account"]))
    write, early = WRITES[op], read_early(book, command)
    with book.transaction():
        if early["seen"] if "seen" in early else seen(book, command):
            return "ok"
        remember(book, command)
        if FAULT == "settle-key-committed-first" and op == "settle":
            book.next_transaction()
        answer = write(book, command, early)
        if answer != "ok":
            book.run("DELETE FROM keys WHERE book=?1 AND id=?2", command["id"])
    return answer
