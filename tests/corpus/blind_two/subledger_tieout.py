"""Model-written faulty subledger-tieout implementations, made without sight of the generators."""

import datetime
import decimal
import math
import re
import unicodedata

_EPOCH = datetime.date(1970, 1, 1)
_BALANCES = {}
_LAST_CREDITS = []


def _sum(rows, as_of):
    return sum(amount for day, amount in rows if day <= as_of)


def _report(control, balances, order=None):
    subledger = sum(balances.values())
    return {
        "control": control,
        "subledger": subledger,
        "difference": control - subledger,
        "credit_balances": sorted((n for n, b in balances.items() if b < 0), key=order),
        "open_customers": sum(b != 0 for b in balances.values()),
    }


def _balances(x, total=_sum):
    return {name: total(rows, x["as_of"]) for name, rows in x["sub"].items()}


def _run(x, total=_sum, order=None):
    return _report(total(x["control"], x["as_of"]), _balances(x, total), order)


def _with(x, balances):
    return _report(_sum(x["control"], x["as_of"]), balances)


def _grouped(x, key):
    first, balances = {}, {}
    for name, balance in _balances(x).items():
        shown = first.setdefault(key(name), name)
        balances[shown] = balances.get(shown, 0) + balance
    return _with(x, balances)


def _without(x, dropped):
    return _with(x, {n: b for n, b in _balances(x).items() if not dropped(n)})


def _by_day(x, key):
    return _run(x, lambda rows, as_of: sum(a for d, a in rows if key(d) <= key(as_of)))


def _date(day):
    return _EPOCH + datetime.timedelta(days=day)


def utf16_order(x):
    """Sorts names by UTF-16 code unit."""
    return _run(x, order=lambda name: name.encode("utf-16-be"))


def sorts_report_lines(x):
    """Sorts lines of the form name,balance, so the comma takes part in the order."""
    balances = _balances(x)
    return _run(x, order=lambda name: f"{name},{balances[name]}")


def integer_keys_come_first(x):
    """Puts the sorted names in a JavaScript object, which lists integer keys first."""

    def order(name):
        index = re.fullmatch("0|[1-9][0-9]{0,8}", name)
        return (0, int(name), "") if index else (1, 0, name)

    return _run(x, order=order)


def sort_looks_at_a_prefix(x):
    """Sorts on the first 32 bytes of each name only."""
    return _run(x, order=lambda name: name.encode()[:32])


def pad_space_grouping(x):
    """Groups under a collation that ignores trailing spaces."""
    return _grouped(x, lambda name: name.rstrip(" "))


def composed_names_merge(x):
    """Groups names by canonical equivalence."""
    return _grouped(x, lambda name: unicodedata.normalize("NFC", name))


def astral_characters_weigh_alike(x):
    """Groups under a collation that gives every astral character the same weight."""
    return _grouped(x, lambda name: tuple(min(ord(c), 0x10000) for c in name))


def key_column_counts_bytes(x):
    """Groups on a key cut to 80 bytes, at two bytes for each of 40 characters."""
    return _grouped(x, lambda name: name.encode()[:80])


def hash_code_as_key(x):
    """Groups customers by the Java hash code of the name."""
    return _grouped(x, lambda n: sum(ord(c) * 31**i for i, c in enumerate(n[::-1])) % 2**32)


def numeric_names_compare_loosely(x):
    """Groups names that look like numbers by their value."""
    number = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?([eE][0-9]+)?")
    return _grouped(x, lambda name: float(name) if number.fullmatch(name) else name)


def missing_value_names_dropped(x):
    """Loses customers whose names a data frame reads as missing."""
    return _without(x, lambda name: name in {"NA", "N/A", "NULL", "null", "NaN", "nan", "None"})


def prototype_names_dropped(x):
    """Loses customers named after a property that every JavaScript object inherits."""
    inherited = {"__proto__", "constructor", "toString", "valueOf", "hasOwnProperty"}
    return _without(x, inherited.__contains__)


def control_shares_the_namespace(x):
    """Keeps the control total in the same map as the customers."""
    balances = _balances(x)
    return _report(_sum(x["control"], x["as_of"]) + balances.pop("control", 0), balances)


def names_joined_and_split(x):
    """Aggregates the credit list with a comma and a space, then splits it again."""
    answer = _run(x)
    joined = ", ".join(answer["credit_balances"])
    return {**answer, "credit_balances": joined.split(", ") if joined else []}


def group_concat_truncated(x):
    """Aggregates the credit list into a string that is cut at 4,000 characters."""
    answer = _run(x)
    joined = "\n".join(answer["credit_balances"])[:4000]
    return {**answer, "credit_balances": joined.split("\n") if joined else []}


def daily_key_runs_together(x):
    """Buckets rows under name and day joined with no separator."""
    owners, balances = {}, dict.fromkeys(x["sub"], 0)
    for name, rows in x["sub"].items():
        for day, amount in rows:
            if day <= x["as_of"]:
                balances[owners.setdefault(f"{name}{day}", name)] += amount
    return _with(x, balances)


def week_year_in_date_key(x):
    """Compares dates formatted with the week-based year."""
    return _by_day(x, lambda d: (_date(d).isocalendar()[0], _date(d).month, _date(d).day))


def year_of_365_days_in_key(x):
    """Compares year * 365 + day of year, so a leap year's last day meets the next day."""
    return _by_day(x, lambda d: _date(d).year * 365 + _date(d).timetuple().tm_yday)


def keyset_page_skips_same_day(x):
    """Pages 250 rows at a time by day alone, skipping the rest of the boundary day."""

    def total(rows, as_of):
        rows, result = sorted(rows, key=lambda row: row[0]), 0
        while rows:
            page = rows[:250]
            result += _sum(page, as_of)
            rows = [row for row in rows[250:] if row[0] > page[-1][0]]
        return result

    return _run(x, total)


def full_last_batch_unflushed(x):
    """Flushes the tail of the 128-row buffer by its length modulo 128, losing a full one."""
    return _run(x, lambda r, as_of: _sum(r if len(r) % 128 else r[:-128], as_of))


def looks_sorted_stops_early(x):
    """Stops at the first late row of a long list whose first 16 rows are in day order."""

    def total(rows, as_of):
        days = [day for day, _ in rows[:16]]
        if days == sorted(days):
            rows = rows[: next((i for i, r in enumerate(rows) if r[0] > as_of), len(rows))]
        return _sum(rows, as_of)

    return _run(x, total)


def contra_pairs_removed_by_set(x):
    """Drops every row that has a same-day opposite, however many copies each side has."""

    def total(rows, as_of):
        seen = {tuple(row) for row in rows}
        return _sum([row for row in rows if (row[0], -row[1]) not in seen], as_of)

    return _run(x, total)


def total_at_fifteen_digits(x):
    """Passes the subledger total through 15 significant digits."""
    answer = _run(x)
    total = int(decimal.Context(prec=15).create_decimal(answer["subledger"]))
    return {**answer, "subledger": total, "difference": answer["control"] - total}


def relative_tolerance_ties_out(x):
    """Reports no difference when the totals agree to one part in 10^14."""
    answer = _run(x)
    if math.isclose(answer["control"], answer["subledger"], rel_tol=1e-14):
        answer["difference"] = 0
    return answer


def open_test_narrows_to_int(x):
    """Tests a balance for zero through a comparator that casts it to 32 bits."""
    return {**_run(x), "open_customers": sum(b % 2**32 != 0 for b in _balances(x).values())}


def dollar_residue_under_half_a_cent(x):
    """Sums each list as dollars in a double and rounds to the cent at the end."""

    def total(rows, as_of):
        dollars = 0.0
        for day, amount in rows:
            if day <= as_of:
                dollars += amount / 100
        return round(dollars * 100)

    return _run(x, total)


def balance_cache_keyed_on_checksum(x):
    """Caches balances across calls by name, cutoff, row count and gross sum, ignoring days."""
    balances = {}
    for name, rows in x["sub"].items():
        key = (name, x["as_of"], len(rows), sum(amount for _, amount in rows))
        balances[name] = _BALANCES.setdefault(key, _sum(rows, x["as_of"]))
    return _with(x, balances)


def credit_buffer_kept_when_empty(x):
    """Clears its reused credit list only when there are customers to scan."""
    answer = _run(x)
    if x["sub"]:
        _LAST_CREDITS[:] = answer["credit_balances"]
    return {**answer, "credit_balances": list(_LAST_CREDITS)}
