"""Model-written faulty implementations of journal, made without sight of the generators."""

import collections


class _Book:
    """A correct engine; each fault overrides a step or two."""

    def __init__(self, x):
        self.accounts = x["accounts"]
        self.seen, self.posts, self.undone = {}, {}, set()
        self.rows, self.closed = [], -1
        self.commands = x["commands"]

    def run(self):
        steps = {"post": self.write, "reverse": self.write, "close": self.close}
        return [steps.get(c["op"], self.balance)(c) for c in self.commands]

    def same(self, a, b):
        return a == b

    def balanced(self, amounts):
        return len(amounts) >= 2 and sum(amounts) == 0

    def write(self, c):
        if c["id"] in self.seen:
            return "duplicate" if self.same(self.seen[c["id"]], c) else "rejected"
        if not (self.post(c) if c["op"] == "post" else self.reverse(c)):
            return "rejected"
        self.seen[c["id"]] = c
        return "ok"

    def post(self, c):
        if c["day"] <= self.closed or not self.balanced([a for _, a in c["lines"]]):
            return False
        self.posts[c["id"]] = c
        self.book(c["day"], c["lines"])
        return True

    def reverse(self, c):
        if c["of"] not in self.posts or c["of"] in self.undone or c["day"] <= self.closed:
            return False
        self.undone.add(c["of"])
        self.book(c["day"], [[n, -a] for n, a in self.posts[c["of"]]["lines"]])
        return True

    def book(self, day, lines):
        self.rows += [(day, name, amount) for name, amount in lines]

    def close(self, c):
        self.closed = max(self.closed, c["day"])
        return "ok"

    def balance(self, c):
        rows = [row for row in self.rows if c["as_of"] is None or row[0] <= c["as_of"]]
        return sum(amount for _, name, amount in rows if name == c["account"])


def retry_compares_net_lines(x):
    """Compares a retry by its net amount for each account, not by its lines."""

    def shape(c):
        net = collections.Counter()
        for name, amount in c.get("lines", []):
            net[name] += amount
        return c["op"], c["day"], c.get("of"), dict(net)

    class Book(_Book):
        def same(self, a, b):
            return shape(a) == shape(b)

    return Book(x).run()


def retry_digest_cancels_pairs(x):
    """Compares a retry by an exclusive-or digest, in which repeated lines cancel."""

    def shape(c):
        odd = set()
        for line in c.get("lines", []):
            odd ^= {tuple(line)}
        return c["op"], c["day"], c.get("of"), odd

    class Book(_Book):
        def same(self, a, b):
            return shape(a) == shape(b)

    return Book(x).run()


def retry_window_of_128(x):
    """Remembers only the latest 128 accepted ids."""

    class Book(_Book):
        def write(self, c):
            if len(self.seen) > 128:
                del self.seen[next(iter(self.seen))]
            return super().write(c)

    return Book(x).run()


def balanced_within_relative_tolerance(x):
    """Accepts an imbalance under one part in 10^13 of the entry's gross amount."""

    class Book(_Book):
        def balanced(self, amounts):
            return len(amounts) >= 2 and abs(sum(amounts)) * 10**13 < sum(map(abs, amounts))

    return Book(x).run()


def closed_reversal_keeps_its_claim(x):
    """Marks an entry reversed before finding that the reversal's day is closed."""

    class Book(_Book):
        def reverse(self, c):
            if c["of"] in self.posts and c["day"] <= self.closed:
                self.undone.add(c["of"])
            return super().reverse(c)

    return Book(x).run()


def retried_post_clears_reversed_flag(x):
    """Upserts a duplicate post, which lets it be reversed a second time."""

    class Book(_Book):
        def write(self, c):
            result = super().write(c)
            if result == "duplicate":
                self.undone.discard(c["id"])
            return result

    return Book(x).run()


def reversal_drops_repeated_lines(x):
    """Selects distinct lines when building a reversal."""

    class Book(_Book):
        def post(self, c):
            accepted = super().post(c)
            if accepted:
                self.posts[c["id"]] = {**c, "lines": list(dict.fromkeys(map(tuple, c["lines"])))}
            return accepted

    return Book(x).run()


def read_cache_misses_same_day_write(x):
    """Drops cached dated balances only for days strictly after a write."""
    cache = {}

    class Book(_Book):
        def book(self, day, lines):
            for key in [key for key in cache if key[1] > day]:
                del cache[key]
            super().book(day, lines)

        def balance(self, c):
            value = super().balance(c)
            if c["as_of"] is None:
                return value
            return cache.setdefault((c["account"], c["as_of"]), value)

    return Book(x).run()


def snapshot_follows_stale_close(x):
    """Rebuilds the closing snapshot for an earlier close but keeps the later watermark."""

    class Book(_Book):
        snapshot_day = -1

        def close(self, c):
            self.snapshot_day = c["day"]
            return super().close(c)

        def balance(self, c):
            if c["as_of"] is None or c["as_of"] < self.closed:
                return super().balance(c)
            read = super().balance
            opening = read({**c, "as_of": self.snapshot_day})
            return opening + read(c) - read({**c, "as_of": self.closed})

    return Book(x).run()


def zeroed_account_loses_history(x):
    """Answers zero for any day when the account's current balance is zero."""

    class Book(_Book):
        def balance(self, c):
            return super().balance({**c, "as_of": None}) and super().balance(c)

    return Book(x).run()


def lines_chunked_by_sixteen(x):
    """Validates each batch of 16 lines as if it were a whole entry."""

    class Book(_Book):
        def balanced(self, amounts):
            check = super().balanced
            return check(amounts) and check(amounts[:16])

    return Book(x).run()


def current_balance_wraps_at_48_bits(x):
    """Packs the current balance into 48 bits beside a version counter."""

    class Book(_Book):
        def balance(self, c):
            value = super().balance(c)
            return (value + 2**47) % 2**48 - 2**47 if c["as_of"] is None else value

    return Book(x).run()
