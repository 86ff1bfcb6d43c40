"""The two ledger contracts under the default rules, summed by an in-memory SQLite database.

Rows stay until lastcent_reset, so a runner that skips a hook gets errors or wrong answers.
"""

import json
import sqlite3

# SUM over INTEGER columns is exact in 64 bits, and the limits keep every sum within 4 * 10^15.
# TOTAL would use floats. Names are TEXT, so "1" and "01" stay two customers.
SCHEMA = """
CREATE TABLE control (day INTEGER NOT NULL, amount INTEGER NOT NULL);
CREATE TABLE sub (customer TEXT NOT NULL, day INTEGER NOT NULL, amount INTEGER NOT NULL);
CREATE TABLE entries (id TEXT PRIMARY KEY, reverses TEXT UNIQUE, command TEXT NOT NULL);
CREATE TABLE lines (
    entry TEXT NOT NULL, account TEXT NOT NULL, day INTEGER NOT NULL, amount INTEGER NOT NULL
);
CREATE TABLE closes (day INTEGER NOT NULL);
"""

_db = None


def lastcent_setup():
    global _db
    # Calls come one at a time, but a server need not make them all on one thread.
    _db = sqlite3.connect(":memory:", check_same_thread=False)
    _db.executescript(SCHEMA)


def lastcent_reset():
    # Nothing is ever committed, so this empties every table.
    _db.rollback()


def lastcent_teardown():
    global _db
    _db.close()
    _db = None


def _value(query, *parameters):
    row = _db.execute(query, parameters).fetchone()
    return None if row is None else row[0]


def subledger_tieout(x):
    as_of = x["as_of"]
    _db.executemany("INSERT INTO control VALUES (?, ?)", x["control"])
    _db.executemany(
        "INSERT INTO sub VALUES (?, ?, ?)",
        ((name, day, amount) for name, rows in x["sub"].items() for day, amount in rows),
    )
    control = _value("SELECT COALESCE(SUM(amount), 0) FROM control WHERE day <= ?", as_of)
    subledger = _value("SELECT COALESCE(SUM(amount), 0) FROM sub WHERE day <= ?", as_of)
    # The default collation compares UTF-8 bytes, which is code point order.
    balances = _db.execute(
        "SELECT customer, SUM(amount) AS balance FROM sub WHERE day <= ?"
        " GROUP BY customer HAVING balance <> 0 ORDER BY customer",
        (as_of,),
    ).fetchall()
    return {
        "control": control,
        "subledger": subledger,
        "difference": control - subledger,
        "credit_balances": [name for name, balance in balances if balance < 0],
        "open_customers": len(balances),
    }


def _is_balanced(lines):
    if len(lines) < 2:
        return False
    rows = ", ".join(["(?)"] * len(lines))
    return _value(f"SELECT SUM(column1) FROM (VALUES {rows})", *(n for _, n in lines)) == 0


def _is_reversible(entry):
    return _value(
        "SELECT 1 FROM entries WHERE id = ? AND reverses IS NULL"
        " AND NOT EXISTS (SELECT 1 FROM entries WHERE reverses = ?)",
        entry,
        entry,
    )


def _write(command):
    entry, day, text = command["id"], command["day"], json.dumps(command, sort_keys=True)
    earlier = _value("SELECT command FROM entries WHERE id = ?", entry)
    if earlier is not None:
        return "duplicate" if earlier == text else "rejected"
    if _value("SELECT 1 FROM closes WHERE day >= ?", day):
        return "rejected"
    if command["op"] == "post":
        if not _is_balanced(command["lines"]):
            return "rejected"
        _db.executemany(
            "INSERT INTO lines VALUES (?, ?, ?, ?)",
            ((entry, account, day, amount) for account, amount in command["lines"]),
        )
    elif _is_reversible(command["of"]):
        _db.execute(
            "INSERT INTO lines SELECT ?, account, ?, -amount FROM lines WHERE entry = ?",
            (entry, day, command["of"]),
        )
    else:
        return "rejected"
    _db.execute("INSERT INTO entries VALUES (?, ?, ?)", (entry, command.get("of"), text))
    return "ok"


def _close(command):
    _db.execute("INSERT INTO closes VALUES (?)", (command["day"],))
    return "ok"


def _balance(command):
    return _value(
        "SELECT COALESCE(SUM(amount), 0) FROM lines WHERE account = ? AND day <= COALESCE(?, day)",
        command["account"],
        command["as_of"],
    )


def journal(x):
    ops = {"post": _write, "reverse": _write, "close": _close, "balance": _balance}
    return [ops[command["op"]](command) for command in x["commands"]]
