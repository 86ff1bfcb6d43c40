"""Faulty implementations of interest on a term deposit. Model-written without sight of the kit."""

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


_SCHEDULES = {}


def _years_leap_every_fourth(start, end, basis):
    if basis != "act/act":
        return _years(start, end, basis)
    return sum(
        Fraction(
            (min(end, date(year + 1, 1, 1)) - max(start, date(year, 1, 1))).days,
            365 if year % 4 else 366,
        )
        for year in range(start.year, end.year + 1)
    )


def jumbo_by_principal(principal, percent, opened, closed, basis, months):
    """It picks the rate by the principal, so a balance that grows past the jumbo line is missed."""
    first, last = date.fromisoformat(opened), date.fromisoformat(closed)
    if last < first + timedelta(7):
        return 0
    dates = [_anniversary(first, n) for n in range(0, 62, months)]
    dates = [day for day in dates if day < last] + [last]
    earned = 0
    for start, end in pairwise(dates):
        balance = principal + earned
        rate = Fraction(percent) / 100
        if principal >= 25_000_000:
            rate += Fraction(15, 10_000)
        earned += round(balance * rate * _years(start, end, basis))
    return earned


def leap_every_fourth_year(principal, percent, opened, closed, basis, months):
    """It divides by 366 in every fourth year, 2100 included."""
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
        earned += round(balance * rate * _years_leap_every_fourth(start, end, basis))
    return earned


def sixty_periods_at_most(principal, percent, opened, closed, basis, months):
    """It schedules no date past month 59, so the last days of the longest terms do not compound."""
    first, last = date.fromisoformat(opened), date.fromisoformat(closed)
    if last < first + timedelta(7):
        return 0
    dates = [_anniversary(first, n) for n in range(0, 60, months)]
    dates = [day for day in dates if day < last] + [last]
    earned = 0
    for start, end in pairwise(dates):
        balance = principal + earned
        rate = Fraction(percent) / 100
        if balance >= 25_000_000:
            rate += Fraction(15, 10_000)
        earned += round(balance * rate * _years(start, end, basis))
    return earned


def schedule_cached_without_frequency(principal, percent, opened, closed, basis, months):
    """It caches the schedule by the two dates, and reuses it for another compounding period."""
    first, last = date.fromisoformat(opened), date.fromisoformat(closed)
    if last < first + timedelta(7):
        return 0
    dates = [_anniversary(first, n) for n in range(0, 62, months)]
    dates = [day for day in dates if day < last] + [last]
    dates = _SCHEDULES.setdefault((opened, closed), dates)
    earned = 0
    for start, end in pairwise(dates):
        balance = principal + earned
        rate = Fraction(percent) / 100
        if balance >= 25_000_000:
            rate += Fraction(15, 10_000)
        earned += round(balance * rate * _years(start, end, basis))
    return earned


def float_interest(principal, percent, opened, closed, basis, months):
    """It works out a period's interest in floats, so a value near a half can round wrongly."""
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
        earned += round(balance * float(rate) * float(_years(start, end, basis)))
    return earned
