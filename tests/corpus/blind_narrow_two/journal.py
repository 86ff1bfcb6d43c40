"""Narrow faults for journal. The set is model-written from the contracts alone."""

import struct


class _Book:
    """A right journal. Each keyword replaces the method of that name."""

    def __init__(self, **faults):
        self.accepted, self.reversed, self.rows, self.closed = {}, set(), [], -1
        self.notes = {}
        for name, fault in faults.items():
            setattr(self, name, fault.__get__(self))

    def run(self, x):
        return [getattr(self, command["op"])(command) for command in x["commands"]]

    def same(self, old, new):
        return old == new

    def balanced(self, amounts):
        return sum(amounts) == 0

    def reversal_day(self, entry, command):
        return command["day"]

    def retry(self, command):
        old = self.accepted.get(command["id"])
        return old and ("duplicate" if self.same(old, command) else "rejected")

    def book(self, command, day, lines):
        if day <= self.closed:
            return "rejected"
        self.accepted[command["id"]] = command
        self.rows += [(day, account, amount) for account, amount in lines]
        return "ok"

    def post(self, command):
        lines = command["lines"]
        valid = len(lines) >= 2 and self.balanced([amount for _, amount in lines])
        return self.retry(command) or (
            self.book(command, command["day"], lines) if valid else "rejected"
        )

    def reverse(self, command):
        entry, retried = self.accepted.get(command["of"]), self.retry(command)
        if retried or not entry or entry["op"] != "post" or command["of"] in self.reversed:
            return retried or "rejected"
        lines = [(account, -amount) for account, amount in entry["lines"]]
        result = self.book(command, self.reversal_day(entry, command), lines)
        if result == "ok":
            self.reversed.add(command["of"])
        return result

    def close(self, command):
        self.closed = max(self.closed, command["day"])
        return "ok"

    def balance(self, command):
        as_of = command["as_of"]
        return sum(
            amount
            for day, account, amount in self.rows
            if account == command["account"] and (as_of is None or day <= as_of)
        )


def _matching(view):
    def same(book, old, new):
        if old["op"] == new["op"] == "post":
            return old["day"] == new["day"] and view(old["lines"]) == view(new["lines"])
        return old == new

    return same


def original_day_zero_is_unset(x):
    """Under the original reversal day, an entry of day 0 is reversed on the given day."""
    return _Book(reversal_day=lambda book, entry, command: entry["day"] or command["day"]).run(x)


original_day_zero_is_unset.flags = {"rules": {"reversal_day": "original"}}


def original_day_retry_ignores_the_day(x):
    """Under the original reversal day, a reversal resent with another day is a duplicate."""

    def same(book, old, new):
        return old == new or (old["op"] == new["op"] == "reverse" and old["of"] == new["of"])

    return _Book(same=same, reversal_day=lambda book, entry, command: entry["day"]).run(x)


original_day_retry_ignores_the_day.flags = {"rules": {"reversal_day": "original"}}


def retry_compares_twelve_lines(x):
    """A retry is compared on its first 12 lines only."""
    return _Book(same=_matching(lambda lines: lines[:12])).run(x)


def old_payloads_are_pruned(x):
    """After 75 newer entries only the id is kept, so a true retry is rejected."""
    return _Book(
        same=lambda book, old, new: old == new and old["id"] in list(book.accepted)[-75:]
    ).run(x)


def retry_of_a_closed_reversed_post_fails(x):
    """A true retry is rejected when its post is reversed and its day is the last one closed."""

    def same(book, old, new):
        return old == new and not (old["id"] in book.reversed and old["day"] == book.closed)

    return _Book(same=same).run(x)


def twin_of_a_reversed_post_is_stuck(x):
    """A post cannot be reversed once another with the same day and lines has been."""

    def reverse(book, command):
        entry = book.accepted.get(command["of"], {})
        if any({**book.accepted[done], "id": command["of"]} == entry for done in book.reversed):
            return book.retry(command) or "rejected"
        return _Book.reverse(book, command)

    return _Book(reverse=reverse).run(x)


def balance_check_wraps(x):
    """The check sums in 32 bits, so an entry that is out by a multiple of 2**32 is accepted."""
    return _Book(balanced=lambda book, amounts: sum(amounts) % 2**32 == 0).run(x)


def retry_amounts_are_single_floats(x):
    """A retry's amounts are compared as 32-bit floats, which hides a small change."""

    def view(lines):
        return [(account, struct.pack("f", amount)) for account, amount in lines]

    return _Book(same=_matching(view)).run(x)


def early_reversal_leaves_a_mark(x):
    """A reversal rejected because its post has not come yet still marks that id as reversed."""

    def reverse(book, command):
        result = book.retry(command) or (
            "rejected" if command["of"] in book.notes else _Book.reverse(book, command)
        )
        if command["of"] not in book.accepted:
            book.notes[command["of"]] = True
        return result

    return _Book(reverse=reverse).run(x)


def closed_balance_is_cached_too_early(x):
    """A dated balance read while its day was open is served again once that day is closed."""

    def balance(book, command):
        key = (command["account"], command["as_of"])
        if key not in book.notes or command["as_of"] is None or command["as_of"] > book.closed:
            book.notes[key] = _Book.balance(book, command)
        return book.notes[key]

    return _Book(balance=balance).run(x)


def fingerprint_ignores_minus_signs(x):
    """A retry is compared on letters and digits only, so one with turned signs is a duplicate."""
    return _Book(same=_matching(lambda lines: [c for c in str(lines) if c.isalnum()])).run(x)


def plural_account_is_an_alias(x):
    """A balance also takes in the account whose name is the same with an s added."""

    def balance(book, command):
        plural = {**command, "account": command["account"] + "s"}
        return _Book.balance(book, command) + _Book.balance(book, plural)

    return _Book(balance=balance).run(x)
