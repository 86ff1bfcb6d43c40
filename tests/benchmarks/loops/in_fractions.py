"""The looping rules as a plain Hypothesis test would state them."""

from datetime import date, timedelta
from fractions import Fraction
from math import floor


def loan_schedule(principal, rate, periods):
    monthly, half = Fraction(rate) / 12, Fraction(1, 2)
    payment = floor(principal * monthly / (1 - (1 + monthly) ** -periods) + half)
    balance, rows = principal, []
    for period in range(1, periods + 1):
        interest = floor(balance * monthly + half)
        repaid = balance if period == periods else min(balance, payment - interest)
        balance -= repaid
        rows.append([interest, repaid, balance])
    return rows


def daily_accrual(principal, rate, opened, days):
    balance, accrued, rate, opened = principal, 0, Fraction(rate), date.fromisoformat(opened)
    for day in range(1, days + 1):
        accrued += balance * rate / 365
        if (opened + timedelta(day)).day == 1:
            balance, accrued = balance + round(accrued), 0
    return balance
