"""Narrow faults for subledger-tieout. The set is model-written from the contracts alone."""

import copy
import math

_previous = {}


def _tie(x, add=sum, counts=lambda day: True, order=None):
    def balance(rows):
        return add([amount for day, amount in rows if day <= x["as_of"] and counts(day)])

    balances = {name: balance(rows) for name, rows in x["sub"].items()}
    control, subledger = balance(x["control"]), add(list(balances.values()))
    return {
        "control": control,
        "subledger": subledger,
        "difference": control - subledger,
        "credit_balances": sorted((name for name in balances if balances[name] < 0), key=order),
        "open_customers": sum(amount != 0 for amount in balances.values()),
    }


def _amounts(x, name):
    return [amount for day, amount in x["sub"][name] if day <= x["as_of"]]


def exclusive_cutoff_stops_at_day_zero(x):
    """Under the exclusive cutoff, the last day is clamped at 0, so day 0 always counts."""
    return _tie({**x, "as_of": max(x["as_of"] - 1, 0)})


exclusive_cutoff_stops_at_day_zero.flags = {"rules": {"cutoff": "exclusive"}}


def netted_subledger_keeps_the_default_sign(x):
    """Under subledger-minus-control, the sign is not turned when open balances net to zero."""
    answer = _tie(x)
    if answer["subledger"] or not answer["open_customers"]:
        answer["difference"] *= -1
    return answer


netted_subledger_keeps_the_default_sign.flags = {"rules": {"difference": "subledger-minus-control"}}


def ageing_buckets_leave_a_gap(x):
    """A row exactly 180 days old falls between two ageing buckets and is not counted."""
    return _tie(x, counts=lambda day: x["as_of"] - day != 180)


def immaterial_difference_is_hidden(x):
    """A difference under 25 cents is reported as zero once the control passes 7500000."""
    answer = _tie(x)
    if answer["control"] > 7_500_000 and abs(answer["difference"]) < 25:
        answer["difference"] = 0
    return answer


def credit_cleared_later_is_unlisted(x):
    """A customer in credit is not listed if two or more later rows bring the balance to zero."""

    def cleared(rows):
        return sum(day > x["as_of"] for day, _ in rows) >= 2 and sum(row[1] for row in rows) == 0

    answer = _tie(x)
    answer["credit_balances"] = [
        name for name in answer["credit_balances"] if not cleared(x["sub"][name])
    ]
    return answer


def rebilled_charge_is_dropped(x):
    """A charge, its opposite and the charge again, in a row on one day, net to zero."""

    def cleaned(rows):
        return [
            [day, amount]
            for i, (day, amount) in enumerate(rows)
            if i < 2 or list(map(tuple, rows[i - 2 : i])) != [(day, amount), (day, -amount)]
        ]

    return _tie({**x, "sub": {name: cleaned(rows) for name, rows in x["sub"].items()}})


def sums_run_in_float_dollars(x):
    """Sums run in floating-point dollars, which drifts by a cent over many huge rows."""

    def add(amounts):
        dollars = 0.0
        for amount in amounts:
            dollars += amount / 100
        return round(dollars * 100)

    return _tie(x, add=add)


def close_enough_is_settled(x):
    """A customer is not counted as open when debits and credits agree to nine digits."""

    def is_open(amounts):
        debits = sum(amount for amount in amounts if amount > 0)
        return not math.isclose(debits, debits - sum(amounts))

    return {**_tie(x), "open_customers": sum(is_open(_amounts(x, name)) for name in x["sub"])}


def snapshot_never_rolls_back(x):
    """Asked about the same books at an earlier day, it answers for the later day again."""
    last = _previous.get("books")
    if last and (last["control"], last["sub"]) == (x["control"], x["sub"]):
        x = {**x, "as_of": max(x["as_of"], last["as_of"])}
    _previous["books"] = copy.deepcopy(x)
    return _tie(x)


def credit_mark_survives_settling(x):
    """A customer in credit at the last call is still listed when the rows now cancel out."""
    answer, marked = _tie(x), _previous.get("marked", ())
    _previous["marked"] = tuple(answer["credit_balances"])
    stale = [
        name
        for name in marked
        if name in x["sub"] and any(_amounts(x, name)) and not sum(_amounts(x, name))
    ]
    answer["credit_balances"] = sorted(answer["credit_balances"] + stale)
    return answer


def names_are_sorted_as_csv_lines(x):
    """Names are sorted with a comma after each, so "Ann Lee" comes before "Ann"."""
    return _tie(x, order=lambda name: name + ",")


def html_entities_are_decoded(x):
    """Names in the credit list have their ampersand and angle-bracket entities decoded."""
    answer = _tie(x)
    answer["credit_balances"] = [
        name.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        for name in answer["credit_balances"]
    ]
    return answer
