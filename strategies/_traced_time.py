"""Dates, moments and spans of time that carry their slope through an oracle, as `Traced` does."""

import operator
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Any

from ._tracing import Traced

_DAY = 86_400
_EPOCH, _SECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(seconds=1)


def traced(value: Any) -> Any:
    """Return a value as the variable of a trace. A moment moves by seconds, and a date by days."""
    if isinstance(value, datetime):
        return TracedMoment.combine(value.date(), value.timetz())
    return TracedDate.fromordinal(value.toordinal()) if isinstance(value, date) else Traced(value)


def _count(value: Any) -> Any:
    """Return a date in days, and a moment or a span in seconds."""
    if isinstance(value, datetime):
        seconds = datetime.__sub__(value, _EPOCH) // _SECOND
        return Traced(seconds) if isinstance(value, TracedMoment) else seconds
    if isinstance(value, date):
        return value.toordinal()
    return value.traced if isinstance(value, _Span) else value // _SECOND


def _class_of(value: Any) -> type | None:
    return next((base for base in (datetime, date, timedelta) if isinstance(value, base)), None)


def _comparing(holds: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def compare(self: Any, other: Any) -> Any:
        if _class_of(self) is not _class_of(other):
            return NotImplemented
        return holds(_count(self), _count(other))

    return compare


class _Counted:
    __lt__, __le__ = _comparing(operator.lt), _comparing(operator.le)
    __gt__, __ge__ = _comparing(operator.gt), _comparing(operator.ge)
    __eq__, __ne__ = _comparing(operator.eq), _comparing(operator.ne)


class TracedDate(_Counted, date):
    """A date that is the variable, a fixed number of days from it, or the date of a moment."""

    __hash__ = date.__hash__
    ordinal: Any = None

    def toordinal(self) -> Any:
        return Traced(date.toordinal(self)) if self.ordinal is None else self.ordinal

    def __sub__(self, other: Any) -> Any:
        if isinstance(other, date):
            return _span_of_days(self.toordinal() - other.toordinal())
        return date.__sub__(self, other)

    def __rsub__(self, other: date) -> timedelta:
        return _span_of_days(other.toordinal() - self.toordinal())


class TracedMoment(_Counted, datetime):
    """A moment that is the variable, in any zone, or a fixed time from it."""

    __hash__ = datetime.__hash__

    def _on_the_wall(self) -> Any:
        """Return the seconds that its own clock has counted."""
        return _count(self) + (self.utcoffset() or timedelta()) // _SECOND

    @property
    def hour(self) -> Any:
        return self._on_the_wall() // 3600 % 24

    def date(self) -> Any:
        ordinal = self._on_the_wall() // _DAY + _EPOCH.toordinal()
        day = TracedDate.fromordinal(int(ordinal))
        day.ordinal = ordinal
        return day

    def __sub__(self, other: Any) -> Any:
        if isinstance(other, datetime):
            return _span(_count(self) - _count(other))
        return datetime.__sub__(self, other)

    def __rsub__(self, other: Any) -> timedelta:
        return _span(_count(other) - _count(self))


class _Span(_Counted, timedelta):
    traced: Traced
    """Its length in seconds."""
    traced_days: Any = None
    __hash__ = timedelta.__hash__

    @property
    def days(self) -> Any:
        return self.traced // _DAY if self.traced_days is None else self.traced_days

    def total_seconds(self) -> Any:
        return self.traced

    def __floordiv__(self, other: Any) -> Any:
        if other == timedelta.resolution:
            return self.traced * (_SECOND // other)
        is_span = isinstance(other, timedelta)
        return self.traced // _count(other) if is_span else timedelta.__floordiv__(self, other)


def _span(seconds: Any) -> timedelta:
    if type(seconds) is not Traced:
        return timedelta(seconds=seconds)
    span = _Span(seconds=seconds.value)
    span.traced = seconds
    return span


def _span_of_days(days: Any) -> timedelta:
    if type(days) is not Traced:
        return timedelta(days)
    span = _Span(days.value)
    span.traced, span.traced_days = days * _DAY, days
    return span
