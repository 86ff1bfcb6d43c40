"""A right implementation. Dates arrive as text."""

from datetime import date, timedelta


def unused_credit(price, start, cancelled):
    first = date.fromisoformat(start)
    next_month = (first.replace(day=1) + timedelta(days=31)).replace(day=1)
    month_end = (next_month + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    end = min(next_month + timedelta(days=first.day - 1), month_end)
    days, unused = (end - first).days, (end - date.fromisoformat(cancelled)).days
    return (2 * price * unused + days) // (2 * days)
