"""A faulty one: it takes a month to be as long as the calendar month that it starts in."""

from calendar import monthrange
from datetime import date


def unused_credit(price, start, cancelled):
    first = date.fromisoformat(start)
    days = monthrange(first.year, first.month)[1]
    unused = days - (date.fromisoformat(cancelled) - first).days
    return (2 * price * unused + days) // (2 * days)
