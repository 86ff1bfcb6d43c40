# ruff: noqa: E501, RET503, SIM102
"""A payments ledger on SQLite. BOOKS names the folder of books. FAULT switches on one fault."""

import hashlib
import json
import os
import sqlite3

FAULT = os.environ.get("FAULT", "")
HOLD_DAYS, REFUND_DAYS = 10, 45
SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS accounts (name TEXT PRIMARY KEY, balance INTEGER);
INSERT OR IGNORE INTO accounts VALUES ('available', 0), ('held', 0), ('merchant', 0), ('fees', 0);
CREATE TABLE IF NOT EXISTS clock (one INTEGER PRIMARY KEY, today INTEGER);
INSERT OR IGNORE INTO clock VALUES (1, 0);
CREATE TABLE IF NOT EXISTS holds (id TEXT PRIMARY KEY, rest INTEGER, ends INTEGER, parts INTEGER);
CREATE TABLE IF NOT EXISTS captures (id TEXT PRIMARY KEY, amount INTEGER, fee INTEGER, day INTEGER);
CREATE TABLE IF NOT EXISTS refunds (seq INTEGER PRIMARY KEY, payment TEXT, amount INTEGER, fee INTEGER);
CREATE TABLE IF NOT EXISTS keys (id TEXT PRIMARY KEY, answer TEXT, day INTEGER);
COMMIT;
"""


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


def available(db):
    return value(db, "SELECT balance FROM accounts WHERE name = 'available'")


def rest_of(db, hold):
    return value(db, "SELECT rest FROM holds WHERE id = ?", hold) or 0


def refunds_of(db, payment):
    return db.execute(
        "SELECT amount, fee FROM refunds WHERE payment = ? ORDER BY seq", (payment,)
    ).fetchall()


def answer_to(db, key):
    return value(db, "SELECT answer FROM keys WHERE id = ?", key)


def post(db, **changes):
    db.executemany(
        "UPDATE accounts SET balance = balance + ? WHERE name = ?",
        [(by, name) for name, by in changes.items()],
    )


def release(db, hold, rest):
    db.execute("UPDATE holds SET rest = 0 WHERE id = ?", (hold,))
    post(db, held=-rest, available=rest)


def sweep(db):
    now = today(db)
    for hold, rest, ends, parts in db.execute(
        "SELECT * FROM holds WHERE rest > 0 AND ends <= ?", (now,)
    ).fetchall():
        if FAULT == "expiry_day" and parts > 0 and ends == now:
            continue
        release(db, hold, rest)


def fund(db, command, early):
    post(db, available=command["amount"])
    return "ok"


def place(db, command, early):
    amount = command["amount"]
    funds = early["funds"] if "funds" in early else available(db)
    if amount > funds:
        return "insufficient"
    db.execute(
        "INSERT OR REPLACE INTO holds VALUES (?, ?, ?, 0)",
        (command["id"], amount, today(db) + HOLD_DAYS),
    )
    post(db, available=-amount, held=amount)
    return "ok"


def capture(db, command, early):
    hold, amount, final = command["hold"], command["amount"], command["final"]
    rest = rest_of(db, hold)
    if rest == 0:
        return "closed"
    if amount > rest:
        return "too_much"
    if FAULT == "late_final" and value(db, "SELECT parts FROM holds WHERE id = ?", hold) >= 2:
        final = False
    fee = (amount * 29 + 500) // 1000
    db.execute("UPDATE holds SET rest = rest - ?, parts = parts + 1 WHERE id = ?", (amount, hold))
    db.execute(
        "INSERT OR REPLACE INTO captures VALUES (?, ?, ?, ?)",
        (command["id"], amount, fee, today(db)),
    )
    post(db, held=-amount, merchant=amount - fee, fees=fee)
    if final:
        release(db, hold, rest - amount)
    return "ok"


def void(db, command, early):
    hold = command["hold"]
    rest = rest_of(db, hold)
    if rest == 0:
        return "closed"
    release(db, hold, early.get("rest") or rest)
    return "ok"


def refund(db, command, early):
    payment, amount = command["payment"], command["amount"]
    rows = db.execute("SELECT amount, fee, day FROM captures WHERE id = ?", (payment,)).fetchall()
    if not rows:
        return "unknown"
    paid, fee, day = rows[0]
    if today(db) - day >= REFUND_DAYS:
        return "too_late"
    earlier = refunds_of(db, payment)
    refunded = sum(row[0] for row in earlier)
    counted = earlier[-1][0] if FAULT == "third_refund" and earlier else refunded
    if counted + amount > paid:
        return "too_much"
    back = fee * (refunded + amount) // paid - sum(row[1] for row in earlier)
    if FAULT == "fee_drift" and refunded + amount < paid:
        back = fee * amount // paid
    db.execute(
        "INSERT INTO refunds (payment, amount, fee) VALUES (?, ?, ?)", (payment, amount, back)
    )
    post(db, available=amount, merchant=back - amount, fees=-back)
    return {"refundable": paid - refunded - amount}


def wait(db, command, early):
    db.execute("UPDATE clock SET today = today + ?", (command["days"],))
    if FAULT != "sweep_after_commit":
        sweep(db)
    if FAULT == "keys_expire":
        db.execute("DELETE FROM keys WHERE day < ? - 30", (today(db),))
    return "ok"


HANDLERS = {
    "fund": fund,
    "place": place,
    "capture": capture,
    "void": void,
    "refund": refund,
    "wait": wait,
}


def replay(db, command, stored):
    answer = json.loads(stored)
    if FAULT == "replay_recomputed" and isinstance(answer, dict):
        paid = value(db, "SELECT amount FROM captures WHERE id = ?", command["payment"])
        return {"refundable": paid - sum(row[0] for row in refunds_of(db, command["payment"]))}
    return answer


def change(db, command):
    op, key, early = command["op"], command["id"], {}
    if FAULT == "funds_before_lock" and op == "place":
        early["funds"] = available(db)
    if FAULT == "void_stale_rest" and op == "void":
        early["rest"] = rest_of(db, command["hold"])
    if FAULT == "key_before_lock" and op == "refund":
        early["stored"] = answer_to(db, key)
    db.execute("BEGIN IMMEDIATE")
    if FAULT == "retry_after_close" and op == "capture" and rest_of(db, command["hold"]) == 0:
        if not value(db, "SELECT ? AND 1 FROM captures WHERE id = ?", command["final"], key):
            return "closed"
    stored = early["stored"] if "stored" in early else answer_to(db, key)
    if stored is not None:
        return replay(db, command, stored)
    answer = HANDLERS[op](db, command, early)
    if FAULT == "key_second_txn" and op == "capture":
        db.execute("COMMIT")
        db.execute("BEGIN IMMEDIATE")
    db.execute("INSERT OR REPLACE INTO keys VALUES (?, ?, ?)", (key, json.dumps(answer), today(db)))
    db.execute("COMMIT")
    if FAULT == "sweep_after_commit" and op == "wait":
        db.execute("BEGIN IMMEDIATE")
        sweep(db)
        db.execute("COMMIT")
    return answer


def payments_ledger(book, command):
    db = connect(book)
    try:
        if command["op"] == "open":
            db.executescript(SCHEMA)
            return "ok"
        if command["op"] == "balances":
            return dict(db.execute("SELECT name, balance FROM accounts").fetchall())
        if command["op"] == "remaining":
            return rest_of(db, command["hold"])
        return change(db, command)
    finally:
        db.close()  # rolls back whatever was not committed
