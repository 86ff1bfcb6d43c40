"""Model-written faulty implementations of journal.

They were made without sight of the generators.
"""

import math


def _balanced(lines):
    return len(lines) >= 2 and sum(amount for _, amount in lines) == 0


def _run(
    x,
    balanced=_balanced,
    close=max,
    same=lambda old, new: old == new,
    key=lambda text: text,
    opposite=lambda lines: [(account, -amount) for account, amount in lines],
    window=None,
    marks_early=False,
    snapshots=False,
):
    accepted, undone, rows, results, cache = {}, set(), [], [], {}
    closed = -1

    def write(command):
        name = key(command["id"])
        if name in (list(accepted)[-window:] if window else accepted):
            return "duplicate" if same(accepted[name], command) else "rejected"
        if command["op"] == "post":
            lines = command["lines"]
            if not balanced(lines) or command["day"] <= closed:
                return "rejected"
        else:
            of = key(command["of"])
            if of not in accepted or accepted[of]["op"] != "post" or of in undone:
                return "rejected"
            if marks_early:
                undone.add(of)
            if command["day"] <= closed:
                return "rejected"
            undone.add(of)
            lines = opposite(accepted[of]["lines"])
        if command["op"] == "post" or not snapshots:
            cache.clear()
        accepted[name] = command
        rows.extend((command["day"], account, amount) for account, amount in lines)
        return "ok"

    def read(account, as_of):
        last = math.inf if as_of is None else as_of
        total = sum(amount for day, name, amount in rows if name == account and day <= last)
        return total if as_of is None else cache.setdefault((account, as_of), total)

    for command in x["commands"]:
        if command["op"] == "balance":
            results.append(read(command["account"], command["as_of"]))
        elif command["op"] == "close":
            closed = close(closed, command["day"])
            results.append("ok")
        else:
            results.append(write(command))
    return results


def earlier_close_reopens(x):
    """Overwrites the closing day, so closing an earlier day reopens later ones."""
    return _run(x, close=lambda _, day: day)


def retry_ignores_day(x):
    """Leaves the day out when comparing a retry with the accepted command."""
    return _run(x, same=lambda old, new: {**old, "day": 0} == {**new, "day": 0})


def reversal_keyed_by_account(x):
    """Builds a reversal as a map by account, losing repeated accounts' lines."""
    return _run(x, opposite=lambda lines: [(name, -a) for name, a in dict(lines).items()])


def balanced_by_isclose(x):
    """Accepts an entry whose debits and credits agree to nine significant digits."""

    def balanced(lines):
        debits = sum(amount for _, amount in lines if amount > 0)
        credits = -sum(amount for _, amount in lines if amount < 0)
        return len(lines) >= 2 and math.isclose(debits, credits)

    return _run(x, balanced=balanced)


def remembers_last_64_ids(x):
    """Checks for retries only among the 64 ids accepted most recently."""
    return _run(x, window=64)


def ids_ignore_case(x):
    """Looks ids up under a case-insensitive collation."""
    return _run(x, key=str.lower)


def rejected_reversal_marks_entry(x):
    """Marks an entry reversed before checking that the reversal's day is open."""
    return _run(x, marks_early=True)


def reversal_leaves_cache_stale(x):
    """Clears cached as-of balances after a post but not after a reversal."""
    return _run(x, snapshots=True)
