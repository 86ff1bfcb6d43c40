"""A week's gross pay, with daily and weekly overtime. Model-written."""

from collections import defaultdict
from datetime import timedelta
from fractions import Fraction

from lastcent.oracles import Choice, Day, ListOf, Money, Number, oracle, require, rounded

HOUR = 60
HOLIDAYS = {(1, 1), (7, 4), (12, 25)}
SHIFT = {"day": Number(0, 6), "minutes": Number(1, 960)}


def is_holiday(day):
    thanksgiving = day.month == 11 and day.weekday() == 3 and 22 <= day.day <= 28
    return thanksgiving or (day.month, day.day) in HOLIDAYS


@oracle(
    rate=Money(725, 50_000),
    week_start=Day("2020-01-01", "2035-12-31"),
    shifts=ListOf(SHIFT, 0, 21),
    bonus=Money(0, 500_000),
    exempt=Choice(False, True),
)
def gross_pay(rate, week_start, shifts, bonus, exempt, *, weekly_hours=40, rounding="half-up"):
    """A day's minutes past 8 hours are overtime, and past 12 hours double time. If all seven days
    are worked, the last day's first 8 hours are overtime and the rest double time. A holiday is all
    double time. Plain minutes past 40 hours in the week are overtime. The premium, a half for
    overtime and a whole for double time, is on the hourly rate plus the bonus per hour worked.
    Exempt staff get no premium."""
    worked = defaultdict(int)
    for shift in shifts:
        worked[shift["day"]] += shift["minutes"]
    require(all(minutes <= 24 * HOUR for minutes in worked.values()))
    plain = overtime = double = 0
    for day, minutes in worked.items():
        if is_holiday(week_start + timedelta(days=day)):
            double += minutes
        elif day == 6 and len(worked) == 7:
            overtime += min(minutes, 8 * HOUR)
            double += max(minutes - 8 * HOUR, 0)
        else:
            plain += min(minutes, 8 * HOUR)
            overtime += min(max(minutes - 8 * HOUR, 0), 4 * HOUR)
            double += max(minutes - 12 * HOUR, 0)
    overtime += max(plain - weekly_hours * HOUR, 0)
    hours = sum(worked.values()) / HOUR
    base = rounded(rate * hours, rounding, "base pay")
    premium = 0
    if hours and not exempt:
        premium_hours = (overtime * Fraction(1, 2) + double) / HOUR
        premium = rounded((rate + bonus / hours) * premium_hours, rounding, "premium")
    return {"base": base, "premium": premium, "gross": base + premium + bonus}
