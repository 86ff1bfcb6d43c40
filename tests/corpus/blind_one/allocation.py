"""Model-written faulty implementations of allocation.

Made without sight of the generators. Each public function has one fault under the default rules.
"""

import decimal
import fractions
import math

_ORDERS = {}


def _shares(total, weights):
    whole = sum(weights)
    return [fractions.Fraction(abs(total) * weight, whole) for weight in weights]


def _queue(weights, shares, rank=None):
    rank = rank or (lambda i, rest: -rest)
    live = [i for i, weight in enumerate(weights) if weight]
    return sorted(live, key=lambda i: rank(i, shares[i] % 1))


def _hand_out(total, shares, queue):
    parts = [math.floor(share) for share in shares]
    for i in queue[: max(abs(total) - sum(parts), 0)]:
        parts[i] += 1
    return [-part for part in parts] if total < 0 else parts


def _run(total, weights, shares=None, rank=None):
    shares = shares or _shares(total, weights)
    return _hand_out(total, shares, _queue(weights, shares, rank))


def shares_in_doubles(total, weights):
    """Takes each share as a double, so equal or close remainders are misordered."""
    return _run(total, weights, [float(share) for share in _shares(total, weights)])


def shares_in_default_decimal(total, weights):
    """Divides to 28 digits, so equal remainders differ between shares of unlike size."""
    context = decimal.Context(prec=28)
    shares = [fractions.Fraction(context.divide(abs(total) * w, sum(weights))) for w in weights]
    return _run(total, weights, shares)


def ratios_in_fixed_point(total, weights):
    """Truncates each weight's ratio to 18 decimals before multiplying."""
    ratios = [fractions.Fraction(w * 10**18 // sum(weights), 10**18) for w in weights]
    return _run(total, weights, [abs(total) * ratio for ratio in ratios])


def remainders_to_six_places(total, weights):
    """Rounds remainders to six decimals before ranking them."""
    return _run(total, weights, rank=lambda i, rest: -round(rest, 6))


def remainder_key_in_32_bits(total, weights):
    """Casts the integer remainder to an unsigned 32-bit sort key."""
    whole = sum(weights)
    return _run(total, weights, rank=lambda i, rest: -(int(rest * whole) % 2**32))


def double_when_product_overflows(total, weights):
    """Falls back on a double for a share whose product would not fit in 64 bits."""
    shares = _shares(total, weights)
    for i, weight in enumerate(weights):
        if abs(total) * weight >= 2**63:
            shares[i] = abs(total) * (weight / sum(weights))
    return _run(total, weights, shares)


def ties_to_larger_weight(total, weights):
    """Breaks equal remainders by weight before position."""
    return _run(total, weights, rank=lambda i, rest: (-rest, -weights[i]))


def ties_by_index_as_text(total, weights):
    """Breaks ties by line number as a string, so line 10 comes before line 2."""
    return _run(total, weights, rank=lambda i, rest: (-rest, str(i)))


def unstable_sort_on_long_lists(total, weights):
    """Ranks by a sort that is stable only up to 16 items."""
    if len(weights) <= 16:
        return _run(total, weights)
    shares = _shares(total, weights)
    rests = [share % 1 for share in shares]
    queue = [i for i, weight in enumerate(weights) if weight]
    for slot in range(len(queue)):
        best = max(range(slot, len(queue)), key=lambda j: rests[queue[j]])
        queue[slot], queue[best] = queue[best], queue[slot]
    return _hand_out(total, shares, queue)


def negative_total_floored(total, weights):
    """Floors negative shares directly, which turns the tie order around."""
    return _run(total, weights, rank=lambda i, rest: (-rest, -i if total < 0 else i))


def winners_in_64_bit_mask(total, weights):
    """Marks the parts due a cent in a 64-bit mask whose shifts wrap."""
    shares = _shares(total, weights)
    left = abs(total) - sum(map(math.floor, shares))
    bits = {i % 64 for i in _queue(weights, shares)[:left]}
    return _hand_out(total, shares, [i for i, w in enumerate(weights) if w and i % 64 in bits])


def equal_weights_shortcut_counts_zeros(total, weights):
    """The shortcut for equal weights hands spare cents to the first slots, even zero ones."""
    if len(set(weights) - {0}) == 1:
        return _hand_out(total, _shares(total, weights), list(range(len(weights))))
    return _run(total, weights)


def single_cent_to_last_heaviest(total, weights):
    """The shortcut for a total of one cent picks the last of the largest weights."""
    if abs(total) == 1:
        return _run(total, weights, rank=lambda i, rest: (-rest, -i))
    return _run(total, weights)


def total_equal_to_weights_loses_sign(total, weights):
    """Returns the weights when they sum to the size of the total, whatever its sign."""
    return list(weights) if abs(total) == sum(weights) else _run(total, weights)


def winner_found_by_remainder_value(total, weights):
    """Finds each winner with list.index, so a tied part can get several cents."""
    shares = _shares(total, weights)
    rests = [share % 1 for share in shares]
    return _hand_out(total, shares, [rests.index(rest) for rest in sorted(rests, reverse=True)])


def ranking_cached_by_weights(total, weights):
    """Caches the ranking of remainders by the weights, though it depends on the total."""
    shares = _shares(total, weights)
    return _hand_out(total, shares, _ORDERS.setdefault(tuple(weights), _queue(weights, shares)))
