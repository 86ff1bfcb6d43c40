# ruff: noqa: E501, RET503, SIM102
"""A marketplace escrow on SQLite. FAULT, if set, switches on one fault."""

import os
import sqlite3
import threading
from contextlib import contextmanager

FAULT = os.environ.get("FAULT", "")
FILE = "marketplace_escrow.db"
HOLD_DAYS = 14
SCHEMA = """
CREATE TABLE IF NOT EXISTS books (book TEXT PRIMARY KEY, today INTEGER);
CREATE TABLE IF NOT EXISTS accounts (
    book TEXT, name TEXT, balance INTEGER, PRIMARY KEY (book, name));
CREATE TABLE IF NOT EXISTS holds (
    book TEXT, id TEXT, buyer TEXT, amount INTEGER, remaining INTEGER, ends INTEGER, status TEXT,
    PRIMARY KEY (book, id));
CREATE TABLE IF NOT EXISTS captures (
    book TEXT, id TEXT, buyer TEXT, amount INTEGER, fee INTEGER, refunded INTEGER,
    fee_back INTEGER, PRIMARY KEY (book, id));
CREATE TABLE IF NOT EXISTS keys (book TEXT, id TEXT, seq INTEGER, PRIMARY KEY (book, id));
"""
_recent = set()
_local = threading.local()
_connecting = threading.Lock()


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


def balance(book, name):
    return book.value("SELECT balance FROM accounts WHERE book=?1 AND name=?2", name)


def post(book, name, amount):
    book.run("UPDATE accounts SET balance=balance+?3 WHERE book=?1 AND name=?2", name, amount)


def open_hold(book, id):
    return book.row("SELECT * FROM holds WHERE book=?1 AND id=?2 AND status='open'", id)


def close_hold(book, held, status, returned):
    book.run("UPDATE holds SET status=?3 WHERE book=?1 AND id=?2", held["id"], status)
    post(book, held["buyer"], returned)


def find_capture(book, id):
    return book.row("SELECT * FROM captures WHERE book=?1 AND id=?2", id)


def fund(book, command, early):
    post(book, command["buyer"], command["amount"])
    return "ok"


def hold(book, command, early):
    buyer, amount = command["buyer"], command["amount"]
    funds = early["funds"] if "funds" in early else balance(book, buyer)
    if amount > funds:
        return "insufficient"
    post(book, buyer, -amount)
    book.run(
        "INSERT OR REPLACE INTO holds VALUES (?1, ?2, ?3, ?4, ?4, ?5, 'open')",
        command["id"],
        buyer,
        amount,
        book.today() + HOLD_DAYS,
    )
    return "ok"


def capture(book, command, early):
    held, amount = open_hold(book, command["hold"]), command["amount"]
    if held is None:
        return "closed"
    if amount > held["remaining"]:
        return "too-much"
    fee = (amount * 29 + 500) // 1000
    left = held["remaining"] - amount
    book.run(
        "UPDATE holds SET remaining=?3, status=?4 WHERE book=?1 AND id=?2",
        held["id"],
        left,
        "open" if left else "captured",
    )
    if FAULT == "partial-capture-renews-hold":
        book.run(
            "UPDATE holds SET ends=?3 WHERE book=?1 AND id=?2", held["id"], book.today() + HOLD_DAYS
        )
    book.run(
        "INSERT OR REPLACE INTO captures VALUES (?1, ?2, ?3, ?4, ?5, 0, 0)",
        command["id"],
        held["buyer"],
        amount,
        fee,
    )
    post(book, "seller", amount - fee)
    post(book, "fees", fee)
    return "ok"


def release(book, command, early):
    held = open_hold(book, command["hold"])
    if held is None:
        return "closed"
    close_hold(book, held, "released", early.get("remaining", held["remaining"]))
    return "ok"


def refund(book, command, early):
    paid, amount = find_capture(book, command["capture"]), command["amount"]
    if paid is None:
        return "unknown"
    if early.get("refunded", paid["refunded"]) + amount > paid["amount"]:
        return "too-much"
    refunded = paid["refunded"] + amount
    back = paid["fee"] * refunded // paid["amount"] - paid["fee_back"]
    if FAULT == "fee-share-rounded-per-refund":
        back = paid["fee"] * amount // paid["amount"]
    if FAULT == "third-refund-overpays":
        refunded = amount
    book.run(
        "UPDATE captures SET refunded=?3, fee_back=?4 WHERE book=?1 AND id=?2",
        paid["id"],
        refunded,
        paid["fee"] * refunded // paid["amount"],
    )
    post(book, "seller", back - amount)
    post(book, "fees", -back)
    if FAULT == "refund-credited-after-commit":
        remember(book, command)
        book.next_transaction()
    post(book, paid["buyer"], amount)
    return "ok"


def payout(book, command, early):
    if command["amount"] > balance(book, "seller"):
        return "insufficient"
    post(book, "seller", -command["amount"])
    return "ok"


def wait(book, command, early):
    book.run("UPDATE books SET today=today+?2 WHERE book=?1", command["days"])
    due = book.run("SELECT * FROM holds WHERE book=?1 AND status='open' AND ends<=?2", book.today())
    for held in due:
        column = "amount" if FAULT == "expiry-returns-whole-hold" else "remaining"
        close_hold(book, held, "expired", held[column])
    return "ok"


WRITES = {write.__name__: write for write in (fund, hold, capture, release, refund, payout, wait)}


def look(book, command):
    if command["op"] == "available":
        return balance(book, command["buyer"])
    if command["op"] == "held":
        held = open_hold(book, command["hold"])
        return held["remaining"] if held else 0
    if command["op"] == "takings":
        return {"seller": balance(book, "seller"), "fees": balance(book, "fees")}
    raise ValueError(f"unknown op {command['op']}")


def seen(book, command):
    if FAULT == "keys-in-memory":
        return (book.name, command["id"]) in _recent
    return book.row("SELECT 1 FROM keys WHERE book=?1 AND id=?2", command["id"]) is not None


def remember(book, command):
    if FAULT == "keys-in-memory":
        _recent.add((book.name, command["id"]))
        return
    seq = book.value("SELECT COALESCE(MAX(seq), 0) + 1 FROM keys WHERE book=?1")
    book.run("INSERT OR IGNORE INTO keys VALUES (?1, ?2, ?3)", command["id"], seq)
    if FAULT == "only-last-64-keys":
        book.run("DELETE FROM keys WHERE book=?1 AND seq<=?2", seq - 64)


def read_early(book, command):
    """Figures that a faulty engine reads before it takes the write lock."""
    op = command["op"]
    if FAULT == "funds-read-before-lock" and op == "hold":
        return {"funds": balance(book, command["buyer"])}
    if FAULT == "refunded-read-before-lock" and op == "refund":
        paid = find_capture(book, command["capture"])
        return {"refunded": paid["refunded"]} if paid else {}
    if FAULT == "release-returns-stale-remainder" and op == "release":
        held = open_hold(book, command["hold"])
        return {"remaining": held["remaining"]} if held else {}
    return {}


def marketplace_escrow(book, command):
    book, op = Book(book), command["op"]
    if op == "open":
        with book.transaction():
            book.run("INSERT OR IGNORE INTO books VALUES (?1, 0)")
            for name in ("ann", "bob", "seller", "fees"):
                book.run("INSERT OR IGNORE INTO accounts VALUES (?1, ?2, 0)", name)
        return "ok"
    if op not in WRITES:
        with book.transaction("DEFERRED"):
            return look(book, command)
    early = read_early(book, command)
    with book.transaction():
        if FAULT == "retry-after-hold-closed" and op == "capture":
            if open_hold(book, command["hold"]) is None:
                return "closed"
        if seen(book, command):
            return "ok"
        answer = WRITES[op](book, command, early)
        if answer == "ok":
            if FAULT == "key-in-second-transaction":
                book.next_transaction()
            remember(book, command)
    return answer
