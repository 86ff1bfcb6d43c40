"""Model-written faulty implementations of allocation.

They were made without sight of the generators.
"""

import fractions
import math

_SPLITS = {}


def _split(total, weights, rank=lambda rest, _weight, _whole: -rest, divide=divmod):
    whole = sum(weights)
    pairs = [divide(abs(total) * weight, whole) for weight in weights]
    parts = [part for part, _ in pairs]
    live = [i for i, weight in enumerate(weights) if weight]
    live.sort(key=lambda i: rank(pairs[i][1], weights[i], whole))
    for i in live[: max(abs(total) - sum(parts), 0)]:
        parts[i] += 1
    return [-part for part in parts] if total < 0 else parts


def negative_total_floored(total, weights):
    """Floors the signed shares of a negative total instead of mirroring the split."""
    whole = sum(weights)
    parts = [total * weight // whole for weight in weights]
    order = sorted(range(len(weights)), key=lambda i: -(total * weights[i] % whole))
    for i in order[: total - sum(parts)]:
        parts[i] += 1
    return parts


def ties_go_to_heavier(total, weights):
    """Breaks equal remainders by weight instead of by position."""
    return _split(total, weights, lambda rest, weight, _: (-rest, -weight))


def remainders_in_six_places(total, weights):
    """Ranks remainders at six decimals, so close ones tie."""

    def rank(rest, _weight, whole):
        return -round(fractions.Fraction(rest, whole), 6)

    return _split(total, weights, rank)


def shares_in_doubles(total, weights):
    """Takes each floor and remainder from a share held as a double."""

    def divide(product, whole):
        share = product / whole
        return math.floor(share), share % 1

    return _split(total, weights, divide=divide)


def product_wraps_unsigned(total, weights):
    """Multiplies the total by a weight in an unsigned 64-bit integer."""
    return _split(total, weights, divide=lambda product, whole: divmod(product % 2**64, whole))


def remainder_cast_to_int32(total, weights):
    """Casts each remainder to a signed 32-bit integer for sorting."""
    return _split(total, weights, lambda rest, _w, _s: -((rest + 2**31) % 2**32 - 2**31))


def ties_by_index_as_text(total, weights):
    """Breaks ties by line number as a string, so line 10 comes before line 2."""
    order = sorted(range(len(weights)), key=str)
    parts = dict(zip(order, _split(total, [weights[i] for i in order])))
    return [parts[i] for i in range(len(weights))]


def cache_ignores_weight_order(total, weights):
    """Caches splits across calls under the total and the sorted weights."""
    key = (total, tuple(sorted(weights)))
    return list(_SPLITS.setdefault(key, _split(total, weights)))
