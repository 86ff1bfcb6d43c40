"""Model-written faulty implementations of journal.

Made without sight of the generators. Each public function has one fault under the default rules.
"""

import math


class _Book:
    """A correct engine; each fault overrides one step."""

    def __init__(self):
        self.seen = {}
        self.posts = {}
        self.reversed = set()
        self.rows = []
        self.closed = -1

    def key(self, entry_id):
        return entry_id

    def earlier(self, command):
        return self.seen.get(self.key(command["id"]))

    def same(self, first, second):
        return first == second

    def balanced(self, lines):
        return sum(amount for _, amount in lines) == 0

    def book(self, day, lines):
        self.rows.extend((account, day, amount) for account, amount in lines)

    def opposite(self, lines):
        return [(account, -amount) for account, amount in lines]

    def post(self, command):
        lines = command["lines"]
        if len(lines) < 2 or not self.balanced(lines) or command["day"] <= self.closed:
            return False
        self.posts[self.key(command["id"])] = command
        self.book(command["day"], lines)
        return True

    def reverse(self, command):
        of = self.key(command["of"])
        if of not in self.posts or of in self.reversed or command["day"] <= self.closed:
            return False
        self.reversed.add(of)
        self.book(command["day"], self.opposite(self.posts[of]["lines"]))
        return True

    def close(self, day):
        self.closed = max(self.closed, day)

    def balance(self, account, as_of):
        last = math.inf if as_of is None else as_of
        return sum(amount for name, day, amount in self.rows if name == account and day <= last)

    def apply(self, command):
        if command["op"] == "balance":
            return self.balance(command["account"], command["as_of"])
        if command["op"] == "close":
            self.close(command["day"])
            return "ok"
        earlier = self.earlier(command)
        if earlier is not None:
            return "duplicate" if self.same(earlier, command) else "rejected"
        write = self.post if command["op"] == "post" else self.reverse
        if not write(command):
            return "rejected"
        self.seen[self.key(command["id"])] = command
        return "ok"

    def run(self, x):
        return [self.apply(command) for command in x["commands"]]


def balance_check_with_relative_tolerance(x):
    """Compares debits with credits by math.isclose, so large entries may be a cent out."""

    class Book(_Book):
        def balanced(self, lines):
            debits = sum(amount for _, amount in lines if amount > 0)
            return math.isclose(debits, -sum(amount for _, amount in lines if amount < 0))

    return Book().run(x)


def balance_in_numeric_15_2(x):
    """Returns balances through a saturating NUMERIC(15, 2) column."""

    class Book(_Book):
        def balance(self, account, as_of):
            return max(min(super().balance(account, as_of), 10**15 - 1), 1 - 10**15)

    return Book().run(x)


def retry_window_of_128(x):
    """Remembers only the latest 128 accepted ids."""

    class Book(_Book):
        def earlier(self, command):
            return super().earlier(command) if command["id"] in list(self.seen)[-128:] else None

    return Book().run(x)


def ids_ignore_case(x):
    """Looks ids up under a case-insensitive collation."""

    class Book(_Book):
        def key(self, entry_id):
            return entry_id.casefold()

    return Book().run(x)


def retry_compared_by_net_amounts(x):
    """Compares a retry by its net amount per account, not line by line."""

    def digest(command):
        net = {}
        for account, amount in command.get("lines", ()):
            net[account] = net.get(account, 0) + amount
        return {**command, "lines": net}

    class Book(_Book):
        def same(self, first, second):
            return digest(first) == digest(second)

    return Book().run(x)


def reversal_retry_ignores_target(x):
    """Leaves the entry reversed out of the comparison of a retry."""

    class Book(_Book):
        def same(self, first, second):
            return {**first, "of": None} == {**second, "of": None}

    return Book().run(x)


def retry_of_reversed_post_rejected(x):
    """Compares a retry with the stored entry, which reversing it has since changed."""

    class Book(_Book):
        def same(self, first, second):
            return first == second and first["id"] not in self.reversed

    return Book().run(x)


def refused_reversal_leaves_mark(x):
    """Marks an entry reversed before it finds that the day is closed."""

    class Book(_Book):
        def reverse(self, command):
            accepted = super().reverse(command)
            if command["of"] in self.posts:
                self.reversed.add(command["of"])
            return accepted

    return Book().run(x)


def reversal_drops_identical_lines(x):
    """Loads the lines to reverse with SELECT DISTINCT."""

    class Book(_Book):
        def opposite(self, lines):
            return super().opposite(dict.fromkeys(map(tuple, lines)))

    return Book().run(x)


def closing_day_zero_ignored(x):
    """Treats a closing day of 0 as none given."""

    class Book(_Book):
        def close(self, day):
            if day:
                super().close(day)

    return Book().run(x)


def earlier_close_reopens(x):
    """Keeps the latest closing command, even when it names an earlier day."""

    class Book(_Book):
        def close(self, day):
            self.closed = day

    return Book().run(x)


def dated_read_survives_reversal(x):
    """Clears the cache of dated balances on a post but not on a reversal."""
    cache = {}

    class Book(_Book):
        def post(self, command):
            cache.clear()
            return super().post(command)

        def balance(self, account, as_of):
            value = super().balance(account, as_of)
            return value if as_of is None else cache.setdefault((account, as_of), value)

    return Book().run(x)


def snapshot_misses_backdated_lines(x):
    """Snapshots an account every 100 lines and never repairs one after a backdated entry."""

    class Book(_Book):
        def balance(self, account, as_of):
            rows = [(day, amount) for name, day, amount in self.rows if name == account]
            cut = len(rows) // 100 * 100
            taken = max((day for day, _ in rows[:cut]), default=-1)
            if as_of is None or as_of < taken:
                return super().balance(account, as_of)
            later = sum(amount for day, amount in rows[cut:] if taken <= day <= as_of)
            return sum(amount for _, amount in rows[:cut]) + later

    return Book().run(x)


def balance_reads_one_page(x):
    """Sums only the first 1,000 lines of an account."""

    class Book(_Book):
        def balance(self, account, as_of):
            last = math.inf if as_of is None else as_of
            found = [amount for name, day, amount in self.rows if name == account and day <= last]
            return sum(found[:1000])

    return Book().run(x)


def account_matched_by_prefix(x):
    """Rolls up sub-accounts by name prefix without asking for a separator."""

    class Book(_Book):
        def balance(self, account, as_of):
            names = [name for name in x["accounts"] if name.startswith(account)]
            return sum(_Book.balance(self, name, as_of) for name in names)

    return Book().run(x)


def entry_on_one_account_rejected(x):
    """Counts distinct accounts, not lines, for the minimum of two."""

    class Book(_Book):
        def post(self, command):
            return len(dict(command["lines"])) >= 2 and super().post(command)

    return Book().run(x)
