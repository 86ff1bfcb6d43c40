"""A card account on SQLite. It is right, unless FAULT names one of the ways to be wrong."""

import json
import os
import sqlite3
import threading

FAULT = os.environ.get("FAULT", "")
ONE_AT_A_TIME = [
    "third-refund-overpays",
    "refund-forgets-earlier-ones",
    "retry-after-the-hold-closed",
    "retry-after-expiry",
    "expires-a-day-late",
    "capture-on-the-last-day",
    "keys-dropped-after-32",
    "keys-dropped-after-30-days",
    "capture-extends-the-hold",
    "new-ref-on-retry",
]
RACING = ["funds-before-the-lock", "hold-before-the-lock", "key-before-the-lock"]
CRASHING = ["keys-in-memory", "key-in-a-second-transaction", "two-writes", "book-in-memory"]
OWN_IDS = bool(os.environ.get("OWN_IDS")) or FAULT == "new-ref-on-retry"

SCHEMA = """
pragma journal_mode = wal;
create table if not exists books (book primary key, posted, today);
create table if not exists holds (book, id, left_, ends, primary key (book, id));
create table if not exists captures (book, id, amount, refunds, primary key (book, id));
create table if not exists keys (book, id, answer, day, primary key (book, id));
"""
PATH = f"cards-{os.getpid()}.db" if FAULT == "book-in-memory" else "cards.db"
local, keys_in_memory = threading.local(), {}


def sql(text, *values):
    if not hasattr(local, "db"):
        local.db = sqlite3.connect(PATH, timeout=30, isolation_level=None)
        local.db.executescript("pragma synchronous = off;" + SCHEMA)
    return local.db.execute(text, values).fetchone()


def card_account(book, command):
    if command["op"] == "open":
        sql("insert into books values (?, 0, 0)", book)
        return "ok"
    if command["op"] == "available":
        return available(book)
    early = {
        "funds-before-the-lock": lambda: {"funds": available(book)},
        "hold-before-the-lock": lambda: {"held": hold_of(book, command)},
        "key-before-the-lock": lambda: {"first": first_answer(book, command)},
    }.get(FAULT, dict)()
    sql("begin immediate")
    answer = early.pop("first") if "first" in early else first_answer(book, command)
    if answer is None:
        answer = COMMANDS[command["op"]](book, command, **early)
        if FAULT == "key-in-a-second-transaction":
            sql("commit")
            sql("begin immediate")
        if answer not in ("rejected", "insufficient"):
            remember(book, command["id"], answer)
    sql("commit")
    return answer


def today(book):
    return sql("select today from books where book = ?", book)[0]


def available(book):
    return sql(
        "select posted - (select coalesce(sum(left_), 0) from holds "
        "where holds.book = books.book and today < ends) from books where book = ?",
        book,
    )[0]


def hold_of(book, command):
    return sql("select left_, ends from holds where book = ? and id = ?", book, command.get("hold"))


def first_answer(book, command):
    if FAULT == "keys-in-memory":
        return keys_in_memory.get((book, command["id"]))
    if held := FAULT.startswith("retry-after") and hold_of(book, command):
        closed = not held[0] if FAULT.endswith("closed") else today(book) >= held[1]
        if closed:
            return "rejected"
    row = sql("select answer, day, rowid from keys where book = ? and id = ?", book, command["id"])
    if not row or (FAULT == "keys-dropped-after-30-days" and today(book) - row[1] > 30):
        return None
    if FAULT == "keys-dropped-after-32" and sql("select max(rowid) from keys")[0] - row[2] >= 32:
        return None
    answer = json.loads(row[0])
    return named(command)[1] if FAULT == "new-ref-on-retry" and answer != "ok" else answer


def remember(book, id, answer):
    keys_in_memory[book, id] = answer
    sql("replace into keys values (?, ?, ?, ?)", book, id, json.dumps(answer), today(book))


def named(command):
    """Return the id under which to store what a command makes, and its answer."""
    if not OWN_IDS:
        return command["id"], "ok"
    ref = "h_" + os.urandom(4).hex()
    return ref, {"lastcent_answer": "ok", "lastcent_ref": ref}


def add(book, amount):
    sql("update books set posted = posted + ? where book = ?", amount, book)
    return "ok"


def authorise(book, command, funds=None, **_):
    if command["amount"] > (available(book) if funds is None else funds):
        return "insufficient"
    id, answer = named(command)
    ends = today(book) + 7 + (FAULT == "expires-a-day-late")
    sql("replace into holds values (?, ?, ?, ?)", book, id, command["amount"], ends)
    return answer


def capture(book, command, held=None, **_):
    held, amount = held or hold_of(book, command), command["amount"]
    if not held or today(book) >= held[1] + (FAULT == "capture-on-the-last-day"):
        return "rejected"
    if amount > held[0]:
        return "rejected"
    ends = today(book) + 7 if FAULT == "capture-extends-the-hold" else held[1]
    sql(
        "update holds set left_ = left_ - ?, ends = ? where book = ? and id = ?",
        *(amount, ends, book, command["hold"]),
    )
    if FAULT == "two-writes":
        sql("commit")
        sql("begin immediate")
    id, answer = named(command)
    sql("replace into captures values (?, ?, ?, '[]')", book, id, amount)
    add(book, -amount)
    return answer


def refund(book, command, **_):
    where = "where book = ? and id = ?", book, command["capture"]
    row = sql(f"select amount, refunds from captures {where[0]}", *where[1:])
    refunds = json.loads(row[1]) if row else []
    counted = {"third-refund-overpays": refunds[-1:], "refund-forgets-earlier-ones": []}
    if not row or command["amount"] > row[0] - sum(counted.get(FAULT, refunds)):
        return "rejected"
    refunds = json.dumps([*refunds, command["amount"]])
    sql(f"update captures set refunds = ? {where[0]}", refunds, *where[1:])
    return add(book, command["amount"])


def wait(book, command, **_):
    sql("update books set today = today + ? where book = ?", command["days"], book)
    return "ok"


COMMANDS = {
    "deposit": lambda book, command, **_: add(book, command["amount"]),
    "authorise": authorise,
    "capture": capture,
    "refund": refund,
    "wait": wait,
}
