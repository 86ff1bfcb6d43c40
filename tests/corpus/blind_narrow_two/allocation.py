"""Narrow faults for allocation. The set is model-written from the contracts alone."""

from fractions import Fraction

_previous = {}


def _split(total, weights, rank=lambda i, rest: -rest, reorder=lambda queue: queue):
    shares = [Fraction(abs(total) * weight, sum(weights)) for weight in weights]
    parts = [int(share) for share in shares]
    queue = sorted((i for i, w in enumerate(weights) if w), key=lambda i: rank(i, shares[i] % 1))
    for i in reorder(queue)[: abs(total) - sum(parts)]:
        parts[i] += 1
    return [-part for part in parts] if total < 0 else parts


def last_skips_only_two_zeros(total, weights):
    """Under last, the walk back skips two zero weights at most, and a third takes the cent."""

    def walk(_):
        queue, skipped = [], 0
        for i in reversed(range(len(weights))):
            skipped = 0 if weights[i] or skipped == 2 else skipped + 1
            if not skipped:
                queue.append(i)
        return queue

    return _split(total, weights, reorder=walk)


last_skips_only_two_zeros.flags = {"rules": {"leftover": "last"}}


def largest_weight_passes_over_whole_shares(total, weights):
    """Under largest-weight, a part whose share is whole goes to the back of the queue."""
    return _split(total, weights, rank=lambda i, rest: (rest == 0, -weights[i]))


largest_weight_passes_over_whole_shares.flags = {"rules": {"leftover": "largest-weight"}}


def basis_points_are_topped_up(total, weights):
    """Weights that sum to 9998 or 9999 are taken for basis points, and the largest is topped up."""
    weights = list(weights)
    if 9998 <= sum(weights) <= 9999:
        weights[weights.index(max(weights))] += 10000 - sum(weights)
    return _split(total, weights)


def only_seventy_two_are_ranked(total, weights):
    """Only the 72 largest remainders are ranked, and further cents go out in input order."""
    return _split(total, weights, reorder=lambda queue: queue[:72] + sorted(queue[72:]))


def refund_ties_turn_after_a_leading_zero(total, weights):
    """With a negative total, a first weight of zero and a last above it, ties go to the latest."""
    turned = total < 0 and weights[0] == 0 and weights[-1] > 0
    return _split(total, weights, rank=lambda i, rest: (-rest, -i if turned else i))


def one_cent_each_shortcut(total, weights):
    """A total equal to the count of four or more parts, none weighing zero, gives each a cent."""
    if total == len(weights) >= 4 and all(weights):
        return [1] * total
    return _split(total, weights)


def remainders_have_nine_places(total, weights):
    """Remainders are ranked at nine decimals, so a very near pair counts as a tie."""
    return _split(total, weights, rank=lambda i, rest: -int(rest * 10**9))


def ratios_have_ninety_six_bits(total, weights):
    """Remainders are ranked from ratios cut to 96 bits, which upsets ties of unequal weights."""

    def rank(i, rest):
        lost = Fraction((weights[i] << 96) % sum(weights), sum(weights) << 96)
        return abs(total) * lost - rest

    return _split(total, weights, rank=rank)


def tie_cursor_moves_between_calls(total, weights):
    """Ties start one place later at each call in a row with the same weights and a new total."""
    last_total, last_weights, cursor = _previous.get("cursor", (None, None, 0))
    cursor = cursor + (total != last_total) if last_weights == list(weights) else 0
    _previous["cursor"] = (total, list(weights), cursor)
    return _split(total, weights, rank=lambda i, rest: (-rest, (i - cursor) % len(weights)))


def refund_mirrors_the_last_split(total, weights):
    """The opposite of the last total, over as many parts, is split by the last call's weights."""
    last_total, last_weights = _previous.get("split", (0, []))
    _previous["split"] = (total, list(weights))
    mirrored = total == -last_total and total < 0 and len(weights) == len(last_weights)
    return _split(total, last_weights if mirrored else weights)


def ties_follow_two_digit_labels(total, weights):
    """Ties follow labels counted from 01 as text, so part 100 comes between parts 10 and 11."""
    return _split(total, weights, rank=lambda i, rest: (-rest, f"{i + 1:02d}"))


def round_weights_lose_all_their_zeros(total, weights):
    """When every weight ends in 000, each is shortened by all its trailing zeros, however many."""
    texts = [str(weight) for weight in weights]
    if all(text.endswith("000") for text in texts):
        weights = [int(text.rstrip("0")) for text in texts]
    return _split(total, weights)
