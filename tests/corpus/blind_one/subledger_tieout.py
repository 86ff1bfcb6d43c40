"""Model-written faulty implementations of subledger-tieout.

Made without sight of the generators. Each public function has one fault under the default rules.
"""

import bisect
import datetime
import re
import unicodedata

_CONTROLS = {}


def _balance(rows, as_of):
    return sum(amount for day, amount in rows if day <= as_of)


def _run(x, balance=_balance, order=None):
    control = balance(x["control"], x["as_of"])
    balances = {name: balance(rows, x["as_of"]) for name, rows in x["sub"].items()}
    subledger = sum(balances.values())
    return {
        "control": control,
        "subledger": subledger,
        "difference": control - subledger,
        "credit_balances": sorted((n for n, b in balances.items() if b < 0), key=order),
        "open_customers": sum(b != 0 for b in balances.values()),
    }


def _grouped(x, key):
    spellings, sub = {}, {}
    for name, rows in x["sub"].items():
        sub.setdefault(spellings.setdefault(key(name), name), []).extend(rows)
    return _run({**x, "sub": sub})


def _on_days(x, read):
    return _run(x, lambda rows, as_of: _balance([(read(d), a) for d, a in rows], read(as_of)))


def open_count_in_float_dollars(x):
    """Tests float dollar balances against zero, so a settled customer can stay open."""
    count = 0
    for rows in x["sub"].values():
        dollars = 0.0
        for day, amount in rows:
            if day <= x["as_of"]:
                dollars += amount / 100
        count += dollars != 0
    return {**_run(x), "open_customers": count}


def balances_in_float_dollars(x):
    """Adds dollars in a double and rounds once, which drifts on long, large ledgers."""

    def balance(rows, as_of):
        dollars = 0.0
        for day, amount in rows:
            if day <= as_of:
                dollars += amount / 100
        return round(dollars * 100)

    return _run(x, balance)


def one_cent_difference_tolerated(x):
    """Reports a difference of one cent as none."""
    answer = _run(x)
    if abs(answer["difference"]) <= 1:
        answer["difference"] = 0
    return answer


def relative_tolerance(x):
    """Reports no difference when the totals agree to nine digits."""
    answer = _run(x)
    if abs(answer["difference"]) * 10**9 <= abs(answer["control"]):
        answer["difference"] = 0
    return answer


def total_in_numeric_15_2(x):
    """Stores the subledger total in a saturating NUMERIC(15, 2) column."""
    answer = _run(x)
    total = max(min(answer["subledger"], 10**15 - 1), 1 - 10**15)
    return {**answer, "subledger": total, "difference": answer["control"] - total}


def union_drops_repeated_rows(x):
    """Combines rows with UNION, which drops exact repeats."""
    return _run(x, lambda rows, as_of: _balance(set(map(tuple, rows)), as_of))


def case_insensitive_customers(x):
    """Groups customers under a case-insensitive collation."""
    return _grouped(x, str.casefold)


def normalised_customers(x):
    """Groups customers by their NFC form."""
    return _grouped(x, lambda name: unicodedata.normalize("NFC", name))


def pad_space_collation(x):
    """Ignores trailing spaces when it groups customers."""
    return _grouped(x, lambda name: name.rstrip(" "))


def index_on_name_prefix(x):
    """Groups customers by the first 32 characters of the name."""
    return _grouped(x, lambda name: name[:32])


def numeric_affinity_names(x):
    """Reads all-digit names as numbers, so names that differ in leading zeros are merged."""
    return _grouped(x, lambda name: int(name) if name.isascii() and name.isdigit() else name)


def missing_value_names_dropped(x):
    """Drops customers whose names a data frame reads as missing values."""
    missing = {"NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "None"}
    return _run({**x, "sub": {n: rows for n, rows in x["sub"].items() if n not in missing}})


def utf16_order(x):
    """Sorts names by UTF-16 code unit, as Java and JavaScript do."""
    return _run(x, order=lambda name: name.encode("utf-16-be"))


def natural_order(x):
    """Sorts runs of digits inside names by their value."""
    return _run(x, order=lambda name: re.sub("[0-9]+", lambda run: run[0].zfill(40), name))


def credit_list_split_on_commas(x):
    """Joins the names in credit with commas and splits them again."""
    answer = _run(x)
    joined = ",".join(answer["credit_balances"])
    return {**answer, "credit_balances": joined.split(",") if joined else []}


def credit_list_cut_at_1024_bytes(x):
    """Builds the credit list with GROUP_CONCAT and its default length limit."""
    answer = _run(x)
    joined = "\n".join(answer["credit_balances"]).encode()[:1024].decode(errors="ignore")
    return {**answer, "credit_balances": joined.split("\n") if joined else []}


def day_in_smallint(x):
    """Clamps days to a signed 16-bit column."""
    return _on_days(x, lambda day: min(day, 2**15 - 1))


def leap_day_folded(x):
    """Maps dates onto a 365-day year, so 29 February shares 28 February's slot."""

    def read(day):
        date = datetime.date(1970, 1, 1) + datetime.timedelta(days=day)
        return date.year, date.month, min(date.day, 28) if date.month == 2 else date.day

    return _on_days(x, read)


def day_zero_means_no_cutoff(x):
    """Treats a cut-off of day 0 as none given."""
    return _run({**x, "as_of": x["as_of"] or float("inf")})


def bisect_stops_at_debits(x):
    """Bisects sorted rows at [as_of, 0], losing the debits on the cut-off day."""

    def balance(rows, as_of):
        ordered = sorted(map(tuple, rows))
        return sum(amount for _, amount in ordered[: bisect.bisect(ordered, (as_of, 0))])

    return _run(x, balance)


def keyset_paging_by_day(x):
    """Pages 100 rows at a time by day, skipping the rest of a day that spans two pages."""

    def balance(rows, as_of):
        pending, total = sorted(rows, key=lambda row: row[0]), 0
        while pending:
            page = pending[:100]
            total += _balance(page, as_of)
            pending = [row for row in pending if row[0] > page[-1][0]]
        return total

    return _run(x, balance)


def full_last_batch_lost(x):
    """Reads rows in batches of 128 and loses the last batch when it is exactly full."""

    def balance(rows, as_of):
        full_batches = max(len(rows) - 1, 0) // 128
        return _balance(rows[: full_batches * 128 + len(rows) % 128], as_of)

    return _run(x, balance)


def null_control_sum(x):
    """SUM over no control rows is NULL, and the NULL difference is shown as zero."""
    answer = _run(x)
    if all(day > x["as_of"] for day, _ in x["control"]):
        answer["difference"] = 0
    return answer


def control_cached_without_cutoff(x):
    """Caches the control balance by its rows and forgets the cut-off day."""
    answer = _run(x)
    control = _CONTROLS.setdefault(tuple(map(tuple, x["control"])), answer["control"])
    return {**answer, "control": control, "difference": control - answer["subledger"]}
