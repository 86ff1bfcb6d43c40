"""Days: month ends, leap days, clock changes, and days a month or a year from each other."""

import json
import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any

from .._draw import Draw
from .._numbers import NUDGES, any_day, clamp, hinted, magnitude
from .._tracing import TracedDate
from .base import TINY, Axis, DrawContext
from .numbers import Integers

_DATE = re.compile(r'"([0-9]{4})-([0-9]{2})-([0-9]{2})"')
_GAPS = (7, 14, 28, 29, 30, 31, 60, 90, 365, 366)
_ODD_YEARS = (1900, 1970, 1999, 2000, 2038, 2100)
# The month, and the earliest day of the Sunday, on which the US and Europe change their clocks.
_CLOCK_CHANGES = ((3, 8), (11, 1), (3, 25), (10, 25))


class DayCounts(Integers):
    def one(self, context: DrawContext) -> Any:
        return self.write(self._day(context))

    def _day(self, context: DrawContext) -> int:
        draw = context.draw
        if context.days and draw.chance(85):
            day = self._beside(context, draw.choice((context.days[0], context.days[-1])))
        elif context.size == TINY:
            day = self.low + draw.integer(0, 12)
        else:
            day = self._landmark(context)
        day = clamp(day, self.low, self.high)
        context.days.append(day)
        return day

    def many(self, context: DrawContext, count: int) -> list[Any]:
        draw = context.draw
        if count < 8 or draw.chance(15):
            palette = [self._day(context) for _ in range(min(count, 8))]
            days = palette if count < 8 else [draw.choice(palette) for _ in range(count)]
        else:
            # Mostly none is after the first day drawn, so that every row of a long list counts.
            anchor, spread = self._day(context), draw.choice((0, 3, 40, 400, self.high))
            last = min(self.high, anchor + spread) if draw.chance(20) else context.days[0]
            last = clamp(last, self.low, self.high)
            days = [draw.integer(max(self.low, last - spread), last) for _ in range(count)]
        if count > 2 and draw.chance(25):
            # Rows by date, as ledgers keep them, and then perhaps a late entry.
            days.sort(reverse=draw.chance(25))
            if draw.chance(60):
                days[draw.choice((-1, -1, -2, 0))] = self._day(context)
        return list(map(self.write, days))

    def _landmark(self, context: DrawContext) -> int:
        return any_day(context.draw, self.high)

    def _beside(self, context: DrawContext, day: int) -> int:
        draw = context.draw
        if context.hinted and draw.chance(context.hinted):
            return day + hinted(draw, self.low - day, self.high - day)
        way = draw.integer(0, 9)
        if way < 5:
            return day + draw.choice(NUDGES)
        if way < 8:
            return day - magnitude(draw, 0, day - self.low)
        return day + draw.choice(_GAPS) * draw.choice((1, -1))


class Days(DayCounts):
    def _landmark(self, context: DrawContext) -> int:
        draw = context.draw
        first, last = date.fromordinal(self.low).year, date.fromordinal(self.high).year
        if draw.hints.days and context.hinted and draw.chance(60):
            return draw.choice(draw.hints.days) + draw.choice((0, 0, *NUDGES))
        year = draw.choice(_ODD_YEARS) if draw.chance(15) else draw.integer(first, last)
        month, way = draw.integer(1, 12), draw.integer(0, 11)
        if context.hinted and draw.chance(context.hinted):
            year = hinted(draw, first, last) if draw.chance(50) else year
            month = hinted(draw, 1, 12) if draw.chance(70) else month
            day = _ordinal(year, month, hinted(draw, 1, 31))
            return day - draw.choice((0, 0, draw.integer(0, 7)))
        if way < 3:
            day = _ordinal(year, month, 31) + draw.choice((0, 0, 1, -1))
        elif way < 6:
            day = _ordinal(year - year % 4 * draw.chance(60), 3, 1) - draw.choice((1, 1, 0, 2, 30))
        elif way < 7:
            day = _ordinal(year, 1, 1) + draw.integer(-3, 2)
        elif way < 8:
            day = _ordinal(year, *draw.choice(_CLOCK_CHANGES))
            day += -day % 7 + draw.choice(NUDGES)
        else:
            day = draw.choice((self.low, self.high)) if draw.chance(15) else 0
        return day if self.low <= day <= self.high else draw.integer(self.low, self.high)

    def _beside(self, context: DrawContext, day: int) -> int:
        draw, way = context.draw, context.draw.integer(0, 9)
        sign = draw.choice((1, 1, -1))
        if way < 3:
            return day + sign * draw.integer(0, draw.choice((31, 31, 100, 400)))
        if way < 6:
            known = date.fromordinal(day)
            months = 12 * known.year + known.month - 1 + sign * draw.choice((0, 1, 1, 1, 2, 3, 12))
            wanted = draw.choice((known.day, known.day, known.day, 1, 31))
            return _ordinal(months // 12, months % 12 + 1, wanted) + draw.choice((0, *NUDGES))
        return super()._beside(context, day)

    def tiny(self, most: int) -> list[Any]:
        return list(map(self.write, range(self.low, self.high + 1)[: min(most, 5)]))

    def simpler(self, value: Any) -> Iterator[Any]:
        yield self.write(self.low)
        for year in (2000, 2001, 2020, 2021, date.fromordinal(self.low).year):
            yield f"{year:04}{value[4:]}"
        for month in ("01", "02", "03"):
            yield f"{value[:5]}{month}{value[7:]}"
        for day in ("01", "02", "10", "30"):
            yield value[:8] + day

    def axis(self, draw: Draw, value: Any) -> Axis:
        day = date.fromisoformat(value).toordinal()
        return Axis(day, self.low, self.high, self.write, TracedDate.fromordinal)


def moved_together(case: Any) -> Iterator[Any]:
    """Yield the case with all its dates moved by the same years or months."""
    text = json.dumps(case)
    if first := _DATE.search(text):
        year, month = int(first[1]), int(first[2])
        by_years = (12 * (other - year) for other in (2000, 2001, 2020, 2021, year - 4))
        for months in (*by_years, *range(1 - month, 0)):
            yield json.loads(_DATE.sub(partial(_moved, months), text))


def _moved(months: int, found: re.Match[str]) -> str:
    year, month = divmod(12 * int(found[1]) + int(found[2]) - 1 + months, 12)
    return f'"{date.fromordinal(_ordinal(year, month + 1, max(1, int(found[3]))))}"'


def _ordinal(year: int, month: int, day: int) -> int:
    """Return the ordinal of a date. A day past the month's end counts as its last."""
    year = clamp(year, 1, 9999)
    return date(year, month, day if day < 29 else min(day, monthrange(year, month)[1])).toordinal()
