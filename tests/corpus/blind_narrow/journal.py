"""Narrow faults of journal, model-written from the contracts alone.

There are two of each sort, in this order: house rules, literals, conjunctions, precision,
state and text. witnesses.json holds, for each, the arguments of calls to make in order on a
fresh import: the last answer is wrong.
"""

import math
import re


class _Book:
    """The right engine. Each fault overrides a step or two."""

    def __init__(self, reversal_day="given"):
        self.reversal_day = reversal_day
        self.seen, self.reversible, self.rows, self.closed = {}, {}, [], -1

    def run(self, x):
        return [self.handle(command) for command in x["commands"]]

    def handle(self, command):
        if command["op"] == "balance":
            return self.balance(command["account"], command["as_of"])
        if command["op"] == "close":
            self.close(command["day"])
            return "ok"
        key = self.key(command["id"])
        if key in self.seen:
            return "duplicate" if self.same(self.seen[key], command) else "rejected"
        if not (self.post(command) if command["op"] == "post" else self.reverse(command)):
            return "rejected"
        self.seen[key] = command
        return "ok"

    def key(self, entry_id):
        return entry_id

    def same(self, earlier, command):
        return earlier == command

    def close(self, day):
        self.closed = max(self.closed, day)

    def balanced(self, amounts):
        return sum(amounts) == 0

    def post(self, command):
        amounts = [amount for _, amount in command["lines"]]
        if len(amounts) < 2 or not self.balanced(amounts) or command["day"] <= self.closed:
            return False
        self.reversible[self.key(command["id"])] = command
        self.write(command["day"], command["lines"])
        return True

    def reverse(self, command):
        entry = self.reversible.get(self.key(command["of"]))
        if entry is None or self.booked_day(entry, command) <= self.closed:
            return False
        del self.reversible[self.key(command["of"])]
        self.write(self.booked_day(entry, command), self.opposite(entry))
        return True

    def booked_day(self, entry, command):
        return (entry if self.reversal_day == "original" else command)["day"]

    def opposite(self, entry):
        return [(account, -amount) for account, amount in entry["lines"]]

    def write(self, day, lines):
        self.rows += [(day, account, amount) for account, amount in lines]

    def balance(self, account, as_of):
        last_day = math.inf if as_of is None else as_of
        return sum(cents for day, name, cents in self.rows if name == account and day <= last_day)


def original_day_zero_is_missing(x):
    """A reversal that belongs on its entry's day takes the given day when that day is 0."""

    class Book(_Book):
        def booked_day(self, entry, command):
            return entry["day"] or command["day"]

    return Book("original").run(x)


original_day_zero_is_missing.flags = {"rules": {"reversal_day": "original"}}


def retry_matches_booked_day(x):
    """A reversal sent again with its entry's day, not the day first given, is a duplicate."""

    class Book(_Book):
        def same(self, earlier, command):
            if earlier["op"] == "reverse":
                return command in (earlier, {**earlier, "day": self.seen[earlier["of"]]["day"]})
            return earlier == command

    return Book("original").run(x)


retry_matches_booked_day.flags = {"rules": {"reversal_day": "original"}}


def only_last_150_ids_remembered(x):
    """Only the last 150 accepted ids are remembered, so an older one can be posted again."""

    class Book(_Book):
        def handle(self, command):
            if len(self.seen) > 150:
                del self.seen[next(iter(self.seen))]
            return super().handle(command)

    return Book().run(x)


def entry_between_approval_tiers(x):
    """An entry whose debits total exactly 750000 fits neither tier: it is ok but never written."""

    class Book(_Book):
        def write(self, day, lines):
            debits = sum(amount for _, amount in lines if amount > 0)
            if debits < 750000:
                super().write(day, lines)
            if debits > 750000:
                super().write(day, lines)

    return Book().run(x)


def late_reversal_merges_equal_lines(x):
    """Reversing an entry of a closed day undoes identical lines only once."""

    class Book(_Book):
        def opposite(self, entry):
            lines = super().opposite(entry)
            return list(dict.fromkeys(lines)) if entry["day"] <= self.closed else lines

    return Book().run(x)


def wash_entry_skips_closing(x):
    """A post that touches a single account is let in on the very last closed day."""

    class Book(_Book):
        def post(self, command):
            closed = self.closed
            if command["day"] == closed and len({name for name, _ in command["lines"]}) == 1:
                self.closed -= 1
            accepted = super().post(command)
            self.closed = closed
            return accepted

    return Book().run(x)


def balanced_within_float_tolerance(x):
    """Debits and credits need only agree as floats to one part in a trillion."""

    class Book(_Book):
        def balanced(self, amounts):
            debits = sum(amount for amount in amounts if amount > 0)
            return math.isclose(debits, debits - sum(amounts), rel_tol=1e-12)

    return Book().run(x)


def balance_in_48_bits(x):
    """A balance is packed into a signed 48-bit field, and wraps."""

    class Book(_Book):
        def balance(self, account, as_of):
            return (super().balance(account, as_of) + 2**47) % 2**48 - 2**47

    return Book().run(x)


def closed_snapshot_taken_a_day_early(x):
    """A balance as of the first open day is cached as if that day were closed already."""
    cache = {}

    class Book(_Book):
        def balance(self, account, as_of):
            value = super().balance(account, as_of)
            if as_of is not None and self.closed >= 0 and as_of <= self.closed + 1:
                return cache.setdefault((account, as_of), value)
            return value

    return Book().run(x)


def rejection_replayed(x):
    """A rejected command is remembered, so an early reversal fails again after its entry comes."""
    refused = []

    class Book(_Book):
        def handle(self, command):
            result = "rejected" if command in refused else super().handle(command)
            if result == "rejected":
                refused.append(command)
            return result

    return Book().run(x)


def numeric_ids_lose_leading_zeros(x):
    """An id made of digits is stored as a number, so 007 and 7 are one id."""

    class Book(_Book):
        def key(self, entry_id):
            return int(entry_id) if entry_id.isascii() and entry_id.isdigit() else entry_id

    return Book().run(x)


def fingerprint_without_signs(x):
    """A post's fingerprint keeps only letters and digits, so its mirror image is a duplicate."""

    def fingerprint(post):
        return re.findall(r"\w+", f"{post['day']} {post['lines']}")

    class Book(_Book):
        def same(self, earlier, command):
            if earlier["op"] == command["op"] == "post":
                return fingerprint(earlier) == fingerprint(command)
            return earlier == command

    return Book().run(x)
