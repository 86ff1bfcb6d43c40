"""Narrow faults of allocation, model-written from the contracts alone.

There are two of each sort, in this order: house rules, literals, conjunctions, precision,
state and text. witnesses.json holds, for each, the arguments of calls to make in order on a
fresh import: the last answer is wrong.
"""

import decimal
import struct

_LAST_SPLIT = {}
_ROTATION = {}


def _right(total, weights, rank=None, leftover="largest-remainder"):
    """Split the total; rank(index, remainder) replaces the order in which cents are handed out."""
    size, whole = abs(total), sum(weights)
    parts = [size * weight // whole for weight in weights]
    ranks = {
        "largest-remainder": lambda i, rest: -rest,
        "first": lambda i, rest: i,
        "largest-weight": lambda i, rest: -weights[i],
    }
    rank = rank or ranks[leftover]
    queue = [i for i, weight in enumerate(weights) if weight]
    queue.sort(key=lambda i: rank(i, size * weights[i] % whole))
    for i in queue[: size - sum(parts)]:
        parts[i] += 1
    return [-part for part in parts] if total < 0 else parts


def _float32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def first_skips_whole_shares(total, weights):
    """When the first parts get the cents, a part whose share was whole is passed over."""
    return _right(total, weights, lambda i, rest: (rest == 0, i))


first_skips_whole_shares.flags = {"rules": {"leftover": "first"}}


def largest_weight_unstable_when_long(total, weights):
    """When the largest weights get the cents, ties go to the latest in a list of over 32."""
    if len(weights) > 32:
        return _right(total, weights, lambda i, rest: (-weights[i], -i))
    return _right(total, weights, leftover="largest-weight")


largest_weight_unstable_when_long.flags = {"rules": {"leftover": "largest-weight"}}


def days_of_a_year_go_in_order(total, weights):
    """Weights that sum to 365 take a path for day counts, which gives the cents to the first."""
    return _right(total, weights, leftover="first" if sum(weights) == 365 else "largest-remainder")


def at_most_72_cents_handed_out(total, weights):
    """The loop that hands out cents stops after 72, and the rest are lost."""
    size, whole = abs(total), sum(weights)
    parts = [size * weight // whole for weight in weights]
    queue = sorted(range(len(weights)), key=lambda i: -(size * weights[i] % whole))
    for i in queue[: min(size - sum(parts), 72)]:
        parts[i] += 1
    return [-part for part in parts] if total < 0 else parts


def one_cent_each_shortcut(total, weights):
    """A refund of as many cents as there are parts, four or more and none zero, gives one each."""
    if len(weights) >= 4 and total == -len(weights) and all(weights):
        return [-1] * len(weights)
    return _right(total, weights)


def tie_by_weight_after_dropping_zeros(total, weights):
    """With a negative total and a zero weight, tied remainders go to the larger weight."""
    if total < 0 and 0 in weights:
        return _right(total, weights, lambda i, rest: (-rest, -weights[i]))
    return _right(total, weights)


def remainders_in_float32(total, weights):
    """Remainders are ranked as 32-bit floats, so two that are very close count as tied."""
    whole = sum(weights)
    return _right(total, weights, lambda i, rest: -_float32(rest / whole))


def shares_in_28_digits(total, weights):
    """Shares have 28 digits, so a tie between a long and a short share is broken by rounding."""
    context, whole = decimal.Context(prec=28), sum(weights)

    def rank(i, rest):
        share = context.divide(abs(total) * weights[i], whole)
        return context.minus(context.remainder(share, 1))

    return _right(total, weights, rank)


def last_split_keyed_by_sorted_weights(total, weights):
    """The last split is reused for the same total and the same weights in another order."""
    key = (total, sorted(weights))
    if _LAST_SPLIT.get("key") != key:
        _LAST_SPLIT.update(key=key, parts=_right(total, weights))
    return list(_LAST_SPLIT["parts"])


def ties_rotate_between_calls(total, weights):
    """Ties start one place further on each time that the same weights split a new total."""
    if _ROTATION.get("weights") != list(weights):
        _ROTATION.update(weights=list(weights), total=total, start=0)
    elif _ROTATION["total"] != total:
        _ROTATION.update(total=total, start=_ROTATION["start"] + 1)
    return _right(total, weights, lambda i, rest: (-rest, (i - _ROTATION["start"]) % len(weights)))


def ties_by_padded_label(total, weights):
    """Ties go by a label padded to two digits and counted from 1, so part 100 comes before 11."""
    return _right(total, weights, lambda i, rest: (-rest, f"part-{i + 1:02d}"))


def sign_lost_under_a_dollar(total, weights):
    """The total is parsed from dollar text, and takes its sign from the dollars: -0.50 is 50."""
    text = f"{'-' if total < 0 else ''}{abs(total) // 100}.{abs(total) % 100:02d}"
    dollars, cents = map(int, text.split("."))
    return _right(dollars * 100 + (-cents if dollars < 0 else cents), weights)
