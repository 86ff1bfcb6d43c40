"""payment-holds and multi-currency-journal a second time: each figure is summed from stored rows.

It is right under the house rules in $RULES, unless $FAULT names one of the ways to be wrong.
"""

import json
import os
import sqlite3
import threading

FAULT = os.environ.get("FAULT", "")
RULES = json.loads(os.environ.get("RULES", "{}"))

SCHEMA = """
pragma journal_mode = wal;
pragma synchronous = off;
create table if not exists events (book, id, op, parent, amount, day, final, unique (book, id));
create table if not exists lines (book, entry, account, currency, amount);
create index if not exists lines_by_book on lines (book);
"""
local = threading.local()


def sql(text, *values):
    if not hasattr(local, "db"):
        local.db = sqlite3.connect(os.environ.get("BOOKS", "books.db"), 30, isolation_level=None)
        local.db.executescript(SCHEMA)
    return local.db.execute(text, values).fetchall()


def events(book):
    rows = sql("select id, op, parent, amount, day, final from events where book = ?", book)
    return [dict(zip(("id", "op", "parent", "amount", "day", "final"), row)) for row in rows]  # noqa: B905


def total(rows, op, parent=None):
    return sum(r["amount"] for r in rows if r["op"] == op and parent in (None, r["parent"]))


def written(book, command, accept):
    """Store the command if `accept` agrees, all in one transaction."""
    early = events(book) if FAULT == "checks-before-the-lock" else None
    sql("begin immediate")
    rows = events(book) if early is None else early
    is_retry = sql("select 1 from events where book = ? and id = ?", book, command["id"])
    is_accepted = is_retry or accept(rows)
    if is_accepted and not is_retry:
        parent = command.get("hold") or command.get("capture") or command.get("entry")
        sql(
            "insert or ignore into events values (?, ?, ?, ?, ?, ?, ?)",
            *(book, command["id"], command["op"], parent),
            *(command.get("amount", command.get("days")), total(rows, "wait")),
            command.get("final"),
        )
    sql("commit")
    return "ok" if is_accepted else "rejected"


def payment_holds(book, command):
    if command["op"] == "open":
        return "ok"
    if command["op"] in ("balance", "available"):
        return (balance if command["op"] == "balance" else available)(events(book))
    return written(book, command, lambda rows: is_allowed(rows, command))


def balance(rows):
    return total(rows, "deposit") + total(rows, "refund") - total(rows, "capture")


def available(rows):
    return balance(rows) - sum(reserved(rows, row) for row in rows if row["op"] == "authorise")


def reserved(rows, hold):
    last_day = hold["day"] + RULES.get("hold_days", 7) - (FAULT != "expires-a-day-late")
    if total(rows, "wait") > last_day:
        return 0
    for row in rows:
        is_final = row["final"] and FAULT != "final-capture-keeps-the-hold"
        is_last = row["op"] == "void" or is_final or RULES.get("captures") == "one"
        if row["parent"] == hold["id"] and is_last:
            return 0
    return max(0, hold["amount"] - total(rows, "capture", hold["id"]))


def is_allowed(rows, command):
    op, amount = command["op"], command.get("amount")
    if op in ("deposit", "wait"):
        return True
    if op == "authorise":
        return amount <= (balance if FAULT == "holds-reserve-nothing" else available)(rows)
    parent = next((r for r in rows if r["id"] == command.get("hold", command.get("capture"))), None)
    if not parent:
        return False
    if op == "refund":
        earlier = [r["amount"] for r in rows if r["parent"] == parent["id"]]
        counted = earlier[-1:] if FAULT == "third-refund-overpays" else earlier
        return sum(counted) + amount <= parent["amount"]
    left, taken = reserved(rows, parent), total(rows, "capture", parent["id"])
    if op == "void":
        return left and (not taken or RULES.get("void_after_capture", True))
    most = parent["amount"] * (100 + RULES.get("over_capture_percent", 0)) // 100
    return left and taken + amount <= most and amount <= left + available(rows)


def multi_currency_journal(book, command):
    if command["op"] == "open":
        return "ok"
    if command["op"] != "balances":
        return written(book, command, lambda rows: booked(book, command, rows))
    by = "account" if FAULT == "balance-adds-currencies" else "currency"
    query = "select currency, sum(amount) as total from lines where book = ? and account = ?"
    return dict(sql(f"{query} group by {by} having total != 0", book, command["account"]))


def booked(book, command, rows):
    lines = lines_of(book, command, rows)
    for line in lines:
        sql("insert into lines values (?, ?, ?, ?, ?)", book, command["id"], *line)
        if FAULT == "a-commit-for-each-line":
            sql("commit")
            sql("begin immediate")
    return lines


def lines_of(book, command, rows):
    """Return the lines that a command books, which are none if it is refused."""
    if command["op"] == "exchange":
        sides = (command["sell"], -command["sold"]), (command["buy"], command["bought"])
        accounts = (command["account"], 1), ("trading", -1)
        return [(name, unit, sign * amount) for unit, amount in sides for name, sign in accounts]
    if command["op"] == "reverse":
        if FAULT != "reversed-twice" and any(row["parent"] == command["entry"] for row in rows):
            return []
        query = "select account, currency, -amount from lines where book = ? and entry = ?"
        return sql(query, book, command["entry"])
    lines = [(line["account"], line["currency"], line["amount"]) for line in command["lines"]]
    sums = {}
    for _, currency, amount in lines:
        key = None if FAULT == "balances-across-currencies" else currency
        sums[key] = sums.get(key, 0) + amount
    is_refused = (
        any(sums.values())
        or (len(sums) > 1 and not RULES.get("mixed_entries", True))
        or not (all(amount for _, _, amount in lines) or RULES.get("zero_lines"))
    )
    return [] if is_refused else lines
