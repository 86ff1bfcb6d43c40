"""A kind for moments in time, which favours midnights, month ends and clock changes."""

import re
from bisect import bisect_left
from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from msgspec import Meta

from .._oracle import InvalidInput
from .base import Chance, Limit, SelfDrawing, SomeOf, Tests
from .numbers import Bound, Number

_FORM = (
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{3}|\.[0-9]{6})?"
    r"(Z|[+-][0-9]{2}:[0-9]{2})(?![\s\S])"
)
_has_form = re.compile(_FORM).match

_EPOCH, _SECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(seconds=1)
_HOUR, _DAY, _WEEK = 3600, 86_400, 7 * 86_400
_NUDGES = (0, 0, 0, -1, -1, 1)
_GAPS = (60, 900, _HOUR, _HOUR, *(hours * _HOUR for hours in (2, 12, 23, 24, 24, 25, 48, 72)))
_GAPS += tuple(days * _DAY for days in (7, 14, 28, 30, 31, 365))


class Instant(Number, SelfDrawing):
    """A moment from `first` to `last`, in whole seconds.

    It travels as ISO 8601 text, with the offset of UTC or of one of the zones. A bound with no
    offset is in UTC, and one with no time takes in its whole day.
    """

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

    def draw(self, chance: Chance, earlier: Sequence[str]) -> str:
        zone = chance.choice(list(self.zones.values()))
        if earlier and chance.chance(70):
            moment = _beside(chance, self.units(chance.choice(earlier)), zone)
        else:
            moment = _landmark(chance, chance.integer(self.low, self.high), zone)
        if not self.low <= moment <= self.high or chance.chance(2):
            anywhere = chance.integer(self.low, self.high)
            moment = chance.choice((self.low, self.high, anywhere, anywhere, anywhere, anywhere))
        return _spelt(moment, chance.choice((zone, zone, zone, UTC, *self.zones.values())))

    def simplest(self) -> str:
        return str(self.write(self.low))

    def simpler(self, value: str) -> Iterator[str]:
        yield self.write(self.units(value))
        first = self.simplest()
        # The date, the time, and then each figure of them, as low as it goes.
        for start, plain in ((0, first[:10]), (11, "00:00:00"), (0, first[:4]), (14, "00:00")):
            yield value[:start] + plain + value[start + len(plain) :]
        for start in (5, 8, 11, 14, 17):
            for plain in ("00", "01", "02", "10", "30"):
                yield value[:start] + plain + value[start + 2 :]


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


def _landmark(chance: Chance, near: int, zone: tzinfo) -> int:
    """Return a moment of the same year that is at or beside a turn of the clock or the calendar."""
    local, way = _local(near, zone), chance.integer(0, 9)
    if way < 2 and (changes := _clock_changes(zone, local.year)):
        offset = chance.choice((0, 0, _HOUR, -_HOUR, chance.integer(-_HOUR, _HOUR), -_DAY // 2))
        return chance.choice(changes) + offset + chance.choice(_NUDGES)
    if way < 5:
        local = local.replace(day=1, month=chance.choice((local.month, local.month, 1, 3)))
    elif way > 7:
        return near
    hour = 0 if chance.chance(65) else chance.integer(0, 23)
    # Midnight in UTC is where code that forgets the zone turns the day.
    turn = local.replace(hour=hour, minute=0, second=0, tzinfo=UTC if chance.chance(20) else zone)
    return _seconds(turn) + chance.choice((*_NUDGES, chance.integer(-_DAY // 4, _DAY // 4)))


def _beside(chance: Chance, other: int, zone: tzinfo) -> int:
    """Return a moment that is a round time from the other, in hours or on the local calendar."""
    sign, way = chance.choice((1, 1, 1, -1)), chance.integer(0, 9)
    if way < 3:
        return other + sign * chance.integer(0, chance.choice(_GAPS))
    if way < 7:
        return other + sign * chance.choice((0, *_GAPS)) + chance.choice(_NUDGES)
    local = _local(other, zone)
    days = chance.choice((1, 1, 2, 7, monthrange(local.year, local.month)[1]))
    later = local + timedelta(sign * days)
    later = later if way < 9 else later.replace(hour=0, minute=0, second=0)
    return _seconds(later) + chance.choice(_NUDGES)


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
