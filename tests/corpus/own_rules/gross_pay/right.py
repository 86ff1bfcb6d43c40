"""A right implementation of a week's gross pay. Model-written."""

from datetime import date, timedelta


def _half_up(top, bottom):
    return (2 * top + bottom) // (2 * bottom)


def _holidays(year):
    first = date(year, 11, 1)
    thanksgiving = first + timedelta((3 - first.weekday()) % 7 + 21)
    return {date(year, 1, 1), date(year, 7, 4), thanksgiving, date(year, 12, 25)}


def gross_pay(rate, week_start, shifts, bonus, exempt):
    start = date.fromisoformat(week_start)
    days = [sum(shift["minutes"] for shift in shifts if shift["day"] == n) for n in range(7)]
    halves = plain = 0
    for n, minutes in enumerate(days):
        day = start + timedelta(n)
        if day in _holidays(day.year):
            halves += 2 * minutes
        elif n == 6 and all(days):
            halves += minutes + max(0, minutes - 480)
        else:
            halves += max(0, minutes - 480) + max(0, minutes - 720)
            plain += min(minutes, 480)
    halves += max(0, plain - 2400)
    total = sum(days)
    base = _half_up(rate * total, 60)
    premium = 0
    if total and not exempt:
        premium = _half_up((rate * total + 60 * bonus) * halves, 120 * total)
    return {"base": base, "premium": premium, "gross": base + premium + bonus}
