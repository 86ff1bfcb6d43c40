"""Days and moments: month ends, leap days, midnights, clock changes, and round gaps between."""

import json
import re
from bisect import bisect_left
from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache, partial
from itertools import product
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from msgspec import Meta

from .._oracle import DAY, InvalidInput
from .._spelling import as_date
from .base import Axis, Kind, Limit, SomeOf, Tests
from .draw import NUDGES, TINY, Draw, DrawContext, clamp
from .numbers import Bound, Number
from .words import Spelt

DateText = Annotated[
    str, Meta(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$", max_length=10, examples=["2024-02-29"]), DAY
]
_DATE = re.compile(r'"([0-9]{4})-([0-9]{2})-([0-9]{2})"')
_GAPS = (7, 14, 28, 29, 30, 31, 60, 90, 365, 366)
_ODD_YEARS = (1900, 1970, 1999, 2000, 2038, 2100)
# The month, and the earliest day of the Sunday, on which the US and Europe change their clocks.
_CLOCK_CHANGES = ((3, 8), (11, 1), (3, 25), (10, 25))

_FORM = (
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{3}|\.[0-9]{6})?"
    r"(Z|[+-][0-9]{2}:[0-9]{2})(?![\s\S])"
)
_has_form = re.compile(_FORM).match

_EPOCH, _SECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(seconds=1)
_HOUR, _DAY, _WEEK = 3600, 86_400, 7 * 86_400
_SECONDS_OFF = (0, 0, 0, -1, -1, 1)
_SPANS = (60, 900, _HOUR, _HOUR, *(hours * _HOUR for hours in (2, 12, 23, 24, 24, 25, 48, 72)))
_SPANS += tuple(days * _DAY for days in (7, 14, 28, 30, 31, 365))


class DayCount(Number):
    """A day as a count from day 0, which a target may well turn into a date."""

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
        return context.draw.any_day(self.high)

    def _beside(self, context: DrawContext, day: int) -> int:
        draw = context.draw
        if context.hinted and draw.chance(context.hinted):
            return day + draw.hinted(self.low - day, self.high - day)
        way = draw.integer(0, 9)
        if way < 5:
            return day + draw.choice(NUDGES)
        if way < 8:
            return day - draw.magnitude(0, day - self.low)
        return day + draw.choice(_GAPS) * draw.choice((1, -1))


class Day(DayCount):
    """A date from `first` to `last`. It travels as text, YYYY-MM-DD."""

    read = staticmethod(as_date)  # type: ignore[assignment]

    def __init__(self, first: str, last: str) -> None:
        super().__init__(first, last)

    def units(self, bound: Bound) -> int:
        try:
            return date.fromisoformat(str(bound)).toordinal()
        except ValueError:
            raise ValueError(f"the bound {bound!r} is not a date such as '2024-02-29'") from None

    def write(self, units: int) -> Any:
        return date.fromordinal(units).isoformat()

    def wire_type(self) -> Any:
        return Annotated[DateText, self._bounds_mark()]

    def breach_by(self, value: Any) -> str | None:
        try:
            day = date.fromisoformat(value).toordinal()
        except ValueError:
            return "the calendar"
        return None if self.low <= day <= self.high else self.outside(day)

    def _landmark(self, context: DrawContext) -> int:
        draw = context.draw
        first, last = date.fromordinal(self.low).year, date.fromordinal(self.high).year
        if draw.hints.days and context.hinted and draw.chance(60):
            return draw.choice(draw.hints.days) + draw.choice((0, 0, *NUDGES))
        year = draw.choice(_ODD_YEARS) if draw.chance(15) else draw.integer(first, last)
        month, way = draw.integer(1, 12), draw.integer(0, 11)
        if context.hinted and draw.chance(context.hinted):
            year = draw.hinted(first, last) if draw.chance(50) else year
            month = draw.hinted(1, 12) if draw.chance(70) else month
            day = _ordinal(year, month, draw.hinted(1, 31))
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
        yield (first := self.write(self.low))
        years = product([0], ("2000", "2001", "2020", "2021", first[:4]))
        months, days = product([5], ("01", "02", "03")), product([8], ("01", "02", "10", "30"))
        yield from _overwritten(value, *years, *months, *days)


class Instant(Spelt, Number):
    """A moment from `first` to `last`, in whole seconds.

    It travels as ISO 8601 text, with the offset of UTC or of one of the zones. A bound with no
    offset is in UTC, and one with no time takes in its whole day.
    """

    many = Kind.many

    def __init__(self, first: str, last: str, zones: Sequence[str] = ("UTC",)) -> None:
        super().__init__(first, last)
        if isinstance(zones, str) or not zones:
            raise ValueError("zones takes a list of names, such as ['Europe/London']")
        self.zones = {str(name): _zone(str(name)) for name in zones}
        # Every zone must be able to write every moment, and the year around it.
        if self.low < self.units("0003-01-01") or self.high > self.units("9998-01-01"):
            raise ValueError("an Instant must lie from the year 3 to the year 9997")

    def units(self, bound: Bound) -> int:
        try:
            moment = datetime.fromisoformat(str(bound))
        except ValueError:
            raise ValueError(
                f"the bound {bound!r} is not a moment such as '2024-02-29T12:00:00+01:00'"
            ) from None
        return _seconds(moment if moment.tzinfo else moment.replace(tzinfo=UTC))

    def last_units(self, bound: Bound) -> int:
        return self.units(bound) + (_DAY - 1) * (len(str(bound)) <= len("YYYY-MM-DD"))

    def write(self, units: int) -> Any:
        return _local(units, UTC).isoformat()

    def spellings(self, units: int) -> list[Any]:
        return [_spelt(units, zone) for zone in (UTC, *self.zones.values())]

    def wire_type(self) -> Any:
        example = "2024-03-31T02:30:00+02:00"
        return Annotated[str, Meta(pattern=_FORM, examples=[example], extra={"kind": "instant"})]

    def breach_by(self, value: Any) -> str | None:
        try:
            return self.outside(self.units(value)) if _has_form(value) else "the calendar"
        except ValueError:
            return "the calendar"

    def read(self, value: Any) -> Any:
        return datetime.fromisoformat(value) if isinstance(value, str) else value

    def limits(self, stem: str) -> Iterator[Limit]:
        yield from super().limits(stem)
        yield Limit(f"{stem}_zones", SomeOf[str], tuple(self.zones), f"the time zones of {stem}")

    def narrowed(self, stem: str, limits: Any) -> Self:
        names = getattr(limits, f"{stem}_zones")
        if not {*names} <= {*self.zones, "UTC"}:
            raise InvalidInput(f"{stem}_zones can only be narrowed, to some of {[*self.zones]}")
        return super().narrowed(stem, limits).replace(zones={name: _zone(name) for name in names})

    def situations(self) -> Tests:
        def clocks(text: str, later: int, form: str) -> list[str]:
            """List what the clock of each zone shows so many seconds after a moment."""
            moment = self.units(text) + later
            return [format(_local(moment, zone), form) for zone in self.zones.values()]

        tests = {
            "is at midnight": lambda at: "000000" in clocks(at, 0, "%H%M%S"),
            "is the last second of a month": lambda at: "01 000000" in clocks(at, 1, "%d %H%M%S"),
        }
        years = range(_local(self.low, UTC).year, _local(self.high, UTC).year + 1)[-30:]
        if any(_clock_changes(zone, year) for year in years for zone in self.zones.values()):
            words = "is within an hour of a clock change"
            tests[words] = lambda at: clocks(at, -_HOUR, "%z") != clocks(at, _HOUR, "%z")
        return tests

    def draw(self, draw: Draw, earlier: Sequence[str]) -> str:
        zone = draw.choice(list(self.zones.values()))
        if earlier and draw.chance(70):
            moment = _beside(draw, self.units(draw.choice(earlier)), zone)
        else:
            moment = _landmark(draw, draw.integer(self.low, self.high), zone)
        if not self.low <= moment <= self.high or draw.chance(2):
            anywhere = draw.integer(self.low, self.high)
            moment = draw.choice((self.low, self.high, anywhere, anywhere, anywhere, anywhere))
        return _spelt(moment, draw.choice((zone, zone, zone, UTC, *self.zones.values())))

    def simplest(self) -> str:
        return str(self.write(self.low))

    def simpler(self, value: str) -> Iterator[str]:
        yield from (first := self.simplest(), self.write(self.units(value)))
        # The date, the time, and then each figure of them, as low as it goes.
        parts = (0, first[:10]), (11, "00:00:00"), (0, first[:4]), (14, "00:00")
        figures = product((5, 8, 11, 14, 17), ("00", "01", "02", "10", "30"))
        yield from filter(self.takes, _overwritten(value, *parts, *figures))

    def takes(self, text: str) -> bool:
        # A changed text may have an offset that none of the zones has at that moment.
        return super().takes(text) and text in self.spellings(self.units(text))

    def axis(self, draw: Draw, value: Any) -> Axis:
        spelling = self.spelling_of(value)

        def write(steps: int) -> Any:
            return self.spellings(clamp(steps, self.low, self.high))[spelling]

        return super().axis(draw, write(self.units(value)))._replace(write=write)


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone such as 'Europe/London'") from None


def _seconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _SECOND


def _local(moment: int, zone: tzinfo) -> datetime:
    return (_EPOCH + timedelta(seconds=moment)).astimezone(zone)


def _spelt(moment: int, zone: tzinfo) -> str:
    text = _local(moment, zone).isoformat()
    # Old local times have seconds in their offset, which ISO 8601 cannot write.
    return text if _has_form(text) else _local(moment, UTC).isoformat()


def _landmark(draw: Draw, near: int, zone: tzinfo) -> int:
    """Return a moment of the same year that is at or beside a turn of the clock or the calendar."""
    local, way = _local(near, zone), draw.integer(0, 9)
    if way < 2 and (changes := _clock_changes(zone, local.year)):
        offset = draw.choice((0, 0, _HOUR, -_HOUR, draw.integer(-_HOUR, _HOUR), -_DAY // 2))
        return draw.choice(changes) + offset + draw.choice(_SECONDS_OFF)
    if way < 5:
        local = local.replace(day=1, month=draw.choice((local.month, local.month, 1, 3)))
    elif way > 7:
        return near
    hour = 0 if draw.chance(65) else draw.integer(0, 23)
    # Midnight in UTC is where code that forgets the zone turns the day.
    turn = local.replace(hour=hour, minute=0, second=0, tzinfo=UTC if draw.chance(20) else zone)
    return _seconds(turn) + draw.choice((*_SECONDS_OFF, draw.integer(-_DAY // 4, _DAY // 4)))


def _beside(draw: Draw, other: int, zone: tzinfo) -> int:
    """Return a moment that is a round time from the other, in hours or on the local calendar."""
    sign, way = draw.choice((1, 1, 1, -1)), draw.integer(0, 9)
    if way < 3:
        return other + sign * draw.integer(0, draw.choice(_SPANS))
    if way < 7:
        return other + sign * draw.choice((0, *_SPANS)) + draw.choice(_SECONDS_OFF)
    local = _local(other, zone)
    days = draw.choice((1, 1, 2, 7, monthrange(local.year, local.month)[1]))
    later = local + timedelta(sign * days)
    later = later if way < 9 else later.replace(hour=0, minute=0, second=0)
    return _seconds(later) + draw.choice(_SECONDS_OFF)


@lru_cache(maxsize=4096)
def _clock_changes(zone: tzinfo, year: int) -> tuple[int, ...]:
    """Return the first second of each new offset in that year."""

    def offset(moment: int) -> timedelta | None:
        return _local(moment, zone).utcoffset()

    start = _seconds(datetime(year, 1, 1, tzinfo=UTC))
    weeks = [range(at, at + _WEEK + 1) for at in range(start, start + 53 * _WEEK, _WEEK)]
    return tuple(
        week[bisect_left(week, True, key=lambda moment: offset(moment) != offset(week[0]))]
        for week in weeks
        if offset(week[0]) != offset(week[-1])
    )


def _overwritten(text: str, *changes: tuple[int, str]) -> Iterator[str]:
    """Yield the text with each change in turn: a place, and what to write over it from there."""
    return (text[:start] + new + text[start + len(new) :] for start, new in changes)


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
