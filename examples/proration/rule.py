"""What a subscriber is credited on cancelling in the middle of a billing month."""

from calendar import monthrange

from lastcent.oracles import Day, Money, oracle, require, rounded

DAY = Day("2020-01-01", "2040-12-31")


@oracle(price=Money(0, 10**7), start=DAY, cancelled=DAY)
def unused_credit(price, start, cancelled, *, rounding="half-up"):
    """A month runs from start to the same day of the next month, or to its last day if it is
    shorter. The days from the cancellation on are credited, as a share of the month's price."""
    year, month = divmod(12 * start.year + start.month, 12)
    end = start.replace(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))
    require(start <= cancelled < end)
    return rounded(price * (end - cancelled).days / (end - start).days, rounding, "credit")
