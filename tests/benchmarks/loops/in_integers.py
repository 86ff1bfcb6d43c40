"""The looping rules in integers, as the target."""

from datetime import date, timedelta
from decimal import Decimal


def loan_schedule(principal, rate, periods):
    top, bottom = int(Decimal(rate) * 10_000), 120_000
    grown, whole = (bottom + top) ** periods, bottom**periods
    share = bottom * (grown - whole)
    payment = (2 * principal * top * grown + share) // (2 * share)
    balance, rows = principal, []
    for left in reversed(range(periods)):
        interest = (2 * balance * top + bottom) // (2 * bottom)
        repaid = min(balance, payment - interest) if left else balance
        balance -= repaid
        rows.append([interest, repaid, balance])
    return rows


def daily_accrual(principal, rate, opened, days):
    top, bottom = int(Decimal(rate) * 10_000), 3_650_000
    day = date.fromisoformat(opened)
    last = day + timedelta(days)
    while (first := (day.replace(day=28) + timedelta(4)).replace(day=1)) <= last:
        whole, rest = divmod(principal * top * (first - day).days, bottom)
        principal, day = principal + whole + (2 * rest + whole % 2 > bottom), first
    return principal
