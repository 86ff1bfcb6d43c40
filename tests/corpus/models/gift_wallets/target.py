# ruff: noqa: E501, RET503, SIM102
"""Gift wallets on SQLite. BOOKS names the folder of books. FAULT switches on one fault."""

import hashlib
import json
import os
import sqlite3

FAULT = os.environ.get("FAULT", "")
CAP, DAILY, FREE, FEE, WINDOW = 500_000, 200_000, 2, 35, 14
SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS wallets (name TEXT PRIMARY KEY, balance INTEGER, frozen INTEGER);
INSERT OR IGNORE INTO wallets VALUES ('ann', 0, 0), ('bob', 0, 0), ('cat', 0, 0), ('fees', 0, 0);
CREATE TABLE IF NOT EXISTS clock (one INTEGER PRIMARY KEY, today INTEGER);
INSERT OR IGNORE INTO clock VALUES (1, 0);
CREATE TABLE IF NOT EXISTS transfers (id TEXT, payer TEXT, payee TEXT, amount INTEGER, day INTEGER, reversed INTEGER);
CREATE TABLE IF NOT EXISTS keys (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, answer TEXT);
COMMIT;
"""
_recent = {}


def connect(book):
    folder = os.environ["BOOKS"]
    os.makedirs(folder, exist_ok=True)
    path = os.path.join(folder, hashlib.sha1(str(book).encode()).hexdigest() + ".db")
    db = sqlite3.connect(path, timeout=30, isolation_level=None)
    db.execute("PRAGMA synchronous=OFF")
    return db


def value(db, sql, *args):
    rows = db.execute(sql, args).fetchall()
    return rows[0][0] if rows else None


def today(db):
    return value(db, "SELECT today FROM clock")


def balance(db, name):
    return value(db, "SELECT balance FROM wallets WHERE name = ?", name)


def is_frozen(db, name):
    return value(db, "SELECT frozen FROM wallets WHERE name = ?", name)


def add(db, name, amount):
    db.execute("UPDATE wallets SET balance = balance + ? WHERE name = ?", (amount, name))


def usage(db, name):
    """How much the wallet has sent today, and in how many transfers."""
    same_day = "day % 28 = ? % 28" if FAULT == "day_slot_reused" else "day = ?"
    rows = db.execute(
        f"SELECT amount, reversed FROM transfers WHERE payer = ? AND {same_day}", (name, today(db))
    ).fetchall()
    standing = [amount for amount, undone in rows if not undone]
    return sum(standing), len(standing if FAULT == "reversal_frees_slot" else rows)


def was_reversed(db, original):
    return value(db, "SELECT reversed FROM transfers WHERE id = ?", original)


def load(db, command, early):
    name, amount = command["wallet"], command["amount"]
    held = balance(db, name)
    if held + amount > CAP:
        return "over_cap"
    add(db, name, amount)
    return "ok"


def spend(db, command, early):
    name, amount = command["wallet"], command["amount"]
    if is_frozen(db, name):
        return "frozen"
    if amount > balance(db, name):
        return "insufficient"
    add(db, name, -amount)
    return "ok"


def transfer(db, command, early):
    payer, payee, amount = command["payer"], command["payee"], command["amount"]
    if payer == payee:
        return "same_wallet"
    if is_frozen(db, payer):
        return "frozen"
    sent, count = usage(db, payer)
    fee = FEE if count >= FREE else 0
    needed = amount if FAULT == "fee_overdraws" else amount + fee
    if needed > balance(db, payer):
        return "insufficient"
    if early.get("sent", sent) + amount > DAILY:
        return "over_limit"
    if early.get("payee", balance(db, payee)) + amount > CAP:
        return "over_cap"
    db.execute(
        "INSERT INTO transfers VALUES (?, ?, ?, ?, ?, 0)",
        (command["id"], payer, payee, amount, today(db)),
    )
    add(db, payer, -amount - fee)
    if FAULT == "transfer_two_txns":
        early["later"] = (payee, amount)
    else:
        add(db, payee, amount)
    if FAULT == "fee_second_txn" and fee:
        early["later"] = ("fees", fee)
    else:
        add(db, "fees", fee)
    return "ok"


def reverse(db, command, early):
    original = command["original"]
    rows = db.execute(
        "SELECT payer, payee, amount, day, reversed FROM transfers WHERE id = ?", (original,)
    ).fetchall()
    if not rows:
        return "unknown"
    payer, payee, amount, day, undone = rows[0]
    if early.get("undone", undone):
        return "already_reversed"
    if today(db) - day >= WINDOW:
        return "too_late"
    if amount > balance(db, payee):
        return "insufficient"
    if balance(db, payer) + amount > CAP:
        return "over_cap"
    db.execute("UPDATE transfers SET reversed = 1 WHERE id = ?", (original,))
    add(db, payee, -amount)
    add(db, payer, amount)
    if FAULT == "reversal_forgets_key":
        db.execute("DELETE FROM keys WHERE id = ?", (original,))
    return "ok"


def set_frozen(db, command, early):
    db.execute(
        "UPDATE wallets SET frozen = ? WHERE name = ?", (command["frozen"], command["wallet"])
    )
    return "ok"


def wait(db, command, early):
    db.execute("UPDATE clock SET today = today + ?", (command["days"],))
    return "ok"


HANDLERS = {
    "load": load,
    "spend": spend,
    "transfer": transfer,
    "reverse": reverse,
    "set_frozen": set_frozen,
    "wait": wait,
}


def remember(db, book, command, answer):
    if FAULT == "freeze_unkeyed" and command["op"] == "set_frozen":
        return
    if FAULT == "keys_in_memory" and command["op"] == "spend":
        _recent[book, command["id"]] = json.dumps(answer)
        return
    seq = db.execute(
        "INSERT INTO keys (id, answer) VALUES (?, ?)", (command["id"], json.dumps(answer))
    ).lastrowid
    if FAULT == "keys_ring":
        db.execute("DELETE FROM keys WHERE seq <= ?", (seq - 64,))


def change(db, book, command):
    op, key, early = command["op"], command["id"], {}
    if FAULT == "limit_before_lock" and op == "transfer":
        early["sent"] = usage(db, command["payer"])[0]
    if FAULT == "cap_before_lock" and op == "transfer":
        early["payee"] = balance(db, command["payee"])
    if FAULT == "double_reversal" and op == "reverse":
        early["undone"] = was_reversed(db, command["original"])
    db.execute("BEGIN IMMEDIATE")
    stored = value(db, "SELECT answer FROM keys WHERE id = ?", key) or _recent.get((book, key))
    if stored is not None:
        return json.loads(stored)
    answer = HANDLERS[op](db, command, early)
    remember(db, book, command, answer)
    db.execute("COMMIT")
    if "later" in early:
        db.execute("BEGIN IMMEDIATE")
        add(db, *early["later"])
        db.execute("COMMIT")
    return answer


def gift_wallets(book, command):
    db = connect(book)
    try:
        if command["op"] == "open":
            db.executescript(SCHEMA)
            return "ok"
        if command["op"] == "balances":
            return dict(db.execute("SELECT name, balance FROM wallets").fetchall())
        if command["op"] == "allowance":
            db.execute("BEGIN")
            return (
                0 if is_frozen(db, command["wallet"]) else DAILY - usage(db, command["wallet"])[0]
            )
        return change(db, book, command)
    finally:
        db.close()  # rolls back whatever was not committed
