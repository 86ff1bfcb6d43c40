"""Interest on a term deposit, with day counts and compounding. Model-written."""

from calendar import isleap, monthrange
from datetime import date

from lastcent.oracles import Choice, Day, Money, Number, oracle, require, rounded

DAY = Day("1995-01-01", "2110-12-31")
JUMBO = 25_000_000


def add_months(day, months):
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def years_between(start, end, basis):
    if basis == "act/360":
        return (end - start).days / 360
    if basis == "30/360":
        first = min(start.day, 30)
        last = 30 if end.day == 31 and first == 30 else end.day
        return (360 * (end.year - start.year) + 30 * (end.month - start.month) + last - first) / 360
    return sum(
        (min(end, date(year + 1, 1, 1)) - max(start, date(year, 1, 1))).days
        / (366 if isleap(year) else 365)
        for year in range(start.year, end.year + 1)
    )


@oracle(
    principal=Money(1, 10**12),
    percent=Number("0", "25", places=3),
    opened=DAY,
    closed=DAY,
    basis=Choice("act/360", "30/360", "act/act"),
    months=Choice(1, 3, 12),
)
def deposit_interest(principal, percent, opened, closed, basis, months, *, rounding="half-even"):
    """Interest is rounded and added to the balance every so many months from the opening day, and
    on closing. A period that starts with 250,000.00 or more earns 0.15 points more. A deposit
    closed within its first 7 days earns nothing. The term is at most 1,830 days."""
    require(0 < (closed - opened).days <= 1830)
    if (closed - opened).days < 7:
        return 0
    balance, start, period = principal, opened, 0
    while start < closed:
        period += 1
        end = min(add_months(opened, period * months), closed)
        rate = percent + (15 / 100 if balance >= JUMBO else 0)
        balance += rounded(balance * rate / 100 * years_between(start, end, basis), rounding)
        start = end
    return balance - principal
