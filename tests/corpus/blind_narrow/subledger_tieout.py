"""Narrow faults of subledger-tieout, model-written from the contracts alone.

There are two of each sort, in this order: house rules, literals, conjunctions, precision,
state and text. witnesses.json holds, for each, the arguments of calls to make in order on a
fresh import: the last answer is wrong.
"""

import decimal
import struct

_LAST_CONTROL = {}


def _sum(rows, last_day):
    return sum(amount for day, amount in rows if day <= last_day)


def _balances(x, total=_sum):
    return {name: total(rows, x["as_of"]) for name, rows in x["sub"].items()}


def _right(x, total=_sum, balances=None, sign=1):
    balances = _balances(x, total) if balances is None else balances
    control, subledger = total(x["control"], x["as_of"]), sum(balances.values())
    return {
        "control": control,
        "subledger": subledger,
        "difference": sign * (control - subledger),
        "credit_balances": sorted(name for name, value in balances.items() if value < 0),
        "open_customers": sum(value != 0 for value in balances.values()),
    }


def _float32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def exclusive_cutoff_clamped(x):
    """An exclusive cutoff steps back a day but not below zero, so day 0 counts as of day 0."""
    return _right({**x, "as_of": max(x["as_of"] - 1, 0)})


exclusive_cutoff_clamped.flags = {"rules": {"cutoff": "exclusive"}}


def netted_subledger_keeps_default_sign(x):
    """The turned difference is not turned when open customers net to exactly zero."""
    answer = _right(x, sign=-1)
    if answer["open_customers"] and not answer["subledger"]:
        answer["difference"] = answer["control"]
    return answer


netted_subledger_keeps_default_sign.flags = {"rules": {"difference": "subledger-minus-control"}}


def lone_row_on_last_page_lost(x):
    """Rows are read in pages of 240, and a last page that holds one row is never fetched."""

    def total(rows, last_day):
        starts = range(0, max(len(rows) - 1, 1), 240)
        return sum(_sum(rows[start : start + 240], last_day) for start in starts)

    return _right(x, total)


def as_of_9999_means_no_cutoff(x):
    """An as-of day of 9999 is read as the code for no cutoff."""
    return _right({**x, "as_of": float("inf")} if x["as_of"] == 9999 else x)


def rebill_removed_with_its_contra(x):
    """On the as-of day, a charge, its contra and the same charge again all cancel out."""

    def total(rows, last_day):
        today = {amount for day, amount in rows if day == last_day}
        kept = [row for row in rows if row[0] != last_day or -row[1] not in today]
        return _sum(kept, last_day)

    return _right(x, total)


def mirrored_credit_hidden_when_tied(x):
    """When the books tie out, a credit that mirrors another customer's debit is not listed."""
    balances, answer = _balances(x), _right(x)
    if answer["difference"] == 0:
        names = answer["credit_balances"]
        answer["credit_balances"] = [n for n in names if -balances[n] not in balances.values()]
    return answer


def settled_by_float32(x):
    """A customer is open only if the debits and the credits differ as 32-bit floats."""

    def is_open(rows):
        debits = _sum([row for row in rows if row[1] > 0], x["as_of"])
        return _float32(debits) != _float32(debits - _sum(rows, x["as_of"]))

    return {**_right(x), "open_customers": sum(map(is_open, x["sub"].values()))}


def difference_in_fifteen_digits(x):
    """The difference is taken to 15 significant digits, as a spreadsheet does."""
    answer = _right(x)
    difference = decimal.Context(prec=15).subtract(answer["control"], answer["subledger"])
    return {**answer, "difference": int(difference)}


def balances_cached_by_hash(x):
    """Sums are cached under the hash of their rows, and -1 hashes as -2 does."""
    cache = {}

    def total(rows, last_day):
        return cache.setdefault(hash(tuple(map(tuple, rows))), _sum(rows, last_day))

    return _right(x, total)


def control_cached_by_its_ends(x):
    """The last control sum is reused if the day, the row count and both end rows are the same."""
    rows = x["control"]
    key = (x["as_of"], len(rows), [tuple(row) for row in rows[:1] + rows[-1:]])
    if _LAST_CONTROL.get("key") != key:
        _LAST_CONTROL.update(key=key, total=_sum(rows, x["as_of"]))
    return _right({**x, "control": [[0, _LAST_CONTROL["total"]]]})


def missing_value_names_dropped(x):
    """A customer whose name a CSV reader takes for a missing value is left out."""
    missing = ("NA", "N/A", "NULL", "NaN", "None", "nan", "null")
    return _right({**x, "sub": {n: rows for n, rows in x["sub"].items() if n not in missing}})


def names_grouped_by_35_characters(x):
    """Customers whose names share their first 35 characters are merged into the first of them."""
    first, merged = {}, {}
    for name, value in _balances(x).items():
        owner = first.setdefault(name[:35], name)
        merged[owner] = merged.get(owner, 0) + value
    return _right(x, balances=merged)
