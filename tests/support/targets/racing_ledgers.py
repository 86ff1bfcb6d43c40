"""Ledgers in memory for concurrent-journal, right and racy. They share no code with the oracle.

None of those for threads sleeps or does any input or output: the kit has to open the window.
Name one as `racing_ledgers.py:NAME --contract concurrent-journal`.
"""

import asyncio
import threading
from collections import Counter


class Ledger:
    def __init__(self, accounts, guarded, reversal_day="given"):
        self.guarded, self.reversal_day = guarded, reversal_day
        self.funds = dict.fromkeys(accounts, 0)
        self.rows, self.commands, self.undone, self.closed = [], {}, set(), None
        self.lock = threading.Lock()
        self.account_locks = {name: threading.Lock() for name in accounts}

    def look(self, command):
        """All that a write depends on."""
        entry = self.commands.get(command.get("of"), {})
        return {
            "ids": self.commands.get(command.get("id")),
            "reversals": command.get("of") in self.undone,
            "funds": dict(self.funds),
            "balances": dict(self.funds),
            "entry": entry if entry.get("op") == "post" else None,
        }

    def run(self, command, stale=None):
        """`stale` holds what was looked at too early."""
        if command["op"] == "balance":
            return self.balance(command["account"], command["as_of"])
        if command["op"] == "close":
            self.closed = max(command["day"], self.closed or 0)
            return "ok"
        return self.write(command, {**self.look(command), **(stale or {})})

    def balance(self, account, as_of):
        if as_of is None:
            return self.funds[account]
        return sum(cents for name, day, cents in self.rows if name == account and day <= as_of)

    def write(self, command, seen):
        if seen["ids"]:
            return "duplicate" if seen["ids"] == command else "rejected"
        day, lines = command["day"], command.get("lines")
        if command["op"] == "reverse":
            if not seen["entry"] or seen["reversals"]:
                return "rejected"
            lines = [[name, -cents] for name, cents in seen["entry"]["lines"]]
            day = seen["entry"]["day"] if self.reversal_day == "original" else day
        net = Counter()
        for name, cents in lines:
            net[name] += cents
        if len(lines) < 2 or sum(net.values()) or (self.closed is not None and day <= self.closed):
            return "rejected"
        if any(name in self.guarded and seen["funds"][name] + net[name] < 0 for name in net):
            return "rejected"
        self.commands[command["id"]] = command
        if "of" in command:
            self.undone.add(command["of"])
        for name, cents in lines:
            self.rows.append((name, day, cents))
            seen["balances"][name] += cents
            self.funds[name] = seen["balances"][name]
        return "ok"


BOOKS = {}


def on_a_book(run):
    def concurrent_journal(book, command):
        if command["op"] == "open":
            assert book not in BOOKS, "a book's name was used twice"
            BOOKS[book] = Ledger(command["accounts"], command["guarded"])
            return "ok"
        return run(BOOKS[book], command)

    return concurrent_journal


def looking_early_at(*keys):
    def run(ledger, command):
        with ledger.lock:
            seen = ledger.look(command)
        with ledger.lock:
            return ledger.run(command, {key: seen[key] for key in keys})

    return on_a_book(run)


@on_a_book
def one_lock(ledger, command):
    with ledger.lock:
        return ledger.run(command)


@on_a_book
def giving_up(ledger, command):
    if not ledger.lock.acquire(blocking=command["op"] == "balance"):
        return "retry"
    try:
        return ledger.run(command)
    finally:
        ledger.lock.release()


@on_a_book
def reading_without_the_lock(ledger, command):
    if command["op"] == "balance":
        return ledger.run(command)
    with ledger.lock:
        return ledger.run(command)


@on_a_book
def no_lock(ledger, command):
    return ledger.run(command)


@on_a_book
def locking_in_line_order(ledger, command):
    """Two entries that name two accounts in opposite orders can wait for each other for good."""
    names = dict.fromkeys(name for name, _ in command.get("lines", ()))
    for name in names:
        ledger.account_locks[name].acquire()
    with ledger.lock:
        result = ledger.run(command)
    for name in names:
        ledger.account_locks[name].release()
    return result


@on_a_book
def forgetting_ids(ledger, command):
    """Wrong with no race at all."""
    with ledger.lock:
        return ledger.run(command, {"ids": None})


ids_early = looking_early_at("ids")
reversals_early = looking_early_at("reversals")
funds_early = looking_early_at("funds")
balances_early = looking_early_at("balances")

RACY = {
    "check-then-write-on-ids": "ids_early",
    "check-then-write-on-reversals": "reversals_early",
    "check-then-write-on-funds": "funds_early",
    "lost-update": "balances_early",
    "half-visible-entry": "reading_without_the_lock",
}

_TASK_LOCKS = {}


async def tasks_never_waiting(book, command):
    return no_lock(book, command)


async def tasks_with_a_lock(book, command):
    async with _TASK_LOCKS.setdefault(book, asyncio.Lock()):
        return no_lock(book, command)


async def tasks_with_ids_early(book, command):
    if command["op"] == "open":
        return no_lock(book, command)
    seen = BOOKS[book].look(command)
    await asyncio.sleep(0)
    return BOOKS[book].run(command, {"ids": seen["ids"]})


async def tasks_waiting_under_a_lock(book, command):
    async with _TASK_LOCKS.setdefault(book, asyncio.Lock()):
        return await tasks_with_ids_early(book, command)
