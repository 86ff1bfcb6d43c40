"""A right implementation of interest on a term deposit. Model-written."""

from datetime import date, timedelta
from fractions import Fraction
from itertools import pairwise


def _anniversary(opened, months):
    count = opened.month - 1 + months
    first = date(opened.year + count // 12, count % 12 + 1, 1)
    last = (first + timedelta(31)).replace(day=1) - timedelta(1)
    return min(first + timedelta(opened.day - 1), last)


def _position(day):
    new_year = date(day.year, 1, 1)
    return day.year + Fraction((day - new_year).days, (date(day.year + 1, 1, 1) - new_year).days)


def _years(start, end, basis):
    if basis == "act/act":
        return _position(end) - _position(start)
    days = (end - start).days
    if basis == "30/360":
        months = 12 * (end.year - start.year) + end.month - start.month
        days = 30 * months + end.day - start.day
        days += (start.day == 31) - (end.day == 31 and start.day >= 30)
    return Fraction(days, 360)


def deposit_interest(principal, percent, opened, closed, basis, months):
    first, last = date.fromisoformat(opened), date.fromisoformat(closed)
    if last < first + timedelta(7):
        return 0
    dates = [_anniversary(first, n) for n in range(0, 62, months)]
    dates = [day for day in dates if day < last] + [last]
    earned = 0
    for start, end in pairwise(dates):
        balance = principal + earned
        rate = Fraction(percent) / 100
        if balance >= 25_000_000:
            rate += Fraction(15, 10_000)
        earned += round(balance * rate * _years(start, end, basis))
    return earned
