"""Two built-in contracts as a vendor would write them: no generator, and no hint of any fault."""

from lastcent.oracles import ListOf, Money, Number, oracle, require, rounded

TOP = 10**12


@oracle(
    earned=Number(0, TOP),
    order_total=Money(1, TOP),
    refunds=ListOf(Money(0, TOP), 0, 200),
    balance=Number(0, TOP),
)
def refund_clawback(earned, order_total, refunds, balance):
    """Each refund claws the rise in the points owed for all that has been refunded."""
    refunded, owed, claws = 0, 0, []
    for refund in refunds:
        refunded = min(refunded + refund, order_total)
        before, owed = owed, rounded(earned * refunded / order_total, "half-up", "points")
        claws.append(owed - before)
    return {"claws": claws, "balance": max(balance - owed, 0), "debt": max(owed - balance, 0)}


@oracle(total=Money(-TOP, TOP), weights=ListOf(Number(0, 10**9), 1, 100))
def allocation(total, weights):
    """Each part is the floor of its share. The largest remainders get the cents left over."""
    whole = sum(weights)
    require(whole > 0)
    shares = [divmod(abs(total) * weight, whole) for weight in weights]
    parts = [floor for floor, _ in shares]
    by_remainder = sorted(range(len(parts)), key=lambda index: -shares[index][1])
    for index in by_remainder[: abs(total) - sum(parts)]:
        parts[index] += 1
    return parts if total >= 0 else [-part for part in parts]
