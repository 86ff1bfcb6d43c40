"""Faulty implementations of a week's gross pay. Model-written without sight of the kit."""

from datetime import date, timedelta


def _half_up(top, bottom):
    return (2 * top + bottom) // (2 * bottom)


def _holidays(year):
    first = date(year, 11, 1)
    thanksgiving = first + timedelta((3 - first.weekday()) % 7 + 21)
    return {date(year, 1, 1), date(year, 7, 4), thanksgiving, date(year, 12, 25)}


def _last_thursday_holidays(year):
    last = date(year, 11, 30)
    thanksgiving = last - timedelta((last.weekday() - 3) % 7)
    return {date(year, 1, 1), date(year, 7, 4), thanksgiving, date(year, 12, 25)}


def holidays_of_starting_year(rate, week_start, shifts, bonus, exempt):
    """It looks up holidays in the year that the week starts in, so it can miss New Year's Day."""
    start = date.fromisoformat(week_start)
    days = [sum(shift["minutes"] for shift in shifts if shift["day"] == n) for n in range(7)]
    halves = plain = 0
    for n, minutes in enumerate(days):
        day = start + timedelta(n)
        if day in _holidays(start.year):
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


def last_thursday(rate, week_start, shifts, bonus, exempt):
    """It takes Thanksgiving to be November's last Thursday, not its fourth."""
    start = date.fromisoformat(week_start)
    days = [sum(shift["minutes"] for shift in shifts if shift["day"] == n) for n in range(7)]
    halves = plain = 0
    for n, minutes in enumerate(days):
        day = start + timedelta(n)
        if day in _last_thursday_holidays(day.year):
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


def repeated_shift_dropped(rate, week_start, shifts, bonus, exempt):
    """It takes two shifts of one length on one day for a double entry, and pays one."""
    start = date.fromisoformat(week_start)
    shifts = list({(shift["day"], shift["minutes"]): shift for shift in shifts}.values())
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


def seventh_day_hides_holiday(rate, week_start, shifts, bonus, exempt):
    """It tests for the seventh day first, so a holiday on that day is not all double time."""
    start = date.fromisoformat(week_start)
    days = [sum(shift["minutes"] for shift in shifts if shift["day"] == n) for n in range(7)]
    halves = plain = 0
    for n, minutes in enumerate(days):
        day = start + timedelta(n)
        if day in _holidays(day.year) and not (n == 6 and all(days)):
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


def float_hours(rate, week_start, shifts, bonus, exempt):
    """It turns minutes into hours as a float, so some half cents of base pay round down."""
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
    base = int(rate * (total / 60) + 0.5)
    premium = 0
    if total and not exempt:
        premium = _half_up((rate * total + 60 * bonus) * halves, 120 * total)
    return {"base": base, "premium": premium, "gross": base + premium + bonus}
