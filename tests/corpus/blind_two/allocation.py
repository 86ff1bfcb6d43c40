"""Model-written faulty implementations of allocation, made without sight of the generators."""

import decimal
import fractions
import math

_ORDERS = {}


def _shares(total, weights):
    whole = sum(weights)
    pairs = [divmod(abs(total) * weight, whole) for weight in weights]
    return [q for q, _ in pairs], [r for _, r in pairs]


def _hand_out(total, floors, order):
    lucky = set(order[: abs(total) - sum(floors)])
    return [(-1 if total < 0 else 1) * (q + (i in lucky)) for i, q in enumerate(floors)]


def _ranked(total, weights, key=lambda i, r: -r):
    floors, rests = _shares(total, weights)
    order = sorted((i for i, w in enumerate(weights) if w), key=lambda i: key(i, rests[i]))
    return _hand_out(total, floors, order)


def remainders_as_singles(total, weights):
    """Ranks exact remainders after cutting them to 24 significant bits."""

    def key(i, r):
        spare = max(r.bit_length() - 24, 0)
        return -(r >> spare << spare)

    return _ranked(total, weights, key)


def fractions_at_nine_places(total, weights):
    """Ranks the fractional parts at nine decimals."""
    whole = sum(weights)
    return _ranked(total, weights, lambda i, r: -(r * 10**9 // whole))


def shares_in_34_digits(total, weights):
    """Ranks fractions of 34-digit shares, so ties break by the size of the share."""
    c, whole = decimal.Context(prec=34), sum(weights)
    rests = [fractions.Fraction(c.divide(abs(total) * w, whole)) % 1 for w in weights]
    return _ranked(total, weights, lambda i, r: -rests[i])


def ties_by_index_as_text(total, weights):
    """Breaks ties by the index as a string."""
    return _ranked(total, weights, lambda i, r: (-r, str(i)))


def index_packed_in_six_bits(total, weights):
    """Packs remainder and index into one sort key with six bits for the index."""
    return _ranked(total, weights, lambda i, r: -(r * 64 + 63 - i))


def selection_sort_unstable(total, weights):
    """Orders remainders by a swapping selection sort, which disturbs ties."""
    floors, rests = _shares(total, weights)
    order = list(range(len(weights)))
    for i in range(len(order)):
        j = max(range(i, len(order)), key=lambda k: rests[order[k]])
        order[i], order[j] = order[j], order[i]
    return _hand_out(total, floors, order)


def near_equal_weights_split_evenly(total, weights):
    """Splits evenly when the weights agree to one part in 10^8."""
    even = math.isclose(min(weights), max(weights), rel_tol=1e-8)
    return _ranked(total, [1] * len(weights) if even else weights)


def long_guard_by_bit_lengths(total, weights):
    """Takes the long path when the operands' bit lengths sum to at most 64."""
    if total.bit_length() + max(weights).bit_length() > 64:
        return _ranked(total, weights)
    pairs = [divmod((abs(total) * w + 2**63) % 2**64 - 2**63, sum(weights)) for w in weights]
    order = sorted(range(len(weights)), key=lambda i: -pairs[i][1])
    return _hand_out(total, [q for q, _ in pairs], order)


def weights_returned_when_sum_matches(total, weights):
    """Returns the weights when they sum to the magnitude of the total, forgetting its sign."""
    return list(weights) if abs(total) == sum(weights) else _ranked(total, weights)


def candidates_capped_at_64(total, weights):
    """Keeps only the best 64 remainders and goes round them again for further cents."""
    floors, rests = _shares(total, weights)
    best = sorted(range(len(weights)), key=lambda i: -rests[i])[:64]
    for k in range(abs(total) - sum(floors)):
        floors[best[k % len(best)]] += 1
    return [-q if total < 0 else q for q in floors]


def nearly_whole_share_snapped(total, weights):
    """Treats a share within a millionth of the next cent as whole but lets it rank first."""
    floors, rests = _shares(total, weights)
    whole = sum(weights)
    floors = [q + ((whole - r) * 10**6 < whole) for q, r in zip(floors, rests)]
    return _hand_out(total, floors, sorted(range(len(weights)), key=lambda i: -rests[i]))


def order_cached_for_sorted_weights(total, weights):
    """Caches the leftover order across calls under the total and the sorted weights."""
    floors, rests = _shares(total, weights)
    order = sorted(range(len(weights)), key=lambda i: -rests[i])
    return _hand_out(total, floors, _ORDERS.setdefault((total, *sorted(weights)), order))
