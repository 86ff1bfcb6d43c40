"""Model-written faulty implementations of subledger-tieout.

They were made without sight of the generators.
"""

import datetime
import itertools
import math
import unicodedata

_BALANCES = {}


def _balance(rows, as_of):
    return sum(amount for day, amount in rows if day <= as_of)


def _run(x, balance=_balance, order=None):
    control = balance(x["control"], x["as_of"])
    balances = {name: balance(rows, x["as_of"]) for name, rows in x["sub"].items()}
    return _report(control, balances, order)


def _report(control, balances, order=None):
    subledger = sum(balances.values())
    return {
        "control": control,
        "subledger": subledger,
        "difference": control - subledger,
        "credit_balances": sorted((n for n, b in balances.items() if b < 0), key=order),
        "open_customers": sum(b != 0 for b in balances.values()),
    }


def _merged(x, key):
    spellings, sub = {}, {}
    for name, rows in x["sub"].items():
        sub.setdefault(spellings.setdefault(key(name), name), []).extend(rows)
    return _run({**x, "sub": sub})


def assumes_rows_sorted(x):
    """Stops reading a list at the first row after the cutoff."""

    def balance(rows, as_of):
        return sum(row[1] for row in itertools.takewhile(lambda row: row[0] <= as_of, rows))

    return _run(x, balance)


def open_means_has_activity(x):
    """Counts every customer with a row in range as open, even if settled."""
    active = sum(any(day <= x["as_of"] for day, _ in rows) for rows in x["sub"].values())
    return {**_run(x), "open_customers": active}


def union_drops_repeats(x):
    """Combines rows with UNION rather than UNION ALL, losing repeats."""
    return _run(x, lambda rows, as_of: _balance(set(map(tuple, rows)), as_of))


def day_zero_means_no_cutoff(x):
    """Takes an as-of day of zero for a missing one."""
    return _run({**x, "as_of": x["as_of"] or math.inf})


def row_days_in_smallint(x):
    """Stores row days in a signed 16-bit integer."""

    def balance(rows, as_of):
        return _balance([((day + 2**15) % 2**16 - 2**15, amount) for day, amount in rows], as_of)

    return _run(x, balance)


def cutoff_on_30_360_calendar(x):
    """Compares dates on a 30/360 calendar, where the 31st equals the 30th."""

    def serial(day):
        date = datetime.date(1970, 1, 1) + datetime.timedelta(days=day)
        return date.year * 360 + date.month * 30 + min(date.day, 30)

    return _run(x, lambda rows, as_of: _balance([(serial(d), a) for d, a in rows], serial(as_of)))


def float_residue_is_open(x):
    """Sums float dollars and counts any residue as an open balance."""
    count = 0
    for rows in x["sub"].values():
        dollars = 0.0
        for day, amount in rows:
            if day <= x["as_of"]:
                dollars += amount / 100
        count += dollars != 0
    return {**_run(x), "open_customers": count}


def ties_out_by_isclose(x):
    """Reports no difference when the totals agree to nine significant digits."""
    answer = _run(x)
    if math.isclose(answer["control"], answer["subledger"]):
        answer["difference"] = 0
    return answer


def totals_in_fourteen_digits(x):
    """Passes balances through a string of 14 significant digits, as PHP does."""
    return _run(x, lambda rows, as_of: int(float(f"{_balance(rows, as_of):.14g}")))


def row_pages_skip_equal_days(x):
    """Pages 100 rows at a time by day, skipping rows that share a page's last day."""

    def balance(rows, as_of):
        rest, total = sorted(rows, key=lambda row: row[0]), 0
        while rest:
            page = rest[:100]
            total += _balance(page, as_of)
            rest = [row for row in rest if row[0] > page[-1][0]]
        return total

    return _run(x, balance)


def join_limited_to_1000_rows(x):
    """Reads all customer rows with one query that returns at most 1,000."""
    sub, room = {}, 1000
    for name, rows in x["sub"].items():
        sub[name] = rows[:room]
        room -= len(sub[name])
    return _run({**x, "sub": sub})


def credit_list_cut_at_1024_bytes(x):
    """Builds the credit list with GROUP_CONCAT, which stops at 1,024 bytes."""
    answer = _run(x)
    joined = "\n".join(answer["credit_balances"]).encode()[:1024]
    return {**answer, "credit_balances": joined.decode(errors="ignore").splitlines()}


def sorts_utf16_units(x):
    """Sorts names by UTF-16 code unit, as Java and JavaScript do."""
    return _run(x, order=lambda name: name.encode("utf-16-be"))


def names_ignore_case(x):
    """Groups customers under a case-insensitive collation."""
    return _merged(x, str.lower)


def names_ignore_trailing_space(x):
    """Groups customers under a collation that pads names with spaces."""
    return _merged(x, lambda name: name.rstrip(" "))


def names_normalised(x):
    """Merges names that differ only in Unicode composition."""
    return _merged(x, lambda name: unicodedata.normalize("NFC", name))


def names_keyed_on_35_characters(x):
    """Groups customers by a name field that holds 35 characters."""
    return _merged(x, lambda name: name[:35])


def numeric_names_coerced(x):
    """Reads all-digit names as numbers, merging those that differ in leading zeros."""
    return _merged(x, lambda name: int(name) if name.isascii() and name.isdigit() else name)


def null_like_names_dropped(x):
    """Loses customers whose names a CSV reader takes for missing values."""
    missing = {"NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "None", "#N/A", "<NA>"}
    return _run({**x, "sub": {n: rows for n, rows in x["sub"].items() if n not in missing}})


def long_ledger_cache_ignores_cutoff(x):
    """Caches balances of lists over 50 rows across calls, whatever the as-of day."""

    def balance(rows, as_of):
        if len(rows) <= 50:
            return _balance(rows, as_of)
        return _BALANCES.setdefault(tuple(map(tuple, rows)), _balance(rows, as_of))

    return _run(x, balance)
